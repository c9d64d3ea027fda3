//! Selection, checked on the mesh that its patches make.

mod cameras;
mod culling;
mod live;
#[path = "../../../tiles/tests/pyramid/map.rs"]
mod map;
mod mesh;
mod missing_tiles;
mod occlusion;
mod surface;
mod views;

use escarp_quadtree::Switch;

use std::sync::Arc;

use escarp_quadtree::{Advice, PatchGrain, PatchList, Selection, Settings, View};
use escarp_tiles::Pyramid;

fn selected(pyramid: &Arc<Pyramid>, view: &View, settings: Settings) -> PatchList {
    selected_by(PatchGrain::Patches, pyramid, view, settings)
}

fn selected_by(grain: PatchGrain, pyramid: &Arc<Pyramid>, view: &View, settings: Settings) -> PatchList {
    let mut list = PatchList::default();
    list.advise(Advice { grain, ..Advice::default() });
    escarp_quadtree::select(Selection::new(pyramid.clone(), *view, *view, settings), &mut list);
    list
}
