//! Level of detail: refines a node by screen-space error, with the nested spheres of Lindstrom and Pascucci, "Terrain
//! Simplification Simplified" (2002).
//!
//! It refines a little more than the eye needs, and finds how far the eye may go before that is too little or too much.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use escarp_tiles::{Bounds, Cover, Diamond, NODE_CELLS, Node, NodeId, Pyramid, Side, TileId};
use glam::{IVec2, UVec2};

use crate::block::{Ball, Block, KeptNode, Spans};
use crate::detail::Detail;
use crate::sphere::GEOMORPH_BAND;
use crate::{KeptPatch, Sphere, gate};

/// A diamond is kept while the eye is within this share of its radius outside its sphere. So a block lasts until the
/// eye has moved by about this share of its distance.
pub(crate) const MARGIN: f32 = 0.02;
/// The share of a radius that is given away for rounding, ours and the GPU's.
const ROUNDING: f32 = 1e-3;
/// The share of its distance by which the eye may move before a block must be split or joined.
const FARTHEST_MOVE: f32 = 0.25;

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

/// A diamond that is refined, and how far the eye is from its centre.
#[derive(Clone, Copy)]
struct Kept {
    sphere: Sphere,
    distance: f32,
}

/// Makes blocks. It keeps its memory from one to the next.
#[derive(Default)]
pub(crate) struct Refiner {
    nodes: Vec<KeptNode>,
    solid: Vec<KeptPatch>,
    cut: Vec<KeptPatch>,
    tiles: Vec<TileId>,
    fades: Vec<(TileId, f32)>,
}

/// The ground to refine, and the eye to refine it for.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub pyramid: &'a Pyramid,
    pub now: f64,
    pub detail: Detail,
}

impl Refiner {
    /// The block of a node that its parent refines, to take the place of any that came `before`.
    pub fn block(&mut self, source: Source, id: NodeId, before: Option<&Block>) -> Option<Arc<Block>> {
        let (node, detail) = (source.pyramid.node(id)?, source.detail);
        let aabb = detail.node_aabb(id, node.bounds());
        let is_large = detail.spans_more_than(id, &aabb, detail.block_angle);
        let mut pass = Pass { source, is_large, slack: f32::INFINITY, out: self };
        let cap = gate::centre_cap(pass.fade(id.tile()));
        let sphere = if id == source.pyramid.root() { Sphere::EVERYWHERE } else { detail.sphere(&node.centre, cap) };
        pass.refine(id, node, Kept { sphere, distance: detail.distance(id.middle(), sphere.height) });

        let slack = if detail.follows_the_eye() { pass.slack.max(0.0) } else { f32::INFINITY };
        let radius = if is_large { slack } else { slack.min(FARTHEST_MOVE * aabb.nearest()) };
        let solid_count = self.solid.len() as u32;
        let cut_last = |mut node: KeptNode| {
            node.subtree.cut = node.subtree.cut.start + solid_count..node.subtree.cut.end + solid_count;
            node
        };
        self.solid.append(&mut self.cut);
        let (patches, mut nodes) = (self.solid[..].into(), self.nodes.drain(..).map(cut_last));
        self.solid.clear();
        Some(Arc::new(Block {
            serial: NEXT_SERIAL.fetch_add(1, Relaxed),
            id,
            ball: Ball { centre: detail.origin, radius: radius.into() },
            root: nodes.next()?,
            below: nodes.collect(),
            children: is_large.then(|| before.and_then(|it| it.children.clone()).unwrap_or_default()),
            patches,
            tiles: self.tiles.drain(..).collect(),
            fades: self.fades.drain(..).collect(),
            shown_at: u64::MAX.into(),
            revision: source.pyramid.revision().into(),
        }))
    }
}

struct Pass<'a> {
    source: Source<'a>,
    /// Whether the root's children have blocks of their own.
    is_large: bool,
    /// How far the eye may move before a diamond that was left out begins to morph, or one that was built on has not
    /// finished.
    slack: f32,
    out: &'a mut Refiner,
}

