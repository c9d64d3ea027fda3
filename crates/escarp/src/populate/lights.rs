//! From a world's lights to a population's lamps.

use escarp_population::{Lamp, Population};
use escarp_scene::{Box3, Cone, Light, Shadow};
use glam::Vec3;

use super::footing;
use crate::edit::differing_runs;
use crate::sections::LightSection;
use crate::{Error, World};

impl LightSection {
    /// The default colour.
    pub const FLAME: [u8; 3] = [255, 190, 120];
    /// The default intensity.
    pub const INTENSITY: f32 = 40.0;
    /// The default range.
    pub const RANGE: f64 = 20.0;
    /// A spot's default angle.
    pub const ANGLE: f32 = 40.0;
}

impl World {
    /// Gives its lights to a population that was made when it had those `before`, and leaves all else as it is.
    #[doc(hidden)]
    pub fn relight(&self, before: &[LightSection], population: &mut Population) -> Result<(), Error> {
        let [old, new] = differing_runs(before, &self.lights);
        for gone in before[old].iter().map(|section| lamp(section, true)) {
            let id = population.scene().lights().map(|(id, _)| id).find(|&id| population.lamp(id) == Some(&gone));
            id.and_then(|id| population.remove_lamp(id));
        }
        for section in &self.lights[new] {
            population.add_lamp(lamp(section, true))?;
        }
        Ok(())
    }
}

pub(super) fn lamp(section: &LightSection, usually_shines_by_day: bool) -> Lamp {
    let angle = section.angle.unwrap_or(LightSection::ANGLE).to_radians();
    let light = Light {
        cone: section.direction.map(|direction| Cone { direction, angle }),
        shadow: section.shadows.unwrap_or(false).then(Shadow::default),
        camera_box: section.camera_box.map(Box3::around),
        shines_by_day: section.by_day.unwrap_or(usually_shines_by_day),
        name: section.name.clone().unwrap_or_default(),
        ..Light::point(section.at, section.range.unwrap_or(LightSection::RANGE))
    };
    let colour = Vec3::from(section.colour.unwrap_or(LightSection::FLAME).map(fast_srgb8::srgb8_to_f32));
    let intensity = section.intensity.unwrap_or(LightSection::INTENSITY);
    Lamp { light, footing: footing(section.absolute), colour: colour * intensity }
}
