//! A game's own meshes and lighting, among props.

use std::f32::consts::{PI, TAU};

use escarp::models::{Level, Material, Part, Vertex};
use escarp::scene::Sphere;
use escarp::{
    Footing, Gpu, Look, MeshPass, MeshShader, OwnMeshes, Prop, RenderError, Shading, Sun, Targets, View, wgpu,
};
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3, Vec4};
use wgpu::util::DeviceExt;

use super::{BARE, SIZE, Stage, looking, model};
use crate::gpu::game::{Canvas, EXACT, pixel_of, renderer, settled, submit, writing};
use crate::gpu::{Picture, from_above, gpu, pixel_centres, ray, shaded};
use crate::map::{Map, lattice};

const MIDDLE: DVec3 = DVec3::new(128.0, 0.0, 128.0);
const COLOUR: Vec3 = Vec3::new(0.7, 0.4, 0.2);
const ROUGHNESS: f32 = 0.5;
const NIGHT: Sun = Sun { azimuth: 0.0, elevation: -30.0 };
const SHADED: &str = "@fragment fn fragment(point: Point) -> TerrainShaded {
    return terrain_shade(TerrainMeshPoint(point.relative, point.normal, vec3f(0.7, 0.4, 0.2), 0.5, vec3f(), 0.0, vec3f()));
}";

/// The corners of the triangles of a ball with a radius of 1.
fn ball_corners() -> Vec<Vec3> {
    let at = |step: UVec2| {
        let [around, down] = (step.as_vec2() * Vec2::new(TAU / 24.0, PI / 12.0)).to_array();
        Vec3::new(down.sin() * around.cos(), down.cos(), down.sin() * around.sin())
    };
    let quad = [UVec2::ZERO, UVec2::X, UVec2::ONE, UVec2::ZERO, UVec2::ONE, UVec2::Y];
    lattice(UVec2::new(24, 12)).flat_map(|step| quad.map(|corner| at(step.as_uvec2() + corner))).collect()
}

fn add_ball_prop(stage: &mut Stage, position: DVec3) {
    let vertex = |position| Vertex { position, normal: position, uv: Vec2::ZERO, tint: Vec3::ONE };
    let vertices: Vec<_> = ball_corners().into_iter().map(vertex).collect();
    let triangles = (0..vertices.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    let material = Material { colour: COLOUR, roughness: ROUGHNESS, ..Default::default() };
    let ball = model([Level { parts: vec![Part { material, vertices, triangles }], least_pixels: 0.0 }]);
    let ball = stage.population.add_model(ball);
    stage.population.add_prop(Prop { position, footing: Footing::Free, ..Prop::standing(ball, DVec2::ZERO) }).unwrap();
}

/// That ball, as a game would draw it.
struct Ball {
    gpu: Gpu,
    shader: MeshShader,
}

impl Ball {
    fn new(gpu: &Gpu, fragment: &str) -> Result<Self, RenderError> {
        const CORNER: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
            array_stride: 24,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
        };
        let vertex =
            "struct Point { @builtin(position) clip: vec4f, @location(0) relative: vec3f, @location(1) normal: vec3f }
            @vertex fn vertex(@location(0) relative: vec3f, @location(1) normal: vec3f) -> Point {
                return Point(terrain_clip(relative), relative, normal);
            }";
        Ok(Self {
            gpu: gpu.clone(),
            shader: MeshShader::new(&gpu.device, &[vertex, fragment].concat(), &[], &[CORNER])?,
        })
    }

    fn with_meshes<T>(&self, centre: DVec3, view: &View, act: impl FnOnce(OwnMeshes) -> T) -> T {
        let corners = Vec::from_iter(ball_corners().into_iter().map(|it| [(centre - view.eye).as_vec3() + it, it]));
        let (contents, usage) = (bytemuck::cast_slice(&corners), wgpu::BufferUsages::VERTEX);
        let buffer =
            self.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
        let draw = &|pass: &mut MeshPass| {
            pass.set_shader(&self.shader)?;
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..corners.len() as u32, 0..1);
            Ok(())
        };
        act(OwnMeshes { casters: &[Sphere { centre, radius: 1.0 }], draw })
    }

    fn draw(&self, stage: &mut Stage, centre: DVec3, view: &View) -> Picture {
        let Stage { studio, population, visible } = stage;
        studio.terrain.select_settled(view, &mut studio.patches);
        population.update(&[&studio.patches]);
        let seen = (!population.is_empty()).then(|| population.cull(&mut studio.patches, visible));
        let draw = |meshes: OwnMeshes| studio.offscreen.draw_with_meshes(&studio.patches, seen, meshes, view).unwrap();
        studio.drawn = self.with_meshes(centre, view, draw);
        Picture { size: view.size, pixels: studio.offscreen.pixels().unwrap() }
    }
}

