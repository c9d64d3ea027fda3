//! Material LOD (level of detail): which shader a patch gets.

use crate::Layer;

/// Once a whole repeat of a texture spans fewer pixels than this, it shows little but its average.
const FAINTEST_REPEAT_PIXELS: f32 = 12.0;

/// How much work a patch's pixels get.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tier {
    /// The layers' textures, blended.
    Splat,
    /// The layers' average colours, blended.
    Average,
}

impl Tier {
    /// For a patch whose nearest point is `distance` metres away. By `splat_range`, the splat shader has faded
    /// into exactly what the other gives, so the two meet without a line.
    #[inline]
    pub fn at(distance: f32, splat_range: f32) -> Self {
        if distance < splat_range { Self::Splat } else { Self::Average }
    }
}

/// The distance in metres at which the coarsest texture's detail stops being visible, for a focal length in pixels.
pub fn natural_splat_range(layers: &[Layer], focal_length: f32) -> f32 {
    let coarsest = layers.iter().filter(|layer| layer.texture.is_some()).map(Layer::repeat).fold(0.0, f32::max);
    coarsest * focal_length / FAINTEST_REPEAT_PIXELS
}
