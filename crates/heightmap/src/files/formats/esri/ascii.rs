//! ESRI ASCII grids: a header, then the heights row by row, with line breaks anywhere.

use super::header::Header;
use crate::files::format::Format;
use crate::files::formats::text::{self, Commas, Mistake};
use crate::files::pixels::{Convert, Pixel};
use crate::files::raster::Raster;
use crate::files::source::Source;
use crate::{Problem, SampleType};

/// Where the heights begin.
pub(crate) struct Body {
    start: usize,
}

pub(crate) fn read_header(source: &Source) -> Result<(Raster, Body), Problem> {
    let header = Header::parse(&text::start_of(source.text()?)?);
    let size = header.size()?;
    let raster = Raster::new(Format::EsriAscii, size, SampleType::F32)?;
    // A height takes at least a digit and a space.
    source.must_hold(2 * size[0] * size[1], 1)?;
    let raster = Raster { nodata: header.nodata()?, placement: header.placement(size[1])?, ..raster };
    Ok((raster, Body { start: header.len }))
}

impl Body {
    pub fn decode<P: Pixel>(
        &self,
        source: &Source,
        raster: &Raster,
        rows: &mut [&mut [P]],
        convert: Convert<P>,
    ) -> Result<(), Problem> {
        let (width, height) = (raster.width, raster.height);
        let mut read = 0;
        text::parse_blocks(source.text()?, self.start, u8::is_ascii_whitespace, parse_heights, |heights| {
            let mut rest = heights.as_slice();
            while let (Some(row), false) = (rows.get_mut(read / width), rest.is_empty()) {
                let (run, after) = rest.split_at(rest.len().min(width - read % width));
                convert(bytemuck::cast_slice(run), &mut row[read % width..][..run.len()]);
                read += run.len();
                rest = after;
            }
            read += rest.len();
            Ok(())
        })?;
        if read == width * height {
            return Ok(());
        }
        Err(Problem::Broken(format!("the header promises {width}x{height} heights, but the file holds {read}")))
    }
}

fn parse_heights(block: &[u8]) -> Result<Vec<f32>, Mistake> {
    let mut heights = Vec::with_capacity(block.len() / 4);
    let mut commas = Commas::default();
    let mut rest = block.trim_ascii_start();
    // DOS tools end a file with Ctrl-Z.
    while !matches!(rest, [] | [0x1a, ..]) {
        let (height, len) = match fast_float2::parse_partial(rest) {
            Ok((height, len)) if rest.get(len).is_none_or(u8::is_ascii_whitespace) => (height, len),
            _ => {
                let word = rest.split(u8::is_ascii_whitespace).next().unwrap_or(rest);
                (commas.height(word).ok_or_else(|| Mistake::new(block, word, "is not a height"))?, word.len())
            }
        };
        heights.push(height);
        rest = rest[len..].trim_ascii_start();
    }
    commas.check(block, heights.iter().copied())?;
    Ok(heights)
}
