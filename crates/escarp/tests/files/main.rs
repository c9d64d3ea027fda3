//! World files, camera paths and the cache of packs, as people really write and treat them. None of it needs a GPU.

mod cache;
mod messages;
mod paths;
mod secrets;

use std::path::Path;

use escarp::{Error, World};

const GRID: &str = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 30\n10 20\n30 50\n";

/// A world from the text of its file, less the version.
fn parse(text: &str) -> Result<World, Error> {
    World::parse(&format!("version = 1\n{text}"), Path::new("w.toml"))
}
