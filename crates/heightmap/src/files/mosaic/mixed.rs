//! Picks one grid for files that lie on several, and finds where the rest lie on it.

use std::iter;

use glam::DVec2;

use super::plan::{Foreign, Plan, Slot};
use crate::files::formats::Input;
use crate::files::pixels::checked_banded_size;
use crate::geo::{Bounds, Lattice, Reprojection, Units, Warp};
use crate::limits::MAX_SPARSENESS;
use crate::{Assumption, Error};

/// Cells whose areas differ by less than this factor are equally fine, as those of neighbouring zones are.
const EQUALLY_FINE: f64 = 1.05;
/// A finer grid is passed over if the whole would have this many times the samples that the files hold...
const MAX_GROWTH: f64 = 16.0;
/// ...and more than this many in all.
const FEW_SAMPLES: f64 = 2049.0 * 2049.0;
/// In cells. A sample on the very edge of the ground is left out.
const INSET: f64 = 0.01;

/// Files whose samples share a lattice.
pub(super) struct Lot<'a> {
    pub plan: Plan<'a>,
    pub lattice: Lattice,
}

impl<'a> Lot<'a> {
    fn first(&self) -> &'a Input<'a> {
        self.plan.slots[0].input
    }

    /// From its own columns and rows to those of `other`.
    fn warp_to(&self, other: &Self, assumptions: &mut Vec<Assumption>) -> Result<Warp, Error> {
        let reprojection = Reprojection::between(&self.lattice, &other.lattice.placement.crs, assumptions);
        let reprojection = reprojection.map_err(|why| other.first().mismatch(self.first(), why))?;
        Ok(Warp { from: self.lattice.clone(), to: other.lattice.clone(), reprojection })
    }

    /// The ground that it covers, in the columns and rows of `other`.
    fn footprint_on(&self, other: &Self) -> Result<Bounds, Error> {
        self.warp_to(other, &mut Vec::new())?.cover(self.ground()).ok_or_else(|| self.far_from(other))
    }

    /// Tiles such as SRTM's have samples on whole degrees, where their ground ends. Others end half a cell further.
    fn ground(&self) -> Bounds {
        let Lattice { placement, .. } = &self.lattice;
        let margin = |sample: DVec2| {
            let is_whole = |it: f64| placement.crs.units == Some(Units::Degrees) && (it - it.round()).abs() < 1e-8;
            DVec2::from(placement.locate(sample.into()).map(|it| if is_whole(it) { 2.0 * INSET } else { 0.5 }))
        };
        let Bounds { min, max } = self.lattice.bounds().grown(DVec2::splat(-0.5));
        Bounds { min: min - margin(min), max: max + margin(max) }
    }

    /// How many of `other`'s cells one of its own covers.
    fn coarseness(&self, other: &Self) -> Result<f64, Error> {
        let steps = self.warp_to(other, &mut Vec::new())?.steps_at(self.lattice.bounds().middle());
        steps.map(|steps| steps.determinant().abs()).ok_or_else(|| self.far_from(other))
    }

    fn far_from(&self, other: &Self) -> Error {
        other.first().far_from(self.first())
    }
}

/// One lot that holds them all, on the finest of their lattices that does not make it vast.
pub(super) fn join<'a>(mut lots: Vec<Lot<'a>>, assumptions: &mut Vec<Assumption>) -> Result<Lot<'a>, Error> {
    if lots.len() == 1 {
        return Ok(lots.remove(0));
    }
    let mut lots = finest_first(lots)?;
    let (rank, extent) = choose_lattice(&lots)?;
    let mut whole = lots.remove(rank);
    widen(&mut whole, extent)?;
    // Finer lots are laid over the whole, and coarser ones fill what is left.
    lots[..rank].reverse();
    for (index, lot) in lots.into_iter().enumerate() {
        let warp = lot.warp_to(&whole, assumptions)?;
        let footprint = warp.cover(lot.lattice.bounds()).ok_or_else(|| lot.far_from(&whole))?;
        whole.plan.foreign.push(Foreign { plan: lot.plan, warp: warp.inverse(), footprint, is_finer: index < rank });
    }
    let files = whole.plan.foreign.iter().map(|it| it.plan.slots.len()).sum();
    assumptions.push(Assumption::Resampled { files, onto: whole.first().source.path.clone() });
    assumptions.extend(has_gaps(&whole).then_some(Assumption::Gaps));
    Ok(whole)
}

