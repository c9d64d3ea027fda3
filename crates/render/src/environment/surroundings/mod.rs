//! Land from the map's edge to the horizon: one mesh, of which a frame draws the sectors in view. It is only scenery.

mod land;
mod seam;

use std::ops::Range;

use escarp_material::Surface;
use escarp_quadtree::{Selection, View};
use escarp_shaders::Program;
use glam::{Vec3, Vec3Swizzles, Vec4};
use wgpu::BufferUsages;

use crate::Error;
use crate::gpu::context::GpuContext;
use crate::gpu::inspection::DrawInfo;
use crate::gpu::pipeline::{self, DepthTest, Facing, PipelineCache, Recipe, Targets};
use crate::gpu::recorder::Pass;
use crate::terrain::pipelines::PatchPipelines;
use land::{Land, Vertex, around};

/// A multiple of 4, so that none turns a corner.
const SECTORS: usize = 32;

pub(crate) struct Surroundings {
    /// The seam's, and then the land's.
    vertices: wgpu::Buffer,
    /// Twice round, so that any arc is one range.
    indices: wgpu::Buffer,
    indices_a_sector: u32,
    columns: usize,
    sectors: Vec<Sector>,
    pipelines: PipelineCache<(Targets, Facing)>,
}

struct Sector {
    hull: [Vec3; 8],
    /// Its part of the seam, and the pyramid's arrivals and revision when that was read.
    seam: Vec<[Vertex; 2]>,
    read_at: Option<[u64; 2]>,
}

impl Surroundings {
    /// `None` for a map that has no land to carry on.
    pub fn new(device: &wgpu::Device, surface: &Surface) -> Option<Self> {
        profiling::scope!("make the surroundings");
        let land = Land::new(surface)?;
        let mut vertices = vec![bytemuck::Zeroable::zeroed(); 2 * seam::STEPS * land.columns];
        vertices.extend_from_slice(&land.vertices);
        let indices = Vec::from_iter((0..land.columns).flat_map(|column| triangles(&land, column)).flatten());
        let sector = |index| Sector { hull: hull(surface, &land, index), seam: Vec::new(), read_at: None };
        let usage = BufferUsages::VERTEX | BufferUsages::COPY_DST;
        Some(Self {
            vertices: pipeline::filled(device, "escarp surroundings' vertices", &vertices, usage),
            indices: pipeline::filled(device, "escarp surroundings' indices", &indices.repeat(2), BufferUsages::INDEX),
            indices_a_sector: (indices.len() / SECTORS) as u32,
            columns: land.columns,
            sectors: (0..SECTORS).map(sector).collect(),
            pipelines: PipelineCache::default(),
        })
    }

    /// Keeps the seam on the map's edge as that is loaded or edited: a sector a frame, unless the frame is settled.
    pub fn follow(&mut self, gpu: &GpuContext, Selection { pyramid, settled, .. }: &Selection) {
        let (now, steps) = (Some([pyramid.arrivals(), pyramid.revision()]), self.columns * seam::STEPS / SECTORS);
        let at_once = *settled || self.sectors[0].read_at.is_none();
        for _ in 0..if at_once { SECTORS } else { 1 } {
            let stale = self.sectors.iter_mut().enumerate().filter(|(_, sector)| sector.read_at != now);
            let Some((index, sector)) = stale.min_by_key(|(_, sector)| sector.read_at) else { return };
            let pair = |step| seam::pair(pyramid, self.columns, index * steps + step);
            let seam = Vec::from_iter((0..steps).map(pair));
            if seam != sector.seam {
                let bytes: &[u8] = bytemuck::cast_slice(&seam);
                gpu.queue.write_buffer(&self.vertices, (index * bytes.len()) as u64, bytes);
            }
            (sector.seam, sector.read_at) = (seam, now);
        }
    }

    /// `None` if `view`, which is in the terrain's own space, sees none of them.
    pub fn draw(
        &self,
        device: &wgpu::Device,
        terrain: &PatchPipelines,
        view: &View,
        facing: Facing,
    ) -> Result<Option<SurroundingsDraw>, Error> {
        let pipeline = self.pipelines.get((terrain.targets, facing), || build(device, terrain, facing))?;
        Ok(self.arc_in(view).map(|arc| SurroundingsDraw {
            pipeline,
            vertices: self.vertices.clone(),
            indices: self.indices.clone(),
            range: arc.start * self.indices_a_sector..arc.end * self.indices_a_sector,
        }))
    }

