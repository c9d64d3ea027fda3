//! How far each texel is above the sea, or the lake or river beside it.

use escarp_water::Sample;
use glam::IVec2;

use crate::{Painter, Square, Surface};

/// A dry world's ground counts as this many metres above the water.
const FAR_INLAND: f32 = 1e9;
/// A texel of several cells counts as higher by this share of its width, or it would all be beach for one wet corner.
const COARSE_RISE: f32 = 0.5;

impl Painter<'_> {
    /// What the `shore` rule measures, in metres. It is negative in every texel, of a cell or less, that has a corner in a
    /// lake or a river.
    pub(crate) fn shores(&self) -> &[f32] {
        self.shores.get_or_init(|| {
            let sea = self.surface.water_level.unwrap_or(-FAR_INLAND);
            let mut shores: Vec<_> = self.heights().iter().map(|height| height - sea).collect();
            for (shore, inland) in shores.iter_mut().zip(self.square.inland_shores(self.surface).unwrap_or_default()) {
                *shore = shore.min(inland);
            }
            shores
        })
    }

    /// The same, as if there were no sea.
    pub(crate) fn shores_without_sea(&self) -> Vec<f32> {
        self.square.inland_shores(self.surface).unwrap_or_else(|| vec![FAR_INLAND; self.square.area()])
    }
}

impl Square {
    /// The least at each texel's corners. `None` with no lake or river near.
    fn inland_shores(self, surface: &Surface) -> Option<Vec<f32>> {
        let (level, shift) = (self.level.max(0), (-self.level).max(0));
        let cells = Self { level, origin: self.origin >> shift, side: (self.side >> shift) + 2 };
        let waters = surface.waters.read(level as u32, cells.origin, IVec2::splat(cells.side as i32 + 1))?;
        let heights = cells.corner_heights(&surface.pyramid);

        // The water's edge lies within a cell, so what it follows from is interpolated, and not the result.
        let shore = |corner: IVec2| {
            let cell = (corner >> shift) - cells.origin;
            let share = (corner & ((1 << shift) - 1)).as_vec2() / (1 << shift) as f32;
            let (mut height, mut water) = (0.0, Sample { level: 0.0, aside: 0.0, ..Sample::default() });
            for step in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
                let weight = (1.0 - (share - step.as_vec2()).abs()).element_product();
                let index = (cell + step).dot(IVec2::new(1, cells.side as i32 + 1)) as usize;
                if weight > 0.0 {
                    height += heights[index] * weight;
                    water.level += waters[index].level * weight;
                    water.aside += waters[index].aside * weight;
                }
            }
            surface.waters.shore(height, water)
        };
        let corners: Vec<_> = Self { side: self.side + 1, ..self }.texels().map(shore).collect();
        let cell = surface.pyramid.cell();
        let rise = COARSE_RISE * (self.texel(cell) - cell).max_element().max(0.0) as f32;
        Some(self.per_cell(&corners, |[a, b, c, d]| a.min(b).min(c.min(d)) + rise))
    }
}
