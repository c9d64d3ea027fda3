//! The ground along a path.

use glam::DVec2;
use serde::{Deserialize, Serialize};

/// The ground along a path, or around one point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Strip {
    /// Each is `[x, z]`, in metres from the map's corner.
    pub points: Vec<DVec2>,
    /// In metres. Its ends are round.
    pub width: f64,
}

/// One straight part of a [`Strip`].
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    from: DVec2,
    along: DVec2,
    radius: f64,
}

#[doc(hidden)]
impl Strip {
    /// What [`Self::is_valid`] asks.
    pub const NEEDS: &'static str = "each need from 1 to 10000 points, and a width from 0.1 to 1e8 metres";

    /// Whether its numbers make sense.
    pub fn is_valid(&self) -> bool {
        let is_place = |at: &DVec2| at.abs().cmple(DVec2::splat(1e12)).all();
        (1..=10_000).contains(&self.points.len())
            && self.points.iter().all(is_place)
            && (0.1..=1e8).contains(&self.width)
    }

    /// Those that may come within twice their half width of the rectangle from `min` to `max`.
    pub fn stretches(&self, min: DVec2, max: DVec2) -> impl Iterator<Item = Stretch> {
        let (width, ends) = (self.width, self.points.iter().skip(usize::from(self.points.len() > 1)));
        let is_near = move |&(from, to): &(&DVec2, &DVec2)| {
            from.min(*to).cmplt(max + width).all() && from.max(*to).cmpgt(min - width).all()
        };
        let stretch = move |(&from, &to)| Stretch { from, along: to - from, radius: width / 2.0 };
        self.points.iter().zip(ends).filter(is_near).map(stretch)
    }
}

impl Stretch {
    /// How far `at` is from its middle line, where its edge is 1.
    #[inline]
    pub fn aside(&self, at: DVec2) -> f64 {
        let share = ((at - self.from).dot(self.along) / self.along.length_squared().max(1e-12)).clamp(0.0, 1.0);
        at.distance(self.from + self.along * share) / self.radius
    }
}
