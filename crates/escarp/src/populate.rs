//! From a world to its population.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use escarp_material::{Grass, Strip};
use escarp_models::{BuiltIn, Level, Model};
use escarp_population::{Footing, Lamp, ModelId, Population, Prop};
use escarp_scene::{Box3, Cone, Cubes, Light, Shadow, Trigger};
use escarp_tiles::ObjectKey;
use glam::{DVec2, DVec3, Mat3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::sections::{LightSection, ObjectSection};
use crate::world::is_model_file;
use crate::{Error, Terrain, World};

/// A light's defaults.
const FLAME: [u8; 3] = [255, 190, 120];
const INTENSITY: f32 = 40.0;
const RANGE: f64 = 20.0;
const ANGLE: f32 = 40.0;

/// A model, and the corners of the box around it.
#[derive(Clone, Copy)]
struct Loaded {
    id: ModelId,
    min: Vec3,
    max: Vec3,
    /// False if it has windows or a lamp that go out by day.
    glows_by_day: bool,
}

impl World {
    /// Reads its models, and puts its objects, scatter and lights on `terrain`. If it asks for visibility cubes, they
    /// are baked, or kept in `cache_folder` if there is one. Show the user its [`notes`](Population::notes).
    pub fn populate(&self, terrain: &Terrain, cache_folder: Option<&Path>) -> Result<Population, Error> {
        self.check_with(terrain.as_ref().channel_count())?;
        self.with_plants(terrain.latitude()).populate_as_it_is(terrain, cache_folder, self.share_of_scatter())
    }

    fn populate_as_it_is(
        &self,
        terrain: &Terrain,
        cache_folder: Option<&Path>,
        share: f32,
    ) -> Result<Population, Error> {
        let mut population = Population::new(terrain);
        population.shadow_distance = self.visibility.shadow_distance.unwrap_or(population.shadow_distance);
        let models = self.load_models(&mut population)?;
        for (name, loaded) in models.iter().filter(|(name, _)| !is_model_file(name)) {
            population.name_model(&name.to_string_lossy(), loaded.id)?;
        }
        population.notes.extend(self.notes_of_strays(terrain.extent()));
        let mut footprints = Vec::new();
        for (index, object) in self.objects.iter().enumerate() {
            let (loaded, section) = (models[&*object.model], self.named_model(&object.model));
            let (count, lights) = (count(object, loaded), section.map_or(&[][..], |section| &section.lights));
            let (objects, lamps) = (population.scene().object_count(), population.scene().lights().count());
            if !World::has_room(objects as f64 + count, lamps as f64 + count * lights.len() as f64) {
                return Err(Error::Value(format!("`object[{index}]` makes over 1000000 objects or 100000 lights")));
            }
            let path = object.along.iter().flat_map(|path| path.windows(2));
            footprints.extend(path.map(|pair| Strip { points: pair.into(), width: 0.2 }));
            for (within, prop) in (0..).zip(props(object, loaded, terrain)) {
                let id = population.place(ObjectKey::Placed { table: index as u32, index: within }, prop)?;
                for light in lights {
                    population.attach_lamp(id, lamp(light, loaded.glows_by_day))?;
                }
                if let Some(corners) = section.and_then(|section| section.anti_portal) {
                    population.attach_anti_portal(id, Box3::around(corners))?;
                }
                let middle = prop.position.xz() + (prop.basis * loaded.min.midpoint(loaded.max)).xz().as_dvec2();
                let width = (prop.basis * (loaded.max - loaded.min).with_y(0.0)).length() * 0.85;
                footprints.extend(object.at.map(|_| Strip { points: vec![middle], width: width.min(1e7).into() }));
            }
        }
        for (index, section) in self.scatter.iter().enumerate() {
            let mut rule = section.rule(index, self.exaggeration.unwrap_or(1.0));
            let choices = section.model.0.iter().map(|name| models[&**name]);
            let widest = choices.clone().map(|it| (it.max - it.min).xz().max_element()).fold(0.0, f32::max);
            let girth = f64::from(widest * 0.7).min(1e6);
            rule.clearings.extend(footprints.iter().map(|it| Strip { width: it.width + girth, ..it.clone() }));
            population
                .scatter_thinned(&Vec::from_iter(choices.map(|it| it.id)), rule, share)
                .map_err(|error| Error::Value(format!("`scatter[{index}]`: {error}")))?;
        }
        let exaggerated =
            |grass: &Grass| grass.clone().with_rules(grass.rules().exaggerated(self.exaggeration.unwrap_or(1.0)));
        population.set_grass(self.grass.iter().map(exaggerated))?;
        for light in &self.lights {
            population.add_lamp(lamp(light, true))?;
        }
        for anti_portal in &self.anti_portals {
            population.add_anti_portal(anti_portal.shape().map_err(escarp_population::Error::from)?);
        }
        for trigger in &self.triggers {
            population.add_trigger(Trigger { volume: Box3::around(trigger.volume), hides: trigger.hides.clone() })?;
        }
        if let Some(settings) = self.visibility.cube_settings() {
            let pyramid = terrain.snapshot();
            let cubes = match cache_folder {
                Some(folder) => Cubes::open(&pyramid, &settings, folder).map(|(cubes, _)| cubes),
                None => Cubes::bake(&pyramid, &settings),
            };
            population.set_cubes(Some(cubes.map_err(|error| Error::Value(error.to_string()))?.into()));
        }
        population.follow_ground(&terrain.snapshot());
        let outdated = population.census().outdated();
        if outdated > 0 {
            population.notes.push(format!(
                "the edits remove or move objects that are no longer scattered ({outdated} in all): they were made \
                with another `density`, `seed` or `vegetation`"
            ));
        }
        Ok(population)
    }

    /// Each that an object or a scatter names. Each file is read once.
    fn load_models(&self, population: &mut Population) -> Result<HashMap<&Path, Loaded>, Error> {
        let names = || self.objects.iter().map(|it| &it.model).chain(self.scatter.iter().flat_map(|it| &it.model.0));
        let levels = |name| self.named_model(name).map_or(vec![name], |it| it.from.0.iter().map(|it| &**it).collect());
        let sources: BTreeSet<&Path> = names().flat_map(|name| levels(name)).collect();
        let mounts = self.mounts()?;
        let read = |source: &Path| match source.to_str().and_then(BuiltIn::shape_named) {
            Some(model) => Ok(model),
            None => Model::read(&mounts, source).map(Arc::new),
        };
        let read: BTreeMap<_, _> =
            sources.into_par_iter().map(|source| Ok((source, read(source)?))).collect::<Result<_, Error>>()?;
        for (source, model) in &read {
            population.notes.extend(model.notes().iter().map(|note| format!("the model {}: {note}", source.display())));
        }

        let mut models = HashMap::new();
        for name in names().map(|name| &**name) {
            if models.contains_key(name) {
                continue;
            }
            let model = match (&levels(name)[..], self.named_model(name)) {
                (sources @ [_, _, ..], Some(section)) => {
                    let level = |(source, &least_pixels)| Level { least_pixels, ..read[source].levels()[0].clone() };
                    let levels = sources.iter().zip(section.pixels.iter().chain(&[0.0])).map(level).collect();
                    Model::new(levels).map_err(|flaw| escarp_models::Error { path: name.into(), flaw })?.into()
                }
                (sources, _) => read[sources[0]].clone(),
            };
            let [min, max] = [Vec3::min, Vec3::max].map(|pick| model.positions().reduce(pick).unwrap_or_default());
            let glows_by_day = model.levels()[0].parts.iter().all(|part| part.material.glows_by_day);
            models.insert(name, Loaded { id: population.add_model(model), min, max, glows_by_day });
        }
        Ok(models)
    }
}

fn lamp(section: &LightSection, usually_shines_by_day: bool) -> Lamp {
    let angle = section.angle.unwrap_or(ANGLE).to_radians();
    let light = Light {
        cone: section.direction.map(|direction| Cone { direction, angle }),
        shadow: section.shadows.unwrap_or(false).then(Shadow::default),
        camera_box: section.camera_box.map(Box3::around),
        shines_by_day: section.by_day.unwrap_or(usually_shines_by_day),
        name: section.name.clone().unwrap_or_default(),
        ..Light::point(section.at, section.range.unwrap_or(RANGE))
    };
    let colour = Vec3::from(section.colour.unwrap_or(FLAME).map(fast_srgb8::srgb8_to_f32));
    Lamp { light, footing: footing(section.absolute), colour: colour * section.intensity.unwrap_or(INTENSITY) }
}

fn footing(absolute: Option<bool>) -> Footing {
    if absolute == Some(true) { Footing::Free } else { Footing::Ground }
}

fn basis(object: &ObjectSection) -> Mat3 {
    let turn = Mat3::from_rotation_y(-object.turn.unwrap_or(0.0).to_radians());
    turn * Mat3::from_diagonal(object.scale.map_or(Vec3::ONE, Vec3::from))
}

/// The metres that one of a row takes up along it.
fn length(object: &ObjectSection, model: Loaded) -> f64 {
    object.every.unwrap_or_else(|| (basis(object).abs() * (model.max - model.min)).x.max(0.1).into())
}

/// Each straight part of a row, and how many stand on it.
fn stretches(object: &ObjectSection, model: Loaded) -> impl Iterator<Item = ([DVec2; 2], f64)> {
    let pairs = object.along.iter().flat_map(|path| path.windows(2)).filter(|pair| pair[0].distance(pair[1]) > 0.01);
    pairs.map(move |pair| ([pair[0], pair[1]], (pair[0].distance(pair[1]) / length(object, model)).round().max(1.0)))
}

fn count(object: &ObjectSection, model: Loaded) -> f64 {
    f64::from(object.at.is_some()) + stretches(object, model).map(|(_, count)| count).sum::<f64>()
}

fn props(object: &ObjectSection, model: Loaded, terrain: &Terrain) -> Vec<Prop> {
    let (footing, draw_distance) = (footing(object.absolute), object.draw_distance.unwrap_or(f32::INFINITY));
    let one = |position: DVec3, basis| Prop { model: model.id, position, footing, basis, draw_distance };
    let mut props = Vec::from_iter(object.at.map(|at| one(at.into(), basis(object))));
    for ([from, to], count) in stretches(object, model) {
        let step = (to - from) / count;
        for middle in (0..count as u32).map(|index| from + step * (f64::from(index) + 0.5)) {
            let way = step.normalize().as_vec2();
            let mut along = Vec3::new(way.x, 0.0, way.y);
            // Pieces that meet are stretched to fit, and sheared to follow the slope while staying upright.
            if object.every.is_none() {
                let rise = terrain.wait_for(|queries| {
                    let [before, after] = [-0.5, 0.5].map(|end| middle + step * end + terrain.position().xz());
                    Ok(queries.height_at(after.x, after.y)? - queries.height_at(before.x, before.y)?)
                });
                let rise = rise.ok().flatten().unwrap_or(0.0);
                along = (DVec3::new(step.x, rise, step.y) / length(object, model)).as_vec3();
            }
            let frame = Mat3::from_cols(along, Vec3::Y, Vec3::new(-way.y, 0.0, way.x));
            props.push(one(DVec3::new(middle.x, 0.0, middle.y), frame * basis(object)));
        }
    }
    props
}
