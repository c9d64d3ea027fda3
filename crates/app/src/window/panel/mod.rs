//! Lays out the panel beside the scene, and the bars below it.

mod help;
mod status_bar;

use egui::{Frame, Margin, Panel, Rect, ScrollArea, Ui};

use super::inspector::Inspector;
use super::tab::{Tab, Workspace};
use super::tabs::{Tabs, Task};
use super::viewer::Action;
use super::{measure, theme, widgets};

const WIDTH: f32 = 300.0;
const INSPECTOR_WIDTH: f32 = 430.0;
const MARGIN: i8 = 10;

/// With any `inspector` in place of the tabs. Returns the room that is left for the scene.
pub fn show(ui: &mut Ui, tabs: &mut Tabs, inspector: Option<&mut Inspector>, work: &mut Workspace) -> Rect {
    let is_paused = inspector.is_some();
    let side = Panel::left("panel").resizable(false).frame(Frame::new().fill(theme::PANEL));
    match inspector {
        Some(inspector) => side.exact_size(INSPECTOR_WIDTH).show(ui, |ui| inspection(ui, inspector, tabs, work)),
        None => side.exact_size(WIDTH).show(ui, |ui| tasks(ui, tabs, work)),
    };
    let bar = |name| {
        let frame = Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(MARGIN, 4));
        Panel::bottom(name).resizable(false).frame(frame)
    };
    if !is_paused {
        bar("status").show(ui, |ui| status_bar::show(ui, tabs, work));
    }
    if !is_paused && tabs.shown().has_strip() {
        bar("strip").show(ui, |ui| tabs.shown().strip(ui, work));
    }
    ui.available_rect_before_wrap()
}

fn tasks(ui: &mut Ui, tabs: &mut Tabs, work: &mut Workspace) {
    Frame::new().inner_margin(Margin { bottom: 2, ..MARGIN.into() }).show(ui, |ui| {
        ui.horizontal(|ui| file_buttons(ui, work));
        ui.add_space(4.0);
        ui.spacing_mut().interact_size.y = 28.0;
        if let Some(task) = widgets::segments(ui, tabs.task(), Task::ALL.map(|task| (task, task.name()))) {
            tabs.show(task);
        }
    });
    scrolled(ui, tabs.task().name(), |ui| tabs.shown().controls(ui, work));
}

fn file_buttons(ui: &mut Ui, work: &mut Workspace) {
    let save = if work.stage.scene.world_file().is_some() { Action::Save } else { Action::SaveAs };
    for (label, tip, action) in [
        ("Open…", "A heightmap, a world file or a pack (Ctrl+O)", Action::Open),
        ("Save", "The world, with its edits (Ctrl+S)", save),
        ("Save As…", "The world and its edits, under another name (Ctrl+Shift+S)", Action::SaveAs),
    ] {
        work.actions.extend(ui.button(label).on_hover_text(tip).clicked().then_some(action));
    }
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        ui.menu_button("Help", |ui| ScrollArea::vertical().show(ui, help::show))
    });
}

fn inspection(ui: &mut Ui, inspector: &mut Inspector, tabs: &mut Tabs, work: &mut Workspace) {
    Frame::new().inner_margin(Margin { bottom: 0, ..MARGIN.into() }).show(ui, |ui| {
        work.actions.extend(ui.button("Resume").clicked().then_some(Action::Inspect));
        inspector.heading(ui);
    });
    scrolled(ui, "inspector", |ui| {
        inspector.list(ui);
        widgets::folded(ui, "Drawing", |ui| measure::drawing(ui, &mut work.stage.scene.args.drawing));
        widgets::folded(ui, "Look", |ui| tabs.look.controls(ui, work));
    });
}

fn scrolled(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().id_salt(name).auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(Margin { top: 0, ..MARGIN.into() }).show(ui, |ui| ui.push_id(name, contents));
    });
}
