//! A world on a screen, and the controls that the page has of it.

mod frame;

use escarp::glam::{DVec2, DVec3, UVec2};
use escarp::governor::Governor;
use escarp::{Compositor, Look, PatchList, Pilot, PilotMode, Pose, Settings, Visible};
use frame::Rest;
use wasm_bindgen::prelude::*;

use crate::problem::Problem;
use crate::screen::Screen;
use crate::source::Source;

/// Draws a [`Source`] on a [`Screen`].
#[wasm_bindgen]
pub struct Viewer {
    screen: Screen,
    source: Source,
    compositor: Compositor,
    pilot: Pilot,
    /// Where the page put the camera, until it is steered. The pilot alone would stay wherever coarse ground lifted it.
    placed: Option<Pose>,
    /// Whether the camera has left its first place.
    has_moved: bool,
    patches: PatchList,
    visible: Visible,
    governor: Governor,
    options: Options,
    /// The seconds that clouds, water and wind have moved for.
    clock: f64,
    /// When the last live frame was drawn, unless there has been a pause since.
    last_frame: Option<f64>,
    rest: Rest,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Options {
    size: UVec2,
    hour: Option<f32>,
    is_still: bool,
    keeps_detail: bool,
}

#[wasm_bindgen]
impl Viewer {
    /// At the start of the tour.
    #[wasm_bindgen(constructor)]
    pub fn new(screen: Screen, source: Source) -> Result<Viewer, Problem> {
        let compositor = Compositor::new(&screen.gpu, &source.terrain, screen.format, look(&source, None))?;
        Ok(Self {
            pilot: Pilot::new(&source.terrain, &source.tour),
            placed: None,
            has_moved: false,
            screen,
            source,
            compositor,
            patches: PatchList::default(),
            visible: Visible::default(),
            governor: Governor::default(),
            options: Options::default(),
            clock: 0.0,
            last_frame: None,
            rest: Rest::default(),
        })
    }

    /// Sets the size of its box, in the screen's own pixels.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.options.size = UVec2::new(width, height);
    }

    /// Takes the element's attributes. `None` is the default.
    pub fn configure(&mut self, hour: Option<f32>, pixel_error: Option<f32>, is_still: bool, keeps_detail: bool) {
        self.options = Options { hour, is_still, keeps_detail, ..self.options };
        self.source.terrain.settings.pixel_error = pixel_error.unwrap_or(Settings::default().pixel_error);
    }

    /// The eye, and then the target.
    pub fn camera(&self) -> Vec<f64> {
        let Pose { eye, target, .. } = self.pilot.pose();
        [eye, target].map(<[f64; 3]>::from).concat()
    }

    /// Takes what [`Self::camera`] gives.
    #[wasm_bindgen(js_name = setCamera)]
    pub fn set_camera(&mut self, numbers: &[f64]) {
        if let &[eye, target] = numbers.as_chunks().0 {
            let pose = Pose::new(eye.into(), target.into());
            self.pilot.set_pose(pose);
            self.placed = Some(pose);
            self.has_moved |= self.screen.finished() > 0;
        }
    }

    /// `tour`, `fly` or `walk`.
    pub fn mode(&self) -> String {
        self.pilot.mode.name().into()
    }

    /// Takes what [`Self::mode`] gives.
    #[wasm_bindgen(js_name = setMode)]
    pub fn set_mode(&mut self, name: &str) {
        self.pilot.mode = PilotMode::ALL.into_iter().find(|mode| mode.name() == name).unwrap_or(self.pilot.mode);
        self.placed.take_if(|_| self.pilot.mode != PilotMode::Fly);
    }

    /// Holds a key down, or lets it go.
    pub fn key(&mut self, code: &str, is_down: bool) {
        if is_down { self.steered().press(code) } else { self.pilot.release(code) }
    }

    /// As [`Pilot::release_all`].
    #[wasm_bindgen(js_name = releaseAll)]
    pub fn release_all(&mut self) {
        self.pilot.release_all();
    }

    /// As [`Pilot::turn`].
    pub fn turn(&mut self, right: f64, down: f64) {
        self.steered().turn(DVec2::new(right, down));
    }

    /// As [`Pilot::steer`].
    pub fn steer(&mut self, right: f64, up: f64, forward: f64) {
        self.steered().steer(DVec3::new(right, up, forward));
    }

    /// As [`Pilot::scroll`].
    pub fn scroll(&mut self, notches: f64) {
        self.pilot.scroll(notches);
    }

    /// How many frames the GPU has finished.
    pub fn frames(&self) -> f64 {
        self.screen.finished() as f64
    }

    /// Runs a slice of the background jobs, and says whether there may be more. They wait for the first picture.
    pub fn work(&self) -> bool {
        if self.screen.finished() == 0 {
            return false;
        }
        self.source.scheduler.run_slice();
        self.source.scheduler.run_one()
    }

    /// The share of the view's tiles that have come.
    pub fn progress(&self) -> f64 {
        match self.source.terrain.readiness(&self.patches) {
            Some(tiles) if tiles.loading > 0 => tiles.loaded as f64 / (tiles.loaded + tiles.loading) as f64,
            Some(_) => 1.0,
            None => 0.0,
        }
    }

    /// Why a tile has failed to load since the last call, if any has.
    #[wasm_bindgen(js_name = takeProblem)]
    pub fn take_problem(&self) -> Option<String> {
        self.source.terrain.take_errors().into_iter().next().map(|error| Problem::from(error).0)
    }

    /// Whether its WebGPU device is gone for good.
    #[wasm_bindgen(js_name = isLost)]
    pub fn is_lost(&self) -> bool {
        self.screen.is_lost()
    }
}

impl Viewer {
    fn steered(&mut self) -> &mut Pilot {
        self.placed = None;
        self.has_moved = true;
        &mut self.pilot
    }
}

fn look(Source { world, terrain, shading, .. }: &Source, hour: Option<f32>) -> Look {
    let sun = hour.map_or(world.sun, |hour| world.sun.at(hour));
    let world = escarp::World { sun, sky: world.sky, preset: world.preset, ..Default::default() };
    Look { shading: *shading, ..world.look_over(terrain) }
}
