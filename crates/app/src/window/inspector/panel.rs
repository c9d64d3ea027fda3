//! The inspector's list of passes and draws.

use egui::{Align, Align2, Grid, Layout, RichText, Ui};
use escarp::{DrawInfo, PassInfo, Step};

use super::Inspector;
use crate::window::readouts::{NO_TIMESTAMPS, figure, milliseconds, thousands};

const WIDTH: f32 = 330.0;
const KEYS: &str = "Left and Right step by draw, Up and Down by pass. I resumes.";

impl Inspector {
    pub fn show(&mut self, context: &egui::Context) {
        let window = egui::Window::new("Inspector").anchor(Align2::RIGHT_TOP, [-8.0, 8.0]).title_bar(false);
        let room = (context.content_rect().height() - 32.0).max(0.0);
        window.default_width(WIDTH).resizable(false).show(context, |ui| {
            egui::ScrollArea::vertical().min_scrolled_height(room).max_height(room).show(ui, |ui| {
                self.current(ui);
                ui.separator();
                let chosen = Grid::new("passes").striped(true).show(ui, |ui| self.table(ui)).inner;
                self.go(chosen);
                ui.separator();
                ui.weak(KEYS);
            });
        });
    }

    /// What is on show.
    fn current(&mut self, ui: &mut Ui) {
        let Some(PassInfo { label, size, colour, depth, draws, .. }) = self.whole.passes.get(self.step.pass) else {
            return;
        };
        let format = if self.step.shows_depth { depth.or(*colour) } else { colour.or(*depth) };
        ui.horizontal(|ui| {
            ui.strong(*label);
            format.into_iter().for_each(|format| drop(ui.label(format!("{}×{} {format:?}", size.x, size.y))));
            let checkbox = egui::Checkbox::new(&mut self.step.shows_depth, "depth (X)");
            ui.add_visible(colour.is_some() && depth.is_some(), checkbox);
        });
        let made = &draws[..draws.len().min(self.step.draw + 1)];
        let time = self.time_so_far.map_or(NO_TIMESTAMPS.into(), |time| format!("{} ms", milliseconds(time)));
        ui.label(format!("{} of {} draws, {} triangles: {time}", made.len(), draws.len(), thousands(triangles(made))));
    }

    /// Every pass, and the draws of the current one. Returns the step that was clicked.
    fn table(&self, ui: &mut Ui) -> Option<Step> {
        let (passes, times, mut chosen) = (&self.whole.passes, self.whole.times.as_deref(), None);
        ui.weak("pass or draw");
        ["instances", "triangles", "GPU ms"].into_iter().for_each(|name| figure(ui, RichText::new(name).weak()));
        ui.end_row();
        for (pass, PassInfo { label, draws, .. }) in passes.iter().enumerate() {
            let is_current = pass == self.step.pass;
            if ui.selectable_label(is_current, dimmed(*label, pass > self.step.pass)).clicked() {
                chosen = self.end_of_pass(pass);
            }
            counts(ui, draws.iter());
            times.and_then(|times| times.get(pass)).into_iter().for_each(|it| figure(ui, milliseconds(it.time)));
            ui.end_row();
            for (draw, info) in draws.iter().enumerate().filter(|_| is_current) {
                let name = dimmed(name_of(info), draw > self.step.draw);
                let row = ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add_space(12.0);
                    ui.selectable_label(draw == self.step.draw, name)
                });
                chosen = row.inner.clicked().then_some(Step { draw, ..self.step }).or(chosen);
                counts(ui, [info].into_iter());
                ui.end_row();
            }
        }
        ui.strong(format!("{} draws", self.whole.counters.draw_calls));
        counts(ui, passes.iter().flat_map(|pass| &pass.draws));
        times.into_iter().for_each(|times| figure(ui, milliseconds(times.iter().map(|pass| pass.time).sum())));
        ui.end_row();
        chosen
    }
}

fn name_of(DrawInfo { label, meshes, .. }: &DrawInfo) -> String {
    if *meshes > 1 { format!("{label} ({meshes} meshes)") } else { label.clone() }
}

fn dimmed(text: impl Into<String>, is_yet_to_come: bool) -> RichText {
    if is_yet_to_come { RichText::new(text).weak() } else { RichText::new(text) }
}

fn triangles<'a>(draws: impl IntoIterator<Item = &'a DrawInfo>) -> u64 {
    draws.into_iter().map(|draw| draw.triangles).sum()
}

fn counts<'a>(ui: &mut Ui, draws: impl Iterator<Item = &'a DrawInfo> + Clone) {
    figure(ui, thousands(draws.clone().map(|draw| u64::from(draw.instances)).sum()));
    figure(ui, thousands(triangles(draws)));
}
