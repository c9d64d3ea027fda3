//! Every test of whether something can be seen from one view.

use std::ops::Range;

use crate::switches::{ANTI_PORTALS, OBJECT_CULLING, PVS};
use escarp_quadtree::switches::TRI_STATE;
use escarp_quadtree::{Aabb, PatchGrain, PatchList, Run, Selection, Sight, Switch, View, Visibility};
use glam::{DVec3, DVec4, Vec4Swizzles};

use crate::anti_portal::Outline;
use crate::cluster::{all_passing, passing};
use crate::node::Contents;
use crate::shape::{ROUNDING, check_position};
use crate::walk::Filter;
use crate::{AntiPortalId, Box3, ClusterId, CubeSight, Object, ObjectList, Placed, Scene};

/// Where a node spans more than these shares of the picture, its objects are tested one by one as well as together:
/// against the frustum planes that it crosses, and against the horizon and the cubes.
const FRUSTUM_SHARE: f64 = 1.0 / 8.0;
const GROUND_SHARE: f64 = 1.0 / 2.0;
/// The most objects that are taken as one subtree.
const CLUSTER_OBJECTS: u32 = 2048;

/// What a cull leaves untested.
#[derive(Clone, Copy)]
struct Shortcuts {
    /// A subtree that spans less than this share of the picture is taken whole.
    cluster_share: f64,
    /// An object that spans less than this share is not asked whether it is hidden.
    object_share: f64,
    /// Objects that are drawn from under this many metres are small, and are taken by the cell.
    short_range: f32,
    /// Only this many anti-portals hide anything: those that look largest.
    anti_portals: usize,
}

impl Shortcuts {
    const NONE: Self =
        Self { cluster_share: 0.0, object_share: 0.0, short_range: 0.0, anti_portals: u64::BITS as usize };
    /// A GPU draws what these let through sooner than a CPU could cull it. A software rasteriser does not.
    const FOR_A_GPU: Self = Self { cluster_share: 1.0, object_share: 1.0 / 8.0, short_range: 300.0, anti_portals: 8 };
}

/// How finely objects are culled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grain {
    Objects,
    Clusters,
}

/// What is left to test of the things in a box.
#[derive(Clone, Copy)]
pub(crate) struct Doubt {
    frustum: Visibility,
    /// A bit for each anti-portal that may hide some of them.
    anti_portals: u64,
    draw_distance: bool,
    is_short_range: bool,
    /// The square of the share of the picture that the box spans.
    share_squared: f64,
}

/// The memory that a [`Lookout`] works in, which is kept from frame to frame.
#[derive(Default)]
pub(crate) struct Workspace {
    sight: Sight,
    /// How all space lies in the frustum, if that can be drawn from.
    frustum: Option<Visibility>,
    /// Anti-portals in the frustum, by roughly how large they look.
    candidates: Vec<(f64, AntiPortalId)>,
    /// For each that is used, the planes around the space that it hides.
    umbras: Vec<Range<usize>>,
    planes: Vec<DVec4>,
    outline: Outline,
}

