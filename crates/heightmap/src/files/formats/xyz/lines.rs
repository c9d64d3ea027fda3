//! Splits lines of XYZ text into points, however the columns are separated, ordered or quoted.

use super::columns::{self, Choice};
use crate::files::formats::text::{self, Commas, Mistake, is_line_end};
use crate::{Assumption, Problem};

/// How many of the first points help to tell the columns apart.
const SAMPLE_LINES: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub position: [f64; 2],
    pub height: f32,
}

/// How one file writes its points.
pub(super) struct Dialect {
    /// A space stands for any run of blanks.
    separator: u8,
    choice: Choice,
    /// The bytes before the first point.
    pub header_len: usize,
}

impl Dialect {
    /// Finds the first line of numbers, and the columns unless they are `given`.
    pub fn detect(start: &[u8], given: Option<[u32; 3]>) -> Result<Self, Problem> {
        let lines: Vec<&[u8]> = start.split_inclusive(is_line_end).collect();
        // A comma comes last, since it may be a decimal mark among any of the others.
        let candidates = (0..lines.len()).flat_map(|index| b";|\t ,".map(|separator| (index, separator)));
        let (sound, mut dialect) = candidates
            .map(|(index, separator)| (index, Self { separator, choice: Choice::default(), header_len: 0 }))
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
        let (titles, points) = lines.split_at(lines[..sound].iter().rposition(is_title).map_or(0, |last| last + 1));
        dialect.header_len = titles.iter().map(|line| line.len()).sum();
        dialect.choice = match given {
            Some(columns) if columns.iter().any(|&column| column as usize > fields) => {
                return Err(Problem::Ambiguous(format!("--columns goes past the {fields} columns of this table")));
            }
            Some(columns) => Choice { columns: columns.map(|column| column as usize - 1), is_guess: false },
            None => dialect.choose_columns(titles, &points[sound - titles.len()..]),
        };
        Ok(dialect)
    }

    /// The last of the `points` may be cut short.
    fn choose_columns(&self, titles: &[&[u8]], points: &[&[u8]]) -> Choice {
        let split = |line| self.fields(line).collect::<Vec<_>>();
        let titles: Vec<_> = titles.iter().map(|line| split(line.strip_prefix(b"#").unwrap_or(line))).collect();
        let mut rows = vec![split(points[0])];
        let width = rows[0].len();
        let whole = points[1..].iter().filter(|line| line.last().is_some_and(is_line_end) && !is_blank(line));
        // Three columns leave nothing for their values to decide.
        let wanted = if width > 3 { SAMPLE_LINES } else { 0 };
        rows.extend(whole.take(wanted).map(|line| split(line)).filter(|row| row.len() >= width));
        columns::choose(&titles, &rows)
    }

    /// The choice of columns, if there was one to make.
    pub fn guess(&self) -> Option<Assumption> {
        self.choice.is_guess.then(|| Assumption::Columns(self.choice.columns.map(|column| column as u32 + 1)))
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
            if let Some(coordinate) = self.choice.columns.iter().position(|&column| column == index) {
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
