//! The real window, under Xvfb.

use escarp::{CameraPath, Pose};
use image::RgbImage;

use crate::desktop::Desktop;
use crate::{CONE, WORLD, cone_height};

/// Records a camera path, however brief.
fn record(desktop: &Desktop) -> Vec<Pose> {
    desktop.act("key r");
    CameraPath::open(desktop.folder.path(&desktop.save_with("r"))).unwrap().poses
}

/// Where the camera is now.
pub fn pose(desktop: &Desktop) -> Pose {
    record(desktop).pop().unwrap()
}

/// Holds W and another key until the camera has gone `metres` forward, and returns the poses on the way.
fn go_forward(desktop: &Desktop, other: &str, metres: f64) -> Vec<Pose> {
    let (start, mut poses) = (pose(desktop), Vec::new());
    let forward = (start.target - start.eye).with_y(0.0).normalize();
    desktop.act(&format!("keydown w keydown {other}"));
    desktop.wait_for("W to go forward", || {
        poses.extend(record(desktop));
        ((poses.last()?.eye - start.eye).dot(forward) > metres).then_some(())
    });
    desktop.act(&format!("keyup w keyup {other}"));
    poses
}

fn over_ground(pose: &Pose) -> f64 {
    pose.eye.y - cone_height(pose.eye.x, pose.eye.z)
}

/// Whether a good part of the picture is mainly of one channel.
fn is_mostly(channel: usize) -> impl Fn(&RgbImage) -> bool {
    move |picture| {
        let is_strong = |pixel: &&image::Rgb<u8>| (1..3).all(|other| pixel[channel] / 2 > pixel[(channel + other) % 3]);
        picture.pixels().filter(is_strong).count() * 10 > picture.pixels().len()
    }
}

#[test]
fn it_tours_until_the_user_flies_and_walks_and_never_sinks() {
    let desktop = Desktop::open(&format!("{CONE} --shading plain --size 480x300"));
    desktop.wait_for_title("Escarp: cone.png (tour)");
    let first = pose(&desktop);
    desktop.wait_for("the tour to move", || (pose(&desktop).eye != first.eye).then_some(()));

    desktop.act("key s");
    desktop.wait_for_title("Escarp: cone.png (fly)");
    let still = pose(&desktop);
    desktop.act("mousemove --window WINDOW 350 150 sleep 0.3 mousedown 1 sleep 0.3 mousemove_relative 100 0 mouseup 1");
    let turned = pose(&desktop);
    assert_eq!(turned.eye, still.eye);
    assert!((still.target - still.eye).cross(turned.target - turned.eye).y < 0.0, "dragging right turns right");

    // The wheel speeds it up, and Q takes it down as far as it will go.
    desktop.act("click --repeat 10 --delay 5 4 keydown q");
    desktop.wait_for("a landing", || (over_ground(&pose(&desktop)) < 1.5).then_some(()));
    let skimming = go_forward(&desktop, "q", 150.0);
    assert!(skimming.iter().all(|pose| over_ground(pose) > 0.5), "{skimming:?}");

    desktop.act("key f");
    desktop.wait_for_title("Escarp: cone.png (walk)");
    let walking = go_forward(&desktop, "e", 2.0);
    assert!(walking.iter().all(|pose| (1.3..2.1).contains(&over_ground(pose))), "{walking:?}");

    desktop.act("key t");
    desktop.wait_for_title("Escarp: cone.png (tour)");
    assert!(desktop.quit().success());
}

#[test]
fn it_survives_resizing_and_hiding_and_shows_its_debug_views() {
    let desktop = Desktop::open("world.toml --size 320x200");
    desktop.wait_for_picture("the first size", |picture| picture.dimensions() == (320, 200));
    for (width, height) in [(1, 1), (701, 33), (333, 217)] {
        desktop.act(&format!("windowsize WINDOW {width} {height}"));
        desktop.wait_for_picture("a new size", |picture| picture.dimensions() == (width, height));
    }
    desktop.act("windowunmap --sync WINDOW sleep 0.3 windowmap --sync WINDOW windowfocus --sync WINDOW key s");
    desktop.wait_for_title("Escarp: world.toml (fly)");

    let mut seen = Vec::new();
    // The rest show a population, and this world has none.
    for _ in escarp::DebugView::ALL.into_iter().take_while(|&view| view != escarp::DebugView::Spheres) {
        desktop.act("key v");
        seen.push(desktop.wait_for_picture("another debug view", |picture| !seen.contains(picture)));
    }
    assert!(desktop.quit().success());
}

