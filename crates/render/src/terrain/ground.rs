//! What `shaders/terrain/ground.wesl` reads: the terrain all round the eye, for the game's own shaders.

use bytemuck::{Pod, Zeroable};
use escarp_material::Surface;
use escarp_quadtree::Selection;
use escarp_tiles::Pyramid;
use glam::{DVec2, DVec3, IVec2, Vec2, Vec3Swizzles};
use wgpu::BindingResource::{Sampler, TextureView};

use crate::gpu::bind_group::KeptGroup;
use crate::gpu::context::GpuContext;
use crate::gpu::pipeline::{self, Slot};
use crate::gpu::upload::Uploads;
use crate::lighting::cascades::Cascades;
use crate::lighting::uniform::CascadesUniform;
use crate::terrain::clipmap::content::{Content, Palette};
use crate::terrain::clipmap::pages::{Clipmap, PageId};
use crate::terrain::clipmap::shape::{ClipmapShape, PAGE};

pub(crate) const CONTENTS: &[Content] = &[Content::Ground];
/// As in the shader.
const WINDOW: u32 = 512;
const MOST_LEVELS: usize = 9;
/// There are at most this many levels finer than the cells, and this many coarser.
const FINER: i32 = 3;
const COARSER: u32 = 5;
/// Texels that filtering reads past a point, and that a window always holds to each side of the eye.
const MARGIN: f64 = 2.0;
const REACH: f64 = (WINDOW - PAGE) as f64 / 2.0 - 1.0;

/// With `fewer` levels than it would like.
pub(crate) fn shape(surface: &Surface, fewer: u32) -> ClipmapShape {
    let finest = surface.finest_level().max(-FINER).saturating_add_unsigned(fewer).min(0);
    let to_cross = (f64::from(surface.pyramid.size().max_element()) / (REACH - MARGIN)).log2().ceil() as u32;
    ClipmapShape {
        finest,
        levels: finest.unsigned_abs() + 1 + to_cross.min(COARSER.saturating_sub(fewer)),
        window: WINDOW,
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct GroundUniform {
    cascades: CascadesUniform,
    centre: [Vec2; 2],
    corners: [Vec2; 2],
    texels_per_metre: Vec2,
    lift: f32,
    cell_level: i32,
    last_level: u32,
    day: f32,
    padding: [u32; 2],
    windows: [[f32; 4]; MOST_LEVELS],
}

pub(crate) fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    pipeline::layout(device, "escarp ground", &[Slot::Uniform, Slot::IntegerArray, Slot::Sampler, Slot::Array])
}

/// One view's clipmap of the ground, and its bind group.
pub(crate) struct GroundMap {
    pub clipmap: Clipmap,
    uniform: wgpu::Buffer,
    layout: wgpu::BindGroupLayout,
    group: KeptGroup,
}

impl GroundMap {
    pub fn new(device: &wgpu::Device, shape: ClipmapShape, pyramid: &Pyramid) -> Self {
        Self {
            clipmap: Clipmap::new(device, CONTENTS, shape, pyramid),
            uniform: pipeline::buffer(device, "escarp ground", size_of::<GroundUniform>(), wgpu::BufferUsages::UNIFORM),
            layout: layout(device),
            group: KeptGroup::default(),
        }
    }

    pub fn update(
        &mut self,
        gpu: &GpuContext,
        encoder: &mut wgpu::CommandEncoder,
        palette: &Palette,
        selection: &Selection,
        light: Option<&Cascades>,
    ) -> wgpu::BindGroup {
        let (shape, pyramid) = (self.clipmap.shape(), &*selection.pyramid);
        let texel = shape.texel(pyramid.layout());
        let centre = selection.origin.xz().clamp(DVec2::ZERO, pyramid.extent());
        let windows = update_windows(&mut self.clipmap, &mut gpu.uploads(encoder), palette, selection, centre / texel);

        let in_game = centre + selection.offset.xz();
        // Heights are the game's own.
        let origin = DVec3::new(centre.x, -selection.offset.y, centre.y);
        let uniform = GroundUniform {
            cascades: light.map_or(CascadesUniform::NONE, |light| light.uniform(pyramid.layout(), origin)),
            centre: [in_game, in_game - in_game.as_vec2().as_dvec2()].map(|part| part.as_vec2()),
            corners: [-centre, pyramid.extent() - centre].map(|corner| corner.as_vec2()),
            texels_per_metre: texel.recip().as_vec2(),
            lift: selection.offset.y as f32,
            cell_level: -shape.finest,
            last_level: shape.levels - 1,
            day: (!light.is_some_and(Cascades::is_moonlit)).into(),
            padding: [0; 2],
            windows,
        };
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));
        let bound = [
            self.uniform.as_entire_binding(),
            TextureView(&self.clipmap.maps[0].1),
            Sampler(&gpu.bilinear),
            TextureView(light.map_or(&gpu.white, Cascades::light_map)),
        ];
        self.group.bind(&gpu.device, "escarp ground", &self.layout, bound)
    }
}

/// Keeps the pages round `centre`, which is in texels of level 0. Gives for each level where that lies in its window, and
/// how far from it the window is complete.
fn update_windows(
    clipmap: &mut Clipmap,
    uploads: &mut Uploads,
    palette: &Palette,
    selection: &Selection,
    centre: DVec2,
) -> [[f32; 4]; MOST_LEVELS] {
    let (shape, pyramid) = (clipmap.shape(), &*selection.pyramid);
    let eye = |level: u32| centre / f64::from(1 << level);
    let pages = |level: u32| {
        let end = pyramid.extent() / shape.texel(pyramid.layout()) / f64::from(1 << level);
        let corners = [(eye(level) - REACH).max(DVec2::splat(-MARGIN)), (eye(level) + REACH).min(end + MARGIN)];
        corners.map(|texel| texel.floor().as_ivec2() >> PAGE.ilog2())
    };
    let away = |id: PageId| texels_to(id.at, eye(id.level));
    (0..shape.levels).for_each(|level| clipmap.want(level, pages(level), |_| true));
    clipmap.begin(uploads, palette, selection);
    // A level may be late at its rim, but there is always some ground under the eye.
    for id in clipmap.missing(shape.levels - 1).into_iter().filter(|&id| away(id) <= MARGIN) {
        clipmap.paint_at_once(pyramid, id);
    }
    let mut windows = [[0.0; 4]; MOST_LEVELS];
    for (level, window) in (0..shape.levels).zip(&mut windows) {
        let late = clipmap.lacking(level, pages(level)).filter(|&id| !clipmap.need(pyramid, id));
        let complete = late.map(away).fold(REACH, f64::min);
        let within = eye(level).rem_euclid(DVec2::splat(WINDOW.into())).as_vec2();
        *window = [within.x, within.y, (complete - MARGIN) as f32, 0.0];
    }
    clipmap.finish(uploads, palette, &selection.scheduler);
    if !selection.settled {
        clipmap.paint_ahead(uploads.device, palette, &selection.scheduler, |id| away(id) as f32);
    }
    windows
}

/// Along whichever axis is farther.
fn texels_to(page: IVec2, eye: DVec2) -> f64 {
    let first = (page * PAGE as i32).as_dvec2() - eye;
    first.max(-first - f64::from(PAGE)).max_element().max(0.0)
}

#[test]
fn the_uniform_is_laid_out_as_in_the_shader() {
    let wgsl = escarp_shaders::ground(0);
    assert_eq!(crate::gpu::layout_check::layout_difference::<GroundUniform>(&wgsl, "ground"), None);
}
