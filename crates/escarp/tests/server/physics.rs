//! Bodies on the ground, in rapier.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use escarp::rapier3d::prelude::*;
use escarp::{Brush, Edit, Ground, Terrain};
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};

use crate::Swells;
use crate::map::{Map, between};

const RADIUS: f32 = 0.25;

struct Game {
    terrain: Terrain,
    world: PhysicsWorld,
    ground: Ground,
}

impl Game {
    fn new(terrain: Terrain) -> Self {
        Self { ground: Ground::new(&terrain), world: PhysicsWorld::new(), terrain }
    }

    fn on_a_plain() -> Self {
        Self::new(Map::from_fn(UVec2::splat(300), DVec2::ONE, |_| 0.0).terrain())
    }

    fn add(&mut self, collider: ColliderBuilder, at: Vec3, velocity: Vec3) -> RigidBodyHandle {
        let (body, _) = self.world.insert(RigidBodyBuilder::dynamic().translation(at).linvel(velocity), collider);
        self.ground.track(body);
        body
    }

    fn ball(&mut self, at: Vec3, velocity: Vec3) -> RigidBodyHandle {
        self.add(ColliderBuilder::ball(RADIUS), at, velocity)
    }

    fn run(&mut self, steps: u32) {
        for _ in 0..steps {
            self.ground.update(&mut self.world).unwrap();
            self.world.step();
        }
    }

    fn place_of(&self, body: RigidBodyHandle) -> Vec3 {
        self.world.bodies[body].translation()
    }

    /// Of the lowest body's centre over the ground.
    fn least_clearance(&self) -> f64 {
        let clearance = |at: DVec3| at.y - self.terrain.wait_for(|it| it.height_at(at.x, at.z)).unwrap().unwrap();
        self.world.bodies.iter().map(|(_, body)| clearance(body.translation().as_dvec3())).fold(f64::MAX, f64::min)
    }

    /// Over the 200 m square from `corner`. A tenth are thrown down faster than a bullet train.
    fn drop_a_thousand_balls(&mut self, corner: DVec2, rng: &mut Rng) {
        for index in 0..1000 {
            let at = (corner + DVec2::new(rng.f64(), rng.f64()) * 200.0).as_vec2();
            let velocity = Vec3::new(rng.f32() - 0.5, if index % 10 == 0 { -30.0 } else { 0.0 }, rng.f32() - 0.5) * 8.0;
            self.ball(Vec3::new(at.x, between(rng, 8.0, 20.0) as f32, at.y), velocity);
        }
    }

    fn edit_at_random(&self, corner: DVec2, rng: &mut Rng) {
        let (centre, radius) = (corner + DVec2::new(rng.f64(), rng.f64()) * 200.0, between(rng, 2.0, 30.0));
        let brush = if rng.bool() { Brush::soft(centre, radius) } else { Brush::circle(centre, radius) };
        self.terrain.edit(&Edit::Raise(brush, between(rng, -6.0, 10.0) as f32)).unwrap();
    }
}

#[test]
fn colliders_agree_with_queries_after_edits_and_moves_too() {
    let mut holes = 0;
    for seed in 0..10 {
        let (map, rng) = (Map::random(seed, 150).with_holes(seed), &mut Rng::with_seed(seed));
        let mut game = Game::new(map.terrain());
        let probe = game.world.insert_body(RigidBodyBuilder::kinematic_position_based());
        game.ground.track(probe);
        for round in 0..60 {
            let at = map.random_point(rng);
            // Rapier is precise only near its origin.
            let position =
                -DVec3::new(at.x, Some(map.height(at)).filter(|it| !it.is_nan()).unwrap_or(0.0), at.y).round();
            game.terrain.set_position(position).unwrap();
            let at = (at + position.xz()).as_vec2();
            game.run(round % 2);
            game.terrain.edit(&Edit::Raise(Brush::soft(at.as_dvec2(), map.cell.x * 5.0), rng.f32())).unwrap();
            game.ground.update(&mut game.world).unwrap();
            let expected = game.terrain.queries().height_at(at.x.into(), at.y.into()).ok();
            let top = expected.unwrap_or(5e3) as f32 + 100.0;
            let ray = Ray::new(Vec3::new(at.x, top, at.y), Vec3::NEG_Y);
            let found = game.world.cast_ray(&ray, 1e5, true, QueryFilter::new()).map(|(_, down)| f64::from(top - down));
            assert!(
                (found.unwrap_or(1e9) - expected.unwrap_or(1e9)).abs() < 0.01,
                "map {seed}: {found:?}, {expected:?}"
            );
            holes += usize::from(found.is_none());
        }
    }
    assert!(holes > 5);
}

