//! The terrain is a Bevy surface: against a plain mesh, ray casts and geometry.

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::visibility::RenderLayers;
use bevy::camera::{Hdr, ScalingMode, Viewport};
use bevy::core_pipeline::prepass::{
    DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass, ViewPrepassTextures,
};
use bevy::ecs::system::RunSystemOnce;
use bevy::light::atmosphere::ScatteringMedium;
use bevy::light::{Atmosphere, CascadeShadowConfigBuilder, ClusteredDecal, NotShadowCaster, NotShadowReceiver};
use bevy::material::OpaqueRendererMethod;
use bevy::pbr::decal::{ForwardDecal, ForwardDecalMaterial};
use bevy::pbr::{AtmosphereSettings, ScreenSpaceAmbientOcclusion};
use bevy::prelude::*;
use bevy_escarp::prelude::*;

use crate::game::{Game, SIZE};
use crate::ground::{bare, clay, heightmap, hills, hills_in, mesh_of};
use crate::picture::Picture;

const CORNER: Vec3 = Vec3::new(-300.0, 20.0, 150.0);
/// From the west, and low enough for the ridge's shadow to reach x = 75.
const SUNLIGHT: Vec3 = Vec3::new(1.0, -0.4, 0.0);

/// The same hills as a terrain and as a mesh, of which one is shown at a time.
struct Twins {
    game: Game,
    terrain: Entity,
    mesh: Entity,
    sun: Entity,
}

impl Twins {
    fn new(method: OpaqueRendererMethod) -> Self {
        let (mut game, at) = (Game::drawing(), Transform::from_translation(CORNER));
        let (asset, mesh) = (game.add(hills_in(bare())), game.add(mesh_of(&heightmap(129, hills))));
        let material = game.add::<StandardMaterial>(StandardMaterial { opaque_render_method: method, ..clay() });
        let terrain = game.spawn((Terrain3d(asset), at, TerrainSettings { distant_light: false, ..default() }));
        let mesh = game.spawn((Mesh3d(mesh), MeshMaterial3d(material), at, Visibility::Hidden));
        let sun = game.spawn((
            DirectionalLight { shadow_maps_enabled: true, ..default() },
            CascadeShadowConfigBuilder {
                num_cascades: 2,
                first_cascade_far_bound: 50.0,
                maximum_distance: 200.0,
                ..default()
            }
            .build(),
            Transform::default().looking_to(SUNLIGHT, Vec3::Y),
        ));
        Self { game, terrain, mesh, sun }
    }

    fn show(&mut self, shown: Entity) {
        for entity in [self.terrain, self.mesh] {
            self.game.entity(entity).insert(if entity == shown { Visibility::Visible } else { Visibility::Hidden });
        }
    }

    /// Returns the terrain's picture.
    #[track_caller]
    fn assert_alike(&mut self, camera: Entity, name: &str) -> Picture {
        self.show(self.mesh);
        let expected = self.game.settled(camera);
        self.show(self.terrain);
        let drawn = self.game.settled(camera);
        assert!(expected.covered() > 0.3, "{name} shows nothing");
        drawn.assert_looks_like(&expected, 0.03, name);
        drawn
    }

    /// Moves the camera or the ground for some `frames`, over the mesh and then over the terrain.
    fn slide(&mut self, camera: Entity, moves_camera: bool, frames: usize) -> [LastFrame; 2] {
        // With the same triangles, only what is made of them can differ.
        self.game.entity(self.terrain).get_mut::<TerrainSettings>().unwrap().pixel_error = 0.0;
        [self.mesh, self.terrain].map(|shown| {
            self.show(shown);
            self.game.entity(camera).insert(overview());
            self.game.entity(shown).insert(Transform::from_translation(CORNER));
            self.game.settle();
            for _ in 0..frames {
                let mover = if moves_camera { camera } else { shown };
                self.game.entity(mover).get_mut::<Transform>().unwrap().translation += Vec3::new(0.35, 0.0, 0.1);
                self.game.step(1);
            }
            let motion = self.game.prepass(camera, ViewPrepassTextures::motion_vectors_view);
            let in_pixels = motion.into_iter().map(|share| share * SIZE.extend(0).as_vec3());
            LastFrame { picture: self.game.picture(camera), motion: in_pixels.collect() }
        })
    }

    fn brightness(&self, camera: Entity, point: Vec3) -> f32 {
        let [lens, at] = [self.game.world().entity(camera); 2];
        let pixel = lens.get::<Camera>().unwrap().world_to_viewport(at.get().unwrap(), point).unwrap();
        self.game.picture(camera).at(pixel).element_sum() / 3.0
    }

