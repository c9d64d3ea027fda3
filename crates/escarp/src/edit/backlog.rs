//! Changes that wait for their ground.
//!
//! Each is divided by tile, and a tile's parts depend on nothing outside it. So every tile has its own queue, none holds
//! up another, and a change of any size needs only a few tiles in memory at a time.

use std::collections::BTreeMap;
use std::sync::Arc;

use escarp_tiles::{Alteration, Area, Layout, Pyramid};

use super::draft::{Draft, Stall};
use super::history::History;
use super::message::{ChangeError, MOST_TILES, Share, check_of};
use super::operation::{Operation, Strip};
use super::patch::{Patch, Place, union};
use crate::{Error, Terrain};

/// Peers' changes are refused once edits take this much memory.
pub(super) const MOST_EDIT_BYTES: usize = 1 << 30;
/// The most that waiting changes take, unless there is only one.
const MOST_BYTES: usize = 64 << 20;
/// The tiles that one job changes.
const BATCH: usize = 8;
/// Up to so many tiles whose ground has failed to load stay requested, and so are tried again, while others go ahead.
const MOST_HOLDS: usize = 16;

/// One tile's share of a change.
#[derive(Debug)]
pub(super) struct Part {
    pub place: Place,
    area: Area,
    work: Work,
}

#[derive(Debug)]
enum Work {
    Patch(Patch),
    Operation { operation: Arc<Operation>, strips: Vec<Strip>, number: u64, share: Share },
}

impl Part {
    pub fn of_patches(patches: impl IntoIterator<Item = (Place, Patch)>) -> Vec<Self> {
        let part =
            |(place, patch): (Place, Patch)| Some(Self { place, area: patch.area(place)?, work: Work::Patch(patch) });
        patches.into_iter().filter_map(part).collect()
    }

    /// Of change `number`, for the tiles that have `shares` of it.
    pub fn of_operation(
        layout: &Layout,
        number: u64,
        operation: Operation,
        shares: Vec<Share>,
    ) -> Result<Vec<Self>, ChangeError> {
        let mut strips = Strip::by_tile(layout, operation.strips(layout).map_err(|_| ChangeError::Damaged)?);
        let operation = Arc::new(operation);
        let part = |share: Share| {
            let (place, operation) = (share.place, operation.clone());
            let strips = strips.remove(&place)?;
            let area = strips.iter().map(|strip| strip.area).reduce(union)?;
            let is_within = |part: Area| union(area, part) == area;
            let is_sound = share.correction.is_empty()
                || (share.correction.is_sound(layout, place) && share.correction.area(place).is_some_and(is_within));
            is_sound.then_some(Self { place, area, work: Work::Operation { operation, strips, number, share } })
        };
        shares.into_iter().map(part).collect::<Option<_>>().ok_or(ChangeError::Damaged)
    }

    fn make(&self, draft: &mut Draft) -> Result<(), Error> {
        let (operation, strips, number, share) = match self.work {
            Work::Patch(ref patch) => return draft.patch(self.place, patch),
            Work::Operation { ref operation, ref strips, number, ref share } => (operation, strips, number, share),
        };
        if draft.deltas.bytes() > MOST_EDIT_BYTES {
            return Err(ChangeError::TooLarge.into());
        }
        let old = draft.pyramid.block(self.area);
        let rewrite =
            |strip: &Strip| draft.rewrite(strip.area, |pyramid, block| operation.apply(pyramid, strip, block));
        let is_same = strips.iter().try_for_each(rewrite).is_ok()
            && draft.patch(self.place, &share.correction).is_ok()
            && check_of(&Patch::between(self.place, &old, &draft.pyramid.block(self.area))) == share.check;
        if is_same { Ok(()) } else { Err(ChangeError::Diverged(number).into()) }
    }

    /// A road's points count for each of its parts, since any one of them keeps them all.
    fn bytes(&self) -> usize {
        size_of::<Self>()
            + match &self.work {
                Work::Patch(patch) => patch.as_bytes().len(),
                Work::Operation { operation, strips, share, .. } => {
                    let points = if let Operation::Road(road) = &**operation { size_of_val(&*road.points) } else { 0 };
                    let strips = strips.iter().map(|strip| size_of::<Strip>() + size_of_val(&*strip.pieces));
                    size_of::<Operation>() + points + share.correction.as_bytes().len() + strips.sum::<usize>()
                }
            }
    }
}

#[derive(Debug)]
struct Queue {
    /// Oldest first.
    parts: Vec<Part>,
    /// Around them all.
    area: Area,
    /// The owner of a request for the ground that they need.
    hold: Option<Arc<()>>,
}

#[derive(Debug, Default)]
pub(super) struct Backlog {
    queues: BTreeMap<Place, Queue>,
    bytes: usize,
    /// Why a change could not be made once its ground had come. Only replacing every edit mends that.
    pub fault: Option<ChangeError>,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.queues.is_empty()
    }

    pub fn has(&self, place: Place) -> bool {
        self.queues.contains_key(&place)
    }

    pub fn has_room_for(&self, parts: &[Part]) -> bool {
        let bytes: usize = parts.iter().map(Part::bytes).sum();
        self.is_empty() || (self.queues.len() + parts.len() <= MOST_TILES && self.bytes + bytes <= MOST_BYTES)
    }

    fn push(&mut self, part: Part) {
        let queue = self.queues.entry(part.place).or_insert(Queue { parts: Vec::new(), area: part.area, hold: None });
        if union(queue.area, part.area) != queue.area {
            (queue.area, queue.hold) = (union(queue.area, part.area), None);
        }
        self.bytes += part.bytes();
        queue.parts.push(part);
    }

    /// The tile to load for next, among some. One that is in memory comes first, since it shows ground that is stale.
    fn next(&self, pyramid: &Pyramid, among: impl Fn(&Queue) -> bool) -> Option<Place> {
        let places = || self.queues.iter().filter(|(_, queue)| among(queue)).map(|(&place, _)| place);
        places().find(|place| pyramid.tile(place.id()).is_some()).or_else(|| places().next())
    }
}

