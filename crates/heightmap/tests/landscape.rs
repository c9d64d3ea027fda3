//! Generated landscapes, measured as a surveyor would measure real ones.

use escarp_heightmap::{Heightmap, Landscape, LandscapeError};
use std::{cmp::Reverse, collections::BinaryHeap, sync::LazyLock};

const LARGEST: u32 = 1_048_577;

static BUILT_IN: LazyLock<Heightmap> = LazyLock::new(|| Landscape::new(1, [2049; 2], 8.0).unwrap().heightmap());
static VAST_ISLAND: LazyLock<Landscape> = LazyLock::new(|| Landscape::island(5, [LARGEST; 2], 8.0).unwrap());

fn window(landscape: &Landscape, origin: [u32; 2], size: [u32; 2], stride: u32) -> Vec<f32> {
    let mut heights = vec![f32::NAN; (size[0] * size[1]) as usize];
    landscape.window(origin, size, stride, &mut heights);
    heights
}

fn highest(heights: &[f32]) -> f32 {
    heights.iter().copied().fold(f32::MIN, f32::max)
}

fn share<T>(values: &[T], counts: impl Fn(&T) -> bool) -> f32 {
    values.iter().filter(|value| counts(value)).count() as f32 / values.len() as f32
}

/// The gradient at every inner sample of dry land.
fn gradients(map: &Heightmap) -> Vec<[f32; 2]> {
    let (width, heights) = (map.width as usize, &map.heights);
    let inner = (width..heights.len() - width).filter(|i| (1..width - 1).contains(&(i % width)) && heights[*i] > 0.0);
    inner.map(|i| [1, width].map(|step| (heights[i + step] - heights[i - step]) / (2.0 * map.cell[0] as f32))).collect()
}

#[test]
fn any_window_equals_the_same_samples_of_the_whole() {
    let mut rng = fastrand::Rng::with_seed(11);
    for case in 0..24 {
        let size = [(); 2].map(|()| if rng.u8(..5) == 0 { rng.u32(2..5) } else { rng.u32(5..300) });
        let cell = [0.001, 0.5, 8.0, 90.0, 100_000.0][case % 5];
        let make = if rng.bool() { Landscape::new } else { Landscape::island };
        let landscape = make(rng.u64(..), size, cell).unwrap();
        let whole = landscape.heightmap();
        assert_eq!(([whole.width, whole.height], whole.cell), (size, [cell; 2]));
        assert!(whole.heights.iter().all(|height| (-200.0..2200.0).contains(height)), "{landscape:?}");

        let (origin, part, stride) =
            (size.map(|side| rng.u32(..side)), [rng.u32(1..40), rng.u32(1..40)], rng.u32(1..9));
        for (index, height) in (0..).zip(window(&landscape, origin, part, stride)) {
            let column = (origin[0] + index % part[0] * stride).min(size[0] - 1);
            let row = (origin[1] + index / part[0] * stride).min(size[1] - 1);
            assert_eq!(height.to_bits(), whole.heights[(row * size[0] + column) as usize].to_bits(), "{landscape:?}");
        }
    }
}

#[test]
fn a_seed_gives_the_same_bits_on_any_machine_and_any_number_of_threads() {
    let digest = |seed, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let map = pool.install(|| Landscape::new(seed, [513, 400], 8.0).unwrap().heightmap());
        map.heights.iter().fold(0_u64, |sum, height| sum.wrapping_mul(1_000_003).wrapping_add(height.to_bits().into()))
    };
    // Recorded on x86-64 Linux. A change here changes every world that users have made from a seed.
    assert_eq!([digest(3, 1), digest(3, 5)], [18_241_675_060_067_939_897; 2]);
    assert_ne!(digest(3 + (1 << 40), 1), digest(3, 1));
}

#[test]
fn a_repeating_world_gives_the_same_bits_on_any_machine() {
    let heights = window(&Landscape::island(4, [9000, 200], 8.0).unwrap(), [0, 0], [9000, 200], 1);
    let digest = heights.iter().fold(0_u64, |sum, it| sum.wrapping_mul(1_000_003).wrapping_add(it.to_bits().into()));
    assert_eq!(digest, 3_818_492_447_977_427_002);
}

#[test]
fn the_built_in_size_has_peaks_sea_flats_and_cliffs() {
    assert!((1500.0..2200.0).contains(&highest(&BUILT_IN.heights)));
    assert!((0.08..0.3).contains(&share(&BUILT_IN.heights, |&height| height < 0.0)));
    let degrees: Vec<f32> = gradients(&BUILT_IN).iter().map(|[x, y]| x.hypot(*y).atan().to_degrees()).collect();
    assert!(share(&degrees, |&slope| slope < 10.0) > 0.04);
    assert!((0.02..0.15).contains(&share(&degrees, |&slope| slope > 55.0)));
}

