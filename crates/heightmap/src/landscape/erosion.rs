//! Erodes the coarse grid.
//!
//! Where uplift and erosion balance, a stream's slope falls with the area it drains (the stream power law). So
//! slopes follow from catchments, heights from slopes, and catchments from heights. A few rounds of that on each of
//! a series of ever finer grids grow the trunk valleys first, then their tributaries.

use super::{
    curve::{ease, mix},
    drainage::Drainage,
    random::Random,
    torus::Torus,
};

const COARSEST_SIDE: usize = 32;
/// Nodes a side of the fields that vary slowly.
const GEOLOGY_SIDE: usize = 128;
/// The sea stands this far above the rivers' outlets, which drowns their mouths into bays.
const FLOOD: f32 = 22.0;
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
        let mut streams = Torus::from_fn(COARSEST_SIDE / 2, |_, _| 600.0);
        let mut hardness;
        let mut heights = streams.clone();
        heights.values.fill(0.0);
        loop {
            streams = self.refine(&streams);
            let side = streams.side;
            let spacing = self.span / side as f32;
            hardness = self.hardness(side, &inland, &heights);
            let rounds = if side == self.side { 2 } else { 4 };
            for _ in 0..rounds {
                let drainage = Drainage::march(&self.rises(&streams, &hardness));
                let flow = drainage.catchments();
                streams = Torus::from_fn(side, |node, _| flow.values[node].sqrt() * spacing);
                heights = drainage.heights;
            }
            if side == self.side {
                break;
            }
        }
        let floors = self.valley_floors(&streams);
        let rises = self.rises(&streams, &hardness);
        let spacing = self.span / self.side as f32;
        let rises = Torus::from_fn(self.side, |node, _| {
            let rise = rises.values[node];
            mix(rise, rise.min(0.03 * spacing), floors.values[node])
        });
        let ground = Drainage::march(&rises).heights;
        let soft = ground.blurred(1);
        let gain = (self.summit + FLOOD) / ground.max().max(1.0);
        Torus::from_fn(self.side, |node, place| {
            let (bare, soft) = (ground.values[node], soft.values[node]);
            // Debris fills the creases, and soil rounds the low hills.
            let height = mix(soft, bare.max(soft), ease(100.0, 700.0, soft * gain));
            height * gain - FLOOD - (SEA_DEPTH - FLOOD) * ease(0.0, -0.4, inland.linear(place))
        })
    }

    /// Negative at sea, and rising to 1 in the heart of the ranges.
    fn inland(&self) -> Torus {
        let random = self.random.fork(1);
        let cells = self.cells(8192.0);
        let raw = Torus::from_fn(GEOLOGY_SIDE, |_, place| match self.island {
            Some(shares) => {
                let [x, y] = [0, 1].map(|axis| (2.0 * place[axis] / shares[axis] - 1.0) as f32);
                0.74 - (x * x + y * y).sqrt() + 0.2 * random.repeating(place, 2 * cells, 4)
            }
            None => random.repeating(place, cells, 1) + 0.35 * random.fork(9).repeating(place, 2 * cells, 4),
        });
        let mut sorted = raw.values.clone();
        sorted.sort_unstable_by(f32::total_cmp);
        let shore = if self.island.is_some() { 0.0 } else { sorted[sorted.len() / 11] };
        let range = (raw.max() - shore).max(0.1);
        Torus::from_fn(GEOLOGY_SIDE, |node, _| (raw.values[node] - shore) / range)
    }

    /// The power of two that puts features about `metres` apart.
    fn cells(&self, metres: f32) -> usize {
        ((0.75 * self.span / metres) as usize).next_power_of_two()
    }

    /// Doubles the grid, bending the streams so that none keeps the coarser grid's directions.
    fn refine(&self, streams: &Torus) -> Torus {
        let reach = 0.9 / streams.side as f64;
        let bends = [2, 3].map(|label| self.random.fork(label).fork(streams.side));
        let bends =
            bends.map(|random| Torus::from_fn(streams.side, |_, place| random.repeating(place, streams.side / 4, 1)));
        Torus::from_fn(2 * streams.side, |_, place| {
            streams.linear([0, 1].map(|axis| place[axis] + reach * f64::from(bends[axis].linear(place))))
        })
    }

    /// The slope that the rock would hold with no stream on it, or 0 at sea.
    fn hardness(&self, side: usize, inland: &Torus, heights: &Torus) -> Torus {
        let random = self.random.fork(4);
        let beds = Torus::from_fn(GEOLOGY_SIDE, |_, place| random.repeating(place, self.cells(2048.0), 3));
        let grain = random.fork(side);
        Torus::from_fn(side, |node, place| {
            let inland = inland.linear(place);
            if inland <= 0.0 {
                return 0.0;
            }
            let uplift = mix(0.2, 1.0, ease(0.0, 0.45, inland));
            let alpine = mix(0.85, 1.15, ease(300.0, 1500.0, heights.linear(place)));
            let grain = 1.0 + 0.6 * (grain.unit(node as i64, 0) - 0.5) + 0.4 * grain.repeating(place, side / 8, 1);
            uplift * alpine * grain.max(0.2) * (1.0 + 0.4 * beds.linear(place))
        })
    }

    /// How far each node stands above the next one downstream. `streams` holds the square roots of catchment areas.
    fn rises(&self, streams: &Torus, hardness: &Torus) -> Torus {
        let spacing = self.span / streams.side as f32;
        Torus::from_fn(streams.side, |node, _| {
            let stream = streams.values[node];
            0.95 * spacing * hardness.values[node] / (1.0 + stream / 1000.0) / (1.0 + stream * stream / 6.76e6)
        })
    }

    /// 1 on the flats that large rivers have filled with gravel, fading to 0 up the valley sides.
    fn valley_floors(&self, streams: &Torus) -> Torus {
        let spacing = self.span / streams.side as f32;
        let mut rivers = Torus::from_fn(streams.side, |node, _| ease(1300.0, 3800.0, streams.values[node]));
        let mut reach = 1;
        while reach as f32 * spacing < 200.0 {
            rivers = rivers.blurred(reach);
            reach *= 2;
        }
        Torus::from_fn(streams.side, |node, _| ease(0.0, 0.45, rivers.values[node] * reach as f32))
    }
}
