//! Files such as `N46E007.hgt.gz`, which are read as the file that they hold.

use std::io::{self, BufRead, Read, Seek};

use flate2::bufread::MultiGzDecoder;

use crate::Problem;
use crate::files::format::is_gzipped;
use crate::files::pixels::zeroed;
use crate::files::source::{MAX_UNPACKED_BYTES, Source};

/// Any file may unpack to this much: a tile of open sea shrinks a thousandfold.
const UNSUSPECTED_BYTES: u64 = 1 << 27;
/// Past that, a file that has shrunk by more than this is taken for a bomb.
const MAX_RATIO: u64 = 100;
const STEP_BYTES: u64 = 1 << 24;

/// The file inside `source`, if that is named `.gz`. It is unpacked only while it is being read.
pub(crate) fn gunzip(source: Source<'_>) -> Result<Source<'_>, Problem> {
    // Browsers unpack such files as they download them, and keep the name.
    if !is_gzipped(&source.path) || !source.reader()?.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        return Ok(source);
    }
    let len = measure(&source)?;
    Ok(source.unpacked_by(len, move |packed| {
        let mut bytes = zeroed(len as usize)?;
        MultiGzDecoder::new(packed.reader()?).read_exact(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }))
}

/// Unpacks the file to nowhere, since the length in its trailer is only that of its last member, modulo 4 GiB.
fn measure(source: &Source) -> Result<u64, Problem> {
    let (mut decoder, mut len) = (MultiGzDecoder::new(source.reader()?), 0);
    loop {
        let step = io::copy(&mut decoder.by_ref().take(STEP_BYTES), &mut io::sink()).map_err(damaged)?;
        len += step;
        if len > MAX_UNPACKED_BYTES || len > UNSUSPECTED_BYTES.max(decoder.get_mut().stream_position()? * MAX_RATIO) {
            let why = "it unpacks to more than 8 GiB, or to more than 128 MiB and 100 times its size; gunzip it first";
            return Err(Problem::Unsupported(why.into()));
        }
        if step < STEP_BYTES {
            return Ok(len);
        }
    }
}

fn damaged(error: io::Error) -> Problem {
    if error.kind() == io::ErrorKind::UnexpectedEof { Problem::CutOff } else { Problem::damaged("gzip file", error) }
}
