//! Tiles from the generator, and tiles made taller.

use escarp_heightmap::{Landscape, Roughness};
use escarp_stream::{Supply, packed_height};
use escarp_tiles::{Grid, Layout, SourceError, Tile, TileId, TileSource, Window};
use glam::{DVec2, UVec2};

use crate::{Error, World};

/// The landscape of a world that has no heightmap.
pub(crate) fn landscape(world: &World) -> Result<Landscape, Error> {
    let section = world.landscape.unwrap_or_default();
    let generate = if section.island { Landscape::island } else { Landscape::new };
    Ok(generate(section.seed, [section.size; 2], section.cell_size)?)
}

pub(super) struct Generated {
    landscape: Landscape,
    /// For each level from 1.
    levels: Vec<Roughness>,
}

impl Generated {
    pub fn new(landscape: Landscape) -> Self {
        let coarsest = UVec2::from(landscape.size()).max_element().ilog2().max(2);
        Self { levels: (1..=coarsest).map(|level| landscape.roughness(level)).collect(), landscape }
    }
}

impl TileSource for Generated {
    fn size(&self) -> UVec2 {
        self.landscape.size().into()
    }

    fn cell(&self) -> DVec2 {
        DVec2::splat(self.landscape.cell())
    }

    fn heights(&self, window: Window, out: &mut [f32]) -> Result<(), SourceError> {
        self.landscape.window(window.origin.into(), window.size.into(), window.stride, out);
        Ok(())
    }

    fn height_range(&self) -> [f32; 2] {
        self.landscape.height_range()
    }

    fn steepest(&self) -> f32 {
        self.levels[1].steepest
    }

    fn error(&self, level: u32) -> f32 {
        self.levels[level as usize - 1].error
    }

    fn usual_error(&self, level: u32) -> f32 {
        self.levels[level as usize - 1].usual_error
    }
}

/// Multiplies every height.
pub(super) struct Exaggerated<S> {
    pub inner: S,
    pub factor: f32,
}

impl<S: TileSource> TileSource for Exaggerated<S> {
    fn size(&self) -> UVec2 {
        self.inner.size()
    }

    fn cell(&self) -> DVec2 {
        self.inner.cell()
    }

    fn heights(&self, window: Window, out: &mut [f32]) -> Result<(), SourceError> {
        self.inner.heights(window, out)?;
        out.iter_mut().for_each(|height| *height *= self.factor);
        Ok(())
    }

    fn height_range(&self) -> [f32; 2] {
        self.inner.height_range().map(|height| height * self.factor)
    }

    fn steepest(&self) -> f32 {
        self.inner.steepest() * self.factor
    }

    fn error(&self, level: u32) -> f32 {
        self.inner.error(level) * self.factor
    }

    fn usual_error(&self, level: u32) -> f32 {
        self.inner.usual_error(level) * self.factor
    }
}

impl Supply for Exaggerated<escarp_stream::Pack> {
    fn layout(&self) -> Layout {
        self.inner.layout()
    }

    fn load(&self, id: TileId, parent: Option<&Tile>) -> Result<Tile, escarp_stream::Error> {
        if self.factor == 1.0 {
            return self.inner.load(id, parent);
        }
        // A tile is stored as its difference from its parent's stored heights.
        let stored = |tile: &Tile| Grid::from_fn(tile.heights.size, |at| packed_height(tile.heights[at] / self.factor));
        let parent = parent.map(|parent| Tile { heights: stored(parent), ..parent.clone() });
        Ok(self.inner.load(id, parent.as_ref())?.exaggerated(id, self.factor))
    }

    fn concurrency(&self) -> usize {
        self.inner.concurrency()
    }
}
