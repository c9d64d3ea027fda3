//! Flies the tour of the built-in 2049² landscape: with the plugin, with Escarp alone, and over a plain Bevy mesh.
//!
//! `cargo bench --bench flight`. `WGPU_BACKEND` and wgpu's other variables choose the adapter.

#![expect(dead_code, reason = "the tests use the rest of the modules that they share with this")]

#[path = "../tests/plugin/game.rs"]
mod game;
#[path = "../tests/plugin/ground.rs"]
mod ground;
#[path = "../tests/plugin/picture.rs"]
mod picture;

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice, RenderQueue};
use bevy_escarp::TerrainStats;
use bevy_escarp::escarp::heightmap::Landscape;
use bevy_escarp::escarp::{CameraPath, Flight, Look, PatchList, Pose, Renderer, Targets, Terrain, wgpu};
use bevy_escarp::prelude::*;

use game::Game;

const SIZE: UVec2 = UVec2::new(1280, 720);
const FOV_DEGREES: f32 = 45.0;
/// The flight is so many stretches of the tour, each of so many frames at 60 a second.
const STRETCHES: u32 = 4;
const FRAMES: u32 = 20;
/// A mesh costs the same in every frame, and on a software rasteriser that is seconds.
const MESH_FRAMES: u32 = 2;

fn main() {
    let world = TerrainWorld::default();
    let heights = Landscape::new(7, [2049; 2], 8.0).unwrap().heightmap();
    let asset = TerrainAsset::from_heightmap(heights.clone(), world).unwrap();
    let flight = Flight::new(&CameraPath::tour(asset.terrain()), asset.terrain(), None).unwrap();
    let mut bench = Bench::new(flight);
    println!("{}, {}x{}: the median frame", bench.game.world().resource::<RenderAdapterInfo>().name, SIZE.x, SIZE.y);

    let (terrain, handle) = (asset.terrain().clone(), bench.game.add(asset));
    let entity = bench.game.spawn((Terrain3d(handle), TerrainSettings { objects: false, ..default() }));
    let alone = bench.without_bevy(&terrain);
    println!("CPU of Escarp alone: {alone:.2?}");
    let frames = [false, true].map(|shadows| {
        let (cpu, frame) = bench.with_plugin(entity, shadows);
        println!("CPU of the plugin, {}: {cpu:.2?}, {:.2} times that", described(shadows), cpu.div_duration_f64(alone));
        (shadows, frame)
    });

    bench.game.entity(entity).despawn();
    let (mesh, material) =
        (bench.game.add(ground::mesh_of(&heights)), bench.game.add::<StandardMaterial>(ground::clay()));
    bench.game.spawn((Mesh3d(mesh), MeshMaterial3d(material)));
    for (shadows, frame) in frames {
        bench.set_shadows(shadows);
        let of_mesh = median(bench.fly(MESH_FRAMES, Bench::whole_frame));
        let ratio = of_mesh.div_duration_f64(frame);
        println!("Whole frame, {}: {frame:.1?}, and {of_mesh:.1?} with a mesh, {ratio:.1} times", described(shadows));
    }
}

fn described(shadows: bool) -> &'static str {
    if shadows { "with four cascades" } else { "with no shadow maps" }
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

struct Bench {
    game: Game,
    flight: Flight,
    camera: Entity,
    sun: Entity,
}

impl Bench {
    fn new(flight: Flight) -> Self {
        let mut game = Game::drawing();
        game.insert_resource(bevy::light::DirectionalLightShadowMap::default());
        let lens = PerspectiveProjection { fov: FOV_DEGREES.to_radians(), far: 1e5, ..default() };
        let camera = game.camera(SIZE, (Projection::from(lens), Msaa::Off));
        let sun = game.spawn(Transform::default().looking_to(-Look::default().sun.direction(), Vec3::Y));
        Self { game, flight, camera, sun }
    }

