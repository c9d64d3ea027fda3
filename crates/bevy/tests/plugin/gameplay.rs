//! Queries, edits and scattered scenes, with no renderer.

use std::collections::BTreeMap;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_escarp::escarp::material::Layer;
use bevy_escarp::escarp::{ObjectKey, Scatter};
use bevy_escarp::prelude::*;
use bevy_escarp::{Scattered, ScatteredScenes, SceneScatter, TerrainEdited, TerrainError};

use crate::game::{Game, height_at};
use crate::ground::{bare, heightmap, hills, hills_in};

const CORNERS: [Vec3; 2] = [Vec3::new(-64.0, 5.0, -64.0), Vec3::new(1000.0, -30.0, 0.0)];

/// One asset, at both corners.
fn two_of_one() -> (Game, [Entity; 2]) {
    let mut game = Game::server(default(), |_| {});
    let layers = [bare().layers, vec![Layer { colour: Some([0; 3]), opacity: Some(0.0), ..default() }]].concat();
    let asset = game.add(hills_in(TerrainWorld { layers, ..bare() }));
    let terrains = CORNERS.map(|at| game.spawn((Terrain3d(asset.clone()), Transform::from_translation(at))));
    game.step(1);
    (game, terrains)
}

#[test]
fn queries_are_in_world_space_for_each_entity_of_an_asset() {
    let (mut game, entities) = two_of_one();
    let ask = move |terrains: Terrains| {
        let mut rng = fastrand::Rng::with_seed(1);
        for (entity, corner) in entities.into_iter().zip(CORNERS).cycle().take(200) {
            let sample = Vec2::new(rng.u8(1..128).into(), rng.u8(1..128).into());
            let point = corner + Vec3::new(sample.x, hills(sample), sample.y);
            assert!((terrains.height_at(point.xz()).unwrap() - point.y).abs() < 1e-3);
            let slope = [Vec2::X, Vec2::Y].map(|step| hills(sample + step * 0.5) - hills(sample - step * 0.5));
            assert!(
                terrains.normal_at(point.xz()).unwrap().dot(Vec3::new(-slope[0], 1.0, -slope[1]).normalize()) > 0.98
            );
            assert_eq!(terrains.material_at(point.xz()).unwrap()[0].0, 0);

            let down = Ray3d::new(point + Vec3::Y * 50.0, Dir3::NEG_Y);
            let hit = terrains.cast_ray(down, 60.0).unwrap();
            assert!(hit.terrain == entity && hit.point.distance(point) < 1e-3 && (hit.distance - 50.0).abs() < 1e-3);
            assert_eq!(terrains.cast_ray(down, 40.0), None);
        }
        assert_eq!([Vec2::splat(500.0), Vec2::NAN].map(|at| terrains.height_at(at)), [None; 2]);
    };
    game.world_mut().run_system_once(ask).unwrap();

    game.entity(entities[0]).remove::<Terrain3d>();
    game.step(1);
    assert_eq!(height_at(game.world_mut(), Vec2::ZERO), None);
}

fn send(game: &mut Game, edit: EditTerrain) -> TerrainEdited {
    game.world_mut().write_message(edit);
    game.step(1);
    game.world_mut().resource_mut::<Messages<TerrainEdited>>().drain().last().unwrap()
}

#[test]
fn edits_are_messages_that_are_answered_and_can_be_undone() {
    let (mut game, [first, second]) = two_of_one();
    let places = CORNERS.map(|corner| corner.xz() + 80.0);
    let heights = |game: &mut Game| Vec2::from(places.map(|at| height_at(game.world_mut(), at).unwrap()));
    let (before, brush) = (heights(&mut game), Brush::circle(places[1].as_dvec2(), 5.0));

    assert!(send(&mut game, EditTerrain::new(second, Edit::Lower(brush, 2.0))).result.unwrap().samples > 50);
    assert!(heights(&mut game).abs_diff_eq(before - 2.0, 0.01));
    send(&mut game, EditTerrain::undo(first));
    assert_eq!(heights(&mut game), before);
    send(&mut game, EditTerrain::redo(first));
    assert!(heights(&mut game).abs_diff_eq(before - 2.0, 0.01));
    send(&mut game, EditTerrain::new(second, Edit::Paint(brush, 1)));
    let material = game.world_mut().run_system_once(move |terrains: Terrains| terrains.material_at(places[0]));
    assert_eq!(material.unwrap().unwrap()[0].0, 1);

    let refused = send(&mut game, EditTerrain::new(second, Edit::Raise(brush, f32::NAN)));
    assert!(matches!(refused.result, Err(TerrainError::Escarp(_))));
    let nothing = game.spawn(());
    assert!(matches!(send(&mut game, EditTerrain::undo(nothing)).result, Err(TerrainError::NotLoaded(_))));
}

