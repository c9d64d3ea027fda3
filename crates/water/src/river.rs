//! Lays a river's surface along its spline: just under the ground, and never higher than anywhere upstream.

use escarp_tiles::{Area, Layout};
use glam::{DVec2, DVec3, FloatExt, Vec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::lattice::Sparse;
use crate::map::MOST_SAMPLES;
use crate::{Error, Planner, RiverProblem, catmull_rom};

/// How far the surface lies under the ground that was there, in depths.
const FREEBOARD: f32 = 0.4;
/// Levels and speeds are averaged over so many stations to each side.
const SMOOTHING: usize = 3;
/// Manning's coefficient for a stony bed.
const ROUGHNESS: f32 = 0.07;
/// In metres a second.
const SPEEDS: [f32; 2] = [0.6, 5.0];

/// Water that runs along a Catmull-Rom spline, from its higher end to its lower, in a bed that it carves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct River {
    /// What its middle passes through, each as `[x, z]` in metres from the map's corner: from 2 to 10,000 of them.
    pub points: Vec<DVec2>,
    /// In metres. It is never under two cells, which is the narrowest bed that the ground can hold.
    pub width: f64,
    /// Its width at its higher end, from which it grows evenly. By default it is the same all along.
    pub source_width: Option<f64>,
    /// Metres of water in its middle, before exaggeration. By default it follows from the width: 1 m for 10 m.
    pub depth: Option<f32>,
}

impl River {
    /// One that is `width` metres wide all along, and as deep as suits that.
    pub fn new(points: impl IntoIterator<Item = impl Into<DVec2>>, width: f64) -> Self {
        Self { points: points.into_iter().map(Into::into).collect(), width, source_width: None, depth: None }
    }

    fn depth(&self) -> f32 {
        self.depth.unwrap_or((self.width as f32 / 10.0).sqrt())
    }
}

/// A cross-section of a river.
#[derive(Clone, Copy)]
pub(crate) struct Station {
    pub at: DVec2,
    pub level: f32,
    pub half_width: f32,
    /// In its middle, in metres a second.
    pub speed: f32,
}

/// A river, once its levels are known.
pub(crate) struct Course {
    /// From the source down.
    pub stations: Vec<Station>,
    pub depth: f32,
}

/// How a sample lies to the nearest part of a river.
#[derive(Clone, Copy)]
pub(crate) struct Nearest {
    /// Metres beyond the water's edge. It is negative in the water, and infinite out of reach.
    pub aside: f32,
    pub level: f32,
    pub half_width: f32,
    pub flow: Vec2,
}

impl Default for Nearest {
    fn default() -> Self {
        Self { aside: f32::INFINITY, level: 0.0, half_width: 0.0, flow: Vec2::ZERO }
    }
}

impl Course {
    /// The samples within `reach` metres of the water, for each piece between two stations.
    fn areas(&self, layout: &Layout, reach: f32) -> impl Iterator<Item = (usize, Area)> {
        self.stations.windows(2).enumerate().filter_map(move |(index, pair)| {
            let margin = f64::from(pair[0].half_width.max(pair[1].half_width) + reach);
            Some((index, layout.area(pair[0].at.min(pair[1].at) - margin, pair[0].at.max(pair[1].at) + margin)?))
        })
    }

    /// The distance field of the water's edge, out to `reach` metres.
    pub fn field(&self, layout: &Layout, reach: f32) -> Result<Sparse<Nearest>, Error> {
        let samples = |(_, area): (_, Area)| area.size().as_dvec2().element_product();
        if self.areas(layout, reach).map(samples).sum::<f64>() > 32.0 * MOST_SAMPLES as f64 {
            return Err(Error::TooLarge);
        }
        let mut field = Sparse::default();
        for (index, area) in self.areas(layout, reach) {
            if field.len() + samples((index, area)) as usize > MOST_SAMPLES {
                return Err(Error::TooLarge);
            }
            let ([from, to], flows) = ([index, index + 1].map(|it| self.stations[it]), self.flows(index));
            let along = (to.at - from.at).as_vec2();
            let per_metre = along / along.length_squared().max(1e-12);
            field.update(area, |at, nearest: &mut Nearest| {
                let offset = (at.as_dvec2() * layout.cell() - from.at).as_vec2();
                let share = offset.dot(per_metre).clamp(0.0, 1.0);
                let half_width = from.half_width.lerp(to.half_width, share);
                let aside = offset.distance(along * share) - half_width;
                if aside < nearest.aside.min(reach) {
                    let (level, flow) = (from.level.lerp(to.level, share), flows[0].lerp(flows[1], share));
                    *nearest = Nearest { aside, level, half_width, flow };
                }
            });
        }
        Ok(field)
    }

    /// The velocities at the two ends of a piece.
    fn flows(&self, piece: usize) -> [Vec2; 2] {
        [piece, piece + 1].map(|index| {
            let [before, after] = neighbours(&self.stations, index, 1);
            (after.at - before.at).as_vec2().normalize_or_zero() * self.stations[index].speed
        })
    }
}

