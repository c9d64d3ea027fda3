//! What goes into shadow maps, and when they are redrawn.

use std::collections::HashMap;

use escarp_quadtree::View;
use escarp_scene::switches::LIGHT_BOUNDS;
use escarp_scene::{Cone, Light, LightId, Object, Shadow, Sphere, Visible};
use escarp_tiles::Area;
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2, Vec3};

use crate::lights::reaches;
use crate::map::Map;
use crate::world::{World, ball, ids, is_same, looking, points_on, ray_start};

/// The face that a shader would look `point` up in.
fn face_toward(light: &Light, point: DVec3) -> usize {
    let toward = point - light.position;
    let axis = toward.abs().max_position();
    if light.cone.is_some() { 0 } else { 2 * axis + usize::from(toward[axis] < 0.0) }
}

fn crosses(Sphere { centre, radius }: Sphere, from: DVec3, to: DVec3) -> bool {
    let share = ((centre - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
    from.lerp(to, share).distance(centre) < radius
}

#[test]
fn whatever_comes_between_a_light_and_a_seen_point_is_among_its_casters() {
    let (mut by_objects, mut by_ground, mut casters) = (0, 0, [0; 2]);
    for seed in 0..12 {
        let (rng, visible, unbounded) = (&mut Rng::with_seed(seed), &mut Visible::default(), &mut Visible::default());
        let mut world = World::random(seed, 1000, rng);
        world.add_lights(8, Some(Shadow { size: 256, border: seed as u32 % 3 }), rng);
        for (index, view) in world.views(seed, 6).iter().enumerate() {
            let (patches, witness) = (world.cull(view, &[], visible), world.witness(view));
            let mut points: Vec<_> = patches.patches().filter_map(|patch| witness.point_on(&patch, rng)).collect();
            points.extend(visible.objects().iter(&world.scene).map(|placed| points_on(placed.object.sphere, rng)[1]));
            rng.shuffle(&mut points);
            for (id, light) in world.scene.lights() {
                for &point in points.iter().filter(|&&point| reaches(light, point) && witness.sees(point)).take(20) {
                    let case = format!("world {seed}, view {index}, {light:?} on {point}");
                    let mut faces = visible.shadows().filter(|face| visible.lights()[face.light].id == id);
                    let face = faces.find(|face| face.face == face_toward(light, point)).expect(&case);
                    let Some(start) = ray_start(&face.view, point) else {
                        assert!(point.distance(light.position) < light.range / 50.0, "{case}");
                        continue;
                    };
                    let (listed, mut objects) = (ids(&face.objects, &world.scene), world.objects.iter());
                    assert!(
                        objects.all(|id| {
                            let object = world.scene.object(*id).unwrap();
                            let shadows = witness.is_near_enough(object) && crosses(object.sphere, start, point);
                            by_objects += usize::from(shadows);
                            !shadows || listed.contains(id)
                        }),
                        "{case}"
                    );
                    let along = witness.ground.cast(start - world.offset, point - start);
                    if along < 1.0 {
                        let patch = face.patches.patches().find(|it| witness.is_over(it, start.lerp(point, along)));
                        assert!(
                            patch.is_some_and(|patch| witness.patches.iter().any(|it| is_same(it, &patch))),
                            "{case}"
                        );
                        by_ground += usize::from(along < 0.99);
                    }
                }
            }
            world.cull(view, &[LIGHT_BOUNDS], unbounded);
            for (count, visible) in casters.iter_mut().zip([&*visible, unbounded]) {
                *count += visible.shadows().map(|face| face.objects.len() + face.patches.patch_count()).sum::<usize>();
            }
        }
    }
    assert!(
        by_objects > 300 && by_ground > 300 && casters[0] * 2 < casters[1],
        "{by_objects}, {by_ground}, {casters:?}"
    );
}

fn stamps(world: &World, view: &View, visible: &mut Visible) -> HashMap<(LightId, usize), u64> {
    world.cull(view, &[], visible);
    visible.shadows().map(|face| ((visible.lights()[face.light].id, face.face), face.stamp)).collect()
}

fn lamp_over_rough_ground() -> (World, Light) {
    let rough = Map::from_fn(UVec2::splat(257), DVec2::ONE, |at| (at.x * 1.7).sin() * (at.y * 2.3).sin() * 0.3);
    let world = World { pixel_error: 0.05, ..World::bare(rough, DVec3::ZERO) };
    (world, Light { shadow: Some(Shadow::default()), ..Light::point(DVec3::new(100.0, 5.0, 100.0), 20.0) })
}

#[test]
fn faces_that_light_nothing_seen_are_skipped_and_casters_off_screen_are_kept() {
    let ((mut world, lamp), visible) = (lamp_over_rough_ground(), &mut Visible::default());
    world.scene.add_light(lamp).unwrap();
    for (tag, x) in (0..).zip([103.0, 90.0]) {
        world.scene.add_object(Object::new(ball([x, 4.0, 100.0], 0.5), tag)).unwrap();
    }
    world.cull(&looking([110.0, 2.0, 100.0], [130.0, 0.0, 100.0]), &[], visible);
    let tags = |face: &escarp_scene::ShadowFace| face.objects.iter(&world.scene).map(|it| it.object.tag).collect();
    let faces: Vec<(usize, Vec<u32>)> = visible.shadows().map(|face| (face.face, tags(face))).collect();
    assert!(visible.objects().is_empty());
    assert_eq!(faces, [(0, vec![0])]);

    world.cull(&looking([125.0, 2.0, 100.0], [150.0, 0.0, 100.0]), &[], visible);
    assert_eq!((visible.lights().len(), visible.shadows().count()), (0, 0));
}

#[test]
fn a_stamp_changes_when_its_map_does_and_only_then() {
    let ((mut world, lamp), visible) = (lamp_over_rough_ground(), &mut Visible::default());
    let light = world.scene.add_light(lamp.clone()).unwrap();
    let (east, far_off) = (ball([112.0, 2.0, 100.0], 0.5), ball([20.0, 2.0, 20.0], 0.5));
    let [near, far] = [east, far_off].map(|sphere| world.scene.add_object(Object::new(sphere, 0)).unwrap());
    let view = looking([100.0, 60.0, 101.0], [100.0, 0.0, 100.0]);
    let mut last = stamps(&world, &view, visible);
    assert_eq!(last.len(), 5);
    let mut redrawn = |world: &World, view: &View| {
        let mut now: Vec<_> = stamps(world, view, visible).into_iter().collect();
        now.sort_unstable();
        now.into_iter()
            .filter(|&(face, stamp)| last.insert(face, stamp) != Some(stamp))
            .map(|((_, face), _)| face)
            .collect::<Vec<_>>()
    };
    let (none, all) = (Vec::<usize>::new(), [0, 1, 3, 4, 5]);

    for target in [[100.0, 0.0, 100.0], [160.0, 0.0, 100.0], [100.0, 90.0, 0.0], [90.0, 0.0, 60.0]] {
        assert_eq!(redrawn(&world, &looking([103.0, 55.0, 99.0], target)), none, "the camera moves");
    }
    world.scene.move_object(far, ball([21.0, 2.0, 20.0], 0.5)).unwrap();
    world.raise(Area { first: UVec2::splat(40), last: UVec2::splat(44) }, 1.0);
    assert_eq!(redrawn(&world, &view), none, "things change out of range");
    world.scene.move_object(near, east).unwrap();
    assert_eq!(redrawn(&world, &view), [0], "an object turns");
    world.scene.move_object(near, ball([88.0, 2.0, 100.0], 0.5)).unwrap();
    assert_eq!(redrawn(&world, &view), [0, 1], "it crosses over");
    world.scene.remove_object(near);
    assert_eq!(redrawn(&world, &view), [1], "it goes");
    world.raise(Area { first: UVec2::new(101, 114), last: UVec2::new(101, 114) }, 0.01);
    assert_eq!(redrawn(&world, &looking([100.0, 60.0, 100.0], [100.0, 90.0, 0.0])), none);
    assert_eq!(redrawn(&world, &view), [4], "the ground was edited while the camera looked away");
    world.pixel_error = 20.0;
    assert_eq!(redrawn(&world, &view), all, "the mesh coarsens");
    world.scene.set_light(light, Light { tag: 7, ..lamp.clone() }).unwrap();
    assert_eq!(redrawn(&world, &view), none, "the light changes in a way that casts no shadow");
    world.scene.set_light(light, Light { position: lamp.position + 1e-3, ..lamp.clone() }).unwrap();
    assert_eq!(redrawn(&world, &view), all, "it moves");
    world.offset.y += 1e-3;
    assert_eq!(redrawn(&world, &view), all, "the terrain moves");
    world.scene.set_light(light, Light { cone: Some(Cone { direction: Vec3::NEG_Y, angle: 0.5 }), ..lamp }).unwrap();
    assert_eq!(redrawn(&world, &view), [0], "it becomes a spot light");
}

#[test]
fn a_map_with_an_unchanged_stamp_has_unchanged_casters() {
    let (mut kept, mut redrawn) = (0, 0);
    for seed in [0, 3, 7] {
        let (rng, visible, mut drawn) = (&mut Rng::with_seed(seed), &mut Visible::default(), HashMap::new());
        let mut world = World::random(seed, 500, rng);
        world.add_lights(8, Some(Shadow::default()), rng);
        let eye = world.views(seed, 2)[1].eye;
        for frame in 0..60 {
            world.scene.move_object(world.objects[rng.usize(..500)], world.random_sphere(rng)).unwrap();
            let sample = UVec2::new(rng.u32(..world.map.size.x), rng.u32(..world.map.size.y));
            world.raise(Area { first: sample, last: sample }, 0.01);
            let target = world.random_place(rng) - world.offset;
            world.cull(&looking(eye.into(), target.into()), &[], visible);
            for face in visible.shadows() {
                let ground = crate::mesh::triangles(&world.map, &face.patches.patches().collect::<Vec<_>>())
                    .into_iter()
                    .flatten();
                let objects = face.objects.iter(&world.scene).map(|placed| placed.object.sphere.centre.x);
                let mut contents: Vec<_> =
                    ground.map(|vertex| vertex.height).chain(objects).map(f64::to_bits).collect();
                contents.sort_unstable();
                let before = drawn.insert(face.stamp, contents);
                assert!(before.iter().all(|before| *before == drawn[&face.stamp]), "world {seed}, frame {frame}");
                *if before.is_some() { &mut kept } else { &mut redrawn } += 1;
            }
        }
    }
    assert!(kept > redrawn && redrawn > 50, "{kept} are kept and {redrawn} redrawn");
}

#[test]
fn steady_shadows_have_only_the_ground_that_faces_away_unless_its_underside_is_open() {
    let ridge = |at: DVec2| (3.0 - (at.x - 110.0).abs()).max(0.0);
    let slopes = |lamp: DVec3, eye: DVec3| {
        let mut world = World::bare(Map::from_fn(UVec2::splat(257), DVec2::ONE, ridge), DVec3::ZERO);
        world.scene.set_steady_shadows(true);
        world.scene.add_light(Light { shadow: Some(Shadow::default()), ..Light::point(lamp, 20.0) }).unwrap();
        let visible = &mut Visible::default();
        world.cull(&looking((lamp + eye).into(), lamp.into()), &[], visible);
        assert_eq!(visible.shadows().count(), 6);
        visible.shadows().flat_map(|face| &face.slopes).flatten().map(|&corner| corner + lamp).collect::<Vec<_>>()
    };
    let [above, below] = [10.0, -8.0].map(|y| DVec3::new(0.0, y, 15.0));
    let [by_ridge, on_plain, by_edge] = [100.0, 50.0, 5.0].map(|x| DVec3::new(x, 4.0, 100.0));
    let far_side = slopes(by_ridge, above);
    assert!(!far_side.is_empty() && far_side.iter().all(|corner| (110.0..=116.0).contains(&corner.x)), "{far_side:?}");
    assert_eq!([above, below].map(|eye| slopes(on_plain, eye).is_empty()), [true, false]);
    assert!(!slopes(by_edge, above).is_empty());
}
