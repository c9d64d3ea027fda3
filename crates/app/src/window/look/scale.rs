//! Shows how large the map was taken to be, and lets the user correct that.

use egui::{DragValue, Response, Ui};
use escarp::glam::{DVec3, Vec3Swizzles};
use escarp::{MapSize, Pose, Terrain, World};

use super::slide;
use crate::window::readouts::length;
use crate::window::scene::Scene;
use crate::window::widgets::{self, readout, row};

#[derive(Default)]
pub struct ScaleForm {
    /// The size on show, and what the user has made of it so far.
    typed: Option<(MapSize, MapSize)>,
}

impl ScaleForm {
    pub fn show(&mut self, ui: &mut Ui, world: &mut World, scene: &Scene) {
        self.size(ui, world, scene);
        let factor = world.exaggeration.unwrap_or(1.0);
        let moved =
            slide(ui, "Exaggeration", factor, 0.25..=5.0, |it| it.logarithmic(true).suffix("×").fixed_decimals(2));
        world.exaggeration = moved.or(world.exaggeration);
    }

    fn size(&mut self, ui: &mut Ui, world: &mut World, scene: &Scene) {
        let (terrain, shown) = (&scene.terrain, scene.terrain.map_size());
        let is_surveyed = terrain.georeference().is_some_and(|it| it.epsg().is_some());
        let Some(scale) = terrain.import_scale().filter(|it| !is_surveyed || it.height_range.is_some()) else {
            let [low, high] = shown.heights;
            readout(ui, "Size", format!("{} by {}", length(terrain.extent().x), length(terrain.extent().y)));
            return readout(ui, "Heights", format!("{low:.0} m to {high:.0} m"));
        };
        let guess = match (scale.is_cell_assumed, scale.is_height_assumed) {
            (true, true) => Some("its size or its heights, so these are guesses"),
            (true, false) => Some("its size, so the width is a guess"),
            (false, true) => Some("its heights, so those are guesses"),
            (false, false) => None,
        };
        guess
            .inspect(|guess| widgets::warning(ui, format!("The file does not give {guess}. Type the true ones here.")));

        let mut typed = self.typed.filter(|(then, _)| *then == shown).map_or(shown, |(_, typed)| typed);
        fields(ui, &mut typed, scale.height_range.is_some());
        widgets::note(ui, format!("One sample every {}.", length(scale.cell[0] * typed.width / shown.width)));
        self.typed = Some((shown, typed));
        if typed == shown {
            return;
        }
        if !(world.objects.is_empty() && world.lights.is_empty() && world.lakes.is_empty() && world.rivers.is_empty()) {
            widgets::warning(ui, "Models, lights and water keep their places in metres, and so will shift on the map.");
        }
        match world.resized(terrain, typed) {
            Err(error) => widgets::warning(ui, error.to_string()),
            Ok(resized) if widgets::primary_button(ui, "Apply the scale").clicked() => *world = resized,
            Ok(_) => {}
        }
    }
}

/// Over the same spot of a `new` terrain as it was of the `old`, and as high over it for the map's size.
pub fn carried(pose: Pose, old: &Terrain, new: &Terrain) -> Pose {
    let (growth, floor) = (new.extent() / old.extent(), old.floor_at(pose.eye.xz()));
    let at = pose.eye.xz() * growth;
    let eye = DVec3::new(at.x, new.floor_at(at) + (pose.eye.y - floor) * growth.x, at.y);
    Pose { eye, target: eye + (pose.target - pose.eye) * growth.x, ..pose }
}

fn fields(ui: &mut Ui, size: &mut MapSize, has_free_heights: bool) {
    let field = |ui: &mut Ui, value: DragValue| -> Response { ui.add(value.min_size([84.0, 0.0].into())) };
    let mut kilometres = size.width / 1e3;
    let width = DragValue::new(&mut kilometres).range(1e-3..=1e5).clamp_existing_to_range(false);
    if row(ui, "Width", |ui| field(ui, width.speed(size.width / 2e5).max_decimals(3).suffix(" km"))).changed() {
        size.width = kilometres * 1e3;
    }
    ui.add_enabled_ui(has_free_heights, |ui| {
        for (label, height) in ["Lowest point", "Highest point"].into_iter().zip(&mut size.heights) {
            row(ui, label, |ui| field(ui, DragValue::new(height).max_decimals(1).suffix(" m")));
        }
    });
}
