//! What a map is read in.

use std::ops::Range;

use crate::files::repair;
use crate::files::survey::Survey;
use crate::{Error, Heightmap};

/// Whole rows of a map, north row first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Band {
    /// Metres, all finite. Under a hole they carry the ground smoothly on.
    pub heights: Vec<f32>,
    /// Which samples are holes, unless none of these are.
    pub holes: Option<Vec<bool>>,
}

impl Band {
    /// The heights with NaN for holes, as a [`Heightmap`] has them.
    pub(crate) fn into_holed(mut self) -> Vec<f32> {
        for (height, &hole) in self.heights.iter_mut().zip(self.holes.iter().flatten()) {
            *height = if hole { f32::NAN } else { *height };
        }
        self.heights
    }

    pub(super) fn take_from(map: &mut Heightmap) -> Result<Self, Error> {
        if map.width == 0 || map.heights.len() as u64 != u64::from(map.width) * u64::from(map.height) {
            return Err(Error::Arguments("the heightmap has not as many heights as its size says"));
        }
        let mut holes = None;
        if !Survey::of(&map.heights).is_finite() {
            holes = Some(map.heights.iter().map(|height| !height.is_finite()).collect());
            map.heights.iter_mut().for_each(|height| *height = if height.is_finite() { *height } else { f32::NAN });
            repair::fill_all_voids(map);
            // A map of nothing but holes has no ground to carry on.
            map.heights.iter_mut().for_each(|height| *height = if height.is_finite() { *height } else { 0.0 });
        }
        Ok(Self { heights: std::mem::take(&mut map.heights), holes })
    }

    pub(super) fn append(&mut self, other: &Self, samples: Range<usize>) {
        let more = other.holes.as_ref().map(|holes| &holes[samples.clone()]).filter(|holes| holes.contains(&true));
        if let Some(more) = more {
            self.holes.get_or_insert_with(|| vec![false; self.heights.len()]).extend_from_slice(more);
        }
        self.heights.extend_from_slice(&other.heights[samples]);
        self.holes.iter_mut().for_each(|holes| holes.resize(self.heights.len(), false));
    }
}
