//! The far forest, against the same trees drawn as triangles.

use escarp::{Brush, Clearing, Edit, Gpu, Look, Optimisation, Settings, Sun, View};
use glam::{DVec2, DVec3, UVec2, Vec3};

use super::Stage;
use crate::gpu::passes::assert_matches_reference;
use crate::gpu::{Picture, Studio, gpu, with_optional_features};
use crate::map::Map;

const SIZE: UVec2 = UVec2::new(256, 160);
const SUN: Sun = Sun { azimuth: 250.0, elevation: 35.0 };
/// The alpine preset's woods, on a patch of a hillside.
const WOODS: &str = "
    water-level = 'none'
    layer = [{ texture = 'woodland', colour = [42, 58, 34] }]
    [[scatter]]
    model = ['spruce', 'spruce', 'spruce-2', 'spruce-3', 'pine', 'beech']
    density = 150
    scale = [0.7, 1.2]
    area = [[880, 880], [1120, 1120]]";
const MIDDLE: DVec3 = DVec3::new(1000.0, 0.0, 1000.0);

fn look(sun: Sun) -> Look {
    Look { sun, haze: 0.0, clouds: 0.0, wind: 0.0, exposure: Some(0.0), edge_mist: false, ..Look::default() }
}

/// It faces south.
fn hillside(gpu: &Gpu) -> Stage {
    let (map, world) =
        (Map::from_fn(UVec2::splat(129), DVec2::splat(16.0), |at| 0.45 * (1000.0 - at.y)), crate::world(WOODS));
    let terrain = map.terrain(&world);
    let population = world.populate(&terrain, None).unwrap();
    Stage { studio: Studio::new(gpu, terrain, SIZE, look(SUN)), population, visible: Default::default() }
}

/// From the south, with a picture that is so many metres high on the hillside.
fn seen_from(distance: f64, height: f64) -> View {
    let eye = MIDDLE + DVec3::new(0.0, 0.2, 1.0).normalize() * distance;
    View::look_at(eye, MIDDLE, (height / distance) as f32, SIZE).unwrap()
}

fn mean(picture: &Picture) -> Vec3 {
    let pixels = (0..SIZE.y).flat_map(|y| (0..SIZE.x).map(move |x| picture.light_at(x, y)));
    pixels.sum::<Vec3>() / SIZE.element_product() as f32
}

#[test]
fn a_hillside_keeps_its_colour_across_each_change_of_level() {
    let gpu = gpu();
    let (mut stage, mut worst) = (hillside(&gpu), 0.0_f32);
    for sun in [SUN, Sun { azimuth: 170.0, elevation: 55.0 }, Sun { azimuth: 20.0, elevation: 45.0 }] {
        stage.studio.set_look(look(sun));
        let mut drawn = |view: View, detail, shadows| {
            (stage.population.plant_detail, stage.population.shadow_distance) = (detail, shadows);
            mean(&stage.draw(&view))
        };
        // The same view, with each change brought to either side of the hillside.
        let (near, far) = (seen_from(190.0, 45.0), seen_from(1150.0, 90.0));
        let impostors = drawn(near, 0.4, 400.0);
        let changes = [
            ("triangles to impostors", drawn(near, 1.0, 400.0), impostors),
            ("shadow maps to their estimate", impostors, drawn(near, 0.4, 100.0)),
            ("impostors to the ground", drawn(far, 1.0, 400.0), drawn(far, 0.24, 400.0)),
        ];
        for (change, before, after) in changes {
            println!("{sun:?}, from {change}: {:.3}", after / before);
            worst = worst.max((after.element_sum() / before.element_sum() - 1.0).abs());
        }
    }
    assert!(worst < 0.03, "{worst}");
}

#[test]
fn impostors_stand_where_the_triangles_do_and_follow_edits() {
    let guard = gpu();
    let gpu = with_optional_features(&guard);
    let (mut stage, view) = (hillside(&gpu), seen_from(320.0, 110.0));
    stage.studio.offscreen.compositor.set_timing(true);
    stage.population.plant_detail = 0.5;
    let optimisations = Settings::default().optimisations.with(Optimisation::Impostors, false);
    let compare = |stage: &mut Stage| {
        stage.draw_with(&view, Settings { optimisations, ..Settings::default() });
        let (of_triangles, triangles) = (stage.studio.depths(), stage.studio.drawn.object_triangles);
        let picture = stage.draw(&view);
        let passes = &stage.studio.offscreen.times().passes;
        assert!(passes.iter().all(|passes| passes.iter().any(|pass| pass.label == "far forest")));
        assert!(stage.studio.drawn.objects == 0 && stage.studio.drawn.object_triangles * 5 < triangles);
        // A card passes through its trunk, and so is up to a crown's radius behind the leaves.
        let agreed = of_triangles
            .iter()
            .zip(stage.studio.depths())
            .filter(|(true_depth, depth)| (*true_depth - depth).abs() < 7.0);
        let share = agreed.count() as f64 / of_triangles.len() as f64;
        assert!(share > 0.72, "{share} of the depths agree");
        picture
    };
    let whole = compare(&mut stage);
    assert_matches_reference(&gpu, &whole, "forest");

    let terrain = stage.studio.terrain.clone();
    terrain.edit(&Edit::Clear(Clearing::around(DVec2::new(960.0, 1010.0), 50.0))).unwrap();
    terrain.edit(&Edit::Raise(Brush::soft(DVec2::new(1050.0, 1020.0), 60.0), 25.0)).unwrap();
    assert!(compare(&mut stage).differences(&whole, 8) > 8000);
}

#[test]
fn a_small_picture_has_the_same_trees_as_a_large_one() {
    let gpu = gpu();
    let mut stage = hillside(&gpu);
    // The share of the view in which trees stand well before the ground.
    let mut cover = |distance: f64, size: UVec2| {
        stage.studio = Studio::new(&gpu, stage.studio.terrain.clone(), size, look(SUN));
        let view =
            View::look_at(MIDDLE + DVec3::new(0.0, 0.1, 1.0) * distance, MIDDLE, (700.0 / distance) as f32, size)
                .unwrap();
        stage.draw(&view);
        let wooded = stage.studio.depths();
        stage.studio.draw(&view);
        let hidden = wooded.iter().zip(stage.studio.depths()).filter(|&(&trees, ground)| trees < ground - 2.0);
        hidden.count() as f64 / wooded.len() as f64
    };
    // Before any are thinned, and after.
    let whole = cover(900.0, 2 * SIZE);
    for (distance, size) in [(900.0, SIZE / 2), (2300.0, SIZE / 2), (2300.0, 2 * SIZE)] {
        let share = cover(distance, size) / whole;
        assert!(whole > 0.01 && (0.8..1.25).contains(&share), "{share} of {whole}, at {distance} m and {size}");
    }
}
