//! The timeline: a ruler to scrub along, and under it the keys, to select and retime.

use egui::{Align2, Button, CursorIcon, FontId, Rangef, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::Film;
use crate::window::tab::Workspace;
use crate::window::theme::ACCENT;

/// In points.
const RULER_HEIGHT: f32 = 24.0;
const KEYS_HEIGHT: f32 = 22.0;
const KEY_RADIUS: f32 = 7.0;
const LEAST_TICK_GAP: f32 = 60.0;
/// The ruler has at least so many seconds, and room after the last key to drag it into.
const SHORTEST_SPAN: f64 = 10.0;
const SPARE: f64 = 1.15;
const TICK_SECONDS: [f64; 12] = [1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 900.0, 3600.0, 14_400.0];

/// Between seconds and points across the window.
#[derive(Clone, Copy)]
struct Scale {
    across: Rangef,
    span: f64,
}

impl Scale {
    fn x(self, seconds: f64) -> f32 {
        egui::lerp(self.across, (seconds / self.span) as f32)
    }

    fn seconds(self, x: f32) -> f64 {
        f64::from((x - self.across.min) / self.across.span()) * self.span
    }
}

impl Film {
    pub(super) fn timeline(&mut self, ui: &mut Ui, work: &mut Workspace) {
        let duration = work.stage.scene.keys.duration();
        ui.horizontal(|ui| {
            ui.vertical(|ui| {
                let play = Button::new(if self.is_playing { "Pause" } else { "Play" }).min_size(vec2(72.0, 0.0));
                if ui.add_enabled(duration > 0.0, play).clicked() {
                    self.toggle_playing(work);
                }
                ui.label(format!("{:.1} s", self.playhead));
            });
            let (all, _) =
                ui.allocate_exact_size(vec2(ui.available_width(), RULER_HEIGHT + KEYS_HEIGHT), Sense::hover());
            let span = self.held_span.take().unwrap_or((duration * SPARE).max(SHORTEST_SPAN));
            let scale = Scale { across: all.x_range().shrink(KEY_RADIUS + 2.0), span };
            let response = ui.interact(all, ui.scope_id().with("ruler"), Sense::click_and_drag());
            response.widget_info(|| WidgetInfo::labeled(Role::ScrollBar, true, "Timeline"));
            if let Some(pointer) = response.interact_pointer_pos() {
                self.scrub(scale.seconds(pointer.x), work);
            }
            draw_ruler(ui, all, scale, duration);
            let playhead = Stroke::new(2.0, ui.visuals().strong_text_color());
            ui.painter().vline(scale.x(self.playhead), all.y_range(), playhead);
            self.keys_on_timeline(ui, all.bottom() - KEYS_HEIGHT / 2.0, scale, work);
        });
    }

    fn keys_on_timeline(&mut self, ui: &Ui, y: f32, scale: Scale, work: &mut Workspace) {
        let count = work.stage.scene.keys.poses().len();
        // Those of a recording are too many to tell apart at full size.
        let room = scale.x(work.stage.scene.keys.duration() / count as f64) - scale.x(0.0);
        let radius = if count > 8 { (room / 2.0).clamp(2.0, KEY_RADIUS) } else { KEY_RADIUS };
        for index in 0..count {
            let centre = pos2(scale.x(work.stage.scene.keys.time(index)), y);
            let area = Rect::from_center_size(centre, vec2(2.0 * radius + 2.0, KEYS_HEIGHT));
            let response = ui.interact(area, ui.scope_id().with(index), Sense::click_and_drag());
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Timeline key {}", index + 1)));
            let dragged_to = response.interact_pointer_pos().filter(|_| response.dragged());
            if let Some(pointer) = dragged_to {
                self.held_span = Some(scale.span);
                work.stage.scene.keys.retime(index, (scale.seconds(pointer.x) * 10.0).round() / 10.0);
            }
            if response.clicked() || dragged_to.is_some() {
                self.go_to_key(index, work);
            }
            let is_lit = self.selected == Some(index) || response.hovered();
            let colour = if is_lit { ui.visuals().strong_text_color() } else { ACCENT };
            let corners = [(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)].map(|(x, y)| centre + vec2(x, y) * radius);
            ui.painter().add(Shape::convex_polygon(corners.into(), colour, Stroke::NONE));
            response.on_hover_cursor(CursorIcon::ResizeHorizontal);
        }
    }
}

fn draw_ruler(ui: &Ui, all: Rect, scale: Scale, duration: f64) {
    let (painter, visuals) = (ui.painter(), ui.visuals());
    painter.rect_filled(all, 3.0, visuals.extreme_bg_color);
    let film = Rect::from_x_y_ranges(scale.x(0.0)..=scale.x(duration), all.bottom() - KEYS_HEIGHT..=all.bottom());
    painter.rect_filled(film.shrink2(vec2(0.0, 8.0)), 0.0, ACCENT.gamma_multiply(0.35));
    let is_roomy = |&step: &f64| scale.x(step) - scale.x(0.0) >= LEAST_TICK_GAP;
    let step = TICK_SECONDS.into_iter().find(is_roomy).unwrap_or(scale.span);
    for seconds in (0..(scale.span / step).ceil() as u32).map(|tick| f64::from(tick) * step) {
        let (x, whole) = (scale.x(seconds), seconds as u32);
        painter.vline(x, all.top() + 4.0..=all.top() + RULER_HEIGHT, Stroke::new(1.0, visuals.weak_text_color()));
        let label = format!("{}:{:02}", whole / 60, whole % 60);
        let font = FontId::proportional(11.0);
        painter.with_clip_rect(all).text(
            pos2(x + 4.0, all.top() + 4.0),
            Align2::LEFT_TOP,
            label,
            font,
            visuals.text_color(),
        );
    }
}
