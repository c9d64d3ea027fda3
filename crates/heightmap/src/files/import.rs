//! From files to one heightmap in metres.

use std::path::{Path, PathBuf};

use crate::files::bands::{Bands, foreseen_size, open_bands};
use crate::files::find;
use crate::files::format::Format;
use crate::files::formats::{self, Input, Unpacked};
use crate::files::heights::read_heights;
use crate::files::mosaic::{self, Mosaic};
use crate::files::raster::Purpose;
use crate::files::source::Source;
use crate::files::survey::Survey;
use crate::files::{repair, scale};
use crate::{Assumption, Error, Georeference, Heightmap, ImportOptions, Problem, SampleType, Voids};

/// A heightmap, and what was learnt on the way to it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Import {
    /// The terrain, ready to draw.
    pub map: Heightmap,
    /// Where it lies, if the files say.
    pub georeference: Option<Georeference>,
    /// What the files left unsaid. Show these to the user.
    pub assumptions: Vec<Assumption>,
    /// What the files held.
    #[doc(hidden)]
    pub found: Found,
}

/// What the files behind an [`Import`] held.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// The rasters that were read.
    pub files: Vec<PathBuf>,
    /// The format of the first of them.
    pub format: Format,
    /// The sample type of the first of them.
    pub sample: SampleType,
    /// How many samples were void.
    pub voids: usize,
    /// How many of those have been filled.
    pub filled: usize,
    /// The scale that they were read at.
    pub scale: crate::ImportScale,
}

/// Reads one terrain from files, or folders of them, in any order.
///
/// # Errors
///
/// If a file is missing, broken, ambiguous or past the size limits, or the files do not fit together.
pub fn open(paths: &[impl AsRef<Path>], options: &ImportOptions) -> Result<Import, Error> {
    import(find::at(paths, &options.mounts)?, options)
}

/// Like [`open`], but gives `None` and reads no further unless the map's size `is_wanted`.
///
/// That is its samples from west to east and from north to south, from the headers alone; XYZ has none, and is read.
/// Named tiles are taken to share no edge unless `tile_overlap` says so, and may come to a little less. With
/// `resample` it is the new size, and a map whose headers give no cell size is read to find that.
///
/// # Errors
///
/// As for [`open`].
pub fn open_if(
    paths: &[impl AsRef<Path>],
    options: &ImportOptions,
    is_wanted: impl FnOnce([u32; 2]) -> bool,
) -> Result<Option<Import>, Error> {
    let mut assumptions = Vec::new();
    let inputs = read_headers(find::at(paths, &options.mounts)?, options, Unpacked::Few, &mut assumptions)?;
    let measured = mosaic::measure(&inputs, options)?;
    let Some(metres) = options.resample else {
        let size = measured.map(|side| side as u32);
        return is_wanted(size).then(|| read_inputs(inputs, options, assumptions)).transpose();
    };
    // In bands, since a map that is to be made coarser may be too large to hold until it is.
    let bands = match foreseen_size(&inputs, measured, metres, options)? {
        Some(size) => is_wanted(size).then(|| open_bands(paths, options)).transpose()?,
        None => Some(open_bands(paths, options)?).filter(|bands| is_wanted(bands.size)),
    };
    bands.map(|bands| bands.into_import(metres)).transpose()
}

/// Like [`open`], from pairs of a file's name and its contents. Names matter as they do on disk, and
/// a `.hdr`, `.prj` or world file is found among the pairs. Nothing is read from disk.
///
/// ```
/// # use escarp_heightmap::{ImportOptions, open_bytes};
/// let grid = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 30\n1 2\n3 4\n";
/// let import = open_bytes(&[("hill.asc", grid)], &ImportOptions::default())?;
/// assert_eq!(import.map.heights, [1.0, 2.0, 3.0, 4.0]);
/// # Ok::<(), escarp_heightmap::Error>(())
/// ```
///
/// # Errors
///
/// As for [`open`].
pub fn open_bytes(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)], options: &ImportOptions) -> Result<Import, Error> {
    import(find::from_memory(files)?, options)
}

