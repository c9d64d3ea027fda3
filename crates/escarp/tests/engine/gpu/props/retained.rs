//! What live frames keep from one to the next, and that they still show what a fresh view would.

use escarp::{Brush, BuiltIn, DrawCounters, Edit, Footing, Gpu, Look, Prop, Sun, View, wgpu};
use escarp_quadtree::PatchGrain;
use glam::{DVec2, DVec3, Mat3, UVec2};

use super::{BARE, Stage, board, looking, model};
use crate::gpu::{Studio, gpu};
use crate::map::Map;

const SUN: Sun = Sun { azimuth: 200.0, elevation: 25.0 };

/// Rocks all over gentle hills, 768 m square. They are cheap to draw, and change level as the eye passes.
fn field(gpu: &Gpu) -> Stage {
    let map = Map::from_fn(UVec2::splat(193), DVec2::splat(4.0), |at| (at.x / 30.0).sin() * (at.y / 23.0).sin() * 2.0);
    let text = "scatter = [{ model = 'boulder', density = 40, area = [[0, 0], [768, 768]] }]
        visibility.shadow-distance = 200";
    Stage::new(gpu, &map, &crate::world(&format!("{BARE}{text}")), SUN)
}

impl Stage {
    /// Culled as for a GPU, whatever the adapter.
    fn draw_live(&mut self, view: &View) -> DrawCounters {
        self.studio.grain = PatchGrain::Runs;
        self.studio.insist_on_grain();
        let Studio { terrain, offscreen, patches, drawn, .. } = &mut self.studio;
        terrain.select(view, patches);
        self.population.update(&[patches]);
        let seen = self.population.cull(patches, &mut self.visible);
        *drawn = offscreen.draw_populated(patches, seen, view).unwrap();
        *drawn
    }

    fn set_sun(&mut self, sun: Sun) {
        self.studio.set_look(Look {
            sun,
            haze: 0.0,
            clouds: 0.0,
            exposure: Some(0.0),
            edge_mist: false,
            ..Look::default()
        });
    }

    /// The triangles that a live frame draws into shadow maps.
    fn shadow_triangles(&mut self, view: &View) -> u64 {
        let mut batch = |view| self.draw_live(view).object_triangles;
        let (first, second) = (batch(view), batch(view));
        first.saturating_sub(second)
    }
}

fn over(x: f64, z: f64) -> View {
    looking([x, 9.0, z], [x + 20.0, 0.0, z - 10.0])
}

#[test]
fn still_props_are_uploaded_once_and_one_that_moves_takes_no_others_with_it() {
    let gpu = gpu();
    let mut stage = field(&gpu);
    let lap = |stage: &mut Stage| -> u32 {
        let at = |step| DVec3::new(380.0, 6.0, 380.0) + DVec2::from_angle(f64::from(step) * 0.5).extend(0.0) * 3.0;
        let views = (0..13).map(|step| looking(at(step).into(), (at(step + 1).with_z(370.0 + f64::from(step))).into()));
        views.map(|view| stage.draw_live(&view).objects_uploaded).sum()
    };
    let first = lap(&mut stage);
    assert!((1000..=stage.population.scene().object_count() as u32).contains(&first), "{first}");
    assert_eq!(lap(&mut stage), 0);

    let (view, rock) = (over(380.0, 380.0), stage.population.add_model(BuiltIn::Rock.model()));
    let cart = stage.population.add_prop(Prop::standing(rock, DVec2::new(395.0, 372.0))).unwrap();
    let rock_triangles =
        BuiltIn::Rock.model().levels()[0].parts.iter().map(|it| it.triangles.len() as u64).sum::<u64>();
    for step in 0..6 {
        stage
            .population
            .move_prop(cart, DVec3::new(395.0 + f64::from(step), 0.0, 372.0), Mat3::IDENTITY * 3.0)
            .unwrap();
        stage.draw(&view);
        let (moved, still) = (stage.studio.drawn, (stage.draw(&view), stage.studio.drawn).1);
        let redrawn = moved.object_triangles - still.object_triangles;
        // It may lie across four tiles of each cascade.
        assert!(step == 0 || moved.objects_uploaded == 1 && (1..=8 * rock_triangles).contains(&redrawn), "{moved:?}");
    }
    let mut fresh = field(&gpu);
    let rock = fresh.population.add_model(BuiltIn::Rock.model());
    let standing = Prop { basis: Mat3::IDENTITY * 3.0, ..Prop::standing(rock, DVec2::new(400.0, 372.0)) };
    fresh.population.add_prop(standing).unwrap();
    assert!(stage.draw(&view).differences(&fresh.draw(&view), 8) < 5);
}

