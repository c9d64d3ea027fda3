//! Precomputed visibility, checked against rays that are cast through every triangle.

mod cache;
#[allow(dead_code, reason = "the mesh needs a part")]
#[path = "../../../quadtree/tests/selection/cameras.rs"]
mod cameras;
mod changes;
mod drawn;
mod limits;
#[path = "../../../tiles/tests/pyramid/map.rs"]
mod map;
#[allow(dead_code, reason = "only the heights are needed")]
#[path = "../../../quadtree/tests/selection/mesh.rs"]
mod mesh;
mod rays;
mod surface;

use escarp_quadtree::Switch;
