//! Lakes and rivers, against flood fills and the heights that they were made on.

use std::collections::HashSet;

use escarp::water::{Error as WaterError, LakeProblem, RiverProblem};
use escarp::{Brush, Edit, Error, Lake, Miss, River, Terrain, WaterLevel, WaterPoint, World};
use fastrand::Rng;
use glam::{DVec2, DVec3, IVec2, UVec2};

use crate::map::{Map, between, lattice};
use crate::streaming::{RANGE, budget, streamed};
use crate::{bare, world};

/// In cells.
const HOLLOW: DVec2 = DVec2::new(30.0, 40.0);

/// A valley that falls eastward to below 0, with a hollow and a mound on its floor.
pub fn valley(cell: f64) -> Map {
    Map::from_fn(UVec2::new(140, 81), DVec2::splat(cell), |at| {
        let (at, bump) = (at / cell, |middle: DVec2, at: DVec2| (-at.distance_squared(middle) / 60.0).exp());
        30.0 - at.x / 4.0 + 0.012 * (at.y - 40.0).powi(2) - 12.0 * bump(HOLLOW, at)
            + 6.0 * bump(DVec2::new(75.0, 42.0), at)
    })
}

/// A sea, the lake, a river through both, and a tributary.
pub fn watered(cell: f64, base: &World) -> World {
    let river = |points: &[[f64; 2]], width| River::new(points.iter().map(|&at| DVec2::from(at) * cell), width);
    let main = [[4.0, 38.0], [30.0, 40.0], [55.0, 36.0], [75.0, 43.0], [100.0, 37.0], [132.0, 40.0]];
    World {
        water_level: Some(WaterLevel::Metres(0.0)),
        lakes: vec![Lake::new(HOLLOW * cell, 18.0)],
        rivers: vec![river(&[[80.0, 8.0], [92.0, 22.0], [100.0, 37.0]], 6.0), river(&main, 14.0)],
        ..base.clone()
    }
}

fn water(terrain: &Terrain, at: DVec2) -> Option<WaterPoint> {
    terrain.wait_for(|queries| queries.water_at(at.x, at.y)).unwrap().flatten()
}

fn height(terrain: &Terrain, at: DVec2) -> f64 {
    terrain.wait_for(|queries| queries.height_at(at.x, at.y)).unwrap().unwrap()
}

fn load(map: &Map, world: &World) -> Result<Terrain, Error> {
    let (width, height) = map.size.into();
    Terrain::new(
        escarp::heightmap::Heightmap { width, height, cell: map.cell.into(), heights: map.heights.clone() },
        world,
    )
}

/// The samples that water at `level` reaches along the surface, or `None` if it reaches the map's edge.
fn flood(map: &Map, from: IVec2, level: f64) -> Option<HashSet<IVec2>> {
    let (mut wet, mut waiting) = (HashSet::from([from]), vec![from]);
    while let Some(at) = waiting.pop() {
        if at.min_element() == 0 || (at + 1).cmpeq(map.size.as_ivec2()).any() {
            return None;
        }
        for next in lattice(UVec2::splat(3)).map(|step| at + step - 1) {
            let halfway = map.height((at + next).as_dvec2() / 2.0 * map.cell);
            let is_edge = (halfway - (map.sample(at) + map.sample(next)) / 2.0).abs() < 1e-9;
            waiting.extend((is_edge && map.sample(next) < level && wet.insert(next)).then_some(next));
        }
    }
    Some(wet)
}

