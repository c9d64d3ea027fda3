//! Every test of whether something can be seen from one view.

use std::ops::Range;

use escarp_quadtree::{Optimisation, PatchList, Selection, Sight, View, Visibility};
use glam::{DVec3, DVec4, Vec4Swizzles};

use crate::anti_portal::Outline;
use crate::object::{all_passing, passing};
use crate::shape::{ROUNDING, check_position};
use crate::tree::{Contents, Filter};
use crate::{Box3, Object, ObjectList, Placed, Scene};

/// Only this many anti-portals hide anything from one view: those that look largest.
const MAX_ANTI_PORTALS: usize = u64::BITS as usize;
/// The objects of a node that spans more radians than this meet the horizon one by one, as well as together.
const WIDE_NODE: f64 = 0.5;

/// What is left to test of the things in a box.
#[derive(Clone, Copy)]
pub(crate) struct Doubt {
    frustum: Visibility,
    /// A bit for each anti-portal that may hide some of them.
    anti_portals: u64,
    draw_distance: bool,
    horizon: bool,
}

/// The space that one anti-portal hides.
struct Umbra {
    planes: Range<usize>,
    apparent_size: f64,
}

#[derive(Default)]
pub(crate) struct Lookout {
    /// In the game's space: the view's eye, and what its patches' boxes and draw distances are measured from.
    pub eye: DVec3,
    pub origin: DVec3,
    sight: Sight,
    /// `None` if the view cannot be drawn from.
    everything: Option<Doubt>,
    culls_objects: bool,
    has_horizon: bool,
    umbras: Vec<Umbra>,
    planes: Vec<DVec4>,
    outline: Outline,
}

impl Lookout {
    /// Takes the view that `patches` were selected for. Says whether it can be drawn from.
    pub fn look(&mut self, scene: &Scene, patches: &PatchList) -> bool {
        self.everything = None;
        self.umbras.clear();
        self.planes.clear();
        let frustum = self.sight.look(patches);
        let is_usable = |it: &&Selection| {
            frustum != Visibility::Outside && check_position(it.offset).and(check_position(it.origin)).is_ok()
        };
        let Some(selection) = patches.selection.as_ref().filter(is_usable) else { return false };
        let on = selection.settings.optimisations;
        (self.eye, self.origin) = (selection.view.eye + selection.offset, selection.origin + selection.offset);
        (self.culls_objects, self.has_horizon) = (on.has(Optimisation::ObjectCulling), patches.solid_reach > 0.0);
        // What an anti-portal stands for might cast no shadow.
        if on.has(Optimisation::AntiPortals) && !selection.is_casters() {
            self.cast_umbras(scene, &View { eye: self.eye, ..selection.view }, frustum);
        }
        let anti_portals = !u64::MAX.unbounded_shl(self.umbras.len() as u32);
        self.everything = Some(Doubt { frustum, anti_portals, draw_distance: true, horizon: false });
        true
    }

    fn cast_umbras(&mut self, scene: &Scene, view: &View, frustum: Visibility) {
        for anti_portal in scene.anti_portals.values() {
            let aabb = Box3::around(anti_portal.points().iter().copied()).relative_to(self.origin);
            if self.sight.classify(&aabb, frustum) != Visibility::Outside && !self.sight.is_below_horizon(&aabb) {
                let first = self.planes.len();
                let size = anti_portal.cast(view, &mut self.planes, &mut self.outline);
                self.umbras.extend(size.map(|apparent_size| Umbra { planes: first..self.planes.len(), apparent_size }));
            }
        }
        self.umbras.sort_unstable_by(|a, b| b.apparent_size.total_cmp(&a.apparent_size));
        self.umbras.truncate(MAX_ANTI_PORTALS);
    }

    /// Drops the patches that are hidden by more than the ground.
    pub fn cull_patches(&self, patches: &mut PatchList) {
        if let Some(all) = self.everything.filter(|all| all.anti_portals != 0) {
            let bounds = |aabb| Box3::from_relative(aabb, self.origin);
            patches.patches.retain(|patch| self.past_anti_portals(bounds(patch.aabb), all.anti_portals).is_some());
        }
    }

