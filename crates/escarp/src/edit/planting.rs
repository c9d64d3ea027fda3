//! Plants and clears with a brush. Plants take the points of a jittered lattice, so a second pass adds none twice.

use std::collections::HashMap;
use std::f32::consts::TAU;

use escarp_population::{Census, ModelId, Population};
use escarp_tiles::{Alteration, Area, Clearing, ObjectKey, Placement};
use glam::{DVec2, DVec3, Mat3, Vec3Swizzles};
use twox_hash::XxHash64;

use super::recipe::Recipe;
use super::stroke::{BrushTip, Trail};
use crate::{Error, Queries, Terrain};

/// The share of the radius between dabs.
const SPACING: f64 = 0.25;
/// In radians.
const STEEPEST: f32 = 0.8;
const SCALES: [f32; 2] = [0.75, 1.2];

/// One drag of a brush that plants or clears, which is undone as one.
#[derive(Clone, Debug)]
pub struct PlantStroke {
    /// With none, it clears.
    models: Vec<String>,
    spacing: f64,
    tip: BrushTip,
    trail: Trail,
    last_dab: Option<DVec2>,
    /// Telling takes a look at every triangle.
    are_plants: HashMap<ModelId, bool>,
    has_begun: bool,
}

impl PlantStroke {
    /// The most times that a planting tip's radius may hold its spacing.
    pub const WIDEST: f64 = 40.0;

    /// [Adds](crate::Edit::AddObject) a mix of `models`, which at full strength are about `spacing` metres apart. They
    /// keep out of water, off cliffs, and clear of placed objects.
    pub fn planting(models: Vec<String>, spacing: f64, tip: BrushTip) -> Result<Self, Error> {
        if models.is_empty() || !(0.1..=1e4).contains(&spacing) || tip.radius > Self::WIDEST * spacing {
            let mistake =
                "planting needs a model, a spacing from 0.1 to 10000 metres, and a radius of at most 40 spacings";
            return Err(Error::Value(mistake.into()));
        }
        Ok(Self { models, spacing, tip, ..Self::clearing(tip.radius) })
    }

    /// Keeps all scatter off the ground within `radius` metres, and removes the plants that were placed there.
    pub fn clearing(radius: f64) -> Self {
        let (models, trail, last_dab, are_plants) = Default::default();
        let tip = BrushTip { radius, falloff: 0.0, strength: 1.0 };
        Self { models, spacing: 0.0, tip, trail, last_dab, are_plants, has_begun: false }
    }

    /// Drags it in a straight line to a point on the ground, or puts it down there.
    pub fn move_to(&mut self, terrain: &Terrain, population: &Population, point: DVec3) -> Result<(), Error> {
        self.tip.check()?;
        for at in self.trail.extend_to((point - terrain.position()).xz(), self.tip.radius * SPACING)? {
            let queries = Queries { position: DVec3::ZERO, ..terrain.queries() };
            let census = population.registry().census_at(&queries.pyramid);
            let alterations =
                if self.models.is_empty() { self.clear(&census, at) } else { self.plant(&queries, &census, at) };
            terrain.follow(&Recipe::Alter(alterations), self.has_begun)?;
            (self.has_begun, self.last_dab) = (true, Some(at));
        }
        Ok(())
    }

    /// Takes it off the ground until the next move.
    pub fn lift(&mut self) {
        (self.trail, self.last_dab) = Default::default();
    }

    fn is_plant(&mut self, census: &Census, model: ModelId) -> bool {
        *self.are_plants.entry(model).or_insert_with(|| census.model(model).is_plant())
    }

    fn clear(&mut self, census: &Census, to: DVec2) -> Vec<Alteration> {
        let clearing = Clearing { from: self.last_dab.unwrap_or(to), to, radius: self.tip.radius };
        let within = census.fixtures_in(clearing.bounds()).filter(|(_, prop)| clearing.contains(prop.position.xz()));
        let felled = within.filter(|(_, prop)| self.is_plant(census, prop.model)).map(|(key, _)| match key {
            ObjectKey::Added(_) => Alteration::Restore(key),
            _ => Alteration::Remove(key),
        });
        felled.chain([Alteration::Clear(clearing)]).collect()
    }

    fn plant(&mut self, queries: &Queries, census: &Census, centre: DVec2) -> Vec<Alteration> {
        let [first, last] = [-1.0, 1.0].map(|way| ((centre + way * self.tip.radius) / self.spacing).as_uvec2());
        let (brush, mut planted) = (self.tip.at(centre), Vec::new());
        let mut number = queries.pyramid.alterations().unused_number();
        for square in (Area { first, last }).iter() {
            let luck = XxHash64::oneshot(0, square.to_array().map(u32::to_le_bytes).as_flattened()).to_le_bytes();
            let [east, south, rank, kind, turn, size, ..] = luck.map(|byte| (f32::from(byte) + 0.5) / 256.0);
            let at = (square.as_dvec2() + DVec2::new(east.into(), south.into()) * 0.7 + 0.15) * self.spacing;
            if rank < brush.weight(at) && is_fertile(queries, at) && self.has_room(census, at) {
                let basis = Mat3::from_rotation_y(turn * TAU) * (SCALES[0] + (SCALES[1] - SCALES[0]) * size);
                let model = self.models[(kind * self.models.len() as f32) as usize].clone();
                planted.push(Alteration::Add {
                    number,
                    model,
                    placement: Placement { basis, ..Placement::standing(at) },
                });
                number = number.wrapping_add(1);
            }
        }
        planted
    }

    /// Crowns may overlap. The lattice's own points are farther apart than this asks.
    fn has_room(&mut self, census: &Census, at: DVec2) -> bool {
        let gap = 0.29 * self.spacing;
        let mut near = census.fixtures_in([at - gap, at + gap]);
        near.all(|(_, prop)| prop.position.xz().distance(at) > gap && self.is_plant(census, prop.model))
    }
}

fn is_fertile(queries: &Queries, at: DVec2) -> bool {
    queries.slope_at(at.x, at.y).is_ok_and(|slope| slope < STEEPEST) && queries.water_at(at.x, at.y) == Ok(None)
}