#[test]
fn a_lake_is_what_a_flood_fill_reaches_and_stands_no_higher_than_its_rim() {
    let mut outcomes = [0; 3];
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let hills = |at: DVec2| 9.0 * (at.x / 16.0).sin() * (at.y / 24.0).cos();
        let map = Map::from_fn(UVec2::new(50, 41), DVec2::new(4.0, 8.0), |at| hills(at) + 4.0 * rng.f64());
        let from = IVec2::new(rng.i32(5..45), rng.i32(5..35));
        let from =
            lattice(UVec2::splat(3)).map(|step| from + step).min_by(|a, b| map.sample(*a).total_cmp(&map.sample(*b)));
        let (from, rise) = (from.unwrap(), between(rng, 0.1, 6.0));
        let lake = Lake::new(from.as_dvec2() * map.cell, (map.sample(from) + rise) as f32);
        let terrain = match load(&map, &World { lakes: vec![lake.clone()], ..bare() }) {
            Err(Error::Water(WaterError::Lake(0, LakeProblem::NoBasin(_)))) => {
                assert!(flood(&map, from, map.sample(from) + 1e-4).is_none(), "seed {seed}");
                outcomes[0] += 1;
                continue;
            }
            other => other.unwrap(),
        };
        let level = water(&terrain, lake.at).unwrap().height;
        let spills = flood(&map, from, lake.level.into()).is_none();
        assert_eq!(spills, terrain.assumptions().iter().any(|note| note.contains("spills")), "seed {seed}");
        assert!(
            if spills { flood(&map, from, level + 1e-4).is_none() } else { level == f64::from(lake.level) },
            "seed {seed}"
        );
        let wet = flood(&map, from, level).unwrap();
        for at in lattice(map.size) {
            let found = water(&terrain, at.as_dvec2() * map.cell).map(|it| (it.height, it.depth));
            assert_eq!(found, wet.contains(&at).then(|| (level, level - map.sample(at))), "seed {seed} at {at}");
        }
        outcomes[1 + usize::from(spills)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count >= 3), "{outcomes:?}");
}

#[test]
fn a_dam_holds_a_lake_in_a_valley_that_has_no_basin() {
    let (map, lake) = (valley(4.0), Lake::new([380.0, 160.0], 9.0));
    assert!(load(&map, &World { lakes: vec![lake.clone()], ..bare() }).is_err());
    let dam = vec![DVec2::new(430.0, 20.0), DVec2::new(450.0, 160.0), DVec2::new(430.0, 300.0)];
    let terrain = map.terrain(&World { lakes: vec![Lake { dam, ..lake }], ..bare() });
    assert_eq!(
        [380.0, 450.0, 540.0].map(|x| water(&terrain, DVec2::new(x, 160.0)).map(|it| it.height)),
        [Some(9.0), None, None]
    );
}

#[test]
fn a_river_is_wet_all_along_and_never_runs_uphill() {
    for (cell, exaggeration) in [(1.0, 1.0), (4.0, 2.5), (10.0, 1.0), (30.0, 1.0)] {
        let (map, world) = (valley(cell), World { exaggeration: Some(exaggeration), ..watered(cell, &bare()) });
        let terrain = map.terrain(&world);
        assert!(terrain.revision() == 0 && terrain.edits().is_empty() && !terrain.undo().unwrap());
        let mut middles = Vec::new();
        for river in &world.rivers {
            let points = river.points.iter().map(|at| DVec3::new(at.x, 0.0, at.y)).collect();
            let road = escarp::Road { points, width: 1.0, shoulder: 0.0, layer: None, pinned: false };
            let line: Vec<_> = road.centre_line().iter().map(|at| DVec2::new(at.x, at.z)).collect();
            for pair in line.windows(2) {
                let [from, to] =
                    [pair[0], pair[1]].map(|at| water(&terrain, at).unwrap_or_else(|| panic!("{at} is dry")));
                assert!(to.height <= from.height + 0.02, "{cell} m: {from:?} to {to:?} at {}", pair[0]);
                let is_falling = to.height < from.height - 0.02;
                assert!(!is_falling || from.flow.as_dvec2().dot(pair[1] - pair[0]) > 0.0, "{from:?} at {}", pair[0]);
                let below =
                    terrain.queries().cast_ray(DVec3::new(pair[0].x, from.height, pair[0].y), DVec3::NEG_Y, 1e3);
                assert!((from.height - below.unwrap().unwrap().point.y - from.depth).abs() < 1e-3);
            }
            middles.extend(line);
        }
        assert_eq!(water(&terrain, HOLLOW * cell).unwrap().height, f64::from(18.0 * exaggeration));
        assert_eq!(water(&terrain, DVec2::new(132.0, 40.0) * cell).unwrap().height, 0.0);

        for at in lattice(map.size).map(|at| at.as_dvec2() * cell) {
            if middles.iter().all(|middle| middle.distance(at) > 7.0 + 28.0 * cell) {
                assert!((height(&terrain, at) - map.height(at) * f64::from(exaggeration)).abs() < 1e-4, "at {at}");
            }
        }
    }
}