    /// Each stretch, which starts with a pose to settle at.
    fn stretches(&self, frames: u32) -> Vec<Vec<Pose>> {
        let start = |stretch| self.flight.duration() * (f64::from(stretch) + 0.5) / f64::from(STRETCHES);
        let poses =
            |stretch| (0..=frames).map(move |frame| self.flight.pose_at(start(stretch) + f64::from(frame) / 60.0));
        (0..STRETCHES).map(|stretch| poses(stretch).collect()).collect()
    }

    fn set_shadows(&mut self, shadow_maps_enabled: bool) {
        self.game.entity(self.sun).insert(DirectionalLight { shadow_maps_enabled, ..default() });
    }

    fn fly<T>(&mut self, frames: u32, mut measure: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut measures = Vec::new();
        for (index, pose) in self.stretches(frames).into_iter().flat_map(|poses| poses.into_iter().enumerate()) {
            let eye = Transform::from_translation(pose.eye.as_vec3()).looking_at(pose.target.as_vec3(), Vec3::Y);
            self.game.entity(self.camera).insert(eye);
            if index == 0 {
                self.game.settle();
                self.game.wait_for_gpu();
            } else {
                measures.push(measure(self));
            }
        }
        measures
    }

    fn whole_frame(&mut self) -> Duration {
        let start = Instant::now();
        self.game.step(1);
        self.game.wait_for_gpu();
        start.elapsed()
    }

    /// The plugin's own time, and the whole frame's.
    fn with_plugin(&mut self, terrain: Entity, shadows: bool) -> (Duration, Duration) {
        self.set_shadows(shadows);
        let (cpu, frames) = self
            .fly(FRAMES, |bench| {
                let frame = bench.whole_frame();
                (bench.game.entity(terrain).get::<TerrainStats>().unwrap().cpu_time, frame)
            })
            .into_iter()
            .unzip();
        (median(cpu), median(frames))
    }

    /// The time to select, prepare and record, with full shading and on the same device.
    fn without_bevy(&self, terrain: &Terrain) -> Duration {
        let device = self.game.world().resource::<RenderDevice>().wgpu_device();
        let (queue, targets) =
            (self.game.world().resource::<RenderQueue>(), Targets::new(wgpu::TextureFormat::Rgba8UnormSrgb));
        let mut renderer = Renderer::new(device, queue, terrain, targets, Look::default()).unwrap();
        let [colour, depth] = [targets.colour, targets.depth].map(|format| attachment(device, format));
        let (mut patches, mut times) = (PatchList::default(), Vec::new());
        let mut frame = |pose: Pose| {
            let start = Instant::now();
            terrain.select(&pose.view(FOV_DEGREES, SIZE).unwrap(), &mut patches);
            let mut encoder = device.create_command_encoder(&default());
            let draw = renderer.prepare(&mut encoder, &patches).unwrap();
            renderer.render(&mut begin_pass(&mut encoder, &colour, &depth), &draw);
            let time = start.elapsed();
            queue.submit([encoder.finish()]);
            self.game.wait_for_gpu();
            (time, draw.counters.pending)
        };
        for poses in self.stretches(FRAMES) {
            while frame(poses[0]).1 > 0 {
                std::thread::sleep(Duration::from_millis(50));
            }
            times.extend(poses[1..].iter().map(|&pose| frame(pose).0));
        }
        median(times)
    }
}

fn attachment(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let mut descriptor =
        Image::new_target_texture(SIZE.x, SIZE.y, wgpu::TextureFormat::R8Unorm, None).texture_descriptor;
    descriptor.format = format;
    device.create_texture(&descriptor).create_view(&default())
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colour: &wgpu::TextureView,
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    let colour =
        wgpu::RenderPassColorAttachment { view: colour, depth_slice: None, resolve_target: None, ops: default() };
    let depth = wgpu::RenderPassDepthStencilAttachment { view: depth, depth_ops: Some(default()), stencil_ops: None };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(colour)],
        depth_stencil_attachment: Some(depth),
        ..default()
    })
}
