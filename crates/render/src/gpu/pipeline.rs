//! Shorthand for making pipelines, bind groups and buffers.

use std::sync::{Mutex, PoisonError};

use escarp_quadtree::View;
use escarp_shaders::{Encoding, Output, Program, SECOND_PART, Shader};
use wgpu::{BindingResource, ColorTargetState, TextureFormat};

use crate::Error;
use crate::gpu::texture;

/// What the caller's pass draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Targets {
    /// A float format receives linear light of any brightness. Others receive it tone mapped, and encoded as sRGB.
    pub colour: TextureFormat,
    /// Clear it to 0 if the view [is reversed](escarp_quadtree::View::is_reversed), and otherwise to 1.
    pub depth: TextureFormat,
    /// Samples to a pixel.
    pub samples: u32,
    /// A second colour target, with a signed format such as `Rg16Float`, for motion vectors: where a point is, less
    /// where it was when its view was last prepared, in texture coordinates and without jitter.
    pub motion: Option<TextureFormat>,
}

impl Targets {
    /// This colour format, a 32-bit float depth, one sample and no motion vectors.
    pub fn new(colour: TextureFormat) -> Self {
        Self { colour, depth: texture::DEPTH, samples: 1, motion: None }
    }

    pub(crate) fn output(self) -> Output {
        use TextureFormat::{R16Float, R32Float, Rg11b10Ufloat, Rg16Float, Rg32Float, Rgba16Float, Rgba32Float};
        let encoding = match self.colour {
            R16Float | R32Float | Rg16Float | Rg32Float | Rg11b10Ufloat | Rgba16Float | Rgba32Float => Encoding::Float,
            format if format.is_srgb() => Encoding::Srgb,
            _ => Encoding::Unorm,
        };
        Output { encoding, has_motion: self.motion.is_some() }
    }

    pub(crate) fn depth_alone(self) -> DepthTarget {
        DepthTarget { samples: self.samples, ..DepthTarget::new(self.depth) }
    }
}

/// What a pass with no colour target draws into: a prepass or a shadow map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DepthTarget {
    /// Its format.
    pub format: TextureFormat,
    /// Samples to a pixel.
    pub samples: u32,
    /// What is added to each depth. Away from the light is negative if its view is reversed.
    pub bias: wgpu::DepthBiasState,
}

impl DepthTarget {
    /// This format, one sample and no bias.
    pub fn new(format: TextureFormat) -> Self {
        Self { format, samples: 1, bias: Default::default() }
    }
}

/// Sums all that is drawn at a pixel.
pub(crate) const ADDING: wgpu::BlendState = {
    let (one, operation) = (wgpu::BlendFactor::One, wgpu::BlendOperation::Add);
    let color = wgpu::BlendComponent { src_factor: one, dst_factor: one, operation };
    wgpu::BlendState { color, alpha: wgpu::BlendComponent::REPLACE }
};

/// Pipelines by a typed key, each built when it is first needed. There are a few dozen at most, so comparing keys is
/// quicker than hashing them.
pub(crate) struct PipelineCache<K>(Mutex<Vec<(K, wgpu::RenderPipeline)>>);

impl<K> Default for PipelineCache<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq> PipelineCache<K> {
    pub fn get<E>(
        &self,
        key: K,
        build: impl FnOnce() -> Result<wgpu::RenderPipeline, E>,
    ) -> Result<wgpu::RenderPipeline, E> {
        let mut built = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, pipeline)) = built.iter().find(|(known, _)| *known == key) {
            return Ok(pipeline.clone());
        }
        let pipeline = build()?;
        built.push((key, pipeline.clone()));
        Ok(pipeline)
    }
}

/// What a view's matrices decide about a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Facing {
    pub is_reversed: bool,
    pub culled: Option<wgpu::Face>,
    /// Whether what lies before the near plane belongs on it, as in the sun's shadow map.
    pub is_flattened: bool,
}

