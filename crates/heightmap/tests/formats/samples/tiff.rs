//! Writes TIFFs from the specification, in the layouts that the `tiff` crate cannot write.

use std::collections::BTreeMap;

use super::Surface;

pub const NONE: u16 = 1;
pub const LZW: u16 = 5;
pub const DEFLATE: u16 = 8;
pub const PACKBITS: u16 = 32773;
pub const LERC: u16 = 34887;
pub const ZSTANDARD: u16 = 50000;

#[derive(Clone, Debug)]
pub enum Value {
    Text(String),
    Shorts(Vec<u16>),
    Longs(Vec<u32>),
    Doubles(Vec<f64>),
}

#[derive(Clone, Debug)]
pub struct Tiff {
    /// 1 is unsigned, 2 signed and 3 float.
    pub kind: u16,
    pub sample_bytes: usize,
    /// Each band holds the heights plus its index.
    pub bands: usize,
    pub planar: bool,
    pub big_endian: bool,
    pub tile_width: Option<usize>,
    pub chunk_rows: usize,
    pub compression: u16,
    pub predictor: u16,
    /// Leaves out the chunks that hold nothing but NaN.
    pub sparse: bool,
    /// Adds a mask that is clear where the height is NaN.
    pub masked: bool,
    pub tags: BTreeMap<u16, Value>,
}

impl Default for Tiff {
    fn default() -> Self {
        Self {
            kind: 3,
            sample_bytes: 4,
            bands: 1,
            planar: false,
            big_endian: false,
            tile_width: None,
            chunk_rows: 16,
            compression: NONE,
            predictor: 1,
            sparse: false,
            masked: false,
            tags: BTreeMap::new(),
        }
    }
}

impl Tiff {
    pub fn with(mut self, tag: u16, value: Value) -> Self {
        self.tags.insert(tag, value);
        self
    }

