//! Props and lamps.

mod culling;
mod film;
mod forest;
mod grass;
mod inspection;
mod lamps;
mod lighting_passes;
mod models;
mod moving;
mod overdraw;
mod own_meshes;
mod retained;
mod samplers;
mod sunlight;
mod temporal;
mod timing;
mod wind;

use std::sync::Arc;

use escarp::models::{Level, Material, Part, Vertex};
use escarp::{Gpu, Look, Model, Population, Settings, Sun, View, Visible, World};
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3};

use super::{Picture, Studio};
use crate::map::Map;

const SIZE: UVec2 = UVec2::new(160, 96);
const BARE: &str = "water-level = 'none'\nlayer = [{ colour = [160, 160, 160] }]\n";

/// A studio with a population.
struct Stage {
    studio: Studio,
    population: Population,
    visible: Visible,
}

impl Stage {
    fn new(gpu: &Gpu, map: &Map, world: &World, sun: Sun) -> Self {
        let (terrain, look) = (
            map.terrain(world),
            Look { sun, haze: 0.0, clouds: 0.0, exposure: Some(0.0), edge_mist: false, ..Look::default() },
        );
        let population = world.populate(&terrain, None).unwrap();
        Self { studio: Studio::new(gpu, terrain, SIZE, look), population, visible: Visible::default() }
    }

    /// On level ground, 256 m square and at a height of 0.
    fn level(gpu: &Gpu, text: &str, sun: Sun) -> Self {
        let map = Map::from_fn(UVec2::splat(65), DVec2::splat(4.0), |_| 0.0);
        Self::new(gpu, &map, &crate::world(&format!("{BARE}{text}")), sun)
    }

    fn draw(&mut self, view: &View) -> Picture {
        self.draw_with(view, Settings::default())
    }

    fn draw_with(&mut self, view: &View, settings: Settings) -> Picture {
        self.studio.insist_on_grain();
        let Studio { terrain, offscreen, patches, drawn, .. } = &mut self.studio;
        terrain.settings = settings;
        terrain.select_settled(view, patches);
        self.population.update(&[patches]);
        let seen = self.population.cull(patches, &mut self.visible);
        *drawn = offscreen.draw_populated(patches, seen, view).unwrap();
        Picture { size: view.size, pixels: offscreen.pixels().unwrap() }
    }

    /// The shadow passes that a frame takes.
    fn passes(&mut self, view: &View) -> u32 {
        self.draw(view);
        self.studio.drawn.shadow_passes
    }
}

/// A shore with a near barn, distant rocks and a lamp: something for every pass.
fn shore(gpu: &Gpu) -> (Stage, View) {
    let map = Map::from_fn(UVec2::splat(65), DVec2::splat(4.0), |at| (at.x - 110.0) / 20.0);
    let world = crate::world(
        "water-level = 0
        layer = [{ colour = [160, 160, 160] }]
        visibility = { shadow-distance = 60 }
        object = [{ model = 'barn', at = [135, 190] }, { model = 'conifer', at = [122, 205] },
            { model = 'rock', at = [130, 100], scale = 3 }]
        light = [{ at = [125, 5, 200], range = 30, intensity = 500, shadows = true }]",
    );
    let stage = Stage::new(gpu, &map, &world, Sun { azimuth: 120.0, elevation: 30.0 });
    (stage, looking([120.0, 6.0, 225.0], [120.0, 4.0, 100.0]))
}

fn looking(eye: [f64; 3], target: [f64; 3]) -> View {
    View::look_at(eye.into(), target.into(), 1.0, SIZE).unwrap()
}

/// The colour that a picture has at a point.
fn seen_at(picture: &Picture, view: &View, point: DVec3) -> Vec3 {
    let aside = crate::cameras::project(view, point).unwrap();
    let pixel = (view.size.as_dvec2() / 2.0 + aside * DVec2::new(1.0, -1.0)).as_uvec2();
    picture.light_at(pixel.x, pixel.y)
}

/// A square 2 m across that stands on the origin and faces +Z.
fn board(material: Material) -> Level {
    let corner = |uv: Vec2| {
        let position = Vec3::new(2.0 * uv.x - 1.0, 2.0 - 2.0 * uv.y, 0.0);
        Vertex { position, normal: Vec3::Z, uv, tint: Vec3::ONE }
    };
    let vertices = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO].map(corner).into();
    Level { parts: vec![Part { material, vertices, triangles: vec![[0, 1, 2], [0, 2, 3]] }], least_pixels: 0.0 }
}

fn model(levels: impl Into<Vec<Level>>) -> Arc<Model> {
    Model::new(levels.into()).unwrap().into()
}
