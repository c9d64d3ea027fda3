//! Changes the ground, and the objects on it, while the game runs.
//!
//! Every change is made in a `Draft`, and then numbered and sent as a `Message`. The store keeps how tiles differ from
//! their base, and the history only what takes each step back.

mod backlog;
mod bounded;
mod brush;
mod draft;
mod file;
mod handover;
mod history;
mod lake;
mod message;
mod network;
mod operation;
mod patch;
#[cfg(feature = "objects")]
mod planting;
mod recipe;
mod road;
mod stroke;
mod survey;
mod undo;

use std::borrow::Cow;
use std::sync::Arc;

pub use brush::Brush;
use draft::{Outcome, Stall};
use escarp_heightmap::Heightmap;
use escarp_tiles::{Alterations, Area, Clearing, Layout, ObjectKey, Placement};
pub use file::Edits;
use glam::{DVec2, UVec2, Vec3Swizzles};
pub(crate) use history::SharedHistory;
use history::{History, Step};
use message::Body;
pub use message::ChangeError;
pub use network::Outbox;
#[cfg(feature = "objects")]
pub use planting::PlantStroke;
use recipe::Recipe;
pub use road::Road;
pub use stroke::{BrushTip, Stroke, StrokeTool};
pub use undo::UndoHistory;
#[cfg(feature = "objects")]
pub(crate) use undo::differing_runs;

use crate::{Error, Terrain};

