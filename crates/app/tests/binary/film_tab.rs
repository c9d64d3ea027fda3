//! The Film tab, in the real window.

use std::process::Command;

use escarp::{CameraPath, Pose, World};

use crate::bad_input::assert_refused;
use crate::desktop::Desktop;
use crate::film::orange;
use crate::{Folder, stdout};

const QUICK: &str = "--shading plain --size 800x600 --pixel-error 8";
const THREE_KEYS: &str = r#"{"version": 2, "poses": [
    {"eye": [200, 500, 1100], "target": [1100, 500, 1100], "time": 0},
    {"eye": [640, 500, 1200], "target": [640, 300, 640], "time": 4},
    {"eye": [1100, 500, 1100], "target": [640, 300, 640], "time": 8}
]}"#;

/// On the Film tab, with a world whose tour is `tour.json`.
fn with_three_keys() -> Desktop {
    let folder = Folder::new();
    folder.write("tour.json", THREE_KEYS);
    folder.write("world.toml", format!("{}tour = 'tour.json'", crate::WORLD));
    let desktop = Desktop::open_in(folder, &format!("world.toml {QUICK}"));
    desktop.click("Film");
    desktop.wait_for_text("3 keys");
    desktop
}

/// Saves, and reads the world's tour.
fn saved_keys(desktop: &Desktop) -> Vec<Pose> {
    desktop.reply("Saved world.toml", || drop(desktop.act("key ctrl+s")));
    CameraPath::open(World::open(desktop.folder.path("world.toml")).unwrap().tour.unwrap()).unwrap().poses
}

fn middle(desktop: &Desktop, name: &str) -> [u32; 2] {
    let [left, top, right, bottom] = desktop.control(name).pixels;
    [left.midpoint(right), top.midpoint(bottom)].map(|at| at as u32)
}

fn drag(desktop: &Desktop, [x, y]: [u32; 2], to: [u32; 2]) {
    desktop.point_at(x, y);
    desktop.act("mousedown 1");
    desktop.wait_for_frames(2);
    desktop.point_at(to[0], to[1]);
    desktop.act("mouseup 1");
    desktop.wait_for_frames(3);
}

#[test]
fn keys_are_set_saved_and_rendered_as_the_command_would() {
    let desktop = Desktop::open(&format!("world.toml {QUICK}"));
    desktop.click("Film");
    desktop.click("Add a key");
    for _ in 0..2 {
        desktop.act("keydown e keydown d keydown shift");
        desktop.wait_for_frames(4);
        desktop.act("keyup e keyup d keyup shift key k");
    }
    desktop.wait_for_text("3 keys");
    desktop.fill("Field of view", "30");
    desktop.fill("Roll", "20");
    desktop.click("Its own time of day");
    desktop.fill("Hour", "8");
    desktop.fill("Length", "0.3");
    desktop.wait_for_title("Escarp: world.toml* (fly)");
    let keys = saved_keys(&desktop);
    assert_eq!(Vec::from_iter(keys.iter().map(|key| key.time.unwrap())), [0.0, 0.15, 0.3]);
    assert_eq!([keys[2].fov_y_deg, keys[2].roll_deg, keys[2].hour], [Some(30.0), Some(20.0), Some(8.0)]);
    assert!(keys[0].fov_y_deg.is_none() && keys[0].eye.y < keys[1].eye.y && keys[1].eye.y < keys[2].eye.y);
    assert!(!desktop.log().contains("Reloaded"));
    let folder = desktop.folder.clone();

    desktop.click("Size");
    desktop.click("480×270");
    desktop.click("Draft");
    desktop.click("Render the video…");
    desktop.reply("Wrote 9 pictures to ", || desktop.choose_file("mine.mp4"));
    folder.run("render world.toml --shading plain --pixel-error 8 --size 480x270 --samples 1 --video same.mp4");
    let [mine, same] = ["mine.mp4", "same.mp4"]
        .map(|name| stdout(Command::new("ffmpeg").arg("-i").arg(folder.path(name)).args(["-f", "md5", "-"])));
    assert_eq!(mine, same);
}

