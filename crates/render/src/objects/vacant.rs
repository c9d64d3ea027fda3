//! A population with nothing in it, so that a game's meshes take one path whether or not there are props.

use std::sync::Arc;

use escarp_material::Surface;
use escarp_population::{Population, Seen};
use escarp_quadtree::PatchList;
use escarp_scene::Visible;
use escarp_tiles::Pyramid;

pub(crate) struct Vacant {
    pyramid: Arc<Pyramid>,
    population: Population,
    patches: PatchList,
    visible: Visible,
}

impl Vacant {
    /// The `last`, unless it would keep old tiles alive.
    pub fn renewed(last: Option<Box<Self>>, surface: &Surface) -> Box<Self> {
        last.filter(|last| Arc::ptr_eq(&last.pyramid, &surface.pyramid)).unwrap_or_else(|| {
            let (patches, visible) = Default::default();
            Self { pyramid: surface.pyramid.clone(), population: Population::new(surface), patches, visible }.into()
        })
    }

    pub fn seen(&mut self) -> Seen<'_> {
        self.population.cull(&mut self.patches, &mut self.visible)
    }
}
