//! A small game: `cargo run --release -p escarp --features rapier --example woodcutter [PACK]`.

mod figure;
mod game;
mod screen;
mod walker;

use std::{collections::HashSet, path::Path, path::PathBuf, time::Instant};

use escarp::{World, glam::DVec2};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::{application::ApplicationHandler, event::KeyEvent, event::WindowEvent, window::WindowId};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    play(EventLoop::new()?, std::env::args_os().nth(1).map(PathBuf::from), &std::env::current_exe()?)
}

/// Plays in a `pack`, or bakes one. That and the save go `beside` another file.
pub fn play(event_loop: EventLoop<()>, pack: Option<PathBuf>, beside: &Path) -> Outcome {
    let baked = beside.with_extension("escarp");
    if pack.is_none() {
        World::parse(include_str!("valley.toml"), "valley.toml".as_ref())?.bake(&baked, drop)?;
    }
    let game = game::Game::open(&pack.unwrap_or(baked), beside.with_extension("save"))?;
    let mut app = App { game, screen: None, held: HashSet::new(), last_frame: Instant::now(), outcome: Ok(()) };
    event_loop.run_app(&mut app)?;
    app.outcome
}

struct App {
    game: game::Game,
    screen: Option<screen::Screen>,
    held: HashSet<KeyCode>,
    last_frame: Instant,
    outcome: Outcome,
}

impl App {
    fn key(&mut self, event: &KeyEvent, event_loop: &ActiveEventLoop) {
        let PhysicalKey::Code(key) = event.physical_key else { return };
        let has_changed = if event.state.is_pressed() { self.held.insert(key) } else { self.held.remove(&key) };
        let done = match key {
            _ if !(has_changed && event.state.is_pressed()) => return,
            KeyCode::KeyF => self.game.fell(),
            KeyCode::KeyG => self.game.dig(),
            KeyCode::F5 => self.game.save(),
            KeyCode::F9 => self.game.load(),
            KeyCode::Escape => return event_loop.exit(),
            _ => return,
        };
        self.game.report(&done.unwrap_or_else(|error| format!("Failed: {error}")));
    }

    fn frame(&mut self) -> Outcome {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64().min(0.5);
        let axis = |less, more| f64::from(self.held.contains(&more)) - f64::from(self.held.contains(&less));
        screen.forward = DVec2::from_angle(2.0 * seconds * axis(KeyCode::KeyQ, KeyCode::KeyE)).rotate(screen.forward);
        let stick = DVec2::new(axis(KeyCode::KeyS, KeyCode::KeyW), axis(KeyCode::KeyA, KeyCode::KeyD));
        let steps = (seconds * 60.0).ceil();
        for _ in 0..steps as u32 {
            self.game.step(screen.forward.rotate(stick).normalize_or_zero(), seconds / steps)?;
        }
        screen.draw(&mut self.game)
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.outcome = screen::Screen::open(event_loop, &self.game).map(|screen| self.screen = Some(screen));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::KeyboardInput { event, .. } => self.key(&event, event_loop),
            WindowEvent::RedrawRequested if self.outcome.is_ok() => self.outcome = self.frame(),
            WindowEvent::CloseRequested => event_loop.exit(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match (&self.screen, &self.outcome) {
            (Some(screen), Ok(())) => screen.window.request_redraw(),
            _ => event_loop.exit(),
        }
    }
}
