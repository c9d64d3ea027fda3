//! Pages and light that come in the background, edits, the budget, and precision far from the origin.

use std::time::{Duration, Instant};

use escarp::{
    Brush, Edit, LoadOptions, Look, PatchList, Shading, SourceError, Sun, Terrain, TileSource, View, Window, World,
};
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::game::{Deferred, Texel, prepared, settled};
use super::{Picture, Studio, from_above, gpu, shaded};
use crate::cameras::without;
use crate::map::{Map, between, lattice};
use crate::{MOUNTAINS, bare, world};

const SIZE: UVec2 = UVec2::new(160, 96);

/// A world of 1,048,577 samples a side, half a metre apart: a slope up to the east, with hills and bumps on it.
pub struct Swells;

impl Swells {
    /// Each is a height, and the metres to a radian.
    const WAVES: [(f64, f64); 2] = [(12.0, 47.0), (0.12, 0.9)];
    const RISE: f64 = 0.002;

    pub fn height(at: DVec2) -> f64 {
        let wave = |&(height, length): &(f64, f64)| height * (at.x / length).sin() * (at.y / length).cos();
        at.x * Self::RISE + Self::WAVES.iter().map(wave).sum::<f64>()
    }

    pub fn terrain(world: &World) -> Terrain {
        Terrain::from_source(Self, world, &LoadOptions::default()).unwrap()
    }
}

impl TileSource for Swells {
    fn size(&self) -> UVec2 {
        UVec2::splat((1 << 20) + 1)
    }

    fn cell(&self) -> DVec2 {
        DVec2::splat(0.5)
    }

    fn heights(&self, window: Window, out: &mut [f32]) -> Result<(), SourceError> {
        window.samples().zip(out).for_each(|(at, out)| *out = Self::height(at.as_dvec2() * 0.5) as f32);
        Ok(())
    }

    fn height_range(&self) -> [f32; 2] {
        [-13.0, 1062.0]
    }

    fn steepest(&self) -> f32 {
        0.4
    }

    fn error(&self, level: u32) -> f32 {
        let side = 0.5 * f64::from(level).exp2();
        Self::WAVES.iter().map(|(height, length)| height * ((side / length).powi(2) / 2.0).min(2.0)).sum::<f64>() as f32
    }
}

/// Tries until it is so. The limit only keeps a failure from hanging.
#[track_caller]
pub fn until(mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never came about");
        std::thread::sleep(Duration::from_millis(5));
    }
}

impl Studio {
    /// As a game does, waiting for nothing.
    pub fn draw_live(&mut self, view: &View) -> Picture {
        self.insist_on_grain();
        self.terrain.select(view, &mut self.patches);
        self.drawn = self.offscreen.draw(&self.patches, view).unwrap();
        Picture { size: view.size, pixels: self.offscreen.pixels().unwrap() }
    }
}

fn low_over(at: DVec2, toward: DVec3) -> View {
    let eye = DVec3::new(at.x, Swells::height(at) + 15.0, at.y);
    View::look_at(eye, eye + toward - DVec3::Y * 0.5, 1.0, SIZE).unwrap().with_near(1.0)
}

#[test]
fn frames_that_wait_for_nothing_show_the_right_ground_and_come_to_the_settled_picture() {
    let layers =
        "layer = [{ texture = 'sand', colour = [40, 40, 200] }, { colour = [200, 40, 40], height.above = 500 }]";
    let (gpu, terrain) = (gpu(), Swells::terrain(&world(&format!("water-level = 'none'\n{layers}"))));
    let look = Look { sun: Sun { azimuth: 250.0, elevation: 9.0 }, haze: 0.0, ..Look::default() };
    let [mut live, mut patient] = [(); 2].map(|()| Studio::new(&gpu, terrain.clone(), SIZE, look));
    for (index, (at, strongest)) in [(DVec2::new(4.5e5, 1e5), 0), (DVec2::new(7e4, 4e5), 2)].into_iter().enumerate() {
        let view = low_over(at, DVec3::X);
        let mut frames = vec![live.draw_live(&view)];
        assert!(index == 0 || live.drawn.pages_painted <= 12, "a teleport painted {:?}", live.drawn);
        let expected = patient.draw(&view);
        assert!(frames[0].differences(&expected, 4) > 1000, "nothing was stood in for");
        until(|| {
            frames.push(live.draw_live(&view));
            live.drawn.pending == 0 && frames.last().unwrap().differences(&patient.draw(&view), 4) < 30
        });
        // What is left in the windows from the place before has the other colour.
        let is_right = |picture: &Picture| picture.light_at(80, 90).max_position() == strongest;
        assert!(frames[1..].iter().all(is_right));

        let (behind, mut wanted) = (low_over(at, DVec3::NEG_X), PatchList::default());
        terrain.select_settled(&behind, &mut wanted);
        until(|| {
            live.draw_live(&view);
            live.drawn.pending == 0
        });
        live.draw_live(&behind).assert_looks_like(&patient.draw(&behind), 0.01, "turned");
    }
}

