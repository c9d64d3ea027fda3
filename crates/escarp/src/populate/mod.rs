//! From a world to its population.

mod lights;
mod models;

use std::path::Path;

use escarp_material::{Grass, Strip};
use escarp_population::{Footing, Population, Prop};
use escarp_scene::{Box3, Cubes, Trigger};
use escarp_tiles::ObjectKey;
use glam::{DVec2, DVec3, Mat3, Vec3, Vec3Swizzles};
use lights::lamp;
use models::Loaded;

use crate::sections::ObjectSection;
use crate::{Error, Terrain, World};

impl World {
    /// Reads its models, and puts its objects, scatter and lights on `terrain`. If it asks for visibility cubes, they
    /// are baked, or kept in `cache_folder` if there is one. Show the user its [`notes`](Population::notes).
    pub fn populate(&self, terrain: &Terrain, cache_folder: Option<&Path>) -> Result<Population, Error> {
        self.populate_clear_of(&[], terrain, cache_folder)
    }

    /// The same, with nothing scattered on or over these `strips`.
    pub fn populate_clear_of(
        &self,
        strips: &[Strip],
        terrain: &Terrain,
        cache_folder: Option<&Path>,
    ) -> Result<Population, Error> {
        self.check_with(terrain.as_ref().channel_count())?;
        self.with_plants(terrain.latitude()).populate_as_it_is(strips, terrain, cache_folder, self.share_of_scatter())
    }

    fn populate_as_it_is(
        &self,
        strips: &[Strip],
        terrain: &Terrain,
        cache_folder: Option<&Path>,
        share: f32,
    ) -> Result<Population, Error> {
        let mut population = Population::new(terrain);
        population.shadow_distance = self.visibility.shadow_distance.unwrap_or(population.shadow_distance);
        let models = self.load_models(&mut population)?;
        population.notes.extend(self.notes_of_strays(terrain.extent()));
        population.notes.extend(self.note_of_flooding(terrain));
        let mut footprints = strips.to_vec();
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
