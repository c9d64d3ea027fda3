//! The model or the light that is selected, and what can be done to it.

use anyhow::Result;
use egui::{Slider, Ui};
use escarp::glam::{DVec2, DVec3, Mat3, Vec3, Vec3Swizzles};
use escarp::sections::LightSection;
use escarp::{Alteration, Edit, ObjectKey, Standing};

use super::{History, marks};
use crate::window::canvas::Canvas;
use crate::window::tab::Workspace;
use crate::window::widgets::{row, slider};

const SCALES: [f32; 2] = [0.01, 100.0];
/// Of a light, in metres.
const RANGES: [f64; 2] = [1.0, 500.0];
/// A light is picked within this many points.
const LIGHT_PICKING: f64 = 14.0;
/// A thing is looked at from this many times its size away, and half as high.
const STANDING_BACK: f64 = 3.0;
/// Down, and a little to the south.
const SPOT: Vec3 = Vec3::new(0.0, -0.8, 0.6);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Object(ObjectKey),
    /// By its place among the world's.
    Light(usize),
}

/// A change to either kind.
#[derive(Clone, Copy)]
pub enum Change {
    MoveTo(DVec2),
    /// Degrees, clockwise from above.
    Turn(f32),
    /// A light's scale is its range.
    Scale(f32),
}

/// What a selection names, as it is now.
enum Selected {
    Object(Standing),
    Light(usize, Box<LightSection>),
}

impl Selection {
    pub fn under_pointer(work: &Workspace) -> Option<Self> {
        let lights = work.stage.wanted().lights.iter().enumerate();
        let near = lights
            .filter_map(|(index, light)| Some((index, work.distance_to_cursor(work.pixel_of(place_of(light, work))?))));
        let light = near.filter(|&(_, miss)| miss <= LIGHT_PICKING).min_by(|a, b| a.1.total_cmp(&b.1));
        let object =
            || work.terrain().queries().pick_object(&work.stage.scene.populace.population, work.view.eye, work.ray());
        light.map(|(index, _)| Self::Light(index)).or_else(|| object().map(Self::Object))
    }

    fn find(self, work: &Workspace) -> Option<Selected> {
        Some(match self {
            Self::Object(key) => {
                Selected::Object(work.terrain().queries().object(&work.stage.scene.populace.population, key).ok()??)
            }
            Self::Light(index) => Selected::Light(index, work.stage.wanted().lights.get(index)?.clone().into()),
        })
    }

    /// The ground under it, unless it has gone.
    pub fn foot(self, work: &Workspace) -> Option<DVec3> {
        let at = match self.find(work)? {
            Selected::Object(object) => object.position,
            Selected::Light(_, light) => place_of(&light, work),
        };
        Some(at.with_y(work.terrain().queries().height_at(at.x, at.z).unwrap_or(at.y)))
    }

    /// Degrees by which its front is turned from the south, clockwise from above.
    pub fn turn(self, work: &Workspace) -> Option<f32> {
        Some(turn_of(match self.find(work)? {
            Selected::Object(object) => object.basis.z_axis,
            Selected::Light(_, light) => light.direction?,
        }))
    }

    pub fn name(self, work: &Workspace) -> Option<String> {
        let name = match (self.find(work)?, self) {
            (Selected::Light(..), _) => Some("light".into()),
            (_, Self::Object(ObjectKey::Placed { table, .. })) => {
                let object = work.stage.scene.world.objects.get(table as usize);
                object.and_then(|it| it.model.file_stem()).map(|name| name.to_string_lossy().into())
            }
            (Selected::Object(object), _) => match work.terrain().alterations().of(object.key) {
                Some(Alteration::Add { model, .. }) => Some(model.clone()),
                _ => None,
            },
        };
        Some(format!("Selected: {}", name.as_deref().unwrap_or("scattered object")))
    }

