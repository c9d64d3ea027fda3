//! A character walks into a cave, and looks out at a ball that has rolled down the hill:
//! `cargo run --release -p escarp --features rapier --example walker`.

#[path = "../common/mod.rs"]
mod common;
mod props;

use escarp::glam::{DVec2, DVec3, Vec3};
use escarp::rapier3d::control::KinematicCharacterController;
use escarp::rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, PhysicsWorld, QueryFilter, RigidBodyBuilder, RigidBodyHandle,
};
use escarp::sections::LandscapeSection;
use escarp::{Brush, Edit, Gpu, Ground, Look, PatchList, Renderer, Terrain, View, World};

fn main() -> common::Outcome {
    let landscape = Some(LandscapeSection { size: 1025, cell_size: 1.0, ..Default::default() });
    let terrain = Terrain::load(&World { landscape, ..Default::default() })?;
    // Rapier works in `f32`, so keep the action near the origin.
    terrain.set_position(-DVec3::new(512.0, terrain.queries().height_at(512.0, 300.0)?, 300.0))?;
    let (mut world, mut ground) = (PhysicsWorld::new(), Ground::new(&terrain));
    dig_cave(&terrain, &mut world)?;

    let start = RigidBodyBuilder::kinematic_position_based().translation(Vec3::new(0.0, 2.0, 14.0));
    let walker = world.insert(start, ColliderBuilder::capsule_y(0.6, 0.3));
    let start = RigidBodyBuilder::dynamic().translation(Vec3::new(1.2, 9.0, -5.0)).angular_damping(1.0);
    let (ball, _) = world.insert(start, ColliderBuilder::ball(0.7));
    ground.track(walker.0);
    ground.track(ball);

    for _ in 0..570 {
        ground.update(&mut world)?;
        walk(&mut world, walker, Vec3::NEG_Z * 2.0);
        world.step();
    }

    let [middle, ball] = [walker.0, ball].map(|body| world.bodies[body].translation().as_dvec3());
    let eye = middle + DVec3::Y * 0.7;
    let queries = terrain.queries();
    assert!(eye.y > 1.0 && eye.y < queries.height_at(eye.x, eye.z)?, "the walker is under the hill, at {eye}");
    let view = View::look_at(eye, eye + DVec3::Z, 1.0, common::SIZE)?;
    let [red, green, ..] = draw(&terrain, &world, &view)?[common::pixel_of(ball, &view).into()].0;
    assert!(queries.line_of_sight(eye, ball)? && red / 2 > green, "the ball, at {ball}, shows through the mouth");
    Ok(())
}

fn walk(world: &mut PhysicsWorld, (body, collider): (RigidBodyHandle, ColliderHandle), velocity: Vec3) {
    let (dt, pose) = (world.integration_parameters.dt, *world.bodies[body].position());
    let obstacles = world.query_pipeline_with_filter(QueryFilter::new().exclude_rigid_body(body));
    let (shape, wanted) = (world.colliders[collider].shape(), (velocity + Vec3::NEG_Y * 3.0) * dt);
    let moved = KinematicCharacterController::default().move_shape(dt, &obstacles, shape, &pose, wanted, drop);
    world.bodies[body].set_next_kinematic_translation(pose.translation + moved.translation);
}

/// A yard, a hill to the north of it, and a hole in the hill's face. The tunnel behind that is the game's own.
fn dig_cave(terrain: &Terrain, world: &mut PhysicsWorld) -> Result<(), escarp::Error> {
    terrain.edit(&Edit::Flatten(Brush { falloff: 80.0, ..Brush::circle(DVec2::ZERO, 35.0) }, 0.0))?;
    terrain.edit(&Edit::Raise(Brush { falloff: 6.0, ..Brush::circle(DVec2::new(0.0, -20.0), 14.0) }, 8.0))?;
    terrain.edit(&Edit::Hole(Brush::rectangle(DVec2::new(-1.0, -2.0), DVec2::new(1.0, -1.0)), true))?;
    let slabs = [
        ([0.0, -0.5, -6.0], [3.0, 0.5, 6.0]),
        ([0.0, 3.6, -6.0], [3.0, 0.6, 6.0]),
        ([-2.4, 1.5, -6.0], [0.5, 1.5, 6.0]),
        ([2.4, 1.5, -6.0], [0.5, 1.5, 6.0]),
        ([0.0, 1.5, -12.0], [3.0, 1.5, 0.5]),
    ];
    for (middle, [x, y, z]) in slabs {
        world.insert_collider(ColliderBuilder::cuboid(x, y, z).translation(middle.into()), None);
    }
    Ok(())
}

fn draw(terrain: &Terrain, world: &PhysicsWorld, view: &View) -> common::Outcome<image::RgbaImage> {
    let screen = common::Screen::new()?;
    let Gpu { device, queue, .. } = &screen.gpu;
    let mut renderer = Renderer::new(device, queue, terrain, screen.targets, Look::default())?;
    let (mut patches, mut encoder) = (PatchList::default(), device.create_command_encoder(&Default::default()));
    terrain.select(view, &mut patches);
    let draw = renderer.prepare(&mut encoder, &patches)?;
    let mut pass = screen.begin_pass(&mut encoder, &[&screen.colour]);
    renderer.render(&mut pass, &draw);
    props::draw(&screen, &mut pass, world, view);
    drop(pass);
    queue.submit([encoder.finish()]);
    screen.save("walker")
}

#[test]
fn it_runs() -> common::Outcome {
    main()
}
