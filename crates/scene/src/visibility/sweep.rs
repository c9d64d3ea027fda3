//! Finds what can be seen from anywhere in a cube, after Wonka, Wimmer and Schmalstieg, "Visibility Preprocessing
//! with Occluder Fusion for Urban Walkthroughs" (2000).
//!
//! The map is cut into equal *plots*. A ray between two plots stays within a plot-sized square that slides along the
//! line between their middles, so the lowest ground in that square stops every such ray that is lower still.
//! From each plot, a horizon of that shrunken ground is swept outward in four directions.

use escarp_tiles::{Area, Grid};
use glam::{IVec2, UVec2, Vec2, Vec2Swizzles, Vec4};

use super::relief::{SQUARES, pooled};
use super::{Lattice, Record, Relief};

/// Plots along a cube's side, and squares along a plot's.
const PLOTS: u32 = 2;
const PLOT: i32 = (SQUARES / PLOTS) as i32;
/// Each direction's horizon has this many bins on either side of straight ahead.
const HALF: i32 = 64;
const BINS: usize = 2 * HALF as usize;
/// The ground is sampled at steps of this fraction of the distance, as an occluder and for the farthest distance.
const OCCLUDER_STEPS: i32 = 48;
const FARTHEST_STEPS: i32 = 12;
/// The share of a height that is given away for rounding.
const ROUNDING: f32 = 1e-5;

/// The heights between which the eye may be, for each of four cubes.
#[derive(Clone, Copy)]
pub(super) struct Eyes {
    pub tops: Vec4,
    pub bottoms: Vec4,
}

/// What four cubes see.
pub(super) struct Sightings {
    /// For each slot of a record, a height below which the surface hides everything in that column.
    pub lowest: Vec<Vec4>,
    /// With the mesh's error allowed for.
    pub farthest: Vec4,
}

/// A height below which the mesh hides everything, where the surface does so below `height`, up to `run` metres
/// away over the ground. A ray that clears the mesh clears the surface once its end is raised by the error there.
#[inline]
pub(super) fn lowered(height: Vec4, eyes: Eyes, run: f32, allowance: f32) -> Vec4 {
    let length = run + (eyes.tops - eyes.bottoms) + (height - eyes.tops).abs();
    height - length * (allowance + ROUNDING) - eyes.tops.abs() * ROUNDING
}

/// The ground, in rows that lie across the way that a sweep goes.
struct Rows {
    /// The shrunken ground at each square, and then the least of ever larger blocks of that.
    occluders: Vec<Grid<f32>>,
    /// Each plot's highest ground, and then the greatest of ever larger blocks of that.
    ceilings: Vec<Grid<f32>>,
    /// Each plot's lowest ground.
    floors: Grid<f32>,
    /// From the map's axes to these, and back.
    turn: fn(UVec2) -> UVec2,
}

/// The relief, ready to be swept.
pub(super) struct Occluders {
    lattice: Lattice,
    /// For sweeps to the north and south, and to the east and west.
    rows: [Rows; 2],
    deepest: f32,
}

impl Occluders {
    pub fn new(lattice: &Lattice, relief: &Relief) -> Self {
        let [shrunk, ceilings, floors] =
            [Relief::shrunk, Relief::ceilings, Relief::floors].map(|heights| heights(relief, PLOT as u32));
        let rows = [std::convert::identity, UVec2::yx].map(|turn: fn(UVec2) -> UVec2| {
            let turned = |grid: &Grid<f32>| Grid::from_fn(turn(grid.size), |at| grid[turn(at)]);
            Rows {
                occluders: halvings(turned(&shrunk), f32::INFINITY, f32::min),
                ceilings: halvings(turned(&ceilings), f32::NEG_INFINITY, f32::max),
                floors: turned(&floors),
                turn,
            }
        });
        Self { lattice: *lattice, rows, deepest: floors.values.iter().copied().fold(f32::INFINITY, f32::min) }
    }