#[test]
fn a_tile_that_came_before_its_neighbours_leaves_no_crack_beside_them() {
    let (gpu, terrain) = (gpu(), MOUNTAINS.terrain(&bare()));
    let (view, settings) = (from_above(MOUNTAINS.ground(DVec2::splat(1024.0)), 1.0, SIZE), without(&[], 0.0));
    let [mut early, mut fresh] = [(); 2].map(|()| Studio::new(&gpu, terrain.clone(), SIZE, shaded(Shading::Plain)));
    let corner = escarp_tiles::Area { first: UVec2::ONE, last: UVec2::ONE };
    let partial = crate::map::only(&terrain.snapshot(), &[corner]).into();
    escarp_quadtree::select(escarp_quadtree::Selection::new(partial, view, view, settings), &mut early.patches);
    early.offscreen.draw(&early.patches, &view).unwrap();
    [&mut early, &mut fresh].into_iter().for_each(|studio| drop(studio.draw_with(&view, settings)));
    assert!(early.depths() == fresh.depths());
}

fn random_edit(rng: &mut Rng, near: DVec2, reach: f64) -> Edit<'static> {
    let centre = near + DVec2::new(between(rng, -reach, reach), between(rng, -reach, reach));
    let brush = Brush { falloff: reach * 0.1, ..Brush::circle(centre, reach * between(rng, 0.05, 0.3)) };
    let edits = [Edit::Raise(brush, reach as f32 * 0.1), Edit::Paint(brush, rng.u8(..3)), Edit::Hole(brush, true)];
    rng.choice(edits).unwrap()
}

#[test]
fn an_edit_comes_to_show_as_it_would_to_a_new_renderer() {
    let layers = "water-level = 'none'\nlayer = [{ texture = 'sand' }, { colour = [200, 40, 40], slope.above = 20 },
        { colour = [40, 200, 40], curvature = { above = 0.01, fade = 0.02 }, relief.above = 0.2 }]"
        .replace(",\n", ",");
    let (gpu, rng, look) = (gpu(), &mut Rng::with_seed(4), shaded(Shading::Splat));
    let (hills, swells) = (MOUNTAINS.ground(DVec2::splat(2048.0)), DVec2::splat(4096.0));
    let cases = [
        (MOUNTAINS.terrain(&world(&layers)), from_above(hills, 14.0, SIZE), 500.0),
        (
            Swells::terrain(&world(&layers)),
            from_above(DVec3::new(swells.x, Swells::height(swells), swells.y), 0.6, SIZE),
            20.0,
        ),
    ];
    for (terrain, view, reach) in cases {
        let mut studio = Studio::new(&gpu, terrain.clone(), SIZE, look);
        let mut before = studio.draw(&view);
        for round in 0..4 {
            (0..3).for_each(|_| _ = terrain.edit(&random_edit(rng, view.eye.xz(), reach)).unwrap());
            assert!(round != 2 || terrain.undo().unwrap());
            until(|| {
                studio.draw_live(&view);
                studio.drawn.pending == 0
            });
            let (after, expected) =
                (studio.draw_live(&view), Studio::new(&gpu, terrain.clone(), SIZE, look).draw(&view));
            assert!(after.differences(&before, 4) > 10, "round {round} changed nothing");
            assert_eq!(after.differences(&expected, 1), 0, "round {round}, within {reach} m");
            before = after;
        }
    }
}

