//! A grid of samples with a place and a size.

use glam::DVec2;

use super::Placement;

/// The probes along each side of a rectangle. Projections bend gently, so that these miss nothing that matters.
const PROBES: usize = 33;

/// A north-up grid. Each sample stands for the cell of ground around it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lattice {
    pub placement: Placement,
    pub size: [usize; 2],
}

impl Lattice {
    pub fn samples(&self) -> f64 {
        self.bounds().area()
    }

    /// The outer edges of its cells, in columns and rows.
    pub fn bounds(&self) -> Bounds {
        Bounds { min: DVec2::splat(-0.5), max: DVec2::from(self.size.map(|side| side as f64)) - 0.5 }
    }

    /// The coordinates of its middle.
    pub fn middle(&self) -> [f64; 2] {
        self.placement.locate(self.bounds().middle().into())
    }
}

/// A rectangle of columns and rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub min: DVec2,
    pub max: DVec2,
}

impl Bounds {
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        Some(Self { min: self.min.max(other.min), max: self.max.min(other.max) })
            .filter(|it| it.min.cmplt(it.max).all())
    }

    pub fn grown(self, margin: DVec2) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn contains(self, point: DVec2) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    pub fn size(self) -> DVec2 {
        self.max - self.min
    }

    pub fn area(self) -> f64 {
        self.size().element_product()
    }

    pub fn middle(self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    /// Points spread evenly over it, edges included.
    pub fn probes(self) -> impl Iterator<Item = DVec2> {
        let share = |index| DVec2::new((index % PROBES) as f64, (index / PROBES) as f64) / (PROBES - 1) as f64;
        (0..PROBES * PROBES).map(move |index| self.min + self.size() * share(index))
    }
}
