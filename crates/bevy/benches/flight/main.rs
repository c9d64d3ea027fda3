//! Flies the tour of the built-in 2049² landscape: `cargo bench --bench flight [cpu] [forests] [frame] [shadows]`.
//!
//! `cpu` times the plugin beside Escarp alone, `forests` does so with plants, and `frame` times Bevy's whole frame
//! beside one with a plain mesh. `shadows` gives the sun Bevy's four cascades.
//! `WGPU_BACKEND` and wgpu's other variables choose the adapter.

#![expect(dead_code, reason = "the tests use the rest of the modules that they share with this")]

mod alone;
#[path = "../../tests/plugin/game.rs"]
mod game;
#[path = "../../tests/plugin/ground.rs"]
mod ground;
#[path = "../../tests/plugin/picture.rs"]
mod picture;

use std::time::{Duration, Instant};

use bevy::light::cascade::{Cascade, Cascades};
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy_escarp::TerrainStats;
use bevy_escarp::escarp::heightmap::{Heightmap, Landscape};
use bevy_escarp::escarp::{CameraPath, Flight, Look, Pose, View};
use bevy_escarp::prelude::*;

use alone::Alone;
use game::Game;

const SIZE: UVec2 = UVec2::new(1280, 720);
/// Bevy's default.
const SHADOW_MAP: u32 = 2048;
const FOV_DEGREES: f32 = 45.0;
/// The flight is so many stretches of the tour, at 60 frames a second.
const STRETCHES: u32 = 4;
const CPU_FRAMES: u32 = 6;
/// Fewer, since a mesh takes a software rasteriser seconds.
const WHOLE_FRAMES: u32 = 1;

fn main() {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    let is_asked = |part: &str| words.iter().all(|word| word == "shadows") || words.iter().any(|word| word == part);
    let shadows = words.iter().any(|word| word == "shadows");
    let mut bench = Bench::new(Landscape::new(7, [2049; 2], 8.0).unwrap().heightmap(), shadows);
    println!("{}, {}x{}: the median frame", bench.game.world().resource::<RenderAdapterInfo>().name, SIZE.x, SIZE.y);
    if is_asked("frame") {
        bench.compare_frames();
    }
    if is_asked("cpu") {
        bench.compare_cpu(false);
    }
    if is_asked("forests") {
        bench.compare_cpu(true);
    }
}

fn median(times: impl IntoIterator<Item = Duration>) -> Duration {
    let mut times = Vec::from_iter(times);
    times.sort();
    times[times.len() / 2]
}

fn view_of(cascade: &Cascade) -> View {
    View {
        eye: cascade.world_from_cascade.w_axis.truncate().as_dvec3(),
        basis: Mat3::from_mat4(cascade.world_from_cascade),
        projection: cascade.clip_from_cascade,
        size: UVec2::splat(SHADOW_MAP),
        jitter: Vec2::ZERO,
    }
}

struct Bench {
    game: Game,
    heights: Heightmap,
    flight: Flight,
    camera: Entity,
    sun: Entity,
    shadows: bool,
}

impl Bench {
    fn new(heights: Heightmap, shadows: bool) -> Self {
        let mut game = Game::drawing();
        game.insert_resource(bevy::light::DirectionalLightShadowMap { size: SHADOW_MAP as usize });
        let lens = PerspectiveProjection { fov: FOV_DEGREES.to_radians(), far: 1e5, ..default() };
        let camera = game.camera(SIZE, (Projection::from(lens), Msaa::Off));
        let sunlight = Transform::default().looking_to(-Look::default().sun.direction(), Vec3::Y);
        let sun = game.spawn((sunlight, DirectionalLight { shadow_maps_enabled: shadows, ..default() }));
        let asset = TerrainAsset::from_heightmap(heights.clone(), default()).unwrap();
        let flight = Flight::new(&CameraPath::tour(asset.terrain()), asset.terrain(), None).unwrap();
        Self { game, heights, flight, camera, sun, shadows }
    }

