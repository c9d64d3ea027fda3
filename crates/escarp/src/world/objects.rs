//! What the sections that populate a world stand for.

use std::path::Path;

use escarp_models::BuiltIn;
use escarp_population::Scatter;
use escarp_scene::{AntiPortal, CubeSettings};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::World;
use super::population::{AntiPortalSection, ModelSection, ObjectSection, ScatterSection, VisibilitySection};
use crate::Terrain;

/// The most objects that rows may add up to, and the most lights.
const MOST_OBJECTS: f64 = 1e6;
const MOST_LIGHTS: f64 = 1e5;
/// The most things off the map that each get a note.
const MOST_STRAYS: usize = 5;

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

    /// Names what it puts outside a map of this `extent`.
    pub(crate) fn notes_of_strays(&self, extent: DVec2) -> Vec<String> {
        let is_off = |at: &DVec2| at.clamp(DVec2::ZERO, extent) != *at;
        let objects = self.objects.iter().map(|object| {
            let at = object.at.map(|at| DVec3::from(at).xz());
            at.into_iter().chain(object.along.iter().flatten().copied()).find(is_off)
        });
        let lights = self.lights.iter().map(|light| Some(light.at.xz()).filter(is_off));
        let misses = |[min, max]: &[DVec2; 2]| min.cmpge(extent).any() || max.cmple(DVec2::ZERO).any();
        let areas = self.scatter.iter().map(|scatter| scatter.area.filter(misses).map(|[min, _]| min));

        let mut strays = strays("object", objects).chain(strays("light", lights)).chain(strays("scatter", areas));
        let frame = format!("from [0, 0] in the north-west to [{:.0}, {:.0}], in metres", extent.x, extent.y);
        let note = |(name, at): (String, DVec2)| format!("{name} is off the map, at {at}: the map runs {frame}");
        let mut notes: Vec<_> = strays.by_ref().take(MOST_STRAYS).map(note).collect();
        notes.extend(Some(strays.count()).filter(|&more| more > 0).map(|more| format!("{more} more are off the map")));
        notes
    }

    /// Names the first object that stands in a lake or a river, if it never asked for any.
    pub(crate) fn note_of_flooding(&self, terrain: &Terrain) -> Option<String> {
        let is_unasked = self.natural_water.is_none() && !self.has_own_water();
        let is_flooded = |object: &ObjectSection| {
            let at = object.at.map(DVec3::from).filter(|_| is_unasked && object.absolute != Some(true));
            at.and_then(|at| terrain.as_ref().waters.at(at.xz())).is_some_and(|water| water.is_wet())
        };
        let index = self.objects.iter().position(is_flooded)?;
        Some(format!("`object[{index}]` stands in a lake or a river: `natural-water = false` leaves the map dry"))
    }

    /// Whether it has so few objects and lights that more may be added.
    pub(crate) fn has_room(objects: f64, lights: f64) -> bool {
        objects <= MOST_OBJECTS && lights <= MOST_LIGHTS
    }
}

/// The name and the place of each in the list `key` that has a place.
fn strays(key: &str, places: impl Iterator<Item = Option<DVec2>>) -> impl Iterator<Item = (String, DVec2)> {
    places.enumerate().filter_map(move |(index, at)| at.map(|at| (format!("`{key}[{index}]`"), at)))
}
