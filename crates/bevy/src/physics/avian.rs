//! Colliders for Avian.

use avian3d::parry::math::Pose;
use avian3d::parry::shape::{SharedShape, TriMeshFlags};
use avian3d::prelude::{Collider, RigidBody, RigidBodyDisabled, Sleeping};
use bevy::prelude::*;
use escarp::CollisionPatch;

use super::Engine;

/// Keeps Avian colliders around each body that [`NeedsGround`](super::NeedsGround).
#[derive(Default)]
pub struct AvianGroundPlugin;

impl Plugin for AvianGroundPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(super::plugin::<Self>);
    }
}

impl Engine for AvianGroundPlugin {
    type Collider = Collider;
    type Disabled = RigidBodyDisabled;

    fn ground(patch: &CollisionPatch) -> Option<impl Bundle> {
        // A heightfield would be smaller, but it treats a patch's rim as a cliff, which bodies bump on.
        let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
        let shape = SharedShape::trimesh_with_flags(patch.vertices(), patch.triangles(), flags).ok()?;
        Some((RigidBody::Static, Collider::from(shape)))
    }

    fn bounds(collider: &Collider, rotation: Quat) -> [Vec3; 2] {
        let bounds = collider.shape_scaled().compute_aabb(&Pose::from_rotation(rotation));
        [bounds.mins, bounds.maxs]
    }

    fn wake(mut body: EntityCommands) {
        body.try_remove::<Sleeping>();
    }
}
