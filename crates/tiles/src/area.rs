//! Rectangles of a lattice.

use glam::UVec2;

/// A rectangle of samples, with both corners included. Unless stated, they are counted at full resolution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Area {
    /// The north-west one.
    pub first: UVec2,
    /// The south-east one.
    pub last: UVec2,
}

#[doc(hidden)]
impl Area {
    /// From the origin, with `size` along its sides.
    pub fn of_size(size: UVec2) -> Self {
        Self { first: UVec2::ZERO, last: size - 1 }
    }

    /// How many there are along its sides.
    pub fn size(self) -> UVec2 {
        self.last - self.first + 1
    }

    /// Whether `at` is among them.
    #[inline]
    pub fn contains(self, at: UVec2) -> bool {
        at.cmpge(self.first).all() && at.cmple(self.last).all()
    }

    /// What both hold, if anything.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let (first, last) = (self.first.max(other.first), self.last.min(other.last));
        first.cmple(last).all().then_some(Self { first, last })
    }

    /// With `margin` more on every side, as far as a lattice of `size` goes.
    #[must_use]
    pub fn grown(self, margin: u32, size: UVec2) -> Self {
        let margin = UVec2::splat(margin);
        Self { first: self.first.saturating_sub(margin), last: self.last.saturating_add(margin).min(size - 1) }
    }

    /// Each of them, north row first.
    pub fn iter(self) -> impl Iterator<Item = UVec2> + Clone {
        (self.first.y..=self.last.y).flat_map(move |z| (self.first.x..=self.last.x).map(move |x| UVec2::new(x, z)))
    }

    /// Among `count` squares of `side` cells, those with any of these samples in them or on their edge.
    pub(crate) fn touching(self, side: u32, count: UVec2) -> Self {
        let [first, last] = [self.first.saturating_sub(UVec2::ONE), self.last].map(|at| (at / side).min(count - 1));
        Self { first, last }
    }
}
