//! Rebuilds on the CPU the triangles that a patch list stands for.

use std::collections::{HashMap, HashSet};

use escarp_quadtree::{Patch, View, patch_mesh};
use glam::{DVec3, IVec2};

use crate::cameras::pixels_to_height;
use crate::map::{Map, lattice};

#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    /// In full-resolution samples.
    pub at: IVec2,
    pub height: f64,
}

/// As the vertex shader has them, so where a patch has not begun to morph, half of them have no area.
pub fn triangles(map: &Map, patches: &[Patch]) -> Vec<[Vertex; 3]> {
    let (vertices, triangles) = patch_mesh();
    let place = |patch: &Patch, index: u16| {
        let mut vertex = vertices[usize::from(index)];
        if patch.morph == 0.0 {
            (vertex.along, vertex.to_parent) = (vertex.along - vertex.to_parent, IVec2::ZERO);
        }
        let [at, before, after] =
            [0, -1, 1].map(|way| patch.sample(vertex.along + vertex.to_parent * way) << patch.level);
        let coarse = (map.sample(before) + map.sample(after)) / 2.0;
        Vertex { at, height: coarse + (map.sample(at) - coarse) * f64::from(patch.morph) }
    };
    patches.iter().flat_map(|patch| triangles.iter().map(|corners| corners.map(|index| place(patch, index)))).collect()
}

pub fn has_area([a, b, c]: &[Vertex; 3]) -> bool {
    (b.at - a.at).perp_dot(c.at - a.at) != 0
}

/// The drawn height over each sample, north row first; NaN where nothing is drawn. Triangles nest, so two meshes
/// differ most at a sample.
pub fn drawn_heights(map: &Map, patches: &[Patch]) -> Vec<f64> {
    let mut heights = vec![f64::NAN; map.heights.len()];
    for [a, b, c] in triangles(map, patches).into_iter().filter(has_area) {
        let (first, last) = (a.at.min(b.at).min(c.at), a.at.max(b.at).max(c.at).min(map.size.as_ivec2() - 1));
        for at in lattice((last - first + 1).max(IVec2::ZERO).as_uvec2()).map(|at| first + at) {
            // All are positive only inside a triangle that is anticlockwise from above.
            let [u, v, w] = [(b, c), (c, a), (a, b)].map(|(p, q)| f64::from((q.at - at).perp_dot(p.at - at)));
            if u.min(v).min(w) >= 0.0 {
                heights[(at.y * map.size.x as i32 + at.x) as usize] =
                    (a.height * u + b.height * v + c.height * w) / (u + v + w);
            }
        }
    }
    heights
}

/// The farthest that any drawn point is from the surface, on screen. The patches must cover the map.
pub fn worst_pixel_error(map: &Map, view: &View, patches: &[Patch]) -> f64 {
    let error = |(at, drawn): (IVec2, f64)| {
        assert!(drawn.is_finite(), "nothing is drawn over {at}");
        let ground = at.as_dvec2() * map.cell;
        pixels_to_height(view, DVec3::new(ground.x, drawn, ground.y), map.sample(at)).unwrap_or(0.0)
    };
    lattice(map.size).zip(drawn_heights(map, patches)).map(error).fold(0.0, f64::max)
}

/// Checks that patches which cover the map have no cracks, overlaps or T-junctions.
pub fn assert_watertight(map: &Map, patches: &[Patch], case: &str) {
    let (mut heights, mut edges) = (HashMap::new(), HashSet::new());
    for [a, b, c] in triangles(map, patches).into_iter().filter(has_area) {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let elsewhere = *heights.entry(from.at).or_insert(from.height);
            assert!((elsewhere - from.height).abs() < 1e-9, "{case}: two heights at {}", from.at);
            assert!(edges.insert((from.at, to.at)), "{case}: triangles overlap at {}", from.at);
        }
    }
    assert!(!edges.is_empty(), "{case}: nothing is drawn");
    let is_inland = |doubled: IVec2| doubled.min((map.size.as_ivec2() - 1) * 2 - doubled).min_element() > 0;
    for &(from, to) in edges.iter().filter(|&&(a, b)| [a + a, a + b, b + b].into_iter().any(is_inland)) {
        assert!(edges.contains(&(to, from)), "{case}: the edge from {from} to {to} is open on a map of {}", map.size);
    }
}
