//! Coarse culling, and the stamps that let a renderer keep what it has made of a cluster.

use std::collections::HashMap;

use escarp_quadtree::{PatchList, Selection, select};
use escarp_scene::switches::OBJECT_CULLING;
use escarp_scene::{Light, Object, Shadow, Visible};
use fastrand::Rng;
use glam::DVec3;

use crate::map::between;
use crate::world::{World, ball, ids, looking};

fn for_a_gpu(selection: Selection) -> PatchList {
    let mut patches = PatchList::default();
    select(selection, &mut patches);
    patches
}

#[test]
fn coarse_culling_keeps_all_that_fine_culling_does_and_nothing_past_its_draw_distance() {
    let (mut counts, fine, coarse) = ([0; 3], &mut Visible::default(), &mut Visible::default());
    for seed in 0..8 {
        let rng = &mut Rng::with_seed(seed);
        let mut world = World::random(seed, 6000, rng);
        world.add_lights(10, None, rng);
        for view in world.views(seed, 7) {
            world.replace_anti_portals(&view, rng);
            world.cull(&view, &[OBJECT_CULLING], fine);
            let all = ids(fine.objects(), &world.scene);
            world.scene.cull(&mut for_a_gpu(world.selection(&view, &[])), fine);
            world.scene.cull_coarsely(&mut for_a_gpu(world.selection(&view, &[])), coarse);
            let kept: std::collections::HashSet<_> = coarse.objects().iter(&world.scene).map(|it| it.id).collect();
            assert!(ids(fine.objects(), &world.scene).is_subset(&kept) && kept.is_subset(&all), "world {seed}");
            assert!(fine.lights().iter().all(|seen| coarse.lights().iter().any(|other| other.id == seen.id)));
            assert!(coarse.nearest() <= fine.nearest() && coarse.objects().len() >= kept.len());
            counts = [counts[0] + all.len(), counts[1] + kept.len(), counts[2] + coarse.objects().clusters().len()];
        }
    }
    assert!(counts[0] > counts[1] * 3 / 2 && counts[1] > counts[2] * 20, "{counts:?}");
}

#[test]
fn a_cluster_with_an_unchanged_stamp_has_unchanged_objects() {
    let (rng, visible, mut known) = (&mut Rng::with_seed(3), &mut Visible::default(), HashMap::new());
    let (mut world, mut kept) = (World::random(0, 5000, rng), 0);
    let view = looking([-world.span(), world.span(), 0.0], [0.0; 3]);
    for _ in 0..200 {
        let id = world.objects.swap_remove(rng.usize(..world.objects.len()));
        world.scene.remove_object(id);
        world.objects.push(world.scene.add_object(Object::new(world.random_sphere(rng), 0)).unwrap());
        world.scene.move_object(world.objects[rng.usize(..300)], world.random_sphere(rng)).unwrap();
        world.scene.cull_coarsely(&mut for_a_gpu(world.selection(&view, &[OBJECT_CULLING])), visible);
        for cluster in visible.objects().clusters() {
            let objects: Vec<_> = cluster.cells(&world.scene).flat_map(|cell| cell.objects).copied().collect();
            let before = known.insert((cluster.id, cluster.stamp), objects);
            assert!(before.iter().all(|before| *before == known[&(cluster.id, cluster.stamp)]));
            kept += usize::from(before.is_some());
        }
    }
    assert!(kept > 2 * known.len(), "{kept} are kept and {} are new", known.len());
}

#[test]
fn an_object_that_moves_changes_nothing_about_the_still_ones() {
    let (rng, mut world) = (&mut Rng::with_seed(1), World::plain());
    let mut anywhere = || ball([between(rng, 0.0, 256.0), 1.0, between(rng, 0.0, 256.0)], 1.0);
    let all: Vec<_> = (0..2000).map(|tag| world.scene.add_object(Object::new(anywhere(), tag)).unwrap()).collect();
    assert_eq!(world.scene.stamp(0.0, true), 0);
    world.scene.move_object(all[0], anywhere()).unwrap();
    for _ in 0..20 {
        let [still, moving] = [false, true].map(|is_moving| world.scene.stamp(0.0, is_moving));
        world.scene.move_object(all[0], anywhere()).unwrap();
        assert!(world.scene.stamp(0.0, false) == still && world.scene.stamp(0.0, true) != moving);
    }
}

#[test]
fn shadowed_lights_cost_work_in_proportion_and_then_only_for_what_changes() {
    for count in [40, 400] {
        let (rng, mut world, visible) = (&mut Rng::with_seed(1), World::plain(), &mut Visible::default());
        world.scene.set_steady_shadows(true);
        let places = (0..count).map(|_| DVec3::new(between(rng, 60.0, 200.0), 2.0, between(rng, 60.0, 200.0)));
        for at in places.chain([DVec3::new(30.0, 2.0, 30.0)]).skip(1) {
            world.scene.add_light(Light { shadow: Some(Shadow::default()), ..Light::point(at, 4.0) }).unwrap();
        }
        let cart = world.scene.add_object(Object::new(ball([31.0, 1.0, 30.0], 0.5), 0)).unwrap();
        let mut work = |world: &World, x: f64| {
            world.cull(&looking([x, 400.0, 129.0], [x, 0.0, 128.0]), &[], visible);
            let work = visible.shadow_work();
            assert!(visible.lights().len() == count && work.faces <= 12 * count, "{work:?}");
            [work.selections, work.gatherings]
        };
        assert_eq!([work(&world, 128.0), work(&world, 129.0)], [[count; 2], [0; 2]]);
        world.scene.move_object(cart, ball([31.0, 1.0, 31.0], 0.5)).unwrap();
        assert_eq!([work(&world, 130.0), work(&world, 131.0)], [[0, 1], [0; 2]]);
    }
}

#[test]
fn steady_shadows_hold_the_casters_that_a_fresh_view_finds() {
    let (rng, visible, mut drawn) = (&mut Rng::with_seed(2), &mut Visible::default(), HashMap::new());
    let mut world = World::random(0, 3000, rng);
    world.scene.set_steady_shadows(true);
    world.add_lights(6, Some(Shadow::default()), rng);
    let view = looking([-world.span(), world.span(), 0.0], [0.0; 3]);
    for frame in 0..60 {
        world.scene.move_object(world.objects[rng.usize(..3000)], world.random_sphere(rng)).unwrap();
        world.objects.push(world.scene.add_object(Object::new(world.random_sphere(rng), 0)).unwrap());
        let fresh = &mut Visible::default();
        world.cull(&view, &[], visible);
        world.cull(&view, &[], fresh);
        assert!(fresh.shadows().count() > 0 && fresh.shadows().count() == visible.shadows().count());
        for (kept, fresh) in visible.shadows().zip(fresh.shadows()) {
            let casters = ids(&kept.objects, &world.scene);
            assert!(casters == ids(&fresh.objects, &world.scene), "frame {frame}");
            assert!(drawn.insert(kept.stamp, casters.clone()).is_none_or(|before| before == casters));
        }
    }
}
