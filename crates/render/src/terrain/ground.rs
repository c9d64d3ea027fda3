//! What `shaders/ground.wgsl` reads: the terrain all round the eye, for the game's own shaders.

use bytemuck::{Pod, Zeroable};
use escarp_material::Surface;
use escarp_quadtree::Selection;
use glam::{DVec2, IVec2, Vec2, Vec3Swizzles};
use wgpu::BindingResource::{Sampler, TextureView};

use crate::gpu::pipeline;
use crate::gpu::upload::Uploads;
use crate::lighting::cascades::{Cascades, CascadesUniform};
use crate::renderer::budget::Plan;
use crate::renderer::shared::Shared;
use crate::terrain::clipmap::content::Palette;
use crate::terrain::clipmap::pages::{PageId, Pages, Urgency};
use crate::terrain::clipmap::placement::{PAGE, Shape, each_page};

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
pub(crate) fn shape(surface: &Surface, fewer: u32) -> Shape {
    let finest = surface.finest_level().max(-FINER).saturating_add_unsigned(fewer).min(0);
    let to_cross = (f64::from(surface.pyramid.size().max_element()) / (REACH - MARGIN)).log2().ceil() as u32;
    Shape { finest, levels: finest.unsigned_abs() + 1 + to_cross.min(COARSER.saturating_sub(fewer)), window: WINDOW }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct GroundUniform {
    cascades: CascadesUniform,
    centre: [Vec2; 2],
    corners: [Vec2; 2],
    texels_per_metre: Vec2,
    lift: f32,
    cell_level: i32,
    last_level: u32,
    padding: [u32; 3],
    windows: [[f32; 4]; MOST_LEVELS],
}

pub(crate) struct Ground {
    pub pages: Pages<1>,
    uniform: wgpu::Buffer,
}

impl Ground {
    pub fn new(device: &wgpu::Device) -> Self {
        let uniform =
            pipeline::buffer(device, "escarp ground", size_of::<GroundUniform>(), wgpu::BufferUsages::UNIFORM);
        Self { pages: Pages::new(), uniform }
    }

    /// `None` if the `plan` has no ground.
    pub fn update(
        &mut self,
        (uploads, shared): (&mut Uploads, &Shared),
        (plan, palette): (&Plan, &Palette),
        selection: &Selection,
        light: Option<&Cascades>,
    ) -> Option<wgpu::BindGroup> {
        let (shape, pyramid) = (plan.ground?, &*selection.pyramid);
        let (texel, waits) = (shape.texel(pyramid.layout()), selection.settled || pyramid.is_whole());
        let centre = selection.origin.xz().clamp(DVec2::ZERO, pyramid.extent());
        self.pages.provide(&shared.device, 0, plan.ground_clipmap());
        self.pages.begin(uploads, palette, waits);
        let mut windows = [[0.0; 4]; MOST_LEVELS];
        for (level, window) in (0..shape.levels).zip(&mut windows) {
            let [eye, end] = [centre, pyramid.extent()].map(|metres| metres / texel / f64::from(1 << level));
            let corners = [(eye - REACH).max(DVec2::splat(-MARGIN)), (eye + REACH).min(end + MARGIN)];
            let mut complete = REACH;
            for page in each_page(corners.map(|texel| texel.floor().as_ivec2() >> PAGE.ilog2())) {
                let away = texels_to(page, eye);
                let urgency = match waits {
                    true => Urgency::Now,
                    // A level may be late at its rim, but there is always some ground under the eye.
                    false if level == shape.last_level() && away <= MARGIN => Urgency::AnyNow,
                    false => Urgency::InView(away as f32),
                };
                if !self.pages.need(pyramid, PageId { clipmap: 0, level, page }, urgency) {
                    complete = complete.min(away);
                }
            }
            let within = eye.rem_euclid(DVec2::splat(WINDOW.into())).as_vec2();
            *window = [within.x, within.y, (complete - MARGIN) as f32, 0.0];
        }
        self.pages.finish(uploads, palette);

        let in_game = centre + selection.offset.xz();
        let uniform = GroundUniform {
            cascades: light.map_or(CascadesUniform::NONE, |light| light.uniform(pyramid.layout(), centre)),
            centre: [in_game, in_game - in_game.as_vec2().as_dvec2()].map(|part| part.as_vec2()),
            corners: [-centre, pyramid.extent() - centre].map(|corner| corner.as_vec2()),
            texels_per_metre: texel.recip().as_vec2(),
            lift: selection.offset.y as f32,
            cell_level: -shape.finest,
            last_level: shape.last_level(),
            padding: [0; 3],
            windows,
        };
        shared.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));
        let bound = [
            self.uniform.as_entire_binding(),
            TextureView(&self.pages.clipmap(0)?.maps[0].1),
            Sampler(&shared.light_sampler),
            TextureView(light.map_or(&shared.white, |light| &light.maps[0])),
        ];
        Some(pipeline::bind(&shared.device, "escarp ground", &shared.ground_layout, bound))
    }
}

/// Along whichever axis is farther.
fn texels_to(page: IVec2, eye: DVec2) -> f64 {
    let first = (page * PAGE as i32).as_dvec2() - eye;
    first.max(-first - f64::from(PAGE)).max_element().max(0.0)
}
