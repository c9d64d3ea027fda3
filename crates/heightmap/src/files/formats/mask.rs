//! GDAL's `.msk` sidecars: a TIFF of bytes that are zero where the raster beside it is void.

use super::tiff;
use crate::files::pixels::{Pixel, zeroed};
use crate::files::raster::Raster;
use crate::files::source::Source;
use crate::{Problem, SampleType};

pub(super) struct Mask<'a> {
    source: Source<'a>,
    image: Box<tiff::Image>,
    bands: usize,
}

impl<'a> Mask<'a> {
    pub fn beside(source: &Source<'a>, raster: &Raster) -> Result<Option<Self>, Problem> {
        let Ok(source) = source.neighbour(source.path.with_added_extension("msk")) else { return Ok(None) };
        let (own, image) = tiff::read_header(&source).map_err(in_mask)?;
        if [own.width, own.height] != [raster.width, raster.height] || own.sample != SampleType::U8 {
            return Err(in_mask(Problem::Broken("it is not a byte for each pixel".into())));
        }
        Ok(Some(Self { source, image, bands: own.channels.count() }))
    }

    /// Makes voids in `rows`, which start at the file's row `first`.
    pub fn apply<P: Pixel>(&self, first: usize, rows: &mut [&mut [P]]) -> Result<(), Problem> {
        let width = rows[0].len();
        let mut bytes = zeroed::<u8>(width * rows.len())?;
        let mut byte_rows: Vec<_> = bytes.chunks_exact_mut(width).collect();
        let first_band = |stored: &[u8], bytes: &mut [u8]| {
            bytes.iter_mut().zip(stored.chunks(self.bands)).for_each(|(byte, pixel)| *byte = pixel[0]);
        };
        self.image.decode(&self.source, first, &mut byte_rows, &first_band).map_err(in_mask)?;
        for (row, bytes) in rows.iter_mut().zip(byte_rows) {
            row.iter_mut().zip(bytes).filter(|(_, byte)| **byte == 0).for_each(|(pixel, _)| *pixel = P::VOID);
        }
        Ok(())
    }
}

fn in_mask(problem: Problem) -> Problem {
    Problem::Broken(format!("its .msk: {problem}; mend or remove it"))
}