#[test]
fn a_thousand_balls_stay_above_ground_that_is_being_edited() {
    let hills = Map::from_fn(UVec2::splat(801), DVec2::ONE, |at| Swells::height(at * 3.0) * 2.0);
    let (mut game, rng, corner) = (Game::new(hills.terrain()), &mut Rng::with_seed(1), DVec2::splat(300.0));
    game.drop_a_thousand_balls(corner, rng);
    for step in 0..400 {
        if step % 4 == 3 {
            game.edit_at_random(corner, rng);
        }
        game.run(1);
        assert!(game.least_clearance() > 0.0, "step {step}");
    }
}

#[test]
fn a_thousand_balls_stay_above_ground_that_is_slow_to_load() {
    for waits in [true, false] {
        let source = Swells { delay: Duration::from_millis(15), ..Swells::default() };
        let (mut game, rng, corner) = (Game::new(source.terrain(32)), &mut Rng::with_seed(2), DVec2::splat(900.0));
        game.drop_a_thousand_balls(corner, rng);
        let runner = game.ball(Vec3::new(3000.0, 5.0, 200.0), Vec3::X * 300.0);
        let (mut steps, mut frozen) = (0, 0);
        while steps < 200 {
            match waits {
                true => game.ground.update(&mut game.world).unwrap(),
                false => game.ground.update_without_waiting(&mut game.world),
            }
            game.world.step();
            *if game.ground.is_frozen(runner) { &mut frozen } else { &mut steps } += 1;
            let places = game.world.bodies.iter().map(|(_, body)| body.translation().as_dvec3());
            assert!(places.into_iter().all(|at| at.y > Swells::height(at.xz())), "step {steps}");
        }
        assert!(game.place_of(runner).x > 3300.0 && (frozen == 0) == waits, "{frozen} steps frozen");
    }
}

#[test]
fn a_body_is_held_still_while_its_ground_cannot_be_had() {
    let source = Swells::default();
    let mut game = Game::new(source.terrain(16));
    source.is_broken.store(true, Relaxed);
    let (start, velocity) = (Vec3::new(500.0, 9.0, 500.0), Vec3::new(1.0, -2.0, 0.0));
    let ball = game.ball(start, velocity);
    assert!(game.ground.update(&mut game.world).is_err());
    game.world.step();
    assert!(game.ground.is_frozen(ball) && game.place_of(ball) == start);

    source.is_broken.store(false, Relaxed);
    let mut is_mended = || {
        std::thread::sleep(Duration::from_millis(20));
        game.ground.update(&mut game.world).is_ok()
    };
    assert!((0..2000).any(|_| is_mended()));
    assert_eq!(game.world.bodies[ball].linvel(), velocity);
    game.run(120);
    assert!((0.0..0.3).contains(&game.least_clearance()));
}

#[test]
fn nothing_bumps_on_the_edges_of_triangles_or_patches() {
    let shapes =
        [ColliderBuilder::ball(0.5), ColliderBuilder::cuboid(0.5, 0.5, 0.5), ColliderBuilder::capsule_x(0.5, 0.5)];
    for (shape, velocity) in shapes.iter().flat_map(|it| [Vec3::X * 20.0, Vec3::new(7.0, 0.0, 9.0)].map(|to| (it, to)))
    {
        let mut game = Game::on_a_plain();
        game.ground.template = ColliderBuilder::default().friction(0.0);
        let body = game.add(shape.clone().friction(0.0), Vec3::new(100.3, 0.5, 100.1), velocity);
        for step in 0..300 {
            game.run(1);
            let (at, now) = (game.place_of(body), game.world.bodies[body].linvel());
            assert!(
                (at.y - 0.5).abs() < 0.01 && (now - velocity).xz().length() < 0.05,
                "{shape:?}, step {step}: {at} {now}"
            );
        }
    }
}

