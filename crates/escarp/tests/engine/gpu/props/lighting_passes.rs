//! One frame, drawn in several of a game's passes.

use escarp::{LightingPass, Look, RenderError, Sun, Targets, wgpu};
use glam::Vec4;

use super::{Stage, looking};
use crate::gpu::game::{Canvas, EXACT, renderer, settled, submit, writing};
use crate::gpu::gpu;

const TARGETS: Targets = Targets { colour: wgpu::TextureFormat::Rgba8Unorm, motion: None, ..EXACT };

#[test]
fn each_pass_draws_what_its_lighting_would_as_the_renderers_own() {
    let gpu = gpu();
    let text = "grass = [{ layer = 0 }]\nobject = [{ model = 'conifer', at = [129, 125], scale = 0.3 }]
        scatter = [{ model = 'spruce', density = 60, area = [[0, 0], [256, 100]] }]";
    let mut stage = Stage::level(&gpu, text, Sun::default());
    let (terrain, view) = (&stage.studio.terrain, looking([128.0, 0.8, 128.0], [128.0, 0.5, 126.0]));
    let (mut patches, canvas) = (settled(terrain, &view), Canvas::new(&gpu, &view, EXACT));
    stage.population.update(&[&patches]);
    let seen = stage.population.cull(&mut patches, &mut stage.visible);
    let [mut own, mut by_passes] = [(); 2].map(|()| renderer(&gpu, terrain, TARGETS, Look::default()));
    by_passes.set_lit_by_passes(true);
    let unlit = submit(&gpu, |encoder| by_passes.prepare_populated(encoder, &patches, seen).unwrap());

    for value in ["vec4f(surface.albedo, surface.sun)", "vec4f(surface.normal, f32(surface.is_ground))"] {
        let lighting = writing([value, "vec4f()"]);
        own.set_lighting(Some(lighting.clone())).unwrap();
        let draw = submit(&gpu, |encoder| own.prepare_populated(encoder, &patches, seen).unwrap());
        let expected = canvas.draw(&gpu, |pass| own.render(pass, &draw)).read::<Vec4>(&gpu, 0);

        let lighting_pass = LightingPass::new(&gpu.device, lighting, EXACT.depth, 1);
        let lit = lighting_pass.light(&unlit).unwrap();
        let drawn = canvas.draw(&gpu, |pass| by_passes.render(pass, &lit)).read::<Vec4>(&gpu, 0);
        assert!(drawn == expected && drawn.iter().filter(|&&texel| texel != Vec4::ZERO).count() > drawn.len() / 3);
        assert!(lit.counters.grass_triangles > 0 && lit.counters.object_triangles > 0, "{:?}", lit.counters);
        for refused in [&lit, &draw] {
            assert!(matches!(lighting_pass.light(refused), Err(RenderError::NotForPasses)));
        }
    }
    let nothing = canvas.draw(&gpu, |pass| by_passes.render(pass, &unlit)).read::<Vec4>(&gpu, 0);
    assert!(nothing.iter().all(|&texel| texel == Vec4::ZERO));
}
