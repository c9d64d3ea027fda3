//! The brushes, which shape and paint the ground, and plant and clear it.

use anyhow::Result;
use egui::{Slider, Ui};
use escarp::{BrushTip, BuiltIn, PlantStroke, Stroke, StrokeTool};

use super::aim::{Aim, Move};
use super::{layers, marks};
use crate::window::canvas::Canvas;
use crate::window::tab::Workspace;
use crate::window::widgets::{choice, note, section, slider};

/// Radii in cells. The least reaches a sample from anywhere, and the greatest keeps a dab quick.
const CELLS: [f64; 2] = [1.0, 128.0];
const USUAL_CELLS: f64 = 12.0;
/// For plants, in metres.
const LEAST_RADIUS: f64 = 2.0;
const USUAL_RADIUS: f64 = 30.0;
const WIDEST_CLEARING: f64 = 500.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Brush {
    Raise,
    Lower,
    Flatten,
    Smooth,
    Paint,
    Cut,
    Fill,
    Plant,
    Clear,
}

/// What the planting brush offers.
#[derive(Clone, Copy, PartialEq)]
struct Species {
    model: BuiltIn,
    /// Metres between plants, at full strength.
    spacing: f64,
}

const SPECIES: [Species; 9] = [
    Species { model: BuiltIn::Spruce, spacing: 7.0 },
    Species { model: BuiltIn::Pine, spacing: 7.5 },
    Species { model: BuiltIn::Beech, spacing: 10.0 },
    Species { model: BuiltIn::Birch, spacing: 7.0 },
    Species { model: BuiltIn::Fig, spacing: 12.0 },
    Species { model: BuiltIn::Palm, spacing: 8.0 },
    Species { model: BuiltIn::Bush, spacing: 4.0 },
    Species { model: BuiltIn::Sagebrush, spacing: 3.0 },
    Species { model: BuiltIn::Fern, spacing: 2.0 },
];

pub struct Brushes {
    /// In metres. Until the user sets it, it suits the map's cells.
    ground_radius: Option<f64>,
    plant_radius: f64,
    strength: f32,
    falloff: f64,
    /// With none, paint is taken off.
    layer: Option<u8>,
    species: Species,
    aim: Option<Aim>,
    work: Option<Work>,
    /// Whether the pointer has moved since the last frame.
    has_moved: bool,
}

/// What happens while the button is down.
enum Work {
    Ground(Stroke),
    Plants(PlantStroke),
}

impl Default for Brushes {
    fn default() -> Self {
        Self {
            ground_radius: None,
            plant_radius: USUAL_RADIUS,
            strength: 0.5,
            falloff: 0.7,
            layer: Some(0),
            species: SPECIES[0],
            aim: None,
            work: None,
            has_moved: false,
        }
    }
}

impl Brush {
    fn is_for_plants(self) -> bool {
        matches!(self, Self::Plant | Self::Clear)
    }

    /// Whether it has a strength and a falloff.
    fn is_gradual(self) -> bool {
        !matches!(self, Self::Cut | Self::Fill | Self::Clear)
    }
}

impl Brushes {
    pub fn press(&mut self, brush: Brush, work: &Workspace) -> Result<()> {
        let tip = self.tip(brush, work);
        let on_ground = |tool| Work::Ground(Stroke::new(tool, tip));
        self.work = Some(match brush {
            Brush::Raise => on_ground(StrokeTool::Raise),
            Brush::Lower => on_ground(StrokeTool::Lower),
            Brush::Flatten => on_ground(StrokeTool::Flatten),
            Brush::Smooth => on_ground(StrokeTool::Smooth),
            Brush::Paint => on_ground(self.layer.map_or(StrokeTool::Unpaint, StrokeTool::Paint)),
            Brush::Cut => on_ground(StrokeTool::Cut),
            Brush::Fill => on_ground(StrokeTool::Fill),
            Brush::Plant => Work::Plants(PlantStroke::planting(self.species.shapes(), self.species.spacing, tip)?),
            Brush::Clear => Work::Plants(PlantStroke::clearing(tip.radius)),
        });
        self.aim.iter_mut().for_each(|aim| aim.pixel = work.cursor);
        self.drag(brush, work)
    }

    pub fn drag(&mut self, brush: Brush, work: &Workspace) -> Result<()> {
        let aim = self.aim.get_or_insert(Aim { pixel: work.cursor, point: None, crosses_holes: false });
        aim.crosses_holes = matches!(brush, Brush::Cut | Brush::Fill);
        self.has_moved |= aim.pixel != work.cursor;
        if self.work.is_none() {
            aim.pixel = work.cursor;
        }
        let (terrain, population) = (work.terrain(), &work.stage.scene.populace.population);
        for next in aim.sweep(&terrain.queries(), &work.view, work.cursor) {
            match (&mut self.work, next) {
                (Some(Work::Ground(stroke)), Move::To(point)) => stroke.move_to(terrain, point)?,
                (Some(Work::Ground(stroke)), Move::Lift) => stroke.lift(),
                (Some(Work::Plants(stroke)), Move::To(point)) => stroke.move_to(terrain, population, point)?,
                (Some(Work::Plants(stroke)), Move::Lift) => stroke.lift(),
                (None, _) => {}
            }
        }
        Ok(())
    }

