//! What a caller can choose about a bake, and why one may be refused.

use escarp_tiles::Layout;

use super::Lattice;

/// How [`Cubes`](super::Cubes) are baked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CubeSettings {
    /// A cube's side, in metres. By default it is the least power of two cells, from 16 up, that puts no more than
    /// 90 cubes along the map.
    pub side: Option<f64>,
    /// How many cubes away, along either axis, anything can be hidden. From 1 to 64.
    pub range: u32,
    /// The most that the drawn mesh may stray from the surface, as a share of the distance from the eye, from 0 to
    /// 0.1. Nothing is hidden from a view whose [`mesh_error`](escarp_quadtree::Selection::mesh_error) is greater.
    pub mesh_error: f32,
    /// The farthest visible distance covers everything up to this many metres above the ground.
    pub stature: f32,
}

impl CubeSettings {
    /// The most columns of cubes that a map may have.
    pub const MAX_COLUMNS: u64 = 1 << 16;
    /// The most memory that a bake may take.
    pub const MAX_BYTES: u64 = 512 << 20;

    /// The level of tiles that a bake reads. Where one is not resident a coarser one stands in, and less is hidden.
    pub fn level(&self, layout: &Layout) -> Result<u32, CubeError> {
        Ok(Lattice::new(layout, self)?.level)
    }

    pub(super) fn check(&self) -> Result<(), CubeError> {
        let rules = [
            (self.side.is_none_or(|side| (1e-3..=1e9).contains(&side)), "side must be from 0.001 to 1e9 m"),
            ((1..=64).contains(&self.range), "range must be from 1 to 64 cubes"),
            ((0.0..=0.1).contains(&self.mesh_error), "mesh error must be from 0 to 0.1"),
            ((0.0..=1e7).contains(&self.stature), "stature must be from 0 to 1e7 m"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(CubeError::Setting(rule)))
    }
}

impl Default for CubeSettings {
    fn default() -> Self {
        Self { side: None, range: 32, mesh_error: 0.005, stature: 40.0 }
    }
}

/// Why visibility was not baked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CubeError {
    /// A setting is NaN or out of range.
    #[error("the visibility cubes' {0}")]
    Setting(&'static str),
    /// The cubes are too small for the map.
    #[error("{columns} columns of visibility cubes are more than {}: use larger cubes", CubeSettings::MAX_COLUMNS)]
    TooMany {
        /// How many it would take.
        columns: u64,
    },
    /// The bake would take too much memory.
    #[error(
        "the visibility cubes would take {} MiB, and the limit is {}: use larger cubes or a shorter range",
        bytes >> 20,
        CubeSettings::MAX_BYTES >> 20
    )]
    TooLarge {
        /// How much.
        bytes: u64,
    },
}
