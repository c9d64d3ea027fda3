//! Coarser levels of detail for a tree that has only one.
//!
//! Wood loses edges, by meshoptimizer's quadrics. Leaves cannot, so most are dropped and the rest grow to cover as much,
//! after Cook, Halstead, Planck and Ryu, "Stochastic Simplification of Aggregate Detail" (2007).

use std::collections::HashMap;

use glam::Vec3;
use meshopt::SimplifyOptions;

use crate::{Level, Model, Part};

/// The pixels of radius at which each level gives way, and the most triangles in the next.
const STEPS: [(f32, usize); 3] = [(220.0, 8000), (90.0, 2000), (40.0, 500)];
/// Leaves grow to no more than this share of the tree's height, or its outline would be lost.
const LARGEST_LEAF: f32 = 0.22;
/// How far wood may stray, in pixels.
const WOOD_ERROR: f32 = 1.5;

impl Model {
    /// The same with coarser levels, if it is a tree with only one.
    #[must_use]
    pub fn with_coarser_levels(self) -> Self {
        let [finest] = self.levels() else { return self };
        if !self.is_tree() {
            return self;
        }
        let (height, mut levels) = (self.positions().map(|at| at.y).fold(0.0, f32::max), vec![finest.clone()]);
        for (pixels, most) in STEPS {
            let (share, error) = (most as f32 / finest.triangles() as f32, WOOD_ERROR * height / 2.0 / pixels);
            let coarser = |part: &Part| match part.is_leaves() {
                true => part.pruned(share, LARGEST_LEAF * height),
                false => part.collapsed(share * part.triangles.len() as f32, error),
            };
            let level =
                (share < 1.0).then(|| Level { parts: finest.parts.iter().map(coarser).collect(), least_pixels: 0.0 });
            // One that saves little is not worth a change of level.
            let finer = levels.last_mut().expect("it starts with the finest");
            if let Some(level) = level.filter(|level| (1..finer.triangles() * 2 / 3).contains(&level.triangles())) {
                finer.least_pixels = pixels;
                levels.push(level);
            }
        }
        Self::new(levels).map_or(self.clone(), |model| model.with_notes(self.notes().into()))
    }
}

impl Level {
    fn triangles(&self) -> usize {
        self.parts.iter().map(|part| part.triangles.len()).sum()
    }
}

impl Part {
    fn is_leaves(&self) -> bool {
        self.material.cutoff.is_some()
    }

    /// With about `triangles`, unless that would move its surface by more than `error` metres.
    fn collapsed(&self, triangles: f32, error: f32) -> Self {
        let positions = Vec::from_iter(self.vertices.iter().map(|vertex| vertex.position.to_array()));
        let options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::Prune;
        let indices = self.triangles.as_flattened();
        let target = (3 * triangles as usize).min(indices.len());
        self.keeping(meshopt::simplify_decoder(indices, &positions, target, error, options, None).as_chunks().0)
    }

    /// With about a `share` of its leaves, each larger by as much, but none over `largest` metres across.
    fn pruned(&self, share: f32, largest: f32) -> Self {
        let leaves = self.leaves();
        let size = leaves.iter().map(|leaf| leaf.max.distance(leaf.min)).sum::<f32>() / leaves.len() as f32;
        let share = share.max((size / largest).powi(2)).min(1.0);
        let (mut grown, mut kept) = (self.clone(), Vec::new());
        // The golden ratio spreads the choice evenly, whatever order the leaves are in.
        for (_, leaf) in (0..).zip(&leaves).filter(|&(index, _)| (f64::from(index) * 0.618_034).fract() < share.into())
        {
            let middle = leaf.min.midpoint(leaf.max);
            for &index in leaf.triangles.as_flattened() {
                let from_middle = self.vertices[index as usize].position - middle;
                grown.vertices[index as usize].position = middle + from_middle / share.sqrt();
            }
            kept.extend(&leaf.triangles);
        }
        grown.keeping(&kept)
    }

    /// Its connected pieces, by union-find. Vertices in one place are joined, so a leaf's two sides go together.
    fn leaves(&self) -> Vec<Leaf> {
        let mut first_at = HashMap::new();
        let places = self.vertices.iter().map(|vertex| vertex.position.to_array().map(f32::to_bits));
        let mut parents = Vec::from_iter(places.zip(0..).map(|(place, index)| *first_at.entry(place).or_insert(index)));
        let root = |parents: &mut [u32], mut index: u32| {
            while parents[index as usize] != index {
                parents[index as usize] = parents[parents[index as usize] as usize];
                index = parents[index as usize];
            }
            index
        };
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|index| root(&mut parents, index));
            (parents[b as usize], parents[c as usize]) = (a, a);
        }
        let mut leaves = std::collections::BTreeMap::new();
        for &triangle in &self.triangles {
            let empty = || Leaf { triangles: Vec::new(), min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
            let leaf = leaves.entry(root(&mut parents, triangle[0])).or_insert_with(empty);
            leaf.triangles.push(triangle);
            for at in triangle.map(|index| self.vertices[index as usize].position) {
                (leaf.min, leaf.max) = (leaf.min.min(at), leaf.max.max(at));
            }
        }
        leaves.into_values().collect()
    }

    /// With only these triangles, and their vertices.
    fn keeping(&self, triangles: &[[u32; 3]]) -> Self {
        let mut used = triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        let mut material = self.material.clone();
        for uvs in material.normal_uvs.iter_mut().chain(&mut material.emissive_uvs) {
            *uvs = used.iter().map(|&index| uvs[index as usize]).collect();
        }
        let renumbered = |index: u32| used.partition_point(|&known| known < index) as u32;
        Self {
            material,
            vertices: used.iter().map(|&index| self.vertices[index as usize]).collect(),
            triangles: triangles.iter().map(|triangle| triangle.map(renumbered)).collect(),
        }
    }
}

/// Triangles that hang together, and the box around them.
struct Leaf {
    triangles: Vec<[u32; 3]>,
    min: Vec3,
    max: Vec3,
}
