//! Carves a river's bed and banks, and builds a lake's dam.
//!
//! For a cell to each side of the water's edge, the ground is one even slope. Triangles interpolate that exactly, as
//! they would a signed distance field, so the shore is a smooth line even where the river is only two cells wide.

use escarp_tiles::{Area, TILE_CELLS};
use glam::{DVec2, FloatExt, UVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::lattice::Sparse;
use crate::river::{Course, Nearest, Station};
use crate::{Error, Planner, catmull_rom};

/// The rise for each metre of the banks of a cutting, where they have room.
const BANK_SLOPE: f32 = 0.5;
/// The least and the most cells over which a bank eases into the ground around.
const BANK_CELLS: [f32; 2] = [1.5, 24.0];
/// A cutting that is deeper than this many metres may be a mistake.
const DEEP_CUTTING: f32 = 30.0;
/// A dam is as gentle as a moraine, and its crest is so many metres over the water.
const DAM_SLOPE: f32 = 0.16;
const DAM_FREEBOARD: f32 = 2.0;
/// The straight pieces that stand for its spline between two points.
const DAM_PIECES: u32 = 8;

/// The samples that rivers and dams have changed.
#[derive(Default)]
pub struct Beds {
    originals: Sparse<Option<f32>>,
}

impl Beds {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.originals.len() == 0
    }

    /// The height that a sample had before, if it is among them.
    pub fn original(&self, at: UVec2) -> Option<f32> {
        self.originals.get(at)
    }

    /// Each of them.
    pub fn iter(&self) -> impl Iterator<Item = UVec2> {
        self.originals.areas().into_iter().flat_map(Area::iter).filter(|&at| self.original(at).is_some())
    }
}

impl std::fmt::Debug for Beds {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Beds").finish_non_exhaustive()
    }
}

impl Planner<'_> {
    /// Carves for the river with this `index`, which is not on the map yet.
    pub(crate) fn carve(&mut self, index: usize, course: &Course) -> Result<(), Error> {
        let (layout, verge) = (self.ground.layout(), self.map.diagonal());
        let cuttings = course.stations.iter().map(|it| ((self.ground.height(it.at) - it.level) / self.scale, it.at));
        let (deepest, at) = cuttings.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        if deepest > DEEP_CUTTING {
            let [x, z] = at.to_array();
            self.notes.push(format!(
                "`river[{index}]` cuts {deepest:.0} m deep at [{x:.0}, {z:.0}], so as not to run uphill"
            ));
        }
        let widest_bank = self.bank_width(deepest + 3.0 * course.depth / self.scale);
        self.reshape(&course.field(&layout, verge + widest_bank)?, |planner, at, old, nearest| {
            planner.spare_other_water(at, old, nearest, planner.shaped(old, nearest, course, widest_bank))
        })
    }

    /// Banks up earth along a line, to hold back water at `level`.
    pub(crate) fn dam(&mut self, line: &[DVec2], level: f32) -> Result<(), Error> {
        let (layout, half_width) = (self.ground.layout(), self.map.diagonal());
        let points: Vec<_> = line.iter().map(|at| at.extend(0.0).xzy()).collect();
        let crest = catmull_rom(&points, |_, _| DAM_PIECES).into_iter().map(|at| at.xz());
        let station = |at| Station { at, level: level + DAM_FREEBOARD * self.scale, half_width, speed: 0.0 };
        let course = Course { stations: crest.map(station).collect(), depth: 0.0 };
        self.ground.load(course.stations.iter().filter_map(|it| layout.area(it.at, it.at)))?;
        let tallest = course.stations.iter().map(|it| it.level - self.ground.height(it.at)).fold(0.0, f32::max);
        // Twice as far as level ground would need, since a valley falls away below its dam.
        let reach = (2.0 * tallest / self.scale / DAM_SLOPE).max(half_width);
        self.reshape(&course.field(&layout, reach)?, |planner, _, old, Nearest { aside, level, .. }| {
            let fall = aside.max(0.0) * DAM_SLOPE * planner.scale;
            old.max(old.lerp(level - fall, (4.0 - 4.0 * aside / reach).min(1.0)))
        })
    }

    /// Gives each sample that `field` reaches the height that `shape` makes of it.
    fn reshape(
        &mut self,
        field: &Sparse<Nearest>,
        shape: impl Fn(&Self, UVec2, f32, Nearest) -> f32,
    ) -> Result<(), Error> {
        // A write costs much the same however little of a tile it changes.
        let (whole, mut tiles) = (Area::of_size(self.ground.layout().size()), FxHashMap::<UVec2, Area>::default());
        for page in field.areas().into_iter().filter_map(|page| page.overlap(whole)) {
            let area = tiles.entry(page.first / TILE_CELLS).or_insert(page);
            *area = Area { first: area.first.min(page.first), last: area.last.max(page.last) };
        }
        let mut areas: Vec<_> = tiles.into_values().collect();
        areas.sort_unstable_by_key(|area| area.first.to_array());
        self.ground.load(areas.iter().copied())?;
        for area in areas {
            let mut block = self.ground.pyramid.block(area);
            for (at, height) in area.iter().zip(&mut block.heights) {
                let (old, nearest) = (*height, field.get(at));
                *height = if nearest.aside.is_finite() { shape(self, at, old, nearest) } else { old };
                if *height != old {
                    self.beds.originals.slot(at).get_or_insert(old);
                }
            }
            self.ground.write(&block)?;
        }
        Ok(())
    }

    /// For a bank that is `height` metres high before exaggeration.
    fn bank_width(&self, height: f32) -> f32 {
        let [least, most] = BANK_CELLS.map(|cells| cells * self.ground.layout().cell().max_element() as f32);
        (height / BANK_SLOPE).clamp(least, most)
    }

    /// What ground of this `height` becomes.
    fn shaped(&self, height: f32, nearest: Nearest, course: &Course, widest_bank: f32) -> f32 {
        let (Nearest { aside, level, half_width, .. }, verge) = (nearest, self.map.diagonal());
        let slope = course.depth / half_width.min(verge).max(half_width / 2.0);
        let channel = level + (aside.min(verge) * slope).max(-course.depth);
        let bank = self.bank_width((height - channel).abs() / self.scale).min(widest_bank);
        match (aside - verge) / bank {
            ..=0.0 => channel,
            1.0.. => height,
            share => channel.lerp(height, share * share * (3.0 - 2.0 * share)),
        }
    }

    /// A river builds no bank in other water, and breaches another's only with its own bed.
    fn spare_other_water(&self, at: UVec2, old: f32, nearest: Nearest, new: f32) -> f32 {
        let other = self.map.sample(at);
        let is_sea = old < self.sea && nearest.level <= self.sea;
        match other.is_wet() || is_sea {
            true => new.min(old),
            false if other.aside <= self.map.diagonal() && nearest.aside > 0.0 => new.max(old.min(other.level)),
            false => new,
        }
    }
}
