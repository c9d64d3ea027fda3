//! What the sections that populate a world stand for.

use std::path::Path;

use escarp_models::BuiltIn;
use escarp_population::Scatter;
use escarp_scene::{AntiPortal, CubeSettings};

use super::World;
use super::population::{AntiPortalSection, ModelSection, ScatterSection, VisibilitySection};

/// The most objects that rows may add up to, and the most lights.
const MOST_OBJECTS: f64 = 1e6;
const MOST_LIGHTS: f64 = 1e5;

impl ScatterSection {
    pub(crate) fn rule(&self, index: usize, exaggeration: f32) -> Scatter {
        let usual = Scatter::default();
        let scatter = Scatter {
            density: self.density,
            seed: self.seed.unwrap_or(index as u64),
            scale: self.scale.unwrap_or(usual.scale),
            lean: self.lean.unwrap_or(usual.lean),
            area: self.area,
            draw_distance: self.draw_distance,
            layer: self.layer,
            clearings: self.clearings.clone(),
            ..usual
        };
        scatter.with_rules(self.rules().exaggerated(exaggeration))
    }
}

impl AntiPortalSection {
    pub(crate) fn shape(&self) -> Result<AntiPortal, escarp_scene::Error> {
        match self.points[..] {
            [first, second] => AntiPortal::new(escarp_scene::Box3 { min: first, max: second }.corners()),
            _ => AntiPortal::new(self.points.iter().copied()),
        }
    }
}

impl VisibilitySection {
    pub(crate) fn cube_settings(&self) -> Option<CubeSettings> {
        let usual = CubeSettings::default();
        self.cubes.unwrap_or(false).then_some(CubeSettings {
            side: self.side,
            range: self.range.unwrap_or(usual.range),
            mesh_error: self.mesh_error.unwrap_or(usual.mesh_error),
            stature: self.stature.unwrap_or(usual.stature),
        })
    }
}

pub(crate) fn built_in(name: &Path) -> Option<BuiltIn> {
    BuiltIn::named(name.to_str()?)
}

impl World {
    pub(crate) fn named_model(&self, name: &Path) -> Option<&ModelSection> {
        self.models.iter().find(|model| name == Path::new(&model.name))
    }

    /// Whether it has so few objects and lights that more may be added.
    pub(crate) fn has_room(objects: f64, lights: f64) -> bool {
        objects <= MOST_OBJECTS && lights <= MOST_LIGHTS
    }
}
