//! Makes edits and changes of the world so that each gesture, such as a drag, is undone as one.

use anyhow::Result;
use escarp::{Edit, Edited, Terrain, UndoHistory, World};

use crate::window::stage::Stage;

#[derive(Default)]
pub struct History {
    steps: UndoHistory,
    /// Whether the gesture in progress has made a step.
    has_step: bool,
}

impl History {
    pub fn end_gesture(&mut self) {
        self.has_step = false;
    }

    pub fn edit(&mut self, terrain: &Terrain, edit: &Edit) -> Result<Edited> {
        let edited = if self.has_step { terrain.extend_edit(edit) } else { terrain.edit(edit) }?;
        self.has_step = true;
        Ok(edited)
    }

    /// Shows `world`, which is the one that is wanted with other lights, lakes or rivers.
    pub fn change(&mut self, stage: &mut Stage, world: World) -> Result<()> {
        world.check()?;
        let record = if self.has_step { UndoHistory::extend } else { UndoHistory::record };
        self.has_step = record(&mut self.steps, &stage.scene.terrain, stage.wanted(), &world);
        stage.change(world);
        Ok(())
    }

    pub fn retrace(&mut self, stage: &mut Stage, is_forward: bool) -> Result<()> {
        let (retrace, mut world) =
            (if is_forward { UndoHistory::redo } else { UndoHistory::undo }, stage.wanted().clone());
        retrace(&mut self.steps, &stage.scene.terrain, &mut world)?;
        if world != *stage.wanted() {
            stage.change(world);
        }
        Ok(())
    }
}
