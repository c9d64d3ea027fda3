//! Look-ups in the pyramid, and what it refuses.

use escarp_tiles::{Error, MAX_SIDE, Miss, Pyramid, TILE_CELLS};
use fastrand::Rng;
use glam::{DVec2, DVec3, IVec2, UVec2, Vec3Swizzles};

use crate::map::{Map, between, lattice, only};

#[test]
fn height_at_is_on_the_triangles_and_tells_of_holes() {
    for seed in 0..15 {
        let (map, rng) = (Map::random(seed, 2 * TILE_CELLS).with_holes(seed), &mut Rng::with_seed(seed));
        let pyramid = map.pyramid();
        for at in (0..3000).map(|_| map.random_point(rng)) {
            let (found, expected) = (pyramid.height_at(at.x, at.y), map.height(at));
            let agrees =
                if expected.is_nan() { found == Err(Miss::Hole) } else { (found.unwrap() - expected).abs() < 1e-6 };
            assert!(agrees, "map {seed} at {at}: {found:?}, not {expected}");
        }
    }
}

#[test]
fn height_at_reaches_the_very_edge_and_no_farther() {
    for cells in [1, 5, TILE_CELLS, TILE_CELLS + 1] {
        let map = Map::from_fn(UVec2::new(cells + 1, 2), DVec2::new(0.1, 3.0), |at| 7.0 + at.y);
        let (pyramid, DVec2 { x, y: z }) = (map.pyramid(), map.extent());
        assert_eq!([pyramid.height_at(0.0, 0.0), pyramid.height_at(x, z)], [Ok(7.0), Ok(10.0)]);
        for (x, z) in [(-1e-9, 0.0), (x.next_up(), z), (x, z.next_up()), (f64::NAN, 0.0), (0.0, f64::INFINITY)] {
            assert_eq!(pyramid.height_at(x, z), Err(Miss::OffMap), "at {x}, {z}");
        }
    }
}

#[test]
fn normals_and_slopes_are_those_of_the_triangles() {
    for seed in 0..15 {
        let (map, rng) = (Map::random(seed, 2 * TILE_CELLS), &mut Rng::with_seed(seed));
        let pyramid = map.pyramid();
        for at in (0..1000).map(|_| map.random_point(rng)) {
            let (normal, slope) = (pyramid.normal_at(at.x, at.y).unwrap(), pyramid.slope_at(at.x, at.y).unwrap());
            assert!(normal.as_dvec3().distance(map.normal(at)) < 1e-4, "map {seed} at {at}");
            assert!((f64::from(slope) - map.normal(at).y.acos()).abs() < 1e-4, "map {seed} at {at}");
        }
    }
}

#[test]
fn is_below_turns_at_the_highest_ground_in_the_box() {
    for seed in 0..15 {
        let (map, rng) = (Map::random(seed, 2 * TILE_CELLS), &mut Rng::with_seed(seed));
        let pyramid = map.pyramid();
        for _ in 0..200 {
            let (centre, reach) = (map.random_point(rng), map.cell * between(rng, -6.0, 4.0).exp2());
            let (min, max) = (centre - reach, centre + reach);
            let highest = extremes(&map, min, max).unwrap()[1] as f32;
            let answers = [-2e-3, 2e-3].map(|over| pyramid.is_below(min, max, highest + over, 0));
            assert_eq!(answers, [false, true], "map {seed}, {min} to {max}");
        }
    }
}

#[test]
fn height_bounds_are_exact_and_leave_out_holes_whatever_is_loaded() {
    let (mut holes, mut loads) = (0, 0);
    for seed in 0..15 {
        let (map, rng) = (Map::random(seed, 3 * TILE_CELLS).with_holes(seed), &mut Rng::with_seed(seed));
        let whole = map.pyramid();
        for _ in 0..150 {
            let (centre, reach) = (map.random_point(rng), map.cell * between(rng, -6.0, 6.0).exp2());
            let (min, max, mut areas) = (centre - reach, centre + reach, Vec::new());
            let found = loop {
                match only(&whole, &areas).height_bounds(min, max) {
                    Err(Miss::NotLoaded(area)) if !areas.contains(&area) => areas.push(area),
                    found => break found,
                }
            };
            match extremes(&map, min, max) {
                Some(expected) => assert!(DVec2::from(found.unwrap()).abs_diff_eq(expected.into(), 1e-4), "map {seed}"),
                None => assert_eq!(found, Err(Miss::Hole), "map {seed}, {min} to {max}"),
            }
            (holes, loads) = (holes + usize::from(found.is_err()), loads + areas.len());
        }
    }
    assert!(holes > 0 && loads > 0);
}

