//! Ray casts and lines of sight.

use escarp_tiles::{Hit, Miss, Pyramid, Ray, TILE_CELLS};
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::map::{Map, between, only};

fn cast(pyramid: &Pyramid, origin: DVec3, direction: DVec3, reach: f64) -> Option<Hit> {
    pyramid.cast(&mut Ray::new(origin, direction, reach)?).unwrap()
}

fn is_clear(pyramid: &Pyramid, from: DVec3, to: DVec3) -> bool {
    pyramid.cast(&mut Ray::between(from, to).unwrap()).unwrap().is_none()
}

/// Mostly over the ground, at times under it, in a hole or off the map.
fn random_place(map: &Map, rng: &mut Rng) -> DVec3 {
    let at = map.random_point(rng) * 1.2 - map.extent() * 0.1;
    let ground = [map.height(at), map.sample(Default::default()), 0.0].into_iter().find(|it| !it.is_nan()).unwrap();
    let side = if rng.u8(..4) == 0 { -0.1 } else { 1.0 };
    DVec3::new(at.x, ground + side * map.cell.x * between(rng, -2.0, 5.0).exp2(), at.y)
}

/// Where a ray first goes down through the surface. It looks a hair inside each triangle, which at the rim of a hole
/// tells the ground from the gap.
fn brute_force(map: &Map, origin: DVec3, direction: DVec3) -> f64 {
    let clearance = |along: f64| origin.y + direction.y * along - map.height((origin + direction * along).xz());
    let hit = |pair: &[f64]| {
        let (before, after) = (clearance(pair[0] + 1e-7), clearance(pair[1] - 1e-7));
        (before > 0.0 && after <= 0.0).then(|| pair[0] + (pair[1] - pair[0]) * before / (before - after))
    };
    map.crossings(origin, direction).windows(2).find_map(hit).unwrap_or(f64::INFINITY)
}

#[test]
fn rays_hit_where_brute_force_does() {
    let (mut hits, mut skims) = (0, 0);
    for seed in 0..21 {
        let (map, rng) = (Map::random(seed, 3 * TILE_CELLS).with_holes(seed), &mut Rng::with_seed(seed));
        let pyramid = map.pyramid();
        for _ in 0..500 {
            let origin = random_place(&map, rng);
            let steeper = DVec3::new(1.0, between(rng, -2.0, 6.0).exp2(), 1.0);
            let direction = ((random_place(&map, rng) - origin) * steeper).normalize();
            let reach = if rng.bool() { f64::INFINITY } else { map.cell.x * between(rng, 0.0, 7.0).exp2() };
            let expected = Some(brute_force(&map, origin, direction)).filter(|&distance| distance < reach);
            match (cast(&pyramid, origin, direction * 3.0, reach), expected) {
                (None, None) => {}
                (Some(hit), Some(distance)) if (hit.distance - distance).abs() < 1e-3 => {
                    assert!(hit.point.distance(origin + direction * distance) < 2e-3, "map {seed}, {hit:?}");
                    assert!(hit.normal.as_dvec3().distance(map.normal(hit.point.xz())) < 1e-3, "map {seed}, {hit:?}");
                    hits += 1;
                }
                // It came up to within the skin, and sank again.
                (Some(hit), _) if hit.distance < expected.unwrap_or(reach) => {
                    let depth = hit.point.y - origin.y - direction.y * hit.distance;
                    assert!((0.0..=1e-3).contains(&depth), "map {seed}, {origin} along {direction}: {hit:?}");
                    skims += 1;
                }
                (found, _) => panic!("map {seed}, {origin} along {direction}: {found:?}, not {expected:?}"),
            }
        }
    }
    assert!(hits > 2000 && skims < 20, "{hits} hits, {skims} skims");
}

#[test]
fn no_ray_slips_through_a_vertex_or_an_edge_even_500_km_out() {
    let far = Map::from_fn(UVec2::new(16_385, 20), DVec2::new(30.7, 0.3), |at| 8000.0 + (at.x * at.y).sin() * 9.0);
    for (seed, map) in (0..10).map(|seed| Map::random(seed, 3 * TILE_CELLS)).chain([far]).enumerate() {
        let (pyramid, rng) = (map.pyramid(), &mut Rng::with_seed(seed as u64));
        for _ in 0..4000 {
            // The corners and borders of cells, nodes, tiles and the map, and the middles of diagonals.
            let grain = rng.choice([0.5, 1.0, 4.0, 128.0]).unwrap();
            let at = ((map.random_point(rng) / map.cell / grain).round() * grain * map.cell).min(map.extent());
            let target = DVec3::new(at.x, map.height(at), at.y);
            let mut lean = || rng.choice([0.0, -0.0, 1.0, -1.0, 1e-12, -0.37]).unwrap();
            // Steeper than any ground, so that the target is the first that it can hit.
            let direction = DVec3::new(lean() * map.cell.x, -200.0 * map.cell.x, lean() * map.cell.y).normalize();
            let is_inland = at.min_element() > 0.0 && at.cmplt(map.extent()).all();
            let direction = if is_inland { direction } else { direction * DVec3::Y };
            let distance = rng.choice([0.0, 1.0, 1e3, 1e6]).unwrap();
            let hit = cast(&pyramid, target - direction * distance, direction, f64::INFINITY);
            assert!(hit.is_some_and(|hit| hit.point.distance(target) < 1e-4), "map {seed}, {target}, {direction}");
        }
    }
}

