//! Follows the pointer over the ground, between the places where the window has seen it.

use escarp::glam::{DVec2, DVec3};
use escarp::{Miss, Queries, View};

use crate::window::canvas::ray_through;

/// Pixels between rays.
const STEP: f64 = 3.0;
/// Neighbouring rays have crossed a skyline if they land this share of their length apart.
const LEAP: f64 = 0.25;

/// Where a brush goes next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    To(DVec3),
    Lift,
}

#[derive(Clone, Copy)]
pub struct Aim {
    pub pixel: DVec2,
    /// The last ground that it was over.
    pub point: Option<DVec3>,
    /// Whether it carries on over holes, at the height where it last met the ground.
    pub crosses_holes: bool,
}

impl Aim {
    /// The moves that take it to `pixel`, along a line that is straight on the screen.
    pub fn sweep(&mut self, ground: &Queries, view: &View, pixel: DVec2) -> Vec<Move> {
        let (from, count) = (self.pixel, (self.pixel.distance(pixel) / STEP).ceil().max(1.0));
        let mut moves = Vec::new();
        for pixel in (1..=count as u32).map(|step| from.lerp(pixel, f64::from(step) / count)) {
            let (before, point) = (self.point, self.ground_at(ground, view, pixel));
            let is_joined =
                before.zip(point).is_some_and(|(from, to)| from.distance(to) < LEAP * to.distance(view.eye));
            moves.extend((!is_joined).then_some(Move::Lift).into_iter().chain(point.map(Move::To)));
            self.point = point.or(before);
        }
        self.pixel = pixel;
        moves
    }

    pub fn ground_at(&self, ground: &Queries, view: &View, pixel: DVec2) -> Option<DVec3> {
        let direction = ray_through(view, pixel);
        let hit = ground_under(ground, view, pixel);
        let level = self.point.filter(|_| self.crosses_holes).map(|last| (last.y - view.eye.y) / direction.y);
        let over_hole = level.filter(|&along| along > 0.0).map(|along| view.eye + direction * along);
        let over_hole = over_hole.filter(|at| ground.height_at(at.x, at.z) == Err(Miss::Hole));
        hit.into_iter().chain(over_hole).min_by(|a, b| a.distance(view.eye).total_cmp(&b.distance(view.eye)))
    }
}

pub fn ground_under(ground: &Queries, view: &View, pixel: DVec2) -> Option<DVec3> {
    Some(ground.cast_ray(view.eye, ray_through(view, pixel), f64::INFINITY).ok()??.point)
}

#[test]
fn a_sweep_is_unbroken_until_it_crosses_a_skyline() {
    use escarp::heightmap::Heightmap;
    // Level, but for a ridge that is 60 m high at z = 500.
    let heights = (0..101 * 101).map(|index| if index / 101 == 50 { 60.0 } else { 0.0 }).collect();
    let map = Heightmap { width: 101, height: 101, cell: [10.0; 2], heights };
    let terrain = escarp::Terrain::new(map, &Default::default()).unwrap();
    let view = View::look_at(DVec3::new(500.0, 100.0, 700.0), DVec3::new(500.0, 0.0, 500.0), 1.0, [800, 600].into());
    let sweep = |from: [f64; 2], to: [f64; 2]| {
        let mut aim = Aim { pixel: from.into(), point: None, crosses_holes: false };
        aim.sweep(&terrain.queries(), view.as_ref().unwrap(), to.into())
    };
    let lifts = |moves: Vec<Move>| moves.into_iter().skip(1).filter(|&it| it == Move::Lift).count();
    assert_eq!([sweep([0.0, 550.0], [800.0, 400.0]), sweep([400.0, 550.0], [400.0, 125.0])].map(lifts), [0, 1]);
}
