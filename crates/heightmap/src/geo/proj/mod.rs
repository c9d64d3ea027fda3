//! Projections and datums, through `proj4rs`. Whatever form a file gives its system in, it becomes a PROJ string.

mod datum;
mod keys;
mod reprojection;
mod terms;
mod wkt;

use datum::Datum;
use glam::{DVec2, DVec3};
use proj4rs::Proj;
use proj4rs::adaptors::transform_xyz;
pub(crate) use reprojection::Reprojection;
use terms::Terms;

use super::{Crs, Definition, Units};

/// The share of the planet's radius over which a projection's scale is measured.
const YARDSTICK: f64 = 1e-5;

/// A coordinate system that is known well enough to say where on its planet each point lies.
#[derive(Clone)]
pub(super) struct Projection {
    plane: Proj,
    /// Metres from the planet's centre, on the same datum.
    space: Proj,
    /// The radians or metres in one of the map's units.
    unit: f64,
    datum: Datum,
}

impl Projection {
    pub fn of(crs: &Crs) -> Option<Self> {
        let mut terms = Terms::of(crs)?;
        let datum = Datum::settle(&mut terms)?;
        let unit = match crs.units? {
            Units::Degrees => radians_per_unit(crs).unwrap_or(1f64.to_radians()),
            Units::Mercator => 1.0,
            Units::Length(metres) => metres,
        };
        // A file's own unit stands above that of its code.
        terms.remove(&["units", "to_meter", "vunits"]);
        let plane = terms.parse()?;
        terms.remove(&["axis"]);
        let space = terms.with("proj", "geocent").parse()?;
        let is_sound = !plane.is_geocent() && plane.is_latlong() == (crs.units == Some(Units::Degrees));
        is_sound.then_some(Self { plane, space, unit, datum })
    }

    /// Whether `crs` claims to be a projection, known or not, as a site's local grid does not.
    pub fn is_named_by(crs: &Crs) -> bool {
        let in_keys = matches!(&crs.definition, Some(Definition::GeoKeys(keys)) if keys::name_a_projection(keys));
        crs.epsg.is_some() || in_keys || crs.wkt().is_some_and(wkt::names_a_projection)
    }

    /// The metres through space that one unit along each of the map's axes comes to, at some coordinates.
    pub fn ground_axes(&self, at: DVec2) -> Option<[DVec3; 2]> {
        let reach = YARDSTICK * if self.plane.is_latlong() { 1.0 } else { self.datum.radius } / self.unit;
        let axis =
            |way: DVec2| Some((self.in_space(at + way * reach)? - self.in_space(at - way * reach)?) / (2.0 * reach));
        // Far outside its zone, a projection gives places that it would not give back.
        let back = convert(&self.space, &self.plane, self.in_space(at)?)?.truncate() / self.unit;
        (self.plane.is_latlong() || back.distance(at) < 10.0 * reach).then_some([axis(DVec2::X)?, axis(DVec2::Y)?])
    }

    /// In degrees, to a hundredth.
    pub fn latitude_on_earth(&self, at: DVec2) -> Option<f32> {
        let point = self.in_space(at).filter(|_| self.datum.is_on_planet_of(super::EARTH_RADIUS))?;
        let (equatorial, polar) = self.space.ellipse_parameters();
        // The ellipsoid's normal is steeper than the line from its centre.
        let latitude = (point.z * (equatorial / polar).powi(2)).atan2(point.truncate().length());
        Some((latitude.to_degrees() * 100.0).round() as f32 / 100.0)
    }

    /// Whether it is equirectangular on an ellipsoid, which some programs take for a sphere and others do not.
    fn is_ambiguous(&self) -> bool {
        let (equatorial, polar) = self.space.ellipse_parameters();
        self.plane.projname() == "eqc" && equatorial != polar
    }

    fn in_space(&self, at: DVec2) -> Option<DVec3> {
        convert(&self.plane, &self.space, (at * self.unit).extend(0.0))
    }
}

/// Old French maps count in grads.
fn radians_per_unit(crs: &Crs) -> Option<f64> {
    let in_grads = match crs.definition.as_ref()? {
        Definition::GeoKeys(keys) => keys::count_in_grads(keys),
        Definition::Wkt(text) => wkt::counts_in_grads(text),
    };
    in_grads.then_some(std::f64::consts::PI / 200.0)
}

fn convert(from: &Proj, to: &Proj, point: DVec3) -> Option<DVec3> {
    let point = Some(point).filter(|it| it.is_finite())?;
    transform_xyz(from, to, point.x, point.y, point.z).ok().map(DVec3::from).filter(|it| it.is_finite())
}