    fn asset(&self, world: TerrainWorld) -> TerrainAsset {
        TerrainAsset::from_heightmap(self.heights.clone(), world).unwrap()
    }

    /// Each stretch, which starts with a pose to settle at.
    fn stretches(&self, frames: u32) -> Vec<Vec<Pose>> {
        let start = |stretch| self.flight.duration() * (f64::from(stretch) + 0.5) / f64::from(STRETCHES);
        let poses =
            |stretch| (0..=frames).map(move |frame| self.flight.pose_at(start(stretch) + f64::from(frame) / 60.0));
        (0..STRETCHES).map(|stretch| poses(stretch).collect()).collect()
    }

    fn move_to(&mut self, pose: Pose) {
        let eye = Transform::from_translation(pose.eye.as_vec3()).looking_at(pose.target.as_vec3(), Vec3::Y);
        self.game.entity(self.camera).insert(eye);
    }

    fn settle_at(&mut self, pose: Pose) {
        self.move_to(pose);
        self.game.settle();
        self.game.wait_for_gpu();
    }

    fn frame_at(&mut self, pose: Pose) -> Duration {
        self.move_to(pose);
        let start = Instant::now();
        self.game.step(1);
        self.game.wait_for_gpu();
        start.elapsed()
    }

    /// Of the last frame.
    fn cascades(&self) -> Vec<View> {
        let all = &self.game.world().get::<Cascades>(self.sun).unwrap().cascades;
        all.get(&self.camera).filter(|_| self.shadows).into_iter().flatten().map(view_of).collect()
    }

    /// The two take turns at each frame, so that the machine's noise falls on both.
    fn compare_cpu(&mut self, objects: bool) {
        let asset = self.game.add::<TerrainAsset>(self.asset(default()));
        let terrain = self.game.spawn((Terrain3d(asset), TerrainSettings { objects, ..default() }));
        let mut alone = Alone::new(&self.game, &self.asset(default()), objects);
        let (mut with_bevy, mut without) = (Vec::new(), Vec::new());
        for poses in self.stretches(CPU_FRAMES) {
            self.settle_at(poses[0]);
            alone.settle(&self.game, poses[0], &self.cascades());
            for &pose in &poses[1..] {
                self.frame_at(pose);
                with_bevy.push(self.game.entity(terrain).get::<TerrainStats>().unwrap().cpu_time);
                without.push(alone.frame(&self.game, pose, &self.cascades()).cpu_time);
            }
        }
        let [with_bevy, without] = [with_bevy, without].map(median);
        let (scene, ratio) = (if objects { "forests" } else { "ground" }, with_bevy.div_duration_f64(without));
        println!("CPU, {scene}: {with_bevy:.2?}, and {without:.2?} alone, {ratio:.2} times");
        self.game.entity(terrain).despawn();
    }

    fn compare_frames(&mut self) {
        let mesh = Mesh3d(self.game.add(ground::mesh_of(&self.heights)));
        let material = MeshMaterial3d(self.game.add::<StandardMaterial>(ground::clay()));
        let of_mesh = self.whole_frame((mesh, material));
        for (name, world) in [("one colour", ground::bare()), ("textured", default())] {
            let asset = self.game.add::<TerrainAsset>(self.asset(world));
            let frame = self.whole_frame((Terrain3d(asset), TerrainSettings { objects: false, ..default() }));
            let ratio = of_mesh.div_duration_f64(frame);
            println!("Frame, {name}: {frame:.1?}, and {of_mesh:.1?} with a mesh, {ratio:.1} times");
        }
    }

    fn whole_frame(&mut self, ground: impl Bundle) -> Duration {
        let (entity, mut times) = (self.game.spawn(ground), Vec::new());
        for poses in self.stretches(WHOLE_FRAMES) {
            self.settle_at(poses[0]);
            times.extend(poses[1..].iter().map(|&pose| self.frame_at(pose)));
        }
        self.game.entity(entity).despawn();
        median(times)
    }
}
