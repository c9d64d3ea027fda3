//! The game's own lighting, and the module that gives its shaders the ground.

use escarp::{Brush, Edit, Gpu, Lighting, Look, PatchList, RenderError, Renderer, Sun, Targets, Terrain, View, wgpu};
use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles, Vec4};
use wgpu::util::DeviceExt;

use super::game::{Canvas, Deferred, EXACT, prepared, renderer, settled, submit, writing};
use super::light_meter::LightMeter;
use super::shadows::assert_shadows_agree;
use super::streaming::{Swells, until};
use super::{from_above, gpu, pixel_centres};
use crate::cameras::without;

use crate::{MOUNTAINS, bare, world};

const SIZE: UVec2 = UVec2::new(128, 96);
const LOW_SUN: Sun = Sun { azimuth: 250.0, elevation: 15.0 };

fn any_renderer(gpu: &Gpu, terrain: &Terrain, look: Look) -> Renderer {
    renderer(gpu, terrain, Targets::new(wgpu::TextureFormat::Rgba8Unorm), look)
}

#[test]
fn the_games_lighting_receives_the_surface() {
    let (gpu, mut terrain) = (gpu(), MOUNTAINS.terrain(&bare()));
    terrain.settings = without(&[], 0.0);
    let view = from_above(MOUNTAINS.ground(DVec2::splat(2000.0)), 12.0, SIZE);
    let mut deferred = Deferred::new(&gpu, &terrain, Look { sun: LOW_SUN, ..Look::default() });
    let texels: Vec<_> = deferred.draw(&gpu, &settled(&terrain, &view)).into_iter().flatten().collect();
    let (point, mut tilt_error) = (|relative: Vec3| view.eye + relative.as_dvec3(), 0.0);
    for texel in &texels {
        let at = point(texel.relative);
        assert!((at.y - MOUNTAINS.height(at.xz())).abs() < 0.01, "{texel:?}");
        // 160 in sRGB.
        assert!((texel.green - 0.3515).abs() < 0.01 && (0.1..=1.0).contains(&texel.occlusion), "{texel:?}");
        tilt_error += texel.tilt.as_dvec2().distance(MOUNTAINS.normal(at.xz()).xz()) / texels.len() as f64;
    }
    assert!(tilt_error < 0.1, "{tilt_error}");
    let points: Vec<_> = texels.iter().map(|texel| point(texel.relative)).collect();
    let readings = LightMeter::new(&gpu, &terrain).set_sun(LOW_SUN).settled(view.eye.xz(), &points);
    for (texel, read) in texels.iter().zip(readings) {
        assert!(
            (texel.sun - read.sun).abs() < 0.04 && (texel.occlusion - read.sky).abs() < 0.01,
            "{texel:?}: {read:?}"
        );
    }
}

#[test]
fn it_has_bind_groups_and_names_of_its_own_and_positions_in_the_games_space() {
    let (gpu, terrain, offset) =
        (gpu(), MOUNTAINS.terrain(&world("layer = [{ texture = 'sand' }]")), DVec3::new(-2e3, 70.0, 9.0));
    terrain.set_position(offset).unwrap();
    let (view, usage) =
        (from_above(MOUNTAINS.ground(DVec2::splat(2000.0)) + offset, 0.1, SIZE), wgpu::BufferUsages::UNIFORM);
    let contents = bytemuck::bytes_of(&[1.0_f32, 2.0, 3.0, 4.0]);
    let buffer = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
    let ty = wgpu::BindingType::Buffer { ty: Default::default(), has_dynamic_offset: false, min_binding_size: None };
    let entries =
        &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None }];
    let layout = &gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
    let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });

    let (mut renderer, patches) = (any_renderer(&gpu, &terrain, Look::default()), settled(&terrain, &view));
    let mut lighting = writing([
        "vec4f(surface.position - surface.relative, terrain_height(surface.position.xz) - surface.position.y)",
        "light()",
    ]);
    lighting.wgsl += "struct Frame { sky: vec4f } struct Surface { a: f32 } const TAPS = 1; fn vertex() {} fn cut() {}
        @group(0) @binding(0) var<uniform> frame: Frame; fn light() -> vec4f { return frame.sky; }";
    lighting.wgsl += &Renderer::ground_wgsl(1);
    lighting.groups = vec![layout.clone(), renderer.ground_layout().clone()];
    renderer.set_lighting(Some(lighting)).unwrap();
    let ground = submit(&gpu, |encoder| renderer.prepare_ground(encoder, &patches).unwrap());
    let (draw, canvas) = (prepared(&gpu, &mut renderer, &patches), Canvas::new(&gpu, &view, EXACT));
    canvas.draw(&gpu, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.set_bind_group(1, &ground, &[]);
        renderer.render(pass, &draw);
    });
    assert!(draw.counters.splat_patches > 0);
    assert!(canvas.read::<Vec4>(&gpu, 1).iter().all(|&pixel| pixel == Vec4::new(1.0, 2.0, 3.0, 4.0)));
    let is_right = |pixel: &Vec4| pixel.truncate().distance(view.eye.as_vec3()) < 0.01 && pixel.w.abs() < 0.2;
    assert!(canvas.read::<Vec4>(&gpu, 0).iter().all(is_right));
}

