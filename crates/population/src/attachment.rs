//! Lamps and anti-portals that go wherever a prop does.

use escarp_scene::{AntiPortal, AntiPortalId, Box3, Cone, Light, LightId, ObjectId};
use glam::{DAffine3, DVec3};

use crate::{Error, Footing, Lamp, Population};

/// Each with what it is in its model's space.
#[derive(Clone, Debug)]
pub(crate) enum Attachment {
    Lamp(LightId, Box<Lamp>),
    AntiPortal(Option<AntiPortalId>, Box3),
}

impl Population {
    /// Adds a lamp whose position and direction are in a prop's own space. It moves and goes with the prop.
    pub fn attach_lamp(&mut self, prop: ObjectId, lamp: Lamp) -> Result<LightId, Error> {
        let id = self.add_lamp(carried(&lamp, self.transform_of(prop)?))?;
        self.attached.entry(prop).or_default().push(Attachment::Lamp(id, lamp.into()));
        Ok(id)
    }

    /// The same for an anti-portal, which should be a box well inside the model. A prop with a draw distance
    /// shrinks away and could not hide what it is said to, so it gets none.
    pub fn attach_anti_portal(&mut self, prop: ObjectId, bounds: Box3) -> Result<(), Error> {
        let anti_portal = AntiPortal::from_box(bounds, self.transform_of(prop)?)?;
        if self.prop(prop).is_some_and(|(prop, _)| prop.draw_distance.is_finite()) {
            return Ok(());
        }
        let id = self.add_anti_portal(anti_portal);
        self.attached.entry(prop).or_default().push(Attachment::AntiPortal(Some(id), bounds));
        Ok(())
    }

    /// Gives a prop what another had. What no longer makes sense, as on a prop that is squashed flat, is left out.
    pub(crate) fn reattach(&mut self, prop: ObjectId, attachment: Attachment) {
        match attachment {
            Attachment::Lamp(_, lamp) => _ = self.attach_lamp(prop, *lamp),
            Attachment::AntiPortal(_, bounds) => _ = self.attach_anti_portal(prop, bounds),
        }
    }

    fn transform_of(&self, id: ObjectId) -> Result<DAffine3, Error> {
        let (prop, datum) = self.prop(id).ok_or(escarp_scene::Error::Removed)?;
        Ok(DAffine3::from_mat3_translation(prop.basis.as_dmat3(), prop.position + DVec3::Y * datum))
    }

    /// Brings a prop's attachments to where it is now, or takes them out if it has gone.
    pub(crate) fn carry(&mut self, prop: ObjectId) {
        let (Some(mut all), transform) = (self.attached.remove(&prop), self.transform_of(prop).ok()) else { return };
        for attachment in &mut all {
            match (attachment, transform) {
                // One that has been taken out, or squashed flat, is left as it is.
                (Attachment::Lamp(id, lamp), Some(transform)) => _ = self.set_lamp(*id, carried(lamp, transform)),
                (Attachment::Lamp(id, _), None) => _ = self.remove_lamp(*id),
                (Attachment::AntiPortal(id, bounds), _) => {
                    id.and_then(|id| self.remove_anti_portal(id));
                    let moved = transform.and_then(|transform| AntiPortal::from_box(*bounds, transform).ok());
                    *id = moved.map(|moved| self.add_anti_portal(moved));
                }
            }
        }
        self.attached.extend(transform.map(|_| (prop, all)));
    }
}

fn carried(Lamp { light, colour, .. }: &Lamp, transform: DAffine3) -> Lamp {
    let turned = |cone: Cone| Cone { direction: transform.matrix3.as_mat3() * cone.direction, ..cone };
    let (position, cone) = (transform.transform_point3(light.position), light.cone.map(turned));
    Lamp { light: Light { position, cone, ..light.clone() }, footing: Footing::Free, colour: *colour }
}
