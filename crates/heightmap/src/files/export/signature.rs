//! The mark on the GeoTIFFs and PNGs that Escarp writes.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use tiff::tags::Tag;

/// The value of TIFF's `Software` tag, and of PNG's text of the same name.
pub(super) const SOFTWARE: &str = "Escarp";
pub(super) const PNG_KEYWORD: &str = "Software";
/// The length of a BigTIFF's header, after which Escarp's heights begin at the latest.
const MAX_HEADER_BYTES: u64 = 16;

/// Whether there is a GeoTIFF or PNG at `path` that Escarp wrote. A file that cannot be read is not.
#[doc(hidden)]
pub fn is_own_export(path: impl AsRef<Path>) -> bool {
    let open = || File::open(&path).ok().map(BufReader::new);
    path.as_ref().is_file() && (open().and_then(is_own_tiff) == Some(true) || open().and_then(is_own_png) == Some(true))
}

/// GDAL copies the tag into the files that it derives from one, but puts its directory before the samples.
fn is_own_tiff(file: BufReader<File>) -> Option<bool> {
    let mut tags = tiff::decoder::Decoder::new(file).ok()?;
    let start = *tags.get_tag_u64_vec(Tag::StripOffsets).ok()?.first()?;
    Some(tags.get_tag_ascii_string(Tag::Software).ok()? == SOFTWARE && start <= MAX_HEADER_BYTES)
}

fn is_own_png(file: BufReader<File>) -> Option<bool> {
    let reader = png::Decoder::new(file).read_info().ok()?;
    let texts = &reader.info().uncompressed_latin1_text;
    Some(texts.iter().any(|it| it.keyword == PNG_KEYWORD && it.text == SOFTWARE))
}
