//! A sparse loose quadtree of objects, after Ulrich, "Loose Octrees" (2000), on the lattice of the terrain's nodes.
//!
//! An object belongs to a node that its centre is in and that is no smaller than it. A node splits only when it is
//! crowded, and has a box around what is really in it. Each octave of draw distance has a tree of its own, so that
//! grass is pruned by the node even where it grows among trees.

use std::collections::BTreeMap;

use escarp_tiles::{Layout, NODE_CELLS};
use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use slotmap::SlotMap;

use crate::node::{Contents, NONE, Node, Square};
use crate::object::{RUN_LENGTH, Run};
use crate::{Box3, Object, ObjectId, ObjectList, Placed, Sphere};

/// Levels below the terrain's smallest node, for crowds on coarse maps.
const FINER_LEVELS: u32 = 4;

/// Chooses objects, a node at a time where it can.
pub(crate) trait Filter {
    /// What is left to test of the things in a node.
    type Doubt: Copy;

    /// `None` if nothing in the node is wanted.
    fn admit(&self, contents: &Contents, parent: Self::Doubt) -> Option<Self::Doubt>;

    /// Whether everything in and below the node is wanted.
    fn wants_all(&self, doubt: Self::Doubt) -> bool;

    /// A bit for each of `objects`, which is set if it is wanted. Bits past the last are ignored.
    fn choose(&self, objects: &[Placed], doubt: Self::Doubt) -> u128;
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    node: u32,
    index: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    corner: DVec2,
    /// The sides of a square of level 0, in metres.
    finest: DVec2,
    map_level: u32,
    nodes: Vec<Node>,
    spare_nodes: Vec<u32>,
    /// By octave of draw distance, and by which side of the terrain's corner they are on, since no square spans that.
    roots: BTreeMap<(u32, u32), u32>,
    slots: SlotMap<ObjectId, Slot>,
}

