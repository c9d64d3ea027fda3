//! Arranges georeferenced files on one lattice.

use super::plan::Slot;
use crate::Error;
use crate::files::formats::Input;
use crate::geo::{Placement, Units};

/// How far, in cells, a sample may be from the shared lattice. Headers round their numbers.
const TOLERANCE: f64 = 0.1;

/// Where each input goes, given its north-up placement, and the placement of the whole.
pub(super) fn arrange<'a>(inputs: &'a [Input], placements: &[Placement]) -> Result<(Vec<Slot<'a>>, Placement), Error> {
    // One file's .prj speaks for those that have none.
    let leader = placements.iter().position(|it| it.crs.units.is_some()).unwrap_or(0);
    let lattice = &placements[leader];
    let wraps = lattice.crs.units == Some(Units::Degrees) && crosses_antimeridian(placements);
    let mut positions = Vec::new();
    for (input, placement) in inputs.iter().zip(placements) {
        let misfit = |why: String| Err(inputs[leader].mismatch(input, why));
        if placement.crs.contradicts(&lattice.crs) {
            return misfit(format!("one is in {} and the other in {}", lattice.crs, placement.crs));
        }
        let size = [input.raster.width as f64, input.raster.height as f64];
        if (0..2).any(|axis| (placement.step[axis] / lattice.step[axis] - 1.0).abs() * size[axis] > TOLERANCE) {
            let cell = |it: &Placement| format!("{} by {}", it.step[0], -it.step[1]);
            return misfit(format!(
                "their cells are {} and {}; resample one with gdalwarp",
                cell(lattice),
                cell(placement)
            ));
        }
        let [mut east, north] = placement.origin;
        if wraps && east < 0.0 {
            east += 360.0;
        }
        positions.push([east, north]);
    }

    let west = positions.iter().map(|it| it[0]).fold(f64::INFINITY, f64::min);
    let north = positions.iter().map(|it| it[1]).fold(f64::NEG_INFINITY, f64::max);
    let whole = Placement { origin: [west, north], ..lattice.clone() };
    let off_lattice = |position| whole.find(position).map(|cells| cells - cells.round());
    let slots = inputs.iter().zip(&positions).enumerate().map(|(index, (input, &position))| {
        let (offset, expected) = (off_lattice(position), off_lattice(positions[leader]));
        if (0..2).any(|axis| (offset[axis] - expected[axis]).abs() > TOLERANCE) {
            return Err(inputs[leader].mismatch(input, "their samples do not line up; resample one with gdalwarp"));
        }
        Ok(Slot { input, index, at: whole.find(position).map(|cells| cells.round() as u64) })
    });
    Ok((slots.collect::<Result<_, _>>()?, whole))
}

/// Whether the files keep to the far side of the Earth from Greenwich, both east and west.
fn crosses_antimeridian(placements: &[Placement]) -> bool {
    let longitudes = || placements.iter().map(|it| it.origin[0]);
    longitudes().all(|it| it.abs() > 90.0) && longitudes().any(|it| it > 0.0)
}
