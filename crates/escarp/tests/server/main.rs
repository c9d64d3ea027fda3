//! What a game can do with no GPU: queries and physics.

#[cfg(feature = "objects")]
mod dressing;
#[path = "../../../tiles/tests/pyramid/map.rs"]
mod map;
mod mesh;
#[cfg(feature = "objects")]
mod objects;
#[cfg(all(feature = "objects", feature = "rapier"))]
mod obstacles;
#[cfg(feature = "rapier")]
mod physics;
mod queries;
mod strokes;
#[cfg(feature = "objects")]
mod walking;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use escarp::heightmap::Heightmap;
use escarp::{LoadOptions, SourceError, Terrain, TileSource, Window, World};
use glam::{DVec2, UVec2};

use map::Map;

impl Map {
    fn terrain(&self) -> Terrain {
        self.terrain_in(&World::default())
    }

    fn terrain_in(&self, world: &World) -> Terrain {
        let (width, height) = self.size.into();
        Terrain::new(Heightmap { width, height, cell: self.cell.into(), heights: self.heights.clone() }, world).unwrap()
    }
}

/// 65 km of gentle swells, made on demand.
#[derive(Clone, Default)]
struct Swells {
    delay: Duration,
    is_broken: Arc<AtomicBool>,
}

impl Swells {
    /// The triangles are within 2 mm of it.
    fn height(at: DVec2) -> f64 {
        3.0 * (at.x / 23.0).sin() * (at.y / 31.0).cos()
    }

    fn terrain(&self, megabytes: usize) -> Terrain {
        let options = LoadOptions { memory_budget: megabytes << 20, ..LoadOptions::default() };
        Terrain::from_source(self.clone(), &World::default(), &options).unwrap()
    }
}

impl TileSource for Swells {
    fn size(&self) -> UVec2 {
        UVec2::splat(65_537)
    }

    fn cell(&self) -> DVec2 {
        DVec2::ONE
    }

    fn heights(&self, window: Window, out: &mut [f32]) -> Result<(), SourceError> {
        std::thread::sleep(self.delay);
        out.iter_mut().zip(window.samples()).for_each(|(height, at)| *height = Self::height(at.as_dvec2()) as f32);
        if self.is_broken.load(Relaxed) { Err("the source is broken".into()) } else { Ok(()) }
    }

    fn height_range(&self) -> [f32; 2] {
        [-4.0, 4.0]
    }

    fn steepest(&self) -> f32 {
        0.2
    }
}
