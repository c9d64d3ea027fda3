//! Meshes for other programs, against ray casts at the terrain.

use std::collections::HashMap;

use escarp::heightmap::Heightmap;
use escarp::material::Layer;
use escarp::{Brush, Edit, LoadOptions, MeshOptions, Terrain, TerrainMesh, World};
use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};

use crate::Swells;

const CELL: DVec2 = DVec2::new(2.0, 3.0);
const FAR: DVec3 = DVec3::new(3e9, -500.0, -7e9);
const BARE: MeshOptions = MeshOptions { area: None, error: 1.0, base: None, texture_size: 0 };

fn terrain(size: UVec2, world: &World, mut height: impl FnMut(f32, f32) -> f32) -> Terrain {
    let heights = (0..size.element_product()).map(|at| height((at % size.x) as f32, (at / size.x) as f32)).collect();
    Terrain::new(Heightmap { width: size.x, height: size.y, cell: CELL.into(), heights }, world).unwrap()
}

/// Hills of any size with a few spikes, and perhaps holes, far from the origin; and some part of them.
fn random_case(rng: &mut fastrand::Rng) -> (Terrain, MeshOptions) {
    let (size, holes) = (UVec2::new(rng.u32(2..70), rng.u32(2..70)), rng.bool());
    let terrain = terrain(size, &World::default(), |x, z| match rng.u32(..400) {
        0..3 if holes && x.min(z) > 1.0 => f32::NAN,
        3 => 920.0,
        _ => 900.0 + 9.0 * (x / 13.0).sin() * (z / 17.0).cos(),
    });
    terrain.set_position(FAR).unwrap();
    let mut corner = || FAR.xz() + terrain.extent() * DVec2::new(rng.f64(), rng.f64());
    let area = Some([corner(), corner()]).filter(|_| rng.bool());
    (terrain, MeshOptions { area, error: [0.0, 0.05, 0.5, 3.0, 100.0][rng.usize(..5)], ..BARE })
}

fn corners(mesh: &TerrainMesh) -> impl Iterator<Item = [DVec3; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|corner| mesh.positions[corner as usize].as_dvec3()))
}

/// Where a ray that comes straight down meets the mesh, by trying every triangle.
fn cast_down(triangles: &[[DVec3; 3]], at: DVec2) -> Option<f64> {
    triangles.iter().find_map(|&[a, b, c]| {
        let facing = |from: DVec3, to: DVec3| (to.xz() - at).perp_dot(from.xz() - at);
        let weights = DVec3::new(facing(b, c), facing(c, a), facing(a, b));
        (weights.min_element() >= 0.0).then(|| weights.dot(DVec3::new(a.y, b.y, c.y)) / weights.element_sum())
    })
}

/// The edges that no triangle runs back along.
fn open_edges(mesh: &TerrainMesh) -> Vec<[DVec3; 2]> {
    let mut balance = HashMap::new();
    for [from, to] in corners(mesh).flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]) {
        let key = |edge: [DVec3; 2]| edge.map(|end| end.to_array().map(f64::to_bits));
        *balance.entry(key([from, to])).or_insert(0) += 1;
        *balance.entry(key([to, from])).or_insert(0) -= 1;
    }
    let open = balance.into_iter().filter(|&(_, count)| count > 0);
    open.map(|(edge, _)| edge.map(|end| end.map(f64::from_bits).into())).collect()
}

#[test]
fn rays_meet_a_mesh_within_its_error_of_the_ground_and_pass_through_the_same_holes() {
    let (mut rng, mut nearest_miss) = (fastrand::Rng::with_seed(1), 0.0_f64);
    for case in 0..40 {
        let (terrain, options) = random_case(&mut rng);
        let (mesh, queries) = (terrain.wait_for_mesh(&options).unwrap(), terrain.queries());
        let (triangles, [a, b]) =
            (Vec::from_iter(corners(&mesh)), options.area.unwrap_or([FAR.xz(), FAR.xz() + terrain.extent()]));
        for ray in 0..400 {
            let anywhere = a + (b - a) * DVec2::new(rng.f64(), rng.f64());
            // The error is greatest at a sample.
            let by_sample = FAR.xz() + ((anywhere - FAR.xz()) / CELL).round() * CELL + DVec2::new(1e-4, 2e-4);
            let at = if ray % 4 == 0 { anywhere } else { by_sample.clamp(a.min(b) + 1e-4, a.max(b) - 1e-4) };
            let truth = queries.cast_ray(DVec3::new(at.x, 1e3, at.y), DVec3::NEG_Y, 1e4).unwrap();
            let found = cast_down(&triangles, at - mesh.origin.xz());
            assert_eq!(truth.is_some(), found.is_some(), "case {case} at {at}");
            let miss = truth.zip(found).map_or(0.0, |(truth, found)| (found + mesh.origin.y - truth.point.y).abs());
            assert!(miss <= f64::from(options.error) + 1e-3, "case {case} is {miss} m off at {at}");
            nearest_miss = nearest_miss.max(miss / f64::from(options.error.max(0.05)));
        }
    }
    assert!(nearest_miss > 0.9, "the meshes are finer than they need be");
}

