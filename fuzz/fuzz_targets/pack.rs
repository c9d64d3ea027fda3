//! Packs. A fuzzing build skips their checksums, so mutations reach the index and the tiles' decoders.

#![no_main]

use escarp_stream::{Pack, Supply};
use escarp_tiles::{Cover, MAX_HEIGHT, Strictness, Tile, TileId};

/// A forged index could point millions of tiles at one record.
const MOST_TILES: usize = 32;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(pack) = Pack::from_reader("pack", bytes.to_vec()) else { return };
    let mut waiting: Vec<(TileId, Option<Tile>)> = vec![(pack.layout().top(), None)];
    for _ in 0..MOST_TILES {
        let Some((id, parent)) = waiting.pop() else { return };
        let Ok(tile) = pack.load(id, parent.as_ref()) else { continue };
        check(&tile);
        let children = (0..4).filter(|_| id.level > 0).map(|quadrant| id.child(quadrant));
        waiting.extend(children.filter(|&child| pack.layout().has(child)).map(|child| (child, Some(tile.clone()))));
    }
});

fn check(tile: &Tile) {
    assert!(tile.heights.values.iter().all(|height| height.abs() <= MAX_HEIGHT));
    for node in &*tile.nodes.values {
        for bounds in node.quadrants.iter().filter(|bounds| bounds.cover != Cover::OffMap) {
            assert!(-MAX_HEIGHT <= bounds.min && bounds.min <= bounds.max && bounds.max <= MAX_HEIGHT);
        }
        for diamond in node.edges.iter().chain([&node.centre]) {
            assert!(diamond.error.is_finite() && diamond.height.abs() <= MAX_HEIGHT);
            assert!(diamond.radii.at(Strictness::new(1e5)).is_finite());
        }
    }
}
