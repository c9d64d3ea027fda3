//! Bakes the ground's colours into one picture.

use escarp_material::{Layer, Painter, Square, Surface, Swatch, TextureSet};
use escarp_tiles::Area;
use glam::{DVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::Error;

/// Texels along the side of what one thread paints.
const PAGE: u32 = 128;

/// The texels of one [`Square::level`] that cover an area.
pub(super) struct Colours {
    level: i32,
    texels: Area,
    swatches: Vec<Swatch>,
    /// sRGB, north row first.
    pub pixels: Vec<[u8; 3]>,
}

impl Colours {
    /// The finest that is worth painting and has at most `side` texels a side. It is black until it is painted.
    pub fn new(surface: &Surface, area: Area, side: u32) -> Result<Self, Error> {
        let fits = |&level: &i32| texels_over(area, level).size().max_element() <= side;
        let level = (surface.finest_level()..).find(fits).expect("one texel covers any map");
        let texels = texels_over(area, level);
        let pixels = vec![[0; 3]; texels.size().as_usizevec2().element_product()];
        Ok(Self { level, texels, swatches: swatches(&surface.layers)?, pixels })
    }

    pub fn size(&self) -> UVec2 {
        self.texels.size()
    }

    /// Paints the texels over a `block` of samples, which `surface` has loaded.
    pub fn paint(&mut self, surface: &Surface, block: Area) {
        let Area { first, last } = texels_over(block, self.level);
        let pages = Area::of_size((last - first) / PAGE + 1).iter().map(|page| first + page * PAGE);
        let pages: Vec<_> = pages.map(|first| Area { first, last: (first + PAGE - 1).min(last) }).collect();
        let paint = |page: &Area| {
            let side = page.size().max_element() as usize;
            let square = Square { level: self.level, origin: page.first.as_ivec2(), side };
            Painter::new(surface, square).colours(&self.swatches)
        };
        let painted: Vec<_> = pages.par_iter().map(paint).collect();

        // A painter gives the square roots of linear light.
        let srgb: [u8; 256] = std::array::from_fn(|root| fast_srgb8::f32_to_srgb8((root as f32 / 255.0).powi(2)));
        let width = self.size().x as usize;
        for (page, texels) in pages.iter().zip(painted) {
            let (corner, size) = ((page.first - self.texels.first).as_usizevec2(), page.size().as_usizevec2());
            for (z, texels) in (corner.y..corner.y + size.y).zip(texels.chunks(size.max_element())) {
                for (pixel, &[red, green, blue, _]) in
                    self.pixels[z * width + corner.x..][..size.x].iter_mut().zip(texels)
                {
                    *pixel = [srgb[usize::from(red)], srgb[usize::from(green)], srgb[usize::from(blue)]];
                }
            }
        }
    }

    /// Where `positions` are in the picture. They are measured from the sample `corner`, of a map with such a `cell`.
    pub fn uvs(&self, positions: &[Vec3], corner: UVec2, cell: DVec2) -> Vec<Vec2> {
        let (cells, size) = (f64::from(self.level).exp2(), self.size().as_dvec2());
        let (scale, start) =
            (1.0 / (cell * cells * size), (corner.as_dvec2() / cells - self.texels.first.as_dvec2()) / size);
        positions.par_iter().map(|position| (start + position.xz().as_dvec2() * scale).as_vec2()).collect()
    }
}

fn texels_over(samples: Area, level: i32) -> Area {
    let [first, last] = [samples.first, samples.last].map(|at| at.as_dvec2() / f64::from(level).exp2());
    Area { first: first.floor().as_uvec2(), last: last.ceil().as_uvec2() - 1 }
}

/// Each layer's colour from afar, which takes reading its textures.
fn swatches(layers: &[Layer]) -> Result<Vec<Swatch>, Error> {
    let sources: Vec<_> = layers.iter().filter_map(|layer| layer.texture.clone()).collect();
    let averages = if sources.is_empty() { Vec::new() } else { TextureSet::load(&sources, true)?.averages };
    let mut averages = averages.iter();
    Ok(layers.iter().map(|layer| Swatch::new(layer, layer.texture.as_ref().and_then(|_| averages.next()))).collect())
}
