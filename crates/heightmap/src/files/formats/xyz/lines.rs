//! Splits lines of XYZ text into points, however the columns are separated, ordered or quoted.

use crate::Problem;
use crate::files::formats::text::{self, Commas, Mistake, is_line_end};

/// The names that a header may give to each coordinate.
const COLUMN_NAMES: [&[&str]; 3] = [
    &["x", "e", "lon", "long", "lng", "longitude", "east", "easting"],
    &["y", "n", "lat", "latitude", "north", "northing"],
    &["z", "h", "height", "elev", "elevation", "alt", "altitude", "value"],
];

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub position: [f64; 2],
    pub height: f32,
}

/// How one file writes its points.
pub(super) struct Dialect {
    /// A space stands for any run of blanks.
    separator: u8,
    /// The fields that hold x, y and z.
    columns: [usize; 3],
    /// The bytes before the first point.
    pub header_len: usize,
}

impl Dialect {
    /// Finds the first line of numbers, and reads the names of the columns from the line above it.
    pub fn detect(start: &[u8]) -> Result<Self, Problem> {
        let lines: Vec<&[u8]> = start.split_inclusive(is_line_end).collect();
        // A comma comes last, since it may be a decimal mark among any of the others.
        let candidates = (0..lines.len()).flat_map(|index| b";|\t ,".map(|separator| (index, separator)));
        let (sound, mut dialect) = candidates
            .map(|(index, separator)| (index, Self { separator, columns: [0, 1, 2], header_len: 0 }))
            .find(|(index, dialect)| dialect.splits_into_point(lines[*index]))
            .ok_or_else(|| {
                let why = "found neither a grid's header nor a line of x, y and z (with no thousands separators)";
                Problem::Broken(why.into())
            })?;
        // A mistake in the first point must be reported, and not pass for a title.
        let fields = dialect.fields(lines[sound]).count();
        let is_title = |line: &&[u8]| {
            is_comment(line) || !is_blank(line) && (dialect.numbers(line) < 2 || dialect.fields(line).count() != fields)
        };
        if let Some(last) = lines[..sound].iter().rposition(is_title) {
            dialect.header_len = lines[..=last].iter().map(|line| line.len()).sum();
            let named = lines[..=last].iter().rev().find_map(|line| dialect.columns_named_in(line));
            dialect.columns = named.filter(|it| it.iter().all(|&column| column < fields)).unwrap_or(dialect.columns);
        }
        Ok(dialect)
    }

    fn numbers(&self, line: &[u8]) -> usize {
        self.fields(line).filter_map(text::number::<f64>).count()
    }

    fn splits_into_point(&self, line: &[u8]) -> bool {
        let is_list = self.separator != b',' && self.fields(line).any(|field| field.ends_with(b","));
        !is_list
            && !is_blank(line)
            && self.numbers(line) >= 2
            && self.fields(line).filter_map(text::height).count() >= 3
    }

    fn columns_named_in(&self, header: &[u8]) -> Option<[usize; 3]> {
        let header = header.strip_prefix(b"#").unwrap_or(header).to_ascii_lowercase();
        let column = |names: &[&str]| {
            // Any word may be the name, as in `POINT_X` or `Height (m)`.
            let is_name = |word: &[u8]| names.iter().any(|name| name.as_bytes() == word);
            self.fields(&header).position(|field| field.split(|byte| !byte.is_ascii_alphabetic()).any(is_name))
        };
        let [x, y, z] = COLUMN_NAMES.map(column);
        let (x, y) = (x?, y?);
        Some([x, y, z.unwrap_or(x.max(y) + 1)]).filter(|&[x, y, z]| x != y && y != z && x != z)
    }

    pub fn parse(&self, block: &[u8]) -> Result<Vec<Point>, Mistake> {
        let mut points = Vec::with_capacity(block.len() / 16);
        let mut commas = Commas::default();
        for line in block.split(is_line_end) {
            match self.point(line, &mut commas) {
                Some(point) => points.push(point),
                None if is_blank(line) => {}
                None => return Err(Mistake::new(block, line, "is not a point's x, y and z")),
            }
        }
        commas.check(block, points.iter().map(|point| point.height))?;
        Ok(points)
    }

    fn point<'a>(&self, line: &'a [u8], commas: &mut Commas<'a>) -> Option<Point> {
        let mut found = [None; 3];
        for (index, field) in self.fields(line).enumerate() {
            if let Some(coordinate) = self.columns.iter().position(|&column| column == index) {
                found[coordinate] = Some(field);
            }
        }
        let coordinate = |field| text::number(field).filter(|value: &f64| value.is_finite());
        Some(Point { position: [coordinate(found[0]?)?, coordinate(found[1]?)?], height: commas.height(found[2]?)? })
    }

    fn fields<'a>(&self, line: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let (separator, mut quoted) = (self.separator, false);
        let fields = line.split(move |&byte| {
            quoted ^= byte == b'"';
            !quoted && (byte == separator || separator == b' ' && byte == b'\t')
        });
        fields.map(<[u8]>::trim_ascii).filter(move |field| separator != b' ' || !field.is_empty()).map(|field| {
            match field {
                [b'"', inside @ .., b'"'] => inside.trim_ascii(),
                bare => bare,
            }
        })
    }
}

/// A comment, or a line of nothing but separators.
fn is_blank(line: &[u8]) -> bool {
    is_comment(line.trim_ascii_start()) || line.iter().all(|byte| b" \t\r\n,;|\"\x1a".contains(byte))
}

/// A spreadsheet writes `#N/A` for a missing value, and that is no comment.
fn is_comment(line: &[u8]) -> bool {
    line.starts_with(b"#") && !line.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(b"#N/A"))
}
