//! The woodcutter's body: a capsule that rapier's character controller moves over the ground and among the trunks.

use escarp::rapier3d::control::{CharacterCollision, KinematicCharacterController};
use escarp::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, QueryFilter, RigidBodyBuilder, RigidBodyHandle};
use escarp::{Ground, ObjectKey, glam::DVec2, glam::DVec3, glam::Vec3Swizzles};

pub struct Walker {
    physics: PhysicsWorld,
    ground: Ground,
    body: RigidBodyHandle,
    fall_speed: f64,
}

impl Walker {
    pub fn new(mut ground: Ground, feet: DVec3) -> Self {
        let (mut physics, start) = (PhysicsWorld::new(), (feet + DVec3::Y).as_vec3());
        let body = RigidBodyBuilder::kinematic_position_based().translation(start);
        let (body, _) = physics.insert(body, ColliderBuilder::capsule_y(0.5, 0.35));
        ground.track(body);
        Self { physics, ground, body, fall_speed: 0.0 }
    }

    pub fn centre(&self) -> DVec3 {
        self.physics.bodies[self.body].translation().as_dvec3()
    }

    /// Slides past what it only brushes. It stops at an object that it meets head on, and returns that.
    pub fn step(&mut self, velocity: DVec2, seconds: f64) -> Result<Option<ObjectKey>, escarp::Error> {
        self.ground.update(&mut self.physics)?;
        self.fall_speed += 9.8 * seconds;
        let wanted = (DVec3::new(velocity.x, -self.fall_speed, velocity.y) * seconds).as_vec3();
        let (body, controller) = (&self.physics.bodies[self.body], KinematicCharacterController::default());
        let others = self.physics.query_pipeline_with_filter(QueryFilter::new().exclude_rigid_body(self.body));
        let (shape, pose, mut obstacle) = (self.physics.colliders[body.colliders()[0]].shape(), *body.position(), None);
        let moved = controller.move_shape(seconds as f32, &others, shape, &pose, wanted, |it: CharacterCollision| {
            let is_head_on = it.hit.normal1.xz().dot(wanted.xz().normalize_or_zero()) < -0.7;
            obstacle = obstacle.or(self.ground.object_of(it.handle).filter(|_| is_head_on));
        });
        self.fall_speed = if moved.grounded { 0.0 } else { self.fall_speed };
        if obstacle.is_none() {
            self.physics.bodies[self.body].set_next_kinematic_translation(pose.translation + moved.translation);
        }
        self.physics.step();
        Ok(obstacle)
    }
}