#[test]
fn water_ends_only_at_a_shore_and_has_no_step_where_two_meet() {
    for cell in [2.0, 10.0, 30.0] {
        let (map, rng) = (valley(cell), &mut Rng::with_seed(1));
        let terrain = map.terrain(&watered(cell, &bare()));
        let queries = terrain.queries();
        let surface = |at: DVec2| {
            let water = queries.water_at(at.x, at.y).unwrap();
            water.map_or(queries.height_at(at.x, at.y).unwrap(), |water| water.height)
        };
        for z in (0..40).map(|_| between(rng, 0.0, 80.0)) {
            for x in 0..139 * 40 {
                let [from, to] = [x, x + 1].map(|x| DVec2::new(f64::from(x) / 40.0, z) * cell);
                assert!((surface(from) - surface(to)).abs() < 0.15, "{cell} m: a step at {}", from / cell);
            }
        }
    }
}

#[test]
fn a_river_runs_from_its_higher_end_whichever_comes_first() {
    let (map, mut world) = (valley(4.0), watered(4.0, &bare()));
    let forward = map.terrain(&world);
    world.rivers.reverse();
    world.rivers.iter_mut().for_each(|river| river.points.reverse());
    let backward = map.terrain(&world);
    for at in lattice(map.size).map(|at| at.as_dvec2() * 4.0) {
        assert_eq!((height(&forward, at), water(&forward, at)), (height(&backward, at), water(&backward, at)));
    }
}

#[test]
fn shore_rules_know_of_lakes_and_rivers() {
    let rules = "layer = [{ colour = [0, 90, 0] }, { colour = [200, 200, 0], shore = { below = 1 } }]";
    for cell in [4.0, 30.0] {
        let world = watered(cell, &world(rules));
        let (map, rng) = (valley(cell), &mut Rng::with_seed(2));
        let terrain = map.terrain(&world);
        let is_beach = |at: DVec2| terrain.queries().material_at(at.x, at.y).unwrap()[0].0 == 1;
        let places: Vec<_> = (0..1500).map(|_| map.random_point(rng)).filter(|at| at.x < 110.0 * cell).collect();
        let (wet, dry): (Vec<_>, Vec<_>) = places.into_iter().partition(|&at| water(&terrain, at).is_some());
        assert!(wet.len() > 30 && wet.iter().all(|&at| is_beach(at)));
        assert!(dry.iter().filter(|&&at| is_beach(at)).count() < wet.len());
    }
}

#[test]
fn scatter_keeps_out_of_a_river_that_is_narrower_than_its_spacing() {
    for (shore, is_dry) in [("", true), (", shore = { above = 1 }", true), (", shore = { above = -9 }", false)] {
        let rules = (0..20).map(|seed| format!("{{ model = 'rock', density = 100, seed = {seed}{shore} }},"));
        let rules = world(&format!("layer = [{{ colour = [0, 90, 0] }}]\nscatter = [{}]", String::from_iter(rules)));
        let world = World { rivers: vec![River::new([[4.0, 20.0], [40.0, 50.0], [95.0, 40.0]], 4.0)], ..rules };
        let terrain = valley(1.0).terrain(&world);
        let population = world.populate(&terrain, None).unwrap();
        let mut rocks = terrain.queries().objects_in(&population, DVec2::ZERO, terrain.extent()).unwrap();
        assert_eq!(
            rocks.all(|it| water(&terrain, DVec2::new(it.position.x, it.position.z)).is_none()),
            is_dry,
            "{shore}"
        );
    }
}

