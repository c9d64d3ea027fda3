//! Chooses the batches of grass that a view draws.
//!
//! The ground is tiled five times over, with sides of 1 to 16 m. Every tile has as many places, and each tiling is
//! drawn twice as far as the last, so grass thins as the square of its distance and a pixel has about as much anywhere.
//! A tile's places are ranked, and the last wither first: so a far or a sparse tile draws only its first few batches.

use bytemuck::{Pod, Zeroable};
use escarp_material::Grass;
use escarp_quadtree::{Aabb, Frustum, Selection, Visibility};
use escarp_tiles::Area;
use glam::{DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};
use wgpu::{VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::shapes::{BATCH, Shape};
use super::sward::{self, Sward, quadrants};
use crate::switches::GRASS_CULLING;

/// In metres.
pub(super) const WIDEST_TILE: u32 = 16;
pub(super) const FARTHEST: f32 = 96.0;
/// In a tile. As in the shader.
const PLACES: u32 = 32;
/// A tile is drawn to this many times its side, at this focal length in pixels: that of a 720p picture.
const REACH: f32 = 6.0;
const USUAL_FOCAL_LENGTH: f32 = 620.0;
/// Beyond twice that, grass is dense enough.
const MOST_SCALE: f32 = 2.0;
/// The sides of the tiles that have flowers, and of those that have stones.
const FLOWERY: std::ops::RangeInclusive<u32> = 2..=16;
const STONY: std::ops::RangeInclusive<u32> = 1..=8;

/// How far one view draws grass.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// Of the smallest tiles, in metres.
    nearest: f32,
}

impl Reach {
    pub fn new(focal_length: f32, detail: f32) -> Self {
        let detail = if detail > 0.0 { detail.min(1.0) } else { 0.0 };
        Self { nearest: REACH * (focal_length / USUAL_FOCAL_LENGTH).min(MOST_SCALE) * detail }
    }

    fn of(self, side: u32) -> f32 {
        (self.nearest * side as f32).min(FARTHEST)
    }

    /// By here all blades have straightened.
    pub fn curved(self) -> f32 {
        1.1 * self.nearest
    }

    pub fn farthest(self) -> f32 {
        self.of(WIDEST_TILE)
    }
}

/// Some of a tile's places. `Batch` in the shader explains its fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Batch {
    relative: Vec2,
    in_sward: Vec2,
    side: f32,
    reach: f32,
    most: f32,
    seed: u32,
    first: u32,
}

pub(super) const BATCHES: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<Batch>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![2 => Float32x4, 3 => Float32x3, 4 => Uint32x2],
};

/// Goes down the tiles as a quadtree.
pub(super) struct Walk<'a> {
    sward: &'a Sward,
    reach: Reach,
    /// `None` if nothing is to be culled.
    frustum: Option<Frustum>,
    /// Of the sward's corner, from the eye.
    corner: DVec3,
    /// For each shape.
    batches: &'a mut [Vec<Batch>; 4],
}

impl<'a> Walk<'a> {
    pub fn fill(batches: &'a mut [Vec<Batch>; 4], sward: &'a Sward, selection: &Selection, reach: Reach) {
        batches.iter_mut().for_each(Vec::clear);
        let culls = selection.settings.optimisations.has(GRASS_CULLING);
        let frustum = culls.then(|| Frustum::new(&selection.view, selection.origin));
        let planes = frustum.as_ref().map_or(Visibility::Inside, |frustum| Visibility::Partial(frustum.planes()));
        let corner = DVec3::new(sward.place.corner.x, 0.0, sward.place.corner.y) - selection.origin;
        let [first, last] = [-1.0, 1.0].map(|way| {
            let end = -corner.xz().as_vec2() + way * (reach.farthest() + WIDEST_TILE as f32 / 4.0);
            end.as_uvec2().min(UVec2::splat(sward::SIDE - 1)) / WIDEST_TILE
        });
        let mut walk = Self { sward, reach, frustum, corner, batches };
        Area { first, last }.iter().for_each(|at| walk.visit(at, WIDEST_TILE, planes));
    }

    fn visit(&mut self, at: UVec2, side: u32, parent: Visibility) {
        let bounds = self.sward.bounds(at, side);
        let (growth, in_sward) = (bounds.growth.as_vec4() / 255.0, (at * side).as_vec2());
        let relative = (self.corner.xz() + in_sward.as_dvec2()).as_vec2();
        let [low, high] = [bounds.lowest, bounds.highest].map(|height| (self.corner.y + f64::from(height)) as f32);
        let (min, max) = (relative.extend(low).xzy(), (relative + side as f32).extend(high).xzy());
        let (distance, reach) = (Aabb { min, max }.nearest(), self.reach.of(side));
        if distance >= reach || growth.truncate() == Vec3::ZERO {
            return;
        }
        // Blades stray from their tufts, and lean.
        let overhang = 0.2 + 0.1 * side as f32 + 1.4 * growth.w * Grass::LONGEST;
        let visibility = match (&self.frustum, parent) {
            (Some(frustum), Visibility::Partial(planes)) => {
                frustum.classify(&Aabb { min: min - overhang, max: max + overhang }, planes)
            }
            _ => parent,
        };
        if visibility == Visibility::Outside {
            return;
        }
        if side > 1 {
            quadrants(at).for_each(|quadrant| self.visit(quadrant, side / 2, visibility));
        }

        let corner = (self.sward.place.corner + in_sward.as_dvec2()).as_i64vec2().as_uvec2();
        let seed = corner.x.wrapping_mul(0x9e37_79b1) ^ corner.y.wrapping_mul(0x85eb_ca77).rotate_left(15) ^ side;
        let tile = Batch { relative, in_sward, side: side as f32, reach, most: 0.0, seed, first: 0 };
        let tuft = if distance < self.reach.curved() { Shape::CurvedTuft } else { Shape::StraightTuft };
        self.add(tuft, Batch { most: growth.x, ..tile }, distance);
        if FLOWERY.contains(&side) {
            self.add(Shape::Flower, Batch { most: growth.y, ..tile }, distance);
        }
        if STONY.contains(&side) {
            self.add(Shape::Stone, Batch { most: growth.z, ..tile }, distance);
        }
    }

    /// Adds the batches of a `tile` that have not withered by the `distance` of its nearest point.
    fn add(&mut self, shape: Shape, tile: Batch, distance: f32) {
        let left = if self.frustum.is_some() { (2.0 - 2.0 * distance / tile.reach).min(1.0) } else { 1.0 };
        let places = (PLACES as f32 * tile.most * left).ceil() as u32;
        self.batches[shape as usize].extend((0..places).step_by(BATCH.into()).map(|first| Batch { first, ..tile }));
    }
}
