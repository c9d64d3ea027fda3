//! Splat maps and aerial photos, found, joined and placed as heightmaps are.

use std::path::Path;

use crate::files::find;
use crate::files::formats::{self, Cursor, Input, Unpacked};
use crate::files::mosaic::Mosaic;
use crate::files::pixels::Pixel;
use crate::files::raster::Purpose;
use crate::files::source::Source;
use crate::{Assumption, Error, Georeference, ImportOptions, Problem};

/// An 8-bit RGBA picture, north row first. Grey fills red, green and blue; gaps between files are zero.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// Pixels from west to east.
    pub width: u32,
    /// Pixels from north to south.
    pub height: u32,
    /// `width * height` pixels as stored, with no change of colour space. Alpha is 255 where there is none.
    pub pixels: Vec<[u8; 4]>,
    /// Where it lies, if the files say.
    pub georeference: Option<Georeference>,
    /// What the files left unsaid.
    pub assumptions: Vec<Assumption>,
}

impl Picture {
    /// The world `[x, z]` of the picture's outer north-west and south-east corners, on the terrain that
    /// `map` places. `None` if the picture has no coordinates of its own.
    ///
    /// # Errors
    ///
    /// If the two declare different coordinate systems.
    pub fn corners_in(&self, map: &Georeference) -> Result<Option<[[f64; 2]; 2]>, Error> {
        let Some(own) = &self.georeference else { return Ok(None) };
        if own.crs().contradicts(map.crs()) {
            return Err(Error::OtherCoordinates { picture: own.system(), map: map.system() });
        }
        let corners = [[-0.5; 2], [f64::from(self.width) - 0.5, f64::from(self.height) - 0.5]];
        Ok(Some(corners.map(|corner| map.to_world(own.placement().locate(corner)))))
    }
}

/// Reads one picture from PNG, JPEG, WebP, TIFF, EXR or RAW files, or folders of them. Of the options,
/// `flip_y`, `tile_overlap`, `raw_size` and `big_endian` apply.
///
/// # Errors
///
/// As for [`open`](crate::open).
pub fn open_picture(paths: &[impl AsRef<Path>], options: &ImportOptions) -> Result<Picture, Error> {
    picture(find::from_disk(paths)?, options)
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
    picture(find::from_memory(files)?, options)
}

fn picture(sources: Vec<Source>, options: &ImportOptions) -> Result<Picture, Error> {
    options.check()?;
    let mut assumptions = Vec::new();
    let inputs = formats::read_headers(sources, Purpose::Picture, options, Unpacked::All, &mut assumptions)?;
    let mut mosaic = Mosaic::new(inputs, options, &mut assumptions, read_colours, true)?;
    let (pixels, [width, height]) = (mosaic.next_rows(mosaic.size[1])?, mosaic.size.map(|side| side as u32));
    let placement = mosaic.placement.take();
    // A picture with no coordinate system takes the map's, so a guess at its units is not worth a word.
    let georeference = placement.map(|placement| Georeference::new(placement, [width, height], None, &mut Vec::new()));
    let georeference = georeference.transpose().map_err(|problem| mosaic.blame(problem))?;
    Ok(Picture { width, height, pixels, georeference, assumptions })
}

fn read_colours<'a>(
    input: &Input<'a>,
    cursor: &mut Cursor<'a, [u8; 4]>,
    _: &ImportOptions,
    out: &mut [[u8; 4]],
) -> Result<(), Problem> {
    let (sample, channels) = (input.raster.sample, &input.raster.channels);
    let count = channels.count();
    let to_byte = 255.0 / sample.range()[1] as f32;
    // A splat map's fourth band is a weight, whether or not the file calls it alpha.
    let alpha = channels.alpha.or((channels.colour && count == 4 && input.raster.placement.is_none()).then_some(3));
    let [green, blue] = if channels.colour { [1, 2] } else { [0, 0] };

    cursor.read(input, out, &|stored, pixels: &mut [[u8; 4]]| {
        if let Some(palette) = &channels.palette {
            let look_up = |pixel: &mut _, index| *pixel = palette.get(index as usize).copied().unwrap_or(Pixel::VOID);
            sample.zip_channel(stored, (0, count), pixels, look_up);
        } else if sample.bytes() == 1 {
            for (pixel, from) in pixels.iter_mut().zip(stored.chunks_exact(count)) {
                *pixel = [from[0], from[green], from[blue], alpha.map_or(255, |alpha| from[alpha])];
            }
        } else {
            pixels.fill([255; 4]);
            for (to, from) in [0, green, blue].into_iter().chain(alpha).enumerate() {
                sample.zip_channel(stored, (from, count), pixels, |pixel, it| pixel[to] = (it * to_byte + 0.5) as u8);
            }
        }
    })
}
