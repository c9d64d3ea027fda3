//! A tile's heights as small differences from what its parent predicts.
//!
//! Every other sample of every other row is the parent's. The rest are interpolated in three passes, each from the
//! samples known before it: the tile's rim, the middles of the parent's cells, and the midpoints of their edges.

use escarp_tiles::{Grid, TILE_CELLS, unzigzag, zigzag};
use glam::UVec2;

/// Heights are whole numbers of steps, so they are within 8 mm, and whole metres are exact.
const STEPS_PER_METRE: f32 = 64.0;
/// How far the predictors reach past the rim.
const APRON: usize = 2;

/// The nearest height that a pack can hold: a multiple of 1/64 m.
#[inline]
pub fn packed_height(height: f32) -> f32 {
    // Adding this rounds to a whole number, never to −0. Unlike `round`, this vectorises.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    (f64::from(height * STEPS_PER_METRE) + ROUNDER - ROUNDER) as f32 / STEPS_PER_METRE
}

/// The `heights` are rounded. Without a parent, those that it would share are stored too.
pub fn encode(heights: &Grid<f32>, has_parent: bool) -> Vec<Vec<u32>> {
    let (size, heights) = (heights.size, &heights.values);
    let steps: Vec<i32> = heights.iter().map(|&height| to_steps(height)).collect();
    let shift = steps.iter().fold(0, |all, &step| all | step).trailing_zeros().min(31);
    let mut lattice = Lattice::new(size);
    for z in 0..lattice.height {
        let from = &steps[z.min(size.y as usize - 1) * size.x as usize..][..size.x as usize];
        let row = lattice.row_mut(z);
        row[row.len() - 1] = from[from.len() - 1] >> shift;
        row.iter_mut().zip(from).for_each(|(to, from)| *to = from >> shift);
    }
    let mut lists = vec![vec![shift]];
    for pass in Pass::all(has_parent) {
        let mut list = Vec::with_capacity(heights.len() / 2);
        lattice.visit(pass, |sample, predicted| list.push(zigzag(sample.wrapping_sub(predicted))));
        lists.push(list);
    }
    lists
}

/// Takes what [`encode`] gave from the front of `numbers`. `parent` gives rows that start with the shared samples.
pub fn decode<'a>(
    numbers: &mut std::slice::Iter<u32>,
    size: UVec2,
    parent: Option<impl Iterator<Item = &'a [f32]>>,
) -> Option<Grid<f32>> {
    let shift = *numbers.next().filter(|&&shift| shift < 32)?;
    let (mut lattice, passes) = (Lattice::new(size), Pass::all(parent.is_some()));
    for (z, from) in (0..lattice.height).step_by(2).zip(parent.into_iter().flatten()) {
        lattice.row_mut(z).iter_mut().step_by(2).zip(from).for_each(|(to, &from)| *to = to_steps(from) >> shift);
    }
    let mut ran_out = false;
    for pass in passes {
        lattice.visit(pass, |sample, predicted| match numbers.next() {
            Some(&number) => *sample = predicted.wrapping_add(unzigzag(number)),
            None => ran_out = true,
        });
    }
    let mut heights = Vec::with_capacity(size.element_product() as usize);
    for z in 0..size.y as usize {
        let row = &lattice.row_mut(z)[..size.x as usize];
        heights.extend(row.iter().map(|&sample| (sample << shift) as f32 / STEPS_PER_METRE));
    }
    (!ran_out).then(|| Grid { size, values: heights.into() })
}

#[inline]
fn to_steps(height: f32) -> i32 {
    (height * STEPS_PER_METRE) as i32
}

#[derive(Clone, Copy)]
enum Pass {
    Shared,
    Rim,
    Middles,
    Midpoints,
}

impl Pass {
    fn all(has_parent: bool) -> impl Iterator<Item = Self> {
        [Self::Shared, Self::Rim, Self::Middles, Self::Midpoints].into_iter().skip(usize::from(has_parent))
    }
}

/// A tile's samples, with an apron. An even size is made odd by repeating the last column or row.
struct Lattice {
    width: usize,
    height: usize,
    stride: usize,
    values: Vec<i32>,
}

impl Lattice {
    fn new(size: UVec2) -> Self {
        let [width, height] = size.to_array().map(|side| side.max(2) as usize | 1);
        let stride = width + 2 * APRON;
        Self { width, height, stride, values: vec![0; stride * (height + 2 * APRON)] }
    }

