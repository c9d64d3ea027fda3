//! RGBA8 images that tile, and their filtering in linear light.

use fast_srgb8::{f32_to_srgb8, srgb8_to_f32};
use glam::Vec4;
use rayon::prelude::*;

/// How the first three channels hold their values. The fourth is always linear.
#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Srgb,
    Linear,
}

impl Encoding {
    #[inline(always)]
    fn decode(self, texel: [u8; 4]) -> Vec4 {
        let [r, g, b, a] = texel;
        match self {
            Self::Srgb => Vec4::new(srgb8_to_f32(r), srgb8_to_f32(g), srgb8_to_f32(b), f32::from(a) / 255.0),
            Self::Linear => Vec4::from(texel.map(f32::from)) / 255.0,
        }
    }

    #[inline(always)]
    pub fn encode(self, value: Vec4) -> [u8; 4] {
        // Adding 2²³ leaves the rounded value in a float's lowest bits, four channels at a time.
        let rounded = value.clamp(Vec4::ZERO, Vec4::ONE) * 255.0 + (1 << 23) as f32;
        let linear = rounded.to_array().map(|channel| channel.to_bits() as u8);
        match self {
            Self::Srgb => [f32_to_srgb8(value.x), f32_to_srgb8(value.y), f32_to_srgb8(value.z), linear[3]],
            Self::Linear => linear,
        }
    }
}

/// A square of values, row by row, made on all cores from each one's column and row.
pub(super) fn square<T: Send + bytemuck::Zeroable>(side: usize, value: impl Fn(usize, usize) -> T + Sync) -> Vec<T> {
    let mut values = bytemuck::zeroed_vec(side * side);
    values.par_chunks_mut(side).with_min_len(64).enumerate().for_each(|(y, row)| {
        for (x, out) in row.iter_mut().enumerate() {
            *out = value(x, y);
        }
    });
    values
}

/// An image whose opposite edges meet.
pub(super) struct Texels {
    pub size: [usize; 2],
    pub rgba: Vec<[u8; 4]>,
}

impl Texels {
    pub fn filled(side: usize, texel: [u8; 4]) -> Self {
        Self { size: [side; 2], rgba: vec![texel; side * side] }
    }

    pub fn is_opaque(&self) -> bool {
        // BC7 encoders often turn 255 into 254.
        self.rgba.iter().all(|texel| texel[3] >= 254)
    }

    /// Stretched or shrunk to a square. Filtering wraps round, so it still tiles.
    pub fn resized(self, side: usize, encoding: Encoding) -> Self {
        if self.size == [side; 2] {
            return self;
        }
        let [columns, rows] = self.size.map(|from| (0..side).map(|to| taps(from, side, to)).collect::<Vec<_>>());
        let rgba = square(side, |x, y| {
            let row = |row: usize| -> Vec4 {
                let texels = &self.rgba[row * self.size[0]..];
                columns[x].iter().map(|&(column, weight)| encoding.decode(texels[column]) * weight).sum()
            };
            encoding.encode(rows[y].iter().map(|&(index, weight)| row(index) * weight).sum())
        });
        Self { size: [side; 2], rgba }
    }

    /// The bytes of every mip level of a square whose side is a power of two, and its average in linear light.
    pub fn into_mips(self, encoding: Encoding) -> (Vec<Vec<u8>>, Vec4) {
        let mut side = self.size[0] / 2;
        // Each level comes from the one before as it was before rounding, so errors do not add up.
        let mut exact = halve(side, |index| encoding.decode(self.rgba[index]));
        let mut levels = vec![bytemuck::cast_vec(self.rgba)];
        loop {
            levels.push(bytemuck::cast_vec(square(side, |x, y| encoding.encode(exact[y * side + x]))));
            if side == 1 {
                return (levels, exact[0]);
            }
            side /= 2;
            exact = halve(side, |index| exact[index]);
        }
    }
}

fn halve(side: usize, finer: impl Fn(usize) -> Vec4 + Sync) -> Vec<Vec4> {
    square(side, |x, y| {
        let (top, bottom) = (4 * y * side + 2 * x, (4 * y + 2) * side + 2 * x);
        0.25 * (finer(top) + finer(top + 1) + finer(bottom) + finer(bottom + 1))
    })
}

/// The source texels under texel `index` of a line resized `from` one length `to` another, and their weights.
/// A box at least one texel wide averages when shrinking and interpolates when growing.
fn taps(from: usize, to: usize, index: usize) -> Vec<(usize, f32)> {
    let step = from as f64 / to as f64;
    let (centre, width) = ((index as f64 + 0.5) * step, step.max(1.0));
    let (start, end) = (centre - 0.5 * width, centre + 0.5 * width);
    let share = |texel: f64| ((end.min(texel + 1.0) - start.max(texel)) / width) as f32;
    let texels = start.floor() as isize..end.ceil() as isize;
    texels.map(|texel| (texel.rem_euclid(from as isize) as usize, share(texel as f64))).collect()
}
