//! `escarp render`.

mod folder;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use escarp::{CameraPath, Flight, Gpu, Inputs, Offscreen, PatchList, Pose, Terrain, View, World};
use indicatif::ProgressIterator;

use self::folder::{Report, check_replaces_nothing, picture_path, write_reports};
use crate::device_errors::DeviceErrors;
use crate::files;
use crate::populace::Populace;
use crate::scene::{SceneArgs, within};
use crate::video::Video;

pub const DEFAULT_FOLDER: &str = "escarp-tour";
const VIDEO_FPS: f32 = 30.0;
const MOST_FRAMES: f64 = 1e6;

#[derive(Debug, clap::Args)]
pub struct RenderArgs {
    /// The folder for NNNN.png and frames.json [default: escarp-tour, or none with --video]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A JSON list of poses [default: a tour of the terrain]
    #[arg(long, value_name = "FILE")]
    camera_path: Option<PathBuf>,
    /// Also writes NNNN.pfm: metres along the view axis, infinite where there is no terrain or object
    #[arg(long)]
    depth: bool,
    /// Once each picture's tiles are loaded, draws it this many times more, and reports the fastest
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    repeat: Option<u32>,
    /// Flies smoothly through the poses, and draws this many pictures a second
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = within(0.001, 1000.0))]
    fps: Option<f32>,
    /// Encodes the flight with ffmpeg, at 30 pictures a second unless --fps is given
    #[arg(long, value_name = "FILE.mp4")]
    video: Option<PathBuf>,
    /// The flight's length, at 30 pictures a second unless --fps is given [default: the path's own]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = within(0.001, 86_400.0))]
    duration: Option<f32>,
    /// Replaces pictures that Escarp did not write
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    scene: SceneArgs,
}

impl From<SceneArgs> for RenderArgs {
    fn from(scene: SceneArgs) -> Self {
        Self {
            out: None,
            camera_path: None,
            depth: false,
            repeat: None,
            fps: None,
            video: None,
            duration: None,
            force: false,
            scene,
        }
    }
}

pub fn run(args: &RenderArgs) -> Result<()> {
    let (scene, size, (world, pack)) = (&args.scene, args.scene.size(), args.scene.source.open()?);
    let path = args.camera_path.as_ref().map(CameraPath::open).transpose()?;
    let fps = args.fps.or((args.video.is_some() || args.duration.is_some()).then_some(VIDEO_FPS));
    let mut video = args.video.as_ref().zip(fps).map(|(file, fps)| Video::start(file, size, fps)).transpose()?;
    let folder = args.out.as_deref().or((video.is_none() || args.depth).then_some(Path::new(DEFAULT_FOLDER)));

    let (terrain, gpu) = rayon::join(|| scene.terrain(&world, pack), Gpu::headless);
    let (terrain, gpu) = (terrain?, gpu?);
    let device_errors = DeviceErrors::of(&gpu);
    let mut populace = Populace::new(&world, &terrain, scene.drawing.shading)?;
    let mut offscreen = Offscreen::new(&gpu, &terrain, size, scene.look(&world, Some(&terrain)))?;
    let (fov, poses, flight) = poses(path, (&world, &terrain), fps, args.duration)?;
    let inputs = Inputs::new(&world, scene.source.inputs.iter().chain(&args.camera_path));
    args.video.iter().try_for_each(|video| inputs.check_output(video))?;
    if let Some(folder) = folder {
        check_replaces_nothing(folder, poses.len(), &inputs, args.force)?;
        files::make_folder(folder)?;
    }

    offscreen.compositor.set_filming(true);
    let (mut patches, mut reports) = (offscreen.patch_list(), Vec::new());
    for (index, pose) in poses.iter().enumerate().progress_with(files::progress(poses.len())) {
        let pose = flight.as_ref().map_or(*pose, |flight| clear_of_the_ground(flight, &terrain, pose));
        let view = pose.view(fov, size)?;
        // The near plane can be fitted only to ground that has loaded.
        terrain.select_settled(&view, &mut patches);
        check_whole(&terrain, index)?;
        populace.update(&patches);
        let view = populace.fit(&terrain, view);
        offscreen.compositor.set_time(pose.time.unwrap_or(0.0));
        let takes = Takes { repeat: args.repeat, is_still: flight.is_none() };
        let report = draw((&terrain, &mut populace), &view, &mut patches, &mut offscreen, takes);
        device_errors.check()?;
        reports.push(report?);
        check_whole(&terrain, index)?;
        let pixels = offscreen.pixels()?;
        device_errors.check()?;
        video.as_mut().map(|video| video.add(&pixels)).transpose()?;
        let Some(file) = folder.map(|folder| picture_path(folder, index)) else { continue };
        files::write_png(&file, size, &pixels)?;
        if args.depth {
            files::write_pfm(&file.with_extension("pfm"), size, &offscreen.depths()?)?;
        }
    }

    folder.map(|folder| write_reports(folder, &reports, args.depth)).transpose()?;
    video.map(Video::finish).transpose()?;
    tell_of_lowered_detail(&reports, terrain.settings.pixel_error);
    let places: Vec<_> =
        folder.into_iter().chain(args.video.as_deref()).map(|place| place.display().to_string()).collect();
    let (count, adapter) = (poses.len(), gpu.adapter.get_info().name);
    files::say(format!(
        "Wrote {count} picture{} to {}, drawn by {adapter}",
        if count == 1 { "" } else { "s" },
        places.join(" and ")
    ))
}

