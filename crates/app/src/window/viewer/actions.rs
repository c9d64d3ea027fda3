//! What the keys and buttons do.

use anyhow::Result;
use escarp::{View, wgpu};

use super::Viewer;
use crate::files;
use crate::window::governor::Quality;
use crate::window::inspector::Inspector;
use crate::window::question::Answer;
use crate::window::tabs::Task;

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
            Action::Record => self.tabs.film.record(self.tabs.task() == Task::Film, &mut self.work),
            Action::Screenshot => {
                let path = files::unused_name("escarp-screenshot", "png");
                let saved = self.screenshot(&path);
                self.work.news.report(saved.map(|()| format!("Saved {}", path.display())));
            }
            Action::Undo | Action::Redo if self.tabs.task() == Task::Film => {
                self.tabs.film.retrace(matches!(action, Action::Redo), &mut self.work);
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

    /// Draws the last frame again, in full detail and without the panel, since a swap chain cannot always be read.
    fn screenshot(&mut self, path: &std::path::Path) -> Result<()> {
        let view = View { size: self.film_size().unwrap_or(self.work.view.size), ..self.work.view };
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
