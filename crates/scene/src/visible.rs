//! What one view must draw.

use escarp_quadtree::{Optimisation, PatchList};

use crate::lighting::{Lighting, Receiver};
use crate::lookout::Post;
use crate::shadow::Shadows;
use crate::{Lit, ObjectId, ObjectList, Scene, SeenLight, ShadowFace};

/// The objects, lights and shadow maps of one view.
///
/// Keep one for each view of each scene from frame to frame. It remembers what is in the shadow maps, and allocates
/// nothing once it has room.
#[derive(Default)]
pub struct Visible {
    objects: ObjectList,
    nearest: f64,
    post: Post,
    lighting: Lighting,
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

    /// The lights that fall on something seen.
    pub fn lights(&self) -> &[SeenLight] {
        &self.lighting.lights
    }

    /// Those that fall on the patch at `index` in the culled list, in the order of [`Self::lights`].
    pub fn lights_on_patch(&self, index: usize) -> &[Lit] {
        self.lighting.on(Receiver::Patch(index))
    }

    /// Those that fall on one of [`Self::objects`], in the same order.
    pub fn lights_on_object(&self, id: ObjectId) -> &[Lit] {
        self.lighting.on(id.into())
    }

    /// The shadow maps that those lights need. A face that is left out lights nothing seen.
    pub fn shadows(&self) -> impl Iterator<Item = &ShadowFace> {
        self.shadows.needed()
    }
}

impl Scene {
    /// Finds what else can be seen from the view that `patches` were selected for, and drops those patches that the
    /// scene hides. Given a list of shadow casters, such as the sun's, it finds the objects that cast, and no lights.
    pub fn cull(&self, patches: &mut PatchList, visible: &mut Visible) {
        let Visible { objects, nearest, post, lighting, shadows } = visible;
        objects.runs.clear();
        *nearest = 0.0;
        lighting.clear();
        shadows.clear(self);
        let Some(lookout) = post.look(self, patches) else { return };
        lookout.cull_objects(objects);
        *nearest = lookout.nearest(objects);
        match lookout.has(Optimisation::LightBounds) {
            _ if lookout.selection.is_casters() => return,
            true => lighting.light(&lookout, objects),
            false => lighting.light_everything(self, lookout.eye),
        }
        shadows.update(self, lookout.selection, lighting);
    }
}
