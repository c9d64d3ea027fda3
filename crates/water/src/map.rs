//! The surface of all lakes and rivers, on the terrain's own lattice.
//!
//! A triangle has water over it if any of its corners is wet. The others' levels carry the surface on into the bank.

use std::collections::VecDeque;

use escarp_tiles::{Area, Layout};
use glam::{DVec2, IVec2, UVec2, Vec2};

use crate::Error;
use crate::lake::Basin;
use crate::lattice::{Sparse, Within, around, at_full_resolution};
use crate::river::Course;

/// Each takes 16 bytes.
pub(crate) const MOST_SAMPLES: usize = 8 << 20;
/// How far the shore is known from the water: in metres, but within a range of cells.
const SHORE_METRES: f32 = 32.0;
const SHORE_CELLS: [f32; 2] = [3.0, 32.0];
/// To the `shore` rule, a metre from the water's edge counts as this much height.
const SHORE_RISE: f32 = 1.5;
/// The share of its speed that a river loses at its edge.
const BANK_DRAG: f32 = 0.6;

/// The nearest lake or river to a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// The height of its surface.
    pub level: f32,
    /// Its velocity along X and Z, in metres a second.
    pub flow: Vec2,
    /// About how many metres the sample is beyond its edge. It is infinite if there is none near.
    pub aside: f32,
}

impl Default for Sample {
    fn default() -> Self {
        Self { level: f32::MIN, flow: Vec2::ZERO, aside: f32::INFINITY }
    }
}

impl Sample {
    /// Whether it is in the water.
    #[inline]
    pub fn is_wet(self) -> bool {
        self.aside <= 0.0
    }
}

/// Where the lakes and rivers are.
#[derive(Clone)]
pub struct WaterMap {
    pub(crate) layout: Layout,
    pub(crate) samples: Sparse<Sample>,
}

impl WaterMap {
    /// With none.
    pub fn new(layout: Layout) -> Self {
        Self { layout, samples: Sparse::default() }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.samples.len() == 0
    }

    /// At a full-resolution sample.
    #[inline]
    pub fn sample(&self, at: UVec2) -> Sample {
        self.samples.get(at)
    }

    /// The samples of `level` in a rectangle, north row first, with the map's edge repeated. `None` if no water is near.
    pub fn read(&self, level: u32, origin: IVec2, size: IVec2) -> Option<Vec<Sample>> {
        let full = |at| at_full_resolution(&self.layout, level, at);
        let is_near = self.samples.reaches(Area { first: full(origin), last: full(origin + size - 1) });
        let sample = |at: UVec2| self.sample(full(origin + at.as_ivec2()));
        is_near.then(|| Area::of_size(size.as_uvec2()).iter().map(sample).collect())
    }

    /// The surface over a point, if it has one. Near the shore, it may be under the ground.
    pub fn at(&self, at: DVec2) -> Option<Sample> {
        let within = Some(at)
            .filter(|&at| !self.is_empty() && self.layout.area(at, at).is_some())
            .map(|at| Within::new(&self.layout, at))?;
        let corners = within.corners.map(|corner| self.sample(corner));
        let blend = |of: fn(Sample) -> f32| within.blend(corners.map(of));
        corners.iter().any(|corner| corner.is_wet()).then(|| Sample {
            level: blend(|it| it.level),
            flow: Vec2::new(blend(|it| it.flow.x), blend(|it| it.flow.y)),
            aside: blend(|it| it.aside),
        })
    }

    /// Whether the surface may have a corner at `sample`.
    #[inline]
    pub fn covers(&self, sample: Sample) -> bool {
        sample.aside <= self.diagonal()
    }

    /// How far ground of this `height` counts as being above the water. That grows with its distance from the edge,
    /// and without limit as the water goes out of reach. So a stream has no beach as wide as its flat valley.
    #[inline]
    pub fn shore(&self, height: f32, Sample { level, aside, .. }: Sample) -> f32 {
        let above = if aside <= 0.5 * self.diagonal() { height - level } else { (height - level).abs() };
        let room = 1.0 - aside.max(0.0) / self.reach();
        if room > 0.0 { above + SHORE_RISE * aside.max(0.0) / room } else { f32::MAX }
    }

    /// Of a cell, in metres.
    #[inline]
    pub(crate) fn diagonal(&self) -> f32 {
        self.layout.cell().as_vec2().length()
    }

    #[inline]
    fn reach(&self) -> f32 {
        let [least, most] = SHORE_CELLS.map(|cells| cells * self.layout.cell().max_element() as f32);
        SHORE_METRES.clamp(least, most)
    }

    /// Adds a lake, and spreads its shore outward by passing on each sample's nearest wet one.
    pub(crate) fn add_lake(&mut self, basin: &Basin) -> Result<(), Error> {
        let (size, cell, diagonal, reach) = (self.layout.size(), self.layout.cell(), self.diagonal(), self.reach());
        let still = |aside| Sample { level: basin.level, flow: Vec2::ZERO, aside };
        for &at in &basin.samples {
            *self.slot(at)? = still(-diagonal);
        }
        let is_on_shore = |&at: &UVec2| around(at, size, 8).any(|next| !self.sample(next).is_wet());
        let mut front: VecDeque<_> = basin.samples.iter().copied().filter(is_on_shore).map(|at| [at, at]).collect();
        while let Some([at, wet]) = front.pop_front() {
            for next in around(at, size, 8) {
                // The edge may be anywhere in the cell beside the last wet sample.
                let apart = ((next.as_dvec2() - wet.as_dvec2()) * cell).length() as f32;
                let aside = (apart - diagonal).max(apart * 1e-3);
                if aside < self.sample(next).aside.min(reach) {
                    *self.slot(next)? = still(aside);
                    front.push_back([next, wet]);
                }
            }
        }
        for &(at, height) in &basin.spillways {
            self.slot(at)?.level = height;
        }
        Ok(())
    }

    /// Adds a river. In water that is already there, it changes only the flow.
    pub(crate) fn add_river(&mut self, course: &Course) -> Result<(), Error> {
        let field = course.field(&self.layout, self.reach())?;
        for at in field.areas().into_iter().flat_map(Area::iter) {
            let (new, old) = (field.get(at), self.sample(at));
            let from_middle = (1.0 + new.aside / new.half_width).min(1.0);
            let flow = new.flow * (1.0 - BANK_DRAG * from_middle * from_middle);
            if old.is_wet() && new.aside <= 0.0 {
                let (flow, aside) = (old.flow + flow * (1.0 - from_middle), old.aside.min(new.aside));
                *self.slot(at)? = Sample { flow, aside, ..old };
            } else if !old.is_wet() && new.aside < old.aside {
                *self.slot(at)? = Sample { level: new.level, flow, aside: new.aside };
            }
        }
        Ok(())
    }

    fn slot(&mut self, at: UVec2) -> Result<&mut Sample, Error> {
        if self.samples.len() > MOST_SAMPLES { Err(Error::TooLarge) } else { Ok(self.samples.slot(at)) }
    }
}

impl std::fmt::Debug for WaterMap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("WaterMap").field("samples", &self.samples.len()).finish_non_exhaustive()
    }
}