#[test]
fn keys_are_scrubbed_retimed_moved_deleted_and_restored() {
    let desktop = with_three_keys();
    let [first, second, third] = [1, 2, 3].map(|key| middle(&desktop, &format!("Timeline key {key}")));
    // The picture is what the panels leave. The last key is straight ahead of the first, and is not drawn from there.
    let [x, y] = [550, desktop.control("Timeline").pixels[1] as u32 / 2];
    desktop.click("Timeline key 1");
    drag(&desktop, [x, y], [x, y - 50]);
    desktop.wait_for_title("Escarp: world.toml (fly)");

    desktop.click_at(first[0].midpoint(second[0]), first[1] - 20);
    desktop.act("key k");
    desktop.wait_for_text("4 keys");
    drag(&desktop, second, [second[0].midpoint(third[0]), second[1]]);
    let keys = saved_keys(&desktop);
    assert!(
        keys.iter().zip([0.0, 2.0, 6.0, 8.0]).all(|(key, time)| (key.time.unwrap() - time).abs() < 0.11),
        "{keys:?}"
    );
    assert!((250.0..600.0).contains(&keys[1].eye.x) && keys[2].eye.x == 640.0, "{keys:?}");

    // From the last key the camera backs straight away, which leaves that key in the middle of the picture.
    desktop.click("Timeline key 4");
    desktop.act("keydown s keydown shift sleep 0.6");
    desktop.wait_for_frames(3);
    desktop.act("keyup s keyup shift");
    drag(&desktop, [x, y], [x, y - 100]);
    let moved = saved_keys(&desktop);
    assert!(moved[3].eye.y > 501.0 && moved[..3] == keys[..3], "{moved:?}");

    desktop.act("key Delete");
    desktop.wait_for_text("3 keys");
    desktop.click("Delete all");
    desktop.wait_for_text("Fly to where the film begins");
    for _ in 0..3 {
        desktop.act("key ctrl+z");
        desktop.wait_for_frames(2);
    }
    assert_eq!(saved_keys(&desktop), keys);
}

#[test]
fn keys_keep_their_places_over_the_ground_at_another_scale() {
    let desktop = with_three_keys();
    desktop.click("Look");
    desktop.fill("Width", "2.56");
    desktop.reply("Reloaded", || desktop.click("Apply the scale"));
    desktop.reply("Reloaded", || desktop.fill("Exaggeration", "4"));
    desktop.click("Film");
    desktop.act("key ctrl+z");
    let ground = crate::cone_height(640.0, 1200.0);
    let (key, expected) = (saved_keys(&desktop)[1], [1280.0, 4.0 * ground + 2.0 * (500.0 - ground), 2400.0]);
    assert!(key.eye.distance(expected.into()) < 1.0, "{key:?}");
}

#[test]
fn a_preview_plays_to_the_end_and_a_recording_is_smoothed() {
    let desktop = with_three_keys();
    desktop.fill("Length", "0.5");
    desktop.click("Play");
    desktop.wait_for("the end", || {
        desktop.texts().iter().any(|it| it.name == "0.5 s" && it.pixels[1] > 400.0).then_some(())
    });
    desktop.click("Record");
    desktop.act("keydown e sleep 1.5 keyup e");
    desktop.click("Record");
    let recorded = saved_keys(&desktop);
    assert!(recorded[0].eye.distance([1100.0, 500.0, 1100.0].into()) < 1e-6 && recorded.len() > 4, "{recorded:?}");
    desktop.click("Smooth");
    let smoothed = saved_keys(&desktop);
    assert!(smoothed.len() < recorded.len() && smoothed.last().unwrap().time == recorded.last().unwrap().time);
}

#[test]
fn a_video_shows_its_progress_and_leaves_nothing_if_it_is_cancelled() {
    let desktop = with_three_keys();
    let files = desktop.folder.list("");
    desktop.click("Render the video…");
    desktop.choose_file("long.mp4");
    desktop.wait_for_text(" of 240 pictures");
    desktop.reply("A video is being rendered", || drop(desktop.act("key Escape")));
    desktop.reply("Cancelled the video", || desktop.click("Cancel"));
    assert_eq!(desktop.folder.list(""), files);
}

#[test]
fn unsaved_keys_outlive_a_reload_and_a_crash_and_replace_no_one_elses() {
    let mut desktop = with_three_keys();
    desktop.act("key k");
    desktop.wait_for_text("4 keys");
    let theirs = THREE_KEYS.replace("500", "650.5");
    desktop.reply("Reloaded", || desktop.folder.write("tour.json", &theirs));
    assert_eq!(saved_keys(&desktop).len(), 4);
    assert_eq!(desktop.folder.read("tour.json"), theirs.as_bytes());

    desktop.act("key k");
    desktop.wait_for_text("5 keys");
    desktop.signal("TERM");
    desktop.wait_for_exit();
    let desktop = Desktop::open_in(desktop.folder.clone(), &format!("world.toml {QUICK}"));
    desktop.reply("Restored", || drop(desktop.act("key Return")));
    assert_eq!(saved_keys(&desktop).len(), 5);
}

#[test]
fn a_track_is_drawn_and_followed_in_the_window() {
    let folder = Folder::new().with_walk();
    assert_refused(&mut folder.command("world.toml --track walk.gpx"), 1, "no coordinates");
    let desktop = Desktop::open_in(folder, "hill.toml --track walk.gpx --shading splat --size 640x480 --pixel-error 8");
    desktop.click("Pause");
    desktop.click("Size");
    desktop.click("480×270");
    desktop.wait_for_picture("the track", |picture| picture.width() == 480 && orange(picture) > 60);
    desktop.click("Hide the track");
    desktop.wait_for_picture("no track", |picture| orange(picture) == 0);
    assert!(desktop.quit().success());
}
