//! Spheres, the tree that holds them, and what a view finds in it.

use std::collections::{HashMap, HashSet};

use escarp_quadtree::switches::{FRUSTUM, HORIZON, TRI_STATE};
use escarp_quadtree::{Selection, View};
use escarp_scene::switches::{ANTI_PORTALS, OBJECT_CULLING};
use escarp_scene::{Box3, Object, ObjectId, ObjectList, Scene, Shadow, Sphere, Visible};
use escarp_tiles::{Layout, MAX_SIDE};
use fastrand::Rng;
use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::map::{Map, between};
use crate::world::{World, ball, direction, ids, looking, points_on, ray_start, selected};

#[test]
fn a_sphere_holds_its_model_through_any_transform_and_is_nearly_the_smallest() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..200 {
        // The smallest sphere is known, and the points crowd to one side of it.
        let (centre, across) = (direction(rng) * 9.0, direction(rng));
        let crowd = (0..40).map(|_| direction(rng).abs()).chain([across, -across]);
        let points: Vec<_> = crowd.map(|point| (centre + point).as_vec3()).collect();
        let sphere = Sphere::around(points.iter().copied()).unwrap();
        assert!(sphere.radius < 1.06, "{sphere:?}");

        let (scale, turn) = (direction(rng) * 5.0, DQuat::from_scaled_axis(direction(rng) * 2.0));
        let plain = DAffine3::from_scale_rotation_translation(scale, turn, direction(rng) * 1e4);
        assert!((sphere.transformed(plain).radius / sphere.radius - scale.abs().max_element()).abs() < 1e-9);
        let sheared = DAffine3::from_mat3(DMat3::from_cols(direction(rng), direction(rng), direction(rng)));
        for (transform, moved) in [plain, sheared].map(|transform| (transform, sphere.transformed(transform))) {
            let distance = |point: &glam::Vec3| transform.transform_point3(point.as_dvec3()).distance(moved.centre);
            assert!(points.iter().all(|point| distance(point) <= moved.radius + 1e-9));
        }
    }
}

#[test]
fn regions_agree_with_brute_force_as_objects_come_move_and_go() {
    for (seed, (side, cell)) in (0..).zip([(2, 1e-4), (300, 1.0), (4097, 30.0), (MAX_SIDE, 1e3)]) {
        let (rng, layout) = (&mut Rng::with_seed(seed), Layout::new(UVec2::splat(side), DVec2::new(cell, cell * 1.7)));
        let mut scene = Scene::new(&layout.unwrap(), direction(rng) * cell).unwrap();
        let (mut all, mut known, mut list) = (Vec::new(), HashMap::<ObjectId, Object>::new(), ObjectList::default());
        let (mut found, scales) = (0, [0.0, cell, 100.0 * cell, 100.0 * cell, 100.0 * cell, 1e11]);
        let length = |rng: &mut Rng| scales[rng.usize(..scales.len())] * rng.f64();
        for step in 0..24_000 {
            let sphere = Sphere { centre: direction(rng) * length(rng), radius: length(rng) * rng.f64().powi(20) };
            // It fills, churns, empties and fills again.
            let (adds, removes) = [(8, 0), (1, 1), (0, 9), (5, 1)][step / 6000];
            match rng.u8(..10) {
                roll if roll < adds || all.is_empty() => {
                    let draw_distance = [0.0, 50.0, f32::INFINITY][step % 3];
                    let object = Object { sphere, tag: step as u32, draw_distance };
                    all.push(scene.add_object(object).unwrap());
                    known.insert(all[all.len() - 1], object);
                }
                roll if roll < adds + removes => {
                    let id = all.swap_remove(rng.usize(..all.len()));
                    assert_eq!((scene.remove_object(id), scene.object(id)), (known.remove(&id), None));
                }
                _ => {
                    let id = all[rng.usize(..all.len())];
                    let old = &mut known.get_mut(&id).unwrap().sphere;
                    *old =
                        if rng.bool() { sphere } else { Sphere { centre: old.centre + direction(rng) * cell, ..*old } };
                    scene.move_object(id, *old).unwrap();
                }
            }
            if step % 100 == 0 {
                let (point, wide) = (sphere.centre, length(rng));
                let Box3 { min, max } = scene.region(point, wide).unwrap();
                let (min, max, size) = (min.xz(), max.xz(), (max - min).xz());
                assert!(point.xz().clamp(min, max).distance(point.xz()) <= 1e-15 * point.length());
                assert!(size.x >= wide * 0.999 && size.x <= (2.0 * wide).max(cell) * 1.001 + 1e-15 * point.length());
                let touches =
                    |it: &Sphere| it.centre.xz().clamp(min - size, max + size).distance(it.centre.xz()) <= it.radius;
                let expected: HashSet<_> =
                    known.iter().filter(|(_, it)| touches(&it.sphere)).map(|(id, _)| *id).collect();
                scene.objects_around(point, wide, &mut list);
                assert!(ids(&list, &scene) == expected, "case {seed}, step {step}");
                assert!(list.iter(&scene).all(|placed| placed.object == known[&placed.id]));
                assert_eq!(scene.object_count(), known.len());
                found += expected.len();
            }
        }
        assert!(found > 10_000);
    }
}