#[test]
fn streamed_ground_has_the_same_water_as_ground_in_memory() {
    let river = River::new([[900.0, 700.0], [1500.0, 1300.0], [2300.0, 1200.0], [3100.0, 2100.0]], 30.0);
    let world = World { rivers: vec![river.clone()], ..bare() };
    let (whole, streamed) = (RANGE.terrain(&world), streamed(&world, 4000));
    assert!(streamed.revision() == 0 && streamed.edits().is_empty());
    assert!(matches!(streamed.queries().water_at(1500.0, 1300.0), Err(Miss::NotLoaded(_))));
    let rng = &mut Rng::with_seed(3);
    // Twice, so that the beds are evicted and come back.
    for middle in river.points.iter().chain(&[DVec2::splat(7000.0)]).cycle().take(10) {
        for at in (0..50).map(|_| middle + (DVec2::new(rng.f64(), rng.f64()) - 0.5) * 200.0) {
            assert_eq!((height(&whole, at), water(&whole, at)), (height(&streamed, at), water(&streamed, at)));
        }
    }
    assert!(water(&streamed, river.points[1]).is_some() && streamed.stream_counters().evicted > 0);

    let world = World { rivers: vec![river.clone()], ..crate::world("landscape = { size = 513, seed = 3 }") };
    let (whole, on_demand) = (Terrain::load(&world).unwrap(), Terrain::load_with(&world, &budget(2000)).unwrap());
    assert!(river.points.iter().all(|&at| water(&whole, at).is_some_and(|it| Some(it) == water(&on_demand, at))));
}

#[test]
fn edits_outlast_a_new_river_and_a_bake_carves_once() {
    let (map, folder) = (valley(4.0), tempfile::tempdir().unwrap());
    let (ford, file) = (DVec2::new(55.0, 36.0) * 4.0, folder.path().join("ford.edits"));
    let dry = map.terrain(&bare());
    dry.edit(&Edit::Flatten(Brush::circle(ford, 12.0), 25.0)).unwrap();
    dry.edits().save(&file).unwrap();

    let world = World { edits: Some(file), ..map.saved_in(folder.path(), &watered(4.0, &bare())) };
    world.bake(folder.path().join("valley.escarp"), drop).unwrap();
    let (loaded, baked) = (Terrain::load(&world).unwrap(), Terrain::open(folder.path().join("valley.escarp")).unwrap());
    assert_eq!((height(&loaded, ford), water(&loaded, ford)), (25.0, None));
    map.terrain(&bare()).apply_edits(&loaded.edits()).unwrap();
    for at in lattice(map.size).map(|at| at.as_dvec2() * 4.0) {
        assert!((height(&loaded, at) - height(&baked, at)).abs() < 0.05, "at {at}");
    }
}

#[test]
fn water_that_cannot_be_is_refused_by_name() {
    let map = valley(4.0);
    let refusal =
        |world: World| load(&map, &World { water_level: Some(WaterLevel::Metres(0.0)), ..world }).unwrap_err();
    let lake = |x: f64, z: f64, level| refusal(World { lakes: vec![Lake::new([x, z], level)], ..bare() });
    assert!(matches!(lake(-1.0, 9.0, 5.0), Error::Water(WaterError::Lake(0, LakeProblem::OffMap))));
    assert!(matches!(lake(120.0, 160.0, 5.0), Error::Water(WaterError::Lake(0, LakeProblem::Dry(_)))));
    assert!(matches!(lake(540.0, 160.0, 5.0), Error::Water(WaterError::Lake(0, LakeProblem::Submerged))));
    assert!(lake(400.0, 100.0, 1e6).to_string().ends_with("all the way to the sea"));
    assert!(lake(120.0, 160.0, f32::NAN).to_string().starts_with("`lake[0].level`"));

    let river = |points: &[[f64; 2]], width| {
        refusal(World { rivers: vec![River::new(points.iter().copied(), width)], ..watered(4.0, &bare()) })
    };
    assert!(matches!(
        river(&[[9.0, 9.0], [9.0, 1e4]], 5.0),
        Error::Water(WaterError::River(0, RiverProblem::OffMap(1)))
    ));
    assert!(matches!(river(&[[9.0, 9.0]; 3], 5.0), Error::Water(WaterError::River(0, RiverProblem::NoLength))));
    assert!(river(&[[9.0, 9.0], [540.0, 160.0], [120.0, 160.0]], 5.0).to_string().contains("would run uphill"));
    assert!(river(&[[9.0, 9.0], [90.0, 9.0]], 0.0).to_string().starts_with("`river[0].width`"));
    assert!(matches!(river(&[[9.0, 9.0], [500.0, 300.0]].repeat(5000), 5.0), Error::Water(WaterError::TooLarge)));
}