#[test]
fn the_inspector_holds_a_frame_still_and_steps_through_it() {
    let desktop = Desktop::open("world.toml --size 320x200");
    let step = |keys: &str, place: &str| {
        desktop.act(&format!("key {keys}"));
        desktop.wait_for_title(&format!("Escarp: world.toml (paused at {place})"));
        desktop.wait_for_picture("a picture", |_| true)
    };
    let black = |picture: &RgbImage| picture.pixels().filter(|pixel| pixel.0 == [0; 3]).count();
    let whole = step("i", "anti-aliasing 1/1");
    let with_sky = step("Up Up Up Up Up Up", "sky 1/1");
    desktop.act("key Left");
    let ground = desktop.wait_for_picture("the terrain alone", |picture| black(picture) > 1000);
    assert_eq!((black(&whole), black(&with_sky)), (0, 0));
    desktop.act("key x");
    let grey = |picture: &RgbImage| picture.pixels().filter(|pixel| pixel[0] == pixel[2]).count();
    desktop.wait_for_picture("its depth", |depth| grey(depth) + black(&ground) == 320 * 200);
    assert!(step("x Right", "sky 1/1") == with_sky);
    assert!(step("End Right", "anti-aliasing 1/1") == whole, "the tour and the clouds have stood still");

    desktop.act("key i");
    desktop.wait_for_title("Escarp: world.toml (tour)");
    desktop.wait_for_picture("the tour to go on", |picture| *picture != whole);
    assert!(desktop.quit().success());
}

#[test]
fn tabbing_into_the_panel_leaves_the_keys_working() {
    let desktop = Desktop::open("world.toml --shading plain --size 480x400");
    for (key, mode) in [("f", "walk"), ("t", "tour"), ("s", "fly")] {
        desktop.act(&format!("key Tab sleep 0.3 key {key}"));
        desktop.wait_for_title(&format!("Escarp: world.toml ({mode})"));
    }
}

#[test]
fn frozen_culling_leaves_out_what_was_behind_the_camera() {
    let desktop = Desktop::open("world.toml --shading splat --size 640x200 --disable vertex-skipping");
    let sky = |picture: &RgbImage| picture.pixels().filter(|pixel| pixel[2] > pixel[0]).count();
    desktop.act("key h key s");
    desktop.wait_for_title("Escarp: world.toml (fly)");
    desktop.act("key g mousemove --window WINDOW 320 20 sleep 0.3 mousedown 1 mousemove_relative 0 579 mouseup 1");
    desktop.wait_for("a look at the ground", || Some(pose(&desktop)).filter(|pose| pose.target.y < pose.eye.y - 90.0));
    let frozen = desktop.wait_for_picture("culled ground", |picture| sky(picture) > 0);
    desktop.act("key g");
    desktop.wait_for_picture("the ground to come back", |thawed| sky(thawed) < sky(&frozen));
}

#[test]
fn it_follows_its_world_file_and_outlives_a_mistake_in_it() {
    let desktop = Desktop::open("world.toml --shading splat --size 320x200");
    let edit = |text: &str, reply| desktop.reply(reply, || desktop.folder.write("world.toml", text));
    desktop.act("key s");
    desktop.wait_for_title("Escarp: world.toml (fly)");
    desktop.wait_for_picture("red ground", is_mostly(0));

    let green = WORLD.replace("200, 30, 30", "30, 200, 30");
    assert_eq!(edit(&green, "Reloaded "), "world.toml");
    let before = desktop.wait_for_picture("green ground", is_mostly(1));

    let complaint = edit(&format!("{WORLD}[sun]\ntime = 99"), "escarp: ");
    assert!(complaint.contains("line 6") && complaint.contains("sun.time"), "{complaint}");
    assert!(edit(&WORLD.replace("cone.png", "lost.png"), "escarp: ").contains("lost.png"));
    assert!(desktop.wait_for_picture("a picture", |_| true) == before);

    edit(WORLD, "Reloaded ");
    desktop.wait_for_picture("red ground again", is_mostly(0));
    assert!(desktop.quit().success());
}