#[test]
fn bad_lighting_is_refused_with_the_reason_and_changes_nothing() {
    let (gpu, terrain) = (gpu(), MOUNTAINS.terrain(&bare()));
    let (mut deferred, good) = (Deferred::new(&gpu, &terrain, Look::default()), writing(["vec4f()"; 2]));
    let layout = deferred.0.ground_layout().clone();
    for (lighting, reason) in [
        (writing(["vec4f(surface.albeedo, 1.0)", "vec4f()"]), "albeedo"),
        (Lighting { wgsl: String::new(), ..good.clone() }, "TerrainOutput"),
        (Lighting { wgsl: "fn terrain_lighting(".into(), ..good.clone() }, "parsing error"),
        (Lighting { targets: vec![Some(wgpu::TextureFormat::Rgba8Unorm.into())], ..good.clone() }, "incompatible"),
        (Lighting { groups: vec![layout; 3], ..good }, "limit"),
    ] {
        let error = deferred.0.set_lighting(Some(lighting)).unwrap_err();
        assert!(matches!(&error, RenderError::Pipeline(message) if message.contains(reason)), "{error}");
    }
    let patches = settled(&terrain, &from_above(DVec3::splat(2000.0), 1.0, SIZE));
    assert!(deferred.draw(&gpu, &patches).iter().all(Option::is_some));
}

/// What the module says at a grid of points, `spacing` metres apart around `middle`: in the vertex shader, the height,
/// whether it is ground, the sun and the second layer's weight; and in the fragment shader, the normal.
fn survey(
    gpu: &Gpu,
    renderer: &mut Renderer,
    patches: &PatchList,
    middle: DVec2,
    spacing: f64,
) -> Vec<(DVec2, Vec4, Vec3)> {
    let corner = middle - SIZE.as_dvec2() / 2.0 * spacing;
    let wgsl = format!(
        "struct Point {{ @builtin(position) clip: vec4f, @location(0) xz: vec2f, @location(1) found: vec4f }}
        struct Both {{ @location(0) found: vec4u, @location(1) normal: vec4u }}
        @vertex fn vertex(@builtin(vertex_index) index: u32) -> Point {{
            let pixel = vec2f(vec2u(index % {0}u, index / {0}u)) + 0.5;
            let xz = vec2f({2:?}, {3:?}) + pixel * {spacing:?};
            let found = vec4f(terrain_height(xz), f32(terrain_is_ground(xz)), terrain_sun(xz), terrain_layer_weight(xz, 1u));
            return Point(vec4f((pixel / vec2f({0}, {1}) - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0), xz, found);
        }}
        @fragment fn fragment(point: Point) -> Both {{
            return Both(bitcast<vec4u>(point.found), bitcast<vec4u>(vec4f(terrain_normal(point.xz), 0.0)));
        }}",
        SIZE.x, SIZE.y, corner.x, corner.y
    );
    let source = wgpu::ShaderSource::Wgsl((wgsl + &Renderer::ground_wgsl(2)).into());
    let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let layout = wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[None, None, Some(renderer.ground_layout())],
        ..Default::default()
    };
    let targets = &[Some(EXACT.colour.into()), Some(EXACT.colour.into())];
    let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&gpu.device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::PointList, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let group = submit(gpu, |encoder| renderer.prepare_ground(encoder, patches).unwrap());
    let mut canvas = Canvas::new(gpu, &from_above(DVec3::ZERO, 1.0, SIZE), EXACT);
    canvas.depth = None;
    canvas.draw(gpu, |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(2, &group, &[]);
        pass.draw(0..SIZE.element_product(), 0..1);
    });
    let found = canvas.read::<Vec4>(gpu, 0).into_iter().zip(canvas.read::<Vec4>(gpu, 1));
    pixel_centres(SIZE)
        .zip(found)
        .map(|(pixel, (found, normal))| (corner + pixel * spacing, found, normal.truncate()))
        .collect()
}