fn scattered(game: &mut Game) -> BTreeMap<ObjectKey, (Entity, Vec3)> {
    game.step(4);
    let mut query = game.world_mut().query::<(Entity, &Scattered, &GlobalTransform)>();
    query.iter(game.world()).map(|(entity, scattered, at)| (scattered.key, (entity, at.translation()))).collect()
}

#[test]
fn scenes_are_scattered_round_the_camera_and_follow_edits() {
    let (mut game, [_, terrain]) = two_of_one();
    let rule = SceneScatter { scenes: vec![default(); 2], rule: Scatter { density: 200.0, ..default() } };
    game.entity(terrain).insert(ScatteredScenes { rules: vec![rule], radius: 200.0 });
    let camera = game.spawn((Camera3d::default(), Transform::from_translation(CORNERS[1])));
    let all = scattered(&mut game);
    let hectares = 1.28 * 1.28;
    assert!((all.len() as f32 / hectares - 200.0).abs() < 30.0, "{}", all.len());
    let is_grounded = |game: &mut Game, at: Vec3| (height_at(game.world_mut(), at.xz()).unwrap() - at.y).abs() < 0.01;
    assert!(all.values().all(|&(_, at)| is_grounded(&mut game, at)));

    let [(&felled, _), (&raised, &(entity, at))] = [0, 100].map(|index| all.iter().nth(index).unwrap());
    send(&mut game, EditTerrain::new(terrain, Edit::RemoveObject(felled))).result.unwrap();
    send(&mut game, EditTerrain::new(terrain, Edit::Raise(Brush::circle(at.xz().as_dvec2(), 4.0), 1.0)));
    let edited = scattered(&mut game);
    assert!(edited.len() == all.len() - 1 && !edited.contains_key(&felled));
    assert!(edited[&raised].0 == entity && (edited[&raised].1.y - at.y - 1.0).abs() < 0.01);

    game.entity(entity).despawn();
    send(&mut game, EditTerrain::undo(terrain));
    game.entity(camera).insert(Transform::from_translation(CORNERS[1] - Vec3::X * 150.0));
    let near = scattered(&mut game);
    assert!(near.len() > 50 && near.iter().all(|(key, (_, at))| at.x < CORNERS[1].x + 96.0 && all.contains_key(key)));
    game.entity(terrain).remove::<ScatteredScenes>();
    assert!(scattered(&mut game).is_empty());
}

#[test]
fn steady_digging_neither_holds_scenes_back_nor_resets_one_that_the_game_has_moved() {
    let (mut game, [_, terrain]) = two_of_one();
    let rule = SceneScatter { scenes: vec![default()], rule: Scatter { density: 200.0, ..default() } };
    let wide = game.add(TerrainAsset::from_heightmap(heightmap(257, |_| 0.0), bare()).unwrap());
    game.entity(terrain).insert((Terrain3d(wide), ScatteredScenes { rules: vec![rule], radius: 400.0 }));
    game.spawn((Camera3d::default(), Transform::from_translation(CORNERS[1])));
    let dig = || EditTerrain::new(terrain, Edit::Lower(Brush::circle(CORNERS[1].xz().as_dvec2(), 1.5), 0.01));
    (0..8).for_each(|_| _ = send(&mut game, dig()).result.unwrap());
    let while_digging = game.world_mut().query::<&Scattered>().iter(game.world()).count();
    let all = scattered(&mut game);
    assert!(all.len() > 1000 && while_digging == all.len(), "{while_digging} of {}", all.len());

    let (key, &(entity, at)) = all.iter().find(|(_, (_, at))| at.distance(CORNERS[1]) > 50.0).unwrap();
    game.entity(entity).get_mut::<Transform>().unwrap().translation.y += 3.0;
    send(&mut game, dig());
    assert!(scattered(&mut game)[key].1.abs_diff_eq(at + 3.0 * Vec3::Y, 1e-3));
}
