//! How large a map may be.

/// The most samples along one side of a file, or of a set of files.
pub const MAX_SIDE: u64 = (1 << 20) + 1;
/// The most samples that are held at once: 8 GiB of heights.
pub const MAX_SAMPLES: u64 = 1 << 31;
/// The most samples in a file, or in a set of files, that is read in bands: 262,145 a side.
pub const MAX_BANDED_SAMPLES: u64 = ((1_u64 << 18) + 1).pow(2);

/// Files that cover less than one part in this many of their rectangle are of different places.
pub(crate) const MAX_SPARSENESS: u64 = 16;

/// The metres that a cell may measure.
pub(crate) const CELLS: std::ops::RangeInclusive<f64> = 1e-6..=1e7;
