//! The wind's motion vectors, against the pictures themselves.

use escarp::models::Material;
use escarp::{BuiltIn, Look, PatchList, Prop, Targets, View, Visible, wgpu};
use glam::{DVec2, DVec3, Mat3, UVec2, Vec3};
use half::f16;
use wgpu::TextureFormat::{Rg16Float, Rgba8Unorm};

use super::{board, model};
use crate::gpu::game::{Canvas, renderer, submit};
use crate::gpu::{Picture, gpu, pixel_centres};
use crate::map::Map;

const SIZE: UVec2 = UVec2::new(160, 120);

/// The pixels that differ between two frames as they are, and once the motion vectors have led back to the first.
/// Green posts with this `translucency` stand among what the `text` has, if one is given.
fn differences(text: &str, translucency: Option<f32>, wind: f32, distance: f64) -> [usize; 2] {
    let (gpu, world) = (gpu(), crate::world(&format!("layer = [{{ colour = [0, 0, 200] }}]\n{text}")));
    let terrain = Map::from_fn(UVec2::splat(17), DVec2::splat(4.0), |_| 5.0).terrain(&world);
    let mut population = world.populate(&terrain, None).unwrap();
    population.shadow_distance = 0.0;
    if let Some(translucency) = translucency {
        let post =
            population.add_model(model([board(Material { colour: Vec3::Y, translucency, ..Material::default() })]));
        for step in -2..=2 {
            let prop = Prop::standing(post, DVec2::new(32.0 + 0.5 * f64::from(step), 32.0));
            population.add_prop(Prop { basis: Mat3::from_diagonal(Vec3::new(0.1, 1.3, 1.0)), ..prop }).unwrap();
        }
    }
    let targets = Targets { motion: Some(Rg16Float), ..Targets::new(Rgba8Unorm) };
    let mut renderer = renderer(&gpu, &terrain, targets, Look { wind, clouds: 0.0, ..Look::default() });
    let target = DVec3::new(32.0, 5.0 + 0.2 * distance, 32.0);
    let view = View::look_at(target + DVec3::new(0.0, 0.5, 1.0) * distance, target, 0.3, SIZE).unwrap();
    let (mut patches, mut visible, canvas) =
        (PatchList::default(), Visible::default(), Canvas::new(&gpu, &view, targets));
    // The clock wraps between the two.
    let [before, after] = [2047.9, 2048.15].map(|seconds| {
        renderer.set_time(seconds);
        terrain.select_settled(&view, &mut patches);
        population.update(&[&patches]);
        let seen = population.cull(&mut patches, &mut visible);
        let draw = submit(&gpu, |encoder| renderer.prepare_populated(encoder, &patches, seen).unwrap());
        Picture { size: SIZE, pixels: canvas.draw(&gpu, |pass| renderer.render(pass, &draw)).read(&gpu, 0) }
    });

    let is_ground = |picture: &Picture, at: DVec2| {
        let [_, green, blue, _] = picture.at(at.x as u32, at.y as u32);
        blue > green
    };
    let (mut shown, mut counts) = (0, [0; 2]);
    for (at, motion) in pixel_centres(SIZE).zip(canvas.read::<[u16; 2]>(&gpu, 1)) {
        let was_at = at - DVec2::from(motion.map(|bits| f16::from_bits(bits).to_f64())) * SIZE.as_dvec2();
        if !is_ground(&after, at) && was_at.min_element() >= 0.0 && was_at.cmplt(SIZE.as_dvec2()).all() {
            shown += 1;
            counts[0] += usize::from(is_ground(&before, at));
            counts[1] += usize::from(is_ground(&before, was_at));
        }
    }
    println!("{text}: {counts:?} of {shown}");
    assert!(shown > 300, "{text}");
    counts
}

#[test]
fn motion_vectors_lead_back_to_where_grass_and_plants_were() {
    let grass = "grass = [{ layer = 0, density = 0.15, colour = [0, 255, 0], length = 0.8 }]";
    for (text, translucency, distance) in [(grass, None, 2.0), ("", Some(0.4), 7.0)] {
        let [moved, unexplained] = differences(text, translucency, 15.0, distance);
        assert!(moved > 100 && unexplained < moved / 3, "{text}");
    }
}

#[test]
fn what_is_no_plant_stands_still_and_so_does_all_in_still_air() {
    assert_eq!(differences("", Some(0.0), 30.0, 7.0), [0; 2]);
    assert_eq!(differences("grass = [{ layer = 0, colour = [0, 255, 0] }]", Some(0.4), 0.0, 7.0), [0; 2]);
}

#[test]
fn leaves_make_a_plant() {
    let is_plant = |name| BuiltIn::named(name).unwrap().model().is_plant();
    assert_eq!(["conifer", "broadleaf", "bush", "grass"].map(is_plant), [true; 4]);
    assert_eq!(["house", "rock", "fence", "lamp-post"].map(is_plant), [false; 4]);

    // As a glTF file would have them: leaves, a wire fence, a wooden one, and a green wall.
    for (pixel, cutoff, expected) in [
        ([70, 110, 40, 255], Some(0.5), true),
        ([120, 122, 120, 255], Some(0.5), false),
        ([130, 100, 60, 255], Some(0.5), false),
        ([70, 110, 40, 255], None, false),
    ] {
        let map = image::RgbaImage::from_fn(8, 8, |x, _| image::Rgba(if x < 3 { pixel } else { [255, 0, 255, 0] }));
        let material = Material { colour_map: Some(map.into()), cutoff, ..Material::default() };
        assert_eq!(model([board(material)]).is_plant(), expected, "{pixel:?}");
    }
}
