//! No switch changes a pixel, and the village keeps to its budget.

use std::path::Path;

use escarp::Optimisation::{AntiPortals, DepthPrepass, Horizon, LightBounds, MultiDraw, ObjectCulling, Pvs};
use escarp::{Flight, Offscreen, PatchList, Sun, Terrain, Visible, World};
use fastrand::Rng;
use glam::{DVec2, UVec2};

use super::{BARE, SIZE, Stage};
use crate::cameras::{cameras, without};
use crate::gpu::{Studio, gpu, has_multi_draw, with_optional_features};
use crate::map::{Map, between};

/// Hills 600 m across, with woods, large houses that hide things, and lights.
fn random_scene(seed: u64) -> (Map, World) {
    let rng = &mut Rng::with_seed(seed);
    let waves = [70.0, 31.0].map(|metres| DVec2::from_angle(rng.f64() * 7.0) / metres);
    let hills = |at: DVec2| waves.iter().map(|wave| (wave.dot(at) + 1.0).sin() * 0.3 / wave.length()).sum();
    let map = Map::from_fn(UVec2::splat(151), DVec2::splat(4.0), hills);
    let map = if seed % 3 == 2 { map.with_holes(seed) } else { map };
    let mut text = format!(
        "{BARE}visibility = {{ cubes = true, side = 32, mesh-error = 0.01, shadow-distance = 150 }}
        model = [{{ name = 'hall', from = 'barn', anti-portal = [[-3.5, -1, -5.5], [3.5, 3.5, 5.5]] }}]
        scatter = [{{ model = 'conifer', density = 12 }}, {{ model = 'rock', density = 20, scale = [1, 3] }}]\n"
    );
    for index in 0..24 {
        let ([x, z], turn) = (map.random_point(rng).to_array(), between(rng, 0.0, 360.0));
        text += &format!(
            "[[object]]\nmodel = 'hall'\nat = [{x}, {z}]\nturn = {turn}\nscale = [4, 5, {}]\n",
            [3, -3][index % 2]
        );
        let ([x, z], [y, range]) =
            (map.random_point(rng).to_array(), [20.0, 90.0].map(|most| between(rng, most / 5.0, most)));
        text +=
            &format!("[[light]]\nat = [{x}, {y}, {z}]\nrange = {range}\nintensity = 2000\nshadows = {}\n", index < 4);
        if index % 3 == 0 {
            text += &format!("direction = [{}, -0.6, {}]\n", between(rng, -1.0, 1.0), between(rng, -1.0, 1.0));
        }
    }
    (map, crate::world(&text))
}

#[test]
fn no_switch_changes_a_pixel() {
    let (guard, switches) = (gpu(), [ObjectCulling, Pvs, LightBounds, AntiPortals, DepthPrepass, MultiDraw]);
    let (gpu, mut saved) = (with_optional_features(&guard), [0; 6]);
    for seed in 0..3 {
        let (map, world) = random_scene(seed);
        let mut stage = Stage::new(&gpu, &map, &world, Sun { azimuth: 100.0 * seed as f32, elevation: 12.0 });
        stage.studio = stage.studio.with_grain_for(seed);
        for (index, view) in cameras(&map, seed, SIZE).take(8).enumerate() {
            let work = |Stage { studio: Studio { drawn, patches, .. }, .. }: &Stage, switch| match switch {
                // A prepass adds draws, to save shading.
                DepthPrepass => -i64::from(drawn.draw_calls),
                MultiDraw => drawn.draw_calls.into(),
                _ => i64::from(drawn.objects + drawn.lights) + patches.patch_count() as i64,
            };
            // The horizon leaves the cubes little to hide.
            let (always, pixel_error) = if seed == 0 { (vec![Horizon], 0.5) } else { (vec![], 2.0) };
            let culled = stage.draw_with(&view, without(&always, pixel_error));
            // The shadow maps are now up to date, and add no draws.
            stage.draw_with(&view, without(&always, pixel_error));
            let least = switches.map(|switch| work(&stage, switch));
            for ((switch, saved), least) in switches.into_iter().zip(&mut saved).zip(least) {
                let whole = stage.draw_with(&view, without(&[&always[..], &[switch]].concat(), pixel_error));
                assert_eq!(culled.differences(&whole, 0), 0, "scene {seed}, camera {index}, without {switch:?}");
                *saved += work(&stage, switch) - least;
            }
        }
    }
    for (switch, saved) in switches.into_iter().zip(saved) {
        assert_eq!(saved > 0, switch != MultiDraw || has_multi_draw(&gpu), "{switch:?} saved {saved}");
    }
}

#[test]
fn the_village_keeps_within_44_draws_along_its_tour() {
    let world = World::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../assets/worlds/village.toml")).unwrap();
    let (guard, terrain) = (gpu(), Terrain::load(&world).unwrap());
    let (gpu, mut population) = (with_optional_features(&guard), world.populate(&terrain, None).unwrap());
    let mut offscreen = Offscreen::new(&gpu, &terrain, SIZE, world.look()).unwrap();
    let (mut patches, mut visible) = (PatchList::default(), Visible::default());
    let flight = Flight::new(&world.tour(&terrain).unwrap(), &terrain, None).unwrap();
    for step in 0..8 {
        let view = flight.pose_at(flight.duration() * f64::from(step) / 8.0).view(60.0, SIZE).unwrap();
        terrain.select_settled(&view, &mut patches);
        population.update(&[&patches]);
        let seen = population.cull(&mut patches, &mut visible);
        let drawn = offscreen.draw_populated(&patches, seen, &view).unwrap();
        // With instancing alone, each mesh is a draw of its own.
        let most = if has_multi_draw(&gpu) { 44 } else { 200 };
        assert!(drawn.draw_calls <= most && drawn.objects > 0, "step {step}: {drawn:?}");
    }
    // With the focal length of a picture 1,080 pixels high, it wants the widest maps.
    let view = flight.pose_at(0.0).view(6.0, SIZE).unwrap();
    terrain.select_settled(&view, &mut patches);
    let drawn = offscreen.draw(&patches, &view).unwrap();
    assert!(drawn.map_window >= 1024 && !drawn.over_budget, "the default budget is too small: {drawn:?}");

    let scene = population.scene();
    assert!(scene.object_count() >= 100_000 && scene.lights().count() >= 64);
    assert_eq!(scene.lights().filter(|(_, light)| light.shadow.is_some()).count(), 8);
}
