//! Zip archives. A large file in one is unpacked only while it is being read.

use std::io::Read;
use std::sync::Arc;

use zip::ZipArchive;

use crate::Problem;
use crate::files::foreign::no_raster_among;
use crate::files::format::{DEFLATE_RATIO, has_raster_extension, is_hidden, is_sidecar};
use crate::files::pixels::zeroed;
use crate::files::source::{self, Bytes, Contents, MAX_UNPACKED_BYTES, MemoryFiles, Packed, Reader, Source};

/// A smaller file is unpacked at once, since opening its archive again would take as long.
const LARGE_BYTES: u64 = 1 << 20;

fn damaged(error: impl std::error::Error) -> Problem {
    Problem::damaged("zip archive", error)
}

fn open<'a>(source: &Source<'a>) -> Result<ZipArchive<Reader<'a>>, Problem> {
    ZipArchive::new(source.reader()?).map_err(damaged)
}

fn unpack(archive: &mut ZipArchive<Reader>, index: usize, len: u64) -> Result<Vec<u8>, Problem> {
    let (mut entry, mut bytes) = (archive.by_index(index).map_err(damaged)?, zeroed(len as usize)?);
    // The checksum is only compared on reading past the end.
    entry.read_exact(&mut bytes).and_then(|()| entry.read(&mut [0])).map_err(damaged)?;
    Ok(bytes)
}

/// The rasters in an archive.
pub(crate) fn unzip<'a>(source: &Arc<Source<'a>>) -> Result<Vec<Source<'a>>, Problem> {
    let mut archive = open(source)?;
    let (mut files, mut others, mut total) = (MemoryFiles::new(), Vec::new(), 0u64);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map(|entry| (entry.enclosed_name(), entry.size())).map_err(damaged)?;
        let (Some(name), len) = entry else { continue };
        if is_hidden(&name) || !(has_raster_extension(&name) || is_sidecar(&name)) {
            others.push(name);
            continue;
        }
        total = total.saturating_add(len);
        source.must_hold(total, DEFLATE_RATIO)?;
        if total > MAX_UNPACKED_BYTES {
            return Err(Problem::Unsupported("the archive holds more than 8 GiB; unzip it first".into()));
        }
        let bytes = if len < LARGE_BYTES {
            Contents::Ready(Bytes::Shared(unpack(&mut archive, index, len)?.into()))
        } else {
            let source = Arc::clone(source);
            Contents::Packed(Packed::new(len, move || unpack(&mut open(&source)?, index, len)))
        };
        files.insert(source.path.join(name), bytes);
    }
    let mut sources = source::in_memory(files);
    sources.retain(|source| !is_sidecar(&source.path));
    if sources.is_empty() { Err(no_raster_among(&others)) } else { Ok(sources) }
}
