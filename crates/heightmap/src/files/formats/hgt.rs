//! SRTM tiles: one degree of big-endian metres, named for the south-west corner.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::flat::Layout;
use crate::files::format::Format;
use crate::files::raster::Raster;
use crate::files::source::Source;
use crate::geo::{Crs, Placement};
use crate::{Problem, SampleType};

static CORNER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([NS])(\d\d)_?([EW])(\d\d\d)").expect("valid pattern"));

pub(super) fn read_header(source: &Source) -> Result<(Raster, Layout), Problem> {
    let side = (source.len / 2).isqrt();
    let size = match source.len {
        // Beyond 50° of latitude, some one-second tiles keep every other column.
        12_970_802 => [1801, 3601],
        len if len == 2 * side * side && side > 1 => [side; 2],
        len => {
            let why = format!("{len} bytes is no SRTM tile, which has 1201x1201 or 3601x3601 samples; is it cut off?");
            return Err(Problem::Broken(why));
        }
    };
    let layout = Layout { start: 0, stride: 2 * size[0] as usize, big_endian: true };
    let raster = Raster::new(Format::Hgt, size, SampleType::I16)?;
    let step = [1.0 / (size[0] - 1) as f64, -1.0 / (size[1] - 1) as f64];
    let corner = south_west_corner(&source.path.file_name().unwrap_or_default().to_string_lossy().to_uppercase());
    let placement = corner.map(|[west, south]| Placement { origin: [west, south + 1.0], step, crs: Crs::WGS_84 });
    Ok((Raster { nodata: Some(i16::MIN.into()), placement, ..raster }, layout))
}

fn south_west_corner(name: &str) -> Option<[f64; 2]> {
    let (_, [north, latitude, east, longitude]) = CORNER.captures(name)?.extract();
    let signed = |degrees: &str, positive| degrees.parse().ok().map(|it: f64| if positive { it } else { -it });
    Some([signed(longitude, east == "E")?, signed(latitude, north == "N")?])
}
