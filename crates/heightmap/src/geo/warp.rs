//! From the columns and rows of one grid to those of another.
//!
//! A row is projected at a few points and interpolated between them, halving each piece until it is straight.

use glam::{DMat2, DVec2};

use super::{Bounds, Lattice, Reprojection, Units};

/// The most samples that are taken to lie on one straight line.
const LONGEST_PIECE: usize = 128;
/// How far, in samples, the middle of a piece may be from its line.
const TOLERANCE: f64 = 0.005;

#[derive(Clone)]
pub(crate) struct Warp {
    pub from: Lattice,
    pub to: Lattice,
    /// `None` if they have one coordinate system.
    pub reprojection: Option<Reprojection>,
}

impl Warp {
    pub fn inverse(&self) -> Self {
        let reprojection = self.reprojection.clone().map(Reprojection::inverse);
        Self { from: self.to.clone(), to: self.from.clone(), reprojection }
    }

    /// Where a column and row lie on the other grid, or on its plane beyond its edges.
    pub fn at(&self, sample: DVec2) -> Option<DVec2> {
        let coordinates = DVec2::from(self.from.placement.locate(sample.into()));
        let mut there = self.reprojection.as_ref().map_or(Some(coordinates), |it| it.apply(coordinates))?;
        if self.to.placement.crs.units == Some(Units::Degrees) {
            // Longitudes may count from −180° or from 0°, and run on past either end.
            there.x -= ((there.x - self.to.middle()[0]) / 360.0).round() * 360.0;
        }
        Some(DVec2::from(self.to.placement.find(there.into()))).filter(|it| it.is_finite())
    }

    /// Whether a column and row lie within the other grid.
    pub fn lands(&self, sample: DVec2) -> bool {
        self.at(sample).is_some_and(|there| self.to.bounds().contains(there))
    }

    /// How far one column on, and one row on, move on the other grid.
    pub fn steps_at(&self, sample: DVec2) -> Option<DMat2> {
        let step = |axis: DVec2| Some((self.at(sample + axis / 16.0)? - self.at(sample)?) * 16.0);
        Some(DMat2::from_cols(step(DVec2::X)?, step(DVec2::Y)?))
    }

    /// The rectangle on the other grid that holds some `bounds` of this one.
    pub fn cover(&self, bounds: Bounds) -> Option<Bounds> {
        Bounds::around(bounds.probes().filter_map(|probe| self.at(probe)))
    }

    /// Fills `out` with [`at`](Self::at) for the samples of a row from `first` on. Those with no place are NaN.
    pub fn along_row(&self, first: DVec2, out: &mut [DVec2]) {
        let exact = |column: usize| self.at(first + DVec2::X * column as f64).unwrap_or(DVec2::NAN);
        for (start, piece) in (0..).step_by(LONGEST_PIECE).zip(out.chunks_mut(LONGEST_PIECE)) {
            (piece[0], piece[piece.len() - 1]) = (exact(start), exact(start + piece.len() - 1));
            fill_between(piece, start, &exact);
        }
    }
}

/// Fills a `piece` that begins at the column `start`, and has both its ends already.
fn fill_between(piece: &mut [DVec2], start: usize, exact: &impl Fn(usize) -> DVec2) {
    let (last, middle) = (piece.len() - 1, piece.len() / 2);
    if last < 2 {
        return;
    }
    let (first, step) = (piece[0], (piece[last] - piece[0]) / last as f64);
    piece[middle] = exact(start + middle);
    if piece[middle].distance(first + step * middle as f64) < TOLERANCE {
        (1..last).for_each(|column| piece[column] = first + step * column as f64);
    } else {
        fill_between(&mut piece[..=middle], start, exact);
        fill_between(&mut piece[middle..], start + middle, exact);
    }
}