#[test]
fn no_object_that_a_ray_reaches_is_culled() {
    let (mut seen, mut hidden, visible) = (0, 0, &mut Visible::default());
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let mut world = World::random(seed, 3000, rng);
        for (index, view) in world.views(seed, 9).iter().enumerate() {
            for _ in 0..300 {
                world.scene.move_object(world.objects[rng.usize(..3000)], world.random_sphere(rng)).unwrap();
            }
            let mut kept_without = |off: &[_]| {
                world.cull(view, off, visible);
                ids(visible.objects(), &world.scene)
            };
            let (kept, witness) = (kept_without(&[]), world.witness(view));
            let (in_frustum, all) = (kept_without(&[HORIZON]), kept_without(&[OBJECT_CULLING]));
            assert!(kept == kept_without(&[TRI_STATE]) && all == kept_without(&[FRUSTUM, HORIZON, ANTI_PORTALS]));
            for id in &world.objects {
                let object = world.scene.object(*id).unwrap();
                assert_eq!(all.contains(id), witness.is_near_enough(object));
                if all.contains(id) && !kept.contains(id) {
                    let is_seen = points_on(object.sphere, rng).into_iter().any(|point| witness.sees(point));
                    assert!(!is_seen, "world {seed}, view {index}: {object:?} is culled");
                }
            }
            assert!(kept.is_subset(&in_frustum) && in_frustum.is_subset(&all));
            (seen, hidden) = (seen + kept.len(), hidden + in_frustum.len() - kept.len());
        }
    }
    assert!(seen > 20_000 && seen < 180_000 && hidden > 5000, "{seen} are kept, and the horizon hides {hidden}");
}

#[test]
fn a_ridge_hides_what_is_behind_it_but_not_what_overhangs_it_or_shows_through_a_hole() {
    let ridge = |at: DVec2| if (60.0..80.0).contains(&at.x) { 20.0 } else { 0.0 };
    let tunnel =
        |at: DVec2| if (56.0..84.0).contains(&at.x) && (at.y - 126.0).abs() < 4.0 { f64::NAN } else { ridge(at) };
    let behind = [ball([200.0, 1.0, 126.0], 1.0), ball([200.0, 90.0, 126.0], 1.0), ball([120.0, -60.0, 126.0], 95.0)];
    for (has_hole, expected) in [(false, 0), (true, 1)] {
        let map = Map::from_fn(UVec2::splat(257), DVec2::ONE, |at| if has_hole { tunnel(at) } else { ridge(at) });
        for (sphere, expected) in behind.into_iter().zip([expected, 1, 1]) {
            let (mut world, visible) = (World::bare(map.clone(), DVec3::ZERO), &mut Visible::default());
            world.scene.add_object(Object::new(sphere, 0)).unwrap();
            world.cull(&looking([10.0, 2.0, 126.0], [200.0, 30.0, 126.0]), &[], visible);
            assert_eq!(visible.objects().len(), expected, "{sphere:?}");
        }
    }
}

#[test]
fn casters_are_all_that_is_drawn_in_a_lights_view() {
    let visible = &mut Visible::default();
    for seed in 0..10 {
        let rng = &mut Rng::with_seed(seed);
        let mut world = World::random(seed, 1000, rng);
        let views = world.views(seed, 9);
        let objects: Vec<_> = world.objects.iter().map(|id| (*id, *world.scene.object(*id).unwrap())).collect();
        for view in &views[1..] {
            world.replace_anti_portals(view, rng);
            let player = world.selection(&views[0], &[]);
            let eye = player.origin + world.offset;
            world.scene.cull(&mut selected(Selection { view: *view, ..player }), visible);
            let casters = ids(visible.objects(), &world.scene);
            for (id, Object { sphere, draw_distance, .. }) in &objects {
                let is_drawn = sphere.centre.distance(eye) - sphere.radius <= f64::from(*draw_distance);
                let is_in_view =
                    points_on(*sphere, rng).iter().any(|point| ray_start(view, point - world.offset).is_some());
                assert!(if casters.contains(id) { is_drawn } else { !(is_drawn && is_in_view) }, "world {seed}");
            }
        }
    }
}

#[test]
fn objects_come_roughly_front_to_back() {
    let (mut world, rng, visible) = (World::plain(), &mut Rng::with_seed(1), &mut Visible::default());
    for tag in 0..20_000 {
        let sphere = ball([between(rng, 0.0, 256.0), 1.0, between(rng, 100.0, 104.0)], 0.1);
        world.scene.add_object(Object::new(sphere, tag)).unwrap();
    }
    for (from, to) in [(-20.0, 256.0), (276.0, 0.0)] {
        world.cull(&looking([from, 9.0, 102.0], [to, 0.0, 102.0]), &[], visible);
        let depths: Vec<_> =
            visible.objects().iter(&world.scene).map(|it| (it.object.sphere.centre.x - from).abs()).collect();
        assert!(depths.len() > 15_000 && depths.windows(2).all(|pair| pair[1] > pair[0] - 8.0));
    }
}

#[test]
fn culling_allocates_nothing_once_it_has_room() {
    let (rng, visible) = (&mut Rng::with_seed(0), &mut Visible::default());
    let mut world = World::random(0, 3000, rng);
    let views: Vec<View> = world.views(0, 8);
    world.add_lights(12, Some(Shadow::default()), rng);
    world.replace_anti_portals(&views[0], rng);
    // Lamps' casters are refined again as the eye moves, so each view is culled until it has settled.
    let mut cull = |view: &View| {
        let mut list = selected(world.selection(view, &[]));
        allocation_counter::measure(|| world.scene.cull(&mut list, visible)).count_total
    };
    let counts = views.iter().map(|view| [(); 3].map(|()| cull(view)));
    let allocations = counts.fold([0; 3], |sums, counts| [0, 1, 2].map(|turn| sums[turn] + counts[turn]));
    assert!(allocations[0] > 0 && allocations[2] == 0, "{allocations:?}");
}
