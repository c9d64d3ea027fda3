//! Which planet a system is on, and how it sits on WGS 84.

use super::Terms;
use crate::Assumption;
use crate::geo::EARTH_RADIUS;

const EARTH_POLAR_RADIUS: f64 = 6_356_752.314;
const NO_SHIFT: &str = "0,0,0";
/// EPSG's transformation 1173: the mean for the contiguous United States.
const NAD27_SHIFT: &str = "-8,160,176";

#[derive(Clone)]
pub(super) struct Datum {
    name: String,
    /// Of the equator, in metres.
    pub radius: f64,
    polar_radius: f64,
    /// The Helmert transformation to WGS 84, or PROJ's name for one, if it is known.
    shift: Option<String>,
}

impl Datum {
    /// Reads the datum in `terms`, and leaves them with a shift that needs no grid, where there is one.
    pub fn settle(terms: &mut Terms) -> Option<Self> {
        terms.remove(&["nadgrids", "geoidgrids"]);
        if terms.get("datum") == Some("NAD27") {
            terms.remove(&["datum"]);
            terms.set("ellps", "clrk66");
            terms.set("towgs84", terms.get("towgs84").unwrap_or(NAD27_SHIFT).to_owned());
        }
        let (radius, polar_radius) = terms.clone().with("proj", "longlat").parse()?.ellipse_parameters();
        // No planet is flatter, and the projections' series hold for none that is.
        if !(radius.is_normal() && (0.5..=1.0).contains(&(polar_radius / radius))) {
            return None;
        }
        let name = terms.datum_name.clone().unwrap_or_else(|| format!("a datum with a radius of {radius:.0} m"));
        let mut datum = Self { name, radius, polar_radius, shift: None };
        let declared = terms.get("towgs84").or(terms.get("datum"));
        let is_zero =
            |shift: &str| matches!(shift, "WGS84" | "NAD83") || shift.split(',').all(|it| it.parse() == Ok(0.0));
        datum.shift = match declared {
            Some(shift) if !is_zero(shift) => Some(shift.into()),
            // A sphere only simplifies the projection: its latitudes are WGS 84's.
            _ if radius == polar_radius && datum.is_on_planet_of(EARTH_RADIUS) => {
                terms.set("nadgrids", "@null");
                Some(NO_SHIFT.into())
            }
            // Datums on the ellipsoid of satellites agree to a metre or two.
            _ if declared.is_some() || datum.has_radii(EARTH_RADIUS, EARTH_POLAR_RADIUS) => {
                terms.set("towgs84", NO_SHIFT);
                Some(NO_SHIFT.into())
            }
            _ => None,
        };
        Some(datum)
    }

    /// What has to be assumed to carry coordinates to `other`, or why they cannot be.
    pub fn compare(&self, other: &Self) -> Result<Option<Assumption>, String> {
        let names @ [one, another] = &[self.name.clone(), other.name.clone()];
        if !self.is_on_planet_of(other.radius) {
            return Err(format!(
                "they are on different planets, with radii of {:.0} and {:.0} m",
                self.radius, other.radius
            ));
        }
        match (&self.shift, &other.shift) {
            (Some(from), Some(to)) => Ok((from != to).then(|| Assumption::DatumShift(names.clone()))),
            _ if !self.is_on_planet_of(EARTH_RADIUS) => Ok(None),
            _ if self.has_radii(other.radius, other.polar_radius) => {
                Ok((one != another).then(|| Assumption::SameDatum(names.clone())))
            }
            _ => Err(format!("no shift is known between {one} and {another}; reproject one with gdalwarp")),
        }
    }

    pub fn is_on_planet_of(&self, radius: f64) -> bool {
        (self.radius / radius - 1.0).abs() < 0.01
    }

    fn has_radii(&self, equatorial: f64, polar: f64) -> bool {
        (self.radius - equatorial).abs() < 1.0 && (self.polar_radius - polar).abs() < 1.0
    }
}
