//! A glTF character with Avian physics, among lamps at dusk: `cargo run --release --example walker --features avian`.
//!
//! W and S walk, A and D turn, and Space jumps. G digs ahead, and Z undoes that. A left click digs where it points, and a
//! right click drops a crate there. Tab steps through Escarp's debug views.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_escarp::escarp::DebugView;
use bevy_escarp::prelude::*;

const START: Vec2 = Vec2::new(188.0, 212.0);
/// In metres a second.
const WALK: f32 = 4.0;
const JUMP: f32 = 5.0;
/// From the middle of the walker to its soles.
const HALF_HEIGHT: f32 = 0.9;
const DUSK: Color = Color::srgb(0.33, 0.38, 0.55);

#[derive(Component)]
struct Walker;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, EscarpPlugin, PhysicsPlugins::default(), AvianGroundPlugin))
        .insert_resource(ClearColor(DUSK))
        .insert_resource(GlobalAmbientLight { color: DUSK, brightness: 1500.0, ..default() })
        .add_systems(Startup, setup)
        .add_systems(Update, (arrive, walk, swing_limbs, follow, dig_ahead, step_debug_views).chain())
        .run()
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(Terrain3d(assets.load("glade.toml"))).observe(click);
    let sun = DirectionalLight {
        color: Color::srgb(1.0, 0.8, 0.6),
        illuminance: 5000.0,
        shadow_maps_enabled: true,
        ..default()
    };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(1.0, -0.4, 0.3), Vec3::Y)));
    let fog = DistanceFog { color: DUSK, falloff: FogFalloff::from_visibility(500.0), ..default() };
    commands.spawn((Camera3d::default(), fog));
}

/// Puts the walker and the lamps on the ground, once there is some.
fn arrive(mut commands: Commands, terrains: Terrains, walkers: Query<(), With<Walker>>, assets: Res<AssetServer>) {
    let on_ground = |at: Vec2| terrains.height_at(at).map(|height| Vec3::new(at.x, height, at.y));
    let Some(start) = on_ground(START).filter(|_| walkers.is_empty()) else { return };
    let figure = WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset("walker.gltf")));
    commands.spawn((
        (Walker, NeedsGround::default(), Transform::from_translation(start + Vec3::Y), Visibility::default()),
        (RigidBody::Dynamic, Collider::capsule(0.3, 2.0 * HALF_HEIGHT - 0.6), LockedAxes::ROTATION_LOCKED),
        (Friction::ZERO.with_combine_rule(CoefficientCombine::Min), TranslationInterpolation),
        children![(figure, Transform::from_xyz(0.0, -HALF_HEIGHT, 0.0))],
    ));

    let flame = Color::srgb(1.0, 0.65, 0.3);
    let post = (
        Mesh3d(assets.add(Cylinder::new(0.05, 2.6).into())),
        MeshMaterial3d(assets.add(StandardMaterial::from(Color::BLACK))),
    );
    let glass = StandardMaterial { emissive: flame.to_linear() * 8.0, ..default() };
    let globe =
        (Mesh3d(assets.add(Sphere::new(0.15).into())), MeshMaterial3d(assets.add(glass)), bevy::light::NotShadowCaster);
    for (index, aside) in [Vec2::new(-2.5, -3.0), Vec2::new(3.0, -12.0), Vec2::new(-2.0, -22.0)].into_iter().enumerate()
    {
        let lamp =
            PointLight { color: flame, intensity: 1.2e6, range: 14.0, shadow_maps_enabled: index == 0, ..default() };
        commands.spawn((
            post.clone(),
            Transform::from_translation(on_ground(START + aside).unwrap_or(start) + Vec3::Y * 1.2),
            children![(globe.clone(), lamp, Transform::from_xyz(0.0, 1.5, 0.0))],
        ));
    }
}

