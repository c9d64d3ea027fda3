//! Edits, against plain formulas; and their file.

use escarp::heightmap::Heightmap;
use escarp::{Alteration, Brush, Clearing, Edit, Edited, Edits, Error, Miss, ObjectKey, Paths, Placement, Road};
use escarp::{Terrain, World};
use escarp_tiles::{Area, Block, Pyramid};
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::map::{Map, between, tiles};
use crate::streaming::{RANGE, budget, eventually, streamed};
use crate::{bare, world};

pub fn two_layers() -> World {
    world("water-level = 'none'\nlayer = [{ colour = [9, 9, 9] }, { colour = [200, 0, 0], opacity = 0 }]")
}

pub fn plain() -> Terrain {
    Map::from_fn(UVec2::splat(300), DVec2::new(1.0, 2.0), |_| 10.0).terrain(&two_layers())
}

pub fn everything(terrain: &Terrain) -> Block {
    let hold = terrain.keep_loaded(terrain.position(), 1e6);
    hold.wait().unwrap();
    terrain.snapshot().block(Area::of_size(terrain.snapshot().size()))
}

fn height(terrain: &Terrain, x: f64, z: f64) -> Result<f64, Miss> {
    terrain.snapshot().height_at(x, z)
}

pub fn edit_at_random(terrain: &Terrain, rng: &mut Rng) {
    let point = |rng: &mut Rng| DVec2::new(rng.f64(), rng.f64()) * terrain.extent() + terrain.position().xz();
    let (at, size) = (point(rng), between(rng, 0.002, 0.04) * terrain.extent().x);
    edit_near(terrain, at, size, rng);
}

pub fn edit_near(terrain: &Terrain, at: DVec2, size: f64, rng: &mut Rng) {
    let brush = Brush { falloff: size * rng.f64(), strength: 0.3 + 0.7 * rng.f32(), ..Brush::circle(at, size) };
    let points =
        [0.0, 3.0, 6.0].map(|along| at + DVec2::new(along, rng.f64()) * size).map(|it| DVec3::new(it.x, 500.0, it.y));
    let road = Road { points: points.into(), width: size / 3.0, shoulder: size, layer: Some(1), pinned: rng.bool() };
    let ramp = Heightmap { width: 2, height: 2, cell: [size; 2], heights: vec![0.0, 9.0, -3.0, f32::NAN] };
    let edits = [
        Edit::Raise(brush, 90.0),
        Edit::Lower(brush, 40.0),
        Edit::Flatten(brush, 300.0),
        Edit::Smooth(brush),
        Edit::Paint(brush, rng.u8(..2)),
        Edit::Hole(brush, true),
        Edit::Pin(brush, true),
        Edit::Road(&road),
        Edit::Unpaint(brush),
        Edit::Stamp(brush, &ramp),
    ];
    terrain.edit(&edits[rng.usize(..edits.len())]).unwrap();
}

