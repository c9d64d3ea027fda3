//! Splat maps and aerial photos, found, joined and placed as heightmaps are.

mod colours;
mod drape;
mod levels;

use std::path::Path;

use drape::Draped;

use crate::files::find;
use crate::files::formats::{self, Input, Unpacked};
use crate::files::mosaic::Mosaic;
use crate::files::pixels::Pixel;
use crate::files::raster::Purpose;
use crate::files::source::Source;
use crate::geo::{Lattice, Reprojection};
use crate::{Assumption, Error, Georeference, ImportOptions, PictureUse};

/// An 8-bit RGBA picture, north row first. Grey fills red, green and blue; gaps between files, and the
/// pixels that a file declares void, are zero.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// Pixels from west to east.
    pub width: u32,
    /// Pixels from north to south.
    pub height: u32,
    /// `width * height` pixels, with no change of colour space. Alpha is 255 where there is none.
    pub pixels: Vec<[u8; 4]>,
    /// Where it lies, if the files say.
    pub georeference: Option<Georeference>,
    /// What the files left unsaid.
    pub assumptions: Vec<Assumption>,
}

/// The terrain that a picture is laid on.
#[derive(Clone, Copy, Debug)]
pub struct Canvas<'a> {
    /// Where it lies.
    pub georeference: &'a Georeference,
    /// Its samples from west to east, and from north to south.
    pub size: [u32; 2],
}

impl Picture {
    /// The world `[x, z]` of the picture's outer north-west and south-east corners, on the terrain that
    /// `map` places. `None` if the picture has no coordinates of its own.
    ///
    /// # Errors
    ///
    /// If the two declare different coordinate systems, which they never do after [`open_picture_on`].
    pub fn corners_in(&self, map: &Georeference) -> Result<Option<[[f64; 2]; 2]>, Error> {
        let Some(own) = &self.georeference else { return Ok(None) };
        let lattice = Lattice { placement: own.placement().clone(), size: [self.width as usize, self.height as usize] };
        if own.crs().is_declared() && !matches!(Reprojection::between(&lattice, map.crs(), &mut Vec::new()), Ok(None)) {
            return Err(Error::OtherCoordinates { picture: own.system(), map: map.system() });
        }
        let corners = [lattice.bounds().min, lattice.bounds().max];
        Ok(Some(corners.map(|corner| map.to_world(own.placement().locate(corner.into())))))
    }
}

/// Reads one picture from PNG, JPEG, WebP, TIFF, EXR or RAW files, or folders of them, with its values
/// over their type's whole range. Of the options, `flip_y`, `tile_overlap`, `raw_size` and `big_endian` apply.
///
/// # Errors
///
/// As for [`open`](crate::open).
pub fn open_picture(paths: &[impl AsRef<Path>], options: &ImportOptions) -> Result<Picture, Error> {
    picture(find::at(paths, &options.mounts)?, options, None, None)
}

/// Like [`open_picture`], for a use, and in the coordinates of the `canvas` if that has any. A picture in others is
/// reprojected band by band, at its own resolution, and only the part on the ground is kept.
///
/// # Errors
///
/// As for [`open`](crate::open), and if no way is known between the two coordinate systems.
pub fn open_picture_on(
    paths: &[impl AsRef<Path>],
    options: &ImportOptions,
    wanted_for: PictureUse,
    canvas: Option<Canvas>,
) -> Result<Picture, Error> {
    picture(find::at(paths, &options.mounts)?, options, Some(wanted_for), canvas)
}

/// Like [`open_picture`], from pairs of a file's name and its contents.
///
/// # Errors
///
/// As for [`open`](crate::open).
pub fn open_picture_bytes(
    files: &[(impl AsRef<Path>, impl AsRef<[u8]>)],
    options: &ImportOptions,
) -> Result<Picture, Error> {
    picture(find::from_memory(files)?, options, None, None)
}

fn picture(
    sources: Vec<Source>,
    options: &ImportOptions,
    wanted_for: Option<PictureUse>,
    canvas: Option<Canvas>,
) -> Result<Picture, Error> {
    let mut assumptions = Vec::new();
    let inputs = read_headers(sources, options, wanted_for, &mut assumptions)?;
    let mut mosaic = Mosaic::new(inputs, options, &mut assumptions, colours::read, true)?;
    let beside = if wanted_for == Some(PictureUse::Holes) { [255; 4] } else { Pixel::VOID };
    let draped = canvas.map(|canvas| drape::onto(canvas, &mut mosaic, beside, &mut assumptions)).transpose()?;
    let (mut pixels, size, placement) = match draped.flatten() {
        Some(Draped { pixels, grid }) => (pixels, grid.size, Some(grid.placement)),
        None => (mosaic.next_rows(mosaic.size[1])?, mosaic.size, mosaic.placement.take()),
    };
    // Alpha would count as one more weight.
    if wanted_for == Some(PictureUse::Weights) && mosaic.inputs.iter().all(|it| it.raster.channels.alpha.is_none()) {
        pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
    }
    let [width, height] = size.map(|side| side as u32);
    // A picture with no coordinate system takes the map's, so a guess at its units is not worth a word.
    let georeference = placement.map(|placement| Georeference::new(placement, [width, height], None, &mut Vec::new()));
    let georeference = georeference.transpose().map_err(|problem| mosaic.blame(problem))?;
    Ok(Picture { width, height, pixels, georeference, assumptions })
}

/// The files, with what their bands and values mean settled in their headers.
fn read_headers<'a>(
    sources: Vec<Source<'a>>,
    options: &ImportOptions,
    wanted_for: Option<PictureUse>,
    assumptions: &mut Vec<Assumption>,
) -> Result<Vec<Input<'a>>, Error> {
    options.check()?;
    let mut inputs = formats::read_headers(sources, Purpose::Picture, options, Unpacked::All, assumptions)?;
    inputs.iter_mut().for_each(|input| colours::settle_bands(&mut input.raster, wanted_for, assumptions));
    let levels = wanted_for.map(|wanted_for| levels::choose(&inputs, wanted_for)).transpose()?.flatten();
    assumptions.extend(levels.map(Assumption::Levels));
    for Input { raster, .. } in &mut inputs {
        colours::set_levels(raster, levels);
        // White is often declared void in a mask of black and white, and must cut no hole.
        raster.nodata = raster.nodata.filter(|_| wanted_for != Some(PictureUse::Holes));
    }
    Ok(inputs)
}