    /// The shortest run of sectors that has all those in the frustum. It may go on past the last.
    fn arc_in(&self, view: &View) -> Option<Range<u32>> {
        let [x, y, _, w] = view.clip_from_relative().transpose().to_cols_array_2d().map(Vec4::from);
        let eye = view.eye.as_vec3();
        let is_seen = |sector: &Sector| {
            let reaches = |side: &Vec4| sector.hull.iter().any(|&corner| side.dot((corner - eye).extend(1.0)) >= 0.0);
            [w + x, w - x, w + y, w - y].iter().all(reaches)
        };
        let seen = self.sectors.iter().rev().fold(0_u32, |bits, sector| bits << 1 | u32::from(is_seen(sector)));
        let from = |first: u32| first..first + u32::BITS - seen.rotate_right(first).leading_zeros();
        (0..u32::BITS).map(from).min_by_key(Range::len).filter(|arc| !arc.is_empty())
    }
}

/// Those between a `column` and the next, from the skirt outward.
fn triangles(land: &Land, column: usize) -> Vec<[u16; 3]> {
    let steps = seam::STEPS * land.columns;
    let on_land = |next: usize, ring: usize| 2 * steps + ring * land.columns + (column + next) % land.columns;
    let on_edge = |step: usize| 2 * ((column * seam::STEPS + step) % steps);
    let mut triangles = vec![[on_edge(seam::STEPS / 2), on_land(1, 0), on_land(0, 0)]];
    for step in 0..seam::STEPS {
        let (left, right) = (on_edge(step), on_edge(step + 1));
        let fan = on_land(2 * step / seam::STEPS, 0);
        triangles.extend([[left + 1, right + 1, left], [right + 1, right, left], [left, right, fan]]);
    }
    for ring in 1..land.rings() {
        let [a, b, c, d] = [on_land(0, ring - 1), on_land(1, ring - 1), on_land(0, ring), on_land(1, ring)];
        triangles.extend([[a, b, c], [b, d, c]]);
    }
    triangles.into_iter().map(|corners| corners.map(|index| index as u16)).collect()
}

/// The corners of a prism that holds a sector, with room for its skirt and for edits.
fn hull(surface: &Surface, land: &Land, sector: usize) -> [Vec3; 8] {
    let (extent, [low, high]) = (surface.pyramid.extent().as_vec2(), surface.relief);
    let (room, outermost) = (extent.max_element() / 16.0, &land.vertices[land.vertices.len() - land.columns..]);
    std::array::from_fn(|corner| {
        let (column, is_top) = ((sector + corner % 2) % SECTORS * land.columns / SECTORS, corner & 2 != 0);
        let inner = around(extent, column as f32 / land.columns as f32, -extent.min_element() / 16.0);
        let at = if corner < 4 { inner } else { outermost[column].position.xz() };
        at.extend(if is_top { high + room } else { low - room - land::SEA_FLOOR_SLOPE * at.distance(inner) }).xzy()
    })
}

fn build(device: &wgpu::Device, terrain: &PatchPipelines, facing: Facing) -> Result<wgpu::RenderPipeline, Error> {
    let groups = [&terrain.environment_layout, &terrain.maps_layout];
    let buffers = [Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Unorm8x4],
    })];
    let mut recipe = Recipe::new(Program::Surroundings, &groups, Some(terrain.targets));
    recipe.buffers = &buffers;
    recipe.primitive.cull_mode = facing.culled;
    recipe.depth =
        Some(DepthTest { target: terrain.targets.depth_alone(), is_reversed: facing.is_reversed, writes: true });
    recipe.try_build(device)
}

/// What one view sees of them.
#[derive(Clone, Debug)]
pub(crate) struct SurroundingsDraw {
    pipeline: wgpu::RenderPipeline,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    range: Range<u32>,
}

impl SurroundingsDraw {
    pub fn record(&self, pass: &mut Pass, environment: &wgpu::BindGroup, maps: &wgpu::BindGroup) {
        if pass.admits(|| DrawInfo::new("sectors in view", 1, self.range.len() as u32 / 3)) {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, environment, &[]);
            pass.set_bind_group(1, maps, &[]);
            pass.set_vertex_buffer(0, self.vertices.slice(..));
            pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
            pass.draw_indexed(self.range.clone(), 0, 0..1);
        }
    }
}
