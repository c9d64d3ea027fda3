//! The props that are in the scene now.

use std::sync::Arc;

use escarp_models::Model;
use escarp_scene::{Object, ObjectId, Scene, Sphere};
use slotmap::SecondaryMap;

use crate::keys::Keys;
use crate::{Census, Error, ObjectEvent, Prop};

/// The scene, and what each of its objects is.
#[derive(Clone, Debug)]
pub(crate) struct Props {
    pub scene: Scene,
    pub models: Vec<(Arc<Model>, Sphere)>,
    /// Each with the height of its footing.
    pub placed: SecondaryMap<ObjectId, (Prop, f64)>,
    pub keys: Keys,
    pub revision: u64,
}

impl Props {
    pub fn add(&mut self, prop: Prop, datum: f64) -> Result<ObjectId, Error> {
        let object = Object { sphere: self.sphere(&prop, datum)?, tag: 0, draw_distance: prop.draw_distance };
        let id = self.scene.add_object(object)?;
        self.placed.insert(id, (prop, datum));
        self.revision = 0;
        Ok(id)
    }

    /// The height of a prop's footing.
    pub fn datum(&self, id: ObjectId) -> f64 {
        self.placed[id].1
    }

    pub fn set(&mut self, id: ObjectId, prop: Prop, datum: f64) -> Result<(), Error> {
        self.scene.move_object(id, self.sphere(&prop, datum)?)?;
        self.keys.tell(id, ObjectEvent::Moved);
        self.placed.insert(id, (prop, datum));
        self.revision = 0;
        Ok(())
    }

    /// Stands one on ground of another height.
    pub fn reseat(&mut self, id: ObjectId, datum: f64) -> Result<(), Error> {
        let (prop, before) = self.placed[id];
        if datum == before {
            return Ok(());
        }
        self.scene.reseat_object(id, self.sphere(&prop, datum)?)?;
        self.keys.tell(id, ObjectEvent::Moved);
        self.placed.insert(id, (prop, datum));
        self.revision = 0;
        Ok(())
    }

    pub fn remove(&mut self, id: ObjectId) -> Option<Prop> {
        self.scene.remove_object(id)?;
        self.keys.untag(id);
        self.revision = 0;
        self.placed.remove(id).map(|(prop, _)| prop)
    }

    /// Takes on the models that are new in `census`.
    pub fn stock(&mut self, census: &Census) {
        let new = census.kinds.iter().skip(self.models.len());
        self.models.extend(new.map(|kind| (kind.model.clone(), kind.sphere)));
    }

    fn sphere(&self, prop: &Prop, datum: f64) -> Result<Sphere, Error> {
        let &(_, sphere) = self.models.get(prop.model.index()).ok_or(Error::Model)?;
        if prop.basis.is_finite() { Ok(prop.sphere(sphere, datum)) } else { Err(Error::Transform) }
    }
}
