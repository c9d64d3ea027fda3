//! Decals, and the game's hook on the ground's surface.

use escarp::{DebugView, Decal, DecalImage, Gpu, Look, RenderError, Shading, SurfaceHook, Terrain, View, wgpu};
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3Swizzles, Vec4};
use wgpu::util::DeviceExt;

use super::game::{Deferred, settled};
use super::streaming::Swells;
use super::{Studio, from_above, gpu, shaded};
use crate::cameras::without;
use crate::{MOUNTAINS, bare, world};

const SIZE: UVec2 = UVec2::new(128, 96);
/// 160 in sRGB, which is the bare ground's colour.
const GROUND: f32 = 0.3515;

/// White in its top left quarter, clear in its bottom right, and otherwise black.
fn quarters() -> DecalImage {
    let pixel = |at: glam::IVec2| {
        [[255; 4], [0, 0, 0, 255], [0, 0, 0, 255], [255, 0, 255, 0]][(at.x / 64 + at.y / 64 * 2) as usize]
    };
    DecalImage::new(UVec2::splat(128), &Vec::from_iter(crate::map::lattice(UVec2::splat(128)).map(pixel))).unwrap()
}

/// The ground's green at a point under `decals` of those quarters, unless it is within `blur` metres of an edge.
fn green_under(decals: &[Decal], point: DVec2, blur: f32) -> Option<f32> {
    decals.iter().try_fold(GROUND, |green, decal| {
        let (sin, cos) = decal.heading.sin_cos();
        let offset = (point - decal.centre).as_vec2();
        let (right, up) = (offset.dot(Vec2::new(cos, sin)), offset.dot(Vec2::new(sin, -cos)));
        let inside = (decal.size / 2.0 - Vec2::new(right, up).abs()).min_element();
        let colour = if right < 0.0 && up > 0.0 { decal.tint.y } else { 0.0 };
        let opacity = if right > 0.0 && up < 0.0 { 0.0 } else { decal.tint.w };
        match inside {
            _ if inside < -blur => Some(green),
            _ if inside < blur || right.abs().min(up.abs()) < blur => None,
            _ => Some(green + (colour - green) * opacity),
        }
    })
}

/// Draws each view of random decals around `middle`, whose sizes are a few times `pixel` metres.
fn assert_decals_lie(gpu: &Gpu, terrain: &Terrain, middle: DVec2, pixel: f64, views: &[View]) {
    let (mut deferred, image) = (Deferred::new(gpu, terrain, Look::default()), quarters());
    let mut random = fastrand::Rng::with_seed(16);
    for count in [1, Decal::MOST] {
        let decal = |index| {
            // Most are small or far off, which leaves pixels clear of their edges.
            let spread = if index == 0 { 0.0 } else { 30.0 * (count as f64).sqrt() * pixel };
            let centre = middle + (DVec2::new(random.f64(), random.f64()) - 0.5) * spread;
            let size = (Vec2::new(random.f32(), random.f32()) * 25.0 + 30.0) * pixel as f32;
            let tint = Vec4::new(1.0, random.f32(), 1.0, 0.4 + 0.6 * random.f32());
            Decal { heading: random.f32() * 7.0, tint, ..Decal::new(&image, centre, size) }
        };
        let decals: Vec<_> = (0..count).map(decal).rev().collect();
        deferred.0.set_decals(&decals).unwrap();
        for view in views {
            let mut covered = 0;
            for texel in deferred.draw(gpu, &settled(terrain, view)).into_iter().flatten() {
                let point = (view.eye - terrain.position() + texel.relative.as_dvec3()).xz();
                if let Some(green) = green_under(&decals, point, 4.0 * pixel as f32) {
                    assert!((texel.green - green).abs() < 0.02, "{count} decals, at {point}: {texel:?}, not {green}");
                    covered += usize::from(green != GROUND);
                }
            }
            assert!(covered > 60, "{count} decals cover {covered} pixels");
        }
    }
}

#[test]
fn decals_lie_where_they_are_put_on_a_coarse_mesh_and_far_from_the_origin() {
    let (gpu, mut terrain, middle) = (gpu(), MOUNTAINS.terrain(&bare()), DVec2::new(2000.0, 1700.0));
    terrain.settings = without(&[], 40.0);
    let high =
        View::look_at(MOUNTAINS.ground(middle) + DVec3::Y * 4000.0, MOUNTAINS.ground(middle), 0.1, SIZE).unwrap();
    assert_decals_lie(&gpu, &terrain, middle, 4.5, &[high]);

    // The eye's place in the textures' period wraps between these views.
    let (terrain, middle) = (Swells::terrain(&bare()), DVec2::new(4096.0 * 120.0, 4e5));
    let offset = DVec3::new(-4e5, 0.0, 1e6);
    terrain.set_position(offset).unwrap();
    let ground = |east: f64| DVec3::new(middle.x + east, Swells::height(middle), middle.y) + offset;
    assert_decals_lie(&gpu, &terrain, middle, 0.01, &[-0.1, 0.1].map(|east| from_above(ground(east), 0.01, SIZE)));
}

