//! DDS and KTX2 files, put together here from the formats' specifications.

use escarp_material::{LayerScales, TextureError, TextureFiles, TextureFormat, TextureSet, TextureSource};
use std::fs;
use tempfile::TempDir;

/// A block of one colour, and the numbers that DXGI and Vulkan give its format.
#[derive(Clone, Copy)]
struct Block {
    bytes: &'static [u8],
    dxgi: u32,
    vulkan: u32,
}

const BC1_RED: Block = Block { bytes: &[0, 0xf8, 0, 0, 0, 0, 0, 0], dxgi: 72, vulkan: 134 };
/// Green, with an alpha of 51.
const BC3_GREEN: Block = Block { bytes: &[51, 0, 0, 0, 0, 0, 0, 0, 0xe0, 7, 0, 0, 0, 0, 0, 0], dxgi: 77, vulkan: 137 };
/// X is 100 and Y is 200.
const BC5_TILT: Block = Block { bytes: &[100, 0, 0, 0, 0, 0, 0, 0, 200, 0, 0, 0, 0, 0, 0, 0], dxgi: 83, vulkan: 141 };
/// Mode 6, whose first end point is (100, 200, 230, 102) in seven bits each.
const BC7_TILT: Block =
    Block { bytes: &(1_u128 << 6 | 50 << 7 | 100 << 21 | 115 << 35 | 51 << 49).to_le_bytes(), dxgi: 98, vulkan: 145 };

impl Block {
    fn level(self, side: u32) -> Vec<u8> {
        self.bytes.repeat(side.div_ceil(4).pow(2) as usize)
    }

    fn dds(self, side: u32, mips: u32) -> Vec<u8> {
        let mut header = [0; 37];
        header[..8].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x2_1007, side, side, 0, 0, mips]);
        header[19..22].copy_from_slice(&[32, 4, u32::from_le_bytes(*b"DX10")]);
        header[27] = 0x40_1008;
        header[32..36].copy_from_slice(&[self.dxgi, 3, 0, 1]);
        header.into_iter().flat_map(u32::to_le_bytes).chain((0..mips).flat_map(|mip| self.level(side >> mip))).collect()
    }

    fn ktx2(self, side: u32, mips: u32, zstandard: bool) -> Vec<u8> {
        let (descriptor, _) = ktx2::dfd::Basic::from_format(ktx2::Format::new(self.vulkan).unwrap()).unwrap();
        let descriptor = ktx2::dfd::Block::Basic(descriptor).to_vec();
        let (start, length) = (80 + 24 * mips, 4 + descriptor.len() as u32);
        let header =
            [self.vulkan, 1, side, side, 0, 0, 1, mips, 2 * u32::from(zstandard), start, length, 0, 0, 0, 0, 0, 0];
        let (mut index, mut data) = (Vec::new(), [&length.to_le_bytes()[..], &descriptor].concat());
        // The index lists the largest level first, and the data holds it last.
        for plain in (0..mips).rev().map(|mip| self.level(side >> mip)) {
            let stored = if zstandard { zstd::encode_all(&plain[..], 0).unwrap() } else { plain.clone() };
            data.resize((start as usize + data.len()).next_multiple_of(16) - start as usize, 0);
            let entry = [start as usize + data.len(), stored.len(), plain.len()];
            index.splice(..0, entry.into_iter().flat_map(|value| (value as u64).to_le_bytes()));
            data.extend(stored);
        }
        ktx2::MAGIC.into_iter().chain(header.into_iter().flat_map(u32::to_le_bytes)).chain(index).chain(data).collect()
    }
}

/// Loads layers from the contents of their albedo and normal files.
fn load(layers: &[[Vec<u8>; 2]], keep_compressed: bool) -> Result<TextureSet, TextureError> {
    let folder = TempDir::new().unwrap();
    let source = |(layer, [albedo, normal]): (usize, &[Vec<u8>; 2])| {
        let [albedo, normal] = [("albedo", albedo), ("normal", normal)].map(|(map, bytes)| {
            let path = folder.path().join(format!("{map}{layer}"));
            fs::write(&path, bytes).unwrap();
            Some(path)
        });
        TextureSource::Files(TextureFiles { albedo, normal, ..Default::default() })
    };
    TextureSet::load(&layers.iter().enumerate().map(source).collect::<Vec<_>>(), keep_compressed)
}

