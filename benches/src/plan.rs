//! What to measure, and how much of it.

use std::path::PathBuf;

use escarp::glam::UVec2;
use escarp::{CameraPath, LoadOptions, Look, Settings, Terrain, World};

use crate::routes::{OWN, STANDARD};
use crate::{Error, Report, compare};

/// A world, and the way to draw it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// What the world was opened from. They only name it in the report.
    pub inputs: &'a [PathBuf],
    /// The world.
    pub world: &'a World,
    /// How its terrain may use memory and disk.
    pub load: LoadOptions<'a>,
    /// How patches are selected.
    pub settings: Settings,
    /// How they are shaded.
    pub look: Look,
    /// The picture, in pixels.
    pub size: UVec2,
}

impl Subject<'_> {
    pub(crate) fn terrain(&self) -> Result<Terrain, Error> {
        let mut terrain = Terrain::load_with(self.world, &self.load)?;
        terrain.settings = self.settings;
        Ok(terrain)
    }
}

/// Where to fly, and for how long.
#[derive(Clone, Debug)]
pub struct Plan {
    /// A path to fly in place of the standard ones.
    pub path: Option<CameraPath>,
    /// Frames along each path, if not the usual number.
    pub frames: Option<u32>,
    /// How many times each path is flown after the warm-up. At least 2.
    pub rounds: u32,
    /// How long each live flight lasts.
    pub live_seconds: f64,
    /// How long to fly in real time over a terrain that streams.
    pub stream_seconds: f64,
    /// Whether to measure what each optimisation buys.
    pub ablate: bool,
    /// Whether there are fewer frames by default, and fewer views and settings in each study.
    pub quick: bool,
}

impl Plan {
    /// Enough to find a regression.
    pub fn quick() -> Self {
        Self { rounds: 3, live_seconds: 1.5, stream_seconds: 4.0, quick: true, ..Self::thorough() }
    }

    /// Five times the frames, in more rounds.
    pub fn thorough() -> Self {
        Self {
            path: None,
            frames: None,
            rounds: 5,
            live_seconds: 10.0,
            stream_seconds: 35.0,
            ablate: false,
            quick: false,
        }
    }

    /// Checks that a run of this plan could be compared with `baseline`.
    pub fn check_baseline(&self, baseline: &Report) -> Result<(), Error> {
        let names = if self.path.is_some() { &[OWN][..] } else { &STANDARD };
        let itinerary: Vec<_> = names.iter().map(|&name| (name, self.frames_a_path())).collect();
        compare::check_pairing(&baseline.itinerary(), &itinerary)
    }

    /// By default, a user's path has as many as the standard ones together.
    pub(crate) fn frames_a_path(&self) -> usize {
        let usual = self.pick(8, 40) * if self.path.is_some() { STANDARD.len() } else { 1 };
        self.frames.map_or(usual, |frames| frames as usize)
    }

    pub(crate) fn pick<T>(&self, quick: T, thorough: T) -> T {
        if self.quick { quick } else { thorough }
    }
}
