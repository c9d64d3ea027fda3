//! The engine, through the API that a game uses. The tests under `gpu` draw, and fail if there is no adapter.

mod archives;
mod camera_paths;
#[path = "../../../quadtree/tests/selection/cameras.rs"]
mod cameras;
mod climate;
mod editing;
mod gpu;
mod late_reads;
#[path = "../../../tiles/tests/pyramid/map.rs"]
mod map;
#[path = "../../../quadtree/tests/selection/mesh.rs"]
mod mesh;
mod network;
#[cfg(feature = "http")]
#[path = "../../../stream/tests/pack/nginx.rs"]
mod nginx;
mod population;
mod replication;
mod resizing;
mod streamed_error;
mod streaming;
mod tracks;
mod water;
mod world_files;

use escarp::Optimisation as Switch;

use std::path::Path;
use std::sync::LazyLock;

use escarp::heightmap::{Heightmap, Landscape};
use escarp::{Terrain, World};

use map::Map;

/// Eroded mountains, 4 km across.
static MOUNTAINS: LazyLock<Map> = LazyLock::new(|| {
    let Heightmap { width, height, cell, heights } = Landscape::new(7, [513; 2], 8.0).unwrap().heightmap();
    Map { size: [width, height].into(), cell: cell.into(), heights }
});

/// A world from the text of its file, less the version, as if it were in `folder`.
fn world_in(folder: &Path, text: &str) -> World {
    World::parse(&format!("version = 1\n{text}"), &folder.join("world.toml")).unwrap()
}

fn world(text: &str) -> World {
    world_in(Path::new(""), text)
}

/// One flat grey layer and no water, which is quick to load.
fn bare() -> World {
    world("water-level = 'none'\nlayer = [{ colour = [160, 160, 160] }]")
}

impl Map {
    fn terrain(&self, world: &World) -> Terrain {
        let (width, height) = self.size.into();
        Terrain::new(Heightmap { width, height, cell: self.cell.into(), heights: self.heights.clone() }, world).unwrap()
    }

    /// The point of the surface over `at`.
    fn ground(&self, at: glam::DVec2) -> glam::DVec3 {
        glam::DVec3::new(at.x, self.height(at), at.y)
    }
}
