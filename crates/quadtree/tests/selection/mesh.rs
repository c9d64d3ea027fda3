//! Rebuilds on the CPU the triangles that a patch list stands for.

use escarp_quadtree::{Patch, patch_mesh};
use glam::IVec2;

use crate::map::{Map, lattice};

#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    /// In full-resolution samples.
    pub at: IVec2,
    pub height: f64,
}

pub fn triangles(map: &Map, patches: &[Patch]) -> Vec<[Vertex; 3]> {
    let (vertices, triangles) = patch_mesh();
    let place = |patch: &Patch, index: u16| {
        let vertex = vertices[usize::from(index)];
        let [at, before, after] =
            [0, -1, 1].map(|way| patch.sample(vertex.along + vertex.to_parent * way) << patch.level);
        let coarse = (map.sample(before) + map.sample(after)) / 2.0;
        Vertex { at, height: coarse + (map.sample(at) - coarse) * f64::from(patch.morph) }
    };
    patches.iter().flat_map(|patch| triangles.iter().map(|corners| corners.map(|index| place(patch, index)))).collect()
}

/// The drawn height over each sample, north row first; NaN where nothing is drawn. Triangles nest, so two meshes
/// differ most at a sample.
pub fn drawn_heights(map: &Map, patches: &[Patch]) -> Vec<f64> {
    let mut heights = vec![f64::NAN; map.heights.len()];
    for [a, b, c] in triangles(map, patches) {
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
