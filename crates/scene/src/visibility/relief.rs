//! The terrain as a bake sees it: the bounds of the ground in small squares.

use escarp_tiles::{Area, Bounds, Cover, Grid, NODE_CELLS, NodeId, Pyramid, Summary};
use glam::{DVec2, UVec2};
use rayon::prelude::*;

use super::Lattice;

/// Squares along a cube's side.
pub(super) const SQUARES: u32 = 8;
/// Holes are drawn from maps that blur with distance, so they count as this many squares wider.
const HOLE_MARGIN: u32 = 3;

/// Everything about a terrain that a bake depends on.
pub(super) struct Relief {
    /// Off the map, the least height is infinite and so is the greatest depth.
    pub squares: Grid<Bounds>,
}

impl Relief {
    pub fn new(pyramid: &Pyramid, lattice: &Lattice) -> Self {
        let (size, node_cells) = (lattice.columns * SQUARES, f64::from(NODE_CELLS << lattice.level));
        let nodes_in_square = lattice.side / f64::from(SQUARES) / (pyramid.cell() * node_cells);
        let nodes = ((pyramid.size() - 1).as_dvec2() / node_cells).ceil();
        let square = |index: u32| {
            let at = UVec2::new(index % size.x, index / size.x).as_dvec2();
            let (first, end) = ((at * nodes_in_square).floor(), ((at + 1.0) * nodes_in_square).ceil().min(nodes));
            let under = Area { first: first.as_uvec2(), last: (end - DVec2::ONE).as_uvec2() };
            let each = under.iter().map(|at| bounds(pyramid, NodeId { level: lattice.level, at }));
            each.reduce(Bounds::union).unwrap_or(Summary::OFF_MAP.bounds)
        };
        let values: Vec<_> = (0..size.element_product()).into_par_iter().with_min_len(1024).map(square).collect();
        Self { squares: Grid { size, values: values.into() } }
    }

    /// The lowest ground in each block of `side` squares.
    pub fn floors(&self, side: u32) -> Grid<f32> {
        pooled(&self.squares, side, side, f32::INFINITY, |least, bounds| least.min(bounds.min))
    }

    /// The highest ground in each block of `side` squares.
    pub fn ceilings(&self, side: u32) -> Grid<f32> {
        pooled(&self.squares, side, side, f32::NEG_INFINITY, |most, bounds| most.max(bounds.max))
    }

    /// The lowest ground in the block of `side` squares that starts at each square: the ground, shrunk.
    pub fn shrunk(&self, side: u32) -> Grid<f32> {
        pooled(&self.squares, side, 1, f32::INFINITY, |least, bounds| least.min(bounds.min))
    }

    /// Runs of columns with holes in or near them.
    pub fn holes(&self) -> Vec<Area> {
        let (size, mut runs) = (self.squares.size, Vec::<Area>::new());
        let is_holed = |bounds: &Bounds| matches!(bounds.cover, Cover::Holed | Cover::Empty);
        if !self.squares.values.iter().any(is_holed) {
            return runs;
        }
        for at in Area::of_size(size / SQUARES).iter() {
            let near = Area { first: at * SQUARES, last: (at + 1) * SQUARES - 1 }.grown(HOLE_MARGIN, size);
            match runs.last_mut() {
                _ if !near.iter().any(|at| is_holed(&self.squares[at])) => {}
                Some(run) if run.last + UVec2::X == at => run.last = at,
                _ => runs.push(Area { first: at, last: at }),
            }
        }
        runs
    }
}

/// The bounds of a node, or else of its finest ancestor that is resident.
fn bounds(pyramid: &Pyramid, id: NodeId) -> Bounds {
    let held_above = |up: u32| {
        let at = id.at >> up;
        let parent = pyramid.node(NodeId { level: id.level + up + 1, at: at / 2 })?;
        Some(parent.quadrants[(at.x % 2 + at.y % 2 * 2) as usize])
    };
    (0..pyramid.root().level - id.level).find_map(held_above).unwrap_or_else(|| pyramid.bounds())
}

/// Folds each block of `side` values, for blocks that start every `stride`.
pub(super) fn pooled<T: Copy>(
    grid: &Grid<T>,
    side: u32,
    stride: u32,
    none: f32,
    fold: impl Fn(f32, T) -> f32,
) -> Grid<f32> {
    Grid::from_fn(grid.size.map(|length| length.div_ceil(stride)), |at| {
        let (first, end) = (at * stride, (at * stride + side).min(grid.size));
        let rows = (first.y..end.y).map(|z| &grid.row(z)[first.x as usize..end.x as usize]);
        rows.flatten().copied().fold(none, &fold)
    })
}
