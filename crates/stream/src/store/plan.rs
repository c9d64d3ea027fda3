//! Decides which tiles to hold: the most urgent first, as far as the budget goes.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::Arc;

use escarp_tiles::{Pyramid, Summary, TileId};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

use super::{NEEDED, Readiness, Urgency, WANTED, ceiling};
use crate::Error;

/// A tile that is here counts as this much more urgent, so that two of equal worth do not take turns.
const INCUMBENCY: f32 = 1.25;
/// Tiles that nobody wants any more are kept in up to one part in so many of the budget, in case they do again.
const SPARE_PARTS: usize = 16;
/// A budget that has stretched leaves one part in so many of what is needed for what is merely wanted.
const WANTED_PARTS: usize = 4;

/// What a plan is made from.
pub(super) struct Situation {
    pub pyramid: Arc<Pyramid>,
    pub requests: Vec<Urgency>,
    /// For each, whether its tiles may also use what is `reserved`.
    pub overdraws: Vec<bool>,
    /// Every tile in the pyramid, those that were wanted most recently first.
    pub resident: Vec<TileId>,
    pub failed: HashMap<TileId, Arc<Error>>,
    pub budget: usize,
    /// How much of that edits take.
    pub reserved: usize,
    /// What to allow for a tile that has not been loaded.
    pub largest_tile: usize,
}

#[derive(Default)]
pub(super) struct Plan {
    /// The tiles to hold, each after its supports.
    pub tiles: Vec<TileId>,
    /// How many of those come before the first that is merely wanted.
    pub needed: usize,
    /// By how much they may go over the budget.
    pub overdraft: usize,
    /// For each request.
    pub readiness: Vec<Readiness>,
}

struct Candidate {
    id: TileId,
    rank: f32,
    /// The requests that want it, and how urgently.
    requests: Vec<(usize, f32)>,
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        // Ties fall the same way in every plan, so that equals do not take turns.
        let place = |it: &Self| (it.id.level, it.id.at.to_array());
        self.rank.total_cmp(&other.rank).then(place(self).cmp(&place(other)))
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate {}

struct Planner<'a> {
    situation: &'a Situation,
    plan: Plan,
    taken: HashSet<TileId>,
    bytes: usize,
}

impl Situation {
    /// Goes down from the top, most urgent tile first. Only a tile that is here can tell of its children, so the
    /// plan reaches further as tiles arrive.
    pub fn plan(&self) -> Plan {
        let plan = Plan { readiness: vec![Readiness::default(); self.requests.len()], ..Plan::default() };
        let mut planner = Planner { situation: self, plan, taken: HashSet::default(), bytes: self.reserved };
        let (top, everyone) =
            (self.pyramid.layout().top(), (0..self.requests.len()).map(|request| (request, NEEDED)).collect());
        planner.take(top, usize::MAX);
        let mut candidates = BinaryHeap::from([Candidate { id: top, rank: f32::INFINITY, requests: everyone }]);
        let (mut has_room, most) = (true, ceiling(self.budget));
        let mut room_for_wanted = self.budget;
        while let Some(Candidate { id, requests, rank }) = candidates.pop() {
            if requests.iter().any(|&(request, _)| self.overdraws[request]) {
                planner.plan.overdraft = self.reserved;
                planner.take(id, most.saturating_add(self.reserved));
            }
            has_room = has_room && planner.take(id, if rank >= NEEDED { most } else { room_for_wanted });
            let tile = self.pyramid.tile(id).filter(|_| planner.taken.contains(&id));
            let failure = self.failure(id, &mut HashSet::default());
            for &(request, _) in requests.iter().filter(|(_, urgency)| *urgency >= NEEDED) {
                let readiness = &mut planner.plan.readiness[request];
                match (tile, failure) {
                    (Some(_), _) => readiness.loaded += 1,
                    _ if !planner.taken.contains(&id) => readiness.over_budget = true,
                    (None, Some(failure)) => readiness.failure = Some(failure.clone()),
                    (None, None) => readiness.loading += 1,
                }
            }
            if rank >= NEEDED {
                planner.plan.needed = planner.plan.tiles.len();
                room_for_wanted = (planner.bytes + planner.bytes / WANTED_PARTS).clamp(self.budget, most);
            }
            for (index, summary) in tile.filter(|_| id.level > 0).iter().flat_map(|tile| tile.finer.iter().enumerate())
            {
                candidates.extend(self.candidate(id.child(index), summary, &requests));
            }
        }
        let room = self.budget.min(planner.bytes + self.budget / SPARE_PARTS);
        self.resident.iter().take_while(|&&id| planner.take(id, room)).count();
        planner.plan
    }

    fn candidate(&self, id: TileId, summary: &Summary, requests: &[(usize, f32)]) -> Option<Candidate> {
        let urgencies = requests.iter().map(|&(request, _)| (request, self.requests[request](id, summary)));
        let requests: Vec<_> =
            self.pyramid.layout().has(id).then(|| urgencies.filter(|(_, it)| *it >= WANTED).collect())?;
        let urgency = requests.iter().map(|&(_, urgency)| urgency).reduce(f32::max)?;
        let favoured = if self.pyramid.tile(id).is_some() { urgency * INCUMBENCY } else { urgency };
        // No favour puts a tile that is merely wanted ahead of one that is needed.
        Some(Candidate { id, rank: if urgency < NEEDED { favoured / INCUMBENCY } else { favoured }, requests })
    }

    /// Why a tile cannot arrive, if it or one that it waits for has failed.
    fn failure(&self, id: TileId, seen: &mut HashSet<TileId>) -> Option<&Arc<Error>> {
        if self.failed.is_empty() || self.pyramid.tile(id).is_some() || !seen.insert(id) {
            return None;
        }
        self.failed.get(&id).or_else(|| self.pyramid.layout().supports(id).find_map(|id| self.failure(id, seen)))
    }
}

impl Planner<'_> {
    /// Takes a tile with its supports, or else, if that would go over `budget`, nothing.
    fn take(&mut self, id: TileId, budget: usize) -> bool {
        let (count, bytes) = (self.plan.tiles.len(), self.bytes);
        self.add(id);
        let fits = self.bytes <= budget || self.bytes == bytes;
        if !fits {
            for id in self.plan.tiles.drain(count..) {
                self.taken.remove(&id);
            }
            self.bytes = bytes;
        }
        fits
    }

    fn add(&mut self, id: TileId) {
        if self.taken.insert(id) {
            let Situation { pyramid, largest_tile, .. } = self.situation;
            pyramid.layout().supports(id).for_each(|support| self.add(support));
            self.bytes += pyramid.tile(id).map_or(*largest_tile, |tile| tile.bytes());
            self.plan.tiles.push(id);
        }
    }
}
