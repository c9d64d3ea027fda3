//! Line charts, as inline SVG that the page's style sheet colours.

use maud::{Markup, html};

const SIZE: [f64; 2] = [520.0, 270.0];
/// The plot's edges.
const LEFT: f64 = 46.0;
const RIGHT: f64 = 496.0;
const TOP: f64 = 28.0;
const BOTTOM: f64 = 226.0;
/// More points than this get no dots.
const MOST_DOTS: usize = 60;

/// Milliseconds up the side, from 0.
#[derive(Default)]
pub struct Chart<'a> {
    pub across: &'a str,
    pub points: Vec<Point>,
    /// Whether each point's label goes along the bottom, in place of a scale from 0.
    pub labels_axis: bool,
    pub marked: Option<usize>,
}

#[derive(Default)]
pub struct Point {
    pub x: f64,
    pub ms: f64,
    /// The least and the most, for a band around the line.
    pub range: [f64; 2],
    pub label: String,
}

impl Chart<'_> {
    pub fn draw(&self) -> Markup {
        let most = |of: fn(&Point) -> f64| self.points.iter().map(of).fold(0.0, f64::max);
        let (along, up) = (ticks(most(|it| it.x)), ticks(most(|it| it.range[1]) * 1.08));
        let widest = if self.labels_axis { most(|it| it.x).max(1.0) } else { along[along.len() - 1] };
        let x = |value: f64| (LEFT + (RIGHT - LEFT) * value / widest).round();
        let y = |value: f64| (BOTTOM - (BOTTOM - TOP) * value / up[up.len() - 1]).round();
        let vertex = |point: &Point, ms: f64| format!("{},{} ", x(point.x), y(ms));
        let line: String = self.points.iter().map(|point| vertex(point, point.ms)).collect();
        let edge = |side: usize| self.points.iter().map(move |it| vertex(it, it.range[side]));
        let band: String = edge(0).chain(edge(1).rev()).collect();
        html! {
            svg viewBox={ "0 0 " (SIZE[0]) " " (SIZE[1]) } role="img" aria-label={ "Frame time against " (self.across) } {
                text x="0" y="12" { "Frame time, ms" }
                text.middle x=((LEFT + RIGHT) / 2.0) y=(SIZE[1] - 5.0) { (self.across) }
                @for &tick in &up {
                    line x1=(LEFT) x2=(RIGHT) y1=(y(tick)) y2=(y(tick)) {}
                    text.end x=(LEFT - 8.0) y=(y(tick) + 4.0) { (tick as f32) }
                }
                @for &tick in along.iter().filter(|_| !self.labels_axis) {
                    text.middle x=(x(tick)) y=(BOTTOM + 18.0) { (tick as f32) }
                }
                polygon points=(band) {}
                polyline points=(line) {}
                @for (index, point) in self.points.iter().enumerate() {
                    @let is_marked = self.marked == Some(index);
                    @if is_marked || self.points.len() <= MOST_DOTS {
                        circle.marked[is_marked] cx=(x(point.x)) cy=(y(point.ms)) r=(if is_marked { 5 } else { 3 }) {}
                    }
                    @if !point.label.is_empty() {
                        @let height = if self.labels_axis { BOTTOM + 18.0 } else { y(point.ms) - 10.0 };
                        text.middle x=(x(point.x)) y=(height) { (point.label) }
                    }
                }
            }
        }
    }
}

/// Round numbers from 0 to at least `most`.
fn ticks(most: f64) -> Vec<f64> {
    let most = if most > 0.0 { most.min(1e12) } else { 1.0 };
    let decade = 10_f64.powf((most / 5.0).log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().find(|step| step * decade * 5.0 >= most).unwrap_or(10.0) * decade;
    (0..=(most / step).ceil() as u32).map(|tick| f64::from(tick) * step).collect()
}
