//! Asks the user for files, while the window goes on drawing.

mod browser;

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use browser::Browser;
use winit::window::Window;

use crate::files;

/// What a file is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileKind {
    pub title: &'static str,
    pub name: &'static str,
    /// A file that is saved with none of them gets the first. With none, any file will do.
    pub extensions: &'static [&'static str],
}

impl FileKind {
    fn admits(&self, path: &Path) -> bool {
        let has = |extension: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
        self.extensions.is_empty() || self.extensions.iter().any(has)
    }

    fn completed(&self, path: PathBuf) -> PathBuf {
        if self.admits(&path) { path } else { path.with_added_extension(self.extensions[0]) }
    }
}

enum Dialog {
    /// It gives no files if it is cancelled.
    System(Pin<Box<dyn Future<Output = Vec<PathBuf>>>>),
    Own(Browser),
}

/// One dialog is open at a time.
pub struct Dialogs {
    window: Arc<Window>,
    /// Where the next starts.
    folder: PathBuf,
    asking: Option<(FileKind, Dialog)>,
    answer: Option<(FileKind, Vec<PathBuf>)>,
}

impl Dialogs {
    pub fn new(window: Arc<Window>) -> Self {
        Self { window, folder: std::env::current_dir().unwrap_or_default(), asking: None, answer: None }
    }

    pub fn start_beside(&mut self, file: &Path) {
        let file = std::path::absolute(file).unwrap_or_default();
        file.parent().into_iter().filter(|folder| folder.is_dir()).for_each(|folder| self.folder = folder.into());
    }

    pub fn is_open(&self) -> bool {
        self.asking.is_some()
    }

    /// Whether one is open, or its answer is yet to be taken.
    pub fn is_busy(&self) -> bool {
        self.is_open() || self.answer.is_some()
    }

    /// Asks for files that exist. [`Self::take`] has the answer.
    pub fn open(&mut self, kind: &FileKind) {
        self.ask(*kind, None);
    }

    /// Asks where to save a file, and whether to replace one that is there. [`Self::take`] has the answer.
    pub fn save(&mut self, kind: &FileKind, suggested_name: &str) {
        self.ask(*kind, Some(suggested_name));
    }

    /// The file of this kind that the user has chosen since the last call, or the first of them.
    pub fn take(&mut self, kind: &FileKind) -> Option<PathBuf> {
        self.take_all(kind)?.into_iter().next()
    }

    pub fn take_all(&mut self, kind: &FileKind) -> Option<Vec<PathBuf>> {
        Some(self.answer.take_if(|(asked, _)| asked == kind)?.1)
    }

    fn ask(&mut self, kind: FileKind, name_to_save: Option<&str>) {
        if !self.is_open() {
            let dialog = match has_system_dialogs() {
                true => self.system_dialog(kind, name_to_save),
                false => Dialog::Own(Browser::new(kind, &self.folder, name_to_save)),
            };
            self.asking = Some((kind, dialog));
        }
    }

    fn system_dialog(&self, kind: FileKind, name_to_save: Option<&str>) -> Dialog {
        let mut dialog = rfd::AsyncFileDialog::new().set_title(kind.title).set_directory(&self.folder);
        if !kind.extensions.is_empty() {
            dialog = dialog.add_filter(kind.name, kind.extensions);
        }
        let dialog = dialog.set_parent(&*self.window);
        let Some(name) = name_to_save else {
            let picked = dialog.pick_files();
            return Dialog::System(Box::pin(async { picked.await.into_iter().flatten().map(Into::into).collect() }));
        };
        let complete = move |typed: PathBuf| match kind.completed(typed.clone()) {
            // The user was not asked about replacing this one.
            whole if whole != typed && whole.exists() => files::unused_name(typed, kind.extensions[0]),
            whole => whole,
        };
        let picked = dialog.set_file_name(name).save_file();
        Dialog::System(Box::pin(async move { Vec::from_iter(picked.await.map(|file| complete(file.into()))) }))
    }

    /// Call each frame.
    pub fn show(&mut self, context: &egui::Context) {
        let Some((kind, dialog)) = &mut self.asking else { return };
        let polled = match dialog {
            Dialog::System(future) => future.as_mut().poll(&mut Context::from_waker(Waker::noop())),
            Dialog::Own(browser) => browser.show(context).map(Vec::from_iter),
        };
        let (kind, Poll::Ready(paths)) = (*kind, polled) else { return };
        self.asking = None;
        if let Some(first) = paths.first() {
            self.start_beside(first);
            self.answer = Some((kind, paths));
        }
    }
}

/// On Linux they are the desktop's, so a bare X server has none.
fn has_system_dialogs() -> bool {
    cfg!(any(windows, target_os = "macos")) || std::env::var_os("XDG_CURRENT_DESKTOP").is_some()
}
