//! The weight of each layer across a square.

use glam::DVec2;

use crate::noise::smooth;
use crate::{Band, Layer, Noise, Painter, Patches, Rules, Square, Strip};

/// The size in metres of the bends in a rule's limit.
const WANDER_SIZE: f32 = 90.0;
/// In metres.
const CRAG_SIZE: f32 = 70.0;
const CRAG_HEIGHT: f32 = 3.0;
/// How far a strip's edge strays, and the width of its blend, as shares of its half width.
const STRIP_STRAY: f32 = 0.1;
const STRIP_FADE: f32 = 0.8;

impl Painter<'_> {
    /// The weight of the layer at `index` at each texel. `None` if it shows nowhere.
    pub fn weight_of(&self, index: usize) -> Option<Vec<f32>> {
        self.weights().iter().find(|(layer, _)| *layer == index).map(|(_, weights)| self.cropped(weights))
    }

    /// How far `rules` that are not a layer's hold at each texel. `None` if nowhere.
    pub fn cover_of(&self, rules: Rules) -> Option<Vec<f32>> {
        let layer = &Layer::default().with_rules(rules);
        Some(self.cropped(&self.cover(crate::TextureSet::MAX_LAYERS, layer))).filter(|cover| shows(cover))
    }

    /// How far each texel is inside the nearest of `strips`, in its half widths. `None` if none comes near.
    fn inside(&self, strips: &[Strip]) -> Option<Vec<f32>> {
        let (square, texel) = (self.square, self.square.texel(self.surface.pyramid.cell()));
        let [min, max] = [square.origin, square.origin + square.side as i32].map(|corner| corner.as_dvec2() * texel);
        let stretches: Vec<_> = strips.iter().flat_map(|strip| strip.stretches(min, max)).collect();
        let inside = |index: usize| {
            let at = min + (DVec2::new((index % square.side) as f64, (index / square.side) as f64) + 0.5) * texel;
            1.0 - stretches.iter().map(|stretch| stretch.aside(at)).fold(f64::INFINITY, f64::min) as f32
        };
        (!stretches.is_empty()).then(|| (0..square.area()).map(inside).collect())
    }

    /// Each layer that shows, with its weight at every texel. A texel's weights add up to 1.
    pub(crate) fn weights(&self) -> &[(usize, Vec<f32>)] {
        self.weights.get_or_init(|| {
            let mut weights = self.ruled_weights();
            if let Some(uncoated) = self.uncoated() {
                weights.iter_mut().for_each(|(_, weights)| combine(weights, &uncoated, |own, share| own * share));
                for (layer, coat) in self.coats() {
                    match weights.binary_search_by_key(layer, |(known, _)| *known) {
                        Ok(index) => combine(&mut weights[index].1, coat, |own, coat| own + coat),
                        Err(index) => weights.insert(index, (*layer, coat.clone())),
                    }
                }
            }
            weights
        })
    }

    /// The share of each texel that edits have not painted. `None` if that is all of every one.
    pub(crate) fn uncoated(&self) -> Option<Vec<f32>> {
        let mut uncoated = self.coats().first().map(|_| vec![1.0; self.square.area()])?;
        self.coats().iter().for_each(|(_, coat)| combine(&mut uncoated, coat, |left, coat| (left - coat).max(0.0)));
        Some(uncoated)
    }

    fn coats(&self) -> &[(usize, Vec<f32>)] {
        let is_known = |(layer, _): &(usize, _)| *layer < self.surface.layers.len();
        self.coats.get_or_init(|| self.square.coats(&self.surface.pyramid).into_iter().filter(is_known).collect())
    }

    /// In the order of the layers.
    fn ruled_weights(&self) -> Vec<(usize, Vec<f32>)> {
        let (square, surface) = (self.square, self.surface);
        let (splatted, ruled): (Vec<_>, Vec<_>) =
            surface.layers.iter().enumerate().partition(|(_, layer)| layer.channel.is_some());

        let mut weights: Vec<_> =
            splatted.into_iter().map(|(index, layer)| (index, self.cover(index, layer))).collect();
        let mut bare = vec![1.0; square.area()];
        for (texel, bare) in bare.iter_mut().enumerate().filter(|_| surface.channel_count() > 0) {
            let total: f32 = weights.iter().map(|(_, weights)| weights[texel]).sum();
            let scale = 1.0 / total.max(if ruled.is_empty() { 1e-6 } else { 1.0 });
            weights.iter_mut().for_each(|(_, weights)| weights[texel] *= scale);
            *bare = (1.0 - total * scale).max(0.0);
        }

        // From the top down, so that the layers under a full cover need no work.
        for &(index, layer) in ruled.iter().skip(1).rev() {
            let mut cover = self.cover(index, layer);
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
        weights.sort_by_key(|(layer, _)| *layer);
        weights
    }

    /// The rise for each metre east and south, with crags too small for the heights to hold. They grow with the
    /// slope, and only textured terrain has them.
    pub(crate) fn craggy_gradients(&self) -> &[Vec<f32>; 2] {
        match self.surface.layers.iter().all(|layer| layer.texture.is_none()) {
            true => self.gradients(),
            false => self.craggy_gradients.get_or_init(|| self.add_crags(self.gradients().clone())),
        }
    }

    fn add_crags(&self, [mut east, mut south]: [Vec<f32>; 2]) -> [Vec<f32>; 2] {
        let square = self.square;
        let (cell, wide) = (self.surface.pyramid.cell(), square.side + 1);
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

    /// How far a layer's rules hold at each texel.
    fn cover(&self, index: usize, layer: &Layer) -> Vec<f32> {
        let (surface, square, pyramid) = (self.surface, self.square, &*self.surface.pyramid);
        let wander = || self.wander.get_or_init(|| self.noise(WANDER_SIZE, 0));
        let [low, high] = surface.relief;
        let lowest = surface.water_level.map_or(low, |water| water.max(low).min(high));

        let mut cover = vec![layer.opacity.unwrap_or(1.0); square.area()];
        if !layer.along.is_empty() {
            let Some(inside) = self.inside(&layer.along) else { return vec![0.0; square.area()] };
            let edge = Band { above: Some(0.0), below: None, fade: STRIP_FADE, wander: Some(STRIP_STRAY) };
            edge.apply(&inside, &self.noise(layer.along[0].width as f32 * 2.0, index + 1), &mut cover);
        }
        let relief = layer.relief.map(|band| band.scaled(lowest, (high - lowest).max(1.0)));
        for band in [layer.height, relief].into_iter().flatten() {
            band.apply(self.heights(), wander(), &mut cover);
        }
        match layer.shore {
            Some(band) if layer.inland => band.apply(&self.shores_without_sea(), wander(), &mut cover),
            Some(band) => band.apply(self.shores(), wander(), &mut cover),
            None => {}
        }
        if let Some(mut band) = layer.slope.filter(|_| shows(&cover)) {
            // Level ground lies exactly on a sharp limit of 0, and would be only half covered.
            band.above = band.above.filter(|&above| above > 0.0 || band.fade > 0.0);
            band.apply(
                self.slopes.get_or_init(|| slope_degrees(self.craggy_gradients().clone())),
                wander(),
                &mut cover,
            );
        }
        if let Some(band) = layer.curvature.filter(|_| shows(&cover)) {
            band.apply(self.curvatures(), wander(), &mut cover);
        }
        if let Some(patches) = layer.noise.filter(|_| shows(&cover)) {
            patches.band().apply(&self.noise(patches.size, index + 1), wander(), &mut cover);
        }
        if let Some((map, channel)) = layer.channel.and_then(|channel| surface.channels.get(channel)) {
            let pixels = map.resample(square, pyramid);
            cover.iter_mut().zip(pixels).for_each(|(cover, pixel)| *cover *= pixel[*channel]);
        }
        cover
    }
}

impl Band {
    /// The same, measured from `zero` in lengths of `unit`.
    #[doc(hidden)]
    #[must_use]
    pub fn scaled(self, zero: f32, unit: f32) -> Self {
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
