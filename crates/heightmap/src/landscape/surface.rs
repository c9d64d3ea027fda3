//! The height of a sample: the eroded grid's, bent and raised differently each time it repeats, plus detail.

use super::{
    Landscape,
    curve::{LANES, Lanes, ease, mix, split},
    erosion::SEA_DEPTH,
    spline,
    torus::Torus,
};
use multiversion::multiversion;

/// The share of their height that the lowest and the highest regions of a repeating world keep.
pub(super) const RELIEF: [f32; 2] = [0.25, 1.05];
/// The values of the regions' noise at which they are lowest, and highest.
const RELIEF_NOISE: [f32; 2] = [-0.7, 0.2];
/// The width of those regions, in turns of the grid.
const REGION_WIDTH: f64 = 1.7;
/// The width of the bends in a repeating world, and how far they move the grid, in turns of it.
const WARP_WIDTH: f64 = 3.1;
const WARP_REACH: f64 = 0.3;
/// Soil thins out between these heights.
const SOIL_LINE: [f32; 2] = [100.0, 1100.0];

/// The heights at these columns and rows. Wider vectors round alike, so they change the speed and not the bits.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub(super) fn heights(landscape: &Landscape, samples: &[Lanes<u32>; 2]) -> Lanes<f32> {
    let (mut places, mut relief) = ([[0.0; LANES]; 2], [1.0; LANES]);
    for lane in 0..LANES {
        places[0][lane] = f64::from(samples[0][lane]) * landscape.nodes_per_sample;
        places[1][lane] = f64::from(samples[1][lane]) * landscape.nodes_per_sample;
    }
    if landscape.island {
        for lane in 0..LANES {
            relief[lane] = landscape.coast(samples[0][lane], samples[1][lane]);
        }
    }
    if landscape.repeats {
        landscape.vary(&mut places, &mut relief);
    }
    let [mut heights, mut east, mut south] = ground(&landscape.ground, &places);
    let mut bareness = [0.0; LANES];
    for lane in 0..LANES {
        bareness[lane] = ease(SOIL_LINE[0], SOIL_LINE[1], heights[lane]);
        east[lane] /= landscape.spacing;
        south[lane] /= landscape.spacing;
    }
    let detail = landscape.detail.at(&places, [east, south], &bareness);
    for lane in 0..LANES {
        let height = heights[lane] + landscape.spacing * detail[lane];
        heights[lane] = mix(-SEA_DEPTH, height, relief[lane]) * landscape.scale;
    }
    heights
}

/// [`spline::at`] each place. Fetching the nodes does not vectorise, so it has a loop to itself.
#[inline(always)]
fn ground(grid: &Torus, places: &[Lanes<f64>; 2]) -> [Lanes<f32>; 3] {
    let ([mut columns, mut rows], [mut across, mut down]) = ([[0; LANES]; 2], [[0.0; LANES]; 2]);
    for lane in 0..LANES {
        (columns[lane], across[lane]) = split(places[0][lane]);
        (rows[lane], down[lane]) = split(places[1][lane]);
    }
    let mut nodes = [[0.0; LANES]; 16];
    for lane in 0..LANES {
        let patch = grid.patch(columns[lane], rows[lane]);
        nodes.iter_mut().zip(patch.as_flattened()).for_each(|(lanes, node)| lanes[lane] = *node);
    }
    let [mut heights, mut east, mut south] = [[0.0; LANES]; 3];
    for lane in 0..LANES {
        let mut patch = [[0.0; 4]; 4];
        patch.as_flattened_mut().iter_mut().zip(&nodes).for_each(|(node, lanes)| *node = lanes[lane]);
        [heights[lane], east[lane], south[lane]] = spline::at(&patch, across[lane], down[lane]);
    }
    [heights, east, south]
}

impl Landscape {
    /// The share of an island's radius within which its coast lowers nothing.
    fn inland(&self) -> f32 {
        // A grid that spans the whole island has eroded a coast of its own.
        if self.repeats { 0.6 } else { 0.9 }
    }

    /// 0 at the map's edge, rising to 1 inland.
    #[inline(always)]
    fn coast(&self, column: u32, row: u32) -> f32 {
        let from_middle = |sample: u32, side: u32| 2.0 * sample as f32 / (side - 1) as f32 - 1.0;
        let (x, y) = (from_middle(column, self.size[0]), from_middle(row, self.size[1]));
        ease(1.0, self.inland(), (x * x + y * y).sqrt())
    }

    /// Bends and lowers the grid by region, so that no two turns of it are alike.
    #[inline(always)]
    fn vary(&self, [xs, ys]: &mut [Lanes<f64>; 2], relief: &mut Lanes<f32>) {
        let side = self.ground.side as f64;
        let (region_width, warp_width) = (REGION_WIDTH * side, WARP_WIDTH * side);
        let (regions, east, south) = (self.random.fork(0), self.random.fork(1), self.random.fork(2));
        for lane in 0..LANES {
            let region = regions.smooth([xs[lane] / region_width, ys[lane] / region_width]);
            relief[lane] *= mix(RELIEF[0], RELIEF[1], ease(RELIEF_NOISE[0], RELIEF_NOISE[1], region));
            let bend = [xs[lane] / warp_width, ys[lane] / warp_width];
            xs[lane] += WARP_REACH * side * f64::from(east.smooth(bend));
            ys[lane] += WARP_REACH * side * f64::from(south.smooth(bend));
        }
    }
}
