//! What a page's script may ask of the ground, and do to it. Each call loads what it needs.

use escarp::glam::{DVec2, DVec3};
use escarp::{Brush, Edit, Error, Terrain};
use wasm_bindgen::prelude::*;

use crate::problem::Problem;
use crate::source::Source;

/// A handle to a terrain.
#[wasm_bindgen]
pub struct Ground(Terrain);

#[wasm_bindgen]
impl Ground {
    /// That of `source`.
    #[wasm_bindgen(constructor)]
    pub fn new(source: &Source) -> Self {
        Self(source.terrain.clone())
    }

    /// `None` off the map and in a hole.
    #[wasm_bindgen(js_name = heightAt)]
    pub async fn height_at(&self, x: f64, z: f64) -> Result<Option<f64>, Problem> {
        self.near(DVec2::new(x, z), 0.0, |terrain| terrain.wait_for(|queries| queries.height_at(x, z))).await
    }

    /// The height of the water's surface. `None` where there is none.
    #[wasm_bindgen(js_name = waterAt)]
    pub async fn water_at(&self, x: f64, z: f64) -> Result<Option<f64>, Problem> {
        let water = self.near(DVec2::new(x, z), 0.0, |terrain| terrain.wait_for(|queries| queries.water_at(x, z)));
        Ok(water.await?.flatten().map(|water| water.height))
    }

    /// Makes a mound, or with negative `metres` a hollow.
    pub async fn raise(&self, x: f64, z: f64, radius: f64, metres: f32) -> Result<(), Problem> {
        let (centre, brush) = (DVec2::new(x, z), Brush::soft(DVec2::new(x, z), radius));
        let edit = if metres < 0.0 { Edit::Lower(brush, -metres) } else { Edit::Raise(brush, metres) };
        self.near(centre, radius, |terrain| terrain.edit(&edit).map(drop)).await
    }
}

impl Ground {
    async fn near<T>(&self, at: DVec2, radius: f64, call: impl Fn(&Terrain) -> Result<T, Error>) -> Result<T, Problem> {
        let _hold = self.0.keep_loaded(DVec3::new(at.x, 0.0, at.y), radius);
        Ok(self.0.until_loaded(call).await?)
    }
}