#[test]
fn each_brush_does_what_it_says_in_the_games_space() {
    let (terrain, shift) = (plain(), DVec3::new(5e5, 100.0, -64.0));
    terrain.set_position(shift).unwrap();
    let (at, edit) = (|x, z| DVec2::new(x, z) + shift.xz(), |edit| terrain.edit(&edit).unwrap());
    edit(Edit::Raise(Brush::soft(at(128.0, 256.0), 20.0), 8.0));
    assert_eq!([128.0, 138.0, 148.0].map(|x| height(&terrain, x, 256.0)), [Ok(18.0), Ok(14.0), Ok(10.0)]);
    edit(Edit::Lower(Brush::circle(at(20.0, 20.0), 4.0), 9.0));
    assert_eq!([24.0, 25.0].map(|x| height(&terrain, x, 20.0)), [Ok(1.0), Ok(10.0)]);
    edit(Edit::Flatten(Brush::rectangle(at(60.0, 70.0), at(50.0, 50.0)), 119.0));
    assert_eq!([49.0, 50.0, 60.0, 61.0].map(|x| height(&terrain, x, 70.0)), [Ok(10.0), Ok(19.0), Ok(19.0), Ok(10.0)]);
    edit(Edit::Smooth(Brush::circle(at(50.0, 60.0), 3.0)));
    assert_eq!([49.0, 50.0].map(|x| height(&terrain, x, 60.0)), [Ok(13.0), Ok(16.0)]);
    let ramp = Heightmap { width: 2, height: 2, cell: [8.0; 2], heights: vec![0.0, 4.0, 0.0, 4.0] };
    edit(Edit::Stamp(Brush::circle(at(200.0, 100.0), 50.0), &ramp));
    assert_eq!([196.0, 202.0, 205.0].map(|x| height(&terrain, x, 100.0)), [Ok(10.0), Ok(13.0), Ok(10.0)]);
    edit(Edit::Write {
        first: UVec2::new(297, 0),
        width: 4,
        heights: &[101.0, 102.0, 103.0, 104.0, 0.0, 0.0, f32::NAN, 0.0],
    });
    assert_eq!([297.5, 298.5].map(|x| height(&terrain, x, 0.0)), [Ok(1.5), Err(Miss::Hole)]);
    edit(Edit::Hole(Brush::circle(at(299.0, 2.0), 1.0), false));
    assert_eq!(height(&terrain, 299.0, 2.0), Ok(10.0));

    let coats = || everything(&terrain).marks[0].coats.map(|coat| (coat.layer, coat.weight));
    let corner = |strength| Brush { strength, ..Brush::circle(at(0.0, 0.0), 1.0) };
    edit(Edit::Paint(corner(1.0), 1));
    edit(Edit::Paint(corner(0.2), 0));
    assert_eq!(coats(), [(1, 204), (0, 51)]);
    edit(Edit::Unpaint(corner(1.0)));
    assert_eq!(coats(), [(0, 0); 2]);
}

#[test]
fn a_road_is_level_across_painted_and_pinned_all_along() {
    let terrain = RANGE.terrain(&two_layers());
    let points = [(500.0, 300.0), (2500.0, 1500.0), (4000.0, 5000.0), (7000.0, 7000.0)]
        .map(|(x, z)| DVec3::new(x, 400.0 + x * 0.02, z));
    let road = Road { points: points.into(), width: 6.0, shoulder: 30.0, layer: Some(1), pinned: true };
    terrain.edit(&Edit::Road(&road)).unwrap();
    let (line, marks) = (road.centre_line(), everything(&terrain).marks);
    assert!(points.iter().all(|point| line.contains(point)));
    for pair in line.windows(2) {
        let (middle, across) = (pair[0].midpoint(pair[1]), (pair[1] - pair[0]).xz().normalize().perp());
        for at in [-3.0, 0.0, 3.0].map(|aside| middle.xz() + across * aside) {
            assert!((height(&terrain, at.x, at.y).unwrap() - middle.y).abs() < 0.01, "at {at}");
        }
        let sample = (middle.xz() / RANGE.cell).round().as_uvec2();
        let mark = marks[(sample.y * RANGE.size.x + sample.x) as usize];
        assert!(mark.pinned && mark.coats[0].layer == 1 && mark.coats[0].weight > 127, "{mark:?}");
    }
    assert!(terrain.edits().len() < 20_000);
}

#[test]
fn edits_survive_eviction_and_equal_a_terrain_built_afresh() {
    let (whole, streaming) = (RANGE.terrain(&two_layers()), streamed(&two_layers(), 4500));
    for terrain in [&whole, &streaming] {
        let rng = &mut Rng::with_seed(1);
        (0..24).for_each(|_| edit_at_random(terrain, rng));
    }
    eventually("edited tiles have been evicted", || streaming.stream_counters().tiles < 12);
    streaming.set_memory_budget(64 << 20);
    let Block { heights, marks, .. } = everything(&whole);
    let afresh = Pyramid::with_marks(*whole.snapshot().layout(), &heights, Some(&marks)).unwrap();
    for terrain in [&whole, &streaming] {
        let _hold = Some(terrain.keep_loaded(DVec3::ZERO, 1e6)).inspect(|hold| hold.wait().unwrap());
        for id in tiles(afresh.layout()) {
            let [edited, afresh] = [&terrain.snapshot(), &afresh].map(|pyramid| pyramid.tile(id).unwrap().clone());
            assert!(
                (&edited.heights, &edited.marks, &edited.nodes) == (&afresh.heights, &afresh.marks, &afresh.nodes),
                "{id}"
            );
        }
    }
}

