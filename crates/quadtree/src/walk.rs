//! The walk down the quadtree.

use escarp_tiles::{Bounds, Cover, NODE_CELLS, Node, NodeId, Side, TileId};
use glam::{IVec2, UVec2};

use crate::detail::Detail;
use crate::frustum::Frustum;
use crate::gate::Gate;
use crate::occlusion::Occlusion;
use crate::panorama::Sector;
use crate::{Aabb, Counters, Optimisation, Optimisations, Patch, PatchList, Selection, Visibility};

/// Replaces the contents of `list` with the patches that `selection` asks for.
///
/// The surface that they make has no cracks or T-junctions, and depends continuously on the eye's position and on
/// time, and not at all on where the camera points. Once its tiles have blended in, it keeps within the pixel error.
pub fn select(selection: Selection, list: &mut PatchList) {
    list.patches.clear();
    list.unseen.clear();
    (list.counters, list.solid_reach) = (Counters::default(), 0.0);
    if selection.view.checked().and(selection.detail.checked()).is_ok() {
        Walk::new(&selection, list).run();
    }
    if !selection.settings.optimisations.has(Optimisation::FrontToBack) {
        list.patches.sort_unstable_by_key(|patch| (patch.corner.y << patch.level, patch.corner.x << patch.level));
    }
    list.selection = Some(selection);
}

struct Walk<'a> {
    selection: &'a Selection,
    on: Optimisations,
    detail: Detail,
    frustum: Frustum,
    occlusion: Option<Occlusion>,
    /// For each level, the tile that the walk was last in.
    gates: [Option<Gate<'a>>; 32],
    list: &'a mut PatchList,
}

/// A node that may be seen.
struct Seen {
    id: NodeId,
    cover: Cover,
    aabb: Aabb,
    sector: Option<Sector>,
    visibility: Visibility,
}

impl<'a> Walk<'a> {
    fn new(selection: &'a Selection, list: &'a mut PatchList) -> Self {
        let on = selection.settings.optimisations;
        let detail = Detail::new(&selection.pyramid, &selection.detail, &selection.settings);
        let (frustum, occlusion) = (Frustum::new(&selection.view, detail.origin), Occlusion::new(selection));
        list.solid_reach = if occlusion.is_some() { f32::INFINITY } else { 0.0 };
        Self { selection, on, detail, frustum, occlusion, gates: [None; 32], list }
    }

    fn run(&mut self) {
        let (pyramid, culls) = (&self.selection.pyramid, self.on.has(Optimisation::Frustum));
        let planes = if culls { Visibility::Partial(self.frustum.planes()) } else { Visibility::Inside };
        let (gate, root) = (self.gate(pyramid.root().tile()), self.admit(pyramid.root(), pyramid.bounds(), planes));
        if let Some((root, node)) = root.zip(gate.node(pyramid.root())) {
            self.refine(&root, (node, &gate), 1.0);
        }
    }

    /// Draws a node whose centre has morphed by `centre`, which is more than 0.
    fn refine(&mut self, parent: &Seen, (node, gate): (&Node, &Gate), centre: f32) {
        let edges = gate.edges(&self.detail, parent.id, node);
        let is_free = |quadrant| sides(quadrant).iter().all(|&side| edges[side as usize] == 1.0);
        let finer = (parent.id.level > 1 && (0..4).any(is_free)).then(|| self.gate(parent.id.child(0).tile()));
        // All four at once, so that their cache misses overlap.
        let mut refined = [None; 4];
        for (quadrant, refined) in refined.iter_mut().enumerate().filter(|(quadrant, _)| is_free(*quadrant)) {
            *refined = finer.as_ref().and_then(|gate| gate.refined(&self.detail, parent.id.child(quadrant)));
        }
        let view = &self.selection.view;
        let onward =
            if view.is_orthographic() { view.forward() } else { self.detail.relative(parent.id.middle(), 0.0) };
        let nearest = usize::from(onward.x < 0.0) | usize::from(onward.z < 0.0) << 1;
        let (mut drawn_whole, already_waiting) = ([false; 4], self.occlusion.as_ref().map_or(0, |it| it.waiting));

        for quadrant in (0..4).map(|turn| nearest ^ turn) {
            let Some(child) = self.admit(parent.id.child(quadrant), node.quadrants[quadrant], parent.visibility) else {
                continue;
            };
            if let Some(((node, centre), gate)) = refined[quadrant].zip(finer.as_ref()) {
                self.refine(&child, (node, gate), centre);
                continue;
            }
            let sides = sides(quadrant);
            for (side, other) in [(sides[0], sides[1]), (sides[1], sides[0])] {
                if edges[side as usize] > 0.0 {
                    self.draw(half(parent, &child, side, other, edges[side as usize]), gate);
                } else if !std::mem::replace(&mut drawn_whole[side as usize], true) {
                    let beside = quadrant ^ if other.outward().x != 0 { 1 } else { 2 };
                    let aabb = self.aabb(parent.id.child(beside), node.quadrants[beside]);
                    let cut = node.quadrants[beside].cover != Cover::Solid;
                    self.draw(quarter(parent, &child, side, aabb, cut, centre), gate);
                }
            }
            self.occlude(&child);
            // A whole side's patch reaches into a quadrant that may be still to come.
            if drawn_whole == [false; 4] {
                self.occlusion.iter_mut().for_each(|occlusion| occlusion.add_crests(already_waiting));
            }
        }
        self.occlusion.iter_mut().for_each(|occlusion| occlusion.add_crests(already_waiting));
    }

