//! Builds every tile of a map from north to south, holding only a few rows of each level.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, UVec2};
use rayon::prelude::*;

use crate::error::{check_count, check_heights};
use crate::link::Linker;
use crate::{Area, Error, Grid, Layout, MAX_HEIGHT, Mark, Pyramid, TILE_CELLS, TILE_NODES, Tile, TileId, holes};

/// How many rows of one level's tiles have reached each stage.
#[derive(Clone, Copy, Default)]
struct Progress {
    /// They have their samples, bounds and errors.
    measured: u32,
    /// They have their spheres too, and have been handed out.
    linked: u32,
    dropped: u32,
}

/// Turns bands of heights into finished tiles, on all cores, in memory that grows only with the map's width.
pub struct Builder {
    pyramid: Pyramid,
    progress: Vec<Progress>,
    keeps_tiles: bool,
}

impl Builder {
    /// For a map of this `layout`.
    pub fn new(layout: Layout) -> Self {
        let progress = vec![Progress::default(); layout.root().level as usize];
        Self { pyramid: Pyramid::empty(layout), progress, keeps_tiles: false }
    }

    /// The rows of samples that the next band must hold, or `None` once the map is finished. Each band starts
    /// with the last row of the one before.
    pub fn next_rows(&self) -> Option<Range<u32>> {
        let (first, rows) = (self.progress[0].measured * TILE_CELLS, self.pyramid.size().y);
        (first + 1 < rows).then(|| first..(first + TILE_CELLS + 1).min(rows))
    }

    /// Takes the [next rows](Self::next_rows), and returns the tiles that are now finished: always after their
    /// children. Holes need a height too.
    pub fn push(&mut self, heights: &[f32], marks: Option<&[Mark]>) -> Result<Vec<(TileId, Arc<Tile>)>, Error> {
        let layout = *self.pyramid.layout();
        let size = UVec2::new(layout.size().x, self.next_rows().map_or(0, |rows| rows.len() as u32));
        check_count(size, heights.len())?;
        check_count(size, marks.map_or(heights.len(), <[Mark]>::len))?;
        let cut = |id: TileId| {
            let first = UVec2::new(id.area().first.x, 0);
            let area = Area { first, last: first + layout.samples(id) - 1 };
            let marks = marks.map(|marks| Grid::cut_from(marks, size.x, area));
            let mut tile = Tile::new(&layout, id, Grid::cut_from(heights, size.x, area), marks);
            check_heights(area.size(), &tile.heights.values)?;
            tile.bound(&layout, id, Area::of_size(tile.nodes.size));
            Ok((id, Arc::new(tile)))
        };
        let row = self.row(0, self.progress[0].measured).filter(|_| size.y > 0);
        for (id, tile) in row.map(cut).collect::<Result<Vec<_>, Error>>()? {
            self.pyramid.insert(id, tile, f64::NEG_INFINITY);
        }

        let mut finished = Vec::new();
        for level in 0..=layout.top().level {
            if self.can_measure(level) {
                self.measure(level);
            }
            while self.can_link(level) {
                finished.extend(self.link(level));
            }
        }
        if !self.keeps_tiles {
            (0..=layout.top().level).for_each(|level| self.drop_spent(level));
        }
        Ok(finished)
    }

    fn row(&self, level: u32, z: u32) -> impl IndexedParallelIterator<Item = TileId> + use<> {
        (0..self.pyramid.layout().tiles(level).x).into_par_iter().map(move |x| TileId { level, at: UVec2::new(x, z) })
    }

    /// Whether the first `rows` of a level, or all that it has, have reached a `stage`.
    fn has(&self, level: u32, rows: u32, stage: fn(Progress) -> u32) -> bool {
        let wanted = rows.min(self.pyramid.layout().tiles(level).y);
        self.progress.get(level as usize).is_none_or(|&progress| stage(progress) >= wanted)
    }

    fn can_measure(&self, level: u32) -> bool {
        let rows = self.progress[level as usize].measured + 1;
        !self.has(level, rows, |it| it.measured) && (level == 0 || self.has(level - 1, 2 * rows, |it| it.measured))
    }

    fn can_link(&self, level: u32) -> bool {
        let rows = self.progress[level as usize].linked + 1;
        !self.has(level, rows, |it| it.linked)
            && self.has(level, rows + 1, |it| it.measured)
            && (level == 0 || self.has(level - 1, 2 * rows + 1, |it| it.linked))
    }