/// A flight can be sure to clear only ground that has loaded.
fn clear_of_the_ground(flight: &Flight, terrain: &Terrain, pose: &Pose) -> Pose {
    let under_eye = terrain.keep_loaded(pose.eye, 0.0);
    under_eye.wait().map_or(*pose, |()| flight.pose_at(pose.time.unwrap_or(0.0)))
}

/// Fails if any tile has, since coarser ground would stand in for it.
fn check_whole(terrain: &Terrain, index: usize) -> Result<()> {
    let failure = terrain.take_errors().into_iter().next();
    failure.map_or(Ok(()), Err).with_context(|| format!("picture {index} cannot be drawn whole"))
}

fn tell_of_lowered_detail(reports: &[Report], asked: f32) {
    let lowered = reports.iter().filter(|report| report.over_budget);
    let Some(drawn) = lowered.clone().map(|report| report.pixel_error).reduce(f32::max) else { return };
    let how = match drawn > asked {
        true => format!("the error drawn is up to {drawn:.1} px, not {asked}"),
        false => format!("colours and shadows are softer, though the error is within {asked} px"),
    };
    let (count, all) = (lowered.count(), reports.len());
    files::warn(format!("--memory-budget or the adapter's limits lowered detail in {count} of {all} pictures: {how}"));
}

/// The field of view, a pose for each picture, and any flight that they lie on.
fn poses(
    path: Option<CameraPath>,
    (world, terrain): (&World, &Terrain),
    fps: Option<f32>,
    duration: Option<f32>,
) -> Result<(f32, Vec<Pose>, Option<Flight>)> {
    let is_tour = path.is_none();
    let mut path = path.map_or_else(|| world.tour(terrain), Ok)?;
    let Some(fps) = fps.map(f64::from) else {
        // A tour may end where it began.
        let ends = |pose: Option<&Pose>| pose.map(|pose| (pose.eye, pose.target));
        let is_loop = path.poses.len() > 1 && ends(path.poses.first()) == ends(path.poses.last());
        path.poses.truncate(path.poses.len() - usize::from(is_tour && is_loop));
        return Ok((path.fov_y_deg, path.poses, None));
    };
    let flight = Flight::new(&path, terrain, duration.map(f64::from))?;
    let frames = (flight.duration() * fps).round().max(1.0);
    ensure!(frames <= MOST_FRAMES, "the flight has {frames} pictures, and the limit is {MOST_FRAMES}");
    Ok((path.fov_y_deg, (0..frames as u32).map(|frame| flight.pose_at(f64::from(frame) / fps)).collect(), Some(flight)))
}

/// How a picture is drawn.
#[derive(Clone, Copy)]
struct Takes {
    repeat: Option<u32>,
    /// Whether it has nothing to do with the one before.
    is_still: bool,
}

/// Selects and draws a frame, timed until the GPU has finished, and then refines it. With `repeat`, the first only loads.
fn draw(
    (terrain, populace): (&Terrain, &mut Populace),
    view: &View,
    patches: &mut PatchList,
    offscreen: &mut Offscreen,
    Takes { repeat, is_still }: Takes,
) -> Result<Report> {
    let mut frame = || -> Result<_> {
        loop {
            if is_still {
                offscreen.compositor.cut();
            }
            let start = Instant::now();
            terrain.select_settled(view, patches);
            let seen = populace.see(patches);
            let select = start.elapsed();
            let counters = offscreen.draw_populated(patches, seen, view)?;
            // Heights that did not fit may have left ground undrawn, and the next selection has fewer.
            if patches.advice().least_pixel_error.is_none_or(|least| least <= counters.pixel_error) {
                return Ok((start.elapsed(), select, counters));
            }
        }
    };
    let (mut whole, mut select, drawn) = frame()?;
    for turn in 0..repeat.unwrap_or(0) {
        let again = frame()?;
        (whole, select) = if turn == 0 { (again.0, again.1) } else { (whole.min(again.0), select.min(again.1)) };
    }
    let seen = populace.see(patches);
    offscreen.refine(|offscreen| offscreen.draw_populated(patches, seen, view))?;
    let stream = terrain.stream_counters();
    Ok(Report {
        frame_ms: whole.as_secs_f64() * 1e3,
        select_ms: select.as_secs_f64() * 1e3,
        patches: patches.patch_count(),
        triangles: patches.triangles(),
        draw_calls: drawn.draw_calls,
        objects: drawn.objects,
        lights: drawn.lights,
        shadow_passes: drawn.shadow_passes,
        frustum_tests: patches.counters().frustum_tests,
        nodes: patches.counters().nodes,
        occluded_nodes: patches.counters().occluded,
        splat_patches: drawn.splat_patches,
        layer_bytes: drawn.layer_bytes,
        map_bytes: drawn.map_bytes,
        model_bytes: drawn.model_bytes,
        tiles: stream.tiles,
        tile_bytes: stream.bytes,
        failed_tiles: stream.failing,
        over_budget: stream.over_budget || drawn.over_budget,
        pixel_error: patches.pixel_error(),
    })
}
