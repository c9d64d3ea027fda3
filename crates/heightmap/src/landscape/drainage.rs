//! The two halves of erosion: ground that rises from the sea at given slopes, and the rain that runs back down it.

use super::torus::Torus;
use std::{cmp::Reverse, collections::VecDeque, f32::consts::SQRT_2};

/// Distance to each of [`Torus::neighbours`].
const DISTANCES: [f32; 8] = [1.0, 1.0, 1.0, 1.0, SQRT_2, SQRT_2, SQRT_2, SQRT_2];

/// The heights of land that the front has not come to, and of land that is on it.
const UNREACHED: f32 = f32::MAX;
const WAITING: f32 = f32::MAX.next_down();

/// A node that sorts by its height. Positive floats sort as their bits do, and the node breaks ties.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ByHeight(u64);

impl ByHeight {
    fn new(height: f32, node: usize) -> Self {
        Self(u64::from(height.to_bits()) << 32 | node as u64)
    }

    fn node(self) -> usize {
        self.0 as u32 as usize
    }
}

/// Nodes that wait their turn, lowest first. Only the lowest layer of them is kept in order, which is far less work.
struct Front {
    layers_per_metre: f32,
    /// The layers below `first_layer`, sorted, the lowest last.
    lowest: Vec<Reverse<ByHeight>>,
    first_layer: usize,
    layers: VecDeque<Vec<Reverse<ByHeight>>>,
    len: usize,
}

impl Front {
    fn new(layers_per_metre: f32) -> Self {
        Self { layers_per_metre, lowest: Vec::new(), first_layer: 0, layers: VecDeque::new(), len: 0 }
    }

    #[inline]
    fn push(&mut self, height: f32, node: usize) {
        let entry = Reverse(ByHeight::new(height, node));
        self.len += 1;
        let Some(layer) = ((height * self.layers_per_metre) as u32 as usize).checked_sub(self.first_layer) else {
            return self.lowest.insert(self.lowest.partition_point(|other| *other < entry), entry);
        };
        if layer >= self.layers.len() {
            self.layers.resize_with(layer + 1, Vec::new);
        }
        self.layers[layer].push(entry);
    }

    #[inline]
    fn pop(&mut self) -> Option<usize> {
        self.len = self.len.checked_sub(1)?;
        while self.lowest.is_empty() {
            std::mem::swap(&mut self.lowest, &mut self.layers[0]);
            self.lowest.sort_unstable();
            self.layers.rotate_left(1);
            self.first_layer += 1;
        }
        self.lowest.pop().map(|Reverse(lowest)| lowest.node())
    }
}

/// The ground that climbs by `rises` from one node to the next, by fast marching from the sea, where the rise is 0.
/// It has no pits, and where two fronts meet they leave a sharp ridge.
pub(super) fn march(rises: &Torus) -> Torus {
    let is_land = |node: usize| rises.values[node] > 0.0;
    // One array of heights and rises, since the front wanders and waits on memory.
    let mut nodes: Vec<_> = rises.values.iter().map(|&rise| (if rise > 0.0 { UNREACHED } else { 0.0 }, rise)).collect();
    let shore =
        (0..rises.values.len()).filter(|&node| !is_land(node) && rises.neighbours(node).into_iter().any(is_land));
    let mut front = Front::new(4.0 * rises.side as f32 / rises.max().max(f32::EPSILON));
    shore.for_each(|node| front.push(0.0, node));
    while let Some(node) = front.pop() {
        let (around, (height, rise)) = (rises.neighbours(node), nodes[node]);
        let neighbours: [f32; 8] = std::array::from_fn(|side| nodes[around[side]].0);
        let height = height.min(climb(|side| neighbours[side], rise));
        nodes[node].0 = height;
        // Each node joins the front once, at an estimate, and takes its height when it leaves.
        let mut joining = (0..8).fold(0_u8, |sides, side| sides | u8::from(neighbours[side] == UNREACHED) << side);
        while joining != 0 {
            let side = joining.trailing_zeros() as usize;
            nodes[around[side]].0 = WAITING;
            front.push(height + DISTANCES[side] * nodes[around[side]].1, around[side]);
            joining &= joining - 1;
        }
    }
    rises.map(|node, _| nodes[node].0)
}

/// The height of a node whose steepest way down to its neighbours falls by `rise` a node.
#[inline]
fn climb(neighbour: impl Fn(usize) -> f32, rise: f32) -> f32 {
    let lower = |one, opposite| neighbour(one).min(neighbour(opposite));
    let between = |first: f32, second: f32, rise: f32| {
        let gap = (first - second).abs().min(rise);
        first.min(second) + 0.5 * (gap + (2.0 * rise * rise - gap * gap).sqrt())
    };
    between(lower(0, 1), lower(2, 3), rise).min(between(lower(4, 7), lower(5, 6), rise * SQRT_2))
}

/// Splits the work for the standard library's sort, which takes half as long as rayon's.
fn sort(nodes: &mut [ByHeight], threads: usize) {
    if threads < 2 || nodes.len() < 1 << 14 {
        return nodes.sort_unstable();
    }
    let (lower, _, higher) = nodes.select_nth_unstable(nodes.len() / 2);
    rayon::join(|| sort(lower, threads / 2), || sort(higher, threads / 2));
}

/// How many nodes drain through each node, itself included.
pub(super) fn catchments(heights: &Torus) -> Torus {
    let land = heights.values.iter().enumerate().filter(|&(_, &height)| height > 0.0);
    let mut order: Vec<_> = land.map(|(node, &height)| ByHeight::new(height, node)).collect();
    sort(&mut order, rayon::current_num_threads());
    let mut flow = heights.map(|_, _| 1.0);
    for node in order.into_iter().rev().map(ByHeight::node) {
        let around = heights.neighbours(node);
        let mut shares = [0.0; 8];
        for (side, slope) in shares.iter_mut().enumerate() {
            *slope = (heights.values[node] - heights.values[around[side]]) / DISTANCES[side];
        }
        // Sharing between the steepest few frees streams from the grid's eight directions.
        let threshold = 0.8 * shares.iter().copied().fold(0.0, f32::max);
        shares.iter_mut().for_each(|slope| *slope = (*slope - threshold).max(0.0));
        let per_share = flow.values[node] / shares.iter().sum::<f32>().max(f32::EPSILON);
        for (&next, share) in around.iter().zip(&shares) {
            flow.values[next] += share * per_share;
        }
    }
    flow
}
