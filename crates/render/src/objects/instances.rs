//! Props' transforms, which stay in a texture from frame to frame. `shaders/objects/model.wesl` pulls them from there.
//!
//! The texture is handed out in small pages, so that it needs no compacting as props come and go.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, Mat3, UVec2, Vec3, Vec4};
use wgpu::{TextureFormat, TextureUsages};

use crate::gpu::pipeline;
use crate::gpu::texture::{self, Region};

/// As in the shader: the bits of an [`Entry`] that hold its slot, the slots in a row, and the side of a block in metres.
const SLOT_BITS: u32 = 21;
const ROW_SLOTS: u32 = 512;
const BLOCK: f64 = 1024.0;
const TEXELS_A_SLOT: u32 = 4;
const PAGE_SLOTS: usize = 16;
const ROW_PAGES: u32 = ROW_SLOTS / PAGE_SLOTS as u32;

/// A position that keeps its precision anywhere: whole blocks, and metres within one.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub block: IVec3,
    pub within: Vec3,
}

impl From<DVec3> for Position {
    fn from(point: DVec3) -> Self {
        let block = (point / BLOCK).round();
        Self { block: block.as_ivec3(), within: (point - block * BLOCK).as_vec3() }
    }
}

/// What the texture holds of one prop.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Instance {
    /// Of its basis, each with that coordinate of its centre within its block.
    rows: [Vec4; 3],
    block: IVec3,
    /// A float, whose lowest byte gives way to the luck, and whose sign says whether it has an impostor.
    draw_distance_and_luck: u32,
}

impl Instance {
    /// `luck` is a number that is its own.
    pub fn new(basis: Mat3, centre: DVec3, draw_distance: f32, luck: u8) -> Self {
        let Position { block, within } = centre.into();
        let rows = [0, 1, 2].map(|axis| basis.row(axis).extend(within[axis]));
        Self { rows, block, draw_distance_and_luck: draw_distance.min(f32::MAX).to_bits() & !0xff | u32::from(luck) }
    }

    pub fn with_impostor(self, has_one: bool) -> Self {
        Self { draw_distance_and_luck: self.draw_distance_and_luck | u32::from(has_one) << 31, ..self }
    }
}

/// All that a frame sends for one instance of a draw: its slot, and eleven bits that depend on the pass.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
pub(super) struct Entry(u32);

impl Entry {
    /// The steps of a lift, either way.
    const LIFT_STEPS: f32 = 255.0;

    /// One level of a prop in the picture, which says whether the levels beside it are drawn too. It rises by the share
    /// `lift` of its play, which is kept as a square root, so that it is finest near 0.
    pub fn seen(slot: u32, has_finer: bool, has_coarser: bool, lift: f32) -> Self {
        let steps = (lift.abs().sqrt() * Self::LIFT_STEPS + 0.5).copysign(lift) as i32;
        let flags = u32::from(has_finer) | u32::from(has_coarser) << 1;
        Self(slot | flags << SLOT_BITS | (steps as u32) << (SLOT_BITS + 2))
    }

    /// A prop in one face of a shadow map.
    pub fn caster(slot: u32, face: usize) -> Self {
        Self(slot | (face as u32) << SLOT_BITS)
    }
}

type FreePages = Arc<Mutex<BinaryHeap<Reverse<u32>>>>;

fn lock(free: &FreePages) -> MutexGuard<'_, BinaryHeap<Reverse<u32>>> {
    free.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Slots in the texture, which are free again once this is dropped.
pub(super) struct Slots {
    pages: Vec<u32>,
    free: FreePages,
}

impl Slots {
    pub fn pages(&self) -> &[u32] {
        &self.pages
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.pages.iter().flat_map(|page| (0..PAGE_SLOTS as u32).map(move |slot| page * PAGE_SLOTS as u32 + slot))
    }
}

impl Drop for Slots {
    fn drop(&mut self) {
        lock(&self.free).extend(self.pages.drain(..).map(Reverse));
    }
}

pub(super) struct InstanceTexture {
    pub view: wgpu::TextureView,
    most_rows: u32,
    /// How many pages have ever been used.
    pages: u32,
    free: FreePages,
    /// The pages to upload, and their contents.
    new_pages: Vec<u32>,
    new_instances: Vec<Instance>,
}

impl InstanceTexture {
    pub fn new(device: &wgpu::Device) -> Self {
        let most_rows = device.limits().max_texture_dimension_2d.min((1 << SLOT_BITS) / ROW_SLOTS);
        let (free, new_pages, new_instances) = Default::default();
        Self { view: with_rows(device, 16), most_rows, pages: 0, free, new_pages, new_instances }
    }

    /// Takes anything of an [`Instance`]'s size. `None` if there is no room.
    pub fn add(&mut self, instances: impl ExactSizeIterator<Item = impl Pod>) -> Option<Slots> {
        let (count, mut free) = (instances.len().div_ceil(PAGE_SLOTS), lock(&self.free));
        if count > free.len() + (self.most_rows * ROW_PAGES - self.pages) as usize {
            return None;
        }
        let mut fresh = || {
            self.pages += 1;
            self.pages - 1
        };
        let pages: Vec<_> = (0..count).map(|_| free.pop().map_or_else(&mut fresh, |page| page.0)).collect();
        self.new_pages.extend(&pages);
        self.new_instances.extend(instances.map(bytemuck::cast::<_, Instance>));
        self.new_instances.resize(self.new_pages.len() * PAGE_SLOTS, Instance::zeroed());
        Some(Slots { pages, free: self.free.clone() })
    }

    /// Records the copies of what has been added. The texture may be replaced by a larger one.
    pub fn upload(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) {
        if self.new_pages.is_empty() {
            return;
        }
        self.make_room(device, encoder);
        let buffer =
            &pipeline::filled(device, "escarp new instances", &self.new_instances, wgpu::BufferUsages::COPY_SRC);
        let (page_texels, mut offset) = (PAGE_SLOTS as u32 * TEXELS_A_SLOT, 0);
        for run in self.new_pages.chunk_by(|page, next| *next == page + 1 && !next.is_multiple_of(ROW_PAGES)) {
            let origin = UVec2::new(run[0] % ROW_PAGES * page_texels, run[0] / ROW_PAGES);
            let region = Region { origin, ..Region::whole(UVec2::new(run.len() as u32 * page_texels, 1)) };
            let layout = wgpu::TexelCopyBufferLayout { offset, ..Default::default() };
            let source = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_buffer_to_texture(source, region.in_texture(&self.view), texture::extent(region.size));
            offset += (run.len() * PAGE_SLOTS * size_of::<Instance>()) as u64;
        }
        self.new_pages.clear();
        self.new_instances = Vec::new();
    }

    fn make_room(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) {
        let rows = self.pages.div_ceil(ROW_PAGES);
        if rows > texture::size(&self.view).y {
            let larger = with_rows(device, rows.next_power_of_two().min(self.most_rows));
            let (old, new) = (self.view.texture(), larger.texture());
            encoder.copy_texture_to_texture(old.as_image_copy(), new.as_image_copy(), old.size());
            self.view = larger;
        }
    }
}

fn with_rows(device: &wgpu::Device, rows: u32) -> wgpu::TextureView {
    let (size, usage) = (UVec2::new(ROW_SLOTS * TEXELS_A_SLOT, rows), texture::SAMPLED | TextureUsages::COPY_SRC);
    texture::flat(device, "escarp instances", size, TextureFormat::Rgba32Uint, usage)
}
