//! Places, selects and drags models and lights.

use std::path::{Path, PathBuf};

use anyhow::Result;
use egui::{Color32, Ui};
use escarp::glam::{DVec2, DVec3, Mat3, Vec3Swizzles};
use escarp::sections::LightSection;
use escarp::{BuiltIn, Edit, Placement};
use winit::keyboard::KeyCode;

use super::aim::ground_under;
use super::selection::{Change, Selection, place_of, to_centimetres, turn_of, turned};
use super::{History, marks};
use crate::window::canvas::Canvas;
use crate::window::dialogs::FileKind;
use crate::window::tab::{Pointer, Workspace};
use crate::window::widgets::{choice, note, section};

const MODEL: FileKind = FileKind { title: "Add a model", name: "glTF model", extensions: &["glb", "gltf"] };
/// The buildings come first in the list.
const FIRST_MODEL: BuiltIn = BuiltIn::House;
/// A press is a click until it has moved this many points.
const SLACK: f64 = 5.0;
/// Metres over the ground.
const LIGHT_HEIGHT: f64 = 3.0;
/// What a key does.
const DEGREES: f32 = 15.0;
const GROWTH: f32 = 1.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Model,
    Light,
}

pub struct Things {
    /// The name of the one to place.
    model: String,
    selection: Option<Selection>,
    press: Option<Press>,
}

#[derive(Clone, Copy)]
struct Press {
    pixel: DVec2,
    is_drag: bool,
    grip: Grip,
}

/// What a drag does to the selection.
#[derive(Clone, Copy, PartialEq)]
enum Grip {
    Nothing,
    /// With its foot so many pixels from the pointer.
    Moves(DVec2),
    Turns,
}

impl Default for Things {
    fn default() -> Self {
        Self { model: FIRST_MODEL.name().into(), selection: None, press: None }
    }
}

impl Things {
    pub fn let_go(&mut self) {
        self.press = None;
    }

    pub fn deselect(&mut self) {
        self.selection = None;
    }

    /// For when the lights may have changed places.
    pub fn deselect_light(&mut self) {
        self.selection.take_if(|selection| matches!(selection, Selection::Light(_)));
    }

    /// Only what is selected already is dragged, so that a drag in a wood still looks around. Says whether it is.
    pub fn select_or_move(&mut self, event: Pointer, history: &mut History, work: &mut Workspace) -> Result<bool> {
        match event {
            Pointer::Press => {
                let held = self.selection.filter(|&selection| Some(selection) == Selection::under_pointer(work));
                let foot = held.and_then(|held| work.pixel_of(held.foot(work)?));
                self.start(foot.map_or(Grip::Nothing, |foot| Grip::Moves(foot - work.cursor)), work);
            }
            Pointer::Move => self.drag(history, work)?,
            Pointer::Release if self.press.is_some_and(|press| !press.is_drag) => {
                self.selection = Selection::under_pointer(work);
            }
            Pointer::Release => {}
        }
        Ok(self.press.is_some_and(|press| press.grip != Grip::Nothing))
    }

    pub fn place(&mut self, kind: Kind, history: &mut History, work: &mut Workspace) -> Result<()> {
        let Some(ground) = work.ground() else { return Ok(()) };
        let at = to_centimetres(ground.xz());
        self.selection = match kind {
            Kind::Model => {
                let placement = Placement { basis: facing_the_eye(ground, work), ..Placement::standing(at) };
                history.edit(work.terrain(), &Edit::AddObject(&self.model, placement))?.added.map(Selection::Object)
            }
            Kind::Light => {
                // It takes after the one before, so that a row of them is quick to make.
                let mut world = work.stage.wanted().clone();
                let last =
                    if let Some(Selection::Light(index)) = self.selection { world.lights.get(index) } else { None };
                let usual = LightSection { at: DVec3::Y * LIGHT_HEIGHT, ..LightSection::default() };
                let like = last.cloned().unwrap_or(usual);
                world.lights.push(LightSection { at: DVec3::new(at.x, like.at.y, at.y), ..like });
                let index = world.lights.len() - 1;
                history.change(&mut work.stage, world)?;
                Some(Selection::Light(index))
            }
        };
        self.start(Grip::Turns, work);
        Ok(())
    }

    fn start(&mut self, grip: Grip, work: &Workspace) {
        self.press = Some(Press { pixel: work.cursor, is_drag: false, grip });
    }

    pub fn drag(&mut self, history: &mut History, work: &mut Workspace) -> Result<()> {
        let Some(press) = &mut self.press else { return Ok(()) };
        press.is_drag |= work.distance_to_cursor(press.pixel) > SLACK;
        let Some(selection) = self.selection.filter(|_| press.is_drag) else { return Ok(()) };
        let to_pointer = || Some(turn_of((work.ground()? - selection.foot(work)?).as_vec3()) - selection.turn(work)?);
        let change = match press.grip {
            Grip::Nothing => None,
            Grip::Moves(offset) => ground_under(&work.terrain().queries(), &work.view, work.cursor + offset)
                .map(|it| Change::MoveTo(it.xz())),
            Grip::Turns => to_pointer().map(Change::Turn),
        };
        change.map_or(Ok(()), |change| selection.change(change, history, work))
    }

