//! The inspector's list of passes and draws.

use std::cmp::Ordering;

use egui::{Button, Color32, Grid, LayerId, Rect, Response, RichText, Ui, Vec2, load::SizedTexture, pos2};
use escarp::{DrawInfo, PassInfo, Step};
use escarp_benches::grouped;

use super::Inspector;
use crate::window::readouts::{NO_TIMESTAMPS, figure, milliseconds, shadows_and_rest, total};

/// So that the panel keeps its width from pass to pass.
const NAME_WIDTH: f32 = 190.0;
/// The list scrolls to keep this much in sight above and below the step.
const IN_SIGHT: f32 = 70.0;
const KEYS: &str = "Left and Right step by draw, Up and Down by pass. I resumes.";

/// Paints a frame as large as fits in `room`, so that the panel hides none of it.
pub fn show_picture(context: &egui::Context, picture: SizedTexture, room: Rect) {
    let painter = context.layer_painter(LayerId::background());
    let place = Rect::from_center_size(room.center(), picture.size * (room.size() / picture.size).min_elem());
    painter.rect_filled(room, 0.0, Color32::from_gray(16));
    painter.image(picture.id, place, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
}

impl Inspector {
    /// Says what is on show.
    pub fn heading(&mut self, ui: &mut Ui) {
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
        let time = self.time_so_far.map_or(NO_TIMESTAMPS.into(), |time| format!("GPU {} ms", milliseconds(time)));
        let (draws, triangles) = (format!("{}/{}", made.len(), draws.len()), grouped(triangles(made)));
        ui.label(format!("So far in it: draws {draws}, triangles {triangles}, {time}"));
        ui.separator();
    }

    pub fn list(&mut self, ui: &mut Ui) {
        let chosen = Grid::new("passes").striped(true).show(ui, |ui| self.table(ui)).inner;
        self.has_moved = false;
        self.go(chosen);
        let shadows = self.whole.times.as_deref().map(|times| shadows_and_rest(times).0).filter(|it| !it.is_empty());
        if let Some(shadows) = shadows {
            ui.weak(format!(
                "{} ms is shadow maps, which a running frame keeps until they change.",
                milliseconds(total(shadows))
            ));
        }
        ui.weak(KEYS);
        ui.separator();
    }

    /// Every pass, and the draws of the current one. Returns the step that was clicked.
    fn table(&self, ui: &mut Ui) -> Option<Step> {
        let (passes, times, mut chosen) = (&self.whole.passes, self.whole.times.as_deref(), None);
        ui.weak("pass or draw");
        ["instances", "triangles", "GPU ms"].into_iter().for_each(|name| figure(ui, RichText::new(name).weak()));
        ui.end_row();
        for (pass, PassInfo { label, draws, .. }) in passes.iter().enumerate() {
            if name_cell(ui, label, pass.cmp(&self.step.pass)).clicked() {
                chosen = self.end_of_pass(pass);
            }
            counts(ui, draws.iter());
            times.and_then(|times| times.get(pass)).into_iter().for_each(|it| figure(ui, milliseconds(it.time)));
            ui.end_row();
            for (draw, info) in draws.iter().enumerate().filter(|_| pass == self.step.pass) {
                let cell = name_cell(ui, &name_of(info), draw.cmp(&self.step.draw));
                if self.has_moved && draw == self.step.draw {
                    ui.scroll_to_rect(cell.rect.expand2(Vec2::Y * IN_SIGHT), None);
                }
                chosen = cell.clicked().then_some(Step { draw, ..self.step }).or(chosen);
                counts(ui, [info].into_iter());
                ui.end_row();
            }
        }
        ui.strong(format!("all {} draws", self.whole.counters.draw_calls));
        counts(ui, passes.iter().flat_map(|pass| &pass.draws));
        times.into_iter().for_each(|times| figure(ui, milliseconds(total(times))));
        ui.end_row();
        chosen
    }
}

/// Set in from the name of its pass.
fn name_of(DrawInfo { label, meshes, .. }: &DrawInfo) -> String {
    if *meshes > 1 { format!("     {label} ({meshes} meshes)") } else { format!("     {label}") }
}

/// Lit if its `place` is that of the step, and dimmed if it is later.
fn name_cell(ui: &mut Ui, name: &str, place: Ordering) -> Response {
    let name = if place.is_gt() { RichText::new(name).weak() } else { RichText::new(name) };
    ui.add(Button::selectable(place.is_eq(), (name, egui::Atom::grow())).min_size(Vec2::X * NAME_WIDTH))
}

fn triangles<'a>(draws: impl IntoIterator<Item = &'a DrawInfo>) -> u64 {
    draws.into_iter().map(|draw| draw.triangles).sum()
}

fn counts<'a>(ui: &mut Ui, draws: impl Iterator<Item = &'a DrawInfo> + Clone) {
    figure(ui, grouped(draws.clone().map(|draw| u64::from(draw.instances)).sum()));
    figure(ui, grouped(triangles(draws)));
}
