//! Builds into a part's triangles what glTF leaves to the renderer: flat normals, backs, and opacity at vertices.

use glam::Vec3;

use crate::{Part, Vertex};

impl Part {
    /// Keeps the vertices at these `indices`, in this order. The triangles are left as they were.
    fn pick(&mut self, indices: &[u32]) {
        fn picked<T: Copy>(all: &[T], indices: &[u32]) -> Vec<T> {
            indices.iter().map(|&index| all[index as usize]).collect()
        }
        self.vertices = picked(&self.vertices, indices);
        for uvs in self.material.normal_uvs.iter_mut().chain(&mut self.material.emissive_uvs) {
            *uvs = picked(uvs, indices);
        }
    }

    /// Adds a vertex a `share` of the way from one to another, and gives its index.
    fn add_between(&mut self, [from, to]: [usize; 2], share: f32) -> u32 {
        let (a, b) = (self.vertices[from], self.vertices[to]);
        self.vertices.push(Vertex {
            position: a.position.lerp(b.position, share),
            normal: a.normal.lerp(b.normal, share).normalize_or(a.normal),
            uv: a.uv.lerp(b.uv, share),
            tint: a.tint.lerp(b.tint, share),
        });
        for uvs in self.material.normal_uvs.iter_mut().chain(&mut self.material.emissive_uvs) {
            uvs.push(uvs[from].lerp(uvs[to], share));
        }
        self.vertices.len() as u32 - 1
    }
}

/// Gives each triangle its own normal, as glTF asks of a mesh that has none.
pub(super) fn facet(part: &mut Part) {
    let triangles = std::mem::take(&mut part.triangles);
    part.pick(triangles.as_flattened());
    for [a, b, c] in part.vertices.as_chunks_mut().0 {
        let normal = (b.position - a.position).cross(c.position - a.position).normalize_or(Vec3::Y);
        [a.normal, b.normal, c.normal] = [normal; 3];
    }
    part.triangles = (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| index * 3 + corner)).collect();
}

/// Many exporters have all of a model's primitives share one list of vertices.
pub(super) fn drop_spare_vertices(part: &mut Part) {
    let mut is_used = vec![false; part.vertices.len()];
    part.triangles.as_flattened().iter().for_each(|&index| is_used[index as usize] = true);
    if !is_used.contains(&false) {
        return;
    }
    let kept: Vec<u32> = (0..).zip(is_used).filter_map(|(index, is_used)| is_used.then_some(index)).collect();
    let mut renumbered = vec![0; part.vertices.len()];
    (0..).zip(&kept).for_each(|(new, &old)| renumbered[old as usize] = new);
    part.triangles.as_flattened_mut().iter_mut().for_each(|index| *index = renumbered[*index as usize]);
    part.pick(&kept);
}

pub(super) fn add_back(part: &mut Part) {
    let count = part.vertices.len() as u32;
    part.pick(&Vec::from_iter((0..count).chain(0..count)));
    part.vertices[count as usize..].iter_mut().for_each(|vertex| vertex.normal = -vertex.normal);
    let reversed: Vec<_> = part.triangles.iter().map(|&[a, b, c]| [a, c, b].map(|index| count + index)).collect();
    part.triangles.extend(reversed);
}

/// Clips away whatever its vertices' `opacities` alone put under the cutoff, as by Sutherland and Hodgman. The colour
/// map is then cut as it would be at the most opaque of them.
pub(super) fn cut_by_opacity(part: &mut Part, opacities: &[f32]) {
    let Some(cutoff) = part.material.cutoff else { return };
    let greatest = part.triangles.as_flattened().iter().map(|&index| opacities[index as usize]).fold(1e-6, f32::max);
    part.material.cutoff = Some(cutoff / greatest);
    if part.material.is_cut_away() {
        return;
    }
    let mut kept = Vec::new();
    for [a, b, c] in std::mem::take(&mut part.triangles) {
        kept.clear();
        for edge in [[a, b], [b, c], [c, a]].map(|edge| edge.map(|index| index as usize)) {
            let [from, to] = edge.map(|index| opacities[index] - cutoff);
            kept.extend((from >= 0.0).then_some(edge[0] as u32));
            kept.extend((from * to < 0.0).then(|| part.add_between(edge, from / (from - to))));
        }
        part.triangles.extend(kept.windows(3).map(|at| [kept[0], at[1], at[2]]));
    }
}