#[test]
fn paint_covers_what_the_rules_place_and_shadows_follow_edits() {
    let plain = Map::from_fn(UVec2::splat(200), DVec2::ONE, |_| 0.0);
    let layers = "layer = [{ colour = [0, 255, 0] }, { colour = [255, 0, 0], height.above = 1e3 }]";
    let (gpu, terrain, middle) =
        (gpu(), plain.terrain(&world(&format!("water-level = 'none'\n{layers}"))), DVec2::splat(100.0));
    let mut deferred =
        Deferred::new(&gpu, &terrain, Look { sun: Sun { azimuth: 270.0, elevation: 20.0 }, ..Look::default() });
    let (view, mut patches) = (from_above(plain.ground(middle), 0.5, SIZE), PatchList::default());
    let mut in_the_middle = || {
        terrain.select(&view, &mut patches);
        deferred.draw(&gpu, &patches)[(SIZE.y / 2 * SIZE.x + SIZE.x / 2) as usize].unwrap()
    };
    let before = in_the_middle();
    assert!(before.sun == 1.0 && before.green > 0.99, "{before:?}");
    terrain.edit(&Edit::Paint(Brush { strength: 0.75, ..Brush::circle(middle, 5.0) }, 1)).unwrap();
    until(|| (in_the_middle().green - 0.25).abs() < 0.01);
    terrain.edit(&Edit::Raise(Brush::circle(middle - DVec2::X * 20.0, 10.0), 20.0)).unwrap();
    until(|| matches!(in_the_middle(), Texel { sun: 0.0, occlusion: ..0.9, .. }));
}

#[test]
fn views_share_the_budget_and_come_within_it() {
    let (gpu, terrain) = (gpu(), Swells::terrain(&world("water-level = 5\nlayer = [{ texture = 'sand' }]")));
    let views = [DVec3::X, DVec3::Z].map(|toward| low_over(DVec2::splat(3e5), toward));
    let mut deferred = Deferred::new(&gpu, &terrain, Look::default());
    let mut lists = views.map(|view| settled(&terrain, &view));
    let expected = deferred.draw(&gpu, &lists[0]);
    let alone = prepared(&gpu, &mut deferred.0, &lists[0]).counters;
    assert!(!alone.over_budget, "{alone:?}");
    for megabytes in [100, 60, 30, 20] {
        deferred.0.set_look(Look { memory_budget: megabytes << 20, ..Look::default() }).unwrap();
        for turn in 0..12 {
            terrain.select_settled(&views[turn % 2], &mut lists[turn % 2]);
            let counters = prepared(&gpu, &mut deferred.0, &lists[turn % 2]).counters;
            // Heights that do not fit lower the detail of the next selections.
            let is_kept =
                counters.map_bytes <= megabytes << 20 && counters.pages_painted + counters.patches_uploaded == 0;
            assert!(counters.over_budget && (turn < 10 || is_kept), "{megabytes} MB: {counters:?}");
        }
        let covered = |texels: &[Option<Texel>]| texels.iter().flatten().count();
        assert!(covered(&deferred.draw(&gpu, &lists[0])).abs_diff(covered(&expected)) < 400);
    }
    deferred.0.set_look(Look { memory_budget: 0, ..Look::default() }).unwrap();
    assert!(prepared(&gpu, &mut deferred.0, &lists[1]).counters.map_bytes < 20 << 20);

    let [mut first, second] = lists;
    drop(second);
    deferred.0.set_look(Look::default()).unwrap();
    prepared(&gpu, &mut deferred.0, &first);
    terrain.select_settled(&views[0], &mut first);
    let again = prepared(&gpu, &mut deferred.0, &first).counters;
    assert!(!again.over_budget && again.map_bytes <= alone.map_bytes, "{again:?} and {alone:?}");
}

#[test]
fn a_view_with_more_heights_than_fit_is_drawn_whole_with_less_detail() {
    let map = Map::from_fn(UVec2::splat(1153), DVec2::ONE, |at| (at.x * 0.9).sin() * (at.y * 0.7).sin());
    let (gpu, view) = (gpu(), from_above(DVec3::new(576.0, 0.0, 576.0), 11.0, UVec2::splat(96)));
    let mut studio =
        Studio::new(&gpu, map.terrain(&bare()), view.size, Look { memory_budget: 5 << 20, ..shaded(Shading::Plain) });
    for _ in 0..12 {
        studio.draw_with(&view, without(&[], 0.0));
        assert!(studio.drawn.over_budget && studio.depths().iter().all(|depth| (depth - view.eye.y).abs() < 1.01));
    }
    let drawn = studio.drawn;
    assert!(drawn.over_budget && drawn.map_bytes <= 5 << 20 && (0.1..2.0).contains(&drawn.pixel_error), "{drawn:?}");
}

