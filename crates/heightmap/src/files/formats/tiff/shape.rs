//! What all the strips or tiles of an image have in common.

use crate::SampleType;

/// Of one plane of one chunk.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub width: usize,
    pub height: usize,
    pub bands_per_plane: usize,
    pub sample: SampleType,
    pub big_endian: bool,
}

impl Shape {
    pub fn row_bytes(&self) -> usize {
        self.width * self.bands_per_plane * self.sample.bytes()
    }
}
