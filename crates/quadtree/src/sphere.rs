//! Geomorphing: a diamond's new vertices slide into place as the eye enters its sphere.
//! `shaders/terrain/patches.wesl` does the same for each vertex.

use escarp_tiles::{Diamond, Strictness};

/// The outer share of a sphere's radius, over which its vertices slide. Spheres nest with more room than this
/// ([`Diamond::NESTING`]), and the rest is what lets a refinement outlast the frame that it was made for.
pub(crate) const GEOMORPH_BAND: f32 = 0.02;

/// Where a diamond is refined, at one screen-space error. Its centre stands over its patches' right-angled corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// Of the centre, in metres.
    pub height: f32,
    /// In metres. The lowest [`Self::SPARE_BITS`] are 0.
    pub radius: f32,
    /// The most that it morphs, out of 255. It is less only while a tile blends in.
    pub cap: u8,
}

impl Sphere {
    /// Bits of the radius that a renderer may use for something else.
    pub const SPARE_BITS: u32 = 11;

    /// The root's centre, which has no coarser mesh to morph from.
    pub(crate) const EVERYWHERE: Self = Self { height: 0.0, radius: f32::from_bits(0x7e00_0000), cap: u8::MAX };

    #[inline]
    pub(crate) fn of(diamond: &Diamond, strictness: Strictness, cap: u8) -> Self {
        let radius = diamond.radii.at(strictness).min(Self::EVERYWHERE.radius);
        let rounded_up = radius.to_bits().next_multiple_of(1 << Self::SPARE_BITS);
        Self { height: diamond.height, radius: f32::from_bits(rounded_up), cap }
    }

    /// From 0 to 1, when the eye is `distance` from the centre.
    #[inline]
    pub(crate) fn morph(&self, distance: f32) -> f32 {
        // A sphere off the map has no radius, and can give NaN, which `max` drops.
        ((1.0 - distance / self.radius) / GEOMORPH_BAND).max(0.0).min(f32::from(self.cap) / 255.0)
    }
}
