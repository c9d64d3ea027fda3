//! Makes one mesh of an area, for other programs. `docs/formats.md` has the guarantees.

mod colours;
mod field;
mod glb;
mod rtin;
mod shape;

use colours::Colours;
use escarp_material::Surface;
use escarp_tiles::Area;
use field::Field;
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};
use shape::Shape;

use crate::{Error, Terrain};

const MOST_SAMPLES: u64 = 16_385 * 16_385;
const LARGEST_TEXTURE: u32 = 16_384;
/// A terrain that streams needs only this many cells a side in memory at once...
const BLOCK_CELLS: u32 = 512;
/// ...and so many around them, which the layers' rules look at.
const MARGIN: u32 = 64;

/// What goes in a [`TerrainMesh`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshOptions {
    /// Two opposite corners, as X and Z in the game's space. It grows to whole cells. By default, the whole map.
    pub area: Option<[DVec2; 2]>,
    /// The most metres by which the mesh may be above or below the ground. By default, 1.
    pub error: f32,
    /// Closes it into a solid, with walls and a level base that is this many metres under its lowest point.
    pub base: Option<f32>,
    /// The most pixels along a side of its colours, or 0 for none. By default, 4,096.
    pub texture_size: u32,
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self { area: None, error: 1.0, base: None, texture_size: 4096 }
    }
}

impl MeshOptions {
    /// Checks the values that do not depend on a terrain.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Error> {
        let complaint = if !(self.error >= 0.0 && self.error.is_finite()) {
            "a mesh's error must be 0 or more metres".into()
        } else if self.base.is_some_and(|depth| !(1e-3..=1e7).contains(&depth)) {
            "a mesh's base must be from 0.001 to 10000000 metres under it".into()
        } else if self.texture_size > LARGEST_TEXTURE {
            format!("a mesh's texture may be at most {LARGEST_TEXTURE} pixels a side")
        } else if self.area.is_some_and(|[a, b]| a.is_nan() || b.is_nan()) {
            "a mesh's area has a corner that is NaN".into()
        } else {
            return Ok(());
        };
        Err(Error::Value(complaint))
    }
}

/// Ground as triangles that share their vertices, with no crack or T-junction. The edges of a solid's walls have two
/// or more vertices in one place, for their different normals.
#[derive(Clone)]
#[non_exhaustive]
pub struct TerrainMesh {
    /// What its positions are measured from, in the game's space: its north-west corner, at the terrain's height 0.
    pub origin: DVec3,
    /// Metres from the `origin`.
    pub positions: Vec<Vec3>,
    /// One for each position, of unit length.
    pub normals: Vec<Vec3>,
    /// Where each position is in the `colours`, from 0, 0 at their top left. Empty if they are.
    pub uvs: Vec<Vec2>,
    /// Indices of positions, anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// The ground's colours, unlit: sRGB, north row first.
    pub colours: Vec<[u8; 3]>,
    /// Their width and height.
    pub colours_size: UVec2,
}

impl std::fmt::Debug for TerrainMesh {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (origin, triangles) = (&self.origin, &self.triangles.len());
        f.debug_struct("TerrainMesh").field("origin", origin).field("triangles", triangles).finish_non_exhaustive()
    }
}

impl Terrain {
    /// Makes a mesh of the ground as it is now, on all cores and with no GPU. It loads what it needs a part at a time.
    ///
    /// # Errors
    /// If the options make no sense, the area has no ground or more than 16,385² samples, the mesh would have more than
    /// 2²⁶ vertices, or a tile or a layer's texture fails to load.
    pub fn wait_for_mesh(&self, options: &MeshOptions) -> Result<TerrainMesh, Error> {
        options.check()?;
        let (mut surface, position) = (Surface::clone(self.as_ref()), self.position());
        let (layout, area) = (*surface.pyramid.layout(), self.samples_to_mesh(options.area)?);
        let mut field = Field::new(area);
        let mut colours =
            (options.texture_size > 0).then(|| Colours::new(&surface, area, options.texture_size)).transpose()?;
        for block in blocks(area) {
            let hold = self.hold(block.grown(MARGIN, layout.size()));
            hold.wait()?;
            surface.pyramid = self.snapshot();
            field.read(&surface.pyramid, block);
            colours.iter_mut().for_each(|colours| colours.paint(&surface, block));
        }

        let Shape { positions, normals, triangles } = Shape::new(&field, &layout, options.error, options.base)?;
        let corner = area.first.as_dvec2() * layout.cell();
        Ok(TerrainMesh {
            origin: position + DVec3::new(corner.x, 0.0, corner.y),
            uvs: colours.as_ref().map_or_else(Vec::new, |it| it.uvs(&positions, area.first, layout.cell())),
            colours_size: colours.as_ref().map_or(UVec2::ZERO, Colours::size),
            colours: colours.map_or_else(Vec::new, |it| it.pixels),
            positions,
            normals,
            triangles,
        })
    }

    fn samples_to_mesh(&self, corners: Option<[DVec2; 2]>) -> Result<Area, Error> {
        let layout = *self.as_ref().pyramid.layout();
        let [a, b] = corners.map_or([DVec2::ZERO, layout.extent()], |it| it.map(|at| at - self.position().xz()));
        // A corner that is meant to be on a sample must not be rounded into the next cell.
        let slack = layout.cell() * 1e-6;
        let Some(area) = layout.area(a.min(b) + slack, a.max(b) - slack).filter(|it| it.size().min_element() > 1)
        else {
            let DVec2 { x: width, y: depth } = layout.extent();
            return Err(Error::Value(format!("the area covers none of the map, which is {width:.0} x {depth:.0} m")));
        };
        let UVec2 { x: columns, y: rows } = area.size();
        if u64::from(columns) * u64::from(rows) > MOST_SAMPLES {
            let limit = "a mesh's limit of 16385x16385 in all: take a smaller area, or resample the map";
            return Err(Error::Value(format!("{columns}x{rows} samples is past {limit}")));
        }
        Ok(area)
    }
}

/// Parts of an area that share their edges, and line up with the tiles.
fn blocks(area: Area) -> impl Iterator<Item = Area> {
    let corners = Area { first: area.first / BLOCK_CELLS, last: (area.last - 1) / BLOCK_CELLS };
    corners.iter().filter_map(move |at| area.overlap(Area { first: at * BLOCK_CELLS, last: (at + 1) * BLOCK_CELLS }))
}
