//! The numbers that files store.

use std::fmt;

use half::f16;

/// The type of a stored sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named for its Rust type")]
pub enum SampleType {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
}

impl SampleType {
    /// The size of one sample.
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// The least and greatest value of an integer type; 0 and 1 for floats.
    pub(crate) fn range(self) -> [f64; 2] {
        let values = 256f64.powi(self.bytes() as i32);
        match self {
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => [0.0, values - 1.0],
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => [-values / 2.0, values / 2.0 - 1.0],
            Self::F16 | Self::F32 | Self::F64 => [0.0, 1.0],
        }
    }

    /// What a declared `value` comes to once it has been stored and read back.
    pub(crate) fn as_stored(self, value: f64) -> f32 {
        if self == Self::F16 { f16::from_f64(value).to_f32() } else { value as f32 }
    }

    /// Puts stored samples into this machine's byte order.
    pub(crate) fn make_native(self, samples: &mut [u8], big_endian: bool) {
        macro_rules! swap {
            ($int:ty) => {
                for bytes in samples.as_chunks_mut().0 {
                    *bytes = <$int>::from_ne_bytes(*bytes).swap_bytes().to_ne_bytes();
                }
            };
        }
        if big_endian != cfg!(target_endian = "big") {
            match self.bytes() {
                2 => swap!(u16),
                4 => swap!(u32),
                8 => swap!(u64),
                _ => {}
            }
        }
    }

    /// Calls `apply` with each of `out` and the value of one `channel` of its native-endian pixel.
    #[inline]
    pub(crate) fn zip_channel<P>(
        self,
        pixels: &[u8],
        (channel, channels): (usize, usize),
        out: &mut [P],
        mut apply: impl FnMut(&mut P, f32),
    ) {
        macro_rules! zip {
            ($value:expr) => {{
                let samples = pixels.as_chunks().0;
                // Without a stride, the loop vectorises.
                if channels == 1 {
                    out.iter_mut().zip(samples).for_each(|(out, bytes)| apply(out, $value(*bytes)));
                } else {
                    let pixels = samples.chunks_exact(channels);
                    out.iter_mut().zip(pixels).for_each(|(out, pixel)| apply(out, $value(pixel[channel])));
                }
            }};
        }
        match self {
            Self::U8 => zip!(|bytes| f32::from(u8::from_ne_bytes(bytes))),
            Self::I8 => zip!(|bytes| f32::from(i8::from_ne_bytes(bytes))),
            Self::U16 => zip!(|bytes| f32::from(u16::from_ne_bytes(bytes))),
            Self::I16 => zip!(|bytes| f32::from(i16::from_ne_bytes(bytes))),
            Self::U32 => zip!(|bytes| u32::from_ne_bytes(bytes) as f32),
            Self::I32 => zip!(|bytes| i32::from_ne_bytes(bytes) as f32),
            Self::U64 => zip!(|bytes| u64::from_ne_bytes(bytes) as f32),
            Self::I64 => zip!(|bytes| i64::from_ne_bytes(bytes) as f32),
            Self::F16 => zip!(|bytes| f16::from_ne_bytes(bytes).to_f32()),
            Self::F32 => zip!(f32::from_ne_bytes),
            Self::F64 => zip!(|bytes| f64::from_ne_bytes(bytes) as f32),
        }
    }
}

impl fmt::Display for SampleType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
