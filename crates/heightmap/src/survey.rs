//! The range and the holes of a heightmap, in one pass.

use rayon::prelude::*;

use crate::Heightmap;
use crate::raster::SAMPLES_PER_TASK;

impl Heightmap {
    /// The lowest and highest height, or `None` if the map is all holes.
    pub fn range(&self) -> Option<[f32; 2]> {
        self.survey().0
    }

    /// The range of heights, and the number of holes.
    pub(crate) fn survey(&self) -> (Option<[f32; 2]>, usize) {
        let chunks = self.heights.par_chunks(SAMPLES_PER_TASK).map(survey);
        let (low, high, holes) = chunks.reduce(|| survey(&[]), |a, b| (a.0.min(b.0), a.1.max(b.1), a.2 + b.2));
        ((low <= high).then_some([low, high]), holes)
    }
}

/// Plain comparisons in independent lanes vectorise, and pass over NaN.
fn survey(heights: &[f32]) -> (f32, f32, usize) {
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
    (
        low.into_iter().fold(low[0], f32::min),
        high.into_iter().fold(high[0], f32::max),
        holes.iter().sum::<u32>() as usize,
    )
}
