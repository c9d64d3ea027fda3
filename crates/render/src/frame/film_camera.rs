//! Makes one picture out of many frames: jittered samples for smooth edges and motion blur, and tiles for any size.
//!
//! Every tile draws what was selected for the whole view, so detail and shadows agree. Exposure and reflections depend on
//! all that is in view, so the tiles take them from an *overview*: the whole picture, squeezed to the size of one.

use escarp_material::Surface;
use escarp_quadtree::View;
use glam::{UVec2, Vec2};

use crate::frame::accumulation::{self, Accumulation, Sample};
use crate::frame::passes::Piece;
use crate::frame::tiling::{Crop, SMALLEST_TILE, Tile, Tiling};
use crate::{DrawCounters, Error, Gpu, Look, Offscreen};

/// A frame takes about 40 bytes a pixel, so past this size a picture is tiled whatever the adapter allows.
const LARGEST_FRAME: u32 = 8192;
const LARGEST_TILE: u32 = 4096;

/// What a [`FilmCamera`] makes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FilmFormat {
    /// In pixels, up to [`Self::LARGEST_SIDE`] or whatever more the adapter can draw at once.
    pub size: UVec2,
    /// How many frames are averaged in each picture, up to [`Self::MOST_SAMPLES`]. With 1, it has the look's own
    /// anti-aliasing, and no motion blur.
    pub samples: u32,
    /// Whether pictures come with their depths.
    pub has_depths: bool,
}

impl FilmFormat {
    /// The longest side that any adapter can draw, in tiles.
    pub const LARGEST_SIDE: u32 = 16_384;
    /// The most frames in a picture.
    pub const MOST_SAMPLES: u32 = 1024;

    /// One sample, and no depths.
    pub fn new(size: UVec2) -> Self {
        Self { size, samples: 1, has_depths: false }
    }
}

/// What a [`FilmCamera`] has made. Each list has the top row first.
#[derive(Clone, Debug)]
pub struct Photo {
    /// In sRGB with alpha.
    pub pixels: Vec<[u8; 4]>,
    /// As [`Offscreen::depths`], in the middle of the exposure. It is empty unless the format has depths.
    pub depths: Vec<f32>,
}

/// One of the frames that make up a picture.
#[derive(Clone, Copy, Debug)]
pub struct Subframe {
    /// Seconds from the picture's own moment to the one to draw. The first frame of each picture has none.
    pub delay: f64,
    size: UVec2,
    crop: Crop,
    jitter: Vec2,
}

impl Subframe {
    /// What to draw from, where patches and objects were selected for the `whole` picture's view.
    pub fn view(&self, whole: &View) -> View {
        View { jitter: self.jitter, ..self.crop.of(whole, self.size) }
    }
}

/// Takes the pictures of a film, or stills, at a higher quality or size than one frame has.
pub struct FilmCamera {
    /// What draws the frames. Between stills, [cut](crate::Compositor::cut) its compositor.
    pub offscreen: Offscreen,
    tiling: Tiling,
    /// Empty if a picture is not an average.
    samples: Vec<Sample>,
    has_depths: bool,
}

impl FilmCamera {
    /// A picture that is over 8,192 pixels a side, or the adapter's limit, is drawn in tiles.
    pub fn new(gpu: &Gpu, terrain: &impl AsRef<Surface>, format: FilmFormat, look: Look) -> Result<Self, Error> {
        let limit = gpu.device.limits().max_texture_dimension_2d;
        let is_small = format.size.max_element() <= limit.min(LARGEST_FRAME);
        Self::with_tiles(gpu, terrain, format, look, if is_small { limit } else { limit.min(LARGEST_TILE) })
    }

    /// With no frame of over `largest` pixels a side, or of 240 if that is more. Small tiles take less memory, and longer.
    pub fn with_tiles(
        gpu: &Gpu,
        terrain: &impl AsRef<Surface>,
        format: FilmFormat,
        look: Look,
        largest: u32,
    ) -> Result<Self, Error> {
        let FilmFormat { size, samples, has_depths } = format;
        let limit = gpu.device.limits().max_texture_dimension_2d.max(FilmFormat::LARGEST_SIDE);
        if size.min_element() == 0 || size.max_element() > limit {
            return Err(Error::Size { size, limit });
        }
        let tiling = Tiling::new(size, largest.max(SMALLEST_TILE));
        let mut offscreen = Offscreen::new(gpu, terrain, tiling.tile_size, look)?;
        offscreen.compositor.set_filming(true);
        let samples = if samples > 1 { accumulation::pattern(samples.min(FilmFormat::MOST_SAMPLES)) } else { vec![] };
        Ok(Self { offscreen, tiling, samples, has_depths })
    }

