//! Keeps the blocks that a view draws on the GPU, with their tiles of heights, and uploads only those that are new.

use escarp_quadtree::{Block, PatchList, Selection};
use escarp_tiles::Pyramid;
use foldhash::{HashMap, HashSet};

use super::height_atlas::{HeightAtlas, Lease};
use super::patch_ring::{self, PatchRing, Record};
use crate::gpu::upload::Uploads;

/// One live frame in so many looks through so many of the tiles that a turn would need, and uploads at most so many.
const PREFETCH_PERIOD: u64 = 3;
const PREFETCH_LOOKS: usize = 48;
const PREFETCH_UPLOADS: usize = 2;

struct Uploaded {
    place: u64,
    leases: Box<[Lease]>,
    drawn_in: u64,
}

pub(crate) struct ResidentBlocks {
    ring: PatchRing,
    uploaded: HashMap<u64, Uploaded>,
    atlas_edition: u64,
    /// Of the heights that the last frame drew.
    revision: u64,
    frame: u64,
    /// For each block of the list, where its patches start in the ring. `None` if it is not drawn.
    starts: Vec<Option<u32>>,
    /// Indices of the list's blocks: those that have runs, nearest first, and those of them that must be uploaded.
    drawn: Vec<usize>,
    missing: Vec<usize>,
    records: Vec<Record>,
    next_prefetch: usize,
    /// How many patches the last frame uploaded.
    pub patches_uploaded: u32,
    /// How many times as much the last frame needed as fits, if it was counted.
    pub pressure: Option<f32>,
}

