//! What every format's header comes down to.

use crate::files::format::Format;
use crate::files::markers::Findings;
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
    /// Which other values have turned out to mark voids.
    pub markers: Findings,
    /// Its compression changes the samples.
    pub lossy: bool,
    /// A height is a stored value times the first of these, plus the second.
    pub scale_and_offset: Option<[f64; 2]>,
    /// Metres per unit of height, where the file says.
    pub height_unit: Option<f64>,
    pub placement: Option<Placement>,
    /// What the placement follows from, if it comes from the path.
    pub web_tile: Option<WebTile>,
    pub assumptions: Vec<Assumption>,
}

/// A tile of a web map.
#[derive(Clone, Copy)]
pub(crate) struct WebTile {
    /// The zoom, x and y.
    pub address: [u32; 3],
    /// The rows and columns that it shares with each neighbour.
    pub overlap: u32,
    /// Its y counts from the south, as in TMS.
    pub northward: bool,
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
            markers: Findings::default(),
            lossy: false,
            scale_and_offset: None,
            height_unit: None,
            placement: None,
            web_tile: None,
            assumptions: Vec::new(),
        })
    }

    /// Whether its pixels are of the kind that heights get packed into.
    pub fn is_rgb8(&self) -> bool {
        self.channels.colour && self.channels.count() <= 4 && self.sample == SampleType::U8
    }

    pub fn pixel_bytes(&self) -> usize {
        self.sample.bytes() * self.channels.count()
    }

    /// The size of all pixels, uncompressed.
    pub fn bytes(&self) -> u64 {
        self.width as u64 * self.height as u64 * self.pixel_bytes() as u64
    }
}
