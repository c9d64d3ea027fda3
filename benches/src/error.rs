//! Why there is no report, or no comparison.

use std::path::PathBuf;

/// A failure to measure, to read a report or to compare two. It displays as one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The world, or a tile of it, could not be loaded.
    #[error(transparent)]
    World(#[from] escarp::Error),
    /// It could not be drawn.
    #[error(transparent)]
    Render(#[from] escarp::RenderError),
    /// A pose is not a camera.
    #[error(transparent)]
    View(#[from] escarp::ViewError),
    /// A picture could not be encoded.
    #[error(transparent)]
    Picture(#[from] image::ImageError),
    /// A [`Plan`](crate::Plan) measures too little.
    #[error("a benchmark needs at least one frame, two rounds, and some time to fly live")]
    Plan,
    /// A file is not a report that can be read.
    #[error("{}: {fault}", path.display())]
    Report {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        fault: String,
    },
    /// Two runs have no frames to pair.
    #[error("the runs cannot be compared: the older flew {old}, and the newer {new}")]
    Unpaired {
        /// The older run's paths.
        old: String,
        /// The newer run's.
        new: String,
    },
}
