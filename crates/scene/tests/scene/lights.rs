//! Which lights a view gets, and what they fall on.

use escarp_scene::switches::LIGHT_BOUNDS;
use escarp_scene::{Box3, Cone, Light, Lit, Object, Trigger, Visible};
use escarp_tiles::Area;
use fastrand::Rng;
use glam::{DVec3, UVec2, Vec3};

use crate::world::{World, ball, direction, looking, points_on};

pub fn reaches(light: &Light, point: DVec3) -> bool {
    let is_in = |cone: Cone| cone.direction.as_dvec3().angle_between(point - light.position) < cone.angle.into();
    point.distance(light.position) < light.range && light.cone.is_none_or(is_in)
}

#[test]
fn a_range_box_fits_its_range_and_cone() {
    let (mut world, rng) = (World::plain(), &mut Rng::with_seed(1));
    world.add_lights(60, None, rng);
    for (_, light) in world.scene.lights() {
        let axis = light.cone.map_or(DVec3::ZERO, |cone| cone.direction.as_dvec3().normalize());
        let toward = |rng: &mut Rng| (direction(rng) + axis * rng.f64().powi(4) * 20.0).normalize();
        let points = (0..20_000).map(|_| light.position + toward(rng) * light.range * 0.999);
        let lit = Box3::around(points.filter(|point| reaches(light, *point)).chain([light.position]));
        for (fitted, found) in light.range_box().corners().into_iter().zip(lit.corners()) {
            assert!(light.range_box().contains(found) && fitted.abs_diff_eq(found, 0.08 * light.range), "{light:?}");
        }
    }
}

#[test]
fn every_lit_point_that_is_seen_has_its_light_and_is_in_its_tight_boxes() {
    let (mut checked, mut pairs, mut lights, visible) = (0, 0, 0, &mut Visible::default());
    for seed in 0..15 {
        let rng = &mut Rng::with_seed(seed);
        let mut world = World::random(seed, 600, rng);
        world.add_lights(20, None, rng);
        for (index, view) in world.views(seed, 8).iter().enumerate() {
            world.replace_anti_portals(view, rng);
            let (patches, witness) = (world.cull(view, &[], visible), world.witness(view));
            let mut check = |point: DVec3, on: &[Lit]| {
                assert!(on.is_sorted_by(|a, b| a.light < b.light));
                for (id, _) in world.scene.lights().filter(|(_, light)| reaches(light, point)) {
                    let lit = on.iter().find(|lit| visible.lights()[lit.light].id == id);
                    let holds = |lit: &Lit| {
                        lit.tight_box.contains(point) && visible.lights()[lit.light].tight_box.contains(point)
                    };
                    assert!(lit.is_some_and(holds) || !witness.sees(point), "world {seed}, view {index}: {point}");
                    checked += 1;
                }
                pairs += on.len();
            };
            let runs = patches.runs().iter().enumerate();
            for (index, patch) in runs.flat_map(|(index, run)| patches.patches_of(run).map(move |patch| (index, patch)))
            {
                witness.point_on(&patch, rng).inspect(|&point| check(point, visible.lights_on_patch(index)));
            }
            for placed in visible.objects().iter(&world.scene) {
                for point in points_on(placed.object.sphere, rng) {
                    check(point, visible.lights_on_object(placed.id));
                }
            }
            lights += visible.lights().len();
        }
    }
    assert!(checked > 20_000 && pairs < 2 * checked && lights < 15 * 8 * 20 / 2, "{checked}, {pairs} and {lights}");
}

#[test]
fn a_light_in_the_air_is_drawn_only_while_an_object_or_raised_ground_is_in_its_reach() {
    let (mut world, view) = (World::plain(), looking([60.0, 30.0, 128.0], [128.0, 20.0, 128.0]));
    let light = Light::point(DVec3::new(128.0, 20.0, 128.0), 10.0);
    let id = world.scene.add_light(light.clone()).unwrap();
    let visible = &mut Visible::default();
    let mut tight_box = |world: &World, off: &[_]| {
        world.cull(&view, off, visible);
        visible.lights().first().map(|seen| seen.tight_box)
    };
    assert_eq!((tight_box(&world, &[]), tight_box(&world, &[LIGHT_BOUNDS])), (None, Some(light.range_box())));

    let bird = ball([128.0, 25.0, 128.0], 1.0);
    let object = world.scene.add_object(Object::new(bird, 0)).unwrap();
    assert_eq!(tight_box(&world, &[]), Some(bird.bounds()));
    world.scene.move_object(object, ball([136.0, 28.0, 136.0], 1.0)).unwrap();
    assert_eq!(tight_box(&world, &[]), None);

    world.raise(Area { first: UVec2::splat(100), last: UVec2::splat(156) }, 12.0);
    let Box3 { min, max } = tight_box(&world, &[]).unwrap();
    assert!((max - min).abs_diff_eq(DVec3::new(12.0, 0.0, 12.0), 0.01), "{min} to {max}");
    let cone = Some(Cone { direction: Vec3::NEG_Y, angle: 0.25_f32.atan() });
    world.scene.set_light(id, Light { cone, ..light.clone() }).unwrap();
    let Box3 { min, max } = tight_box(&world, &[]).unwrap();
    assert!((max - min).abs_diff_eq(DVec3::new(4.0, 0.0, 4.0), 0.01), "{min} to {max}");
}

#[test]
fn boxes_and_triggers_follow_the_camera_in_the_games_space_whatever_is_switched_off() {
    let mut world = World { offset: DVec3::X * 1000.0, ..World::plain() };
    let between = |west, east| Box3 { min: DVec3::new(west, 0.0, 0.0), max: DVec3::new(east, 9.0, 256.0) };
    let lamp = Light::point(DVec3::new(1200.0, 2.0, 128.0), 9.0);
    for light in [
        Light { tag: 0, camera_box: Some(between(1010.0, 1030.0)), ..lamp.clone() },
        Light { tag: 1, name: "porch".into(), ..lamp.clone() },
        Light { tag: 2, name: "porch".into(), ..lamp.clone() },
        Light { tag: 3, name: "street".into(), ..lamp },
    ] {
        world.scene.add_light(light).unwrap();
    }
    world.scene.add_trigger(Trigger { volume: between(1020.0, 1040.0), hides: vec!["porch".into()] }).unwrap();
    let visible = &mut Visible::default();
    for (x, expected) in [(5.0, &[1, 2, 3][..]), (15.0, &[0, 1, 2, 3]), (25.0, &[0, 3]), (35.0, &[3])] {
        for off in [&[][..], &[LIGHT_BOUNDS]] {
            world.cull(&looking([x, 2.0, 128.0], [200.0, 0.0, 128.0]), off, visible);
            let tags: Vec<_> = visible.lights().iter().map(|seen| world.scene.light(seen.id).unwrap().tag).collect();
            assert_eq!(tags, expected);
        }
    }
}
