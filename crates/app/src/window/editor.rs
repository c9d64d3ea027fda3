//! The brushes.

use anyhow::Result;
use egui::{Slider, Ui};
use escarp::glam::{DVec2, DVec3, Vec3Swizzles};
use escarp::{Brush, Edit, Terrain, View};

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

    /// Starts or ends a stroke. Says whether there is a brush to make one.
    pub fn press(&mut self, is_down: bool) -> bool {
        self.stroke = (is_down && self.tool.is_some()).then(Stroke::default);
        self.tool.is_some()
    }

    /// Follows the `pointer`, in pixels, and carries on any stroke for so many `seconds`.
    pub fn advance(&mut self, terrain: &Terrain, view: &View, pointer: DVec2, seconds: f32) -> Result<()> {
        let Some(tool) = self.tool else { return Ok(()) };
        let aside = (pointer - view.size.as_dvec2() / 2.0) / f64::from(view.focal_length());
        let direction = view.basis.as_dmat3() * DVec3::new(aside.x, -aside.y, -1.0);
        let hit = terrain.queries().cast_ray(view.eye, direction, f64::INFINITY).ok().flatten();
        // Over a hole, the brush carries on at the height where it last met the ground.
        let level =
            self.target.map(|last| (last.y - view.eye.y) / direction.y).filter(|along| (0.0..1e9).contains(along));
        let over_hole =
            level.map(|along| view.eye + direction * along).filter(|_| matches!(tool, Tool::Cut | Tool::Fill));
        self.target = hit.map(|hit| hit.point).or(over_hole);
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

    pub fn controls(&mut self, ui: &mut Ui, terrain: &Terrain) {
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.tool, None, "none");
            TOOLS.into_iter().for_each(|(tool, name)| drop(ui.selectable_value(&mut self.tool, Some(tool), name)));
        });
        ui.add(Slider::new(&mut self.radius, RADII).logarithmic(true).integer().text("radius in cells"));
        let last_layer = terrain.as_ref().layers.len().saturating_sub(1) as u8;
        ui.add_enabled(self.tool == Some(Tool::Paint), Slider::new(&mut self.layer, 0..=last_layer).text("layer"));
    }

    /// Draws the brush's rim on the ground.
    pub fn outline(&self, context: &egui::Context, terrain: &Terrain, view: &View) {
        let Some(target) = self.target.filter(|_| self.tool.is_some()) else { return };
        let on_screen = |point: u8| {
            let turn = f64::from(point) / f64::from(RING_POINTS) * std::f64::consts::TAU;
            let at = target.xz() + DVec2::from_angle(turn) * self.radius * cell(terrain);
            let ground = DVec3::new(at.x, terrain.queries().height_at(at.x, at.y).unwrap_or(target.y), at.y);
            let clip = view.clip_from_relative() * (ground - view.eye).as_vec3().extend(1.0);
            let half = view.size.as_vec2() / 2.0 / context.pixels_per_point();
            (clip.w > 0.0).then(|| egui::pos2((1.0 + clip.x / clip.w) * half.x, (1.0 - clip.y / clip.w) * half.y))
        };
        if let Some(ring) = (0..=RING_POINTS).map(on_screen).collect() {
            context.layer_painter(egui::LayerId::background()).line(ring, (1.5, egui::Color32::YELLOW));
        }
    }
}

fn cell(terrain: &Terrain) -> f64 {
    terrain.snapshot().cell().max_element()
}
