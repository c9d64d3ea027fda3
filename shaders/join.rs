//! Makes Escarp's WGSL safe to join to a game's.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// At module scope, which is wherever a line is not indented.
static DECLARATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(?:@.*\) )?(?:fn|struct|const|alias|var(?:<\w+>)?) (\w+)").unwrap());
/// A comment, a bind group's index, or a word with any `@` before it.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"//.*|@group\((\d+)\)|@?\w+").unwrap());

/// Starts each name at module scope with `prefix`, but for the public ones, which start with "terrain". Moves the
/// bind groups up by `first_group`.
pub(crate) fn set_apart(source: &str, prefix: &str, first_group: u32) -> String {
    let declared = DECLARATION.captures_iter(source).filter_map(|found| Some(found.get(1)?.as_str()));
    let private: HashSet<_> = declared.filter(|name| !name.to_lowercase().starts_with("terrain")).collect();
    let rewrite = |found: &Captures| match found.get(1).and_then(|group| group.as_str().parse::<u32>().ok()) {
        Some(group) => format!("@group({})", group.saturating_add(first_group)),
        None if private.contains(&found[0]) => format!("{prefix}{}", &found[0]),
        None => found[0].to_owned(),
    };
    TOKEN.replace_all(source, rewrite).into_owned()
}
