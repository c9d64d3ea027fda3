//! Every layer's textures at one size.

use super::{
    LayerAverage, LayerScales, TextureError, TextureSource,
    layer::{Layer, Plan},
};
use rayon::prelude::*;
use std::{fmt, sync::Arc};

/// One compressed block.
const SMALLEST_SIDE: u32 = 4;
const LARGEST_SIDE: u32 = 4096;
/// The most that a set may take uncompressed. Past it, the size is halved.
const BUDGET_BYTES: u64 = 1 << 30;

/// How a [`TextureArray`]'s texels are stored. The albedo array takes the format's sRGB variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureFormat {
    /// Four bytes a texel.
    Rgba8,
    /// 8 bytes a block of 4x4.
    Bc1,
    /// 16 bytes a block.
    Bc3,
    /// 16 bytes a block, two channels. Never the albedo array's format.
    Bc5,
    /// 16 bytes a block.
    Bc7,
}

impl TextureFormat {
    /// Whether the GPU needs BC texture compression for it.
    pub fn is_compressed(self) -> bool {
        self != Self::Rgba8
    }
}

/// The contents of one GPU texture array.
#[derive(Clone)]
pub struct TextureArray {
    format: TextureFormat,
    layers: Vec<Arc<[Vec<u8>]>>,
}

impl TextureArray {
    /// The format of every layer.
    pub fn format(&self) -> TextureFormat {
        self.format
    }

    /// One mip level of one layer, in rows with no padding. Level 0 is the largest.
    ///
    /// # Panics
    /// If the set has no such layer or level.
    pub fn bytes(&self, layer: usize, level: u32) -> &[u8] {
        &self.layers[layer][level as usize]
    }

    /// Every level of the first layer, then of the second, and so on.
    pub fn levels(&self) -> impl Iterator<Item = &[u8]> {
        self.layers.iter().flat_map(|mips| mips.iter().map(Vec::as_slice))
    }
}

impl fmt::Debug for TextureArray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TextureArray").field("format", &self.format).finish_non_exhaustive()
    }
}

/// The textures of a terrain's layers, ready to upload.
///
/// ```
/// use escarp_material::{Generated, TextureSet};
///
/// let set = TextureSet::load(&[Generated::Snow.into()], false)?;
/// assert_eq!(set.albedo.bytes(0, 0).len(), 1024 * 1024 * 4);
/// # Ok::<(), escarp_material::TextureError>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TextureSet {
    /// The width and height of every layer: a power of two.
    pub size: u32,
    /// sRGB colour, with height in alpha.
    pub albedo: TextureArray,
    /// The normal's X (right) and Y (down the image) in red and green. Uncompressed, blue is roughness and alpha is
    /// ambient occlusion. Compressed, alpha is roughness and there is no occlusion.
    pub surface: TextureArray,
    /// One for each layer.
    pub averages: Vec<LayerAverage>,
    /// One for each layer.
    pub scales: Vec<LayerScales>,
}

impl TextureSet {
    /// The most layers that a set can hold.
    pub const MAX_LAYERS: usize = 32;

    /// Generates or reads each layer on all cores. A repeated source is made once.
    ///
    /// With `keep_compressed`, an array stays compressed if every layer brings it whole, in the same BC format and
    /// with every mip level. Otherwise it is decoded.
    pub fn load(sources: &[TextureSource], keep_compressed: bool) -> Result<Self, TextureError> {
        if !(1..=Self::MAX_LAYERS).contains(&sources.len()) {
            return Err(TextureError::LayerCount(sources.len()));
        }
        let mut plans = Vec::new();
        let mut plan_of_layer = Vec::new();
        for (layer, source) in sources.iter().enumerate() {
            if let Some(earlier) = sources[..layer].iter().position(|earlier| earlier == source) {
                plan_of_layer.push(plan_of_layer[earlier]);
            } else {
                plan_of_layer.push(plans.len());
                plans.push(Plan::new(source)?);
            }
        }

        let size = common_size(&plans, sources.len());
        let shared_format = |image: usize| {
            let mut formats = plans.iter().map(|plan| plan.whole_images()[image]?.gpu_format(size));
            formats.next()?.filter(|&first| keep_compressed && formats.all(|format| format == Some(first)))
        };
        let formats = [shared_format(0).filter(|&format| format != TextureFormat::Bc5), shared_format(1)];
        let formats = formats.map(|format| format.unwrap_or(TextureFormat::Rgba8));

        let mut layers: Vec<Layer> =
            plans.par_iter().map(|plan| plan.build(size, formats)).collect::<Result<_, _>>()?;
        let [albedo, surface] = [0, 1].map(|image| {
            let mips: Vec<Arc<_>> = layers.iter_mut().map(|layer| layer.mips[image].drain(..).collect()).collect();
            TextureArray {
                format: formats[image],
                layers: plan_of_layer.iter().map(|&plan| mips[plan].clone()).collect(),
            }
        });
        let (averages, scales) = plan_of_layer.iter().map(|&plan| (layers[plan].average, layers[plan].scales)).unzip();
        Ok(Self { size, albedo, surface, averages, scales })
    }

    /// How many layers there are.
    pub fn layer_count(&self) -> usize {
        self.averages.len()
    }

    /// How many mip levels each layer has, down to 1x1.
    pub fn mip_count(&self) -> u32 {
        self.size.ilog2() + 1
    }

    /// What both arrays take on the GPU.
    pub fn total_bytes(&self) -> u64 {
        self.albedo.levels().chain(self.surface.levels()).map(|level| level.len() as u64).sum()
    }
}

/// The power of two that loses nothing of the largest layer, as far as the budget allows.
fn common_size(plans: &[Plan], layers: usize) -> u32 {
    let largest = plans.iter().map(Plan::side).fold(SMALLEST_SIDE, u32::max);
    // Two images of four bytes a texel, and a third more for mips.
    let affordable = (BUDGET_BYTES * 3 / (2 * 4 * 4) / layers as u64).isqrt();
    largest.next_power_of_two().min(LARGEST_SIDE).min(1 << affordable.ilog2())
}
