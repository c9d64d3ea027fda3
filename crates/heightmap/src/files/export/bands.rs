//! Writes a map as it is read.

use std::path::Path;

use escarp_files::replace;

use super::{Export, ExportFormat, geotiff, save, write_samples};
use crate::files::pixels::checked_size;
use crate::files::survey::Survey;
use crate::{Band, Bands, Error, Heightmap, Problem};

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
        let (path, format) = (path.as_ref(), ExportFormat::of(&path)?);
        let (size @ [width, height], cell, georeference) = (self.size, self.cell, self.georeference.take());
        if self.rows_left() != height {
            return Err(Error::Arguments("a map cannot be saved once some of its rows have been read").into());
        }
        let band_rows = (BAND_SAMPLES / width.max(1)).max(rayon::current_num_threads() as u32);
        let bands = (0..height).step_by(band_rows as usize).map(|top| {
            let mut band = self.next_rows(band_rows)?;
            edit(top, &mut band)?;
            Ok::<_, E>(band.into_holed())
        });
        if format.has_levels() {
            checked_size(size.map(u64::from)).map_err(|problem| problem.in_file(path))?;
            let mut heights = Vec::new();
            bands.into_iter().try_for_each(|band| band.map(|band| heights.extend(band)))?;
            return Ok(save(path, &Heightmap { width, height, cell, heights }, georeference.as_ref())?);
        }

        let (mut survey, mut unread) = (Survey::EMPTY, None);
        let range = replace(path, |out| {
            let bands = bands.map_while(|band| band.map_err(|error| unread = Some(error)).ok());
            let mut samples = 0;
            let mut bands =
                bands.inspect(|band| (survey, samples) = (survey.and(Survey::of(band)), samples + band.len()));
            match format {
                ExportFormat::GeoTiff => geotiff::write(&mut *out, size, cell, georeference.as_ref(), bands)?,
                _ => bands.try_for_each(|band| write_samples(out, &band, f32::to_le_bytes))?,
            }
            if samples as u64 != u64::from(width) * u64::from(height) {
                return Err(geotiff::wrong_count(size, samples as u64));
            }
            survey.range().ok_or(Problem::NoHeights)
        });
        let range = range.map_err(|problem| unread.unwrap_or_else(|| problem.in_file(path).into()))?;
        let georeferenced = format.keeps(georeference.as_ref(), cell);
        Ok(Export { format, range, holes: survey.holes, georeferenced })
    }
}
