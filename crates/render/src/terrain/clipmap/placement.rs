//! Where a clipmap lies around the eye, which levels it holds, and which pages a box of ground reads.
//! `shaders/terrain/clipmap.wesl` is the other half.

use std::ops::RangeInclusive;

use escarp_quadtree::Aabb;
use escarp_tiles::Pyramid;
use glam::{DVec2, DVec3, IVec2, Vec2, Vec3Swizzles};

use crate::terrain::clipmap::shape::{Acuity, ClipmapShape, LOOK_AHEAD, MARGIN, PAGE, SLACK};

/// From far off the finest levels are not read, and their room goes to up to this many coarser ones.
const MOST_SKIPPED: u32 = 4;
/// They are held again from this share of the distance at which they are read, which leaves time to paint them.
const APPROACH: f32 = 0.7;
/// A level starts to blend into the next at this share of its reach: the root of 1 less `LEVEL_BLEND` in the shader.
const UNBLENDED: f32 = 0.935;
/// The wanted pages are found again once the eye has moved this many of a level's texels.
const DRIFT: f32 = 4.0;

/// A [`ClipmapShape`] around one eye.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub shape: ClipmapShape,
    /// In texels of level 0.
    pub eye: DVec2,
    pub texels_per_metre: DVec2,
    /// As [`ClipmapShape::finest_range`].
    pub finest_range: f32,
    /// No pixel reads a finer level, or a coarser one.
    pub least_level: u32,
    pub last_level: u32,
    /// From this level on, or else from the last, every page of the map is wanted. Once a frame's maps are
    /// finished, it is the finest level that has them all.
    pub whole_level: u32,
    /// For the layers' weights: the scale that takes squared distances to levels, and the last level.
    pub weight_scale: f32,
    pub last_weight_level: u32,
    /// Texels that are a whole number of windows, of the weights' too.
    lap: u32,
    /// Nothing is read from farther than this many metres.
    reach: f32,
    /// Metres down to the highest ground.
    altitude: f32,
    map_texels: DVec2,
}

impl Placement {
    /// Holding the finest levels that can be read from `eye`.
    pub fn new(pyramid: &Pyramid, shape: ClipmapShape, eye: DVec3, acuity: Acuity) -> Self {
        let (layout, texel) = (pyramid.layout(), shape.texel(pyramid.layout()));
        let finest_range = shape.finest_range(layout, acuity);
        let altitude = eye.y as f32 - pyramid.bounds().max;
        let aside = eye.xz().distance(eye.xz().clamp(DVec2::ZERO, layout.extent())) as f32;
        let nearest = Vec2::new(aside, altitude.max(0.0)).length();
        let finest_read = doublings(nearest * APPROACH / finest_range).max(acuity.least_level(texel));
        let last_level = finest_read.min(MOST_SKIPPED) + shape.levels - 1;
        Self {
            shape,
            eye: eye.xz() / texel,
            texels_per_metre: texel.recip(),
            finest_range,
            least_level: finest_read.min(last_level),
            last_level,
            whole_level: u32::MAX,
            weight_scale: 0.0,
            last_weight_level: 0,
            lap: shape.window,
            reach: f32::INFINITY,
            altitude: altitude.max(0.0),
            map_texels: layout.extent() / texel,
        }
    }

    /// The same, wanting all of the finest level that it holds and that has room for the whole map.
    pub(super) fn with_whole_map(self) -> Self {
        Self { whole_level: self.shape.levels - 1, ..self }
    }

    /// The same with another last level, which is at most one off.
    pub(super) fn ending_at(self, last_level: u32) -> Self {
        let least_level = self.least_level.max(last_level + 1 - self.shape.levels).min(last_level);
        Self { least_level, last_level, ..self }
    }

    /// Places the layers' weights, whose narrower window may change level sooner, and tells this one of them.
    pub(super) fn place_weights(&mut self, shape: ClipmapShape, finest_range: f32, reach: f32) -> Self {
        let finest_range = finest_range.min(self.finest_range);
        let last_level = (self.least_level.min(MOST_SKIPPED) + shape.levels - 1).max(self.least_level);
        let their_lap = shape.window << (self.finest_range / finest_range).log2().ceil() as u32;
        self.lap = (1..).map(|laps| laps * their_lap).find(|lap| lap % self.shape.window == 0).unwrap_or(their_lap);
        self.weight_scale = finest_range.powi(-2);
        self.last_weight_level = last_level;
        Self { shape, finest_range, last_level, whole_level: u32::MAX, reach, ..*self }
    }

    /// The level that serves ground `distance` metres away.
    #[inline]
    fn level_at(&self, distance: f32) -> u32 {
        doublings(distance / self.finest_range).max(self.least_level).min(self.last_level)
    }