#[test]
fn slopes_do_not_favour_the_grids_directions() {
    // Folded into one octant, so that the lie of a single range cancels and the grid's eight directions add up.
    let octant: Vec<f32> =
        gradients(&BUILT_IN).iter().map(|[x, y]| (x.abs().min(y.abs())).atan2(x.abs().max(y.abs()))).collect();
    for sector in 0..5 {
        let facing = share(&octant, |angle| (angle.to_degrees() / 9.0) as usize == sector);
        assert!((0.18..0.22).contains(&facing), "sector {sector} holds {facing}");
    }
}

/// The share of the land that rain would leave more than a metre under water, by priority flood from the sea and edges.
fn ponded(heights: &[f32], side: usize) -> f32 {
    let millimetres = |i: usize| (heights[i] * 1000.0) as i32;
    let is_outlet = |i: usize| heights[i] < 0.0 || [i % side, i / side].iter().any(|at| [0, side - 1].contains(at));
    let mut seen: Vec<bool> = (0..heights.len()).map(is_outlet).collect();
    let mut rim: BinaryHeap<_> =
        (0..heights.len()).filter(|&i| seen[i]).map(|i| Reverse((millimetres(i), i))).collect();
    let (mut land, mut ponds) = (0, 0);
    while let Some(Reverse((level, i))) = rim.pop() {
        for next in [1, side - 1, side, side + 1].into_iter().flat_map(|step| [i + step, i.wrapping_sub(step)]) {
            if next < seen.len() && !std::mem::replace(&mut seen[next], true) {
                land += 1;
                ponds += i32::from(level > millimetres(next) + 1000);
                rim.push(Reverse((level.max(millimetres(next)), next)));
            }
        }
    }
    ponds as f32 / land as f32
}

#[test]
fn valleys_drain_as_the_same_ground_upside_down_does_not() {
    let rows = BUILT_IN.heights.chunks(2049).step_by(4);
    let heights: Vec<f32> = rows.flat_map(|row| row.iter().step_by(4).copied()).collect();
    // Fractal noise ponds alike either way up.
    let upside_down: Vec<f32> = heights.iter().map(|height| 1500.0 - height).map(|height| height.max(0.0)).collect();
    let (upright, upside_down) = (ponded(&heights, 513), ponded(&upside_down, 513));
    assert!(upright < 0.005 && upside_down > 10.0 * upright, "{upright} against {upside_down}");
}

#[test]
fn an_island_has_land_inside_and_sea_all_round() {
    let small = [(1, [257, 257]), (2, [400, 150]), (3, [90, 301])]
        .map(|(seed, size)| Landscape::island(seed, size, 8.0).unwrap());
    for island in small.iter().chain([&*VAST_ISLAND]) {
        let [width, height] = island.size();
        let stride = width.div_ceil(512);
        let [across, down] = [width, height].map(|side| side.div_ceil(stride));
        for (origin, size) in
            [([0, 0], [across, 1]), ([0, height - 1], [across, 1]), ([0, 0], [1, down]), ([width - 1, 0], [1, down])]
        {
            assert!(highest(&window(island, origin, size, stride)) < 0.0, "{island:?}");
        }
        assert!(share(&window(island, [0, 0], [across, down], stride), |&height| height > 0.0) > 0.15, "{island:?}");
    }
}

#[test]
fn the_largest_world_has_mountains_without_seams_or_exact_repeats() {
    // Each line is 160 km long, and so crosses the eroded grid's edges several times.
    for size in [[20_000, 1], [1, 20_000]] {
        let line = window(&VAST_ISLAND, [500_000, 600_000], size, 1);
        assert!(highest(&line) > 700.0);
        assert!(line.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 40.0));
        assert!(share(&line.windows(4097).collect::<Vec<_>>(), |run| (run[0] - run[4096]).abs() < 1.0) < 0.2);
    }
    let corner = window(&VAST_ISLAND, [u32::MAX; 2], [2, 2], u32::MAX);
    assert_eq!(corner, window(&VAST_ISLAND, [LARGEST - 1; 2], [1, 1], 1).repeat(4));
}

#[test]
fn sizes_and_cells_out_of_range_are_refused() {
    for size in [[0, 9], [9, 1], [LARGEST + 1, 9]] {
        assert_eq!(Landscape::new(1, size, 8.0).unwrap_err(), LandscapeError::Size(size));
    }
    for cell in [0.0, -8.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(Landscape::island(1, [9, 9], cell), Err(LandscapeError::Cell(_))));
    }
}
