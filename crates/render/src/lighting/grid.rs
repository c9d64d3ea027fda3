//! Rectangles of one level's samples, which occlusion and water depths are worked out on.

use escarp_material::Surface;
use escarp_tiles::{Area, Cover, Layout, Pyramid, TileId};
use escarp_water::Sample;
use glam::{IVec2, UVec2, Vec2};

/// A ring is this many levels coarser than the one inside it.
const LEVELS_A_RING: u32 = 2;
const RING_RATIO: i32 = 1 << LEVELS_A_RING;

/// Samples along the sides of a whole level.
pub(crate) fn samples(layout: &Layout, level: u32) -> UVec2 {
    ((layout.size() - 2) >> level.min(31)) + 2
}

/// Some of a level's samples, north row first. Past the map's edge, the edge repeats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub level: u32,
    pub origin: IVec2,
    pub size: IVec2,
}

impl Grid {
    pub fn len(self) -> usize {
        self.size.element_product() as usize
    }

    pub fn width(self) -> usize {
        self.size.x as usize
    }

    /// Metres between its samples.
    pub fn cell(self, layout: &Layout) -> Vec2 {
        (layout.cell() * f64::from(self.level).exp2()).as_vec2()
    }

    /// With `apron` more samples on every side.
    pub fn grown(self, apron: i32) -> Self {
        Self { origin: self.origin - apron, size: self.size + 2 * apron, ..self }
    }

    /// The next ring: the coarser samples that this grid's lie between.
    pub fn coarser(self) -> Self {
        let [first, last] = [self.origin, self.origin + self.size - 1].map(|at| at >> LEVELS_A_RING);
        Self { level: self.level + LEVELS_A_RING, origin: first, size: last - first + 2 }
    }

    /// Interpolates values of the [coarser](Self::coarser) grid bilinearly.
    pub fn enlarge(self, coarse: &[f32]) -> Vec<f32> {
        let (width, within) = (self.coarser().width(), self.origin & (RING_RATIO - 1));
        let shares: [f32; RING_RATIO as usize] = std::array::from_fn(|step| step as f32 / RING_RATIO as f32);
        let mut wide = Vec::with_capacity(coarse.len() * shares.len());
        for pair in coarse.chunks(width).flat_map(|row| row.windows(2)) {
            wide.extend(shares.map(|share| pair[0] + (pair[1] - pair[0]) * share));
        }
        let row = |z: usize| &wide[z * (width - 1) * shares.len() + within.x as usize..][..self.width()];
        let mut fine = Vec::with_capacity(self.len());
        for z in within.y as usize..(within.y + self.size.y) as usize {
            let (north, share) = (z / shares.len(), shares[z % shares.len()]);
            fine.extend(row(north).iter().zip(row(north + 1)).map(|(north, south)| north + (south - north) * share));
        }
        fine
    }

    /// The heights, with `in_holes` for the holes.
    pub fn heights(self, pyramid: &Pyramid, in_holes: f32) -> Vec<f32> {
        let mut heights = vec![0.0; self.len()];
        pyramid.read_heights(self.level, self.origin, self.width(), &mut heights);
        if has_holes(pyramid) {
            let mut holes = vec![false; heights.len()];
            pyramid.read_holes(self.level, self.origin, self.width(), &mut holes);
            heights.iter_mut().zip(holes).filter(|(_, hole)| *hole).for_each(|(height, _)| *height = in_holes);
        }
        heights
    }

    /// What light falls on: the ground, or the water over it. Holes cast no shadow.
    pub fn lit_surface(self, surface: &Surface) -> Vec<f32> {
        let mut heights = self.heights(&surface.pyramid, surface.relief[0]);
        if let Some(water) = surface.water_level {
            heights.iter_mut().for_each(|height| *height = if *height > water { *height } else { water });
        }
        for (height, inland) in heights.iter_mut().zip(self.waters(surface)).filter(|(_, it)| it.is_wet()) {
            *height = height.max(inland.level);
        }
        heights
    }

    /// The nearest lake or river to each sample, or nothing at all if none is near.
    pub fn waters(self, surface: &Surface) -> Vec<Sample> {
        surface.waters.read(self.level, self.origin, self.size).unwrap_or_default()
    }

    /// Whether any of its samples is in `area`. A small area falls between the samples of a coarse level.
    pub fn samples_any_of(self, layout: &Layout, area: Area) -> bool {
        let (own, spacing) = (self.area(layout), 1 << self.level.min(31));
        let (first, last) = (own.first.max(area.first), own.last.min(area.last));
        let edge = layout.size() - 1;
        let sampled = first.map(|at| at.next_multiple_of(spacing)).min(edge);
        sampled.cmple(last).all()
    }

    /// How many levels of detail its tiles lack, in all.
    pub fn missing_detail(self, pyramid: &Pyramid) -> u32 {
        if pyramid.is_whole() {
            return 0;
        }
        let layout = pyramid.layout();
        let missing = |tile: TileId| {
            let ancestors = std::iter::successors(Some(tile), |tile| Some(tile.parent()));
            ancestors.take_while(|&tile| tile.level < layout.top().level && pyramid.tile(tile).is_none()).count() as u32
        };
        layout.tiles_over(self.level.min(layout.top().level), self.area(layout)).map(missing).sum()
    }

    /// The full-resolution samples at its corners, or the nearest on the map.
    fn area(self, layout: &Layout) -> Area {
        let edge = (layout.size() - 1).as_u64vec2();
        let on_map = |at: IVec2| (at.max(IVec2::ZERO).as_u64vec2() << self.level.min(31)).min(edge).as_uvec2();
        Area { first: on_map(self.origin), last: on_map(self.origin + self.size - 1) }
    }
}

pub(crate) fn has_holes(pyramid: &Pyramid) -> bool {
    pyramid.bounds().cover >= Cover::Holed
}