#[test]
fn edits_wake_and_lift_what_is_on_the_ground_but_not_what_is_in_a_cave() {
    let mut game = Game::on_a_plain();
    let floor = ColliderBuilder::cuboid(20.0, 1.0, 20.0).translation(Vec3::new(50.0, -5.0, 50.0));
    game.world.insert_collider(floor, None);
    let (mouth, everything) = (Brush::circle(DVec2::new(56.0, 50.0), 1.0), Brush::circle(DVec2::splat(50.0), 15.0));
    let starts = [Vec3::new(48.0, 1.0, 48.0), Vec3::new(50.0, -3.0, 50.0), Vec3::new(56.0, 1.0, 50.0)];
    let balls = starts.map(|at| game.ball(at, Vec3::ZERO));
    let plank = game.add(ColliderBuilder::cuboid(4.0, 0.1, 0.5), Vec3::new(32.0, 0.2, 50.0), Vec3::ZERO);
    let settles = |game: &mut Game, edit: Edit, heights: [f32; 3]| {
        game.run(300);
        assert!(balls.iter().all(|&ball| game.world.bodies[ball].is_sleeping()));
        game.terrain.edit(&edit).unwrap();
        game.run(120);
        let found = balls.map(|ball| game.place_of(ball).y - RADIUS);
        assert!(Vec3::from(found).abs_diff_eq(heights.into(), 0.02), "{edit:?}: {found:?}");
    };
    settles(&mut game, Edit::Hole(mouth, true), [0.0, -4.0, -4.0]);
    settles(&mut game, Edit::Hole(mouth, false), [0.0, -4.0, -4.0]);
    settles(&mut game, Edit::Lower(everything, 1.0), [-1.0, -4.0, -4.0]);
    game.terrain.edit(&Edit::Raise(everything, 30.0)).unwrap();
    game.ground.update(&mut game.world).unwrap();
    assert!(game.place_of(plank).y > 29.0, "only its end was buried");
    settles(&mut game, Edit::Raise(everything, 0.1), [29.1, -4.0, -4.0]);
}

#[test]
fn a_rolling_ball_does_not_notice_the_origin_move() {
    let slope = Map::from_fn(UVec2::splat(300), DVec2::ONE, |at| 30.0 - at.x * 0.2);
    let [still, moved] = [Vec3::ZERO, Vec3::new(-13.0, -10.0, 7.5)].map(|shift| {
        let mut game = Game::new(slope.terrain());
        let ball = game.ball(Vec3::new(20.0, 26.3, 150.2), Vec3::ZERO);
        for _ in 0..8 {
            game.run(40);
            game.terrain.set_position(game.terrain.position() + shift.as_dvec3()).unwrap();
            let at = game.place_of(ball);
            game.world.bodies[ball].set_translation(at + shift, true);
        }
        game.place_of(ball) - game.terrain.position().as_vec3()
    });
    assert!(still.x > 35.0 && still.distance(moved) < 0.1, "{still}, {moved}");
}

#[test]
fn colliders_that_nobody_needs_are_dropped() {
    let mut game = Game::on_a_plain();
    let balls = [20.0, 200.0].map(|z| game.ball(Vec3::new(5.0, RADIUS, z), Vec3::X * 30.0));
    game.run(600);
    assert!(game.place_of(balls[0]).x > 100.0 && (2..=24).contains(&game.ground.colliders().count()));
    game.world.remove_body(balls[0]);
    game.ground.untrack(balls[1], &mut game.world);
    game.run(70);
    assert_eq!(game.world.colliders.len(), 1);
    game.ball(Vec3::ONE, Vec3::ZERO);
    game.run(1);
    game.ground.remove(&mut game.world);
    assert_eq!(game.world.colliders.len(), 2);
}

#[test]
fn absurd_bodies_get_no_ground() {
    let mut game = Game::new(Swells::default().terrain(16));
    for bad in [f32::NAN, f32::INFINITY, f32::MAX] {
        game.ball(Vec3::splat(bad), Vec3::ZERO);
        game.ball(Vec3::splat(-1e4), Vec3::splat(bad));
    }
    game.ground.track(RigidBodyHandle::invalid());
    game.ground.update(&mut game.world).unwrap();
    let giant = game.add(ColliderBuilder::ball(1e6), Vec3::ZERO, Vec3::ZERO);
    assert!(game.ground.update(&mut game.world).is_err() && game.ground.is_frozen(giant));
    assert_eq!(game.ground.colliders().count(), 0);
}
