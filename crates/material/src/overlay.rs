//! Pictures laid over the map: splat maps, masks, colour maps and aerial photos.

use glam::{DVec2, IVec2, UVec2, Vec4};
use image::{RgbaImage, imageops};

use crate::Square;

/// A picture and the rectangle of the world that it covers.
#[derive(Debug)]
pub struct Overlay {
    /// Each half the size of the one before.
    mips: Vec<RgbaImage>,
    north_west: DVec2,
    extent: DVec2,
    grey: bool,
}

impl Overlay {
    /// `corners` are the world `(x, z)` of the picture's outer north-west and south-east corners. `None` if
    /// there are no pixels, or they do not fill `size`.
    pub fn new(size: UVec2, pixels: Vec<[u8; 4]>, corners: [DVec2; 2]) -> Option<Self> {
        let alpha = pixels.first()?[3];
        let grey = alpha == 255 && pixels.iter().all(|&[r, g, b, a]| r == g && g == b && a == 255);
        let whole = RgbaImage::from_raw(size.x, size.y, pixels.into_flattened()).filter(|_| size.min_element() > 0)?;
        let halve = |finer: &RgbaImage| {
            let (width, height) = finer.dimensions();
            (width.max(height) > 1).then(|| imageops::thumbnail(finer, width.div_ceil(2), height.div_ceil(2)))
        };
        let mips = std::iter::successors(Some(whole), halve).collect();
        Some(Self { mips, north_west: corners[0], extent: corners[1] - corners[0], grey })
    }

    /// As a splat map: 1 if it is a grey mask, 3 if it is opaque, and otherwise 4.
    pub(crate) fn channels(&self) -> usize {
        match self.grey {
            true => 1,
            false if self.mips[0].pixels().all(|pixel| pixel[3] == 255) => 3,
            false => 4,
        }
    }

    /// A pixel's size in metres.
    pub(crate) fn pixel(&self) -> DVec2 {
        self.extent / UVec2::from(self.mips[0].dimensions()).as_dvec2()
    }

    /// Its value, from 0 to 1, at each texel of `square`; zero beyond its edge. `map` is the terrain's extent.
    pub(crate) fn resample(&self, square: Square, cell: DVec2, map: DVec2) -> Vec<Vec4> {
        let texel = square.texel(cell);
        let mip = (texel / self.pixel()).min_element().log2().round().max(0.0) as usize;
        let picture = &self.mips[mip.min(self.mips.len() - 1)];
        let size = UVec2::from(picture.dimensions());
        let at = |index: usize| {
            let within = IVec2::new((index % square.side) as i32, (index / square.side) as i32);
            let world = (((square.origin + within).as_dvec2() + 0.5) * texel).clamp(DVec2::ZERO, map);
            let share = (world - self.north_west) / self.extent;
            if !(share.cmpge(DVec2::ZERO).all() && share.cmple(DVec2::ONE).all()) {
                return Vec4::ZERO;
            }
            let position = (share * size.as_dvec2() - 0.5).max(DVec2::ZERO);
            let (first, blend) = (position.as_uvec2(), position.fract().as_vec2());
            let last = (first + 1).min(size - 1);
            let pixel = |x, y| Vec4::from(picture.get_pixel(x, y).0.map(f32::from));
            let row = |y| pixel(first.x, y).lerp(pixel(last.x, y), blend.x);
            row(first.y).lerp(row(last.y), blend.y) / 255.0
        };
        (0..square.area()).map(at).collect()
    }
}
