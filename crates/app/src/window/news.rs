//! Tells the user what has happened, over the scene and on the terminal.

use std::time::{Duration, Instant};

use anyhow::Result;
use egui::{Align2, Rect, RichText};
use escarp::stream::hide_secrets;

use super::theme;
use crate::files;

/// Good news goes after this long for each of its lines. Bad news stays until it is dismissed or replaced.
const READING_TIME: Duration = Duration::from_secs(5);
const WIDEST: f32 = 560.0;
const MARGIN: f32 = 10.0;

#[derive(Default)]
pub struct News(Option<Message>);

struct Message {
    text: String,
    is_bad: bool,
    since: Instant,
}

impl News {
    pub fn tell(&mut self, news: impl Into<String>) {
        let news = news.into();
        _ = files::say(&news);
        self.post(news, false);
    }

    pub fn fail(&mut self, error: impl Into<anyhow::Error>) {
        let error = error.into();
        files::warn(format!("{error:#}"));
        self.fail_quietly(&error);
    }

    /// Not on the terminal, for what may fail in every frame.
    pub fn fail_quietly(&mut self, error: &anyhow::Error) {
        self.post(hide_secrets(&format!("{error:#}")).to_string(), true);
    }

    pub fn report(&mut self, news: Result<String>) {
        match news {
            Ok(news) => self.tell(news),
            Err(error) => self.fail(error),
        }
    }

    /// Keeps something that was told `earlier` on show, above the latest.
    pub fn recall(&mut self, earlier: &str) {
        self.0.iter_mut().for_each(|message| message.text.insert_str(0, &format!("{earlier}\n")));
    }

    fn post(&mut self, text: String, is_bad: bool) {
        self.0 = Some(Message { text, is_bad, since: Instant::now() });
    }

    /// At the top of `room`, or of the whole window if that is cramped.
    pub fn show(&mut self, context: &egui::Context, room: Rect) {
        self.0.take_if(|it| !it.is_bad && it.since.elapsed() > READING_TIME * it.text.lines().count() as u32);
        let Some(Message { text, is_bad, .. }) = &self.0 else { return };
        let room = if room.width() < WIDEST / 2.0 { context.content_rect() } else { room };
        let fill = if *is_bad { theme::ERROR_FILL } else { theme::PANEL };
        let frame = egui::Frame::popup(&context.global_style()).fill(fill).inner_margin(MARGIN);
        let contents = |ui: &mut egui::Ui| {
            ui.set_max_width(WIDEST.min(room.width() - 4.0 * MARGIN).max(MARGIN));
            ui.add(egui::Label::new(RichText::new(text).size(14.5)).wrap());
            *is_bad && ui.button("Dismiss").clicked()
        };
        let area = egui::Area::new(egui::Id::unique("news")).interactable(*is_bad).fade_in(false);
        let area = area.pivot(Align2::CENTER_TOP).fixed_pos(room.center_top() + egui::Vec2::Y * MARGIN);
        if area.show(context, |ui| frame.show(ui, contents).inner).inner {
            self.0 = None;
        }
    }
}