    /// Takes a picture with the shutter open for so many seconds, which are 0 for a still.
    ///
    /// For each frame, `draw` sets the compositor's time, selects for the whole picture's view at that moment, and draws
    /// from [`Subframe::view`]. While the delay stays the same, so can the selection.
    pub fn take<E: From<Error>>(
        &mut self,
        shutter: f64,
        mut draw: impl FnMut(&mut Offscreen, Subframe) -> Result<DrawCounters, E>,
    ) -> Result<Photo, E> {
        let Self { offscreen, tiling, samples, has_depths } = self;
        let mut take = Take { offscreen, tiling, samples, shutter, draw: &mut draw, overview: None, has_begun: false };
        let photo = take.photo(*has_depths);
        let frame = &mut offscreen.compositor.frame;
        (frame.piece, frame.shot.is_repeating) = (Piece::default(), false);
        photo
    }
}

/// A picture that is being taken.
struct Take<'a, E> {
    offscreen: &'a mut Offscreen,
    tiling: &'a Tiling,
    samples: &'a [Sample],
    shutter: f64,
    draw: &'a mut dyn FnMut(&mut Offscreen, Subframe) -> Result<DrawCounters, E>,
    /// The delay of the last one.
    overview: Option<f64>,
    has_begun: bool,
}

impl<E: From<Error>> Take<'_, E> {
    fn photo(&mut self, has_depths: bool) -> Result<Photo, E> {
        let tiling = self.tiling;
        if !tiling.is_tiled() {
            return self.tile(Crop::WHOLE, has_depths);
        }
        let count = tiling.size.element_product() as usize;
        let mut photo = Photo { pixels: vec![[0; 4]; count], depths: vec![0.0; count * usize::from(has_depths)] };
        for tile in &tiling.tiles {
            let drawn = self.tile(tiling.crop(tile), has_depths)?;
            paste(tiling, tile, &drawn.pixels, &mut photo.pixels);
            if has_depths {
                paste(tiling, tile, &drawn.depths, &mut photo.depths);
            }
        }
        Ok(photo)
    }

    fn tile(&mut self, crop: Crop, has_depths: bool) -> Result<Photo, E> {
        let centred = Subframe { delay: 0.0, size: self.tiling.tile_size, crop, jitter: Vec2::ZERO };
        let depths = |offscreen: &mut Offscreen| if has_depths { offscreen.depths() } else { Ok(Vec::new()) };
        if self.samples.is_empty() {
            self.frame(centred)?;
            for _ in 0..self.offscreen.frames_to_refine() {
                self.draw(centred)?;
            }
            return Ok(Photo { pixels: self.offscreen.pixels()?, depths: depths(self.offscreen)? });
        }
        let (mut accumulation, mut first_depths) = (Accumulation::new(centred.size), None);
        for &Sample { jitter, delay } in self.samples {
            self.frame(Subframe { delay: f64::from(delay) * self.shutter, jitter, ..centred })?;
            accumulation.add(&self.offscreen.pixels()?, jitter);
            if first_depths.is_none() {
                first_depths = Some(depths(self.offscreen)?);
            }
        }
        Ok(Photo { pixels: accumulation.mean(), depths: first_depths.unwrap_or_default() })
    }

    /// Draws a frame that owes no pixels to another tile, after any overview that it needs.
    fn frame(&mut self, subframe: Subframe) -> Result<(), E> {
        let (is_sample, is_tile) = (!self.samples.is_empty(), self.tiling.is_tiled());
        if is_tile && self.overview.replace(subframe.delay) != Some(subframe.delay) {
            self.offscreen.compositor.frame.piece = Piece { is_sample, tile: None };
            self.draw(Subframe { crop: Crop::WHOLE, jitter: Vec2::ZERO, ..subframe })?;
        }
        let frame = &mut self.offscreen.compositor.frame;
        frame.piece = Piece { is_sample, tile: is_tile.then_some(subframe.crop) };
        if is_tile {
            frame.forget_history();
        }
        self.draw(subframe)
    }

    /// Only a picture's first frame moves the exposure on, or can be a cut.
    fn draw(&mut self, subframe: Subframe) -> Result<(), E> {
        self.offscreen.compositor.frame.shot.is_repeating = std::mem::replace(&mut self.has_begun, true);
        (self.draw)(self.offscreen, subframe).map(drop)
    }
}

/// Copies what a `tile` gives, from all that was `drawn` for it.
fn paste<T: Copy>(tiling: &Tiling, tile: &Tile, drawn: &[T], picture: &mut [T]) {
    let (left, width) = (tile.columns.start, tile.columns.len());
    for row in tile.rows.clone() {
        let from = (row - tile.origin.y) * tiling.tile_size.x + left - tile.origin.x;
        picture[(row * tiling.size.x + left) as usize..][..width].copy_from_slice(&drawn[from as usize..][..width]);
    }
}
