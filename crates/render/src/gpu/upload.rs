//! Takes texels to the GPU: at once, or from background threads through staging buffers.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use glam::UVec2;
use thread_priority::{ThreadPriority, set_current_thread_priority};

use crate::gpu::texture::{self, Region};

/// A frame that may [flush](Flush) does so after this many bytes.
const FLUSH_BYTES: usize = 4 << 20;

/// Out of 99: a little under normal, so that waking a worker does not stop the thread that woke it.
const WORKER_PRIORITY: u8 = 35;

/// Apart from rayon's own pool, where a job of ours could hold up one of the game's.
static WORKERS: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().map_or(1, |cores| (cores.get() / 2).clamp(1, 4));
    let give_way =
        |_| _ = WORKER_PRIORITY.try_into().map(ThreadPriority::Crossplatform).map(set_current_thread_priority);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(give_way);
    pool.thread_name(|_| "escarp painter".into()).build().ok()
});

/// Texels, and where they go.
pub(crate) struct Piece {
    pub view: wgpu::TextureView,
    pub region: Region,
    /// In rows with no padding.
    pub bytes: Vec<u8>,
}

impl Piece {
    fn row_bytes(&self) -> usize {
        self.bytes.len() / self.region.size.y as usize
    }

    fn pitch(&self) -> u32 {
        (self.row_bytes() as u32).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
    }

    fn staged_bytes(&self) -> u64 {
        u64::from(self.pitch()) * u64::from(self.region.size.y)
    }
}

/// Pieces in a buffer, each with its offset and pitch.
struct Staged {
    buffer: wgpu::Buffer,
    copies: Vec<(wgpu::TextureView, Region, u64, u32)>,
}

impl Staged {
    /// `buffer` is mapped, unless the device has been lost.
    fn new(buffer: wgpu::Buffer, pieces: Vec<Piece>) -> Self {
        let (mut copies, mut offset) = (Vec::new(), 0);
        if let Ok(mut mapped) = buffer.get_mapped_range_mut(..) {
            for piece in pieces {
                let starts = (offset as usize..).step_by(piece.pitch() as usize);
                for (start, row) in starts.zip(piece.bytes.chunks(piece.row_bytes())) {
                    mapped.slice(start..start + row.len()).copy_from_slice(row);
                }
                copies.push((piece.view.clone(), piece.region, offset, piece.pitch()));
                offset += piece.staged_bytes();
            }
        }
        Self { buffer, copies }
    }
}

fn staging_buffer(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
    let (label, usage) = (Some("escarp staging"), wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC);
    device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: true })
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
            let buffer = staging_buffer(self.device, pieces.iter().map(Piece::staged_bytes).sum());
            self.record(&Staged::new(buffer, pieces));
        } else {
            pieces.iter().for_each(|piece| self.write(&piece.view, piece.region, &piece.bytes));
        }
    }

    fn record(&mut self, Staged { buffer, copies }: &Staged) {
        self.has_recorded = true;
        buffer.unmap();
        for (view, region, offset, pitch) in copies {
            let layout =
                wgpu::TexelCopyBufferLayout { offset: *offset, bytes_per_row: Some(*pitch), rows_per_image: None };
            let source = wgpu::TexelCopyBufferInfo { buffer, layout };
            self.encoder.copy_buffer_to_texture(source, region.in_texture(view), texture::extent(region.size));
        }
    }
}

/// A list that other threads add to.
type Inbox<T> = Arc<Mutex<Vec<T>>>;

fn with<T, R>(inbox: &Inbox<T>, act: impl FnOnce(&mut Vec<T>) -> R) -> R {
    act(&mut inbox.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Work in the background whose results are texels, each job with a `T` that says what they are of. Its few
/// staging buffers go round and round, and limit how much is under way.
pub(crate) struct Jobs<T> {
    buffer_bytes: u64,
    most: usize,
    /// Mapped and empty. Each buffer that is anywhere else is accompanied by a clone of this.
    free: Inbox<wgpu::Buffer>,
    finished: Inbox<(T, Staged, Inbox<wgpu::Buffer>)>,
    /// Started, and not yet collected.
    pub under_way: usize,
}

impl<T: Send + 'static> Jobs<T> {
    pub fn new(buffer_bytes: u64, most: usize) -> Self {
        Self { buffer_bytes, most, free: Inbox::default(), finished: Inbox::default(), under_way: 0 }
    }

    /// What a square of `side` texels of `texel_bytes` each takes in a buffer.
    pub fn bytes_for(side: UVec2, texel_bytes: u32) -> u64 {
        u64::from((side.x * texel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)) * u64::from(side.y)
    }

    pub fn has_room(&self) -> bool {
        Arc::strong_count(&self.free) <= self.most
    }

    pub fn start(&mut self, device: &wgpu::Device, work: impl FnOnce() -> (T, Vec<Piece>) + Send + 'static) {
        let buffer = with(&self.free, Vec::pop).unwrap_or_else(|| staging_buffer(device, self.buffer_bytes));
        let (free, finished) = (self.free.clone(), Arc::downgrade(&self.finished));
        let job = move || {
            // Work for a view that has gone is skipped.
            let Some(finished) = finished.upgrade() else { return };
            profiling::scope!("paint in the background");
            let (about, pieces) = work();
            let staged = Staged::new(buffer, pieces);
            with(&finished, |finished| finished.push((about, staged, free)));
        };
        self.under_way += 1;
        match &*WORKERS {
            Some(workers) => workers.spawn_fifo(job),
            None => job(),
        }
    }

    /// Records the copies of up to `most` finished jobs, and says what they were of.
    pub fn collect(&mut self, uploads: &mut Uploads, most: usize) -> Vec<T> {
        let finished: Vec<_> = with(&self.finished, |finished| finished.drain(..most.min(finished.len())).collect());
        self.under_way -= finished.len();
        let record = |(about, staged, free): (T, Staged, Inbox<_>)| {
            uploads.record(&staged);
            let buffer = staged.buffer.clone();
            let reuse = move |mapped: Result<(), _>| with(&free, |free| free.extend(mapped.ok().map(|()| buffer)));
            uploads.encoder.map_buffer_on_submit(&staged.buffer, wgpu::MapMode::Write, .., reuse);
            about
        };
        finished.into_iter().map(record).collect()
    }
}
