//! Terrains that come and go leave nothing behind.

use std::alloc::System;
use std::sync::Arc;

use bevy::prelude::*;
use bevy::render::renderer::RenderInstance;
use bevy_escarp::TerrainStats;
use bevy_escarp::prelude::*;
use cap::Cap;

use crate::game::Game;
use crate::ground::{bare, heightmap, hills};

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

/// Of entities in each world, and of each kind of wgpu's objects.
fn counts(game: &Game) -> Vec<usize> {
    let hub = game.render_world().resource::<RenderInstance>().generate_report().unwrap().hub;
    let objects = [hub.buffers, hub.textures, hub.texture_views, hub.samplers, hub.bind_groups, hub.render_pipelines];
    let entities = [game.world(), game.render_world()].map(|world| world.entities().count_spawned() as usize);
    entities.into_iter().chain(objects.map(|it| it.num_kept_from_user)).collect()
}

/// Ten at once, to save frames. One goes before it is ready to draw, and one has Escarp's own light, which is slow.
fn come_and_go(game: &mut Game) {
    let mut tiles = Vec::new();
    let [early, drawn @ ..]: [Entity; 10] = std::array::from_fn(|index| {
        let asset = TerrainAsset::from_heightmap(heightmap(65, hills), bare()).unwrap();
        tiles.push(Arc::downgrade(&asset.terrain().snapshot()));
        let asset = game.add(asset);
        game.spawn((Terrain3d(asset), TerrainSettings { distant_light: index == 1, ..default() }))
    });
    game.step(1);
    game.entity(early).despawn();
    let is_drawn = |world: &World, terrain| world.get::<TerrainStats>(terrain).unwrap().views == 2;
    game.until("they are drawn, with their shadows", |world| drawn.iter().all(|&terrain| is_drawn(world, terrain)));
    drawn.into_iter().for_each(|terrain| game.entity(terrain).despawn());
    game.until("their tiles are freed", |_| tiles.iter().all(|tiles| tiles.strong_count() == 0));
}

#[test]
fn spawning_and_despawning_a_hundred_terrains_leaks_nothing() {
    let mut game = Game::drawing().alone();
    let eye = Transform::from_xyz(32.0, 40.0, 90.0).looking_at(Vec3::new(32.0, 0.0, 32.0), Vec3::Y);
    game.camera(UVec2::splat(64), (eye, Msaa::Off));
    let cascades = bevy::light::CascadeShadowConfigBuilder { num_cascades: 1, ..default() }.build();
    game.spawn((DirectionalLight { shadow_maps_enabled: true, ..default() }, cascades, eye));
    let mut after = |rounds| {
        (0..rounds).for_each(|_| come_and_go(&mut game));
        game.step(5);
        game.wait_for_gpu();
        (counts(&game), HEAP.allocated())
    };
    let ((counts_before, heap_before), (counts_after, heap_after)) = (after(2), after(10));
    println!("{counts_before:?} and {heap_before} bytes, and then {counts_after:?} and {heap_after}");
    assert_eq!(counts_before, counts_after);
    // One terrain's heights alone are 17 kB. The heap levels off only after some 200, having grown by 1 kB for each.
    assert!(heap_after < heap_before + 100 * 4000, "the heap grew from {heap_before} to {heap_after} bytes");
}
