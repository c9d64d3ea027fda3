//! The Edit tab, in the real window.

use escarp::glam::{DVec2, DVec3, Vec3Swizzles};
use escarp::{Alteration, Miss, Placement, Terrain, World};

use crate::desktop::Desktop;
use crate::{Folder, WORLD};

const LINE: &str = "world.toml --shading plain --size 640x480 --pixel-error 8";
/// It looks straight down on the plain, with north at the top.
const EYE: DVec3 = DVec3::new(60.0, 300.0, 130.0);
const TRIANGLE: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [2, 2, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "sail.bin", "byteLength": 36}]}"#;

fn editing() -> Desktop {
    let folder = Folder::new();
    let layers = "[{ colour = [200, 30, 30] }, { name = 'tar', colour = [9, 9, 9], height = { above = 999 } }]";
    folder.write("world.toml", WORLD.replace("[{ colour = [200, 30, 30] }]", layers) + "tour = 'above.json'\n");
    let target = EYE - DVec3::new(0.0, 100.0, 0.1);
    folder.write("above.json", format!(r#"{{"poses": [{{"eye": {EYE}, "target": {target}}}]}}"#));
    let desktop = Desktop::open_in(folder, LINE);
    desktop.click("Edit");
    desktop
}

/// The plain that is drawn at a pixel.
fn ground(x: u32, y: u32) -> DVec2 {
    let metres_a_pixel = 200.0 * 30_f64.to_radians().tan() / 240.0;
    EYE.xz() + (DVec2::new(x.into(), y.into()) - DVec2::new(320.0, 240.0)) * metres_a_pixel
}

/// In one leap, which the window may well get between two frames.
fn drag(desktop: &Desktop, [x, y]: [u32; 2], [to_x, to_y]: [u32; 2]) {
    desktop.point_at(x, y);
    desktop.act(&format!("mousedown 1 mousemove --window WINDOW {to_x} {to_y} mouseup 1"));
    desktop.wait_for_frames(3);
}

fn saved(desktop: &Desktop) -> (World, Terrain) {
    desktop.reply("Saved world.toml", || drop(desktop.act("key ctrl+s")));
    let world = World::open(desktop.folder.path("world.toml")).unwrap();
    let terrain = Terrain::load(&world).unwrap();
    (world, terrain)
}

pub fn added(terrain: &Terrain, name: &str) -> Vec<Placement> {
    let of_name = |alteration| match alteration {
        Alteration::Add { model, placement, .. } if model.starts_with(name) => Some(placement),
        _ => None,
    };
    terrain.alterations().list().filter_map(of_name).collect()
}

#[test]
fn models_and_lights_are_placed_moved_and_deleted_with_one_undo_and_outlive_a_crash() {
    let mut desktop = editing();
    desktop.folder.write("sail.gltf", TRIANGLE);
    desktop.folder.write("sail.bin", bytemuck::cast_slice(&[0.0_f32, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 2.0, 0.0]));
    desktop.click("Place");
    drag(&desktop, [360, 200], [420, 200]);
    desktop.click("Add a glTF file…");
    desktop.reply("Reloaded", || desktop.choose_file("sail.gltf"));
    desktop.click_at(500, 150);
    desktop.click("Light");
    desktop.click_at(400, 350);
    desktop.fill("Range", "55");

    desktop.click("Select");
    drag(&desktop, [400, 351], [450, 351]);
    desktop.click_at(360, 200);
    desktop.wait_for_text("Selected: house");
    drag(&desktop, [360, 200], [380, 260]);
    desktop.act("key bracketright");
    desktop.fill("Scale", "2");
    desktop.click("Delete");
    desktop.click_at(450, 351);
    desktop.wait_for_text("Selected: light");
    desktop.act("key Delete");
    let (world, terrain) = saved(&desktop);
    assert!(world.lights.is_empty() && added(&terrain, "house").is_empty());

    desktop.act("key ctrl+z ctrl+z ctrl+z ctrl+y");
    desktop.wait_for_frames(2);
    let copies = desktop.folder.path("data/escarp/recovery-1");
    desktop.wait_for("a recovery copy", || {
        let copy = copies.read_dir().ok()?.next()?.ok()?.path();
        (copy.join("settings.json").exists() && copy.join("unsaved.edits").exists()).then_some(())
    });
    desktop.signal("TERM");
    desktop.wait_for_exit();
    let desktop = Desktop::open_in(desktop.folder.clone(), LINE);
    desktop.reply("Restored", || drop(desktop.act("key Return")));

    let (world, terrain) = saved(&desktop);
    let ([house], [light]) = (&added(&terrain, "house")[..], &world.lights[..]) else { panic!("{world:?}") };
    assert!(house.position.xz().distance(ground(380, 260)) < 1.5, "{house:?}");
    // It was dragged to face east, and then turned 15° toward the south.
    assert!((house.basis.z_axis.xz() / 2.0).abs_diff_eq([0.966, 0.259].into(), 0.02), "{house:?}");
    assert!(light.at.xz().distance(ground(450, 350)) < 1.5 && light.range == Some(55.0), "{light:?}");
    let population = world.populate(&terrain, None).unwrap();
    let sail = ground(500, 150);
    assert_eq!(terrain.queries().objects_in(&population, sail - 1.5, sail + 1.5).unwrap().count(), 1);
}

#[test]
fn quick_strokes_roads_and_water_are_saved_as_they_were_drawn() {
    let desktop = editing();
    let across = |y: u32| (340..=460).step_by(4).map(move |x| ground(x, y));
    desktop.click("Cut");
    desktop.fill("Radius", "10");
    drag(&desktop, [340, 60], [460, 60]);
    desktop.click("Plant");
    desktop.fill("Strength", "100");
    drag(&desktop, [340, 130], [460, 130]);
    desktop.click("Clear");
    desktop.click_at(340, 130);

    desktop.click("Lake");
    desktop.click_at(400, 230);
    desktop.wait_for_text("no dry hollow");
    desktop.click("Dismiss");
    desktop.click("Lower");
    desktop.fill("Radius", "25");
    drag(&desktop, [380, 230], [420, 230]);
    desktop.click("Lake");
    desktop.reply("Reloaded", || desktop.click_at(400, 230));

    desktop.click("Road");
    desktop.click("tar");
    [340, 400, 470].into_iter().for_each(|x| desktop.click_at(x, 340));
    desktop.reply("Built a road", || drop(desktop.act("key Return")));
    desktop.click("River");
    [600, 330].into_iter().for_each(|x| desktop.click_at(x, 420));
    desktop.reply("Reloaded", || desktop.click("Finish"));

    let (_, terrain) = saved(&desktop);
    let ground_is = terrain.queries();
    assert!(across(60).all(|at| ground_is.height_at(at.x, at.y) == Err(Miss::Hole)));
    let trees = added(&terrain, "spruce");
    assert!(trees.len() > 30 && trees.iter().all(|tree| tree.position.xz().distance(ground(340, 130)) > 29.0));
    assert!(across(340).all(|at| ground_is.material_at(at.x, at.y).unwrap()[0].0 == 1));
    let waters = |terrain: &Terrain| {
        let is_wet = |at: DVec2| terrain.queries().water_at(at.x, at.y).unwrap().is_some();
        [ground(400, 230), ground(400, 420), ground(400, 340)].map(is_wet)
    };
    assert_eq!(waters(&terrain), [true, true, false]);

    desktop.reply("Reloaded", || drop(desktop.act("key ctrl+z ctrl+z")));
    let (_, terrain) = saved(&desktop);
    assert_eq!(waters(&terrain), [true, false, false]);
    assert!(across(340).all(|at| terrain.queries().material_at(at.x, at.y).unwrap()[0].0 == 0));
}
