//! A decal's picture, with its mips.

use std::sync::Arc;

use fast_srgb8::{f32_to_srgb8, srgb8_to_f32};
use glam::UVec2;
use image::imageops::{self, FilterType};
use image::{Rgba, Rgba32FImage};

use crate::Error;

pub(super) const SIDE: u32 = 256;
pub(super) const MIPS: u32 = SIDE.ilog2() + 1;
/// The longest side of a picture that is taken.
const LARGEST: u32 = 4096;

/// A picture for [`Decal`](crate::Decal)s, which is resampled to 256×256. Clones share it, on the GPU too.
#[derive(Clone)]
pub struct DecalImage {
    /// Premultiplied by alpha in linear light, and then encoded as sRGB.
    pub(super) mips: Arc<[Vec<[u8; 4]>]>,
}

impl DecalImage {
    /// From sRGB `pixels` with straight alpha, top row first. It may have up to 4,096 a side.
    pub fn new(size: UVec2, pixels: &[[u8; 4]]) -> Result<Self, Error> {
        if size.min_element() == 0 || size.max_element() > LARGEST {
            return Err(Error::Decal(format!("an image has 1 to {LARGEST} pixels a side, not {}x{}", size.x, size.y)));
        }
        if pixels.len() != size.element_product() as usize {
            return Err(Error::Decal(format!("an image of {}x{} was given {} pixels", size.x, size.y, pixels.len())));
        }
        let mut level = Rgba32FImage::from_fn(size.x, size.y, |x, y| premultiplied(pixels[(y * size.x + x) as usize]));
        let mips = (0..MIPS).map(|mip| {
            level = imageops::resize(&level, SIDE >> mip, SIDE >> mip, FilterType::Triangle);
            level.pixels().map(encoded).collect()
        });
        Ok(Self { mips: mips.collect() })
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.mips, &other.mips)
    }
}

impl std::fmt::Debug for DecalImage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("DecalImage").finish_non_exhaustive()
    }
}

fn premultiplied([red, green, blue, alpha]: [u8; 4]) -> Rgba<f32> {
    let alpha = f32::from(alpha) / 255.0;
    let [red, green, blue] = [red, green, blue].map(|channel| srgb8_to_f32(channel) * alpha);
    Rgba([red, green, blue, alpha])
}

fn encoded(&Rgba([red, green, blue, alpha]): &Rgba<f32>) -> [u8; 4] {
    [f32_to_srgb8(red), f32_to_srgb8(green), f32_to_srgb8(blue), (alpha * 255.0).round() as u8]
}