    /// Adds a patch to the list, unless none of its triangles can show.
    fn draw(&mut self, patch: Patch, gate: &Gate) {
        let tested = self.occlusion.as_mut().zip(gate.tile);
        if tested.is_none_or(|(occlusion, tile)| occlusion.admits(&patch, tile, &self.detail)) {
            self.list.patches.push(patch);
        } else {
            self.list.unseen.push(patch.aabb);
        }
    }

    /// Culls a node by the frustum planes that its parent left in doubt, and then by the horizon.
    #[inline(always)]
    fn admit(&mut self, id: NodeId, bounds: Bounds, parent: Visibility) -> Option<Seen> {
        if bounds.cover == Cover::OffMap {
            return None;
        }
        self.list.counters.nodes += 1;
        let aabb = self.aabb(id, bounds);
        let retest = self.on.has(Optimisation::Frustum) && !self.on.has(Optimisation::TriState);
        let mut visibility = if retest { Visibility::Partial(self.frustum.planes()) } else { parent };
        if let Visibility::Partial(in_doubt) = visibility {
            self.list.counters.frustum_tests += 1;
            visibility = self.frustum.classify(&aabb, in_doubt);
        }
        if visibility == Visibility::Outside {
            return None;
        }
        let horizon = self.occlusion.as_ref().map(|occlusion| &occlusion.horizon);
        let sector = horizon.and_then(|horizon| horizon.panorama.sector(&aabb));
        if horizon.zip(sector.as_ref()).is_some_and(|(horizon, sector)| horizon.hides_all(sector)) {
            self.list.counters.occluded += 1;
            return None;
        }
        let seen = Seen { id, cover: bounds.cover, aabb, sector, visibility };
        if bounds.cover == Cover::Empty {
            self.occlude(&seen);
            return None;
        }
        Some(seen)
    }

    /// Adds a finished node to the horizon.
    fn occlude(&mut self, node: &Seen) {
        let Some(occlusion) = &mut self.occlusion else { return };
        match (node.cover, &node.sector) {
            // A ray that dives into a hole passes under all the ground beyond, and may come out anywhere.
            (Cover::Holed | Cover::Empty, _) => {
                occlusion.is_growing = false;
                self.list.solid_reach = self.list.solid_reach.min(node.aabb.footprint().nearest());
            }
            (Cover::Solid, Some(sector)) => occlusion.add_floor(sector),
            _ => {}
        }
    }

    fn gate(&mut self, id: TileId) -> Gate<'a> {
        let last = &mut self.gates[id.level as usize];
        last.take_if(|gate| gate.id != id);
        *last.get_or_insert_with(|| Gate::new(&self.selection.pyramid, id, self.selection.now))
    }

    fn aabb(&self, id: NodeId, bounds: Bounds) -> Aabb {
        self.detail.aabb(id.origin(), id.origin() + id.side(), bounds)
    }
}

/// The parent's sides that a quadrant touches.
pub(crate) fn sides(quadrant: usize) -> [Side; 2] {
    [Side::ALL[quadrant & 1], Side::ALL[2 + quadrant / 2]]
}

/// The parent's middle, in samples of its children's level.
fn hub(parent: &Seen) -> UVec2 {
    (parent.id.at * 2 + 1) * NODE_CELLS
}

/// The half of `child` that lies along the parent's `side`. The child also touches the parent's `other` side.
fn half(parent: &Seen, child: &Seen, side: Side, other: Side, morph: f32) -> Patch {
    let (inward, along) = (-side.outward(), other.outward());
    Patch {
        level: child.id.level,
        corner: hub(parent).wrapping_add_signed(side.outward() * NODE_CELLS as i32),
        step: if inward.perp() == along { inward } else { along },
        morph,
        cut: child.cover != Cover::Solid,
        visibility: child.visibility,
        aabb: child.aabb,
    }
}

/// The quarter of `parent` that faces `side`, which lies partly in `child` and partly in the box `beside` it.
fn quarter(parent: &Seen, child: &Seen, side: Side, beside: Aabb, cut_beside: bool, morph: f32) -> Patch {
    Patch {
        level: child.id.level,
        corner: hub(parent),
        step: side.outward().rotate(IVec2::new(1, -1)),
        morph,
        cut: child.cover != Cover::Solid || cut_beside,
        visibility: child.visibility,
        aabb: Aabb { min: child.aabb.min.min(beside.min), max: child.aabb.max.max(beside.max) },
    }
}
