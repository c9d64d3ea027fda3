//! The tiles of heights that views draw, in one texture that they all share.

use std::borrow::Cow;
use std::sync::Arc;

use escarp_tiles::{Area, Grid, Pyramid, TILE_CELLS, TileId};
use foldhash::{HashMap, HashSet};
use glam::UVec2;

use crate::gpu::texture::{self, Region};
use crate::gpu::upload::Uploads;

const SLOT_SIDE: u32 = TILE_CELLS + 1;
const SLOT_BYTES: u64 = (SLOT_SIDE * SLOT_SIDE) as u64 * size_of::<f32>() as u64;
/// A patch names its slot's column and row in this many bits each.
pub(crate) const SLOT_BITS: u32 = 6;
/// Slots along the side of the smallest atlas that any budget allows.
const FEWEST_COLUMNS: u32 = 7;
/// What the smallest atlas takes.
pub(crate) const LEAST_BYTES: u64 = (FEWEST_COLUMNS * FEWEST_COLUMNS) as u64 * SLOT_BYTES;
/// Growing uploads everything again, so a live view starts with room for this many tiles if it may.
const AMPLE: usize = 1024;
/// A tile that no view has wanted for this many prepared frames gives way to any other.
const IDLE_FRAMES: u64 = 240;

/// A slot's column and row. While this is held, no other tile can take the slot.
pub(crate) type Lease = Arc<UVec2>;

/// A tile, and the revision of its heights.
type Key = (TileId, u64);

struct Slot {
    key: Key,
    lease: Lease,
    wanted_in: u64,
}

impl Slot {
    fn is_leased(&self) -> bool {
        Arc::strong_count(&self.lease) > 1
    }
}

pub(crate) struct HeightAtlas {
    pub view: wgpu::TextureView,
    /// Counts the times that it has been emptied, which ends every lease.
    pub edition: u64,
    /// How many views share it.
    pub views: usize,
    /// Whether its budget gives way before detail does.
    pub may_stretch: bool,
    /// Slots along a side: now, as the budget allows, and as the device does.
    columns: u32,
    budget_columns: u32,
    device_columns: u32,
    slots: Vec<Slot>,
    places: HashMap<Key, usize>,
    /// Where the search for a slot to reuse goes on from.
    hand: usize,
    frame: u64,
}