#[test]
fn height_bounds_take_any_rectangle() {
    let pyramid = Map::from_fn(UVec2::new(300, 9), DVec2::ONE, |at| at.x).pyramid();
    assert_eq!(pyramid.height_bounds(DVec2::NEG_INFINITY, DVec2::INFINITY), Ok([0.0, 299.0]));
    assert_eq!(pyramid.height_bounds(DVec2::new(299.0, 8.0), DVec2::MAX), Ok([299.0, 299.0]));
    for [min, max] in [[f64::NAN, 1.0], [0.0, f64::NAN], [2.0, 1.0], [-2.0, -1.0], [1e300, f64::INFINITY]] {
        assert_eq!(pyramid.height_bounds(DVec2::splat(min), DVec2::splat(max)), Err(Miss::OffMap));
    }
}

/// Ground peaks at a sample within the box, or where the box's edge crosses a triangle's.
fn extremes(map: &Map, min: DVec2, max: DVec2) -> Option<[f64; 2]> {
    let [min, max] = [min, max].map(|corner| corner.clamp(DVec2::ZERO, map.extent()));
    let (first, last) = ((min / map.cell).as_ivec2(), (max / map.cell).as_ivec2());
    let mut points: Vec<_> =
        lattice((last - first + 1).as_uvec2()).map(|at| (first + at).as_dvec2() * map.cell).collect();
    for (corner, way) in [(min, DVec3::X), (min, DVec3::Z), (max, DVec3::NEG_X), (max, DVec3::NEG_Z)] {
        let crossings = map.crossings(DVec3::new(corner.x, 0.0, corner.y), way);
        points.extend(crossings.into_iter().map(|along| corner + way.xz() * along));
    }
    // A point on the rim of a hole is ground from one side only.
    let around = |at: DVec2| lattice(UVec2::splat(2)).map(move |side| at + (side.as_dvec2() - 0.5) * 1e-7);
    let heights = points.into_iter().flat_map(around).map(|at| map.height(at.clamp(min, max - 1e-9)));
    heights.filter(|height| !height.is_nan()).map(|height| [height; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

#[test]
fn every_level_reads_as_the_samples_that_it_keeps() {
    for seed in 0..10 {
        let (map, rng) = (Map::random(seed, 3 * TILE_CELLS).with_holes(seed), &mut Rng::with_seed(seed));
        let pyramid = map.pyramid();
        for level in 0..pyramid.root().level + 3 {
            // Past the map on every side.
            let (origin, size) = (IVec2::new(rng.i32(-5..0), rng.i32(-5..0)), (map.size >> level) + 12);
            let count = size.element_product() as usize;
            let (mut heights, mut holes) = (vec![f32::NAN; count], vec![true; count]);
            pyramid.read_heights(level, origin, size.x as usize, &mut heights);
            pyramid.read_holes(level, origin, size.x as usize, &mut holes);
            for ((at, height), hole) in lattice(size).zip(heights).zip(holes) {
                let expected = map.sample((origin + at) << level) as f32;
                assert_eq!(hole, expected.is_nan(), "map {seed}, level {level}, {at}");
                assert!(if hole { height.is_finite() } else { height == expected }, "map {seed}, level {level}, {at}");
            }
        }
    }
}

#[test]
fn what_cannot_be_a_terrain_is_refused() {
    let two = UVec2::splat(2);
    let refusal = |size, cell, heights: &[f32]| Pyramid::new(size, cell, heights.to_vec()).unwrap_err();
    for size in [UVec2::ZERO, UVec2::new(1, 4), UVec2::new(MAX_SIDE + 1, 2), UVec2::MAX] {
        assert_eq!(refusal(size, DVec2::ONE, &[0.0; 4]), Error::Size(size));
    }
    assert_eq!(refusal(two, DVec2::ONE, &[0.0; 5]), Error::Count { size: two, found: 5 });
    for width in [0.0, -1.0, 1e-30, f64::INFINITY, f64::NAN] {
        assert!(matches!(refusal(two, DVec2::new(1.0, width), &[0.0; 4]), Error::Cell(_)), "{width}");
    }
    for height in [f32::INFINITY, f32::MIN] {
        assert_eq!(refusal(two, DVec2::ONE, &[0.0, f32::NAN, height, 0.0]), Error::Height(height));
    }
    assert_eq!(refusal(two, DVec2::ONE, &[f32::NAN; 4]), Error::NoGround);
}
