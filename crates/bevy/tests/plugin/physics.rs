//! The same trials for each physics engine.

use bevy::prelude::*;
use bevy_escarp::escarp::Terrain;
use bevy_escarp::prelude::*;
use bevy_escarp::{TerrainCollider, WaitingForGround};

use crate::game::{Game, height_at};
use crate::ground::{bare, heightmap};

const RADIUS: f32 = 0.5;
const CORNER: Vec3 = Vec3::new(100.0, 7.0, -40.0);

struct Engine {
    plugins: fn(&mut App),
    ball: fn(&mut EntityWorldMut),
    disable: fn(&mut EntityWorldMut),
}

impl Engine {
    fn drop_ball(&self, game: &mut Game, at: Vec3) -> Entity {
        let ball = game.spawn((
            NeedsGround::default(),
            Transform::from_translation(at),
            GlobalTransform::from_translation(at),
        ));
        (self.ball)(&mut game.entity(ball));
        ball
    }
}

/// From a ball's underside down to the ground.
fn clearance(game: &mut Game, ball: Entity) -> f32 {
    let at = game.entity(ball).get::<Transform>().unwrap().translation;
    at.y - RADIUS - height_at(game.world_mut(), at.xz()).unwrap()
}

fn colliders(game: &mut Game) -> usize {
    game.world_mut().query::<&TerrainCollider>().iter(game.world()).count()
}

fn a_ball_rests_on_the_ground_through_edits_and_falls_through_a_hole(engine: &Engine) {
    let mut game = Game::server(default(), engine.plugins);
    let asset = game.add(TerrainAsset::from_heightmap(heightmap(257, |_| 3.0), bare()).unwrap());
    let terrain = game.spawn((Terrain3d(asset), Transform::from_translation(CORNER)));
    let at = CORNER + Vec3::new(100.3, 5.0, 100.6);
    let (ball, brush) = (engine.drop_ball(&mut game, at), Brush::circle(at.xz().as_dvec2(), 4.0));
    // Each wait is long enough for it to fall asleep.
    for edit in [None, Some(Edit::Lower(brush, 1.0)), Some(Edit::Raise(brush, 5.0))] {
        edit.into_iter().for_each(|edit| _ = game.world_mut().write_message(EditTerrain::new(terrain, edit)));
        game.step(200);
        let clearance = clearance(&mut game, ball);
        assert!(clearance.abs() < 0.05, "{clearance} m after {edit:?}");
    }
    assert!((1..=4).contains(&colliders(&mut game)));

    game.world_mut().write_message(EditTerrain::new(terrain, Edit::Hole(brush, true)));
    game.step(100);
    assert!(game.entity(ball).get::<Transform>().unwrap().translation.y < CORNER.y);
    game.entity(ball).despawn();
    game.step(70);
    assert_eq!(colliders(&mut game), 0);

    engine.drop_ball(&mut game, at + Vec3::X * 50.0);
    game.step(2);
    assert!(colliders(&mut game) > 0);
    game.entity(terrain).despawn();
    game.step(1);
    assert_eq!(colliders(&mut game), 0);
}

fn a_ball_waits_for_its_ground_to_stream_in(engine: &Engine) {
    let folder = tempfile::tempdir().unwrap();
    let original = Terrain::open(crate::assets::bake(folder.path())).unwrap();
    let ground = original.wait_for(|queries| queries.height_at(700.0, 900.0)).unwrap().unwrap() as f32;
    let assets = AssetPlugin { file_path: folder.path().to_str().unwrap().into(), ..default() };
    let mut game = Game::server(assets, engine.plugins);
    let handle = game.asset_server().load("land.escarp");
    game.spawn(Terrain3d(handle));
    let ball = engine.drop_ball(&mut game, Vec3::new(700.0, ground + 1.0, 900.0));
    let parked_at = Vec3::new(705.0, ground + 50.0, 900.0);
    let parked = engine.drop_ball(&mut game, parked_at);
    (engine.disable)(&mut game.entity(parked));
    game.step(1);
    assert!(game.entity(ball).contains::<WaitingForGround>());
    game.until("it has ground", |world| !world.entity(ball).contains::<WaitingForGround>());
    assert!((clearance(&mut game, ball) - RADIUS).abs() < 0.05);
    game.step(60);
    let clearance = clearance(&mut game, ball);
    assert!((-0.05..0.3).contains(&clearance), "{clearance} m");
    assert_eq!(game.entity(parked).get::<Transform>().unwrap().translation, parked_at);
}

macro_rules! trials {
    () => {
        #[test]
        fn a_ball_rests_on_the_ground_through_edits_and_falls_through_a_hole() {
            super::a_ball_rests_on_the_ground_through_edits_and_falls_through_a_hole(&ENGINE);
        }

        #[test]
        fn a_ball_waits_for_its_ground_to_stream_in() {
            super::a_ball_waits_for_its_ground_to_stream_in(&ENGINE);
        }
    };
}

#[cfg(feature = "avian")]
mod avian {
    use avian3d::prelude::*;

    const ENGINE: super::Engine = super::Engine {
        plugins: |app| _ = app.add_plugins((PhysicsPlugins::default(), bevy_escarp::AvianGroundPlugin)),
        ball: |ball| _ = ball.insert((RigidBody::Dynamic, Collider::sphere(super::RADIUS))),
        disable: |ball| _ = ball.insert(RigidBodyDisabled),
    };
    trials!();
}

#[cfg(feature = "rapier")]
mod rapier {
    use bevy_rapier3d::prelude::*;

    const ENGINE: super::Engine = super::Engine {
        plugins: |app| {
            _ = app.add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), bevy_escarp::RapierGroundPlugin))
        },
        ball: |ball| _ = ball.insert((RigidBody::Dynamic, Collider::ball(super::RADIUS))),
        disable: |ball| _ = ball.insert(RigidBodyDisabled),
    };
    trials!();
}
