//! Objects, and lists of them.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use glam::DVec3;

use crate::cluster::{all_passing, passing};
use crate::tree::Tree;
use crate::{Cluster, ClusterId, ObjectId, Scene, Sphere};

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
    /// Changes with each move, since one that turns on the spot keeps its sphere but not its shadow. No other has the same.
    #[doc(hidden)]
    pub stamp: u64,
}

/// Objects that a query found. It points into the scene rather than copying, so read it before objects are next
/// added, moved or removed. Reused, it allocates nothing once it has room.
#[derive(Clone, Debug, Default)]
pub struct ObjectList {
    pub(crate) clusters: Vec<Cluster>,
    /// If the clusters may hold objects that are past their draw distance, where that is measured from.
    pub(crate) drawn_from: Option<DVec3>,
    /// The nodes that the last query reached.
    pub(crate) visited: Vec<u32>,
}

impl ObjectList {
    /// How many there are. After [coarse culling](Scene::cull_coarsely), it also counts some that are left out for
    /// their draw distance.
    pub fn len(&self) -> usize {
        self.clusters.iter().map(|cluster| cluster.count as usize).sum()
    }

    /// Whether [`len`](Self::len) is 0.
    pub fn is_empty(&self) -> bool {
        self.clusters.is_empty()
    }

    /// Them all, as slices of the scene's own. For a view, those of like draw distance come roughly front to back.
    pub fn slices<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = &'a [Placed]> {
        self.clusters.iter().flat_map(move |cluster| self.slices_of(cluster, &scene.tree))
    }

    /// Each of them, in the same order.
    pub fn iter<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = &'a Placed> {
        self.slices(scene).flatten()
    }

    /// The clusters that they are in.
    #[doc(hidden)]
    pub fn clusters(&self) -> &[Cluster] {
        &self.clusters
    }

    pub(crate) fn slices_of<'a>(&'a self, cluster: &'a Cluster, tree: &'a Tree) -> impl Iterator<Item = &'a [Placed]> {
        cluster.cells_of(tree).flat_map(move |cell| {
            let drawn = self.drawn_from.map_or(u128::MAX, |eye| all_passing(cell.objects, |it| it.is_drawn_from(eye)));
            cell.slices(cluster.chosen & drawn)
        })
    }

    pub(crate) fn clear(&mut self) {
        self.clusters.clear();
        self.drawn_from = None;
    }

    /// Whole subtrees are kept untested.
    pub(crate) fn retain(&mut self, tree: &Tree, test: impl Fn(&Object) -> bool) {
        self.clusters.retain_mut(|cluster| {
            if let ClusterId::Cell(id) = cluster.id {
                cluster.chosen = tree.cell(id).map_or(0, |cell| passing(cell.objects, cluster.chosen, &test));
                cluster.count = cluster.chosen.count_ones();
            }
            cluster.count > 0
        });
    }

    /// Changes when one comes, goes or moves, but not with their order.
    pub(crate) fn fingerprint(&self, scene: &Scene) -> u64 {
        let hashes = self.iter(scene).map(|placed| FixedState::default().hash_one(placed.stamp));
        hashes.fold(0, u64::wrapping_add)
    }
}
