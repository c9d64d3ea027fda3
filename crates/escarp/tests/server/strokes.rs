//! Brushes that are dragged, roads that follow the ground, and lakes that fill what was dug.

use escarp::{Brush, BrushTip, Clearing, Edit, Lake, Miss, Road, Stroke, StrokeTool, Terrain, World};
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::map::Map;

const SIDE: u32 = 97;
const CELL: f64 = 2.0;

fn hillside() -> Map {
    Map::from_fn(UVec2::splat(SIDE), DVec2::splat(CELL), |at| 50.0 + 0.05 * at.x + 0.02 * at.y)
}

fn samples() -> impl Iterator<Item = DVec2> {
    (0..SIDE * SIDE).map(|index| UVec2::new(index % SIDE, index / SIDE).as_dvec2() * CELL)
}

fn height(terrain: &Terrain, at: DVec2) -> Result<f64, Miss> {
    terrain.queries().height_at(at.x, at.y)
}

fn drag(terrain: &Terrain, tool: StrokeTool, tip: BrushTip, path: &[DVec2]) {
    let mut stroke = Stroke::new(tool, tip);
    path.iter().for_each(|at| stroke.move_to(terrain, DVec3::new(at.x, 20.0, at.y)).unwrap());
}

fn is_within(path: &[DVec2], radius: f64, at: DVec2) -> bool {
    path.windows(2).any(|pair| Clearing { from: pair[0], to: pair[1], radius }.contains(at))
}

#[test]
fn a_stroke_leaves_no_gap_and_the_same_ground_however_fast_it_is_made() {
    let (map, tools) = (hillside(), [StrokeTool::Cut, StrokeTool::Lower, StrokeTool::Raise, StrokeTool::Flatten]);
    let base = map.terrain();
    for seed in 0..16 {
        let (mut rng, tool) = (Rng::with_seed(seed), tools[seed as usize % tools.len()]);
        let tip = BrushTip { radius: 3.0 + 12.0 * rng.f64(), falloff: rng.f64(), strength: 0.2 + 0.8 * rng.f32() };
        let leaps = Vec::from_iter((0..rng.usize(2..5)).map(|_| DVec2::new(rng.f64(), rng.f64()) * 190.0));
        let mut creep = vec![leaps[0]];
        for pair in leaps.windows(2) {
            let mut shares = Vec::from_iter((0..rng.usize(..200)).map(|_| rng.f64()).chain([1.0]));
            shares.sort_by(f64::total_cmp);
            creep.extend(shares.into_iter().map(|share| pair[0].lerp(pair[1], share)));
        }
        let [fast, slow] = [&leaps, &creep].map(|path| {
            let terrain = map.terrain();
            drag(&terrain, tool, tip, path);
            terrain
        });
        for at in samples() {
            let [before, fast, slow] = [&base, &fast, &slow].map(|terrain| height(terrain, at).ok());
            assert!(fast.zip(slow).map_or(fast == slow, |(a, b)| (a - b).abs() < 1e-3), "seed {seed} at {at}");
            assert!(fast != before || !is_within(&leaps, 0.7 * tip.radius, at), "seed {seed} has a gap at {at}");
            assert!(fast == before || is_within(&leaps, tip.radius + 1.5 * CELL, at), "seed {seed} strays to {at}");
        }
        assert!(fast.undo().unwrap() && fast.edits().is_empty(), "seed {seed} takes more than one undo");
    }
}

#[test]
fn strength_falloff_and_dwelling_shape_a_dab() {
    let rise = |falloff, strength, seconds, aside: f64| {
        let (terrain, at) = (hillside().terrain(), DVec2::new(100.0 + aside, 100.0));
        let (before, tip) = (height(&terrain, at).unwrap(), BrushTip { radius: 20.0, falloff, strength });
        let mut stroke = Stroke::new(StrokeTool::Raise, tip);
        stroke.move_to(&terrain, DVec3::splat(100.0)).and_then(|()| stroke.dwell(&terrain, seconds)).unwrap();
        height(&terrain, at).unwrap() - before
    };
    let full = rise(0.0, 1.0, 0.0, 0.0);
    for (share, expected) in [
        (rise(0.0, 0.25, 0.0, 0.0), 0.25),
        (rise(0.0, 1.0, 0.0, 18.0), 1.0),
        (rise(0.5, 1.0, 0.0, 10.0), 1.0),
        (rise(1.0, 1.0, 0.0, 10.0), 0.5),
        (rise(0.0, 1.0, 0.0, 22.0), 0.0),
        (rise(0.0, 1.0, 0.5, 0.0), 7.0),
    ] {
        assert!(full > 1.0 && (share / full - expected).abs() < 1e-3, "{share} of {full} is not {expected}");
    }
}