#[test]
fn a_mesh_is_open_only_at_its_rim_and_a_solid_nowhere() {
    let mut rng = fastrand::Rng::with_seed(2);
    for case in 0..40 {
        let (terrain, options) = random_case(&mut rng);
        let mesh = terrain.wait_for_mesh(&options).unwrap();
        let far_corner = mesh.positions.iter().fold(Vec3::ZERO, |far, &it| far.max(it)).xz().as_dvec2();
        for [from, to] in open_edges(&mesh) {
            let beyond = from.midpoint(to).xz() + (to - from).xz().normalize().perp() * 0.1;
            let (is_within, at) = (beyond.clamp(DVec2::ZERO, far_corner) == beyond, mesh.origin.xz() + beyond);
            assert!(!is_within || terrain.queries().height_at(at.x, at.y).is_err(), "case {case}: a crack at {beyond}");
        }
        assert!(mesh.normals.iter().all(|normal| normal.is_normalized() && normal.y > 0.0));

        let solid = terrain.wait_for_mesh(&MeshOptions { base: Some(5.0), ..options }).unwrap();
        assert_eq!(open_edges(&solid), Vec::<[DVec3; 2]>::new(), "case {case}");
        let mut is_used = vec![false; solid.positions.len()];
        solid.triangles.as_flattened().iter().for_each(|&corner| is_used[corner as usize] = true);
        assert!(!is_used.contains(&false), "case {case}");

        let floor = corners(&mesh).flatten().map(|it| it.y).fold(f64::INFINITY, f64::min) - 5.0;
        let prism = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).y / 2.0 * ((a + b + c).y / 3.0 - floor);
        let enclosed: f64 = corners(&solid).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        assert!((enclosed / corners(&mesh).map(prism).sum::<f64>() - 1.0).abs() < 1e-4, "case {case}");
    }
}

#[test]
fn a_plane_is_two_triangles() {
    let mesh = terrain(UVec2::splat(257), &World::default(), |x, z| x - 3.0 * z).wait_for_mesh(&BARE).unwrap();
    assert_eq!(mesh.triangles.len(), 2);
    assert!(mesh.normals.iter().all(|normal| normal.abs_diff_eq(Vec3::new(-0.5, 1.0, 1.0) / 1.5, 1e-6)));
}

#[test]
fn neighbouring_areas_of_a_streamed_terrain_meet_exactly() {
    let terrain = Swells::default().terrain(32);
    let seam = |west: f64, error: f32| {
        let area = Some([DVec2::new(west, 40_900.0), DVec2::new(west + 101.0, 41_003.0)]);
        let mesh = terrain.wait_for_mesh(&MeshOptions { area, error, ..BARE }).unwrap();
        let points = mesh.positions.iter().map(|it| mesh.origin + it.as_dvec3());
        assert!(points.clone().all(|it| (it.y - Swells::height(it.xz())).abs() < 1e-5));
        points.filter(|it| it.x == 51_231.0).collect::<Vec<_>>()
    };
    let west = seam(51_130.0, 0.1);
    assert!(!west.is_empty() && west == seam(51_231.0, 2.0));
}

#[test]
fn paint_is_baked_where_it_lies() {
    let layer = |colour| Layer { colour: Some(colour), ..Layer::default() };
    let world = World { layers: vec![layer([0, 0, 200]), layer([200, 90, 30])], ..World::default() };
    let (terrain, spot) = (terrain(UVec2::new(600, 150), &world, |x, z| (x * z).sin()), DVec2::new(1010.0, 250.0));
    terrain.edit(&Edit::Paint(Brush::circle(spot, 60.0), 0)).unwrap();
    for texture_size in [4096, 70] {
        let area = Some([DVec2::new(703.0, 101.0), DVec2::new(1150.0, 400.0)]);
        let mesh = terrain.wait_for_mesh(&MeshOptions { area, texture_size, ..BARE }).unwrap();
        assert!(mesh.colours_size.max_element() <= texture_size);
        for (position, uv) in mesh.positions.iter().zip(&mesh.uvs) {
            let pixel = (*uv * mesh.colours_size.as_vec2()).as_uvec2().min(mesh.colours_size - 1);
            let found = mesh.colours[(pixel.y * mesh.colours_size.x + pixel.x) as usize];
            let past_rim = (mesh.origin.xz() + position.xz().as_dvec2()).distance(spot) - 60.0;
            let wanted: [u8; 3] = if past_rim < 0.0 { [0, 0, 200] } else { [200, 90, 30] };
            let is_right = found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= 2);
            assert!(is_right || past_rim.abs() < 22.0, "{found:?} at {position}");
        }
    }
}

#[test]
fn senseless_meshes_are_refused() {
    let vast = Terrain::from_source(Swells::default(), &World::default(), &LoadOptions::default()).unwrap();
    let holed = terrain(UVec2::splat(9), &World::default(), |x, _| if x > 2.0 { f32::NAN } else { 0.0 });
    let within = |a: [f64; 2], b: [f64; 2]| MeshOptions { area: Some([a.into(), b.into()]), ..BARE };
    for (terrain, options, cause) in [
        (&vast, BARE, "past a mesh's limit"),
        (&holed, within([8.0, 0.0], [16.0, 9.0]), "all holes"),
        (&holed, within([-9.0, 0.0], [0.0, 9.0]), "none of the map"),
        (&holed, within([f64::NAN, 0.0], [4.0, 9.0]), "NaN"),
        (&holed, MeshOptions { error: f32::NAN, ..BARE }, "error"),
        (&holed, MeshOptions { base: Some(0.0), ..BARE }, "base"),
        (&holed, MeshOptions { texture_size: u32::MAX, ..BARE }, "texture"),
    ] {
        let message = terrain.wait_for_mesh(&options).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
