//! Reads textures back to the CPU.

use bytemuck::Pod;
use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use crate::Error;
use crate::gpu::device::Gpu;
use crate::gpu::{pipeline, texture};

/// Pictures come back in bands of at most this many bytes, well under any adapter's largest buffer.
const BAND_BYTES: u32 = 1 << 26;

impl Gpu {
    /// A texture to draw into and then [`read`](Self::read).
    pub fn readable_target(&self, size: UVec2, format: TextureFormat) -> wgpu::TextureView {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        texture::flat(&self.device, "escarp picture", size, format, usage)
    }

    /// Waits for a texture whose texels are `T`, and returns them top row first. It needs `COPY_SRC`.
    pub fn read<T: Pod>(&self, texture: &wgpu::Texture) -> Result<Vec<T>, Error> {
        let (width, height) = (texture.width(), texture.height());
        let pitch = (width * size_of::<T>() as u32).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let band = (BAND_BYTES / pitch).min(height);
        let buffer =
            pipeline::buffer(&self.device, "escarp read-back", (pitch * band) as usize, wgpu::BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
        let mut texels = Vec::with_capacity(width as usize * height as usize);
        for y in (0..height).step_by(band as usize) {
            let rows = band.min(height - y);
            let mut encoder =
                self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("escarp read-back") });
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: 0 }, ..texture.as_image_copy() },
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                texture::extent(UVec2::new(width, rows)),
            );
            self.queue.submit([encoder.finish()]);
            // A failure to map shows below, as a buffer that is not mapped.
            buffer.map_async(wgpu::MapMode::Read, .., drop);
            self.finish()?;
            let bytes = buffer.get_mapped_range(..).map_err(|error| Error::Lost(error.to_string()))?;
            for row in bytes.chunks(pitch as usize).take(rows as usize) {
                texels.extend(
                    row.chunks_exact(size_of::<T>()).take(width as usize).map(bytemuck::pod_read_unaligned::<T>),
                );
            }
            drop(bytes);
            buffer.unmap();
        }
        Ok(texels)
    }
}
