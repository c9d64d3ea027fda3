//! Each frame's walk down the blocks, front to back: frustum culling, and occlusion culling by the horizon.

use std::ops::Range;

use escarp_tiles::{Bounds, Cover, NodeId, Tile};

use crate::block::{Block, KeptNode, Slot, Spans};
use crate::detail::Detail;
use crate::frustum::Frustum;
use crate::list::Culled;
use crate::occlusion::{Occlusion, Silhouettes};
use crate::panorama::Sector;
use crate::refine::{Refiner, Source};
use crate::switches::{FRUSTUM, TRI_STATE};
use crate::{Aabb, Optimisations, PatchGrain, Run, Selection, Visibility};

/// What a walk works in, which is kept so that it allocates nothing.
#[derive(Default)]
pub(crate) struct Scratch {
    refiner: Refiner,
    silhouettes: Option<Box<Silhouettes>>,
}

pub(crate) struct Walk<'a> {
    selection: &'a Selection,
    on: Optimisations,
    grain: PatchGrain,
    detail: Detail,
    frustum: Frustum,
    occlusion: Option<Occlusion<'a>>,
    refiner: &'a mut Refiner,
    out: &'a mut Culled,
}

/// A node that may be seen.
struct Admitted {
    id: NodeId,
    cover: Cover,
    aabb: Aabb,
    sector: Option<Sector>,
    visibility: Visibility,
}

/// A block, and its index among those of the list.
#[derive(Clone, Copy)]
struct Listed<'a> {
    block: &'a Block,
    index: u32,
}

