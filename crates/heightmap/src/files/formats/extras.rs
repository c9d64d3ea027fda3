//! Passes over what comes with a download of heights: thumbnails, masks, counts and shaded reliefs.
//!
//! A file is only ever passed over in favour of a likelier one of the same ground, so no neighbour is lost.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Input;
use crate::files::raster::Raster;
use crate::{Assumption, Error, ImportOptions};

/// Words in the names of such files, as of ASTER, ALOS, Copernicus, TanDEM-X, ArcticDEM and the USGS.
#[rustfmt::skip]
const EXTRA_WORDS: [&str; 38] = [
    "thumb", "thumbnail", "preview", "browse", "quicklook", "ql", "hillshade", "shade", "shaded", "hs", "ortho",
    "slope", "aspect", "mask", "msk", "bitmask", "datamask", "matchtag", "num", "stk", "count", "countmt", "mad",
    "mindate", "maxdate", "edm", "flm", "hem", "wbm", "acm", "wam", "lsm", "cov", "amp", "qa", "quality", "error",
    "uncertainty",
];
const HEIGHT_WORDS: [&str; 8] = ["dem", "dsm", "dtm", "elev", "elevation", "height", "heights", "heightmap"];

/// What a file's name says of it, the likeliest to hold heights last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    Extra,
    Neutral,
    Heights,
}

impl Name {
    /// The last telling word decides, as in `north_slope_dem` and `dem_slope`.
    fn of(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let meaning = |word| {
            EXTRA_WORDS.contains(&word).then_some(Self::Extra).or(HEIGHT_WORDS.contains(&word).then_some(Self::Heights))
        };
        name.rsplit(|it: char| !it.is_alphabetic()).find_map(meaning).unwrap_or(Self::Neutral)
    }
}

/// Whether a file's name marks it as an extra. Such a file need not be readable.
pub(super) fn is_named_as_extra(path: &Path) -> bool {
    Name::of(path) == Name::Extra
}

struct Candidate<'a> {
    raster: &'a Raster,
    name: Name,
    /// It has more than 8 bits a sample, or is in colour if the heights are packed into colours.
    is_right_type: bool,
    /// The name without its digits, which the tiles of one set share.
    family: String,
}

impl<'a> Candidate<'a> {
    fn new(Input { source, raster, .. }: &'a Input, options: &ImportOptions) -> Self {
        let is_right_type =
            if options.encoding.is_some() { raster.is_rgb8() && !raster.lossy } else { raster.sample.bytes() > 1 };
        let family = source.path.file_name().unwrap_or_default().to_string_lossy().replace(char::is_numeric, "");
        Self { raster, name: Name::of(&source.path), is_right_type, family }
    }

    fn is_less_likely_than(&self, other: &Self) -> bool {
        match (self.is_right_type, other.is_right_type) {
            (true, false) => false,
            (false, true) => self.name <= other.name || other.raster.placement.is_some(),
            _ => self.name < other.name,
        }
    }

    fn yields_to(&self, other: &Self) -> bool {
        if !self.is_less_likely_than(other) || self.family == other.family {
            return false;
        }
        let (own, others) = (self.raster, other.raster);
        match (&own.placement, &others.placement) {
            // Nothing speaks against it but the other's name, so it has to be the very same grid.
            (a, b) if self.is_right_type && self.name == Name::Neutral => {
                a == b && [own.width, own.height] == [others.width, others.height]
            }
            (Some(a), Some(b)) if a.crs.epsg == b.crs.epsg || self.name != Name::Extra => {
                holds_middle_of(own, others) || holds_middle_of(others, own)
            }
            _ => true,
        }
    }
}

fn holds_middle_of(outer: &Raster, inner: &Raster) -> bool {
    let size = |raster: &Raster| [raster.width as f64, raster.height as f64];
    outer.placement.as_ref().zip(inner.placement.as_ref()).is_some_and(|(around, within)| {
        let at = around.find(within.locate(size(inner).map(|side| (side - 1.0) / 2.0)));
        (0..2).all(|axis| (-0.5..size(outer)[axis] - 0.5).contains(&at[axis]))
    })
}

/// Takes the extras out of `inputs`, and says so. `unread` are those whose headers were refused.
pub(super) fn pass_over(
    inputs: &mut Vec<Input>,
    unread: Vec<(PathBuf, Error)>,
    options: &ImportOptions,
) -> Result<Option<Assumption>, Error> {
    let candidates: Vec<_> = inputs.iter().map(|input| Candidate::new(input, options)).collect();
    let keepers: Vec<_> = candidates.iter().filter(|it| it.name != Name::Extra).collect();
    let mut passed = Vec::new();
    for (path, error) in unread {
        passed.push(if keepers.is_empty() { return Err(error) } else { path });
    }
    // Only those that rank below some other are compared with each, as a set may have many thousands of tiles.
    let kinds: BTreeMap<_, _> =
        keepers.iter().map(|it| ((it.name, it.is_right_type, it.raster.placement.is_some()), it)).collect();
    let is_suspect = |one: &Candidate| kinds.values().any(|other| one.is_less_likely_than(other));
    let is_extra = |one: &Candidate| is_suspect(one) && keepers.iter().any(|other| one.yields_to(other));
    let mut extras = candidates.iter().map(is_extra).collect::<Vec<_>>().into_iter();
    passed.extend(inputs.extract_if(.., |_| extras.next() == Some(true)).map(|input| input.source.path));
    passed.sort();
    let names = passed.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy().into_owned());
    Ok((!passed.is_empty()).then(|| Assumption::PassedOver(names.collect())))
}
