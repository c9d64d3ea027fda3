//! The collision patches that are in a rapier world.

use std::collections::BTreeMap;

use escarp_tiles::{Area, CollisionId, CollisionPatch};
use glam::{DVec3, UVec2, Vec3};
use rapier3d::parry::query::{ShapeCastOptions, cast_shapes};
use rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, PhysicsWorld, Pose, RigidBodyHandle, SharedShape, TriMeshFlags,
};

use super::{footprint, parts};
use crate::Queries;

/// A patch that no body has needed for this many updates is dropped.
pub(super) const SPARE_UPDATES: u64 = 60;

#[derive(Default)]
pub(super) struct Colliders {
    /// By column and row.
    patches: BTreeMap<[u32; 2], Built>,
    /// The terrain's position and revision, and how many updates there have been.
    position: DVec3,
    revision: u64,
    updates: u64,
}

struct Built {
    /// In the terrain's own space.
    patch: CollisionPatch,
    /// `None` if it is all hole.
    handle: Option<ColliderHandle>,
    /// The latest revision that it is known to be right for.
    revision: u64,
    needed_at: u64,
}

impl Colliders {
    pub fn handles(&self) -> impl Iterator<Item = ColliderHandle> {
        self.patches.values().filter_map(|built| built.handle)
    }

    /// Starts an update, and follows the terrain if it has moved.
    pub fn begin(&mut self, queries: &Queries, world: &mut PhysicsWorld) {
        (self.revision, self.updates) = (queries.revision(), self.updates + 1);
        if std::mem::replace(&mut self.position, queries.position) != queries.position {
            self.patches.values().for_each(|built| built.place(queries.position, world));
        }
    }

    /// The patches that edits have changed, as they are now.
    pub fn changes(&mut self, queries: &Queries) -> Vec<(CollisionId, CollisionPatch)> {
        let mut changes = Vec::new();
        for (&at, built) in self.patches.iter_mut().filter(|(_, built)| built.revision != self.revision) {
            let id = CollisionId(UVec2::from(at));
            match queries.has_changed(id, built.revision).then(|| queries.pyramid.collision_patch(id)) {
                Some(Ok(patch)) if patch != built.patch => changes.push((id, patch)),
                Some(Err(_)) => {}
                _ => built.revision = self.revision,
            }
        }
        changes
    }

    /// Makes sure of a patch, and says whether it is there and up to date.
    pub fn keep(
        &mut self,
        id: CollisionId,
        queries: &Queries,
        like: &ColliderBuilder,
        world: &mut PhysicsWorld,
    ) -> bool {
        if let Some(built) = self.patches.get_mut(&id.0.to_array()) {
            built.needed_at = self.updates;
            return built.revision == self.revision;
        }
        queries.pyramid.collision_patch(id).map(|patch| self.put(id, patch, like, world)).is_ok()
    }

    /// Adds or replaces a patch.
    pub fn put(&mut self, id: CollisionId, patch: CollisionPatch, like: &ColliderBuilder, world: &mut PhysicsWorld) {
        let old = self.patches.remove(&id.0.to_array());
        // Rapier's heightfield would be smaller, but it treats a patch's rim as a cliff, which bodies bump on.
        let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
        let shape = SharedShape::trimesh_with_flags(patch.vertices(), patch.triangles(), flags).ok();
        // A new collider, since the old one's contacts remember its triangles.
        let handle = shape.map(|shape| world.insert_collider(ColliderBuilder { shape, ..like.clone() }, None));
        let needed_at = old.as_ref().map_or(self.updates, |old| old.needed_at);
        old.and_then(|old| world.remove_collider(old.handle?));
        let built = Built { patch, handle, revision: self.revision, needed_at };
        built.place(self.position, world);
        self.patches.insert(id.0.to_array(), built);
    }

    pub fn drop_unused(&mut self, world: &mut PhysicsWorld) {
        let unused = self.patches.extract_if(.., |_, built| built.needed_at + SPARE_UPDATES < self.updates);
        unused.filter_map(|(_, built)| built.handle).for_each(|handle| drop(world.remove_collider(handle)));
    }

    /// How far a body would have to rise to rest on the colliders, which is negative if it is in the air. `None` if
    /// there are none over or under it.
    pub fn depth_of(&self, body: RigidBodyHandle, queries: &Queries, world: &PhysicsWorld) -> Option<f32> {
        let mut deepest = None;
        for (part, pose) in parts(&world.bodies[body], world) {
            let bounds = part.shape().compute_aabb(&pose);
            let patches = footprint(queries, bounds, 0.0).map(|area| queries.pyramid.layout().collision_patches(area));
            let handles =
                patches.into_iter().flat_map(Area::iter).filter_map(|at| self.patches.get(&at.to_array())?.handle);
            for ground in handles.filter_map(|handle| world.colliders.get(handle)) {
                let rise = ground.compute_aabb().maxs.y - bounds.mins.y + 1.0;
                let over = Pose { translation: pose.translation + Vec3::Y * rise, ..pose };
                let (at, options) = (ground.position(), ShapeCastOptions::default());
                if let Ok(Some(hit)) =
                    cast_shapes(at, Vec3::ZERO, ground.shape(), &over, Vec3::NEG_Y, part.shape(), options)
                {
                    deepest = Some(f32::max(rise - hit.time_of_impact, deepest.unwrap_or(f32::MIN)));
                }
            }
        }
        deepest
    }
}

impl Built {
    fn place(&self, position: DVec3, world: &mut PhysicsWorld) {
        if let Some(handle) = self.handle {
            place(handle, Pose::from_translation((self.patch.corner + position).as_vec3()), world);
        }
    }
}

pub(super) fn place(handle: ColliderHandle, pose: Pose, world: &mut PhysicsWorld) {
    let Some(collider) = world.colliders.get_mut(handle) else { return };
    collider.set_position(pose);
    // Or rays and character controllers would not find it until after the next step.
    world.broad_phase.set_aabb(&world.integration_parameters, handle, collider.compute_aabb());
}
