//! Why water cannot be where it was asked for.

use escarp_tiles::SourceError;

/// Why a world's lakes and rivers cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The lake with this index makes no sense on its ground.
    #[error("`lake[{0}]` {1}")]
    Lake(usize, LakeProblem),
    /// Nor does the river with this one.
    #[error("`river[{0}]` {1}")]
    River(usize, RiverProblem),
    /// There is too much water.
    #[error("the lakes and rivers, with their shores, are over the limit of {} million samples", crate::map::MOST_SAMPLES >> 20)]
    TooLarge,
    /// It runs through too much of a terrain that streams.
    #[error("the lakes and rivers reach into more than the limit of {} streamed tiles", crate::ground::MOST_TILES)]
    TooManyTiles,
    /// The ground under it could not be read or changed.
    #[error("the ground under a lake or a river: {0}")]
    Ground(SourceError),
}

/// What is wrong with a lake. Heights are before exaggeration.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LakeProblem {
    /// Its point is not on the ground.
    #[error("is off the map, or in a hole")]
    OffMap,
    /// The ground at its point has this height, which is not under its level.
    #[error("is dry: the ground at its point is {0:.2} m high, so its level must be higher")]
    Dry(f32),
    /// Its point is under other water.
    #[error("is in the sea, or in another lake")]
    Submerged,
    /// Its point is in no hollow.
    #[error("has no basin: water at its point runs downhill all the way to {0}")]
    NoBasin(&'static str),
    /// Its basin has no end in sight.
    #[error("would flood more than the limit of {} million samples: is its level too high?", crate::map::MOST_SAMPLES >> 20)]
    TooLarge,
}

/// What is wrong with a river.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RiverProblem {
    /// The point with this index is not on the map.
    #[error("has its point {0} off the map")]
    OffMap(usize),
    /// It ends where it begins.
    #[error("has no length")]
    NoLength,
    /// It joins two waters in the wrong order, and meets the higher at this X and Z.
    #[error("would run uphill, from one water into a higher one at [{:.0}, {:.0}]", .0[0], .0[1])]
    Uphill([f64; 2]),
}