#[test]
fn an_evicted_tile_comes_back_to_the_bit_from_an_exaggerated_pack_and_from_a_source() {
    let vast = World { layers: two_layers().layers, ..world("landscape = { size = 2049 }") };
    let taller = World { exaggeration: Some(1.7), ..two_layers() };
    for terrain in [streamed(&taller, 6000), Terrain::load_with(&vast, &budget(6000)).unwrap()] {
        let (middle, rng) = (terrain.extent() / 2.0, &mut Rng::with_seed(6));
        let edited_tiles = || {
            let hold = terrain.keep_loaded(middle.extend(0.0).xzy(), 1.0);
            hold.wait().unwrap();
            let (pyramid, at) = (terrain.snapshot(), terrain.snapshot().size() / 2);
            let over = tiles(pyramid.layout()).filter(|id| id.area().contains(at));
            over.map(|id| pyramid.tile(id).unwrap().clone()).collect::<Vec<_>>()
        };
        (0..8).for_each(|_| edit_near(&terrain, middle, 30.0, rng));
        let before = edited_tiles();
        terrain.set_memory_budget(1);
        eventually("all but the top tile have been evicted", || terrain.stream_counters().tiles == 1);
        terrain.set_memory_budget(6000 << 10);
        assert!(before.iter().all(|tile| tile.is_edited) && edited_tiles() == before);
    }
}

#[test]
fn edits_count_in_the_budget_and_take_little_of_it() {
    let (terrain, rng) = (streamed(&bare(), 4000), &mut Rng::with_seed(4));
    for _ in 0..100 {
        terrain.edit(&Edit::Lower(Brush::soft(DVec2::new(rng.f64(), rng.f64()) * 7900.0, 24.0), 3.0)).unwrap();
    }
    let hold = terrain.keep_loaded(DVec3::ZERO, 1e6);
    assert!(matches!(hold.wait(), Err(Error::OverBudget)));
    let (counters, pyramid) = (terrain.stream_counters(), terrain.snapshot());
    let of_tiles: usize = tiles(pyramid.layout()).filter_map(|id| Some(pyramid.tile(id)?.bytes())).sum();
    assert!((100 * 25 * 8..100 * 4000).contains(&counters.edit_bytes), "{counters:?}");
    assert!(of_tiles + counters.edit_bytes <= 4000 << 10, "{counters:?}");
}

#[test]
fn an_edit_says_what_it_changed() {
    let (terrain, shift) =
        (Map::from_fn(UVec2::splat(40), DVec2::splat(30.0), |_| 10.0).terrain(&bare()), DVec3::X * 1e3);
    terrain.set_position(shift).unwrap();
    let crater = |x, z, radius| terrain.edit(&Edit::Lower(Brush::soft(DVec2::new(x, z), radius), 2.5)).unwrap();
    let missed = crater(1075.0, 75.0, 6.0);
    assert!(missed.is_empty() && missed.bounds.is_none() && terrain.revision() == 0);
    let Edited { samples, metres, bounds, .. } = crater(1090.0, 60.0, 31.0);
    assert_eq!((samples, metres, bounds), (5, 2.5, Some([DVec2::new(1060.0, 30.0), DVec2::new(1120.0, 90.0)])));
}

