//! The first bytes of a pack.

use escarp_tiles::Layout;
use glam::{DVec2, UVec2};
use twox_hash::XxHash64;

use super::PackFault;
use super::index::{self, ENTRY_BYTES};

pub const MAGIC: [u8; 8] = *b"\x89ESCARP\n";
/// The newest. A pack that holds no files is of version 1, which every Escarp reads.
pub const VERSION: u32 = 2;
pub const HEADER_BYTES: usize = 64;
pub const MOST_METADATA_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    pub layout: Layout,
    pub metadata_bytes: usize,
    pub file_bytes: u64,
    /// A hash of every tile and file, which tells this pack from any other.
    pub identity: u64,
    pub has_files: bool,
}

impl Header {
    /// The header, and the metadata that follows it.
    pub fn to_bytes(self, metadata: &[u8]) -> Vec<u8> {
        let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        let (size, cell) = (self.layout.size(), self.layout.cell());
        let words = [
            u64::from_le_bytes(MAGIC),
            pair(if self.has_files { VERSION } else { 1 }, self.metadata_bytes as u32),
            pair(size.x, size.y),
            cell.x.to_bits(),
            cell.y.to_bits(),
            self.file_bytes,
            self.identity,
        ]
        .map(u64::to_le_bytes);
        let checksum = XxHash64::oneshot(XxHash64::oneshot(0, words.as_flattened()), metadata);
        [words.as_flattened(), &checksum.to_le_bytes(), metadata].concat()
    }

    /// Reads the start of a file. Comparing that with [`Self::to_bytes`] then tests the checksum.
    pub fn parse(start: &[u8]) -> Result<Self, PackFault> {
        if !start.starts_with(&MAGIC) {
            return Err(PackFault::NotAPack);
        }
        let version = start[MAGIC.len()..].first_chunk().map(|&bytes| u32::from_le_bytes(bytes));
        if let Some(version) = version.filter(|&version| version > VERSION) {
            return Err(PackFault::NewerVersion(version));
        }
        let cut_off = PackFault::CutOff { found: start.len() as u64, expected: HEADER_BYTES as u64 };
        let words: &[_; HEADER_BYTES / 8] = start.as_chunks().0.first_chunk().ok_or(cut_off)?;
        let [_, lengths, size, across, down, file_bytes, identity, _] = words.map(u64::from_le_bytes);
        let cell = DVec2::new(f64::from_bits(across), f64::from_bits(down));
        match (Layout::new(UVec2::new(size as u32, (size >> 32) as u32), cell), (lengths >> 32) as usize) {
            (Ok(layout), metadata_bytes @ ..=MOST_METADATA_BYTES) => {
                Ok(Self { layout, metadata_bytes, file_bytes, identity, has_files: version == Some(VERSION) })
            }
            _ => Err(PackFault::DamagedHeader),
        }
    }

    pub fn index_offset(&self) -> u64 {
        (HEADER_BYTES + self.metadata_bytes) as u64
    }

    pub fn index_end(&self) -> u64 {
        self.index_offset() + index::tiles_from(&self.layout, 0) * ENTRY_BYTES as u64
    }
}
