//! Carries a change of samples up through the levels. Building and editing take the same steps, so an edited
//! terrain equals one built afresh.

use glam::UVec2;

use crate::diamond::coarsened;
use crate::error::{check_count, check_heights};
use crate::grid::BLOCK;
use crate::link::Linker;
use crate::measure::{Errors, level_errors};
use crate::{Area, Error, Grid, Layout, Mark, NODE_CELLS, Node, NodeId, Pyramid, TILE_CELLS, TILE_NODES, Tile, TileId};

/// A node this many levels above a tile covers exactly that tile. Up to here, errors are measured against every
/// sample. Higher, they are measured against that tile, and its own error is added; so edits stay local.
const MEASURED_LEVELS: u32 = (TILE_CELLS / NODE_CELLS).ilog2();
/// An error that is never acceptable, from any distance.
const PINNED_ERROR: f32 = 1e20;
/// Samples around an edit whose nodes it reads or changes.
const EDIT_MARGIN: u32 = 48;

/// A rectangle of full-resolution samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// Where they are.
    pub area: Area,
    /// In metres, north row first.
    pub heights: Vec<f32>,
    /// One for each height.
    pub marks: Vec<Mark>,
}

/// The errors of some nodes that lie in one tile.
pub(crate) struct Measured {
    pub first: NodeId,
    pub errors: Grid<Errors>,
}

impl Tile {
    /// The levels of the nodes that are measured against a tile.
    pub(crate) fn measures(layout: &Layout, id: TileId) -> std::ops::RangeInclusive<u32> {
        let first = if id.level == 0 { 1 } else { id.level + MEASURED_LEVELS };
        first..=(id.level + MEASURED_LEVELS).min(layout.root().level)
    }

    /// Measures the nodes of `level` that lie in this tile and touch `area`.
    pub(crate) fn measure(&self, layout: &Layout, id: TileId, level: u32, area: Area) -> Measured {
        let (above, side) = (level - id.level, NODE_CELLS << (level - id.level));
        let corner = id.at * (TILE_CELLS / side);
        let own = Area { first: corner, last: corner + (self.heights.size - 2) / side };
        let nodes = area.touching(NODE_CELLS << level, layout.nodes(level)).overlap(own).unwrap_or(own);
        let first = (nodes.first - corner) * side;
        let samples = Area { first, last: (first + nodes.size() * side).min(self.heights.size - 1) };
        let errors = level_errors(&self.heights.cropped(samples), above);

        let own_error = self.finer.iter().map(|finer| finer.error).fold(0.0, f32::max);
        let finish = |at: UVec2| {
            let Errors { centre, edges } = errors[at];
            let mut samples = Area { first: first + at * side, last: first + (at + 1) * side }.iter();
            let is_pinned = level == 1 && self.marks.is_some() && samples.any(|at| self.mark(at).pinned);
            let edges = if is_pinned { [PINNED_ERROR; 4] } else { edges };
            Errors { centre: coarsened(centre + own_error), edges: edges.map(|edge| coarsened(edge + own_error)) }
        };
        Measured { first: NodeId { level, at: nodes.first }, errors: Grid::from_fn(errors.size, finish) }
    }

    /// Takes the errors of some of its own nodes.
    pub(crate) fn set_errors(&mut self, Measured { first, errors }: &Measured) {
        let first = first.at % TILE_NODES;
        self.nodes.update(Area { first, last: first + errors.size - 1 }, |at, mut node| {
            node.centre.error = errors[at - first].centre;
            node.edges.iter_mut().zip(errors[at - first].edges).for_each(|(edge, error)| edge.error = error);
            node
        });
    }
}

#[doc(hidden)]
impl Layout {
    /// The area whose finest tiles must be resident for an edit of `area`.
    pub fn needed_to_edit(&self, area: Area) -> Area {
        area.grown(EDIT_MARGIN, self.size())
    }

    /// The nodes of a tile that are among `nodes`, counted within it.
    fn nodes_within(&self, id: TileId, nodes: Area) -> Option<Area> {
        let corner = id.at * TILE_NODES;
        let Area { first, last } = nodes.overlap(Area { first: corner, last: corner + self.nodes_in(id) - 1 })?;
        Some(Area { first: first - corner, last: last - corner })
    }

    fn nodes_touching(&self, level: u32, area: Area) -> Area {
        area.touching(NODE_CELLS << level, self.nodes(level))
    }
}

#[doc(hidden)]
impl Pyramid {
    /// The samples in `area`, which is on the map.
    pub fn block(&self, area: Area) -> Block {
        let (width, count) = (area.size().x as usize, area.size().as_u64vec2().element_product() as usize);
        let (mut heights, mut marks) = (vec![0.0; count], vec![Mark::default(); count]);
        self.read_heights(0, area.first.as_ivec2(), width, &mut heights);
        self.read_marks(0, area.first.as_ivec2(), width, &mut marks);
        Block { area, heights, marks }
    }

