//! Changing samples, and building a map band by band.

use std::collections::HashMap;

use escarp_tiles::{Area, Block, Builder, Coat, Mark, Pyramid, TILE_CELLS, Tile};
use fastrand::Rng;
use glam::{DVec2, UVec2};

use crate::map::{Map, tiles};

#[test]
fn after_random_edits_a_pyramid_equals_one_built_afresh() {
    for seed in 0..21 {
        let (map, rng) = (Map::random(seed, 5 * TILE_CELLS), &mut Rng::with_seed(seed));
        let (before, mut heights) = (map.pyramid(), map.heights.clone());
        let (mut pyramid, mut marks) = (Pyramid::clone(&before), vec![Mark::default(); heights.len()]);
        for _ in 0..8 {
            // Often on the borders of tiles, and of the map.
            let mut corner = |side: u32| (rng.u32(..side + 64) & if rng.bool() { !0 } else { !63 }).min(side - 1);
            let first = UVec2::new(corner(map.size.x), corner(map.size.y));
            let area = Area { first, last: first }.grown(rng.choice([0, 1, 7, 40]).unwrap(), map.size);
            let (lift, coat) = (rng.f32() * 80.0 - 40.0, Coat { layer: rng.u8(..2), weight: 0 });
            let mark = Mark { hole: rng.u8(..4) == 0, pinned: rng.u8(..4) == 0, coats: [coat; 2] };
            let mut block = pyramid.block(area);
            for (index, at) in area.iter().enumerate() {
                let in_map = (at.y * map.size.x + at.x) as usize;
                (heights[in_map], marks[in_map]) = (heights[in_map] + lift, mark);
                (block.heights[index], block.marks[index]) = (block.heights[index] + lift, mark);
            }
            pyramid.write(&block).unwrap();
            let afresh = Pyramid::with_marks(*pyramid.layout(), &heights, Some(&marks)).unwrap();
            for id in tiles(pyramid.layout()) {
                let edited = Tile { revision: 0, is_edited: false, ..Tile::clone(pyramid.tile(id).unwrap()) };
                assert!(edited == **afresh.tile(id).unwrap(), "map {seed}, {id}, after {area:?}");
            }
        }
        assert_eq!(before.block(Area::of_size(map.size)).heights, map.heights, "a clone saw the edits");
    }
}

#[test]
fn edits_are_remembered_by_place_until_there_are_too_many() {
    let mut pyramid = Pyramid::clone(&Map::from_fn(UVec2::new(400, 9), DVec2::ONE, |_| 0.0).pyramid());
    let spot = |x| Area { first: UVec2::new(x, 3), last: UVec2::new(x, 3) };
    for x in 0..400 {
        pyramid.write(&Block { area: spot(x), heights: vec![1.0], marks: vec![Mark::default()] }).unwrap();
    }
    let since = |revision| pyramid.edited_since(revision).collect::<Vec<_>>();
    assert_eq!(
        [since(400), since(398), since(0)],
        [vec![], vec![spot(399), spot(398)], vec![Area::of_size(pyramid.size())]]
    );
}

#[test]
fn a_builder_that_drops_its_rows_gives_every_tile_once_and_after_its_children() {
    for size in [UVec2::new(300, 2100), UVec2::new(2, 1025), UVec2::new(1026, 2), UVec2::new(129, 130)] {
        let map = Map::from_fn(size, DVec2::ONE, |at| (at.x * 0.05).sin() * (at.y * 0.03).cos() * at.y * 0.1);
        let (whole, mut built) = (map.pyramid(), HashMap::new());
        let (layout, mut builder) = (whole.layout(), Builder::new(*whole.layout()));
        while let Some(rows) = builder.next_rows() {
            let band = &map.heights[(rows.start * size.x) as usize..(rows.end * size.x) as usize];
            for (id, tile) in builder.push(band, None).unwrap() {
                assert!(!built.contains_key(&id.parent()) && built.insert(id, tile).is_none(), "{size}, {id}");
            }
        }
        assert!(tiles(layout).all(|id| built.get(&id) == whole.tile(id)), "{size}");
    }
}
