//! What a game has done to a world's objects, as persistent maps: clones share all that they have not changed.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec2, DVec3, Mat3};
use rpds::RedBlackTreeMapSync;
use serde::{Deserialize, Serialize};

use crate::LooseGrid;

const MOST_OBJECTS: usize = 1_000_000;
const MOST_CLEARINGS: usize = 100_000;
const LONGEST_NAME: usize = 255;
/// In metres.
const FARTHEST: f64 = 1e9;
const LARGEST_SCALE: f32 = 1e3;
/// How many of the latest alterations are remembered, so that telling what has changed need not look at the rest.
const JOURNAL_LENGTH: usize = 256;

static NEXT_STAMP: AtomicU64 = AtomicU64::new(1);

/// Names one object of a world for good: on every machine, through edits and streaming, and from one run to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ObjectKey {
    /// One that a rule scatters.
    Scattered {
        /// The rule, counted from 0 in the order that they were given.
        rule: u32,
        /// A hash of the rule's density and seed. With others, the key names nothing, rather than another object.
        lattice: u16,
        /// The row of its square in that lattice.
        row: u32,
        /// The column of that.
        column: u32,
    },
    /// One that the world places.
    Placed {
        /// Its `[[object]]` table, counted from 0.
        table: u32,
        /// Its place in that table's row, or 0.
        index: u32,
    },
    /// One that the game has [added](Alteration::Add), under a number of its choosing.
    Added(u64),
    /// One that the game has given its population as a prop, counted from 0 in the order of the calls.
    Prop(u64),
}

/// Where an object stands, in the terrain's own space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// Of the model's origin.
    pub position: DVec3,
    /// Whether the position's height is from 0, and not from the ground under it.
    pub is_absolute: bool,
    /// The model's rotation and scale.
    pub basis: Mat3,
}

impl Placement {
    /// Upright on the ground at `(x, z)`.
    pub fn standing(at: DVec2) -> Self {
        Self { position: DVec3::new(at.x, 0.0, at.y), is_absolute: false, basis: Mat3::IDENTITY }
    }

    fn is_valid(&self) -> bool {
        self.position.abs().cmple(DVec3::splat(FARTHEST)).all()
            && self.basis.to_cols_array().iter().all(|entry| entry.abs() <= LARGEST_SCALE)
    }
}

/// The ground within `radius` metres of a line, in the terrain's own space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clearing {
    /// One end, as `(x, z)`.
    pub from: DVec2,
    /// The other.
    pub to: DVec2,
    /// In metres.
    pub radius: f64,
}

/// A clearing's numbers, in a form that has an order.
type Bits = [u64; 5];

impl Clearing {
    /// A round one.
    pub fn around(centre: DVec2, radius: f64) -> Self {
        Self { from: centre, to: centre, radius }
    }

    /// Whether `(x, z)` lies in it.
    pub fn contains(&self, at: DVec2) -> bool {
        let along = self.to - self.from;
        let share = ((at - self.from).dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0);
        at.distance_squared(self.from + along * share) < self.radius * self.radius
    }

    /// The north-west and south-east corners of the rectangle around it.
    pub fn bounds(&self) -> [DVec2; 2] {
        [self.from.min(self.to) - self.radius, self.from.max(self.to) + self.radius]
    }

    fn centre(&self) -> DVec2 {
        self.from.midpoint(self.to)
    }

    fn reach(&self) -> f64 {
        self.from.distance(self.to) / 2.0 + self.radius
    }

    fn is_valid(&self) -> bool {
        self.radius > 0.0 && self.to_bits().into_iter().all(|bits| f64::from_bits(bits).abs() <= FARTHEST)
    }

    fn to_bits(self) -> Bits {
        // Adding 0 makes the two zeros one.
        [self.from.x, self.from.y, self.to.x, self.to.y, self.radius].map(|metres| (metres + 0.0).to_bits())
    }

    fn from_bits(bits: Bits) -> Self {
        let [x, z, to_x, to_z, radius] = bits.map(f64::from_bits);
        Self { from: DVec2::new(x, z), to: DVec2::new(to_x, to_z), radius }
    }
}

