//! Paints squares of the maps that the terrain's shaders read. `shaders/terrain/clipmap.wesl` decodes them.

use std::cell::OnceCell;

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

/// Paints one square of a [`Surface`]. What its maps have in common is worked out once, when it is first needed.
pub struct Painter<'a> {
    pub(crate) surface: &'a Surface,
    /// A texel wider than was asked for, since each texel's weights reach to the next.
    pub(crate) square: Square,
    heights: OnceCell<Vec<f32>>,
    gradients: OnceCell<[Vec<f32>; 2]>,
    curvatures: OnceCell<Vec<f32>>,
    pub(crate) craggy_gradients: OnceCell<[Vec<f32>; 2]>,
    pub(crate) shores: OnceCell<Vec<f32>>,
    pub(crate) slopes: OnceCell<Vec<f32>>,
    pub(crate) wander: OnceCell<Vec<f32>>,
    pub(crate) coats: OnceCell<Vec<(usize, Vec<f32>)>>,
    pub(crate) weights: OnceCell<Vec<(usize, Vec<f32>)>>,
}

impl<'a> Painter<'a> {
    /// Each map that it paints has a texel for each of `square`, north row first.
    pub fn new(surface: &'a Surface, square: Square) -> Self {
        Self {
            surface,
            square: Square { side: square.side + 1, ..square },
            heights: OnceCell::new(),
            gradients: OnceCell::new(),
            curvatures: OnceCell::new(),
            craggy_gradients: OnceCell::new(),
            shores: OnceCell::new(),
            slopes: OnceCell::new(),
            wander: OnceCell::new(),
            coats: OnceCell::new(),
            weights: OnceCell::new(),
        }
    }

    pub(crate) fn heights(&self) -> &[f32] {
        self.heights.get_or_init(|| self.square.heights(&self.surface.pyramid))
    }

    pub(crate) fn gradients(&self) -> &[Vec<f32>; 2] {
        self.gradients.get_or_init(|| self.square.gradients(&self.surface.pyramid))
    }

    pub(crate) fn curvatures(&self) -> &[f32] {
        self.curvatures.get_or_init(|| self.square.curvatures(&self.surface.pyramid))
    }

    pub(crate) fn noise(&self, size: f32, seed: usize) -> Vec<f32> {
        Noise::shared().field(self.square, self.surface.pyramid.cell(), size, seed)
    }

    /// Without the last row and column.
    pub(crate) fn cropped<T: Copy>(&self, texels: &[T]) -> Vec<T> {
        let side = self.square.side - 1;
        texels.chunks(side + 1).take(side).map(|row| &row[..side]).collect::<Vec<_>>().concat()
    }

    /// The normal's X and Z, the texture variant, and the normal's Y. Without `layered`, the normals are the heights' alone, and
    /// there are no variants.
    pub fn normals(&self, layered: bool) -> Vec<[u8; 4]> {
        self.cropped(&self.wide_normals(layered))
    }

    fn wide_normals(&self, layered: bool) -> Vec<[u8; 4]> {
        let ([east, south], variant) = match layered {
            true => (self.craggy_gradients(), self.noise(VARIANT_SIZE, 50)),
            false => (self.gradients(), vec![0.0; self.square.area()]),
        };
        let texel = |((east, south), variant): ((&f32, &f32), f32)| {
            let up = (1.0 + east * east + south * south).sqrt().recip();
            let scale = -127.0 / 255.0 * up;
            [128.0 / 255.0 + east * scale, 128.0 / 255.0 + south * scale, 0.5 + variant / 6.0, up].map(to_byte)
        };
        east.iter().zip(south).zip(variant).map(texel).collect()
    }