impl Facing {
    /// A light may be under the ground or beyond its edge, so casters are drawn from both sides.
    pub fn new(view: &View, is_casters: bool) -> Self {
        let away = if view.is_mirrored() { wgpu::Face::Front } else { wgpu::Face::Back };
        let is_flattened = is_casters && view.is_orthographic();
        Self { is_reversed: view.is_reversed(), culled: Some(away).filter(|_| !is_casters), is_flattened }
    }

    pub fn unclipped_depth(self, device: &wgpu::Device) -> bool {
        self.is_flattened && device.features().contains(wgpu::Features::DEPTH_CLIP_CONTROL)
    }
}

/// How a pipeline tests depth.
#[derive(Clone, Copy)]
pub(crate) struct DepthTest {
    pub target: DepthTarget,
    pub is_reversed: bool,
    pub writes: bool,
}

impl DepthTest {
    pub fn state(self) -> wgpu::DepthStencilState {
        use wgpu::CompareFunction::{GreaterEqual, LessEqual};
        wgpu::DepthStencilState {
            format: self.target.format,
            depth_write_enabled: Some(self.writes),
            depth_compare: Some(if self.is_reversed { GreaterEqual } else { LessEqual }),
            stencil: Default::default(),
            bias: self.target.bias,
        }
    }
}

/// What sets one pipeline apart from another.
pub(crate) struct Recipe<'a> {
    pub label: String,
    pub shader: Shader,
    pub groups: &'a [&'a wgpu::BindGroupLayout],
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub primitive: wgpu::PrimitiveState,
    pub colours: Vec<Option<ColorTargetState>>,
    pub depth: Option<DepthTest>,
}

impl<'a> Recipe<'a> {
    /// Triangles with no vertex buffers and no depth test, into the colour targets of any `targets`.
    pub fn new(program: Program, groups: &'a [&'a wgpu::BindGroupLayout], targets: Option<Targets>) -> Self {
        let write_mask = if program.writes_motion() { wgpu::ColorWrites::ALL } else { wgpu::ColorWrites::empty() };
        let colour = targets.map(|targets| targets.colour.into());
        let motion = targets.and_then(|it| it.motion).map(|format| ColorTargetState { write_mask, ..format.into() });
        Self {
            label: format!("escarp {program:?}"),
            shader: program.shader(targets.map(Targets::output).unwrap_or_default()),
            groups,
            buffers: &[],
            primitive: Default::default(),
            colours: colour.into_iter().chain(motion).map(Some).collect(),
            depth: None,
        }
    }

    /// Sets how the first colour target blends.
    pub fn blended(mut self, blend: Option<wgpu::BlendState>) -> Self {
        self.colours.iter_mut().flatten().take(1).for_each(|colour| colour.blend = blend);
        self
    }

    /// As [`Self::build`], for a recipe that holds anything of the caller's.
    pub fn try_build(&self, device: &wgpu::Device) -> Result<wgpu::RenderPipeline, Error> {
        caught(device, || self.build(device)).map_err(Error::Pipeline)
    }

    pub fn build(&self, device: &wgpu::Device) -> wgpu::RenderPipeline {
        profiling::scope!("build a pipeline");
        let label = Some(self.label.as_str());
        let source = wgpu::ShaderSource::Wgsl(self.shader.wgsl.as_str().into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let bind_group_layouts = &self.groups.iter().copied().map(Some).collect::<Vec<_>>();
        let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts, immediate_size: 0 };
        let count = self.depth.map_or(1, |test| test.target.samples);
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(&self.shader.vertex),
                compilation_options: Default::default(),
                buffers: self.buffers,
            },
            primitive: self.primitive,
            depth_stencil: self.depth.map(DepthTest::state),
            multisample: wgpu::MultisampleState { count, ..Default::default() },
            fragment: self.shader.fragment.as_deref().map(|fragment| wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &self.colours,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// What `act` returns, or the message of the first error that it causes, on which wgpu would panic.
///
/// A browser's WebGPU tells of errors only later, so there they are left to the device's `on_uncaptured_error`.
pub(crate) fn caught<T>(device: &wgpu::Device, act: impl FnOnce() -> T) -> Result<T, String> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    #[cfg(target_family = "wasm")]
    if device.adapter_info().backend == wgpu::Backend::BrowserWebGpu {
        return Ok(act());
    }
    let scopes = [Validation, Internal, OutOfMemory].map(|kind| device.push_error_scope(kind));
    let result = act();
    let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    errors.first().map_or(Ok(result), |error| Err(error.to_string()))
}