#[test]
fn a_converted_map_has_the_beds() {
    let (map, folder) = (valley(4.0), tempfile::tempdir().unwrap());
    let (world, path) = (map.saved_in(folder.path(), &watered(4.0, &bare())), folder.path().join("carved.tif"));
    world.rows().unwrap().save(&path, drop).unwrap();
    let (carved, converted) = (map.terrain(&world), Terrain::open(path).unwrap());
    assert!(lattice(map.size).map(|at| at.as_dvec2() * 4.0).all(|at| height(&carved, at) == height(&converted, at)));
}

/// Rough hills that fall eastward, with a hollow in the middle. `flatten` takes a position in cells, and a height.
fn surveyed(flatten: impl Fn(DVec2, f64) -> f64) -> Map {
    let rng = &mut Rng::with_seed(4);
    Map::from_fn(UVec2::new(150, 130), DVec2::splat(10.0), |at| {
        let (at, rough) = (at / 10.0, (at.x / 70.0).sin() * (at.y / 50.0).cos() * 3.0 + rng.f64() * 0.5);
        let hollow = 70.0 * (-at.distance_squared(DVec2::new(60.0, 65.0)) / 700.0).exp();
        flatten(at, 600.0 - (at.x - 100.0).max(0.0) * 4.0 - hollow + rough)
    })
}

#[test]
fn flat_lakes_in_files_are_filled_and_other_flat_ground_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let open = |map: &Map, text: &str| Terrain::load(&map.saved_in(folder.path(), &world(text))).unwrap();
    let wet = |terrain: &Terrain| {
        let is_wet = |at: &IVec2| water(terrain, at.as_dvec2() * 10.0).is_some();
        HashSet::<IVec2>::from_iter(lattice(UVec2::new(150, 130)).filter(is_wet))
    };
    // As a survey has it, in two strips that do not quite agree.
    let lake =
        surveyed(|at, height| if at.x > 100.0 { height } else { height.max(if at.y < 60.0 { 560.0 } else { 560.4 }) });
    let expected = flood(&lake, IVec2::new(60, 65), 560.7).unwrap();
    assert_eq!(wet(&open(&lake, "")), expected);
    assert_eq!(wet(&open(&lake, "exaggeration = 3")), expected);
    let pack = folder.path().join("lake.escarp");
    lake.saved_in(folder.path(), &world("")).bake(&pack, drop).unwrap();
    assert!(wet(&Terrain::open(&pack).unwrap()).symmetric_difference(&expected).count() < 5);
    #[cfg(feature = "http")]
    {
        let server = crate::nginx::Nginx::start();
        std::fs::copy(&pack, server.root().join("lake.escarp")).unwrap();
        let served = World::from_inputs(&[server.url("lake.escarp")]).unwrap();
        assert!(wet(&Terrain::load(&served).unwrap()).is_empty());
        assert!(!wet(&Terrain::load(&World { natural_water: Some(true), ..served }).unwrap()).is_empty());
    }
    assert!(
        wet(&open(&lake, "natural-water = false")).is_empty() && wet(&open(&lake, "water-level = 'none'")).is_empty()
    );
    assert!(wet(&lake.terrain(&world(""))).is_empty());
    for own in ["layer = [{ texture = 'sand' }]", "scatter = [{ model = 'rock', density = 1 }]"] {
        assert!(wet(&open(&lake, own)).is_empty(), "{own}");
        assert_eq!(wet(&open(&lake, &format!("natural-water = true\n{own}"))), expected);
    }

    for (own, is_flooded) in [
        ("object = [{ model = 'house', at = [9, 9] }]", false),
        ("light = [{ at = [9, 3, 9] }]", false),
        ("object = [{ model = 'house', at = [600, 650] }]", true),
    ] {
        let terrain = open(&lake, own);
        let population = world(own).populate(&terrain, None).unwrap();
        assert_eq!(wet(&terrain), expected, "{own}");
        assert!(population.census().rules().len() > 0 && !population.grass().is_empty(), "{own} cost it its plants");
        assert_eq!(population.notes.iter().any(|note| note.contains("natural-water")), is_flooded, "{own}");
    }

    let within = |at: DVec2, middle: DVec2| (at - middle).abs().max_element() < 12.0;
    for (name, map) in [
        ("a plain", surveyed(|_, _| 300.0)),
        ("a made-up floor", surveyed(|at, height| if at.x > 100.0 { 600.0 } else { height.max(560.0) })),
        ("terraces", surveyed(|_, height| (height / 10.0).round() * 10.0)),
        ("a void on a slope", surveyed(|at, height| if within(at, DVec2::new(125.0, 65.0)) { 500.0 } else { height })),
        ("a sunken void", surveyed(|at, height| if within(at, DVec2::new(20.0, 20.0)) { 500.0 } else { height })),
    ] {
        assert!(wet(&open(&map, "")).is_empty(), "{name}");
    }
}

