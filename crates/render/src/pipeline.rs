//! Shorthand for making pipelines, bind groups and passes.

use escarp_shaders::{Output, Program};
use wgpu::{BindingResource, TextureFormat};

/// What the caller's pass draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Targets {
    /// sRGB and float formats receive linear light, and others receive it encoded as sRGB. High dynamic range
    /// needs a float format.
    pub colour: TextureFormat,
    /// Reversed: clear it to 0.
    pub depth: TextureFormat,
    /// Samples to a pixel.
    pub samples: u32,
}

impl Targets {
    /// This colour format, a 32-bit float depth and one sample.
    pub fn new(colour: TextureFormat) -> Self {
        Self { colour, depth: TextureFormat::Depth32Float, samples: 1 }
    }

    pub(crate) fn output(self) -> Output {
        use TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm, Rgba16Unorm};
        if matches!(self.colour, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm | Rgba16Unorm) {
            Output::Unorm
        } else {
            Output::Linear
        }
    }
}

/// What sets one pipeline apart from another.
pub(crate) struct Recipe<'a> {
    pub program: Program,
    pub fragment: &'static str,
    pub groups: &'a [&'a wgpu::BindGroupLayout],
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub primitive: wgpu::PrimitiveState,
    pub blend: Option<wgpu::BlendState>,
    /// `None` for a pass with no depth target.
    pub writes_depth: Option<bool>,
}

impl<'a> Recipe<'a> {
    /// Triangles with no vertex buffers, no blending and no depth.
    pub fn new(program: Program, fragment: &'static str, groups: &'a [&'a wgpu::BindGroupLayout]) -> Self {
        Self { program, fragment, groups, buffers: &[], primitive: Default::default(), blend: None, writes_depth: None }
    }

    pub fn build(&self, device: &wgpu::Device, targets: Targets) -> wgpu::RenderPipeline {
        let label = format!("escarp {:?} {}", self.program, self.fragment);
        let (label, source) = (Some(label.as_str()), wgpu::ShaderSource::Wgsl(self.program.source().into()));
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let bind_group_layouts = &self.groups.iter().copied().map(Some).collect::<Vec<_>>();
        let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts, immediate_size: 0 };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: self.buffers,
            },
            primitive: self.primitive,
            depth_stencil: self.writes_depth.map(|writes| wgpu::DepthStencilState {
                format: targets.depth,
                depth_write_enabled: Some(writes),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: targets.samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(self.fragment),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend: self.blend, ..targets.colour.into() })],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// The kinds of thing that Escarp's shaders bind.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Uniform,
    Sampler,
    Texture,
    UnfilteredTexture,
    Array,
    IntegerArray,
}

/// A layout whose bindings count up from 0.
pub(crate) fn layout(device: &wgpu::Device, slots: &[Slot]) -> wgpu::BindGroupLayout {
    use wgpu::{BindingType, TextureSampleType as Sample, TextureViewDimension as Dimension};
    let texture =
        |sample_type, view_dimension| BindingType::Texture { sample_type, view_dimension, multisampled: false };
    let entry = |(binding, slot): (u32, &Slot)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        count: None,
        ty: match slot {
            Slot::Uniform => {
                let ty = wgpu::BufferBindingType::Uniform;
                BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
            }
            Slot::Sampler => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Slot::Texture => texture(Sample::Float { filterable: true }, Dimension::D2),
            Slot::UnfilteredTexture => texture(Sample::Float { filterable: false }, Dimension::D2),
            Slot::Array => texture(Sample::Float { filterable: true }, Dimension::D2Array),
            Slot::IntegerArray => texture(Sample::Uint, Dimension::D2Array),
        },
    };
    let entries = &(0..).zip(slots).map(entry).collect::<Vec<_>>();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("escarp"), entries })
}

/// A group whose bindings count up from 0.
pub(crate) fn bind<const N: usize>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: [BindingResource; N],
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries = &(0..).zip(resources).map(entry).collect::<Vec<_>>();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("escarp"), layout, entries })
}

/// A pass that clears `colour` to `background`, and any `depth` to the far plane.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    (colour, background): (&wgpu::TextureView, wgpu::Color),
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(background), store: wgpu::StoreOp::Store };
    let colour = wgpu::RenderPassColorAttachment { view: colour, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &[Some(colour)],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// A buffer that the CPU fills.
pub(crate) fn buffer(device: &wgpu::Device, label: &str, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let (size, usage) = (size as u64, usage | wgpu::BufferUsages::COPY_DST);
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}
