//! What a landscape declares about itself, against its samples by brute force.

use escarp_heightmap::Landscape;

/// A part of a landscape at full resolution. Its origin is on the lattice of every level that it is checked at.
struct Patch<'a> {
    landscape: &'a Landscape,
    origin: [u32; 2],
    size: [u32; 2],
    heights: Vec<f32>,
}

impl<'a> Patch<'a> {
    fn new(landscape: &'a Landscape, origin: [u32; 2], side: u32) -> Self {
        let size = [0, 1].map(|axis| side.min(landscape.size()[axis] - origin[axis]));
        let mut heights = vec![0.0; (size[0] * size[1]) as usize];
        landscape.window(origin, size, 1, &mut heights);
        Self { landscape, origin, size, heights }
    }

    fn samples(&self) -> impl Iterator<Item = [u32; 2]> {
        (0..self.size[1]).flat_map(|y| (0..self.size[0]).map(move |x| [x, y]))
    }

    /// Past the map's edge, the edge repeats.
    fn at(&self, [x, y]: [u32; 2]) -> f32 {
        self.heights[(y.min(self.size[1] - 1) * self.size[0] + x.min(self.size[0] - 1)) as usize]
    }

    /// The levels nest, so their meshes are farthest apart at a sample.
    fn error(&self, level: u32) -> f32 {
        let step = 1 << level;
        let error = |sample: [u32; 2]| {
            // Each cell's diagonal starts at the centre of its block of 2x2, whose indices are odd.
            let [(near_x, far_x, u), (near_y, far_y, v)] = [0, 1].map(|axis| {
                let (start, part) = (sample[axis] / step * step, (sample[axis] % step) as f32 / step as f32);
                let odd = (self.origin[axis] + start) / step % 2 == 1;
                if odd { (start, start + step, part) } else { (start + step, start, 1.0 - part) }
            });
            let side = self.at(if u > v { [far_x, near_y] } else { [near_x, far_y] });
            let (near, far) = (self.at([near_x, near_y]), self.at([far_x, far_y]));
            (near + (side - near) * u.max(v) + (far - side) * u.min(v) - self.at(sample)).abs()
        };
        self.samples().map(error).fold(0.0, f32::max)
    }

    fn steepest(&self) -> f32 {
        let slope = |[dx, dy]: [u32; 2]| {
            let rises = self.samples().flat_map(|[x, y]| {
                [self.at([x + dx, y + dy]) - self.at([x, y]), self.at([x + dx, y]) - self.at([x, y + dy])]
            });
            rises.map(f32::abs).fold(0.0, f32::max) / ((dx as f32).hypot(dy as f32) * self.landscape.cell() as f32)
        };
        [[4, 0], [0, 4], [4, 4]].map(slope).into_iter().fold(0.0, f32::max)
    }

    fn check(&self, levels: u32) {
        let (landscape, [low, high]) = (self.landscape, self.landscape.height_range());
        assert!(self.heights.iter().all(|height| (low..=high).contains(height)), "{landscape:?}");
        assert!(self.steepest() <= landscape.roughness(2).steepest, "{landscape:?}");
        for level in 1..=levels {
            let (found, declared) = (self.error(level), landscape.roughness(level).error);
            assert!(found <= declared, "{landscape:?} strays by {found} at level {level}, not {declared}");
        }
    }
}

#[test]
fn every_sample_of_a_small_world_keeps_to_the_bounds() {
    let mut rng = fastrand::Rng::with_seed(12);
    for case in 0..20 {
        let size = [(); 2].map(|()| if case % 2 == 0 { 1 + (64 << rng.u32(..3)) } else { rng.u32(60..300) });
        let cell = [0.001, 0.5, 8.0, 90.0, 100_000.0][case % 5];
        let make = if rng.bool() { Landscape::new } else { Landscape::island };
        Patch::new(&make(rng.u64(..), size, cell).unwrap(), [0; 2], u32::MAX).check(4);
    }
}

#[test]
fn patches_of_a_vast_world_keep_to_the_bounds() {
    let mut rng = fastrand::Rng::with_seed(13);
    for (size, cell, island) in [([1_048_577; 2], 8.0, false), ([700_001, 90_100], 1.0, true), ([9000; 2], 60.0, true)]
    {
        let make = if island { Landscape::island } else { Landscape::new };
        let landscape = make(rng.u64(..), size, cell).unwrap();
        for _ in 0..12 {
            Patch::new(&landscape, size.map(|side| rng.u32(..side) / 256 * 256), 257).check(8);
        }
        Patch::new(&landscape, size.map(|side| (side - 2) / 256 * 256), 257).check(8);
    }
}

#[test]
fn the_bounds_are_close_enough_to_be_of_use() {
    let landscape = Landscape::new(1, [1025; 2], 16.0).unwrap();
    let patch = Patch::new(&landscape, [0; 2], u32::MAX);
    let ([low, high], [least, most]) = (landscape.height_range(), landscape.heightmap().range().unwrap());
    assert!(high - low < 1.3 * (most - least));
    for level in 1..=10 {
        let ratio = landscape.roughness(level).error / patch.error(level);
        assert!(ratio < 6.5, "level {level} is declared {ratio} times worse than it is");
    }
}