    /// On a large map, a house is less than a pixel from where the tour flies.
    pub fn fly_to(self, work: &mut Workspace) {
        let (subject, size) = match self.find(work) {
            Some(Selected::Object(Standing { model, position, basis, .. })) => {
                let [min, max] = marks::bounds_of(&work.stage.scene.populace.population.model(model));
                (position + (basis * (min + max) / 2.0).as_dvec3(), (basis * (max - min)).length().into())
            }
            Some(Selected::Light(_, light)) => {
                (place_of(&light, work), light.range.unwrap_or(LightSection::RANGE) / 2.0)
            }
            None => return,
        };
        let distance = STANDING_BACK * f64::max(size, 1.0);
        let at = subject.xz() + (work.view.eye - subject).xz().normalize_or(DVec2::Y) * distance;
        let height = subject.y.max(work.terrain().floor_at(at)) + distance / 2.0;
        work.look_at(DVec3::new(at.x, height, at.y), subject);
        // At the speed that suits the whole map, a touch of a key would lose it again.
        while work.pilot.speed() > distance / 2.0 {
            work.pilot.scroll(-1.0);
        }
    }

    pub fn change(self, change: Change, history: &mut History, work: &mut Workspace) -> Result<()> {
        match self.find(work) {
            Some(Selected::Object(Standing { key, mut placement, .. })) => {
                match change {
                    Change::MoveTo(at) => (placement.position.x, placement.position.z) = at.into(),
                    Change::Turn(degrees) => placement.basis = turned(degrees) * placement.basis,
                    Change::Scale(factor) => {
                        let scale = placement.basis.y_axis.length();
                        placement.basis *= (scale * factor).clamp(SCALES[0], SCALES[1]) / scale;
                    }
                }
                history.edit(work.terrain(), &Edit::MoveObject(key, placement)).map(drop)
            }
            Some(Selected::Light(index, mut light)) => {
                match change {
                    Change::MoveTo(at) => (light.at.x, light.at.z) = to_centimetres(at).into(),
                    Change::Turn(degrees) => light.direction = light.direction.map(|way| turned(degrees) * way),
                    Change::Scale(factor) => {
                        let range = light.range.unwrap_or(LightSection::RANGE) * f64::from(factor);
                        light.range = Some(range.clamp(RANGES[0], RANGES[1]));
                    }
                }
                set_light(index, *light, history, work)
            }
            None => Ok(()),
        }
    }

    pub fn delete(self, history: &mut History, work: &mut Workspace) -> Result<()> {
        match self.find(work) {
            Some(Selected::Object(Standing { key, .. })) => {
                // One that was added leaves no trace.
                let edit =
                    if let ObjectKey::Added(_) = key { Edit::RestoreObject(key) } else { Edit::RemoveObject(key) };
                history.edit(work.terrain(), &edit).map(drop)
            }
            Some(Selected::Light(index, _)) => {
                let mut world = work.stage.wanted().clone();
                world.lights.remove(index);
                history.change(&mut work.stage, world)
            }
            None => Ok(()),
        }
    }

    pub fn controls(self, ui: &mut Ui, history: &mut History, work: &mut Workspace) -> Result<()> {
        if let Some(before) = self.turn(work)
            && let Some(degrees) =
                slide(ui, "Turn", before, |it| Slider::new(it, -180.0..=180.0).max_decimals(0).suffix("°"))
        {
            self.change(Change::Turn(degrees - before), history, work)?;
        }
        match self.find(work) {
            Some(Selected::Object(object)) => self.object_controls(object, ui, history, work),
            Some(Selected::Light(index, light)) => {
                let changed = light_controls(ui, (*light).clone());
                if changed == *light { Ok(()) } else { set_light(index, changed, history, work) }
            }
            None => Ok(()),
        }
    }

    fn object_controls(self, object: Standing, ui: &mut Ui, history: &mut History, work: &mut Workspace) -> Result<()> {
        let Standing { key, mut placement, basis, .. } = object;
        let before = basis.y_axis.length();
        let scale =
            slide(ui, "Scale", before, |it| Slider::new(it, SCALES[0]..=SCALES[1]).logarithmic(true).suffix("×"));
        scale.map_or(Ok(()), |scale| self.change(Change::Scale(scale / before), history, work))?;
        if !placement.is_absolute
            && let Some(height) = slide(ui, "Height", placement.position.y, |it| metres(it, -10.0, 30.0))
        {
            placement.position.y = height;
            history.edit(work.terrain(), &Edit::MoveObject(key, placement))?;
        }
        Ok(())
    }

