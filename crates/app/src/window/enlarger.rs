//! A picture that is smaller than the window, and can be stretched over it.

use escarp::glam::UVec2;
use escarp::{Gpu, wgpu};
use wgpu::util::{TextureBlitter, TextureBlitterBuilder};

pub struct Enlarger {
    pub picture: wgpu::TextureView,
    blitter: TextureBlitter,
}

impl Enlarger {
    /// The one in `slot`, which is made again if its picture is of another `size`.
    pub fn kept<'a>(slot: &'a mut Option<Self>, gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat) -> &'a Self {
        let size = wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
        slot.take_if(|kept| kept.picture.texture().size() != size);
        slot.get_or_insert_with(|| {
            let picture = gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("small picture"),
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
                // As egui reads it.
                view_formats: &[format.remove_srgb_suffix()],
            });
            let blitter = TextureBlitterBuilder::new(&gpu.device, format).sample_type(wgpu::FilterMode::Linear).build();
            Self { picture: picture.create_view(&Default::default()), blitter }
        })
    }

    /// In a submission of its own.
    pub fn show(&self, gpu: &Gpu, target: &wgpu::TextureView) {
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("enlarge") });
        self.blitter.copy(&gpu.device, &mut encoder, &self.picture, target);
        gpu.queue.submit([encoder.finish()]);
    }
}