impl ResidentBlocks {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            ring: PatchRing::new(device),
            uploaded: HashMap::default(),
            atlas_edition: 0,
            revision: 0,
            frame: 0,
            starts: Vec::new(),
            drawn: Vec::new(),
            missing: Vec::new(),
            records: Vec::new(),
            next_prefetch: 0,
            patches_uploaded: 0,
            pressure: None,
        }
    }

    pub fn view(&self) -> &wgpu::TextureView {
        &self.ring.view
    }

    /// Where the patches of the list's block at `index` start. `None` if the device had no room for it.
    #[inline]
    pub fn start_of(&self, index: u32) -> Option<u32> {
        self.starts[index as usize]
    }

    pub fn update(&mut self, uploads: &mut Uploads, atlas: &mut HeightAtlas, list: &PatchList, selection: &Selection) {
        profiling::scope!("upload patches and heights");
        self.frame += 1;
        atlas.start_frame();
        if self.atlas_edition != atlas.edition {
            self.uploaded.clear();
        }
        if std::mem::replace(&mut self.revision, selection.pyramid.revision()) != self.revision {
            self.release_edited(atlas, list, &selection.pyramid);
        }
        self.find_missing(list);
        self.fit_atlas(uploads.device, atlas, list, selection);
        self.fit_ring(uploads.device, list);
        self.upload(uploads, atlas, list, selection);
        if !selection.settled && self.frame.is_multiple_of(PREFETCH_PERIOD) {
            self.prefetch(uploads, atlas, list, selection);
        }
    }

    /// A block outlasts edits elsewhere in its tile. Under a held brush, each would keep another revision of it.
    fn release_edited(&mut self, atlas: &HeightAtlas, list: &PatchList, pyramid: &Pyramid) {
        for block in list.blocks() {
            let is_current = |uploaded: &Uploaded| {
                block.tiles().iter().zip(&uploaded.leases).all(|(&id, lease)| atlas.is_current(pyramid, id, lease))
            };
            if self.uploaded.get(&block.serial()).is_some_and(|uploaded| !is_current(uploaded)) {
                self.uploaded.remove(&block.serial());
            }
        }
    }

    /// Also lets go of the blocks that are no longer drawn.
    fn find_missing(&mut self, list: &PatchList) {
        self.starts.clear();
        self.starts.resize(list.blocks().len(), None);
        list.runs().iter().for_each(|run| self.starts[run.block as usize] = Some(0));
        self.drawn.clear();
        self.drawn.extend((0..self.starts.len()).filter(|&index| self.starts[index].is_some()));
        self.missing.clear();
        for &index in &self.drawn {
            match self.uploaded.get_mut(&list.blocks()[index].serial()) {
                Some(block) => (block.drawn_in, self.starts[index]) = (self.frame, Some(self.ring.index(block.place))),
                None => self.missing.push(index),
            }
        }
        if self.uploaded.len() + self.missing.len() > self.drawn.len() {
            self.uploaded.retain(|_, block| block.drawn_in == self.frame);
        }
    }

    fn upload_everything(&mut self) {
        self.uploaded.clear();
        self.missing.clone_from(&self.drawn);
    }

    fn fit_atlas(&mut self, device: &wgpu::Device, atlas: &mut HeightAtlas, list: &PatchList, selection: &Selection) {
        let tiles = self.missing.iter().flat_map(|&index| list.blocks()[index].tiles()).copied();
        let is_watched = atlas.is_over_budget() || list.advice().least_pixel_error.is_some();
        self.pressure = None;
        if is_watched || tiles.clone().any(|id| !atlas.has(&selection.pyramid, id)) {
            let (demand, edition) = (atlas.demand_with(&selection.pyramid, tiles), atlas.edition);
            atlas.stretch_for(demand);
            // A view that keeps to its share loses no detail for the others, which may never be drawn again.
            let own = || HashSet::from_iter(self.drawn.iter().flat_map(|&index| list.blocks()[index].tiles())).len();
            let answerable = if atlas.views > 1 { demand.min(own() * atlas.views) } else { demand };
            self.pressure = Some(answerable as f32 / atlas.capacity() as f32);
            atlas.fit(device, &selection.pyramid, demand, !selection.settled);
            if atlas.edition != edition {
                self.upload_everything();
            }
        }
        self.atlas_edition = atlas.edition;
    }

    fn fit_ring(&mut self, device: &wgpu::Device, list: &PatchList) {
        let mut incoming = patches_in(list, &self.missing);
        if incoming == 0 {
            return;
        }
        // Old blocks move up as fast as new ones come, so that they never all must at once.
        let most = 2 * incoming;
        for &index in &self.drawn {
            let block = &list.blocks()[index];
            if incoming < most && self.uploaded.get(&block.serial()).is_some_and(|it| self.ring.is_old(it.place)) {
                self.uploaded.remove(&block.serial());
                self.missing.push(index);
                incoming += block.patches().len() as u64;
            }
        }
        if !self.ring.has_room(incoming, self.uploaded.values().map(|block| block.place).min()) {
            self.upload_everything();
            let mut patches = patches_in(list, &self.missing);
            self.ring.restart(device, patches);
            let share = patches as f32 / self.ring.capacity() as f32;
            self.pressure = self.pressure.map(|it| it.max(share)).or(Some(share).filter(|&share| share > 1.0));
            // What is farthest goes undrawn, until the next selection has less detail.
            while let Some(index) = self.missing.pop_if(|_| patches > self.ring.capacity()) {
                patches -= list.blocks()[index].patches().len() as u64;
                self.starts[index] = None;
            }
        }
    }

    fn upload(&mut self, uploads: &mut Uploads, atlas: &mut HeightAtlas, list: &PatchList, selection: &Selection) {
        let mut leased: Vec<(usize, &Block, Box<[Lease]>)> = Vec::with_capacity(self.missing.len());
        for &index in &self.missing {
            let block = &*list.blocks()[index];
            let leases = block.tiles().iter().map(|&id| atlas.lease(uploads, &selection.pyramid, id));
            leased.extend(leases.collect::<Option<_>>().map(|leases| (index, block, leases)));
            self.starts[index] = None;
        }
        let first = self.ring.next_place(leased.iter().map(|(_, block, _)| block.patches().len() as u64).sum());
        for (index, block, leases) in leased {
            let place = first + self.records.len() as u64;
            self.records
                .extend(block.patches().iter().map(|patch| patch_ring::record(patch, *leases[patch.tile as usize])));
            self.starts[index] = Some(self.ring.index(place));
            self.uploaded.insert(block.serial(), Uploaded { place, leases, drawn_in: self.frame });
        }
        self.patches_uploaded = self.records.len() as u32;
        self.ring.append(uploads.queue, &mut self.records);
    }

    /// So that a sudden turn does not upload hundreds of tiles.
    fn prefetch(&mut self, uploads: &mut Uploads, atlas: &mut HeightAtlas, list: &PatchList, selection: &Selection) {
        let tiles = list.tiles_around();
        let mut uploaded = 0;
        for _ in 0..PREFETCH_LOOKS.min(tiles.len()) {
            self.next_prefetch = (self.next_prefetch + 1) % tiles.len();
            uploaded += usize::from(atlas.prefetch(uploads, &selection.pyramid, tiles[self.next_prefetch]));
            if uploaded == PREFETCH_UPLOADS {
                break;
            }
        }
    }
}

fn patches_in(list: &PatchList, blocks: &[usize]) -> u64 {
    blocks.iter().map(|&index| list.blocks()[index].patches().len() as u64).sum()
}
