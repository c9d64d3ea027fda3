//! The tiles of heights that recent frames have drawn, in one texture that all views share.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use escarp_quadtree::Patch;
use escarp_tiles::{Area, Grid, Pyramid, TILE_CELLS, Tile, TileId};
use glam::UVec2;

use crate::gpu::texture::{self, Region};
use crate::gpu::upload::Lots;

const SLOT_SIDE: u32 = TILE_CELLS + 1;
const SLOT_BYTES: u64 = (SLOT_SIDE * SLOT_SIDE) as u64 * size_of::<f32>() as u64;
/// Positions in the atlas reach the shader as 16-bit signed integers.
const LARGEST_SIDE: u32 = 16_384;
/// Slots along the side of the smallest atlas that any budget allows.
const FEWEST_COLUMNS: u32 = 7;
/// What the smallest atlas takes.
pub(crate) const LEAST_BYTES: u64 = (FEWEST_COLUMNS * FEWEST_COLUMNS) as u64 * SLOT_BYTES;

/// The texel of each tile's first sample. While a view holds this, no other can take the tiles' slots.
pub(crate) type Lease = HashMap<TileId, Arc<UVec2>>;

pub(crate) struct HeightAtlas {
    pub view: wgpu::TextureView,
    /// Slots along a side, and the most that the budget and the device allow.
    columns: u32,
    most_columns: u32,
    /// By tile and revision, with the frame that last used each.
    slots: HashMap<(TileId, u64), (Arc<UVec2>, u64)>,
    frame: u64,
}

impl HeightAtlas {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { view: atlas(device, 1), columns: 1, most_columns: FEWEST_COLUMNS, slots: HashMap::new(), frame: 0 }
    }

    /// Empties it. Frames that are already prepared keep the texture that they have.
    fn resize(&mut self, device: &wgpu::Device, columns: u32) {
        (self.view, self.columns) = (atlas(device, columns), columns);
        self.slots.clear();
    }

    pub fn keep_within(&mut self, device: &wgpu::Device, bytes: u64) {
        let for_device = device.limits().max_texture_dimension_2d.min(LARGEST_SIDE) / SLOT_SIDE;
        self.most_columns = (bytes / SLOT_BYTES).isqrt().min(for_device.into()).max(FEWEST_COLUMNS.into()) as u32;
        if self.columns > self.most_columns {
            self.resize(device, self.most_columns);
        }
    }

    /// The most tiles that it can hold.
    pub fn capacity(&self) -> usize {
        self.most_columns.pow(2) as usize
    }

    /// Uploads whatever `patches` need and is missing, in place of the tiles that have gone longest unused. `None`
    /// if they do not fit beside those of other views. To `insist` is to take the room of those too.
    pub fn load(&mut self, lots: &mut Lots, pyramid: &Pyramid, patches: &[Patch], insist: bool) -> Option<Lease> {
        let mut tiles: Vec<_> = patches.iter().map(Patch::tile).collect();
        tiles.dedup();
        tiles.sort_unstable_by_key(|tile| (tile.level, tile.at.to_array()));
        tiles.dedup();
        let keyed = |id: TileId| (id, pyramid.tile(id).map_or(0, |tile| tile.revision));
        let (wanted, mut lease): (Vec<_>, _) = (tiles.into_iter().map(keyed).collect(), Lease::new());

        self.frame += 1;
        for key in &wanted {
            if let Some((origin, last_used)) = self.slots.get_mut(key) {
                *last_used = self.frame;
                lease.insert(key.0, origin.clone());
            }
        }
        let mut unused: Vec<_> = Vec::new();
        if lease.len() < wanted.len() {
            let is_unused = |(_, (origin, _)): &(_, &(Arc<UVec2>, u64))| Arc::strong_count(origin) == 1;
            unused.extend(self.slots.iter().filter(is_unused).map(|(&key, &(_, last_used))| (last_used, key)));
            unused.sort_unstable_by_key(|&(last_used, _)| std::cmp::Reverse(last_used));
            let needed = self.slots.len() - unused.len() + wanted.len() - lease.len();
            let is_cramped = needed > self.capacity();
            if is_cramped && !(insist && wanted.len() <= self.capacity()) {
                return None;
            }
            if needed > self.columns.pow(2) as usize {
                // Growing uploads everything again, so a terrain that streams gets ample room at the start.
                let roomy = if pyramid.is_whole() { needed * 3 / 2 } else { (needed * 2).max(400) };
                self.resize(lots.device, ((roomy as u32).isqrt() + 1).min(self.most_columns));
                lease.clear();
            }
        }
        for key @ (id, _) in wanted {
            lease.entry(id).or_insert_with(|| {
                let origin = self.free_slot(&mut unused);
                // Not `read_heights`, which takes the last row and column from tiles that may be missing.
                if let Some(Tile { heights, .. }) = pyramid.tile(id).map(Arc::as_ref) {
                    let region = Region { origin: *origin, ..Region::whole(UVec2::splat(SLOT_SIDE)) };
                    lots.write(&self.view, region, bytemuck::cast_slice(&padded(heights)));
                }
                self.slots.insert(key, (origin.clone(), self.frame));
                origin
            });
        }
        Some(lease)
    }

    /// A slot that has never been used, or else the last of `unused`.
    fn free_slot(&mut self, unused: &mut Vec<(u64, (TileId, u64))>) -> Arc<UVec2> {
        let used = self.slots.len() as u32;
        let evicted = unused.pop_if(|_| used == self.columns.pow(2)).and_then(|(_, key)| self.slots.remove(&key));
        evicted
            .map_or_else(|| Arc::new(UVec2::new(used % self.columns, used / self.columns) * SLOT_SIDE), |slot| slot.0)
    }
}

/// A whole slot's worth. Past the map's edge, the edge repeats.
fn padded(heights: &Grid<f32>) -> Cow<'_, [f32]> {
    match UVec2::splat(SLOT_SIDE) {
        whole if heights.size == whole => Cow::Borrowed(&heights.values),
        whole => Area::of_size(whole).iter().map(|at| heights.clamped(at)).collect(),
    }
}

fn atlas(device: &wgpu::Device, columns: u32) -> wgpu::TextureView {
    let size = UVec2::splat(columns * SLOT_SIDE);
    texture::flat(device, "escarp heights", size, wgpu::TextureFormat::R32Float, texture::SAMPLED)
}