#[test]
fn flight_redraws_strips_of_the_suns_maps_and_leaves_them_as_a_fresh_view_has_them() {
    let gpu = gpu();
    for heading in [DVec2::X, DVec2::new(-0.4, 0.9)] {
        let (mut stage, at) = (field(&gpu), |step: u32| DVec2::splat(300.0) + heading * 4.0 * f64::from(step));
        let view = |step| over(at(step).x, at(step).y);
        let whole = stage.shadow_triangles(&view(0));
        let redrawn: Vec<_> = (1..40).map(|step| stage.shadow_triangles(&view(step))).collect();
        let most = *redrawn.iter().max().unwrap();
        assert!(most > 0 && most < whole / 2, "{redrawn:?} of {whole}");
        let (flown, fresh) = (stage.draw(&view(39)), field(&gpu).draw(&view(39)));
        // Depths count from where a map was first drawn, and so round differently at shadows' edges.
        let [faint, plain] = [8, 24].map(|tolerance| flown.differences(&fresh, tolerance));
        let most = if crate::gpu::snaps_coarsely(&gpu) { 15 } else { 5 };
        assert!(faint < 60 && plain < most, "{faint} and {plain} pixels differ");
    }
}

#[test]
fn a_slow_sun_redraws_the_maps_now_and_then_and_a_settled_view_has_it_exactly() {
    let (gpu, view) = (gpu(), over(380.0, 380.0));
    let (mut stage, mut fresh) = (field(&gpu), field(&gpu));
    let sun = |step: u32| Sun { elevation: SUN.elevation - 0.003 * step as f32, ..SUN };
    let mut passes = |step| {
        stage.set_sun(sun(step));
        stage.draw_live(&view).shadow_passes
    };
    let passes: Vec<_> = (0..30).map(&mut passes).collect();
    assert!(passes[0] == 2 && (3..6).contains(&passes[1..].iter().sum::<u32>()), "{passes:?}");
    fresh.set_sun(sun(29));
    assert_eq!(stage.draw(&view).differences(&fresh.draw(&view), 2), 0);
}

#[test]
fn live_frames_draw_each_prop_at_the_level_and_size_that_settled_ones_do() {
    let gpu = gpu();
    let text = "scatter = [{ model = 'boulder', density = 60, scale = [1, 3], draw-distance = 90, area = [[0, 0], [256, 256]] }]";
    let [mut live, mut settled] = [(); 2].map(|()| Stage::level(&gpu, text, Sun::OFF));
    let mut x = 10.0;
    for step in 0..24 {
        x += [0.3, 1.0, 0.7, 9.0][step % 4];
        let view = looking([x, 12.0, 128.0], [x + 40.0, 0.0, 128.0 + 20.0 * (step as f64).sin()]);
        live.draw_live(&view);
        settled.draw(&view);
        let depths = live.studio.depths().into_iter().zip(settled.studio.depths());
        assert_eq!(depths.filter(|(live, settled)| (live - settled).abs() > 0.01).count(), 0, "step {step}");
        assert!(settled.studio.drawn.objects > 20);
    }
}

#[test]
fn live_frames_come_to_stand_every_prop_on_the_drawn_ground() {
    let (gpu, view) =
        (gpu(), View::look_at([0.0, 30.0, 0.0].into(), [400.0, 0.0, 400.0].into(), 0.2, super::SIZE).unwrap());
    let [mut live, mut settled] = [(); 2].map(|()| field(&gpu));
    let settings = escarp::Settings { pixel_error: 30.0, ..Default::default() };
    live.studio.terrain.settings = settings;
    settled.draw_with(&view, settings);
    let wrong = |live: &mut Stage, settled: &mut Stage| {
        let depths = live.studio.depths().into_iter().zip(settled.studio.depths());
        depths.filter(|(live, settled)| (live - settled).abs() > 0.01).count()
    };
    assert!(live.draw_live(&view).pending > 0 && wrong(&mut live, &mut settled) > 0);
    while live.draw_live(&view).pending > 0 {}
    assert_eq!(wrong(&mut live, &mut settled), 0);
}

