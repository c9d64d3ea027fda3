//! What a map is read in.

/// Whole rows of a map, north row first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Band {
    /// Metres, all finite. Under a hole they carry the ground smoothly on.
    pub heights: Vec<f32>,
    /// Which samples are holes, unless none of these are.
    pub holes: Option<Vec<bool>>,
}
