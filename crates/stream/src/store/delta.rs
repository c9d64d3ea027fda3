//! How edited tiles differ from their supply's: a sparse delta, which is all that is kept of one once it is evicted.

use std::sync::Arc;

use escarp_tiles::{Area, Grid, Mark, Node, Pyramid, Summary, Tile, TileId};
use glam::UVec2;
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

/// Indexes each pair here.
const BASE: usize = 0;
const EDITED: usize = 1;

#[derive(Clone, Copy)]
struct Entry<T> {
    /// Column and row in the tile.
    at: [u8; 2],
    values: [T; 2],
}

/// A sample that edits have changed. Each pair has the base's value and then the edited one.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    /// Its column and row in its tile.
    pub at: UVec2,
    /// In metres.
    pub heights: [f32; 2],
    /// Its holes, pins and paint.
    pub marks: [Mark; 2],
}

/// What turns a tile as it was supplied into the edited one, and back.
pub struct Delta {
    /// Every sample whose height or mark differs, north row first.
    heights: Box<[Entry<f32>]>,
    /// Those of them that have a mark, before or after.
    marks: Box<[Entry<Mark>]>,
    nodes: Box<[Entry<Node>]>,
    finer: [[Summary; 4]; 2],
    revisions: [u64; 2],
}

impl Delta {
    fn between(base: &Tile, edited: &Tile, with_nodes: bool) -> Self {
        let (tiles, size) = ([base, edited], base.heights.size);
        let (mut heights, mut marks) = (Vec::new(), Vec::new());
        let is_same_row = |z| {
            let [before, after] = tiles.map(|tile| tile.marks.as_ref().map(|marks| marks.row(z)));
            before == after && are_same(base.heights.row(z), edited.heights.row(z))
        };
        for at in (0..size.y).filter(|&z| !is_same_row(z)).flat_map(|z| (0..size.x).map(move |x| UVec2::new(x, z))) {
            let (height, mark) = (tiles.map(|tile| tile.heights[at]), tiles.map(|tile| tile.mark(at)));
            if height[BASE] != height[EDITED] || mark[BASE] != mark[EDITED] {
                heights.push(Entry::new(at, height));
                marks.extend((mark != [Mark::default(); 2]).then(|| Entry::new(at, mark)));
            }
        }
        let nodes =
            Area::of_size(base.nodes.size).iter().filter(|&at| with_nodes && base.nodes[at] != edited.nodes[at]);
        Self {
            heights: heights.into(),
            marks: marks.into(),
            nodes: nodes.map(|at| Entry::new(at, tiles.map(|tile| tile.nodes[at]))).collect(),
            finer: tiles.map(|tile| tile.finer),
            revisions: tiles.map(|tile| tile.revision),
        }
    }

    /// The samples that differ, north row first.
    pub fn samples(&self) -> impl Iterator<Item = Difference> {
        let mut marks = self.marks.iter().peekable();
        self.heights.iter().map(move |height| Difference {
            at: height.place(),
            heights: height.values,
            marks: marks.next_if(|mark| mark.at == height.at).map_or_else(Default::default, |mark| mark.values),
        })
    }

    pub(super) fn applied_to(&self, base: Tile) -> Tile {
        self.turn(base, EDITED)
    }

    pub(super) fn taken_from(&self, edited: &Tile) -> Tile {
        self.turn(edited.clone(), BASE)
    }

    fn turn(&self, mut tile: Tile, side: usize) -> Tile {
        set(&mut tile.heights, &self.heights, side);
        set(&mut tile.nodes, &self.nodes, side);
        if !self.marks.is_empty() {
            let size = tile.heights.size;
            set(tile.marks.get_or_insert_with(|| Grid::filled(size, Mark::default())), &self.marks, side);
            tile.marks.take_if(|marks| marks.values.iter().all(|mark| *mark == Mark::default()));
        }
        Tile { finer: self.finer[side], revision: self.revisions[side], is_edited: side == EDITED, ..tile }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.heights) + size_of_val(&*self.marks) + size_of_val(&*self.nodes)
    }
}

impl<T> Entry<T> {
    fn new(at: UVec2, values: [T; 2]) -> Self {
        Self { at: at.as_u8vec2().into(), values }
    }

    fn place(&self) -> UVec2 {
        self.at.map(u32::from).into()
    }
}

/// Unlike a search, a fold vectorises.
fn are_same(a: &[f32], b: &[f32]) -> bool {
    std::ptr::eq(a, b) || a.iter().zip(b).fold(true, |all, (a, b)| all & (a == b))
}

fn set<T: Copy>(grid: &mut Grid<T>, entries: &[Entry<T>], side: usize) {
    if !entries.is_empty() {
        let (width, values) = (grid.size.x, Arc::make_mut(&mut grid.values));
        entries.iter().for_each(|entry| values[entry.place().dot([1, width].into()) as usize] = entry.values[side]);
    }
}

/// The delta of every tile that an edit has reached, in memory or not.
#[derive(Default)]
pub struct Deltas {
    tiles: HashMap<TileId, Arc<Delta>>,
    bytes: usize,
}

impl Deltas {
    /// What they take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// A tile that is in `pyramid`, with the samples that it had before any edit.
    pub fn unedited(&self, pyramid: &Pyramid, id: TileId) -> Option<Tile> {
        let tile = pyramid.tile(id)?;
        Some(self.get(id).map_or_else(|| Tile::clone(tile), |delta| delta.taken_from(tile)))
    }

    /// Those of the finest tiles, in no order.
    pub fn finest(&self) -> Vec<(TileId, Arc<Delta>)> {
        self.tiles.iter().filter(|(id, _)| id.level == 0).map(|(&id, delta)| (id, delta.clone())).collect()
    }

    pub(super) fn get(&self, id: TileId) -> Option<&Arc<Delta>> {
        self.tiles.get(&id)
    }

    /// Takes in an edit that was made within `areas`.
    pub(super) fn record(&mut self, before: &Pyramid, after: &Pyramid, areas: &[Area]) {
        // No tile of a whole pyramid is ever made again, so only its finest samples matter.
        let (layout, streams) = (after.layout(), !after.is_whole());
        let mut reached = HashSet::default();
        for level in 0..=if streams { layout.top().level } else { 0 } {
            // An edit changes the spheres of a few nodes around it, at every level.
            let margin = escarp_tiles::TILE_CELLS << level;
            reached.extend(areas.iter().flat_map(|area| layout.tiles_over(level, area.grown(margin, layout.size()))));
        }
        for id in reached {
            let Some((old, new)) = before.tile(id).zip(after.tile(id)) else { continue };
            if !Arc::ptr_eq(old, new)
                && let Some(base) = self.unedited(before, id)
            {
                let delta = Delta::between(&base, new, streams);
                self.bytes += delta.bytes();
                self.bytes -= self.tiles.insert(id, delta.into()).map_or(0, |replaced| replaced.bytes());
            }
        }
    }
}
