//! Flies over a streamed world in real time, and reports what streaming costs the calling thread, and the memory.
//!
//! `cargo bench -p escarp-benches --bench flight -- WORLD SECONDS [draw]`. Without `draw`, frames are selected and
//! prepared 60 times a second but not drawn, which leaves a software rasteriser out of it.

use std::time::{Duration, Instant};

use escarp::glam::{DVec2, DVec3, UVec2};
use escarp::{Gpu, Look, PatchList, Renderer, Targets, Terrain, View, wgpu};

const SIZE: UVec2 = UVec2::new(1280, 720);
const METRES_A_SECOND: f64 = 300.0;
const METRES_UP: f64 = 150.0;
const SECONDS_BETWEEN_TELEPORTS: f64 = 30.0;
const FRAME: Duration = Duration::from_micros(16_667);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).collect();
    let [world, seconds, draws @ ..] = &args[..] else { return Err("give a world and the seconds to fly for".into()) };
    let (terrain, gpu, seconds) = (Terrain::open(world)?, Gpu::headless()?, seconds.parse::<f64>()?);
    let targets = Targets::new(wgpu::TextureFormat::Rgba16Float);
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, &terrain, targets, Look::default())?;
    let [colour, depth] = [targets.colour, targets.depth].map(|format| gpu.readable_target(SIZE, format));

    let (mut patches, mut frames, mut memory) = (PatchList::default(), Vec::new(), Vec::new());
    let started = Instant::now();
    while started.elapsed().as_secs_f64() < seconds {
        let (begun, view) = (Instant::now(), view_at(&terrain, started.elapsed().as_secs_f64())?);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        terrain.select(&view, &mut patches);
        let selected = begun.elapsed();
        let draw = renderer.prepare(&mut encoder, &patches)?;
        let is_settled = terrain.readiness(&patches).is_some_and(|it| it.is_ready());
        let [select, whole] = [selected, begun.elapsed()].map(|time| time.as_secs_f64() * 1e3);
        frames.push(Frame { select, prepare: whole - select, patches: patches.patches.len() as f64, is_settled });
        if !draws.is_empty() {
            renderer.render(&mut begin_pass(&mut encoder, &colour, &depth), &draw);
        }
        gpu.queue.submit([encoder.finish()]);
        gpu.finish()?;
        memory.extend(memory_stats::memory_stats().map(|usage| usage.physical_mem >> 20));
        std::thread::sleep(FRAME.saturating_sub(begun.elapsed()));
    }
    report(&frames);
    let peaks: Vec<_> = memory.chunks(memory.len().div_ceil(10)).filter_map(|part| part.iter().max()).collect();
    println!("Peak MiB in each tenth of the flight: {peaks:?}\n{:?}", terrain.stream_counters());
    Ok(())
}

/// Each leg starts somewhere new, and curves.
fn view_at(terrain: &Terrain, seconds: f64) -> Result<View, escarp::ViewError> {
    let (leg, flown) = ((seconds / SECONDS_BETWEEN_TELEPORTS).floor(), seconds % SECONDS_BETWEEN_TELEPORTS);
    let centre = terrain.extent() * (0.15 + 0.7 * (DVec2::new(0.7549, 0.5698) * leg + 0.5).fract());
    let radius = (terrain.extent().min_element() * 0.1).min(8000.0);
    let outward = DVec2::from_angle(leg + flown * METRES_A_SECOND / radius);
    let (at, heading) = (centre + outward * radius, outward.perp());
    let eye = DVec3::new(at.x, terrain.floor_at(at) + METRES_UP, at.y);
    View::look_at(eye, eye + DVec3::new(heading.x, -0.15, heading.y), 60_f32.to_radians(), SIZE)
}

/// Times are in milliseconds.
struct Frame {
    select: f64,
    prepare: f64,
    patches: f64,
    is_settled: bool,
}

fn quantile(frames: &[Frame], share: f64, of: impl Fn(&Frame) -> f64) -> f64 {
    let mut values: Vec<_> = frames.iter().map(of).collect();
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share) as usize]
}

/// Most frames load nothing, so a frame's cost beyond the median cost of its patches is put down to streaming.
fn report(frames: &[Frame]) {
    let per_patch = quantile(frames, 0.5, |frame| (frame.select + frame.prepare) / frame.patches.max(1.0));
    let print = |name: &str, of: &dyn Fn(&Frame) -> f64| {
        let [median, high, worst] = [0.5, 0.99, 1.0].map(|share| quantile(frames, share, of));
        println!("{name:<10} median {median:.2}, 99th percentile {high:.2}, worst {worst:.2}");
    };
    println!(
        "{} frames, {} of them with all their tiles",
        frames.len(),
        frames.iter().filter(|frame| frame.is_settled).count()
    );
    print("patches", &|frame| frame.patches);
    print("select ms", &|frame| frame.select);
    print("prepare ms", &|frame| frame.prepare);
    print("added ms", &|frame| frame.select + frame.prepare - per_patch * frame.patches);
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colour: &wgpu::TextureView,
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    let ops = Default::default();
    let colour = wgpu::RenderPassColorAttachment { view: colour, ops, depth_slice: None, resolve_target: None };
    let depth =
        wgpu::RenderPassDepthStencilAttachment { view: depth, depth_ops: Some(Default::default()), stencil_ops: None };
    let (color_attachments, depth_stencil_attachment) = (&[Some(colour)], Some(depth));
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment,
        ..Default::default()
    })
}