#[test]
fn objects_are_edited_in_the_games_space_and_undone_with_the_ground() {
    let (terrain, shift) = (plain(), DVec3::new(1000.0, 50.0, -64.0));
    terrain.set_position(shift).unwrap();
    let (tree, at) = (ObjectKey::Scattered { rule: 0, lattice: 0, row: 3, column: 4 }, DVec2::new(1010.0, -60.0));
    let hut = terrain.edit(&Edit::AddObject("hut", Placement::standing(at))).unwrap().added.unwrap();
    let aloft = Placement { position: shift + 7.0, is_absolute: true, ..Placement::standing(at) };
    let stroke = [Edit::RemoveObject(tree), Edit::MoveObject(hut, aloft), Edit::Clear(Clearing::around(at, 5.0))];
    let first = terrain.alterations();
    terrain.edit(&Edit::Raise(Brush::soft(at, 5.0), 1.0)).unwrap();
    stroke.iter().for_each(|edit| assert_eq!(terrain.extend_edit(edit).unwrap().alterations, 1));
    let added = |placement| Alteration::Add { number: 0, model: "hut".into(), placement };
    let own = DVec2::new(10.0, 4.0);
    assert_eq!(Vec::from_iter(first.list()), [added(Placement::standing(own))]);
    let moved = added(Placement { position: DVec3::splat(7.0), ..aloft });
    let expected = [Alteration::Remove(tree), moved, Alteration::Clear(Clearing::around(own, 5.0))];
    assert_eq!(Vec::from_iter(terrain.alterations().list()), expected);
    assert!(terrain.edit(&stroke[0]).unwrap().is_empty());
    assert!(matches!(terrain.edit(&Edit::MoveObject(ObjectKey::Added(9), aloft)), Err(Error::Alteration(_))));

    let successor = plain();
    successor.take_over_edits(&terrain).unwrap();
    for terrain in [&terrain, &successor] {
        assert!(terrain.undo().unwrap() && terrain.alterations() == first && terrain.edits().len() == 1);
        assert!(terrain.redo().unwrap() && terrain.alterations().list().eq(expected.clone()));
    }
    terrain.edit(&Edit::Regrow(at + 3.0)).unwrap();
    terrain.edit(&Edit::RestoreObject(tree)).unwrap();
    assert!(terrain.alterations().list().eq([expected[1].clone()]));
}

#[test]
fn loading_a_save_gives_just_what_was_saved_to_the_bit() {
    let (terrain, rng) =
        (streamed(&World { exaggeration: Some(1.7), ..two_layers() }, 64 << 10), &mut Rng::with_seed(5));
    let mut play = |tree| {
        (0..8).for_each(|_| edit_at_random(&terrain, rng));
        terrain.edit(&Edit::RemoveObject(ObjectKey::Placed { table: tree, index: 0 })).unwrap();
    };
    play(1);
    let (save, ground, objects) = (terrain.edits().to_bytes().unwrap(), everything(&terrain), terrain.alterations());
    play(2);
    terrain.replace_edits(&Edits::from_bytes(&save, "save").unwrap()).unwrap();
    assert!(everything(&terrain) == ground && terrain.alterations() == objects && !terrain.undo().unwrap());
}

#[test]
fn undo_and_redo_retrace_every_step() {
    let (terrain, rng) = (Map::random(1, 300).terrain(&two_layers()), &mut Rng::with_seed(2));
    let mut states = vec![everything(&terrain)];
    for _ in 0..20 {
        edit_at_random(&terrain, rng);
        states.push(everything(&terrain));
    }
    states.dedup();
    assert!(states.iter().rev().skip(1).all(|state| terrain.undo().unwrap() && everything(&terrain) == *state));
    assert!(!terrain.undo().unwrap() && terrain.edits().is_empty());
    assert!(states.iter().skip(1).all(|state| terrain.redo().unwrap() && everything(&terrain) == *state));
    assert!(!terrain.redo().unwrap());
}

#[test]
fn a_stroke_of_any_length_is_undone_at_once() {
    let (terrain, dab) = (plain(), |x| Edit::Raise(Brush::soft(DVec2::new(x, 250.0), 20.0), 1.0));
    terrain.edit(&dab(50.0)).unwrap();
    let before = everything(&terrain);
    terrain.edit(&dab(0.0)).unwrap();
    (1..900).for_each(|step| _ = terrain.extend_edit(&dab(f64::from(step) / 3.0)).unwrap());
    assert!(terrain.undo().unwrap() && everything(&terrain) == before && terrain.undo().unwrap());
}