impl Tree {
    pub fn new(layout: &Layout, corner: DVec2) -> Self {
        Self {
            corner,
            finest: layout.cell() * f64::from(NODE_CELLS) / f64::from(1 << FINER_LEVELS),
            map_level: layout.root().level + FINER_LEVELS,
            nodes: Vec::new(),
            spare_nodes: Vec::new(),
            roots: BTreeMap::new(),
            slots: SlotMap::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn get(&self, id: ObjectId) -> Option<&Object> {
        self.slots.get(id).map(|slot| &self.nodes[slot.node as usize].objects[slot.index as usize].object)
    }

    pub fn held_by(&self, node: u32) -> &[Placed] {
        self.nodes.get(node as usize).map_or(&[], |node| &node.objects)
    }

    pub fn bounds(&self, node: u32) -> Box3 {
        self.nodes[node as usize].contents.bounds
    }

    /// The corners of the smallest square of the lattice that holds `point` and is at least `side` metres wide.
    pub fn region(&self, point: DVec3, side: f64) -> [DVec2; 2] {
        let square = self.square(Sphere { centre: point, radius: side / 2.0 });
        [0, 1].map(|step| self.corner + (square.at + step).as_dvec2() * self.finest * (1_u64 << square.level) as f64)
    }

    pub fn insert(&mut self, object: Object) -> ObjectId {
        let id = self.slots.insert(Slot::default());
        self.place(Placed { id, object, moves: 0 }, NONE);
        id
    }

    pub fn remove(&mut self, id: ObjectId) -> Option<Object> {
        let slot = self.slots.remove(id)?;
        let placed = self.take(slot);
        self.tidy(slot.node);
        Some(placed.object)
    }

    #[inline]
    pub fn move_to(&mut self, id: ObjectId, sphere: Sphere) -> Option<()> {
        let (slot, square) = (*self.slots.get(id)?, self.square(sphere));
        let node = &mut self.nodes[slot.node as usize];
        let placed = &mut node.objects[slot.index as usize];
        (placed.object.sphere, placed.moves) = (sphere, placed.moves.wrapping_add(1));
        if !node.square.holds(square) || (node.is_split && square.level < node.square.level) {
            let placed = self.take(slot);
            self.place(placed, slot.node);
        } else if !node.contents.bounds.holds(sphere.bounds()) {
            let contents = Contents::of(&placed.object);
            self.grow(slot.node, contents);
        }
        self.tidy(slot.node);
        Some(())
    }

    /// Replaces the contents of `list` with the objects that `filter` wants, those nearest to `eye` first.
    pub fn gather<F: Filter>(&self, filter: &F, doubt: F::Doubt, eye: DVec3, list: &mut ObjectList) {
        list.runs.clear();
        let eye = self.square(Sphere { centre: eye, radius: 0.0 });
        self.roots.values().for_each(|&root| self.walk(root, filter, doubt, eye, &mut list.runs));
    }

    fn walk<F: Filter>(&self, index: u32, filter: &F, parent: F::Doubt, eye: Square, runs: &mut Vec<Run>) {
        let node = &self.nodes[index as usize];
        let Some(doubt) = filter.admit(&node.contents, parent) else { return };
        if filter.wants_all(doubt) {
            return self.take_all(index, eye, runs);
        }
        node.add_runs(index, runs, |objects| filter.choose(objects, doubt));
        node.each_child(eye, |child| self.walk(child, filter, doubt, eye, runs));
    }

    fn take_all(&self, index: u32, eye: Square, runs: &mut Vec<Run>) {
        let node = &self.nodes[index as usize];
        node.add_runs(index, runs, |_| u128::MAX);
        node.each_child(eye, |child| self.take_all(child, eye, runs));
    }

    /// The smallest square that may have `sphere`.
    #[inline]
    fn square(&self, sphere: Sphere) -> Square {
        let across = (2.0 * sphere.radius / self.finest.min_element()).ceil() as u64;
        let finest = Square { level: 0, at: ((sphere.centre.xz() - self.corner) / self.finest).floor().as_i64vec2() };
        finest.grown_to(across.next_power_of_two().ilog2())
    }

    /// Puts an object where it belongs, searching from the node `near` if there is one.
    fn place(&mut self, placed: Placed, near: u32) {
        let (square, mut index) = (self.square(placed.object.sphere), near);
        while index != NONE && !self.nodes[index as usize].square.holds(square) {
            index = self.nodes[index as usize].parent;
        }
        if index == NONE {
            index = self.root_for(square, placed.object.draw_distance);
        }
        while self.nodes[index as usize].is_split && square.level < self.nodes[index as usize].square.level {
            let below = square.grown_to(self.nodes[index as usize].square.level - 1);
            if self.nodes[index as usize].children[below.quadrant()] == NONE {
                self.nodes[index as usize].children[below.quadrant()] = self.new_node(below, index);
            }
            index = self.nodes[index as usize].children[below.quadrant()];
        }
        self.grow(index, Contents::of(&placed.object));
        let node = &mut self.nodes[index as usize];
        self.slots[placed.id] = Slot { node: index, index: node.objects.len() as u32 };
        node.objects.push(placed);
        if node.objects.len() > RUN_LENGTH && !node.is_split && node.square.level > 0 {
            node.is_split = true;
            std::mem::take(&mut node.objects).into_iter().for_each(|placed| self.place(placed, index));
        }
    }

    /// A root that holds `square`. It starts as large as the map, and doubles as needed.
    fn root_for(&mut self, square: Square, draw_distance: f32) -> u32 {
        let key = (draw_distance.abs().to_bits() >> (f32::MANTISSA_DIGITS - 1), square.at.is_negative_bitmask());
        let first = Square { level: self.map_level, at: square.at.signum().min(I64Vec2::ZERO) };
        let mut root = self.roots.get(&key).copied().unwrap_or_else(|| self.new_node(first, NONE));
        while !self.nodes[root as usize].square.holds(square) {
            let Node { square: old, contents, .. } = self.nodes[root as usize];
            let parent = self.new_node(old.grown_to(old.level + 1), NONE);
            let node = &mut self.nodes[parent as usize];
            (node.children[old.quadrant()], node.contents, node.is_split) = (root, contents, true);
            (self.nodes[root as usize].parent, root) = (parent, parent);
            if contents == Contents::NOTHING {
                let empty = std::mem::replace(&mut self.nodes[root as usize].children[old.quadrant()], NONE);
                self.spare_nodes.push(empty);
            }
        }
        self.roots.insert(key, root);
        root
    }

    fn new_node(&mut self, square: Square, parent: u32) -> u32 {
        let (contents, objects) = (Contents::NOTHING, Vec::new());
        let node = Node { contents, children: [NONE; 4], objects, square, parent, changes: 0, is_split: false };
        let Some(spare) = self.spare_nodes.pop() else {
            self.nodes.push(node);
            return self.nodes.len() as u32 - 1;
        };
        self.nodes[spare as usize] = node;
        spare
    }

    fn take(&mut self, slot: Slot) -> Placed {
        let objects = &mut self.nodes[slot.node as usize].objects;
        let placed = objects.swap_remove(slot.index as usize);
        if let Some(swapped) = objects.get(slot.index as usize) {
            self.slots[swapped.id] = slot;
        }
        placed
    }

    fn grow(&mut self, mut index: u32, added: Contents) {
        while let Some(node) = self.nodes.get_mut(index as usize) {
            let contents = node.contents.union(added);
            if contents == node.contents {
                return;
            }
            (node.contents, index) = (contents, node.parent);
        }
    }

    /// Counts a change to a node, and refits it once there have been enough to pay for that.
    #[inline]
    fn tidy(&mut self, index: u32) {
        let node = &mut self.nodes[index as usize];
        node.changes += 1;
        if node.changes as usize > 8 * node.objects.len() {
            self.refit(index);
        }
    }

    /// Shrinks a node and its ancestors to what is in them, and frees those that are empty.
    fn refit(&mut self, mut index: u32) {
        while let Some(node) = self.nodes.get(index as usize) {
            let below = node.children.iter().filter_map(|&child| Some(self.nodes.get(child as usize)?.contents));
            let own = node.objects.iter().map(|placed| Contents::of(&placed.object));
            let contents = own.chain(below).fold(Contents::NOTHING, Contents::union);
            let node = &mut self.nodes[index as usize];
            let (parent, quadrant) = (node.parent, node.square.quadrant());
            node.changes = 0;
            if std::mem::replace(&mut node.contents, contents) == contents {
                return;
            }
            if contents == Contents::NOTHING {
                node.objects = Vec::new();
                self.spare_nodes.push(index);
                match self.nodes.get_mut(parent as usize) {
                    Some(parent) => parent.children[quadrant] = NONE,
                    None => self.roots.retain(|_, root| *root != index),
                }
            }
            index = parent;
        }
    }
}