#[test]
fn the_ground_module_answers_all_round_the_eye_and_follows_edits() {
    let (gpu, map, offset) = (gpu(), MOUNTAINS.clone().with_holes(2), DVec3::new(-2048.0, 64.0, -1024.0));
    let (middle, limit) = (DVec2::new(1400.0, 2200.0), map.height(DVec2::new(1400.0, 2200.0)));
    let layers = format!("layer = [{{ colour = [9, 9, 9] }}, {{ colour = [99, 9, 9], height.above = {limit} }}]");
    let terrain = map.terrain(&world(&format!("water-level = 'none'\n{layers}")));
    terrain.set_position(offset).unwrap();
    // It looks at the sky, and so has no patches.
    let eye = map.ground(middle) + offset + DVec3::Y * 3000.0;
    let view = View::look_at(eye, eye + DVec3::Y, 0.5, SIZE).unwrap();
    let (mut patches, look) =
        (settled(&terrain, &view), Look { sun: LOW_SUN, ..super::shaded(escarp::Shading::Plain) });
    let mut renderer = any_renderer(&gpu, &terrain, look);
    assert!(prepared(&gpu, &mut renderer, &patches).counters.map_bytes < 8 << 20);

    let (points, mut normal_error) = (survey(&gpu, &mut renderer, &patches, eye.xz(), 22.375), 0.0);
    for &(xz, found, normal) in &points {
        let at = xz - offset.xz();
        let height = if map.contains(at) { map.height(at) } else { f64::NAN };
        assert_eq!(found.y == 1.0, height.is_finite(), "{at}");
        if height.is_finite() {
            assert!((f64::from(found.x) - offset.y - height).abs() < 0.002, "{at}: {found} and {height}");
            assert!(
                (height - limit).abs() < 15.0 || (found.w - f32::from(height > limit)).abs() < 0.01,
                "{at}: {found}"
            );
            normal_error += normal.as_dvec3().distance(map.normal(at)) / points.len() as f64;
        }
    }
    assert!(normal_error < 0.08, "{normal_error}");
    let solid = MOUNTAINS.terrain(&bare());
    let above = settled(&solid, &from_above(map.ground(middle), 1.0, SIZE));
    let lit = survey(&gpu, &mut any_renderer(&gpu, &solid, look), &above, middle, 20.375);
    assert_shadows_agree(&MOUNTAINS, LOW_SUN, lit.into_iter().map(|(at, found, _)| (at, found.z > 0.5)));

    let brush = Brush::circle(eye.xz(), 100.0);
    [Edit::Flatten(brush, -500.0), Edit::Paint(brush, 1)].iter().for_each(|edit| _ = terrain.edit(edit).unwrap());
    until(|| {
        terrain.select(&view, &mut patches);
        let edited = survey(&gpu, &mut renderer, &patches, eye.xz(), 1.0);
        edited.iter().all(|(_, found, _)| (found.x + 500.0).abs() < 0.002 && found.w > 0.99)
    });
}

#[test]
fn on_a_terrain_that_streams_it_comes_to_the_same_heights() {
    let (gpu, terrain, at) = (gpu(), Swells::terrain(&bare()), DVec2::new(5e5, 4e5));
    terrain.set_position(-DVec3::new(at.x, 0.0, at.y)).unwrap();
    let view = from_above(DVec3::Y * Swells::height(at), 0.1, SIZE);
    let (mut renderer, mut patches) = (any_renderer(&gpu, &terrain, Look::default()), PatchList::default());
    until(|| {
        terrain.select(&view, &mut patches);
        let points = survey(&gpu, &mut renderer, &patches, DVec2::ZERO, 1.0);
        points.iter().all(|(xz, found, _)| (f64::from(found.x) - Swells::height(at + xz)).abs() < 0.011)
    });
}