    /// Replaces samples, and brings every level's bounds and errors up to date.
    ///
    /// # Panics
    /// Unless the block is on the map, and all that is [needed](Layout::needed_to_edit) is resident.
    pub fn write(&mut self, Block { area, heights, marks }: &Block) -> Result<(), Error> {
        let (layout, area) = (*self.layout(), *area);
        check_heights(area.size(), heights)?;
        check_count(area.size(), marks.len())?;
        assert!(area.last.cmplt(layout.size()).all() && self.finest_loaded(0, layout.needed_to_edit(area)) == 0);
        self.record_edit(area);

        let (revision, is_marked) = (self.revision(), marks.iter().any(|mark| *mark != Mark::default()));
        for (id, part) in layout.tiles_over(0, area).filter_map(|id| Some((id, id.area().overlap(area)?))) {
            let (corner, tile) = (id.area().first, self.tile_mut(id));
            let index = |at: UVec2| (at + corner - area.first).as_usizevec2().dot([1, area.size().x as usize].into());
            let within = Area { first: part.first - corner, last: part.last - corner };
            if tile.overwrite(within, |at| heights[index(at)], is_marked.then_some(|at| marks[index(at)])) {
                tile.revision = revision;
            }
            layout.nodes_within(id, layout.nodes_touching(1, area)).inspect(|&nodes| tile.bound(&layout, id, nodes));
        }

        let mut stale = layout.nodes_touching(1, area);
        for level in 0..=layout.top().level {
            for id in layout.tiles_over(level, area) {
                self.measure(id, area).iter().for_each(|measured| self.set_errors(measured));
                self.lift(id, area);
            }
            let relinked = stale.grown(1, layout.nodes(level + 1));
            let tiles = Area { first: relinked.first / TILE_NODES, last: relinked.last / TILE_NODES };
            let linker = Linker::new(self, level + 1, stale);
            let link = |at| (TileId { level, at }, self.linked(&linker, TileId { level, at }, relinked));
            for (id, nodes) in tiles.iter().map(link).collect::<Vec<_>>() {
                self.set_nodes(id, nodes);
            }
            stale = Area { first: relinked.first / 2, last: relinked.last / 2 };
        }
        Ok(())
    }

    /// Measures every node that touches `area` and is measured against this tile.
    pub(crate) fn measure(&self, id: TileId, area: Area) -> Vec<Measured> {
        let measure = |level| Some(self.tile(id)?.measure(self.layout(), id, level, area));
        Tile::measures(self.layout(), id).filter_map(measure).collect()
    }

    pub(crate) fn set_errors(&mut self, measured: &Measured) {
        self.tile_mut(measured.first.tile()).set_errors(measured);
    }

    /// Passes a tile's samples and bounds in `area` to its parent.
    pub(crate) fn lift(&mut self, id: TileId, area: Area) {
        let (layout, revision) = (*self.layout(), self.revision());
        let Some(tile) = self.tile(id).filter(|_| id != layout.top()).cloned() else { return };
        let (parent, member) = (self.tile_mut(id.parent()), id.at % 2);

        let corner = member * (TILE_CELLS / 2);
        let [first, last] = [area.first, area.last].map(|at| at.saturating_sub(id.area().first) >> (id.level + 1));
        // One more, in case the next sample overhangs the map and repeats one in the area.
        let [first, last] = [first, last + 1].map(|at| corner + at.min(tile.heights.size / 2));
        let mark = tile.marks.is_some().then_some(|at: UVec2| tile.mark((at - corner) * 2));
        if parent.overwrite(Area { first, last }, |at| tile.heights.clamped((at - corner) * 2), mark) {
            parent.revision = revision;
        }

        let corner = member * (TILE_NODES / 2);
        let own = Area { first: corner, last: corner + (tile.nodes.size - 1) / 2 };
        let touched = layout.nodes_within(id.parent(), layout.nodes_touching(id.level + 2, area));
        if let Some(nodes) = touched.and_then(|nodes| nodes.overlap(own)) {
            parent.nodes.update(nodes, |at, node| {
                let child = |member| tile.nodes.get((at - corner) * 2 + member).unwrap_or(&Node::BLANK).bounds();
                Node { quadrants: BLOCK.map(child), ..node }
            });
        }
    }

    /// A tile's nodes, once those among `nodes` have been linked.
    pub(crate) fn linked(&self, linker: &Linker, id: TileId, nodes: Area) -> Option<Grid<Node>> {
        let mut linked = self.tile(id)?.nodes.clone();
        linked.update(self.layout().nodes_within(id, nodes)?, |at, node| linker.link(id.at * TILE_NODES + at, node));
        Some(linked)
    }

    pub(crate) fn set_nodes(&mut self, id: TileId, nodes: Option<Grid<Node>>) {
        let Some(nodes) = nodes else { return };
        self.tile_mut(id).nodes = nodes;
        self.summarise(id);
    }

    /// Gives a tile's parent its summary.
    pub(crate) fn summarise(&mut self, id: TileId) {
        if let Some(summary) = self.tile(id).filter(|_| id != self.layout().top()).map(|tile| tile.summary()) {
            self.tile_mut(id.parent()).finer[id.quadrant()] = summary;
        }
    }
}
