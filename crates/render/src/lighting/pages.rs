//! What the light needs that does not depend on the sun: heights, ambient occlusion and water depths, a page at a time.

use escarp_material::Surface;
use glam::{IVec2, UVec2};
use half::f16;
use half::slice::HalfFloatSliceExt;
use wgpu::TextureFormat;

use crate::gpu::texture::{self, Region};
use crate::lighting::grid::Grid;
use crate::lighting::shape::LightShape;
use crate::lighting::window::PAGE;
use crate::lighting::{ambient_occlusion, water_depth};

const HEIGHTS: TextureFormat = TextureFormat::R32Float;
const SKY: TextureFormat = TextureFormat::R8Unorm;
const WATER: TextureFormat = TextureFormat::Rg16Float;

/// A square of one cascade.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Page {
    pub level: u32,
    /// In pages from the map's corner.
    pub at: UVec2,
}

impl Page {
    /// Its own samples.
    pub fn grid(self) -> Grid {
        self.coarser_grid(0)
    }

    fn coarser_grid(self, levels: u32) -> Grid {
        let side = PAGE >> levels;
        Grid { level: self.level + levels, origin: (self.at * side).as_ivec2(), size: IVec2::splat(side as i32) }
    }

    /// All the samples that it is painted from.
    pub fn reads(self, surface: &Surface, shape: LightShape) -> impl Iterator<Item = Grid> {
        let layout = surface.pyramid.layout();
        let shores = shape.has_water.then(|| water_depth::reads(layout, self.grid())).into_iter().flatten();
        let skylines = ambient_occlusion::reads(layout, self.coarser_grid(shape.sky_levels()));
        [self.grid()].into_iter().chain(shores).chain(skylines)
    }
}

/// Pages that lie in a rectangle of the toroidal textures, and so are uploaded together.
pub(crate) struct Batch {
    pub first_slot: UVec2,
    /// In pages.
    pub size: UVec2,
    /// North row first.
    pub pages: Vec<Page>,
}

/// A batch's texels.
pub(crate) struct Painted {
    first_slot: UVec2,
    size: UVec2,
    heights: Vec<f32>,
    sky: Vec<u8>,
    water: Option<Vec<[f16; 2]>>,
}

impl Batch {
    pub fn paint(&self, surface: &Surface, shape: LightShape) -> Painted {
        profiling::scope!("paint light pages");
        let sky = |page: Page| ambient_occlusion::open_sky(surface, page.coarser_grid(shape.sky_levels()));
        let depths = |page: Page| {
            let mut halves = vec![[f16::ZERO; 2]; page.grid().len()];
            halves
                .as_flattened_mut()
                .convert_from_f32_slice(water_depth::soundings(surface, page.grid()).as_flattened());
            halves
        };
        Painted {
            first_slot: self.first_slot,
            size: self.size,
            heights: self.tiled(PAGE, |page| page.grid().lit_surface(surface)),
            sky: self.tiled(PAGE >> shape.sky_levels(), sky),
            water: shape.has_water.then(|| self.tiled(PAGE, depths)),
        }
    }

    /// Joins each page's square of `side` texels into one picture.
    fn tiled<T: Copy>(&self, side: u32, paint: impl Fn(Page) -> Vec<T>) -> Vec<T> {
        let side = side as usize;
        let mut texels = Vec::with_capacity(self.pages.len() * side * side);
        for row in self.pages.chunks(self.size.x as usize) {
            let squares: Vec<_> = row.iter().map(|&page| paint(page)).collect();
            for z in 0..side {
                squares.iter().for_each(|square| texels.extend_from_slice(&square[z * side..][..side]));
            }
        }
        texels
    }
}

/// Toroidal textures, with a layer for each cascade.
pub(crate) struct PageMaps {
    pub heights: wgpu::TextureView,
    pub sky: wgpu::TextureView,
    pub water_depths: Option<wgpu::TextureView>,
    sky_levels: u32,
}

impl PageMaps {
    pub fn new(device: &wgpu::Device, shape: LightShape) -> Self {
        let array = |label, format, side| texture::array(device, label, format, side, [shape.count, 1]);
        Self {
            heights: array("escarp light heights", HEIGHTS, shape.side),
            sky: array("escarp ambient occlusion", SKY, shape.side >> shape.sky_levels()),
            water_depths: shape.has_water.then(|| array("escarp water depths", WATER, shape.side)),
            sky_levels: shape.sky_levels(),
        }
    }

    pub fn bytes(device: &wgpu::Device, shape: LightShape) -> u64 {
        let array = |format, side| texture::array_bytes(device, format, side, [shape.count, 1]);
        let water = if shape.has_water { array(WATER, shape.side) } else { 0 };
        array(HEIGHTS, shape.side) + array(SKY, shape.side >> shape.sky_levels()) + water
    }

    pub fn upload(&self, queue: &wgpu::Queue, layer: u32, painted: &Painted) {
        profiling::scope!("upload light pages");
        let region = |side| Region { origin: painted.first_slot * side, size: painted.size * side, layer, mip: 0 };
        texture::write(queue, &self.heights, region(PAGE), &painted.heights);
        texture::write(queue, &self.sky, region(PAGE >> self.sky_levels), &painted.sky);
        if let Some((view, depths)) = self.water_depths.as_ref().zip(painted.water.as_ref()) {
            texture::write(queue, view, region(PAGE), depths);
        }
    }
}
