//! Opens a world: a pack by its URL, or a heightmap that has been read.

use std::time::Duration;

use escarp::heightmap::{Georeference, Heightmap};
use escarp::stream::{Fetch, LateReader, PackError};
use escarp::{Error, Flight, LoadOptions, Population, Scheduler, Shading, Terrain, World};
use wasm_bindgen::prelude::*;

use crate::problem::Problem;

/// Jobs run in slices of this length, in each frame and between frames.
const SLICE: Duration = Duration::from_millis(4);

/// As `readers` writes it.
#[derive(serde::Deserialize)]
struct Description {
    width: u32,
    height: u32,
    cell: [f64; 2],
    georeference: Option<Georeference>,
    assumptions: Vec<String>,
}

/// A world that is ready to be drawn.
#[wasm_bindgen]
pub struct Source {
    pub(crate) world: World,
    pub(crate) terrain: Terrain,
    pub(crate) population: Population,
    pub(crate) tour: Flight,
    pub(crate) shading: Shading,
    pub(crate) scheduler: Scheduler,
}

#[wasm_bindgen]
impl Source {
    /// Streams the pack at `url`, which errors call `name`.
    #[wasm_bindgen(js_name = fromPack)]
    pub async fn from_pack(url: String, name: String, shading: String) -> Result<Source, Problem> {
        let (reader, scheduler, shading) = (LateReader::new(Fetch::new(url)), scheduler(), shading_named(&shading));
        let (world, terrain) = Terrain::open_later(&name, &reader, &options(&scheduler)).await?;
        // A row of objects asks for the ground under it.
        let population = reader.retry(|| world.for_shading(shading).populate(&terrain, None)).await;
        let population = population.map_err(|cause| Error::from(PackError::new(name, cause.into())))??;
        Self::new(world, terrain, population, shading, scheduler)
    }

    /// Takes what the readers have made of some files.
    #[wasm_bindgen(js_name = fromHeights)]
    pub fn from_heights(heights: Vec<f32>, description: &str, shading: &str) -> Result<Source, Problem> {
        let (world, scheduler, shading) = (World::default(), scheduler(), shading_named(shading));
        let Description { width, height, cell, georeference, assumptions } =
            serde_json::from_str(description).map_err(|error| Problem(error.to_string()))?;
        let map = Heightmap { width, height, cell, heights };
        let terrain = Terrain::imported(map, georeference, assumptions, &world, &options(&scheduler))?;
        let population = world.for_shading(shading).populate(&terrain, None)?;
        Self::new(world, terrain, population, shading, scheduler)
    }

    /// The map's width and depth, in metres.
    pub fn extent(&self) -> Vec<f64> {
        self.terrain.extent().to_array().into()
    }

    /// What its files left unsaid.
    pub fn notes(&self) -> Vec<String> {
        [self.terrain.assumptions(), &self.population.notes].concat()
    }

    /// The time of day that it was saved with.
    pub fn hour(&self) -> f32 {
        self.world.hour_over(&self.terrain)
    }
}

impl Source {
    fn new(
        world: World,
        terrain: Terrain,
        population: Population,
        shading: Shading,
        scheduler: Scheduler,
    ) -> Result<Self, Problem> {
        let tour = Flight::new(&world.tour(&terrain)?, &terrain, None)?;
        Ok(Self { world, terrain, population, tour, shading, scheduler })
    }
}

fn scheduler() -> Scheduler {
    Scheduler::without_threads().with_frame_budget(SLICE)
}

fn options(scheduler: &Scheduler) -> LoadOptions<'_> {
    LoadOptions { scheduler: Some(scheduler), ..LoadOptions::default() }
}

fn shading_named(name: &str) -> Shading {
    Shading::ALL.into_iter().find(|shading| shading.name() == name).unwrap_or(Shading::Full)
}