    /// The square root of the layers' average colours, blended in linear light, and roughness. `swatches` has an
    /// entry for each layer.
    pub fn colours(&self, swatches: &[Swatch]) -> Vec<[u8; 4]> {
        let (square, surface, mottle) = (self.square, self.surface, self.mottle());
        let mut colours = vec![glam::Vec4::ZERO; square.area()];
        for &(layer, ref weights) in self.weights() {
            let Swatch { colour, roughness, .. } = swatches[layer];
            // Bright ground, such as snow, would look stained.
            let natural = f32::from(surface.layers[layer].texture.is_some()) * (1.0 - colour.max_element());
            let (plain, change) = (colour.extend(roughness), (colour * MOTTLE * natural).extend(0.0));
            for ((colour, weight), &mottle) in colours.iter_mut().zip(weights).zip(&mottle) {
                *colour += (plain + change * mottle) * *weight;
            }
        }
        if let Some(map) = &surface.colour_map {
            // What edits have painted lies on top of the picture.
            let uncoated = self.uncoated().into_iter().flatten().chain(std::iter::repeat(1.0));
            for ((colour, pixel), uncoated) in
                colours.iter_mut().zip(map.resample(square, &surface.pyramid)).zip(uncoated)
            {
                let linear = Vec3::from(pixel.xyz().to_array().map(|channel| srgb8_to_f32(to_byte(channel))));
                *colour = colour.lerp(linear.extend(colour.w), pixel.w * uncoated);
            }
        }
        let encode = |colour: &glam::Vec4| colour.max(glam::Vec4::ZERO).sqrt().with_w(colour.w).to_array().map(to_byte);
        self.cropped(&colours.iter().map(encode).collect::<Vec<_>>())
    }

    /// As [`Self::colours`], with `0.5 + 0.5 · (normal · to_sun)` in place of roughness.
    pub fn sunlit_colours(&self, swatches: &[Swatch], to_sun: Vec3) -> Vec<[u8; 4]> {
        let [east, south] = self.craggy_gradients();
        let facing = |(&east, &south): (&f32, &f32)| {
            let along = (to_sun.y - east * to_sun.x - south * to_sun.z) / (1.0 + east * east + south * south).sqrt();
            to_byte(0.5 + 0.5 * along)
        };
        let facings = self.cropped(&east.iter().zip(south).map(facing).collect::<Vec<_>>());
        self.colours(swatches).into_iter().zip(facings).map(|([r, g, b, _], facing)| [r, g, b, facing]).collect()
    }

    /// The height at each texel's north-west corner; the indices of the four strongest layers; their weights; and
    /// the normal's X and Z and whether it is a hole. Finer than the cells, there are no heights.
    pub fn ground(&self) -> Vec<[u32; 4]> {
        let (Square { level, origin, side }, pyramid) = (self.square, &self.surface.pyramid);
        let mut heights = vec![0.0; self.square.area()];
        if let Ok(level) = level.try_into() {
            pyramid.read_heights(level, origin, side, &mut heights);
        }
        let (normals, holes) = (self.wide_normals(false), self.square.holes(pyramid));
        let texel = |index: usize| {
            let (mut layers, mut weights) = ([0; 4], [0; 4]);
            for (layer, all) in self.weights() {
                if let Some(slot) = replaceable(&weights, to_byte(all[index])) {
                    (layers[slot], weights[slot]) = (*layer as u8, to_byte(all[index]));
                }
            }
            let shape = [normals[index][0], normals[index][1], holes[index].into(), 0];
            [heights[index].to_le_bytes(), layers, weights, shape].map(u32::from_le_bytes)
        };
        self.cropped(&(0..self.square.area()).map(texel).collect::<Vec<_>>())
    }

