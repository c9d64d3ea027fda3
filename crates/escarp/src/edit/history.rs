//! How to take edits back, and where a terrain stands among its peers.

use std::collections::{BTreeMap, VecDeque};

use escarp_tiles::{Alteration, Area};
use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};

use super::backlog::Backlog;
use super::message::{MOST_ALTERATIONS, MOST_TILES};
use super::network::Sequence;
use super::operation::Operation;
use super::patch::{Patch, Place};
use super::{Direction, bounded};

/// The oldest steps are forgotten once all take more than this many bytes.
const UNDO_BYTES: usize = 64 << 20;

/// New values for some samples and objects.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Values {
    /// In order of place.
    #[serde(deserialize_with = "bounded::list::<_, _, MOST_TILES>")]
    pub ground: Vec<(Place, Patch)>,
    /// In the order that they are made.
    #[serde(deserialize_with = "bounded::list::<_, _, MOST_ALTERATIONS>")]
    pub objects: Vec<Alteration>,
}

impl Values {
    /// The same as setting `earlier` and then these.
    fn after(self, earlier: Self) -> Self {
        let mut ground = BTreeMap::from_iter(earlier.ground);
        for (place, patch) in self.ground {
            ground.entry(place).and_modify(|under| *under = patch.over(under)).or_insert(patch);
        }
        Self {
            ground: ground.into_iter().collect(),
            objects: earlier.objects.into_iter().chain(self.objects).collect(),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    /// What undoes the edit or, once it has been undone, what redoes it.
    pub values: Values,
    /// The edit, if it was a single operation.
    pub operation: Option<Operation>,
}

impl Step {
    fn bytes(&self) -> usize {
        let Values { ground, objects } = &self.values;
        let road = if let Some(Operation::Road(road)) = &self.operation { size_of_val(&*road.points) } else { 0 };
        let patches: usize = ground.iter().map(|(_, patch)| patch.as_bytes().len()).sum();
        size_of::<Self>() + size_of_val(&**ground) + size_of_val(&**objects) + patches + road
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Steps {
    pub redo: Vec<Step>,
    pub undo: VecDeque<Step>,
    /// Whether another step has begun since the last, though its edits may have changed nothing yet.
    pub is_closed: bool,
    /// How many edits have been made, and how many steps are too old to take back.
    pub made: u64,
    pub forgotten: usize,
    undo_bytes: usize,
}

impl Steps {
    pub fn push(&mut self, step: Step) {
        self.undo_bytes += step.bytes();
        self.undo.push_back(step);
        while self.undo_bytes > UNDO_BYTES && self.undo.len() > 1 {
            self.undo_bytes -= self.undo.pop_front().as_ref().map_or(0, Step::bytes);
            self.forgotten += 1;
        }
    }

    /// How many are in force.
    pub fn depth(&self) -> usize {
        self.forgotten + self.undo.len()
    }

    fn pop(&mut self) -> Option<Step> {
        self.undo.pop_back().inspect(|step| self.undo_bytes -= step.bytes())
    }
}

#[derive(Debug, Default)]
pub(super) struct History {
    pub steps: Steps,
    pub sequence: Sequence,
    pub backlog: Backlog,
}

impl History {
    /// Takes a new edit's step, and joins it to the last unless that is closed.
    pub fn record(&mut self, step: Step) {
        let extends = !std::mem::take(&mut self.steps.is_closed);
        let step = match extends.then(|| self.steps.pop()).flatten() {
            Some(last) => Step { values: last.values.after(step.values), operation: None },
            None => step,
        };
        self.steps.push(step);
        self.steps.redo.clear();
        self.steps.made += 1;
    }

    pub fn next_step(&self, direction: Direction) -> Option<&Step> {
        match direction {
            Direction::Undo => self.steps.undo.back(),
            Direction::Redo => self.steps.redo.last(),
        }
    }

    /// Replaces that step with its `reverse`, which goes the other way.
    pub fn take_step(&mut self, direction: Direction, reverse: Step) {
        match direction {
            Direction::Undo => {
                self.steps.pop();
                self.steps.redo.push(reverse);
            }
            Direction::Redo => {
                self.steps.redo.pop();
                self.steps.push(reverse);
            }
        }
    }
}

/// It is never locked while tiles are waited for.
#[derive(Debug, Default)]
pub(crate) struct SharedHistory {
    history: Mutex<History>,
    /// Where the backlog's changes are, tile by tile. Asking this is never held up by an edit.
    pub(super) stale: Mutex<Vec<Area>>,
}

impl SharedHistory {
    pub(super) fn lock(&self) -> MutexGuard<'_, History> {
        self.history.lock()
    }
}
