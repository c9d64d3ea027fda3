//! Erodes the coarse grid.
//!
//! Where uplift and erosion balance, a stream's slope falls with the area it drains (the stream power law). So
//! slopes follow from catchments, heights from slopes, and catchments from heights. A few rounds of that on each of
//! a series of ever finer grids grow the trunk valleys first, then their tributaries.

use super::{
    curve::{ease, mix},
    drainage::{catchments, march},
    random::Random,
    torus::Torus,
};

const COARSEST_SIDE: usize = 32;
const ROUNDS: usize = 4;
/// Fewer, because the finest grid takes most of the time.
const FINEST_ROUNDS: usize = 2;
/// Nodes a side of the fields that vary slowly.
const GEOLOGY_SIDE: usize = 128;
/// The sea stands this far above the rivers' outlets, which drowns their mouths into bays.
const FLOOD: f32 = 40.0;
/// Depth of the open sea, in metres.
pub(super) const SEA_DEPTH: f32 = 120.0;

/// What to erode.
pub(super) struct Region {
    pub random: Random,
    /// Nodes a side: a power of two.
    pub side: usize,
    /// Metres a side.
    pub span: f32,
    /// Metres from the sea to the highest node.
    pub summit: f32,
    /// For an island, the share of each axis that it and its sea take up.
    pub island: Option<[f64; 2]>,
}

impl Region {
    /// Heights in metres, with the sea at 0.
    pub fn erode(&self) -> Torus {
        let inland = self.inland();
        // The square root of each node's catchment area, in metres.
        let mut streams = Torus::from_fn(COARSEST_SIDE / 2, |_, _| 600.0);
        let mut altitude = Torus::from_fn(1, |_, _| 0.0);
        let hardness = loop {
            streams = self.refine(&streams);
            let (side, finest) = (streams.side, streams.side == self.side);
            let hardness = self.hardness(side, &inland, &altitude);
            for _ in 0..if finest { FINEST_ROUNDS } else { ROUNDS } {
                let heights = march(&self.rises(&streams, &hardness));
                let (flow, top) = (catchments(&heights), heights.max().max(1.0));
                streams = flow.map(|_, nodes| nodes.sqrt() * self.span / side as f32);
                altitude = heights.map(|_, height| height / top);
            }
            if finest {
                break hardness;
            }
        };
        let ground = march(&self.glaciate(&self.rises(&streams, &hardness), &streams, &altitude));
        self.weather(&ground, &inland)
    }

    /// Negative at sea, and rising to 1 in the heart of the ranges.
    fn inland(&self) -> Torus {
        let random = self.random.fork(1);
        let cells = self.cells(8192.0);
        let raw = Torus::from_fn(GEOLOGY_SIDE, |_, place| match self.island {
            Some(shares) => {
                let [x, y] = [0, 1].map(|axis| (2.0 * place[axis] / shares[axis] - 1.0) as f32);
                let radius = (x * x + y * y).sqrt();
                0.8 - radius + 0.42 * random.repeating(place, 2 * cells, 4) - 0.6 * ease(0.75, 1.0, radius)
            }
            None => {
                // Raising the middle puts the main range there, and the sea toward the corners.
                let [x, y] = place.map(|turns| ease(0.5, 0.0, (turns as f32 - 0.5).abs()));
                0.3 * (x + y)
                    + 0.45 * random.repeating(place, cells, 1)
                    + 0.4 * random.fork(9).repeating(place, 2 * cells, 4)
            }
        });
        let mut sorted = raw.values.clone();
        sorted.sort_unstable_by(f32::total_cmp);
        let shore = if self.island.is_some() { 0.0 } else { sorted[sorted.len() / 8] };
        let range = (raw.max() - shore).max(0.1);
        raw.map(|_, raw| (raw - shore) / range)
    }

    /// The power of two that puts features about `metres` apart.
    fn cells(&self, metres: f32) -> usize {
        ((0.75 * self.span / metres) as usize).next_power_of_two()
    }

    /// Doubles the grid, bending the streams so that none keeps the coarser grid's directions.
    fn refine(&self, streams: &Torus) -> Torus {
        let bend = self.bend(streams.side, streams.side / 4, 0.9 / streams.side as f64);
        Torus::from_fn(2 * streams.side, |_, place| streams.linear(bend(place)))
    }