#[test]
fn an_absurd_edit_is_refused_or_empty_and_changes_nothing() {
    let (terrain, good) = (plain(), Brush::circle(DVec2::splat(50.0), 9.0));
    let road =
        |x, width| Road { points: vec![DVec3::ZERO, DVec3::X * x], width, shoulder: 0.0, layer: None, pinned: false };
    let refused = [
        Edit::Raise(Brush::circle(DVec2::NAN, 1.0), 1.0),
        Edit::Smooth(Brush::soft(DVec2::ZERO, f64::INFINITY)),
        Edit::Hole(Brush { radius: -1.0, ..good }, true),
        Edit::Raise(good, f32::NAN),
        Edit::Flatten(good, 1e30),
        Edit::Paint(good, 2),
        Edit::Stamp(good, &Heightmap { width: 3, height: 3, cell: [1.0; 2], heights: vec![1.0] }),
        Edit::Write { first: UVec2::ZERO, width: 0, heights: &[] },
        Edit::Write { first: UVec2::ZERO, width: 1, heights: &[1.0, f32::INFINITY] },
        Edit::Road(&road(f64::NAN, 1.0)),
        Edit::Road(&road(9.0, f64::NAN)),
    ];
    refused.iter().for_each(|edit| assert!(terrain.edit(edit).is_err(), "{edit:?}"));
    terrain.edit(&Edit::Raise(Brush::circle(DVec2::splat(1e300), 1.0), 1.0)).unwrap();
    terrain.edit(&Edit::Write { first: UVec2::MAX, width: 2, heights: &[0.0; 4] }).unwrap();
    assert!(terrain.revision() == 0 && !terrain.undo().unwrap());
}

#[test]
fn saved_edits_apply_to_the_same_base_in_any_form() {
    let folder = tempfile::tempdir().unwrap();
    let [file, pack, converted] = ["a.edits", "a.escarp", "b.tif"].map(|name| folder.path().join(name));
    let (original, rng) = (RANGE.terrain(&two_layers()), &mut Rng::with_seed(3));
    (0..16).for_each(|_| edit_at_random(&original, rng));
    original.edits().save(&file).unwrap();
    let (expected, edited) = (everything(&original), World { edits: Some(file.clone()), ..two_layers() });
    assert!(file.metadata().unwrap().len() < 8 * original.edits().len() as u64 + 50_000);

    let streaming = streamed(&edited, 4500);
    assert_eq!(streaming.edits(), original.edits());
    streaming.set_memory_budget(64 << 20);
    assert!(everything(&streaming) == expected);

    let from_file = RANGE.saved_in(folder.path(), &edited);
    from_file.bake(&pack, drop).unwrap();
    let baked = everything(&Terrain::open(&pack).unwrap());
    assert!(
        baked.marks == expected.marks && baked.heights.iter().zip(&expected.heights).all(|(a, b)| (a - b).abs() < 0.01)
    );

    from_file.rows().unwrap().save(&converted, drop).unwrap();
    let options =
        escarp::heightmap::ImportOptions { voids: Some(escarp::heightmap::Voids::Hole), ..Default::default() };
    let heights = escarp::heightmap::open(&[converted], &options).unwrap().map.heights;
    let mut samples = heights.iter().zip(expected.heights.iter().zip(&expected.marks));
    assert!(samples.all(|(found, (height, mark))| if mark.hole { found.is_nan() } else { found == height }));
}

#[test]
fn saved_edits_refuse_a_different_base_and_damage() {
    let folder = tempfile::tempdir().unwrap();
    let (file, terrain) = (folder.path().join("a.edits"), plain());
    terrain.edit(&Edit::Raise(Brush::circle(DVec2::new(33.0, 66.0), 0.1), 1.0)).unwrap();
    terrain.edits().save(&file).unwrap();
    let base =
        |size, cell, bump: DVec2| Map::from_fn(UVec2::splat(size), cell, |at| if at == bump { 10.1 } else { 10.0 });
    let cell = DVec2::new(1.0, 2.0);
    let others = [(301, cell, DVec2::NAN), (300, cell, DVec2::ZERO), (300, cell, DVec2::new(33.0, 66.0))];
    for other in others.map(|(size, cell, bump)| base(size, cell, bump)) {
        let (terrain, pack) = (other.terrain(&bare()), folder.path().join("a.escarp"));
        let refusal = terrain.apply_edits(&Edits::open(&file).unwrap());
        assert!(matches!(refusal, Err(Error::DifferentBase { .. })) && terrain.revision() == 0);
        let baking = other.saved_in(folder.path(), &World { edits: Some(file.clone()), ..bare() }).bake(&pack, drop);
        assert!(baking.unwrap_err().to_string().contains("a.edits was made on a different terrain") && !pack.exists());
    }
    let corrected = base(300, DVec2::ONE, DVec2::NAN).terrain(&bare());
    corrected.apply_edits(&Edits::open(&file).unwrap()).unwrap();
    assert_eq!(height(&corrected, 33.0, 33.0), Ok(11.0), "edits outlast a correction of the cells");
    terrain.edit(&Edit::AddObject("well", Placement::standing(DVec2::new(33.0, 66.0)))).unwrap();
    let refusal = corrected.replace_edits(&terrain.edits()).unwrap_err().to_string();
    assert!(refusal.contains("only at that cell size") && corrected.alterations().is_empty(), "{refusal}");
    let bytes = std::fs::read(&file).unwrap();
    for place in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[place] ^= 0x41;
        for damaged in [&bytes[..place], &flipped] {
            std::fs::write(&file, damaged).unwrap();
            let opened = Edits::open(&file).and_then(|edits| plain().apply_edits(&edits).map(|()| edits.len()));
            assert!(opened.is_err() || damaged.len() == bytes.len() && opened.unwrap() == 1, "at byte {place}");
        }
    }
}

