//! Colliders for bevy_rapier.

use bevy::prelude::*;
use bevy_rapier3d::parry::math::Pose;
use bevy_rapier3d::prelude::{Collider, RigidBodyDisabled, Sleeping, TriMeshFlags};
use escarp::CollisionPatch;

use super::Engine;

/// Keeps bevy_rapier colliders around each body that [`NeedsGround`](super::NeedsGround), in the default context.
#[derive(Default)]
pub struct RapierGroundPlugin;

impl Plugin for RapierGroundPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(super::plugin::<Self>);
    }
}

impl Engine for RapierGroundPlugin {
    type Collider = Collider;
    type Disabled = RigidBodyDisabled;

    fn ground(patch: &CollisionPatch) -> Option<impl Bundle> {
        Collider::trimesh_with_flags(patch.vertices(), patch.triangles(), TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED)
            .ok()
    }

    fn bounds(collider: &Collider, rotation: Quat) -> [Vec3; 2] {
        let bounds = collider.raw.compute_aabb(&Pose::from_rotation(rotation));
        [bounds.mins, bounds.maxs]
    }

    /// Rapier itself wakes what touched a collider that is removed. This is for a body that has the component.
    fn wake(mut body: EntityCommands) {
        body.entry::<Sleeping>().and_modify(|mut state| state.sleeping = false);
    }
}
