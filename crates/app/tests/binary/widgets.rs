//! Works the window's widgets by their names, with the real mouse and keyboard.

use serde::Deserialize;

use crate::desktop::Desktop;

/// What the app writes to `ESCARP_WIDGETS` after each frame.
#[derive(Deserialize)]
struct Frame {
    frame: u64,
    widgets: Vec<Widget>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Widget {
    pub name: String,
    pub value: Option<String>,
    /// Left, top, right and bottom.
    pub pixels: [f32; 4],
    role: String,
    enabled: bool,
}

impl Desktop {
    fn frame(&self) -> Frame {
        self.wait_for("a frame", || serde_json::from_slice(&std::fs::read(self.widget_list()).ok()?).ok())
    }

    /// Two are enough for all input so far to have been handled.
    #[track_caller]
    pub fn wait_for_frames(&self, count: u64) {
        let start = self.frame().frame;
        self.wait_for("more frames", || (self.frame().frame >= start + count).then_some(()));
    }

    /// All that has a name, labels too.
    pub fn texts(&self) -> Vec<Widget> {
        self.frame().widgets
    }

    /// Returns the whole of the first name or label that has `text` in it.
    #[track_caller]
    pub fn wait_for_text(&self, text: &str) -> String {
        self.wait_for(text, || self.frame().widgets.into_iter().map(|it| it.name).find(|name| name.contains(text)))
    }

    /// The control of this name, once it is enabled and has stopped moving. Of a slider, that is its number.
    #[track_caller]
    pub fn control(&self, name: &str) -> Widget {
        let is_control = |it: &Widget| it.enabled && !["Label", "Slider", "Window"].contains(&&*it.role);
        let topmost = |one: &Widget, other: &Widget| one.pixels[1].total_cmp(&other.pixels[1]);
        let find =
            || self.frame().widgets.into_iter().filter(|it| it.name.trim() == name && is_control(it)).min_by(topmost);
        self.wait_for(name, || {
            let before = find()?;
            self.wait_for_frames(2);
            find().filter(|now| now.pixels == before.pixels)
        })
    }

    /// Scrolls the panel as far as it takes.
    #[track_caller]
    pub fn click(&self, name: &str) {
        let geometry = self.act("getwindowgeometry --shell WINDOW");
        let height: u32 = geometry.lines().find_map(|line| line.strip_prefix("HEIGHT=")?.parse().ok()).unwrap();
        let [x, y] = self.wait_for(name, || {
            let [left, top, right, bottom] = self.control(name).pixels;
            let [x, y] = [left.midpoint(right), top.midpoint(bottom)];
            let is_under_tabs = || !self.is_in_heading(name) && x < self.tabs()[2] && y < self.tabs()[3] + 8.0;
            let wheel = match () {
                () if y > height as f32 - 4.0 => 5,
                () if is_under_tabs() => 4,
                () => return Some([x as u32, y as u32]),
            };
            self.act(&format!("mousemove --window WINDOW 4 {} click --repeat 2 --delay 1 {wheel}", height - 40));
            None
        });
        self.click_at(x, y);
    }

    fn is_in_heading(&self, name: &str) -> bool {
        ["Open…", "Save", "Save As…", "Help", "Look", "Film", "Edit", "Measure", "Resume"].contains(&name)
    }

    /// The pixels of the last tab, under which the panel scrolls.
    fn tabs(&self) -> [f32; 4] {
        self.frame().widgets.into_iter().find(|it| it.name == "Measure").map_or([0.0; 4], |it| it.pixels)
    }

    #[track_caller]
    pub fn point_at(&self, x: u32, y: u32) {
        self.act(&format!("mousemove --window WINDOW {x} {y}"));
        self.wait_for_frames(2);
    }

    #[track_caller]
    pub fn click_at(&self, x: u32, y: u32) {
        self.point_at(x, y);
        self.act("click 1");
        self.wait_for_frames(3);
    }

    /// Types `text`, which has no spaces, in place of what a field has, and presses Enter.
    #[track_caller]
    pub fn fill(&self, name: &str, text: &str) {
        self.click(name);
        self.act("key ctrl+a");
        self.act(&format!("type --delay 1 -- {text}"));
        self.wait_for_frames(2);
        self.act("key Return");
        self.wait_for_frames(3);
    }

    /// Answers the file dialog that is open.
    #[track_caller]
    pub fn choose_file(&self, name: &str) {
        self.fill("File name", name);
    }
}