impl Planner<'_> {
    /// The points of the river with this `index`, from its source down, each with the height of the ground or water.
    pub(crate) fn downhill(&mut self, index: usize, river: &River) -> Result<Vec<DVec3>, Error> {
        let layout = self.ground.layout();
        let area =
            |(point, &at): (usize, &DVec2)| layout.area(at, at).ok_or(Error::River(index, RiverProblem::OffMap(point)));
        let areas: Vec<_> = river.points.iter().enumerate().map(area).collect::<Result<_, _>>()?;
        self.ground.load(areas.into_iter())?;
        let height = |at| self.level_at(at).unwrap_or(self.ground.height(at));
        let mut points: Vec<_> = river.points.iter().map(|&at| DVec3::new(at.x, height(at).into(), at.y)).collect();
        points.dedup();
        match points[..] {
            [] | [_] => return Err(Error::River(index, RiverProblem::NoLength)),
            [first, .., last] if first.y < last.y => points.reverse(),
            _ => {}
        }
        Ok(points)
    }

    /// The course of the river with this `index` through its `points`, which are [downhill](Self::downhill).
    pub(crate) fn lay(&mut self, index: usize, river: &River, points: &[DVec3]) -> Result<Course, Error> {
        let (layout, depth) = (self.ground.layout(), river.depth() * self.scale);
        let mut course = Course { stations: stations(&layout, river, points)?, depth };
        let middles = course.stations.iter().map(|it| it.at.clamp(DVec2::ZERO, layout.extent()));
        self.ground.load(middles.filter_map(|at| layout.area(at, at)))?;

        // In other water it takes that water's level, and upstream of it, it may be no lower.
        let met: Vec<_> = course.stations.iter().map(|it| self.level_at(it.at)).collect();
        let (mut floors, mut floor) = (vec![0.0; met.len()], (self.sea, DVec2::ZERO));
        for ((station, met), least) in course.stations.iter().zip(&met).zip(&mut floors).rev() {
            match *met {
                Some(level) if level + depth < floor.0 => {
                    return Err(Error::River(index, RiverProblem::Uphill(floor.1.into())));
                }
                Some(level) if level > floor.0 => floor = (level, station.at),
                _ => {}
            }
            *least = floor.0;
        }
        let natural =
            |(it, met): (&Station, &Option<f32>)| met.unwrap_or(self.ground.height(it.at) - FREEBOARD * depth);
        let mut levels: Vec<_> = course.stations.iter().zip(&met).map(natural).collect();
        descend(&mut levels, &floors);
        // Wherever the ground rose, that has left a pool and then a step. Wear the steps down.
        let worn = smoothed(&levels).into_iter().zip(&levels).map(|(mean, level)| mean.min(*level));
        levels = worn.collect();
        descend(&mut levels, &floors);
        course.stations.iter_mut().zip(levels).for_each(|(station, level)| station.level = level);

        let speed = |index: usize| if met[index].is_some() { 0.0 } else { self.speed(&course, index) };
        let speeds = smoothed(&(0..met.len()).map(speed).collect::<Vec<_>>());
        course.stations.iter_mut().zip(speeds).for_each(|(station, speed)| station.speed = speed);
        Ok(course)
    }

    /// The level of any water that is already at a point, whose ground is loaded.
    pub(crate) fn level_at(&self, at: DVec2) -> Option<f32> {
        let level = self.map.at(at).map_or(self.sea, |water| water.level.max(self.sea));
        (self.ground.height(at) < level).then_some(level)
    }

    /// By Manning's formula for a wide channel, with the square root of the depth, which rounds alike everywhere.
    fn speed(&self, course: &Course, index: usize) -> f32 {
        let [before, after] = neighbours(&course.stations, index, 1);
        let slope = (before.level - after.level) / self.scale / (before.at.distance(after.at) as f32).max(1e-6);
        ((course.depth / self.scale * slope).sqrt() / ROUGHNESS).clamp(SPEEDS[0], SPEEDS[1])
    }
}

/// Along the spline, a cell or a quarter of the width apart, with no level or speed yet.
fn stations(layout: &Layout, river: &River, points: &[DVec3]) -> Result<Vec<Station>, Error> {
    let cell = layout.cell().max_element();
    let [source, mouth] = [river.source_width.unwrap_or(river.width), river.width].map(|it| (it / 2.0).max(cell));
    let spacing = cell.max(source.min(mouth) / 2.0);
    let pieces = |from: DVec3, to: DVec3| (from.xz().distance(to.xz()) / spacing).ceil().max(2.0);
    // Each station has 32 samples around it at the very least.
    if points.windows(2).map(|pair| pieces(pair[0], pair[1])).sum::<f64>() > (MOST_SAMPLES / 32) as f64 {
        return Err(Error::TooLarge);
    }
    let line = catmull_rom(points, |from, to| pieces(from, to) as u32);
    let station = |(index, at): (usize, &DVec3)| {
        let half_width = source.lerp(mouth, index as f64 / (line.len() - 1) as f64) as f32;
        Station { at: at.xz(), level: 0.0, half_width, speed: 0.0 }
    };
    Ok(line.iter().enumerate().map(station).collect())
}

/// Lowers each level to the lowest before it, but not under its floor. The floors never rise.
fn descend(levels: &mut [f32], floors: &[f32]) {
    let mut lowest = f32::INFINITY;
    for (level, &floor) in levels.iter_mut().zip(floors) {
        lowest = lowest.min(*level).max(floor);
        *level = lowest;
    }
}

/// A box filter, with the ends repeated.
fn smoothed(values: &[f32]) -> Vec<f32> {
    let mean = |index: usize| {
        let pairs = (1..=SMOOTHING).flat_map(|step| neighbours(values, index, step));
        values[index] + pairs.map(|other| other - values[index]).sum::<f32>() / (2 * SMOOTHING + 1) as f32
    };
    (0..values.len()).map(mean).collect()
}

/// What is `step` before and after `index`, or else at the ends.
fn neighbours<T: Copy>(all: &[T], index: usize, step: usize) -> [T; 2] {
    [all[index.saturating_sub(step)], all[(index + step).min(all.len() - 1)]]
}
