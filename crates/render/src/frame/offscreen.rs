//! Draws frames with no window, and reads them back.

use std::time::Instant;

use bytemuck::Pod;
use escarp_material::Surface;
use escarp_quadtree::{PatchList, View};
use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use crate::gpu::pipeline;
use crate::gpu::recorder::Holds;
use crate::gpu::recorder::{Attachments, Recorder};
use crate::gpu::texture;
use crate::objects::Seen;
use crate::{Compositor, Draw, DrawCounters, Error, FrameTimes, Gpu, Look, Targets};

/// Pictures come back in bands of at most this many bytes, well under any adapter's largest buffer.
const BAND_BYTES: u32 = 1 << 26;

const ENCODER: wgpu::CommandEncoderDescriptor = wgpu::CommandEncoderDescriptor { label: Some("escarp offscreen") };

/// A picture in GPU memory, and what draws it.
pub struct Offscreen {
    /// Draws the frames.
    pub compositor: Compositor,
    target: wgpu::TextureView,
    last: Option<(Draw, View)>,
    times: FrameTimes,
}

impl Offscreen {
    /// For pictures of `size` pixels.
    pub fn new(gpu: &Gpu, terrain: &impl AsRef<Surface>, size: UVec2, look: Look) -> Result<Self, Error> {
        gpu.check_size(size)?;
        let format = TextureFormat::Rgba8Unorm;
        let target = gpu.readable_target(size, format);
        let (mut compositor, owner) = (Compositor::new(gpu, terrain, format, look)?, gpu.clone());
        let flush = move || {
            owner.queue.submit([]);
            // A lost device shows at the end of the frame.
            _ = owner.finish();
        };
        // The copies of the layers' textures need not last until the first frame's are made.
        flush();
        compositor.renderer.set_flush(Box::new(flush));
        Ok(Self { compositor, target, last: None, times: FrameTimes::default() })
    }

    /// Draws a frame, and waits until the GPU has finished it.
    pub fn draw(&mut self, patches: &PatchList, view: &View) -> Result<DrawCounters, Error> {
        self.compose((patches, None), view)
    }

    /// The same, with what was `seen` of a population.
    #[cfg(feature = "objects")]
    pub fn draw_populated(&mut self, patches: &PatchList, seen: Seen, view: &View) -> Result<DrawCounters, Error> {
        self.compose((patches, Some(seen)), view)
    }

    fn compose(&mut self, contents: (&PatchList, Option<Seen>), view: &View) -> Result<DrawCounters, Error> {
        let started = Instant::now();
        let mut encoder = self.compositor.gpu.device.create_command_encoder(&ENCODER);
        let draw = self.compositor.compose(&mut encoder, contents, view, &self.target)?;
        let (commands, recorded) = (encoder.finish(), started.elapsed());
        self.compositor.gpu.queue.submit([commands]);
        self.compositor.gpu.finish()?;
        let (prepare, submit) = (self.compositor.prepare_time, started.elapsed() - recorded);
        self.times = FrameTimes { prepare, encode: recorded - prepare, submit, passes: self.compositor.pass_times() };
        Ok(self.last.insert((draw, *view)).0.counters)
    }

    /// How long the last frame took.
    pub fn times(&self) -> &FrameTimes {
        &self.times
    }

    /// The last frame in sRGB with alpha, top row first.
    pub fn pixels(&self) -> Result<Vec<[u8; 4]>, Error> {
        self.compositor.gpu.read(self.target.texture())
    }

    /// The last frame's terrain and props in metres along the view axis, top row first; infinite where there is none.
    pub fn depths(&mut self) -> Result<Vec<f32>, Error> {
        let Compositor { gpu, renderer, .. } = &mut self.compositor;
        let (draw, view) = self.last.as_ref().ok_or(Error::NotSelected)?;
        let (size, targets) = (texture::size(&self.target), Targets::new(TextureFormat::R32Uint));
        let distances = gpu.readable_target(size, targets.colour);
        let depth = texture::flat(&gpu.device, "escarp depth", size, targets.depth, TextureUsages::RENDER_ATTACHMENT);
        let mut encoder = gpu.device.create_command_encoder(&ENCODER);
        let into = Attachments::cleared(&distances, Holds::Encoded, wgpu::Color::TRANSPARENT).with_depth(&depth, view);
        Recorder::new(&mut encoder).pass("distances", into, |pass| renderer.render_distances(pass, draw))?;
        gpu.queue.submit([encoder.finish()]);
        let distances: Vec<f32> = gpu.read(distances.texture())?;
        Ok(distances.into_iter().map(|distance| if distance == 0.0 { f32::INFINITY } else { distance }).collect())
    }
}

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
            let mut encoder = self.device.create_command_encoder(&ENCODER);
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
