//! Lakes that are known by their outlines, which are traced by contour following and filled by scanlines.

use std::collections::BTreeMap;

use glam::{DVec2, IVec2, UVec2};

use crate::lake::Basin;
use crate::lattice::{Sparse, joined};
use crate::map::MOST_SAMPLES;
use crate::{Error, Lake, LakeProblem, Planner, WaterMap};

/// How many samples downhill of a point its hollow's floor is looked for.
const LONGEST_DESCENT: usize = 48;
/// In metres, before exaggeration: the least depth of a hollow, and how far under its rim it is filled.
const SHALLOWEST: f32 = 0.3;
const FREEBOARD: f32 = 0.1;

impl Planner<'_> {
    /// The lake that fills the hollow around a point to its rim, among the `waters` that there are.
    pub fn fill_hollow(mut self, waters: &WaterMap, at: DVec2) -> Result<Lake, Error> {
        self.map = waters.clone();
        let (layout, refuse) = (self.ground.layout(), |problem| Error::Lake(0, problem));
        layout.area(at, at).ok_or(refuse(LakeProblem::OffMap))?;
        let mut floor = (at / layout.cell()).round().as_uvec2().min(layout.size() - 1);
        let mut lowest = self.ground.solid(floor)?.ok_or(refuse(LakeProblem::OffMap))?;
        if self.is_submerged(floor, lowest) {
            return Err(refuse(LakeProblem::Submerged));
        }
        for _ in 0..LONGEST_DESCENT {
            for next in joined(floor, layout.size()) {
                let lower = self.ground.solid(next)?.filter(|&it| it < lowest && !self.is_submerged(next, it));
                (floor, lowest) = lower.map_or((floor, lowest), |height| (next, height));
            }
        }
        let at = floor.as_dvec2() * layout.cell();
        let Basin { level, samples, .. } = self.flood(0, &Lake::new(at, f32::INFINITY))?;
        if level - lowest < SHALLOWEST * self.scale {
            return Err(refuse(LakeProblem::NoBasin("lower ground")));
        }
        let to_millimetres = |point: DVec2| (point * 1e3).round() / 1e3;
        let outline = Vec::from_iter(trace(&samples).into_iter().map(|it| to_millimetres(it * layout.cell())));
        if outline.len() > Lake::MOST_POINTS {
            return Err(refuse(LakeProblem::TooLarge));
        }
        Ok(Lake { outline, ..Lake::new(to_millimetres(at), level / self.scale - FREEBOARD) })
    }

    /// The samples within the outline of the lake with this `index`, but for those under other lakes.
    pub(crate) fn enclose(&mut self, index: usize, lake: &Lake) -> Result<Basin, Error> {
        let (layout, mut crossings) = (self.ground.layout(), BTreeMap::<u32, Vec<f64>>::new());
        let corners = lake.outline.iter().map(|&point| point / layout.cell());
        let between = |from: f64, to: f64, count: u32| from.ceil() as u32..(to.ceil() as u32).min(count);
        for (from, to) in corners.clone().zip(corners.cycle().skip(1)) {
            for row in between(from.y.min(to.y), from.y.max(to.y), layout.size().y) {
                self.count_flooded(index, 1)?;
                crossings.entry(row).or_default().push(from.lerp(to, (f64::from(row) - from.y) / (to.y - from.y)).x);
            }
        }
        let mut samples = Vec::new();
        for (row, mut crossings) in crossings {
            crossings.sort_by(f64::total_cmp);
            for columns in crossings.chunks_exact(2).map(|pair| between(pair[0], pair[1], layout.size().x)) {
                self.count_flooded(index, columns.len())?;
                samples
                    .extend(columns.map(|column| UVec2::new(column, row)).filter(|&at| !self.map.sample(at).is_wet()));
            }
        }
        Ok(Basin { level: lake.level * self.scale, samples, spillways: Vec::new() })
    }

    pub(crate) fn count_flooded(&mut self, index: usize, samples: usize) -> Result<(), Error> {
        self.flooded += samples;
        if self.flooded > MOST_SAMPLES { Err(Error::Lake(index, LakeProblem::TooLarge)) } else { Ok(()) }
    }
}

/// The polygon that runs halfway between some connected `samples`, none on the map's edge, and those around them.
fn trace(samples: &[UVec2]) -> Vec<DVec2> {
    let mut wet = Sparse::default();
    samples.iter().for_each(|&at| *wet.slot(at) = true);
    let is_wet = |at: IVec2| wet.get(at.as_uvec2());
    // A place on the shore is a wet sample, and the way from it to a dry one.
    let next = |&(at, out): &(IVec2, IVec2)| match out.perp() {
        along if is_wet(at + along + out) => (at + along + out, -along),
        along if is_wet(at + along) => (at + along, out),
        along => (at, along),
    };
    let start = samples.iter().min_by_key(|at| at.y).map(|at| (at.as_ivec2(), IVec2::NEG_Y));
    let shore = std::iter::successors(start, |place| Some(next(place)).filter(|&place| Some(place) != start));
    let points = Vec::from_iter(shore.map(|(at, out)| at.as_dvec2() + out.as_dvec2() / 2.0));
    let point = |index: usize| points[index % points.len()];
    let is_corner = |&index: &usize| point(index + 1) - point(index) != point(index) - point(index - 1);
    (1..=points.len()).filter(is_corner).map(point).collect()
}
