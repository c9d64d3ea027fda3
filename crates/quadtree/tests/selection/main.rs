//! Selection, checked on the mesh that its patches make.

mod cameras;
mod culling;
#[path = "../../../tiles/tests/pyramid/map.rs"]
mod map;
mod mesh;
mod surface;

use escarp_quadtree::{PatchList, Settings, View};
use escarp_tiles::Pyramid;

fn selected(pyramid: &Pyramid, view: &View, settings: Settings) -> PatchList {
    let mut list = PatchList::default();
    escarp_quadtree::select(pyramid, view, &settings, &mut list);
    list
}