    fn index(&self, x: usize, z: usize) -> usize {
        (z + APRON) * self.stride + x + APRON
    }

    fn row_mut(&mut self, z: usize) -> &mut [i32] {
        let first = self.index(0, z);
        &mut self.values[first..first + self.width]
    }

    /// Carries the slope at the rim on into the apron. No predictor reads its corners.
    fn reflect(&mut self) {
        let (east, south, down) = (self.width - 1, self.height - 1, self.stride as isize);
        let flanks = (0..self.height).flat_map(|z| [(0, z, -1), (east, z, 1)]);
        for (x, z, outward) in flanks.chain((0..self.width).flat_map(|x| [(x, 0, -down), (x, south, down)])) {
            let rim = self.index(x, z);
            for reach in [outward, 2 * outward] {
                let inside = self.values[rim.wrapping_add_signed(-reach)];
                self.values[rim.wrapping_add_signed(reach)] = self.values[rim].wrapping_mul(2).wrapping_sub(inside);
            }
        }
    }

    /// Hands each sample of the pass to `code` with its prediction, which rests only on samples before it.
    fn visit(&mut self, pass: Pass, mut code: impl FnMut(&mut i32, i32)) {
        self.reflect();
        let (width, height, down) = (self.width, self.height, self.stride);
        match pass {
            Pass::Shared => {
                for (z, x) in (0..height).step_by(2).flat_map(|z| (0..width).step_by(2).map(move |x| (z, x))) {
                    let at = self.index(x, z);
                    let known = |known: bool, back: usize| if known { self.values[at - back] } else { 0 };
                    let [west, north] = [known(x > 0, 2), known(z > 0, 2 * down)];
                    let predicted = west.wrapping_add(north).wrapping_sub(known(x > 0 && z > 0, 2 * down + 2));
                    code(&mut self.values[at], predicted);
                }
            }
            Pass::Rim => {
                let sides =
                    [(0, 0, 1, width), (0, height - 1, 1, width), (0, 0, down, height), (width - 1, 0, down, height)];
                for (x, z, step, length) in sides {
                    let first = self.index(x, z);
                    for at in (1..length).step_by(2).map(|along| first + along * step) {
                        let pair = |reach: usize| self.values[at - reach].wrapping_add(self.values[at + reach]);
                        let predicted = pair(step).wrapping_mul(9).wrapping_sub(pair(3 * step)).wrapping_add(8) >> 4;
                        code(&mut self.values[at], predicted);
                    }
                }
            }
            Pass::Middles => {
                let (near, far) = ([down - 1, down + 1], [down - 3, down + 3, 3 * down - 1, 3 * down + 1]);
                (1..height).step_by(2).for_each(|z| self.visit_row(1, z, near, far, &mut code));
            }
            Pass::Midpoints => {
                let (near, far) = ([1, down], [down - 2, down + 2, 2 * down - 1, 2 * down + 1]);
                (1..height - 1).for_each(|z| self.visit_row(1 + z % 2, z, near, far, &mut code));
            }
        }
    }

    /// Predicts every other sample from column `x` to the rim, from the four known samples nearest to it and the
    /// eight next nearest. They lie in opposite pairs, at the offsets `near` and `far`.
    #[inline]
    fn visit_row(
        &mut self,
        x: usize,
        z: usize,
        near: [usize; 2],
        far: [usize; 4],
        code: &mut impl FnMut(&mut i32, i32),
    ) {
        // Predicting the samples in between too, and discarding them, lets the loop vectorise.
        let (first, length) = (self.index(x, z), self.width - 1 - x);
        let pair = |offset: usize| [first - offset, first + offset].map(|from| &self.values[from..][..length]);
        let (near, far, mut predicted) = (near.map(pair), far.map(pair), [0; TILE_CELLS as usize]);
        for (at, predicted) in predicted[..length].iter_mut().enumerate() {
            let sum = |taps: &[&[i32]]| taps.iter().fold(0i32, |sum, tap| sum.wrapping_add(tap[at]));
            let (near, far) = (sum(near.as_flattened()), sum(far.as_flattened()));
            *predicted = near.wrapping_mul(22).wrapping_sub(far.wrapping_mul(3)).wrapping_add(32) >> 6;
        }
        for (samples, predicted) in self.values[first..][..length].chunks_mut(2).zip(predicted.chunks(2)) {
            code(&mut samples[0], predicted[0]);
        }
    }
}
