//! A game's loop at 60 Hz, with default settings, its own pass, and only the names that the guide teaches.
//!
//! `game-loop INPUT... [--populated]` prints a line for each route: its name; the calling thread's median, 99th
//! percentile and worst, and all threads' mean, in milliseconds; and the percentage of frames with work pending.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use escarp::glam::{DVec2, DVec3, UVec2};
use escarp::{Gpu, Look, PatchList, Renderer, Sun, Targets, Terrain, View, ViewError, Visible, World, wgpu};

const SIZE: UVec2 = UVec2::new(1920, 1080);
const TICK: Duration = Duration::from_micros(16_667);
const WARM_UP: usize = 120;
const FRAMES: usize = 480;

struct Route {
    name: &'static str,
    metres_a_second: f64,
    metres_up: f64,
    radians_a_second: f64,
    hours_a_second: f32,
}

const ROUTES: [Route; 4] = [
    Route { name: "walk", metres_a_second: 5.0, metres_up: 1.8, radians_a_second: 1.0, hours_a_second: 0.0 },
    Route { name: "low", metres_a_second: 100.0, metres_up: 120.0, radians_a_second: 0.3, hours_a_second: 0.0 },
    Route { name: "high", metres_a_second: 300.0, metres_up: 2000.0, radians_a_second: 0.1, hours_a_second: 0.0 },
    Route { name: "dusk", metres_a_second: 5.0, metres_up: 40.0, radians_a_second: 0.2, hours_a_second: 0.02 },
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut inputs: Vec<String> = std::env::args().skip(1).collect();
    let is_populated = inputs.pop_if(|last| last == "--populated").is_some();
    let world = World::from_inputs(&inputs)?;
    let terrain = Terrain::load(&world)?;
    let mut population = is_populated.then(|| world.populate(&terrain, None)).transpose()?;
    let gpu = Gpu::headless()?;
    let targets = Targets::new(wgpu::TextureFormat::Rgba16Float);
    let screen = Screen::new(&gpu.device, targets);
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, &terrain, targets, world.look())?;
    let (mut patches, mut visible) = (PatchList::default(), Visible::default());
    let empty_ms = empty_frame_ms(&gpu, &screen);

    for route in ROUTES {
        let mut tally = Tally::new();
        for frame in 0..WARM_UP + FRAMES {
            if frame == WARM_UP {
                tally = Tally::new();
            }
            let seconds = frame as f64 * TICK.as_secs_f64();
            let view = route.view(&terrain, seconds)?;

            let start = Instant::now();
            if route.hours_a_second > 0.0 {
                let sun = Sun::at_hour(17.0 + route.hours_a_second * seconds as f32);
                renderer.set_look(Look { sun, ..world.look() })?;
            }
            terrain.select(&view, &mut patches);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let draw = if let Some(population) = &mut population {
                population.update(&[&patches]);
                let seen = population.cull(&mut patches, &mut visible);
                renderer.prepare_populated(&mut encoder, &patches, seen)?
            } else {
                renderer.prepare(&mut encoder, &patches)?
            };
            renderer.render(&mut screen.begin_pass(&mut encoder), &draw);
            gpu.queue.submit([encoder.finish()]);
            tally.times.push(start.elapsed());
            tally.pending += usize::from(draw.counters.pending > 0);
            std::thread::sleep(TICK.saturating_sub(start.elapsed()));
        }
        tally.print(route.name, empty_ms);
    }
    Ok(())
}

impl Route {
    fn view(&self, terrain: &Terrain, seconds: f64) -> Result<View, ViewError> {
        let at = terrain.extent() * DVec2::new(0.26, 0.62) + DVec2::new(0.8, -0.6) * self.metres_a_second * seconds;
        let eye = DVec3::new(at.x, terrain.floor_at(at) + self.metres_up, at.y);
        let heading = DVec2::from_angle(self.radians_a_second * seconds - 0.64);
        View::look_at(eye, eye + DVec3::new(heading.x, -0.15, heading.y), 1.05, SIZE)
    }
}

/// A frame with no terrain costs wgpu and the driver something too, and that is taken off every figure.
fn empty_frame_ms(gpu: &Gpu, screen: &Screen) -> f64 {
    let frame = |_| {
        std::thread::sleep(TICK);
        let start = Instant::now();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        drop(screen.begin_pass(&mut encoder));
        gpu.queue.submit([encoder.finish()]);
        start.elapsed()
    };
    let mut times: Vec<_> = (0..WARM_UP).map(frame).collect();
    times.sort();
    times[WARM_UP / 2].as_secs_f64() * 1e3
}

struct Tally {
    start: ProcessTime,
    times: Vec<Duration>,
    pending: usize,
}

impl Tally {
    fn new() -> Self {
        Self { start: ProcessTime::now(), times: Vec::new(), pending: 0 }
    }

    fn print(mut self, name: &str, empty_ms: f64) {
        let net_ms = |time: Duration| time.as_secs_f64() * 1e3 - empty_ms;
        let all_threads = net_ms(self.start.elapsed() / FRAMES as u32);
        self.times.sort();
        let [median, p99, worst] = [FRAMES / 2, FRAMES * 99 / 100, FRAMES - 1].map(|rank| net_ms(self.times[rank]));
        println!("{name} {median:.2} {p99:.2} {worst:.2} {all_threads:.2} {}", self.pending * 100 / FRAMES);
    }
}

struct Screen {
    colour: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Screen {
    fn new(device: &wgpu::Device, targets: Targets) -> Self {
        let target = |format| {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: SIZE.x, height: SIZE.y, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
            });
            texture.create_view(&Default::default())
        };
        Self { colour: target(targets.colour), depth: target(targets.depth) }
    }

    fn begin_pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.colour,
                ops: Default::default(),
                depth_slice: None,
                resolve_target: None,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}
