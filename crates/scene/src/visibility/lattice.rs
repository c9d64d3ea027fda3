//! How space is cut into cubes.

use escarp_tiles::{Area, Grid, Layout, NODE_CELLS};
use glam::{DVec2, UVec2};

use super::relief::{Relief, SQUARES};
use super::{CubeError, CubeSettings};

/// By default, no more cubes than this lie along the map, and none is fewer than so many cells wide.
const MOST_ALONG: f64 = 90.0;
const LEAST_CELLS: u32 = 16;
/// Layers that are baked above a column's highest ground, and the most that are baked in all.
const HEADROOM: i64 = 1;
const MOST_LAYERS: i64 = 16;

/// The settings, as they work out for one map. Layer `n` of cubes starts at the height `n * side`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice {
    pub side: f64,
    pub columns: UVec2,
    pub range: u32,
    pub mesh_error: f32,
    pub stature: f32,
    /// The level of the nodes whose bounds are read.
    pub level: u32,
}

/// The cubes of open air over one square of the map.
#[derive(Clone, Copy, Debug)]
pub(super) struct Column {
    /// The layers that hold its lowest ground and its highest.
    pub base: i64,
    pub summit: i64,
    /// The height of its highest ground.
    pub ceiling: f32,
    /// How many cubes are baked, from the base up, and the record of the first.
    pub layers: u32,
    pub first: u32,
}

impl Lattice {
    pub fn new(layout: &Layout, settings: &CubeSettings) -> Result<Self, CubeError> {
        settings.check()?;
        let (extent, cell) = (layout.extent(), layout.cell());
        let cells = (extent.max_element() / cell.max_element() / MOST_ALONG).ceil() as u32;
        let side = settings.side.unwrap_or(f64::from(cells.max(LEAST_CELLS).next_power_of_two()) * cell.max_element());
        let columns = (extent / side).ceil().max(DVec2::ONE);
        if columns.element_product() > CubeSettings::MAX_COLUMNS as f64 {
            return Err(CubeError::TooMany { columns: columns.element_product() as u64 });
        }
        let nodes_in_square = side / f64::from(SQUARES * NODE_CELLS) / cell.element_product().sqrt();
        Ok(Self {
            side,
            columns: columns.as_uvec2(),
            range: settings.range.min(columns.max_element() as u32),
            mesh_error: settings.mesh_error,
            stature: settings.stature,
            level: ((nodes_in_square * 1.001) as u64).max(1).ilog2().min(layout.top().level),
        })
    }

    /// Finds the open air in each column.
    pub fn stack(&self, relief: &Relief) -> Grid<Column> {
        let (floors, ceilings, mut next) = (relief.floors(SQUARES), relief.ceilings(SQUARES), 0);
        Grid::from_fn(self.columns, |at| {
            let [base, summit] = [floors[at], ceilings[at]].map(|height| self.layer(height.into()));
            let layers = summit.saturating_sub(base).saturating_add(1 + HEADROOM).clamp(0, MOST_LAYERS) as u32;
            next += layers;
            Column { base, summit, ceiling: ceilings[at], layers, first: next - layers }
        })
    }

    #[inline]
    pub fn layer(&self, height: f64) -> i64 {
        (height / self.side).floor() as i64
    }

    /// The column over a position in metres, or else the nearest.
    #[inline]
    pub fn column(&self, at: DVec2) -> UVec2 {
        (at / self.side).as_uvec2().min(self.columns - 1)
    }

    /// The columns that are in range of one.
    #[inline]
    pub fn around(&self, column: UVec2) -> Area {
        Area { first: column, last: column }.grown(self.range, self.columns)
    }

    /// The corners of some columns, in metres.
    #[inline]
    pub fn corners(&self, columns: Area) -> [DVec2; 2] {
        [columns.first, columns.last + 1].map(|at| at.as_dvec2() * self.side)
    }

    /// How far to lower a sight line for each metre of its length, to allow for the mesh's error. It is a little
    /// more than the error, since lowering a line may lengthen it.
    #[inline]
    pub fn allowance(&self) -> f32 {
        self.mesh_error / (1.0 - 3.0 * self.mesh_error)
    }
}
