//! What every format's header comes down to, and the pixels that its decoder fills.

use std::io;

use bytemuck::Pod;

use crate::formats::{Decoder, Format};
use crate::geo::Placement;
use crate::{Assumption, Problem, SampleType};

/// The most samples along one side of a file, or of a set of files.
pub const MAX_SIDE: u64 = (1 << 20) + 1;
/// The most samples that are held at once: 8 GiB of heights.
pub const MAX_SAMPLES: u64 = 1 << 31;
/// The most samples in a file, or in a set of files, that is read in bands: 262,145 a side.
pub const MAX_BANDED_SAMPLES: u64 = ((1_u64 << 18) + 1).pow(2);

/// Less work than this many samples is not worth handing to another thread.
pub(crate) const SAMPLES_PER_TASK: usize = 1 << 16;

/// A file whose header has been read.
pub(crate) struct Raster {
    pub format: Format,
    pub width: usize,
    pub height: usize,
    pub sample: SampleType,
    pub channels: Channels,
    /// The stored value that marks a void.
    pub nodata: Option<f64>,
    /// Another, for a file that declares none and may have come from SRTM.
    pub second_nodata: Option<f32>,
    /// A height is a stored value times the first of these, plus the second.
    pub scale_and_offset: Option<[f64; 2]>,
    /// Metres per unit of height, where the file says.
    pub height_unit: Option<f64>,
    pub placement: Option<Placement>,
    pub assumptions: Vec<Assumption>,
    pub decoder: Decoder,
}

/// How the samples of one pixel are to be understood.
#[derive(Clone, Debug, Default)]
pub(crate) struct Channels {
    /// How many follow the first.
    pub extra: usize,
    /// The first three are red, green and blue.
    pub colour: bool,
    pub alpha: Option<usize>,
    /// The colours that the first one picks from.
    pub palette: Option<Vec<[u8; 4]>>,
}

impl Channels {
    /// Grey, grey and alpha, RGB or RGBA.
    pub fn of_image(count: usize) -> Self {
        Self { extra: count - 1, colour: count > 2, alpha: count.is_multiple_of(2).then(|| count - 1), palette: None }
    }

    pub fn count(&self) -> usize {
        self.extra + 1
    }
}

impl Raster {
    /// A raster of one channel with no scale, voids or place, if its size is within the limits.
    pub fn new(format: Format, size: [u64; 2], sample: SampleType, decoder: Decoder) -> Result<Self, Problem> {
        let [width, height] = checked_banded_size(size)?;
        Ok(Self {
            format,
            width,
            height,
            sample,
            channels: Channels::default(),
            nodata: None,
            second_nodata: None,
            scale_and_offset: None,
            height_unit: None,
            placement: None,
            assumptions: Vec::new(),
            decoder,
        })
    }

    pub fn pixel_bytes(&self) -> usize {
        self.sample.bytes() * self.channels.count()
    }

    /// The size of all pixels, uncompressed.
    pub fn bytes(&self) -> u64 {
        self.width as u64 * self.height as u64 * self.pixel_bytes() as u64
    }
}

/// A size that can be held in memory.
pub(crate) fn checked_size(size: [u64; 2]) -> Result<[usize; 2], Problem> {
    size_within(size, MAX_SAMPLES)
}

pub(crate) fn checked_banded_size(size: [u64; 2]) -> Result<[usize; 2], Problem> {
    size_within(size, MAX_BANDED_SAMPLES.min(usize::MAX as u64))
}

fn size_within([width, height]: [u64; 2], limit: u64) -> Result<[usize; 2], Problem> {
    if width == 0 || height == 0 {
        Err(Problem::Broken(format!("a size of {width}x{height} holds no samples")))
    } else if width.max(height) > MAX_SIDE || width * height > limit {
        Err(Problem::TooLarge { width, height, limit })
    } else {
        Ok([width as usize, height as usize])
    }
}

/// Zeros that cost nothing until written, and an error where `vec!` would abort.
pub(crate) fn zeroed<T: Pod>(len: usize) -> Result<Vec<T>, Problem> {
    bytemuck::try_zeroed_vec(len).map_err(|()| Problem::Io(io::ErrorKind::OutOfMemory.into()))
}

/// Gives a buffer that is about to be overwritten a length, in the memory that it has if that is enough.
pub(crate) fn reuse<T: Pod>(buffer: &mut Vec<T>, len: usize) -> Result<(), Problem> {
    if len > buffer.capacity() {
        *buffer = Vec::new();
        *buffer = zeroed(len)?;
    }
    buffer.resize(len, T::zeroed());
    Ok(())
}

/// What stored samples are decoded into: a height or a colour.
pub(crate) trait Pixel: Pod + Send + Sync {
    const VOID: Self;
    fn is_void(self) -> bool;
    /// How unlike two pixels are; zero where either is unknown.
    fn distance(self, other: Self) -> f32;
}

impl Pixel for f32 {
    const VOID: Self = f32::NAN;

    fn is_void(self) -> bool {
        self.is_nan()
    }

    fn distance(self, other: Self) -> f32 {
        (self - other).abs().max(0.0)
    }
}

/// Eight bits of a mask.
impl Pixel for u8 {
    const VOID: Self = 0;

    fn is_void(self) -> bool {
        self == Self::VOID
    }

    fn distance(self, other: Self) -> f32 {
        self.abs_diff(other).into()
    }
}

impl Pixel for [u8; 4] {
    const VOID: Self = [0; 4];

    fn is_void(self) -> bool {
        self == Self::VOID
    }

    fn distance(self, other: Self) -> f32 {
        self.iter().zip(other).map(|(a, b)| a.distance(b)).sum()
    }
}

/// Turns a run of stored, native-endian pixels into as many `P`.
pub(crate) type Convert<'a, P> = &'a (dyn Fn(&[u8], &mut [P]) + Sync);
