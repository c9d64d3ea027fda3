//! A peer's changes and states. A fuzzing build skips their checksums, so mutations reach the edits themselves.
//!
//! The input is a message's body. It is given the header that the terrain expects next.

#![no_main]

use escarp::heightmap::Heightmap;
use escarp::{Brush, Edit, Terrain, World, glam::DVec2};

fn terrain() -> Terrain {
    let heights = (0..140 * 20).map(|index| (index % 13) as f32).collect();
    Terrain::new(Heightmap { width: 140, height: 20, cell: [1.0; 2], heights }, &World::default()).unwrap()
}

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let (client, joiner) = (terrain(), terrain());
    let outbox = client.outbox();
    client.edit(&Edit::Lower(Brush::soft(DVec2::new(128.0, 9.0), 6.0), 2.5)).unwrap();
    let (first, before) = (outbox.take().remove(0), client.edits());
    let message = [&[1, 2], &first[first.len() - 8..], body, &[0; 8]].concat();
    if client.apply_change(&message).is_err() && client.join(&message).is_err() {
        assert_eq!(client.edits(), before);
    }
    // Whatever it took, it can pass on.
    joiner.join(&client.state_for_joiner().unwrap()).unwrap();
    assert_eq!(joiner.edits(), client.edits());
});
