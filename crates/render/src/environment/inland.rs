//! Lakes and rivers: one mesh that never changes, of which a frame draws the chunks in view.

use std::ops::Range;
use std::sync::Arc;

use escarp_material::Surface;
use escarp_quadtree::View;
use escarp_water::{Chunk, Mesh};
use glam::{DVec3, Vec4};
use wgpu::BufferUsages;

use crate::gpu::inspection::DrawInfo;
use crate::gpu::pipeline;
use crate::gpu::recorder::Pass;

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
    /// `None` if none of it is in view.
    pub fn new(mesh: &Arc<InlandMesh>, view: &View) -> Option<Self> {
        let [x, y, _, w] = view.clip_from_relative().transpose().to_cols_array_2d().map(Vec4::from);
        Some(Self { mesh: mesh.clone(), eye: view.eye, sides: [w + x, w - x, w + y, w - y] })
            .filter(|draw| draw.in_view().next().is_some())
    }

    pub fn draw(&self, pass: &mut Pass) {
        pass.set_vertex_buffer(0, self.mesh.vertices.slice(..));
        pass.set_index_buffer(self.mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        for range in self.in_view() {
            if pass.admits(|| DrawInfo::new("lakes and rivers", 1, range.len() as u32 / 3)) {
                pass.draw_indexed(range, 0, 0..1);
            }
        }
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