    fn measure(&mut self, level: u32) {
        let row = self.row(level, self.progress[level as usize].measured);
        for (id, measured) in row.map(|id| (id, self.pyramid.measure(id, id.area()))).collect::<Vec<_>>() {
            measured.iter().for_each(|measured| self.pyramid.set_errors(measured));
            self.pyramid.lift(id, id.area());
            self.pyramid.summarise(id);
        }
        self.progress[level as usize].measured += 1;
    }

    fn link(&mut self, level: u32) -> Vec<(TileId, Arc<Tile>)> {
        let link = |id: TileId| {
            let first = id.at * TILE_NODES;
            let nodes = Area { first, last: first + self.pyramid.layout().nodes_in(id) - 1 };
            (id, self.pyramid.linked(&Linker::new(&self.pyramid, level + 1, nodes), id, nodes))
        };
        let linked: Vec<_> = self.row(level, self.progress[level as usize].linked).map(link).collect();
        self.progress[level as usize].linked += 1;
        let finish = |(id, nodes)| {
            self.pyramid.set_nodes(id, nodes);
            Some((id, self.pyramid.tile(id)?.clone()))
        };
        linked.into_iter().filter_map(finish).collect()
    }

    /// Drops the rows that neither the next row nor the level above will look at again.
    fn drop_spent(&mut self, level: u32) {
        loop {
            let Progress { dropped: z, linked, .. } = self.progress[level as usize];
            if z + 1 >= linked || !self.has(level + 1, z.div_ceil(2) + 1, |it| it.linked) {
                return;
            }
            for x in 0..self.pyramid.layout().tiles(level).x {
                self.pyramid.remove(TileId { level, at: UVec2::new(x, z) });
            }
            self.progress[level as usize].dropped += 1;
        }
    }
}

#[doc(hidden)]
impl Pyramid {
    /// Builds every tile, on all cores, from heights in metres, north row first. NaN marks a hole.
    pub fn new(size: UVec2, cell: DVec2, mut heights: Vec<f32>) -> Result<Self, Error> {
        let layout = Layout::new(size, cell)?;
        check_count(size, heights.len())?;
        if heights.par_chunks(4096).all(|run| run.iter().fold(true, |all, height| all & !height.is_nan())) {
            return Self::with_marks(layout, &heights, None);
        }
        if let Some(&wild) = heights.par_iter().find_first(|height| height.abs() > MAX_HEIGHT) {
            return Err(Error::Height(wild));
        }
        let is_hole: Vec<_> = heights.par_iter().map(|height| height.is_nan()).collect();
        holes::fill(size, &mut heights);
        if heights[0].is_nan() {
            return Err(Error::NoGround);
        }
        let mark = |&hole: &bool| Mark { hole, ..Mark::default() };
        Self::build(layout, |builder, band| {
            builder.push(&heights[band.clone()], Some(&is_hole[band].iter().map(mark).collect::<Vec<_>>()))
        })
    }

    /// As [`Self::new`], where holes have heights and are among the `marks`.
    pub fn with_marks(layout: Layout, heights: &[f32], marks: Option<&[Mark]>) -> Result<Self, Error> {
        check_count(layout.size(), heights.len())?;
        check_count(layout.size(), marks.map_or(heights.len(), <[Mark]>::len))?;
        Self::build(layout, |builder, band| builder.push(&heights[band.clone()], marks.map(|marks| &marks[band])))
    }

    /// Has `push` give the builder each range of samples in turn.
    fn build<T>(
        layout: Layout,
        push: impl Fn(&mut Builder, Range<usize>) -> Result<T, Error> + Sync,
    ) -> Result<Self, Error> {
        let (mut builder, width) = (Builder { keeps_tiles: true, ..Builder::new(layout) }, layout.size().x as usize);
        // On one of the pool's own threads, the many short parallel steps cost no sleeping and waking.
        rayon::scope(|_| {
            while let Some(rows) = builder.next_rows() {
                push(&mut builder, rows.start as usize * width..rows.end as usize * width)?;
            }
            Ok(())
        })?;
        builder.pyramid.is_whole = true;
        Ok(builder.pyramid)
    }
}
