//! Draws grass, flowers and stones as procedural geometry, after Wohllaib, "Procedural Grass in Ghost of Tsushima"
//! (2021), but with no compute: the vertex shader makes each blade from a hash of its place.
//!
//! A view's [`field`] keeps a [`sward`] of maps round the eye. A frame walks its [`tiles`], and draws a batch of one of
//! the [`shapes`] for every few places that are in view.

mod field;
mod shapes;
mod sward;
mod tiles;

use escarp_material::Grass;
use escarp_quadtree::Selection;
use escarp_shaders::{GrassShader, Program};
use glam::Vec3Swizzles;

use super::PropFrame;
use crate::gpu::context::GpuContext;
use crate::gpu::pipeline::{self, DepthTest, Facing, PipelineCache, Recipe, Slot};
use crate::gpu::recorder::Pass;
use crate::lighting::layouts;
use crate::terrain::game::SharedLighting;
use crate::{DrawCounters, DrawInfo, Error, Targets};
use field::Field;
use shapes::{Shape, Shapes};
use tiles::Reach;

/// What one view keeps. It is empty until the view comes near the ground.
#[derive(Default)]
pub(super) struct GrassView(Option<Field>);

/// What all views share.
pub(super) struct GrassRenderer {
    layout: wgpu::BindGroupLayout,
    shapes: Shapes,
    pipelines: PipelineCache<(GrassShader, Targets, bool, Option<SharedLighting>)>,
}

impl GrassRenderer {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            layout: pipeline::layout(device, "escarp grass", &[Slot::Uniform, Slot::Array, Slot::UnfilteredTexture]),
            shapes: Shapes::new(device),
            pipelines: PipelineCache::default(),
        }
    }

    /// `None` if no grass is in view.
    pub fn prepare(
        &self,
        gpu: &GpuContext,
        GrassView(field): &mut GrassView,
        frame: &PropFrame,
        counters: &mut DrawCounters,
    ) -> Result<Option<GrassDraw>, Error> {
        let &PropFrame { seen, selection, look, palette, .. } = frame;
        let kinds = seen.population.grass();
        if kinds.is_empty() || !look.is_hdr() || selection.is_casters() || selection.detail.is_orthographic() {
            *field = None;
            return Ok(None);
        }
        profiling::scope!("prepare grass");
        let reach = Reach::new(selection.detail.focal_length(), seen.population.plant_detail);
        let is_near = is_near_ground(selection, reach.farthest());
        // A pipeline that was first needed in flight would hold up that frame.
        let is_built = (is_near || !selection.settled) && !frame.is_lit_by_passes;
        let pipelines = is_built.then(|| self.pipelines(&gpu.device, frame.targets, frame.facing(), frame.lighting));
        let pipelines = pipelines.transpose()?;
        if !is_near {
            return Ok(None);
        }

        let field = field.get_or_insert_with(|| Field::new(&gpu.device, &self.layout, palette));
        field.follow(&gpu.queue, palette, kinds, selection);
        counters.pending += u32::from(field.is_pending());
        counters.model_bytes += field.bytes();
        let floor = seen.population.nearest_floor(selection.origin.xz());
        let draw = field.gather(gpu, selection, reach, floor).then(|| GrassDraw {
            pipelines,
            group: field.group.clone(),
            shapes: self.shapes.clone(),
            instances: field.instances.clone(),
            counts: field.batches.each_ref().map(|batches| batches.len() as u32),
        });
        draw.iter().for_each(|draw| draw.count(counters));
        Ok(draw)
    }

    /// For each shader.
    pub fn pipelines(
        &self,
        device: &wgpu::Device,
        targets: Targets,
        Facing { is_reversed, .. }: Facing,
        lighting: Option<&SharedLighting>,
    ) -> Result<[wgpu::RenderPipeline; 2], Error> {
        let build = |shader| {
            let groups = [&layouts::environment(device), &self.layout, &layouts::lamps_and_shadows(device)];
            let light = layouts::light(device);
            let with_game = lighting.map(|lighting| lighting.groups(&light, &self.layout));
            let lit = match lighting.zip(with_game.as_ref()) {
                Some((lighting, groups)) => lighting.recipe(Program::GrassForGame(shader), groups),
                None => Recipe::new(Program::Grass(shader), &groups, Some(targets)),
            };
            let recipe = Recipe {
                buffers: &[Some(tiles::BATCHES), Some(shapes::VERTICES)],
                depth: Some(DepthTest { target: targets.depth_alone(), is_reversed, writes: true }),
                ..lit
            };
            recipe.try_build(device)
        };
        let get = |shader| self.pipelines.get((shader, targets, is_reversed, lighting.cloned()), || build(shader));
        Ok([get(GrassShader::Blades)?, get(GrassShader::FlowersAndStones)?])
    }
}

/// Whether any ground may be within `reach` of the eye. From the air, the first few nodes settle it.
fn is_near_ground(Selection { pyramid, origin, .. }: &Selection, reach: f32) -> bool {
    const FINEST_LEVEL: u32 = 1;
    let [min, max] = [-reach, reach].map(|aside| origin.xz() + f64::from(aside));
    let is_over_map = min.cmplt(pyramid.extent()).all() && max.min_element() > 0.0;
    reach > 0.0 && is_over_map && !pyramid.is_below(min, max, origin.y as f32 - reach - Grass::LONGEST, FINEST_LEVEL)
}

/// A frame of grass that is ready to draw.
#[derive(Clone, Debug)]
pub(super) struct GrassDraw {
    /// For each shader, unless they are left to passes.
    pub pipelines: Option<[wgpu::RenderPipeline; 2]>,
    group: wgpu::BindGroup,
    shapes: Shapes,
    instances: wgpu::Buffer,
    /// The batches of each shape.
    counts: [u32; 4],
}

impl GrassDraw {
    fn triangles(&self, shape: Shape) -> u32 {
        self.shapes.ranges[shape as usize].len() as u32 / 3
    }

    fn count(&self, counters: &mut DrawCounters) {
        for (shape, count) in Shape::ALL.into_iter().zip(self.counts) {
            counters.draw_calls += u32::from(count > 0);
            counters.grass_triangles += count * self.triangles(shape);
        }
    }

    /// The groups of the environment and the lamps are bound already, and its own goes at `index`.
    pub fn record(&self, pass: &mut Pass, index: u32) {
        let Some(pipelines) = &self.pipelines else { return };
        pass.set_bind_group(index, &self.group, &[]);
        pass.set_vertex_buffer(0, self.instances.slice(..));
        pass.set_vertex_buffer(1, self.shapes.vertices.slice(..));
        pass.set_index_buffer(self.shapes.indices.slice(..), wgpu::IndexFormat::Uint16);
        let mut first = 0;
        for (shape, count) in Shape::ALL.into_iter().zip(self.counts) {
            if count > 0 && pass.admits(|| DrawInfo::new(shape.label(), count, self.triangles(shape))) {
                pass.set_pipeline(&pipelines[shape.shader() as usize]);
                pass.draw_indexed(self.shapes.ranges[shape as usize].clone(), 0, first..first + count);
            }
            first += count;
        }
    }
}
