//! Keeps each cluster's choice of levels from frame to frame, so that a frame touches clusters and not props.
//!
//! A choice is renewed in the background before the eye leaves its ball. That also stands the props on the ground as it
//! is now drawn, which is the dear part. If the renewal is late, the frame chooses the levels alone.

use std::sync::Arc;

use escarp_quadtree::switches::FRONT_TO_BACK;
use escarp_quadtree::{DrawnGround, Selection};
use escarp_scene::{Cluster, ClusterId, MeshVersion};
use escarp_tasks::{Job, Urgency};
use glam::DVec3;

use super::cache::Cache;
use super::cells::{Cells, Resident};
use super::draw_list::DrawList;
use super::frame::PropFrame;
use super::lod::{Handover, LodChoice, Outlook};
use super::meshes::LodChain;

/// A live choice's leeway, as a share of the distance to its cluster or of the least that is counted.
const LEEWAY: f64 = 0.06;
const LEAST_DISTANCE: f64 = 30.0;
/// A choice is renewed once the eye has used this share of the leeway.
const RENEWED_AT: f64 = 0.5;
/// A choice serves while the focal length is within this share of its own.
const ZOOM_LEEWAY: f32 = 0.03;
/// The most props that one background job renews.
const PROPS_A_JOB: usize = 4096;
/// How many props that are new to the view a live frame stands on the drawn ground itself.
const PROPS_A_FRAME: usize = 256;

/// The mesh that props were stood on.
#[derive(Clone, Copy, PartialEq)]
struct Footing {
    eye: DVec3,
    mesh: MeshVersion,
}

struct Kept {
    stamp: u64,
    cells: Arc<[Arc<Resident>]>,
    choice: LodChoice,
    footing: Option<Footing>,
}

/// A cluster whose choice is due for renewal.
struct Renewal {
    id: ClusterId,
    stamp: u64,
    cells: Arc<[Arc<Resident>]>,
    leeway: f32,
    /// The share of the leeway that the eye has moved by.
    lateness: f64,
}

struct Renewed {
    id: ClusterId,
    stamp: u64,
    choice: LodChoice,
    footing: Footing,
}

#[derive(Default)]
pub(super) struct Clusters {
    kept: Cache<ClusterId, Kept>,
    job: Option<Job<Vec<Renewed>>>,
    /// This frame's clusters, by their distance and their index.
    order: Vec<(f64, usize)>,
    requests: Vec<Renewal>,
    /// How many props this frame draws, and how many of its clusters have yet to be stood on the drawn ground.
    pub props: u32,
    pub pending: u32,
}

/// What one frame makes choices from.
struct Chooser<'a> {
    selection: &'a Selection,
    shapes: &'a [LodChain],
    outlook: Outlook,
    footing: Footing,
    ground: Option<DrawnGround<'a>>,
    /// How many more props it may stand on the drawn ground unasked.
    allowance: usize,
}

impl<'a> Chooser<'a> {
    fn new(frame @ &PropFrame { seen, selection, .. }: &PropFrame<'a>, shapes: &'a [LodChain]) -> Self {
        let outlook = Outlook {
            eye: selection.origin,
            focal_length: selection.detail.focal_length(),
            is_orthographic: selection.detail.is_orthographic(),
            is_front_to_back: selection.settings.optimisations.has(FRONT_TO_BACK),
            shadow_distance: seen.population.shadow_distance,
            handover: Handover::of(frame),
        };
        let footing = Footing { eye: selection.origin, mesh: MeshVersion::of(selection) };
        Self { selection, shapes, outlook, footing, ground: None, allowance: PROPS_A_FRAME }
    }

    fn choose(&mut self, cells: &[Arc<Resident>], leeway: f32, meets_ground: bool) -> LodChoice {
        let ground = meets_ground.then(|| self.ground.get_or_insert_with(|| DrawnGround::new(self.selection)));
        LodChoice::new(cells, self.shapes, self.outlook, leeway, ground)
    }

    /// For a cluster that is new or has changed. One that `moves` changes before any job could finish.
    fn keep(&mut self, stamp: u64, cells: Arc<[Arc<Resident>]>, leeway: f32, moves: bool) -> Kept {
        let left = self.allowance.checked_sub(count(&cells));
        self.allowance = left.unwrap_or(self.allowance);
        let meets_ground = self.selection.settled || moves || left.is_some();
        let choice = self.choose(&cells, leeway, meets_ground);
        Kept { stamp, cells, choice, footing: meets_ground.then_some(self.footing) }
    }

