//! Fills lakes, and lists the world's lakes and rivers.

use anyhow::{Context, Result};
use egui::Ui;
use escarp::World;
use escarp::glam::Vec3Swizzles;

use super::History;
use crate::window::tab::Workspace;
use crate::window::widgets::{note, section};

pub fn fill_lake(history: &mut History, work: &mut Workspace) -> Result<()> {
    let Some(point) = work.ground() else { return Ok(()) };
    let lake = work.terrain().lake_in_hollow(point.xz())?;
    let lake = lake.context("There is no dry hollow here to hold a lake. Dig one with the Lower brush.")?;
    let (mut world, level) = (wet_world(work), lake.level);
    world.lakes.push(lake);
    history.change(&mut work.stage, world)?;
    work.news.tell(format!("Filling a lake to {level:.1} m"));
    Ok(())
}

/// The world to add water to.
pub fn wet_world(work: &Workspace) -> World {
    work.stage.wanted().keeping_water_of(work.terrain())
}

pub fn list_lakes(ui: &mut Ui, history: &mut History, work: &mut Workspace) -> Result<()> {
    let names = work.stage.wanted().lakes.iter().map(|lake| format!("at {:.0} m", lake.level));
    let Some(index) = list(ui, "Lake", names.collect()) else { return Ok(()) };
    let mut world = work.stage.wanted().clone();
    world.lakes.remove(index);
    history.change(&mut work.stage, world)
}

pub fn list_rivers(ui: &mut Ui, history: &mut History, work: &mut Workspace) -> Result<()> {
    let names = work.stage.wanted().rivers.iter().map(|river| format!("{:.0} m wide", river.width));
    let Some(index) = list(ui, "River", names.collect()) else { return Ok(()) };
    let mut world = work.stage.wanted().clone();
    world.rivers.remove(index);
    history.change(&mut work.stage, world)
}

/// Returns which to remove.
fn list(ui: &mut Ui, kind: &str, descriptions: Vec<String>) -> Option<usize> {
    let mut removed = None;
    section(ui, &format!("{kind}s"), |ui| {
        if descriptions.is_empty() {
            note(ui, "None has been added.");
        }
        for (index, description) in descriptions.iter().enumerate() {
            ui.horizontal(|ui| {
                removed = ui.small_button("Remove").clicked().then_some(index).or(removed);
                ui.label(format!("{kind} {}, {description}", index + 1));
            });
        }
    });
    removed
}
