//! A game's own targets, views, passes and devices.

use escarp::{DepthTarget, Edit, Gpu, Look, PatchList, RenderError, Shading, Sky, Targets, Terrain, View, Water, wgpu};
use glam::{DVec2, DVec3, Mat3, UVec2, Vec2, Vec3, Vec3Swizzles};
use half::f16;
use wgpu::TextureFormat::{self, Depth16Unorm, Depth24PlusStencil8, Rg16Float, Rgba8Unorm};

use super::game::{Canvas, Deferred, orthographic, pixel_of, prepared, renderer, settled, submit};
use super::{Picture, Studio, from_above, gpu, pixel_centres, ray, shaded};
use crate::cameras::without;
use crate::map::Map;
use crate::{MOUNTAINS, bare, world};

const SIZE: UVec2 = UVec2::new(160, 96);

fn over_the_lake() -> (Terrain, View) {
    let ground = MOUNTAINS.ground(DVec2::new(1700.0, 3300.0));
    let world = world(&format!("water-level = {}\nlayer = [{{ colour = [120, 140, 90] }}]", ground.y + 150.0));
    let eye = ground + DVec3::Y * 400.0;
    (
        MOUNTAINS.terrain(&world),
        View::look_at(eye, eye + DVec3::new(0.3, -0.1, -1.0), 1.0, SIZE).unwrap().with_near(50.0),
    )
}

fn with_standard_depth(view: View) -> View {
    let projection = glam::camera::rh::proj::directx::perspective_infinite(1.0, SIZE.x as f32 / SIZE.y as f32, 50.0);
    View { projection, ..view }
}

/// Terrain, sky and water.
fn scene(gpu: &Gpu, terrain: &Terrain, view: &View, targets: Targets) -> Picture {
    let mut renderer = renderer(gpu, terrain, targets, Look::default());
    let (sky, water) = (Sky::new(&gpu.device, targets).unwrap(), Water::new(&gpu.device, targets).unwrap());
    let (draw, canvas) = (prepared(gpu, &mut renderer, &settled(terrain, view)), Canvas::new(gpu, view, targets));
    canvas.draw(gpu, |pass| {
        renderer.render(pass, &draw);
        sky.render(pass, &draw);
        water.render(pass, &draw);
    });
    Picture { size: view.size, pixels: canvas.read(gpu, 0) }
}

#[test]
fn the_scene_is_the_same_in_any_targets_with_depth_either_way_and_in_a_mirror() {
    let (gpu, (terrain, view), usual) = (gpu(), over_the_lake(), Targets::new(Rgba8Unorm));
    let expected = scene(&gpu, &terrain, &view, usual);
    for (name, view, targets, limit) in [
        ("srgb", view, Targets::new(TextureFormat::Rgba8UnormSrgb), 0.02),
        ("multisampled", view, Targets { samples: 4, ..usual }, 0.04),
        ("stencil", view, Targets { depth: Depth24PlusStencil8, ..usual }, 0.002),
        ("motion", view, Targets { motion: Some(Rg16Float), ..usual }, 0.002),
        ("standard", with_standard_depth(view), usual, 0.002),
        ("short-standard", with_standard_depth(view), Targets { depth: Depth16Unorm, ..usual }, 0.01),
    ] {
        scene(&gpu, &terrain, &view, targets).assert_looks_like(&expected, limit, &format!("targets-{name}"));
    }
    let mirrored = View { basis: view.basis * Mat3::from_diagonal(Vec3::new(-1.0, 1.0, 1.0)), ..view };
    let mut picture = scene(&gpu, &terrain, &mirrored, usual);
    picture.pixels.chunks_mut(SIZE.x as usize).for_each(<[_]>::reverse);
    picture.assert_looks_like(&expected, 0.005, "mirrored");
}

