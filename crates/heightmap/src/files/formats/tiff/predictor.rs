//! Undoes the differencing that helps TIFF rows compress (TIFF 6.0 section 14, and Technical Note 3).

use super::shape::Shape;

#[derive(Clone, Copy)]
pub(super) enum Predictor {
    None,
    /// Each sample is its difference from the one to its left.
    Horizontal,
    /// The row is sorted into planes of bytes, the most significant first, and those are differenced.
    FloatingPoint,
}

impl Predictor {
    pub fn from_tag(value: Option<u16>) -> Self {
        match value {
            Some(2) => Self::Horizontal,
            Some(3) => Self::FloatingPoint,
            _ => Self::None,
        }
    }

    /// Leaves one `row` of a chunk as native-endian samples.
    pub fn undo(self, shape: &Shape, row: &mut [u8], spare: &mut Vec<u8>) {
        macro_rules! accumulate {
            ($int:ty) => {
                accumulate(row, shape.bands_per_plane, |a, b| {
                    <$int>::from_ne_bytes(a).wrapping_add(<$int>::from_ne_bytes(b)).to_ne_bytes()
                })
            };
        }
        if !matches!(self, Self::FloatingPoint) {
            shape.sample.make_native(row, shape.big_endian);
        }
        match (self, shape.sample.bytes()) {
            (Self::None, _) => {}
            (Self::Horizontal, 1) => accumulate!(u8),
            (Self::Horizontal, 2) => accumulate!(u16),
            (Self::Horizontal, 4) => accumulate!(u32),
            (Self::Horizontal, _) => accumulate!(u64),
            (Self::FloatingPoint, size) => {
                accumulate!(u8);
                match size {
                    1 => {}
                    2 => gather_planes::<2>(row, spare),
                    4 => gather_planes::<4>(row, spare),
                    _ => gather_planes::<8>(row, spare),
                }
            }
        }
    }
}

/// Replaces each sample with the running sum of its band.
fn accumulate<const N: usize>(row: &mut [u8], bands: usize, add: impl Fn([u8; N], [u8; N]) -> [u8; N]) {
    let samples = row.as_chunks_mut::<N>().0;
    if bands == 1 {
        // A sum in a register does not wait for the last store.
        let mut sum = [0; N];
        for sample in samples {
            sum = add(sum, *sample);
            *sample = sum;
        }
    } else {
        for index in bands..samples.len() {
            samples[index] = add(samples[index - bands], samples[index]);
        }
    }
}

fn gather_planes<const N: usize>(row: &mut [u8], spare: &mut Vec<u8>) {
    spare.clear();
    spare.extend_from_slice(row);
    let samples = row.as_chunks_mut::<N>().0;
    let count = samples.len();
    let planes: [&[u8]; N] = std::array::from_fn(|byte| {
        let plane = if cfg!(target_endian = "big") { byte } else { N - 1 - byte };
        &spare[plane * count..][..count]
    });
    for index in 0..count {
        samples[index] = std::array::from_fn(|byte| planes[byte][index]);
    }
}