#[test]
fn a_prop_far_from_the_origin_keeps_its_precision() {
    let gpu = gpu();
    let [near, far] = [DVec3::new(0.0, 500.0, 0.0), DVec3::new(3e9 + 511.7, 2e7, -5e10)].map(|position| {
        let mut stage = Stage::level(&gpu, "", Sun::OFF);
        let model = stage.population.add_model(model([board(Default::default())]));
        let prop = Prop {
            position,
            footing: Footing::Free,
            basis: Mat3::IDENTITY * 0.1,
            ..Prop::standing(model, DVec2::ZERO)
        };
        stage.population.add_prop(prop).unwrap();
        stage.draw(&looking((position + DVec3::new(0.4, 0.0, 0.5)).into(), (position + DVec3::Y * 0.2).into()));
        Vec::from_iter(stage.studio.depths().into_iter().map(|depth| depth.min(2.0)))
    });
    assert!(near.iter().filter(|&&depth| depth < 1.0).count() > 300);
    assert!(near.iter().zip(far).filter(|&(near, far)| (near - far).abs() > 1e-3).count() < 4);
}

#[test]
fn a_new_prop_redraws_only_the_shadows_around_it() {
    let (gpu, view) = (gpu(), over(380.0, 380.0));
    let mut stage = field(&gpu);
    let rock = stage.population.add_model(BuiltIn::Rock.model());
    for corner in [20.0, 740.0] {
        stage.population.add_prop(Prop::standing(rock, DVec2::splat(corner))).unwrap();
    }
    let whole = stage.shadow_triangles(&view);
    stage.population.add_prop(Prop::standing(rock, DVec2::new(395.0, 372.0))).unwrap();
    let redrawn = stage.shadow_triangles(&view);
    assert!(redrawn > 0 && redrawn < whole / 4, "{redrawn} of {whole}");
}

#[test]
fn an_edit_replaces_only_the_scatter_that_it_changes() {
    let (gpu, view) = (gpu(), over(380.0, 380.0));
    let (mut stage, mut fresh) = (field(&gpu), field(&gpu));
    let standing = |Stage { population, .. }: &Stage| {
        let (mut all, scene) = (escarp::scene::ObjectList::default(), population.scene());
        scene.objects_in(escarp::scene::Sphere { centre: DVec3::ZERO, radius: 1e4 }.bounds(), &mut all);
        Vec::from_iter(all.iter(scene).map(|placed| (placed.id, placed.object.sphere)))
    };
    stage.draw(&view);
    let before = standing(&stage);
    for stage in [&mut stage, &mut fresh] {
        stage.studio.terrain.edit(&Edit::Raise(Brush::circle(DVec2::new(400.0, 370.0), 25.0), 3.0)).unwrap();
        stage.draw(&view);
    }
    let (after, expected) = (standing(&stage), standing(&fresh));
    assert!(after.len() == expected.len() && expected.iter().all(|new| after.iter().any(|it| it.1 == new.1)));
    let replaced = after.iter().filter(|prop| !before.contains(prop)).count();
    assert!((1..30).contains(&replaced), "{replaced} of {}", after.len());
}

#[test]
fn a_lost_device_panics_no_frame_with_props() {
    let _turn = gpu();
    let gpu = Gpu::with(Gpu::headless().unwrap().adapter, wgpu::Features::empty(), escarp::required_limits()).unwrap();
    let mut stage = field(&gpu);
    stage.draw_live(&over(100.0, 100.0));
    gpu.device.on_uncaptured_error(std::sync::Arc::new(drop));
    gpu.device.destroy();
    let Studio { terrain, offscreen, patches, .. } = &mut stage.studio;
    let view = over(600.0, 600.0);
    terrain.select(&view, patches);
    let (target, mut encoder) = (
        gpu.readable_target(view.size, wgpu::TextureFormat::Rgba8Unorm),
        gpu.device.create_command_encoder(&Default::default()),
    );
    let seen = stage.population.cull(patches, &mut stage.visible);
    let draw = offscreen.compositor.draw_populated(&mut encoder, patches, seen, &view, &target);
    assert!(draw.map_or(true, |draw| draw.counters.objects_uploaded > 0));
}
