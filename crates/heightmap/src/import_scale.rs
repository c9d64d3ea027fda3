//! The scale that files were read at.

use serde::{Deserialize, Serialize};

/// The values of [`ImportOptions`](crate::ImportOptions) that would give a map the scale that it has, whether that was
/// given, declared or assumed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub struct ImportScale {
    /// Metres between the files' columns, and between their rows, before any resampling.
    pub cell: [f64; 2],
    /// The `height_range` in metres. `None` if the files hold true heights.
    pub height_range: Option<[f64; 2]>,
    /// Whether nothing gave the cell size.
    pub is_cell_assumed: bool,
    /// Whether nothing gave the heights' scale.
    pub is_height_assumed: bool,
}