#[test]
fn no_level_ray_slips_along_the_lines_of_the_lattice() {
    let map = Map::from_fn(UVec2::splat(513), DVec2::splat(0.7), |at| (at / 0.7 - 256.0).abs().max_element());
    let (pyramid, middle) = (map.pyramid(), DVec3::new(256.0 * 0.7, 0.0, 256.0 * 0.7));
    for way in crate::map::lattice(UVec2::splat(5)).map(|way| (way - 2).as_dvec2()).filter(|way| *way != DVec2::ZERO) {
        for height in (1..256).map(f64::from) {
            let hit = cast(&pyramid, middle.with_y(height), DVec3::new(way.x, 0.0, way.y), f64::INFINITY).unwrap();
            assert!((hit.distance - (way / way.abs().max_element()).length() * height * 0.7).abs() < 1e-6);
        }
    }
}

#[test]
fn lines_of_sight_are_the_same_both_ways_and_blocked_from_either_side() {
    let mut clear = 0;
    for seed in 0..15 {
        let (map, rng) = (Map::random(seed, 2 * TILE_CELLS).with_holes(seed), &mut Rng::with_seed(seed));
        let pyramid = map.pyramid();
        for (a, b) in (0..300).map(|_| (random_place(&map, rng), random_place(&map, rng))) {
            let sinks = |from: DVec3, to: DVec3| brute_force(&map, from + DVec3::Y * 0.005, to - from) <= 1.0;
            let expected = !sinks(a, b) && !sinks(b, a);
            assert_eq!([is_clear(&pyramid, a, b), is_clear(&pyramid, b, a)], [expected; 2], "map {seed}, {a} to {b}");
            clear += usize::from(expected);
        }
    }
    assert!((500..4000).contains(&clear), "{clear}");
}

#[test]
fn a_cave_looks_out_and_the_ground_hides_nothing_that_stands_on_it() {
    let is_mouth = |at: DVec2| at.distance(DVec2::splat(50.0)) < 4.0;
    let pyramid = Map::from_fn(UVec2::splat(99), DVec2::ONE, |at| if is_mouth(at) { f64::NAN } else { 0.0 }).pyramid();
    let (inside, outside) = (DVec3::new(40.0, -3.0, 50.0), DVec3::new(60.0, 3.0, 50.0));
    assert!(is_clear(&pyramid, inside, outside) && !is_clear(&pyramid, inside, outside.with_z(90.0)));
    assert_eq!(cast(&pyramid, outside, inside - outside, 1e3), None);
    assert_eq!(cast(&pyramid, inside, DVec3::Y, 1e3), None);

    let foot = DVec3::new(3.0, 0.0, 3.0);
    assert!([foot, foot.with_x(90.0), outside].iter().all(|&other| is_clear(&pyramid, foot, other)));
    assert_eq!(cast(&pyramid, foot.with_y(-1e-4), DVec3::NEG_Y, 1.0).map(|hit| hit.distance), Some(0.0));
    assert_eq!(cast(&pyramid, foot, DVec3::ONE, 1e3), None);
}

#[test]
fn a_ray_goes_on_with_only_the_tiles_that_it_last_asked_for() {
    let mut most_loads = 0;
    for seed in 0..10 {
        let (map, rng) = (Map::random(seed, 6 * TILE_CELLS).with_holes(seed), &mut Rng::with_seed(seed));
        let (whole, over) = (map.pyramid(), DVec3::Y * f64::from(map.pyramid().bounds().max + 1.0));
        for _ in 0..200 {
            let (from, to) = (random_place(&map, rng), random_place(&map, rng));
            let mut ray = Ray::new(from, to - from, between(rng, 0.0, 12.0).exp2() * map.cell.x).unwrap();
            let (expected, mut loaded) = (whole.cast(&mut ray.clone()).unwrap(), only(&whole, &[]));
            for loads in 0.. {
                match loaded.cast(&mut ray) {
                    Err(Miss::NotLoaded(area)) if loads < 30 => loaded = only(&whole, &[area]),
                    found => {
                        let [found, expected] =
                            [found.unwrap(), expected].map(|hit| hit.map_or(-1.0, |it| it.distance));
                        assert!((found - expected).abs() < 1e-6, "map {seed}, {from} to {to}");
                        most_loads = most_loads.max(loads);
                        break;
                    }
                }
            }
            for reach in [1.0, 1e9] {
                let mut high = Ray::new(from.with_y(over.y), (to - from).with_y(0.0), reach).unwrap();
                assert_eq!(only(&whole, &[]).cast(&mut high), Ok(None));
            }
        }
    }
    assert!(most_loads > 2);
}

#[test]
fn wild_rays_end_and_hit_nothing_but_ground() {
    let (map, rng) = (Map::random(1, 2 * TILE_CELLS), &mut Rng::with_seed(0));
    let wild = [0.0, 1e-320, 1e-150, 1e-9, 1.0, 50.0, 1e7, 9e10, 1e150, f64::MAX, f64::INFINITY, f64::NAN];
    let (whole, mut hits) = (map.pyramid(), 0);
    let bare = only(&whole, &[]);
    for _ in 0..200_000 {
        let mut number = || rng.choice(wild).unwrap() * if rng.u8(..4) == 0 { -1.0 } else { 1.0 };
        let [a, b] = [(); 2].map(|()| DVec3::new(number(), number(), number()));
        for ray in [Ray::new(a, b, number()), Ray::between(a, b)].into_iter().flatten() {
            let _ = bare.cast(&mut ray.clone());
            if let Some(Hit { point, normal, .. }) = whole.cast(&mut ray.clone()).unwrap() {
                assert!((map.height(point.xz()) - point.y).abs() < 1e-2 && normal.is_normalized(), "{ray:?}");
                hits += 1;
            }
        }
    }
    assert!(hits > 100);
}
