//! Carries coordinates from one system to another.

use glam::DVec2;

use super::{Projection, convert};
use crate::Assumption;
use crate::geo::{Crs, Lattice, Units};

/// Systems that put a grid within this many cells of each other are one system, differently spelt.
const SAME_PLACE: f64 = 0.01;

#[derive(Clone)]
pub(crate) struct Reprojection {
    from: Projection,
    to: Projection,
}

impl Reprojection {
    /// From the system of a `grid` to another: `None` if its coordinates stay as they are, or why there is no way.
    pub fn between(grid: &Lattice, to: &Crs, assumptions: &mut Vec<Assumption>) -> Result<Option<Self>, String> {
        let from = &grid.placement.crs;
        if pass_for_one(from, to) {
            return Ok(None);
        }
        let (Some(source), Some(target)) = (Projection::of(from), Projection::of(to)) else {
            if !may_be_one(from, to) {
                return Err(format!("no way is known from {from} to {to}; reproject one with gdalwarp"));
            }
            Assumption::SameSystem([from.to_string(), to.to_string()]).add_to(assumptions);
            return Ok(None);
        };
        source.datum.compare(&target.datum)?.into_iter().for_each(|guess| guess.add_to(assumptions));
        let reprojection = Self { from: source, to: target };
        if !reprojection.moves(grid) {
            return Ok(None);
        }
        if reprojection.from.is_ambiguous() || reprojection.to.is_ambiguous() {
            Assumption::SphericalEquirectangular.add_to(assumptions);
        }
        Ok(Some(reprojection))
    }

    /// From a GPS's longitudes and latitudes, if there is a way.
    pub fn from_gps(to: &Crs) -> Option<Self> {
        let (from, to) = (Projection::of(&Crs::WGS_84)?, Projection::of(to)?);
        from.datum.compare(&to.datum).is_ok().then_some(Self { from, to })
    }

    pub fn inverse(self) -> Self {
        Self { from: self.to, to: self.from }
    }

    /// `None` for coordinates that either system has no place for.
    pub fn apply(&self, coordinates: DVec2) -> Option<DVec2> {
        let there = convert(&self.from.plane, &self.to.plane, (coordinates * self.from.unit).extend(0.0))?;
        Some(there.truncate() / self.to.unit)
    }

    fn moves(&self, grid: &Lattice) -> bool {
        let bounds = grid.bounds();
        let stays = |sample: DVec2| {
            let there = self.apply(grid.placement.locate(sample.into()).into());
            there.is_some_and(|there| sample.distance(grid.placement.find(there.into()).into()) < SAME_PLACE)
        };
        ![bounds.min, bounds.max, bounds.min.with_x(bounds.max.x)].into_iter().all(stays)
    }
}

/// A file that declares no system takes the other's, unless only one of them is in degrees.
fn pass_for_one(a: &Crs, b: &Crs) -> bool {
    let in_degrees = |crs: &Crs| crs.units.map(|units| units == Units::Degrees);
    if a.is_declared() && b.is_declared() {
        a == b || a.epsg.is_some() && (a.epsg, a.units) == (b.epsg, b.units)
    } else {
        in_degrees(a).zip(in_degrees(b)).is_none_or(|(a, b)| a == b)
    }
}

/// Whether nothing that is known of them tells them apart.
fn may_be_one(a: &Crs, b: &Crs) -> bool {
    let same_units = match (a.units, b.units) {
        (Some(Units::Length(a)), Some(Units::Length(b))) => (a / b - 1.0).abs() < 1e-7,
        (a, b) => a == b,
    };
    same_units && (a.epsg.is_none() || b.epsg.is_none())
}