impl Workspace {
    /// Takes the view that `patches` were selected for, and drops those that more than the horizon hides. `None` if it
    /// cannot be drawn from.
    pub fn look<'a>(&'a mut self, scene: &'a Scene, patches: &'a mut PatchList, grain: Grain) -> Option<Lookout<'a>> {
        self.frustum = Some(self.sight.look(patches)).filter(|&all| all != Visibility::Outside);
        let frustum = self.frustum?;
        let is_for_a_gpu = grain == Grain::Clusters && patches.advice().grain == PatchGrain::Runs;
        let shortcuts = if is_for_a_gpu { Shortcuts::FOR_A_GPU } else { Shortcuts::NONE };
        let has_horizon = patches.is_occluding();
        let (selection, runs) = patches.runs_mut()?;
        let (offset, on) = (check_position(selection.offset).ok()?, selection.settings.optimisations);
        let (eye, origin) = (selection.view.eye + offset, check_position(selection.origin).ok()? + offset);
        self.umbras.clear();
        // What an anti-portal stands for might cast no shadow.
        if on.has(ANTI_PORTALS) && !selection.is_casters() {
            self.cast_umbras(scene, &View { eye, ..selection.view }, origin, frustum, shortcuts.anti_portals);
        }
        let anti_portals = !u64::MAX.unbounded_shl(self.umbras.len() as u32);
        let cubes = scene.cubes().filter(|_| !selection.is_casters()).map(|cubes| cubes.sight(selection));
        let farthest = cubes.as_ref().map(CubeSight::farthest);
        let cubes = cubes.filter(|cubes| on.has(PVS) && cubes.can_hide());
        let is_occluding = on.has(OBJECT_CULLING) && (has_horizon || cubes.is_some());
        let everything =
            Doubt { frustum, anti_portals, draw_distance: true, is_short_range: false, share_squared: f64::INFINITY };
        let picture = 2.0 * f64::from(selection.view.half_extent().min_element());
        let lookout = Lookout {
            scene,
            selection,
            patches: &[],
            eye,
            origin,
            workspace: self,
            grain,
            shortcuts,
            cubes,
            farthest,
            is_occluding,
            picture,
            everything,
        };
        if anti_portals != 0 || lookout.cubes.is_some() {
            runs.retain(|patch| {
                let bounds = lookout.patch_box(patch);
                lookout.past_anti_portals(bounds, anti_portals).is_some() && lookout.is_in_seen_cube(bounds)
            });
        }
        Some(Lookout { patches: runs, ..lookout })
    }

    /// By the frustum and the horizon of the last look alone.
    #[inline]
    pub fn may_see(&self, aabb: &Aabb) -> bool {
        self.frustum.is_some_and(|all| self.sight.classify(aabb, all) != Visibility::Outside)
            && !self.sight.is_below_horizon(aabb)
    }

    fn cast_umbras(&mut self, scene: &Scene, view: &View, origin: DVec3, frustum: Visibility, most: usize) {
        self.planes.clear();
        self.candidates.clear();
        for (id, anti_portal) in &scene.anti_portals {
            let bounds = anti_portal.bounds();
            if self.sight.classify(&bounds.relative_to(origin), frustum) != Visibility::Outside {
                let distance = if view.is_orthographic() { 1.0 } else { bounds.centre().distance_squared(view.eye) };
                self.candidates.push((bounds.half_size().length_squared() / distance, id));
            }
        }
        self.candidates.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        for anti_portal in self.candidates.iter().map(|&(_, id)| &scene.anti_portals[id]) {
            let first = self.planes.len();
            if self.umbras.len() < most
                && !self.sight.is_below_horizon(&anti_portal.bounds().relative_to(origin))
                && anti_portal.cast(view, &mut self.planes, &mut self.outline).is_some()
            {
                self.umbras.push(first..self.planes.len());
            }
        }
    }
}

/// One view of a scene.
pub(crate) struct Lookout<'a> {
    pub scene: &'a Scene,
    pub selection: &'a Selection,
    /// Those that may be seen.
    pub patches: &'a [Run],
    /// In the game's space: the view's eye, and what its patches' boxes and draw distances are measured from.
    pub eye: DVec3,
    origin: DVec3,
    workspace: &'a Workspace,
    grain: Grain,
    shortcuts: Shortcuts,
    cubes: Option<CubeSight<'a>>,
    /// By the cubes.
    pub farthest: Option<f64>,
    /// Whether the ground may hide anything.
    is_occluding: bool,
    /// The picture's shorter side in metres, one metre from the eye or, if it is orthographic, anywhere.
    picture: f64,
    everything: Doubt,
}