/// A lasting change to a world's objects. It needs no ground to be loaded.
// Edits files store the variants by their order, so new ones go last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Alteration {
    /// Takes an object away.
    Remove(ObjectKey),
    /// Stands an object somewhere else, whatever becomes of the ground that it came from.
    Move(ObjectKey, Placement),
    /// Adds an object, or replaces the one that has its number.
    Add {
        /// Its key is [`ObjectKey::Added`] of this.
        number: u64,
        /// A name that the population knows a model by. No file is ever opened for it.
        model: String,
        /// Where it stands.
        placement: Placement,
    },
    /// Forgets all that was done to an object, which is then as the world has it.
    Restore(ObjectKey),
    /// Keeps scatter off some ground. Objects that were placed, moved or added there stay.
    Clear(Clearing),
    /// Takes back a clearing that has exactly these numbers.
    Regrow(Clearing),
}

/// Why an [`Alteration`] is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AlterationError {
    /// A placement is NaN or absurd.
    #[error("an object's position must be within {FARTHEST:e} m, and its scale at most {LARGEST_SCALE}")]
    Placement,
    /// A clearing is NaN or absurd.
    #[error("a clearing needs ends within {FARTHEST:e} m, and a radius over 0 and up to that")]
    Clearing,
    /// A model's name is empty or too long.
    #[error("a model's name must have from 1 to {LONGEST_NAME} bytes")]
    Name,
    /// An object that is to be moved was never added, or has been removed.
    #[error("there is no added object number {0} to move")]
    NotAdded(u64),
    /// There is no room for more.
    #[error("a terrain holds at most {MOST_OBJECTS} removed, moved or added objects, and {MOST_CLEARINGS} clearings")]
    Full,
}

impl Alteration {
    /// Checks its own numbers, which is all that can be known without a terrain.
    pub fn check(&self) -> Result<(), AlterationError> {
        match self {
            Self::Move(_, placement) | Self::Add { placement, .. } if !placement.is_valid() => {
                Err(AlterationError::Placement)
            }
            Self::Add { model, .. } if !(1..=LONGEST_NAME).contains(&model.len()) => Err(AlterationError::Name),
            Self::Clear(clearing) | Self::Regrow(clearing) if !clearing.is_valid() => Err(AlterationError::Clearing),
            _ => Ok(()),
        }
    }

    /// The object that it concerns, unless it is about a clearing.
    pub fn key(&self) -> Option<ObjectKey> {
        if let Subject::Object(key) = self.subject() { Some(key) } else { None }
    }

