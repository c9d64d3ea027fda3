//! Keeps terrains alike by state machine replication: changes are numbered, and each names the one before by its hash.

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

use escarp_tiles::{Alteration, Alterations};
use parking_lot::Mutex;

use super::backlog::{MOST_EDIT_BYTES, Part};
use super::draft::Stall;
use super::history::{History, Steps, Values};
use super::message::{Body, ChangeError, Fingerprint, Message, check_fit, hash};
use super::patch::{Patch, Place};
use crate::{Error, Terrain};

/// How many of the latest changes can be told from others that have their numbers.
const REMEMBERED: usize = 1 << 16;

/// Collects a terrain's changes, for its peers to [apply](Terrain::apply_change), until it is dropped.
#[derive(Debug)]
#[must_use = "changes are collected only for as long as this is kept"]
pub struct Outbox(Arc<Mutex<Vec<Vec<u8>>>>);

impl Outbox {
    /// The changes since the last call, oldest first.
    pub fn take(&self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.0.lock())
    }
}

/// The changes that a terrain has had.
#[derive(Debug, Default)]
pub(super) struct Sequence {
    count: u64,
    /// Newest first.
    checksums: VecDeque<u64>,
    outboxes: Vec<Weak<Mutex<Vec<Vec<u8>>>>>,
}

impl Sequence {
    fn push(&mut self, bytes: &[u8], checksum: u64) {
        self.count = self.count.saturating_add(1);
        self.checksums.truncate(REMEMBERED - 1);
        self.checksums.push_front(checksum);
        self.outboxes.retain(|outbox| outbox.upgrade().map(|outbox| outbox.lock().push(bytes.to_vec())).is_some());
    }

    /// Refuses values that are too large to send, if there is anyone to send them to.
    pub fn check_can_send(&self, values: &Values) -> Result<(), ChangeError> {
        if self.outboxes.iter().any(|outbox| outbox.strong_count() > 0) { check_fit(values) } else { Ok(()) }
    }

    /// Whether a change with this number and checksum could be the next.
    fn admits(&self, number: u64, checksum: u64) -> Result<(), ChangeError> {
        let Some(age) = self.count.checked_sub(number) else {
            let expected = self.count + 1;
            return if number == expected { Ok(()) } else { Err(ChangeError::Missed { expected, found: number }) };
        };
        match usize::try_from(age).ok().and_then(|age| self.checksums.get(age)) {
            Some(&own) if own != checksum => Err(ChangeError::Diverged(number)),
            _ => Err(ChangeError::Repeated(number)),
        }
    }
}

impl Terrain {
    /// Starts to collect every change as a few bytes: edits, undos, redos, loads, and what is applied from peers.
    pub fn outbox(&self) -> Outbox {
        let outbox = Outbox(Arc::default());
        self.shared.history.lock().sequence.outboxes.push(Arc::downgrade(&outbox.0));
        outbox
    }

    /// Makes the next change from a peer's [`Outbox`]. The bytes need not be trusted.
    ///
    /// It never waits. Ground that is not in memory is loaded and changed in the background, and until then a [`Hold`]
    /// on it is not ready. This terrain's own edits can no longer be undone.
    ///
    /// [`Hold`]: crate::Hold
    pub fn apply_change(&self, bytes: &[u8]) -> Result<(), ChangeError> {
        profiling::scope!("Terrain::apply_change");
        let (Message { number, link, body }, checksum) = Message::decode(bytes)?;
        if matches!(body, Body::State { .. }) {
            return Err(ChangeError::WrongKind);
        }
        let history = &mut *self.shared.history.lock();
        history.backlog.fault.map_or(Ok(()), Err)?;
        history.sequence.admits(number, checksum)?;
        if link != self.link(history) {
            return Err(ChangeError::Diverged(number));
        }
        match body {
            Body::Operation { operation, shares } => {
                let parts = Part::of_operation(self.map_layout(), number, operation.into_owned(), shares)?;
                self.receive(history, parts, &[])?;
            }
            Body::Values(values) => {
                let Values { ground, objects } = self.vetted(values)?;
                self.receive(history, Part::of_patches(ground), &objects)?;
            }
            Body::Replace(values) | Body::State { values, .. } => self.replace(history, self.vetted(values)?)?,
        }
        history.steps = Steps::default();
        history.sequence.push(bytes, checksum);
        history.backlog.fault.map_or(Ok(()), Err)
    }

    /// All its edits, for a peer to [`join`](Self::join) with. It waits only as [`Self::wait_for_changes`] does.
    ///
    /// # Errors
    /// As that, or if they are [too large](ChangeError::TooLarge) for one message.
    pub fn state_for_joiner(&self) -> Result<Vec<u8>, Error> {
        self.once_loaded(|history| {
            let ground = self.edited_ground().into_iter().collect();
            let values = Values { ground, objects: self.alterations().list().collect() };
            check_fit(&values).map_err(|error| Stall::Failed(error.into()))?;
            let body = Body::State { base: self.fingerprint(), values: Cow::Owned(values) };
            let (bytes, _) = Message { number: history.sequence.count, link: self.link(history), body }.encode();
            Ok(history.backlog.fault.map_or(Ok(bytes), |fault| Err(fault.into())))
        })?
    }

