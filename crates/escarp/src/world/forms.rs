//! Examples to show with a mistake, for the keys whose form is not plain from their type.

use serde_path_to_error::{Path, Segment};

use crate::wording::plainly;

const ANYWHERE: &str = "*";
const TOP: &str = "";

/// The table that a key is in, and a line that works there.
const FORMS: &[(&str, &str)] = &[
    (ANYWHERE, "heightmap = \"valley.tif\""),
    (ANYWHERE, "preset = \"desert\""),
    (ANYWHERE, "water-level = \"15%\""),
    (ANYWHERE, "splat-maps = [\"paths.png\"]"),
    (ANYWHERE, "time = \"16:30\""),
    (ANYWHERE, "texture = \"rock.png\""),
    (ANYWHERE, "colour = [120, 100, 80]"),
    (ANYWHERE, "relief = { above = 0.2, below = 0.8 }"),
    (ANYWHERE, "shore = { above = 0, below = 5 }"),
    (ANYWHERE, "slope = { above = 30, below = 90 }"),
    (ANYWHERE, "curvature = { above = 0.02 }"),
    (ANYWHERE, "noise = { size = 300, cover = 0.4 }"),
    (ANYWHERE, "height-range = [380, 1650]"),
    (ANYWHERE, "raw-size = [1025, 513]"),
    (ANYWHERE, "area = [[0, 0], [500, 300]]"),
    (ANYWHERE, "clearings = [{ points = [[0, 0], [90, 40]], width = 5 }]"),
    (ANYWHERE, "box = [[0, 0, 0], [10, 5, 10]]"),
    (ANYWHERE, "direction = [0, -1, 0]"),
    (ANYWHERE, "hides = [\"porch\"]"),
    (ANYWHERE, "pixels = [100]"),
    ("layer", "height = { above = 800, below = 2000 }"),
    ("layer", "along = [{ points = [[0, 0], [90, 40]], width = 5 }]"),
    ("scatter", "height = { above = 800, below = 2000 }"),
    ("scatter", "scale = [0.8, 1.2]"),
    ("grass", "height = { above = 800, below = 2000 }"),
    ("object", "along = [[0, 0], [90, 40]]"),
    ("light", "at = [100, 3, 200]"),
    ("lake", "at = [100, 200]"),
    ("lake", "dam = [[0, 0], [90, 40]]"),
    ("river", "points = [[0, 0], [90, 40]]"),
    ("along", "points = [[0, 0], [90, 40]]"),
    ("clearings", "points = [[0, 0], [90, 40]]"),
    ("anti-portal", "points = [[0, 0, 0], [10, 5, 10]]"),
    ("model", "anti-portal = [[0, 0, 0], [10, 5, 10]]"),
    ("model", "[[model.light]]"),
    (TOP, "[import]"),
    (TOP, "[landscape]"),
    (TOP, "[sun]"),
    (TOP, "[sky]"),
    (TOP, "[visibility]"),
    (TOP, "[[layer]]"),
    (TOP, "[[lake]]"),
    (TOP, "[[river]]"),
    (TOP, "[[model]]"),
    (TOP, "[[object]]"),
    (TOP, "[[scatter]]"),
    (TOP, "[[grass]]"),
    (TOP, "[[light]]"),
    (TOP, "[[anti-portal]]"),
    (TOP, "[[trigger]]"),
];

/// What serde says of the value at `path`, put plainly.
pub(super) fn explain(path: &Path, message: &str) -> String {
    let mut keys = path.iter().rev().filter(|segment| matches!(segment, Segment::Map { .. })).map(ToString::to_string);
    let (key, table) = (keys.next().unwrap_or_default(), keys.next().unwrap_or(TOP.into()));
    // To serde, a date is a table with one private key.
    if key.starts_with("$__toml") {
        return format!("`{}` cannot be a date or a time", path.to_string().replace(&format!(".{key}"), ""));
    }
    let plain = plainly(message, "a table");
    let example = if plain.starts_with("expected") { example(&table, &key) } else { String::new() };
    format!("`{path}`: {plain}{example}")
}

/// What to add to a message about a `line` that is not TOML.
pub(super) fn example_for_line(line: &str) -> String {
    match line.contains('\\') {
        true => r"; write a path like 'C:\maps\valley.tif', in single quotes".into(),
        false => example(ANYWHERE, line.split('=').next().unwrap_or_default().trim()),
    }
}

fn example(table: &str, key: &str) -> String {
    let is_of_key =
        |form: &str| form.split(" =").next().and_then(|it| it.trim_matches(['[', ']']).rsplit('.').next()) == Some(key);
    let found = FORMS.iter().find(|(within, form)| [ANYWHERE, table].contains(within) && is_of_key(form));
    found.map(|(_, form)| format!("; write it like `{form}`")).unwrap_or_default()
}
