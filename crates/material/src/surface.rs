//! A terrain with its layers, and the weight of each layer across a square.

use std::cell::LazyCell;
use std::sync::Arc;

use escarp_tiles::Pyramid;
use glam::DVec2;

use crate::noise::smooth;
use crate::{Band, Layer, Noise, Overlay, Patches, Square};

/// Rules are worked out on texels no wider than this many metres, however coarse the heights are.
const WIDEST_TEXEL: f64 = 4.5;
/// At most `2^this` texels across a cell.
const MOST_OVERSAMPLING: f64 = 6.0;
/// The size in metres of the bends in a rule's limit.
const WANDER_SIZE: f32 = 90.0;
/// In metres.
const CRAG_SIZE: f32 = 70.0;
const CRAG_HEIGHT: f32 = 3.0;

/// A terrain and what covers it. Clones share the heights and the pictures.
#[derive(Clone, Debug)]
pub struct Surface {
    /// The heights.
    pub pyramid: Arc<Pyramid>,
    /// From the bottom up. The first shows wherever no other does. Each must pass [`Layer::check`].
    pub layers: Vec<Layer>,
    /// The height of the water, if there is any.
    pub water_level: Option<f32>,
    /// A picture that replaces the layers' colours, but keeps their detail, as far as it is opaque.
    pub colour_map: Option<Arc<Overlay>>,
    /// Each channel of the splat maps, as a picture and an index into its pixels.
    channels: Vec<(Arc<Overlay>, usize)>,
}

impl Surface {
    /// A terrain with no layers yet. The channels of `splat_maps` are numbered from 0 on through all of them: a
    /// grey mask has one, an opaque picture three, and any other four.
    pub fn new(pyramid: Arc<Pyramid>, splat_maps: Vec<Overlay>) -> Self {
        let split = |map: Arc<Overlay>| (0..map.channels()).map(move |channel| (map.clone(), channel));
        let channels = splat_maps.into_iter().map(Arc::new).flat_map(split).collect();
        Self { pyramid, layers: Vec::new(), water_level: None, colour_map: None, channels }
    }

    /// How many channels the splat maps have.
    pub fn channel_count(&self) -> usize {
        self.channels.len()
    }

    /// The finest [`Square::level`] that is worth painting.
    pub fn finest_level(&self) -> i32 {
        let cell = self.pyramid.cell();
        let for_rules = (WIDEST_TEXEL / cell.max_element()).log2().floor();
        let pictures = self.channels.iter().map(|(map, _)| map).chain(&self.colour_map);
        let for_pictures = pictures.map(|picture| (picture.pixel() / cell).min_element().log2().round());
        for_pictures.fold(for_rules, f64::min).clamp(-MOST_OVERSAMPLING, 0.0) as i32
    }

    /// Each layer that shows in `square`, with its weight at every texel. A texel's weights add up to 1.
    pub fn weights(&self, square: Square) -> Vec<(usize, Vec<f32>)> {
        let rules = self.rules(square);
        let (splatted, ruled): (Vec<_>, Vec<_>) =
            self.layers.iter().enumerate().partition(|(_, layer)| layer.channel.is_some());

        let mut weights: Vec<_> = splatted.into_iter().map(|(index, layer)| (index, rules(index, layer))).collect();
        let mut bare = vec![1.0; square.area()];
        for (texel, bare) in bare.iter_mut().enumerate().filter(|_| self.channel_count() > 0) {
            let total: f32 = weights.iter().map(|(_, weights)| weights[texel]).sum();
            let scale = 1.0 / total.max(if ruled.is_empty() { 1e-6 } else { 1.0 });
            weights.iter_mut().for_each(|(_, weights)| weights[texel] *= scale);
            *bare = (1.0 - total * scale).max(0.0);
        }

        // From the top down, so that the layers under a full cover need no work.
        for &(index, layer) in ruled.iter().skip(1).rev() {
            let mut cover = rules(index, layer);
            for (cover, bare) in cover.iter_mut().zip(&mut bare) {
                *cover *= *bare;
                *bare -= *cover;
            }
            weights.push((index, cover));
            if !shows(&bare) {
                break;
            }
        }
        match ruled.first() {
            Some(&(bottom, _)) => weights.push((bottom, bare)),
            None => weights.iter_mut().take(1).for_each(|(_, first)| combine(first, &bare, |own, bare| own + bare)),
        }
        weights.retain(|(_, weights)| shows(weights));
        weights
    }

