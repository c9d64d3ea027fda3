//! Edits and holes, which must never leave a bake stale.

use escarp_scene::Cubes;
use escarp_tiles::{Area, Pyramid, TileId};
use fastrand::Rng;
use glam::{DVec3, UVec2};

use crate::map::{Map, between};
use crate::rays::{Claims, ENCLOSED, any_map, eye, ridges, sees_standing, settings, small_cubes, walled};

/// Levels a square at `height`, or makes it a hole if that is NaN.
fn level(map: &mut Map, pyramid: &mut Pyramid, first: UVec2, side: u32, height: f32) {
    let mut block = pyramid.block(Area { first, last: (first + side).min(map.size - 1) });
    if height.is_nan() {
        block.marks.iter_mut().for_each(|mark| mark.hole = true);
    } else {
        block.heights.fill(height);
        block.marks.fill(Default::default());
    }
    block.area.iter().for_each(|at| map.heights[(at.y * map.size.x + at.x) as usize] = height);
    pyramid.write(&block).unwrap();
}

#[test]
fn no_ray_contradicts_the_bake_after_edits_or_through_holes() {
    let mut claims = Claims::default();
    for seed in 0..24 {
        let (map, rng) = (any_map(seed), &mut Rng::with_seed(seed));
        let mut map = if seed % 2 == 0 && map.size.min_element() > 20 { map.with_holes(seed) } else { map };
        let (mut pyramid, settings) = (Pyramid::clone(&map.pyramid()), settings(&map, rng));
        let cubes = Cubes::bake(&pyramid, &settings).unwrap();
        for _ in 0..4 {
            for _ in 0..25 {
                let eye = eye(&map, &cubes, rng);
                claims.check(&map, (&cubes, settings.stature), &cubes.sight_from(&pyramid, eye), eye, rng);
            }
            let (first, side) = (map.size.map(|length| rng.u32(..length)), rng.u32(..map.size.min_element()) / 5);
            let is_hole = side > 0 && rng.u8(..4) == 0;
            let height = if is_hole { f32::NAN } else { (between(rng, -200.0, 200.0) * map.cell.x) as f32 };
            level(&mut map, &mut pyramid, first, side, height);
        }
    }
    assert!(claims.hidden > 10_000 && claims.too_far > 200, "{claims:?}");
}

#[test]
fn a_breach_opens_only_the_view_through_it_however_many_edits_follow() {
    let (through, aside) = (DVec3::new(200.0, 0.0, 40.0), DVec3::new(40.0, 0.0, 200.0));
    for height in [1.0, f32::NAN] {
        let mut map = walled();
        let mut pyramid = Pyramid::clone(&map.pyramid());
        let cubes = Cubes::bake(&pyramid, &small_cubes()).unwrap();
        assert!(cubes.is_current(&pyramid));
        level(&mut map, &mut pyramid, UVec2::new(90, 20), 44, height);
        let sight = cubes.sight_from(&pyramid, ENCLOSED);
        assert!(sees_standing(&sight, &map, through) && !sees_standing(&sight, &map, aside));
        assert!(sight.farthest() > 480.0 && !cubes.is_current(&pyramid));

        (0..300).for_each(|edit| level(&mut map, &mut pyramid, UVec2::splat(300), 1, edit as f32 / 300.0));
        assert!(sees_standing(&cubes.sight_from(&pyramid, ENCLOSED), &map, through));
        let outside = cubes.sight_from(&pyramid, DVec3::new(40.0, 3.0, 360.0));
        assert!(!sees_standing(&outside, &map, DVec3::new(170.0, 0.0, 360.0)), "the whole map is spoilt");

        for at in [UVec2::ZERO, UVec2::X] {
            pyramid.remove(TileId { level: 0, at }).unwrap();
        }
        let sight = cubes.sight_from(&pyramid, ENCLOSED);
        assert!(sight.can_hide() && sees_standing(&sight, &map, through), "unloading the edit forgets it");
    }
}

#[test]
fn a_hole_or_an_edit_that_is_itself_hidden_opens_no_view() {
    let mut map = walled();
    let mut pyramid = Pyramid::clone(&map.pyramid());
    level(&mut map, &mut pyramid, UVec2::new(180, 30), 10, f32::NAN);
    let cubes = Cubes::bake(&pyramid, &small_cubes()).unwrap();
    assert!(cubes.sight_from(&pyramid, ENCLOSED).farthest() < 220.0);
    level(&mut map, &mut pyramid, UVec2::new(200, 30), 10, 900.0);
    let (sight, tower) = (cubes.sight_from(&pyramid, ENCLOSED), DVec3::new(205.0, 900.0, 35.0));
    assert!(!sees_standing(&sight, &map, DVec3::new(250.0, 0.0, 40.0)));
    assert!(sight.sees_sphere(tower, 1.0) && sight.farthest() > tower.distance(ENCLOSED));
}

#[test]
fn nothing_is_hidden_on_another_terrain_or_an_earlier_snapshot() {
    let mut map = walled();
    let (before, mut after) = (map.pyramid(), Pyramid::clone(&map.pyramid()));
    level(&mut map, &mut after, UVec2::ZERO, 1, 2.0);
    let [baked_before, baked_after] = [&*before, &after].map(|pyramid| Cubes::bake(pyramid, &small_cubes()).unwrap());
    let flat = Map::from_fn(map.size, map.cell, |_| 0.0).pyramid();
    assert!(baked_before.sight_from(&walled().pyramid(), ENCLOSED).can_hide());
    for (cubes, pyramid) in [(&baked_after, &before), (&baked_before, &flat), (&baked_before, &ridges(0, 50).pyramid())]
    {
        assert!(!cubes.sight_from(pyramid, ENCLOSED.with_z(9.0)).can_hide());
    }
    let mut edited = Pyramid::clone(&flat);
    level(&mut map, &mut edited, UVec2::ZERO, 1, 2.0);
    assert!(!baked_before.sight_from(&edited, ENCLOSED).can_hide(), "it is no edited copy");
}
