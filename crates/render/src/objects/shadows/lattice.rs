//! Where a toroidal shadow map's texels lie in the world.
//!
//! Map space runs to the right, down and away from the sun, in metres. The lattice goes on for ever, and the texture
//! holds the tiles around the eye, each at its index modulo the texture's size.

use escarp_scene::Box3;
use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, I64Vec2, Vec3, Vec3Swizzles};

use super::seen_along;
use crate::objects::viewpoints::Viewpoint;

/// As in `shaders/lighting/shadow_maps.wesl`: a map's side, and its half width over the radius that it serves.
pub(super) const TEXELS: u32 = 2048;
pub(super) const MARGIN: f64 = 1.25;
/// Tiles along that side. With the eye anywhere in one, they cover the radius.
pub(super) const TILES: i64 = 8;
/// From a lens's space to the map's clip space, as `sun_depth` in the same shader has it.
pub(super) const PROJECTION: DMat4 =
    DMat4::from_cols(DVec4::X, DVec4::Y, DVec4::new(0.0, 0.0, -1.0 / 64.0, 0.0), DVec4::new(0.0, 0.0, 0.5, 1.0));
/// In half widths: how far the eye may go along the sun's rays. The shaders' depths reach 32 either way.
const DEPTH_LEEWAY: f64 = 28.0;
/// A live map follows the sun once the shadow of something this many metres off would have moved by so many texels.
const LEVER: f64 = 100.0;
const SUN_STEP: f64 = 1.0;

#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub to_sun: Vec3,
    pub half_width: f64,
    map_from_world: DMat3,
    /// The corner of tile zero, and the middle of the range of depths.
    corner: DVec3,
    /// Whether its texels lie where they would whatever came before.
    is_canonical: bool,
}

impl Lattice {
    /// One whose texture starts with the eye in its middle.
    pub fn new(eye: DVec3, half_width: f64, to_sun: Vec3) -> Self {
        let map_from_world = DMat3::from_diagonal(DVec3::new(1.0, -1.0, 1.0)) * seen_along(-to_sun).as_dmat3();
        let mut lattice = Self { to_sun, half_width, map_from_world, corner: DVec3::ZERO, is_canonical: true };
        // On whole texels, so that shadows keep their shape from one lattice to the next.
        let (eye, texel) = (map_from_world * eye, lattice.texel());
        lattice.corner = ((eye.xy() / texel).round() * texel - half_width).extend(eye.z);
        lattice
    }

    /// One for a sun that has moved. It turns about the eye, or else shadows' edges would crawl.
    pub fn turned(&self, eye: DVec3, to_sun: Vec3) -> Self {
        let mut turned = Self { is_canonical: false, ..Self::new(eye, self.half_width, to_sun) };
        let past_texel = (self.to_map(eye) - self.corner).xy().rem_euclid(DVec2::splat(self.texel()));
        turned.corner = turned.to_map(eye) - (past_texel + self.half_width).extend(0.0);
        turned
    }

    /// Whether it will do for a view from `eye`, apart from the sun's direction.
    pub fn reaches(&self, eye: DVec3, half_width: f64, is_settled: bool) -> bool {
        self.half_width == half_width
            && (self.to_map(eye).z - self.corner.z).abs() < DEPTH_LEEWAY * half_width
            && (self.is_canonical || !is_settled)
    }

    pub fn is_behind(&self, to_sun: Vec3, is_settled: bool) -> bool {
        f64::from(self.to_sun.distance(to_sun)) * LEVER > if is_settled { 0.0 } else { SUN_STEP * self.texel() }
    }

    pub fn texel(&self) -> f64 {
        2.0 * self.half_width / f64::from(TEXELS)
    }

    pub fn tile_side(&self) -> f64 {
        2.0 * self.half_width / TILES as f64
    }

    #[inline]
    pub fn to_map(self, point: DVec3) -> DVec3 {
        self.map_from_world * point
    }

    /// The box in map space around one in the world.
    #[inline]
    pub fn box_to_map(&self, Box3 { min, max }: Box3) -> Box3 {
        let centre = self.to_map(min.midpoint(max));
        let half = self.map_from_world.abs() * (max - min) / 2.0;
        Box3 { min: centre - half, max: centre + half }
    }

    /// A point of map space, counted in tiles.
    pub fn in_tiles(&self, point: DVec2) -> DVec2 {
        (point - self.corner.xy()) / self.tile_side()
    }

    pub fn corner_of(&self, tile: I64Vec2) -> DVec2 {
        self.corner.xy() + tile.as_dvec2() * self.tile_side()
    }

    /// The point in the world that falls in the middle of the texture, for the repeat that holds `tile`.
    pub fn middle_for(&self, tile: I64Vec2) -> DVec3 {
        let middle = self.corner_of(tile.div_euclid(I64Vec2::splat(TILES)) * TILES + TILES / 2);
        self.map_from_world.inverse() * middle.extend(self.corner.z)
    }

    /// To the right, up and forward, in half widths.
    pub fn lens(&self) -> glam::Mat3 {
        seen_along(-self.to_sun) / self.half_width as f32
    }

    pub fn viewpoint_for(&self, tile: I64Vec2) -> Viewpoint {
        Viewpoint::of_shadow_map(self.middle_for(tile), [(0, self.lens())])
    }
}
