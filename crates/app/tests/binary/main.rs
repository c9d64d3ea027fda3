//! The `escarp` binary, as a user runs it.

mod bad_input;
mod bench;
mod commands;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod dressing;
mod film;
#[cfg(target_os = "linux")]
mod film_tab;
#[cfg(target_os = "linux")]
mod first_film;
#[cfg(target_os = "linux")]
mod game;
mod meshes;
#[path = "../../../stream/tests/pack/nginx.rs"]
mod nginx;
mod outputs;
mod packs;
#[cfg(target_os = "linux")]
mod panel;
#[cfg(target_os = "linux")]
mod recovery;
#[cfg(target_os = "linux")]
mod widgets;
#[cfg(target_os = "linux")]
mod window;

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::rc::Rc;

use tempfile::TempDir;

/// A cone 300 m high on a plain at 100 m, 1,280 m across, as `cone.png` with these options.
const CONE: &str = "cone.png --cell-size 10 --height-scale 0.1";
/// The same as a world file, with a layer that is quick to load.
const WORLD: &str = "version = 1
heightmap = 'cone.png' # our hill
import = { cell-size = 10, height-scale = 0.1 }
layer = [{ colour = [200, 30, 30] }]
";

fn cone_height(x: f64, z: f64) -> f64 {
    100.0 + (300.0 - 0.5 * (x - 640.0).hypot(z - 640.0)).max(0.0)
}

/// A working folder that holds `cone.png` and `world.toml`.
#[derive(Clone)]
struct Folder(Rc<TempDir>);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap().into());
        let sample = |x, z| image::Luma([(cone_height(f64::from(x * 10), f64::from(z * 10)) * 10.0).round() as u16]);
        image::ImageBuffer::from_fn(129, 129, sample).save(folder.path("cone.png")).unwrap();
        folder.write("world.toml", WORLD);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Whole or not at all, since a window may be watching.
    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path("partial"), contents).unwrap();
        fs::rename(self.path("partial"), self.path(name)).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    fn picture(&self, name: &str) -> image::RgbImage {
        image::load_from_memory(&self.read(name)).unwrap().into_rgb8()
    }

    fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `escarp` with the words of `line`, and no display.
    fn command(&self, line: &str) -> Command {
        self.command_of(env!("CARGO_BIN_EXE_escarp"), line)
    }

    fn command_of(&self, program: impl AsRef<std::ffi::OsStr>, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(line.split_whitespace()).current_dir(self.0.path()).env("XDG_RUNTIME_DIR", self.0.path());
        command.env("XDG_DATA_HOME", self.path("data"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command.env_remove("XDG_CURRENT_DESKTOP");
        command
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        stdout(&mut self.command(line))
    }
}

/// What a command that must succeed prints.
#[track_caller]
fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}. Run scripts/setup"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
