//! Writes a map as it is read.

use std::path::Path;

use escarp_files::replace;

use super::{Export, ExportFormat, geotiff, save, write_samples};
use crate::files::pixels::checked_size;
use crate::files::survey::Survey;
use crate::{Band, Bands, Error, Georeference, Heightmap, Problem};

/// About this many samples are read, edited and written at a time.
const BAND_SAMPLES: u32 = 1 << 22;

impl Bands {
    /// Like [`save`], with each band passed to `edit`, along with the index of its first row, before it is written.
    /// GeoTIFF and R32 are written band by band. The 16-bit formats need the whole map in memory, to find its range.
    ///
    /// # Errors
    ///
    /// As for [`save`] and [`next_rows`](Self::next_rows), or if `edit` fails, or some rows have been read.
    pub fn save<E: From<Error>>(
        mut self,
        path: impl AsRef<Path>,
        mut edit: impl FnMut(u32, &mut Band) -> Result<(), E>,
    ) -> Result<Export, E> {
        let (size, cell, georeference) = (self.size, self.cell, self.georeference.take());
        if self.rows_left() != size[1] {
            return Err(Error::Arguments("a map cannot be saved once some of its rows have been read").into());
        }
        save_bands(path.as_ref(), size, cell, georeference.as_ref(), |top, count| {
            let mut band = self.next_rows(count)?;
            edit(top, &mut band).map(|()| band)
        })
    }
}

/// As [`Bands::save`], where `read` is given a band's first row and the most rows that it may have.
#[doc(hidden)]
pub fn save_bands<E: From<Error>>(
    path: &Path,
    size @ [width, height]: [u32; 2],
    cell: [f64; 2],
    georeference: Option<&Georeference>,
    mut read: impl FnMut(u32, u32) -> Result<Band, E>,
) -> Result<Export, E> {
    let format = ExportFormat::of(path)?;
    let band_rows = (BAND_SAMPLES / width.max(1)).max(rayon::current_num_threads() as u32);
    let bands = (0..height).step_by(band_rows as usize).map(|top| read(top, band_rows).map(Band::into_holed));
    if format.has_levels() {
        checked_size(size.map(u64::from)).map_err(|problem| problem.in_file(path))?;
        let mut heights = Vec::new();
        bands.into_iter().try_for_each(|band| band.map(|band| heights.extend(band)))?;
        return Ok(save(path, &Heightmap { width, height, cell, heights }, georeference)?);
    }

    let (mut survey, mut unread) = (Survey::EMPTY, None);
    let range = replace(path, |out| {
        let bands = bands.map_while(|band| band.map_err(|error| unread = Some(error)).ok());
        let mut samples = 0;
        let mut bands = bands.inspect(|band| (survey, samples) = (survey.and(Survey::of(band)), samples + band.len()));
        match format {
            ExportFormat::GeoTiff => geotiff::write(&mut *out, size, cell, georeference, bands)?,
            _ => bands.try_for_each(|band| write_samples(out, &band, f32::to_le_bytes))?,
        }
        if samples as u64 != u64::from(width) * u64::from(height) {
            return Err(geotiff::wrong_count(size, samples as u64));
        }
        survey.range().ok_or(Problem::NoHeights)
    });
    let range = range.map_err(|problem| unread.unwrap_or_else(|| problem.in_file(path).into()))?;
    let georeferenced = format.keeps(georeference, cell);
    Ok(Export { format, range, holes: survey.holes, georeferenced })
}
