//! Bloom, tone mapping and anti-aliasing, on made-up pictures.

use escarp::{Gpu, Post, wgpu};
use escarp_shaders::Program;
use glam::{DVec2, UVec2, Vec3};
use half::f16;
use wgpu::util::DeviceExt;

use super::{Picture, gpu, pixel_centres, submit_pass};

const SIZE: UVec2 = UVec2::new(256, 144);

fn hdr_texture(gpu: &Gpu, light: impl Fn(DVec2) -> Vec3) -> wgpu::TextureView {
    let texels = pixel_centres(SIZE).flat_map(|pixel| light(pixel).extend(1.0).to_array());
    let bytes: Vec<_> = texels.flat_map(|value| f16::from_f32(value).to_le_bytes()).collect();
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE.x, height: SIZE.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: Post::HDR_FORMAT,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    gpu.device
        .create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &bytes)
        .create_view(&Default::default())
}

/// The whole of [`Post`], on a picture that has this `light` in each pixel.
pub fn processed(gpu: &Gpu, format: wgpu::TextureFormat, light: impl Fn(DVec2) -> Vec3) -> Picture {
    let (output, mut encoder) =
        (gpu.readable_target(SIZE, format), gpu.device.create_command_encoder(&Default::default()));
    Post::new(&gpu.device, format).render(&gpu.device, &mut encoder, &hdr_texture(gpu, light), &output);
    gpu.queue.submit([encoder.finish()]);
    Picture { size: SIZE, pixels: gpu.read(output.texture()).unwrap() }
}

/// A ramp over ten stops, with a slanting edge and a lamp.
pub fn test_card(pixel: DVec2) -> Vec3 {
    match pixel {
        _ if pixel.distance(DVec2::new(70.0, 100.0)) < 6.0 => Vec3::new(60.0, 25.0, 8.0),
        _ if pixel.y < 40.0 + pixel.x * 0.13 => Vec3::new(0.6, 0.8, 1.0) * (pixel.x as f32 / 25.6 - 7.0).exp2(),
        _ => Vec3::splat(0.02),
    }
}

/// What the last step of bloom leaves to be added back, where the blurred light is the same all over.
fn glow_from(gpu: &Gpu, blurred: Vec3) -> Vec3 {
    let shader = Program::BloomDown.shader(Default::default());
    let source = wgpu::ShaderSource::Wgsl(shader.wgsl.into());
    let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: shader.fragment.as_deref(),
            compilation_options: Default::default(),
            targets: &[Some(Post::HDR_FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let (sampler, input) = (gpu.device.create_sampler(&Default::default()), hdr_texture(gpu, |_| blurred));
    let entries = &[(0, wgpu::BindingResource::Sampler(&sampler)), (1, wgpu::BindingResource::TextureView(&input))]
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    let layout = &pipeline.get_bind_group_layout(0);
    let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
    let output = gpu.readable_target(UVec2::ONE, Post::HDR_FORMAT);
    submit_pass(gpu, &output, None, |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    });
    // It is stored as its root.
    let stored = gpu.read::<[u16; 4]>(output.texture()).unwrap()[0].map(|bits| f16::from_bits(bits).to_f32());
    Vec3::from_slice(&stored).powf(2.0)
}

#[test]
fn bloom_is_the_average_of_the_blur_and_its_square() {
    let gpu = gpu();
    // Light of 1/4, 1 and 3 is brought into range as b = 0.2, 0.5 and 0.75.
    let glow = glow_from(&gpu, Vec3::new(0.25, 1.0, 3.0));
    assert!(glow.abs_diff_eq(Vec3::new(0.12, 0.375, 0.65625), 2e-3), "{glow}");
    let extremes = glow_from(&gpu, Vec3::new(0.0, 1e3, 6e4));
    assert!(extremes.abs_diff_eq(Vec3::new(0.0, 1.0, 1.0), 3e-3), "{extremes}");
}

#[test]
fn a_lamp_has_a_halo_that_stops_growing_however_bright_it_is() {
    let gpu = gpu();
    let lamp = |light: f32| {
        let is_lamp = |pixel: DVec2| (pixel - 44.0).abs().max_element() < 6.0;
        processed(&gpu, wgpu::TextureFormat::Rgba8UnormSrgb, |pixel| {
            Vec3::splat(if is_lamp(pixel) { light } else { 0.05 })
        })
    };
    let (dim, bright) = (lamp(0.5), lamp(1e3));
    assert_eq!(dim.at(64, 44), lamp(0.05).at(64, 44), "what is not bright does not bloom");
    assert!(bright.at(64, 44)[0] > dim.at(64, 44)[0] + 20);
    assert_eq!(bright.at(240, 120), dim.at(240, 120));
    assert_eq!(lamp(6e4).differences(&bright, 1), 0);
    let overflowed = lamp(f32::INFINITY);
    let is_bounded = |(x, y)| (dim.at(x, y)[0]..=bright.at(x, y)[0]).contains(&overflowed.at(x, y)[0]);
    assert!([(44, 44), (64, 44), (44, 80), (240, 120)].into_iter().all(is_bounded));
}

#[test]
fn the_picture_is_the_same_in_a_target_that_is_not_srgb() {
    let (gpu, formats) = (gpu(), [wgpu::TextureFormat::Rgba8UnormSrgb, wgpu::TextureFormat::Rgba8Unorm]);
    let [srgb, unorm] = formats.map(|format| processed(&gpu, format, test_card));
    assert_eq!(srgb.differences(&unorm, 2), 0);
}
