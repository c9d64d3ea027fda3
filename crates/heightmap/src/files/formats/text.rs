//! What the text formats share: numbers as people write them, and parsing on all cores in bounded memory.

use std::io::Read;

use rayon::prelude::*;

use crate::Problem;

const BLOCK_BYTES: usize = 1 << 17;
const BLOCKS_PER_BATCH: usize = 32;

/// A number with a decimal point or a decimal comma.
pub(crate) fn number<T: fast_float2::FastFloat>(word: &[u8]) -> Option<T> {
    fast_float2::parse(word).ok().or_else(|| {
        let comma = word.iter().position(|&byte| byte == b',')?;
        let mut buffer = [0; 64];
        let copy = buffer.get_mut(..word.len())?;
        copy.copy_from_slice(word);
        copy[comma] = b'.';
        fast_float2::parse(copy).ok()
    })
}

/// A height, or NaN for the words that spreadsheets and GIS software write in place of one.
pub(super) fn height(word: &[u8]) -> Option<f32> {
    let missing = ["", "*", "null", "na", "n/a", "#n/a", "1.#qnan", "-1.#ind", "-nan(ind)"];
    number(word).or_else(|| missing.iter().any(|it| it.as_bytes().eq_ignore_ascii_case(word)).then_some(f32::NAN))
}

/// Tells heights with a decimal comma from those with a thousands separator, where a block allows it.
#[derive(Default)]
pub(super) struct Commas<'a> {
    /// A word such as `1,234`, which could be either.
    doubtful: Option<&'a [u8]>,
    /// Some comma was plainly a decimal mark.
    decimal: bool,
}

impl<'a> Commas<'a> {
    /// Like [`height`], noting how the word uses a comma.
    pub fn height(&mut self, word: &'a [u8]) -> Option<f32> {
        fast_float2::parse(word).ok().or_else(|| {
            match word.strip_prefix(b"-").unwrap_or(word) {
                [b'1'..=b'9', b',', _, _, _] | [b'1'..=b'9', _, b',', _, _, _] => {
                    self.doubtful = self.doubtful.or(Some(word))
                }
                other => self.decimal |= other.contains(&b','),
            }
            height(word)
        })
    }

    /// Refuses `1,234` among `heights` such as 987, where a spreadsheet has most likely grouped the digits.
    pub fn check(self, block: &[u8], mut heights: impl Iterator<Item = f32>) -> Result<(), Mistake> {
        match self.doubtful {
            Some(word) if !self.decimal && heights.any(|height| (100.0..1000.0).contains(&height.abs())) => {
                Err(Mistake::new(block, word, "may have a thousands separator; save the numbers without any"))
            }
            _ => Ok(()),
        }
    }
}

/// Something wrong at a byte of a block.
pub(super) struct Mistake {
    offset: usize,
    why: String,
}

impl Mistake {
    /// Blames `part`, which is a slice of `block`.
    pub fn new(block: &[u8], part: &[u8], why: &str) -> Self {
        let shown = String::from_utf8_lossy(&part[..part.len().min(60)]);
        Self { offset: part.as_ptr().addr() - block.as_ptr().addr(), why: format!("{:?} {why}", shown.trim()) }
    }
}

pub(super) fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// How many lines end in `text`, whichever system wrote it.
fn count_lines(text: &[u8]) -> usize {
    let count =
        |end: u8| text.chunks(255).map(|it| usize::from(it.iter().map(|&b| u8::from(b == end)).sum::<u8>())).sum();
    match count(b'\n') {
        0 => count(b'\r'),
        lines => lines,
    }
}

/// Cuts `text` into blocks after bytes that `may_end` one, and parses them in parallel, in order to
/// `take` the results in turn. The first `skip` bytes are passed over.
pub(super) fn parse_blocks<T: Send>(
    mut text: impl Read,
    skip: usize,
    may_end: fn(&u8) -> bool,
    parse: impl Fn(&[u8]) -> Result<T, Mistake> + Sync,
    mut take: impl FnMut(T) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let mut batch = Vec::new();
    text.by_ref().take(skip as u64).read_to_end(&mut batch)?;
    let mut line = 1 + count_lines(&batch);
    batch.clear();
    loop {
        let wanted = BLOCK_BYTES * BLOCKS_PER_BATCH;
        let is_last = text.by_ref().take(wanted as u64).read_to_end(&mut batch)? < wanted;
        let (mut blocks, mut rest) = (Vec::new(), batch.as_slice());
        while rest.len() > BLOCK_BYTES {
            let overlong = || Problem::Broken("this is not a grid in text: it runs on without a break".into());
            let (block, after) = rest.split_at(rest[..BLOCK_BYTES].iter().rposition(may_end).ok_or_else(overlong)? + 1);
            blocks.push(block);
            rest = after;
        }
        if is_last {
            blocks.push(rest);
        }
        let parsed: Vec<_> = blocks.par_iter().map(|block| (parse(block), count_lines(block))).collect();
        for (block, (result, lines)) in blocks.iter().zip(parsed) {
            take(result.map_err(|Mistake { offset, why }| {
                Problem::Broken(format!("line {}: {why}", line + count_lines(&block[..offset])))
            })?)?;
            line += lines;
        }
        if is_last {
            return Ok(());
        }
        batch.drain(..batch.len() - rest.len());
    }
}

/// Enough of the start of `text` to hold any header.
pub(super) fn start_of(text: impl Read) -> Result<Vec<u8>, Problem> {
    let mut start = Vec::with_capacity(1 << 14);
    text.take(1 << 14).read_to_end(&mut start)?;
    Ok(start)
}
