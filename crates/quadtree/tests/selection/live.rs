//! A list that is kept from frame to frame, through flights, turns, teleports and edits.

use std::collections::HashSet;
use std::f64::consts::PI;
use std::sync::Arc;

use escarp_quadtree::switches::{FRUSTUM, HORIZON};
use escarp_quadtree::{Patch, PatchList, Selection, Settings, View, select};
use escarp_tasks::Scheduler;
use escarp_tiles::{Area, Pyramid};
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::cameras::without;
use crate::map::{Map, between, tiles};
use crate::mesh::{assert_watertight, drawn_heights, worst_pixel_error};
use crate::selected;

const PICTURE: UVec2 = UVec2::new(160, 90);

/// With threads; with none; and with a thread that never comes.
fn schedulers() -> [(&'static str, Scheduler); 3] {
    [
        ("threads", Scheduler::default()),
        ("no threads", Scheduler::without_threads()),
        ("starved", Scheduler::on(1, drop)),
    ]
}

/// A camera that wanders over a map, whose ground is now and then edited.
struct Flight {
    map: Map,
    pyramid: Arc<Pyramid>,
    rng: Rng,
    eye: DVec3,
    velocity: DVec3,
    heading: f64,
}

impl Flight {
    fn new(seed: u64) -> Self {
        let (map, rng) = (Map::random(seed, 200), Rng::with_seed(seed));
        let mut flight =
            Self { pyramid: map.pyramid(), map, rng, eye: DVec3::ZERO, velocity: DVec3::ZERO, heading: 0.0 };
        flight.teleport();
        flight
    }

    fn teleport(&mut self) {
        let at = self.map.random_point(&mut self.rng);
        let clearance = self.map.cell.x * between(&mut self.rng, 0.0, 7.0).exp2();
        self.eye = DVec3::new(at.x, self.map.height(at) + clearance, at.y);
    }

    /// At anything from a crawl to several cells a frame.
    fn veer(&mut self) {
        let (rng, cell) = (&mut self.rng, self.map.cell.x);
        let (way, speed) = (DVec2::from_angle(between(rng, -PI, PI)), cell * between(rng, -6.0, 2.0).exp2());
        (self.velocity, self.heading) =
            (DVec3::new(way.x, between(rng, -0.3, 0.3), way.y) * speed, between(rng, -PI, PI));
    }

    fn edit(&mut self) {
        let first = UVec2::new(self.rng.u32(..self.map.size.x), self.rng.u32(..self.map.size.y));
        let area = Area { first, last: (first + self.rng.u32(..6)).min(self.map.size - 1) };
        let (mut block, rise) =
            (self.pyramid.block(area), (between(&mut self.rng, -9.0, 9.0) * self.map.cell.x) as f32);
        block.heights.iter_mut().for_each(|height| *height += rise);
        area.iter().for_each(|at| self.map.heights[(at.y * self.map.size.x + at.x) as usize] += rise);
        Arc::make_mut(&mut self.pyramid).write(&block).unwrap();
    }

    fn next_view(&mut self) -> View {
        match self.rng.u8(..40) {
            0 => self.teleport(),
            1..4 => self.edit(),
            4..10 => self.veer(),
            _ => {}
        }
        self.eye += self.velocity;
        let ahead = DVec2::from_angle(self.heading).extend(-0.2).xzy();
        View::look_at(self.eye, self.eye + ahead, 1.0, PICTURE).unwrap().with_near(0.02 * self.map.cell.x as f32)
    }
}

fn select_live(list: &mut PatchList, pyramid: &Arc<Pyramid>, view: View, settings: Settings, scheduler: &Scheduler) {
    scheduler.run_slice();
    select(Selection { scheduler: scheduler.clone(), ..Selection::new(pyramid.clone(), view, view, settings) }, list);
}

fn farthest_apart(a: &[f64], b: &[f64]) -> f64 {
    a.iter()
        .zip(b)
        .map(|(a, b)| if a.is_nan() == b.is_nan() { (a - b).abs() } else { f64::INFINITY })
        .fold(0.0, f64::max)
}

/// A new list's surface is continuous in the eye's position, so one that equals it in every frame is too.
#[test]
fn every_live_frame_keeps_the_bound_is_watertight_and_has_the_surface_of_a_new_list() {
    let mut reused = 0;
    for (seed, (name, scheduler)) in (0..12).zip(schedulers().into_iter().cycle()) {
        let (mut flight, mut list) = (Flight::new(seed), PatchList::default());
        let settings = without(&[FRUSTUM, HORIZON], [3.0, 8.0, 20.0, 40.0][seed as usize % 4]);
        for frame in 0..60 {
            let (view, case) = (flight.next_view(), format!("{name}, map {seed}, frame {frame}"));
            let Flight { map, pyramid, .. } = &flight;
            select_live(&mut list, pyramid, view, settings, &scheduler);
            let [live, fresh] = [&list, &selected(pyramid, &view, settings)].map(|it| Vec::from_iter(it.patches()));
            assert!(worst_pixel_error(map, &view, &live) <= f64::from(settings.pixel_error) + 1e-3, "{case}");
            assert_watertight(map, &live, &case);
            let apart = farthest_apart(&drawn_heights(map, &live), &drawn_heights(map, &fresh));
            assert!(apart < 1e-6 * map.cell.x, "{case}: {apart} m from where a new list has it");
            reused += usize::from(live.len() != fresh.len());
        }
    }
    assert!(reused > 50, "only {reused} frames drew what earlier ones had refined");
}

#[test]
fn a_live_list_that_is_culled_lacks_nothing_that_a_new_one_shows() {
    for (seed, (name, scheduler)) in (0..12).zip(schedulers().into_iter().cycle()) {
        let (mut flight, mut list, settings) = (Flight::new(seed), PatchList::default(), without(&[], 8.0));
        for frame in 0..100 {
            let view = flight.next_view();
            select_live(&mut list, &flight.pyramid, view, settings, &scheduler);
            let shape = |patch: Patch| (patch.level, patch.corner, patch.step, patch.morph.to_bits());
            let live: HashSet<_> = list.patches().map(shape).collect();
            let (fresh, whole) = (selected(&flight.pyramid, &view, settings), without(&[FRUSTUM, HORIZON], 8.0));
            let whole: HashSet<_> = selected(&flight.pyramid, &view, whole).patches().map(shape).collect();
            let case = format!("{name}, map {seed}, frame {frame}");
            let is_morphing = |bits: u32| f32::from_bits(bits).fract() > 0.0;
            assert!(live.iter().all(|patch| !is_morphing(patch.3) || whole.contains(patch)), "{case}: a morph differs");
            let drawn = drawn_heights(&flight.map, &Vec::from_iter(list.patches()));
            let shown = drawn_heights(&flight.map, &Vec::from_iter(fresh.patches()));
            let lacking = crate::map::lattice(flight.map.size).zip(drawn.iter().zip(shown));
            for (at, (_, height)) in
                lacking.filter(|(_, (drawn, shown))| drawn.is_nan() && shown.is_finite()).step_by(9)
            {
                let point = (at.as_dvec2() * flight.map.cell).extend(height).xzy();
                assert!(!crate::occlusion::is_seen(&flight.map, &view, &list, point), "{case}: {at} is not drawn");
            }
        }
    }
}

#[test]
fn tiles_that_come_and_go_leave_no_crack_between_blocks_of_different_ages() {
    for (seed, (name, scheduler)) in [1, 2, 3].into_iter().zip(schedulers()) {
        let mut flight = Flight { map: Map::random(seed, 600), ..Flight::new(seed) };
        let (whole, settings) = (flight.map.pyramid(), without(&[FRUSTUM, HORIZON], 20.0));
        let (layout, mut list) = (*whole.layout(), PatchList::default());
        let mut pyramid = Pyramid::from_top(layout, whole.tile(layout.top()).unwrap().clone());
        flight.teleport();
        for frame in 0..90 {
            let now = f64::from(frame) * 0.06;
            for id in tiles(&layout).skip(1) {
                let is_supported = layout.supports(id).all(|id| pyramid.tile(id).is_some());
                match (pyramid.tile(id).is_some(), flight.rng.u8(..30)) {
                    (false, ..12) if is_supported => _ = pyramid.insert(id, whole.tile(id).unwrap().clone(), now),
                    (true, 0) if id.level == 0 => _ = pyramid.remove(id),
                    _ => {}
                }
            }
            flight.eye += DVec3::new(0.3, 0.0, 0.1) * flight.map.cell.x;
            let view = View::look_at(flight.eye, flight.eye + DVec3::X, 1.0, PICTURE).unwrap();
            let selection = Selection::new(Arc::new(pyramid.clone()), view, view, settings);
            let (selection, mut fresh) =
                (Selection { now, scheduler: scheduler.clone(), ..selection }, PatchList::default());
            scheduler.run_slice();
            [&mut list, &mut fresh].into_iter().for_each(|list| select(selection.clone(), list));
            let morphing = |list: &PatchList| -> HashSet<_> {
                list.patches()
                    .filter(|it| it.morph > 0.0 && it.morph < 1.0)
                    .map(|it| (it.level, it.corner, it.morph.to_bits()))
                    .collect()
            };
            assert!(morphing(&list) == morphing(&fresh), "{name}, frame {frame}");
            assert_watertight(&flight.map, &Vec::from_iter(list.patches()), &format!("{name}, frame {frame}"));
        }
    }
}

#[test]
fn jobs_refine_ahead_of_a_flight_and_all_round_it() {
    let map =
        Map::from_fn(UVec2::splat(1025), DVec2::splat(10.0), |at| 40.0 * (at.x * 0.02).sin() * (at.y * 0.03).sin());
    let (pyramid, settings) = (map.pyramid(), without(&[], 2.0));
    let patient = Scheduler::without_threads().with_frame_budget(std::time::Duration::MAX);
    let refined_share = |scheduler: &Scheduler| {
        let (mut list, mut refined, mut drawn) = (PatchList::default(), 0, 0);
        for frame in 0..200 {
            let eye = DVec3::new(4000.0 + 3.0 * f64::from(frame), 900.0, 5000.0);
            let ahead = DVec3::new(if frame < 150 { 1.0 } else { -1.0 }, -0.3, 0.2);
            select_live(
                &mut list,
                &pyramid,
                View::look_at(eye, eye + ahead, 1.0, PICTURE * 2).unwrap(),
                settings,
                scheduler,
            );
            if frame >= 20 {
                (refined, drawn) = (refined.max(list.counters().refined), drawn.max(list.patch_count()));
            }
        }
        f64::from(refined) / drawn as f64
    };
    let (helped, starved) = (refined_share(&patient), refined_share(&Scheduler::on(1, drop)));
    assert!(helped < 0.02 && starved > 0.5, "the worst frame refined {helped} of its patches, and {starved} unaided");
}
