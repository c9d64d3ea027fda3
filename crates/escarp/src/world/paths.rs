//! The paths in a world file, which mean the same on every system. They are written with `/`, and read with `\` too.

use std::borrow::Cow;
use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use escarp_files::Mounts;
use toml::de::DeValue;
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// The same text with `/` in each Windows path that was put in double quotes. To TOML, `"C:\Users"` is a mistake, and
/// `"maps\new"` has a line break in it, which no value of a world can want.
pub(super) fn with_windows_paths_mended(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let is_meant_as_toml = |quoted| {
        DeValue::parse(quoted)
            .is_ok_and(|value| value.get_ref().as_str().is_some_and(|it| !it.contains(char::is_control)))
    };
    let mut mended = text.to_owned();
    for token in Source::new(text).lex().filter(|token| token.kind() == TokenKind::BasicString) {
        let span = token.span().start()..token.span().end();
        if !is_meant_as_toml(&text[span.clone()]) {
            mended.replace_range(span.clone(), &text[span].replace('\\', "/"));
        }
    }
    mended.into()
}

/// Where a path that is `written` in a file in `folder` leads.
pub(super) fn resolved(written: &Path, folder: &Path) -> PathBuf {
    let folder = if Mounts::is_mounted(written) { Path::new("") } else { folder };
    let as_written = folder.join(written);
    // Outside Windows, a name may really have a backslash in it.
    match written.to_str().filter(|text| text.contains('\\') && !cfg!(windows) && !as_written.exists()) {
        Some(text) => folder.join(text.replace('\\', "/")),
        None => as_written,
    }
}

/// How to write `path` in a file in `folder`, which is [`real`].
pub(super) fn written(path: &Path, folder: &Path) -> io::Result<PathBuf> {
    if Mounts::is_mounted(path) {
        return Ok(path.into());
    }
    let whole = real(path)?;
    let relative = pathdiff::diff_paths(&whole, folder).unwrap_or(whole);
    Ok(relative.to_str().map(|text| text.replace(MAIN_SEPARATOR, "/").into()).unwrap_or(relative))
}

/// Absolute, and with links resolved, so that `..` leads where it seems to.
pub(super) fn real(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path).or_else(|_| std::path::absolute(path))
}

/// Whether it has any scheme, such as `ftp://`, where a path should be. One letter is a drive.
pub(super) fn has_scheme(path: &Path) -> bool {
    let is_scheme = |before: &str| before.chars().rev().take_while(char::is_ascii_alphanumeric).count() > 1;
    path.to_string_lossy().split_once("://").is_some_and(|(before, _)| is_scheme(before))
}
