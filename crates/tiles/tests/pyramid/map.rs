//! Awkward maps, and slow but plain answers about them. The tests of the crates above this one use it too.

#![allow(dead_code, reason = "each crate's tests use a part")]

use std::sync::Arc;

use escarp_tiles::{Area, Layout, Pyramid, TileId};
use fastrand::Rng;
use glam::{DVec2, DVec3, IVec2, UVec2, Vec3Swizzles};

pub fn between(rng: &mut Rng, least: f64, most: f64) -> f64 {
    least + (most - least) * rng.f64()
}

/// Every column and row within `size`, north row first.
pub fn lattice(size: UVec2) -> impl Iterator<Item = IVec2> + Clone {
    (0..size.y as i32).flat_map(move |z| (0..size.x as i32).map(move |x| IVec2::new(x, z)))
}

/// Every tile, coarsest first.
pub fn tiles(layout: &Layout) -> impl Iterator<Item = TileId> {
    (0..=layout.top().level).rev().flat_map(|level| layout.tiles_over(level, Area::of_size(layout.size())))
}

/// With only the tiles that `areas` need.
pub fn only(whole: &Pyramid, areas: &[Area]) -> Pyramid {
    let layout = *whole.layout();
    let mut needed: Vec<_> = areas.iter().flat_map(|&area| layout.tiles_over(0, area)).collect();
    let mut pyramid = Pyramid::from_top(layout, whole.tile(layout.top()).unwrap().clone());
    while let Some(id) = needed.pop() {
        if pyramid.tile(id).is_none() {
            pyramid.insert(id, whole.tile(id).unwrap().clone(), 0.0);
            needed.extend(layout.supports(id));
        }
    }
    pyramid
}

#[derive(Clone)]
pub struct Map {
    pub size: UVec2,
    pub cell: DVec2,
    pub heights: Vec<f32>,
}

impl Map {
    /// `height` takes a position in metres.
    pub fn from_fn(size: UVec2, cell: DVec2, mut height: impl FnMut(DVec2) -> f64) -> Self {
        Self { size, cell, heights: lattice(size).map(|at| height(at.as_dvec2() * cell) as f32).collect() }
    }

