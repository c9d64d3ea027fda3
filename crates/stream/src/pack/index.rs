//! Where each tile lies in a pack.
//!
//! The index has an entry for every tile, coarsest level first, in pages that each cover a square of one level. A
//! page's place follows from the layout alone, so no tile is more than two reads away.

use std::ops::Range;

use escarp_tiles::{Layout, TileId};
use glam::UVec2;
use twox_hash::XxHash64;

pub const ENTRY_BYTES: usize = 16;
/// Tiles along the side of a page.
const PAGE_SIDE: u32 = 32;

#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    pub offset: u64,
    pub length: u32,
    /// The low half of the record's [`hash`], exclusive-or the low half of the pack's identity.
    pub checksum: u32,
}

impl Entry {
    pub fn to_bytes(self) -> [u8; ENTRY_BYTES] {
        (u128::from(self.offset) | u128::from(self.length) << 64 | u128::from(self.checksum) << 96).to_le_bytes()
    }

    pub fn from_bytes(bytes: [u8; ENTRY_BYTES]) -> Self {
        let bits = u128::from_le_bytes(bytes);
        Self { offset: bits as u64, length: (bits >> 64) as u32, checksum: (bits >> 96) as u32 }
    }
}

/// Of a tile's record. Seeding it by the tile's `number` keeps one tile from passing for another.
pub fn hash(number: u64, record: &[u8]) -> u64 {
    XxHash64::oneshot(number, record)
}

/// How many tiles there are of `level` and coarser.
pub fn tiles_from(layout: &Layout, level: u32) -> u64 {
    (level..=layout.top().level).map(|level| layout.tiles(level).as_u64vec2().element_product()).sum()
}

/// The number of a tile's entry, and those of all the entries on its page.
pub fn locate(layout: &Layout, id: TileId) -> (u64, Range<u64>) {
    let (tiles, corner) = (layout.tiles(id.level), id.at / PAGE_SIDE * PAGE_SIDE);
    let page = (tiles - corner).min(UVec2::splat(PAGE_SIDE));
    let [tiles, corner, page, within] = [tiles, corner, page, id.at - corner].map(|pair| pair.as_u64vec2());
    let first = tiles_from(layout, id.level + 1) + corner.y * tiles.x + corner.x * page.y;
    (first + within.y * page.x + within.x, first..first + page.element_product())
}

#[cfg(test)]
mod tests {
    use escarp_tiles::Area;

    use super::*;

    #[test]
    fn every_tile_has_its_own_entry_on_its_page() {
        let layout = Layout::new(UVec2::new(9000, 13_000), glam::DVec2::ONE).unwrap();
        let ids = (0..=layout.top().level).flat_map(|level| layout.tiles_over(level, Area::of_size(layout.size())));
        let located = ids.map(|id| locate(&layout, id)).inspect(|(number, page)| assert!(page.contains(number)));
        let mut numbers: Vec<_> = located.map(|(number, _)| number).collect();
        numbers.sort_unstable();
        assert!(numbers.into_iter().eq(0..tiles_from(&layout, 0)));
    }
}