#[test]
fn targets_and_lists_that_cannot_be_drawn_are_refused() {
    let (gpu, (terrain, view)) = (gpu(), over_the_lake());
    let other = Map::random(1, 100).terrain(&bare());
    let refusal = |targets, patches: &PatchList| {
        submit(&gpu, |encoder| {
            renderer(&gpu, &terrain, targets, Look::default()).prepare(encoder, patches).unwrap_err()
        })
    };
    let (usual, mut blind) = (Targets::new(Rgba8Unorm), PatchList::default());
    assert!(matches!(refusal(usual, &blind), RenderError::NotSelected));
    terrain.select(&View { eye: DVec3::NAN, ..view }, &mut blind);
    assert!(matches!(refusal(usual, &blind), RenderError::View(_)));
    assert!(matches!(refusal(usual, &settled(&other, &view)), RenderError::OtherTerrain));
    for targets in [Targets { samples: 3, ..usual }, Targets { depth: Rgba8Unorm, ..usual }, Targets::new(Depth16Unorm)]
    {
        assert!(matches!(refusal(targets, &settled(&terrain, &view)), RenderError::Pipeline(_)), "{targets:?}");
        assert!(matches!(Sky::new(&gpu.device, targets), Err(RenderError::Pipeline(_))), "{targets:?}");
    }
}

#[test]
fn an_orthographic_view_shows_the_surface_with_textures_only_if_its_pixels_are_small() {
    let (gpu, mut terrain) = (gpu(), MOUNTAINS.terrain(&world("water-level = 'none'\nlayer = [{ texture = 'sand' }]")));
    terrain.settings = without(&[], 0.0);
    let (mut deferred, target) =
        (Deferred::new(&gpu, &terrain, shaded(Shading::Splat)), MOUNTAINS.ground(DVec2::splat(2000.0)));
    for (pixel, is_textured) in [(0.1, true), (2.0, false), (14.0, false)] {
        let view = orthographic(target + DVec3::new(500.0, 4000.0, 900.0), target, pixel, SIZE);
        let (patches, mut tilt_error) = (settled(&terrain, &view), 0.0);
        for (at, texel) in pixel_centres(SIZE).zip(deferred.draw(&gpu, &patches)) {
            let texel = texel.unwrap();
            let point = view.eye + texel.relative.as_dvec3();
            assert!((point.y - MOUNTAINS.height(point.xz())).abs() < 0.01 + 0.02 * f64::from(pixel), "{point}");
            assert!(pixel_of(&view, point).distance(at) < 0.05, "{at}");
            tilt_error += texel.tilt.as_dvec2().distance(MOUNTAINS.normal(point.xz()).xz());
        }
        assert!(tilt_error / f64::from(SIZE.element_product()) < 0.2, "{pixel} m: {tilt_error}");
        let splat = prepared(&gpu, &mut deferred.0, &patches).counters.splat_patches;
        assert_eq!(splat as usize, if is_textured { patches.patch_count() } else { 0 }, "{pixel} m");
    }
}

#[test]
fn jitter_shifts_the_picture_and_motion_vectors_lead_back_to_the_last_frame() {
    let (gpu, (terrain, first)) = (gpu(), over_the_lake());
    let ahead = first.eye + DVec3::new(30.0, -9.0, -60.0);
    let second = View::look_at(ahead, ahead + DVec3::new(0.36, -0.12, -1.0), 1.0, SIZE).unwrap().with_near(50.0);
    let [first, second] = [(first, -0.4), (second, 0.3)].map(|(view, by)| View { jitter: Vec2::new(by, 0.45), ..view });
    let targets = Targets { motion: Some(Rg16Float), ..Targets::new(Rgba8Unorm) };
    let (mut renderer, sky) =
        (renderer(&gpu, &terrain, targets, Look::default()), Sky::new(&gpu.device, targets).unwrap());
    let mut patches = settled(&terrain, &first);
    prepared(&gpu, &mut renderer, &patches);
    // Neither another view nor a floating origin may disturb it.
    prepared(&gpu, &mut renderer, &settled(&terrain, &from_above(DVec3::ZERO, 30.0, SIZE)));
    terrain.set_position(DVec3::splat(-1e6)).unwrap();
    terrain.select_settled(&View { eye: second.eye - 1e6, ..second }, &mut patches);
    let (draw, canvas) = (prepared(&gpu, &mut renderer, &patches), Canvas::new(&gpu, &second, targets));
    canvas.draw(&gpu, |pass| {
        renderer.render(pass, &draw);
        sky.render(pass, &draw);
    });

    let texels = Deferred::new(&gpu, &terrain, Look::default()).draw(&gpu, &patches);
    assert!(texels.iter().any(Option::is_none) && texels.iter().any(Option::is_some));
    for ((at, texel), motion) in pixel_centres(SIZE).zip(texels).zip(canvas.read::<[u16; 2]>(&gpu, 1)) {
        let steady = at - second.jitter.as_dvec2();
        let point = second.eye + texel.map_or(ray(&second, steady) * 1e9, |texel| texel.relative.as_dvec3());
        assert!(pixel_of(&second, point).distance(steady) < 0.05, "{at}");
        let moved = DVec2::from(motion.map(|bits| f16::from_bits(bits).to_f64())) * SIZE.as_dvec2();
        assert!(moved.distance(steady - pixel_of(&first, point)) < 0.06, "{at}: {moved}");
    }
}

