//! The range and the holes of a heightmap, in one pass.

use rayon::prelude::*;

use crate::Heightmap;
use crate::files::pixels::SAMPLES_PER_TASK;

impl Heightmap {
    /// The lowest and highest height, or `None` if the map is all holes.
    pub fn range(&self) -> Option<[f32; 2]> {
        Survey::of(&self.heights).range()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Survey {
    low: f32,
    high: f32,
    pub holes: usize,
}

impl Survey {
    pub const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY, holes: 0 };

    pub fn of(heights: &[f32]) -> Self {
        heights.par_chunks(SAMPLES_PER_TASK).map(survey).reduce(|| Self::EMPTY, Self::and)
    }

    pub fn and(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), holes: self.holes + other.holes }
    }

    pub fn range(self) -> Option<[f32; 2]> {
        (self.low <= self.high).then_some([self.low, self.high])
    }

    /// Whether every height is a finite number.
    pub fn is_finite(self) -> bool {
        self.holes == 0 && self.low > f32::NEG_INFINITY && self.high < f32::INFINITY
    }
}

/// Plain comparisons in independent lanes vectorise, and pass over NaN.
fn survey(heights: &[f32]) -> Survey {
    const LANES: usize = 16;
    let (mut low, mut high, mut holes) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES], [0u32; LANES]);
    let mut take = |heights: &[f32]| {
        for (lane, &height) in heights.iter().enumerate() {
            low[lane] = if height < low[lane] { height } else { low[lane] };
            high[lane] = if height > high[lane] { height } else { high[lane] };
            holes[lane] += u32::from(height.is_nan());
        }
    };
    let (groups, rest) = heights.as_chunks::<LANES>();
    groups.iter().for_each(|group| take(group));
    take(rest);
    Survey {
        low: low.into_iter().fold(low[0], f32::min),
        high: high.into_iter().fold(high[0], f32::max),
        holes: holes.iter().sum::<u32>() as usize,
    }
}
