//! Tiles made on demand, whose finer levels are known only by what their source declares.

use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2, Vec2};

use crate::link::half_side;
use crate::measure::{Errors, level_errors};
use crate::{
    Area, Bounds, Diamond, Error, Grid, Layout, MAX_HEIGHT, NODE_CELLS, Node, Radii, Side, Summary, TILE_CELLS,
    TILE_NODES, Tile, TileId,
};

/// Why a [`TileSource`] could not supply heights.
pub type SourceError = Box<dyn std::error::Error + Send + Sync>;

/// Evenly spaced samples of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// The column and row of the first.
    pub origin: UVec2,
    /// Columns and rows of the map from each to the next.
    pub stride: u32,
    /// How many there are along its sides.
    pub size: UVec2,
    /// The map's last column and row, which stand for any beyond them.
    pub edge: UVec2,
}

impl Window {
    /// The column and row of each sample, north row first.
    pub fn samples(self) -> impl Iterator<Item = UVec2> {
        Area::of_size(self.size).iter().map(move |at| (self.origin + at * self.stride).min(self.edge))
    }
}

/// Heights that a game makes or fetches itself, a tile at a time, on background threads.
///
/// Coarse tiles are drawn before fine ones exist, so a source declares what the fine ones may hold. The pixel error
/// is kept as long as the declarations are true, and the tighter they are, the fewer triangles that takes.
pub trait TileSource: Send + Sync {
    /// Samples from west to east and from north to south.
    fn size(&self) -> UVec2;

    /// Metres between columns, and between rows.
    fn cell(&self) -> DVec2;

    /// Fills `out` with the heights of [`Window::samples`], in metres. A sample must have the same height in every
    /// window. A window that fails is asked for again later.
    fn heights(&self, window: Window, out: &mut [f32]) -> Result<(), SourceError>;

    /// No sample is lower than the first, or higher than the second.
    fn height_range(&self) -> [f32; 2];

    /// No two samples that are four or more cells apart differ in height by more than this times their distance.
    fn steepest(&self) -> f32;

    /// The most, in metres, that the ground strays from any triangle whose corners lie on it, and within one square
    /// of `2^level` cells. The default follows from the slope alone, and is far too cautious for smooth ground.
    fn error(&self, level: u32) -> f32 {
        self.steepest() * self.cell().length() as f32 * (1 << level) as f32 / 2.0
    }

    /// The error that detail is planned for. Less than [`Self::error`] saves triangles by its square, and gives up the
    /// pixel error wherever the ground is rougher than this. Nothing else depends on it.
    fn usual_error(&self, level: u32) -> f32 {
        self.error(level)
    }
}

/// Makes tiles from a [`TileSource`].
pub struct Declared {
    source: Box<dyn TileSource>,
    layout: Layout,
    range: [f32; 2],
    steepest: f32,
    /// For each level: the most that it strays.
    margins: Vec<f32>,
    /// For each level of nodes: its usual error, and spheres that are large enough for any of its centres.
    levels: Vec<(f32, Radii)>,
}

impl Declared {
    /// Checks that the declarations are ordinary numbers.
    pub fn new(source: Box<dyn TileSource>) -> Result<Self, Error> {
        let layout = Layout::new(source.size(), source.cell())?;
        let (range @ [low, high], steepest) = (source.height_range(), source.steepest());
        need(-MAX_HEIGHT <= low && low <= high && high <= MAX_HEIGHT, "its range of heights makes no sense")?;
        need(steepest >= 0.0, "its steepest slope is negative or NaN")?;
        let mut declared =
            Self { source, layout, range, steepest, margins: vec![0.0], levels: vec![(0.0, Radii::ZERO)] };
        for level in 1..=layout.root().level {
            let (margin, error) = (declared.source.error(level), declared.source.usual_error(level));
            need(margin >= 0.0 && error >= 0.0, "an error is negative or NaN")?;
            declared.margins.push(margin.min(high - low));
            let (error, half) = (error.min(high - low), half_side(&layout, level));
            let edge = (declared.edge(level, error, 0.0).radii, declared.farthest(half.max_element()));
            declared.levels.push((error, Radii::holding(error, declared.farthest(half.length()), [edge])));
        }
        Ok(declared)
    }

