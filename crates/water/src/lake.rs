//! Finds a lake's basin by a priority flood: the water always takes the lowest ground that it touches. So where it
//! crosses its rim, it runs straight down to an outlet, and the rest of the map is never looked at.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, UVec2};
use serde::{Deserialize, Serialize};

use crate::lattice::{Sparse, Within, joined};
use crate::{Error, LakeProblem, Planner};

/// Still water that fills one basin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lake {
    /// Any point that it covers, as `[x, z]` in metres from the map's corner.
    pub at: DVec2,
    /// The height of its surface, before exaggeration. If that is over its basin's rim, it stands at the rim.
    pub level: f32,
    /// For a valley that has no basin: from 2 to 100 points of a spline, along which earth is banked up to hold it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dam: Vec<DVec2>,
    /// A polygon that it keeps within, whatever the base ground is there, as for a basin that edits have dug.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outline: Vec<DVec2>,
}

impl Lake {
    /// The most points in an outline.
    pub const MOST_POINTS: usize = 10_000;

    /// One with no dam and no outline.
    pub fn new(at: impl Into<DVec2>, level: f32) -> Self {
        Self { at: at.into(), level, dam: Vec::new(), outline: Vec::new() }
    }
}

/// A lake, once its extent is known.
pub(crate) struct Basin {
    pub level: f32,
    /// Those under it.
    pub samples: Vec<UVec2>,
    /// Any on its shore that are lower than it, with their heights. Its surface slopes down to them.
    pub spillways: Vec<(UVec2, f32)>,
}

/// A sample that sorts by its height.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ByHeight {
    /// Integers that sort as the heights do.
    order: i32,
    at: [u32; 2],
}

impl ByHeight {
    /// It is its own inverse.
    fn flipped(bits: i32) -> i32 {
        bits ^ ((bits >> 31) & i32::MAX)
    }

    fn new(height: f32, at: UVec2) -> Self {
        Self { order: Self::flipped(height.to_bits() as i32), at: at.into() }
    }

    fn height(&self) -> f32 {
        f32::from_bits(Self::flipped(self.order) as u32)
    }
}

/// The highest ground that a flood has crossed.
struct Rim {
    height: f32,
    at: UVec2,
    /// How many samples it had covered before that.
    holds: usize,
}

impl Planner<'_> {
    /// The basin of the lake with this `index`.
    pub(crate) fn flood(&mut self, index: usize, lake: &Lake) -> Result<Basin, Error> {
        let (layout, level, scale) = (self.ground.layout(), lake.level * self.scale, self.scale);
        let refuse = |problem| Error::Lake(index, problem);
        let (lowest, ground) = self.seed(lake.at)?.ok_or(refuse(LakeProblem::OffMap))?;
        if ground >= level {
            return Err(refuse(LakeProblem::Dry(ground / scale)));
        }
        if self.is_submerged(lowest.at.into(), lowest.height()) {
            return Err(refuse(LakeProblem::Submerged));
        }

        let mut rim = Rim { height: lowest.height(), at: lowest.at.into(), holds: 0 };
        let (mut reached, mut covered) = (Sparse::default(), Vec::new());
        *reached.slot(rim.at) = true;
        let mut front = BinaryHeap::from([Reverse(lowest)]);
        let outlet = loop {
            let Some(Reverse(next)) = front.pop() else {
                return Ok(Basin { level, samples: covered, spillways: Vec::new() });
            };
            let (at, height) = (UVec2::from(next.at), next.height());
            if height > rim.height {
                rim = Rim { height, at, holds: covered.len() };
            }
            if let Some(outlet) = self.outlet(at, height) {
                break outlet;
            }
            covered.push(at);
            self.count_flooded(index, 1)?;
            for next in joined(at, layout.size()).filter(|&next| !std::mem::replace(reached.slot(next), true)) {
                let height = self.ground.solid(next)?.unwrap_or(f32::NEG_INFINITY);
                front.extend((height < level).then(|| Reverse(ByHeight::new(height, next))));
            }
        };

        if rim.height <= ground {
            return Err(refuse(LakeProblem::NoBasin(outlet)));
        }
        let ([x, z], brim) = ((rim.at.as_dvec2() * layout.cell()).to_array(), rim.height / scale);
        self.notes.push(format!(
            "`lake[{index}]` stands at {brim:.2} m, not {} m: any higher, it spills at [{x:.0}, {z:.0}] and runs to {outlet}",
            lake.level
        ));
        covered.truncate(rim.holds);
        Ok(Basin { level: rim.height, samples: covered, spillways: Vec::new() })
    }

    /// The lowest corner of the triangle at a point, and the ground at the point.
    fn seed(&mut self, at: DVec2) -> Result<Option<(ByHeight, f32)>, Error> {
        let (layout, mut corners) = (self.ground.layout(), Vec::new());
        for corner in Within::new(&layout, at).corners {
            corners.extend(self.ground.solid(corner)?.map(|height| ByHeight::new(height, corner)));
        }
        let is_on_ground = layout.area(at, at).is_some() && corners.len() == 3;
        Ok(corners.into_iter().min().filter(|_| is_on_ground).map(|lowest| (lowest, self.ground.height(at))))
    }

    pub(crate) fn is_submerged(&self, at: UVec2, height: f32) -> bool {
        height < self.sea || self.map.sample(at).is_wet()
    }

    /// Where water that reaches a sample is lost to, if it is.
    fn outlet(&self, at: UVec2, height: f32) -> Option<&'static str> {
        let is_on_edge = at.min_element() == 0 || (at + 1).cmpeq(self.ground.layout().size()).any();
        match height {
            f32::NEG_INFINITY => Some("a hole"),
            _ if height < self.sea => Some("the sea"),
            _ if self.map.sample(at).is_wet() => Some("another lake"),
            _ => is_on_edge.then_some("the map's edge"),
        }
    }
}
