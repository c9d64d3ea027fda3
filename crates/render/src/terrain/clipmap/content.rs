//! What the clipmaps can hold, and how a square of each is painted.

use std::cell::LazyCell;
use std::sync::Arc;

use escarp_material::{Painter, Square, Surface, Swatch};
use escarp_tiles::Area;
use glam::{IVec2, UVec2, Vec3};
use wgpu::TextureFormat;

use crate::gpu::texture::{self, Region};
use crate::gpu::upload::{Piece, staged_bytes};
use crate::terrain::clipmap::shape::{ClipmapShape, PAGE};

/// Holes take a bit each, and run eastward from a byte's lowest.
const HOLES_A_TEXEL: u32 = u8::BITS;

/// One map of the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    /// The heights' own normals, for shading with no layers.
    Tilts,
    Normals,
    Colours,
    /// With how much the ground faces [`Palette::to_sun`] in place of its roughness, which the sun alone ignores.
    SunlitColours,
    Weights,
    Holes,
    /// What the game's own shaders read.
    Ground,
}

impl Content {
    fn label(self) -> &'static str {
        match self {
            Self::Tilts | Self::Normals => "escarp normals",
            Self::Colours | Self::SunlitColours => "escarp colours",
            Self::Weights => "escarp weights",
            Self::Holes => "escarp holes",
            Self::Ground => "escarp ground",
        }
    }

    fn format(self) -> TextureFormat {
        match self {
            Self::Tilts | Self::Normals | Self::Colours | Self::SunlitColours => TextureFormat::Rgba8Unorm,
            Self::Weights | Self::Ground => TextureFormat::Rgba32Uint,
            Self::Holes => TextureFormat::R8Uint,
        }
    }

    /// What a size or a place in a window comes to in the texture.
    fn packed(self, texels: UVec2) -> UVec2 {
        if self == Self::Holes { texels.with_x(texels.x / HOLES_A_TEXEL) } else { texels }
    }

    pub fn texture(self, device: &wgpu::Device, shape: ClipmapShape) -> wgpu::TextureView {
        let size = self.packed(UVec2::splat(shape.window));
        let mut descriptor = texture::describe(self.label(), size, self.format(), texture::SAMPLED);
        descriptor.size.depth_or_array_layers = texture::padded(device, shape.levels);
        texture::all_layers(&device.create_texture(&descriptor))
    }

    /// What [`Self::texture`] takes.
    pub fn bytes(self, device: &wgpu::Device, shape: ClipmapShape) -> u64 {
        let layer = texture::extent(self.packed(UVec2::splat(shape.window)));
        self.format().theoretical_memory_footprint(layer) * u64::from(texture::padded(device, shape.levels))
    }

    /// What a page takes in a staging buffer.
    pub fn page_bytes(self) -> u64 {
        staged_bytes(self.packed(UVec2::splat(PAGE)), self.format())
    }
}

/// What painting reads.
#[derive(Clone)]
pub(crate) struct Palette {
    /// With the heights of the latest patch list.
    pub surface: Arc<Surface>,
    pub swatches: Arc<[Swatch]>,
    /// Where the sun was in the first frame.
    pub to_sun: Vec3,
}

/// A page to paint, and the maps to paint it in. They share the work on its heights and weights.
pub(crate) struct Task {
    pub page: Square,
    /// If there are any, only what depends on these samples is painted.
    pub edited: Option<Area>,
    /// Of the texture arrays.
    pub layer: u32,
    pub maps: Vec<(Content, wgpu::TextureView)>,
}

impl Task {
    pub fn paint(&self, Palette { surface, swatches, to_sun }: &Palette) -> Vec<Piece> {
        profiling::scope!("paint a page");
        let square = self.square(surface);
        let painter = LazyCell::new(|| Painter::new(surface, square));
        let paint = |(content, view): &(Content, wgpu::TextureView)| {
            let bytes = match content {
                Content::Tilts | Content::Normals => painter.normals(*content == Content::Normals).into_flattened(),
                Content::Colours => painter.colours(swatches).into_flattened(),
                Content::SunlitColours => painter.sunlit_colours(swatches, *to_sun).into_flattened(),
                Content::Weights => bytemuck::cast_slice(&painter.texture_weights()).to_vec(),
                Content::Holes => square.holes(&surface.pyramid).chunks(HOLES_A_TEXEL as usize).map(bits).collect(),
                Content::Ground => bytemuck::cast_slice(&painter.ground()).to_vec(),
            };
            let origin = square.origin.rem_euclid(IVec2::splat(view.texture().height() as i32)).as_uvec2();
            let [origin, size] = [origin, UVec2::splat(square.side as u32)].map(|texels| content.packed(texels));
            Piece { view: view.clone(), region: Region { origin, size, layer: self.layer, mip: 0 }, bytes }
        };
        self.maps.iter().map(paint).collect()
    }

    /// The least square of the page that covers what is to be painted, and splits no byte of holes.
    fn square(&self, surface: &Surface) -> Square {
        let (page, grain) = (self.page, HOLES_A_TEXEL as i32);
        let Some([from, to]) = self.edited.map(|area| surface.texels_changed_by(area, page.level)) else { return page };
        let page_end = page.origin + page.side as i32;
        let first = from.max(page.origin) & -grain;
        let end = (to.min(page_end - 1) + grain) & -grain;
        let side = (end - first).max_element().max(grain);
        Square { origin: first.min(page_end - side), side: side as usize, ..page }
    }
}

fn bits(flags: &[bool]) -> u8 {
    flags.iter().rev().fold(0, |byte, &flag| byte << 1 | u8::from(flag))
}
