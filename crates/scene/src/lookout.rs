//! Every test of whether something can be seen from one view.

use std::ops::Range;

use escarp_quadtree::{Optimisation, Patch, PatchList, Selection, Sight, View, Visibility};
use glam::{DVec3, DVec4, Vec4Swizzles};

use crate::anti_portal::Outline;
use crate::node::Contents;
use crate::object::{all_passing, passing};
use crate::shape::{ROUNDING, check_position};
use crate::tree::Filter;
use crate::{Box3, CubeSight, Object, ObjectList, Placed, Scene};

/// Only this many anti-portals hide anything from one view: those that look largest.
const MAX_ANTI_PORTALS: usize = u64::BITS as usize;
/// Where a node spans more than these shares of the picture, its objects are tested one by one as well as together:
/// against the frustum planes that it crosses, and against the horizon and the cubes.
const FRUSTUM_SHARE: f64 = 1.0 / 8.0;
const GROUND_SHARE: f64 = 1.0 / 2.0;

/// What is left to test of the things in a box.
#[derive(Clone, Copy)]
pub(crate) struct Doubt {
    frustum: Visibility,
    /// A bit for each anti-portal that may hide some of them.
    anti_portals: u64,
    draw_distance: bool,
    /// The square of the share of the picture that the box spans.
    share_squared: f64,
}

/// The space that one anti-portal hides.
struct Umbra {
    planes: Range<usize>,
    apparent_size: f64,
}

/// The memory that a [`Lookout`] works in, which is kept from frame to frame.
#[derive(Default)]
pub(crate) struct Post {
    sight: Sight,
    umbras: Vec<Umbra>,
    planes: Vec<DVec4>,
    outline: Outline,
}

impl Post {
    /// Takes the view that `patches` were selected for, and drops those that more than the horizon hides. `None` if it
    /// cannot be drawn from.
    pub fn look<'a>(&'a mut self, scene: &'a Scene, patches: &'a mut PatchList) -> Option<Lookout<'a>> {
        let frustum = Some(self.sight.look(patches)).filter(|&all| all != Visibility::Outside)?;
        let selection = patches.selection.as_ref()?;
        let (offset, on) = (check_position(selection.offset).ok()?, selection.settings.optimisations);
        let (eye, origin) = (selection.view.eye + offset, check_position(selection.origin).ok()? + offset);
        self.umbras.clear();
        // What an anti-portal stands for might cast no shadow.
        if on.has(Optimisation::AntiPortals) && !selection.is_casters() {
            self.cast_umbras(scene, &View { eye, ..selection.view }, origin, frustum);
        }
        let anti_portals = !u64::MAX.unbounded_shl(self.umbras.len() as u32);
        let cubes = scene.cubes().filter(|_| on.has(Optimisation::Pvs) && !selection.is_casters());
        let cubes = cubes.map(|cubes| cubes.sight(selection)).filter(CubeSight::can_hide);
        let is_occluding = patches.solid_reach > 0.0 || cubes.is_some();
        let everything = Doubt { frustum, anti_portals, draw_distance: true, share_squared: f64::INFINITY };
        let picture = 2.0 * f64::from(selection.view.half_extent().min_element());
        let lookout = Lookout {
            scene,
            selection,
            patches: &[],
            eye,
            origin,
            post: self,
            cubes,
            is_occluding,
            picture,
            everything,
        };
        if anti_portals != 0 || lookout.cubes.is_some() {
            patches.patches.retain(|patch| {
                let bounds = lookout.patch_box(patch);
                lookout.past_anti_portals(bounds, anti_portals).is_some() && lookout.is_in_seen_cube(bounds)
            });
        }
        Some(Lookout { patches: &patches.patches, ..lookout })
    }

    fn cast_umbras(&mut self, scene: &Scene, view: &View, origin: DVec3, frustum: Visibility) {
        self.planes.clear();
        for anti_portal in scene.anti_portals.values() {
            let aabb = Box3::around(anti_portal.points().iter().copied()).relative_to(origin);
            if self.sight.classify(&aabb, frustum) != Visibility::Outside && !self.sight.is_below_horizon(&aabb) {
                let first = self.planes.len();
                let size = anti_portal.cast(view, &mut self.planes, &mut self.outline);
                self.umbras.extend(size.map(|apparent_size| Umbra { planes: first..self.planes.len(), apparent_size }));
            }
        }
        self.umbras.sort_unstable_by(|a, b| b.apparent_size.total_cmp(&a.apparent_size));
        self.umbras.truncate(MAX_ANTI_PORTALS);
    }
}

/// One view of a scene.
pub(crate) struct Lookout<'a> {
    pub scene: &'a Scene,
    pub selection: &'a Selection,
    /// Those that may be seen.
    pub patches: &'a [Patch],
    /// In the game's space: the view's eye, and what its patches' boxes and draw distances are measured from.
    pub eye: DVec3,
    origin: DVec3,
    post: &'a Post,
    cubes: Option<CubeSight<'a>>,
    /// Whether the ground may hide anything.
    is_occluding: bool,
    /// The picture's shorter side in metres, one metre from the eye or, if it is orthographic, anywhere.
    picture: f64,
    everything: Doubt,
}

