//! Draws roads and rivers, a point at a time.

use anyhow::Result;
use egui::{Slider, Ui};
use escarp::glam::{DVec2, DVec3, Vec3Swizzles};
use escarp::material::{Generated, Layer, TextureSource};
use escarp::{River, Road};
use winit::keyboard::KeyCode;

use super::{History, layers, marks, water};
use crate::window::canvas::Canvas;
use crate::window::tab::Workspace;
use crate::window::widgets::{note, primary_button, section, slider};

/// A click within this many points of the last ends the course.
const SAME_PLACE: f64 = 6.0;
/// In metres.
const WIDEST: f64 = 200.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Course {
    Road,
    River,
}

#[derive(Default)]
pub struct Courses {
    points: Vec<DVec3>,
    /// In metres, for each kind.
    widths: [f64; 2],
    /// A road's, once the user has seen the choice.
    paint: Option<Option<u8>>,
}

impl Course {
    /// The least width that the ground can show, and the usual one, in metres.
    fn widths(self, work: &Workspace) -> [f64; 2] {
        let cell = work.terrain().snapshot().cell().max_element();
        let [least, usual] = if self == Self::Road { [cell / 2.0, 6.0] } else { [2.0 * cell, 12.0] };
        [least, usual.max(least)]
    }
}

impl Courses {
    pub fn click(&mut self, course: Course, history: &mut History, work: &mut Workspace) -> Result<()> {
        let last = self.points.last().and_then(|&last| work.pixel_of(last));
        if last.is_some_and(|last| work.distance_to_cursor(last) <= SAME_PLACE) {
            return self.finish(course, history, work);
        }
        self.points.extend(work.ground());
        Ok(())
    }

    /// Says whether it had a use for the key.
    pub fn key(&mut self, course: Course, key: KeyCode, history: &mut History, work: &mut Workspace) -> Result<bool> {
        match key {
            _ if self.points.is_empty() => return Ok(false),
            KeyCode::Enter | KeyCode::NumpadEnter => self.finish(course, history, work)?,
            KeyCode::Backspace | KeyCode::Delete => _ = self.take_back_point(),
            KeyCode::Escape => self.cancel(),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Says whether there was one.
    pub fn take_back_point(&mut self) -> bool {
        self.points.pop().is_some()
    }

    pub fn cancel(&mut self) {
        self.points.clear();
    }

    fn finish(&mut self, course: Course, history: &mut History, work: &mut Workspace) -> Result<()> {
        if self.points.len() < 2 {
            return Ok(());
        }
        let to_decimetres = |point: &DVec3| ((point.xz() * 10.0).round() / 10.0).min(work.terrain().extent());
        let (points, width) = (Vec::from_iter(self.points.iter().map(to_decimetres)), self.width(course, work));
        let length: f64 = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        if course == Course::Road {
            let layer = *self.paint(work);
            work.terrain().build_road(&Road { layer, ..Road::over(work.terrain(), &points, width)? })?;
            work.news.tell(format!("Built a road of {length:.0} m"));
        } else {
            let mut world = water::wet_world(work);
            world.rivers.push(River::new(points, width));
            history.change(&mut work.stage, world)?;
            work.news.tell(format!("Carving a river of {length:.0} m"));
        }
        self.cancel();
        Ok(())
    }

    pub fn controls(&mut self, course: Course, ui: &mut Ui, history: &mut History, work: &mut Workspace) -> Result<()> {
        let ([least, _], mut width, mut is_finished) = (course.widths(work), self.width(course, work), false);
        section(ui, "Course", |ui| {
            let metres = Slider::new(&mut width, least..=WIDEST.max(4.0 * least)).logarithmic(true);
            if slider(ui, "Width", metres.max_decimals(1).suffix(" m")).changed() {
                self.widths[course as usize] = width;
            }
            if self.points.len() < 2 {
                note(ui, "Click two or more points on the ground.");
            } else {
                is_finished = primary_button(ui, "Finish").clicked();
                if ui.button("Cancel").clicked() {
                    self.cancel();
                }
            }
        });
        match course {
            Course::Road => {
                _ = section(ui, "Surface", |ui| layers::choose_layer(ui, self.paint(work), "Unpainted", work))
            }
            Course::River => water::list_rivers(ui, history, work)?,
        }
        if is_finished { self.finish(course, history, work) } else { Ok(()) }
    }

    /// Its edges, as far as the pointer.
    pub fn draw(&self, course: Course, canvas: &Canvas, work: &Workspace) {
        let (next, width) = (work.ground().filter(|_| work.is_over_scene), self.width(course, work));
        let points = Vec::from_iter(self.points.iter().copied().chain(next));
        let middle = Road { points, width, shoulder: 0.0, layer: None, pinned: false }.centre_line();
        for side in [-0.5, 0.5] {
            let aside =
                |pair: &[DVec3]| Some(pair[0].xz() + (pair[1] - pair[0]).xz().perp().try_normalize()? * width * side);
            let edge: Vec<DVec2> = middle.windows(2).filter_map(aside).collect();
            let height = middle.first().map_or(0.0, |first| first.y);
            marks::line(canvas, &marks::draped(work.terrain(), edge.into_iter(), height), marks::BOLD);
        }
        self.points.iter().for_each(|&point| marks::dot(canvas, point, 4.0, marks::BOLD));
        next.into_iter().for_each(|next| marks::ring(canvas, work.terrain(), next, width / 2.0, marks::BOLD));
    }

    fn width(&self, course: Course, work: &Workspace) -> f64 {
        let ([least, usual], chosen) = (course.widths(work), self.widths[course as usize]);
        if chosen > 0.0 { chosen.max(least) } else { usual }
    }

    /// At first it is dirt, or else the last layer.
    fn paint(&mut self, work: &Workspace) -> &mut Option<u8> {
        let layers = &work.terrain().as_ref().layers;
        let is_dirt = |layer: &Layer| layer.texture == Some(TextureSource::Generated(Generated::Dirt));
        let usual = layers.iter().position(is_dirt).or(layers.len().checked_sub(1));
        self.paint.get_or_insert(usual.map(|index| index as u8))
    }
}
