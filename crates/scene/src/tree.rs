//! A sparse loose quadtree of objects, after Ulrich, "Loose Octrees" (2000), on the lattice of the terrain's nodes.
//!
//! An object belongs to a node that its centre is in and that is no smaller than it. A node splits only when it is
//! crowded, and has a box around what is really in it. Each octave of draw distance has a tree of its own, so that
//! grass is pruned by the node even where it grows among trees. Objects that move have trees of their own too,
//! so that whatever is cached of the others stays good.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use escarp_tiles::{Layout, NODE_CELLS};
use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use slotmap::SlotMap;

use crate::cluster::CELL_SIZE;
use crate::node::{Contents, NONE, Node, Square};
use crate::{Object, ObjectId, Placed, Sphere};

/// Levels below the terrain's smallest node, for crowds on coarse maps.
const FINER_LEVELS: u32 = 4;

static NEXT_STAMP: AtomicU64 = AtomicU64::new(1);

/// Which tree an object is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Family {
    octave: u32,
    /// Which side of the terrain's corner it is on, since no square spans that.
    quadrant: u32,
    is_moving: bool,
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
    pub nodes: Vec<Node>,
    spare_nodes: Vec<u32>,
    pub roots: BTreeMap<Family, u32>,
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

    /// The corners of the smallest square of the lattice that holds `point` and is at least `side` metres wide.
    pub fn region(&self, point: DVec3, side: f64) -> [DVec2; 2] {
        let square = self.square(Sphere { centre: point, radius: side / 2.0 });
        [0, 1].map(|step| self.corner + (square.at + step).as_dvec2() * self.finest * (1_u64 << square.level) as f64)
    }

    pub fn insert(&mut self, object: Object) -> ObjectId {
        let id = self.slots.insert(Slot::default());
        self.add(Placed { id, object, stamp: NEXT_STAMP.fetch_add(1, Ordering::Relaxed) }, NONE, false);
        id
    }

    pub fn remove(&mut self, id: ObjectId) -> Option<Object> {
        let slot = self.slots.remove(id)?;
        let placed = self.take(slot);
        self.tidy(slot.node);
        Some(placed.object)
    }

    /// If it `will_move_again`, it joins those that move, for good.
    #[inline]
    pub fn move_to(&mut self, id: ObjectId, sphere: Sphere, will_move_again: bool) -> Option<()> {
        let (slot, square) = (*self.slots.get(id)?, self.square(sphere));
        let node = &mut self.nodes[slot.node as usize];
        let placed = &mut node.objects[slot.index as usize];
        placed.object.sphere = sphere;
        placed.stamp = NEXT_STAMP.fetch_add(1, Ordering::Relaxed);
        if will_move_again && !node.is_moving {
            let placed = self.take(slot);
            self.add(placed, NONE, true);
        } else if !node.square.holds(square) || (node.is_split && square.level < node.square.level) {
            let is_moving = node.is_moving;
            let placed = self.take(slot);
            self.add(placed, slot.node, is_moving);
        } else {
            let contents = Contents::of(&placed.object);
            self.grow(slot.node, contents);
            self.record_change(slot.node, 0);
        }
        self.tidy(slot.node);
        Some(())
    }

    /// The smallest square that may have `sphere`.
    #[inline]
    pub fn square(&self, sphere: Sphere) -> Square {
        let across = (2.0 * sphere.radius / self.finest.min_element()).ceil() as u64;
        let finest = Square { level: 0, at: ((sphere.centre.xz() - self.corner) / self.finest).floor().as_i64vec2() };
        finest.grown_to(across.next_power_of_two().ilog2())
    }

    /// Puts an object where it belongs, searching from the node `near` if there is one.
    fn add(&mut self, placed: Placed, near: u32, is_moving: bool) {
        let (square, mut index) = (self.square(placed.object.sphere), near);
        while index != NONE && !self.nodes[index as usize].square.holds(square) {
            index = self.nodes[index as usize].parent;
        }
        if index == NONE {
            index = self.root_for(square, placed.object.draw_distance, is_moving);
        }
        while self.nodes[index as usize].is_split && square.level < self.nodes[index as usize].square.level {
            let below = square.grown_to(self.nodes[index as usize].square.level - 1);
            if self.nodes[index as usize].children[below.quadrant()] == NONE {
                let child = self.new_node(Node::empty(below, index, is_moving));
                self.nodes[index as usize].children[below.quadrant()] = child;
            }
            index = self.nodes[index as usize].children[below.quadrant()];
        }
        self.grow(index, Contents::of(&placed.object));
        self.record_change(index, 1);
        let node = &mut self.nodes[index as usize];
        self.slots[placed.id] = Slot { node: index, index: node.objects.len() as u32 };
        node.objects.push(placed);
        if node.objects.len() > CELL_SIZE && !node.is_split && node.square.level > 0 {
            node.is_split = true;
            let objects = std::mem::take(&mut node.objects);
            self.record_change(index, -(objects.len() as i32));
            objects.into_iter().for_each(|placed| self.add(placed, index, is_moving));
        }
    }

    /// A root that holds `square`. It starts as large as the map, and doubles as needed.
    fn root_for(&mut self, square: Square, draw_distance: f32, is_moving: bool) -> u32 {
        let octave = draw_distance.abs().to_bits() >> (f32::MANTISSA_DIGITS - 1);
        let family = Family { octave, quadrant: square.at.is_negative_bitmask(), is_moving };
        let first = Square { level: self.map_level, at: square.at.signum().min(I64Vec2::ZERO) };
        let known = self.roots.get(&family).copied();
        let mut root = known.unwrap_or_else(|| self.new_node(Node::empty(first, NONE, is_moving)));
        while !self.nodes[root as usize].square.holds(square) {
            let Node { square: old, contents, count, .. } = self.nodes[root as usize];
            let empty = Node::empty(old.grown_to(old.level + 1), NONE, is_moving);
            let parent = self.new_node(Node { contents, count, is_split: true, ..empty });
            if contents == Contents::NOTHING {
                self.spare_nodes.push(root);
            } else {
                self.nodes[parent as usize].children[old.quadrant()] = root;
                self.nodes[root as usize].parent = parent;
            }
            root = parent;
        }
        self.roots.insert(family, root);
        root
    }

    fn new_node(&mut self, node: Node) -> u32 {
        let Some(spare) = self.spare_nodes.pop() else {
            self.nodes.push(node);
            return self.nodes.len() as u32 - 1;
        };
        self.nodes[spare as usize] = node;
        spare
    }

    /// Stamps a node whose own objects have changed, and grown in number by `added`.
    #[inline]
    fn record_change(&mut self, mut index: u32, added: i32) {
        let stamp = NEXT_STAMP.fetch_add(1, Ordering::Relaxed);
        self.nodes[index as usize].stamp = stamp;
        while let Some(node) = self.nodes.get_mut(index as usize) {
            (node.subtree_stamp, node.count) = (stamp, node.count.wrapping_add_signed(added));
            index = node.parent;
        }
    }

    fn take(&mut self, slot: Slot) -> Placed {
        self.record_change(slot.node, -1);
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