#[test]
fn a_games_mesh_looks_as_a_prop_of_the_same_shape_does() {
    let gpu = gpu();
    let (ball, centre) = (Ball::new(&gpu, SHADED).unwrap(), MIDDLE + DVec3::Y * 1.2);
    let text = "object = [{ model = 'conifer', at = [133, 128] }]
        light = [{ at = [126.5, 4, 130], intensity = 15, range = 12, shadows = true }]";
    let (mut stage, view) = (Stage::level(&gpu, text, NIGHT), looking([127.0, 2.4, 131.0], centre.into()));
    let suns = [
        ("noon", Sun { azimuth: 180.0, elevation: 70.0 }),
        ("dusk", Sun { azimuth: 250.0, elevation: 3.0 }),
        ("under-a-tree", Sun { azimuth: 90.0, elevation: 45.0 }),
        ("under-a-lamp", NIGHT),
    ];
    let each = |stage: &mut Stage, draw: &dyn Fn(&mut Stage) -> Picture| {
        suns.map(|(_, sun)| {
            stage.studio.set_look(Look { sun, ..Look::default() });
            draw(stage)
        })
    };
    let meshes = each(&mut stage, &|stage| ball.draw(stage, centre, &view));
    let bare = stage.draw(&view);
    add_ball_prop(&mut stage, centre);
    let props = each(&mut stage, &|stage| stage.draw(&view));
    assert!(props[3].differences(&bare, 8) > 2000, "the ball fills too little of the picture");
    for ((name, _), (mesh, prop)) in suns.iter().zip(meshes.iter().zip(&props)) {
        mesh.assert_looks_like(prop, 0.02, &format!("own-mesh-{name}"));
    }
}

/// How near the line through `from` and `to` comes to `centre`.
fn miss(from: DVec3, to: DVec3, centre: DVec3) -> f64 {
    (centre - from).reject_from(to - from).length()
}

/// Checks from above that the ground is darker than it was `bare` just where a ball hides the `light` from it.
#[track_caller]
fn assert_shadow(picture: &Picture, bare: &Picture, view: &View, centre: DVec3, light: DVec3) {
    let mut counts = [0; 2];
    for pixel in pixel_centres(SIZE) {
        let ground = view.eye + ray(view, pixel) * view.eye.y;
        let past = miss(ground, light, centre);
        if miss(view.eye, ground, centre) > 1.3 && (past - 1.0).abs() > 0.3 {
            let [now, before] = [picture, bare].map(|it| it.light_at(pixel.x as u32, pixel.y as u32).x);
            assert_eq!(now < 0.7 * before, past < 1.0, "{now} and {before} at {ground}");
            counts[usize::from(past < 1.0)] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 30), "{counts:?}");
}

#[test]
fn its_shadow_from_the_sun_follows_it_with_no_population_and_under_a_floating_origin() {
    let (gpu, sun) = (gpu(), Sun { azimuth: 250.0, elevation: 40.0 });
    let (ball, mut stage) = (Ball::new(&gpu, SHADED).unwrap(), Stage::level(&gpu, "", sun));
    let offset = DVec3::new(3e6, 0.0, -7e5);
    stage.studio.terrain.set_position(offset).unwrap();
    let view = from_above(MIDDLE + offset, 0.15, SIZE);
    let bare = stage.draw(&view);
    for step in [DVec3::new(-5.0, 3.0, 2.0), DVec3::new(3.0, 2.5, -1.0), DVec3::new(3.0, 2.5, 3.0)] {
        let centre = MIDDLE + offset + step;
        let picture = ball.draw(&mut stage, centre, &view);
        assert_shadow(&picture, &bare, &view, centre, centre + sun.direction().as_dvec3() * 1e6);
    }
    assert_eq!(ball.draw(&mut stage, offset - DVec3::X * 5e3, &view).differences(&bare, 1), 0);
    assert_eq!(stage.studio.drawn.shadow_passes, 2, "each cascade is erased");
    ball.draw(&mut stage, offset - DVec3::X * 5e3, &view);
    assert_eq!(stage.studio.drawn.shadow_passes, 0);
}

