//! What every format's header comes down to.

use crate::files::format::Format;
use crate::files::pixels::checked_banded_size;
use crate::geo::Placement;
use crate::{Assumption, Problem, SampleType};

/// What the pixels are wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Heights,
    Picture,
}

/// A file whose header has been read.
pub(crate) struct Raster {
    pub format: Format,
    pub width: usize,
    pub height: usize,
    pub sample: SampleType,
    pub channels: Channels,
    /// Which channels are red, green and blue, where metadata names them.
    pub colour_bands: Option<[usize; 3]>,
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
    pub fn new(format: Format, size: [u64; 2], sample: SampleType) -> Result<Self, Problem> {
        let [width, height] = checked_banded_size(size)?;
        Ok(Self {
            format,
            width,
            height,
            sample,
            channels: Channels::default(),
            colour_bands: None,
            nodata: None,
            second_nodata: None,
            scale_and_offset: None,
            height_unit: None,
            placement: None,
            assumptions: Vec::new(),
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