    fn cube(&mut self, centre: Vec3) -> Entity {
        let (mesh, material) =
            (self.game.add::<Mesh>(Cuboid::from_length(5.0)), self.game.add::<StandardMaterial>(clay()));
        self.game.spawn((Mesh3d(mesh), MeshMaterial3d(material), Transform::from_translation(centre)))
    }
}

struct LastFrame {
    picture: Picture,
    /// In pixels.
    motion: Vec<Vec3>,
}

/// Leaves out one pixel in fifty, for silhouettes.
#[track_caller]
fn assert_prepasses_agree(drawn: &[Vec3], expected: &[Vec3], tolerance: f32) {
    let telling = expected.iter().filter(|value| value.length() > 5.0 * tolerance).count();
    let wrong =
        drawn.iter().zip(expected).filter(|(drawn, expected)| !drawn.abs_diff_eq(**expected, tolerance)).count();
    println!("prepass: {wrong} of {telling} pixels differ");
    assert!(telling > expected.len() / 3 && wrong < telling / 50, "{wrong} of {telling} pixels differ");
}

fn ground(x: f32, z: f32) -> Vec3 {
    CORNER + Vec3::new(x, hills(Vec2::new(x, z)), z)
}

fn overview() -> Transform {
    Transform::from_translation(CORNER + Vec3::new(85.0, 35.0, 115.0)).looking_at(ground(65.0, 70.0), Vec3::Y)
}

#[test]
fn forward_it_matches_a_plain_mesh_under_each_kind_of_light() {
    let mut twins = Twins::new(OpaqueRendererMethod::Forward);
    let camera = twins.game.camera(SIZE, (overview(), Msaa::Sample4));
    let sunlit = twins.assert_alike(camera, "sun");

    twins.game.entity(twins.sun).insert(DirectionalLight { illuminance: 100.0, ..default() });
    let lamp = PointLight {
        intensity: 4e7,
        range: 60.0,
        color: Color::srgb(1.0, 0.5, 0.2),
        shadow_maps_enabled: true,
        ..default()
    };
    twins.game.spawn((lamp, Transform::from_translation(ground(52.0, 50.0) + Vec3::Y * 7.0)));
    let spot = SpotLight {
        intensity: 2e8,
        range: 90.0,
        color: Color::srgb(0.3, 0.5, 1.0),
        shadow_maps_enabled: true,
        ..default()
    };
    let over_ridge = Transform::from_translation(ground(20.0, 90.0) + Vec3::Y * 24.0);
    twins.game.spawn((spot, over_ridge.looking_at(ground(70.0, 85.0), Vec3::Y)));
    twins.game.entity(camera).insert((DepthPrepass, NormalPrepass, MotionVectorPrepass));
    let lamplit = twins.assert_alike(camera, "lamps");
    assert!(lamplit.difference(&sunlit) > 0.2);
}

#[test]
fn with_prepasses_fog_sky_light_ssao_and_a_decal_it_matches_a_plain_mesh() {
    let mut twins = Twins::new(OpaqueRendererMethod::Forward);
    let mut images = twins.game.world_mut().resource_mut::<Assets<Image>>();
    let sky = EnvironmentMapLight {
        intensity: 1500.0,
        ..EnvironmentMapLight::solid_color(&mut images, Color::srgb(0.3, 0.5, 1.0))
    };
    let fog = DistanceFog {
        color: Color::srgb(0.2, 0.8, 0.2),
        falloff: FogFalloff::Linear { start: 50.0, end: 200.0 },
        ..default()
    };
    let prepasses = (DepthPrepass, NormalPrepass, MotionVectorPrepass, ScreenSpaceAmbientOcclusion::default());
    let camera = twins.game.camera(SIZE, (overview(), Msaa::Off, Hdr, prepasses, sky, fog));
    twins.cube(ground(80.0, 85.0) + Vec3::Y * 2.0);
    // Only an adapter with binding arrays draws this one.
    let red = twins.game.add(crate::ground::solid([255, 0, 0]));
    let over =
        Transform::from_translation(ground(88.0, 75.0)).looking_to(Vec3::NEG_Y, Vec3::X).with_scale(Vec3::splat(12.0));
    twins.game.spawn((ClusteredDecal { base_color_texture: Some(red), ..default() }, over));
    let magenta = twins.game.add(crate::ground::solid([255, 0, 255]));
    let base = StandardMaterial { base_color_texture: Some(magenta), unlit: true, ..default() };
    let stain = twins
        .game
        .add::<ForwardDecalMaterial<_>>(ForwardDecalMaterial::<StandardMaterial> { base, extension: default() });
    let on_ground = Transform::from_translation(ground(70.0, 70.0)).with_scale(Vec3::splat(12.0));
    twins.game.spawn((ForwardDecal, MeshMaterial3d(stain), on_ground));
    let picture = twins.assert_alike(camera, "effects");
    assert!(picture.share(|it| it.x.min(it.z) > 1.3 * it.y) > 0.005, "the forward decal does not show");

    let [expected, drawn] = [twins.mesh, twins.terrain].map(|shown| {
        twins.show(shown);
        twins.game.settle();
        twins.game.prepass(camera, ViewPrepassTextures::normal_view)
    });
    assert_prepasses_agree(&drawn, &expected, 0.03);
}

