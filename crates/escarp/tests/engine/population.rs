//! Populating a world from its file.

use std::path::Path;

use escarp::{Terrain, World};
use glam::{DVec2, DVec3, Mat3, UVec2, Vec3, Vec3Swizzles};

use crate::map::Map;
use crate::{world, world_in};

/// Rising at 1 in 4 toward the east.
fn slope(world: &World) -> Terrain {
    Map::from_fn(UVec2::splat(65), DVec2::splat(4.0), |at| 10.0 + at.x / 4.0).terrain(world)
}

#[test]
fn a_mistake_names_its_line_and_key() {
    let rock = "[[object]]\nmodel = 'rock'\n";
    for (text, line, key) in [
        ("[[object]]\nmodel = 'castle'\nat = [1, 2]", 3, "object[0].model"),
        (&format!("{rock}at = [1, 2]\n{rock}at = [1]"), 7, "object[1].at"),
        (&format!("{rock}at = [1, nan]"), 4, "object[0].at"),
        (&format!("{rock}at = [1, 2]\nscale = 0"), 5, "object[0].scale"),
        (&format!("{rock}at = [1, 2]\nevery = 3"), 5, "object[0].every"),
        (&format!("{rock}along = [[1, 2]]"), 4, "object[0].along"),
        (rock, 2, "object[0].at"),
        ("[[model]]\nname = 'a'\nfrom = ['a.glb', 'b.glb']", 2, "model[0].pixels"),
        ("[[model]]\nname = 'a'\nfrom = 'a.obj'", 4, "model[0].from"),
        ("[[object]]\nmodel = 'a.fbx'\nat = [1, 2]", 3, "export glTF"),
        ("[[model]]\nname = 'a'\nfrom = 'rock'\nlight = [{ at = [0, 1, 0], range = 0 }]", 5, "model[0].light[0].range"),
        ("[[scatter]]\nmodel = 'bush'\ndensity = -1", 4, "scatter[0].density"),
        ("[[scatter]]\nmodel = []\ndensity = 1", 3, "scatter[0].model"),
        ("[[scatter]]\nmodel = ['bush', 'castle']\ndensity = 1", 3, "scatter[0].model"),
        ("[[scatter]]\nmodel = 'bush'\ndensity = 1\nlayer = 99", 5, "scatter[0].layer"),
        ("[[scatter]]\nmodel = 'bush'\ndensity = 1\nslope = { above = 9, below = 1 }", 5, "scatter[0].slope"),
        ("[[light]]\nat = [0, 1, 0]\nangle = 20", 4, "light[0].angle"),
        ("[[light]]\nat = [0, 1, 0]\ndirection = [0, 0, 0]", 4, "light[0].direction"),
        ("[[anti-portal]]\npoints = [[0, 0, 0], [1, 1, 1], [2, 2, 2]]", 3, "anti-portal[0].points"),
        ("[[trigger]]\nbox = [[0, 0, 0], [1, 1, 1]]\nhides = ['nobody']", 4, "trigger[0].hides"),
        ("[[grass]]\nlayer = 99", 3, "grass[0].layer"),
        ("[[grass]]\nlayer = 0\nflowers = nan", 4, "grass[0].flowers"),
        ("[sky]\nwind = 31", 3, "sky.wind"),
        ("vegetation = -1", 2, "vegetation"),
        ("[visibility]\nrange = 0", 3, "visibility.range"),
        ("[[layer]]\ntexture = 'dirt'\nalong = [{ points = [], width = 3 }]", 4, "layer[0].along"),
    ] {
        let error = World::parse(&format!("version = 1\n{text}"), Path::new("w.toml")).unwrap_err().to_string();
        assert!(error.contains(&format!("line {line}:")) && error.contains(key) && !error.contains('\n'), "{error}");
    }
}

