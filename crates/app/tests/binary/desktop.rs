//! Runs the app on an X server of its own, and works its keyboard and mouse.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::{Folder, stdout};

/// Only a failure waits this long.
const PATIENCE: Duration = Duration::from_secs(30);
const WIDGET_LIST: &str = "widgets.json";

/// A process that ends with the test.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

pub struct Desktop {
    app: Process,
    server: Process,
    display: String,
    /// Where the server keeps its pixels, and the app its list of widgets.
    screen: tempfile::TempDir,
    window: String,
    log: String,
    pub folder: Folder,
}

impl Desktop {
    /// Returns once the window has drawn a frame.
    pub fn open(line: &str) -> Self {
        Self::open_in(Folder::new(), line)
    }

    pub fn open_in(folder: Folder, line: &str) -> Self {
        Self::run(folder.command(line), folder)
    }

    /// Returns once the program has a window whose title starts as the app's does.
    pub fn run(mut program: Command, folder: Folder) -> Self {
        let (mut server, screen) = (Command::new("Xvfb"), tempfile::tempdir().unwrap());
        server.args("-displayfd 1 -nolisten tcp -noreset -screen 0 800x600x24 -fbdir".split(' ')).arg(screen.path());
        let mut server =
            Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("scripts/setup installs Xvfb"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let (display, log) = (format!(":{number}"), format!("log-{}", server.0.id()));
        let file = File::create(folder.path(&log)).unwrap();
        program.env("ESCARP_WIDGETS", screen.path().join(WIDGET_LIST));
        let app = program.env("DISPLAY", &display).stdout(file.try_clone().unwrap()).stderr(file).spawn();
        let mut desktop =
            Self { app: Process(app.unwrap()), server, display, screen, window: String::new(), log, folder };
        desktop.window = desktop.wait_for("a window", || {
            let found = desktop.xdotool("search --name ^Escarp:").output().expect("scripts/setup installs xdotool");
            String::from_utf8_lossy(&found.stdout).lines().next().map(String::from)
        });
        // There is no window manager to do it.
        desktop.act("windowfocus --sync WINDOW");
        desktop
    }

    fn xdotool(&self, line: &str) -> Command {
        let mut command = Command::new("xdotool");
        command.args(line.replace("WINDOW", &self.window).split(' ')).env("DISPLAY", &self.display);
        command
    }

    /// Runs a line of xdotool, in which `WINDOW` stands for the app's.
    #[track_caller]
    pub fn act(&self, line: &str) -> String {
        stdout(&mut self.xdotool(line))
    }

    pub fn widget_list(&self) -> std::path::PathBuf {
        self.screen.path().join(WIDGET_LIST)
    }

    /// All that the app has printed.
    pub fn log(&self) -> String {
        String::from_utf8(self.folder.read(&self.log)).unwrap()
    }

    #[track_caller]
    pub fn wait_for<T>(&self, what: &str, found: impl FnMut() -> Option<T>) -> T {
        let Some(found) = poll(found) else {
            panic!(
                "gave up waiting for {what}. Last first, the app said {:#?}",
                Vec::from_iter(self.log().lines().rev().take(8))
            )
        };
        found
    }

    #[track_caller]
    pub fn wait_for_title(&self, title: &str) {
        self.wait_for(title, || (self.act("getwindowname WINDOW").trim() == title).then_some(()));
    }

    /// Does something, and returns the rest of the next line that the app begins with `start`.
    #[track_caller]
    pub fn reply(&self, start: &str, action: impl FnOnce()) -> String {
        let old = self.log().len();
        action();
        self.wait_for(start, || {
            let log = self.log();
            log[old..].split_inclusive('\n').find_map(|line| Some(line.strip_prefix(start)?.strip_suffix('\n')?.into()))
        })
    }

    /// Presses a key that saves a file, and returns the file's name.
    #[track_caller]
    pub fn save_with(&self, key: &str) -> String {
        self.reply("Saved ", || drop(self.act(&format!("key {key}"))))
    }

    /// Takes screenshots until one passes `test`.
    #[track_caller]
    pub fn wait_for_picture(&self, what: &str, test: impl Fn(&image::RgbImage) -> bool) -> image::RgbImage {
        self.wait_for(what, || Some(self.folder.picture(&self.save_with("p"))).filter(&test))
    }

    /// What is on the screen now, from the server's XWD file.
    pub fn screen(&self) -> image::RgbImage {
        let dump = std::fs::read(self.screen.path().join("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(dump.as_chunks().0[index]);
        let [header, width, height, row, colours] = [0, 4, 5, 12, 19].map(field);
        image::RgbImage::from_fn(width, height, |x, y| {
            let at = (header + 12 * colours + y * row + 4 * x) as usize;
            [2, 1, 0].map(|channel| dump[at + channel]).into()
        })
    }

    pub fn quit(mut self) -> ExitStatus {
        self.quit_with("Escape")
    }

    pub fn quit_with(&mut self, keys: &str) -> ExitStatus {
        self.act(&format!("key {keys}"));
        self.wait_for_exit()
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        poll(|| self.app.0.try_wait().unwrap()).expect("the app ends")
    }

    pub fn signal(&self, name: &str) {
        signal(&self.app, name);
    }

    pub fn stop_server(&self) {
        signal(&self.server, "TERM");
    }

    pub fn set_keyboard(&self, layout: &str) {
        stdout(Command::new("setxkbmap").arg(layout).env("DISPLAY", &self.display));
    }

    /// With a brush, raises the ground at a point of the window, and waits for the title to show it.
    #[track_caller]
    pub fn stroke(&self, x: u32, y: u32) {
        self.act(&format!("mousemove --window WINDOW {x} {y} sleep 0.3 mousedown 1"));
        self.wait_for("an edit", || self.act("getwindowname WINDOW").contains("* (fly, raise)").then_some(()));
        self.act("sleep 0.2 mouseup 1");
    }
}

fn signal(process: &Process, name: &str) {
    stdout(Command::new("sh").args(["-c", &format!("kill -s {name} {}", process.0.id())]));
}

fn poll<T>(mut found: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if let Some(found) = found() {
            return Some(found);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    None
}
