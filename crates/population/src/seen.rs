//! What one view must draw of a population.

use escarp_material::Grass;
use escarp_quadtree::{PatchList, View};
use escarp_scene::{ObjectList, Scene, Sphere, Visible};
use glam::DVec3;

use crate::Population;

/// The near plane is not brought closer than this many metres, even inside a prop's sphere.
const NEAREST: f32 = 0.25;

/// A population, and what of it one view sees.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Seen<'a> {
    /// Everything.
    pub population: &'a Population,
    /// What is seen.
    pub visible: &'a Visible,
    /// The metres from the eye that the sun's shadow maps must cover: the
    /// [shadow distance](Population::shadow_distance), or less where the cubes say that nothing so far is seen.
    #[doc(hidden)]
    pub shadow_range: f32,
}

impl Population {
    /// As [`Scene::cull_coarsely`], which suits Escarp's renderer. Keep one `visible` with each patch list.
    pub fn cull<'a>(&'a self, patches: &mut PatchList, visible: &'a mut Visible) -> Seen<'a> {
        self.cull_by(Scene::cull_coarsely, patches, visible)
    }

    /// As [`Scene::cull`], for a game that draws the props itself and wants the lights that fall on each.
    pub fn cull_finely<'a>(&'a self, patches: &mut PatchList, visible: &'a mut Visible) -> Seen<'a> {
        self.cull_by(Scene::cull, patches, visible)
    }

    fn cull_by<'a>(
        &'a self,
        cull: fn(&Scene, &mut PatchList, &mut Visible),
        patches: &mut PatchList,
        visible: &'a mut Visible,
    ) -> Seen<'a> {
        profiling::scope!("Population::cull");
        // The scene is in the terrain's own space.
        let offset = patches.replace_offset(DVec3::ZERO);
        match self.is_empty() {
            true => *visible = Visible::default(),
            false => cull(self.scene(), patches, visible),
        }
        patches.replace_offset(offset);
        // In octaves, so that the maps are seldom redrawn for it, and with room for shadows to fade out.
        let needed =
            visible.farthest().map_or(f64::INFINITY, |farthest| (farthest.max(1.0) * 2.0).log2().ceil().exp2());
        Seen { population: self, visible, shadow_range: self.shadow_distance.min(needed as f32) }
    }

    /// The same view, with a near plane that was fitted to the ground brought back until it cuts no prop and no grass.
    /// `terrain_position` is where the terrain's corner is in the view's space.
    #[must_use]
    pub fn with_clear_near_plane(&self, view: View, terrain_position: DVec3) -> View {
        let Some(near) = view.near().filter(|&near| near > NEAREST) else { return view };
        let (eye, reach) = (view.eye - terrain_position, f64::from(view.half_extent().extend(1.0).length()));
        let near = if self.grass.is_empty() { near } else { near - Grass::LONGEST };
        let mut nearby = ObjectList::default();
        self.scene().objects_in(Sphere { centre: eye, radius: f64::from(near.max(0.0)) * reach }.bounds(), &mut nearby);
        let gaps = nearby.iter(self.scene()).map(|it| it.object.sphere.centre.distance(eye) - it.object.sphere.radius);
        view.with_near(near.min((gaps.fold(f64::INFINITY, f64::min) / reach) as f32).max(NEAREST))
    }
}
