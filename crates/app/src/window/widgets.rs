//! The controls that every tab is made of. Each takes its name from its label.

use egui::{Align, Button, Color32, ComboBox, Layout, Response, RichText, Slider, Ui, vec2};

use super::theme;

const LABEL_WIDTH: f32 = 88.0;
/// For the number beside a slider.
const VALUE_WIDTH: f32 = 66.0;

/// A titled group of controls. Returns `None` while the user has it shut.
pub fn section<R>(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui) -> R) -> Option<R> {
    group(ui, title, true, contents)
}

/// A [`section`] that starts shut.
pub fn folded<R>(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui) -> R) -> Option<R> {
    group(ui, title, false, contents)
}

fn group<R>(ui: &mut Ui, title: &str, is_open: bool, contents: impl FnOnce(&mut Ui) -> R) -> Option<R> {
    ui.add_space(4.0);
    let header = egui::CollapsingHeader::new(RichText::new(title).size(14.5).color(theme::ACCENT));
    header.default_open(is_open).show_unindented(ui, contents).body_returned
}

/// A label, and beside it a control.
pub fn row(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui) -> Response) -> Response {
    ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        let label = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.weak(label)
        });
        control(ui).labelled_by(label.inner.id)
    })
    .inner
}

pub fn readout(ui: &mut Ui, label: &str, text: impl Into<RichText>) {
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        row(ui, label, |ui| ui.add(egui::Label::new(text.into()).wrap()))
    });
}

/// A value that is out of its range stays so until the user changes it. One that is typed counts once it is entered.
pub fn slider(ui: &mut Ui, label: &str, slider: Slider) -> Response {
    row(ui, label, |ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x).max(24.0);
        ui.spacing_mut().interact_size.x = VALUE_WIDTH;
        ui.spacing_mut().button_padding.x = 2.0;
        ui.add(slider.clamping(egui::SliderClamping::Edits).update_while_editing(false))
    })
}

/// A drop-down list. Returns the new value, if the user has picked another.
pub fn choice<T: Copy + PartialEq, S: AsRef<str>>(
    ui: &mut Ui,
    label: &str,
    current: T,
    all: impl IntoIterator<Item = (T, S)>,
) -> Option<T> {
    let (all, mut chosen) = (Vec::from_iter(all), current);
    let name = all.iter().find(|(value, _)| *value == current).map_or("", |(_, name)| name.as_ref());
    row(ui, label, |ui| {
        let list = ComboBox::from_id_salt(label).width(ui.available_width()).height(320.0).selected_text(name);
        let options = |ui: &mut Ui| {
            for (value, name) in &all {
                ui.selectable_value(&mut chosen, *value, name.as_ref());
            }
        };
        list.truncate().show_ui(ui, options).response
    });
    (chosen != current).then_some(chosen)
}

/// Buttons that share the width, of which one is lit. Returns the new value, if the user has picked another.
pub fn segments<T: Copy + PartialEq, S: AsRef<str>>(
    ui: &mut Ui,
    current: T,
    all: impl IntoIterator<Item = (T, S)>,
) -> Option<T> {
    const GAP: f32 = 2.0;
    let (all, mut chosen) = (Vec::from_iter(all), None);
    let size = vec2(((ui.available_width() + GAP) / all.len() as f32 - GAP).floor(), ui.spacing().interact_size.y);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = GAP;
        for (value, name) in &all {
            if ui.add_sized(size, Button::new(name.as_ref()).selected(*value == current)).clicked() {
                chosen = Some(*value);
            }
        }
    });
    chosen.filter(|&chosen| chosen != current)
}

/// The button for what the user most likely wants next, across the whole width.
pub fn primary_button(ui: &mut Ui, text: &str) -> Response {
    let button = Button::new(RichText::new(text).color(Color32::WHITE)).fill(theme::CHOSEN);
    ui.add_sized([ui.available_width(), 26.0], button)
}

pub fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.add(egui::Label::new(RichText::new(text).small().weak()).wrap());
}

pub fn warning(ui: &mut Ui, text: impl Into<String>) {
    egui::Frame::new().fill(theme::WARNING_FILL).corner_radius(4).inner_margin(6).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(egui::Label::new(RichText::new(text).small().color(theme::WARNING)).wrap());
    });
}

/// A small square of an sRGB colour.
pub fn swatch(ui: &mut Ui, [red, green, blue]: [u8; 3]) -> Response {
    let (square, response) = ui.allocate_exact_size(vec2(14.0, 14.0), egui::Sense::hover());
    let outline = egui::Stroke::new(1.0, Color32::from_white_alpha(60));
    ui.painter().rect(square, 3, Color32::from_rgb(red, green, blue), outline, egui::StrokeKind::Inside);
    response
}