    /// Says whether it had a use for the key.
    pub fn key(&mut self, key: KeyCode, history: &mut History, work: &mut Workspace) -> Result<bool> {
        let Some(selection) = self.selection.filter(|it| it.foot(work).is_some()) else { return Ok(false) };
        match key {
            KeyCode::BracketLeft => selection.change(Change::Turn(-DEGREES), history, work)?,
            KeyCode::BracketRight => selection.change(Change::Turn(DEGREES), history, work)?,
            KeyCode::Minus | KeyCode::NumpadSubtract => selection.change(Change::Scale(1.0 / GROWTH), history, work)?,
            KeyCode::Equal | KeyCode::NumpadAdd => selection.change(Change::Scale(GROWTH), history, work)?,
            KeyCode::Delete | KeyCode::Backspace => self.delete(history, work)?,
            KeyCode::Escape => self.deselect(),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn delete(&mut self, history: &mut History, work: &mut Workspace) -> Result<()> {
        self.selection.take().map_or(Ok(()), |selection| selection.delete(history, work))
    }

    pub fn is_model_file(path: &Path) -> bool {
        path.extension()
            .is_some_and(|extension| MODEL.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
    }

    pub fn chosen_file(work: &mut Workspace) -> Option<PathBuf> {
        work.dialogs.take(&MODEL)
    }

    /// Makes it the model to place, and returns its name.
    pub fn import(&mut self, file: &Path, work: &mut Workspace) -> Result<String> {
        let mut world = work.stage.wanted().clone();
        self.model = world.import_model(file, &mut work.stage.scene.populace.population)?;
        work.stage.change(world);
        Ok(self.model.clone())
    }

    pub fn catalogue(&mut self, kind: Kind, ui: &mut Ui, work: &mut Workspace) {
        if kind == Kind::Light {
            return;
        }
        section(ui, "To place", |ui| {
            let own = work.stage.wanted().models.iter().map(|model| model.name.as_str());
            let mut built_in = BuiltIn::ALL.map(BuiltIn::name);
            built_in.rotate_left(FIRST_MODEL as usize);
            let others = built_in.into_iter().filter(|name| own.clone().all(|own| own != *name));
            let names = own.clone().chain(others).map(|name| (name, name));
            if let Some(name) = choice(ui, "Model", self.model.as_str(), names) {
                self.model = name.to_owned();
            }
            if ui.button("Add a glTF file…").clicked() {
                work.dialogs.open(&MODEL);
            }
            note(ui, "Or drop one on the window.");
        });
    }

    pub fn selection_controls(&mut self, ui: &mut Ui, history: &mut History, work: &mut Workspace) -> Result<()> {
        let Some((selection, name)) = self.selection.and_then(|it| Some((it, it.name(work)?))) else { return Ok(()) };
        let mut outcome = Ok(());
        section(ui, &name, |ui| {
            outcome = selection.controls(ui, history, work);
            ui.horizontal(|ui| {
                if ui.button("Fly to it").clicked() {
                    selection.fly_to(work);
                }
                if ui.button("Delete").clicked() {
                    outcome = self.delete(history, work);
                }
            });
        });
        outcome
    }

    /// The selection, and a dot for each light, which has nothing else to click on.
    pub fn draw(&self, canvas: &Canvas, work: &Workspace) {
        self.selection.iter().for_each(|selection| selection.draw(canvas, work));
        for light in &work.stage.wanted().lights {
            let [red, green, blue] = light.colour.unwrap_or(LightSection::FLAME);
            marks::dot(canvas, place_of(light, work), 5.0, Color32::from_rgb(red, green, blue));
        }
    }

    /// The same, and what a click would place.
    pub fn draw_placing(&self, kind: Kind, canvas: &Canvas, work: &Workspace) {
        self.draw(canvas, work);
        let Some(ground) = work.ground().filter(|_| work.is_over_scene && self.press.is_none()) else { return };
        let population = &work.stage.scene.populace.population;
        let own = population.model_named(&self.model).map(|id| population.model(id));
        match (kind, own.or_else(|| BuiltIn::shape_named(&self.model))) {
            (Kind::Light, _) => marks::line(canvas, &[ground, ground + DVec3::Y * LIGHT_HEIGHT], marks::FAINT),
            (_, Some(model)) => {
                marks::frame(canvas, marks::bounds_of(&model), ground, facing_the_eye(ground, work), marks::FAINT)
            }
            (_, None) => {}
        }
    }
}

fn facing_the_eye(ground: DVec3, work: &Workspace) -> Mat3 {
    turned(turn_of((work.view.eye - ground).as_vec3()).round())
}
