//! Everything that stands on a terrain.

use std::sync::Arc;

use escarp_tiles::Layout;
use glam::{DVec2, DVec3, Vec3Swizzles};
use slotmap::SlotMap;

use crate::cluster::all_passing;
use crate::node::Contents;
use crate::shape::check_position;
use crate::tree::Tree;
use crate::walk::Filter;
use crate::{AntiPortal, Box3, Cubes, Error, Light, Object, ObjectList, Placed, Sphere, Trigger};

slotmap::new_key_type! {
    /// Names an object in a scene.
    pub struct ObjectId;
    /// Names a light in a scene.
    pub struct LightId;
    /// Names an anti-portal in a scene.
    pub struct AntiPortalId;
    /// Names a trigger in a scene.
    pub struct TriggerId;
}

/// Objects, lights and what hides them.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) tree: Tree,
    pub(crate) lights: SlotMap<LightId, Light>,
    pub(crate) anti_portals: SlotMap<AntiPortalId, AntiPortal>,
    pub(crate) triggers: SlotMap<TriggerId, Trigger>,
    cubes: Option<Arc<Cubes>>,
    pub(crate) has_steady_shadows: bool,
}

impl Scene {
    /// An empty one, whose regions line up with the nodes of a terrain that has its corner at `offset`. Things may
    /// stand off the map, and culling stays right if the terrain is later moved.
    pub fn new(layout: &Layout, offset: DVec3) -> Result<Self, Error> {
        let (lights, anti_portals, triggers, cubes, has_steady_shadows) = Default::default();
        let tree = Tree::new(layout, check_position(offset)?.xz());
        Ok(Self { tree, lights, anti_portals, triggers, cubes, has_steady_shadows })
    }

    /// Makes lights' shadow maps outlast the eye's moves, for a renderer that keeps them. A light then gets all its
    /// faces whole, the ground is only its [`slopes`](crate::ShadowFace::slopes), and objects with
    /// a draw distance under 80 m cast nothing.
    pub fn set_steady_shadows(&mut self, are_steady: bool) {
        self.has_steady_shadows = are_steady;
    }

    /// Sets the terrain's precomputed visibility, which then culls patches, objects and lights too.
    #[doc(alias("pvs", "potentially visible set"))]
    pub fn set_cubes(&mut self, cubes: Option<Arc<Cubes>>) {
        self.cubes = cubes;
    }

    /// What [`Self::set_cubes`] was given.
    pub fn cubes(&self) -> Option<&Arc<Cubes>> {
        self.cubes.as_ref()
    }

    /// Adds an object.
    pub fn add_object(&mut self, object: Object) -> Result<ObjectId, Error> {
        object.sphere.checked()?;
        match object.draw_distance {
            0.0.. => Ok(self.tree.insert(object)),
            distance => Err(Error::DrawDistance(distance)),
        }
    }

    /// Gives an object a new sphere. Call it too when one turns or changes shape in place, to renew its shadows.
    #[inline]
    pub fn move_object(&mut self, id: ObjectId, sphere: Sphere) -> Result<(), Error> {
        self.tree.move_to(id, sphere.checked()?, true).ok_or(Error::Removed)
    }

    /// The same for one that is not expected to move again, as when the ground under it has changed.
    #[doc(hidden)]
    pub fn reseat_object(&mut self, id: ObjectId, sphere: Sphere) -> Result<(), Error> {
        self.tree.move_to(id, sphere.checked()?, false).ok_or(Error::Removed)
    }

    /// Takes an object out.
    pub fn remove_object(&mut self, id: ObjectId) -> Option<Object> {
        self.tree.remove(id)
    }

    /// An object, unless it has been removed.
    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.tree.get(id)
    }

    /// How many objects there are.
    pub fn object_count(&self) -> usize {
        self.tree.len()
    }

    /// Replaces the contents of `list` with the objects whose spheres touch `bounds`.
    pub fn objects_in(&self, bounds: Box3, list: &mut ObjectList) {
        match bounds.checked() {
            Ok(bounds) => self.tree.gather(&bounds, true, DVec3::ZERO, list),
            Err(_) => list.clear(),
        }
    }

    /// The region that `point` is in: the smallest square of the terrain's lattice that is at least `side` metres
    /// wide, at every height.
    #[doc(hidden)]
    pub fn region(&self, point: DVec3, side: f64) -> Result<Box3, Error> {
        Sphere { centre: point, radius: side }.checked()?;
        let [min, max] = self.tree.region(point, side);
        let at = |corner: DVec2, height| DVec3::new(corner.x, height, corner.y);
        Ok(Box3 { min: at(min, f64::NEG_INFINITY), max: at(max, f64::INFINITY) })
    }

    /// Replaces the contents of `list` with the objects that touch that [region](Self::region) or the eight around
    /// it. They include all within `side` metres of `point`.
    pub fn objects_around(&self, point: DVec3, side: f64, list: &mut ObjectList) {
        let with_neighbours = |Box3 { min, max }| Box3 { min: min - (max - min), max: max + (max - min) };
        self.objects_in(self.region(point, side).map_or(Box3::EMPTY, with_neighbours), list);
    }

    /// Adds a light.
    pub fn add_light(&mut self, light: Light) -> Result<LightId, Error> {
        Ok(self.lights.insert(light.checked()?))
    }

    /// Moves or changes a light.
    pub fn set_light(&mut self, id: LightId, light: Light) -> Result<(), Error> {
        *self.lights.get_mut(id).ok_or(Error::Removed)? = light.checked()?;
        Ok(())
    }

    /// Takes a light out.
    pub fn remove_light(&mut self, id: LightId) -> Option<Light> {
        self.lights.remove(id)
    }

    /// A light, unless it has been removed.
    pub fn light(&self, id: LightId) -> Option<&Light> {
        self.lights.get(id)
    }

    /// Every light.
    pub fn lights(&self) -> impl Iterator<Item = (LightId, &Light)> {
        self.lights.iter()
    }

    /// Adds an anti-portal.
    pub fn add_anti_portal(&mut self, anti_portal: AntiPortal) -> AntiPortalId {
        self.anti_portals.insert(anti_portal)
    }

    /// Takes an anti-portal out, as when a gate opens.
    pub fn remove_anti_portal(&mut self, id: AntiPortalId) -> Option<AntiPortal> {
        self.anti_portals.remove(id)
    }

    /// Every anti-portal.
    pub fn anti_portals(&self) -> impl Iterator<Item = (AntiPortalId, &AntiPortal)> {
        self.anti_portals.iter()
    }

    /// Adds a trigger.
    pub fn add_trigger(&mut self, trigger: Trigger) -> Result<TriggerId, Error> {
        trigger.volume.checked()?;
        Ok(self.triggers.insert(trigger))
    }

    /// Takes a trigger out.
    pub fn remove_trigger(&mut self, id: TriggerId) -> Option<Trigger> {
        self.triggers.remove(id)
    }
}

/// Chooses the objects that touch it.
impl Filter for Box3 {
    /// Whether some may not.
    type Doubt = bool;

    fn admit(&self, contents: &Contents, _: bool) -> Option<bool> {
        self.overlap(contents.bounds).map(|_| !self.holds(contents.bounds))
    }

    fn takes_whole(&self, _: bool, _: u32) -> bool {
        false
    }

    fn wants_all(&self, in_doubt: bool) -> bool {
        !in_doubt
    }

    fn choose(&self, objects: &[Placed], _: bool) -> u128 {
        let touches = |it: &Object| self.gap(it.sphere.centre).length_squared() <= it.sphere.radius.powi(2);
        all_passing(objects, touches)
    }
}
