//! Shadows in the picture, drawn as a game would: into a pass of its own.

use escarp::{Gpu, Look, PatchList, Post, Renderer, Sun, Targets, Terrain, View};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use half::f16;

use super::game::{Deferred, orthographic, settled};
use super::shadows::{RANGE, assert_shadows_agree, sees_the_sun};
use super::{from_above, gpu, pixel_centres, ray};
use crate::bare;
use crate::map::Map;

/// The green light in each pixel, before tone mapping.
fn radiances(gpu: &Gpu, terrain: &Terrain, view: &View, look: Look) -> Vec<f32> {
    let (Gpu { device, queue, .. }, targets) = (gpu, Targets::new(Post::HDR_FORMAT));
    let [colour, depth] = [targets.colour, targets.depth].map(|format| gpu.readable_target(view.size, format));
    let (mut renderer, mut patches) =
        (Renderer::new(device, queue, terrain, targets, look).unwrap(), PatchList::default());
    terrain.select(view, &mut patches);
    let draw = super::game::prepared(gpu, &mut renderer, &patches);
    super::submit_pass(gpu, &colour, Some(&depth), |pass| renderer.render(pass, &draw));
    let pixels = gpu.read::<[u16; 4]>(colour.texture()).unwrap();
    pixels.iter().map(|pixel| f16::from_bits(pixel[1]).to_f32()).collect()
}

#[test]
fn a_mountain_20_km_behind_the_camera_casts_its_shadow() {
    let peak = |at: DVec2| (6000.0 - at.distance(DVec2::new(4000.0, 5000.0)) * 1.5).max(0.0);
    let map = Map::from_fn(UVec2::new(1001, 251), DVec2::splat(40.0), peak);
    let sun = Sun { azimuth: 272.0, elevation: 11.0 };
    let look = Look { sun, haze: 0.0, clouds: 0.0, edge_mist: false, ..Look::default() };
    let (gpu, terrain, size) = (gpu(), map.terrain(&bare()), UVec2::new(96, 64));
    let [plain, walled] = [0.0, 9000.0]
        .map(|height| Map::from_fn(map.size, map.cell, |at| if at.x < 4000.0 { height } else { 0.0 }).terrain(&bare()));
    // The shadow is the same from anywhere.
    for (eye, ahead) in [(DVec3::new(24e3, 4000.0, 5e3), 3000.0), (DVec3::new(26e3, 2500.0, 6e3), 2000.0)] {
        let view = View::look_at(eye, eye.with_y(0.0) + DVec3::X * ahead, 0.7, size).unwrap().with_near(100.0);
        let radiances = radiances(&gpu, &terrain, &view, look);
        // The edge of a soft shadow is halfway from the light behind a high wall to that on an open plain.
        let lit = self::radiances(&gpu, &plain, &view, look)[0];
        let dark = self::radiances(&gpu, &walled, &view, look)[0];
        assert!(lit > 1.3 * dark, "{lit} in the sun and {dark} in the shade");
        let grounds = pixel_centres(size).map(|pixel| ray(&view, pixel)).map(|ray| (eye - ray * eye.y / ray.y).xz());
        assert_shadows_agree(&map, sun, grounds.zip(radiances.iter().map(|&light| light > (lit + dark) / 2.0)));
    }
}

#[test]
fn shadows_agree_with_a_ray_cast_near_the_eye_and_nearly_do_in_every_cascade() {
    let (gpu, terrain, size) = (gpu(), RANGE.terrain(&bare()), UVec2::splat(250));
    let sun = Sun { azimuth: 100.0, elevation: 12.0 };
    let mut deferred = Deferred::new(&gpu, &terrain, Look { sun, ..Look::default() });
    let mut lit_from = |view: View| {
        let texels = deferred.draw(&gpu, &settled(&terrain, &view)).into_iter().flatten();
        texels.map(move |texel| ((view.eye + texel.relative.as_dvec3()).xz(), texel.sun > 0.5))
    };
    for x in [3e3, 21e3] {
        let view = orthographic(DVec3::new(x, 4e3, 2048.0), DVec3::new(x, 0.0, 2048.0), 15.9, size);
        assert_shadows_agree(&RANGE, sun, lit_from(view));
    }
    let far: Vec<_> = lit_from(from_above(DVec3::new(12e3, 2500.0, 2e3), 100.0, size)).collect();
    let agreeing = far.iter().filter(|&&(at, lit)| lit == sees_the_sun(&RANGE, at, sun)).count();
    println!("{agreeing} of {} agree in all", far.len());
    assert!(agreeing * 100 > far.len() * 96, "{agreeing} of {}", far.len());
}
