//! Objects, and lists of them.

use glam::DVec3;

use crate::tree::Tree;
use crate::{Box3, ObjectId, Scene, Sphere};

/// The most objects in a run.
pub(crate) const RUN_LENGTH: usize = u128::BITS as usize;

/// What a scene knows of something that the game draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object {
    /// Holds all of it.
    pub sphere: Sphere,
    /// The game's own, such as an index among its instances.
    pub tag: u32,
    /// It is drawn, and casts shadows, only while its sphere is within this many metres of the player's eye.
    pub draw_distance: f32,
}

impl Object {
    /// One that is drawn at any distance.
    pub fn new(sphere: Sphere, tag: u32) -> Self {
        Self { sphere, tag, draw_distance: f32::INFINITY }
    }

    #[inline]
    pub(crate) fn is_drawn_from(&self, eye: DVec3) -> bool {
        self.sphere.centre.distance_squared(eye) <= (self.sphere.radius + f64::from(self.draw_distance)).powi(2)
    }
}

/// An object in a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placed {
    /// Its handle.
    pub id: ObjectId,
    /// What it is now.
    pub object: Object,
    /// Counts its moves, since one that turns on the spot keeps its sphere but not its shadow.
    pub(crate) moves: u32,
}

/// Some of the objects that one node of the tree holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub node: u32,
    /// Which [`RUN_LENGTH`] of them, and a bit for each of those.
    pub part: u32,
    pub chosen: u128,
}

impl Run {
    pub fn bounds(self, tree: &Tree) -> Box3 {
        tree.bounds(self.node)
    }

    /// The objects that its bits stand for, chosen or not.
    fn candidates(self, tree: &Tree) -> &[Placed] {
        tree.held_by(self.node).chunks(RUN_LENGTH).nth(self.part as usize).unwrap_or_default()
    }

    pub fn slices(self, tree: &Tree) -> impl Iterator<Item = &[Placed]> {
        let (candidates, mut left) = (self.candidates(tree), self.chosen);
        std::iter::from_fn(move || {
            let start = left.trailing_zeros();
            let end = start + left.checked_shr(start)?.trailing_ones();
            left &= u128::MAX.unbounded_shl(end);
            candidates.get(start as usize..end as usize)
        })
    }
}

/// Of the `chosen` among `objects`, those that pass `test`.
#[inline]
pub(crate) fn passing(objects: &[Placed], chosen: u128, test: impl Fn(&Object) -> bool) -> u128 {
    let (mut left, mut passed) = (chosen, 0);
    while let Some(placed) = objects.get(left.trailing_zeros() as usize) {
        passed |= u128::from(test(&placed.object)) << left.trailing_zeros();
        left &= left - 1;
    }
    passed
}

/// Those among `objects` that pass a `test` which is too cheap to be worth skipping.
#[inline]
pub(crate) fn all_passing(objects: &[Placed], test: impl Fn(&Object) -> bool) -> u128 {
    let word = |objects: &[Placed]| objects.iter().rfold(0, |bits: u64, it| bits << 1 | u64::from(test(&it.object)));
    objects.chunks(64).rfold(0, |bits, objects| bits << 64 | u128::from(word(objects)))
}

/// Objects that a query found. It points into the scene rather than copying, so read it before objects are next
/// added, moved or removed. Reused, it allocates nothing once it has room.
#[derive(Clone, Debug, Default)]
pub struct ObjectList {
    pub(crate) runs: Vec<Run>,
}

impl ObjectList {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.runs.iter().map(|run| run.chosen.count_ones() as usize).sum()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Them all, as slices of the scene's own. For a view, those of like draw distance come roughly front to back.
    pub fn slices<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = &'a [Placed]> {
        self.runs.iter().flat_map(|run| run.slices(&scene.tree))
    }

    /// Each of them, in the same order.
    pub fn iter<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = &'a Placed> {
        self.slices(scene).flatten()
    }

    pub(crate) fn retain(&mut self, tree: &Tree, test: impl Fn(&Object) -> bool) {
        self.runs.retain_mut(|run| {
            run.chosen = passing(run.candidates(tree), run.chosen, &test);
            run.chosen != 0
        });
    }
}
