//! The flythrough window.

mod display;
mod editor;
mod inspector;
mod overlay;
mod panel;
mod pilot;
mod readouts;
mod stage;
mod viewer;

use anyhow::{Result, bail};
use escarp::{Terrain, World};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use crate::scene::SceneArgs;
use crate::{files, render};
use viewer::Viewer;

pub fn run(args: SceneArgs) -> Result<()> {
    let Ok(event_loop) = EventLoop::new() else {
        files::say(format!(
            "There is no display to open a window on, so the tour goes to the folder {}",
            render::DEFAULT_FOLDER
        ))?;
        return render::run(&args.into());
    };
    // Bad input is refused before a window appears.
    let (world, pack) = args.source.open()?;
    let terrain = stage::load_terrain(&args, &world, pack, false)?;
    let mut app = App { waiting: Some((args, world, terrain)), viewer: None, outcome: Ok(()) };
    if let Err(error) = event_loop.run_app(&mut app) {
        bail!("the window system failed: {error}");
    }
    app.outcome
}

struct App {
    /// What to show, until there is a window to show it in.
    waiting: Option<(SceneArgs, World, Terrain)>,
    viewer: Option<Viewer>,
    outcome: Result<()>,
}

impl App {
    fn stop(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        self.outcome = outcome;
        event_loop.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((args, world, terrain)) = self.waiting.take() else { return };
        match Viewer::open(event_loop, args, world, terrain) {
            Ok(viewer) => self.viewer = Some(viewer),
            Err(error) => self.stop(event_loop, Err(error)),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match self.viewer.as_mut().map(|viewer| viewer.handle(&event)) {
            Some(Ok(viewer::Flow::Quit)) => self.stop(event_loop, Ok(())),
            Some(Err(error)) => self.stop(event_loop, Err(error)),
            Some(Ok(viewer::Flow::Continue)) | None => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the window system is still there.
        if let Some(mut viewer) = self.viewer.take() {
            viewer.stop_recording();
            viewer.rescue_edits();
        }
    }
}
