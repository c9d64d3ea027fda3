//! Fits a road to the ground, and builds it.

use escarp_tiles::{Alteration, Clearing};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::recipe::Recipe;
use super::road::MOST_POINTS;
use super::{Edit, Edited, Road};
use crate::{Error, Terrain};

/// A road's height is the mean of the ground's at so many stations to each side.
const SMOOTHING: usize = 2;
/// In metres: how far it stays over water, and how far from its edge nothing is scattered.
const FREEBOARD: f64 = 0.6;
const VERGE: f64 = 3.0;

impl Road {
    /// One along the spline through some `(x, z)`, which follows the ground but for its bumps, and crosses water on a
    /// causeway. It waits for that ground.
    pub fn over(terrain: &Terrain, course: &[DVec2], width: f64) -> Result<Self, Error> {
        let (cell, course) = (terrain.snapshot().cell().max_element(), course.iter().map(|at| at.extend(0.0).xzy()));
        let (course, apart) = (Vec::from_iter(course), 2.0 * cell.max(width));
        let pieces = |from: DVec3, to: DVec3| (from.distance(to) / apart).ceil();
        let count: f64 = course.windows(2).map(|pair| pieces(pair[0], pair[1])).sum();
        if !((1.0..MOST_POINTS as f64).contains(&count) && width > 0.0) {
            return Err(Error::Value(
                "a road needs two points apart, a width, and a length of under 20,000 widths".into(),
            ));
        }
        let mut stations = Vec::new();
        for at in escarp_water::catmull_rom(&course, |from, to| pieces(from, to) as u32) {
            let found = terrain.wait_for(|it| Ok((it.height_at(at.x, at.z)?, it.water_at(at.x, at.z)?)))?;
            stations.extend(found.map(|(ground, water)| {
                let least = water.map_or(f64::NEG_INFINITY, |water| water.height + FREEBOARD);
                (at.with_y(ground.max(least)), least)
            }));
        }
        // The window narrows toward the ends, which so meet the ground.
        let smoothed = stations.iter().enumerate().map(|(index, &(at, least))| {
            let reach = SMOOTHING.min(index).min(stations.len() - 1 - index);
            let around = &stations[index - reach..=index + reach];
            at.with_y((around.iter().map(|(at, _)| at.y).sum::<f64>() / around.len() as f64).max(least))
        });
        Ok(Self { points: smoothed.collect(), width, shoulder: apart, layer: None, pinned: false })
    }
}

impl Terrain {
    /// As [`Edit::Road`], and in the same step keeps scatter off the road and its verges.
    pub fn build_road(&self, road: &Road) -> Result<Edited, Error> {
        let edited = self.edit(&Edit::Road(road))?;
        let clearing = |pair: &[DVec3]| {
            let [from, to] = [pair[0], pair[1]].map(|end| (end - self.position()).xz());
            Alteration::Clear(Clearing { from, to, radius: road.width / 2.0 + VERGE })
        };
        let cleared = self.follow(&Recipe::Alter(road.points.windows(2).map(clearing).collect()), true)?;
        Ok(Edited { alterations: cleared.alterations, ..edited })
    }
}
