//! Every model's maps, as the layers of one texture, so that all models can share a draw.

use std::sync::Arc;

use escarp_models::{Material, Picture, Sampler, Wrap};
use glam::UVec2;
use image::imageops::{self, FilterType};
use rayon::prelude::*;
use wgpu::TextureFormat;

use crate::Error;
use crate::gpu::texture::{self, Region};

/// Larger maps are shrunk to this many texels a side.
const LARGEST: u32 = 1024;
/// A vertex names each of its layers in a byte, and OpenGL may need one spare.
const MOST_LAYERS: usize = 255;
/// The first two layers, which stand in for maps that a material lacks.
const WHITE: [u8; 4] = [255; 4];
const FLAT: [u8; 4] = [128, 128, 255, 255];

/// One picture, as one kind of material needs it.
struct Layer {
    picture: Arc<Picture>,
    /// The alpha that it is cut at.
    cutoff: u8,
    is_pixelated: bool,
}

/// The maps so far.
pub(super) struct Maps(Vec<Layer>);

impl Maps {
    pub fn new() -> Self {
        let plain = |texel: [u8; 4]| Picture::from_pixel(1, 1, texel.into()).into();
        Self([WHITE, FLAT].map(|texel| Layer { picture: plain(texel), cutoff: 0, is_pixelated: false }).into())
    }

    /// Of these pictures alone, each with the alpha that it is cut at.
    pub fn of(pictures: impl Iterator<Item = (Picture, u8)>) -> Self {
        Self(pictures.map(|(picture, cutoff)| Layer { picture: picture.into(), cutoff, is_pixelated: false }).collect())
    }

    /// The layers of its colour, normal and emissive maps, and its cutoff.
    pub fn add(&mut self, material: &Material) -> Result<[u8; 4], Error> {
        let cutoff = material.cutoff.map_or(0, |cutoff| (cutoff * 255.0).round() as u8);
        let mut layer = |map: usize, cutoff: u8, otherwise: u8| {
            let Some(picture) = material.maps()[map].cloned() else { return Ok(otherwise) };
            self.index_of(Layer { picture, cutoff, is_pixelated: material.samplers[map].is_pixelated })
        };
        Ok([layer(0, cutoff, 0)?, layer(1, 0, 1)?, layer(2, 0, 0)?, cutoff])
    }

    fn index_of(&mut self, layer: Layer) -> Result<u8, Error> {
        let key = |layer: &Layer| (Arc::as_ptr(&layer.picture), layer.cutoff, layer.is_pixelated);
        let known = self.0.iter().position(|known| key(known) == key(&layer));
        let index = known.unwrap_or(self.0.len());
        self.0.extend(known.is_none().then_some(layer));
        if index < MOST_LAYERS { Ok(index as u8) } else { Err(Error::Models("over 253 maps")) }
    }

    /// At the size of the largest.
    pub fn upload(&self, device: &wgpu::Device, queue: &wgpu::Queue, most_mips: u32) -> wgpu::TextureView {
        let longest = self.0.iter().map(|layer| longer_side(&layer.picture)).fold(1, u32::max);
        let side = longest.min(LARGEST).next_power_of_two();
        let counts = [self.0.len() as u32, most_mips.min(side.ilog2() + 1)];
        let view = texture::array(device, "escarp model maps", TextureFormat::Rgba8Unorm, side, counts);
        let chains: Vec<_> = self.0.par_iter().map(|layer| mips(layer, side)).collect();
        for (layer, chain) in (0..).zip(chains) {
            for (mip, texels) in (0..most_mips).zip(chain) {
                let region = Region { layer, mip, ..Region::whole(UVec2::splat(texels.width())) };
                texture::write(queue, &view, region, &texels);
            }
        }
        view
    }
}

/// What `shaders/objects/maps.wesl` needs to read a `map` with its own sampler, in the bits above its layer's.
pub(super) fn sampler_bits(map: &Picture, Sampler { is_pixelated, wrap }: Sampler) -> u32 {
    let [across, down] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => 0,
        Wrap::Clamp => 1,
        Wrap::Mirror => 2,
    });
    let [column, row] = [map.width(), map.height()].map(|side| if is_pixelated { side.min(LARGEST) - 1 } else { 0 });
    across << 8 | down << 10 | column << 12 | row << 22
}

fn longer_side(map: &Picture) -> u32 {
    map.width().max(map.height())
}

fn mips(&Layer { picture: ref map, cutoff, is_pixelated }: &Layer, side: u32) -> Vec<Picture> {
    let filter = if is_pixelated && longer_side(map) <= side { FilterType::Nearest } else { FilterType::Triangle };
    let first = imageops::resize(&**map, side, side, filter);
    let halve = |finer: &Picture| {
        (finer.width() > 1).then(|| imageops::thumbnail(finer, finer.width() / 2, finer.height() / 2))
    };
    let mut chain: Vec<_> = std::iter::successors(Some(first), halve).collect();
    if cutoff > 0 {
        let kept = map.pixels().filter(|texel| texel[3] >= cutoff).count() as f32 / (map.len() / 4) as f32;
        chain.iter_mut().skip(1).for_each(|mip| keep_cover(mip, cutoff, kept));
    }
    chain
}

/// Scales alpha so that the share `kept` is not cut away, as by Castaño (2010). Leaves would thin with distance.
fn keep_cover(mip: &mut Picture, cutoff: u8, kept: f32) {
    let mut alphas: Vec<_> = mip.pixels().map(|texel| texel[3]).collect();
    let rank = (((1.0 - kept) * alphas.len() as f32) as usize).min(alphas.len() - 1);
    let scale = f32::from(cutoff) / f32::from(*alphas.select_nth_unstable(rank).1).max(1.0);
    // Where the edge is still sharp, nothing has been lost.
    mip.pixels_mut().for_each(|texel| texel[3] = (f32::from(texel[3]) * scale.clamp(1.0, 4.0)).ceil() as u8);
}
