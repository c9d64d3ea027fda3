//! Finds the lakes in an elevation model, which a survey records as nearly level ground.
//!
//! Plains and terraces are level too. What tells a lake is its shore, which rises nearly all round, and unevenly. Each
//! is tried on a coarse level first, so that a map with no lakes costs no fine tiles.

use escarp_tiles::Area;
use glam::{IVec2, UVec2};

use crate::lake::Basin;
use crate::lattice::{Sparse, joined};
use crate::{Error, Planner};

/// The most samples along a side of the level on which lakes are first looked for.
const OVERVIEW_SIDE: u32 = 513;
/// Metres by which a lake's samples may differ. A large one is flown on several days, and may be rounded to metres.
const UNEVENNESS: f32 = 1.1;
/// Water stands this many metres over the surveyed surface, to be seen above it.
const COVER: f32 = 0.3;
/// In square metres, and in samples.
const LEAST_AREA: f64 = 20_000.0;
const LEAST_SAMPLES: usize = 64;
/// The most samples that are looked at.
const BUDGET: usize = 4 << 20;
/// The most of its shore that may fall away: where its river leaves, or as the overview sees a dam.
const MOST_OUTLET: f32 = 0.05;
const MOST_COARSE_OUTLET: f32 = 0.25;
/// The same, where the overview sees too little exactly level ground to vouch for it.
const MOST_DOUBTFUL_OUTLET: f32 = 0.08;
/// What has so many times the samples that the overview showed has leaked out onto a plain.
const MOST_GROWTH: usize = 8;
/// The rise for each metre, beyond which a shore is the wall of a pit or of a void that was filled in.
const STEEPEST_SHORE: f32 = 1.2;

/// How to look for lakes.
#[derive(Clone, Copy, Debug)]
pub struct LakeSearch {
    /// Whether the map is known to be of a real place. Otherwise its very lowest ground is never taken for a lake,
    /// since made-up maps often have a level floor.
    pub is_surveyed: bool,
}

/// Samples that hang together, and are about as high as the first.
#[derive(Default)]
struct Flat {
    samples: Vec<(UVec2, f32)>,
    /// The samples around them, by height.
    shore: Vec<(UVec2, f32)>,
    /// The heights of those whose neighbours are mostly exactly as high, in order.
    plateaus: Vec<f32>,
    /// How many are on the map's edge, or beside a hole.
    cut_off: usize,
}

impl Flat {
    /// A sample of the median height.
    fn median(&self) -> UVec2 {
        let mut samples = self.samples.clone();
        samples.sort_by(|a, b| a.1.total_cmp(&b.1));
        samples[samples.len() / 2].0
    }

    /// The share of its shore that is lower than it.
    fn outlet(&self) -> f32 {
        self.shore.partition_point(|it| it.1 < self.samples[0].1) as f32 / self.shore.len() as f32
    }

    fn is_enclosed(&self, most_outlet: f32) -> bool {
        self.shore.len() > 2 * self.cut_off && self.outlet() <= most_outlet
    }
}

