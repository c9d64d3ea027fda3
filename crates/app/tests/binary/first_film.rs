//! From a bare heightmap to a film, with nothing but the window.

use std::process::Command;

use escarp::glam::{DVec2, DVec3};
use escarp::{CameraPath, Pose, Terrain, World};
use image::RgbImage;

use crate::desktop::Desktop;
use crate::dressing::added;
use crate::panel::ground_under_cursor;
use crate::stdout;

const DRAWING: &str = "--shading splat --pixel-error 8";
const VIDEO_SIZE: DVec2 = DVec2::new(480.0, 270.0);

fn open(desktop: &Desktop, name: &str) {
    desktop.click("Open…");
    desktop.reply("Opened", || desktop.choose_file(name));
}

/// Where a pinhole camera with a field of 60° has a point in the video.
fn pixel_of(point: DVec3, key: &Pose) -> DVec2 {
    let ahead = (key.target - key.eye).normalize();
    let (right, to_point) = (ahead.cross(DVec3::Y).normalize(), point - key.eye);
    let aside = DVec2::new(to_point.dot(right), to_point.dot(ahead.cross(right))) / to_point.dot(ahead);
    VIDEO_SIZE / 2.0 + aside * VIDEO_SIZE.y / 2.0 / 30_f64.to_radians().tan()
}

/// The mean, in levels, over the 9×9 pixels around one.
fn difference([one, other]: &[RgbImage; 2], around: DVec2) -> f64 {
    let corner = around.as_uvec2() - 4;
    let [one, other] = [one, other].map(|it| image::imageops::crop_imm(it, corner.x, corner.y, 9, 9).to_image());
    one.iter().zip(other.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / one.len() as f64
}

#[test]
fn a_map_is_opened_scaled_dressed_keyed_saved_reopened_and_filmed() {
    let line = format!("world.toml {DRAWING} --size 640x480");
    let desktop = Desktop::open(&line);
    open(&desktop, "cone.png");
    desktop.wait_for_text("these are guesses");
    for (field, value) in [("Width", "0.32"), ("Lowest point", "100"), ("Highest point", "140")] {
        desktop.fill(field, value);
    }
    desktop.reply("Reloaded", || desktop.click("Apply the scale"));

    desktop.click("Edit");
    desktop.click("Place");
    desktop.click_at(470, 380);
    let plot = ground_under_cursor(&desktop);
    desktop.click("Fly to it");
    desktop.click("Road");
    desktop.click("deep snow");
    let ends = [340, 600].map(|x| {
        desktop.click_at(x, 320);
        ground_under_cursor(&desktop)
    });
    desktop.reply("Built a road", || desktop.click("Finish"));

    desktop.click("Film");
    desktop.click("Add a key");
    for _ in 0..2 {
        desktop.act("keydown d keydown shift");
        desktop.wait_for_frames(3);
        desktop.act("keyup d keyup shift key k");
    }
    desktop.fill("Length", "0.2");
    desktop.click("Save");
    desktop.choose_file("mine");
    desktop.wait_for_title("Escarp: mine.toml (fly, road)");
    let folder = desktop.folder.clone();
    assert!(desktop.quit().success());

    let desktop = Desktop::open_in(folder.clone(), &line);
    open(&desktop, "mine.toml");
    desktop.click("Film");
    desktop.wait_for_text("3 keys");
    desktop.click("Size");
    desktop.click("480×270");
    desktop.click("Draft");
    desktop.click("Render the video…");
    desktop.reply("Wrote 6 pictures to ", || desktop.choose_file("mine.mp4"));
    assert!(desktop.quit().success());

    let world = World::open(folder.path("mine.toml")).unwrap();
    let (terrain, keys) =
        (Terrain::load(&world).unwrap(), CameraPath::open(world.tour.as_ref().unwrap()).unwrap().poses);
    let size = terrain.map_size();
    assert_eq!([size.width, size.heights[0], size.heights[1]].map(f64::round), [320.0, 100.0, 140.0]);
    assert_eq!(added(&terrain, "house").len(), 1);
    assert!(keys[0].eye != keys[1].eye && keys[1].eye != keys[2].eye, "{keys:?}");

    // Beside the same flight without the edits, the video differs at the house and on the road, and not far from them.
    World { edits: None, ..world }.save(folder.path("bare.toml")).unwrap();
    folder.run(&format!("render bare.toml {DRAWING} --size 480x270 --fps 30 --out bare"));
    stdout(Command::new("ffmpeg").args("-i mine.mp4 -start_number 0 %04d.png".split(' ')).current_dir(folder.path("")));
    for (picture, key) in [(0, &keys[0]), (3, &keys[1])] {
        let pair = ["", "bare/"].map(|within| folder.picture(&format!("{within}{picture:04}.png")));
        let [house, road] = [plot + DVec3::Y * 3.0, ends[0].midpoint(ends[1])].map(|point| pixel_of(point, key));
        let levels = [house, road, DVec2::new(440.0, 100.0)].map(|pixel| difference(&pair, pixel));
        assert!(levels[0] > 15.0 && levels[1] > 15.0 && levels[2] < 5.0, "picture {picture}: {levels:?}");
    }
}