    /// What the cubes over `column` see.
    pub fn sweep(&self, column: UVec2, eyes: Eyes) -> Sightings {
        let mut seen = Sightings { lowest: vec![Vec4::INFINITY; Record::slots(&self.lattice)], farthest: Vec4::ZERO };
        seen.lowest[Record::slot(&self.lattice, column, column)] = Vec4::NEG_INFINITY;
        for plot in Area::of_size(UVec2::splat(PLOTS)).iter().map(|at| column * PLOTS + at) {
            let (floor, ceiling) = (Vec4::splat(self.rows[0].floors[plot]), self.rows[0].ceilings[0][plot]);
            let is_open = eyes.tops.cmpge(floor);
            if !is_open.any() {
                continue;
            }
            let own = self.distance(eyes, self.run(IVec2::ZERO), floor, ceiling);
            seen.farthest = seen.farthest.max(Vec4::select(is_open, own, Vec4::ZERO));
            let starts = Vec4::select(is_open, eyes.tops, Vec4::INFINITY);
            for (rows, way) in self.rows.iter().flat_map(|rows| [(rows, -1), (rows, 1)]) {
                let (plot, horizon) = ((rows.turn)(plot).as_ivec2(), [Vec4::NEG_INFINITY; BINS]);
                Sweep { ground: self, rows, plot, way, eyes, starts, horizon, seen: &mut seen }.run();
            }
        }
        seen.farthest *= 1.0 + self.lattice.allowance() + ROUNDING;
        seen
    }

    /// The most metres over the ground between two plots that are so many `apart`.
    #[inline]
    fn run(&self, apart: IVec2) -> f32 {
        (apart.abs() + 1).as_vec2().length() * (self.lattice.side as f32 / PLOTS as f32)
    }

    /// The farthest that anything can be from the eyes, if it is above `lowest` and stands on ground under `ceiling`.
    #[inline]
    fn distance(&self, eyes: Eyes, run: f32, lowest: Vec4, ceiling: f32) -> Vec4 {
        let drop = eyes.tops - lowest.max(Vec4::splat(self.deepest));
        let rise = drop.max((ceiling + self.lattice.stature).next_up() - eyes.bottoms);
        (rise * rise + run * run).sqrt()
    }
}

fn halvings(grid: Grid<f32>, none: f32, fold: fn(f32, f32) -> f32) -> Vec<Grid<f32>> {
    let halved = |grid: &Grid<f32>| (grid.values.len() > 1).then(|| pooled(grid, 2, 2, none, fold));
    std::iter::successors(Some(grid), halved).collect()
}

/// The sweep from one plot over a quarter of the compass. X is across its way, and Y along it.
struct Sweep<'a> {
    ground: &'a Occluders,
    rows: &'a Rows,
    plot: IVec2,
    /// 1 or −1.
    way: i32,
    eyes: Eyes,
    /// The cubes' tops. Those with no open air in this plot are infinite, and so see nothing.
    starts: Vec4,
    /// In metres of rise for each square ahead. Every ray below it has met the ground.
    horizon: [Vec4; BINS],
    seen: &'a mut Sightings,
}

