//! Precomputed visibility between cubes of open air.
//!
//! On a height field, whatever is seen is still seen once raised. So all that one cube sees of a column of others
//! is one number: how many at the bottom are hidden. `docs/visibility.md` has the rest of the argument.

mod bake;
mod cache;
mod doubt;
mod lattice;
mod record;
mod relief;
mod settings;
mod sight;
mod sweep;

use std::path::Path;

use escarp_tiles::{Area, Grid, Layout, Node, Pyramid};

pub use cache::Cached;
use lattice::{Column, Lattice};
use record::Record;
use relief::Relief;
pub use settings::{CubeError, CubeSettings};
pub use sight::{CubeSight, GroundCube};

/// What each cube of open air near the ground can see. Positions are in the terrain's own space.
///
/// It never calls hidden what can be seen, whatever happens to the terrain after the bake.
#[derive(Clone)]
#[doc(alias = "PVS", alias = "potentially visible set")]
pub struct Cubes {
    lattice: Lattice,
    columns: Grid<Column>,
    /// Runs of columns with holes in or near them.
    holes: Vec<Area>,
    /// A [`Record`] for each cube.
    records: Vec<u8>,
    layout: Layout,
    revision: u64,
    lineage: std::sync::Arc<()>,
    /// The coarsest nodes, which tell this terrain from another of its size.
    top_nodes: Option<Grid<Node>>,
}

impl Cubes {
    /// Bakes on all cores, from the tiles that are resident. See [`CubeSettings::level`].
    pub fn bake(pyramid: &Pyramid, settings: &CubeSettings) -> Result<Self, CubeError> {
        let (mut cubes, relief) = Self::unbaked(pyramid, settings)?;
        cubes.records = bake::bake(&cubes, &relief);
        Ok(cubes)
    }

    /// Loads from the cache in `folder`. Failing that, it bakes and saves there.
    pub fn open(pyramid: &Pyramid, settings: &CubeSettings, folder: &Path) -> Result<(Self, Cached), CubeError> {
        let (mut cubes, relief) = Self::unbaked(pyramid, settings)?;
        let entry = cache::Entry::new(folder, &cubes.lattice, &relief);
        if let Some(records) = entry.load(cubes.bytes()) {
            return Ok((Self { records, ..cubes }, Cached::Loaded));
        }
        cubes.records = bake::bake(&cubes, &relief);
        let cached = entry.save(&cubes.records).map_or_else(Cached::Unsaved, |()| Cached::Saved);
        Ok((cubes, cached))
    }

    fn unbaked(pyramid: &Pyramid, settings: &CubeSettings) -> Result<(Self, Relief), CubeError> {
        let layout = *pyramid.layout();
        let lattice = Lattice::new(&layout, settings)?;
        let relief = Relief::new(pyramid, &lattice);
        let cubes = Self {
            lattice,
            columns: lattice.stack(&relief),
            holes: relief.holes(),
            records: Vec::new(),
            layout,
            revision: pyramid.revision(),
            lineage: pyramid.lineage().clone(),
            top_nodes: pyramid.tile(layout.top()).map(|tile| tile.nodes.clone()),
        };
        match cubes.bytes() {
            bytes if bytes > CubeSettings::MAX_BYTES => Err(CubeError::TooLarge { bytes }),
            _ => Ok((cubes, relief)),
        }
    }

    /// A cube's side, in metres.
    pub fn side(&self) -> f64 {
        self.lattice.side
    }

    /// How far to the north, east, south and west the cubes reach from any eye, in metres.
    pub fn range(&self) -> f64 {
        f64::from(self.lattice.range) * self.side()
    }

    /// The memory that the bake takes, and the size of its file.
    pub fn bytes(&self) -> u64 {
        let count = self.columns.values.last().map_or(0, |column| column.first + column.layers);
        u64::from(count) * Record::size(&self.lattice) as u64
    }

    /// Whether `pyramid` is as it was at the bake. If not, the answers still hold, but baking again would hide more.
    pub fn is_current(&self, pyramid: &Pyramid) -> bool {
        let is_same = |(nodes, baked): (&Grid<Node>, &Grid<Node>)| {
            std::sync::Arc::ptr_eq(&nodes.values, &baked.values) || nodes == baked
        };
        let nodes = pyramid.tile(self.layout.top()).map(|tile| &tile.nodes);
        (*pyramid.layout(), pyramid.revision()) == (self.layout, self.revision)
            && nodes.zip(self.top_nodes.as_ref()).is_some_and(is_same)
    }
}

impl std::fmt::Debug for Cubes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cubes").field("lattice", &self.lattice).field("bytes", &self.bytes()).finish_non_exhaustive()
    }
}