#[test]
fn the_built_in_landscape_has_a_lake_and_rivers_and_takes_edits_from_before_it_had() {
    let (wet, dry) = (Terrain::load(&world("")).unwrap(), Terrain::load(&world("natural-water = false")).unwrap());
    let [lake, river] = [DVec2::new(12650.0, 8400.0), DVec2::new(13612.0, 8855.0)];
    assert!(wet.assumptions().is_empty(), "{:?}", wet.assumptions());
    assert!(water(&wet, lake).unwrap().height == 140.0 && water(&wet, river).unwrap().flow.length() > 0.5);
    assert_eq!([lake, river].map(|at| water(&dry, at)), [None; 2]);
    dry.edit(&Edit::Raise(Brush::circle(river, 30.0), 9.0)).unwrap();
    wet.apply_edits(&dry.edits()).unwrap();
    assert_eq!(height(&wet, river), height(&dry, river));

    // A world's own edits open with the water that they were made with.
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.edits");
    for saved in [wet, dry] {
        saved.edits().save(&path).unwrap();
        let opened = Terrain::load(&World { edits: Some(path.clone()), ..world("") }).unwrap();
        assert_eq!(water(&opened, lake), water(&saved, lake));
    }
}

#[test]
fn gravel_lies_by_lakes_and_leaves_the_sand_of_a_high_sea() {
    let terrain = valley(4.0).terrain(&world("water-level = 10\nlake = [{ at = [120, 160], level = 18 }]"));
    let layer = |at: DVec2| terrain.wait_for(|queries| queries.material_at(at.x, at.y)).unwrap().unwrap()[0].0;
    let [sand, gravel] = [4, 9];
    assert_eq!([layer(DVec2::new(88.0, 40.0) * 4.0), layer(HOLLOW * 4.0)], [sand, gravel]);
}

#[test]
fn nothing_is_scattered_in_a_lake_or_a_river() {
    for cell in [2.0, 10.0, 30.0] {
        let rule = format!("scatter = [{{ model = 'rock', density = {}, draw-distance = 20 }}]", 5e3 / cell / cell);
        let (map, world) = (valley(cell), World { scatter: world(&rule).scatter, ..watered(cell, &bare()) });
        let terrain = map.terrain(&world);
        let population = world.populate(&terrain, None).unwrap();
        let rocks: Vec<_> = terrain.queries().objects_in(&population, DVec2::ZERO, map.extent()).unwrap().collect();
        let is_wet = |at: DVec3| water(&terrain, DVec2::new(at.x, at.z)).is_some_and(|it| it.height > 0.0);
        assert_eq!(rocks.iter().filter(|rock| is_wet(rock.position)).count(), 0, "{cell} m");
        assert!(rocks.len() > 3000, "{cell} m: {}", rocks.len());
    }
}
