//! Shadows in the picture, drawn as a game would: into a pass of its own.

use escarp::{Gpu, Look, PatchList, Post, Renderer, Sun, Targets, Terrain, View};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use half::f16;

use super::{gpu, pixel_centres, ray};
use crate::bare;
use crate::map::Map;
use crate::shadows::assert_shadows_agree;

/// The green light in each pixel, before tone mapping.
fn radiances(gpu: &Gpu, terrain: &Terrain, view: &View, look: Look) -> Vec<f32> {
    let (Gpu { device, queue, .. }, targets) = (gpu, Targets::new(Post::HDR_FORMAT));
    let [colour, depth] = [targets.colour, targets.depth].map(|format| gpu.readable_target(view.size, format));
    let (mut renderer, mut patches) =
        (Renderer::new(device, queue, terrain, targets, look).unwrap(), PatchList::default());
    terrain.select(view, &mut patches);
    let draw = super::prepared(gpu, &mut renderer, &patches);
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
