//! The panels' colours, type and spacing.

use egui::{Color32, FontId, Stroke, TextStyle, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(110, 180, 255);
pub const CHOSEN: Color32 = Color32::from_rgb(36, 98, 172);
pub const PANEL: Color32 = Color32::from_rgb(24, 27, 32);
pub const TEXT: Color32 = Color32::from_rgb(228, 232, 238);
pub const WEAK_TEXT: Color32 = Color32::from_rgb(160, 168, 180);
pub const WARNING: Color32 = Color32::from_rgb(255, 204, 110);
pub const WARNING_FILL: Color32 = Color32::from_rgb(56, 46, 26);
pub const ERROR_FILL: Color32 = Color32::from_rgb(140, 32, 36);
const CONTROL: Color32 = Color32::from_rgb(48, 54, 63);
const HOVERED: Color32 = Color32::from_rgb(66, 74, 86);

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    // A slow frame between press and release does not make a click a drag.
    context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    context.global_style_mut(|style| {
        let sizes =
            [(TextStyle::Small, 12.0), (TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Heading, 17.0)];
        style.text_styles.extend(sizes.map(|(kind, size)| (kind, FontId::proportional(size))));
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size.y = 20.0;
        style.spacing.slider_rail_height = 4.0;
        style.spacing.scroll.dormant_handle_opacity = 0.5;
        colour(&mut style.visuals);
    });
}

fn colour(visuals: &mut egui::Visuals) {
    (visuals.panel_fill, visuals.window_fill) = (PANEL, PANEL);
    visuals.weak_text_color = Some(WEAK_TEXT);
    visuals.warn_fg_color = WARNING;
    visuals.error_fg_color = Color32::from_rgb(255, 150, 140);
    visuals.selection.bg_fill = CHOSEN;
    visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
    visuals.slider_trailing_fill = true;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.fg_stroke.color = TEXT;
    widgets.noninteractive.bg_stroke.color = CONTROL;
    for (state, fill) in
        [(&mut widgets.inactive, CONTROL), (&mut widgets.hovered, HOVERED), (&mut widgets.open, HOVERED)]
    {
        (state.bg_fill, state.weak_bg_fill) = (fill, fill);
        state.fg_stroke.color = TEXT;
        state.corner_radius = 4.into();
    }
}

#[test]
fn text_stands_out_from_whatever_is_behind_it() {
    let luminance = |colour: Color32| {
        let linear = egui::Rgba::from(colour);
        0.2126 * linear.r() + 0.7152 * linear.g() + 0.0722 * linear.b()
    };
    let on_panel = [TEXT, WEAK_TEXT, ACCENT, WARNING].map(|ink| (ink, PANEL));
    let on_fills = [(TEXT, CHOSEN), (TEXT, HOVERED), (TEXT, ERROR_FILL), (WARNING, WARNING_FILL)];
    for (ink, fill) in on_panel.into_iter().chain(on_fills) {
        // WCAG's least contrast for body text.
        assert!((luminance(ink) + 0.05) / (luminance(fill) + 0.05) > 4.5, "{ink:?} on {fill:?}");
    }
}
