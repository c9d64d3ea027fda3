//! What streaming costs a game, which never waits for tiles.
//!
//! Frames are selected and prepared 60 times a second of real time, but not drawn, so that a slow rasteriser neither
//! takes the loaders' cores nor gives them longer.

use std::time::Instant;

use escarp::glam::{DVec2, DVec3};
use escarp::{CameraPath, Flight, Gpu, PatchList, Pose, Post, Renderer, Targets, Terrain};

use crate::live::TICK;
use crate::report::{Quantiles, Streaming, milliseconds};
use crate::routes::landing;
use crate::stage::resident_bytes;
use crate::statistics::median;
use crate::{Error, Plan, Subject};

const METRES_A_SECOND: f64 = 300.0;
const METRES_UP: f64 = 150.0;
const SECONDS_BETWEEN_TELEPORTS: f64 = 30.0;

struct Frame {
    select_ms: f64,
    prepare_ms: f64,
    patches: f64,
    has_tiles: bool,
    resident_bytes: Option<u64>,
}

/// Flies over a `terrain` that has just been opened, without its objects.
pub fn streaming(gpu: &Gpu, subject: &Subject, plan: &Plan, terrain: Terrain) -> Result<Streaming, Error> {
    let own = plan.path.as_ref().map(|path| Flight::new(path, &terrain, None)).transpose()?;
    let fov = plan.path.as_ref().map_or(CameraPath::DEFAULT_FOV, |path| path.fov_y_deg);
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, &terrain, Targets::new(Post::HDR_FORMAT), subject.look)?;
    let mut patches = PatchList::default();
    let mut frame_at = |seconds: f64| -> Result<_, Error> {
        let pose = own.as_ref().map_or_else(|| pose_at(&terrain, seconds), |flight| flight.pose_at(seconds));
        let (view, mut encoder) =
            (pose.view(fov, subject.size)?, gpu.device.create_command_encoder(&Default::default()));
        let start = Instant::now();
        terrain.select(&view, &mut patches);
        let selected = start.elapsed();
        renderer.prepare(&mut encoder, &patches)?;
        let prepared = start.elapsed();
        gpu.queue.submit([encoder.finish()]);
        gpu.finish()?;
        Ok(Frame {
            select_ms: milliseconds(selected),
            prepare_ms: milliseconds(prepared - selected),
            patches: patches.patch_count().max(1) as f64,
            has_tiles: terrain.readiness(&patches).is_some_and(|readiness| readiness.is_ready()),
            resident_bytes: resident_bytes(),
        })
    };
    // The first frame builds the pipelines.
    frame_at(0.0)?;
    let (start, mut frames) = (Instant::now(), Vec::new());
    while frames.is_empty() || start.elapsed().as_secs_f64() < plan.stream_seconds {
        let begun = Instant::now();
        frames.push(frame_at(start.elapsed().as_secs_f64())?);
        std::thread::sleep(TICK.saturating_sub(begun.elapsed()));
    }
    match terrain.take_errors().into_iter().next() {
        Some(error) => Err(error.into()),
        None => Ok(summarise(&frames, plan, &terrain)),
    }
}

/// Each leg starts somewhere new, and curves.
fn pose_at(terrain: &Terrain, seconds: f64) -> Pose {
    let (leg, flown) = ((seconds / SECONDS_BETWEEN_TELEPORTS).floor(), seconds % SECONDS_BETWEEN_TELEPORTS);
    let radius = (terrain.extent().min_element() * 0.1).min(8000.0);
    let outward = DVec2::from_angle(leg + flown * METRES_A_SECOND / radius);
    let (at, heading) = (landing(terrain.extent(), leg) + outward * radius, outward.perp());
    let eye = DVec3::new(at.x, terrain.floor_at(at) + METRES_UP, at.y);
    Pose::new(eye, eye + DVec3::new(heading.x, -0.15, heading.y))
}

/// Most frames load nothing, so a frame's cost beyond the median cost of its patches is put down to streaming.
fn summarise(frames: &[Frame], plan: &Plan, terrain: &Terrain) -> Streaming {
    let whole = |frame: &Frame| frame.select_ms + frame.prepare_ms;
    let a_patch = median(frames.iter().map(|frame| whole(frame) / frame.patches));
    let (counters, tenths) = (terrain.stream_counters(), frames.chunks(frames.len().div_ceil(10)));
    Streaming {
        seconds: plan.stream_seconds,
        frames: frames.len(),
        complete_frames: frames.iter().filter(|frame| frame.has_tiles).count(),
        select_ms: Quantiles::of(frames.iter().map(|frame| frame.select_ms)),
        prepare_ms: Quantiles::of(frames.iter().map(|frame| frame.prepare_ms)),
        added_ms: Quantiles::of(frames.iter().map(|frame| (whole(frame) - a_patch * frame.patches).max(0.0))),
        tiles_loaded: counters.loaded,
        tiles_evicted: counters.evicted,
        process_bytes: tenths.filter_map(|tenth| tenth.iter().filter_map(|frame| frame.resident_bytes).max()).collect(),
    }
}
