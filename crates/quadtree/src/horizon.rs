//! Occlusion by nearer ground, after Downs, Möller and Séquin, "Occlusion Horizons for Driving through Urban
//! Scenery" (2001).
//!
//! For each column of a [`Panorama`], the horizon holds a slope below which every ray from the eye has already met the
//! ground. It is right only if things come front to back, and the rays start above the ground and cannot slip under it.

use glam::{Vec2, Vec4};

use crate::panorama::{COLUMNS, Panorama, Sector};

/// Slot `n` holds the columns from `n - 1` to `n`. The first and the last hold all that lies beside the picture.
const SLOTS: usize = COLUMNS + 2;
const LANES: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);

#[derive(Clone)]
pub(crate) struct Horizon {
    /// With room to read four at a time from any slot.
    slopes: [f32; SLOTS + 3],
    pub panorama: Panorama,
}

impl Horizon {
    pub fn new(panorama: &Panorama) -> Self {
        let mut slopes = [f32::NEG_INFINITY; SLOTS + 3];
        if panorama.culls_sides {
            (slopes[0], slopes[SLOTS - 1]) = (f32::INFINITY, f32::INFINITY);
        }
        Self { slopes, panorama: *panorama }
    }

    /// Whether everything between two columns is hidden, up to the slope `top`.
    #[inline(always)]
    pub fn hides(&self, from: f32, to: f32, top: f32) -> bool {
        let (first, last) = (slot(from - self.panorama.slack.x), slot(to + self.panorama.slack.x));
        let top = Vec4::splat(top + self.panorama.slack.y * (1.0 + top * top));
        (first..last + 1).step_by(4).all(|slot| {
            let is_past = LANES.cmpgt(Vec4::splat((last - slot) as i32 as f32));
            (Vec4::from_slice(&self.slopes[slot..]).cmpgt(top) | is_past).all()
        })
    }

    /// Whether it hides the whole of a box.
    #[inline(always)]
    pub fn hides_all(&self, sector: &Sector) -> bool {
        self.hides(sector.from, sector.to, sector.top)
    }

    /// Makes it hide all that `other` does, too.
    pub fn include(&mut self, other: &Self) {
        for (slope, &other) in self.slopes.iter_mut().zip(&other.slopes) {
            *slope = if other > *slope { other } else { *slope };
        }
    }

    /// Records that the ground throughout `sector` is drawn.
    #[inline(always)]
    pub fn raise(&mut self, sector: &Sector) {
        let (first, end) = (slot(sector.from) + 1, slot(sector.to));
        for slope in &mut self.slopes[first..end.max(first)] {
            *slope = if sector.floor > *slope { sector.floor } else { *slope };
        }
    }

    /// From the slot `first` up to `end`, starting at `slope` and gaining `rise` in each.
    #[inline(always)]
    fn raise_slots(&mut self, first: usize, end: usize, slope: f32, rise: f32) {
        for slot in (first..end).step_by(4) {
            let is_within = LANES.cmplt(Vec4::splat((end - slot) as i32 as f32));
            let (held, line) = (Vec4::from_slice(&self.slopes[slot..]), (LANES + (slot - first) as i32 as f32) * rise);
            Vec4::select(is_within, held.max(line + slope), held).write_to_slice(&mut self.slopes[slot..]);
        }
    }
}

#[inline(always)]
fn slot(column: f32) -> usize {
    ((column + 1.0) as i32).clamp(0, SLOTS as i32 - 1) as usize
}

/// Raises a horizon to lines that lie on the ground. A line seldom ends where a column does, so this keeps the scrap
/// that it leaves of each end column, until others cover the rest.
pub(crate) struct Scraps([Scrap; SLOTS]);

/// The part of a column that is hidden up to `slope`.
#[derive(Clone, Copy)]
struct Scrap {
    from: f32,
    to: f32,
    slope: f32,
}

impl Scraps {
    pub fn new() -> Self {
        Self([Scrap { from: 0.0, to: 0.0, slope: f32::NEG_INFINITY }; SLOTS])
    }

    /// Adds a line, whose ends are columns and slopes.
    pub fn add_line(&mut self, horizon: &mut Horizon, left: Vec2, right: Vec2) {
        let (first, last, rise) = (slot(left.x), slot(right.x), (right.y - left.y) / (right.x - left.x));
        if first == last {
            return self.cover(horizon, first, Scrap { from: left.x, to: right.x, slope: left.y.min(right.y) });
        }
        let (from, to) = (first as f32, last as f32 - 1.0);
        let (after_first, before_last) = (left.y + rise * (from - left.x), right.y - rise * (right.x - to));
        self.cover(horizon, first, Scrap { from: left.x, to: from, slope: left.y.min(after_first) });
        horizon.raise_slots(first + 1, last, after_first + rise.min(0.0), rise);
        self.cover(horizon, last, Scrap { from: to, to: right.x, slope: right.y.min(before_last) });
    }

    fn cover(&mut self, horizon: &mut Horizon, slot: usize, scrap: Scrap) {
        let (held, hidden) = (&mut self.0[slot], &mut horizon.slopes[slot]);
        if !(1..=COLUMNS).contains(&slot) || scrap.slope <= *hidden {
            return;
        }
        // Two patches may round the vertex that they share differently.
        let gap = (scrap.from - held.to).max(held.from - scrap.to);
        let joined =
            Scrap { from: scrap.from.min(held.from), to: scrap.to.max(held.to), slope: scrap.slope.min(held.slope) };
        *held = if gap < horizon.panorama.slack.x / 16.0 && joined.slope > *hidden { joined } else { scrap };
        if held.from <= slot as f32 - 1.0 && held.to >= slot as f32 {
            (*hidden, *held) = (held.slope, scrap);
        }
    }
}
