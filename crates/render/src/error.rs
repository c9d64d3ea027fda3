//! What can go wrong in drawing.

use escarp_material::TextureError;
use escarp_quadtree::ViewError;
use glam::UVec2;

/// Why something could not be drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no GPU and no software rasteriser.
    #[error(
        "no graphics adapter was found: install your GPU's driver or, to draw on the CPU, Mesa's \
         (Debian and Ubuntu: apt install mesa-vulkan-drivers libvulkan1)"
    )]
    NoAdapter,
    /// The adapter refused to start.
    #[error("the graphics adapter could not be opened: {0}")]
    Device(String),
    /// The GPU stopped answering, or ran out of memory. Drop the renderer, and the encoder that it was given.
    #[error("the graphics adapter failed: {0}")]
    Lost(String),
    /// A picture has no pixels, or more than the adapter allows.
    #[error("a picture must be from 1 to {limit} pixels a side on this adapter, not {}x{}", size.x, size.y)]
    Size {
        /// What was asked for.
        size: UVec2,
        /// The adapter's limit.
        limit: u32,
    },
    /// The device refused a pipeline: the game's WGSL is wrong or does not fit its targets and bind groups, or the
    /// targets cannot be drawn to.
    #[error("a pipeline could not be built: {0}")]
    Pipeline(String),
    /// The view cannot be drawn from.
    #[error(transparent)]
    View(#[from] ViewError),
    /// The patch list is of a terrain that the renderer was not made for.
    #[error("the patch list was selected from another terrain than the renderer's")]
    OtherTerrain,
    /// The patch list has never been through selection.
    #[error("the patch list has not been selected for any view")]
    NotSelected,
    /// A population's models are too many or too large to draw.
    #[error("the models have {0}")]
    Models(&'static str),
    /// A decal or its image is out of range, or there are too many.
    #[error("the decals were refused: {0}")]
    Decal(String),
    /// A game's meshes were to be drawn in a frame that was prepared without them.
    #[error("the frame was not prepared with the game's meshes")]
    NoMeshes,
    /// A [`LightingPass`](crate::LightingPass) was given a frame that is lit already, or is of shadow casters.
    #[error("the frame was not prepared to be lit by passes")]
    NotForPasses,
    /// Never given, since props go through a game's own lighting too.
    #[deprecated = "a population can be drawn under a game's own lighting"]
    #[error("a population is drawn only with Escarp's own lighting")]
    OwnLighting,
    /// A layer's textures could not be loaded.
    #[error(transparent)]
    Texture(#[from] TextureError),
}
