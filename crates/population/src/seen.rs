//! What one view must draw of a population.

use escarp_quadtree::PatchList;
use escarp_scene::Visible;
use glam::DVec3;

use crate::Population;

/// A population, and what of it one view sees.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Seen<'a> {
    /// Everything.
    pub population: &'a Population,
    /// What is seen.
    pub visible: &'a Visible,
}

impl Population {
    /// As [`Scene::cull`](escarp_scene::Scene::cull). Keep one `visible` with each patch list.
    pub fn cull<'a>(&'a self, patches: &mut PatchList, visible: &'a mut Visible) -> Seen<'a> {
        // The scene is in the terrain's own space.
        let offset = patches.selection.as_mut().map(|selection| std::mem::take(&mut selection.offset));
        self.props.scene.cull(patches, visible);
        patches.selection.iter_mut().for_each(|selection| selection.offset = offset.unwrap_or(DVec3::ZERO));
        Seen { population: self, visible }
    }
}