    /// The rise for each metre east and south, with crags too small for the heights to hold. They grow with the
    /// slope, and only textured terrain has them.
    pub(crate) fn craggy_gradients(&self, square: Square) -> [Vec<f32>; 2] {
        let [mut east, mut south] = square.gradients(&self.pyramid);
        if self.layers.iter().all(|layer| layer.texture.is_none()) {
            return [east, south];
        }
        let (cell, wide) = (self.pyramid.cell(), square.side + 1);
        let crags = Noise::shared().field(Square { side: wide, ..square }, cell, CRAG_SIZE, 52);
        let scale = (f64::from(CRAG_HEIGHT) / square.texel(cell).max(DVec2::splat(CRAG_SIZE as f64 / 32.0))).as_vec2();
        for (z, (east, south)) in east.chunks_mut(square.side).zip(south.chunks_mut(square.side)).enumerate() {
            let (row, next) = (&crags[z * wide..][..wide], &crags[(z + 1) * wide..][..wide]);
            for (x, (east, south)) in east.iter_mut().zip(south).enumerate() {
                let steepness = (*east * *east + *south * *south).min(1.2) + 0.06;
                *east += (row[x + 1].abs() - row[x].abs()) * scale.x * steepness;
                *south += (next[x].abs() - row[x].abs()) * scale.y * steepness;
            }
        }
        [east, south]
    }

    /// Gives how far a layer's rules hold at each texel. What they measure is worked out once, if it is needed.
    fn rules(&self, square: Square) -> impl Fn(usize, &Layer) -> Vec<f32> {
        let pyramid = &*self.pyramid;
        let noise = move |size, seed| Noise::shared().field(square, pyramid.cell(), size, seed);
        let heights = LazyCell::new(move || square.heights(pyramid));
        let slopes = LazyCell::new(move || slope_degrees(self.craggy_gradients(square)));
        let curvatures = LazyCell::new(move || square.curvatures(pyramid));
        let wander = LazyCell::new(move || noise(WANDER_SIZE, 0));
        let bounds = pyramid.bounds();
        let lowest = self.water_level.map_or(bounds.min, |water| water.clamp(bounds.min, bounds.max));

        move |index, layer| {
            let mut cover = vec![layer.opacity.unwrap_or(1.0); square.area()];
            let relief = layer.relief.map(|band| band.scaled(lowest, (bounds.max - lowest).max(1.0)));
            let shore = layer.shore.map(|band| band.scaled(self.water_level.unwrap_or(-1e9), 1.0));
            for band in [layer.height, relief, shore].into_iter().flatten() {
                band.apply(&heights, &wander, &mut cover);
            }
            if let Some(band) = layer.slope.filter(|_| shows(&cover)) {
                band.apply(&slopes, &wander, &mut cover);
            }
            if let Some(band) = layer.curvature.filter(|_| shows(&cover)) {
                band.apply(&curvatures, &wander, &mut cover);
            }
            if let Some(patches) = layer.noise.filter(|_| shows(&cover)) {
                patches.band().apply(&noise(patches.size, index + 1), &wander, &mut cover);
            }
            if let Some((map, channel)) = layer.channel.and_then(|channel| self.channels.get(channel)) {
                let pixels = map.resample(square, pyramid);
                cover.iter_mut().zip(pixels).for_each(|(cover, pixel)| *cover *= pixel[*channel]);
            }
            cover
        }
    }
}

impl AsRef<Self> for Surface {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Band {
    pub(crate) fn scaled(self, zero: f32, unit: f32) -> Self {
        let place = |limit: Option<f32>| limit.map(|limit| zero + limit * unit);
        Self {
            above: place(self.above),
            below: place(self.below),
            fade: self.fade * unit,
            wander: self.wander.map(|wander| wander * unit),
        }
    }

    fn apply(self, values: &[f32], wander: &[f32], cover: &mut [f32]) {
        let stray = self.wander.unwrap_or(0.45 * self.fade);
        for (limit, inward) in [(self.above, 1.0), (self.below, -1.0)] {
            let (Some(limit), per_unit) = (limit, inward / self.fade.max(1e-6)) else { continue };
            for ((cover, value), wander) in cover.iter_mut().zip(values).zip(wander) {
                *cover *= smooth((value - limit + stray * wander) * per_unit + 0.5);
            }
        }
    }
}

impl Patches {
    /// The band of unit normal noise that holds this share of it, by the logistic approximation.
    fn band(self) -> Band {
        let cover = self.cover.clamp(1e-6, 1.0 - 1e-6);
        Band { above: Some(((1.0 - cover) / cover).ln() / 1.7), fade: 0.4, ..Band::default() }
    }
}

fn slope_degrees([mut east, south]: [Vec<f32>; 2]) -> Vec<f32> {
    combine(&mut east, &south, |east, south| {
        // Within a third of a degree of the arctangent, and unlike it, vectorised.
        let rise = (east * east + south * south).sqrt();
        let from_diagonal = (rise - 1.0) / (rise + 1.0);
        45.0 + from_diagonal * (45.0 + 15.64 * (1.0 - from_diagonal.abs()))
    });
    east
}

fn combine(values: &mut [f32], others: &[f32], by: impl Fn(f32, f32) -> f32) {
    values.iter_mut().zip(others).for_each(|(value, &other)| *value = by(*value, other));
}

fn shows(weights: &[f32]) -> bool {
    weights.iter().any(|&weight| weight > 0.0)
}