impl HeightAtlas {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            view: atlas(device, 1),
            edition: 0,
            views: 1,
            may_stretch: false,
            columns: 1,
            budget_columns: FEWEST_COLUMNS,
            device_columns: (device.limits().max_texture_dimension_2d / SLOT_SIDE).min(1 << SLOT_BITS),
            slots: Vec::new(),
            places: HashMap::default(),
            hand: 0,
            frame: 0,
        }
    }

    pub fn set_budget(&mut self, bytes: u64) {
        self.budget_columns =
            (bytes / SLOT_BYTES).isqrt().min(self.device_columns.into()).max(FEWEST_COLUMNS.into()) as u32;
    }

    /// Raises a budget that may stretch, by enough that the next few tiles will not raise it again.
    pub fn stretch_for(&mut self, demand: usize) {
        if self.may_stretch && demand > self.capacity() {
            self.set_budget(demand as u64 * SLOT_BYTES * 3 / 2);
        }
    }

    pub fn start_frame(&mut self) {
        self.frame += 1;
    }

    /// The most tiles that the budget allows.
    pub fn capacity(&self) -> usize {
        self.budget_columns.pow(2) as usize
    }

    pub fn is_over_budget(&self) -> bool {
        self.columns > self.budget_columns
    }

    pub fn has(&self, pyramid: &Pyramid, id: TileId) -> bool {
        self.places.contains_key(&key(pyramid, id))
    }

    /// Whether `lease` is of a tile as the pyramid has it.
    pub fn is_current(&self, pyramid: &Pyramid, id: TileId, lease: &Lease) -> bool {
        self.places.get(&key(pyramid, id)).is_some_and(|&place| Arc::ptr_eq(&self.slots[place].lease, lease))
    }

    /// How many tiles would be leased if these were too.
    pub fn demand_with(&self, pyramid: &Pyramid, tiles: impl Iterator<Item = TileId>) -> usize {
        let leased = self.slots.iter().filter(|slot| slot.is_leased()).map(|slot| slot.key);
        leased.chain(tiles.map(|id| key(pyramid, id))).collect::<HashSet<_>>().len()
    }

    /// Makes it hold `demand` tiles, over the budget if need be, and no more than the budget otherwise. Changing its
    /// size empties it. Frames that are already prepared keep the texture that they have.
    pub fn fit(&mut self, device: &wgpu::Device, pyramid: &Pyramid, demand: usize, is_live: bool) {
        let columns_for = |tiles: usize| (tiles as f64).sqrt().ceil() as u32;
        let least = columns_for(demand).min(self.device_columns);
        if (least..=least.max(self.budget_columns)).contains(&self.columns) {
            return;
        }
        let layout = pyramid.layout();
        let all: u64 = (0..=layout.top().level).map(|level| layout.tiles(level).as_u64vec2().element_product()).sum();
        let roomy = if is_live { (4 * demand).max(AMPLE) } else { demand * 5 / 4 };
        // An edited tile has two slots for a while.
        let useful = (roomy as u64).min(all + all / 8 + 8) as usize;
        self.columns = columns_for(useful).min(self.budget_columns).max(least);
        (self.view, self.edition) = (atlas(device, self.columns), self.edition + 1);
        self.slots.clear();
        self.places.clear();
    }

    /// Uploads a tile unless it is there. `None` if every slot is leased.
    pub fn lease(&mut self, uploads: &mut Uploads, pyramid: &Pyramid, id: TileId) -> Option<Lease> {
        let place = self.find(pyramid, id).or_else(|| {
            let place = self.vacancy(IDLE_FRAMES).or_else(|| self.vacancy(0))?;
            self.upload(uploads, pyramid, id, place).then_some(place)
        })?;
        Some(self.slots[place].lease.clone())
    }

    /// Keeps a tile that may soon be drawn, if there is room to spare. Says whether that took an upload.
    pub fn prefetch(&mut self, uploads: &mut Uploads, pyramid: &Pyramid, id: TileId) -> bool {
        self.find(pyramid, id).is_none()
            && self.vacancy(IDLE_FRAMES).is_some_and(|place| self.upload(uploads, pyramid, id, place))
    }

    fn find(&mut self, pyramid: &Pyramid, id: TileId) -> Option<usize> {
        let place = *self.places.get(&key(pyramid, id))?;
        self.slots[place].wanted_in = self.frame;
        Some(place)
    }

    /// A slot that has never been used, or else one that is not leased and has gone unwanted for `idle` frames.
    fn vacancy(&mut self, idle: u64) -> Option<usize> {
        let count = self.slots.len();
        if count < self.columns.pow(2) as usize {
            return Some(count);
        }
        let is_free =
            |&place: &usize| self.frame - self.slots[place].wanted_in >= idle && !self.slots[place].is_leased();
        let place = (self.hand.min(count)..count).chain(0..self.hand.min(count)).find(is_free)?;
        self.hand = place + 1;
        Some(place)
    }

    /// Says whether the pyramid has the tile.
    fn upload(&mut self, uploads: &mut Uploads, pyramid: &Pyramid, id: TileId, place: usize) -> bool {
        // Not `read_heights`, which takes the last row and column from tiles that may be missing.
        let Some(tile) = pyramid.tile(id) else { return false };
        let at = UVec2::new(place as u32 % self.columns, place as u32 / self.columns);
        let region = Region { origin: at * SLOT_SIDE, ..Region::whole(UVec2::splat(SLOT_SIDE)) };
        uploads.write(&self.view, region, bytemuck::cast_slice(&padded(&tile.heights)));

        let slot = Slot { key: (id, tile.revision), lease: at.into(), wanted_in: self.frame };
        self.places.insert(slot.key, place);
        match self.slots.get_mut(place) {
            Some(old) => _ = self.places.remove(&std::mem::replace(old, slot).key),
            None => self.slots.push(slot),
        }
        true
    }
}

fn key(pyramid: &Pyramid, id: TileId) -> Key {
    (id, pyramid.tile(id).map_or(0, |tile| tile.revision))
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