#[test]
fn the_message_for_an_unknown_model_lists_every_built_in_one() {
    let text = "version = 1\nobject = [{ model = 'x', at = [0, 0] }]";
    let error = World::parse(text, Path::new("w.toml")).unwrap_err().to_string();
    assert!(escarp::BuiltIn::ALL.iter().all(|kind| error.contains(kind.name())), "{error}");
}

#[test]
fn a_missing_model_and_an_endless_row_are_named() {
    let folder = tempfile::tempdir().unwrap();
    for (text, name) in [
        ("scatter = [{ model = 'trees/oak.GLB', density = 1 }]", "oak.GLB"),
        ("object = [{ model = 'wall', along = [[0, 0], [1e9, 0]] }]", "object[0]"),
        ("scatter = [{ model = 'grass', density = 1e6, draw-distance = 1e3 }]", "scatter[0]"),
    ] {
        let world = world_in(folder.path(), text);
        let error = world.populate(&slope(&world), None).unwrap_err().to_string();
        assert!(error.contains(name), "{error}");
        assert_eq!(world.files().len(), usize::from(name.contains('.')));
    }
}

#[test]
fn what_is_off_the_map_is_named() {
    let notes = |text: &str| {
        let world = World { vegetation: Some(0.0), ..world(text) };
        world.populate(&slope(&world), None).unwrap().notes
    };
    let on = "{ model = 'rock', at = [256, 0] }";
    assert_eq!(notes(&format!("object = [{on}]\nlight = [{{ at = [0, -9, 256] }}]")), [""; 0]);
    let found = notes(&format!(
        "object = [{on}, {{ model = 'rock', at = [5, 2, 257] }}, {{ model = 'wall', along = [[9, 9], [-3, 9]] }}]
        light = [{{ at = [4e5, 2, 5e6] }}]
        scatter = [{{ model = 'rock', density = 1, area = [[-9, -9], [9, 9]] }},
            {{ model = 'rock', density = 1, area = [[0, 300], [9, 309]] }}]"
    ));
    let starts = ["`object[1]` is off the map, at [5, 257]", "`object[2]`", "`light[0]`", "`scatter[1]`"];
    assert!(found.len() == 4 && found.iter().zip(starts).all(|(note, start)| note.starts_with(start)), "{found:?}");
    assert!(found[0].contains("[256, 256]"));
    let many = notes(&format!("object = [{}]", "{ model = 'rock', at = [-1, 0] },".repeat(50)));
    assert_eq!(many[5..], ["45 more are off the map"]);
}

#[test]
fn a_guess_at_a_texture_set_is_among_the_terrains_assumptions() {
    let folder = tempfile::tempdir().unwrap();
    image::RgbImage::new(4, 4).save(folder.path().join("T_Rock_D.png")).unwrap();
    let terrain =
        slope(&world_in(folder.path(), "layer = [{ texture = { folder = '.' } }, { texture = { folder = '.' } }]"));
    assert!(matches!(terrain.assumptions(), [note] if note.contains("T_Rock_D.png") && note.contains("`albedo`")));
}

#[test]
fn the_village_is_saved_as_it_was_read() {
    let village = World::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../assets/worlds/village.toml")).unwrap();
    let (folder, village) = (tempfile::tempdir().unwrap(), World { tour: None, ..village });
    village.save(folder.path().join("copy.toml")).unwrap();
    assert_eq!(World::open(folder.path().join("copy.toml")).unwrap(), village);
}

#[test]
fn a_row_meets_end_to_end_and_follows_the_slope() {
    let world = world("vegetation = 0\nobject = [{ model = 'wall', along = [[10, 20], [60, 45]] }]");
    let population = world.populate(&slope(&world), None).unwrap();
    let mut end = DVec3::new(10.0, 12.5, 20.0);
    for (_, prop, datum) in population.props() {
        let point = |x: f32| prop.position + DVec3::Y * datum + (prop.basis * Vec3::X * x).as_dvec3();
        assert!(point(-2.0).distance(end) < 1e-3 && prop.basis.y_axis == Vec3::Y, "{prop:?}");
        end = point(2.0);
    }
    assert!(end.distance(DVec3::new(60.0, 25.0, 45.0)) < 1e-3, "{end}");
}

