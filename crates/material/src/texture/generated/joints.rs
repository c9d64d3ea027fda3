//! Rock broken into blocks, each with a face of its own: a Voronoi diagram that tiles.

use super::{
    SIDE,
    field::{between, ease},
};
use fastrand::Rng;
use glam::{IVec2, Vec2};

#[derive(Clone, Copy)]
struct Block {
    /// In cells, from its own cell's corner.
    centre: Vec2,
    tilt: Vec2,
    level: f32,
    tint: f32,
}

pub(super) struct Joints {
    cells: IVec2,
    blocks: Vec<Block>,
}

/// The rock at one place.
pub(super) struct Face {
    /// About -1 to 1.
    pub height: f32,
    /// -1 to 1, the same all over a block.
    pub tint: f32,
    /// About how many cells away the nearest joint is.
    pub inset: f32,
    /// 0 along the edge of a block that stands proud, and up to 1 at the foot of its neighbour.
    pub sunk: f32,
}

impl Joints {
    /// `cells` blocks across and down, both powers of two.
    pub fn new(rng: &mut Rng, cells: [i32; 2]) -> Self {
        let mut signed = || between(rng, -1.0, 1.0);
        let block = |_| Block {
            centre: 0.5 + 0.45 * Vec2::new(signed(), signed()),
            tilt: Vec2::new(signed(), signed()),
            level: 0.5 * signed(),
            tint: signed(),
        };
        Self { cells: cells.into(), blocks: (0..cells[0] * cells[1]).map(block).collect() }
    }

    /// The rock at a place in texels. Neighbouring faces meet over a step `bevel` cells wide.
    #[inline]
    pub fn at(&self, place: Vec2, bevel: f32) -> Face {
        let place = (place / SIDE as f32 + 1.0) * self.cells.as_vec2();
        let cell = place.as_ivec2();
        let within = place - cell.as_vec2();
        let neighbour = |which: u32| {
            let step = IVec2::new(which as i32 & 3, which as i32 >> 2) - 1;
            let wrapped = (cell + step) & (self.cells - 1);
            let block = &self.blocks[(wrapped.y * self.cells.x + wrapped.x) as usize];
            (block, within - step.as_vec2() - block.centre)
        };
        // Positive floats sort as their bits do, so the lowest four can say which block it is.
        let (mut nearest, mut second) = (u32::MAX, u32::MAX);
        for which in [0, 1, 2, 4, 5, 6, 8, 9, 10] {
            let key = neighbour(which).1.length_squared().to_bits() & !15 | which;
            (nearest, second) = (nearest.min(key), second.min(nearest.max(key)));
        }
        let [(own, from_own), (other, from_other)] = [neighbour(nearest & 15), neighbour(second & 15)];
        let inset = 0.5 * (from_other.length_squared() - from_own.length_squared()) / from_own.distance(from_other);
        let height = own.level + own.tilt.dot(from_own);
        let step = other.level + other.tilt.dot(from_other) - height;
        Face { height: height + step * ease(bevel, -bevel, inset), tint: own.tint, inset, sunk: step.clamp(0.0, 1.0) }
    }
}