    /// The coarsest level that ground within `distance` metres may read, if only to blend into it.
    #[inline]
    pub fn last_level_within(&self, distance: f32) -> u32 {
        self.level_at(distance * (SLACK / UNBLENDED))
    }

    /// The level that serves all ground from `nearest` to `farthest` metres away with no blending, if there is one.
    /// None finer than `least` is read.
    #[inline]
    pub fn sole_level(&self, nearest: f32, farthest: f32, least: u32) -> Option<u32> {
        let level = self.level_at(nearest / SLACK).max(least);
        (self.last_level_within(farthest) <= level).then_some(level)
    }

    /// The levels that the ground in `aabb` may read, if it reads none finer than `least`.
    #[inline]
    pub(super) fn levels(&self, aabb: &Aabb, least: u32) -> RangeInclusive<u32> {
        let least = least.min(self.last_level);
        self.level_at(aabb.nearest() / SLACK).max(least)..=self.last_level_within(aabb.farthest()).max(least)
    }

    /// The first and last pages of `level` under the ground from `min` to `max` metres from the eye.
    #[inline]
    pub(super) fn pages(&self, [min, max]: [Vec2; 2], level: u32) -> [IVec2; 2] {
        [(min, -MARGIN), (max, MARGIN)].map(|(corner, margin)| {
            let texel = (corner.as_dvec2() * self.texels_per_metre + self.eye).clamp(DVec2::ZERO, self.map_texels);
            ((texel.as_ivec2() >> level) + margin) >> PAGE.ilog2()
        })
    }

    /// How far over the ground, in metres, `level` is read.
    pub(super) fn radius(&self, level: u32) -> f32 {
        self.radius_within(self.reach_of(level))
    }

    /// How far its pages are wanted: a little farther, wherever the eye goes before it has [drifted](Self::has_drifted).
    pub(super) fn wanted_radius(&self, level: u32) -> f32 {
        self.radius_within(self.reach_of(level) + LOOK_AHEAD * self.texel_of(level))
    }

    /// Whether the eye has moved too far since `before` for the pages that were wanted then.
    pub(super) fn has_drifted(&self, before: &Self, level: u32) -> bool {
        let moved = ((self.eye - before.eye) / self.texels_per_metre).as_vec2().extend(self.altitude - before.altitude);
        self.reach_of(level) != before.reach_of(level) || moved.length() > DRIFT * self.texel_of(level)
    }

    fn reach_of(&self, level: u32) -> f32 {
        let is_whole = level >= self.last_level.min(self.whole_level);
        let own = if is_whole { f32::INFINITY } else { self.finest_range * (2 << level) as f32 };
        SLACK * own.min(self.reach)
    }

    /// Below 0 if `reach` does not come down to the ground.
    fn radius_within(&self, reach: f32) -> f32 {
        if reach > self.altitude { ((reach - self.altitude) * (reach + self.altitude)).sqrt() } else { -1.0 }
    }

    /// The shorter side of a texel, in metres.
    fn texel_of(&self, level: u32) -> f32 {
        (1 << level) as f32 / self.texels_per_metre.max_element() as f32
    }

    /// Metres over the ground from the eye to the nearest point that reads a page.
    pub(super) fn metres_to(&self, level: u32, page: IVec2) -> f32 {
        let (scale, half) = (f64::from(1 << level), f64::from(PAGE / 2));
        let texels = (page.as_dvec2() * f64::from(PAGE) + half - self.eye / scale).abs() - half - f64::from(MARGIN);
        (texels.max(DVec2::ZERO) * scale / self.texels_per_metre).length() as f32
    }

    /// The same in the page's own texels.
    pub(super) fn texels_to(&self, level: u32, page: IVec2) -> f32 {
        self.metres_to(level, page) / self.texel_of(level)
    }

    /// For patches that read no coarser level than `last`: the eye in windows of level 0, less the laps that come to
    /// whole windows in all of theirs, and would only cost precision.
    pub fn eye_in_windows(&self, last: u32) -> Vec2 {
        let lap = f64::from(self.lap) * f64::from(1 << last);
        (self.eye.rem_euclid(DVec2::splat(lap)) / f64::from(self.shape.window)).as_vec2()
    }

    /// The rest of `map_coordinates` in the shader, for patches that read no finer level than `least`.
    #[inline]
    pub fn limits(&self, least: u8) -> Vec2 {
        // The half keeps interpolation from rounding it down to a finer level.
        Vec2::new(self.finest_range.powi(-2), (1_i64 << (2 * least.min(31))) as f32 * 1.5)
    }
}

/// How many times 1 can double without passing `ratio`.
#[inline]
fn doublings(ratio: f32) -> u32 {
    (ratio as u32).max(1).ilog2()
}
