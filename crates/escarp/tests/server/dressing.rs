//! What an editor needs: picking, planting, models from files, lights, and one undo for all.

use std::path::{Path, PathBuf};

use escarp::sections::LightSection;
use escarp::{
    Brush, BrushTip, BuiltIn, Edit, Lake, ObjectKey, Placement, PlantStroke, Population, Standing, Terrain,
    UndoHistory, World,
};
use fastrand::Rng;
use glam::{DVec2, DVec3, Mat3, UVec2, Vec3, Vec3Swizzles};

use crate::map::Map;

fn world(text: &str) -> World {
    World::parse(&format!("version = 1\nvegetation = 0\n{text}"), "w.toml".as_ref()).unwrap()
}

fn meadow(world: &World) -> (Terrain, Population) {
    let terrain = Map::from_fn(UVec2::splat(101), DVec2::splat(2.0), |at| 20.0 + 0.01 * at.x).terrain_in(world);
    let population = world.populate(&terrain, None).unwrap();
    (terrain, population)
}

fn standing(terrain: &Terrain, population: &Population) -> Vec<Standing> {
    terrain.queries().objects_in(population, DVec2::ZERO, DVec2::INFINITY).unwrap().collect()
}

fn light(x: f64) -> LightSection {
    LightSection { at: DVec3::new(x, 3.0, 50.0), ..LightSection::default() }
}

/// Writes a box that stands on its origin.
fn write_box(folder: &Path, name: &str, size: Vec3) -> PathBuf {
    let corner = |bits: u8| Vec3::from([1, 2, 4].map(|bit| f32::from(bits & bit > 0))) - Vec3::new(0.5, 0.0, 0.5);
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 4, 6, 2], [1, 3, 7, 5], [2, 6, 7, 3], [0, 1, 5, 4]];
    let corners =
        Vec::from_iter(faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).map(|it| corner(it) * size));
    std::fs::write(folder.join(format!("{name}.bin")), bytemuck::cast_slice(&corners)).unwrap();
    let document = serde_json::json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{
            "bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3",
            "min": corner(0) * size, "max": corner(7) * size,
        }],
        "bufferViews": [{ "buffer": 0, "byteLength": 432 }],
        "buffers": [{ "uri": format!("{name}.bin"), "byteLength": 432 }],
    });
    let path = folder.join(format!("{name}.gltf"));
    std::fs::write(&path, document.to_string()).unwrap();
    path
}

#[test]
fn a_building_from_a_file_reaches_the_ground_on_a_slope_and_nothing_else_grows_a_footing() {
    let folder = tempfile::tempdir().unwrap();
    let lowest = |size: [f32; 3], text: &str| {
        let file = write_box(folder.path(), "box", size.into());
        let (terrain, population) = meadow(&world(&text.replace("FILE", &format!("'{}'", file.display()))));
        let model = population.model(standing(&terrain, &population)[0].model);
        let outward = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).dot(a - Vec3::NEG_Y) > 0.0;
        assert!(model.levels()[0].parts[1..].iter().flat_map(|part| part.corners()).all(outward), "inside out");
        model.positions().map(|at| at.y).fold(0.0, f32::min)
    };
    let plain = "object = [{ model = FILE, at = [50, 50] }]";
    let named = "object = [{ model = 'a', at = [50, 50] }]\n[[model]]\nname = 'a'\nfrom = FILE";
    // Its corners are 5 m from its origin.
    let needed = -5.0 * 40_f32.to_radians().tan();
    assert!([plain, named].iter().all(|text| (needed - 0.5..needed).contains(&lowest([6.0, 5.0, 8.0], text))));
    for (size, text) in [
        ([1.0, 1.0, 1.0], plain),
        ([0.3, 9.0, 0.3], plain),
        ([6.0, 0.5, 8.0], plain),
        ([6.0, 5.0, 8.0], "object = [{ model = FILE, at = [50, 4, 50] }]"),
        ([6.0, 5.0, 8.0], &format!("{named}\nfooting = false")),
    ] {
        assert_eq!(lowest(size, text), 0.0, "{size:?} in {text}");
    }
    assert!(BuiltIn::ALL.iter().all(|built_in| built_in.model().with_footing().is_none()));
}

