//! Objects by the handful, for a renderer that keeps them on the GPU and must not touch each one in each frame.

use crate::tree::Tree;
use crate::{Box3, Object, Placed, Scene};

/// The most objects in a cell.
pub(crate) const CELL_SIZE: usize = u128::BITS as usize;

/// Names up to 128 objects that one node of the tree holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellId {
    pub(crate) node: u32,
    /// Which of the node's cells. Most have one.
    pub(crate) part: u32,
}

/// A cell as it is now.
#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    /// Its name, which passes to another once it is empty.
    pub id: CellId,
    /// Changes with any of its objects, and is never the same for other objects.
    pub stamp: u64,
    /// Holds all its objects.
    pub bounds: Box3,
    /// Whether they have been moved. Those that have never share a cell with those that have not.
    pub is_moving: bool,
    /// Its objects.
    pub objects: &'a [Placed],
}

/// Names neighbouring objects that are culled as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClusterId {
    /// One cell.
    Cell(CellId),
    /// All the cells in and below a node.
    Subtree(u32),
}

/// One item of an [`ObjectList`](crate::ObjectList).
#[derive(Clone, Copy, Debug)]
pub struct Cluster {
    /// Its name.
    pub id: ClusterId,
    /// As for a [`Cell`].
    pub stamp: u64,
    /// Holds all its objects, chosen or not.
    pub bounds: Box3,
    /// Of a single cell, a bit for each object that is listed. A subtree has every bit.
    pub chosen: u128,
    /// How many are listed.
    pub(crate) count: u32,
}

impl Cluster {
    /// Its cells, while the scene is unchanged.
    pub fn cells<'a>(&self, scene: &'a Scene) -> impl Iterator<Item = Cell<'a>> + use<'a> {
        self.cells_of(&scene.tree)
    }

    pub(crate) fn cells_of<'a>(&self, tree: &'a Tree) -> impl Iterator<Item = Cell<'a>> + use<'a> {
        let (single, root) = match self.id {
            ClusterId::Cell(id) => (tree.cell(id), None),
            ClusterId::Subtree(root) => (None, Some(root)),
        };
        let nodes = root.into_iter().flat_map(move |root| tree.subtree(root));
        single.into_iter().chain(nodes.flat_map(move |node| tree.cells_at(node)))
    }
}

impl<'a> Cell<'a> {
    /// The objects whose bits are set.
    pub(crate) fn slices(self, chosen: u128) -> impl Iterator<Item = &'a [Placed]> {
        let mut left = chosen & all_of(self.objects);
        std::iter::from_fn(move || {
            let start = left.trailing_zeros();
            let end = start + left.checked_shr(start)?.trailing_ones();
            left &= u128::MAX.unbounded_shl(end);
            self.objects.get(start as usize..end as usize)
        })
    }
}

impl Scene {
    /// Visits the cells whose bounds pass `test`, and that have objects which are drawn from `draw_distance` metres.
    /// Whatever holds a box that passes must pass too.
    #[doc(hidden)]
    pub fn visit_cells(&self, draw_distance: f32, test: impl Fn(Box3) -> bool, mut visit: impl FnMut(Cell)) {
        self.tree.visit_cells(draw_distance, &test, &mut visit);
    }

    /// Changes with any object that is drawn from `draw_distance` metres and has, or has not, been moved. It is 0 if
    /// there are none. It may also change with those that are drawn from half as far.
    #[doc(hidden)]
    pub fn stamp(&self, draw_distance: f32, is_moving: bool) -> u64 {
        self.tree.stamp(draw_distance, is_moving)
    }
}

/// A bit for each of a cell's `objects`.
#[inline]
pub(crate) fn all_of(objects: &[Placed]) -> u128 {
    !u128::MAX.unbounded_shl(objects.len() as u32)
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
