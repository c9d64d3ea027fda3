//! Looks for a ray that contradicts a bake.

use escarp_scene::{CubeSettings, CubeSight, Cubes};
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::map::{Map, between};

/// Cubes from 3 to 24 cells wide, which line up with the nodes or do not.
pub fn settings(map: &Map, rng: &mut Rng) -> CubeSettings {
    let cells = if rng.bool() { 16.0 } else { between(rng, 3.0, 24.0) };
    let side = (cells * map.cell.max_element()).max(map.extent().max_element() / 24.0);
    CubeSettings { side: Some(side), range: rng.u32(3..20), mesh_error: 0.0, stature: (rng.f64() * side / 4.0) as f32 }
}

/// Steep ridges that hide much, and are flat on top so that a bake has little to spare. The cells are 1 m.
pub fn ridges(seed: u64, size: u32) -> Map {
    let rng = &mut Rng::with_seed(seed);
    let waves = [21.0, 13.0].map(|cells| DVec2::from_angle(rng.f64() * 7.0) / cells);
    Map::from_fn(UVec2::new(size, size - 20), DVec2::ONE, |at| {
        let [long, short] = waves.map(|wave| wave.dot(at).sin());
        (60.0 * long + 25.0 * short).clamp(-50.0, 31.0) + rng.f64()
    })
}

/// The two-ridge maps and the awkward ones, by turns.
pub fn any_map(seed: u64) -> Map {
    if seed.is_multiple_of(3) { ridges(seed, 300) } else { Map::random(seed, 400) }
}

fn over(at: DVec2, height: f64) -> DVec3 {
    DVec3::new(at.x, height, at.y)
}

/// Anywhere, or else just inside a corner of a column, where a bake has least to spare.
fn place(map: &Map, side: f64, rng: &mut Rng) -> DVec2 {
    let at = map.random_point(rng);
    let corner = (at / side).round() * side + (DVec2::new(rng.f64(), rng.f64()) - 0.5) * side * 1e-3;
    if rng.bool() && map.contains(corner) { corner } else { at }
}

/// In the open air near the ground, and often just under the top of its cube.
pub fn eye(map: &Map, cubes: &Cubes, rng: &mut Rng) -> DVec3 {
    let side = cubes.side();
    let at = std::iter::repeat_with(|| place(map, side, rng)).find(|&at| map.height(at).is_finite()).unwrap();
    let height = map.height(at) + side * between(rng, 0.1, 1.2).powi(2);
    over(at, if rng.bool() { height } else { height.max(((height / side).ceil() - 1e-6) * side) })
}

/// How many claims were put to the test.
#[derive(Debug, Default)]
pub struct Claims {
    pub hidden: u32,
    pub too_far: u32,
}

impl Claims {
    /// Casts rays at the highest points that `sight` calls hidden, and at the tallest things beyond its farthest
    /// distance. `map` must stop them all.
    pub fn check(&mut self, map: &Map, (cubes, stature): (&Cubes, f32), sight: &CubeSight, eye: DVec3, rng: &mut Rng) {
        let (side, is_stopped) = (cubes.side(), |point: DVec3| map.cast(eye, point - eye) <= 1.0);
        for _ in 0..150 {
            let at = place(map, side, rng);
            let ground = map.height(at);
            let tops = (0..20).map(|up| over(at, ((ground / side).floor() + f64::from(up) + 1.0 - 1e-6) * side));
            if let Some(point) = tops.rev().find(|&point| point.y > ground && !sight.sees_box(point, point)) {
                assert!(is_stopped(point), "{eye} sees {point} on a map of {}, by {cubes:?}", map.size);
                self.hidden += 1;
            }
            let head = over(at, ground + f64::from(stature).max(1e-6));
            if head.distance(eye) > sight.farthest() {
                assert!(is_stopped(head), "{eye} sees {head}, past {} m, by {cubes:?}", sight.farthest());
                self.too_far += 1;
            }
        }
    }
}

/// Whether an object of 1 m that stands at `at` may be seen.
pub fn sees_standing(sight: &CubeSight, map: &Map, at: DVec3) -> bool {
    sight.sees_sphere(over(at.xz(), map.height(at.xz())), 1.0)
}

/// A plain with a wall 100 m high from x = 96 to 128, and another that closes off a yard in the north-west corner.
pub fn walled() -> Map {
    let is_wall = |at: DVec2| (96.0..=128.0).contains(&at.x) || (at.x < 96.0 && (96.0..=128.0).contains(&at.y));
    Map::from_fn(UVec2::splat(385), DVec2::ONE, |at| if is_wall(at) { 100.0 } else { 1.0 })
}

/// In the yard of [`walled`].
pub const ENCLOSED: DVec3 = DVec3::new(40.0, 3.0, 40.0);

/// For [`walled`].
pub fn small_cubes() -> CubeSettings {
    CubeSettings { side: Some(16.0), range: 16, stature: 2.0, ..CubeSettings::default() }
}
