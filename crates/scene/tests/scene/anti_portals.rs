//! What convex occluders hide.

use escarp_scene::switches::ANTI_PORTALS;
use escarp_scene::{AntiPortal, Box3, Light, Object, Visible};
use fastrand::Rng;
use glam::{DAffine3, DVec3};

use crate::world::{World, ball, ids, is_same, looking, points_on};

#[test]
fn anti_portals_hide_nothing_that_a_ray_reaches() {
    let (mut objects, mut patches, visible) = ([0; 2], [0; 2], &mut Visible::default());
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let mut world = World::random(seed, 1500, rng);
        for (index, view) in world.views(seed, 8).iter().enumerate() {
            world.replace_anti_portals(view, rng);
            let (witness, kind) = (world.witness(view), usize::from(view.is_orthographic()));
            let [(all_patches, all), (kept_patches, kept)] = [&[ANTI_PORTALS][..], &[]].map(|off| {
                (world.cull(view, off, visible).patches().collect::<Vec<_>>(), ids(visible.objects(), &world.scene))
            });
            for id in all.difference(&kept) {
                let points = points_on(world.scene.object(*id).unwrap().sphere, rng);
                assert!(!points.into_iter().any(|point| witness.sees(point)), "world {seed}, view {index}");
                objects[kind] += 1;
            }
            let mut kept_patches = kept_patches.iter().peekable();
            for patch in all_patches.iter().filter(|patch| kept_patches.next_if(|it| is_same(it, patch)).is_none()) {
                let mut points = (0..3).filter_map(|_| witness.point_on(patch, rng));
                assert!(!points.any(|point| witness.sees(point)), "world {seed}, view {index}");
                patches[kind] += 1;
            }
        }
    }
    assert!(objects.iter().chain(&patches).all(|&hidden| hidden > 100), "{objects:?} and {patches:?} are hidden");
}

#[test]
fn a_wall_hides_what_is_behind_it_until_the_near_plane_cuts_it_or_it_is_removed() {
    let slab = Box3 { min: DVec3::new(-0.2, -9.0, -30.0), max: DVec3::new(0.2, 20.0, 30.0) };
    let place = DAffine3::from_translation(DVec3::new(50.0, 0.0, 128.0));
    let sheet = slab.corners().map(|corner| place.transform_point3(corner.with_x(-0.2)));
    for wall in [AntiPortal::from_box(slab, place), AntiPortal::new(sheet)] {
        let (mut world, visible) = (World::plain(), &mut Visible::default());
        for (tag, sphere) in (0..).zip([ball([70.0, 1.0, 128.0], 2.0), ball([50.0, 5.0, 128.0], 40.0)]) {
            world.scene.add_object(Object::new(sphere, tag)).unwrap();
        }
        world.scene.add_light(Light::point(DVec3::new(70.0, 3.0, 128.0), 10.0)).unwrap();
        let wall = world.scene.add_anti_portal(wall.unwrap());
        let mut seen_from = |world: &World, x: f64| {
            world.cull(&looking([x, 2.0, 128.0], [200.0, 2.0, 128.0]), &[], visible);
            (visible.objects().len(), visible.lights().len())
        };
        assert_eq!(
            [10.0, 49.0, 49.75, 50.0, 55.0].map(|x| seen_from(&world, x)),
            [(1, 0), (1, 0), (2, 1), (2, 1), (2, 1)]
        );
        world.scene.remove_anti_portal(wall);
        assert_eq!(seen_from(&world, 10.0), (2, 1));
    }
}
