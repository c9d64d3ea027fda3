//! Occlusion by nearer ground, after Downs, Möller and Séquin, "Occlusion Horizons for Driving through Urban
//! Scenery" (2001).
//!
//! For each compass bearing, the horizon holds a slope below which every ray from the eye has already met the
//! ground. Bearings are the world's rather than the screen's, so pitch and roll do not matter. It is right
//! only if boxes come front to back, and the rays start above the ground and cannot slip under it.

use std::ops::Range;

use glam::{DVec2, Vec2, Vec3Swizzles, Vec4};

use crate::{Aabb, Selection};

const BINS: usize = 1024;
/// A hair of a bin and of slope, given away for rounding here and in the rasteriser.
const BIN_SLACK: f32 = 0.02;
const SLOPE_SLACK: f32 = 1e-4;

#[derive(Clone)]
pub(crate) struct Horizon {
    slopes: [f32; BINS],
}

/// A box's footprint, as seen from the eye.
pub(crate) struct Sector {
    /// In bins. Where the sector spans due west, `to` is past [`BINS`].
    from: f32,
    to: f32,
    pub near: f32,
    pub far: f32,
}

impl Sector {
    /// `None` where the eye is over the box.
    pub fn of(aabb: &Aabb) -> Option<Self> {
        let (min, max) = (aabb.min.xz(), aabb.max.xz());
        let near = min.max(-max).max(Vec2::ZERO).length();
        if near == 0.0 {
            return None;
        }
        let (x, z) = (Vec4::new(min.x, max.x, min.x, max.x), Vec4::new(min.y, min.y, max.y, max.y));
        // Rises from 0 to 4 as the true bearing goes round from due west, and needs no arctangent.
        let turn = 1.0 - x / (x.abs() + z.abs());
        let northward = if max.x < 0.0 && max.y >= 0.0 { 6.0 } else { 2.0 };
        let bins = Vec4::select(z.cmplt(Vec4::ZERO), northward - turn, 2.0 + turn) * (BINS / 4) as f32;
        Some(Self { from: bins.min_element(), to: bins.max_element(), near, far: max.max(-min).length() })
    }

    fn touched(&self) -> [Range<usize>; 2] {
        wrap((self.from - BIN_SLACK + BINS as f32) as usize, (self.to + BIN_SLACK + BINS as f32) as usize + 1)
    }

    fn covered(&self) -> [Range<usize>; 2] {
        wrap((self.from + BIN_SLACK) as usize + 1, (self.to - BIN_SLACK) as usize)
    }
}

/// The bins from `from` up to `to`, split where they go round.
fn wrap(from: usize, to: usize) -> [Range<usize>; 2] {
    let (first, end) = (from % BINS, from % BINS + to.saturating_sub(from));
    [first..end.min(BINS), 0..end.saturating_sub(BINS)]
}

impl Horizon {
    pub fn new() -> Self {
        Self { slopes: [f32::NEG_INFINITY; BINS] }
    }

    /// Whether everything in `sector` up to `top` metres above the eye is hidden.
    pub fn hides(&self, sector: &Sector, top: f32) -> bool {
        let steepest = top / if top > 0.0 { sector.near } else { sector.far };
        sector.touched().into_iter().all(|bins| self.slopes[bins].iter().all(|&slope| slope > steepest))
    }

    /// Makes it hide all that `other` does, too.
    pub fn include(&mut self, other: &Self) {
        for (slope, &other) in self.slopes.iter_mut().zip(&other.slopes) {
            *slope = if other > *slope { other } else { *slope };
        }
    }

    /// Records that the ground throughout `sector` is drawn, and is at least `floor` metres above the eye.
    pub fn raise(&mut self, sector: &Sector, floor: f32) {
        let blocked = floor / if floor > 0.0 { sector.far } else { sector.near } - SLOPE_SLACK;
        for bins in sector.covered() {
            for slope in &mut self.slopes[bins] {
                *slope = if blocked > *slope { blocked } else { *slope };
            }
        }
    }
}

/// Whether the whole near plane is over the map and above the ground, as drawn with errors of up to `tolerance`
/// radians. Otherwise rays may start underground, and see out through the back of the surface.
pub(crate) fn starts_above_ground(
    selection @ Selection { pyramid, view, now, .. }: &Selection,
    tolerance: f32,
) -> bool {
    let Some(near) = view.near().filter(|_| !selection.is_casters()) else { return false };
    let reach = f64::from(near * view.half_extent().extend(1.0).length());
    let (min, max) = (view.eye.xz() - reach, view.eye.xz() + reach);
    let on_map = min.cmpgt(DVec2::ZERO).all() && max.cmplt(pyramid.extent()).all();
    let tolerance = f64::from(tolerance);
    on_map && tolerance < 1.0 && {
        let clearance = reach * (1.0 + tolerance) / (1.0 - tolerance);
        // Where tiles are missing, the mesh keeps only to the bounds of those that are there.
        let shown = pyramid.layout().area(min, max).map_or(u32::MAX, |area| pyramid.finest_shown(area, *now));
        pyramid.is_below(min, max, (view.eye.y - clearance) as f32, shown)
    }
}
