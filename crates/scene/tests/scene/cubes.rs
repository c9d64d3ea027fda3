//! Culling by precomputed visibility.

use std::sync::Arc;

use escarp_quadtree::switches::HORIZON;
use escarp_scene::switches::PVS;
use escarp_scene::{CubeSettings, Cubes, Visible};
use escarp_tiles::Area;
use fastrand::Rng;
use glam::UVec2;

use crate::lights::reaches;
use crate::world::{World, ids, is_same, points_on};

#[test]
fn cubes_hide_no_patch_object_or_light_that_a_ray_reaches() {
    let (mut hidden, visible) = ([0; 3], &mut Visible::default());
    for seed in [0, 1, 2, 5, 7, 10, 11, 12, 15, 16] {
        let rng = &mut Rng::with_seed(seed);
        let mut world = World { pixel_error: 1.0, ..World::random(seed, 1500, rng) };
        world.add_lights(30, None, rng);
        let settings = CubeSettings { side: Some(world.span() / 32.0), mesh_error: 0.01, ..CubeSettings::default() };
        world.scene.set_cubes(Some(Arc::new(Cubes::bake(&world.pyramid, &settings).unwrap())));
        for (index, view) in world.views(seed, 17).iter().enumerate() {
            if index == 12 && world.pyramid.is_whole() {
                let middle = world.map.size / 2;
                world
                    .raise(Area { first: middle - 20, last: middle + UVec2::new(20, 5) }, -(world.span() / 8.0) as f32);
            }
            let [(all_patches, all, all_lights), (patches, objects, lights)] =
                [&[HORIZON, PVS][..], &[HORIZON]].map(|off| {
                    let patches = world.cull(view, off, visible).patches().collect::<Vec<_>>();
                    (
                        patches,
                        ids(visible.objects(), &world.scene),
                        visible.lights().iter().map(|it| it.id).collect::<Vec<_>>(),
                    )
                });
            let (witness, case) = (world.witness(view), format!("world {seed}, view {index}"));
            let dark: Vec<_> =
                all_lights.iter().filter(|id| !lights.contains(id)).map(|id| world.scene.light(*id).unwrap()).collect();
            let check = |point, is_kept: bool| {
                let is_complete = is_kept && !dark.iter().any(|light| reaches(light, point));
                assert!(is_complete || !witness.sees(point), "{case}: {point}");
            };
            for id in &all {
                let points = points_on(world.scene.object(*id).unwrap().sphere, rng);
                points.into_iter().for_each(|point| check(point, objects.contains(id)));
            }
            let mut kept = patches.iter().peekable();
            for patch in &all_patches {
                let is_kept = kept.next_if(|it| is_same(it, patch)).is_some();
                witness.point_on(patch, rng).inspect(|&point| check(point, is_kept));
            }
            let now = [all_patches.len() - patches.len(), all.len() - objects.len(), dark.len()];
            hidden = std::array::from_fn(|kind| hidden[kind] + now[kind]);
        }
    }
    assert!(hidden[0] > 500 && hidden[1] > 500 && hidden[2] > 2, "{hidden:?} patches, objects and lights are hidden");
}