    /// Ties the outer north-west corner to `x`, `y`, in the system that GeoTIFF `keys` describe.
    pub fn placed(self, [x, y]: [f64; 2], cell: f64, keys: &[[u16; 2]]) -> Self {
        let keys =
            [1, 1, 0, keys.len() as u16].into_iter().chain(keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]));
        self.with(33550, Value::Doubles(vec![cell, cell, 0.0]))
            .with(33922, Value::Doubles(vec![0.0, 0.0, 0.0, x, y, 0.0]))
            .with(34735, Value::Shorts(keys.collect()))
    }

    pub fn write(&self, surface: &Surface) -> Vec<u8> {
        let mut file = if self.big_endian { b"MM\0*\0\0\0\0" } else { b"II*\0\0\0\0\0" }.to_vec();
        let width = self.tile_width.unwrap_or(surface.width);
        let mut chunks = Vec::new();
        for plane in 0..if self.planar { self.bands } else { 1 } {
            for top in (0..surface.height).step_by(self.chunk_rows) {
                let rows =
                    if self.tile_width.is_some() { self.chunk_rows } else { self.chunk_rows.min(surface.height - top) };
                for left in (0..surface.width).step_by(width) {
                    let clamped = |x: usize, y: usize| {
                        surface.at((left + x).min(surface.width - 1), (top + y).min(surface.height - 1))
                    };
                    chunks.push(self.chunk(&Surface::from_fn(width, rows, clamped), plane));
                }
            }
        }
        let short = |value: usize| Value::Shorts(vec![value as u16]);
        let size = [(256, short(surface.width)), (257, short(surface.height))];
        let mut tags = BTreeMap::from([
            (258, Value::Shorts(vec![8 * self.sample_bytes as u16; self.bands])),
            (259, short(self.compression.into())),
            (262, short(1)),
            (277, short(self.bands)),
            (284, short(1 + usize::from(self.planar))),
            (317, short(self.predictor.into())),
            (339, Value::Shorts(vec![self.kind; self.bands])),
        ]);
        let [offsets, lens] = append(&mut file, &chunks);
        tags.extend(match self.tile_width {
            Some(width) => vec![(322, short(width)), (323, short(self.chunk_rows)), (324, offsets), (325, lens)],
            None => vec![(278, short(self.chunk_rows)), (273, offsets), (279, lens)],
        });
        tags.extend(size.clone().into_iter().chain(self.tags.clone()));
        let link = self.directory(&mut file, 4, &tags);
        if self.masked {
            let byte = |eight: &[f32]| {
                (0..8).map(|bit| u8::from(eight.get(bit).is_some_and(|it| !it.is_nan())) << (7 - bit)).sum()
            };
            let bits = surface.heights.chunks(surface.width).flat_map(|row| row.chunks(8).map(byte)).collect();
            let [offsets, lens] = append(&mut file, &[bits]);
            let tags = size.into_iter().chain([(254, short(4)), (262, short(4)), (273, offsets), (279, lens)]);
            self.directory(&mut file, link, &tags.collect());
        }
        file
    }

    /// The low `bytes` of a number, in the file's byte order.
    fn number(&self, value: u64, bytes: usize) -> impl Iterator<Item = u8> + use<> {
        let big_endian = self.big_endian;
        (0..bytes).map(move |byte| value.to_le_bytes()[if big_endian { bytes - 1 - byte } else { byte }])
    }

    fn chunk(&self, part: &Surface, plane: usize) -> Vec<u8> {
        if self.sparse && part.heights.iter().all(|height| height.is_nan()) {
            return Vec::new();
        }
        let bands = if self.planar { plane..plane + 1 } else { 0..self.bands };
        let (stride, size) = (bands.len(), self.sample_bytes);
        let bits = |value: f32| match (self.kind, size) {
            (3, 2) => half::f16::from_f32(value).to_bits().into(),
            (3, 4) => value.to_bits().into(),
            (3, _) => f64::from(value).to_bits(),
            _ => value as i64 as u64,
        };
        let mut stored = Vec::new();
        for row in part.heights.chunks(part.width) {
            let row: Vec<u64> =
                row.iter().flat_map(|&it| bands.clone().map(move |band| bits(it + band as f32))).collect();
            let difference =
                |row: &[u64], at: usize| row[at].wrapping_sub(at.checked_sub(stride).map_or(0, |left| row[left]));
            match self.predictor {
                1 => stored.extend(row.iter().flat_map(|&bits| self.number(bits, size))),
                2 => stored.extend((0..row.len()).flat_map(|at| self.number(difference(&row, at), size))),
                _ => {
                    let planes: Vec<u64> =
                        (0..size).rev().flat_map(|byte| row.iter().map(move |it| it >> (8 * byte))).collect();
                    stored.extend((0..planes.len()).map(|at| difference(&planes, at) as u8));
                }
            }
        }
        match self.compression {
            LZW => weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8).encode(&stored).unwrap(),
            DEFLATE => {
                let mut packed = vec![0; stored.len() * 2 + 64];
                let len = libdeflater::Compressor::default().zlib_compress(&stored, &mut packed).unwrap();
                packed[..len].to_vec()
            }
            ZSTANDARD => zstd::bulk::compress(&stored, 3).unwrap(),
            PACKBITS => {
                stored.chunks(part.width * stride * size).flat_map(|row| row.chunks(7)).flat_map(pack_bits).collect()
            }
            LERC => {
                let mut mask = lerc::bitmask::BitMask::new(part.heights.len());
                (0..part.heights.len()).filter(|&at| !part.heights[at].is_nan()).for_each(|at| mask.set_valid(at));
                let heights = part.map(|height| height.max(0.0)).heights;
                lerc::encode_slice_masked(
                    part.width as u32,
                    part.height as u32,
                    &heights,
                    &mask,
                    lerc::Precision::Lossless,
                )
                .unwrap()
            }
            _ => stored,
        }
    }

    /// Appends a directory, points the offset at `link` to it, and returns where its own link is.
    fn directory(&self, file: &mut Vec<u8>, link: usize, tags: &BTreeMap<u16, Value>) -> usize {
        let mut entries: Vec<u8> = self.number(tags.len() as u64, 2).collect();
        for (&tag, value) in tags {
            let (kind, size, numbers): (u64, usize, Vec<u64>) = match value {
                Value::Text(text) => (2, 1, text.bytes().chain([0]).map(u64::from).collect()),
                Value::Shorts(values) => (3, 2, values.iter().map(|&it| it.into()).collect()),
                Value::Longs(values) => (4, 4, values.iter().map(|&it| it.into()).collect()),
                Value::Doubles(values) => (12, 8, values.iter().map(|it| it.to_bits()).collect()),
            };
            entries.extend(
                self.number(tag.into(), 2).chain(self.number(kind, 2)).chain(self.number(numbers.len() as u64, 4)),
            );
            let bytes = numbers.iter().flat_map(|&number| self.number(number, size));
            if numbers.len() * size <= 4 {
                entries.extend(bytes.chain([0; 4]).take(4));
            } else {
                entries.extend(self.number(file.len() as u64, 4));
                file.extend(bytes);
            }
        }
        let start = self.number(file.len() as u64, 4);
        file.splice(link..link + 4, start);
        file.extend(entries.into_iter().chain([0; 4]));
        file.len() - 4
    }
}

/// Returns the offsets and lengths of the chunks.
fn append(file: &mut Vec<u8>, chunks: &[Vec<u8>]) -> [Value; 2] {
    let mut offsets = Vec::new();
    for chunk in chunks {
        offsets.push(if chunk.is_empty() { 0 } else { file.len() as u32 });
        file.extend(chunk);
    }
    [Value::Longs(offsets), Value::Longs(chunks.iter().map(|chunk| chunk.len() as u32).collect())]
}

/// A repeat of the first byte where there is one, then the rest as they are.
fn pack_bits(bytes: &[u8]) -> Vec<u8> {
    let repeats = Some(bytes.iter().take_while(|&&byte| byte == bytes[0]).count()).filter(|&it| it > 1).unwrap_or(0);
    let mut packed = if repeats > 0 { vec![(257 - repeats) as u8, bytes[0]] } else { Vec::new() };
    if repeats < bytes.len() {
        packed.push((bytes.len() - repeats - 1) as u8);
        packed.extend(&bytes[repeats..]);
    }
    packed
}