#[test]
fn edits_of_version_1_still_apply() {
    let (file, made, read) = (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/version-1.edits"), plain(), plain());
    let brush = Brush::soft(DVec2::new(128.0, 256.0), 6.0);
    let small = Brush { falloff: 2.0, ..brush };
    for edit in [Edit::Raise(brush, 3.0), Edit::Paint(brush, 1), Edit::Hole(small, true), Edit::Pin(small, true)] {
        made.edit(&edit).unwrap();
    }
    read.apply_edits(&Edits::open(file).unwrap()).unwrap();
    assert!(everything(&read) == everything(&made));
}

#[test]
fn a_mask_cuts_the_same_holes_in_memory_and_in_a_pack() {
    let folder = tempfile::tempdir().unwrap();
    let (mask, pack) = (folder.path().join("mask.png"), folder.path().join("a.escarp"));
    image::GrayImage::from_fn(4, 4, |x, y| [if (x, y) == (1, 2) { 0 } else { 255 }].into()).save(&mask).unwrap();
    let map = Map::from_fn(UVec2::splat(402), DVec2::ONE, |at| at.x);
    let world = map.saved_in(folder.path(), &World { hole_mask: Some(Paths(vec![mask])), ..bare() });
    world.bake(&pack, drop).unwrap();
    for terrain in [Terrain::load(&world), Terrain::open(&pack)] {
        let Block { area, marks, .. } = everything(&terrain.unwrap());
        let hole = Area { first: UVec2::new(101, 201), last: UVec2::new(200, 300) };
        assert!(area.iter().zip(marks).all(|(at, mark)| mark.hole == hole.contains(at)));
    }
}

#[test]
fn a_terrain_that_takes_over_edits_retraces_them_as_the_old_one_does() {
    for (seed, factor) in [(1, 1.0), (2, 1.7)] {
        let (old, rng) = (RANGE.terrain(&two_layers()), &mut Rng::with_seed(seed));
        (0..6).for_each(|_| edit_at_random(&old, rng));
        assert!(old.undo().unwrap() && old.undo().unwrap());
        let new = streamed(&World { exaggeration: Some(factor), ..two_layers() }, 64 << 10);
        new.take_over_edits(&old).unwrap();
        for turn in 0..10 {
            let step = if turn < 3 { Terrain::redo } else { Terrain::undo };
            assert_eq!(step(&new).unwrap(), step(&old).unwrap());
            let (found, expected) = (everything(&new), everything(&old));
            assert!(found.marks == expected.marks);
            assert!(found.heights.iter().zip(expected.heights).all(|(a, b)| (a - b * factor).abs() < 0.01));
        }
        assert!(new.edits().is_empty());
    }
}

#[test]
fn an_instance_of_a_terrain_shares_its_edits_and_not_its_position() {
    let terrain = plain();
    let (instance, shift) = (terrain.instance(), DVec3::new(1000.0, 50.0, 0.0));
    let height = |terrain: &Terrain, x| terrain.queries().height_at(x, 40.0).unwrap();
    let before = height(&terrain, 40.0);
    instance.set_position(shift).unwrap();
    instance.edit(&Edit::Raise(Brush::circle([1040.0, 40.0].into(), 20.0), 3.0)).unwrap();
    assert_eq!((terrain.position(), instance.clone().position()), (DVec3::ZERO, shift));
    assert!((height(&terrain, 40.0) - before - 3.0).abs() < 0.01);
    assert!((height(&instance, 1040.0) - before - 53.0).abs() < 0.01);
}