#[test]
fn a_lifted_stroke_skips_ground_and_a_bad_one_is_refused() {
    let (terrain, tip) = (hillside().terrain(), BrushTip { radius: 5.0, falloff: 0.5, strength: 1.0 });
    let mut stroke = Stroke::new(StrokeTool::Cut, tip);
    stroke.move_to(&terrain, DVec3::splat(20.0)).unwrap();
    assert!([f64::NAN, f64::INFINITY, 1e12].iter().all(|&far| stroke.move_to(&terrain, DVec3::splat(far)).is_err()));
    stroke.lift();
    stroke.move_to(&terrain, DVec3::splat(120.0)).unwrap();
    assert_eq!([20.0, 70.0, 120.0].map(|at| height(&terrain, DVec2::splat(at)).is_ok()), [false, true, false]);
    for tip in
        [BrushTip { radius: 0.0, ..tip }, BrushTip { falloff: 2.0, ..tip }, BrushTip { strength: f32::NAN, ..tip }]
    {
        assert!(Stroke::new(StrokeTool::Raise, tip).move_to(&terrain, DVec3::splat(60.0)).is_err());
    }
}

#[test]
fn a_road_follows_the_ground_but_for_its_bumps_and_is_one_step() {
    let trend = |at: DVec2| 50.0 + 0.1 * at.x;
    let terrain = Map::from_fn(UVec2::splat(SIDE), DVec2::splat(CELL), |at| trend(at) + (at.x / 6.0).sin()).terrain();
    let course = [DVec2::new(10.0, 60.0), DVec2::new(180.0, 60.0)];
    let road = Road::over(&terrain, &course, 4.0).unwrap();
    assert!(terrain.build_road(&road).unwrap().samples > 100);
    for at in (50..140).map(|x| DVec2::new(x.into(), 60.0)) {
        assert!((height(&terrain, at).unwrap() - trend(at)).abs() < 0.4, "{at}");
        assert!(terrain.alterations().clearings_in(at, at).any(|clearing| clearing.contains(at)));
    }
    assert!(road.points[0].xz() == course[0] && terrain.undo().unwrap() && terrain.edits().is_empty());
    for course in [&[][..], &course[..1], &[course[0]; 2], &[course[0], DVec2::NAN], &[course[0], DVec2::splat(1e9)]] {
        assert!(Road::over(&terrain, course, 4.0).is_err(), "{course:?}");
    }
}

#[test]
fn a_lake_fills_just_the_hollow_that_was_dug_and_opens_again_from_its_file() {
    let (map, folder) = (hillside(), tempfile::tempdir().unwrap());
    for seed in 0..8 {
        let (mut rng, dug, file) = (Rng::with_seed(seed), map.terrain(), folder.path().join("w.toml"));
        let path = Vec::from_iter((0..4).map(|_| DVec2::new(rng.f64(), rng.f64()) * 100.0 + 50.0));
        assert_eq!(dug.lake_in_hollow(path[0]).unwrap(), None);
        drag(&dug, StrokeTool::Flatten, BrushTip { radius: 9.0, falloff: 0.6, strength: 1.0 }, &path);
        let lake = dug.lake_in_hollow(path[1]).unwrap().unwrap();
        World { lakes: vec![lake.clone()], ..World::default() }.save(&file).unwrap();
        let filled = map.terrain_in(&World::open(&file).unwrap());
        filled.apply_edits(&dug.edits()).unwrap();

        let level = f64::from(lake.level);
        let is_wet = |at: DVec2| filled.queries().water_at(at.x, at.y).unwrap().is_some();
        for at in samples() {
            let is_deep = height(&dug, at).unwrap() < level;
            assert!(is_wet(at) == is_deep || !is_within(&path, 7.0, at), "seed {seed} at {at}");
            assert!(!is_wet(at) || is_within(&path, 9.0, at), "seed {seed} leaks to {at}");
        }
        let lowest_bank = samples().filter(|&at| is_within(&path, 9.0, at)).map(|at| 50.0 + 0.05 * at.x + 0.02 * at.y);
        assert!((lowest_bank.fold(f64::INFINITY, f64::min) - level).abs() < 0.5, "seed {seed} is not full");
        assert_eq!(filled.lake_in_hollow(path[1]).unwrap(), None);
    }
}

#[test]
fn an_outline_may_reach_off_the_map_and_a_hollow_that_drains_holds_nothing() {
    let outline = vec![DVec2::new(-1e11, -1e11), DVec2::new(1e11, -1e11), DVec2::new(0.0, 1e11)];
    let world = World { lakes: vec![Lake { outline, ..Lake::new([0.0, 0.0], 52.0) }], ..World::default() };
    let terrain = hillside().terrain_in(&world);
    assert_eq!([0.0, 100.0].map(|x| terrain.queries().water_at(x, 0.0).unwrap().is_some()), [true, false]);

    let (terrain, pit) = (hillside().terrain(), DVec2::splat(100.0));
    terrain.edit(&Edit::Lower(Brush::soft(pit, 20.0), 9.0)).unwrap();
    assert!(terrain.lake_in_hollow(pit + 9.0).unwrap().is_some());
    terrain.edit(&Edit::Hole(Brush::circle(pit, 3.0), true)).unwrap();
    for at in [pit, pit + 9.0, DVec2::splat(-5.0), DVec2::NAN] {
        assert_eq!(terrain.lake_in_hollow(at).unwrap(), None, "{at}");
    }
}
