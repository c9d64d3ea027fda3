//! Reads the tree of objects: hierarchical culling, and its cells.

use glam::DVec3;

use crate::cluster::{CELL_SIZE, all_of};
use crate::node::{Contents, NONE, Node, Square};
use crate::tree::Tree;
use crate::{Box3, Cell, CellId, Cluster, ClusterId, ObjectList, Placed, Sphere};

/// Chooses objects, a node at a time where it can.
pub(crate) trait Filter {
    /// What is left to test of the things in a node.
    type Doubt: Copy;

    /// `None` if nothing in the node is wanted.
    fn admit(&self, contents: &Contents, parent: Self::Doubt) -> Option<Self::Doubt>;

    /// Whether the `count` objects in and below the node are all taken, as one cluster.
    fn takes_whole(&self, doubt: Self::Doubt, count: u32) -> bool;

    /// A bit for each of `objects`, which is set if it is wanted. Bits past the last are ignored.
    fn choose(&self, objects: &[Placed], doubt: Self::Doubt) -> u128;

    /// Whether everything in and below the node is wanted, cell by cell.
    fn wants_all(&self, doubt: Self::Doubt) -> bool;
}

impl Tree {
    /// Replaces the contents of `list` with the objects that `filter` wants, those nearest to `eye` first.
    pub fn gather<F: Filter>(&self, filter: &F, doubt: F::Doubt, eye: DVec3, list: &mut ObjectList) {
        list.clear();
        // A query is mostly like the last. Its cache misses overlap here, and would not in the walk.
        let nodes = list.visited.drain(..).filter_map(|index| self.nodes.get(index as usize));
        std::hint::black_box(nodes.map(Node::touch).fold(0, |all, bits| all ^ bits));
        let eye = self.square(Sphere { centre: eye, radius: 0.0 });
        self.roots.values().for_each(|&root| self.walk(root, filter, doubt, eye, list));
    }

    fn walk<F: Filter>(&self, index: u32, filter: &F, parent: F::Doubt, eye: Square, list: &mut ObjectList) {
        list.visited.push(index);
        let found = &mut list.clusters;
        let node = &self.nodes[index as usize];
        let Some(doubt) = filter.admit(&node.contents, parent).filter(|_| node.count > 0) else { return };
        if filter.takes_whole(doubt, node.count) {
            let (id, bounds) = (ClusterId::Subtree(index), node.contents.bounds);
            found.push(Cluster { id, stamp: node.subtree_stamp, bounds, chosen: u128::MAX, count: node.count });
        } else if filter.wants_all(doubt) {
            self.take_all(index, eye, found);
        } else {
            self.take_chosen(index, found, |objects| filter.choose(objects, doubt));
            node.each_child(eye, |child| self.walk(child, filter, doubt, eye, list));
        }
    }

    fn take_all(&self, index: u32, eye: Square, found: &mut Vec<Cluster>) {
        self.take_chosen(index, found, |_| u128::MAX);
        self.nodes[index as usize].each_child(eye, |child| self.take_all(child, eye, found));
    }

    #[inline]
    fn take_chosen(&self, index: u32, found: &mut Vec<Cluster>, choose: impl Fn(&[Placed]) -> u128) {
        for Cell { id, stamp, bounds, objects, .. } in self.cells_at(index) {
            let chosen = choose(objects) & all_of(objects);
            if chosen != 0 {
                found.push(Cluster { id: ClusterId::Cell(id), stamp, bounds, chosen, count: chosen.count_ones() });
            }
        }
    }

    pub fn cell(&self, id: CellId) -> Option<Cell<'_>> {
        self.cells_at(id.node).nth(id.part as usize)
    }

    /// A node's own cells.
    #[inline]
    pub fn cells_at(&self, index: u32) -> impl Iterator<Item = Cell<'_>> {
        self.nodes.get(index as usize).into_iter().flat_map(move |node| {
            (0..).zip(node.objects.chunks(CELL_SIZE)).map(move |(part, objects)| Cell {
                id: CellId { node: index, part },
                stamp: node.stamp,
                bounds: node.contents.bounds,
                is_moving: node.is_moving,
                objects,
            })
        })
    }

    /// A node and all below it, depth first.
    pub fn subtree(&self, root: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(root), move |&index| {
            let (mut at, mut first_quadrant) = (index, 0);
            loop {
                let node = self.nodes.get(at as usize)?;
                match node.children[first_quadrant..].iter().find(|&&child| child != NONE) {
                    None if at != root => (at, first_quadrant) = (node.parent, node.square.quadrant() + 1),
                    next => return next.copied(),
                }
            }
        })
    }

    pub fn visit_cells(&self, draw_distance: f32, test: &impl Fn(Box3) -> bool, visit: &mut impl FnMut(Cell)) {
        let admits = |it: &Contents| it.most_draw_distance >= draw_distance && test(it.bounds);
        self.roots.values().for_each(|&root| self.visit_below(root, &admits, visit));
    }

    fn visit_below(&self, index: u32, admits: &impl Fn(&Contents) -> bool, visit: &mut impl FnMut(Cell)) {
        if let Some(node) = self.nodes.get(index as usize).filter(|node| node.count > 0 && admits(&node.contents)) {
            self.cells_at(index).for_each(&mut *visit);
            node.children.iter().for_each(|&child| self.visit_below(child, admits, visit));
        }
    }

    pub fn stamp(&self, draw_distance: f32, is_moving: bool) -> u64 {
        let roots = self.roots.values().map(|&root| &self.nodes[root as usize]);
        let wanted = roots.filter(|it| it.is_moving == is_moving && it.contents.most_draw_distance >= draw_distance);
        wanted.filter(|root| root.count > 0).map(|root| scrambled(root.subtree_stamp)).fold(0, u64::wrapping_add)
    }
}

/// So that sums of different stamps differ.
pub(crate) fn scrambled(stamp: u64) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), stamp)
}
