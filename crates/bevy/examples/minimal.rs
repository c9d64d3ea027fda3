//! A generated landscape, with its forests, in Bevy's light: `cargo run --release --example minimal`.

use bevy::prelude::*;
use bevy_escarp::prelude::*;

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, EscarpPlugin)).add_systems(Startup, setup).run()
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(Terrain3d(assets.add_terrain(TerrainWorld::default()))); // or `assets.load("alps.tif")`
    let sky = Color::srgb(0.55, 0.7, 0.95);
    commands.insert_resource(ClearColor(sky));
    commands.insert_resource(GlobalAmbientLight { color: sky, brightness: 1200.0, ..default() });
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(1.0, -0.5, -0.3), Vec3::Y)));
    let eye = Transform::from_xyz(8000.0, 1700.0, 12_000.0).looking_to(Vec3::new(0.0, -0.2, -1.0), Vec3::Y);
    commands.spawn((Camera3d::default(), eye));
}
