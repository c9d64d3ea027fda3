//! Tells URLs from paths, and keeps their secrets out of messages and files.

/// Whether `location` is an http(s) URL rather than a path. Spaces round it do not count.
#[doc(hidden)]
pub fn is_url(location: &str) -> bool {
    location.trim_start().split_once("://").is_some_and(|(scheme, _)| is_http(scheme))
}

fn is_http(scheme: &str) -> bool {
    ["http", "https"].iter().any(|http| scheme.eq_ignore_ascii_case(http))
}

/// A URL without its credentials and query, which may be secret.
#[doc(hidden)]
pub fn without_secrets(url: &str) -> String {
    let url = url.trim();
    let (scheme, rest) = url.split_at(end_of_scheme(url).unwrap_or(0));
    [scheme, from_host(rest).split(['?', '#']).next().unwrap_or_default()].concat()
}

/// A message without the credentials and query of any URL in it.
#[doc(hidden)]
pub fn hide_secrets(message: &str) -> String {
    let (mut shown, mut rest) = (String::new(), message);
    while let Some(start) = end_of_scheme(rest) {
        shown += &rest[..start];
        rest = from_host(&rest[start..]);
        // A path may have spaces in it, so the query is looked for as far as the clause goes.
        let clause = &rest[..end_of_scheme(rest).unwrap_or(rest.len())];
        if let Some(query) = clause.split(": ").next().and_then(|clause| clause.find(['?', '#'])) {
            let word = rest[query..].split(char::is_whitespace).next().unwrap_or_default();
            shown += &rest[..query];
            rest = &rest[query + word.trim_end_matches([':', ',', ';', '"', '\'', '`']).len()..];
        }
    }
    shown + rest
}

/// Just past the first `scheme://`. A URL that has been tidied as a path is left with `http:/` or `http:\`.
fn end_of_scheme(text: &str) -> Option<usize> {
    text.match_indices(':').find_map(|(colon, _)| {
        let scheme = text[..colon].rsplit(|it: char| !it.is_ascii_alphanumeric()).next()?;
        let rest = text[colon + 1..].trim_start_matches(['/', '\\']);
        let slashes = text.len() - rest.len() - colon - 1;
        // One letter is a drive.
        (scheme.len() > 1 && slashes >= if is_http(scheme) { 1 } else { 2 }).then_some(text.len() - rest.len())
    })
}

/// Skips any `name:password@`.
fn from_host(text: &str) -> &str {
    let host_end = |from: usize| text[from..].find(['/', '\\', '?', '#']).map_or(text.len(), |end| from + end);
    let after_last_at = |end: usize| text[..end].rfind('@').map_or(0, |at| at + 1);
    let (start, end) = (after_last_at(host_end(0)), host_end(0));
    // A colon that no port follows begins a password, whose slash was not escaped.
    let after_colon = text[start..end].split_once(':').filter(|(host, _)| !host.contains(['[', ' ']));
    let is_port = |it: &str| it.starts_with(' ') || it.split([' ', ':', ',', '"', '`']).next().is_some_and(is_number);
    let later_at = after_colon.filter(|(_, port)| !is_port(port)).and_then(|_| text[end..].find('@'));
    &text[later_at.map_or(start, |at| after_last_at(host_end(end + at)))..]
}

fn is_number(text: &str) -> bool {
    text.parse::<u16>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_secrets_are_left_out() {
        for (url, shown) in [
            ("https://me:secret@host:8/@a/b c.json?key=secret#secret", "https://host:8/@a/b c.json"),
            ("https://secret@host/a", "https://host/a"),
            ("https://me@home:se@cr et@host/a", "https://host/a"),
            ("https://me:se/c?r#et@host/a@2x", "https://host/a@2x"),
            ("HTTP:/me:secret@[::1]:8/a@2x?next=http://secret", "HTTP:/[::1]:8/a@2x"),
            ("https:\\me:secret@host\\a", "https:\\host\\a"),
            ("ftp://me:secret@höst", "ftp://höst"),
        ] {
            assert_eq!(without_secrets(&format!(" {url}\n")), shown);
            for message in ["{}", "/home/a/ {}: is it there?", "`{}` is not \"{}\", nor {} either"] {
                assert_eq!(hide_secrets(&message.replace("{}", url)), message.replace("{}", shown));
            }
        }
        for plain in ["C://maps/a@2x.png?", "/a:/b@c#1.tif: gone", "http://"] {
            assert_eq!(hide_secrets(plain), plain);
        }
    }
}
