//! How models look, and where they stand.

use std::sync::Arc;

use escarp::models::{Level, Material, Picture};
use escarp::{DebugView, DepthTarget, Look, Prop, Renderer, Settings, Sun, Targets, View, wgpu};
use glam::{DVec2, DVec3, Mat3, Mat4, UVec2, Vec3, Vec3Swizzles};

use super::{BARE, SIZE, Stage, board, looking, model, seen_at};
use crate::gpu::{gpu, pixel_centres, ray};
use crate::map::Map;

/// Its west half and its east.
fn halves(west: [u8; 4], east: [u8; 4]) -> Option<Arc<Picture>> {
    Some(Picture::from_fn(16, 16, |x, _| if x < 8 { west } else { east }.into()).into())
}

fn glowing(emissive: Vec3) -> Material {
    Material { colour: Vec3::ZERO, emissive, ..Material::default() }
}

fn place(stage: &mut Stage, levels: impl Into<Vec<Level>>, change: impl Fn(Prop) -> Prop) {
    let model = stage.population.add_model(model(levels));
    stage.population.add_prop(change(Prop::standing(model, DVec2::splat(128.0)))).unwrap();
}

#[test]
fn colour_normal_and_emissive_maps_and_the_mask_show_even_when_mirrored() {
    let (gpu, view) = (gpu(), looking([128.0, 1.0, 131.0], [128.0, 1.0, 128.0]));
    let flipped = View { projection: Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0)) * view.projection, ..view };
    let [up, down, right, left] = [[128, 218], [128, 38], [218, 128], [38, 128]].map(|[x, y]| [x, y, 218, 255]);
    let plain = Material { colour: Vec3::splat(0.2), ..Material::default() };
    /// Of the two halves' colours, and the scale along X.
    type Holds = fn(Vec3, Vec3, f32) -> bool;
    let cases: [(Material, Holds); 5] = [
        (Material { colour_map: halves([255, 0, 0, 255], [0, 0, 255, 255]), ..plain.clone() }, |a, b, _| {
            a.x > 4.0 * a.z && b.z > 4.0 * b.x
        }),
        (Material { emissive_map: halves([255; 4], [0; 4]), ..glowing(Vec3::Y) }, |a, b, _| a.y > 0.3 && b.y < 0.01),
        (Material { colour_map: halves([255; 4], [0; 4]), cutoff: Some(0.5), ..glowing(Vec3::X) }, |a, b, _| {
            a.z < 0.01 && b.z > 0.1
        }),
        (Material { normal_map: halves(up, down), ..plain.clone() }, |a, b, _| a.x > 2.0 * b.x),
        (Material { normal_map: halves(right, left), ..plain }, |a, b, east| (a.x - b.x) * east > 0.1),
    ];
    for (index, (material, holds)) in cases.into_iter().enumerate() {
        for east in [1.0, -1.0] {
            let mut stage = Stage::level(&gpu, "", Sun { azimuth: 130.0, elevation: 45.0 });
            let basis = Mat3::from_diagonal(Vec3::new(east, 1.0, 1.0));
            place(&mut stage, [board(material.clone())], |prop| Prop { basis, ..prop });
            for (view, way) in [(view, 1.0), (flipped, -1.0)] {
                let picture = stage.draw(&view);
                let [a, b] = [-22.0, 22.0].map(|x| picture.light_at((80.0 + x * east * way) as u32, 40));
                assert!(holds(a, b, east), "case {index}, scale {east}, view {way}: {a} and {b}");
            }
        }
    }
}

#[test]
fn levels_and_the_draw_distance_change_the_picture_gradually() {
    let gpu = gpu();
    let mut stage = Stage::level(&gpu, "", Sun::OFF);
    let levels = [Level { least_pixels: 25.0, ..board(glowing(Vec3::X)) }, board(glowing(Vec3::Y))];
    place(&mut stage, levels, |prop| Prop { draw_distance: 8.0, ..prop });
    // What the tone curve makes of a light of 1.
    const FULL: f64 = 0.766;
    let areas = |step: u32| {
        let distance = 3.5 + 0.1 * f64::from(step);
        let picture = stage.draw(&looking([128.0, 1.0, 128.0 + distance], [128.0, 1.0, 128.0]));
        let pixel = (distance / crate::gpu::focal_length(&looking([0.0; 3], [1.0; 3]))).powi(2);
        let light = |at: DVec2| picture.light_at(at.x as u32, at.y as u32).powf(1.0 / 2.2).as_dvec3();
        // A star is as blue as it is red or green.
        let is_board = |light: &DVec3| light.x + light.y > 0.4 && light.z < 0.6 * light.x.max(light.y);
        pixel_centres(SIZE).map(light).filter(is_board).map(|light| light.xy()).sum::<DVec2>() * pixel / FULL
    };
    let areas: Vec<_> = (0..62).map(areas).collect();
    assert!(areas[0].x > 3.5 && areas[28].y > 3.5 && areas[28].x < 0.3 && areas[61] == DVec2::ZERO, "{areas:.2?}");
    assert!(areas.iter().filter(|area| area.min_element() > 0.2).count() >= 4, "the level pops: {areas:.2?}");
    assert!(areas.windows(2).all(|pair| (pair[0] - pair[1]).element_sum().abs() < 0.9), "{areas:.2?}");
    assert!(areas[..28].iter().all(|area| area.element_sum() > 3.3), "pixels are missing: {areas:.2?}");
}