impl Terrain {
    /// Whether changes within `area` are waiting for their ground.
    pub(crate) fn is_behind(&self, area: Area) -> bool {
        self.shared.history.stale.lock().iter().any(|stale| stale.overlap(area).is_some())
    }

    /// Blocks until no change within `area` is waiting.
    pub(crate) fn catch_up(&self, area: Area) -> Result<(), Error> {
        if !self.is_behind(area) {
            return Ok(());
        }
        let owner = Arc::default();
        loop {
            let mut history = self.shared.history.lock();
            while self.advance(&mut history.backlog) {}
            let Some(place) = history.backlog.next(&self.snapshot(), |queue| queue.area.overlap(area).is_some()) else {
                return Ok(());
            };
            let needs = self.map_layout().needed_to_edit(history.backlog.queues[&place].area);
            drop(history);
            self.wait_for_areas(&owner, vec![needs])?;
        }
    }

    /// For a wait that may concern any ground. A failure elsewhere is not its failure, and it meets its own again.
    pub(crate) fn catch_up_if_possible(&self) {
        _ = self.catch_up(self.whole_map());
    }

    /// Alters `objects` and makes `parts`, all or none. Says whether their ground was loaded, and so whether it did.
    pub(super) fn make_parts(&self, parts: &[&Part], objects: &[Alteration]) -> Result<bool, ChangeError> {
        let areas: Vec<_> = parts.iter().map(|part| part.area).collect();
        let work =
            |draft: &mut Draft| draft.alter(objects).and_then(|()| parts.iter().try_for_each(|it| it.make(draft)));
        match self.draft(&areas, work) {
            Ok(()) => Ok(true),
            Err(Stall::Lacks(_)) => Ok(false),
            Err(Stall::Failed(Error::Change(error))) => Err(error),
            Err(Stall::Failed(_)) => Err(ChangeError::Damaged),
        }
    }

    /// Alters `objects` at once, and makes each of `parts` as soon as its ground is here.
    pub(super) fn enqueue(
        &self,
        history: &mut History,
        parts: Vec<Part>,
        objects: &[Alteration],
    ) -> Result<(), ChangeError> {
        self.make_parts(&[], objects)?;
        parts.into_iter().for_each(|part| history.backlog.push(part));
        while self.advance(&mut history.backlog) {}
        self.go_on_in_background(&history.backlog);
        Ok(())
    }

    /// Makes the changes of a few tiles whose ground is here, and says whether there may be more.
    fn advance(&self, backlog: &mut Backlog) -> bool {
        let pyramid = self.snapshot();
        let ready = backlog
            .queues
            .iter()
            .filter(|(_, queue)| pyramid.finest_loaded(0, pyramid.layout().needed_to_edit(queue.area)) == 0);
        let places: Vec<_> = ready.map(|(&place, _)| place).take(BATCH).collect();
        let parts: Vec<_> = places.iter().flat_map(|place| &backlog.queues[place].parts).collect();
        match self.make_parts(&parts, &[]) {
            Ok(true) => {
                backlog.bytes -= parts.iter().map(|part| part.bytes()).sum::<usize>();
                places.iter().for_each(|place| drop(backlog.queues.remove(place)));
            }
            // A tile has just been evicted.
            Ok(false) => {}
            Err(fault) => *backlog = Backlog { fault: Some(fault), ..Backlog::default() },
        }
        *self.shared.history.stale.lock() = backlog.queues.values().map(|queue| queue.area).collect();
        if backlog.is_empty() {
            self.shared.store.follow_plans(None);
        }
        !places.is_empty()
    }

    /// Has a job go on with the backlog, now and whenever tiles have come.
    fn go_on_in_background(&self, backlog: &Backlog) {
        let shared = Arc::downgrade(&self.shared);
        let work = move || {
            let Some(terrain) = shared.upgrade().map(Self::of) else {
                return;
            };
            let backlog = &mut terrain.shared.history.lock().backlog;
            match terrain.advance(backlog) {
                true => terrain.go_on_in_background(backlog),
                false => terrain.request_next(backlog),
            }
        };
        if !backlog.is_empty() {
            self.shared.store.follow_plans(Some(Arc::new(work)));
        }
    }

    /// One tile's ground is loaded at a time, so that a backlog takes little of the budget from the views.
    fn request_next(&self, backlog: &mut Backlog) {
        let store = &self.shared.store;
        let holds: Vec<_> = backlog.queues.values().filter_map(|queue| queue.hold.as_ref()).collect();
        let has_failed = |owner: &&Arc<()>| store.readiness(owner).is_some_and(|it| it.failure.is_some());
        if holds.len() < MOST_HOLDS
            && holds.iter().all(has_failed)
            && let Some(place) = backlog.next(&self.snapshot(), |queue| queue.hold.is_none())
            && let Some(queue) = backlog.queues.get_mut(&place)
        {
            store.hold_to_edit(queue.hold.insert(Arc::default()), vec![self.map_layout().needed_to_edit(queue.area)]);
        }
    }
}
