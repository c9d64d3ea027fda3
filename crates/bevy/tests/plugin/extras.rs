//! Images as layers, plants, debug views, diagnostics and picking.

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass};
use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy_escarp::escarp::material::{Generated, Layer};
use bevy_escarp::escarp::{DebugView, Scatter};
use bevy_escarp::prelude::*;
use bevy_escarp::{LayerImage, LayerImages, ScatteredScenes, SceneScatter, TerrainDiagnosticsPlugin, TerrainStats};

use crate::game::{Game, SIZE};
use crate::ground::{bare, clay, heightmap, hills_in, solid};

fn above() -> Transform {
    Transform::from_xyz(90.0, 12.0, 80.0).looking_at(Vec3::new(88.0, 0.0, 72.0), Vec3::Y)
}

fn noon() -> impl Bundle {
    (DirectionalLight::default(), Transform::default().looking_to(Vec3::NEG_Y, Vec3::X))
}

#[test]
fn a_layer_takes_a_bevy_image_and_follows_it() {
    let mut game = Game::drawing();
    let sand = Layer { texture: Some(Generated::Sand.into()), ..default() };
    let asset = game.add(hills_in(TerrainWorld { layers: vec![sand], ..bare() }));
    let image = game.world().resource::<Assets<Image>>().reserve_handle();
    let layer = LayerImage { base_color: image.clone(), ..default() };
    let terrain = game.spawn((Terrain3d(asset), LayerImages(vec![layer.clone()])));
    let camera = game.camera(SIZE, (above(), Msaa::Off));
    game.spawn(noon());
    game.step(5);
    assert_eq!(game.picture(camera).covered(), 0.0);

    for (channel, colour) in [[200, 20, 20], [20, 200, 20]].into_iter().enumerate() {
        game.world_mut().resource_mut::<Assets<Image>>().insert(&image, solid(colour)).unwrap();
        let picture = game.settled(camera);
        assert!(picture.share(|pixel| pixel[channel] > 1.5 * pixel[1 - channel]) > 0.99, "{colour:?}");
    }
    game.entity(terrain).insert(LayerImages(vec![LayerImage { layer: 4, ..layer }]));
    let error = |world: &mut World| world.get::<TerrainStats>(terrain).unwrap().error.clone();
    game.until("it is refused", |world| error(world).is_some_and(|error| error.contains("layer 4")));
}

#[test]
fn trees_and_grass_are_drawn_in_each_kind_of_pass_and_trees_shade_a_mesh() {
    let mut game = Game::drawing();
    let text = "version = 1\nwater-level = 'none'\nlayer = [{ colour = [90, 90, 90] }]\ngrass = [{ layer = 0, colour = [255, 0, 0] }]
        object = [{ model = 'spruce', at = [256, 480] }]
        scatter = [{ model = 'spruce', density = 150, area = [[0, 0], [512, 300]] }]";
    let world = TerrainWorld::parse(text, "plants.toml".as_ref()).unwrap();
    let asset = game.add(TerrainAsset::from_heightmap(heightmap(513, |_| 0.0), world).unwrap());
    let terrain = game.spawn(Terrain3d(asset));
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    game.spawn((sun, Transform::default().looking_to(Vec3::new(0.0, -0.4, 1.0), Vec3::Y)));
    let (slab, material) = (game.add::<Mesh>(Cuboid::new(1.0, 0.1, 1.0)), game.add::<StandardMaterial>(clay()));
    game.spawn((Mesh3d(slab), MeshMaterial3d(material), Transform::from_xyz(256.0, 0.8, 497.0)));
    let eye = Transform::from_xyz(256.0, 2.0, 503.0).looking_at(Vec3::new(256.0, 0.85, 497.0), Vec3::Y);

    let forward = game.camera(SIZE, (eye, Msaa::Off, TemporalAntiAliasing::default()));
    let deferred = game.camera(SIZE, (eye, Msaa::Off, DepthPrepass, DeferredPrepass));
    game.settle();
    for (name, camera) in [("plants", forward), ("plants-deferred", deferred)] {
        let picture = game.picture(camera);
        picture.save(name);
        let [blades, needles] = [picture.share(|it| it.x > 1.5 * it.y), picture.share(|it| it.y > 1.1 * it.x)];
        assert!(blades > 0.01 && needles > 0.03, "{name}: {blades} and {needles}");
    }
    let on_slab = |game: &Game| game.picture(deferred).at(SIZE.as_vec2() / 2.0).element_sum();
    let shaded = on_slab(&game);
    game.entity(forward).despawn();
    game.entity(terrain).insert(TerrainSettings { objects: false, ..default() });
    assert_eq!(game.settled(deferred).share(|it| it.x > 1.5 * it.y || it.y > 1.1 * it.x + 4.0), 0.0);
    assert!(on_slab(&game) > 1.5 * shaded, "{} and {shaded}", on_slab(&game));
}

