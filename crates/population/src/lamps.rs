//! A population's lamps.

use escarp_scene::{Light, LightId};
use glam::{DVec3, Vec3};

use crate::{Error, Lamp, Population};

const BRIGHTEST: f32 = 1e9;

impl Population {
    /// Adds a lamp.
    pub fn add_lamp(&mut self, lamp: Lamp) -> Result<LightId, Error> {
        let id = self.props.scene.add_light(self.light_of(&lamp)?)?;
        self.lamps.insert(id, lamp);
        Ok(id)
    }

    /// Moves or changes a lamp.
    pub fn set_lamp(&mut self, id: LightId, lamp: Lamp) -> Result<(), Error> {
        self.props.scene.set_light(id, self.light_of(&lamp)?)?;
        self.lamps.insert(id, lamp);
        Ok(())
    }

    /// Takes a lamp out.
    pub fn remove_lamp(&mut self, id: LightId) -> Option<Lamp> {
        self.props.scene.remove_light(id);
        self.lamps.remove(id)
    }

    /// A lamp, unless it has been removed.
    pub fn lamp(&self, id: LightId) -> Option<&Lamp> {
        self.lamps.get(id)
    }

    pub(crate) fn light_of(&self, Lamp { light, footing, colour }: &Lamp) -> Result<Light, Error> {
        let position = light.position + DVec3::Y * footing.under(light.position, &self.surface.pyramid);
        let is_colour = colour.cmpge(Vec3::ZERO).all() && colour.max_element() <= BRIGHTEST;
        if is_colour { Ok(Light { position, ..light.clone() }) } else { Err(Error::Colour) }
    }
}
