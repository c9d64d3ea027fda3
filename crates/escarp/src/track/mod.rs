//! A GPS track, laid on a map.

mod chase;
mod gpx;
#[cfg(feature = "render")]
mod line;

use std::path::Path;

use escarp_material::Strip;
use glam::{DVec2, Vec3Swizzles};

use crate::error::read_text;
use crate::{Error, Terrain};

/// A track with less than this many metres on the map goes nowhere.
const SHORTEST: f64 = 1.0;
/// Its corridor is this many metres wide for each square root of a metre of its length, since the camera that follows a
/// longer one is farther off: 16 m for 10 km.
const CORRIDOR_WIDTH: f64 = 0.16;
/// About the most points in a corridor.
const CORRIDOR_POINTS: f64 = 4000.0;

/// Where a GPS track or route runs over a terrain.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    stretches: Vec<Vec<DVec2>>,
    points_off_the_map: usize,
}

impl Track {
    /// Reads the tracks of a GPX file or, if it has none, its routes. Their heights and times are not used.
    ///
    /// It fails unless `terrain` has coordinates on the Earth, and some of the track is on it.
    pub fn open(path: impl AsRef<Path>, terrain: &Terrain) -> Result<Self, Error> {
        let path = path.as_ref();
        let at = |line, mistake| Error::File { path: path.into(), line, mistake };
        let segments = gpx::parse(&read_text(path)?).map_err(|mistake| at(mistake.line, mistake.what))?;
        Self::lay(&segments, terrain).map_err(|mistake| at(None, mistake))
    }

    /// From longitudes and latitudes.
    fn lay(segments: &[Vec<DVec2>], terrain: &Terrain) -> Result<Self, String> {
        let georeference = terrain.georeference().ok_or(
            "the map has no coordinates to lay a track by; use one that has, such as a GeoTIFF or an HGT tile",
        )?;
        let to_world = georeference.gps_to_world().ok_or_else(|| {
            format!("no way is known from latitudes and longitudes to the map's coordinates, {}", georeference.system())
        })?;
        let (corner, extent) = (terrain.position().xz(), terrain.extent());
        let on_map = |point: &DVec2| {
            let at = DVec2::from(to_world(point.to_array())?);
            (at.cmpge(DVec2::ZERO) & at.cmple(extent)).all().then_some(corner + at)
        };
        let mut track = Self { stretches: Vec::new(), points_off_the_map: 0 };
        for segment in segments {
            let placed: Vec<_> = segment.iter().map(on_map).collect();
            track.points_off_the_map += placed.iter().filter(|point| point.is_none()).count();
            let stretches = placed.split(Option::is_none).filter(|stretch| stretch.len() > 1);
            track.stretches.extend(stretches.map(|stretch| stretch.iter().flatten().copied().collect()));
        }
        match (track.length() < SHORTEST, track.points_off_the_map > 0) {
            (false, _) => Ok(track),
            (true, false) => Err("the track stays in one place".into()),
            (true, true) => Err(format!(
                "the track is off the map: it starts at latitude {:.5}, longitude {:.5}, and the map's middle is at {}",
                segments[0][0].y,
                segments[0][0].x,
                georeference.describe((extent / 2.0).into())
            )),
        }
    }

    /// Each unbroken part that is on the map, in order, as `(x, z)` in the game's space.
    pub fn stretches(&self) -> &[Vec<DVec2>] {
        &self.stretches
    }

    /// The metres of those, as seen from above.
    pub fn length(&self) -> f64 {
        self.stretches.iter().flat_map(|stretch| stretch.windows(2)).map(|pair| pair[0].distance(pair[1])).sum()
    }

    /// What to [keep clear](crate::World::populate_clear_of) of trees, which would hide its line.
    pub fn corridor(&self, terrain: &Terrain) -> Vec<Strip> {
        let (width, corner) = (CORRIDOR_WIDTH * self.length().sqrt(), terrain.position().xz());
        let step = (width / 2.0).max(self.length() / CORRIDOR_POINTS);
        let strip = |stretch: &Vec<DVec2>| Strip { points: thinned(stretch.iter().map(|at| at - corner), step), width };
        self.stretches.iter().map(strip).collect()
    }

    /// How many of the file's points were left out.
    pub fn points_off_the_map(&self) -> usize {
        self.points_off_the_map
    }
}

/// The ends of a line, and those of its other `points` that are a `step` from the last.
fn thinned(points: impl Iterator<Item = DVec2>, step: f64) -> Vec<DVec2> {
    let mut points = Vec::from_iter(points);
    let end = points.pop();
    points.dedup_by(|next, kept| next.distance(*kept) < step);
    points.extend(end);
    points
}
