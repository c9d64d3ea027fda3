//! Where a grid lies on the Earth, or on another planet.

#[cfg(feature = "import")]
mod cell;
mod crs;
#[cfg(feature = "import")]
mod lattice;
mod placement;
#[cfg(feature = "import")]
mod proj;
mod stored;
#[cfg(feature = "import")]
mod warp;
mod wkt;

pub(crate) use crs::{Crs, Definition, GeoKeys, Units, unit_by_name};
pub(crate) use placement::Placement;
use serde::{Deserialize, Serialize};
pub(crate) use wkt::Node;
#[cfg(feature = "import")]
pub(crate) use {lattice::Bounds, lattice::Lattice, proj::Reprojection, warp::Warp};

use crate::limits::CELLS;
use crate::{Assumption, Problem};

/// The equatorial radius of WGS 84, which is also the radius of Web Mercator's sphere.
pub(crate) const EARTH_RADIUS: f64 = 6_378_137.0;

/// Ties world space to a map's own coordinates: easting and northing, or longitude and latitude.
///
/// It serialises whole, and is checked as it is read back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "stored::Stored", try_from = "stored::Stored")]
pub struct Georeference {
    /// North up, with its units known.
    placement: Placement,
    cell: [f64; 2],
    /// The cell size was given by the user, and does not follow from the coordinates.
    resized: bool,
    /// Kept, since only the `import` feature can work it out.
    latitude: Option<f32>,
}

impl Georeference {
    /// Places a north-up grid of `size` samples. Its cell size is the true one at its middle, unless given.
    #[cfg(feature = "import")]
    pub(crate) fn new(
        mut placement: Placement,
        size: [u32; 2],
        given_cell: Option<[f64; 2]>,
        assumptions: &mut Vec<Assumption>,
    ) -> Result<Self, Problem> {
        let mut guesses = Vec::new();
        if placement.crs.units.is_none() {
            let (units, assumption) = placement.guess_units(size.map(f64::from));
            placement.crs.units = Some(units);
            guesses.extend(assumption);
        }
        let lattice = Lattice { placement, size: size.map(|side| side as usize) };
        let (own_cell, [east, middle]) = (lattice.ground_cell(&mut guesses), lattice.middle());
        let placement = lattice.placement;
        assumptions.extend(guesses.into_iter().filter(|_| given_cell.is_none()));
        let cell = given_cell.unwrap_or(own_cell);
        let off_the_globe = placement.crs.units == Some(Units::Degrees) && middle.abs() >= 90.0;
        if given_cell.is_none() && (off_the_globe || !cell.iter().all(|side| CELLS.contains(side))) {
            let why = format!("its coordinates make no sense in {}; give --cell-size", placement.crs);
            return Err(Problem::Ambiguous(why));
        }
        let latitude = proj::Projection::of(&placement.crs).and_then(|it| it.latitude_on_earth([east, middle].into()));
        Ok(Self { placement, cell, resized: cell != own_cell, latitude })
    }

    /// The map coordinates, east first, at world `[x, z]`.
    pub fn to_map(&self, [x, z]: [f64; 2]) -> [f64; 2] {
        self.placement.locate([x / self.cell[0], z / self.cell[1]])
    }

    /// The world `[x, z]` at map coordinates, east first.
    pub fn to_world(&self, coordinates: [f64; 2]) -> [f64; 2] {
        let [column, row] = self.placement.find(coordinates);
        [column * self.cell[0], row * self.cell[1]]
    }

    /// What gives the world `[x, z]` of a longitude and latitude on WGS 84, unless the map's projection has no place for
    /// them. `None` if its coordinate system is unknown, or is another planet's.
    #[cfg(feature = "import")]
    pub fn gps_to_world(&self) -> Option<impl Fn([f64; 2]) -> Option<[f64; 2]>> {
        let is_in_degrees = self.crs().units == Some(Units::Degrees);
        let is_taken_for_gps = is_in_degrees && !self.crs().is_declared();
        let reprojection = if is_taken_for_gps { None } else { Some(Reprojection::from_gps(self.crs())?) };
        Some(move |degrees: [f64; 2]| {
            let mut there = reprojection.as_ref().map_or(Some(degrees.into()), |it| it.apply(degrees.into()))?;
            if is_in_degrees {
                // A map's longitudes may count from 0°, or run on past 180°.
                let west = self.placement.origin[0] - self.placement.step[0];
                there.x = west + (there.x - west).rem_euclid(360.0);
            }
            Some(self.to_world(there.into()))
        })
    }

    /// The map coordinates at world `[x, z]` for people to read, such as `42.50000°N 1.50000°E` or
    /// `400120 E 3799850 N`. Web Mercator is shown as latitude and longitude.
    pub fn describe(&self, world: [f64; 2]) -> String {
        let [east, north] = self.to_map(world);
        let [longitude, latitude] = match self.placement.crs.units {
            Some(Units::Degrees) => [east, north],
            _ if self.crs().is_web_mercator() => [east / EARTH_RADIUS, mercator_latitude(north)].map(f64::to_degrees),
            _ => return format!("{} E {} N", east.round() as i64, north.round() as i64),
        };
        let longitude = (longitude + 180.0).rem_euclid(360.0) - 180.0;
        let angle = |degrees: f64, [plus, minus]: [char; 2]| {
            format!("{:.5}°{}", degrees.abs(), if degrees < 0.0 { minus } else { plus })
        };
        format!("{} {}", angle(latitude, ['N', 'S']), angle(longitude, ['E', 'W']))
    }

    /// Degrees north of the equator at the map's middle, to a hundredth. `None` if its coordinate system is unknown, or
    /// is another planet's.
    pub fn latitude(&self) -> Option<f32> {
        self.latitude
    }

    /// The EPSG code of the coordinate system, where the file gives one.
    pub fn epsg(&self) -> Option<u16> {
        self.placement.crs.epsg
    }

    /// The coordinate system in a few words, such as `EPSG:32611 (metres)`.
    pub fn system(&self) -> String {
        self.placement.crs.to_string()
    }

    /// For the same ground, with cells that are `ratio` times as long.
    pub(crate) fn resampled(mut self, ratio: [f64; 2]) -> Self {
        let scaled = |lengths: [f64; 2]| [0, 1].map(|axis| lengths[axis] * ratio[axis]);
        (self.placement.step, self.cell) = (scaled(self.placement.step), scaled(self.cell));
        self
    }

    pub(crate) fn cell(&self) -> [f64; 2] {
        self.cell
    }

    pub(crate) fn crs(&self) -> &Crs {
        &self.placement.crs
    }

    pub(crate) fn placement(&self) -> &Placement {
        &self.placement
    }

    pub(crate) fn is_in_feet(&self) -> bool {
        self.placement.crs.units.is_some_and(Units::is_feet)
    }

    /// Whether a reader would work out this `cell` size from the coordinates alone.
    pub(crate) fn implies(&self, cell: [f64; 2]) -> bool {
        !self.resized && self.cell == cell
    }
}

fn mercator_latitude(northing: f64) -> f64 {
    (northing / EARTH_RADIUS).sinh().atan()
}
