//! Finds the mistakes in the sections that populate a world.

use std::path::PathBuf;

use glam::{DVec2, DVec3, Vec3};

use super::{Mistake, need, within};
use crate::sections::{AntiPortalSection, LightSection, ObjectSection, VisibilitySection};
use crate::world::{Paths, World, built_in, is_model_file};

const FARTHEST: f64 = 1e9;

fn is_place(point: &DVec3) -> bool {
    point.abs().cmple(DVec3::splat(FARTHEST)).all()
}

/// Checks each of a list, and puts any mistake under its `key`.
fn each<T>(key: &str, list: &[T], check: impl Fn(&T) -> Result<(), Mistake>) -> Result<(), Mistake> {
    let under = |index: usize, inner: Mistake| Mistake {
        keys: [vec![key.into(), index.to_string()], inner.keys].concat(),
        ..inner
    };
    list.iter().enumerate().try_for_each(|(index, item)| check(item).map_err(|mistake| under(index, mistake)))
}

const A_PLACE: &str = "must be within 1e9 metres of the origin";
const A_MODEL: &str = "must be a .gltf or .glb file, a [[model]]'s name, or one of conifer, broadleaf, spruce, pine, beech, \
    birch, fig, palm, bush, sagebrush, cactus, fern, grass, rock, boulder, red-rock, house, chalet, cottage, barn, chapel, \
    well, wall, fence and lamp-post";
const TO_GLTF: &str = "must be a .gltf or .glb file: import this one into Blender, and export glTF 2.0";

impl LightSection {
    fn check(&self) -> Result<(), Mistake> {
        need(is_place(&self.at), "at", A_PLACE)?;
        need(within(self.intensity, 0.0, 1e9), "intensity", "must be from 0 to 1e9")?;
        need(within(self.range, 0.01, 1e5), "range", "must be from 0.01 to 100000 metres")?;
        need(self.direction.is_none_or(|way| way.try_normalize().is_some()), "direction", "must point somewhere")?;
        need(self.angle.is_none() || self.direction.is_some(), "angle", "needs a `direction`")?;
        need(within(self.angle, 0.1, 85.0), "angle", "must be from 0.1 to 85 degrees")?;
        need(self.camera_box.iter().flatten().all(is_place), "box", A_PLACE)
    }
}

impl ObjectSection {
    fn check(&self) -> Result<(), Mistake> {
        need(self.at.is_some() != self.along.is_some(), "at", "or `along` is needed, and not both")?;
        need(self.at.is_none_or(|at| is_place(&at.into())), "at", A_PLACE)?;
        let is_path = |path: &Vec<DVec2>| path.len() > 1 && path.iter().all(|at| is_place(&at.extend(0.0)));
        need(self.along.as_ref().is_none_or(is_path), "along", "needs two points or more, within 1e9 metres")?;
        need(self.every.is_none() || self.along.is_some(), "every", "needs `along`")?;
        need(self.absolute.is_none() || self.at.is_some(), "absolute", "needs `at`")?;
        need(within(self.every, 0.1, FARTHEST), "every", "must be from 0.1 to 1e9 metres")?;
        need(within(self.turn, -360.0, 360.0), "turn", "must be from -360 to 360 degrees")?;
        let factors = self.scale.map_or(Vec3::ONE, Vec3::from).abs().to_array();
        need(
            factors.iter().all(|factor| (1e-3..=1e3).contains(factor)),
            "scale",
            "must be from 0.001 to 1000 in size",
        )?;
        need(within(self.draw_distance, 1.0, f32::INFINITY), "draw-distance", "must be 1 metre or more")
    }
}

impl World {
    pub(super) fn find_population_mistake(&self) -> Result<(), Mistake> {
        let is_source = |name: &PathBuf| is_model_file(name) || built_in(name).is_some();
        let is_known = |name: &PathBuf| {
            let needs = if name.extension().is_some() { TO_GLTF } else { A_MODEL };
            need(is_source(name) || self.named_model(name).is_some(), "model", needs)
        };
        each("model", &self.models, |model| {
            let is_first = self.named_model(model.name.as_ref()).is_some_and(|first| std::ptr::eq(first, model));
            need(is_first && !is_model_file(model.name.as_ref()), "name", "must be its own, and not a file's")?;
            let (Paths(levels), pixels) = (&model.from, &model.pixels);
            need(levels.iter().all(|level| level.extension().is_none() || is_source(level)), "from", TO_GLTF)?;
            need(
                !levels.is_empty() && levels.iter().all(is_source),
                "from",
                "must name .gltf or .glb files, or a built-in model",
            )?;
            let falls =
                pixels.windows(2).all(|pair| pair[0] > pair[1]) && pixels.iter().all(|it| (0.1..=1e5).contains(it));
            need(
                falls && pixels.len() + 1 == levels.len(),
                "pixels",
                "needs a falling number for each level but the last",
            )?;
            let is_box = |corners: &[DVec3; 2]| AntiPortalSection { points: corners.into() }.shape().is_ok();
            need(model.anti_portal.as_ref().is_none_or(is_box), "anti-portal", "needs the opposite corners of a box")?;
            each("light", &model.lights, |light| {
                need(light.absolute.is_none(), "absolute", "cannot go with a model").and_then(|()| light.check())
            })
        })?;
        each("object", &self.objects, |object| is_known(&object.model).and_then(|()| object.check()))?;
        // The presets are checked too, while they are being read.
        let layers =
            || if self.layers.is_empty() { &self.preset.unwrap_or_default().world().layers } else { &self.layers };
        each("grass", &self.grass, |grass| {
            grass.check(layers().len()).or_else(|error| need(false, error.key, error.needs))
        })?;
        each("scatter", &self.scatter, |scatter| {
            need(!scatter.model.0.is_empty(), "model", A_MODEL)?;
            scatter.model.0.iter().try_for_each(is_known)?;
            scatter.rule(0, 1.0).check(layers().len()).or_else(|error| need(false, error.key, error.needs))
        })?;
        each("light", &self.lights, LightSection::check)?;
        each("anti-portal", &self.anti_portals, |portal| {
            need(portal.shape().is_ok(), "points", "needs a box's two corners, or from 3 to 64 that are not in a line")
        })?;
        each("trigger", &self.triggers, |trigger| {
            let lights = || self.lights.iter().chain(self.models.iter().flat_map(|model| &model.lights));
            let is_light = |name: &String| lights().any(|light| light.name.as_ref() == Some(name));
            need(trigger.volume.iter().all(is_place), "box", A_PLACE)?;
            need(trigger.hides.iter().all(is_light), "hides", "has a name that no light has")
        })?;
        let VisibilitySection { side, range, mesh_error, stature, shadow_distance, .. } = self.visibility;
        need(within(side, 1e-3, 1e9), "visibility.side", "must be from 0.001 to 1e9 metres")?;
        need(within(range, 1, 64), "visibility.range", "must be from 1 to 64 cubes")?;
        need(within(mesh_error, 0.0, 0.1), "visibility.mesh-error", "must be from 0 to 0.1")?;
        need(within(stature, 0.0, 1e7), "visibility.stature", "must be from 0 to 1e7 metres")?;
        need(within(shadow_distance, 0.0, 1e4), "visibility.shadow-distance", "must be from 0 to 10000 metres")
    }
}