/// Among equals, the one with the most samples comes first.
fn finest_first(lots: Vec<Lot>) -> Result<Vec<Lot>, Error> {
    let cells = lots.iter().map(|lot| lot.coarseness(&lots[0])).collect::<Result<Vec<_>, _>>()?;
    let finest = cells.iter().copied().fold(f64::INFINITY, f64::min);
    let mut ranked: Vec<_> = cells.into_iter().map(|cell| cell.max(finest * EQUALLY_FINE)).zip(lots).collect();
    ranked
        .sort_by(|(a, one), (b, other)| a.total_cmp(b).then(other.lattice.samples().total_cmp(&one.lattice.samples())));
    Ok(ranked.into_iter().map(|(_, lot)| lot).collect())
}

/// Which of the lots gives its lattice to the whole, and the ground that they all cover on it.
fn choose_lattice(lots: &[Lot]) -> Result<(usize, Bounds), Error> {
    let samples: f64 = lots.iter().map(|lot| lot.lattice.samples()).sum();
    let mut rank = 0;
    loop {
        let footprints = lots.iter().map(|lot| lot.footprint_on(&lots[rank])).collect::<Result<Vec<_>, _>>()?;
        let extent = footprints.iter().copied().fold(footprints[rank], Bounds::union);
        if extent.area() / MAX_SPARSENESS as f64 > footprints.iter().map(|it| it.area()).sum() {
            let distance = |index: usize| footprints[index].middle().distance(footprints[rank].middle());
            let furthest = (0..lots.len()).max_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
            return Err(lots[furthest].far_from(&lots[rank]));
        }
        if extent.area() <= (samples * MAX_GROWTH).max(FEW_SAMPLES) || rank + 1 == lots.len() {
            return Ok((rank, extent));
        }
        rank += 1;
    }
}

/// Adds the samples of a lot's lattice that lie within `extent`.
fn widen(lot: &mut Lot, extent: Bounds) -> Result<(), Error> {
    let (first, last) = ((extent.min + INSET).ceil(), (extent.max - INSET).floor());
    let size = checked_banded_size((last - first + 1.0).as_u64vec2().into());
    let size = size.map_err(|problem| problem.in_file(&lot.first().source.path))?;
    for slot in &mut lot.plan.slots {
        slot.at = [0, 1].map(|axis| slot.at[axis] + (-first[axis]) as u64);
    }
    lot.lattice.placement.origin = lot.lattice.placement.locate(first.into());
    (lot.plan.size, lot.lattice.size) = (size, size);
    Ok(())
}

/// As far as a scatter of samples shows.
fn has_gaps(Lot { plan, lattice }: &Lot) -> bool {
    let covers = |plan: &Plan, at: DVec2| {
        let within =
            |slot: &Slot, axis: usize| (slot.at[axis] as f64 - 0.51..slot.end(axis) as f64 - 0.49).contains(&at[axis]);
        plan.slots.iter().any(|slot| within(slot, 0) && within(slot, 1))
    };
    lattice.bounds().grown(DVec2::splat(-0.5)).probes().map(DVec2::round).any(|sample| {
        let elsewhere = plan.foreign.iter().filter_map(|it| Some((&it.plan, it.warp.at(sample)?)));
        !iter::once((plan, sample)).chain(elsewhere).any(|(plan, at)| covers(plan, at))
    })
}
