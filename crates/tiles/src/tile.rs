//! What a tile holds.

use glam::UVec2;

use crate::grid::BLOCK;
use crate::measure::{greater, lesser};
use crate::{
    Area, Bounds, Cover, Diamond, Grid, Layout, NODE_CELLS, Node, NodeId, Radii, TILE_CELLS, TILE_NODES, TileId,
};

/// A layer that has been painted on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coat {
    /// Which, counted from 0.
    pub layer: u8,
    /// How much of the ground it covers, out of 255.
    pub weight: u8,
}

/// What a sample has besides its height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    /// A cell with a hole at any corner is not ground.
    pub hole: bool,
    /// The cells around it are drawn at full detail from any distance.
    pub pinned: bool,
    /// Their weights add up to at most 255, and the layers' rules cover the rest.
    pub coats: [Coat; 2],
}

/// What can be known of a tile without loading it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// Of all its ground.
    pub bounds: Bounds,
    /// The most that its parent's samples stray from the surface here, in metres.
    pub error: f32,
    /// No part of it is drawn from farther away than this.
    pub reach: Radii,
}

impl Summary {
    /// Of a tile beyond the map's edge.
    pub const OFF_MAP: Self = Self { bounds: Bounds::OFF_MAP, error: 0.0, reach: Radii::ZERO };
}

/// A square of one level's samples, and the nodes that draw them.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// In metres. Holes have a height too, close to their neighbours'.
    pub heights: Grid<f32>,
    /// One for each height, unless none has any.
    pub marks: Option<Grid<Mark>>,
    /// The nodes one level up, whose refinement adds these samples to the mesh.
    pub nodes: Grid<Node>,
    /// The four tiles one level down, indexed as by [`TileId::child`].
    pub finer: [Summary; 4],
    /// Splat maps and colour maps. They mean nothing to this crate.
    pub pictures: Vec<Grid<[u8; 4]>>,
    /// The [`Pyramid::revision`](crate::Pyramid::revision) at which its heights or marks last changed.
    pub revision: u64,
    /// Whether an edit has reached it, so that its source can no longer replace it.
    pub is_edited: bool,
}

impl Tile {
    /// With these samples, and nodes that are yet to be worked out.
    pub(crate) fn new(layout: &Layout, id: TileId, heights: Grid<f32>, marks: Option<Grid<Mark>>) -> Self {
        Self {
            heights,
            marks: marks.filter(|marks| marks.values.iter().any(|mark| *mark != Mark::default())),
            nodes: Grid::filled(layout.nodes_in(id), Node::BLANK),
            finer: [Summary::OFF_MAP; 4],
            pictures: Vec::new(),
            revision: 0,
            is_edited: false,
        }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let marks = self.marks.as_ref().map_or(0, |marks| size_of_val(&*marks.values));
        let pictures: usize = self.pictures.iter().map(|picture| size_of_val(&*picture.values)).sum();
        size_of::<Self>() + size_of_val(&*self.heights.values) + size_of_val(&*self.nodes.values) + marks + pictures
    }

    /// What its parent keeps of it.
    pub fn summary(&self) -> Summary {
        let add = |sum: Summary, node: &Node| Summary {
            bounds: sum.bounds.union(node.bounds()),
            error: greater(sum.error, node.centre.error),
            reach: sum.reach.max(node.centre.radii),
        };
        // Starting from no bounds at all would count as reaching off the map.
        let first = Summary { bounds: self.nodes.values[0].bounds(), ..Summary::OFF_MAP };
        self.nodes.values.iter().fold(first, add)
    }

    /// The tile `id` with every height multiplied by `factor`, which is more than 0.
    #[must_use]
    pub fn exaggerated(self, id: TileId, factor: f32) -> Self {
        // No distance grows by more than the factor. Each step up grows a little more, so that the spheres stay
        // nested in spite of being rounded up.
        let growth = |steps: u32| if factor > 1.0 { factor * 1.008_f32.powi(steps as i32) } else { 1.0 };
        let bounds = |it: Bounds| Bounds { min: it.min * factor, max: it.max * factor, ..it };
        let diamond = |it: Diamond, steps| Diamond {
            error: it.error * factor,
            height: it.height * factor,
            radii: it.radii.scaled(growth(steps)),
        };
        let node = |it: Node| Node {
            quadrants: it.quadrants.map(bounds),
            centre: diamond(it.centre, 2 * id.level + 1),
            edges: it.edges.map(|edge| diamond(edge, 2 * id.level)),
        };
        let finer = |it: Summary| Summary {
            bounds: bounds(it.bounds),
            error: it.error * factor,
            reach: it.reach.scaled(growth(2 * id.level)),
        };
        let heights = Grid::from_fn(self.heights.size, |at| self.heights[at] * factor);
        let nodes = Grid::from_fn(self.nodes.size, |at| node(self.nodes[at]));
        Self { heights, nodes, finer: self.finer.map(finer), ..self }
    }

    /// The mark of the sample `at`, counted within the tile.
    #[inline]
    pub fn mark(&self, at: UVec2) -> Mark {
        self.marks.as_ref().map_or(Mark::default(), |marks| marks.clamped(at))
    }

    /// Sets the quadrants of `nodes`, counted within the tile, to the bounds of the tile's own samples.
    pub(crate) fn bound(&mut self, layout: &Layout, id: TileId, nodes: Area) {
        let mut bounded = self.nodes.clone();
        bounded.update(nodes, |at, node| {
            let quadrant = |member| NodeId { level: id.level, at: (id.at * TILE_NODES + at) * 2 + member };
            Node { quadrants: BLOCK.map(|member| self.bounds_of(layout, quadrant(member))), ..node }
        });
        self.nodes = bounded;
    }

    fn bounds_of(&self, layout: &Layout, id: NodeId) -> Bounds {
        let cover = layout.cover(id);
        if cover == Cover::OffMap {
            return Bounds::OFF_MAP;
        }
        let first = id.at * NODE_CELLS % TILE_CELLS;
        let samples = Area { first, last: (first + NODE_CELLS).min(self.heights.size - 1) };
        let (mut min, mut max) = (f32::INFINITY, f32::NEG_INFINITY);
        for z in first.y..=samples.last.y {
            let row = &self.heights.row(z)[first.x as usize..=samples.last.x as usize];
            min = lesser(min, row.iter().copied().fold(f32::INFINITY, lesser));
            max = greater(max, row.iter().copied().fold(f32::NEG_INFINITY, greater));
        }
        let cover = match self.marks.as_ref().map_or(0, |marks| samples.iter().filter(|&at| marks[at].hole).count()) {
            0 => cover,
            holes if holes == samples.size().element_product() as usize => Cover::Empty,
            _ => Cover::Holed,
        };
        Bounds { min, max, cover }
    }

    /// Replaces the samples in `area`, counted within the tile. Says whether any changed.
    pub(crate) fn overwrite(
        &mut self,
        area: Area,
        height: impl Fn(UVec2) -> f32,
        mark: Option<impl Fn(UVec2) -> Mark>,
    ) -> bool {
        let moved = self.heights.update(area, |at, _| height(at));
        let mark_at = |at| mark.as_ref().map_or(Mark::default(), |mark| mark(at));
        if self.marks.is_none() && (mark.is_none() || area.iter().all(|at| mark_at(at) == Mark::default())) {
            return moved;
        }
        let marks = self.marks.get_or_insert_with(|| Grid::filled(self.heights.size, Mark::default()));
        let marked = marks.update(area, |at, _| mark_at(at));
        self.marks.take_if(|marks| marked && marks.values.iter().all(|mark| *mark == Mark::default()));
        moved | marked
    }
}