impl Sweep<'_> {
    fn run(mut self) {
        let last = if self.way < 0 { self.plot.y } else { self.rows.floors.size.y as i32 - 1 - self.plot.y };
        let in_range = self.ground.lattice.around((self.rows.turn)(self.plot.as_uvec2() / PLOTS));
        let [first, end] = [in_range.first, in_range.last + 1].map(|at| ((self.rows.turn)(at) * PLOTS).as_ivec2());
        let (mut occluder, mut measured, mut ahead) = (1, 0, 1);
        while ahead <= last {
            while occluder <= ahead * PLOT {
                self.raise(occluder);
                occluder += 1 + occluder / OCCLUDER_STEPS;
            }
            if ahead > measured {
                measured = self.measure(ahead);
            }
            if (first.y..end.y).contains(&(self.plot.y + self.way * ahead)) {
                self.look(ahead, first.x..end.x);
                ahead += 1;
            } else {
                ahead = measured + 1;
            }
        }
    }

    /// Raises the horizon by the row of occluders so many squares `ahead`.
    fn raise(&mut self, ahead: i32) {
        let (level, from) = ((ahead / HALF).max(1).ilog2(), self.plot * PLOT);
        let row = self.rows.occluders[level as usize].row((from.y + self.way * ahead) as u32 >> level);
        let (last, per_square) = (row.len() as i32 - 1, (ahead as f32).recip());
        // In `HALF`ths of a square, where the bins meet the row.
        let (start, shift) = ((from.x - ahead) * HALF, HALF.ilog2() + level);
        let on_map = (-start / ahead - 1).max(0)..((((last + 1) << shift) - start) / ahead + 1).min(2 * HALF);
        for bin in on_map {
            let near = start + bin * ahead;
            let [first, end] = [near, near + ahead + HALF - 1].map(|at| (at >> shift).clamp(0, last) as usize);
            // A bin is under two blocks wide, so these are all that it touches.
            let inner = Vec2::new(row[(first + 1).min(end)], row[(first + 2).min(end)]);
            let ground = Vec4::new(row[first], inner.x, inner.y, row[end]).min_element();
            let slope = &mut self.horizon[bin as usize];
            *slope = slope.max((ground - self.eyes.tops) * per_square);
        }
    }

    /// Notes how low the eyes see in the row of plots so many `ahead`, among those in `range`.
    fn look(&mut self, ahead: i32, range: std::ops::Range<i32>) {
        let (lattice, turn, y) = (&self.ground.lattice, self.rows.turn, (self.plot.y + self.way * ahead) as u32);
        let (floors, from) = (self.rows.floors.row(y), turn(self.plot.as_uvec2() / PLOTS));
        let slot = |x: u32| Record::slot(lattice, from, turn(UVec2::new(x, y / PLOTS)));
        let first = range.start as u32 / PLOTS;
        let (first_slot, stride) = (slot(first), slot(first + 1) - slot(first));
        let (squares, per_plot) = ((ahead * PLOT) as f32, (ahead as f32).recip());
        for x in range.start.max(self.plot.x - ahead)..range.end.min(self.plot.x + ahead + 1) {
            let height = self.starts + self.horizon[bin((x - self.plot.x) as f32 * per_plot)] * squares;
            let lowest = &mut self.seen.lowest[first_slot + (x as u32 / PLOTS - first) as usize * stride];
            *lowest = lowest.min(height.max(Vec4::splat(floors[x as usize])));
        }
    }

    /// Takes the farthest distance out to whatever shows in a strip that starts so many plots `ahead`. Returns how
    /// far ahead the strip ends.
    fn measure(&mut self, ahead: i32) -> i32 {
        let level = (ahead / FARTHEST_STEPS).max(1).ilog2();
        let (y, width) = ((self.plot.y + self.way * ahead) >> level, 1 << level);
        let end = if self.way < 0 { self.plot.y - y * width } else { (y + 1) * width - 1 - self.plot.y };
        let (row, depths) = (self.rows.ceilings[level as usize].row(y as u32), Vec2::new(ahead as f32, end as f32));
        let (lattice, per_plot) = (&self.ground.lattice, depths.recip());
        for x in (self.plot.x - end).max(0) >> level..=((self.plot.x + end) >> level).min(row.len() as i32 - 1) {
            let (left, right) = (x * width - self.plot.x, (x + 1) * width - 1 - self.plot.x);
            let bins = bin((left as f32 * per_plot).min_element())..=bin((right as f32 * per_plot).max_element());
            let slope = self.horizon[bins].iter().copied().fold(Vec4::INFINITY, Vec4::min) * PLOT as f32;
            let (ceiling, run) = (row[x as usize], self.ground.run(IVec2::new(right.max(-left), end)));
            // Twice, for the mesh may be low where it hides and high where it shows.
            let hidden = self.starts + (slope * depths.x).min(slope * depths.y);
            let lowest = lowered(hidden, self.eyes, run, 2.0 * lattice.allowance());
            let shows = Vec4::splat(ceiling + lattice.stature).cmpge(lowest);
            if shows.any() {
                let distance = self.ground.distance(self.eyes, run, lowest, ceiling);
                self.seen.farthest = self.seen.farthest.max(Vec4::select(shows, distance, Vec4::ZERO));
            }
        }
        end
    }
}

/// The bin of a ray that goes so far `aside` for each step ahead. On a boundary, either bin is right.
#[inline]
fn bin(aside: f32) -> usize {
    (((aside + 1.0) * HALF as f32) as i32).clamp(0, 2 * HALF - 1) as usize
}
