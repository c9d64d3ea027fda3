//! Opens a world: a pack by its URL, or heightmaps from their bytes.

use std::path::Path;
use std::time::Duration;

use escarp::archive::Memory;
use escarp::stream::{Fetch, LateReader, PackError};
use escarp::{Error, Flight, LoadOptions, Population, Scheduler, Shading, Terrain, World};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::problem::Problem;

/// Jobs run in slices of this length, in each frame and between frames.
const SLICE: Duration = Duration::from_millis(4);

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

    /// Reads heightmaps with any files that describe them, or a world file with all that it names.
    #[wasm_bindgen(js_name = fromFiles)]
    pub fn from_files(names: Vec<String>, contents: Vec<Uint8Array>, shading: &str) -> Result<Source, Problem> {
        let (scheduler, shading) = (scheduler(), shading_named(shading));
        let files: Memory = names.iter().zip(contents.iter().map(Uint8Array::to_vec)).collect();
        let input = match &names[..] {
            [only] => only,
            several => several.iter().find(|name| World::is_world_file(Path::new(name))).map_or("", String::as_str),
        };
        let world = World::open_in(files, input)?;
        let terrain = Terrain::load_with(&world, &options(&scheduler))?;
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
        self.world.sun.time.unwrap_or(escarp::Sun::DEFAULT_HOUR)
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
