//! Finds where a building's walls meet the ground, and carries them on under it.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::buildings::FIELDSTONE;
use super::shaper::Shaper;
use super::surfaces::MASONRY;
use crate::{Level, Model, Part};

/// Walls are looked for this many metres over the origin.
const SKIRTING: f32 = 0.1;
/// A building is at least this many metres each way, and has walls along this share of its outline.
const SMALLEST: f32 = 2.0;
const WALLED_SHARE: f32 = 0.6;
/// The most that a wall leans, as a sine.
const PLUMB: f32 = 0.1;
/// That of 40 degrees.
const STEEPEST_SLOPE: f32 = 0.84;
/// A footing's top is this far under the lowest floor, so that the two do not flicker.
const GAP: f32 = 0.02;

impl Model {
    /// If it is a building, the convex polygon in X and Z around its walls where they meet the ground.
    pub fn floor_plan(&self) -> Option<Vec<Vec2>> {
        let triangles = self.levels()[0].parts.iter().flat_map(Part::corners);
        let walls: Vec<_> = triangles.filter_map(foot_of_wall).collect();
        let plan = convex_hull(walls.as_flattened().into());
        let size = plan.iter().copied().reduce(Vec2::max)? - plan.iter().copied().reduce(Vec2::min)?;
        let perimeter: f32 = sides(&plan).map(|[from, to]| from.distance(to)).sum();
        let is_walled = walls.iter().map(|[from, to]| from.distance(*to)).sum::<f32>() >= WALLED_SHARE * perimeter;
        let is_large = size.min_element() >= SMALLEST && self.positions().any(|at| at.y >= SMALLEST);
        (plan.len() > 2 && is_walled && is_large && !self.is_plant()).then_some(plan)
    }

    /// The same on a plinth of stone, deep enough for a slope of 40°, as the built-in buildings have. `None` if it is no
    /// [building](Self::floor_plan), or reaches a metre or more under its origin already.
    pub fn with_footing(&self) -> Option<Self> {
        let lowest = self.positions().map(|at| at.y).reduce(f32::min).filter(|&lowest| lowest > -1.0)?;
        let plan = self.floor_plan()?;
        let depth = STEEPEST_SLOPE * plan.iter().map(|corner| corner.length()).fold(0.0, f32::max);
        let mut shaper = Shaper::new(0, 0);
        let top = Vec::from_iter(plan.iter().map(|corner| corner.extend(lowest - GAP).xzy()));
        shaper.paint(&MASONRY, FIELDSTONE).prism(&top, Vec3::NEG_Y * depth);
        let footed = |level: &Level| Level { parts: [&level.parts[..], &shaper.parts].concat(), ..*level };
        Some(Self::new(self.levels().iter().map(footed).collect()).ok()?.with_notes(self.notes().into()))
    }
}

/// Where an upright triangle crosses the skirting.
fn foot_of_wall(corners @ [first, second, third]: [Vec3; 3]) -> Option<[Vec2; 2]> {
    let crossing = sides(&corners).filter(|[from, to]| (from.y < SKIRTING) != (to.y < SKIRTING));
    let mut points = crossing.map(|[from, to]| from.lerp(to, (SKIRTING - from.y) / (to.y - from.y)).xz());
    let foot = [points.next()?, points.next()?];
    ((second - first).cross(third - first).try_normalize()?.y.abs() < PLUMB).then_some(foot)
}

fn sides<T: Copy>(polygon: &[T]) -> impl Iterator<Item = [T; 2]> {
    polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// By Andrew's monotone chain. It turns from X toward the other axis.
fn convex_hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let half = |points: &mut dyn Iterator<Item = &Vec2>| {
        let mut chain = Vec::<Vec2>::new();
        for &point in points {
            while matches!(chain[..], [.., before, last] if (last - before).perp_dot(point - last) <= 1e-4) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}
