//! A camera path that shows off any terrain.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::{CameraPath, Error, Pose, Terrain, World};

const SECONDS_A_STOP: f64 = 10.0;
/// Once round the summit, from the south so that the afternoon sun comes from the side. For each stop: its
/// distance from the summit and its height over the ground nearby, both as shares of the tour's size.
const STOPS: [(f64, f64); 8] = [
    (0.30, 0.022),
    (0.22, 0.008),
    (0.14, 0.006),
    (0.13, 0.02),
    (0.24, 0.07),
    (0.36, 0.16),
    (0.36, 0.09),
    (0.32, 0.035),
];
/// On larger maps the tour keeps to this many metres around the summit, so as not to rush.
const LARGEST: f64 = 30_000.0;

impl World {
    /// The camera path that it names, or else a [tour](CameraPath::tour) of `terrain`.
    pub fn tour(&self, terrain: &Terrain) -> Result<CameraPath, Error> {
        self.tour.as_ref().map_or_else(|| Ok(CameraPath::tour(terrain)), |path| CameraPath::read(&self.mounts()?, path))
    }
}

impl CameraPath {
    /// A loop around the terrain's most central summit, from close to the ground to high above it. The last pose
    /// is the first again, so it does not ease. It waits for the ground under each stop to load, except in a browser.
    pub fn tour(terrain: &Terrain) -> Self {
        let (survey, extent, [low, _]) = (terrain.survey(), terrain.extent(), terrain.height_range());
        // The ground may be a small part of a map that is mostly holes.
        let positions = || survey.iter().map(|&(at, _)| at);
        let corner = positions().reduce(DVec2::min).unwrap_or(DVec2::ZERO);
        let far_corner = positions().reduce(DVec2::max).unwrap_or(extent);
        let extent = (far_corner - corner).max(extent / 256.0);
        let prominence = |&(at, height): &(DVec2, f32)| {
            f64::from(height - low + 1e-3) * (1.0 - ((at - corner) / extent - 0.5).length_squared() * 3.0)
        };
        let best = survey.iter().max_by(|a, b| prominence(a).total_cmp(&prominence(b)));
        let (centre, peak) = best.copied().unwrap_or((extent / 2.0, low));
        let summit = DVec3::new(centre.x, peak.into(), centre.y);
        let size = extent.element_product().sqrt().min(LARGEST).max(f64::from(peak - low) * 3.0);

        let place = |index: usize| {
            let (distance, clearance) = STOPS[index % STOPS.len()];
            let bearing = 1.25 + std::f64::consts::TAU * (index % STOPS.len()) as f64 / STOPS.len() as f64;
            let wanted = centre + DVec2::from_angle(bearing) * distance * size;
            // Low stops keep clear of the mist at the map's edge, unless that would put them on the summit.
            let inland = wanted.clamp(corner + extent * 0.14, corner + extent * 0.86);
            if clearance < 0.05 && inland.distance(centre) > 0.08 * size { inland } else { wanted }
        };
        let holds: Vec<_> =
            (0..STOPS.len()).map(place).map(|at| terrain.keep_loaded([at.x, 0.0, at.y].into(), 0.0)).collect();
        // Ground that will not load is stood in for, and has been reported.
        holds.iter().filter(|_| !cfg!(target_family = "wasm")).for_each(|hold| drop(hold.wait()));

        let stop = |index: usize| {
            let (at, (_, clearance)) = (place(index), STOPS[index % STOPS.len()]);
            let nearest = positions().map(|other| other.distance(at)).fold(f64::INFINITY, f64::min);
            let nearby = survey.iter().filter(|(other, _)| other.distance(at) < nearest + 0.025 * size);
            let ground = nearby.map(|&(_, height)| f64::from(height)).fold(terrain.floor_at(at), f64::max);
            let eye = DVec3::new(at.x, ground + (clearance * size).max(2.0), at.y);
            // A little ahead of the summit and under it, so that it sits high and to one side.
            let ahead = (at - centre).perp() * 0.25;
            let drop = 0.16 * eye.xz().distance(centre);
            let target = DVec3::new(summit.x + ahead.x, summit.y - drop, summit.z + ahead.y);
            Pose { time: Some(index as f64 * SECONDS_A_STOP), ..Pose::new(eye, target) }
        };
        Self { ease: false, ..Self::new((0..=STOPS.len()).map(stop).collect()) }
    }
}
