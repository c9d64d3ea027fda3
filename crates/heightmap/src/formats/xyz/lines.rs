//! Splits lines of XYZ text into points, however the columns are separated, ordered or quoted.

use crate::Problem;
use crate::formats::text::{self, Mistake, is_line_end};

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
        let (mut header_len, mut above) = (0, &start[..0]);
        for line in start.split_inclusive(is_line_end) {
            // A comma comes last, since it may be a decimal mark among any of the others.
            for separator in *b";|\t ," {
                let mut dialect = Self { separator, columns: [0, 1, 2], header_len };
                let named = dialect.columns_named_in(above);
                dialect.columns = named.unwrap_or(dialect.columns);
                let list = separator == b' ' && dialect.fields(line).any(|field| field.ends_with(b","));
                if !list && !is_blank(line) && dialect.point(line).is_some() {
                    return Ok(dialect);
                }
            }
            header_len += line.len();
            above = if is_blank(line) && !line.starts_with(b"#") { above } else { line };
        }
        Err(Problem::Broken("found neither a grid's header nor a line of x, y and z".into()))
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
        for line in block.split(is_line_end) {
            match self.point(line) {
                Some(point) => points.push(point),
                None if is_blank(line) => {}
                None => return Err(Mistake::new(block, line, "is not a point's x, y and z")),
            }
        }
        points.shrink_to_fit();
        Ok(points)
    }

    fn point(&self, line: &[u8]) -> Option<Point> {
        let mut found = [None; 3];
        for (index, field) in self.fields(line).enumerate() {
            if let Some(coordinate) = self.columns.iter().position(|&column| column == index) {
                found[coordinate] = Some(field);
            }
        }
        let coordinate = |field| text::number(field).filter(|value: &f64| value.is_finite());
        Some(Point { position: [coordinate(found[0]?)?, coordinate(found[1]?)?], height: text::height(found[2]?)? })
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
    line.trim_ascii_start().starts_with(b"#") || line.iter().all(|byte| b" \t\r\n,;|\"\x1a".contains(byte))
}