    /// Replaces all its edits with a peer's [state](Self::state_for_joiner), from which that peer's changes go on.
    /// Like [`Self::apply_change`], it never waits, and the bytes need not be trusted.
    pub fn join(&self, state: &[u8]) -> Result<(), ChangeError> {
        let (Message { number, link, body }, _) = Message::decode(state)?;
        let (Body::State { base, values }, own) = (body, self.fingerprint()) else {
            return Err(ChangeError::WrongKind);
        };
        if base.shape != own.shape || base.heights.zip(own.heights).is_some_and(|(theirs, own)| theirs != own) {
            return Err(ChangeError::DifferentBase);
        }
        let (values, history) = (self.vetted(values)?, &mut *self.shared.history.lock());
        self.replace(history, values)?;
        (history.steps, history.sequence.count) = (Steps::default(), number);
        history.sequence.checksums = [u64::from_le_bytes(link)].into();
        Ok(())
    }

    /// How many tiles have changes that wait for their ground to load.
    pub fn waiting_changes(&self) -> usize {
        self.shared.store.poll();
        self.shared.history.stale.lock().len()
    }

    /// Blocks until every change that has been applied is made, wherever it is.
    ///
    /// # Errors
    /// If some ground cannot be loaded, which leaves its changes waiting; or if one is found to have diverged.
    pub fn wait_for_changes(&self) -> Result<(), Error> {
        self.catch_up(self.whole_map())?;
        self.shared.history.lock().backlog.fault.map_or(Ok(()), |fault| Err(fault.into()))
    }

    /// Numbers a change that was made here, and passes it on.
    pub(super) fn announce(&self, history: &mut History, body: Body) {
        let number = history.sequence.count.saturating_add(1);
        let (bytes, checksum) = Message { number, link: self.link(history), body }.encode();
        history.sequence.push(&bytes, checksum);
    }

    /// Makes `values` all that differs from the base. Tiles that have them already need not be loaded.
    pub(super) fn replace(&self, history: &mut History, values: Values) -> Result<(), ChangeError> {
        let mut alterations = Alterations::default();
        for alteration in &values.objects {
            alterations.apply(alteration).map_err(|_| ChangeError::Damaged)?;
        }
        let mut patches = BTreeMap::from_iter(values.ground);
        for (place, edited) in self.edited_ground() {
            let wanted = patches.remove(&place).unwrap_or_default();
            if wanted != edited {
                patches.insert(place, wanted.over(&edited.iter().map(|(at, _)| (at, None)).collect()));
            }
        }
        let objects = alterations.changes_from(&self.alterations());
        history.backlog = Default::default();
        self.enqueue(history, Part::of_patches(patches), &objects)
    }

    /// What makes each edited tile from its base.
    fn edited_ground(&self) -> BTreeMap<Place, Patch> {
        let deltas = self.shared.store.inspect(|_, deltas| deltas.finest()).into_iter();
        let patches =
            deltas.map(|(id, delta)| (Place::of(id), Patch::of_delta(self.map_layout(), Place::of(id), &delta)));
        patches.filter(|(_, patch)| !patch.is_empty()).collect()
    }

    fn vetted(&self, values: Cow<Values>) -> Result<Values, ChangeError> {
        let is_sound = values.ground.is_sorted_by(|(a, _), (b, _)| a < b)
            && values.ground.iter().all(|(place, patch)| patch.is_sound(self.map_layout(), *place));
        if is_sound { Ok(values.into_owned()) } else { Err(ChangeError::Damaged) }
    }

    /// Makes a change wholly or not at all if its ground is here, and else leaves that to the backlog.
    fn receive(&self, history: &mut History, parts: Vec<Part>, objects: &[Alteration]) -> Result<(), ChangeError> {
        if !parts.is_empty() && self.shared.store.inspect(|_, deltas| deltas.bytes()) > MOST_EDIT_BYTES {
            return Err(ChangeError::TooLarge);
        }
        let is_next = parts.iter().all(|part| !history.backlog.has(part.place));
        if is_next && self.make_parts(&parts.iter().collect::<Vec<_>>(), objects)? {
            return Ok(());
        }
        if !history.backlog.has_room_for(&parts) {
            return Err(ChangeError::Backlog);
        }
        self.enqueue(history, parts, objects)
    }

    /// What the next change must name. The chain starts from the map's shape.
    fn link(&self, history: &History) -> [u8; 8] {
        history.sequence.checksums.front().copied().unwrap_or_else(|| self.shape()).to_le_bytes()
    }

    fn shape(&self) -> u64 {
        let (size, cell) = (self.map_layout().size().as_dvec2(), self.map_layout().cell());
        hash([size.x, size.y, cell.x, cell.y, self.shared.exaggeration.into()].map(f64::to_le_bytes).as_flattened())
    }

    fn fingerprint(&self) -> Fingerprint {
        let bytes = |height: Option<f32>| height.map_or([u8::MAX; 4], |height| (height + 0.0).to_le_bytes());
        let probes: Vec<_> = self.probes().into_iter().flat_map(bytes).collect();
        Fingerprint { shape: self.shape(), heights: (!probes.is_empty()).then(|| hash(&probes)) }
    }
}