#[test]
fn it_shades_the_ground_from_a_lamp_and_no_still_map_is_drawn_again() {
    let (gpu, lamp) = (gpu(), MIDDLE + DVec3::Y * 6.0);
    let text = "object = [{ model = 'barn', at = [128, 160] }]
        light = [{ at = [128, 6, 128], intensity = 160, range = 40, shadows = true, by-day = true }]";
    let (ball, mut stage) = (Ball::new(&gpu, SHADED).unwrap(), Stage::level(&gpu, text, NIGHT));
    let view = from_above(MIDDLE, 0.2, SIZE);
    let bare = stage.draw(&view);
    // Each lies over the edge of a face. The lamp outshines the moon, whose shadow is faint.
    for step in [DVec3::new(-3.0, 3.0, 0.5), DVec3::new(3.0, 3.0, -2.5), DVec3::new(0.5, 3.0, 3.0)] {
        assert_shadow(&ball.draw(&mut stage, MIDDLE + step, &view), &bare, &view, MIDDLE + step, lamp);
    }

    stage.studio.set_look(Look { sun: Sun { azimuth: 0.0, elevation: 50.0 }, ..Look::default() });
    let triangles = [1.0, 2.0, 3.0].map(|east| {
        ball.draw(&mut stage, MIDDLE + DVec3::new(east, 1.0, 0.0), &view);
        stage.studio.drawn.object_triangles
    });
    assert_eq!(stage.studio.drawn.shadow_passes, 3, "two of the sun's, and the lamp's");
    stage.draw(&view);
    let in_picture = stage.studio.drawn.object_triangles;
    assert!(triangles[0] > in_picture && triangles[1..] == [in_picture; 2], "{triangles:?} and {in_picture}");
}

#[test]
fn props_and_meshes_fill_a_g_buffer_whose_lighting_has_two_groups() {
    let (gpu, sun) = (gpu(), Sun { azimuth: 270.0, elevation: 45.0 });
    let map = Map::from_fn(UVec2::splat(65), DVec2::splat(4.0), |_| 0.0);
    let world = crate::world(&format!("{BARE}light = [{{ at = [136, 2, 128], intensity = 10, range = 4 }}]"));
    let mut stage = Stage::new(&gpu, &map, &world, sun);
    let (of_prop, of_mesh) = (MIDDLE + DVec3::new(-4.0, 3.0, -3.0), MIDDLE + DVec3::new(-4.0, 3.0, 3.0));
    add_ball_prop(&mut stage, of_prop);
    let (terrain, view) = (&stage.studio.terrain, from_above(MIDDLE, 0.15, SIZE));
    let look = Look { sun, clouds: 0.0, ..Look::default() };
    let mut renderer = renderer(&gpu, terrain, Targets::new(wgpu::TextureFormat::Rgba8Unorm), look);
    let mut lighting = writing([
        "vec4f(surface.albedo, surface.roughness)",
        "vec4f(f32(surface.is_ground), surface.sun, surface.lamplight.x, surface.relative.y)",
    ]);
    let nothing = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &[] });
    lighting.groups = vec![nothing, renderer.ground_layout().clone()];
    renderer.set_lighting(Some(lighting)).unwrap();
    let ball = Ball::new(
        &gpu,
        "struct Both { @location(0) first: vec4u, @location(1) second: vec4u }
        @fragment fn fragment(point: Point) -> Both {
            return Both(vec4u(), bitcast<vec4u>(vec4f(2.0, terrain_light_on(point.relative, point.normal).sun, 0.0, 0.0)));
        }",
    );

    let (mut patches, canvas) = (settled(terrain, &view), Canvas::new(&gpu, &view, EXACT));
    stage.population.update(&[&patches]);
    let seen = stage.population.cull(&mut patches, &mut stage.visible);
    ball.unwrap().with_meshes(of_mesh, &view, |meshes| {
        submit(&gpu, |encoder| {
            let ground = renderer.prepare_ground(encoder, &patches).unwrap();
            let draw = renderer.prepare_with_meshes(encoder, &patches, Some(seen), meshes).unwrap();
            let pass = &mut canvas.begin(encoder);
            pass.set_bind_group(1, &ground, &[]);
            renderer.render(pass, &draw);
            renderer.render_meshes(pass, &draw, meshes).unwrap();
        });
    });
    let targets = [0, 1].map(|target| canvas.read::<Vec4>(&gpu, target));
    let at = |point: DVec3| {
        let pixel = pixel_of(&view, point).as_uvec2();
        targets.each_ref().map(|target| target[(pixel.y * SIZE.x + pixel.x) as usize])
    };
    let [material, found] = at(of_prop + DVec3::Y);
    assert!(material.abs_diff_eq(COLOUR.extend(ROUGHNESS), 0.01), "{material}");
    assert!(found.abs_diff_eq(Vec4::new(0.0, 1.0, 0.0, 4.0 - view.eye.y as f32), 0.05), "{found}");
    assert_eq!(at(of_mesh + DVec3::Y)[1].truncate(), Vec3::new(2.0, 1.0, 0.0));
    for centre in [of_prop, of_mesh] {
        assert_eq!(at(centre + DVec3::new(3.0, -3.0, 0.0))[1].truncate(), Vec3::X, "the shadow of {centre}");
    }
    let lit = at(MIDDLE + DVec3::X * 8.0)[1];
    assert!(lit.x == 1.0 && lit.y == 1.0 && lit.z > 1.0, "{lit}");
}