    pub fn cull_objects(&self, scene: &Scene, list: &mut ObjectList) {
        let unculled = Doubt { frustum: Visibility::Inside, anti_portals: 0, draw_distance: true, horizon: false };
        match self.everything {
            Some(all) => scene.tree.gather(self, if self.culls_objects { all } else { unculled }, self.eye, list),
            None => list.runs.clear(),
        }
    }

    /// Whether any of `bounds` may be seen.
    pub fn sees(&self, bounds: Box3) -> bool {
        self.everything.and_then(|all| self.narrow(bounds, all)).is_some()
    }

    /// `None` if all of `bounds` is hidden.
    #[inline]
    fn narrow(&self, bounds: Box3, parent: Doubt) -> Option<Doubt> {
        let aabb = bounds.relative_to(self.origin);
        let frustum = self.sight.classify(&aabb, parent.frustum);
        if frustum == Visibility::Outside || self.sight.is_below_horizon(&aabb) {
            return None;
        }
        Some(Doubt { frustum, anti_portals: self.past_anti_portals(bounds, parent.anti_portals)?, ..parent })
    }

    #[inline]
    fn past_anti_portals(&self, bounds: Box3, in_doubt: u64) -> Option<u64> {
        self.past_umbras(bounds.centre(), |normal| normal.abs().dot(bounds.half_size()), in_doubt)
    }

    /// Of the anti-portals `in_doubt`, those that may hide part of a shape, which has this `reach` from its `centre`
    /// in each direction. `None` if one hides it all.
    #[inline]
    fn past_umbras(&self, centre: DVec3, reach: impl Fn(DVec3) -> f64, in_doubt: u64) -> Option<u64> {
        let (mut left, mut crossed) = (in_doubt, 0);
        while let Some(umbra) = self.umbras.get(left.trailing_zeros() as usize) {
            let centre = (centre - self.eye).extend(1.0);
            let slack = centre.abs().element_sum() * f64::from(ROUNDING);
            let is_inside = self.planes[umbra.planes.clone()].iter().try_fold(true, |is_inside, plane| {
                let (depth, reach) = (plane.dot(centre), reach(plane.xyz()));
                (depth >= -reach).then_some(is_inside && depth > reach + slack)
            });
            match is_inside {
                Some(true) => return None,
                Some(false) => crossed |= 1 << left.trailing_zeros(),
                None => {}
            }
            left &= left - 1;
        }
        Some(crossed)
    }

    fn is_unoccluded(&self, &Object { sphere, .. }: &Object, doubt: Doubt) -> bool {
        !(doubt.horizon && self.sight.is_below_horizon(&sphere.bounds().relative_to(self.origin)))
            && self.past_umbras(sphere.centre, |_| sphere.radius, doubt.anti_portals).is_some()
    }
}

impl Filter for Lookout {
    type Doubt = Doubt;

    #[inline]
    fn admit(
        &self,
        &Contents { bounds, least_draw_distance, most_draw_distance }: &Contents,
        parent: Doubt,
    ) -> Option<Doubt> {
        if !self.culls_objects {
            return Some(parent);
        }
        let nearest_squared = bounds.gap(self.origin).length_squared();
        if nearest_squared > f64::from(most_draw_distance.next_up()).powi(2) {
            return None;
        }
        let farthest = (bounds.max - self.origin).max(self.origin - bounds.min);
        let draw_distance = farthest.length_squared() >= f64::from(least_draw_distance).powi(2);
        let horizon =
            self.has_horizon && (bounds.max - bounds.min).length_squared() > WIDE_NODE.powi(2) * nearest_squared;
        self.narrow(bounds, Doubt { draw_distance, horizon, ..parent })
    }

    #[inline]
    fn choose(&self, objects: &[Placed], doubt: Doubt) -> u128 {
        let mut chosen = u128::MAX;
        if doubt.draw_distance {
            chosen = all_passing(objects, |object| object.is_drawn_from(self.origin));
        }
        for plane in self.sight.planes(doubt.frustum).map(|plane| plane.as_dvec4()) {
            let (normal, offset) = (plane.xyz(), plane.w + plane.w.abs() * f64::from(ROUNDING));
            chosen &=
                all_passing(objects, |it| normal.dot(it.sphere.centre - self.origin) + it.sphere.radius >= -offset);
        }
        if doubt.horizon || doubt.anti_portals != 0 {
            chosen = passing(objects, chosen, |object| self.is_unoccluded(object, doubt));
        }
        chosen
    }
}