    /// For the space between each texel's centre and the three to its east and south: the four strongest
    /// textured layers, each as its weights at those centres, six bits apiece, under its index.
    pub fn texture_weights(&self) -> Vec<[u32; 4]> {
        let (side, wide) = (self.square.side - 1, self.square.side);
        let mut strongest = vec![[0; 4]; side * side];
        let mut strengths = vec![[0; 4]; side * side];
        for (layer, weights) in &self.merged_weights() {
            let steps: Vec<u32> = weights.iter().map(|weight| u32::from(to_byte(weight * (63.0 / 255.0)))).collect();
            let rows = steps.chunks(wide).zip(steps.chunks(wide).skip(1));
            for ((north, south), (strongest, strengths)) in
                rows.zip(strongest.chunks_mut(side).zip(strengths.chunks_mut(side)))
            {
                for ((north, south), (strongest, strengths)) in
                    north.windows(2).zip(south.windows(2)).zip(strongest.iter_mut().zip(strengths))
                {
                    let corners = [north[0], north[1], south[0], south[1]];
                    let strength = corners.iter().sum::<u32>() as u8;
                    if let Some(weakest) = replaceable(strengths, strength) {
                        strengths[weakest] = strength;
                        strongest[weakest] =
                            corners.iter().rev().fold(*layer as u32, |packed, step| packed << WEIGHT_BITS | step);
                    }
                }
            }
        }
        strongest
    }

    /// How much lighter than usual the ground is, with a spread of about 1: broad stains, a fine grain, bands of
    /// rock that follow the contours, and dark gullies.
    fn mottle(&self) -> Vec<f32> {
        let (noise, square, cell) = (Noise::shared(), self.square, self.surface.pyramid.cell());
        let (stains, grain) = (self.noise(STAIN_SIZE, 51), self.noise(GRAIN_SIZE, 53));
        let (heights, curvatures, [east, south]) = (self.heights(), self.curvatures(), self.gradients());
        // What is finer than a texel averages away.
        let sharpness = (WIDEST_GRAIN / square.texel(cell).max_element() as f32).min(1.0);
        let steepness = |(east, south): (&f32, &f32)| (east * east + south * south - 0.5).clamp(0.0, 1.0);
        let mut mottle: Vec<_> = east.iter().zip(south).map(steepness).collect();
        // Only steep ground has bands, and they are the one part that does not vectorise.
        for ((band, height), stain) in mottle.iter_mut().zip(heights).zip(&stains).filter(|((it, _), _)| **it > 0.0) {
            *band *= 0.7 * noise.along(height / STRATUM_THICKNESS + stain * 3.5);
        }
        for (((mottle, stain), grain), curvature) in mottle.iter_mut().zip(&stains).zip(&grain).zip(curvatures) {
            *mottle = 0.7 * stain + (0.6 * grain + *mottle) * sharpness - (curvature * 5.0).clamp(-1.0, 1.5);
        }
        mottle
    }

    /// The weights of the textured layers. Those that differ only in colour count as one, and so share samples.
    fn merged_weights(&self) -> Vec<(usize, Vec<f32>)> {
        let mut merged: Vec<(usize, Vec<f32>)> = Vec::new();
        let layers = &self.surface.layers;
        for (index, weights) in self.weights() {
            let layer = &layers[*index];
            let alike = |other: &Layer| other.texture == layer.texture && other.repeat() == layer.repeat();
            let Some(first) = layers.iter().position(alike).filter(|_| layer.texture.is_some()) else { continue };
            match merged.iter_mut().find(|(known, _)| *known == first) {
                Some((_, sums)) => sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight),
                None => merged.push((first, weights.clone())),
            }
        }
        merged
    }
}

/// Which of the four `strongest` gives way to a `newcomer`, if any does.
#[inline]
fn replaceable<T: Ord + Default>(strongest: &[T; 4], newcomer: T) -> Option<usize> {
    let weakest = || (1..4).fold(0, |weakest, slot| if strongest[slot] < strongest[weakest] { slot } else { weakest });
    (newcomer > T::default()).then(weakest).filter(|&weakest| newcomer > strongest[weakest])
}

#[inline]
pub(crate) fn to_byte(share: f32) -> u8 {
    // Adding 2^23 leaves the rounded value in the low bits. Unlike a saturating cast, this vectorises.
    (share.clamp(0.0, 1.0) * 255.0 + 8_388_608.0).to_bits() as u8
}
