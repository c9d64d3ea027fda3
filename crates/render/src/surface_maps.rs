//! The three clipmaps that the terrain's shaders read.

use escarp_material::{Surface, Swatch, Tier};
use escarp_quadtree::Patch;
use escarp_tiles::Cover;
use wgpu::TextureFormat;

use crate::clipmap::{Clipmap, Placement, Shape};

const MAPS: [(&str, TextureFormat); 3] = [
    ("escarp normals", TextureFormat::Rgba8Unorm),
    ("escarp colours", TextureFormat::Rgba8Unorm),
    ("escarp weights", TextureFormat::Rgba32Uint),
];

/// What painting the layers takes.
#[derive(Clone, Copy)]
pub(crate) struct Palette<'a> {
    pub swatches: &'a [Swatch],
    pub splat_range: f32,
}

pub(crate) struct SurfaceMaps {
    /// Normals, colours and weights.
    pub maps: [Clipmap; 3],
}

impl SurfaceMaps {
    /// Takes no memory until it is first updated.
    pub fn new(device: &wgpu::Device) -> Self {
        let shape = Shape { finest: 0, last_layer: 0, window: 0 };
        Self { maps: MAPS.map(|(label, format)| Clipmap::new(device, label, format, shape, 0)) }
    }

    /// Paints what `patches` need, which without a `palette` is normals alone. Returns how many pages that was.
    pub fn update(
        &mut self,
        (device, queue): (&wgpu::Device, &wgpu::Queue),
        surface: &Surface,
        placement: &Placement,
        patches: &[Patch],
        palette: Option<Palette>,
    ) -> u32 {
        let all = placement.shape.last_layer + 1;
        let layers = match palette {
            Some(Palette { splat_range, .. }) if splat_range > 0.0 => [all, all, placement.layer_at(splat_range) + 1],
            Some(_) => [all, all, 0],
            None => [all, 0, 0],
        };
        // Bare, solid ground needs only the normal's two channels.
        let (mut formats, is_bare) = (MAPS, palette.is_none() && surface.pyramid.bounds().cover < Cover::Holed);
        if is_bare {
            formats[0].1 = TextureFormat::Rg8Unorm;
        }
        for ((map, (label, format)), layers) in self.maps.iter_mut().zip(formats).zip(layers) {
            if !map.fits(placement.shape, layers) {
                *map = Clipmap::new(device, label, format, placement.shape, layers);
            }
        }

        let [normals, colours, weights] = &mut self.maps;
        let boxes = patches.iter().map(|patch| &patch.aabb);
        let everywhere = (boxes.clone(), f32::INFINITY);
        let paint_normals = |square| surface.paint_normals(square, palette.is_some());
        if is_bare {
            let tilts = |square| paint_normals(square).into_iter().map(|[x, z, ..]: [u8; 4]| [x, z]).collect();
            return normals.cover(queue, placement, everywhere, tilts);
        }
        let painted = normals.cover(queue, placement, everywhere.clone(), paint_normals);
        let Some(Palette { swatches, splat_range }) = palette else { return painted };
        let near = (boxes.filter(|aabb| Tier::at(aabb.nearest(), splat_range) == Tier::Splat), splat_range);
        painted
            + colours.cover(queue, placement, everywhere, |square| surface.paint_colours(square, swatches))
            + weights.cover(queue, placement, near, |square| surface.paint_weights(square))
    }
}
