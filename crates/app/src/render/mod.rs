//! `escarp render`.

mod folder;
mod shots;
mod studio;

use std::path::{Path, PathBuf};

use anyhow::Result;
use escarp::{CameraPath, FilmFormat, Gpu, Inputs, Pose, Terrain, Track};
use indicatif::ProgressIterator;

use self::folder::{Report, check_replaces_nothing, picture_path, write_reports};
pub use self::shots::Shots;
pub use self::studio::{Studio, Subject};
use crate::device_errors::DeviceErrors;
use crate::files;
use crate::scene::{SceneArgs, within};
use crate::video::Video;

pub const DEFAULT_FOLDER: &str = "escarp-tour";
pub const VIDEO_FPS: f32 = 30.0;
pub const VIDEO_SAMPLES: u32 = 8;
/// About how many stills show a track.
const STILLS_OF_A_TRACK: usize = 8;

#[derive(Debug, clap::Args)]
pub struct RenderArgs {
    /// The folder for NNNN.png and frames.json [default: escarp-tour, or none with --video]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A JSON list of poses [default: a tour of the terrain]
    #[arg(long, value_name = "FILE")]
    camera_path: Option<PathBuf>,
    /// A GPX track to draw on the ground. Unless there is a --camera-path, the camera follows it
    #[arg(long, value_name = "FILE.gpx")]
    track: Option<PathBuf>,
    /// Takes out of the camera's path the shakes that are quicker than this, such as 1 for a recording
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = within(0.01, 3600.0))]
    smooth: Option<f32>,
    /// Averages this many jittered frames for each picture, with motion blur in a flight [default: 1, or 8 with --video]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=FilmFormat::MOST_SAMPLES.into()))]
    samples: Option<u32>,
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

impl RenderArgs {
    /// For stills of the tour, or of a `track`.
    pub fn tour(scene: SceneArgs, track: Option<PathBuf>) -> Self {
        Self {
            out: None,
            camera_path: None,
            track,
            smooth: None,
            samples: None,
            depth: false,
            repeat: None,
            fps: None,
            video: None,
            duration: None,
            force: false,
            scene,
        }
    }

    /// `None` for stills.
    fn fps(&self) -> Option<f32> {
        self.fps.or((self.video.is_some() || self.duration.is_some()).then_some(VIDEO_FPS))
    }

    fn samples(&self) -> u32 {
        self.samples.unwrap_or(if self.video.is_some() { VIDEO_SAMPLES } else { 1 })
    }

    /// Along any `given` path.
    fn shots(&self, given: Option<CameraPath>, subject: &Subject) -> Result<Shots> {
        let mut path = given.map_or_else(|| self.usual_path(subject), Ok)?;
        if let Some(seconds) = self.smooth {
            path = path.smoothed(seconds.into())?;
        }
        match self.fps() {
            Some(fps) => Shots::film(&path, &subject.terrain, fps, self.duration),
            None => Ok(Shots::stills(path)),
        }
    }

    /// After the track, or else round the world's tour.
    fn usual_path(&self, Subject { world, terrain, track, .. }: &Subject) -> Result<CameraPath> {
        let is_film = self.fps().is_some();
        if let Some(track) = track {
            let path = track.camera_path(terrain);
            let every = if is_film { 1 } else { path.poses.len() / STILLS_OF_A_TRACK };
            return Ok(CameraPath { poses: path.poses.iter().step_by(every).copied().collect(), ..path });
        }
        let mut tour = world.tour(terrain)?;
        // The built-in one goes round and round in the window, but a film of it begins and ends.
        tour.ease |= world.tour.is_none();
        let ends = |pose: Option<&Pose>| pose.map(|pose| Pose { time: None, ..*pose });
        if !is_film && tour.poses.len() > 1 && ends(tour.poses.first()) == ends(tour.poses.last()) {
            tour.poses.pop();
        }
        Ok(tour)
    }
}

pub fn run(args: &RenderArgs) -> Result<()> {
    let (scene, size, (world, pack)) = (&args.scene, args.scene.size(), args.scene.source.open()?);
    let path = args.camera_path.as_ref().map(CameraPath::open).transpose()?;
    let mut video = args.video.as_ref().zip(args.fps()).map(|(file, fps)| Video::start(file, size, fps)).transpose()?;
    let folder = args.out.as_deref().or((video.is_none() || args.depth).then_some(Path::new(DEFAULT_FOLDER)));

    let (terrain, gpu) = rayon::join(|| scene.terrain(&world, pack), Gpu::headless);
    let (terrain, gpu) = (terrain?, gpu?);
    let device_errors = DeviceErrors::of(&gpu);
    let track = args.track.as_deref().map(|file| open_track(file, &terrain)).transpose()?;
    let subject = Subject { look: scene.look(&world, Some(&terrain)), world, terrain, track };
    let shots = args.shots(path, &subject)?;
    let inputs = Inputs::new(&subject.world, scene.source.inputs.iter().chain(&args.camera_path).chain(&args.track));
    let mut studio = Studio::new(&gpu, subject, FilmFormat { size, samples: args.samples(), has_depths: args.depth })?;
    args.video.iter().try_for_each(|video| inputs.check_output(video))?;
    if let Some(folder) = folder {
        check_replaces_nothing(folder, shots.count(), &inputs, args.force)?;
        files::make_folder(folder)?;
    }

    let mut reports = Vec::new();
    for index in (0..shots.count()).progress_with(files::progress(shots.count())) {
        let (photo, report) = studio.take(&shots, index, args.repeat.unwrap_or(0), || Ok(device_errors.check()?))?;
        reports.push(report);
        video.as_mut().map(|video| video.add(&photo.pixels)).transpose()?;
        let Some(file) = folder.map(|folder| picture_path(folder, index)) else { continue };
        files::write_png(&file, size, &photo.pixels)?;
        if args.depth {
            files::write_pfm(&file.with_extension("pfm"), size, &photo.depths)?;
        }
    }

    folder.map(|folder| write_reports(folder, &reports, args.depth)).transpose()?;
    video.map(Video::finish).transpose()?;
    tell_of_lowered_detail(&reports, scene.drawing.pixel_error);
    let places: Vec<_> =
        folder.into_iter().chain(args.video.as_deref()).map(|place| place.display().to_string()).collect();
    let (count, adapter) = (shots.count(), gpu.adapter.get_info().name);
    files::say(format!(
        "Wrote {count} picture{} to {}, drawn by {adapter}",
        if count == 1 { "" } else { "s" },
        places.join(" and ")
    ))
}

/// Says if some of it is off the map.
pub fn open_track(file: &Path, terrain: &Terrain) -> Result<Track> {
    let track = Track::open(file, terrain)?;
    if track.points_off_the_map() > 0 {
        let count = track.points_off_the_map();
        files::warn(format!("{}: points that are off the map are left out: {count} of them", file.display()));
    }
    Ok(track)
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