#[test]
fn a_prepass_has_exactly_the_depth_and_the_holes_of_the_picture() {
    let (gpu, map, targets) = (gpu(), MOUNTAINS.clone().with_holes(2), Targets::new(Rgba8Unorm));
    let (terrain, middle) = (map.terrain(&world("layer = [{ texture = 'sand' }]")), DVec3::new(2e3, 0.0, 2e3));
    let view = View::look_at(DVec3::new(900.0, 2600.0, 4e3), middle, 1.0, SIZE).unwrap().with_near(50.0);
    let mut renderer = renderer(&gpu, &terrain, targets, Look::default());
    for view in [view, with_standard_depth(view)] {
        let (draw, alone) =
            (prepared(&gpu, &mut renderer, &settled(&terrain, &view)), Canvas::new(&gpu, &view, targets));
        let expected: Vec<u32> = alone.draw(&gpu, |pass| renderer.render(pass, &draw)).read(&gpu, 0);
        let after_prepass = |constant| {
            let target = DepthTarget {
                bias: wgpu::DepthBiasState { constant, ..Default::default() },
                ..DepthTarget::new(targets.depth)
            };
            let canvas = Canvas::new(&gpu, &view, targets);
            canvas.depth_alone().draw(&gpu, |pass| renderer.render_depth(pass, &draw, target).unwrap());
            // OpenGL cannot read depth back.
            if constant == 0 && gpu.adapter.get_info().backend != wgpu::Backend::Gl {
                let depths = |canvas: &Canvas| gpu.read::<u32>(canvas.depth.as_ref().unwrap().texture()).unwrap();
                assert!(depths(&canvas) == depths(&alone));
            }
            Canvas { far: None, ..canvas }.draw(&gpu, |pass| renderer.render(pass, &draw)).read::<u32>(&gpu, 0)
        };
        assert!(after_prepass(0) == expected && expected.iter().any(|&pixel| pixel != 0));
        let toward_the_eye = if view.is_reversed() { 64 } else { -64 };
        assert!(after_prepass(toward_the_eye).iter().all(|&pixel| pixel == 0));
    }
}

#[test]
fn casters_are_what_the_light_sees_holes_included_and_take_little_memory() {
    let (gpu, map) = (gpu(), MOUNTAINS.clone().with_holes(2));
    let (mut terrain, player) = (map.terrain(&world("layer = [{ colour = [9, 9, 9] }]")), over_the_lake().1);
    terrain.settings = without(&[], 0.0);
    let light = orthographic(DVec3::new(2500.0, 6000.0, 2900.0), DVec3::new(2e3, 500.0, 2e3), 40.0, SIZE);
    let mut studio = Studio::new(&gpu, terrain.clone(), SIZE, Look::default());
    terrain.select_casters(&light, &player, &mut studio.patches);
    let counters = studio.offscreen.draw(&studio.patches, &light).unwrap();
    assert!(counters.map_bytes < 4 << 20, "{counters:?}");
    // A 16th of a pixel is 2.5 m here.
    let slack = if super::snaps_coarsely(&gpu) { 3.5 } else { 1.0 };
    let disagrees = |(at, depth): &(DVec2, f64)| {
        let aside = (*at - SIZE.as_dvec2() / 2.0) * 40.0;
        let start = light.eye + light.basis.as_dmat3() * DVec3::new(aside.x, -aside.y, 0.0);
        let hit = map.cast(start, light.forward().as_dvec3());
        hit != *depth && (hit - depth).abs() > slack
    };
    let wrong = pixel_centres(SIZE).zip(studio.depths()).filter(disagrees).count();
    assert!(wrong < 30, "{wrong} pixels");
}