impl Lookout<'_> {
    #[inline]
    pub fn has(&self, optimisation: Switch) -> bool {
        self.selection.settings.optimisations.has(optimisation)
    }

    #[inline]
    pub fn patch_box(&self, patch: &Run) -> Box3 {
        Box3::from_relative(patch.aabb, self.origin)
    }

    pub fn cull_objects(&self, list: &mut ObjectList) {
        let unculled = Doubt { frustum: Visibility::Inside, anti_portals: 0, share_squared: 0.0, ..self.everything };
        let doubt = if self.has(OBJECT_CULLING) { self.everything } else { unculled };
        self.scene.tree.gather(self, doubt, self.eye, list);
        list.drawn_from = (self.grain == Grain::Clusters).then_some(self.origin);
    }

    /// Metres from the origin to the nearest of the patches and of `objects`, or less.
    pub fn nearest(&self, objects: &ObjectList) -> f64 {
        let (tree, gap) = (&self.scene.tree, |bounds: Box3| bounds.gap(self.origin).length_squared());
        let ground = self.patches.iter().map(|patch| gap(self.patch_box(patch))).fold(f64::INFINITY, f64::min);
        objects.clusters.iter().fold(ground.sqrt(), |nearest, cluster| match cluster.id {
            _ if gap(cluster.bounds) >= nearest * nearest => nearest,
            ClusterId::Subtree(_) => gap(cluster.bounds).sqrt(),
            ClusterId::Cell(_) => {
                let spheres = objects.slices_of(cluster, tree).flatten().map(|placed| placed.object.sphere);
                spheres.map(|it| (it.centre.distance(self.origin) - it.radius).max(0.0)).fold(nearest, f64::min)
            }
        })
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
        let frustum = self.workspace.sight.classify(&aabb, parent.frustum);
        if frustum == Visibility::Outside
            || self.workspace.sight.is_below_horizon(&aabb)
            || !self.is_in_seen_cube(bounds)
        {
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
        while let Some(umbra) = self.workspace.umbras.get(left.trailing_zeros() as usize) {
            let centre = (centre - self.eye).extend(1.0);
            let slack = centre.abs().element_sum() * f64::from(ROUNDING);
            let is_inside = self.workspace.planes[umbra.clone()].iter().try_fold(true, |is_inside, plane| {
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

    /// The square of the share of the picture that something spans, from the squares of its width and its distance.
    #[inline]
    fn share_squared(&self, width_squared: f64, distance_squared: f64) -> f64 {
        let distance_squared = if self.selection.view.is_orthographic() { 1.0 } else { distance_squared };
        width_squared / (distance_squared * self.picture.powi(2))
    }

    fn looks_small(&self, &Object { sphere, .. }: &Object) -> bool {
        self.share_squared(4.0 * sphere.radius.powi(2), sphere.centre.distance_squared(self.eye))
            < self.shortcuts.object_share.powi(2)
    }

    fn is_unoccluded(&self, &Object { sphere, .. }: &Object, tests_ground: bool, anti_portals: u64) -> bool {
        let is_behind_ground = |bounds: Box3| {
            self.workspace.sight.is_below_horizon(&bounds.relative_to(self.origin)) || !self.is_in_seen_cube(bounds)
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
        if bounds.gap(self.origin).length_squared() > f64::from(most_draw_distance.next_up()).powi(2) {
            return None;
        }
        let doubt = if self.has(OBJECT_CULLING) { self.narrow(bounds, parent)? } else { parent };
        let farthest = (bounds.max - self.origin).max(self.origin - bounds.min);
        let draw_distance = farthest.length_squared() >= f64::from(least_draw_distance).powi(2);
        let share_squared =
            self.share_squared(bounds.min.distance_squared(bounds.max), bounds.gap(self.eye).length_squared());
        let is_short_range = most_draw_distance < self.shortcuts.short_range;
        Some(Doubt { draw_distance, is_short_range, share_squared, ..doubt })
    }

    #[inline]
    fn takes_whole(&self, doubt: Doubt, count: u32) -> bool {
        doubt.share_squared < self.shortcuts.cluster_share.powi(2) && count <= CLUSTER_OBJECTS
    }

    #[inline]
    fn wants_all(&self, doubt: Doubt) -> bool {
        let is_inside = doubt.frustum == Visibility::Inside && self.has(TRI_STATE);
        is_inside
            && doubt.anti_portals == 0
            && !doubt.draw_distance
            && !self.is_occluding
            && self.grain == Grain::Objects
    }

    #[inline]
    fn choose(&self, objects: &[Placed], doubt: Doubt) -> u128 {
        let mut chosen = u128::MAX;
        if doubt.is_short_range {
            return chosen;
        }
        if doubt.draw_distance && self.grain == Grain::Objects {
            chosen = all_passing(objects, |object| object.is_drawn_from(self.origin));
        }
        let frustum = if doubt.share_squared > FRUSTUM_SHARE.powi(2) { doubt.frustum } else { Visibility::Inside };
        for plane in self.workspace.sight.planes(frustum).map(|plane| plane.as_dvec4()) {
            let (normal, offset) = (plane.xyz(), plane.w + plane.w.abs() * f64::from(ROUNDING));
            chosen &=
                all_passing(objects, |it| normal.dot(it.sphere.centre - self.origin) + it.sphere.radius >= -offset);
        }
        let tests_ground = self.is_occluding && doubt.share_squared > GROUND_SHARE.powi(2);
        if tests_ground || doubt.anti_portals != 0 {
            chosen = passing(objects, chosen, |object| {
                self.looks_small(object) || self.is_unoccluded(object, tests_ground, doubt.anti_portals)
            });
        }
        chosen
    }
}
