//! Says what serde found wrong with a file in the words of whoever wrote the file.

/// Its message, with no types of Rust in it. `table` is what the format calls keys with values.
pub(crate) fn plainly(message: &str, table: &str) -> String {
    let mismatch = ["invalid type: ", "invalid value: ", "invalid "].iter().find_map(|it| message.strip_prefix(it));
    if let Some((found, expected)) = mismatch.and_then(|both| both.rsplit_once(", expected ")) {
        return format!("expected {}, not {}", expectation(expected, table), finding(found, table));
    }
    // The `toml` crate's own words for what is not a name.
    if ["wanted ", "expected empty ", "expected table"].iter().any(|start| message.starts_with(start)) {
        return "expected a name in quotes".into();
    }
    let renamed = [
        ("unknown field", "unknown key"),
        ("missing field", "missing key"),
        ("duplicate field", "repeated key"),
        ("unknown variant", "unknown name"),
    ];
    let rename = |(serdes, plain)| Some(format!("{plain}{}", message.strip_prefix(serdes)?));
    renamed.into_iter().find_map(rename).unwrap_or_else(|| message.into())
}

fn expectation(expected: &str, table: &str) -> String {
    match expected.split(' ').collect::<Vec<_>>()[..] {
        ["f32" | "f64"] => "a number".into(),
        ["u8"] => "a whole number from 0 to 255".into(),
        ["u16" | "u32" | "u64" | "usize"] => "a whole number from 0 up".into(),
        ["a", "boolean"] => "true or false".into(),
        ["a" | "path", "string"] => "text in quotes".into(),
        ["a", "sequence"] => "a list".into(),
        ["a", "sequence", "of", count, ..] | ["an", "array", "of", "length", count] => format!("a list of {count}"),
        ["struct", ..] => table.into(),
        _ => expected.into(),
    }
}

fn finding(found: &str, table: &str) -> String {
    match found.split_once(' ').unwrap_or((found, "")) {
        ("string", text) => format!("the text {text}"),
        ("length", count) => format!("a list of {count}"),
        ("sequence", _) => "a list".into(),
        ("map", _) => table.into(),
        // Such as "floating point `1.5`".
        _ => found.split('`').nth(1).unwrap_or(found).into(),
    }
}