#[test]
fn a_large_view_that_is_no_longer_drawn_costs_a_small_one_no_detail() {
    let map = Map::from_fn(UVec2::splat(1153), DVec2::ONE, |at| (at.x * 0.9).sin() * (at.y * 0.7).sin());
    let (gpu, mut terrain, middle) = (gpu(), map.terrain(&bare()), DVec3::new(576.0, 0.0, 576.0));
    terrain.settings = without(&[], 0.0);
    let look = Look { memory_budget: 8 << 20, ..shaded(Shading::Plain) };
    let mut renderer = super::game::renderer(&gpu, &terrain, escarp::Targets::new(escarp::Post::HDR_FORMAT), look);
    let [mut large, mut small] = [(); 2].map(|()| PatchList::default());
    terrain.select_settled(&from_above(middle, 11.0, UVec2::splat(96)), &mut large);
    assert!(prepared(&gpu, &mut renderer, &large).counters.over_budget);
    for _ in 0..5 {
        terrain.select_settled(&from_above(middle, 0.5, UVec2::splat(96)), &mut small);
        assert_eq!(prepared(&gpu, &mut renderer, &small).counters.pixel_error, 0.0);
    }
}

#[test]
fn a_brush_that_is_dragged_takes_no_more_memory_than_one_dab() {
    let (gpu, terrain) = (gpu(), crate::MOUNTAINS.terrain(&bare()));
    let view = from_above(crate::MOUNTAINS.ground(DVec2::splat(2048.0)), 25.0, SIZE);
    let mut studio = Studio::new(&gpu, terrain.clone(), SIZE, shaded(Shading::Plain));
    studio.terrain.settings = without(&[], 0.1);
    let bytes = Vec::from_iter((0..80).map(|step| {
        let at = DVec2::new(500.0 + 38.0 * f64::from(step), 1500.0 + 300.0 * f64::from(step % 4));
        terrain.edit(&Edit::Raise(Brush::circle(at, 20.0), 1.0)).unwrap();
        studio.draw_live(&view);
        studio.drawn.map_bytes
    }));
    assert_eq!(bytes[0], bytes[79]);
}

#[test]
fn a_slow_walk_500_km_out_has_no_jitter_in_geometry_texture_or_shadow() {
    let (gpu, mut terrain) = (gpu(), Swells::terrain(&world("water-level = 'none'\nlayer = [{ texture = 'dirt' }]")));
    terrain.settings = without(&[], 0.5);
    let mut deferred = Deferred::new(&gpu, &terrain, Look::default());
    // An f32 is good to three of these pixels. The walk crosses from one lap of the surface maps to the next.
    let (pixel, start, mut patches) = (0.01, DVec2::new(3072.0 * 163.0 - 0.03, 500_100.0), PatchList::default());
    let mut draw = |step: u32, elevation: f32| {
        deferred.0.set_look(Look { sun: Sun { azimuth: 250.0, elevation }, ..Look::default() }).unwrap();
        let at = DVec3::new(start.x + f64::from(step) * pixel, Swells::height(start), start.y);
        let view = super::game::orthographic(at + DVec3::Y * 5.0, at, pixel as f32, SIZE);
        terrain.select_settled(&view, &mut patches);
        deferred.draw(&gpu, &patches)
    };
    // The sun is raised or lowered until the walk is in the soft edge of a shadow.
    let elevation = [8.0, 4.0, 2.0, 1.0, 0.5, 0.25].into_iter().fold(16.0, |elevation, step| {
        if draw(0, elevation)[0].unwrap().sun > 0.5 { elevation - step } else { elevation + step }
    });
    let frames = [0, 1, 2, 3, 4, 5].map(|step| draw(step, elevation));
    type Measure = fn(&Texel) -> f32;
    let measures: [(&str, Measure); 4] = [
        ("height", |it| it.relative.y),
        ("normal", |it| it.tilt.x),
        ("colour", |it| it.green),
        ("light", |it| it.sun + it.occlusion),
    ];
    for (pair, (name, measure)) in frames.windows(2).flat_map(|pair| measures.map(|measure| (pair, measure))) {
        let change = |shift: u32| {
            let overlap = lattice(SIZE - UVec2::X * 2).map(|at| (at.y as u32 * SIZE.x + at.x as u32) as usize);
            overlap
                .map(|at| (measure(&pair[0][at + shift as usize].unwrap()) - measure(&pair[1][at].unwrap())).abs())
                .sum::<f32>()
        };
        println!("{name}: {} and {}", change(1), change(0));
        assert!(change(1) * 5.0 < change(0), "{name}: {} where it should be, and {} a pixel off", change(1), change(0));
    }
}