    pub fn draw(self, canvas: &Canvas, work: &Workspace) {
        match self.find(work) {
            Some(Selected::Object(Standing { model, position, basis, .. })) => {
                let bounds = marks::bounds_of(&work.stage.scene.populace.population.model(model));
                marks::frame(canvas, bounds, position, basis, marks::BOLD);
            }
            Some(Selected::Light(_, light)) => {
                let (at, range) = (place_of(&light, work), light.range.unwrap_or(LightSection::RANGE));
                let end = light.direction.map(|way| at + way.normalize_or_zero().as_dvec3() * range / 4.0);
                marks::line(
                    canvas,
                    &Vec::from_iter([self.foot(work), Some(at), end].into_iter().flatten()),
                    marks::BOLD,
                );
                marks::ring(canvas, work.terrain(), at, range, marks::BOLD);
            }
            None => {}
        }
    }
}

fn light_controls(ui: &mut Ui, mut light: LightSection) -> LightSection {
    let mut colour = light.colour.unwrap_or(LightSection::FLAME);
    if row(ui, "Colour", |ui| ui.color_edit_button_srgb(&mut colour)).changed() {
        light.colour = Some(colour);
    }
    let (intensity, range) =
        (light.intensity.unwrap_or(LightSection::INTENSITY), light.range.unwrap_or(LightSection::RANGE));
    light.intensity =
        slide(ui, "Brightness", intensity, |it| Slider::new(it, 1.0..=1e5).logarithmic(true)).or(light.intensity);
    light.range = slide(ui, "Range", range, |it| metres(it, RANGES[0], RANGES[1]).logarithmic(true)).or(light.range);
    if light.absolute != Some(true) {
        light.at.y = slide(ui, "Height", light.at.y, |it| metres(it, 0.0, 50.0)).unwrap_or(light.at.y);
    }
    if let Some(way) = light.direction {
        let (angle, tilt) = (light.angle.unwrap_or(LightSection::ANGLE), way.y.atan2(way.xz().length()).to_degrees());
        light.angle = slide(ui, "Cone", angle, |it| Slider::new(it, 1.0..=85.0).suffix("°")).or(light.angle);
        let tilt = slide(ui, "Tilt", tilt, |it| Slider::new(it, -89.0..=89.0).max_decimals(0).suffix("°"));
        let tilted = |degrees: f32| turned(turn_of(way)) * Mat3::from_rotation_x(-degrees.to_radians()) * Vec3::Z;
        light.direction = tilt.map(tilted).or(light.direction);
    }
    let (mut is_spot, mut has_shadows) = (light.direction.is_some(), light.shadows == Some(true));
    ui.horizontal(|ui| {
        if ui.checkbox(&mut is_spot, "Spot").changed() {
            (light.direction, light.angle) = (is_spot.then_some(SPOT), None);
        }
        if ui.checkbox(&mut has_shadows, "Shadows").changed() {
            light.shadows = has_shadows.then_some(true);
        }
    });
    light
}

fn set_light(index: usize, light: LightSection, history: &mut History, work: &mut Workspace) -> Result<()> {
    let mut world = work.stage.wanted().clone();
    world.lights[index] = light;
    history.change(&mut work.stage, world)
}

pub fn place_of(light: &LightSection, work: &Workspace) -> DVec3 {
    let ground = work.terrain().queries().height_at(light.at.x, light.at.z).ok();
    light.at + DVec3::Y * ground.filter(|_| light.absolute != Some(true)).unwrap_or(0.0)
}

/// So that a world file has short numbers.
pub fn to_centimetres(at: DVec2) -> DVec2 {
    (at * 100.0).round() / 100.0
}

pub fn turn_of(front: Vec3) -> f32 {
    (-front.x).atan2(front.z).to_degrees()
}

pub fn turned(degrees: f32) -> Mat3 {
    Mat3::from_rotation_y(-degrees.to_radians())
}

fn metres(value: &mut f64, least: f64, most: f64) -> Slider<'_> {
    Slider::new(value, least..=most).max_decimals(1).suffix(" m")
}

/// The new value, if the user has moved the slider.
fn slide<T>(ui: &mut Ui, label: &str, mut value: T, make: impl FnOnce(&mut T) -> Slider) -> Option<T> {
    slider(ui, label, make(&mut value)).changed().then_some(value)
}
