//! Tells the two codecs of WebP apart, which `image` does not.

use std::io::{Read, Seek, SeekFrom};

use crate::Problem;
use crate::files::source::Source;

const RIFF_HEADER_BYTES: u64 = 12;
/// At most a header, a profile and alpha come before the pixels.
const MAX_CHUNKS: usize = 16;

/// Whether the pixels are in a `VP8 ` chunk, and not in a lossless `VP8L`.
pub(super) fn is_lossy(source: &Source) -> Result<bool, Problem> {
    let (mut reader, mut at) = (source.reader()?, RIFF_HEADER_BYTES);
    for _ in 0..MAX_CHUNKS {
        let mut header = [[0; 4]; 2];
        reader.seek(SeekFrom::Start(at))?;
        reader.read_exact(header.as_flattened_mut())?;
        let [name, len] = header;
        match &name {
            b"VP8 " => return Ok(true),
            b"VP8L" => return Ok(false),
            // An animation's frame holds chunks of its own, after 16 bytes.
            b"ANMF" => at += 8 + 16,
            _ => at += 8 + u64::from(u32::from_le_bytes(len)).next_multiple_of(2),
        }
    }
    Err(Problem::damaged("WebP", "its pixels are not where they should be"))
}
