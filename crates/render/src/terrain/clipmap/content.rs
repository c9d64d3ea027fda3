//! What the clipmaps can hold, and how a square of each is painted.

use std::cell::LazyCell;
use std::sync::Arc;

use escarp_material::{Painter, Square, Surface, Swatch};
use escarp_tiles::Area;
use glam::{IVec2, UVec2, Vec3};
use wgpu::TextureFormat;

use crate::gpu::texture::{self, Region};
use crate::gpu::upload::Piece;
use crate::terrain::clipmap::placement::{MIPS, PAGE, Shape};

/// A strip is painted in squares of at least this many texels a side, since each has a cost of its own.
const NARROWEST: i32 = 24;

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
    /// What `shaders/ground.wgsl` reads.
    Ground,
}

impl Content {
    /// Its label, its format and its mips. Integer formats are not filtered, and so get none.
    fn describe(self) -> (&'static str, TextureFormat, u32) {
        match self {
            Self::Tilts | Self::Normals => ("escarp normals", TextureFormat::Rgba8Unorm, MIPS),
            Self::Colours | Self::SunlitColours => ("escarp colours", TextureFormat::Rgba8Unorm, MIPS),
            Self::Weights => ("escarp weights", TextureFormat::Rgba32Uint, 1),
            Self::Holes => ("escarp holes", TextureFormat::R8Uint, 1),
            Self::Ground => ("escarp ground", TextureFormat::Rgba32Uint, 1),
        }
    }

    pub fn texture(self, device: &wgpu::Device, shape: Shape) -> wgpu::TextureView {
        let (label, format, mips) = self.describe();
        texture::array(device, label, format, shape.window, [shape.levels, mips])
    }

    /// One texel of zeros, to bind in place of a map that is not needed.
    pub fn placeholder(self, device: &wgpu::Device) -> wgpu::TextureView {
        texture::array(device, "escarp placeholder", self.describe().1, 1, [1, 1])
    }

    /// What [`Self::texture`] takes.
    pub fn bytes(self, device: &wgpu::Device, shape: Shape) -> u64 {
        let (_, format, mips) = self.describe();
        texture::array_bytes(device, format, shape.window, [shape.levels, mips])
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
    pub level: u32,
    pub maps: Vec<(Content, wgpu::TextureView)>,
}

impl Task {
    /// The most that one takes in a staging buffer: two maps whose rows halve no further than 256 bytes, and weights.
    pub const MOST_BYTES: u64 = (2 * (4 * PAGE + 256) * PAGE + 16 * PAGE * PAGE) as u64;

    pub fn paint(&self, Palette { surface, swatches, to_sun }: &Palette) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for (mip, square) in (0..MIPS).flat_map(|mip| self.squares(surface, mip).map(move |square| (mip, square))) {
            let painter = LazyCell::new(|| Painter::new(surface, square));
            for (content, view) in self.maps.iter().filter(|(content, _)| mip < content.describe().2) {
                let bytes = match content {
                    Content::Tilts | Content::Normals => painter.normals(*content == Content::Normals).into_flattened(),
                    Content::Colours => painter.colours(swatches).into_flattened(),
                    Content::SunlitColours => painter.sunlit_colours(swatches, *to_sun).into_flattened(),
                    Content::Weights => bytemuck::pod_collect_to_vec(&painter.texture_weights()),
                    Content::Holes => square.holes(&surface.pyramid).into_iter().map(u8::from).collect(),
                    Content::Ground => bytemuck::pod_collect_to_vec(&painter.ground()),
                };
                let origin = square.origin.rem_euclid(IVec2::splat(view.texture().width() as i32 >> mip)).as_uvec2();
                let region = Region { origin, size: UVec2::splat(square.side as u32), layer: self.level, mip };
                pieces.push(Piece { view: view.clone(), region, bytes });
            }
        }
        pieces
    }

    /// Squares that cover what is to be painted of one mip. A strip takes several.
    fn squares(&self, surface: &Surface, mip: u32) -> impl Iterator<Item = Square> + use<> {
        let (level, corner, whole) = (self.page.level + mip as i32, self.page.origin >> mip, (PAGE >> mip) as i32);
        let [from, to] = self.edited.map_or([IVec2::MIN, IVec2::MAX], |area| surface.texels_changed_by(area, level));
        let (first, end) = (from.max(corner), to.min(corner + whole - 1) + 1);
        let side = (end - first).min_element().max(NARROWEST).min((end - first).max_element()).max(1);
        let starts = move |first: i32, end: i32| (first..end).step_by(side as usize);
        let origins = starts(first.y, end.y).flat_map(move |z| starts(first.x, end.x).map(move |x| IVec2::new(x, z)));
        origins.map(move |origin| Square { level, origin: origin.min(end - side).max(corner), side: side as usize })
    }
}
