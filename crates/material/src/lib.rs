//! Terrain layers, the rules that place them, and which shader a patch gets.
//!
//! A [`Surface`] is a terrain with its layers. A [`Painter`] paints any square of it at any resolution, as normals, as
//! average colours, or as the layer weights that the splat shader blends by.

mod colour;
mod grass;
mod ground;
mod layer;
mod noise;
mod overlay;
mod paint;
mod placement;
mod rules;
mod shore;
mod strip;
mod surface;
mod texture;
mod tier;

pub use colour::read_colour;
pub use grass::{Grass, GrassMaps};
pub use ground::Square;
pub use layer::{Band, Layer, LayerError, Patches};
pub use noise::Noise;
pub use overlay::{Overlay, OverlayDescription};
pub use paint::{Painter, Swatch};
pub use placement::Rules;
pub use strip::{Stretch, Strip};
pub use surface::Surface;
pub use texture::{
    Generated, LayerAverage, LayerScales, NormalConvention, TextureArray, TextureError, TextureFiles, TextureFormat,
    TextureSet, TextureSource,
};
pub use tier::{Tier, natural_splat_range};
