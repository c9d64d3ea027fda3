//! The tiles that are in memory.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{DVec2, UVec2};

use crate::sparse::Sparse;
use crate::{Alterations, Area, Bounds, Grid, Layout, Node, NodeId, TILE_NODES, Tile, TileId};

/// Seconds that a tile takes to blend in.
const FADE: f64 = 0.2;
/// How many edits are remembered by place.
const JOURNAL_LENGTH: usize = 256;

#[derive(Clone)]
struct Resident {
    tile: Arc<Tile>,
    /// When it starts to blend in.
    shown_from: f64,
}

/// The tiles of a terrain that are in memory at one moment. Clones are cheap, and do not see each other's changes.
///
/// The coarser tiles that support each one are there too.
#[derive(Clone)]
pub struct Pyramid {
    layout: Layout,
    levels: Vec<Sparse<Resident>>,
    pub(crate) is_whole: bool,
    revision: u64,
    arrivals: u64,
    departures: u64,
    /// Shared by all clones.
    lineage: Arc<()>,
    /// Where the latest edits of the ground were, each with the revision that it made. The newest is last.
    journal: Arc<VecDeque<(u64, Area)>>,
    /// The revision that the newest edit to have left the journal made.
    forgotten: u64,
    alterations: Alterations,
}

impl Pyramid {
    /// With only its coarsest tile, for the others to be [inserted](Self::insert).
    #[doc(hidden)]
    pub fn from_top(layout: Layout, top: Arc<Tile>) -> Self {
        let mut pyramid = Self::empty(layout);
        pyramid.insert(layout.top(), top, f64::NEG_INFINITY);
        pyramid
    }

    pub(crate) fn empty(layout: Layout) -> Self {
        let levels = (0..=layout.top().level).map(|level| Sparse::new(layout.tiles(level))).collect();
        Self {
            layout,
            levels,
            is_whole: false,
            revision: 0,
            arrivals: 0,
            departures: 0,
            lineage: Arc::default(),
            journal: Arc::default(),
            forgotten: 0,
            alterations: Alterations::default(),
        }
    }

    /// How the map divides into tiles.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// As [`Layout::size`].
    #[inline]
    #[doc(hidden)]
    pub fn size(&self) -> UVec2 {
        self.layout.size()
    }

    /// As [`Layout::cell`].
    #[inline]
    #[doc(hidden)]
    pub fn cell(&self) -> DVec2 {
        self.layout.cell()
    }

    /// As [`Layout::extent`].
    #[inline]
    #[doc(hidden)]
    pub fn extent(&self) -> DVec2 {
        self.layout.extent()
    }
}

/// For Escarp's own crates.
#[doc(hidden)]
impl Pyramid {
    /// As [`Layout::root`].
    #[inline]
    pub fn root(&self) -> NodeId {
        self.layout.root()
    }

    /// The bounds of the whole map.
    pub fn bounds(&self) -> Bounds {
        self.node(self.root()).map_or(Bounds::OFF_MAP, Node::bounds)
    }

    /// Whether it was built in memory, and so never lacks a tile.
    #[inline]
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// A tile, if it is here.
    #[inline]
    pub fn tile(&self, id: TileId) -> Option<&Arc<Tile>> {
        self.resident(id).map(|resident| &resident.tile)
    }

