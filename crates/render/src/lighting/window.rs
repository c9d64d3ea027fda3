//! Which of a level's samples a cascade holds.

use escarp_tiles::Layout;
use glam::{DVec2, UVec2};

use crate::lighting::grid::samples;

/// Texels along the side of a page. Windows move by whole pages.
pub(crate) const PAGE: u32 = 64;

/// Some of a level's samples. It starts at the corner of a page, and never reaches past the level's last sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CascadeWindow {
    pub level: u32,
    pub origin: UVec2,
    pub size: UVec2,
}

impl CascadeWindow {
    /// Up to `side` samples a side, with the point `middle` in the middle as nearly as the map's edges allow.
    pub fn around(layout: &Layout, level: u32, side: u32, middle: DVec2) -> Self {
        let origin = (Self::ideal_origin(layout, level, side, middle) / f64::from(PAGE)).round().as_uvec2() * PAGE;
        Self { level, origin, size: (samples(layout, level) - origin).min(UVec2::splat(side)) }
    }

    /// Where the origin would be if it could be any sample.
    fn ideal_origin(layout: &Layout, level: u32, side: u32, middle: DVec2) -> DVec2 {
        let farthest = samples(layout, level).map(|count| count.saturating_sub(side).next_multiple_of(PAGE));
        let origin = middle / layout.cell() / f64::from(level).exp2() - f64::from(side / 2);
        origin.max(DVec2::ZERO).min(farthest.as_dvec2())
    }

    /// How many samples it is from where a window of `side` samples around `middle` would ideally be.
    pub fn drift(self, layout: &Layout, side: u32, middle: DVec2) -> f64 {
        (self.origin.as_dvec2() - Self::ideal_origin(layout, self.level, side, middle)).abs().max_element()
    }

    /// Whether it holds all the map's samples within `reach` of the one nearest to `middle`.
    pub fn covers(self, layout: &Layout, middle: DVec2, reach: f64) -> bool {
        let end = samples(layout, self.level).as_dvec2();
        let middle = middle.clamp(DVec2::ZERO, layout.extent()) / layout.cell() / f64::from(self.level).exp2();
        let (first, last) = ((middle - reach).max(DVec2::ZERO), (middle + reach).min(end));
        self.origin.as_dvec2().cmple(first).all() && (self.origin + self.size).as_dvec2().cmpge(last).all()
    }

    /// The samples that both hold, unless that is less than a cell.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let origin = self.origin.max(other.origin);
        let size = (self.origin + self.size).min(other.origin + other.size).saturating_sub(origin);
        (size.min_element() > 1).then_some(Self { origin, size, ..self })
    }

    /// The page that belongs at `slot` in a toroidal texture that is `across` pages wide, if the window has one there.
    pub fn page_at(self, slot: UVec2, across: u32) -> Option<UVec2> {
        let first = self.origin / PAGE;
        let within = (slot + across - first % across) % across;
        (within * PAGE).cmplt(self.size).all().then_some(first + within)
    }
}