impl Walk<'_> {
    pub fn run(
        selection: &Selection,
        detail: Detail,
        grain: PatchGrain,
        root: &Slot,
        scratch: &mut Scratch,
        out: &mut Culled,
    ) {
        let (on, pyramid) = (selection.settings.optimisations, &selection.pyramid);
        let Scratch { refiner, silhouettes } = scratch;
        let occlusion = Occlusion::new(selection, &detail, (grain == PatchGrain::Patches).then_some(silhouettes));
        let frustum = Frustum::new(&selection.view, detail.origin);
        let planes = if on.has(FRUSTUM) { Visibility::Partial(frustum.planes()) } else { Visibility::Inside };
        out.solid_reach = if occlusion.is_some() { f32::INFINITY } else { 0.0 };
        let mut walk = Walk { selection, on, grain, detail, frustum, occlusion, refiner, out };
        if let Some(node) = walk.admit(pyramid.root(), pyramid.bounds(), planes) {
            walk.enter(root, &node);
        }
    }

    /// Draws a node that has a block of its own. One that no longer holds is refined now, so detail is never late.
    fn enter(&mut self, slot: &Slot, node: &Admitted) {
        let (Selection { pyramid, now, settled, .. }, eye) = (self.selection, self.detail.origin);
        // A settled picture must not depend on where the eye has been.
        let holds = |block: &Block| if *settled { block.ball.centre == eye } else { block.ball.holds(eye) };
        let block = match slot.get() {
            Some(block) if holds(&block) && block.fits(pyramid, *now) => block,
            before => {
                let source = Source { pyramid, now: *now, detail: self.detail };
                let Some(block) = self.refiner.block(source, node.id, before.as_deref()) else { return };
                self.out.counters.refined += block.patches.len() as u32;
                slot.set(block.clone());
                block
            }
        };
        let listed = Listed { block: &block, index: self.out.blocks.len() as u32 };
        self.out.blocks.push(block.clone());
        self.draw_node(listed, &block.root, node);
    }

    fn draw_node(&mut self, listed: Listed, kept: &KeptNode, node: &Admitted) {
        // Where the frustum cuts a block, splitting it saves more than it costs.
        let is_large = || {
            node.visibility != Visibility::Inside
                && self.detail.spans_more_than(node.id, &node.aabb, self.detail.run_angle())
        };
        match self.grain {
            PatchGrain::Patches => self.draw_by_patch(listed, kept, node),
            PatchGrain::Runs if listed.block.children.is_some() || is_large() => {
                self.draw_by_quadrant(listed, kept, node)
            }
            PatchGrain::Runs => self.draw_whole(listed, kept, node),
        }
    }

    /// Draws a quadrant if it is refined, and says whether it is.
    #[inline(always)]
    fn descend(&mut self, listed: Listed, parent: &KeptNode, quadrant: usize, child: &Admitted) -> bool {
        match (parent.children[quadrant], &listed.block.children) {
            (KeptNode::LEAF, _) => return false,
            (_, Some(slots)) => self.enter(&slots[quadrant], child),
            (index, None) => self.draw_node(listed, &listed.block.below[index as usize - 1], child),
        }
        true
    }

    /// Takes a node's subtree with no more tests.
    fn draw_whole(&mut self, listed: Listed, kept: &KeptNode, node: &Admitted) {
        self.add_runs(listed, kept.subtree.clone(), node.aabb, node.visibility);
        // Ground that is all below the eye hides so little that its quadrants' floors are no better than its own.
        let is_worth_splitting = node.cover < Cover::Holed && node.aabb.max.y > 0.0;
        let Some(occlusion) = self.occlusion.as_ref().filter(|_| is_worth_splitting) else {
            return self.occlude(node);
        };
        let panorama = occlusion.horizon.panorama;
        for (quadrant, &bounds) in kept.quadrants.iter().enumerate().filter(|(_, it)| it.cover == Cover::Solid) {
            let (id, cover) = (node.id.child(quadrant), bounds.cover);
            let aabb = self.detail.node_aabb(id, bounds);
            self.occlude(&Admitted { id, cover, aabb, sector: panorama.sector(&aabb), visibility: node.visibility });
        }
    }

    /// Takes a node's own patches together, if any quadrant that has some is seen.
    fn draw_by_quadrant(&mut self, listed: Listed, kept: &KeptNode, node: &Admitted) {
        let mut is_drawn = false;
        for quadrant in self.front_to_back(node.id) {
            let Some(child) = self.admit(node.id.child(quadrant), kept.quadrants[quadrant], node.visibility) else {
                continue;
            };
            if !self.descend(listed, kept, quadrant, &child) {
                if !std::mem::replace(&mut is_drawn, true) {
                    self.add_runs(listed, kept.own(), node.aabb, node.visibility);
                }
                self.occlude(&child);
            }
        }
    }

    /// Tests each of a node's own patches, and raises the horizon to their silhouettes.
    fn draw_by_patch(&mut self, listed: Listed, kept: &KeptNode, node: &Admitted) {
        let (own, tile) = (kept.own(), self.selection.pyramid.tile(node.id.tile()).map(|tile| &**tile));
        let already_waiting = self.occlusion.as_ref().map_or(0, |it| it.waiting);
        let (mut passed, mut reaches_on) = (0_u8, false);
        for quadrant in self.front_to_back(node.id) {
            let Some(child) = self.admit(node.id.child(quadrant), kept.quadrants[quadrant], node.visibility) else {
                continue;
            };
            if self.descend(listed, kept, quadrant, &child) {
                continue;
            }
            for index in own.solid.clone().chain(own.cut.clone()) {
                let quadrants = listed.block.patches[index as usize].quadrants;
                if quadrants >> quadrant & 1 == 0 || quadrants & passed != 0 {
                    continue;
                }
                let (beside, mut aabb) = ((quadrants ^ 1 << quadrant).trailing_zeros() as usize, child.aabb);
                if let Some(&bounds) = kept.quadrants.get(beside) {
                    aabb = aabb.union(&self.detail.node_aabb(node.id.child(beside), bounds));
                    reaches_on = true;
                }
                let (block, cut, visibility) = (listed.index, index >= own.cut.start, child.visibility);
                self.draw_patch(listed, Run { aabb, cut, visibility, block, patches: index..index + 1 }, tile);
            }
            passed |= 1 << quadrant;
            self.occlude(&child);
            // A patch that reaches into a quadrant that may be still to come must not hide it.
            if !reaches_on {
                self.occlusion.iter_mut().for_each(|occlusion| occlusion.add_silhouettes(already_waiting));
            }
        }
        self.occlusion.iter_mut().for_each(|occlusion| occlusion.add_silhouettes(already_waiting));
    }

    /// Adds a run of one patch, unless none of its triangles can show.
    #[inline(always)]
    fn draw_patch(&mut self, listed: Listed, run: Run, tile: Option<&Tile>) {
        let patch = || self.detail.patch(&listed.block.patches[run.patches.start as usize], &run);
        let tested = self.occlusion.as_mut().zip(tile);
        if tested.is_none_or(|(occlusion, tile)| occlusion.admits(&patch(), tile, &self.detail)) {
            self.out.runs.push(run);
        }
    }

    #[inline(always)]
    fn add_runs(&mut self, listed: Listed, spans: Spans, aabb: Aabb, visibility: Visibility) {
        let mut add = |patches: Range<u32>, cut| {
            if !patches.is_empty() {
                self.out.runs.push(Run { aabb, cut, visibility, block: listed.index, patches });
            }
        };
        add(spans.solid, false);
        add(spans.cut, true);
    }

    #[inline(always)]
    fn front_to_back(&self, id: NodeId) -> [usize; 4] {
        let view = &self.selection.view;
        let nearest = match view.is_orthographic() {
            true => usize::from(view.forward().x < 0.0) | usize::from(view.forward().z < 0.0) << 1,
            false => self.detail.nearest_quadrant(id),
        };
        [nearest, nearest ^ 1, nearest ^ 2, nearest ^ 3]
    }

    /// Culls a node by the frustum planes that its parent left in doubt, and then by the horizon.
    #[inline(always)]
    fn admit(&mut self, id: NodeId, bounds: Bounds, parent: Visibility) -> Option<Admitted> {
        if bounds.cover == Cover::OffMap {
            return None;
        }
        self.out.counters.nodes += 1;
        let aabb = self.detail.node_aabb(id, bounds);
        let retest = self.on.has(FRUSTUM) && !self.on.has(TRI_STATE);
        let mut visibility = if retest { Visibility::Partial(self.frustum.planes()) } else { parent };
        if let Visibility::Partial(in_doubt) = visibility {
            self.out.counters.frustum_tests += 1;
            visibility = self.frustum.classify(&aabb, in_doubt);
        }
        if visibility == Visibility::Outside {
            return None;
        }
        let horizon = self.occlusion.as_ref().map(|occlusion| &occlusion.horizon);
        let sector = horizon.and_then(|horizon| horizon.panorama.sector(&aabb));
        if horizon.zip(sector.as_ref()).is_some_and(|(horizon, sector)| horizon.hides_all(sector)) {
            self.out.counters.occluded += 1;
            return None;
        }
        let node = Admitted { id, cover: bounds.cover, aabb, sector, visibility };
        if bounds.cover == Cover::Empty {
            self.occlude(&node);
            return None;
        }
        Some(node)
    }

    /// Adds a finished node to the horizon.
    #[inline(always)]
    fn occlude(&mut self, node: &Admitted) {
        let Some(occlusion) = &mut self.occlusion else { return };
        match (node.cover, &node.sector) {
            // A ray that dives into a hole passes under all the ground beyond, and may come out anywhere.
            (Cover::Holed | Cover::Empty, _) => {
                occlusion.is_growing = false;
                self.out.solid_reach = self.out.solid_reach.min(node.aabb.footprint().nearest());
            }
            (Cover::Solid, Some(sector)) => {
                occlusion.add_floor(sector);
                self.out.occluders.push(node.aabb);
            }
            _ => {}
        }
    }
}
