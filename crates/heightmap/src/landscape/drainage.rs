//! The two halves of erosion: ground that rises from the sea at given slopes, and the rain that runs back down it.

use super::torus::Torus;
use std::{cmp::Reverse, collections::BinaryHeap, f32::consts::SQRT_2};

/// Distance to each of [`Torus::neighbours`].
const DISTANCES: [f32; 8] = [1.0, 1.0, 1.0, 1.0, SQRT_2, SQRT_2, SQRT_2, SQRT_2];

/// Ground with no pits: from every node a path leads down to the sea.
pub(super) struct Drainage {
    /// Heights above the outlets.
    pub heights: Torus,
    /// The land's nodes, lowest first.
    order: Vec<u32>,
}

impl Drainage {
    /// Builds the ground that climbs by `rises` from one node to the next, by fast marching from the nodes whose
    /// rise is zero. Where two fronts meet they leave a sharp ridge.
    pub fn march(rises: &Torus) -> Self {
        let mut heights = Torus::from_fn(rises.side, |node, _| if rises.values[node] > 0.0 { f32::MAX } else { 0.0 });
        // Positive floats sort as their bits do, and the node breaks ties.
        let entry = |height: f32, node: usize| Reverse(u64::from(height.to_bits()) << 32 | node as u64);
        let is_shore = |&node: &usize| {
            rises.values[node] == 0.0 && rises.neighbours(node).iter().any(|&next| rises.values[next] > 0.0)
        };
        let mut front: BinaryHeap<_> = (0..rises.values.len()).filter(is_shore).map(|node| entry(0.0, node)).collect();
        let mut order = Vec::with_capacity(rises.values.len());
        let mut reached = vec![false; rises.values.len()];
        while let Some(Reverse(key)) = front.pop() {
            let node = key as u32 as usize;
            let around = rises.neighbours(node);
            let rise = rises.values[node];
            if rise > 0.0 {
                heights.values[node] = climb(around.map(|next| heights.values[next]), rise);
                order.push(node as u32);
            }
            // Each node joins the front once, at an estimate, and takes its height when it leaves.
            for (next, distance) in around.into_iter().zip(DISTANCES) {
                if !reached[next] && rises.values[next] > 0.0 {
                    reached[next] = true;
                    front.push(entry(heights.values[node] + distance * rises.values[next], next));
                }
            }
        }
        Self { heights, order }
    }

    /// How many nodes drain through each node, itself included.
    pub fn catchments(&self) -> Torus {
        let heights = &self.heights;
        let mut flow = Torus { side: heights.side, values: vec![1.0; heights.values.len()] };
        for node in self.order.iter().rev().map(|&node| node as usize) {
            let around = heights.neighbours(node);
            let slopes: [f32; 8] =
                std::array::from_fn(|i| (heights.values[node] - heights.values[around[i]]) / DISTANCES[i]);
            // Sharing between the steepest few frees streams from the grid's eight directions.
            let threshold = 0.8 * slopes.into_iter().fold(0.0, f32::max);
            let shares = slopes.map(|slope| (slope - threshold).max(0.0));
            let per_share = flow.values[node] / shares.iter().sum::<f32>().max(f32::EPSILON);
            for (next, share) in around.into_iter().zip(shares) {
                flow.values[next] += share * per_share;
            }
        }
        flow
    }
}

/// The height of a node whose steepest way down to its neighbours falls by `rise` a node.
#[inline]
fn climb([west, east, north, south, a, b, c, d]: [f32; 8], rise: f32) -> f32 {
    let between = |first: f32, second: f32, rise: f32| {
        let gap = (first - second).abs().min(rise);
        first.min(second) + 0.5 * (gap + (2.0 * rise * rise - gap * gap).sqrt())
    };
    between(west.min(east), north.min(south), rise).min(between(a.min(d), b.min(c), rise * SQRT_2))
}
