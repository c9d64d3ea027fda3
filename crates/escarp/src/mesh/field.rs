//! The heights that a mesh is made of.

use escarp_tiles::{Area, Pyramid};
use glam::IVec2;
use rayon::prelude::*;

/// A copy of an area's samples. Places in it count from its north-west one.
pub(super) struct Field {
    pub area: Area,
    /// The south-east sample.
    pub last: IVec2,
    /// North row first. NaN marks a hole.
    heights: Vec<f32>,
    has_holes: bool,
}

impl Field {
    /// Level, until its blocks are [read](Self::read).
    pub fn new(area: Area) -> Self {
        let heights = vec![0.0; area.size().as_usizevec2().element_product()];
        Self { area, last: area.size().as_ivec2() - 1, heights, has_holes: false }
    }

    /// Copies a `block` of the area, which `pyramid` has at full detail.
    pub fn read(&mut self, pyramid: &Pyramid, block: Area) {
        let (width, size) = (self.area.size().x as usize, block.size().as_usizevec2());
        let corner = (block.first - self.area.first).as_usizevec2();
        let read_row = |(z, row): (usize, &mut [f32])| {
            let (heights, mut holes) = (&mut row[corner.x..][..size.x], vec![false; size.x]);
            let start = block.first.as_ivec2() + IVec2::new(0, z as i32);
            pyramid.read_heights(0, start, size.x, heights);
            pyramid.read_holes(0, start, size.x, &mut holes);
            heights.iter_mut().zip(&holes).filter(|(_, hole)| **hole).for_each(|(height, _)| *height = f32::NAN);
            holes.contains(&true)
        };
        let rows = self.heights[corner.y * width..].par_chunks_mut(width).take(size.y).enumerate();
        self.has_holes |= rows.map(read_row).reduce(|| false, |a, b| a | b);
    }

    pub fn samples(&self) -> usize {
        self.heights.len()
    }

    #[inline]
    pub fn contains(&self, at: IVec2) -> bool {
        at.x >= 0 && at.y >= 0 && at.x <= self.last.x && at.y <= self.last.y
    }

    #[inline]
    pub fn index(&self, at: IVec2) -> usize {
        at.y as usize * (self.last.x as usize + 1) + at.x as usize
    }

    #[inline]
    pub fn height(&self, at: IVec2) -> f32 {
        self.heights[self.index(at)]
    }

    /// From the sample `first` to the column `last`, both included.
    #[inline]
    pub fn run(&self, first: IVec2, last: i32) -> &[f32] {
        &self.heights[self.index(first)..=self.index(first.with_x(last))]
    }

    /// Whether any sample in a rectangle is a hole.
    #[inline]
    pub fn has_hole(&self, min: IVec2, max: IVec2) -> bool {
        self.has_holes && (min.y..=max.y).any(|z| self.run(min.with_y(z), max.x).iter().any(|height| height.is_nan()))
    }

    /// Whether a cell is in the area, with no hole at any corner.
    #[inline]
    pub fn is_ground(&self, cell: IVec2) -> bool {
        self.contains(cell) && self.contains(cell + 1) && !self.has_hole(cell, cell + 1)
    }

    /// Whether a sample of the area is a corner of any such cell.
    #[inline]
    pub fn touches_ground(&self, at: IVec2) -> bool {
        !self.has_holes || [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].iter().any(|&back| self.is_ground(at - back))
    }
}
