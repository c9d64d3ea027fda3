//! The noise that clouds and waves are made of.

use std::sync::LazyLock;

use escarp_material::Noise;
use glam::{IVec2, UVec2, Vec2, Vec4};
use wgpu::TextureFormat;

use crate::gpu::texture::{self, Region};

/// For each octave of the billows, its cells along a side and its weight.
const OCTAVES: [(i32, f32); 5] = [(3, 0.55), (7, 1.0), (15, 0.7), (33, 0.36), (70, 0.17)];

/// The noise's slopes in red and green, its value in blue and the billows in alpha, with mips.
pub(crate) fn noise_texture(device: &wgpu::Device, queue: &wgpu::Queue) -> wgpu::TextureView {
    let (noise, side) = (Noise::shared(), Noise::SIDE);
    let mut descriptor =
        texture::describe("escarp noise", UVec2::splat(side as u32), TextureFormat::Rgba8Unorm, texture::SAMPLED);
    descriptor.mip_level_count = side.ilog2() + 1;
    let view = device.create_texture(&descriptor).create_view(&Default::default());
    let billows = &*BILLOWS;
    let at = |x, z| {
        let slopes = [noise.at(x + 2, z + 1) - noise.at(x, z + 1), noise.at(x + 1, z + 2) - noise.at(x + 1, z)];
        Vec4::new(slopes[0] * 0.4, slopes[1] * 0.4, noise.at(x + 1, z + 1) / 7.0, billows[z * side + x] / 7.0)
    };
    for mip in 0..descriptor.mip_level_count {
        let (block, blocks) = (1 << mip, side >> mip);
        let mean = |index: usize| {
            let (x, z) = (index % blocks * block, index / blocks * block);
            (0..block * block).map(|i| at(x + i % block, z + i / block)).sum::<Vec4>() / (block * block) as f32
        };
        let texels: Vec<_> = (0..blocks * blocks).map(|index| (mean(index) * 255.0 + 128.5).as_u8vec4()).collect();
        texture::write(queue, &view, Region { mip, ..Region::whole(UVec2::splat(blocks as u32)) }, &texels);
    }
    view
}

/// Octaves of Worley's cellular noise (1996), upside down, with a mean of 0 and a standard deviation of 1.
static BILLOWS: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let (mut random, mut sums) = (fastrand::Rng::with_seed(2), vec![0.0; Noise::SIDE * Noise::SIDE]);
    for (cells, weight) in OCTAVES {
        let squares = squared_distances(cells, &mut random);
        sums.iter_mut().zip(squares).for_each(|(sum, square)| *sum -= weight * square.sqrt());
    }
    let mean = sums.iter().sum::<f32>() / sums.len() as f32;
    let spread = (sums.iter().map(|sum| (sum - mean) * (sum - mean)).sum::<f32>() / sums.len() as f32).sqrt();
    sums.iter().map(|sum| (sum - mean) / spread).collect()
});

/// From each texel to the nearest of some points, of which each cell has one. Lengths are in cells, and at most 1.
fn squared_distances(cells: i32, random: &mut fastrand::Rng) -> Vec<f32> {
    let (side, mut squares) = (Noise::SIDE as i32, vec![1.0_f32; Noise::SIDE * Noise::SIDE]);
    let texel = cells as f32 / side as f32;
    for cell in 0..cells * cells {
        let point = IVec2::new(cell % cells, cell / cells).as_vec2() + Vec2::new(random.f32(), random.f32());
        let [first, last] = [-1.0, 1.0].map(|reach| ((point + reach) / texel).ceil().as_ivec2());
        for z in first.y..last.y {
            for x in first.x..last.x {
                let square = &mut squares[(z.rem_euclid(side) * side + x.rem_euclid(side)) as usize];
                *square = square.min(point.distance_squared(IVec2::new(x, z).as_vec2() * texel));
            }
        }
    }
    squares
}
