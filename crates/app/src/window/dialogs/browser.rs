//! A file dialog inside the window, for where the system has none.

use std::path::{Path, PathBuf};
use std::task::Poll;

use egui::text::CCursorRange;
use egui::{Button, Key, TextEdit, Ui};

use super::FileKind;
use crate::window::{theme, widgets};

const SIZE: egui::Vec2 = egui::vec2(460.0, 260.0);
/// The height of all but the list.
const TRIMMINGS: f32 = 170.0;

pub struct Browser {
    kind: FileKind,
    is_saving: bool,
    folder: PathBuf,
    /// Folders first.
    entries: Vec<Entry>,
    /// A name in the folder, or any path.
    typed: String,
    problem: Option<String>,
    /// The file that the user has been warned of replacing.
    doomed: Option<PathBuf>,
    wants_focus: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    is_file: bool,
    name: String,
}

impl Browser {
    pub fn new(kind: FileKind, folder: &Path, name_to_save: Option<&str>) -> Self {
        let mut browser = Self {
            kind,
            is_saving: name_to_save.is_some(),
            folder: folder.into(),
            entries: Vec::new(),
            typed: name_to_save.unwrap_or_default().into(),
            problem: None,
            doomed: None,
            wants_focus: true,
        };
        browser.enter(folder);
        browser
    }

    fn enter(&mut self, folder: &Path) {
        let listing = match folder.read_dir() {
            Ok(listing) => listing.flatten().map(|entry| entry.path()),
            Err(error) => return self.problem = Some(format!("Cannot read {}: {error}", folder.display())),
        };
        let entry = |path: PathBuf| {
            let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?.into();
            Some(Entry { is_file: !path.is_dir(), name }).filter(|entry| !entry.is_file || self.kind.admits(&path))
        };
        self.entries = listing.filter_map(entry).collect();
        self.entries.sort();
        self.folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
        self.problem = None;
    }

    /// Ready with no file if it is cancelled.
    pub fn show(&mut self, context: &egui::Context) -> Poll<Option<PathBuf>> {
        let modal = egui::Modal::new(egui::Id::unique("file dialog")).show(context, |ui| {
            let size = SIZE.min(context.content_rect().size() - egui::vec2(40.0, TRIMMINGS)).max(SIZE / 8.0);
            ui.set_width(size.x);
            ui.heading(self.kind.title);
            let is_picked = self.list(ui, size.y);
            let is_entered = self.name_field(ui);
            self.problem.iter().for_each(|problem| widgets::warning(ui, problem));
            ui.horizontal(|ui| {
                let verb = if self.is_saving { "Save here" } else { "Open this" };
                let is_clicked = ui.add(Button::new(verb).fill(theme::CHOSEN)).clicked();
                if ui.button("Cancel").clicked() {
                    ui.close();
                }
                (is_picked || is_entered || is_clicked).then(|| self.confirm()).flatten()
            })
            .inner
        });
        if modal.inner.is_some() || modal.should_close() { Poll::Ready(modal.inner) } else { Poll::Pending }
    }

    /// Says whether a file was double-clicked.
    fn list(&mut self, ui: &mut Ui, height: f32) -> bool {
        let (mut next_folder, mut is_picked) = (None, false);
        ui.horizontal(|ui| {
            if ui.button("Up").clicked() {
                next_folder = self.folder.parent().map(PathBuf::from);
            }
            ui.add(egui::Label::new(self.folder.display().to_string()).truncate());
        });
        ui.separator();
        let list = egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(height).max_height(height);
        list.id_salt(&self.folder).show_rows(ui, ui.spacing().interact_size.y, self.entries.len(), |ui, rows| {
            for Entry { is_file, name } in &self.entries[rows] {
                let text = if *is_file { name.clone() } else { format!("{name}/") };
                let button = Button::selectable(*name == self.typed, (text, egui::Atom::grow())).truncate();
                let response = ui.add(button.min_size(egui::Vec2::X * ui.available_width()));
                if response.clicked() && *is_file {
                    is_picked = response.double_clicked() && *name == self.typed;
                    self.typed.clone_from(name);
                } else if response.clicked() {
                    next_folder = Some(self.folder.join(name));
                }
            }
        });
        ui.separator();
        next_folder.inspect(|folder| self.enter(folder));
        is_picked
    }

    /// Says whether Enter was pressed in it.
    fn name_field(&mut self, ui: &mut Ui) -> bool {
        let field = TextEdit::singleline(&mut self.typed).desired_width(f32::INFINITY);
        let field = widgets::row(ui, "File name", |ui| ui.add(field));
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            field.request_focus();
            // Typing replaces the name that was suggested.
            let mut state = TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::select_all_str(&self.typed)));
            state.store(ui.ctx(), field.id);
        }
        field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    /// The file that was typed, if it will do.
    fn confirm(&mut self) -> Option<PathBuf> {
        let path = self.folder.join(self.typed.trim());
        self.wants_focus = true;
        if path.is_dir() {
            self.typed.clear();
            self.enter(&path);
            return None;
        }
        let path = if self.is_saving { self.kind.completed(path) } else { path };
        let is_warned = self.doomed.replace(path.clone()).is_some_and(|doomed| doomed == path);
        self.problem = match (self.is_saving, path.exists()) {
            (false, false) => Some(format!("There is no file {}", path.display())),
            (true, true) if !is_warned => Some(format!("{} exists. Save again to replace it.", path.display())),
            _ => None,
        };
        self.problem.is_none().then_some(path)
    }
}