/// A change to the ground, or to the objects on it. Positions and heights are in the game's space, and in metres.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Edit<'a> {
    /// Adds so many metres.
    Raise(Brush, f32),
    /// Takes so many metres away.
    Lower(Brush, f32),
    /// Levels the ground at a height.
    Flatten(Brush, f32),
    /// Moves each sample toward the mean of its neighbours.
    Smooth(Brush),
    /// Adds a heightmap, such as a crater, centred on the brush. Its holes add nothing.
    Stamp(Brush, &'a Heightmap),
    /// Covers the ground with a layer, counted from 0. A sample keeps the two strongest that were painted on it.
    Paint(Brush, u8),
    /// Takes paint off, so that the layers' rules show again.
    Unpaint(Brush),
    /// Cuts a hole wherever the brush has half its strength or more, or with `false` fills one.
    Hole(Brush, bool),
    /// Has the ground drawn at full detail from any distance, or with `false` as usual.
    Pin(Brush, bool),
    /// Replaces samples. What lies off the map is left out.
    Write {
        /// The column and row of the first.
        first: UVec2,
        /// How many there are to a row.
        width: u32,
        /// North row first. NaN cuts a hole.
        heights: &'a [f32],
    },
    /// Flattens, paints and pins along a spline.
    Road(&'a Road),
    /// Takes an object away, as when a tree is felled.
    RemoveObject(ObjectKey),
    /// Stands an object somewhere else.
    MoveObject(ObjectKey, Placement),
    /// Adds an object, by a name that the population knows its model by. [`Edited::added`] has its key.
    AddObject(&'a str, Placement),
    /// Forgets all that was done to an object, which is then as the world has it.
    RestoreObject(ObjectKey),
    /// Keeps scatter off some ground.
    Clear(Clearing),
    /// Takes back every clearing that holds this `(x, z)`.
    Regrow(DVec2),
}

/// What an [`Edit`] changed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Edited {
    /// How many samples have another height, hole, pin or paint. A brush that falls between samples changes none.
    pub samples: usize,
    /// The most that any of them rose or fell, in metres.
    pub metres: f32,
    /// The north-west and south-east corners of the rectangle around them, as the game's `(x, z)`.
    pub bounds: Option<[DVec2; 2]>,
    /// How many objects and clearings it altered.
    pub alterations: usize,
    /// The key of the object that it added.
    pub added: Option<ObjectKey>,
}

impl Edited {
    /// Whether it changed nothing, and so left nothing to undo or to send.
    pub fn is_empty(&self) -> bool {
        self.samples == 0 && self.alterations == 0
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Undo,
    Redo,
}

impl Terrain {
    /// Makes an edit, wholly or not at all, and says what it changed. The next selection, query and physics step all
    /// see it.
    ///
    /// It waits for any of its ground that is not loaded; [`Self::keep_loaded`] can make sure that none is missing.
    /// An edit that is off the map, or falls between its samples, [changes nothing](Edited::is_empty).
    ///
    /// # Errors
    /// If an argument is NaN or absurd, it covers more than 4096² samples, or its ground cannot be loaded.
    pub fn edit(&self, edit: &Edit) -> Result<Edited, Error> {
        self.make(edit, false)
    }

    /// As [`Self::edit`], but undone together with the edit before, as the dabs of one stroke should be.
    pub fn extend_edit(&self, edit: &Edit) -> Result<Edited, Error> {
        self.make(edit, true)
    }

    /// Takes back the last edit, and says whether there was one. The last 64 MiB of edits can be taken back.
    pub fn undo(&self) -> Result<bool, Error> {
        self.retrace(Direction::Undo)
    }

    /// Makes the edit that was last taken back again, and says whether there was one.
    pub fn redo(&self) -> Result<bool, Error> {
        self.retrace(Direction::Redo)
    }

    /// Goes up with every change to the ground or its objects, so a game can tell whether it has any to save.
    pub fn revision(&self) -> u64 {
        self.snapshot().revision()
    }

    /// All that has been done to its objects, in the terrain's own space.
    pub fn alterations(&self) -> Alterations {
        self.snapshot().alterations().clone()
    }

    fn make(&self, edit: &Edit, extends: bool) -> Result<Edited, Error> {
        self.follow(&Recipe::new(edit, self.position(), self.as_ref().layers.len())?, extends)
    }

    fn follow(&self, recipe: &Recipe, extends: bool) -> Result<Edited, Error> {
        profiling::scope!("Terrain::edit");
        let (layout, position) = (self.map_layout(), self.position());
        let strips = recipe.strips(layout)?;
        let areas: Vec<_> = strips.iter().map(|strip| strip.area).collect();
        let operation = match recipe {
            Recipe::Operation(operation) if operation.is_separable(layout, &strips) => Some(operation),
            _ => None,
        };
        self.once_loaded(|history| {
            let (added, Outcome { forward, back, edited }) =
                self.draft(&areas, |draft| Ok((recipe.follow(&strips, draft)?, draft.outcome())))?;
            history.steps.is_closed |= !extends;
            if !edited.is_empty() {
                self.announce(history, Body::of_edit(operation, &forward));
                history.record(Step { values: back, operation: operation.cloned() });
            }
            let bounds = edited.bounds.map(|corners| corners.map(|corner| corner + position.xz()));
            Ok(Edited { bounds, added, ..edited })
        })
    }

    fn retrace(&self, direction: Direction) -> Result<bool, Error> {
        profiling::scope!("undo or redo");
        self.once_loaded(|history| {
            let Some(Step { values, operation }) = history.next_step(direction).cloned() else { return Ok(false) };
            history.sequence.check_can_send(&values).map_err(|error| Stall::Failed(error.into()))?;
            let areas: Vec<_> = values.ground.iter().filter_map(|(place, patch)| patch.area(*place)).collect();
            let (opposite, Outcome { forward, back, .. }) = self.draft(&areas, |draft| {
                values.ground.iter().try_for_each(|(place, patch)| draft.patch(*place, patch))?;
                draft.alter(&values.objects)?;
                let (outcome, undone) = (draft.outcome(), operation.as_ref().filter(|_| direction == Direction::Undo));
                Ok((undone.and_then(|undone| Body::of_undo(undone, draft, &outcome.forward)), outcome))
            })?;
            let plain = Body::Values(Cow::Borrowed(&values));
            let body = match direction {
                Direction::Undo => opposite.filter(|opposite| opposite.size() < plain.size()).unwrap_or(plain),
                // It finds the ground as its edit first did, so peers can work that out again.
                Direction::Redo if operation.is_some() => Body::of_edit(operation.as_ref(), &forward),
                Direction::Redo => plain,
            };
            self.announce(history, body);
            history.take_step(direction, Step { values: back, operation });
            Ok(true)
        })
    }

    /// Repeats `attempt` until it has the ground that it needs, and peers' changes are all made. The history is not
    /// locked while that loads, so that nobody else waits for it.
    fn once_loaded<T>(&self, mut attempt: impl FnMut(&mut History) -> Result<T, Stall>) -> Result<T, Error> {
        let owner = Arc::default();
        loop {
            self.catch_up(self.whole_map())?;
            let mut history = self.shared.history.lock();
            if !history.backlog.is_empty() {
                continue;
            }
            let outcome = attempt(&mut history);
            drop(history);
            match outcome {
                Ok(done) => return Ok(done),
                Err(Stall::Failed(error)) => return Err(error),
                Err(Stall::Lacks(areas)) => self.wait_for_areas(&owner, areas)?,
            }
        }
    }

    /// They stay loaded until `owner` is dropped or used again.
    fn wait_for_areas(&self, owner: &Arc<()>, areas: Vec<Area>) -> Result<(), Error> {
        self.shared.store.hold_to_edit(owner, areas);
        let readiness = self.shared.store.wait(owner);
        if readiness.is_ready() { Ok(()) } else { Err(readiness.into()) }
    }

    fn map_layout(&self) -> &Layout {
        self.as_ref().pyramid.layout()
    }

    fn whole_map(&self) -> Area {
        Area::of_size(self.map_layout().size())
    }
}