#[test]
fn in_bevys_atmosphere_it_matches_a_plain_mesh() {
    let mut twins = Twins::new(OpaqueRendererMethod::Forward);
    let air = twins.game.add(ScatteringMedium::earth(32, 32));
    twins.game.spawn(Atmosphere::earth(air));
    twins.game.entity(twins.sun).insert(Transform::default().looking_to(Vec3::new(-1.0, -0.1, 0.0), Vec3::Y));
    let camera = twins.game.camera(SIZE, (overview(), Msaa::Off, AtmosphereSettings::default()));
    twins.assert_alike(camera, "atmosphere");
}

#[test]
fn deferred_it_matches_a_plain_mesh() {
    let mut twins = Twins::new(OpaqueRendererMethod::Deferred);
    let camera = twins.game.camera(SIZE, (overview(), Msaa::Off, DepthPrepass, MotionVectorPrepass, DeferredPrepass));
    let lamp = PointLight { intensity: 4e7, range: 60.0, color: Color::srgb(1.0, 0.5, 0.2), ..default() };
    twins.game.spawn((lamp, Transform::from_translation(ground(60.0, 60.0) + Vec3::Y * 7.0)));
    twins.assert_alike(camera, "deferred");
    let [of_mesh, of_terrain] = twins.slide(camera, true, 2);
    assert_prepasses_agree(&of_terrain.motion, &of_mesh.motion, 0.05);
}

#[test]
fn a_cube_and_the_terrain_shadow_each_other() {
    let mut twins = Twins::new(OpaqueRendererMethod::Forward);
    // The ridge is out of view, and before the cascades' near planes.
    let above = Transform::from_translation(ground(80.0, 64.0) + Vec3::Y * 36.0).looking_to(Vec3::NEG_Y, Vec3::NEG_Z);
    let camera = twins.game.camera(SIZE, (above, Msaa::Off, DepthPrepass));
    let (behind_ridge, in_sun) = (ground(62.0, 64.0).with_y(CORNER.y), ground(85.0, 64.0) + Vec3::Y * 2.0);
    let [_, cube] = [behind_ridge, in_sun].map(|centre| twins.cube(centre));
    let (top, lee, open) = (behind_ridge + Vec3::Y * 2.5, ground(93.0, 64.0), ground(93.0, 72.0));
    let measure = |twins: &mut Twins| {
        twins.game.settle();
        [top, lee, open].map(|point| twins.brightness(camera, point))
    };
    let [shaded_top, shaded_lee, lit] = measure(&mut twins);
    twins.game.picture(camera).save("shadows");
    assert!(shaded_top < 0.5 * lit && shaded_lee < 0.5 * lit, "{shaded_top}, {shaded_lee} and {lit}");

    twins.game.entity(twins.terrain).insert(NotShadowCaster);
    let [top, lee, _] = measure(&mut twins);
    assert!(top > 2.0 * shaded_top && lee < 0.5 * lit, "{top} and {lee}");
    twins.game.entity(twins.terrain).insert(NotShadowReceiver);
    assert!(measure(&mut twins)[1] > 2.0 * shaded_lee);
    twins.game.entity(twins.terrain).remove::<NotShadowReceiver>();
    twins.game.entity(cube).despawn();
    assert!(measure(&mut twins)[1] > 2.0 * shaded_lee);
}

#[test]
fn past_the_cascades_the_ridge_keeps_its_shadow() {
    let mut twins = Twins::new(OpaqueRendererMethod::Forward);
    let short = CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 20.0, ..default() };
    twins.game.entity(twins.sun).insert(short.build());
    let camera = twins.game.camera(SIZE, (overview(), Msaa::Off));
    let [with, without] = [true, false].map(|distant_light| {
        twins.game.entity(twins.terrain).insert(TerrainSettings { distant_light, ..default() });
        twins.game.settle();
        [ground(64.0, 70.0), ground(88.0, 70.0)].map(|point| twins.brightness(camera, point))
    });
    assert!(with[0] < 0.5 * without[0] && (with[1] - without[1]).abs() < 5.0, "{with:?} and {without:?}");
}

