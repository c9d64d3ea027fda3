//! What a population refuses.

use escarp_material::LayerError;

/// Why something cannot join a population, which is left as it was.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A position, a size or a light makes no sense, or a handle is stale.
    #[error(transparent)]
    Scene(#[from] escarp_scene::Error),
    /// A value in a [`Scatter`](crate::Scatter), or in some grass, makes no sense.
    #[error(transparent)]
    Rule(#[from] LayerError),
    /// The scatter rules together would take too much memory.
    #[error("the scatter rules offer over 6 million places in all: lower a density or a draw distance")]
    Crowded,
    /// The model was added to some other population, or a rule has none.
    #[error("the model is not one of this population's")]
    Model,
    /// A transform is not finite.
    #[error("an object's rotation and scale must be finite")]
    Transform,
    /// A lamp's colour is negative, NaN or absurd.
    #[error("a lamp's colour must be from 0 to 1e9")]
    Colour,
}
