//! Rock broken into blocks, each with a face of its own: a Voronoi diagram that tiles.

use super::{
    SIDE,
    field::{between, ease},
};
use crate::texture::texels::square;
use fastrand::Rng;
use glam::{IVec2, Vec2, Vec4};

/// Blocks a side.
const CELLS: i32 = 8;
/// Samples a side of the table of faces, which is small enough to stay in the cache.
const SAMPLES: usize = 256;
/// Half the width, in cells, of the step between two faces.
const BEVEL: f32 = 0.1;

struct Block {
    /// In cells, from its own cell's corner.
    centre: Vec2,
    tilt: Vec2,
    level: f32,
    tint: f32,
}

/// The rock at one place.
pub(super) struct Face {
    /// About -1 to 1.
    pub height: f32,
    /// -1 to 1, the same all over a block.
    pub tint: f32,
    /// How many cells away the nearest joint is.
    pub inset: f32,
    /// Up to 1 at the foot of a neighbour that stands higher.
    pub sunk: f32,
}

/// A table of [`Face`]s.
pub(super) struct Joints(Vec<Vec4>);

impl Joints {
    pub fn new(rng: &mut Rng) -> Self {
        let mut signed = || between(rng, -1.0, 1.0);
        let block = |_| Block {
            centre: 0.5 + 0.45 * Vec2::new(signed(), signed()),
            tilt: Vec2::new(signed(), signed()),
            level: 0.4 * signed(),
            tint: signed(),
        };
        let blocks: Vec<_> = (0..CELLS * CELLS).map(block).collect();
        Self(square(SAMPLES, |x, y| face(&blocks, Vec2::new(x as f32, y as f32) * CELLS as f32 / SAMPLES as f32)))
    }

    /// The rock at a place in texels, moved by `shift`. Whole numbers in `skew` shrink and slant the blocks, and
    /// keep them tiling.
    #[inline(always)]
    pub fn at(&self, place: Vec2, skew: [[f32; 2]; 2], shift: Vec2) -> Face {
        let place = Vec2::new(place.dot(skew[0].into()), place.dot(skew[1].into())) + shift;
        // Clear of zero, so that truncating rounds down.
        let place = place * (SAMPLES as f32 / SIDE as f32) + (4 * SAMPLES) as f32;
        let corner = place.as_ivec2();
        let part = place - corner.as_vec2();
        let [x, y] = [corner.x as usize, corner.y as usize];
        let sample = |x: usize, y: usize| self.0[y % SAMPLES * SAMPLES + x % SAMPLES];
        let (top, bottom) =
            (sample(x, y).lerp(sample(x + 1, y), part.x), sample(x, y + 1).lerp(sample(x + 1, y + 1), part.x));
        let [height, tint, inset, sunk] = top.lerp(bottom, part.y).into();
        Face { height, tint, inset, sunk }
    }
}

/// The fields of the [`Face`] at a place in cells.
fn face(blocks: &[Block], place: Vec2) -> Vec4 {
    let mut nearest = [(&blocks[0], Vec2::splat(CELLS as f32)); 2];
    for step in 0..9 {
        let cell = place.as_ivec2() + IVec2::new(step % 3, step / 3) - 1;
        let block = &blocks[(cell.y.rem_euclid(CELLS) * CELLS + cell.x.rem_euclid(CELLS)) as usize];
        let offset = place - cell.as_vec2() - block.centre;
        if offset.length_squared() < nearest[0].1.length_squared() {
            nearest = [(block, offset), nearest[0]];
        } else if offset.length_squared() < nearest[1].1.length_squared() {
            nearest[1] = (block, offset);
        }
    }
    let [(own, from_own), (other, from_other)] = nearest;
    let inset = 0.5 * (from_other.length_squared() - from_own.length_squared()) / from_own.distance(from_other);
    let height = own.level + own.tilt.dot(from_own);
    let step = other.level + other.tilt.dot(from_other) - height;
    let sunk = step.clamp(0.0, 1.0) * ease(2.5 * BEVEL, 0.5 * BEVEL, inset) * ease(-0.5 * BEVEL, 0.5 * BEVEL, inset);
    Vec4::new(height + step * ease(BEVEL, -BEVEL, inset), own.tint, inset, sunk)
}