    fn subject(&self) -> Subject {
        match *self {
            Self::Remove(key) | Self::Move(key, _) | Self::Restore(key) => Subject::Object(key),
            Self::Add { number, .. } => Subject::Object(ObjectKey::Added(number)),
            Self::Clear(clearing) | Self::Regrow(clearing) => Subject::Clearing(clearing.to_bits()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Object(ObjectKey),
    Clearing(Bits),
}

/// All the [`Alteration`]s that are in force at one moment. Clones are cheap, and do not see each other's changes.
#[derive(Clone, Debug, Default)]
pub struct Alterations {
    /// Each is a `Remove`, a `Move` or an `Add`.
    objects: RedBlackTreeMapSync<ObjectKey, Alteration>,
    clearings: LooseGrid<Bits>,
    /// Only clones that have not changed since have the same.
    stamp: u64,
    /// What the latest were about, each with the stamp before it. The newest is last.
    journal: Arc<VecDeque<(u64, Subject)>>,
}

impl Alterations {
    /// Makes one, and returns the one that takes it back exactly, or `None` if it changed nothing.
    pub fn apply(&mut self, alteration: &Alteration) -> Result<Option<Alteration>, AlterationError> {
        alteration.check()?;
        let subject = alteration.subject();
        let before = self.state_of(subject);
        let after = match (alteration, &before) {
            (&Alteration::Move(_, placement), Alteration::Add { number, model, .. }) => {
                Alteration::Add { number: *number, model: model.clone(), placement }
            }
            (&Alteration::Move(ObjectKey::Added(number), _), _) => return Err(AlterationError::NotAdded(number)),
            _ => alteration.clone(),
        };
        if after == before {
            return Ok(None);
        }
        let is_full = match before {
            Alteration::Restore(_) => self.objects.size() >= MOST_OBJECTS,
            Alteration::Regrow(_) => self.clearings.count() >= MOST_CLEARINGS,
            _ => false,
        };
        if is_full {
            return Err(AlterationError::Full);
        }
        self.set(subject, after);
        Ok(Some(before))
    }

    /// Whether every object is as the world has it.
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.clearings.count() == 0
    }

    /// The [`Remove`](Alteration::Remove), [`Move`](Alteration::Move) or [`Add`](Alteration::Add) that is in force for
    /// an object.
    pub fn of(&self, key: ObjectKey) -> Option<&Alteration> {
        self.objects.get(&key)
    }

    /// A number to [add](Alteration::Add) an object under, which no other has had unless that has been restored.
    pub fn unused_number(&self) -> u64 {
        let next = match self.objects.range(..=ObjectKey::Added(u64::MAX)).next_back() {
            Some((ObjectKey::Added(highest), _)) => highest.checked_add(1),
            _ => Some(0),
        };
        next.or_else(|| (0..).find(|&number| self.of(ObjectKey::Added(number)).is_none())).unwrap_or_default()
    }

    /// The clearings whose bounds reach the rectangle from `min` to `max`.
    pub fn clearings_in(&self, min: DVec2, max: DVec2) -> impl Iterator<Item = Clearing> {
        let near = self.clearings.near(min, max).into_iter().map(Clearing::from_bits);
        near.filter(move |it| it.bounds()[0].cmple(max).all() && it.bounds()[1].cmpge(min).all())
    }

    /// The fewest that make this from nothing, in an order that does not depend on how it came about.
    pub fn list(&self) -> impl Iterator<Item = Alteration> {
        self.subjects().map(|subject| self.state_of(subject))
    }

    /// The fewest that make this from `other`. It is quick if `other` is a recent ancestor.
    pub fn changes_from(&self, other: &Self) -> Vec<Alteration> {
        if self.stamp == other.stamp {
            return Vec::new();
        }
        let subjects: BTreeSet<_> = match self.journal.iter().rposition(|&(stamp, _)| stamp == other.stamp) {
            Some(first) => self.journal.range(first..).map(|&(_, subject)| subject).collect(),
            None => self.subjects().chain(other.subjects()).collect(),
        };
        let change = |subject| Some(self.state_of(subject)).filter(|state| *state != other.state_of(subject));
        let mut changes: Vec<_> = subjects.into_iter().filter_map(change).collect();
        // Those that make room come first.
        changes.sort_by_key(|change| !matches!(change, Alteration::Restore(_) | Alteration::Regrow(_)));
        changes
    }

    fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.objects.keys().copied().map(Subject::Object).chain(self.clearings.iter().map(Subject::Clearing))
    }

    /// The alteration that leaves `subject` as it is now, whatever it was before.
    fn state_of(&self, subject: Subject) -> Alteration {
        match subject {
            Subject::Object(key) => self.of(key).cloned().unwrap_or(Alteration::Restore(key)),
            Subject::Clearing(bits) => {
                let clearing = Clearing::from_bits(bits);
                match self.clearings.contains(clearing.centre(), clearing.reach(), bits) {
                    true => Alteration::Clear(clearing),
                    false => Alteration::Regrow(clearing),
                }
            }
        }
    }

    fn set(&mut self, subject: Subject, state: Alteration) {
        match (subject, state) {
            (Subject::Object(key), Alteration::Restore(_)) => _ = self.objects.remove_mut(&key),
            (Subject::Object(key), state) => self.objects.insert_mut(key, state),
            (Subject::Clearing(bits), state) => {
                let clearing = Clearing::from_bits(bits);
                let change = if matches!(state, Alteration::Clear(_)) { LooseGrid::insert } else { LooseGrid::remove };
                change(&mut self.clearings, clearing.centre(), clearing.reach(), bits);
            }
        }
        let journal = Arc::make_mut(&mut self.journal);
        journal.push_back((self.stamp, subject));
        journal.drain(..journal.len().saturating_sub(JOURNAL_LENGTH));
        self.stamp = NEXT_STAMP.fetch_add(1, Ordering::Relaxed);
    }
}

impl PartialEq for Alterations {
    fn eq(&self, other: &Self) -> bool {
        self.stamp == other.stamp || self.list().eq(other.list())
    }
}