impl Lookout<'_> {
    #[inline]
    pub fn has(&self, optimisation: Optimisation) -> bool {
        self.selection.settings.optimisations.has(optimisation)
    }

    #[inline]
    pub fn patch_box(&self, patch: &Patch) -> Box3 {
        Box3::from_relative(patch.aabb, self.origin)
    }

    pub fn cull_objects(&self, list: &mut ObjectList) {
        let unculled = Doubt { frustum: Visibility::Inside, anti_portals: 0, draw_distance: true, share_squared: 0.0 };
        let doubt = if self.has(Optimisation::ObjectCulling) { self.everything } else { unculled };
        self.scene.tree.gather(self, doubt, self.eye, list);
    }

    /// Metres from the origin to the nearest of the patches and of `objects`, or less.
    pub fn nearest(&self, objects: &ObjectList) -> f64 {
        let (tree, gap) = (&self.scene.tree, |bounds: Box3| bounds.gap(self.origin).length_squared());
        let ground = self.patches.iter().map(|patch| gap(self.patch_box(patch))).fold(f64::INFINITY, f64::min);
        let nearer = objects.runs.iter().filter(|run| gap(run.bounds(tree)) < ground);
        let spheres = nearer.flat_map(|run| run.slices(tree).flatten()).map(|placed| placed.object.sphere);
        spheres.map(|it| (it.centre.distance(self.origin) - it.radius).max(0.0)).fold(ground.sqrt(), f64::min)
    }

    /// Whether any of `bounds` may be seen.
    pub fn sees(&self, bounds: Box3) -> bool {
        self.narrow(bounds, self.everything).is_some()
    }

    #[inline]
    fn is_in_seen_cube(&self, Box3 { min, max }: Box3) -> bool {
        let offset = self.selection.offset;
        self.cubes.as_ref().is_none_or(|cubes| cubes.sees_box(min - offset, max - offset))
    }

    /// `None` if all of `bounds` is hidden.
    #[inline]
    fn narrow(&self, bounds: Box3, parent: Doubt) -> Option<Doubt> {
        let aabb = bounds.relative_to(self.origin);
        let frustum = self.post.sight.classify(&aabb, parent.frustum);
        if frustum == Visibility::Outside || self.post.sight.is_below_horizon(&aabb) || !self.is_in_seen_cube(bounds) {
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
        while let Some(umbra) = self.post.umbras.get(left.trailing_zeros() as usize) {
            let centre = (centre - self.eye).extend(1.0);
            let slack = centre.abs().element_sum() * f64::from(ROUNDING);
            let is_inside = self.post.planes[umbra.planes.clone()].iter().try_fold(true, |is_inside, plane| {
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

    fn is_unoccluded(&self, &Object { sphere, .. }: &Object, tests_ground: bool, anti_portals: u64) -> bool {
        let is_behind_ground = |bounds: Box3| {
            self.post.sight.is_below_horizon(&bounds.relative_to(self.origin)) || !self.is_in_seen_cube(bounds)
        };
        !(tests_ground && is_behind_ground(sphere.bounds()))
            && self.past_umbras(sphere.centre, |_| sphere.radius, anti_portals).is_some()
    }
}

impl Filter for Lookout<'_> {
    type Doubt = Doubt;

    #[inline]
    fn admit(
        &self,
        &Contents { bounds, least_draw_distance, most_draw_distance }: &Contents,
        parent: Doubt,
    ) -> Option<Doubt> {
        if !self.has(Optimisation::ObjectCulling) {
            return Some(parent);
        }
        if bounds.gap(self.origin).length_squared() > f64::from(most_draw_distance.next_up()).powi(2) {
            return None;
        }
        let doubt = self.narrow(bounds, parent)?;
        let farthest = (bounds.max - self.origin).max(self.origin - bounds.min);
        let draw_distance = farthest.length_squared() >= f64::from(least_draw_distance).powi(2);
        let distance_squared =
            if self.selection.view.is_orthographic() { 1.0 } else { bounds.gap(self.eye).length_squared() };
        let share_squared = bounds.min.distance_squared(bounds.max) / (distance_squared * self.picture.powi(2));
        Some(Doubt { draw_distance, share_squared, ..doubt })
    }

    #[inline]
    fn wants_all(&self, doubt: Doubt) -> bool {
        let is_inside = doubt.frustum == Visibility::Inside && self.has(Optimisation::TriState);
        is_inside && doubt.anti_portals == 0 && !doubt.draw_distance && !self.is_occluding
    }

    #[inline]
    fn choose(&self, objects: &[Placed], doubt: Doubt) -> u128 {
        let mut chosen = u128::MAX;
        if doubt.draw_distance {
            chosen = all_passing(objects, |object| object.is_drawn_from(self.origin));
        }
        let frustum = if doubt.share_squared > FRUSTUM_SHARE.powi(2) { doubt.frustum } else { Visibility::Inside };
        for plane in self.post.sight.planes(frustum).map(|plane| plane.as_dvec4()) {
            let (normal, offset) = (plane.xyz(), plane.w + plane.w.abs() * f64::from(ROUNDING));
            chosen &=
                all_passing(objects, |it| normal.dot(it.sphere.centre - self.origin) + it.sphere.radius >= -offset);
        }
        let tests_ground = self.is_occluding && doubt.share_squared > GROUND_SHARE.powi(2);
        if tests_ground || doubt.anti_portals != 0 {
            chosen = passing(objects, chosen, |object| self.is_unoccluded(object, tests_ground, doubt.anti_portals));
        }
        chosen
    }
}