    /// Hills, rough hills, cliffs, one-sample spikes or flat ground, by turns, of any size up to `longest`.
    pub fn random(seed: u64, longest: u32) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let shortest = if seed % 7 == 6 { 2 } else { longest / 3 };
        let size = UVec2::new(rng.u32(shortest..=longest), rng.u32(shortest..=longest));
        let width = between(rng, -1.0, 5.0).exp2();
        let cell = DVec2::new(width, width * if rng.bool() { 1.0 } else { between(rng, 0.4, 2.5) });
        let waves = [40.0, 17.0, 7.0, 3.0].map(|cells| DVec2::from_angle(rng.f64() * 7.0) / (cells * width));
        let base = between(rng, -100.0, 100.0) * width;
        Self::from_fn(size, cell, |at| {
            let hills: f64 = waves.iter().map(|wave| (wave.dot(at) + 1.0).sin() * 0.25 / wave.length()).sum();
            base + match seed % 5 {
                0 => hills,
                1 => hills + rng.f64() * width * 0.3,
                2 => (hills / width / 8.0).floor() * width * 12.0,
                3 if rng.u32(..400) == 0 => between(rng, -20.0, 20.0) * width,
                _ => 0.0,
            }
        })
    }

    /// The same with some round holes, from one sample to a fifth of the map across.
    pub fn with_holes(mut self, seed: u64) -> Self {
        let (rng, size) = (&mut Rng::with_seed(seed), self.size.as_dvec2());
        for share in [0.0, 0.0, 0.02, 0.1] {
            let (centre, radius) = ((DVec2::new(rng.f64(), rng.f64()) * size).floor(), share * size.min_element());
            let within = lattice(self.size).map(|at| at.as_dvec2().distance(centre) <= radius);
            self.heights.iter_mut().zip(within).filter(|(_, within)| *within).for_each(|(at, _)| *at = f32::NAN);
        }
        self
    }

    pub fn pyramid(&self) -> Arc<Pyramid> {
        Pyramid::new(self.size, self.cell, self.heights.clone()).unwrap().into()
    }

    pub fn extent(&self) -> DVec2 {
        (self.size - 1).as_dvec2() * self.cell
    }

    pub fn contains(&self, at: DVec2) -> bool {
        at.cmpge(DVec2::ZERO).all() && at.cmple(self.extent()).all()
    }

    pub fn random_point(&self, rng: &mut Rng) -> DVec2 {
        DVec2::new(rng.f64(), rng.f64()) * self.extent()
    }

    /// The edge repeats outward.
    pub fn sample(&self, at: IVec2) -> f64 {
        let at = at.clamp(IVec2::ZERO, self.size.as_ivec2() - 1).as_uvec2();
        self.heights[(at.y * self.size.x + at.x) as usize].into()
    }

    /// The surface's height at a position in metres. NaN in holes.
    pub fn height(&self, at: DVec2) -> f64 {
        self.mesh_height(0, at / self.cell)
    }

    /// The surface's normal, unless a triangle's edge is within a ten-millionth of a cell.
    pub fn normal(&self, at: DVec2) -> DVec3 {
        let rise = |step: DVec2| (self.height(at + step) - self.height(at)) / step.length();
        DVec3::new(-rise(self.cell * DVec2::X * 1e-7), 1.0, -rise(self.cell * DVec2::Y * 1e-7)).normalize()
    }

    /// The height of the mesh of every `2^level`th sample, at a position in full-resolution samples.
    pub fn mesh_height(&self, level: u32, at: DVec2) -> f64 {
        let at = at / f64::from(1 << level);
        // Every diagonal ends on a vertex whose column and row are both odd, so measure from that.
        let hub = at.floor().as_ivec2() | 1;
        let (away, reach) = ((at.floor().as_ivec2() - hub) * 2 + 1, (at - hub.as_dvec2()).abs());
        let beside = away * if reach.x > reach.y { IVec2::X } else { IVec2::Y };
        let [hub, beside, opposite, unused] =
            [IVec2::ZERO, beside, away, away - beside].map(|step| self.sample((hub + step) << level));
        // A hole at any corner takes the whole cell.
        hub + (beside - hub) * reach.max_element() + (opposite - beside) * reach.min_element() + 0.0 * unused
    }

    /// Where a ray crosses the edge of a triangle, as multiples of `direction`, in order and within the map.
    /// Between two of these, the ground under it is a straight line.
    pub fn crossings(&self, origin: DVec3, direction: DVec3) -> Vec<f64> {
        let (start, pace, last) = (origin.xz() / self.cell, direction.xz() / self.cell, (self.size - 1).as_dvec2());
        // The margin keeps a ray that runs along the edge from dividing 0 by 0.
        let (a, b) = ((-1e-9 - start) / pace, (last + 1e-9 - start) / pace);
        let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element().min(1e7));
        if enters >= leaves {
            return Vec::new();
        }
        let mut crossings = vec![enters, leaves];
        for across in [DVec2::X, DVec2::Y, DVec2::new(0.5, 0.5), DVec2::new(0.5, -0.5)] {
            let [from, to] = [enters, leaves].map(|along| (start + pace * along).dot(across));
            let lines = from.min(to).floor() as i32 + 1..from.max(to).ceil() as i32;
            crossings.extend(lines.map(|line| (f64::from(line) - start.dot(across)) / pace.dot(across)));
        }
        crossings.sort_by(f64::total_cmp);
        crossings
    }

    /// The multiple of `direction` at which a ray first goes down through the surface, or infinity.
    pub fn cast(&self, origin: DVec3, direction: DVec3) -> f64 {
        let clearance = |along: f64| origin.y + direction.y * along - self.height((origin + direction * along).xz());
        let hit = |pair: &[f64]| {
            let (before, after) = (clearance(pair[0]), clearance(pair[1]));
            (before > 0.0 && after <= 0.0).then(|| pair[0] + (pair[1] - pair[0]) * before / (before - after))
        };
        self.crossings(origin, direction).windows(2).find_map(hit).unwrap_or(f64::INFINITY)
    }
}
