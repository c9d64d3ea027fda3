//! The tiles of heights that recent frames have drawn, in one texture.

use std::collections::HashMap;

use escarp_quadtree::Patch;
use escarp_tiles::{Pyramid, TILE_CELLS, TileId};
use glam::UVec2;

use crate::Error;
use crate::texture::{self, Region};

const SLOT_SIDE: u32 = TILE_CELLS + 1;
/// Positions in the atlas reach the shader as 16-bit signed integers.
const LARGEST_SIDE: u32 = 16_384;

pub(crate) struct HeightAtlas {
    pub view: wgpu::TextureView,
    /// Slots along a side.
    columns: u32,
    slots: HashMap<TileId, Slot>,
    frame: u64,
}

struct Slot {
    origin: UVec2,
    last_used: u64,
}

impl HeightAtlas {
    pub fn new(device: &wgpu::Device, columns: u32) -> Self {
        let size = UVec2::splat(columns * SLOT_SIDE);
        let view = texture::flat(device, "escarp heights", size, wgpu::TextureFormat::R32Float, texture::SAMPLED);
        Self { view, columns, slots: HashMap::new(), frame: 0 }
    }

    /// Uploads whatever `patches` need and is missing, in place of the tiles that have gone longest unused.
    pub fn load(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        pyramid: &Pyramid,
        patches: &[Patch],
    ) -> Result<(), Error> {
        let mut wanted: Vec<_> = patches.iter().map(Patch::tile).collect();
        wanted.dedup();
        wanted.sort_unstable_by_key(|tile| (tile.level, tile.at.to_array()));
        wanted.dedup();
        if wanted.len() > self.capacity() {
            let most = device.limits().max_texture_dimension_2d.min(LARGEST_SIDE) / SLOT_SIDE;
            *self = Self::new(device, ((wanted.len() as u32 * 3 / 2).isqrt() + 1).min(most));
            if wanted.len() > self.capacity() {
                return Err(Error::TooManyTiles(wanted.len()));
            }
        }
        self.frame += 1;
        wanted.retain(|tile| self.slots.get_mut(tile).map(|slot| slot.last_used = self.frame).is_none());
        for tile in wanted {
            let origin = self.free_slot();
            let mut heights = vec![0.0; SLOT_SIDE.pow(2) as usize];
            pyramid.read_heights(tile.level, (tile.at * TILE_CELLS).as_ivec2(), SLOT_SIDE as usize, &mut heights);
            texture::write(queue, &self.view, Region { origin, ..Region::whole(UVec2::splat(SLOT_SIDE)) }, &heights);
            self.slots.insert(tile, Slot { origin, last_used: self.frame });
        }
        Ok(())
    }

    /// The texel of a loaded tile's first sample.
    pub fn origin(&self, tile: TileId) -> UVec2 {
        self.slots[&tile].origin
    }

    fn capacity(&self) -> usize {
        self.columns.pow(2) as usize
    }

    fn free_slot(&mut self) -> UVec2 {
        let (used, full) = (self.slots.len() as u32, self.slots.len() == self.capacity());
        let stalest = self.slots.iter().filter(|_| full).min_by_key(|(_, slot)| slot.last_used).map(|(&tile, _)| tile);
        match stalest.and_then(|tile| self.slots.remove(&tile)) {
            Some(evicted) => evicted.origin,
            None => UVec2::new(used % self.columns, used / self.columns) * SLOT_SIDE,
        }
    }
}