#[test]
fn debug_views_draw_and_diagnostics_count() {
    let mut game = Game::drawing_with(|plugins| plugins.add(TerrainDiagnosticsPlugin));
    let asset = game.add(TerrainAsset::from_heightmap(heightmap(33, |at| (at.x * at.y).sin()), bare()).unwrap());
    let exact = TerrainSettings { pixel_error: 0.0, ..default() };
    let terrain = game.spawn((Terrain3d(asset), exact));
    let camera =
        game.camera(SIZE, (Transform::from_xyz(16.0, 50.0, 16.0).looking_to(Vec3::NEG_Y, Vec3::X), DepthPrepass));
    game.spawn(noon());
    let usual = game.settled(camera);
    let value = |path| game.world().resource::<DiagnosticsStore>().get(&path).unwrap().value().unwrap();
    assert_eq!(value(TerrainDiagnosticsPlugin::TRIANGLES), 2.0 * 32.0 * 32.0);
    assert!(value(TerrainDiagnosticsPlugin::DRAW_CALLS) >= 1.0 && value(TerrainDiagnosticsPlugin::GPU_MEMORY) > 0.0);

    let mut before = usual.clone();
    for view in [DebugView::Wireframe, DebugView::Lod, DebugView::Overdraw, DebugView::Bounds] {
        game.entity(terrain).insert(TerrainSettings { debug_view: Some(view), ..exact });
        let picture = game.settled(camera);
        picture.save(view.name());
        assert!(picture.difference(&before) > 0.05 && (picture.covered() - usual.covered()).abs() < 0.1, "{view:?}");
        before = picture;
    }
    game.entity(terrain).insert(exact);
    assert!(game.settled(camera) == usual);
}

#[cfg(feature = "picking")]
#[test]
fn a_pointer_hits_the_ground_that_its_camera_sees() {
    use bevy::camera::RenderTarget;
    use bevy::picking::hover::HoverMap;
    use bevy::picking::pointer::{Location, PointerId, PointerLocation};

    let mut game = Game::drawing();
    let asset = game.add(TerrainAsset::from_heightmap(heightmap(129, |_| 0.0), bare()).unwrap());
    let (terrain, camera) = (game.spawn(Terrain3d(asset)), game.camera(SIZE, above()));
    let target = game.entity(camera).get::<RenderTarget>().unwrap().normalize(None).unwrap();
    // Bevy casts no rays without one.
    game.spawn(bevy::window::PrimaryWindow);
    let pointer = PointerId::Touch(1);
    game.spawn((pointer, PointerLocation::new(Location { target, position: SIZE.as_vec2() / 2.0 })));
    let hit = |game: &mut Game| {
        game.step(3);
        game.world().resource::<HoverMap>().get(&pointer)?.get(&terrain)?.position
    };
    assert!(hit(&mut game).unwrap().distance(Vec3::new(88.0, 0.0, 72.0)) < 0.01);
    game.entity(terrain).insert(Visibility::Hidden);
    assert_eq!(hit(&mut game), None);
}

#[test]
fn the_walkers_world_loads_and_its_gltf_figure_can_be_scattered() {
    let mut game = Game::drawing();
    let figure = game.asset_server().load(GltfAssetLabel::Scene(0).from_asset("walker.gltf"));
    let rule = SceneScatter { scenes: vec![figure], rule: Scatter { density: 50.0, ..default() } };
    let glade = Terrain3d(game.asset_server().load("glade.toml"));
    game.spawn((glade, Visibility::Hidden, ScatteredScenes { rules: vec![rule], radius: 40.0 }));
    game.camera(SIZE, Transform::from_xyz(190.0, 50.0, 215.0));
    game.until("a figure has its meshes", |world| world.query::<&Mesh3d>().iter(world).next().is_some());
}

#[test]
fn every_kind_of_tree_is_drawn_beside_bevys_meshes_as_without_them() {
    let mut game = Game::drawing();
    let text = "version = 1\nwater-level = 'none'\nlayer = [{ colour = [90, 90, 90] }]
        scatter = [{ model = ['spruce', 'beech', 'pine', 'birch'], density = 80 }]";
    let world = TerrainWorld::parse(text, "wood.toml".as_ref()).unwrap();
    let asset = game.add(TerrainAsset::from_heightmap(heightmap(65, |_| 0.0), world).unwrap());
    game.spawn((Terrain3d(asset), TerrainSettings { distant_light: false, ..default() }));
    game.spawn(noon());
    let eye = Transform::from_xyz(32.0, 20.0, 90.0).looking_at(Vec3::new(32.0, 5.0, 32.0), Vec3::Y);
    let camera = game.camera(SIZE, (eye, Msaa::Off));
    let alone = game.settled(camera);
    assert!(alone.share(|it| it.y > 1.1 * it.x) > 0.1);

    let (speck, material) = (game.add::<Mesh>(Cuboid::from_length(0.1)), game.add::<StandardMaterial>(clay()));
    game.spawn((Mesh3d(speck), MeshMaterial3d(material), Transform::from_xyz(32.0, 5.0, 32.0)));
    game.settled(camera).assert_looks_like(&alone, 0.04, "beside-meshes");
}