/// The kinds of thing that Escarp's shaders bind.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Uniform,
    Sampler,
    Texture,
    UnfilteredTexture,
    Array,
    IntegerTexture,
    UnfilteredArray,
    IntegerArray,
    DepthArray,
    Comparison,
}

/// A layout whose bindings count up from 0.
pub(crate) fn layout(device: &wgpu::Device, label: &str, slots: &[Slot]) -> wgpu::BindGroupLayout {
    layout_in_parts(device, label, [slots, &[]])
}

/// One whose second part counts up from [`SECOND_PART`], so that the first can grow.
pub(crate) fn layout_in_parts(device: &wgpu::Device, label: &str, parts: [&[Slot]; 2]) -> wgpu::BindGroupLayout {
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
            Slot::Comparison => BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
            Slot::DepthArray => texture(Sample::Depth, Dimension::D2Array),
            Slot::Texture => texture(Sample::Float { filterable: true }, Dimension::D2),
            Slot::UnfilteredTexture => texture(Sample::Float { filterable: false }, Dimension::D2),
            Slot::Array => texture(Sample::Float { filterable: true }, Dimension::D2Array),
            Slot::IntegerTexture => texture(Sample::Uint, Dimension::D2),
            Slot::UnfilteredArray => texture(Sample::Float { filterable: false }, Dimension::D2Array),
            Slot::IntegerArray => texture(Sample::Uint, Dimension::D2Array),
        },
    };
    let entries = &numbered(parts).map(entry).collect::<Vec<_>>();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries })
}

/// A group whose bindings count up from 0.
pub(crate) fn bind<const N: usize>(
    device: &wgpu::Device,
    label: &str,
    layout: &wgpu::BindGroupLayout,
    resources: [BindingResource; N],
) -> wgpu::BindGroup {
    bind_parts(device, label, layout, [&resources, &[]])
}

/// A group for a [`layout_in_parts`].
pub(crate) fn bind_parts(
    device: &wgpu::Device,
    label: &str,
    layout: &wgpu::BindGroupLayout,
    parts: [&[BindingResource]; 2],
) -> wgpu::BindGroup {
    let entries = numbered(parts).map(|(binding, it)| wgpu::BindGroupEntry { binding, resource: it.clone() });
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some(label),
        layout,
        entries: &Vec::from_iter(entries),
    })
}

fn numbered<T>([first, second]: [&[T]; 2]) -> impl Iterator<Item = (u32, &T)> {
    (0..).zip(first).chain((SECOND_PART..).zip(second))
}

/// A buffer that the CPU fills.
pub(crate) fn buffer(device: &wgpu::Device, label: &str, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let (size, usage) = (size as u64, usage | wgpu::BufferUsages::COPY_DST);
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

/// One that starts with `contents`, a multiple of four bytes. wgpu's `create_buffer_init` panics on a lost device.
pub(crate) fn filled(
    device: &wgpu::Device,
    label: &str,
    contents: &[impl bytemuck::Pod],
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    let bytes: &[u8] = bytemuck::cast_slice(contents);
    let (size, mapped_at_creation) = (bytes.len() as u64, !bytes.is_empty());
    let buffer = device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation });
    if mapped_at_creation && let Ok(mut mapped) = buffer.get_mapped_range_mut(..) {
        mapped.copy_from_slice(bytes);
        drop(mapped);
        buffer.unmap();
    }
    buffer
}
