//! Heights in bands of whole rows, for maps that need not fit in memory.

mod band;
mod spacing;
mod windows;

use std::fmt;
use std::ops::Range;
use std::path::Path;

pub use band::Band;
use spacing::Resampler;
pub(crate) use spacing::foreseen_size;
use windows::Windows;

use crate::files::find;
use crate::files::formats::Unpacked;
use crate::files::heights::read_heights;
use crate::files::import;
use crate::files::mosaic::{self, Mosaic};
use crate::files::survey::Survey;
use crate::{Assumption, Error, Found, Georeference, Heightmap, Import, ImportOptions, Landscape, MAX_SAMPLES};

/// A map up to this size is read whole, which decodes it once and not twice.
const HELD_SAMPLES: u64 = 8193 * 8193;

/// A map that is read once, from north to south. Files, a [`Heightmap`] and a [`Landscape`] all make one.
///
/// ```
/// # use escarp_heightmap::{Bands, Landscape};
/// let mut bands = Bands::from(Landscape::new(7, [257, 257], 8.0)?); // or open_bands(&["dtm.tif"], &options)?
/// while bands.rows_left() > 0 {
///     let band = bands.next_rows(100)?;
///     assert!(band.heights.len() <= 100 * 257);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Bands {
    /// Samples from west to east, and from north to south.
    pub size: [u32; 2],
    /// Metres on the ground between columns, and between rows.
    pub cell: [f64; 2],
    /// Where it lies, if the files say.
    pub georeference: Option<Georeference>,
    /// What the files left unsaid. Show these to the user.
    pub assumptions: Vec<Assumption>,
    /// What the files held, if it comes from files.
    #[doc(hidden)]
    pub found: Option<Found>,
    /// Kept apart from `size`, which anyone may change.
    width: usize,
    unread: Range<u32>,
    rows: Rows,
}

enum Rows {
    /// Its holes are filled when it is first read.
    Map(Heightmap),
    Whole(Band),
    Landscape(Box<Landscape>),
    Files(Box<Windows>, [f32; 2]),
    Resampled(Box<Bands>, Box<Resampler>),
    Failed,
}

/// Like [`open`](crate::open), for reading in bands, in memory that follows the map's width and not its area.
/// A large map is read through once here, to learn its range and its voids.
///
/// # Errors
///
/// As for [`open`](crate::open), but the limit is [`MAX_BANDED_SAMPLES`](crate::MAX_BANDED_SAMPLES).
pub fn open_bands(paths: &[impl AsRef<Path>], options: &ImportOptions) -> Result<Bands, Error> {
    open_bands_holding(paths, options, HELD_SAMPLES)
}

/// Like [`open_bands`], which reads a map whole if it has at most 8193² samples. This does so up to `samples`.
///
/// # Errors
///
/// As for [`open_bands`].
#[doc(hidden)]
pub fn open_bands_holding(paths: &[impl AsRef<Path>], options: &ImportOptions, samples: u64) -> Result<Bands, Error> {
    let survey = open_survey(paths, options, samples)?;
    let Some(metres) = options.resample else { return Ok(survey) };
    survey.resampled(metres, options.roughen)
}

/// With the files' own cells.
fn open_survey(paths: &[impl AsRef<Path>], options: &ImportOptions, samples: u64) -> Result<Bands, Error> {
    let mut assumptions = Vec::new();
    let inputs = import::read_headers(find::at(paths, &options.mounts)?, options, Unpacked::Few, &mut assumptions)?;
    let [width, height] = mosaic::measure(&inputs, options)?;
    if let Some(metres) = options.resample {
        // Too fine a cell is refused before the wait for a large map.
        foreseen_size(&inputs, [width, height], metres, options)?;
    }
    let held = width as u64 * height as u64 <= samples.min(MAX_SAMPLES);
    let mosaic = Mosaic::new(inputs, options, &mut assumptions, read_heights, held)?;
    if held {
        return import::read_whole(mosaic, options, assumptions).map(Bands::from);
    }
    let size = mosaic.size.map(|side| side as u32);
    let (windows, settled) = Windows::open(mosaic, options, &mut assumptions)?;
    let bands = Bands::new(size, settled.cell, Rows::Files(Box::new(windows), settled.range));
    Ok(Bands { georeference: settled.georeference, assumptions, found: Some(settled.found), ..bands })
}

impl Bands {
    fn new(size: [u32; 2], cell: [f64; 2], rows: Rows) -> Self {
        let (width, unread) = (size[0] as usize, 0..size[1]);
        Self { size, cell, georeference: None, assumptions: Vec::new(), found: None, width, unread, rows }
    }

    /// How many rows have not been read yet.
    pub fn rows_left(&self) -> u32 {
        self.unread.end - self.unread.start
    }

    /// The lowest and highest height, or `None` if there is none. It has room to spare for a landscape, a map that
    /// is made coarser, and a large one whose terraces are smoothed.
    pub fn range(&self) -> Option<[f32; 2]> {
        match &self.rows {
            Rows::Map(map) => map.range(),
            Rows::Whole(band) => Survey::of(&band.heights).range(),
            Rows::Landscape(landscape) => Some(landscape.height_range()),
            Rows::Files(_, range) => Some(*range),
            Rows::Resampled(_, resampler) => Some(resampler.range),
            Rows::Failed => None,
        }
    }

    /// The next `count` rows, or as many as are left, made on all cores. How the map is cut into bands changes
    /// no height.
    ///
    /// # Errors
    ///
    /// If a file can no longer be read, or a [`Heightmap`] has not as many heights as its size says. No rows
    /// can be read after an error.
    pub fn next_rows(&mut self, count: u32) -> Result<Band, Error> {
        let rows = self.unread.start..self.unread.start + count.min(self.rows_left());
        let band = if rows.is_empty() { Ok(Band::default()) } else { self.read(rows.clone()) };
        match band {
            Ok(_) => self.unread.start = rows.end,
            Err(_) => self.rows = Rows::Failed,
        }
        band
    }

    fn read(&mut self, rows: Range<u32>) -> Result<Band, Error> {
        match &mut self.rows {
            Rows::Map(map) => {
                self.rows = Rows::Whole(Band::take_from(map)?);
                self.read(rows)
            }
            Rows::Whole(all) => {
                let mut band = Band::default();
                band.append(all, rows.start as usize * self.width..rows.end as usize * self.width);
                Ok(band)
            }
            Rows::Landscape(landscape) => Ok(Band { heights: landscape.rows(rows), holes: None }),
            Rows::Files(windows, _) => windows.next_rows(rows.len()),
            Rows::Resampled(source, resampler) => resampler.read(source, rows.start as usize..rows.end as usize),
            Rows::Failed => Err(Error::Arguments("the map cannot be read on after an error")),
        }
    }
}

/// Any height that is not finite is a hole.
impl From<Heightmap> for Bands {
    fn from(map: Heightmap) -> Self {
        Self::new([map.width, map.height], map.cell, Rows::Map(map))
    }
}

impl From<Import> for Bands {
    fn from(Import { map, georeference, assumptions, found }: Import) -> Self {
        Self { georeference, assumptions, found: Some(found), ..map.into() }
    }
}

impl From<Landscape> for Bands {
    fn from(landscape: Landscape) -> Self {
        Self::new(landscape.size(), [landscape.cell(); 2], Rows::Landscape(Box::new(landscape)))
    }
}

impl fmt::Debug for Bands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bands").field("size", &self.size).field("unread", &self.unread).finish_non_exhaustive()
    }
}