#[test]
fn it_saves_what_is_on_show_as_a_world_file() {
    let desktop = Desktop::open("world.toml --shading plain --size 320x200 --time 9");
    assert_eq!(desktop.save_with("ctrl+s"), "world.toml");
    assert_eq!(String::from_utf8(desktop.folder.read("world.toml")).unwrap(), format!("{WORLD}\n[sun]\ntime = 9.0\n"));

    let desktop = Desktop::open(&format!("{CONE} --shading plain --size 320x200 --exaggeration 2"));
    let saved = escarp::Terrain::open(desktop.folder.path(&desktop.save_with("ctrl+s"))).unwrap();
    assert_eq!(saved.height_range(), [200.0, 800.0]);
    desktop.wait_for_title("Escarp: escarp-world-1.toml (tour)");
    assert_eq!(desktop.save_with("ctrl+s"), "escarp-world-1.toml");
}

#[test]
fn saving_under_another_preset_spares_the_world_files_own_layers() {
    let desktop = Desktop::open("world.toml --shading plain --size 320x200 --preset desert");
    let saved = escarp::World::open(desktop.folder.path(&desktop.save_with("ctrl+s"))).unwrap();
    assert_eq!(saved.preset, Some(escarp::Preset::Desert));
    assert_eq!(desktop.folder.read("world.toml"), WORLD.as_bytes());
}

#[test]
fn brushes_edit_and_unsaved_edits_outlive_a_reload_and_an_attempt_to_quit() {
    let mut desktop = Desktop::open("world.toml --edits hill.edits --shading plain --size 480x300");
    let edited = |desktop: &Desktop| escarp::Edits::open(desktop.folder.path("hill.edits")).unwrap().len();
    desktop.act("key b");
    desktop.stroke(330, 230);
    desktop.act("key ctrl+z");
    assert_eq!((desktop.save_with("ctrl+s"), edited(&desktop)), ("hill.edits".into(), 0));

    desktop.stroke(330, 230);
    desktop.reply("Reloaded", || desktop.folder.write("world.toml", WORLD.replace("200, 30", "30, 200")));
    desktop.act("key Escape Escape");
    desktop.wait_for_title("Escarp: world.toml* (fly, raise)");
    assert_eq!(edited(&desktop), 0);
    assert!(desktop.quit_with("Escape Return").success());
    assert!(edited(&desktop) > 100);
}

#[test]
fn undo_goes_by_the_letter_on_any_keyboard_and_outlives_a_reload() {
    let desktop = Desktop::open("world.toml --edits hill.edits --shading plain --size 480x300");
    // Keys go by X11's codes, which are positions. 39 has S on all these keyboards.
    let edited_after = |modifier: &str, keys: &str| {
        let line = format!("keydown {modifier} {keys} key 39 keyup {modifier}");
        desktop.reply("Saved world.toml", || drop(desktop.act(&line)));
        escarp::Edits::open(desktop.folder.path("hill.edits")).unwrap().len()
    };
    desktop.act("key b");
    desktop.stroke(330, 230);
    desktop.reply("Reloaded", || desktop.folder.write("world.toml", WORLD.replace("200, 30", "30, 200")));
    let (edited, before) = (edited_after("ctrl", "sleep 0"), pose(&desktop));
    assert!(edited > 100);
    for (layout, z) in [("de", 29), ("fr", 25), ("ru", 52), ("us", 52)] {
        desktop.set_keyboard(layout);
        assert_eq!(edited_after("ctrl", &format!("key {z}")), 0, "{layout}");
        assert_eq!(edited_after("super", &format!("keydown shift key {z} keyup shift")), edited, "{layout}");
    }
    assert_eq!(pose(&desktop).eye.x, before.eye.x);
}

#[test]
fn resizing_while_a_world_loads_is_harmless() {
    let desktop = Desktop::open("world.toml --shading splat --size 320x200");
    desktop.folder.write("world.toml", WORLD.replace("colour = [200, 30, 30]", "texture = 'rock'"));
    let mut width = 320;
    desktop.wait_for("the reload", || {
        width += 1;
        desktop.act(&format!("windowsize WINDOW {width} 200"));
        desktop.log().contains("Reloaded").then_some(())
    });
    desktop.wait_for_picture("the last size", |picture| picture.width() == width);
    assert!(!desktop.log().contains("escarp: ") && desktop.quit().success());
}

#[test]
fn edits_that_are_saved_on_quitting_are_in_the_world_when_it_is_next_opened() {
    let mut desktop = Desktop::open("world.toml --shading plain --size 480x300");
    desktop.act("key b");
    desktop.stroke(330, 230);
    assert!(desktop.quit_with("Escape d Return").success());
    assert!(escarp::Terrain::open(desktop.folder.path("world.toml")).unwrap().edits().len() > 100);
}