#[test]
fn a_prop_stands_on_the_ground_as_it_is_drawn() {
    // One sample's bump, which a lax pixel error leaves out.
    let at = DVec2::splat(130.0);
    let map = Map::from_fn(UVec2::splat(129), DVec2::splat(2.0), |sample| if sample == at { 0.6 } else { 0.0 });
    let (gpu, eye) = (gpu(), DVec3::new(130.0, 1.0, 230.0));
    let view = View::look_at(eye, eye - DVec3::Z, 0.1, SIZE).unwrap();
    let mut stage = Stage::new(&gpu, &map, &crate::world(BARE), Sun::OFF);
    let position = DVec3::new(at.x, 0.0, at.y);
    place(&mut stage, [board(glowing(Vec3::ONE))], |prop| Prop { position, basis: Mat3::IDENTITY * 2.0, ..prop });
    for (pixel_error, ground) in [(0.5, 0.6), (80.0, 0.0)] {
        stage.draw_with(&view, Settings { pixel_error, ..Settings::default() });
        let on_board = pixel_centres(SIZE).zip(stage.studio.depths()).filter(|(_, depth)| (depth - 100.0).abs() < 0.01);
        let top = on_board.map(|(pixel, _)| eye.y + ray(&view, pixel).y * 100.0).fold(0.0, f64::max);
        assert!((top - 4.0 - ground).abs() < 0.12, "its top is at {top} m with {pixel_error} px of error");
    }
}

#[test]
fn a_population_moves_with_its_terrain() {
    let text = "object = [{ model = 'house', at = [128, 120] }]\nlight = [{ at = [131, 3, 130], shadows = true }]";
    let (gpu, view, far) = (gpu(), looking([135.0, 4.0, 145.0], [128.0, 2.0, 120.0]), DVec3::new(5e5, -700.0, 3e5));
    let mut stage = Stage::level(&gpu, text, Sun::at_hour(18.0));
    let here = stage.draw(&view);
    stage.studio.terrain.set_position(far).unwrap();
    assert_eq!(here.differences(&stage.draw(&View { eye: view.eye + far, ..view }), 1), 0);
}

#[test]
fn each_debug_view_draws_its_lines() {
    let text = "object = [{ model = 'house', at = [128, 120] }]\nlight = [{ at = [131, 3, 130], range = 6 }]
        anti-portal = [{ points = [[126, 0, 118], [130, 3, 122]] }]\nvisibility = { cubes = true, side = 16 }";
    let (gpu, view) = (gpu(), looking([135.0, 9.0, 155.0], [128.0, 2.0, 120.0]));
    let mut stage = Stage::level(&gpu, text, Sun::OFF);
    let look = Look { sun: Sun::OFF, haze: 0.0, clouds: 0.0, exposure: Some(0.0), edge_mist: false, ..Look::default() };
    let usual = stage.draw(&view);
    assert!(seen_at(&usual, &view, DVec3::new(131.0, 0.0, 130.0)).x > 0.1);
    for debug_view in [DebugView::Spheres, DebugView::LightBoxes, DebugView::Cubes, DebugView::AntiPortals] {
        stage.studio.set_look(Look { debug_view: Some(debug_view), ..look });
        let changed = usual.differences(&stage.draw(&view), 30);
        assert!((40..9000).contains(&changed), "{debug_view:?} changed {changed} pixels");
    }
}

#[test]
fn props_draw_in_a_games_own_pass_over_its_own_prepass() {
    use wgpu::TextureFormat::{Depth32Float, Rgba8Unorm};
    let (gpu, reversed) = (gpu(), looking([128.0, 1.0, 131.0], [128.0, 1.0, 128.0]));
    let view =
        View { projection: glam::camera::rh::proj::directx::perspective(1.0, 160.0 / 96.0, 0.1, 500.0), ..reversed };
    let mut stage = Stage::level(&gpu, "light = [{ at = [128, 3, 126], shadows = true }]", Sun::default());
    let masked = Material { colour_map: halves([255; 4], [0; 4]), cutoff: Some(0.5), ..glowing(Vec3::X) };
    place(&mut stage, [board(masked)], |prop| prop);
    let Stage { studio, population, visible } = &mut stage;
    let mut renderer =
        Renderer::new(&gpu.device, &gpu.queue, &studio.terrain, Targets::new(Rgba8Unorm), Look::default()).unwrap();
    studio.terrain.select(&view, &mut studio.patches);
    population.update(&[&studio.patches]);
    let (seen, mut encoder) =
        (population.cull(&mut studio.patches, visible), gpu.device.create_command_encoder(&Default::default()));
    let draw = renderer.prepare_populated(&mut encoder, &studio.patches, seen).unwrap();

    let colour = gpu.readable_target(SIZE, Rgba8Unorm);
    let depth = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: colour.texture().size(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: Depth32Float,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    let depth = depth.create_view(&Default::default());
    let colours = [Some(wgpu::RenderPassColorAttachment {
        view: &colour,
        ops: Default::default(),
        depth_slice: None,
        resolve_target: None,
    })];
    for (load, color_attachments) in [(wgpu::LoadOp::Clear(1.0), &[][..]), (wgpu::LoadOp::Load, &colours)] {
        let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
        let depth_stencil_attachment =
            Some(wgpu::RenderPassDepthStencilAttachment { view: &depth, depth_ops, stencil_ops: None });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments,
            depth_stencil_attachment,
            ..Default::default()
        });
        match color_attachments {
            [] => renderer.render_depth(&mut pass, &draw, DepthTarget::new(Depth32Float)).unwrap(),
            _ => renderer.render(&mut pass, &draw),
        }
    }
    gpu.queue.submit([encoder.finish()]);
    let pixels: Vec<[u8; 4]> = gpu.read(colour.texture()).unwrap();
    let [board, ground] = [58, 102].map(|x| pixels[62 * SIZE.x as usize + x]);
    assert!(board[0] > 150 && board[1] < 60 && ground[1] > 60, "{board:?} and {ground:?}");
}
