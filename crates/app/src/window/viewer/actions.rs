//! What the keys and buttons do.

use std::time::Instant;

use anyhow::Result;
use escarp::{CameraPath, Pose, wgpu};

use super::Viewer;
use crate::files;
use crate::window::governor::Quality;
use crate::window::inspector::Inspector;
use crate::window::question::Answer;

/// Seconds between the poses of a recorded path.
const RECORD_EVERY: f64 = 0.2;

/// What both a key and a button can ask for.
#[derive(Clone, Copy)]
pub enum Action {
    Freeze,
    Inspect,
    Screenshot,
    Record,
    Open,
    Save,
    SaveAs,
    Undo,
    Redo,
    Answer(Answer),
}

impl Viewer {
    pub(super) fn act(&mut self, action: Action) {
        match action {
            Action::Freeze => self.frozen = self.frozen.xor(Some(self.work.view)),
            Action::Inspect if self.inspector.is_some() => {
                self.inspector = None;
                self.work.stage.scene.compositor.inspect(None);
            }
            Action::Inspect => {
                self.inspector = Some(Inspector::new());
                self.let_go();
            }
            Action::Record if self.recording.is_some() => self.stop_recording(),
            Action::Record => self.recording = Some((Instant::now(), vec![self.pose_at(0.0)])),
            Action::Screenshot => {
                let path = files::unused_name("escarp-screenshot", "png");
                let saved = self.screenshot(&path);
                self.work.news.report(saved.map(|()| format!("Saved {}", path.display())));
            }
            Action::Undo | Action::Redo => {
                if let Err(error) = self.tabs.edit.retrace(&mut self.work.stage, matches!(action, Action::Redo)) {
                    self.work.news.fail(error);
                }
            }
            Action::Answer(answer) => self.answer(answer),
            Action::Open => self.ask_what_to_open(),
            Action::Save => self.save(true),
            Action::SaveAs => self.ask_where_to_save(),
        }
    }

    pub(super) fn stop_recording(&mut self) {
        let Some((since, mut poses)) = self.recording.take() else { return };
        // The path ends where the camera is, and takes no shorter a step to get there than elsewhere.
        let latest = poses.last().and_then(|pose| pose.time).unwrap_or(0.0);
        poses.push(self.pose_at(since.elapsed().as_secs_f64().max(latest + RECORD_EVERY)));
        let path = files::unused_name("escarp-path", "json");
        let saved = CameraPath::new(poses).save(&path);
        self.work.news.report(saved.map(|()| format!("Saved {}", path.display())).map_err(Into::into));
    }

    fn pose_at(&self, time: f64) -> Pose {
        Pose { time: Some(time), ..self.work.pilot.pose() }
    }

    pub(super) fn keep_recording(&mut self) {
        if let Some((since, poses)) = &mut self.recording {
            let time = since.elapsed().as_secs_f64();
            if poses.last().is_none_or(|last| last.time < Some(time - RECORD_EVERY)) {
                poses.push(Pose { time: Some(time), ..self.work.pilot.pose() });
            }
        }
    }

    /// Draws the last frame again, in full detail and without the panel, since a swap chain cannot always be read.
    fn screenshot(&mut self, path: &std::path::Path) -> Result<()> {
        let view = self.work.view;
        let target = self.display.gpu.readable_target(view.size, self.display.format);
        self.select(&view, Quality::default());
        self.draw(&view, &target)?;
        let mut pixels: Vec<[u8; 4]> = self.display.gpu.read(target.texture())?;
        if self.display.format.remove_srgb_suffix() == wgpu::TextureFormat::Bgra8Unorm {
            pixels.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        }
        files::write_png(path, view.size, &pixels)
    }
}
