//! Sorts georeferenced files by the lattice that their samples lie on, and arranges each lot.

use super::mixed::{self, Lot};
use super::plan::{Plan, Slot};
use crate::files::formats::Input;
use crate::geo::{Lattice, Placement, Reprojection, Units};
use crate::{Assumption, Error};

/// How far, in cells, a sample may be from the shared lattice. Headers round their numbers.
const TOLERANCE: f64 = 0.1;

/// Where each input goes, given its north-up placement, and the placement of the whole.
pub(super) fn arrange<'a>(inputs: &'a [Input], mut placements: Vec<Placement>) -> Result<(Plan<'a>, Placement), Error> {
    // One file's .prj speaks for those that have none.
    let shared = placements.iter().find(|it| it.crs.units.is_some()).map(|it| it.crs.clone()).unwrap_or_default();
    placements.iter_mut().filter(|it| it.crs.units.is_none()).for_each(|it| it.crs = shared.clone());
    unwrap_longitudes(&mut placements);

    let lattice =
        |(placement, Input { raster, .. }): (_, &Input)| Lattice { placement, size: [raster.width, raster.height] };
    let lattices: Vec<_> = placements.into_iter().zip(inputs).map(lattice).collect();
    let (mut lots, mut assumptions) = (Vec::<Vec<usize>>::new(), Vec::new());
    for (index, lattice) in lattices.iter().enumerate() {
        match lots.iter_mut().find(|lot| lines_up(lattice, &lattices[lot[0]].placement, &mut assumptions)) {
            Some(lot) => lot.push(index),
            None => lots.push(vec![index]),
        }
    }
    let lots = lots.iter().map(|members| arrange_lot(inputs, &lattices, members)).collect::<Result<_, _>>()?;
    let Lot { plan, lattice } = mixed::join(lots, &mut assumptions)?;
    Ok((Plan { assumptions, ..plan }, lattice.placement))
}

/// Whether a file's samples are among those of the `leader`'s lattice.
fn lines_up(file: &Lattice, leader: &Placement, assumptions: &mut Vec<Assumption>) -> bool {
    let (own, at) = (&file.placement, leader.find(file.placement.origin));
    let drift = |axis: usize| (own.step[axis] / leader.step[axis] - 1.0).abs() * file.size[axis] as f64;
    (0..2).all(|axis| drift(axis) <= TOLERANCE && (at[axis] - at[axis].round()).abs() <= TOLERANCE)
        && matches!(Reprojection::between(file, &leader.crs, assumptions), Ok(None))
}

fn arrange_lot<'a>(inputs: &'a [Input], lattices: &[Lattice], members: &[usize]) -> Result<Lot<'a>, Error> {
    let origin = |&index: &usize| lattices[index].placement.origin;
    let west = members.iter().map(|it| origin(it)[0]).fold(f64::INFINITY, f64::min);
    let north = members.iter().map(|it| origin(it)[1]).fold(f64::NEG_INFINITY, f64::max);
    let placement = Placement { origin: [west, north], ..lattices[members[0]].placement.clone() };
    let slot =
        |&index| Slot { input: &inputs[index], index, at: placement.find(origin(&index)).map(|it| it.round() as u64) };
    let plan = Plan::new(members.iter().map(slot).collect())?;
    Ok(Lot { lattice: Lattice { placement, size: plan.size }, plan })
}

/// Counts on past 180°, for files that keep to the far side of the Earth from Greenwich, both east and west.
fn unwrap_longitudes(placements: &mut [Placement]) {
    let in_degrees = placements.iter_mut().filter(|it| it.crs.units == Some(Units::Degrees));
    let longitudes: Vec<_> = in_degrees.map(|it| &mut it.origin[0]).collect();
    if longitudes.iter().all(|it| it.abs() > 90.0) && longitudes.iter().any(|it| **it > 0.0) {
        longitudes.into_iter().filter(|it| **it < 0.0).for_each(|it| *it += 360.0);
    }
}
