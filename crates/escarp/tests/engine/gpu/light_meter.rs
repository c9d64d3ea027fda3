//! Reads the terrain's light at any points, as a game's own shaders would.

use escarp::{Gpu, Look, PatchList, Renderer, Sun, Targets, Terrain, View, wgpu};
use glam::{DVec2, DVec3, UVec2, Vec4};
use wgpu::util::DeviceExt;

use super::game::{EXACT, renderer, submit};
use super::{from_above, submit_pass};

const SIZE: UVec2 = UVec2::new(200, 100);
const WGSL: &str = "
    struct Point { @builtin(position) clip: vec4f, @location(0) @interpolate(flat) found: vec4f }
    @vertex fn vertex(@builtin(vertex_index) index: u32, @location(0) at: vec3f) -> Point {
        let pixel = vec2f(vec2u(index % 200u, index / 200u)) + 0.5;
        let found = vec4f(terrain_sun(at.xz), terrain_sky(at.xz), terrain_sun_at(at), 0.0);
        return Point(vec4f((pixel / vec2f(200.0, 100.0) - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0), found);
    }
    @fragment fn fragment(point: Point) -> @location(0) vec4u { return bitcast<vec4u>(point.found); }";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// On the ground under the point.
    pub sun: f32,
    pub sky: f32,
    /// At the point itself.
    pub sun_aloft: f32,
}

pub struct LightMeter {
    gpu: Gpu,
    terrain: Terrain,
    pub renderer: Renderer,
    pub patches: PatchList,
    pipeline: wgpu::RenderPipeline,
}

impl LightMeter {
    pub fn new(gpu: &Gpu, terrain: &Terrain) -> Self {
        let renderer = renderer(gpu, terrain, Targets::new(wgpu::TextureFormat::Rgba8Unorm), Look::default());
        let source = wgpu::ShaderSource::Wgsl((Renderer::ground_wgsl(0) + WGSL).into());
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let groups = [Some(renderer.ground_layout())];
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() };
        let attributes = &wgpu::vertex_attr_array![0 => Float32x3];
        let buffers = &[Some(wgpu::VertexBufferLayout { array_stride: 12, step_mode: Default::default(), attributes })];
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&gpu.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::PointList, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(EXACT.colour.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        Self { gpu: gpu.clone(), terrain: terrain.clone(), renderer, patches: PatchList::default(), pipeline }
    }

    pub fn set_sun(&mut self, sun: Sun) -> &mut Self {
        self.renderer.set_look(Look { sun, ..Look::default() }).unwrap();
        self
    }

    /// In a settled frame with the eye over `middle`.
    pub fn settled(&mut self, middle: DVec2, points: &[DVec3]) -> Vec<Reading> {
        assert!(self.terrain.select_settled(&self.view(middle), &mut self.patches).is_ready());
        self.read(points)
    }

    /// In a game's frame.
    pub fn live(&mut self, middle: DVec2, points: &[DVec3]) -> Vec<Reading> {
        self.terrain.select(&self.view(middle), &mut self.patches);
        self.read(points)
    }

    fn view(&self, middle: DVec2) -> View {
        from_above(DVec3::new(middle.x, self.terrain.floor_at(middle), middle.y), 10.0, UVec2::splat(8))
    }

    fn read(&mut self, points: &[DVec3]) -> Vec<Reading> {
        let Self { gpu, renderer, patches, pipeline, .. } = self;
        let group = submit(gpu, |encoder| renderer.prepare_ground(encoder, patches).unwrap());
        let vertices: Vec<_> = points.iter().map(|point| point.as_vec3()).collect();
        let (contents, usage) = (bytemuck::cast_slice(&vertices), wgpu::BufferUsages::VERTEX);
        let vertices =
            gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
        let target = gpu.readable_target(SIZE, EXACT.colour);
        submit_pass(gpu, &target, None, |pass| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.draw(0..points.len() as u32, 0..1);
        });
        let found = gpu.read::<Vec4>(target.texture()).unwrap();
        found[..points.len()].iter().map(|it| Reading { sun: it.x, sky: it.y, sun_aloft: it.z }).collect()
    }
}
