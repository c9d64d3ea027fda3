//! Builds the quadtree's nodes from the finest level up.

use glam::{UVec2, Vec2};
use rayon::prelude::*;

use crate::grid::{BLOCK, Grid, blocks};
use crate::measure::{Errors, greater, lesser, level_errors};
use crate::{Bounds, Cover, Diamond, NODE_CELLS, Node, Side};

/// The nodes of each level from 0, which has none, to `root_level`; and the bounds of the root.
pub(crate) fn nodes(
    heights: &Grid<f32>,
    holes: Option<&Grid<bool>>,
    cell: Vec2,
    root_level: u32,
) -> (Vec<Grid<Node>>, Bounds) {
    let errors: Vec<_> = (1..=root_level).into_par_iter().map(|level| level_errors(heights, level)).collect();
    let mut bounds = Grid::from_fn(blocks(heights.size - 1, NODE_CELLS), |at| leaf_bounds(heights, holes, at));
    let mut levels = vec![Grid { size: UVec2::ZERO, values: Vec::new() }];
    for (level, errors) in (1..).zip(&errors) {
        let half_side = cell * (NODE_CELLS << (level - 1)) as f32;
        let builder = Level { errors, quadrants: &bounds, children: &levels[level as usize - 1], half_side };
        let nodes = Grid::from_fn(errors.size, |at| builder.node(at));
        bounds = Grid::from_fn(nodes.size, |at| union(nodes[at].quadrants));
        levels.push(nodes);
    }
    (levels, bounds.values[0])
}

fn leaf_bounds(heights: &Grid<f32>, holes: Option<&Grid<bool>>, at: UVec2) -> Bounds {
    let (first, beyond) = (at * NODE_CELLS, (at + 1) * NODE_CELLS + 1);
    let end = beyond.min(heights.size);
    let (columns, rows) = (first.x as usize..end.x as usize, first.y..end.y);
    let (mut min, mut max, mut missing) = (f32::INFINITY, f32::NEG_INFINITY, 0);
    for z in rows.clone() {
        let row = &heights.row(z)[columns.clone()];
        min = lesser(min, row.iter().copied().fold(f32::INFINITY, lesser));
        max = greater(max, row.iter().copied().fold(f32::NEG_INFINITY, greater));
        missing += holes.map_or(0, |holes| holes.row(z)[columns.clone()].iter().filter(|&&hole| hole).count());
    }
    let cover = match missing {
        0 if end == beyond => Cover::Solid,
        0 => Cover::Overhanging,
        _ if missing == columns.len() * rows.len() => Cover::Empty,
        _ => Cover::Holed,
    };
    Bounds { min, max, cover }
}

fn union([a, b, c, d]: [Bounds; 4]) -> Bounds {
    a.union(b).union(c.union(d))
}

/// What the nodes of one level are made from.
struct Level<'a> {
    errors: &'a Grid<Errors>,
    quadrants: &'a Grid<Bounds>,
    children: &'a Grid<Node>,
    /// Half a node's side, in metres.
    half_side: Vec2,
}

impl Level<'_> {
    fn node(&self, at: UVec2) -> Node {
        let quadrants = self.bounds(around(at * 2 + 1));
        let edges = Side::ALL.map(|side| self.edge(at, side));
        let apart = |side: Side| (side.outward().as_vec2() * self.half_side).length();
        let dependants = Side::ALL.map(|side| (edges[side as usize], apart(side)));
        let centre = Diamond::new(self.errors[at].centre, union(quadrants), self.half_side.length(), dependants);
        Node { quadrants, centre, edges }
    }

    /// Gives the same answer, to the bit, from either side of the edge.
    fn edge(&self, at: UVec2, side: Side) -> Diamond {
        let neighbour = self.errors.get(at.wrapping_add_signed(side.outward()));
        let facing = neighbour.map_or(0.0, |errors| errors.edges[side as usize ^ 1]);
        let error = self.errors[at].edges[side as usize].max(facing);
        let touching = around((at * 2 + 1).wrapping_add_signed(side.outward()));
        let children = touching.into_iter().filter_map(|child| self.children.get(child));
        let dependants = children.map(|child| (child.centre, self.half_side.length() / 2.0));
        Diamond::new(error, union(self.bounds(touching)), self.half_side.max_element(), dependants)
    }

    fn bounds(&self, quadrants: [UVec2; 4]) -> [Bounds; 4] {
        quadrants.map(|at| self.quadrants.get(at).copied().unwrap_or(Bounds::OFF_MAP))
    }
}

/// The four quadrants that meet at a corner. Those before the first row or column wrap to far off the map.
fn around(corner: UVec2) -> [UVec2; 4] {
    BLOCK.map(|member| (corner + member).wrapping_sub(UVec2::ONE))
}
