//! The flythrough window.

mod adjustments;
mod canvas;
mod dialogs;
mod display;
mod dressing;
mod editor;
mod enlarger;
mod film;
mod inspector;
mod look;
mod measure;
mod news;
mod overlay;
mod panel;
mod question;
mod readouts;
mod recovery;
mod scene;
mod stage;
mod tab;
mod tabs;
mod theme;
mod viewer;
mod viewport;
mod widget_list;
mod widgets;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use escarp::governor;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use crate::scene::SceneArgs;
use crate::{files, render};
use recovery::Recovery;
use scene::Loaded;
use viewer::{Flow, Viewer};

/// How long the window has to close after a signal.
const GRACE: Duration = Duration::from_secs(3);

pub fn run(args: SceneArgs, track: Option<PathBuf>) -> Result<()> {
    let Ok(event_loop) = EventLoop::new() else {
        files::say(format!(
            "There is no display to open a window on, so the tour goes to the folder {}",
            render::DEFAULT_FOLDER
        ))?;
        return render::run(&render::RenderArgs::tour(args, track));
    };
    // Bad input is refused before a window appears.
    let (world, pack) = args.source.open()?;
    let loaded = Loaded::new(args, world, pack, false)?;
    let track = track.map(|file| render::open_track(&file, loaded.terrain())).transpose()?;
    let recovery = Recovery::start();
    close_on_signals(recovery.clone(), event_loop.create_proxy())?;

    let mut app = App { waiting: Some(loaded), track, viewer: None, recovery, outcome: Ok(()) };
    let ran = catch_unwind(AssertUnwindSafe(|| event_loop.run_app(&mut app)));
    app.recovery.close();
    ran.map_err(|_| anyhow!("the window was lost"))?.context("the window system failed")?;
    app.outcome
}

/// The work is saved from the signal's own thread, since the window's may be stuck in a driver.
fn close_on_signals(recovery: Recovery, event_loop: EventLoopProxy<()>) -> Result<()> {
    let close = move || {
        recovery.close();
        _ = event_loop.send_event(());
        std::thread::sleep(GRACE);
        std::process::exit(1);
    };
    ctrlc::set_handler(close).context("cannot listen for signals")
}

struct App {
    /// What to show, until there is a window to show it in.
    waiting: Option<Loaded>,
    track: Option<escarp::Track>,
    viewer: Option<Viewer>,
    recovery: Recovery,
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
        let Some(loaded) = self.waiting.take() else { return };
        match Viewer::open(event_loop, loaded, self.track.take(), self.recovery.clone()) {
            Ok(viewer) => self.viewer = Some(viewer),
            Err(error) => self.stop(event_loop, Err(error)),
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        self.stop(event_loop, Err(anyhow!("stopped by a signal")));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = self.viewer.as_mut().filter(|_| !event_loop.exiting()) else { return };
        // winit panics on a window that has been destroyed, and egui on a device that has been lost.
        match catch_unwind(AssertUnwindSafe(|| viewer.handle(&event))).unwrap_or_else(|_| Err(viewer.failure())) {
            Ok(Flow::Continue) => {}
            Ok(Flow::Quit) => self.stop(event_loop, Ok(())),
            Err(error) => self.stop(event_loop, Err(error)),
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the window system is still there.
        if let Some(viewer) = self.viewer.take() {
            viewer.close();
        }
    }
}
