//! The walk down the quadtree.

use escarp_tiles::{Bounds, Cover, Diamond, NODE_CELLS, NodeId, Pyramid, Side, Strictness};
use glam::{IVec2, UVec2, Vec3};

use crate::frustum::Frustum;
use crate::horizon::{Horizon, Sector, starts_above_ground};
use crate::{Aabb, Counters, Optimisation, Optimisations, Patch, PatchList, Settings, View, Visibility};

/// A smaller pixel error than this is taken as this, which keeps every radius finite.
const LEAST_PIXEL_ERROR: f32 = 1e-6;

/// Replaces the contents of `list` with the patches that draw `view`.
///
/// The surface that they make has no cracks or T-junctions, keeps within the pixel error, and depends
/// continuously on the eye's position and not at all on where the camera points.
pub fn select(pyramid: &Pyramid, view: &View, settings: &Settings, list: &mut PatchList) {
    let on = settings.optimisations;
    // The margin grows with the error, so past half the picture a laxer setting would start to refine more.
    let pixel_error = settings.pixel_error.max(LEAST_PIXEL_ERROR).min(view.size.as_vec2().length() / 2.0);
    let distance_per_error = view.pixels_per_radian(pixel_error) / pixel_error;
    list.patches.clear();
    list.counters = Counters::default();
    list.selected_for = Some((*view, *settings));
    let mut walk = Walk {
        pyramid,
        view,
        on,
        strictness: Strictness::new(distance_per_error),
        frustum: Frustum::new(view),
        horizon: Horizon::new(),
        occluding: on.has(Optimisation::Horizon) && starts_above_ground(pyramid, view, distance_per_error.recip()),
        list,
    };
    let planes = if on.has(Optimisation::Frustum) { Visibility::UNKNOWN } else { Visibility::Inside };
    if let Some(root) = walk.admit(pyramid.root(), pyramid.bounds(), planes) {
        walk.refine(&root, 1.0);
    }
    if !on.has(Optimisation::FrontToBack) {
        list.patches.sort_unstable_by_key(|patch| (patch.corner.y << patch.level, patch.corner.x << patch.level));
    }
}

struct Walk<'a> {
    pyramid: &'a Pyramid,
    view: &'a View,
    on: Optimisations,
    strictness: Strictness,
    frustum: Frustum,
    horizon: Horizon,
    /// Whether drawn ground is sure to stop the rays that pass under it.
    occluding: bool,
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

impl Walk<'_> {
    /// Draws a node whose centre has morphed by `centre`, which is more than 0.
    fn refine(&mut self, parent: &Seen, centre: f32) {
        let (node, middle) = (self.pyramid.node(parent.id), middle(parent.id));
        let edges = Side::ALL.map(|side| {
            let midpoint = middle.wrapping_add_signed(side.outward() * (parent.id.side() / 2) as i32);
            self.morph(&node.edges[side as usize], midpoint)
        });
        // All four at once, so that their cache misses overlap.
        let centres = [0, 1, 2, 3].map(|quadrant| {
            let is_free = parent.id.level > 1 && sides(quadrant).iter().all(|&side| edges[side as usize] == 1.0);
            let id = parent.id.child(quadrant);
            let refinable = is_free && node.quadrants[quadrant].cover != Cover::OffMap;
            if refinable { self.morph(&self.pyramid.node(id).centre, self::middle(id)) } else { 0.0 }
        });
        let from_eye = self.relative(middle, 0.0);
        let nearest = usize::from(from_eye.x < 0.0) | usize::from(from_eye.z < 0.0) << 1;
        let mut drawn_whole = [false; 4];

        for quadrant in (0..4).map(|turn| nearest ^ turn) {
            let Some(child) = self.admit(parent.id.child(quadrant), node.quadrants[quadrant], parent.visibility) else {
                continue;
            };
            if centres[quadrant] > 0.0 {
                self.refine(&child, centres[quadrant]);
                continue;
            }
            let sides = sides(quadrant);
            for (side, other) in [(sides[0], sides[1]), (sides[1], sides[0])] {
                if edges[side as usize] > 0.0 {
                    self.list.patches.push(half(parent, &child, side, other, edges[side as usize]));
                } else if !std::mem::replace(&mut drawn_whole[side as usize], true) {
                    let beside = quadrant ^ if other.outward().x != 0 { 1 } else { 2 };
                    let aabb = self.aabb(parent.id.child(beside), node.quadrants[beside]);
                    let cut = node.quadrants[beside].cover != Cover::Solid;
                    self.list.patches.push(quarter(parent, &child, side, aabb, cut, centre));
                }
            }
            self.occlude(&child);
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
        let mut visibility = if retest { Visibility::UNKNOWN } else { parent };
        if let Visibility::Partial(in_doubt) = visibility {
            self.list.counters.frustum_tests += 1;
            visibility = self.frustum.classify(&aabb, in_doubt);
        }
        if visibility == Visibility::Outside {
            return None;
        }
        let sector = self.on.has(Optimisation::Horizon).then(|| Sector::of(&aabb)).flatten();
        if sector.as_ref().is_some_and(|sector| self.horizon.hides(sector, aabb.max.y)) {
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
        match (node.cover, &node.sector) {
            // A ray that dives into a hole passes under all the ground beyond, and may come out anywhere.
            (Cover::Holed | Cover::Empty, _) => self.occluding = false,
            (Cover::Solid, Some(sector)) if self.occluding => self.horizon.raise(sector, node.aabb.min.y),
            _ => {}
        }
    }

    fn morph(&self, diamond: &Diamond, middle: UVec2) -> f32 {
        if !self.on.has(Optimisation::VertexSkipping) {
            return 1.0;
        }
        diamond.morph(self.relative(middle, diamond.height), self.strictness)
    }

    fn aabb(&self, id: NodeId, bounds: Bounds) -> Aabb {
        Aabb { min: self.relative(id.origin(), bounds.min), max: self.relative(id.origin() + id.side(), bounds.max) }
    }

    fn relative(&self, sample: UVec2, height: f32) -> Vec3 {
        let ground = sample.as_dvec2() * self.pyramid.cell();
        (glam::DVec3::new(ground.x, height.into(), ground.y) - self.view.eye).as_vec3()
    }
}

/// The parent's sides that a quadrant touches.
fn sides(quadrant: usize) -> [Side; 2] {
    [Side::ALL[quadrant & 1], Side::ALL[2 + quadrant / 2]]
}

fn middle(id: NodeId) -> UVec2 {
    id.origin() + id.side() / 2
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
