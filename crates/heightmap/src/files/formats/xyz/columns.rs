//! Which columns of a table hold east, north and height: by their names, or else by what their first values look like.

use crate::files::formats::text;

/// The names that a header may give to each coordinate.
const NAMES: [&[&str]; 3] = [
    &["x", "e", "lon", "long", "lng", "longitude", "east", "easting"],
    &["y", "n", "lat", "latitude", "north", "northing"],
    &["z", "h", "height", "elev", "elevation", "alt", "altitude", "value"],
];
const ID_NAMES: [&str; 10] = ["id", "fid", "oid", "objectid", "pointid", "cat", "index", "row", "col", "column"];

/// The fields of each of some lines.
pub(super) type Rows<'a> = [Vec<&'a [u8]>];

/// The fields that hold x, y and z, and whether others could have been meant.
#[derive(Default)]
pub(super) struct Choice {
    pub columns: [usize; 3],
    pub is_guess: bool,
}

/// `titles` are the lines above the points, and `rows` the first points, none with fewer fields than the very first.
pub(super) fn choose(titles: &Rows, rows: &Rows) -> Choice {
    let table: Vec<Column> = (0..rows[0].len()).map(|index| Column::of(rows, index)).collect();
    let named = titles.iter().rev().find_map(|title| {
        let title = &title[..title.len().min(table.len())];
        let [x, y] = [0, 1].map(|axis| title.iter().position(|field| has_name(field, NAMES[axis])));
        Some((title, [x?, y?])).filter(|(_, [x, y])| x != y)
    });
    let has_ids = named.is_none() && starts_with_ids(&table);
    let (title, [x, y]) = match named {
        Some(named) => named,
        None if has_ids => (&[][..], if is_east_first(&table[1], &table[2]) { [1, 2] } else { [2, 1] }),
        None => (&[][..], [0, 1]),
    };

    let is_called = |index: usize, names| title.get(index).is_some_and(|field| has_name(field, names));
    let after = x.max(y) + 1;
    let others: Vec<usize> = (after..table.len()).chain(0..after).filter(|index| ![x, y].contains(index)).collect();
    let those = |test: &dyn Fn(usize) -> bool| others.iter().copied().filter(|&it| test(it)).collect::<Vec<_>>();
    let heights = those(&|index| is_called(index, NAMES[2]));
    // A table may begin with voids, but a blank column with no name is more likely a separator at each line's end.
    let is_meant = |index: usize| has_ids || title.get(index).is_some_and(|name| !name.is_empty());
    let numbers = those(&|index| table[index].is_numeric() || table[index].is_blank() && is_meant(index));
    let measured = those(&|index| numbers.contains(&index) && !is_called(index, &ID_NAMES) && !table[index].counts());
    let z = [&heights, &measured, &numbers, &others].into_iter().find_map(|it| it.first().copied()).unwrap_or(after);
    Choice {
        columns: [x, y, z],
        is_guess: has_ids || heights.len() != 1 && (numbers.len() > 1 || is_called(z, &ID_NAMES)),
    }
}

/// Any word may be the name, as in `POINT_X` or `Height (m)`.
fn has_name(field: &[u8], names: &[&str]) -> bool {
    let mut words = field.split(|byte| !byte.is_ascii_alphabetic());
    words.any(|word| names.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(word)))
}

/// A grid's coordinates repeat, and ids do not. Nor does x along the first row, but y and a height follow that.
fn starts_with_ids(table: &[Column]) -> bool {
    let [first, second, third, rest @ ..] = table else { return false };
    let has_heights =
        second.is_numeric() && third.is_numeric() && rest.iter().any(|it| it.is_numeric() || it.is_blank());
    has_heights && !first.repeats && (second.changes() > 0 || third.is_evenly_spaced())
}

/// Northings of millions go with eastings of six figures. Failing that, grids are mostly written row by row, and
/// surveyors put north first.
fn is_east_first(first: &Column, second: &Column) -> bool {
    let is_utm = |east: &Column, north: &Column| (1e5..1e6).contains(&east.values[0]) && north.values[0] >= 1e6;
    is_utm(first, second) || !is_utm(second, first) && first.changes() > 2 * second.changes()
}

struct Column {
    /// Those of its fields that are numbers.
    values: Vec<f64>,
    /// Some of its fields are neither numbers nor the marks of missing ones.
    has_words: bool,
    repeats: bool,
}

impl Column {
    fn of(rows: &Rows, index: usize) -> Self {
        let mut fields: Vec<&[u8]> = rows.iter().map(|row| row[index]).collect();
        let values = fields.iter().filter_map(|field| text::number(field)).collect();
        fields.sort_unstable();
        let repeats = fields.windows(2).any(|pair| pair[0] == pair[1]);
        Self { values, has_words: fields.iter().any(|field| text::height(field).is_none()), repeats }
    }

    fn is_numeric(&self) -> bool {
        !self.values.is_empty() && (!self.has_words || self.values.len() > 1)
    }

    fn is_blank(&self) -> bool {
        self.values.is_empty() && !self.has_words
    }

    fn steps(&self) -> impl Iterator<Item = f64> {
        self.values.windows(2).map(|pair| pair[1] - pair[0])
    }

    fn changes(&self) -> usize {
        self.steps().filter(|&step| step != 0.0).count()
    }

    /// Whether it numbers the lines.
    fn counts(&self) -> bool {
        self.values.len() > 2 && self.steps().all(|step| step == 1.0)
    }

    /// Whether nearly all its steps are the same, allowing for rounding and a few missing points.
    fn is_evenly_spaced(&self) -> bool {
        let Some(least) = self.steps().min_by(|a, b| a.abs().total_cmp(&b.abs())) else { return false };
        10 * self.steps().filter(|step| (step / least - 1.0).abs() < 0.25).count() >= 9 * self.steps().count()
    }
}