impl Planner<'_> {
    /// Fills the lakes that the ground shows, apart from any that are filled already.
    pub fn find_lakes(&mut self, LakeSearch { is_surveyed }: LakeSearch) {
        let before = self.map.clone();
        // Nobody asked for these lakes, so they must not keep the map from opening.
        if let Err(cause) = self.fill_flats(is_surveyed) {
            self.map = before;
            self.notes.push(format!("flat lakes were left dry: {cause}"));
        }
    }

    fn fill_flats(&mut self, is_surveyed: bool) -> Result<(), Error> {
        let layout = self.ground.layout();
        let level = (layout.size().max_element() - 1).div_ceil(OVERVIEW_SIDE - 1).next_power_of_two().ilog2();
        let floor = if is_surveyed { 0.0 } else { self.ground.pyramid.bounds().min.max(0.0) };
        let floor = floor.max(self.sea) + UNEVENNESS * self.scale;
        let (mut seen, mut budget) = (Sparse::default(), BUDGET);
        for seed in self.level_cells(level, floor)? {
            if budget == 0 || seen.get(seed) || self.map.sample(seed << level).aside.is_finite() {
                continue;
            }
            // The seed may be on a lake's fringe, so start again from the usual height around it.
            let Some(around) = self.flat(level, seed, usize::MAX)? else { continue };
            let seed = around.median();
            let coarse = self.flat(level, seed, budget)?.unwrap_or_default();
            around.samples.iter().chain(&coarse.samples).for_each(|&(at, _)| *seen.slot(at) = true);
            budget = budget.saturating_sub(around.samples.len().max(coarse.samples.len()));
            let expected = coarse.samples.len().saturating_mul(1 << (2 * level));
            let is_level = coarse.plateaus.len() * 10 >= coarse.samples.len() * 3;
            let most_outlet = if is_level { MOST_COARSE_OUTLET } else { MOST_DOUBTFUL_OUTLET };
            if coarse.shore.is_empty() || !coarse.is_enclosed(most_outlet) || expected > budget {
                continue;
            }
            let corner = |&(at, _): &(UVec2, f32)| Area { first: at << level, last: at << level };
            self.ground.load(coarse.samples.iter().map(corner))?;
            let most = budget.min(expected * MOST_GROWTH);
            let flat = self.flat(0, seed << level, most)?;
            budget -= flat.as_ref().map_or(most, |flat| flat.samples.len());
            if let Some(flat) = flat.filter(|flat| self.is_lake(flat)) {
                self.map.add_lake(&self.basin_over(flat))?;
            }
        }
        Ok(())
    }

    /// A corner of each cell of `level` that is exactly level, and above `floor`.
    fn level_cells(&mut self, level: u32, floor: f32) -> Result<Vec<UVec2>, Error> {
        self.ground.load_level(level)?;
        let size = ((self.ground.layout().size() - 1) >> level) + 1;
        let (width, mut heights) = (size.x as usize, vec![0.0; size.element_product() as usize]);
        self.ground.pyramid.read_heights(level, IVec2::ZERO, width, &mut heights);
        let is_level = |at: &UVec2| {
            let first = at.y as usize * width + at.x as usize;
            heights[first] > floor && [1, width, width + 1].iter().all(|step| heights[first + step] == heights[first])
        };
        Ok(if size.min_element() > 1 { Area::of_size(size - 1).iter().filter(is_level).collect() } else { Vec::new() })
    }

    /// Spreads from `seed`, among the samples of `level`. `None` if it is a hole, or that takes more than `most`.
    fn flat(&mut self, level: u32, seed: UVec2, most: usize) -> Result<Option<Flat>, Error> {
        let size = ((self.ground.layout().size() - 1) >> level) + 1;
        let Some(first) = self.ground.solid_in(level, seed)? else { return Ok(None) };
        let (mut flat, mut reached) = (Flat { samples: vec![(seed, first)], ..Flat::default() }, Sparse::default());
        *reached.slot(seed) = true;
        for index in 0..most {
            let Some(&(at, height)) = flat.samples.get(index) else {
                flat.shore.sort_by(|a, b| a.1.total_cmp(&b.1));
                flat.plateaus.sort_by(f32::total_cmp);
                return Ok(Some(flat));
            };
            flat.cut_off += usize::from(at.min_element() == 0 || (at + 1).cmpeq(size).any());
            let mut alike = 0;
            for next in joined(at, size) {
                let found = self.ground.solid_in(level, next)?;
                alike += if found == Some(height) { 1 } else { -1 };
                match found {
                    _ if std::mem::replace(reached.slot(next), true) => {}
                    Some(found) if (found - first).abs() <= UNEVENNESS * self.scale => flat.samples.push((next, found)),
                    Some(found) => flat.shore.push((next, found)),
                    None => flat.cut_off += 1,
                }
            }
            flat.plateaus.extend((alike > 0).then_some(height));
        }
        Ok(None)
    }

    fn is_lake(&self, flat: &Flat) -> bool {
        let (layout, count) = (self.ground.layout(), flat.samples.len());
        let rise = |quartile: usize| (flat.shore[flat.shore.len() * quartile / 4].1 - flat.samples[0].1) / self.scale;
        let is_of_a_size = count >= LEAST_SAMPLES
            && count as f64 * layout.cell().element_product() >= LEAST_AREA
            && count as u64 * 2 <= layout.size().as_u64vec2().element_product();
        is_of_a_size
            && flat.plateaus.len() * 2 >= count
            && flat.is_enclosed(MOST_OUTLET)
            && rise(3) - rise(1) > 0.05
            && rise(2) <= UNEVENNESS + STEEPEST_SHORE * layout.cell().max_element() as f32
            && !flat.samples.iter().any(|&(at, height)| self.is_submerged(at, height))
    }

    fn basin_over(&self, flat: Flat) -> Basin {
        let level = flat.plateaus[flat.plateaus.len() * 9 / 10] + COVER * self.scale;
        let samples = flat.samples.iter().filter(|it| it.1 < level).map(|it| it.0).collect();
        Basin { level, samples, spillways: flat.shore.into_iter().take_while(|it| it.1 < level).collect() }
    }
}
