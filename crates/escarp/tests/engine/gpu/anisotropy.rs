//! The anisotropic splat shader, which is every GPU's default.

use escarp::{Gpu, Look, Shading, View, wgpu};
use glam::{DVec2, DVec3, IVec2, UVec2, Vec3};

use super::{Picture, Studio, gpu, shaded, tour};
use crate::map::Map;
use crate::{MOUNTAINS, world};

const SIZE: UVec2 = UVec2::new(128, 96);
/// The truth is drawn this many times as wide and as high, and reduced.
const SUPERSAMPLING: u32 = 6;

/// Mesa's software rasterisers before version 26 hang on it, so Escarp gives them the isotropic shader.
fn is_spared(gpu: &Gpu) -> bool {
    let adapter = gpu.adapter.get_info();
    let version = adapter.driver_info.split_once("Mesa ").map(|(_, version)| version[..2].parse::<u32>().unwrap());
    adapter.device_type == wgpu::DeviceType::Cpu && version.is_some_and(|major| major < 26)
}

/// The mean light of each square of `side` pixels.
fn reduced(picture: &Picture, side: u32) -> Vec<Vec3> {
    let mean = |corner: IVec2| {
        let pixels = crate::map::lattice(UVec2::splat(side)).map(|offset| corner.as_uvec2() * side + offset.as_uvec2());
        pixels.map(|at| picture.light_at(at.x, at.y)).sum::<Vec3>() / (side * side) as f32
    };
    crate::map::lattice(picture.size / side).map(mean).collect()
}

/// The isotropic shader picks its own mips, so no sampler brings it nearer the truth: only the other shader can.
#[test]
fn ground_at_a_grazing_angle_is_nearer_the_truth_with_the_anisotropic_shader() {
    let gpu = gpu();
    let plain = Map::from_fn(UVec2::splat(201), DVec2::ONE, |_| 0.0);
    let terrain = plain.terrain(&world("water-level = 'none'\nlayer = [{ texture = 'rock' }]"));
    let draw = |anisotropy, size| {
        let look = Look { anisotropy: Some(anisotropy), splat_range: Some(500.0), ..shaded(Shading::Splat) };
        let view = View::look_at(DVec3::new(100.0, 1.5, 150.0), DVec3::new(100.0, 0.0, 138.0), 0.12, size).unwrap();
        let mut studio = Studio::new(&gpu, terrain.clone(), size, look);
        let picture = studio.draw(&view);
        assert!(studio.drawn.splat_patches > 0);
        picture
    };
    let [isotropic, anisotropic] = [1, 16].map(|anisotropy| draw(anisotropy, SIZE));
    if is_spared(&gpu) {
        return assert_eq!(anisotropic.differences(&isotropic, 0), 0);
    }
    let truth = reduced(&draw(1, SIZE * SUPERSAMPLING), SUPERSAMPLING);
    let error = |picture| reduced(picture, 1).iter().zip(&truth).map(|(a, b)| a.distance(*b)).sum::<f32>();
    let ratio = error(&anisotropic) / error(&isotropic);
    assert!(ratio < 0.7, "its error is {ratio} times the isotropic shader's");
}

/// Slopes take the other triplanar projections, and layers meet.
#[test]
fn mountains_keep_their_look_with_the_anisotropic_shader() {
    let (gpu, world, size) = (gpu(), escarp::World::default(), UVec2::new(256, 144));
    let mut studio = Studio::new(&gpu, MOUNTAINS.terrain(&world), size, world.look());
    let view = tour(&studio.terrain, size)[1];
    let [isotropic, anisotropic] = [1, 8].map(|anisotropy| {
        studio.set_look(Look { anisotropy: Some(anisotropy), splat_range: Some(5000.0), ..world.look() });
        studio.draw(&view)
    });
    assert_eq!(anisotropic.differences(&isotropic, 0) == 0, is_spared(&gpu));
    anisotropic.assert_looks_like(&isotropic, 0.04, "anisotropic-mountains");
}