impl<'a> Pass<'a> {
    /// Keeps a node whose centre is refined, and all below it. Returns its index.
    fn refine(&mut self, id: NodeId, node: &Node, centre: Kept) -> u32 {
        let mut edges = [None; 4];
        for side in Side::ALL {
            edges[side as usize] = self.edge(id, node, side);
        }
        if edges.iter().any(Option::is_some) {
            self.build_on(centre);
        }
        let (mut children, mut is_refined) = ([None; 4], [false; 4]);
        for quadrant in (0..4).filter(|_| id.level > 1) {
            children[quadrant] = self.child(id, node, quadrant, &edges);
            is_refined[quadrant] = children[quadrant].is_some();
        }
        let own = self.keep_patches(id, node, centre.sphere, &edges, is_refined);

        let index = self.out.nodes.len();
        self.out.nodes.push(KeptNode::new(node.quadrants, own));
        for (quadrant, child) in children.into_iter().enumerate() {
            let Some((node, centre)) = child else { continue };
            self.out.nodes[index].children[quadrant] =
                if self.is_large { KeptNode::OWN_BLOCK } else { self.refine(id.child(quadrant), node, centre) };
        }
        let subtree = &mut self.out.nodes[index].subtree;
        (subtree.solid.end, subtree.cut.end) = (self.out.solid.len() as u32, self.out.cut.len() as u32);
        index as u32
    }

    #[inline(always)]
    fn edge(&mut self, id: NodeId, node: &Node, side: Side) -> Option<Kept> {
        let mut kept = self.within_reach(&node.edges[side as usize], midpoint(id, side))?;
        if !self.source.pyramid.is_whole() {
            let beyond = gate::across(self.source.pyramid, id, side).map_or(1.0, |tile| self.fade(tile));
            kept.sphere.cap = gate::edge_cap(self.fade(id.tile()).min(beyond));
        }
        Some(kept).filter(|kept| kept.sphere.cap > 0)
    }

    /// A quadrant, if its centre is refined.
    #[inline(always)]
    fn child(
        &mut self,
        parent: NodeId,
        node: &Node,
        quadrant: usize,
        edges: &[Option<Kept>; 4],
    ) -> Option<(&'a Node, Kept)> {
        let [first, second] = sides(quadrant);
        let (first, second) = (edges[first as usize]?, edges[second as usize]?);
        if first.sphere.cap.min(second.sphere.cap) < u8::MAX || !is_ground(node.quadrants[quadrant]) {
            return None;
        }
        // The child's sphere lies within both, so these two tests spare most of the reads of a node.
        for Kept { sphere, distance } in [first, second] {
            self.is_near(distance, sphere.radius * Diamond::NESTING).then_some(())?;
        }
        let id = parent.child(quadrant);
        let Some(child) = self.source.pyramid.node(id) else {
            self.await_tile(id.tile());
            return None;
        };
        let mut kept = self.within_reach(&child.centre, id.middle())?;
        kept.sphere.cap = Some(gate::centre_cap(self.fade(id.tile()))).filter(|&cap| cap > 0)?;
        self.build_on(first);
        self.build_on(second);
        Some((child, kept))
    }

    #[inline(always)]
    fn within_reach(&mut self, diamond: &Diamond, middle: UVec2) -> Option<Kept> {
        let sphere = self.source.detail.sphere(diamond, u8::MAX);
        let distance = self.source.detail.distance(middle, sphere.height);
        self.is_near(distance, sphere.radius).then_some(Kept { sphere, distance })
    }

    /// Whether the eye is in a sphere or nearly so. If not, the block lasts only until it may be.
    #[inline(always)]
    fn is_near(&mut self, distance: f32, radius: f32) -> bool {
        let is_near = distance < radius * (1.0 + MARGIN);
        self.shorten(if is_near { f32::INFINITY } else { distance - radius * (1.0 + ROUNDING) });
        is_near
    }

    /// A finer patch takes its old vertices to have finished morphing, so the block lasts only while they have.
    #[inline(always)]
    fn build_on(&mut self, Kept { sphere, distance }: Kept) {
        self.shorten(sphere.radius * (1.0 - GEOMORPH_BAND - ROUNDING) - distance);
    }