#[test]
fn holes_keep_their_exact_outline_at_any_pixel_error() {
    let (gpu, map) = (gpu(), Map::from_fn(UVec2::new(81, 50), DVec2::new(8.0, 9.0), |_| 0.0).with_holes(3));
    let view = from_above(DVec3::new(320.013, 0.0, 220.017), 3.7, SIZE);
    for (shading, pixel_error) in [(Shading::Plain, 0.0), (Shading::Plain, 50.0), (Shading::Splat, 4.0)] {
        let mut studio = Studio::new(&gpu, map.terrain(&bare()), SIZE, shaded(shading));
        studio.draw_with(&view, without(&[], pixel_error));
        for (pixel, depth) in pixel_centres(SIZE).zip(studio.depths()) {
            let at = (view.eye + ray(&view, pixel) * view.eye.y).xz();
            let nearby = [DVec2::ONE, DVec2::NEG_ONE].map(|step| map.height(at + step * 0.03).is_finite());
            assert!(nearby.contains(&depth.is_finite()), "{shading:?}, {pixel_error} px: {at}");
        }
    }
}

#[test]
fn views_of_several_terrains_in_one_submit_are_drawn_as_they_are_alone() {
    let (gpu, (lake, view), targets) = (gpu(), over_the_lake(), Targets::new(Rgba8Unorm));
    let moved = MOUNTAINS.terrain(&bare());
    moved.set_position(DVec3::new(300.0, -200.0, 0.0)).unwrap();
    moved.edit(&Edit::Raise(escarp::Brush::soft(DVec2::new(2000.0, 2500.0), 300.0), 200.0)).unwrap();
    let (terrains, middle) = ([lake, moved], DVec3::new(2e3, 0.0, 2e3));
    let views = [view, from_above(middle, 30.0, SIZE), orthographic(middle + 4e3, middle, 20.0, SIZE)];
    let mut renderers = terrains.each_ref().map(|terrain| renderer(&gpu, terrain, targets, Look::default()));
    let shots = [0, 1].map(|index| {
        views.map(|view| (index, view, settled(&terrains[index], &view), Canvas::new(&gpu, &view, targets)))
    });
    let shots = shots.as_flattened();
    submit(&gpu, |encoder| {
        let draws: Vec<_> = shots.iter().map(|shot| renderers[shot.0].prepare(encoder, &shot.2).unwrap()).collect();
        shots.iter().zip(draws).for_each(|(shot, draw)| renderers[shot.0].render(&mut shot.3.begin(encoder), &draw));
    });
    for (index, view, patches, together) in shots {
        let mut fresh = renderer(&gpu, &terrains[*index], targets, Look::default());
        let (draw, alone) = (prepared(&gpu, &mut fresh, patches), Canvas::new(&gpu, view, targets));
        assert!(
            alone.draw(&gpu, |pass| fresh.render(pass, &draw)).read::<u32>(&gpu, 0) == together.read::<u32>(&gpu, 0)
        );
    }
}

#[test]
fn after_the_device_is_lost_a_new_renderer_draws_the_same_list_alike() {
    let (_turn, (terrain, view), targets) = (gpu(), over_the_lake(), Targets::new(Rgba8Unorm));
    let patches = settled(&terrain, &view);
    let [before, after] = [(); 2].map(|()| {
        let gpu =
            Gpu::with(Gpu::headless().unwrap().adapter, wgpu::Features::empty(), escarp::required_limits()).unwrap();
        let mut renderer = renderer(&gpu, &terrain, targets, Look::default());
        let (draw, canvas) = (prepared(&gpu, &mut renderer, &patches), Canvas::new(&gpu, &view, targets));
        let pixels: Vec<u32> = canvas.draw(&gpu, |pass| renderer.render(pass, &draw)).read(&gpu, 0);
        // What is made on a lost device is invalid, and its owner hears of that.
        gpu.device.on_uncaptured_error(std::sync::Arc::new(drop));
        gpu.device.destroy();
        // A game hears of the loss only some frames later.
        let elsewhere = settled(&terrain, &from_above(DVec3::ZERO, 3.0, SIZE));
        drop(renderer.prepare(&mut gpu.device.create_command_encoder(&Default::default()), &elsewhere));
        pixels
    });
    assert!(before == after);
}
