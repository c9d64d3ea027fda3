//! Paints squares of the three maps that the terrain's shaders read. `shaders/surface_maps.wgsl` decodes them.

use fast_srgb8::srgb8_to_f32;
use glam::{Vec3, Vec4Swizzles};

use crate::{Layer, LayerAverage, Noise, Square, Surface};

/// The size in metres of the regions that shift the layers' textures by different amounts, to hide their repeat.
const VARIANT_SIZE: f32 = 110.0;
/// How much lighter a unit of mottling makes textured ground.
const MOTTLE: Vec3 = Vec3::new(0.2, 0.17, 0.14);
/// In metres.
const STAIN_SIZE: f32 = 220.0;
const GRAIN_SIZE: f32 = 9.0;
const WIDEST_GRAIN: f32 = 6.0;
const STRATUM_THICKNESS: f32 = 2.5;
const WEIGHT_BITS: u32 = 6;

/// A layer's colour from afar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Swatch {
    /// Its average colour, in linear light.
    pub colour: Vec3,
    /// Its average roughness.
    pub roughness: f32,
}

impl Swatch {
    /// For a layer whose textures, if it has any, have this `average`.
    pub fn new(layer: &Layer, average: Option<&LayerAverage>) -> Self {
        let natural = average.map_or(Vec3::ONE, |average| Vec3::from(average.colour));
        let colour = layer.colour.map_or(natural, |colour| Vec3::from(colour.map(srgb8_to_f32)));
        Self { colour, roughness: average.map_or(1.0, |average| average.roughness) }
    }
}

impl Surface {
    /// For each texel: the normal's X and Z, the texture variant, and 0 in holes. Without `layered`, the normals
    /// are the heights' alone, and there are no variants.
    pub fn paint_normals(&self, square: Square, layered: bool) -> Vec<[u8; 4]> {
        let ([east, south], variant) = match layered {
            true => {
                (self.craggy_gradients(square), Noise::shared().field(square, self.pyramid.cell(), VARIANT_SIZE, 50))
            }
            false => (square.gradients(&self.pyramid), vec![0.0; square.area()]),
        };
        let solid = square.solidity(&self.pyramid);
        let texel = |(((east, south), variant), solid): (((f32, f32), f32), f32)| {
            let scale = -127.0 / 255.0 / (1.0 + east * east + south * south).sqrt();
            [128.0 / 255.0 + east * scale, 128.0 / 255.0 + south * scale, 0.5 + variant / 6.0, solid].map(to_byte)
        };
        east.into_iter().zip(south).zip(variant).zip(solid).map(texel).collect()
    }

    /// For each texel: the square root of the layers' average colours, blended in linear light, and roughness.
    /// `swatches` has an entry for each layer.
    pub fn paint_colours(&self, square: Square, swatches: &[Swatch]) -> Vec<[u8; 4]> {
        let mottle = self.mottle(square);
        let mut colours = vec![glam::Vec4::ZERO; square.area()];
        for (layer, weights) in self.weights(square) {
            let Swatch { colour, roughness, .. } = swatches[layer];
            // Bright ground, such as snow, would look stained.
            let natural = f32::from(self.layers[layer].texture.is_some()) * (1.0 - colour.max_element());
            let (plain, change) = (colour.extend(roughness), (colour * MOTTLE * natural).extend(0.0));
            for ((colour, weight), &mottle) in colours.iter_mut().zip(weights).zip(&mottle) {
                *colour += (plain + change * mottle) * weight;
            }
        }
        if let Some(map) = &self.colour_map {
            for (colour, pixel) in colours.iter_mut().zip(map.resample(square, &self.pyramid)) {
                let linear = Vec3::from(pixel.xyz().to_array().map(|channel| srgb8_to_f32(to_byte(channel))));
                *colour = colour.lerp(linear.extend(colour.w), pixel.w);
            }
        }
        colours
            .iter()
            .map(|colour| colour.max(glam::Vec4::ZERO).sqrt().with_w(colour.w).to_array().map(to_byte))
            .collect()
    }

    /// For the space between each texel's centre and the three to its east and south: the four strongest
    /// textured layers, each as its weights at those centres, six bits apiece, under its index.
    pub fn paint_weights(&self, square: Square) -> Vec<[u32; 4]> {
        let (side, wide) = (square.side, square.side + 1);
        let mut strongest = vec![[0; 4]; square.area()];
        let mut strengths = vec![[0; 4]; square.area()];
        for (layer, weights) in &self.texture_weights(Square { side: wide, ..square }) {
            let steps: Vec<u32> = weights.iter().map(|weight| (weight * 63.0 + 0.5) as u32).collect();
            for (z, x) in (0..side).flat_map(|z| (0..side).map(move |x| (z, x))) {
                let corners = [0, 1, wide, wide + 1].map(|offset| steps[z * wide + x + offset]);
                let (strength, strengths) = (corners.iter().sum::<u32>(), &mut strengths[z * side + x]);
                if strength == 0 {
                    continue;
                }
                let weakest =
                    (1..4).fold(0, |weakest, slot| if strengths[slot] < strengths[weakest] { slot } else { weakest });
                if strength > strengths[weakest] {
                    strengths[weakest] = strength;
                    let packed = corners.iter().rev().fold(*layer as u32, |packed, step| packed << WEIGHT_BITS | step);
                    strongest[z * side + x][weakest] = packed;
                }
            }
        }
        strongest
    }

    /// How much lighter than usual the ground is, with a spread of about 1: broad stains, a fine grain, bands of
    /// rock that follow the contours, and dark gullies.
    fn mottle(&self, square: Square) -> Vec<f32> {
        let (noise, cell) = (Noise::shared(), self.pyramid.cell());
        let (stains, grain) = (noise.field(square, cell, STAIN_SIZE, 51), noise.field(square, cell, GRAIN_SIZE, 53));
        let (heights, curvatures) = (square.heights(&self.pyramid), square.curvatures(&self.pyramid));
        let [east, south] = square.gradients(&self.pyramid);
        // What is finer than a texel averages away.
        let sharpness = (WIDEST_GRAIN / square.texel(cell).max_element() as f32).min(1.0);
        let at = |i: usize| {
            let stratum = noise.along(heights[i] / STRATUM_THICKNESS + stains[i] * 3.5);
            let steepness = (east[i] * east[i] + south[i] * south[i] - 0.5).clamp(0.0, 1.0);
            0.7 * stains[i] + (0.6 * grain[i] + 0.7 * stratum * steepness) * sharpness
                - (curvatures[i] * 5.0).clamp(-1.0, 1.5)
        };
        (0..square.area()).map(at).collect()
    }

    /// The weights of the textured layers. Those that differ only in colour count as one, and so share samples.
    fn texture_weights(&self, square: Square) -> Vec<(usize, Vec<f32>)> {
        let mut merged: Vec<(usize, Vec<f32>)> = Vec::new();
        for (index, weights) in self.weights(square) {
            let layer = &self.layers[index];
            let alike = |other: &Layer| other.texture == layer.texture && other.repeat() == layer.repeat();
            let Some(first) = self.layers.iter().position(alike).filter(|_| layer.texture.is_some()) else { continue };
            match merged.iter_mut().find(|(known, _)| *known == first) {
                Some((_, sums)) => sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight),
                None => merged.push((first, weights)),
            }
        }
        merged
    }
}

#[inline]
fn to_byte(share: f32) -> u8 {
    // Adding 2^23 leaves the rounded value in the low bits. Unlike a saturating cast, this vectorises.
    (share.clamp(0.0, 1.0) * 255.0 + 8_388_608.0).to_bits() as u8
}
