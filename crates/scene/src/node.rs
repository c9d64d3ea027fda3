//! The nodes of the tree of objects.

use glam::I64Vec2;

use crate::{Box3, Object, Placed};

/// In place of a node's index.
pub(crate) const NONE: u32 = u32::MAX;

/// Bounds on everything in and below a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Contents {
    pub bounds: Box3,
    pub least_draw_distance: f32,
    pub most_draw_distance: f32,
}

impl Contents {
    pub const NOTHING: Self = Self { bounds: Box3::EMPTY, least_draw_distance: f32::INFINITY, most_draw_distance: 0.0 };

    #[inline]
    pub fn of(&Object { sphere, draw_distance, .. }: &Object) -> Self {
        Self { bounds: sphere.bounds(), least_draw_distance: draw_distance, most_draw_distance: draw_distance }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            least_draw_distance: self.least_draw_distance.min(other.least_draw_distance),
            most_draw_distance: self.most_draw_distance.max(other.most_draw_distance),
        }
    }
}

/// A square of the lattice, which goes on past the map in every direction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Square {
    pub level: u32,
    pub at: I64Vec2,
}

impl Square {
    #[inline]
    pub fn holds(self, other: Self) -> bool {
        other.level <= self.level && other.grown_to(self.level).at == self.at
    }

    #[inline]
    pub fn grown_to(self, level: u32) -> Self {
        Self { level, at: self.at >> (level - self.level) }
    }

    #[inline]
    pub fn quadrant(self) -> usize {
        ((self.at.x & 1) + (self.at.y & 1) * 2) as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub contents: Contents,
    pub children: [u32; 4],
    pub objects: Vec<Placed>,
    pub square: Square,
    pub parent: u32,
    /// Moves and removals since `contents` last fitted exactly. In between, it only grows.
    pub changes: u32,
    /// How many objects are in and below it.
    pub count: u32,
    /// Of the last change to its own objects, and of the last to any in or below it.
    pub stamp: u64,
    pub subtree_stamp: u64,
    pub is_split: bool,
    pub is_moving: bool,
}

impl Node {
    pub fn empty(square: Square, parent: u32, is_moving: bool) -> Self {
        Self {
            contents: Contents::NOTHING,
            children: [NONE; 4],
            objects: Vec::new(),
            square,
            parent,
            changes: 0,
            count: 0,
            stamp: 0,
            subtree_stamp: 0,
            is_split: false,
            is_moving,
        }
    }

    /// Reads something from each of its cache lines.
    #[inline]
    pub fn touch(&self) -> u64 {
        self.objects.len() as u64 ^ self.contents.bounds.max.z.to_bits() ^ self.subtree_stamp ^ u64::from(self.count)
    }

    /// From front to back.
    #[inline]
    pub fn each_child(&self, eye: Square, visit: impl FnMut(u32)) {
        if self.is_split {
            let nearest = eye.grown_to(self.square.level - 1).at.cmpgt(self.square.at * 2).bitmask() as usize;
            (0..4).map(|turn| self.children[nearest ^ turn]).filter(|&child| child != NONE).for_each(visit);
        }
    }
}
