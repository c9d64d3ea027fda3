//! A ring buffer of patches in a texture, which a vertex shader can read on any adapter. Each frame adds to it with
//! one write, however many blocks have changed.

use escarp_quadtree::{KeptPatch, Sphere};
use escarp_tiles::NODE_CELLS;
use glam::UVec2;

use super::height_atlas::SLOT_BITS;
use crate::gpu::texture::{self, Region};

/// Patches in a row, as in `shaders/terrain/patches.wesl`.
const WIDTH: u64 = 2048;
const FEWEST_ROWS: u64 = 32;
/// It holds this many times what is drawn, so that most blocks are replaced before it comes round to them.
const ROOM: u64 = 4;

/// What `unpacked` in `shaders/terrain/patches.wesl` reads.
pub(super) type Record = [u32; 4];

/// `slot` is the column and row of the patch's tile in the height atlas.
#[inline]
pub(super) fn record(&KeptPatch { corner, sphere, level, step, .. }: &KeptPatch, slot: UVec2) -> Record {
    const _: () = assert!(2 * SLOT_BITS == Sphere::SPARE_BITS + 1, "the slot takes those bits and the radius's sign");
    let (corner, step) = (corner / NODE_CELLS, (step + 1).as_uvec2());
    [
        corner.x | step.x << 23 | step.y << 25 | u32::from(level) << 27,
        corner.y | u32::from(sphere.cap) << 24,
        sphere.height.to_bits(),
        sphere.radius.to_bits() << 1 | slot.y << SLOT_BITS | slot.x,
    ]
}

pub(super) struct PatchRing {
    pub view: wgpu::TextureView,
    most_rows: u64,
    capacity: u64,
    /// Places count on from lap to lap.
    head: u64,
}

impl PatchRing {
    pub fn new(device: &wgpu::Device) -> Self {
        let most_rows = device.limits().max_texture_dimension_2d.into();
        Self { view: rows(device, FEWEST_ROWS), most_rows, capacity: FEWEST_ROWS * WIDTH, head: 0 }
    }

    /// Starts afresh, with room for a frame of `patches` if the device allows.
    pub fn restart(&mut self, device: &wgpu::Device, patches: u64) {
        let wanted = (patches * ROOM).div_ceil(WIDTH).min(self.most_rows);
        if wanted * WIDTH > self.capacity {
            (self.view, self.capacity) = (rows(device, wanted), wanted * WIDTH);
        }
        self.head = 0;
    }

    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    /// Whether what starts at `place` should be written again, before it is in the way.
    pub fn is_old(&self, place: u64) -> bool {
        self.head - place > self.capacity / 2
    }

    /// Where the next `count` patches would go: in the rest of this row, or else in whole rows.
    pub fn next_place(&self, count: u64) -> u64 {
        let row = if self.head % WIDTH + count <= WIDTH { self.head } else { self.head.next_multiple_of(WIDTH) };
        if row % self.capacity + count <= self.capacity { row } else { row.next_multiple_of(self.capacity) }
    }

    /// Whether they would leave everything from `oldest` on as it is.
    pub fn has_room(&self, count: u64, oldest: Option<u64>) -> bool {
        let place = self.next_place(count);
        (place + count).next_multiple_of(WIDTH) - oldest.unwrap_or(place) <= self.capacity
    }

    /// What the shader counts a place as.
    pub fn index(&self, place: u64) -> u32 {
        (place % self.capacity) as u32
    }

    /// Writes `records` at their [next place](Self::next_place), and takes them.
    pub fn append(&mut self, queue: &wgpu::Queue, records: &mut Vec<Record>) {
        let count = records.len() as u64;
        if count == 0 {
            return;
        }
        let place = self.next_place(count);
        let index = place % self.capacity;
        let size = UVec2::new(count.min(WIDTH) as u32, count.div_ceil(WIDTH) as u32);
        records.resize(size.element_product() as usize, Record::default());
        let origin = UVec2::new((index % WIDTH) as u32, (index / WIDTH) as u32);
        texture::write(queue, &self.view, Region { origin, ..Region::whole(size) }, records);
        records.clear();
        self.head = place + count;
    }
}

fn rows(device: &wgpu::Device, rows: u64) -> wgpu::TextureView {
    let size = UVec2::new(WIDTH as u32, rows as u32);
    texture::flat(device, "escarp patches", size, wgpu::TextureFormat::Rgba32Uint, texture::SAMPLED)
}