    #[inline(always)]
    fn shorten(&mut self, slack: f32) {
        self.slack = if slack < self.slack { slack } else { self.slack };
    }

    /// How far a tile has blended in. The block lasts only until that changes.
    #[inline(always)]
    fn fade(&mut self, id: TileId) -> f32 {
        if self.source.pyramid.is_whole() {
            return 1.0;
        }
        self.out.fades.iter().rfind(|(known, _)| *known == id).map(|&(_, fade)| fade).unwrap_or_else(|| {
            let fade = self.source.pyramid.fade(id, self.source.now);
            self.out.fades.push((id, fade));
            fade
        })
    }

    /// Most tiles arrive before any of them is drawn, and then change nothing.
    fn await_tile(&mut self, id: TileId) {
        let Source { pyramid, detail, .. } = self.source;
        let Some(summary) = pyramid.tile(id.parent()).map(|parent| parent.finer[id.quadrant()]) else { return };
        let distance = detail.distance_to(&detail.aabb(id.area().first, id.area().last, summary.bounds));
        if self.is_near(distance, detail.reach(&summary)) {
            self.fade(id);
        }
    }

    /// Each side has one patch until its edge is refined, and then one in each quadrant that is not.
    #[inline(always)]
    fn keep_patches(
        &mut self,
        id: NodeId,
        node: &Node,
        centre: Sphere,
        edges: &[Option<Kept>; 4],
        is_refined: [bool; 4],
    ) -> Spans {
        let (solid, cut) = (self.out.solid.len() as u32, self.out.cut.len() as u32);
        if is_refined == [true; 4] {
            return Spans { solid: solid..solid, cut: cut..cut };
        }
        let (tile, hub, level) = (self.tile_index(id.tile()), (id.at * 2 + 1) * NODE_CELLS, id.level as u8 - 1);
        let mut keep = |corner, step: IVec2, sphere, [a, b]: [usize; 2]| {
            let [first, second] = [node.quadrants[a], node.quadrants[b]];
            let is_solid = first.cover.max(second.cover) == Cover::Solid;
            if is_ground(first) || is_ground(second) {
                let patch =
                    KeptPatch { corner, sphere, tile, level, step: step.as_i8vec2(), quadrants: 1 << a | 1 << b };
                if is_solid { &mut self.out.solid } else { &mut self.out.cut }.push(patch);
            }
        };
        for side in Side::ALL {
            let Some(edge) = edges[side as usize] else {
                keep(hub, side.outward().rotate(IVec2::new(1, -1)), centre, side.quadrants());
                continue;
            };
            let (corner, inward) = (hub.wrapping_add_signed(side.outward() * NODE_CELLS as i32), -side.outward());
            for (quadrant, way) in side.quadrants().into_iter().zip([-1, 1]).filter(|&(it, _)| !is_refined[it]) {
                let along = inward.perp().abs() * way;
                keep(corner, if inward.perp() == along { inward } else { along }, edge.sphere, [quadrant; 2]);
            }
        }
        Spans { solid: solid..self.out.solid.len() as u32, cut: cut..self.out.cut.len() as u32 }
    }

    #[inline(always)]
    fn tile_index(&mut self, id: TileId) -> u32 {
        let tiles = &mut self.out.tiles;
        tiles.iter().rposition(|&known| known == id).unwrap_or_else(|| {
            tiles.push(id);
            tiles.len() - 1
        }) as u32
    }
}

/// The parent's sides that a quadrant touches.
#[inline]
pub(crate) fn sides(quadrant: usize) -> [Side; 2] {
    [Side::ALL[quadrant & 1], Side::ALL[2 + quadrant / 2]]
}

/// The full-resolution sample in the middle of a node's side.
#[inline]
pub(crate) fn midpoint(id: NodeId, side: Side) -> UVec2 {
    id.middle().wrapping_add_signed(side.outward() * (id.side() / 2) as i32)
}

#[inline]
fn is_ground(bounds: Bounds) -> bool {
    bounds.cover < Cover::Empty
}
