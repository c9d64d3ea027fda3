//! What a game would have already. Here, a picture stands in for its window.

#![allow(dead_code, reason = "each example uses a part")]

use escarp::glam::{DVec3, UVec2, Vec2, Vec3};
use escarp::{Gpu, Targets, Terrain, View, wgpu};
use image::RgbaImage;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub const SIZE: UVec2 = UVec2::new(960, 540);
/// It is transparent, so that the examples can check where they have drawn.
pub const SKY: wgpu::Color = wgpu::Color { r: 0.42, g: 0.55, b: 0.74, a: 0.0 };

pub struct Screen {
    pub gpu: Gpu,
    pub targets: Targets,
    pub colour: wgpu::TextureView,
    pub depth: wgpu::TextureView,
}

impl Screen {
    pub fn new() -> Outcome<Self> {
        let (gpu, targets) = (Gpu::headless()?, Targets::new(wgpu::TextureFormat::Rgba8UnormSrgb));
        let depth = texture(&gpu.device, targets.depth);
        Ok(Self { colour: gpu.readable_target(SIZE, targets.colour), depth, targets, gpu })
    }

    /// Clears some colour targets, and the depth.
    pub fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        colours: &[&wgpu::TextureView],
    ) -> wgpu::RenderPass<'a> {
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(SKY), ..Default::default() };
        let cleared =
            |&view| Some(wgpu::RenderPassColorAttachment { view, ops, depth_slice: None, resolve_target: None });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &colours.iter().map(cleared).collect::<Vec<_>>(),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }

    /// For one of the game's own shaders, which draws to the screen with reversed depth.
    pub fn pipeline(&self, wgsl: &str, buffers: &[Option<wgpu::VertexBufferLayout>]) -> wgpu::RenderPipeline {
        let (device, source) = (&self.gpu.device, wgpu::ShaderSource::Wgsl(wgsl.into()));
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let targets = &[Some(self.targets.colour.into())];
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: self.targets.depth,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Greater),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            primitive: Default::default(),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    /// Writes a PNG beside the program.
    pub fn save(&self, name: &str) -> Outcome<RgbaImage> {
        let pixels: Vec<[u8; 4]> = self.gpu.read(self.colour.texture())?;
        let picture = RgbaImage::from_vec(SIZE.x, SIZE.y, pixels.into_flattened()).ok_or("the picture is cut short")?;
        let path = std::env::current_exe()?.with_file_name(name).with_extension("png");
        image::DynamicImage::from(picture.clone()).into_rgb8().save(&path)?;
        println!("Wrote {}", path.display());
        Ok(picture)
    }
}

/// The size of the screen, to draw into and to read in shaders.
pub fn texture(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE.x, height: SIZE.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// The pixel of `view` that shows a point.
pub fn pixel_of(point: DVec3, view: &View) -> UVec2 {
    let clip = view.clip_from_relative().project_point3((point - view.eye).as_vec3());
    (Vec2::new(1.0 + clip.x, 1.0 - clip.y) / 2.0 * view.size.as_vec2()).as_uvec2()
}

/// Whether a viewport, `left` pixels from the side, has ground just where rays from its perspective `view` hit some.
pub fn shows_ground(picture: &RgbaImage, left: u32, terrain: &Terrain, view: &View) -> bool {
    let agrees = |at: &UVec2| {
        let aside = (at.as_vec2() + 0.5 - view.size.as_vec2() / 2.0) / view.focal_length();
        let direction = (view.basis * Vec3::new(aside.x, -aside.y, -1.0)).as_dvec3();
        let hit = terrain.queries().cast_ray(view.eye, direction, f64::INFINITY);
        hit.is_ok_and(|hit| hit.is_some() == (picture[(left + at.x, at.y)][3] > 0))
    };
    let grid = (0..2500).map(|index| UVec2::new(index % 50, index / 50) * view.size / 50);
    grid.filter(agrees).count() > 2480
}