#[test]
fn bad_decals_are_refused_with_the_reason() {
    let (gpu, terrain) = (gpu(), MOUNTAINS.terrain(&bare()));
    let mut renderer = super::game::renderer(&gpu, &terrain, super::game::EXACT, shaded(Shading::Plain));
    let good = Decal::new(&quarters(), DVec2::ZERO, Vec2::ONE);
    for (decals, reason) in [
        (vec![good.clone(); Decal::MOST + 1], "the most is 256"),
        (vec![good.clone(), Decal { centre: DVec2::NAN, ..good.clone() }], "at index 1, its centre"),
        (vec![Decal { size: Vec2::X, ..good.clone() }], "size"),
        (vec![Decal { heading: f32::INFINITY, ..good.clone() }], "heading"),
        (vec![Decal { tint: Vec4::splat(2.0), ..good.clone() }], "tint"),
        (vec![Decal { roughness: f32::NAN, ..good.clone() }], "roughness"),
    ] {
        let error = renderer.set_decals(&decals).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
    for (size, pixels) in [(UVec2::ZERO, 0), (UVec2::splat(2), 3), (UVec2::splat(1 << 16), 0)] {
        assert!(matches!(DecalImage::new(size, &vec![[0; 4]; pixels]), Err(RenderError::Decal(_))));
    }
}

/// One that gives the ground this green, in linear light, from a bind group.
fn painting(gpu: &Gpu, green: f32) -> SurfaceHook {
    let (contents, usage) = (Vec4::new(0.0, green, 0.0, 0.0), wgpu::BufferUsages::UNIFORM);
    let contents = bytemuck::bytes_of(&contents);
    let buffer = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
    let ty = wgpu::BindingType::Buffer { ty: Default::default(), has_dynamic_offset: false, min_binding_size: None };
    let entries =
        &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None }];
    let layout = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
    let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries });
    let wgsl = "@group(3) @binding(0) var<uniform> paint: vec4f;
        fn terrain_material(ground: TerrainMaterial) -> TerrainMaterial {
            var painted = ground;
            painted.albedo = paint.rgb;
            return painted;
        }";
    SurfaceHook { wgsl: wgsl.into(), group: Some((layout, group)) }
}

#[test]
fn a_hook_or_a_decal_that_paints_the_ground_is_lit_as_a_layer_of_that_colour() {
    let (gpu, middle) = (gpu(), DVec2::splat(2000.0));
    let view = from_above(MOUNTAINS.ground(middle), 8.0, SIZE);
    let green = MOUNTAINS.terrain(&world("water-level = 'none'\nlayer = [{ colour = [0, 160, 0] }]"));
    let [mut layered, mut studio] =
        [green, MOUNTAINS.terrain(&bare())].map(|it| Studio::new(&gpu, it, SIZE, Look::default()));
    let cover = Decal::new(&DecalImage::new(UVec2::ONE, &[[0, 160, 0, 255]]).unwrap(), middle, Vec2::splat(1e4));
    for look in [Look::default(), Look { debug_view: Some(DebugView::Bounds), ..shaded(Shading::Splat) }] {
        layered.set_look(look);
        studio.set_look(look);
        let (expected, bare) = (layered.draw(&view), studio.draw(&view));
        assert!(bare.differences(&expected, 20) > 5000);

        for green in [1.0, GROUND] {
            studio.offscreen.compositor.set_surface_hook(Some(painting(&gpu, green))).unwrap();
        }
        studio.draw(&view).assert_looks_like(&expected, 0.03, "hook");
        studio.offscreen.compositor.set_surface_hook(None).unwrap();
        studio.offscreen.compositor.set_decals(std::slice::from_ref(&cover)).unwrap();
        studio.draw(&view).assert_looks_like(&expected, 0.03, "decal");
        studio.offscreen.compositor.set_decals(&[]).unwrap();
        assert_eq!(studio.draw(&view).differences(&bare, 0), 0);
    }
}

#[test]
fn the_games_lighting_receives_what_its_hook_made_and_a_bad_hook_changes_nothing() {
    let (gpu, terrain) = (gpu(), MOUNTAINS.terrain(&bare()));
    let (mut deferred, mut hook) = (Deferred::new(&gpu, &terrain, Look::default()), painting(&gpu, 0.8));
    hook.wgsl = hook.wgsl.replace("return", "painted.normal = vec3f(3.0, 4.0, 0.0); return");
    deferred.0.set_surface_hook(Some(hook.clone())).unwrap();
    let error = deferred.0.set_surface_hook(Some(SurfaceHook { wgsl: String::new(), ..hook })).unwrap_err();
    assert!(error.to_string().contains("terrain_material"), "{error}");
    let mut crowded = super::game::writing(["vec4f()"; 2]);
    crowded.groups = vec![deferred.0.ground_layout().clone(); 2];
    assert!(deferred.0.set_lighting(Some(crowded)).unwrap_err().to_string().contains("only one"));

    let patches = settled(&terrain, &from_above(MOUNTAINS.ground(DVec2::splat(2000.0)), 4.0, SIZE));
    for texel in deferred.draw(&gpu, &patches).into_iter().map(Option::unwrap) {
        assert!((texel.green - 0.8).abs() < 1e-3 && texel.tilt.abs_diff_eq(Vec2::new(0.6, 0.0), 1e-3), "{texel:?}");
    }
}