fn import(sources: Vec<Source>, options: &ImportOptions) -> Result<Import, Error> {
    let mut assumptions = Vec::new();
    let inputs = read_headers(sources, options, Unpacked::All, &mut assumptions)?;
    let survey = read_inputs(inputs, options, assumptions)?;
    let Some(metres) = options.resample else { return Ok(survey) };
    Bands::from(survey).resampled(metres, options.roughen)?.into_import(metres)
}

fn read_inputs(inputs: Vec<Input>, options: &ImportOptions, mut assumptions: Vec<Assumption>) -> Result<Import, Error> {
    read_whole(Mosaic::new(inputs, options, &mut assumptions, read_heights, true)?, options, assumptions)
}

pub(crate) fn read_headers<'a>(
    sources: Vec<Source<'a>>,
    options: &ImportOptions,
    unpacked: Unpacked,
    assumptions: &mut Vec<Assumption>,
) -> Result<Vec<Input<'a>>, Error> {
    options.check()?;
    let inputs = formats::read_headers(sources, Purpose::Heights, options, unpacked, assumptions)?;
    scale::check_alike(&inputs, options)?;
    Ok(inputs)
}

pub(crate) fn read_whole(
    mut mosaic: Mosaic<f32>,
    options: &ImportOptions,
    mut assumptions: Vec<Assumption>,
) -> Result<Import, Error> {
    let heights = mosaic.next_rows(mosaic.size[1])?;
    let Settled { cell, georeference, scale, terrace, mut found, .. } =
        settle(&mosaic, Survey::of(&heights), options, &mut assumptions)?;
    let mut map = Heightmap { width: mosaic.size[0] as u32, height: mosaic.size[1] as u32, cell, heights };
    scale::rescale(&mut map.heights, scale);
    if let Some(level) = terrace {
        repair::remove_terraces(&mut map, level);
    }
    found.filled = match options.voids {
        Some(Voids::Fill) if found.voids > 0 => repair::fill_all_voids(&mut map),
        None if found.voids > 0 => repair::fill_enclosed_voids(&mut map),
        _ => 0,
    };
    Ok(Import { map, georeference, assumptions, found })
}

/// What can be decided once every height has been seen.
pub(crate) struct Settled {
    pub cell: [f64; 2],
    pub georeference: Option<Georeference>,
    /// What the heights are still to be multiplied by.
    pub scale: f64,
    /// The metres between the terraces, if they are to be smoothed.
    pub terrace: Option<f32>,
    /// What the heights will keep within, after both.
    pub range: [f32; 2],
    pub found: Found,
}

pub(crate) fn settle(
    mosaic: &Mosaic<f32>,
    survey: Survey,
    options: &ImportOptions,
    assumptions: &mut Vec<Assumption>,
) -> Result<Settled, Error> {
    let Mosaic { inputs, size: [width, height], placement, .. } = mosaic;
    if *width.min(height) < 2 {
        let why = format!("{width}x{height} samples is no surface: it takes at least 2x2");
        return Err(mosaic.blame(Problem::Unsupported(why)));
    }
    inputs.iter().flat_map(|input| input.raster.markers.assumptions()).for_each(|it| it.add_to(assumptions));
    let (raster, size) = (&inputs[0].raster, mosaic.size.map(|side| side as u32));
    let mut range = survey.range().ok_or_else(|| mosaic.blame(Problem::NoHeights))?;
    let (cell, georeference, scale) =
        scale::settle(size, range, raster, placement.clone(), options, assumptions).map_err(|it| mosaic.blame(it))?;
    scale::rescale(&mut range, scale);

    let is_terraced = options.encoding.is_none() && inputs.iter().all(|it| it.raster.sample.bytes() == 1);
    let terrace =
        (is_terraced && !options.keep_terraces).then(|| (scale::to_metres(raster, options)[0] * scale).abs() as f32);
    let range = terrace.map_or(range, |level| [range[0] - level / 2.0, range[1] + level / 2.0]);
    let files = inputs.iter().map(|input| input.source.path.clone()).collect();
    let found = Found {
        files,
        format: raster.format,
        sample: raster.sample,
        voids: survey.holes,
        filled: 0,
        scale: scale::as_options(raster, options, cell, scale, assumptions),
    };
    Ok(Settled { cell, georeference, scale, terrace, range, found })
}
