//! Where the ground may not be what was baked, and what lies behind such places.

use std::f64::consts::TAU;

use escarp_quadtree::Selection;
use escarp_tiles::{Area, Pyramid, Strictness, Summary, TileId};
use glam::{DVec2, DVec3, UVec2};

const BINS: usize = 256;
/// In its own cells, how far around a missing tile the mesh is held back.
const HELD_BACK: u32 = 16;

/// Adds the samples that have changed since `revision`, which is an earlier one, and those beside them.
pub(super) fn add_edits(pyramid: &Pyramid, revision: u64, doubts: &mut Vec<Area>) {
    let size = pyramid.size();
    if pyramid.edited_since(revision).all(|area| area != Area::of_size(size)) {
        return doubts.extend(pyramid.edited_since(revision).map(|area| area.grown(1, size)));
    }
    // The journal may have overflowed, but each tile knows when it last changed. One that has been unloaded cannot
    // say, and is doubted if an edit has reached its parent.
    descend(pyramid, &mut |id, _| {
        let tile = pyramid.tile(id);
        doubts.extend(tile.is_none_or(|tile| id.level == 0 && tile.revision > revision).then(|| id.area()));
        tile.is_some_and(|tile| tile.is_edited)
    });
}

/// Adds the samples where the mesh may stray by more than `mesh_error`, for want of a tile.
pub(super) fn add_missing(selection: &Selection, mesh_error: f32, doubts: &mut Vec<Area>) {
    let (pyramid, eye) = (&*selection.pyramid, selection.view.eye);
    if pyramid.is_whole() {
        return;
    }
    let corner = |at: UVec2, height: f32| {
        let ground = at.as_dvec2() * pyramid.cell();
        DVec3::new(ground.x, height.into(), ground.y)
    };
    descend(pyramid, &mut |id, summary| {
        let is_needed = summary.is_none_or(|Summary { bounds, reach, .. }| {
            let nearest = eye.max(corner(id.area().first, bounds.min)).min(corner(id.area().last, bounds.max));
            eye.distance(nearest) <= reach.at(Strictness::new(mesh_error.recip())).into()
        });
        let is_shown = pyramid.fade(id, selection.now) == 1.0;
        doubts.extend((is_needed && !is_shown).then(|| id.area().grown(HELD_BACK << id.level, pyramid.size())));
        is_needed && is_shown
    });
}

/// Visits the top tile and, for as long as `visit` says so, finer ones, with what their parents know of them.
fn descend(pyramid: &Pyramid, visit: &mut impl FnMut(TileId, Option<&Summary>) -> bool) {
    let mut waiting = vec![(pyramid.layout().top(), None)];
    while let Some((id, summary)) = waiting.pop() {
        if let Some(tile) = visit(id, summary).then(|| pyramid.tile(id)).flatten().filter(|_| id.level > 0) {
            let children = tile.finer.iter().enumerate().map(|(index, summary)| (id.child(index), Some(summary)));
            waiting.extend(children.filter(|&(id, _)| pyramid.layout().has(id)));
        }
    }
}

/// For each compass bearing, how far a ray goes before it may come to doubtful ground.
#[derive(Clone, Debug)]
pub(super) struct Trust {
    distances: Box<[f64; BINS]>,
}

impl Trust {
    pub fn new() -> Self {
        Self { distances: Box::new([f64::INFINITY; BINS]) }
    }

    /// Distrusts a rectangle, whose corners are measured from the eye, and all that is behind it.
    pub fn withdraw(&mut self, corners: [DVec2; 2]) {
        let (bins, nearest, _) = sector(corners);
        bins.for_each(|bin| self.distances[bin] = self.distances[bin].min(nearest));
    }

    /// Whether every ray to a rectangle keeps clear of doubtful ground.
    pub fn reaches(&self, corners: [DVec2; 2]) -> bool {
        let (mut bins, _, farthest) = sector(corners);
        bins.all(|bin| self.distances[bin] > farthest)
    }
}

/// The bins of the circle around a rectangle, and its least and greatest distance.
fn sector([min, max]: [DVec2; 2]) -> (impl Iterator<Item = usize>, f64, f64) {
    let (middle, radius) = (min.midpoint(max), min.distance(max) / 2.0);
    let (distance, bearing) = (middle.length(), middle.to_angle() + TAU);
    let spread = if radius < distance { (radius / distance).asin() + 1e-9 } else { TAU / 2.0 };
    let [first, last] = [bearing - spread, bearing + spread].map(|angle| (angle / TAU * BINS as f64) as usize);
    ((first..=last).map(|bin| bin % BINS), distance - radius, distance + radius)
}
