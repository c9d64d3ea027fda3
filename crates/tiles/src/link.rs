//! Gives nodes their spheres, each large enough to hold those that depend on it.

use glam::{UVec2, Vec2};

use crate::grid::BLOCK;
use crate::{Area, Bounds, Diamond, Grid, Layout, NODE_CELLS, Node, NodeId, Pyramid, Side};

/// Half the side of a node at `level`, in metres.
pub(crate) fn half_side(layout: &Layout, level: u32) -> Vec2 {
    layout.cell().as_vec2() * (NODE_CELLS << (level - 1)) as f32
}

/// The diamond on a node's `side`. `children` are the centres of the four finer nodes that meet at its middle.
/// Its sphere comes out the same, to the bit, from either side.
pub(crate) fn edge(
    node: &Node,
    side: Side,
    neighbour: Option<&Node>,
    children: impl IntoIterator<Item = Diamond>,
    half_side: Vec2,
) -> Diamond {
    let along = |node: &Node, side: Side| {
        let [first, second] = side.quadrants().map(|quadrant| node.quadrants[quadrant]);
        (node.edges[side as usize].error, first.union(second))
    };
    let (error, bounds) = along(node, side);
    let (facing_error, facing) = neighbour.map_or((0.0, Bounds::OFF_MAP), |node| along(node, side.opposite()));
    let dependants = children.into_iter().map(|child| (child, half_side.length() / 2.0));
    let diamond = Diamond::within(error.max(facing_error), bounds.union(facing), half_side.max_element(), dependants);
    Diamond { error, radii: diamond.radii.coarsened(), ..diamond }
}

/// The centre of a node whose edges are finished.
pub(crate) fn centre(node: &Node, half_side: Vec2) -> Diamond {
    let apart = |side: Side| (side.outward().as_vec2() * half_side).length();
    let dependants = Side::ALL.map(|side| (node.edges[side as usize], apart(side)));
    Diamond::within(node.centre.error, node.bounds(), half_side.length(), dependants)
}

/// The nodes of one level that lie in an area, for look-ups that need no search.
struct Nearby<'a> {
    first: UVec2,
    nodes: Grid<Option<&'a Node>>,
}

impl<'a> Nearby<'a> {
    fn new(pyramid: &'a Pyramid, level: u32, area: Area) -> Self {
        let area = area.grown(1, pyramid.layout().nodes(level));
        let node = |at| pyramid.node(NodeId { level, at: area.first + at });
        Self { first: area.first, nodes: Grid::from_fn(area.size(), node) }
    }

    fn get(&self, at: UVec2) -> Option<&'a Node> {
        *self.nodes.get(at.wrapping_sub(self.first))?
    }
}

/// Works out afresh every edge of some nodes of one level, and the centres on both sides of those edges.
pub(crate) struct Linker<'a> {
    stale: Area,
    own: Nearby<'a>,
    children: Option<Nearby<'a>>,
    half_side: Vec2,
}

impl<'a> Linker<'a> {
    /// `stale` counts nodes of `level`. They and their neighbours have their bounds and errors, and the level
    /// below is finished.
    pub fn new(pyramid: &'a Pyramid, level: u32, stale: Area) -> Self {
        let below = Area { first: stale.first * 2, last: stale.last * 2 + 1 };
        Self {
            stale,
            own: Nearby::new(pyramid, level, stale),
            children: (level > 1).then(|| Nearby::new(pyramid, level - 1, below)),
            half_side: half_side(pyramid.layout(), level),
        }
    }

    /// What the `node` at `at` becomes.
    pub fn link(&self, at: UVec2, mut node: Node) -> Node {
        let beyond = |side: Side| at.wrapping_add_signed(side.outward());
        let is_stale = |&side: &Side| self.stale.contains(at) || self.stale.contains(beyond(side));
        let mut sides = Side::ALL.into_iter().filter(is_stale).peekable();
        if sides.peek().is_none() {
            return node;
        }
        for side in sides {
            // Those before the first row or column wrap to far off the map.
            let first = (at * 2).wrapping_add_signed(side.outward());
            let child = |member| Some(self.children.as_ref()?.get(first.wrapping_add(member))?.centre);
            let children = BLOCK.into_iter().filter_map(child);
            node.edges[side as usize] = edge(&node, side, self.own.get(beyond(side)), children, self.half_side);
        }
        Node { centre: centre(&node, self.half_side), ..node }
    }
}
