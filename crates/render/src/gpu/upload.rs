//! Takes texels to the GPU: at once, or from background jobs through staging buffers.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::UVec2;

use crate::gpu::texture::{self, Region};

/// A frame that may [flush](Flush) does so after this many bytes.
const FLUSH_BYTES: usize = 4 << 20;

/// Texels, and where they go.
pub(crate) struct Piece {
    pub view: wgpu::TextureView,
    pub region: Region,
    /// In rows with no padding.
    pub bytes: Vec<u8>,
}

/// What `size` texels take in a staging buffer, whose rows are padded.
pub(crate) fn staged_bytes(size: UVec2, format: wgpu::TextureFormat) -> u64 {
    let row = format.theoretical_memory_footprint(texture::extent(size.with_y(1)));
    row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT.into()) * u64::from(size.y)
}

impl Piece {
    fn staged_bytes(&self) -> u64 {
        staged_bytes(self.region.size, self.view.texture().format())
    }
}

/// Has the GPU take the queue's writes so far, which frees their copies. Only the owner of the submit can give one.
pub(crate) type Flush = Box<dyn Fn() + Send + Sync>;

/// One frame's uploads.
pub(crate) struct Uploads<'a> {
    pub device: &'a wgpu::Device,
    pub queue: &'a wgpu::Queue,
    encoder: &'a mut wgpu::CommandEncoder,
    flush: Option<&'a Flush>,
    unflushed: usize,
    /// From then on the queue cannot keep the order, since its writes go ahead of the encoder's.
    has_recorded: bool,
}

impl<'a> Uploads<'a> {
    pub fn new(device: &'a wgpu::Device, queue: &'a wgpu::Queue, encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { device, queue, encoder, flush: None, unflushed: 0, has_recorded: false }
    }

    /// The same, keeping few copies of what is written, if there is a way to.
    pub fn flushed_by(self, flush: Option<&'a Flush>) -> Self {
        Self { flush, ..self }
    }

    /// Writes through the queue, and so ahead of anything in the encoder.
    pub fn write(&mut self, view: &wgpu::TextureView, region: Region, bytes: &[u8]) {
        texture::write(self.queue, view, region, bytes);
        self.unflushed += bytes.len();
        if let Some(flush) = self.flush.filter(|_| self.unflushed >= FLUSH_BYTES) {
            self.unflushed = 0;
            flush();
        }
    }

    /// Uploads `pieces` after all that has been uploaded so far.
    pub fn put(&mut self, pieces: Vec<Piece>) {
        if self.has_recorded {
            let buffer = mapped_buffer(self.device, pieces.iter().map(Piece::staged_bytes).sum());
            self.record(&buffer, &fill(&buffer, pieces));
        } else {
            pieces.iter().for_each(|piece| self.write(&piece.view, piece.region, &piece.bytes));
        }
    }

    /// Records the copies, and has the buffer come back for more once the GPU has made them.
    pub fn land(&mut self, Staged { from: StagingBuffer { buffer, home }, copies }: Staged) {
        self.record(&buffer, &copies);
        let returning = buffer.clone();
        let reuse = move |mapped: Result<(), _>| locked(&home).extend(mapped.ok().map(|()| returning));
        self.encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Write, .., reuse);
    }

    fn record(&mut self, buffer: &wgpu::Buffer, copies: &[BufferCopy]) {
        self.has_recorded = true;
        buffer.unmap();
        for BufferCopy { view, region, layout } in copies {
            let source = wgpu::TexelCopyBufferInfo { buffer, layout: *layout };
            self.encoder.copy_buffer_to_texture(source, region.in_texture(view), texture::extent(region.size));
        }
    }
}

/// Where a piece lies in a buffer, and where it goes.
struct BufferCopy {
    view: wgpu::TextureView,
    region: Region,
    layout: wgpu::TexelCopyBufferLayout,
}

fn mapped_buffer(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
    let (label, usage) = (Some("escarp staging"), wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC);
    device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: true })
}

/// `buffer` is mapped, unless the device has been lost.
fn fill(buffer: &wgpu::Buffer, pieces: Vec<Piece>) -> Vec<BufferCopy> {
    let Ok(mut mapped) = buffer.get_mapped_range_mut(..) else { return Vec::new() };
    let (mut copies, mut offset) = (Vec::new(), 0);
    for piece in pieces {
        let (rows, bytes) = (piece.region.size.y as usize, piece.staged_bytes());
        let pitch = bytes as usize / rows;
        for (start, row) in (offset as usize..).step_by(pitch).zip(piece.bytes.chunks(piece.bytes.len() / rows)) {
            mapped.slice(start..start + row.len()).copy_from_slice(row);
        }
        let layout = wgpu::TexelCopyBufferLayout { offset, bytes_per_row: Some(pitch as u32), rows_per_image: None };
        copies.push(BufferCopy { view: piece.view, region: piece.region, layout });
        offset += bytes;
    }
    copies
}

/// Mapped and empty buffers. Each buffer that is anywhere else is accompanied by a clone of this.
type Free = Arc<Mutex<Vec<wgpu::Buffer>>>;

fn locked(free: &Free) -> MutexGuard<'_, Vec<wgpu::Buffer>> {
    free.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A few buffers that go round and round between jobs and the GPU, and so limit how much is under way.
pub(crate) struct StagingBuffers {
    bytes_each: u64,
    most: usize,
    free: Free,
}

impl StagingBuffers {
    pub fn new(bytes_each: u64, most: usize) -> Self {
        Self { bytes_each, most, free: Free::default() }
    }

    pub fn has_room(&self) -> bool {
        Arc::strong_count(&self.free) <= self.most
    }

    pub fn take(&self, device: &wgpu::Device) -> Option<StagingBuffer> {
        let reused = self.has_room().then(|| locked(&self.free).pop())?;
        let buffer = reused.unwrap_or_else(|| mapped_buffer(device, self.bytes_each));
        Some(StagingBuffer { buffer, home: self.free.clone() })
    }
}

/// A mapped buffer, which any thread can fill.
pub(crate) struct StagingBuffer {
    buffer: wgpu::Buffer,
    home: Free,
}

impl StagingBuffer {
    pub fn filled(self, pieces: Vec<Piece>) -> Staged {
        Staged { copies: fill(&self.buffer, pieces), from: self }
    }
}

/// Pieces in a buffer, for a frame to [land](Uploads::land).
pub(crate) struct Staged {
    from: StagingBuffer,
    copies: Vec<BufferCopy>,
}
