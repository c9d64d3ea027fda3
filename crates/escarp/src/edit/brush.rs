//! Where an edit applies, and how strongly.

use escarp_tiles::{Area, Layout};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::Error;

/// A circle, a rectangle or a rectangle with round corners, in the game's `(x, z)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brush {
    /// Its middle.
    pub centre: DVec2,
    /// Half the sides of the rectangle within which it has its full strength.
    pub half_size: DVec2,
    /// Metres by which that is grown, with round corners.
    pub radius: f64,
    /// Metres beyond that over which it eases to nothing.
    pub falloff: f64,
    /// From 0 to 1.
    pub strength: f32,
}

impl Brush {
    /// With a hard edge.
    pub fn circle(centre: DVec2, radius: f64) -> Self {
        Self { centre, half_size: DVec2::ZERO, radius, falloff: 0.0, strength: 1.0 }
    }

    /// Strongest in the middle, and easing to nothing at `radius`.
    pub fn soft(centre: DVec2, radius: f64) -> Self {
        Self { falloff: radius, ..Self::circle(centre, 0.0) }
    }

    /// With a hard edge, between two corners.
    pub fn rectangle(corner: DVec2, opposite: DVec2) -> Self {
        Self { half_size: (opposite - corner).abs() / 2.0, ..Self::circle(corner.midpoint(opposite), 0.0) }
    }

    /// Checks it, and finds the samples that it reaches, if it is in the terrain's own space.
    pub(super) fn area(&self, layout: &Layout) -> Result<Option<Area>, Error> {
        let lengths = [self.half_size.x, self.half_size.y, self.radius, self.falloff];
        let has_size = lengths.iter().all(|length| (0.0..f64::INFINITY).contains(length));
        if !(has_size && self.centre.is_finite() && (0.0..=1.0).contains(&self.strength)) {
            let mistake = "a brush needs a finite centre, finite sizes of 0 or more, and a strength from 0 to 1";
            return Err(Error::Value(mistake.into()));
        }
        let half = self.half_size + self.radius + self.falloff;
        Ok(layout.area(self.centre - half, self.centre + half))
    }

    pub(super) fn weight(&self, at: DVec2) -> f32 {
        let beyond = ((at - self.centre).abs() - self.half_size).max(DVec2::ZERO).length() - self.radius;
        self.strength * ease(beyond, self.falloff)
    }
}

/// 1 up to an edge, and 0 from `falloff` metres `beyond` it.
pub(super) fn ease(beyond: f64, falloff: f64) -> f32 {
    // The hair keeps in a sample that is exactly on a hard edge.
    let share = if beyond <= 1e-6 { 0.0 } else { (beyond / falloff).min(1.0) as f32 };
    1.0 - share * share * (3.0 - 2.0 * share)
}