    /// A smooth warp with `cells` bends a side, tabulated on `side` nodes. It moves a place by up to `reach`.
    fn bend(&self, side: usize, cells: usize, reach: f64) -> impl Fn([f64; 2]) -> [f64; 2] + Sync {
        let [east, south] = [2, 3].map(|label| {
            let random = self.random.fork(label).fork(side + cells);
            Torus::from_fn(side, |_, place| random.repeating(place, cells, 1))
        });
        move |[x, y]| [x + reach * f64::from(east.linear([x, y])), y + reach * f64::from(south.linear([x, y]))]
    }

    /// The slope that the rock would hold with no stream on it, or 0 at sea. `altitude` runs from 0 to 1.
    fn hardness(&self, side: usize, inland: &Torus, altitude: &Torus) -> Torus {
        let random = self.random.fork(4);
        let beds = Torus::from_fn(GEOLOGY_SIDE, |_, place| random.repeating(place, self.cells(2048.0), 3));
        let patches = Torus::from_fn(side / 2, |_, place| random.fork(side).repeating(place, side / 8, 1));
        Torus::from_fn(side, |node, place| {
            let inland = inland.linear(place);
            if inland <= 0.0 {
                return 0.0;
            }
            let beds = beds.linear(place);
            let uplift = 0.24 + 0.46 * ease(-0.05, 0.4, inland + 0.2 * beds) + 0.3 * inland;
            // Frost-shattered peaks stand steeper than the soil-covered slopes below.
            let altitude = altitude.linear(place) + 0.15 * beds;
            let profile = mix(0.85, 1.17, ease(0.35, 0.75, altitude));
            let grain = 0.7 + 0.6 * random.unit(node as i64, side as i64) + 0.4 * patches.linear(place);
            uplift * profile * grain * (1.0 + 0.3 * beds)
        })
    }

    /// How far each node stands above the next one downstream.
    fn rises(&self, streams: &Torus, hardness: &Torus) -> Torus {
        let spacing = self.span / streams.side as f32;
        streams.map(|node, stream| {
            let (creek, river) = (stream / 1400.0, stream / 3200.0);
            spacing * hardness.values[node] / ((1.0 + creek) * (1.0 + river * river))
        })
    }

    /// Flattens `rises` where ice lay: wide floors along the rivers, and bowls where high streams gather.
    fn glaciate(&self, rises: &Torus, streams: &Torus, altitude: &Torus) -> Torus {
        let spacing = self.span / self.side as f32;
        let spread = |mut ice: Torus, metres: f32| {
            let mut reach = 1;
            while reach as f32 * spacing < metres {
                ice = ice.blurred(reach);
                reach *= 2;
            }
            ice.map(|_, ice| ease(0.0, 0.45, ice * reach as f32))
        };
        let floors = spread(streams.map(|_, stream| ease(1300.0, 3800.0, stream)), 200.0);
        let plains = spread(streams.map(|_, stream| ease(2600.0, 5500.0, stream)), 400.0);
        let bowls = streams.map(|node, stream| ease(130.0, 470.0, stream) * ease(0.33, 0.55, altitude.values[node]));
        let bowls = spread(bowls, 100.0);
        rises.map(|node, rise| {
            let rise = mix(rise, rise.min(0.36 * spacing), bowls.values[node]);
            mix(rise, rise.min(0.06 * spacing), floors.values[node].max(plains.values[node]))
        })
    }

    /// Folds and softens the marched ground, scales it to the summit and lets the sea in.
    fn weather(&self, ground: &Torus, inland: &Torus) -> Torus {
        let soft = ground.blurred(1);
        let gain = (self.summit + FLOOD) / ground.max().max(1.0);
        // Fronts that march from straight valleys meet in straight ridges.
        let cells = self.cells(2048.0);
        let fold = self.bend(self.side.min(2 * GEOLOGY_SIDE), cells, 0.115 / cells as f64);
        Torus::from_fn(self.side, |_, place| {
            let place = fold(place);
            let bare = gain * ground.cubic([place[0] * self.side as f64, place[1] * self.side as f64]);
            let soft = gain * soft.linear(place);
            // Debris fills the creases, and soil rounds the low hills.
            let height = mix(soft, bare.max(soft), ease(0.0, 500.0, soft));
            let height = height - mix(FLOOD, SEA_DEPTH, ease(0.0, -0.3, inland.linear(place)));
            // Waves plane the shore into beaches and shallows.
            height * mix(0.4, 1.0, ease(0.0, 70.0, height.abs()))
        })
    }
}