#[test]
fn an_imported_model_is_there_when_its_world_is_opened_again() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), world(""));
    let ((terrain, mut population), saved) = (meadow(&world), folder.path().join("w.toml"));
    let file = write_box(folder.path(), "house", Vec3::ONE);
    std::fs::write(folder.path().join("broken.glb"), "not a model").unwrap();
    for bad in ["broken.glb", "missing.gltf", "house.bin"] {
        assert!(world.import_model(&folder.path().join(bad), &mut population).is_err() && world.models.is_empty());
    }
    assert_eq!([(); 2].map(|()| world.import_model(&file, &mut population).unwrap()), ["house 2"; 2]);
    for (name, x) in [("house 2", 30.0), ("spruce-3", 60.0)] {
        terrain.edit(&Edit::AddObject(name, Placement::standing(DVec2::splat(x)))).unwrap();
    }
    world.save(&saved).unwrap();

    let (reopened, again) = meadow(&World::open(&saved).unwrap());
    reopened.apply_edits(&terrain.edits()).unwrap();
    let models = |terrain, population| {
        let mut all = standing(terrain, population);
        all.sort_by_key(|it| it.key);
        Vec::from_iter(all.iter().map(|it| population.model(it.model)))
    };
    assert!(models(&reopened, &again) == models(&terrain, &population));
    assert!(models(&reopened, &again)[1] == BuiltIn::Spruce.shape(2));
    std::fs::remove_file(file).unwrap();
    assert!(meadow(&World::open(&saved).unwrap()).1.notes[0].contains("house 2 is left out"));
}

#[test]
fn a_ray_picks_the_nearest_object_that_the_ground_does_not_hide() {
    let (terrain, population) = meadow(&world(
        "object = [{ model = 'house', at = [100, 50], turn = 30, scale = 2 }, { model = 'cottage', at = [100, 90] },
        { model = 'lamp-post', at = [60, 90] }]",
    ));
    let (corner, eye) = (DVec3::new(5e5, 300.0, -2e5), DVec3::new(100.0, 23.0, 150.0));
    terrain.set_position(corner).unwrap();
    let pick = |x, y, z| match terrain.queries().pick_object(&population, eye + corner, DVec3::new(x, y, z) - eye) {
        Some(ObjectKey::Placed { table, .. }) => Some(table),
        _ => None,
    };
    assert_eq!([pick(100.0, 23.0, 90.0), pick(100.0, 35.0, 50.0), pick(100.0, 60.0, 50.0)], [Some(1), Some(0), None]);
    assert_eq!([pick(60.0, 22.5, 90.0), pick(60.0, 22.5, 210.0), pick(56.0, 22.5, 90.0)], [Some(2), None, None]);
    terrain.edit(&Edit::Raise(Brush::circle(DVec2::new(100.0, 120.0) + corner.xz(), 9.0), 20.0)).unwrap();
    assert_eq!(pick(100.0, 23.0, 90.0), None);

    let cottage = terrain.queries().object(&population, ObjectKey::Placed { table: 1, index: 0 }).unwrap().unwrap();
    terrain.edit(&Edit::MoveObject(cottage.key, cottage.placement)).unwrap();
    assert_eq!(terrain.queries().object(&population, cottage.key).unwrap(), Some(cottage));
}

#[test]
fn one_quick_drag_plants_a_whole_belt_and_another_clears_it() {
    let (terrain, population) = meadow(&world(
        "water-level = 20.2\nobject = [{ model = 'barn', at = [100, 100] }]\nscatter = [{ model = 'rock', density = 80 }]",
    ));
    let drag = |mut stroke: PlantStroke| {
        [0.0, 200.0].iter().for_each(|&x| stroke.move_to(&terrain, &population, DVec3::new(x, 0.0, 100.0)).unwrap());
        let mut all = standing(&terrain, &population);
        all.retain(|it| (it.position.z - 100.0).abs() < 19.0 || matches!(it.key, ObjectKey::Added(_)));
        all
    };
    let plant = |strength| {
        let tip = BrushTip { radius: 20.0, falloff: 0.0, strength };
        let all = drag(PlantStroke::planting(vec!["birch".into(), "pine".into()], 6.0, tip).unwrap());
        Vec::from_iter(all.iter().filter(|it| matches!(it.key, ObjectKey::Added(_))).map(|it| it.position.xz()))
    };
    let (sparse, dense) = (plant(0.3).len(), plant(1.0));
    assert!((180..210).contains(&dense.len()) && (35..85).contains(&sparse), "{sparse} and {}", dense.len());
    let is_on_barn = |at: DVec2| (at - 100.0).abs().cmplt(DVec2::new(4.0, 6.0)).all();
    assert!(dense.iter().all(|&at| at.x > 20.0 && (at.y - 100.0).abs() <= 20.0 && !is_on_barn(at)));
    assert!((3..20).all(|tens| dense.iter().any(|at| (at.x / 10.0) as u32 == tens)));
    assert_eq!(plant(1.0).len(), dense.len());

    let left = drag(PlantStroke::clearing(22.0));
    assert_eq!(Vec::from_iter(left.iter().map(|it| it.key)), [ObjectKey::Placed { table: 0, index: 0 }]);
    assert!((0..3).all(|_| terrain.undo().unwrap()) && terrain.edits().is_empty());
}