#[test]
fn a_models_lights_and_anti_portal_go_with_each_object_and_scatter_keeps_clear() {
    let world = world(
        "object = [{ model = 'inn', at = [100, 100], turn = 90 }]
        scatter = [{ model = 'bush', density = 2000 }]
        [[model]]\nname = 'inn'\nfrom = 'house'\nlight = [{ at = [0, 2, 6] }]\nanti-portal = [[-1, 0, -1], [1, 1, 1]]",
    );
    let (terrain, mut patches) = (slope(&world), escarp::PatchList::default());
    let mut population = world.populate(&terrain, None).unwrap();
    let (inn, ..) = population.props().next().unwrap();
    let places = |population: &escarp::Population| {
        let (scene, middle) = (population.scene(), |points: &[DVec3]| points.iter().sum::<DVec3>() / 8.0);
        let lights = scene.lights().map(|(_, light)| light.position);
        Vec::from_iter(
            lights.chain(scene.anti_portals().map(|(_, it)| middle(it.points()))).map(|at| (at * 2.0).round() / 2.0),
        )
    };
    assert_eq!(places(&population), [DVec3::new(94.0, 37.0, 100.0), DVec3::new(100.0, 35.5, 100.0)]);

    terrain.select_settled(
        &escarp::View::look_at(DVec3::splat(99.0), DVec3::ZERO, 1.0, UVec2::splat(9)).unwrap(),
        &mut patches,
    );
    population.update(&[&patches]);
    let within =
        |metres| population.props().filter(|it| it.1.position.xz().distance(DVec2::splat(100.0)) < metres).count();
    assert!(within(6.5) == 1 && within(15.0) > 20);

    population.move_prop(inn, DVec3::new(40.0, 0.0, 50.0), Mat3::IDENTITY).unwrap();
    assert_eq!(places(&population), [DVec3::new(40.0, 22.0, 56.0), DVec3::new(40.0, 20.5, 50.0)]);
    population.remove_prop(inn);
    assert_eq!(places(&population), []);
}

#[test]
fn a_layer_keeps_to_its_strips() {
    use escarp_material::{Painter, Square};
    let street = "{ colour = [9, 9, 9], along = [{ points = [[20, 20], [60, 60]], width = 6 }] }";
    let terrain = slope(&world(&format!("layer = [{{ colour = [1, 1, 1] }}, {street}]")));
    let square = Square { level: -2, origin: glam::IVec2::ZERO, side: 100 };
    let weights = Painter::new(terrain.as_ref(), square).weight_of(1).unwrap();
    for (at, weight) in crate::map::lattice(UVec2::splat(100)).map(|at| at.as_dvec2() + 0.5).zip(weights) {
        let aside = at.distance(DVec2::splat(at.element_sum().clamp(40.0, 120.0) / 2.0));
        assert!((aside > 1.0 || weight > 0.9) && (aside < 5.5 || weight == 0.0), "{weight} at {at}");
    }
}

#[test]
fn a_world_has_its_presets_grass_unless_it_has_its_own_or_other_layers() {
    let densities = |text: &str| {
        let (world, terrain) = (world(text), slope(&world(text)));
        Vec::from_iter(world.populate(&terrain, None).unwrap().grass().iter().map(|grass| grass.density))
    };
    assert_eq!(densities("vegetation = 0.5")[0], Some(0.5));
    assert_eq!(densities("vegetation = 0\ngrass = [{ layer = 1, density = 0.3 }]"), [Some(0.3)]);
    for text in ["vegetation = 0", "preset = 'relief'", "layer = [{ texture = 'grass' }]"] {
        assert_eq!(densities(text), [], "{text}");
    }
}