    /// A node above level 0, if it is on the map and its tile is here.
    #[inline]
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.tile(id.tile())?.nodes.get(id.at % TILE_NODES)
    }

    /// The finest level, no finer than `level`, that has all its tiles over `area`.
    pub fn finest_loaded(&self, level: u32, area: Area) -> u32 {
        self.finest_where(level, area, |id| self.tile(id).is_some())
    }

    /// The finest level whose tiles over `area` have all blended in by the time `now`.
    pub fn finest_shown(&self, area: Area, now: f64) -> u32 {
        // One that has blended in has supports that did so before it, around it as well as over it.
        self.finest_where(0, area.grown(1, self.size()), |id| {
            let around = Area { first: id.at, last: id.at }.grown(1, self.layout.tiles(id.level));
            around.iter().all(|at| self.fade(TileId { at, ..id }, now) == 1.0)
        })
    }

    fn finest_where(&self, level: u32, area: Area, holds: impl Fn(TileId) -> bool) -> u32 {
        let top = self.layout.top().level;
        let is_complete = |&level: &u32| self.is_whole || self.layout.tiles_over(level, area).all(&holds);
        (level..top).find(is_complete).unwrap_or(top.max(level))
    }

    /// How far a tile has blended in by the time `now`, from 0 to 1. It is 0 for a tile that is not here.
    #[inline]
    pub fn fade(&self, id: TileId, now: f64) -> f32 {
        self.resident(id).map_or(0.0, |resident| ((now - resident.shown_from) / FADE).clamp(0.0, 1.0) as f32)
    }

    /// Adds a tile whose supports are here. It blends in from the time `now`, in seconds by any clock, or once
    /// they have. Returns when it will have finished.
    pub fn insert(&mut self, id: TileId, tile: Arc<Tile>, now: f64) -> f64 {
        let supports = self.layout.supports(id).filter_map(|support| self.resident(support));
        // The extra hair keeps rounding from letting it start before they have finished.
        let shown_from = supports.map(|support| support.shown_from + FADE * 1.001).fold(now, f64::max);
        let replaced = self.levels[id.level as usize].slot(id.at).replace(Resident { tile, shown_from });
        self.departures += u64::from(replaced.is_some());
        self.arrivals += 1;
        shown_from + FADE * 1.001
    }

    /// Takes out a tile that supports no other.
    pub fn remove(&mut self, id: TileId) -> Option<Arc<Tile>> {
        self.departures += 1;
        self.levels.get_mut(id.level as usize)?.take(id.at).map(|resident| resident.tile)
    }

    /// While this stays the same, a tile that has blended in still has.
    #[inline]
    pub fn departures(&self) -> u64 {
        self.departures
    }

    /// How many tiles have ever been inserted. While it stays the same, nothing has become finer.
    pub fn arrivals(&self) -> u64 {
        self.arrivals
    }

    /// Whether it is a clone of `earlier`, which may since have been edited or have had tiles come and go.
    pub fn follows(&self, earlier: &Self) -> bool {
        let has_same_edits = Arc::ptr_eq(&self.journal, &earlier.journal);
        Arc::ptr_eq(&self.lineage, &earlier.lineage) && (has_same_edits || self.revision > earlier.revision)
    }

    /// Shared with all its clones, and with no other pyramid.
    #[doc(hidden)]
    pub fn lineage(&self) -> &Arc<()> {
        &self.lineage
    }

    /// How many edits it has had, of its ground or of its objects.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Areas that hold every sample that has changed since `revision`. After very many edits, that is the whole map.
    pub fn edited_since(&self, revision: u64) -> impl Iterator<Item = Area> + '_ {
        let is_known = (self.forgotten..=self.revision).contains(&revision);
        let missed = self.journal.iter().rev().take_while(move |&&(made, _)| is_known && made > revision);
        missed.map(|&(_, area)| area).chain((!is_known).then(|| Area::of_size(self.size())))
    }

    /// What has been done to the objects that stand on it.
    pub fn alterations(&self) -> &Alterations {
        &self.alterations
    }

    /// Replaces that. It counts as one edit, which changes no sample.
    pub fn set_alterations(&mut self, alterations: Alterations) {
        self.alterations = alterations;
        self.revision += 1;
    }

    /// Makes the edits so far part of the base, as if it had been loaded so. Returns the tiles that they reached.
    pub fn adopt_edits(&mut self) -> Vec<(TileId, Arc<Tile>)> {
        (self.revision, self.forgotten, self.journal, self.lineage) = Default::default();
        let (mut waiting, mut reached) = (vec![self.layout.top()], Vec::new());
        while let Some(id) = waiting.pop() {
            if self.tile(id).is_some_and(|tile| tile.is_edited) {
                self.tile_mut(id).revision = 0;
                reached.extend(self.tile(id).map(|tile| (id, tile.clone())));
                waiting.extend((0..4).filter(|_| id.level > 0).map(|quadrant| id.child(quadrant)));
            }
        }
        reached
    }

    pub(crate) fn record_edit(&mut self, area: Area) {
        self.revision += 1;
        let journal = Arc::make_mut(&mut self.journal);
        journal.push_back((self.revision, area));
        if journal.len() > JOURNAL_LENGTH {
            self.forgotten = journal.pop_front().map_or(0, |(made, _)| made);
        }
    }

    /// A tile to change. One that is not here yet starts level.
    pub(crate) fn tile_mut(&mut self, id: TileId) -> &mut Tile {
        let level = || Arc::new(Tile::new(&self.layout, id, Grid::filled(self.layout.samples(id), 0.0), None));
        let slot = self.levels[id.level as usize].slot(id.at);
        let resident = slot.get_or_insert_with(|| Resident { tile: level(), shown_from: f64::NEG_INFINITY });
        let tile = Arc::make_mut(&mut resident.tile);
        tile.is_edited = self.revision > 0;
        tile
    }

    #[inline]
    fn resident(&self, id: TileId) -> Option<&Resident> {
        self.levels.get(id.level as usize)?.get(id.at)
    }
}

impl std::fmt::Debug for Pyramid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pyramid")
            .field("layout", &self.layout)
            .field("revision", &self.revision)
            .finish_non_exhaustive()
    }
}