#[test]
fn one_undo_takes_back_edits_and_changes_of_the_world_in_their_order() {
    for seed in 0..12 {
        let (mut rng, mut history, mut world) = (Rng::with_seed(seed), UndoHistory::default(), world(""));
        let (mut terrain, mut population) = meadow(&world);
        let state = |terrain: &Terrain, world: &World| (terrain.edits(), world.clone());
        let (mut states, mut now) = (vec![state(&terrain, &world)], 0_usize);
        for _ in 0..60 {
            let (before, at) = (world.clone(), DVec2::new(rng.f64(), rng.f64()) * 200.0);
            let choice = rng.u8(0..11);
            match choice {
                0 => _ = terrain.edit(&Edit::Raise(Brush::soft(at, 9.0), 2.0)).unwrap(),
                1 => {
                    let placement = Placement { basis: Mat3::from_rotation_y(1.0), ..Placement::standing(at) };
                    terrain.edit(&Edit::AddObject("well", placement)).unwrap();
                }
                2 => world.lakes.push(Lake::new(at, 30.0)),
                3 if !world.lights.is_empty() => _ = world.lights.remove(rng.usize(..world.lights.len())),
                3 | 4 => world.lights.insert(rng.usize(..=world.lights.len()), light(at.x)),
                5..=7 => assert_eq!(history.undo(&terrain, &mut world).unwrap(), now > 0, "seed {seed}"),
                8 | 9 => assert_eq!(history.redo(&terrain, &mut world).unwrap(), now + 1 < states.len(), "seed {seed}"),
                _ => {
                    let (reloaded, _) = meadow(&World::default());
                    reloaded.take_over_edits(&std::mem::replace(&mut terrain, reloaded.clone())).unwrap();
                }
            }
            if choice <= 4 {
                history.record(&terrain, &before, &world);
                if choice == 4 {
                    let placed = world.clone();
                    world.lights.iter_mut().filter(|it| it.at.x == at.x).for_each(|it| it.at.z = at.y);
                    assert!(history.extend(&terrain, &placed, &world));
                }
                states.splice(now + 1.., [state(&terrain, &world)]);
            }
            now = match choice {
                5..=7 => now.saturating_sub(1),
                10 => now,
                _ => (now + 1).min(states.len() - 1),
            };
            assert!(state(&terrain, &world) == states[now], "seed {seed}");

            world.relight(&before.lights, &mut population).unwrap();
            let sorted = |mut places: Vec<f64>| {
                places.sort_by(f64::total_cmp);
                places
            };
            let lit = population.scene().lights().map(|(_, light)| light.position.x + light.position.z).collect();
            assert_eq!(sorted(lit), sorted(world.lights.iter().map(|it| it.at.x + it.at.z).collect()), "seed {seed}");
        }
    }
}

#[test]
fn saving_a_changed_list_keeps_the_comments_of_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("w.toml");
    let table =
        |x: usize| format!("# lamp {x}\n[[light]]\nat = [{x}, 3, 50] # at {x}\n\n[[lake]]\nat = [{x}, 1]\nlevel = 9\n");
    for seed in 0..20 {
        std::fs::write(&file, format!("version = 1\n{}", String::from_iter((0..4).map(table)))).unwrap();
        let (mut rng, mut world) = (Rng::with_seed(seed), World::open(&file).unwrap());
        let gone = world.lights.remove(rng.usize(..4)).at.x as usize;
        world.lights.insert(rng.usize(..4), light(77.0));
        world.lakes.swap(rng.usize(..4), rng.usize(..4));
        world.save(&file).unwrap();
        let (text, saved) = (std::fs::read_to_string(&file).unwrap(), World::open(&file).unwrap());
        assert_eq!((saved.lights, saved.lakes), (world.lights, world.lakes), "{text}");
        assert!((0..4).all(|x| text.contains(&format!("# lamp {x}\n[[light]]\nat = [{x},")) == (x != gone)), "{text}");
    }
}
