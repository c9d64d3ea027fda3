//! Scenes, checked against brute force and against rays cast at the ground as it is drawn.

mod anti_portals;
mod bad_input;
#[allow(dead_code, reason = "the quadtree's tests use the rest")]
#[path = "../../../quadtree/tests/selection/cameras.rs"]
mod cameras;
mod clusters;
mod cubes;
mod lights;
#[path = "../../../tiles/tests/pyramid/map.rs"]
mod map;
#[allow(dead_code, reason = "the quadtree's tests use the rest")]
#[path = "../../../quadtree/tests/selection/mesh.rs"]
mod mesh;
mod objects;
mod shadows;
mod world;

use escarp_quadtree::Switch;