fn walk(
    walker: Single<(&Position, &mut Rotation, &mut LinearVelocity), With<Walker>>,
    terrains: Terrains,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
) {
    let (position, mut rotation, mut velocity) = walker.into_inner();
    let axis = |more, less| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    rotation.0 *= Quat::from_rotation_y(axis(KeyCode::KeyA, KeyCode::KeyD) * 2.0 * time.delta_secs());
    velocity.0 = (rotation.0 * Vec3::NEG_Z * axis(KeyCode::KeyW, KeyCode::KeyS) * WALK).with_y(velocity.y);
    let is_standing = terrains.height_at(position.xz()).is_some_and(|ground| position.y - ground < HALF_HEIGHT + 0.2);
    if is_standing && keys.just_pressed(KeyCode::Space) {
        velocity.y = JUMP;
    }
}

fn swing_limbs(
    velocity: Single<&LinearVelocity, With<Walker>>,
    mut nodes: Query<(&Name, &mut Transform)>,
    time: Res<Time>,
) {
    let swing = (time.elapsed_secs() * 9.0).sin() * 0.7 * velocity.xz().length() / WALK;
    for (name, mut transform) in &mut nodes {
        match name.as_str() {
            "left hip" | "right shoulder" => transform.rotation = Quat::from_rotation_x(swing),
            "right hip" | "left shoulder" => transform.rotation = Quat::from_rotation_x(-swing),
            _ => {}
        }
    }
}

fn follow(
    walker: Single<&Transform, With<Walker>>,
    mut camera: Single<&mut Transform, (With<Camera3d>, Without<Walker>)>,
    terrains: Terrains,
) {
    let mut eye = walker.transform_point(Vec3::new(0.8, 1.8, 5.0));
    eye.y = eye.y.max(terrains.height_at(eye.xz()).unwrap_or(f32::MIN) + 0.8);
    **camera = Transform::from_translation(eye).looking_at(walker.transform_point(Vec3::new(0.0, 0.4, -2.0)), Vec3::Y);
}

/// A pit, with bare earth in it, as one step to undo.
fn dig(terrain: Entity, at: Vec3) -> EditTerrain {
    let brush = Brush::soft(at.xz().as_dvec2(), 2.2);
    EditTerrain::with(terrain, move |terrain| {
        terrain.edit(&Edit::Lower(brush, 0.6))?;
        terrain.extend_edit(&Edit::Paint(brush, 1))
    })
}

fn dig_ahead(
    walker: Single<&Transform, With<Walker>>,
    terrain: Single<Entity, With<Terrain3d>>,
    keys: Res<ButtonInput<KeyCode>>,
    mut edits: MessageWriter<EditTerrain>,
) {
    if keys.just_pressed(KeyCode::KeyG) {
        edits.write(dig(*terrain, walker.transform_point(Vec3::NEG_Z * 2.0)));
    }
    if keys.just_pressed(KeyCode::KeyZ) {
        edits.write(EditTerrain::undo(*terrain));
    }
}

fn click(click: On<PointerClick>, mut commands: Commands, assets: Res<AssetServer>) {
    let Some(at) = click.hit.position else { return };
    if click.button == PointerButton::Primary {
        commands.write_message(dig(click.entity, at));
    } else {
        let wood = assets.add(StandardMaterial::from(Color::srgb(0.6, 0.42, 0.22)));
        commands.spawn((
            (Mesh3d(assets.add(Cuboid::from_length(0.7).into())), MeshMaterial3d(wood)),
            (RigidBody::Dynamic, Collider::cuboid(0.7, 0.7, 0.7), NeedsGround::default()),
            Transform::from_translation(at + Vec3::Y * 3.0),
        ));
    }
}

fn step_debug_views(keys: Res<ButtonInput<KeyCode>>, mut settings: Single<&mut TerrainSettings>) {
    if keys.just_pressed(KeyCode::Tab) {
        let next =
            DebugView::ALL.iter().position(|&view| Some(view) == settings.debug_view).map_or(0, |index| index + 1);
        settings.debug_view = DebugView::ALL.get(next).copied();
    }
}
