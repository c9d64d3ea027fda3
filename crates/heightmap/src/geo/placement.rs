//! The link from a grid's columns and rows to map coordinates.

use super::crs::{Crs, Units};
use crate::{Assumption, Problem};

/// A grid whose rows run east and west.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Placement {
    /// The coordinates of the centre of the first sample.
    pub origin: [f64; 2],
    /// The change in coordinates per column, and per row. North up is positive, then negative.
    pub step: [f64; 2],
    pub crs: Crs,
}

impl Placement {
    /// Cells at least this large are never taken for degrees unless the file says so.
    pub const MAX_UNDECLARED_DEGREES: f64 = 0.1;

    pub fn new(origin: [f64; 2], step: [f64; 2], crs: Crs) -> Result<Self, Problem> {
        if !origin.iter().all(|it| it.is_finite()) || !step.iter().all(|it| it.is_normal()) {
            let ([x, y], [dx, dy]) = (origin, step.map(f64::abs));
            return Err(Problem::Broken(format!("cells of {dx:?} by {dy:?} at {x:?}, {y:?} cannot be placed")));
        }
        Ok(Self { origin, step, crs })
    }

    /// From the change in coordinates along a row, and down a column.
    pub fn from_axes(origin: [f64; 2], along: [f64; 2], down: [f64; 2]) -> Result<Self, Problem> {
        // Rounding leaves traces of rotation that come to less than a cell over any real raster.
        if along[1].abs() > along[0].abs() * 1e-6 || down[0].abs() > down[1].abs() * 1e-6 {
            return Err(Problem::Rotated);
        }
        Self::new(origin, [along[0], down[1]], Crs::default())
    }

    /// The coordinates at a column and row.
    pub fn locate(&self, sample: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + sample[axis] * self.step[axis])
    }

    /// The column and row at some coordinates.
    pub fn find(&self, coordinates: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (coordinates[axis] - self.origin[axis]) / self.step[axis])
    }

    /// Whether the columns run westward, and whether the rows run northward.
    pub fn reversed(&self) -> [bool; 2] {
        [self.step[0] < 0.0, self.step[1] > 0.0]
    }

    /// The same ground, for a grid of `size` that has been flipped to start in the north-west.
    pub fn north_up(&self, size: [usize; 2]) -> Self {
        let first = [0, 1].map(|axis| if self.reversed()[axis] { size[axis] as f64 - 1.0 } else { 0.0 });
        Self { origin: self.locate(first), step: [self.step[0].abs(), -self.step[1].abs()], crs: self.crs.clone() }
    }

    /// Degrees or metres, for a grid that names neither, and the assumption if it could be wrong.
    pub fn guess_units(&self, size: [f64; 2]) -> (Units, Option<Assumption>) {
        let corners = [self.locate([-0.5; 2]), self.locate(size.map(|samples| samples - 0.5))];
        let at_zero = |axis: usize| corners.iter().any(|it| it[axis].abs() <= self.step[axis].abs() * 0.51);
        let on_the_globe = corners.iter().all(|[x, y]| (-181.0..=361.0).contains(x) && y.abs() <= 91.0);
        if at_zero(0) && at_zero(1) && !(on_the_globe && self.step[0] < 0.001) {
            // A grid that starts from zero is a model with no place on the Earth.
            (Units::METRES, None)
        } else if on_the_globe && self.step[0] < Self::MAX_UNDECLARED_DEGREES {
            (Units::Degrees, Some(Assumption::Degrees))
        } else {
            (Units::METRES, Some(Assumption::Metres))
        }
    }
}
