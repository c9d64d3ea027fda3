//! Moves edits, with their undo and redo, to a terrain that was loaded afresh.

use super::history::{Step, Values};
use super::patch::{Patch, Sample};
use crate::{Error, Terrain};

impl Terrain {
    /// Makes the edits of `old`, which has the same base, so that they can be undone and redone as they could there.
    #[doc(hidden)]
    pub fn take_over_edits(&self, old: &Terrain) -> Result<(), Error> {
        let (edits, steps) = (old.edits(), old.shared.history.lock().steps.clone());
        if edits.is_empty() && steps.undo.is_empty() && steps.redo.is_empty() && steps.made == 0 {
            return Ok(());
        }
        if let Err(error) = self.replace_edits(&edits) {
            // With nothing to lose but redo, another ground is welcome.
            return if edits.is_empty() { Ok(()) } else { Err(error) };
        }
        let factor = self.shared.exaggeration / old.shared.exaggeration;
        let own = &mut self.shared.history.lock().steps;
        (own.made, own.forgotten) = (steps.made, steps.forgotten);
        steps.undo.into_iter().for_each(|step| own.push(scaled(step, factor)));
        own.is_closed = steps.is_closed;
        own.redo = steps.redo.into_iter().map(|step| scaled(step, factor)).collect();
        Ok(())
    }
}

/// Its operation is left behind, since on another base that gives other ground.
fn scaled(Step { values, .. }: Step, factor: f32) -> Step {
    let scale = |sample: Sample| Sample { height: sample.height * factor, ..sample };
    let patch = |patch: Patch| patch.iter().map(|(at, sample)| (at, sample.map(scale))).collect();
    let ground = values.ground.into_iter().map(|(place, old)| (place, patch(old))).collect();
    Step { values: Values { ground, objects: values.objects }, operation: None }
}
