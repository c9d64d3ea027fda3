//! The brushes.

use anyhow::Result;
use egui::{Slider, Ui};
use escarp::glam::{DVec2, DVec3, Vec3Swizzles};
use escarp::{Brush, Edit, Terrain};

use super::canvas::Canvas;
use super::look::{layer_colour, layer_name};
use super::tab::{Pointer, Tab, Workspace};
use super::widgets;

/// In a second, raising or lowering moves the ground by this share of the brush's radius.
const DIGGING_RATE: f32 = 0.5;
/// In a second, the other brushes go this many times the way to their goal.
const BLENDING_RATE: f32 = 6.0;
/// Radii in cells. The largest keeps a dab quick.
const RADII: std::ops::RangeInclusive<f64> = 1.0..=128.0;
const RING_POINTS: u8 = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tool {
    Raise,
    Lower,
    Flatten,
    Smooth,
    Paint,
    Cut,
    Fill,
}

const TOOLS: [(Tool, &str); 7] = [
    (Tool::Raise, "raise"),
    (Tool::Lower, "lower"),
    (Tool::Flatten, "flatten"),
    (Tool::Smooth, "smooth"),
    (Tool::Paint, "paint"),
    (Tool::Cut, "cut"),
    (Tool::Fill, "fill"),
];

pub struct Editor {
    tool: Option<Tool>,
    /// In cells.
    radius: f64,
    layer: u8,
    /// The last ground that the pointer was over.
    target: Option<DVec3>,
    stroke: Option<Stroke>,
}

/// What happens while the button is down.
#[derive(Default)]
struct Stroke {
    /// Of the first ground that it touched.
    height: Option<f32>,
}

impl Default for Editor {
    fn default() -> Self {
        Self { tool: None, radius: 12.0, layer: 0, target: None, stroke: None }
    }
}

impl Editor {
    pub fn tool_name(&self) -> Option<&'static str> {
        self.tool.map(|tool| TOOLS[tool as usize].1)
    }

    pub fn next_tool(&mut self) {
        self.tool = TOOLS.get(self.tool.map_or(0, |tool| tool as usize + 1)).map(|&(tool, _)| tool);
    }

    /// Follows the cursor, and carries on any stroke for so many `seconds`.
    fn brush(&mut self, work: &Workspace, seconds: f32) -> Result<()> {
        let Some(tool) = self.tool else { return Ok(()) };
        let (terrain, view, direction) = (work.terrain(), work.view, work.ray());
        // Over a hole, the brush carries on at the height where it last met the ground.
        let level =
            self.target.map(|last| (last.y - view.eye.y) / direction.y).filter(|along| (0.0..1e9).contains(along));
        let over_hole =
            level.map(|along| view.eye + direction * along).filter(|_| matches!(tool, Tool::Cut | Tool::Fill));
        self.target = work.ground().or(over_hole);
        let Some((target, stroke)) = self.target.zip(self.stroke.as_mut()) else { return Ok(()) };

        let start = stroke.height.unwrap_or(target.y as f32);
        let radius = self.radius * cell(terrain);
        let (soft, metres) = (Brush::soft(target.xz(), radius), radius as f32 * DIGGING_RATE * seconds);
        let gentle = Brush { strength: (BLENDING_RATE * seconds).min(1.0), ..soft };
        let make = if stroke.height.is_some() { Terrain::extend_edit } else { Terrain::edit };
        make(
            terrain,
            &match tool {
                Tool::Raise => Edit::Raise(soft, metres),
                Tool::Lower => Edit::Lower(soft, metres),
                Tool::Flatten => Edit::Flatten(gentle, start),
                Tool::Smooth => Edit::Smooth(gentle),
                Tool::Paint => Edit::Paint(gentle, self.layer),
                Tool::Cut | Tool::Fill => Edit::Hole(Brush::circle(target.xz(), radius), tool == Tool::Cut),
            },
        )?;
        stroke.height = Some(start);
        Ok(())
    }

    /// Takes back a stroke, or makes it again.
    pub fn retrace(&mut self, terrain: &Terrain, forward: bool) -> Result<bool> {
        self.stroke = None;
        Ok(if forward { terrain.redo() } else { terrain.undo() }?)
    }
}

impl Tab for Editor {
    fn controls(&mut self, ui: &mut Ui, work: &mut Workspace) {
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.tool, None, "none");
            TOOLS.into_iter().for_each(|(tool, name)| drop(ui.selectable_value(&mut self.tool, Some(tool), name)));
        });
        widgets::slider(ui, "Radius", Slider::new(&mut self.radius, RADII).logarithmic(true).integer());
        for (index, layer) in work.terrain().as_ref().layers.iter().enumerate() {
            ui.horizontal(|ui| {
                widgets::swatch(ui, layer_colour(layer));
                ui.selectable_value(&mut self.layer, index as u8, layer_name(index, layer));
            });
        }
    }

    /// Draws the brush's rim on the ground.
    fn draw_over(&mut self, canvas: &Canvas, work: &Workspace) {
        let (terrain, Some(target)) = (work.terrain(), self.target.filter(|_| self.tool.is_some())) else { return };
        let on_rim = |point: u8| {
            let turn = f64::from(point) / f64::from(RING_POINTS) * std::f64::consts::TAU;
            let at = target.xz() + DVec2::from_angle(turn) * self.radius * cell(terrain);
            DVec3::new(at.x, terrain.queries().height_at(at.x, at.y).unwrap_or(target.y), at.y)
        };
        canvas.line((0..=RING_POINTS).map(on_rim), (1.5, egui::Color32::YELLOW));
    }

    fn pointer(&mut self, event: Pointer, _: &mut Workspace) -> bool {
        if event != Pointer::Move {
            self.stroke = (event == Pointer::Press && self.tool.is_some()).then(Stroke::default);
        }
        self.tool.is_some()
    }

    fn leave(&mut self) {
        (self.tool, self.stroke) = (None, None);
    }

    fn advance(&mut self, seconds: f64, work: &mut Workspace) {
        self.brush(work, seconds as f32).unwrap_or_else(|error| work.news.fail(error));
    }
}

fn cell(terrain: &Terrain) -> f64 {
    terrain.snapshot().cell().max_element()
}
