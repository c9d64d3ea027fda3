//! Occlusion-driven streaming: finds the ground that a view shows, so that no other need be fetched.

use std::collections::HashMap;
use std::sync::OnceLock;

use escarp_quadtree::{Advice, PatchGrain, PatchList, Selection};
use escarp_tiles::{Area, TileId};
use glam::Vec3Swizzles;

use super::hold::tiles_touching;

pub(super) struct ShownGround {
    selection: Selection,
    /// Worked out by the first plan that asks.
    areas: OnceLock<Vec<Area>>,
}

impl ShownGround {
    pub fn new(selection: &Selection) -> Self {
        // Tiles that are still blending in hide as much as they will.
        Self { selection: Selection { now: f64::MAX, settled: true, ..selection.clone() }, areas: OnceLock::new() }
    }

    /// Whether a tile is here, or is the next finer one under ground that shows. Each level hides more of the next.
    pub fn admits(&self, id: TileId) -> bool {
        let is_here = |id: TileId| self.selection.pyramid.tile(id).is_some();
        let shows = || self.areas.get_or_init(|| self.find()).iter().any(|area| area.overlap(id.area()).is_some());
        is_here(id) || (is_here(id.parent()) && shows())
    }

    fn find(&self) -> Vec<Area> {
        // Bytes are dearer than time here, so it culls finely whatever the adapter.
        let mut patches = PatchList::default();
        patches.advise(Advice { grain: PatchGrain::Patches, ..Advice::default() });
        escarp_quadtree::select(self.selection.clone(), &mut patches);

        // Nothing is hidden until the eye is known to be above the ground.
        let (pyramid, eye) = (&self.selection.pyramid, self.selection.origin.xz());
        let underfoot = pyramid.layout().area(eye, eye).filter(|&area| pyramid.finest_loaded(0, area) > 0);
        if let Some(area) = underfoot.filter(|_| !patches.is_occluding() && !self.selection.view.is_orthographic()) {
            return vec![area];
        }
        let areas = patches.runs().iter().filter_map(|run| {
            pyramid.layout().area(eye + run.aabb.min.xz().as_dvec2(), eye + run.aabb.max.xz().as_dvec2())
        });
        // Those that touch the same tiles are as good as one.
        let distinct: HashMap<_, _> = areas.map(|area| (tiles_touching(area), area)).collect();
        distinct.into_values().collect()
    }
}
