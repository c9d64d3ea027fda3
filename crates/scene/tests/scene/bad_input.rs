//! NaN, absurd and out-of-date arguments.

use escarp_quadtree::{PatchList, Selection, View};
use escarp_scene::{AntiPortal, Box3, Cone, Error, Light, Object, ObjectList, Scene, Shadow, Sphere, Trigger, Visible};
use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec3};

use crate::world::{World, ball, direction, looking, selected};

#[test]
fn bad_things_are_refused_and_leave_the_scene_as_it_was() {
    let World { mut scene, pyramid, .. } = World::plain();
    let (good, lamp, list) =
        (Object::new(ball([1.0; 3], 1.0), 0), Light::point(DVec3::ONE, 1.0), &mut ObjectList::default());
    let (object, light) = (scene.add_object(good).unwrap(), scene.add_light(lamp.clone()).unwrap());
    for bad in [f64::NAN, f64::INFINITY, -1e300, -2e12] {
        let point = DVec3::new(0.0, bad, 0.0);
        assert!(Scene::new(pyramid.layout(), point).is_err() && Sphere::around([Vec3::ONE, point.as_vec3()]).is_err());
        let stretched = good.sphere.transformed(DAffine3::from_scale(point));
        for sphere in [ball(point.into(), 1.0), ball([0.0; 3], bad), stretched] {
            assert!(scene.add_object(Object::new(sphere, 0)).is_err() && scene.move_object(object, sphere).is_err());
            scene.objects_around(sphere.centre, sphere.radius, list);
            assert!(list.is_empty() && scene.region(sphere.centre, sphere.radius).is_err());
        }
        assert!(scene.add_object(Object { draw_distance: -bad.abs() as f32, ..good }).is_err());
        let inside_out = Box3 { min: point.abs(), max: DVec3::ONE };
        scene.objects_in(inside_out, list);
        assert!(list.is_empty() && scene.add_trigger(Trigger { volume: inside_out, hides: Vec::new() }).is_err());
        assert!(AntiPortal::new([DVec3::X, DVec3::Z, point]).is_err());
        for bad in [
            Light::point(point, 1.0),
            Light::point(DVec3::ONE, bad),
            Light { camera_box: Some(inside_out), ..lamp.clone() },
            Light { cone: Some(Cone { direction: Vec3::X, angle: bad as f32 }), ..lamp.clone() },
            Light { cone: Some(Cone { direction: Vec3::X * 0.0 * bad as f32, angle: 1.0 }), ..lamp.clone() },
            Light { shadow: Some(Shadow { size: bad as u32, border: 0 }), ..lamp.clone() },
            Light { shadow: Some(Shadow { size: 64, border: 32 }), ..lamp.clone() },
        ] {
            assert!(scene.add_light(bad.clone()).is_err() && scene.set_light(light, bad).is_err());
        }
    }
    assert_eq!(Sphere::around([]), Err(Error::NoPoints));
    let (line, rng) = ((0..9).map(|step| DVec3::splat(step.into())), &mut Rng::with_seed(0));
    let endless = std::iter::repeat_with(|| direction(rng));
    for refused in
        [AntiPortal::new([]), AntiPortal::new([DVec3::X; 4]), AntiPortal::new(line), AntiPortal::new(endless)]
    {
        assert_eq!(refused, Err(Error::AntiPortal));
    }
    assert_eq!((scene.object_count(), scene.lights().count()), (1, 1));
    assert_eq!((scene.remove_object(object), scene.remove_light(light)), (Some(good), Some(lamp.clone())));
    scene.add_object(good).unwrap();
    assert_eq!([scene.move_object(object, good.sphere), scene.set_light(light, lamp)], [Err(Error::Removed); 2]);
}

#[test]
fn a_view_that_cannot_be_drawn_from_sees_nothing() {
    let (rng, visible) = (&mut Rng::with_seed(0), &mut Visible::default());
    let mut world = World::random(0, 500, rng);
    world.add_lights(20, Some(Shadow::default()), rng);
    let view = world.views(0, 2)[1];
    let good = world.selection(&view, &[]);
    for mut bad in [
        PatchList::default(),
        selected(world.selection(&View { eye: DVec3::NAN, ..view }, &[])),
        selected(Selection { offset: DVec3::NAN, ..good.clone() }),
        selected(Selection { origin: DVec3::NAN, ..good.clone() }),
    ] {
        world.cull(&view, &[], visible);
        assert!(!visible.objects().is_empty() && visible.shadows().count() > 0);
        world.scene.cull(&mut bad, visible);
        assert!(visible.objects().is_empty() && visible.lights().is_empty() && visible.shadows().count() == 0);
        assert!(visible.lights_on_patch(usize::MAX).is_empty());
    }
}

#[test]
fn the_largest_and_smallest_things_allowed_are_seen_and_an_old_list_is_harmless() {
    let (mut world, visible) = (World::plain(), &mut Visible::default());
    let eye = [128.0, 2.0, 128.0];
    let spheres = [ball([1e12, 2.0, 128.0], 0.0), ball([-1e12, 0.0, 0.0], 1e12), ball([-1e9, 0.0, 0.0], 1e12)];
    let objects = spheres.map(|sphere| world.scene.add_object(Object::new(sphere, 0)).unwrap());
    for (position, range) in [(eye, 1e12), ([140.0, 0.0, 128.0], 1e-3), ([0.0, 1e12, 0.0], 1e-3)] {
        world
            .scene
            .add_light(Light { shadow: Some(Shadow::default()), ..Light::point(position.into(), range) })
            .unwrap();
    }
    world.cull(&looking(eye, [200.0, 2.0, 128.0]), &[], visible);
    assert!(visible.objects().len() >= 2 && visible.lights().len() == 2);
    assert!(visible.shadows().all(|face| face.view.checked().is_ok()));
    objects.into_iter().for_each(|id| assert!(world.scene.remove_object(id).is_some()));
    assert_eq!(visible.objects().iter(&world.scene).count() + visible.objects().iter(&World::plain().scene).count(), 0);
}
