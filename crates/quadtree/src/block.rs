//! A piece of the refined quadtree, which is kept for as long as the eye stays within a ball.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use escarp_tiles::{Area, Bounds, NodeId, Pyramid, TileId};
use glam::{DVec3, I8Vec2, UVec2};
use parking_lot::Mutex;

use crate::{Sphere, gate};

/// A patch as a block keeps it, with the sphere that its morph follows from.
///
/// It may be kept a little outside that sphere. Its morph is then 0, and each of its new vertices is drawn on one of
/// the two that it lies between, which leaves exactly the triangles of the coarser patch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeptPatch {
    /// As [`Patch::corner`](crate::Patch::corner).
    pub corner: UVec2,
    /// Of the diamond whose refinement made it.
    pub sphere: Sphere,
    /// An index into [`Block::tiles`].
    pub tile: u32,
    /// As [`Patch::level`](crate::Patch::level).
    pub level: u8,
    /// As [`Patch::step`](crate::Patch::step).
    pub step: I8Vec2,
    /// A bit for each quadrant of its node that it lies in.
    pub(crate) quadrants: u8,
}

/// Patches that lie together in a block: those that are all ground, and those that are cut.
#[derive(Clone, Default)]
pub(crate) struct Spans {
    pub solid: Range<u32>,
    pub cut: Range<u32>,
}

/// A refined node.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct KeptNode {
    /// Its own patches, and then those of the nodes below it in the block.
    pub subtree: Spans,
    /// For each quadrant that is refined too: its place among the block's nodes, where the root is 0, or [`Self::OWN_BLOCK`].
    pub children: [u32; 4],
    own_solid: u8,
    own_cut: u8,
    pub quadrants: [Bounds; 4],
}

impl KeptNode {
    pub const LEAF: u32 = 0;
    pub const OWN_BLOCK: u32 = u32::MAX;

    pub fn new(quadrants: [Bounds; 4], own: Spans) -> Self {
        let (own_solid, own_cut) = (own.solid.len() as u8, own.cut.len() as u8);
        Self { quadrants, children: [Self::LEAF; 4], subtree: own, own_solid, own_cut }
    }

    #[inline]
    pub fn own(&self) -> Spans {
        let first = |all: &Range<u32>, count: u8| all.start..all.start + u32::from(count);
        Spans { solid: first(&self.subtree.solid, self.own_solid), cut: first(&self.subtree.cut, self.own_cut) }
    }
}

/// Where a node's latest block is. Frames and background jobs both replace it: any block that holds is as good as another.
#[derive(Default)]
pub(crate) struct Slot(Mutex<Option<Arc<Block>>>);

impl Slot {
    #[inline]
    pub fn get(&self) -> Option<Arc<Block>> {
        self.0.lock().clone()
    }

    pub fn set(&self, block: Arc<Block>) {
        // Freed after the lock is.
        let _old = self.0.lock().replace(block);
    }
}

/// The eyes that a block is right for.
#[derive(Clone, Copy)]
pub(crate) struct Ball {
    pub centre: DVec3,
    pub radius: f64,
}

impl Ball {
    #[inline]
    pub fn holds(self, eye: DVec3) -> bool {
        self.centre.distance_squared(eye) <= self.radius * self.radius
    }
}

/// The patches under one node. It never changes, so a renderer can keep it on the GPU.
///
/// A node that looks small has its whole subtree in one block. One that looks large has a block for its own few
/// patches, and leaves each child to another.
// A frame is bound by its cache misses, so the fields that it reads come first.
#[repr(C)]
pub struct Block {
    pub(crate) serial: u64,
    pub(crate) ball: Ball,
    /// No edit up to this one has reached it.
    pub(crate) revision: AtomicU64,
    /// The pyramid's departures when all its tiles were last found to have blended in, if they ever have been.
    pub(crate) shown_at: AtomicU64,
    /// Those of the root's children, if it looks large.
    pub(crate) children: Option<Arc<[Slot; 4]>>,
    pub(crate) root: KeptNode,
    pub(crate) below: Box<[KeptNode]>,
    pub(crate) id: NodeId,
    pub(crate) patches: Box<[KeptPatch]>,
    pub(crate) tiles: Box<[TileId]>,
    /// How far the tiles that it depends on had blended in. A terrain in memory has none.
    pub(crate) fades: Box<[(TileId, f32)]>,
}

impl Block {
    /// No other block has the same.
    #[inline]
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// What [`Run::patches`](crate::Run::patches) counts among.
    #[inline]
    pub fn patches(&self) -> &[KeptPatch] {
        &self.patches
    }

    /// The tiles that hold its patches' heights.
    #[inline]
    pub fn tiles(&self) -> &[TileId] {
        &self.tiles
    }

    /// Reads something from each cache line that a walk would.
    #[inline]
    pub(crate) fn touch(&self) -> u64 {
        let slots = self.children.as_ref().is_some_and(|slots| slots[0].0.is_locked() ^ slots[3].0.is_locked());
        self.serial
            ^ self.shown_at.load(Relaxed)
            ^ u64::from(self.root.own_cut)
            ^ self.below.len() as u64
            ^ u64::from(slots)
    }

    /// Whether the ground is still what it was refined from.
    #[inline]
    pub(crate) fn fits(&self, pyramid: &Pyramid, now: f64) -> bool {
        (self.shown_at.load(Relaxed) == pyramid.departures() || self.has_same_fades(pyramid, now))
            && (self.revision.load(Relaxed) >= pyramid.revision() || self.outlasts_edits(pyramid))
    }

    fn has_same_fades(&self, pyramid: &Pyramid, now: f64) -> bool {
        let is_same = self.fades.iter().all(|&(id, fade)| gate::fade(pyramid, id, now) == fade);
        if is_same && self.fades.iter().all(|&(_, fade)| fade == 1.0) {
            self.shown_at.store(pyramid.departures(), Relaxed);
        }
        is_same
    }

    #[cold]
    fn outlasts_edits(&self, pyramid: &Pyramid) -> bool {
        // A sphere holds those of finer diamonds, which reach up to a side beyond the node.
        let (first, side) = (self.id.origin(), self.id.side());
        let reach = Area { first: first.saturating_sub(UVec2::splat(side)), last: first + 2 * side };
        let is_clear = pyramid.edited_since(self.revision.load(Relaxed)).all(|edit| edit.overlap(reach).is_none());
        if is_clear {
            self.revision.fetch_max(pyramid.revision(), Relaxed);
        }
        is_clear
    }
}

impl std::fmt::Debug for Block {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Block").field("id", &self.id).field("patches", &self.patches.len()).finish_non_exhaustive()
    }
}