    /// How the map divides into tiles.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Makes a tile. Heights that break what was declared, or differ from the `parent`'s, would tear the mesh, and
    /// are an error.
    pub fn tile(&self, id: TileId, parent: Option<&Tile>) -> Result<Tile, SourceError> {
        let size = self.layout.samples(id);
        let mut heights = Grid::filled(size, f32::NAN);
        let window = Window { origin: id.area().first, stride: 1 << id.level, size, edge: self.layout.size() - 1 };
        self.source.heights(window, Arc::make_mut(&mut heights.values))?;
        self.check(id, &heights, parent)?;

        let (mut tile, errors) = (Tile::new(&self.layout, id, heights.clone(), None), level_errors(&heights, 1));
        tile.bound(&self.layout, id, Area::of_size(errors.size));
        tile.nodes = Grid::from_fn(errors.size, |at| self.node(id, &tile, at, &errors));
        let (error, reach) = self.levels[id.level as usize];
        for (at, node) in Area::of_size(errors.size).iter().zip(&*tile.nodes.values).filter(|_| id.level > 0) {
            let finer = &mut tile.finer[TileId { level: 0, at: at / (TILE_NODES / 2) }.quadrant()];
            *finer = Summary { bounds: finer.bounds.union(node.bounds()), error, reach };
        }
        Ok(tile)
    }

    fn check(&self, id: TileId, heights: &Grid<f32>, parent: Option<&Tile>) -> Result<(), Error> {
        let [low, high] = self.range;
        let is_within = heights.values.iter().fold(true, |all, &height| all & (low <= height) & (height <= high));
        need(is_within, "a height is NaN, or outside the range that it declares")?;
        // Spheres are centred on every fourth sample, so those are the ones that must keep to the slope.
        let centres = Area::of_size((heights.size + 3) / 4).iter().map(|at| at * 4);
        for step in [IVec2::X, IVec2::Y, IVec2::ONE, IVec2::new(1, -1)].map(|step| step * 4) {
            let run = (step.as_dvec2() * self.layout.cell()).length() as f32 * (1 << id.level) as f32;
            let rise = |at: UVec2| heights.get(at.wrapping_add_signed(step)).map_or(0.0, |next| next - heights[at]);
            need(
                centres.clone().all(|at| rise(at).abs() <= run * self.steepest),
                "the ground is steeper than it declares",
            )?;
        }
        let Some(parent) = parent else { return Ok(()) };
        let mut shared = Area::of_size((heights.size + 1) / 2).iter().map(|at| at * 2);
        let agrees = shared.all(|at| heights[at] == parent.heights[id.at % 2 * (TILE_CELLS / 2) + at / 2]);
        need(agrees, "a sample has different heights in two windows")
    }

    /// The farthest apart that two samples can be, if they are `apart` metres over the ground.
    fn farthest(&self, apart: f32) -> f32 {
        Vec2::new(apart, (apart * self.steepest).min(self.range[1] - self.range[0])).length()
    }

    fn edge(&self, level: u32, error: f32, height: f32) -> Diamond {
        let half = half_side(&self.layout, level);
        let child = (level > 1).then(|| (self.levels[level as usize - 1].1, self.farthest(half.length() / 2.0)));
        Diamond { error, height, radii: Radii::holding(error, self.farthest(half.max_element()), child) }
    }

    /// Spheres are centred on the ground, where both tiles that share an edge have a sample.
    fn node(&self, id: TileId, tile: &Tile, at: UVec2, errors: &Grid<Errors>) -> Node {
        let (level, half) = (id.level + 1, half_side(&self.layout, id.level + 1));
        let [(own_error, _), (most, _)] = [id.level, level].map(|level| self.levels[level as usize]);
        let (middle, bound) = ((at * 2 + 1) * NODE_CELLS, |measured: f32| most.min(measured + own_error));
        let edges = Side::ALL.map(|side| {
            // The neighbour's half can be measured only within the tile.
            let neighbour = errors.get(at.wrapping_add_signed(side.outward()));
            let both = neighbour.map(|it| it.edges[side.opposite() as usize].max(errors[at].edges[side as usize]));
            let midpoint = middle.wrapping_add_signed(side.outward() * NODE_CELLS as i32);
            self.edge(level, both.map_or(most, bound), tile.heights.clamped(midpoint))
        });
        let (error, height) = (bound(errors[at].centre), tile.heights.clamped(middle));
        let dependants = edges.map(|edge| (edge.radii, self.farthest(half.max_element())));
        let centre = Diamond { error, height, radii: Radii::holding(error, self.farthest(half.length()), dependants) };
        let widened = |bounds: Bounds| Bounds {
            min: (bounds.min - self.margins[id.level as usize]).max(self.range[0]),
            max: (bounds.max + self.margins[id.level as usize]).min(self.range[1]),
            ..bounds
        };
        Node { quadrants: tile.nodes[at].quadrants.map(widened), centre, edges }
    }
}

fn need(holds: bool, otherwise: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Source(otherwise)) }
}