fn formats(set: &TextureSet) -> [TextureFormat; 2] {
    [set.albedo.format(), set.surface.format()]
}

#[test]
fn blocks_reach_the_gpu_untouched_from_either_container() {
    let layers =
        [[BC3_GREEN.dds(16, 5), BC7_TILT.dds(16, 5)], [BC3_GREEN.ktx2(16, 5, false), BC7_TILT.ktx2(16, 5, true)]];
    let set = load(&layers, true).unwrap();
    assert_eq!(formats(&set), [TextureFormat::Bc3, TextureFormat::Bc7]);
    for (array, block) in [(&set.albedo, BC3_GREEN), (&set.surface, BC7_TILT)] {
        assert!(array.levels().eq((0..10).map(|index| block.level(16 >> (index % 5)))));
    }
    assert_eq!(set.total_bytes(), 4 * 16 * (16 + 4 + 1 + 1 + 1));
    assert_eq!(set.scales, [LayerScales { normal_y: -1.0, height: 1.0, roughness: 1.0 }; 2]);

    let decoded = load(&layers, false).unwrap();
    assert_eq!(formats(&decoded), [TextureFormat::Rgba8; 2]);
    assert_eq!([decoded.albedo.bytes(1, 4), decoded.surface.bytes(1, 4)], [[0, 255, 0, 51], [100, 55, 102, 255]]);
    assert_eq!(decoded.scales, [LayerScales { normal_y: 1.0, height: 1.0, roughness: 1.0 }; 2]);
    assert_eq!(decoded.averages, set.averages);
}

#[test]
fn formats_with_no_alpha_scale_it_to_the_defaults() {
    let set = load(&[[BC1_RED.dds(8, 4), BC5_TILT.ktx2(8, 4, false)]], true).unwrap();
    assert_eq!(formats(&set), [TextureFormat::Bc1, TextureFormat::Bc5]);
    let (scales, average) = (set.scales[0], set.averages[0]);
    assert_eq!(average.colour, [1.0, 0.0, 0.0]);
    for (found, default) in
        [(scales.height, 0.5), (average.height, 0.5), (scales.roughness, 0.85), (average.roughness, 0.85)]
    {
        assert!((found - default).abs() < 0.003);
    }
}

#[test]
fn an_array_is_decoded_when_one_layer_cannot_stay_compressed() {
    let normal = BC5_TILT.dds(16, 5);
    for odd_one in [BC1_RED.dds(16, 5), BC3_GREEN.dds(16, 1), BC3_GREEN.dds(8, 4), BC3_GREEN.dds(10, 4)] {
        let set = load(&[[BC3_GREEN.dds(16, 5), normal.clone()], [odd_one, normal.clone()]], true).unwrap();
        assert_eq!(formats(&set), [TextureFormat::Rgba8, TextureFormat::Bc5]);
        assert_eq!(set.albedo.bytes(0, 0), [0, 255, 0, 51].repeat(16 * 16));
        assert_eq!(set.albedo.bytes(1, 0).len(), 4 * 16 * 16);
    }
}

#[test]
fn damaged_files_are_refused_by_name_and_never_panic() {
    let (normal, mut rng) = (BC5_TILT.dds(4, 3), fastrand::Rng::with_seed(8));
    for whole in [BC7_TILT.dds(16, 5), BC7_TILT.ktx2(16, 5, false), BC7_TILT.ktx2(16, 5, true)] {
        for length in [4, 60, 150, whole.len() - 1] {
            let message = load(&[[whole[..length].to_vec(), normal.clone()]], true).unwrap_err().to_string();
            assert!(message.contains("albedo0"), "{message}");
        }
        for _ in 0..400 {
            let mut damaged = whole.clone();
            damaged[rng.usize(..220)] = [0, 1, 255, rng.u8(..)][rng.usize(..4)];
            match load(&[[damaged, normal.clone()]], true) {
                Ok(set) => assert_eq!(set.albedo.levels().count(), set.mip_count() as usize),
                Err(error) => assert!(error.to_string().contains("albedo0"), "{error}"),
            }
        }
    }
}

#[test]
fn basis_universal_is_refused_with_advice() {
    let mut basis = BC7_TILT.ktx2(4, 3, false);
    basis[12..16].fill(0);
    assert!(load(&[[basis, BC5_TILT.dds(4, 3)]], true).unwrap_err().to_string().contains("transcode it to BC7"));
}