#[test]
fn grass_and_foliage_go_through_the_games_lighting() {
    let gpu = gpu();
    let text = "grass = [{ layer = 0, colour = [255, 0, 0] }]
        object = [{ model = 'conifer', at = [129, 125], scale = 0.3 }]";
    let mut stage = Stage::level(&gpu, text, Sun::default());
    let (terrain, view) = (&stage.studio.terrain, looking([128.0, 0.8, 128.0], [128.0, 0.0, 126.0]));
    let mut renderer = renderer(&gpu, terrain, Targets::new(wgpu::TextureFormat::Rgba8Unorm), Look::default());
    let mut lighting = writing(["vec4f(surface.albedo, f32(surface.is_ground))", "vec4f()"]);
    lighting.groups =
        vec![gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &[] })];
    renderer.set_lighting(Some(lighting)).unwrap();
    let (mut patches, canvas) = (settled(terrain, &view), Canvas::new(&gpu, &view, EXACT));
    stage.population.update(&[&patches]);
    let seen = stage.population.cull(&mut patches, &mut stage.visible);
    let draw = submit(&gpu, |encoder| renderer.prepare_populated(encoder, &patches, seen).unwrap());
    let texels = canvas.draw(&gpu, |pass| renderer.render(pass, &draw)).read::<Vec4>(&gpu, 0);
    let count = |is_hue: fn(&Vec4) -> bool| texels.iter().filter(|texel| texel.w == 0.0 && is_hue(texel)).count();
    let (blades, needles) = (count(|it| it.x > 2.0 * it.y), count(|it| it.y > 1.2 * it.x));
    assert!(blades > 300 && needles > 100 && texels.iter().any(|texel| texel.w == 1.0), "{blades} and {needles}");
}

#[test]
fn its_motion_vectors_follow_what_it_says_has_moved() {
    let gpu = gpu();
    let (stage, view, centre) = (Stage::level(&gpu, "", NIGHT), from_above(MIDDLE, 0.15, SIZE), MIDDLE + DVec3::Y);
    let ball = Ball::new(&gpu, &SHADED.replace("0.0, vec3f())", "0.0, vec3f(1.0, 0.0, 0.5))")).unwrap();
    let targets =
        Targets { motion: Some(wgpu::TextureFormat::Rg16Float), ..Targets::new(wgpu::TextureFormat::Rgba8Unorm) };
    let (terrain, canvas) = (&stage.studio.terrain, Canvas::new(&gpu, &view, targets));
    let (mut renderer, patches) = (renderer(&gpu, terrain, targets, shaded(Shading::Plain)), settled(terrain, &view));
    ball.with_meshes(centre, &view, |meshes| {
        let draw = submit(&gpu, |encoder| renderer.prepare_with_meshes(encoder, &patches, None, meshes).unwrap());
        canvas.draw(&gpu, |pass| renderer.render_meshes(pass, &draw, meshes).unwrap());
    });
    let [now, before] = [DVec3::Y, DVec3::new(-1.0, 1.0, -0.5)].map(|step| pixel_of(&view, centre + step));
    let found = canvas.read::<[half::f16; 2]>(&gpu, 1)[(now.y as u32 * SIZE.x + now.x as u32) as usize];
    let pixels = DVec2::from(found.map(f64::from)) * SIZE.as_dvec2();
    assert!(pixels.distance(now - before) < 0.1, "{pixels}, not {}", now - before);
}

#[test]
fn mistakes_are_errors_that_name_the_cause() {
    let gpu = gpu();
    let error = Ball::new(&gpu, &SHADED.replace("point.normal", "point.nromal")).err().unwrap();
    assert!(matches!(&error, RenderError::Pipeline(message) if message.contains("nromal")), "{error}");

    let (ball, mut stage) = (Ball::new(&gpu, "").unwrap(), Stage::level(&gpu, "", NIGHT));
    let view = from_above(MIDDLE, 0.2, SIZE);
    let patches = settled(&stage.studio.terrain, &view);
    let drawn =
        ball.with_meshes(DVec3::NAN, &view, |it| stage.studio.offscreen.draw_with_meshes(&patches, None, it, &view));
    assert!(matches!(&drawn, Err(RenderError::Pipeline(message)) if message.contains("fragment")), "{drawn:?}");
}
