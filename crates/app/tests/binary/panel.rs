//! The panel's tabs and dialogs, in the real window.

use std::os::unix::fs::PermissionsExt;

use escarp::glam::DVec3;
use escarp::{Preset, Terrain, World};

use crate::desktop::Desktop;
use crate::{CONE, Folder, WORLD, cone_height};

const QUICK: &str = "--shading plain --size 640x480 --pixel-error 8";

/// Every number in `text`.
fn numbers(text: &str) -> Vec<f64> {
    text.split([' ', ',', '°']).filter_map(|word| word.parse().ok()).collect()
}

/// As the status bar has it.
pub fn ground_under_cursor(desktop: &Desktop) -> DVec3 {
    let places = desktop.texts().into_iter().filter(|it| it.name.ends_with("m high"));
    let place = numbers(&places.max_by_key(|it| it.pixels[1] as u32).expect("ground under the cursor").name);
    DVec3::new(place[0], place[2], place[1])
}

#[test]
fn the_look_tab_saves_what_it_shows() {
    let desktop = Desktop::open(&format!("{CONE} --preset relief {QUICK}"));
    let hour = desktop.control("Time of day").value.unwrap();
    assert!(("16:00".."18:00").contains(&&*hour), "this preset's sun is 35° up in the north-west, not at {hour}");
    desktop.fill("Time of day", "7:30");
    let bearing = numbers(&desktop.control("Sun's bearing").value.unwrap())[0];
    assert!((80.0..100.0).contains(&bearing), "{bearing}");
    desktop.fill("Sun's height", "12");
    desktop.fill("Exposure", "-1.5");
    desktop.click("Layers");
    desktop.click("hills");
    desktop.reply("Reloaded", || desktop.fill("above", "0.45"));
    desktop.click("Save As…");
    desktop.reply("Saved ", || desktop.choose_file("mine"));
    desktop.wait_for_title("Escarp: mine.toml (tour)");

    let saved = World::open(desktop.folder.path("mine.toml")).unwrap();
    let look = saved.look();
    assert_eq!((look.sun.azimuth.round(), look.sun.elevation, look.exposure), (bearing as f32, 12.0, Some(-1.5)));
    let mut expected = Preset::Relief.world().layers.clone();
    expected[2].relief.as_mut().unwrap().above = Some(0.45);
    assert_eq!(saved.layers, expected);
}

#[test]
fn exaggeration_keeps_the_camera_as_high_over_the_ground_and_the_cursor_reads_true_heights() {
    let desktop = Desktop::open(&format!("world.toml {QUICK}"));
    desktop.click("Fly");
    let clearance = |factor: f64| {
        let eye = crate::window::pose(&desktop).eye;
        eye.y - factor * cone_height(eye.x, eye.z)
    };
    let before = clearance(1.0);
    desktop.reply("Reloaded", || desktop.fill("Exaggeration", "4"));
    assert!(before > 20.0 && (clearance(4.0) - before).abs() < 2.0, "{before} m became {}", clearance(4.0));

    desktop.click("Measure");
    let [first, second] = [(480, 400), (600, 420)].map(|(x, y)| {
        desktop.click_at(x, y);
        let place = ground_under_cursor(&desktop);
        assert!((place.y - cone_height(place.x, place.z)).abs() < 1.0, "{place:?}");
        place
    });
    let distance = numbers(&desktop.wait_for_text("m on the map"))[0];
    assert!((distance - (first - second).with_y(0.0).length()).abs() < 1.5, "{distance}");

    desktop.act("key v key v");
    desktop.wait_for_text("Debug view: lod");
}

#[test]
fn an_error_is_shown_whole_until_it_is_dismissed() {
    let desktop = Desktop::open(&format!("world.toml {QUICK}"));
    let name = format!("{}.toml", "long-".repeat(30));
    desktop.folder.write(&name, format!("{WORLD}[sun]\ntime = 99"));
    desktop.click("Open…");
    desktop.choose_file("lost.png");
    desktop.wait_for_text("There is no file");
    let printed = desktop.reply("escarp: ", || desktop.choose_file(&name));
    desktop.control("Dismiss");
    let [left, top, right, bottom] = desktop.texts().into_iter().find(|it| it.name == printed).unwrap().pixels;
    assert!(left >= 300.0 && top >= 0.0 && right <= 640.0 && bottom <= 480.0, "{left} {top} {right} {bottom}");
    desktop.click("Dismiss");
    assert!(desktop.texts().iter().all(|it| it.name != printed));
}

#[test]
fn saving_under_another_name_spares_the_old_files_and_asks_before_it_replaces_one() {
    let desktop = Desktop::open(&format!("world.toml {QUICK}"));
    let other = "version = 1\npreset = 'desert'\n";
    desktop.folder.write("other.toml", other);
    desktop.act("key b");
    desktop.stroke(480, 380);
    desktop.act("key ctrl+shift+s");
    desktop.choose_file("other.toml");
    desktop.wait_for_text("Save again to replace it");
    assert_eq!(desktop.folder.read("other.toml"), other.as_bytes());
    desktop.click("Save here");
    desktop.wait_for_title("Escarp: other.toml (fly, raise)");
    assert!(Terrain::open(desktop.folder.path("other.toml")).unwrap().edits().len() > 100);
    assert_eq!(World::open(desktop.folder.path("other.toml")).unwrap().preset, None);
    assert!(desktop.folder.path("other.edits").exists() && desktop.folder.read("world.toml") == WORLD.as_bytes());
}

#[test]
fn on_a_small_dense_screen_the_window_fits_and_quitting_asks_where_to_save() {
    let folder = Folder::new();
    let mut command = folder.command(&format!("{CONE} --preset relief --shading plain --pixel-error 8"));
    command.env("WINIT_X11_SCALE_FACTOR", "2");
    let mut desktop = Desktop::run(command, folder);
    assert!(desktop.act("getwindowgeometry WINDOW").contains("800x600"));
    desktop.click("Edit");
    desktop.click("Raise");
    desktop.stroke(700, 460);
    desktop.act("key Escape Return");
    desktop.control("File name");
    desktop.act("type mine");
    assert!(desktop.quit_with("Return").success());
    assert!(Terrain::open(desktop.folder.path("mine.toml")).unwrap().edits().len() > 100);
}

/// With no portal to reach, the desktop's dialog is `zenity`. This one answers at once.
#[test]
fn a_desktop_shows_its_own_dialogs() {
    let folder = Folder::new();
    folder
        .write("zenity", "#!/bin/sh\ncase \"$*\" in *--save*) echo \"$PWD/copy\";; *) echo \"$PWD/cone.png\";; esac\n");
    std::fs::set_permissions(folder.path("zenity"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = folder.command(&format!("world.toml {QUICK}"));
    command.env("XDG_CURRENT_DESKTOP", "GNOME").env("PATH", folder.path(""));
    command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", folder.path("no-bus").display()));
    let desktop = Desktop::run(command, folder);
    desktop.click("Save As…");
    desktop.wait_for_title("Escarp: copy.toml (tour)");
    desktop.click("Open…");
    desktop.wait_for_title("Escarp: cone.png (tour)");
}
