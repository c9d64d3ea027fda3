//! What one view must draw.

use escarp_quadtree::{PatchList, Selection};

use crate::light_lists::{LightLists, Receiver};
use crate::lookout::{Grain, Workspace};
use crate::shadow::Shadows;
use crate::switches::{LIGHT_BOUNDS, OBJECT_CULLING};
use crate::{Box3, Lit, ObjectId, ObjectList, Scene, SeenLight, ShadowFace, ShadowWork};

/// The objects, lights and shadow maps of one view.
///
/// Keep one for each view of each scene from frame to frame. It remembers what is in the shadow maps, and allocates
/// only to make room, and to refine the ground that casts lamps' shadows as the eye moves.
#[derive(Default)]
pub struct Visible {
    objects: ObjectList,
    nearest: f64,
    farthest: Option<f64>,
    workspace: Workspace,
    light_lists: LightLists,
    shadows: Shadows,
}

impl Visible {
    /// The objects to draw.
    pub fn objects(&self) -> &ObjectList {
        &self.objects
    }

    /// No patch or object is seen within this many metres of the eye, so a shadow map that ends there can wait.
    pub fn nearest(&self) -> f64 {
        self.nearest
    }

    /// With [cubes](Scene::set_cubes), their [farthest](crate::CubeSight::farthest) from this view.
    pub fn farthest(&self) -> Option<f64> {
        self.farthest
    }

    /// Whether any of a box is in the frustum and over the horizon of the `selection` that was last culled.
    #[doc(hidden)]
    #[inline]
    pub fn may_see(&self, bounds: Box3, selection: &Selection) -> bool {
        !selection.settings.optimisations.has(OBJECT_CULLING)
            || self.workspace.may_see(&bounds.relative_to(selection.origin))
    }

    /// The lights that fall on something seen.
    pub fn lights(&self) -> &[SeenLight] {
        &self.light_lists.lights
    }

    /// Those that fall on the [run](PatchList::runs) of patches at `index` in the culled list, in the order of [`Self::lights`].
    pub fn lights_on_patch(&self, index: usize) -> &[Lit] {
        self.light_lists.on(Receiver::Patch(index))
    }

    /// Those that fall on one of [`Self::objects`], in the same order.
    pub fn lights_on_object(&self, id: ObjectId) -> &[Lit] {
        self.light_lists.on(id.into())
    }

    /// The shadow maps that those lights need. A face that is left out lights nothing seen.
    pub fn shadows(&self) -> impl Iterator<Item = &ShadowFace> {
        self.shadows.needed()
    }

    /// What finding those took.
    #[doc(hidden)]
    pub fn shadow_work(&self) -> ShadowWork {
        self.shadows.work
    }
}

impl Scene {
    /// Finds what else can be seen from the view that `patches` were selected for, and drops those patches that the
    /// scene hides. Given a list of shadow casters, such as the sun's, it finds the objects that cast, and no lights.
    pub fn cull(&self, patches: &mut PatchList, visible: &mut Visible) {
        self.cull_at(Grain::Objects, patches, visible);
    }

    /// The same for a renderer that keeps objects on the GPU and sorts out lights by itself, at a cost that hardly
    /// grows with the number of objects. Distant ones are kept or dropped by the hundred. Each light whose range can be
    /// seen falls on everything, and only the nearest 16 that ask for shadows have them.
    pub fn cull_coarsely(&self, patches: &mut PatchList, visible: &mut Visible) {
        self.cull_at(Grain::Clusters, patches, visible);
    }

    fn cull_at(&self, grain: Grain, patches: &mut PatchList, visible: &mut Visible) {
        let Visible { objects, nearest, farthest, workspace, light_lists, shadows } = visible;
        objects.clear();
        (*nearest, *farthest) = (0.0, None);
        light_lists.clear();
        shadows.clear(self);
        let Some(lookout) = workspace.look(self, patches, grain) else { return };
        lookout.cull_objects(objects);
        (*nearest, *farthest) = (lookout.nearest(objects), lookout.farthest);
        match (lookout.has(LIGHT_BOUNDS), grain) {
            _ if lookout.selection.is_casters() => return,
            (true, Grain::Objects) => light_lists.light_receivers(&lookout, objects),
            (true, Grain::Clusters) => light_lists.light_everything(&lookout, |range| lookout.sees(range)),
            (false, _) => light_lists.light_everything(&lookout, |_| true),
        }
        shadows.update(self, lookout.selection, light_lists, grain);
    }
}
