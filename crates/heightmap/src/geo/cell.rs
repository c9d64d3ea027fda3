//! How large a grid's cells are on the ground.

use glam::DVec2;

use super::proj::Projection;
use super::{EARTH_RADIUS, Lattice, Units, mercator_latitude};
use crate::Assumption;

const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;
/// National grids are made to be measured on, and a 30 m cell on one stays 30 m. They keep areas this true...
const AREA_TOLERANCE: f64 = 0.01;
/// ...and lengths this true, even those that keep areas by trading one side against the other.
const SIDE_TOLERANCE: f64 = 0.02;
/// The degrees from square past which the ground looks askew.
const NOTABLE_SHEAR: f64 = 5.0;

impl Lattice {
    /// The metres between columns and between rows, at its middle.
    pub fn ground_cell(&self, assumptions: &mut Vec<Assumption>) -> [f64; 2] {
        let (crs, nominal) = (&self.placement.crs, self.nominal_cell());
        let Some(projection) = Projection::of(crs) else {
            assumptions.extend(Projection::is_named_by(crs).then_some(Assumption::TrueToScale));
            return nominal.into();
        };
        let Some([across, down]) = projection.ground_axes(self.middle().into()) else { return nominal.into() };
        let shear = (across.angle_between(down).to_degrees() - 90.0).abs();
        assumptions.extend((shear > NOTABLE_SHEAR).then_some(Assumption::Sheared(shear)));

        let measured = DVec2::new(across.length(), down.length()) * DVec2::from(self.placement.step).abs();
        let scale = measured / nominal;
        let is_true =
            (scale.element_product() - 1.0).abs() < AREA_TOLERANCE && scale.abs_diff_eq(DVec2::ONE, SIDE_TOLERANCE);
        if is_true { nominal.into() } else { measured.into() }
    }

    /// What its units come to, if it is on the Earth and any projection but Mercator is true to scale.
    fn nominal_cell(&self) -> DVec2 {
        let [_, middle] = self.middle();
        let metres_per_unit = match self.placement.crs.units {
            Some(Units::Degrees) => metres_per_radian(middle.to_radians()).map(f64::to_radians),
            Some(Units::Mercator) => {
                let latitude = mercator_latitude(middle);
                let [east, north] = metres_per_radian(latitude);
                [east / EARTH_RADIUS, north * latitude.cos() / EARTH_RADIUS]
            }
            Some(Units::Length(metres)) => [metres; 2],
            None => [1.0; 2],
        };
        DVec2::from(self.placement.step).abs() * DVec2::from(metres_per_unit)
    }
}

/// The length on WGS 84 of a radian of longitude, and of latitude.
fn metres_per_radian(latitude: f64) -> [f64; 2] {
    let squash = 1.0 - ECCENTRICITY_SQUARED * latitude.sin().powi(2);
    let normal_radius = EARTH_RADIUS / squash.sqrt();
    [normal_radius * latitude.cos(), normal_radius * (1.0 - ECCENTRICITY_SQUARED) / squash]
}
