//! The header that says which part of a file a server has sent, as RFC 9110 has it.

/// `bytes FIRST-LAST/SIZE`, where the size may be `*`.
pub struct ContentRange {
    pub first: u64,
    last: u64,
    pub size: Option<u64>,
}

impl ContentRange {
    pub fn parse(text: &str) -> Option<Self> {
        let (_, numbers) = text.split_once(' ').filter(|(unit, _)| unit.eq_ignore_ascii_case("bytes"))?;
        let (range, size) = numbers.split_once('/')?;
        let (first, last) = range.split_once('-')?;
        let size = if size == "*" { None } else { Some(size.parse().ok()?) };
        Some(Self { first: first.parse().ok()?, last: last.parse().ok()?, size })
    }

    /// How many bytes should come with it, where `length` were asked for.
    pub fn length_for(&self, length: usize) -> usize {
        let end = self.size.unwrap_or(self.last.saturating_add(1));
        end.saturating_sub(self.first).min(length as u64) as usize
    }
}
