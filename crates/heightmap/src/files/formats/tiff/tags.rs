//! A TIFF's tags, as the `tiff` crate reads them.

use tiff::tags::Tag;

use crate::Problem;
use crate::files::source::Reader;

pub(super) type Tags<'a> = tiff::decoder::Decoder<Reader<'a>>;

/// The first value of a tag that has one for each band.
pub(super) fn first_value(tags: &mut Tags, tag: Tag) -> Result<Option<u16>, Problem> {
    Ok(tags.find_tag_unsigned_vec(tag)?.and_then(|values| values.first().copied()))
}