#[test]
fn each_cameras_depth_agrees_with_ray_casts_and_follows_layers_edits_and_moves() {
    let mut twins = Twins::new(OpaqueRendererMethod::Forward);
    twins.game.entity(twins.sun).insert(DirectionalLight::default());
    twins
        .game
        .entity(twins.terrain)
        .insert((TerrainSettings { pixel_error: 0.0, ..default() }, RenderLayers::layer(1)));
    let on_layer = (Msaa::Off, DepthPrepass, RenderLayers::layer(1));
    let parallel = OrthographicProjection {
        scaling_mode: ScalingMode::FixedVertical { viewport_height: 60.0 },
        near: -100.0,
        ..OrthographicProjection::default_3d()
    };
    let inset = Viewport { physical_position: UVec2::new(100, 30), physical_size: UVec2::new(120, 110), ..default() };
    let cameras = [
        twins.game.camera(SIZE, (overview(), on_layer.clone())),
        twins.game.camera(SIZE, (overview(), on_layer.clone(), Projection::from(parallel))),
        twins.game.camera(SIZE, (overview(), on_layer, Camera { viewport: Some(inset), ..default() })),
    ];
    let blind = twins.game.camera(SIZE, (overview(), Msaa::Off, DepthPrepass));
    twins.game.settle();
    assert_eq!(twins.game.picture(blind).covered(), 0.0);
    twins.game.entity(blind).despawn();

    cameras.into_iter().for_each(|camera| assert_depth_agrees(&mut twins.game, camera));
    let brush = |x, z| Brush::soft(ground(x, z).xz().as_dvec2(), 8.0);
    for edit in [Edit::Raise(brush(70.0, 80.0), 6.0), Edit::Hole(brush(85.0, 85.0), true)] {
        twins.game.world_mut().write_message(EditTerrain::new(twins.terrain, edit));
    }
    twins.game.step(1);
    twins.game.entity(twins.terrain).insert(Transform::from_translation(CORNER + Vec3::new(3.0, -2.0, 5.0)));
    twins.game.step(1);
    cameras.into_iter().for_each(|camera| assert_depth_agrees(&mut twins.game, camera));

    twins.show(twins.mesh);
    assert_eq!(twins.game.settled(cameras[0]).covered(), 0.0);
}

#[track_caller]
fn assert_depth_agrees(game: &mut Game, camera: Entity) {
    let depths = game.depths(camera);
    let count = move |cameras: Query<(&Camera, &GlobalTransform)>, terrains: Terrains| {
        let (lens, at) = cameras.get(camera).unwrap();
        let (mut hits, mut misses) = (0, 0);
        for index in (0..SIZE.x * SIZE.y).step_by(7) {
            let pixel = UVec2::new(index % SIZE.x, index / SIZE.x).as_vec2() + 0.5;
            if lens.logical_viewport_rect().unwrap().contains(pixel) {
                let hit = terrains.cast_ray(lens.viewport_to_world(at, pixel).unwrap(), f32::INFINITY);
                let depth = Some(depths[index as usize]).filter(|&depth| depth > 0.0);
                let drawn = depth
                    .map(|depth| lens.ndc_to_world(at, lens.viewport_to_ndc(pixel).unwrap().extend(depth)).unwrap());
                match (hit, drawn) {
                    (Some(hit), Some(drawn)) if hit.point.distance(drawn) < 0.1 => hits += 1,
                    (None, None) => {}
                    _ => misses += 1,
                }
            }
        }
        (hits, misses)
    };
    let (hits, misses) = game.world_mut().run_system_once(count).unwrap();
    println!("depth: {hits} pixels agree, and {misses} do not");
    assert!(hits > 1000 && misses * 200 < hits, "{hits} pixels agree, and {misses} do not");
}

#[test]
fn nothing_ghosts_under_taa_as_the_camera_or_the_terrain_moves() {
    let mut twins = Twins::new(OpaqueRendererMethod::Forward);
    let camera = twins.game.camera(SIZE, (overview(), Msaa::Off, TemporalAntiAliasing::default()));
    for (name, moves_camera) in [("taa-camera", true), ("taa-terrain", false)] {
        let [of_mesh, of_terrain] = twins.slide(camera, moves_camera, 16);
        assert_prepasses_agree(&of_terrain.motion, &of_mesh.motion, 0.05);
        of_terrain.picture.assert_looks_like(&of_mesh.picture, 0.02, name);
    }
}
