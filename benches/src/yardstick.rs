//! Fixed work that runs none of Escarp's code. Timed between frames, it tells a slower machine from a slower Escarp.
//!
//! Stored reports hold its times, so a change to the work needs a new version of the report format.

use std::hint::black_box;
use std::time::Instant;

use escarp::glam::UVec2;
use escarp::wgpu::util::DeviceExt;
use escarp::{Gpu, wgpu};
use rayon::prelude::*;

use crate::Error;
use crate::report::{Pace, milliseconds};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const SIZE: UVec2 = UVec2::new(640, 360);
const VERTICES: u32 = 80 * 45 * 6;
const NOISE_SIDE: u32 = 512;
/// How many times it is drawn over. Hardware needs more, or its time would be that of the submit alone.
const COATS_IN_SOFTWARE: u32 = 2;
const COATS_ON_HARDWARE: u32 = 64;
/// Like Escarp's painting, the computing is shared among all threads.
const JOBS_A_THREAD: usize = 8;
const STEPS_A_JOB: usize = 30_000;

pub struct Yardstick {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
    target: wgpu::TextureView,
    coats: u32,
    noise: Vec<u8>,
}

impl Yardstick {
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        let noise: Vec<_> = (0..NOISE_SIDE * NOISE_SIDE).flat_map(|texel| scramble(texel).to_le_bytes()).collect();
        let pipeline = pipeline(&gpu.device);
        let yardstick = Self {
            gpu: gpu.clone(),
            bindings: bindings(gpu, &pipeline, &noise),
            pipeline,
            target: gpu.readable_target(SIZE, FORMAT),
            coats: if gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu {
                COATS_IN_SOFTWARE
            } else {
                COATS_ON_HARDWARE
            },
            noise,
        };
        // Drivers compile at the first draw.
        yardstick.measure()?;
        Ok(yardstick)
    }

    pub fn measure(&self) -> Result<Pace, Error> {
        let start = Instant::now();
        let jobs = (0..rayon::current_num_threads() * JOBS_A_THREAD).into_par_iter().with_max_len(1);
        jobs.for_each(|_| _ = black_box(compute(black_box(&self.noise))));
        let cpu_ms = milliseconds(start.elapsed());
        let (commands, start) = (self.record(), Instant::now());
        self.gpu.queue.submit([commands]);
        self.gpu.finish()?;
        Ok(Pace { cpu_ms, gpu_ms: milliseconds(start.elapsed()) })
    }

    fn record(&self) -> wgpu::CommandBuffer {
        let label = Some("yardstick");
        let mut encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        let (view, ops) = (&self.target, Default::default());
        let target = wgpu::RenderPassColorAttachment { view, ops, depth_slice: None, resolve_target: None };
        let pass = wgpu::RenderPassDescriptor { label, color_attachments: &[Some(target)], ..Default::default() };
        let mut pass = encoder.begin_render_pass(&pass);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.draw(0..VERTICES, 0..self.coats);
        drop(pass);
        encoder.finish()
    }
}

/// Four independent chains of arithmetic and look-ups, which keep a core as busy as real work does.
fn compute(noise: &[u8]) -> [u32; 4] {
    let mut chains = [1_u32, 2, 3, 4];
    for step in 0..STEPS_A_JOB {
        for chain in &mut chains {
            *chain = scramble(*chain ^ u32::from(noise[(step + (*chain >> 20) as usize) & 0xffff]));
        }
    }
    chains
}

fn scramble(value: u32) -> u32 {
    let value = (value ^ (value >> 15)).wrapping_add(0x9e37_79b9).wrapping_mul(0x85eb_ca6b);
    value ^ (value >> 13)
}

fn pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("yardstick.wgsl"));
    // Blended, so that no coat can be skipped as hidden.
    let target = wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..FORMAT.into() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("yardstick"),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(target)],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn bindings(gpu: &Gpu, pipeline: &wgpu::RenderPipeline, noise: &[u8]) -> wgpu::BindGroup {
    let texture = wgpu::TextureDescriptor {
        label: Some("yardstick"),
        size: wgpu::Extent3d { width: NOISE_SIDE, height: NOISE_SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &texture, Default::default(), noise);
    let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
    let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor { mag_filter, min_filter, ..Default::default() });
    let view = texture.create_view(&Default::default());
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("yardstick"),
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&sampler) },
        ],
    })
}
