//! Draws as a game does: into passes and targets of its own.

use escarp::{Draw, Gpu, Lighting, Look, PatchList, Renderer, Targets, Terrain, View, wgpu};
use glam::{DVec2, DVec3, Mat4, UVec2, Vec2, Vec3, Vec4};
use wgpu::TextureFormat;

pub fn renderer(gpu: &Gpu, terrain: &Terrain, targets: Targets, look: Look) -> Renderer {
    Renderer::new(&gpu.device, &gpu.queue, terrain, targets, look).unwrap()
}

pub fn settled(terrain: &Terrain, view: &View) -> PatchList {
    let mut patches = PatchList::default();
    assert!(terrain.select_settled(view, &mut patches).is_ready());
    patches
}

/// Has `record` fill an encoder, and submits it.
pub fn submit<T>(gpu: &Gpu, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let result = record(&mut encoder);
    gpu.queue.submit([encoder.finish()]);
    result
}

pub fn prepared(gpu: &Gpu, renderer: &mut Renderer, patches: &PatchList) -> Draw {
    submit(gpu, |encoder| renderer.prepare(encoder, patches).unwrap())
}

/// Looks from `eye` to `target` with parallel rays, a `pixel` metres apart, and with standard depth.
pub fn orthographic(eye: DVec3, target: DVec3, pixel: f32, size: UVec2) -> View {
    let (half, far) = (size.as_vec2() * pixel / 2.0, 3.0 * eye.distance(target) as f32);
    let projection: Mat4 = glam::camera::rh::proj::directx::orthographic(-half.x, half.x, -half.y, half.y, 0.0, far);
    View { projection, ..View::look_at(eye, target, 1.0, size).unwrap() }
}

/// Where a point is in the picture, in pixels from its top left.
pub fn pixel_of(view: &View, point: DVec3) -> DVec2 {
    let clip = view.clip_from_relative().as_dmat4().project_point3(point - view.eye);
    DVec2::new(1.0 + clip.x, 1.0 - clip.y) / 2.0 * view.size.as_dvec2()
}

/// The targets of a pass.
pub struct Canvas {
    /// With one sample, and what is drawn into if that has more.
    pub colours: Vec<(wgpu::TextureView, Option<wgpu::TextureView>)>,
    pub depth: Option<wgpu::TextureView>,
    /// What depth is cleared to. With `None` it is kept.
    pub far: Option<f32>,
}

impl Canvas {
    pub fn new(gpu: &Gpu, view: &View, targets: Targets) -> Self {
        let multisampled = |format| {
            let (size, usage) =
                (gpu.readable_target(view.size, TextureFormat::R8Unorm), wgpu::TextureUsages::RENDER_ATTACHMENT);
            let descriptor = wgpu::TextureDescriptor {
                label: None,
                size: size.texture().size(),
                mip_level_count: 1,
                sample_count: targets.samples,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage,
                view_formats: &[],
            };
            (targets.samples > 1).then(|| gpu.device.create_texture(&descriptor).create_view(&Default::default()))
        };
        let formats = [targets.colour].into_iter().chain(targets.motion);
        Self {
            colours: formats.map(|format| (gpu.readable_target(view.size, format), multisampled(format))).collect(),
            depth: multisampled(targets.depth).or_else(|| Some(gpu.readable_target(view.size, targets.depth))),
            far: Some((!view.is_reversed()).into()),
        }
    }

    pub fn depth_alone(&self) -> Self {
        Self { colours: Vec::new(), depth: self.depth.clone(), far: self.far }
    }

    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let colours = self.colours.iter().map(|(resolved, multisampled)| {
            let (view, resolve_target) = multisampled.as_ref().map_or((resolved, None), |many| (many, Some(resolved)));
            Some(wgpu::RenderPassColorAttachment { view, resolve_target, ops: Default::default(), depth_slice: None })
        });
        let load = self.far.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
        let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
        let depth = |view| wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &colours.collect::<Vec<_>>(),
            depth_stencil_attachment: self.depth.as_ref().map(depth),
            ..Default::default()
        })
    }

    pub fn draw(&self, gpu: &Gpu, record: impl FnOnce(&mut wgpu::RenderPass)) -> &Self {
        submit(gpu, |encoder| record(&mut self.begin(encoder)));
        self
    }

    pub fn read<T: bytemuck::Pod>(&self, gpu: &Gpu, target: usize) -> Vec<T> {
        gpu.read(self.colours[target].0.texture()).unwrap()
    }
}

/// Two targets that take any eight floats, as their bits.
pub const EXACT: Targets = Targets {
    colour: TextureFormat::Rgba32Uint,
    depth: TextureFormat::Depth32Float,
    samples: 1,
    motion: Some(TextureFormat::Rgba32Uint),
};

/// Lighting that writes two `vec4f` expressions of `surface` to [`EXACT`] targets.
pub fn writing(values: [&str; 2]) -> Lighting {
    let wgsl = format!(
        "struct TerrainOutput {{ @location(0) first: vec4u, @location(1) second: vec4u }}
        fn terrain_lighting(surface: TerrainSurface) -> TerrainOutput {{
            return TerrainOutput(bitcast<vec4u>({}), bitcast<vec4u>({}));
        }}",
        values[0], values[1]
    );
    Lighting { wgsl, groups: Vec::new(), targets: vec![Some(EXACT.colour.into()); 2] }
}

/// What a pixel of terrain gives to the game's lighting.
#[derive(Clone, Copy, Debug)]
pub struct Texel {
    pub relative: Vec3,
    pub sun: f32,
    /// The normal's X and Z.
    pub tilt: Vec2,
    pub green: f32,
    pub occlusion: f32,
}

/// Draws a G-buffer.
pub struct Deferred(pub Renderer);

impl Deferred {
    pub fn new(gpu: &Gpu, terrain: &Terrain, look: Look) -> Self {
        let mut renderer = renderer(gpu, terrain, Targets::new(TextureFormat::Rgba8Unorm), look);
        let values =
            ["vec4f(surface.relative, surface.sun)", "vec4f(surface.normal.xz, surface.albedo.g, surface.occlusion)"];
        renderer.set_lighting(Some(writing(values))).unwrap();
        Self(renderer)
    }

    /// `None` where there is no terrain.
    pub fn draw(&mut self, gpu: &Gpu, patches: &PatchList) -> Vec<Option<Texel>> {
        let draw = prepared(gpu, &mut self.0, patches);
        let canvas = Canvas::new(gpu, &patches.selection().unwrap().view, EXACT);
        canvas.draw(gpu, |pass| self.0.render(pass, &draw));
        let texel = |(first, second): (Vec4, Vec4)| {
            let (tilt, green, occlusion) = (Vec2::new(second.x, second.y), second.z, second.w);
            (first != Vec4::ZERO).then_some(Texel { relative: first.truncate(), sun: first.w, tilt, green, occlusion })
        };
        canvas.read(gpu, 0).into_iter().zip(canvas.read(gpu, 1)).map(texel).collect()
    }
}
