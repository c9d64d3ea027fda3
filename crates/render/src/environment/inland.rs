//! Lakes and rivers: one mesh that never changes, of which a frame draws the chunks in view.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::Arc;

use escarp_material::Surface;
use escarp_quadtree::View;
use escarp_shaders::Program;
use escarp_water::{Chunk, Mesh, Vertex};
use glam::{DVec3, Vec4};
use wgpu::BufferUsages;

use crate::gpu::inspection::DrawInfo;
use crate::gpu::pipeline::{self, DepthTest, PipelineCache, Recipe, Targets};
use crate::gpu::recorder::Pass;
use crate::lighting::layouts;

/// Up to so many indices that are out of view are drawn, if that saves a draw.
const WIDEST_GAP: u32 = 6000;

#[derive(Debug)]
pub(crate) struct InlandMesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    chunks: Vec<Chunk>,
}

impl InlandMesh {
    pub fn new(device: &wgpu::Device, surface: &Surface) -> Self {
        profiling::scope!("mesh lakes and rivers");
        let Mesh { vertices, indices, chunks } = surface.waters.mesh(surface.water_level);
        Self {
            vertices: pipeline::filled(device, "escarp water vertices", &vertices, BufferUsages::VERTEX),
            indices: pipeline::filled(device, "escarp water indices", &indices, BufferUsages::INDEX),
            chunks,
        }
    }
}

/// The mesh, as one view sees it.
#[derive(Clone, Debug)]
pub(crate) struct InlandDraw {
    mesh: Arc<InlandMesh>,
    eye: DVec3,
    /// The frustum's four sides, facing inward, for positions from the eye.
    sides: [Vec4; 4],
}

impl InlandDraw {
    /// `None` if the mesh is empty.
    pub fn new(mesh: &Arc<InlandMesh>, view: &View) -> Option<Self> {
        mesh.chunks.first()?;
        let [x, y, _, w] = view.clip_from_relative().transpose().to_cols_array_2d().map(Vec4::from);
        Some(Self { mesh: mesh.clone(), eye: view.eye, sides: [w + x, w - x, w + y, w - y] })
    }

    /// The indices to draw.
    pub fn in_view(&self) -> impl Iterator<Item = Range<u32>> {
        let is_in_view = |chunk: &&Chunk| {
            let [min, max] = chunk.bounds.map(|corner| (corner - self.eye).as_vec3().extend(1.0));
            self.sides.iter().all(|&side| (side * min).max(side * max).element_sum() >= 0.0)
        };
        let mut ranges = self.mesh.chunks.iter().filter(is_in_view).map(|chunk| chunk.indices.clone()).peekable();
        std::iter::from_fn(move || {
            let mut range = ranges.next()?;
            while let Some(next) = ranges.next_if(|next| next.start <= range.end + WIDEST_GAP) {
                range.end = next.end;
            }
            Some(range)
        })
    }
}

pub(crate) struct InlandPipelines {
    device: wgpu::Device,
    targets: Targets,
    /// By whether depth is reversed.
    pipelines: PipelineCache<bool>,
}

impl InlandPipelines {
    pub fn new(device: &wgpu::Device, targets: Targets) -> Self {
        Self { device: device.clone(), targets, pipelines: PipelineCache::default() }
    }

    fn build(&self, is_reversed: bool) -> wgpu::RenderPipeline {
        let groups = [&layouts::environment(&self.device)];
        let buffers = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Sint32x2, 1 => Float32x2, 2 => Float32x3],
        })];
        let mut recipe = Recipe::new(Program::InlandWater, &groups, Some(self.targets))
            .blended(Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING));
        recipe.buffers = &buffers;
        recipe.depth = Some(DepthTest { target: self.targets.depth_alone(), is_reversed, writes: false });
        recipe.build(&self.device)
    }

    pub fn record(&self, pass: &mut Pass, draw: &InlandDraw, environment: &wgpu::BindGroup, is_reversed: bool) {
        let Ok(pipeline) = self.pipelines.get(is_reversed, || Ok::<_, Infallible>(self.build(is_reversed)));
        for (index, range) in draw.in_view().enumerate() {
            if index == 0 {
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, environment, &[]);
                pass.set_vertex_buffer(0, draw.mesh.vertices.slice(..));
                pass.set_index_buffer(draw.mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            if pass.admits(|| DrawInfo::new("lakes and rivers", 1, range.len() as u32 / 3)) {
                pass.draw_indexed(range, 0, 0..1);
            }
        }
    }
}
