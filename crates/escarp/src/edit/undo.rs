//! One undo for a terrain's edits and for changes to its world.

use escarp_water::{Lake, River};

use crate::sections::LightSection;
use crate::{Error, Terrain, World};

/// Takes back a terrain's edits and the changes to its world's lights, lakes and rivers, in the order that they were
/// made. Edits need not be recorded: the terrain knows of them.
#[derive(Clone, Debug, Default)]
pub struct UndoHistory {
    undo: Vec<Change>,
    redo: Vec<Change>,
    /// How many edits the terrain had had when `redo` was last added to. Any since have outdated it.
    edits_made: u64,
}

#[derive(Clone, Debug)]
struct Change {
    /// How many of the terrain's steps came before it.
    depth: usize,
    lights: Splice<LightSection>,
    lakes: Splice<Lake>,
    rivers: Splice<River>,
}

/// A run of a list that gave way to another. It goes by values, so it suits a list that has changed elsewhere too.
#[derive(Clone, Debug)]
struct Splice<T> {
    index: usize,
    old: Vec<T>,
    new: Vec<T>,
}

impl UndoHistory {
    /// Remembers that the world of `terrain` has changed. Says whether that made a step, which may then be extended.
    pub fn record(&mut self, terrain: &Terrain, before: &World, after: &World) -> bool {
        let steps = &mut terrain.shared.history.lock().steps;
        let change = Change {
            depth: steps.depth(),
            lights: Splice::between(&before.lights, &after.lights),
            lakes: Splice::between(&before.lakes, &after.lakes),
            rivers: Splice::between(&before.rivers, &after.rivers),
        };
        let is_step = !(change.lights.is_empty() && change.lakes.is_empty() && change.rivers.is_empty());
        if is_step {
            self.undo.push(change);
            self.redo.clear();
            steps.redo.clear();
            steps.is_closed = true;
        }
        is_step
    }

    /// As [`Self::record`], but undone together with the change before, as the moves of one drag should be.
    pub fn extend(&mut self, terrain: &Terrain, before: &World, after: &World) -> bool {
        let (mut start, depth) = (before.clone(), terrain.shared.history.lock().steps.depth());
        if let Some(last) = self.undo.pop_if(|last| last.depth == depth) {
            last.reversed().make(&mut start);
        }
        self.record(terrain, &start, after)
    }

    /// Takes back the last edit of `terrain` or the last change to `world`, and says whether there was either.
    pub fn undo(&mut self, terrain: &Terrain, world: &mut World) -> Result<bool, Error> {
        let depth = self.catch_up(terrain);
        while let Some(change) = self.undo.pop_if(|last| last.depth >= depth) {
            // One that is not in the world, which may have failed to load with it, is passed over.
            if change.clone().reversed().make(world) {
                self.redo.push(change);
                return Ok(true);
            }
        }
        terrain.undo()
    }

    /// Makes whichever was last taken back again, and says whether there was any.
    pub fn redo(&mut self, terrain: &Terrain, world: &mut World) -> Result<bool, Error> {
        let depth = self.catch_up(terrain);
        let Some(change) = self.redo.pop_if(|next| next.depth <= depth) else { return terrain.redo() };
        change.make(world);
        self.undo.push(change);
        Ok(true)
    }

    /// Returns how many of the terrain's steps are in force.
    fn catch_up(&mut self, terrain: &Terrain) -> usize {
        let steps = &terrain.shared.history.lock().steps;
        if std::mem::replace(&mut self.edits_made, steps.made) != steps.made {
            self.redo.clear();
        }
        steps.depth()
    }
}

impl Change {
    fn reversed(self) -> Self {
        Self { lights: self.lights.reversed(), lakes: self.lakes.reversed(), rivers: self.rivers.reversed(), ..self }
    }

    /// Says whether that changed anything.
    fn make(&self, world: &mut World) -> bool {
        self.lights.make(&mut world.lights) | self.lakes.make(&mut world.lakes) | self.rivers.make(&mut world.rivers)
    }
}

impl<T: Clone + PartialEq> Splice<T> {
    fn between(old: &[T], new: &[T]) -> Self {
        let [old_run, new_run] = differing_runs(old, new);
        Self { index: old_run.start, old: old[old_run].into(), new: new[new_run].into() }
    }

    fn is_empty(&self) -> bool {
        self.old.is_empty() && self.new.is_empty()
    }

    fn reversed(self) -> Self {
        Self { index: self.index, old: self.new, new: self.old }
    }

    /// Says whether that changed the `list`, which it does only if the old run is there.
    fn make(&self, list: &mut Vec<T>) -> bool {
        let mut starts = std::iter::once(self.index.min(list.len())).chain(0..list.len());
        let start = starts.find(|&start| list[start..].starts_with(&self.old)).filter(|_| !self.is_empty());
        start.map(|start| drop(list.splice(start..start + self.old.len(), self.new.iter().cloned()))).is_some()
    }
}

/// All of two lists but the starts and the ends that they share.
pub(crate) fn differing_runs<T: PartialEq>(old: &[T], new: &[T]) -> [std::ops::Range<usize>; 2] {
    let is_same = |(old, new): &(&T, &T)| old == new;
    let first = old.iter().zip(new).take_while(is_same).count();
    let last = old[first..].iter().rev().zip(new[first..].iter().rev()).take_while(is_same).count();
    [old, new].map(|list| first..list.len() - last)
}