    /// Chooses again, if what is kept will not do for this frame.
    #[inline]
    fn refresh(&mut self, kept: &mut Kept, leeway: f32) {
        let (then, now) = (kept.choice.outlook, self.outlook);
        if self.selection.settled {
            if then != now || kept.choice.leeway > 0.0 || kept.footing != Some(self.footing) {
                (kept.choice, kept.footing) = (self.choose(&kept.cells, 0.0, true), Some(self.footing));
            }
        } else if then.eye.distance_squared(now.eye) > f64::from(kept.choice.leeway).powi(2)
            || (then.focal_length - now.focal_length).abs() > ZOOM_LEEWAY * now.focal_length
            || (Outlook { eye: now.eye, focal_length: now.focal_length, ..then }) != now
        {
            kept.choice = self.choose(&kept.cells, leeway, false);
        }
    }

    /// As in a [`Renewal`].
    #[inline]
    fn lateness(&self, kept: &Kept, leeway: f32) -> f64 {
        kept.footing.map_or(f64::INFINITY, |then| {
            then.eye.distance(self.footing.eye) / f64::from(leeway) + f64::from(then.mesh != self.footing.mesh)
        })
    }
}

impl Clusters {
    /// Adds to `list` the instances of all that is seen, from front to back.
    pub fn gather(
        &mut self,
        list: &mut DrawList,
        cells: &mut Cells,
        shapes: &Arc<[LodChain]>,
        frame @ &PropFrame { seen, selection, .. }: &PropFrame,
    ) {
        profiling::scope!("gather props");
        self.kept.age(|_| false);
        self.take_renewals();
        let mut chooser = Chooser::new(frame, shapes);
        let clusters = seen.visible.objects().clusters();
        self.sort(clusters, chooser.outlook);
        (self.props, self.pending) = (0, 0);
        for &(distance, index) in &self.order {
            let cluster @ &Cluster { id, stamp, chosen, .. } = &clusters[index];
            let leeway = if selection.settled { 0.0 } else { (LEEWAY * distance.max(LEAST_DISTANCE)) as f32 };
            if self.kept.get(id).is_none_or(|kept| kept.stamp != stamp) {
                let all = || cluster.cells(seen.population.scene());
                let resident = all().filter_map(|cell| cells.get(cell, seen.population)).collect();
                let moves = all().next().is_some_and(|cell| cell.is_moving);
                self.kept.insert(id, chooser.keep(stamp, resident, leeway, moves));
            }
            let Some(kept) = self.kept.get(id) else { continue };
            chooser.refresh(kept, leeway);
            let chosen = matches!(id, ClusterId::Cell(_)).then_some(chosen);
            kept.choice.add_to(list, chosen);
            self.props += chosen.map_or(kept.choice.props, |bits| bits.count_ones().min(kept.choice.props));
            self.pending += u32::from(kept.footing.is_none());

            let lateness = chooser.lateness(kept, leeway);
            if self.job.is_none() && !selection.settled && lateness > RENEWED_AT {
                self.requests.push(Renewal { id, stamp, cells: kept.cells.clone(), leeway, lateness });
            }
        }
        self.start_renewals(&chooser, shapes);
    }

    fn sort(&mut self, clusters: &[Cluster], Outlook { eye, is_front_to_back, .. }: Outlook) {
        let distances = clusters.iter().map(|it| eye.clamp(it.bounds.min, it.bounds.max).distance(eye));
        self.order.clear();
        self.order.extend(distances.zip(0..));
        if is_front_to_back {
            // Positive floats are in the order of their bits.
            self.order.sort_unstable_by_key(|&(distance, index)| (distance.to_bits(), index));
        }
    }

    fn take_renewals(&mut self) {
        let Some(renewals) = self.job.as_ref().and_then(Job::poll) else { return };
        self.job = None;
        for Renewed { id, stamp, choice, footing } in renewals {
            if let Some(kept) = self.kept.get(id).filter(|kept| kept.stamp == stamp) {
                (kept.choice, kept.footing) = (choice, Some(footing));
            }
        }
    }

    /// The latest go first.
    fn start_renewals(&mut self, &Chooser { selection, outlook, footing, .. }: &Chooser, shapes: &Arc<[LodChain]>) {
        if self.requests.is_empty() {
            return;
        }
        self.requests.sort_unstable_by(|a, b| b.lateness.total_cmp(&a.lateness));
        let mut props = 0;
        let has_room = |request: &Renewal| {
            let before = props;
            props += count(&request.cells);
            before < PROPS_A_JOB
        };
        let requests: Vec<_> = self.requests.drain(..).take_while(has_room).collect();
        let (own, shapes) = (selection.clone(), shapes.clone());
        self.job = Some(selection.scheduler.spawn(Urgency::InView, move || {
            profiling::scope!("stand props on the ground");
            let ground = &mut DrawnGround::new(&own);
            let renew = |Renewal { id, stamp, cells, leeway, .. }| {
                let choice = LodChoice::new(&cells, &shapes, outlook, leeway, Some(ground));
                Renewed { id, stamp, choice, footing }
            };
            requests.into_iter().map(renew).collect()
        }));
    }
}

fn count(cells: &[Arc<Resident>]) -> usize {
    cells.iter().map(|cell| cell.members.len()).sum()
}
