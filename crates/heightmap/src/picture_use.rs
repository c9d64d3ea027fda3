//! What a picture is for.

/// What a picture is wanted for, which decides what its values and its voids mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PictureUse {
    /// A photo or colour map. Deep values that use little of their range are stretched. Voids are transparent.
    Colours,
    /// A splat map or mask. One of 0 and 1 runs from none to full. Voids weigh nothing, and add no alpha.
    Weights,
    /// A mask whose dark parts cut holes. One of 0 and 1 runs from black to white. Ground beside it is white.
    Holes,
}