    /// The camera may move under a pointer that is still.
    pub fn advance(&mut self, brush: Brush, seconds: f64, work: &Workspace) -> Result<()> {
        self.drag(brush, work)?;
        match (&mut self.work, std::mem::take(&mut self.has_moved)) {
            (Some(Work::Ground(stroke)), false) => Ok(stroke.dwell(work.terrain(), seconds)?),
            _ => Ok(()),
        }
    }

    pub fn let_go(&mut self) {
        self.work = None;
    }

    pub fn controls(&mut self, brush: Brush, ui: &mut Ui, work: &Workspace) {
        let ([least, most], mut radius) = (self.radii(brush, work), self.tip(brush, work).radius);
        section(ui, "Tip", |ui| {
            let metres = Slider::new(&mut radius, least..=most).logarithmic(true).max_decimals(1).suffix(" m");
            if slider(ui, "Radius", metres).changed() {
                *if brush.is_for_plants() { &mut self.plant_radius } else { self.ground_radius.insert(0.0) } = radius;
            }
            if brush.is_gradual() {
                slider(ui, "Strength", percent(Slider::new(&mut self.strength, 0.01..=1.0)));
                slider(ui, "Falloff", percent(Slider::new(&mut self.falloff, 0.0..=1.0)));
            }
            match brush {
                Brush::Plant => {
                    let all = SPECIES.map(|species| (species, species.model.name()));
                    self.species = choice(ui, "Species", self.species, all).unwrap_or(self.species);
                }
                Brush::Clear => note(ui, "Takes away trees, bushes and scattered rocks."),
                Brush::Cut => note(ui, "Cuts a hole in the ground, as for a cave."),
                Brush::Fill => note(ui, "Closes holes in the ground."),
                _ => {}
            }
        });
        if brush == Brush::Paint {
            section(ui, "Layer", |ui| layers::choose_layer(ui, &mut self.layer, "Erase paint", work));
        }
    }

    /// Its rim, and within that where it has its full strength.
    pub fn draw(&self, brush: Brush, canvas: &Canvas, work: &Workspace) {
        let aim = self.aim.filter(|_| work.is_over_scene || self.work.is_some());
        // While its sliders are in use, it shows in the middle of the picture.
        let middle = || super::aim::ground_under(&work.terrain().queries(), &work.view, work.viewport.middle);
        let centre = aim.map_or_else(middle, |aim| aim.ground_at(&work.terrain().queries(), &work.view, work.cursor));
        let (Some(centre), tip) = (centre, self.tip(brush, work)) else { return };
        marks::ring(canvas, work.terrain(), centre, tip.radius, marks::BOLD);
        if brush.is_gradual() {
            marks::ring(canvas, work.terrain(), centre, tip.radius * (1.0 - tip.falloff), marks::FAINT);
        }
    }

    fn tip(&self, brush: Brush, work: &Workspace) -> BrushTip {
        let [least, most] = self.radii(brush, work);
        let for_ground = self.ground_radius.unwrap_or(USUAL_CELLS * cell(work));
        let radius = if brush.is_for_plants() { self.plant_radius } else { for_ground };
        BrushTip { radius: radius.clamp(least, most), falloff: self.falloff, strength: self.strength }
    }

    /// The least and the greatest, in metres.
    fn radii(&self, brush: Brush, work: &Workspace) -> [f64; 2] {
        match brush {
            Brush::Plant => [LEAST_RADIUS, PlantStroke::WIDEST / 2.0 * self.species.spacing],
            Brush::Clear => [LEAST_RADIUS, WIDEST_CLEARING],
            _ => CELLS.map(|cells| cells * cell(work)),
        }
    }
}

impl Species {
    fn shapes(self) -> Vec<String> {
        let name = self.model.name();
        std::iter::once(name.into()).chain((2..=BuiltIn::SHAPES).map(|shape| format!("{name}-{shape}"))).collect()
    }
}

fn cell(work: &Workspace) -> f64 {
    work.terrain().snapshot().cell().max_element()
}

fn percent(slider: Slider) -> Slider {
    let parse = |text: &str| Some(text.trim().trim_end_matches('%').trim_end().parse::<f64>().ok()? / 100.0);
    slider.custom_formatter(|share, _| format!("{:.0}", share * 100.0)).custom_parser(parse).suffix("%")
}
