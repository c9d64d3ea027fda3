//! GPX tracks, and the camera that follows them.

use std::fs;

use escarp::{Error, Flight, Terrain, Track};
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::climate::{MARS, UTM_32N};
use crate::{MOUNTAINS, bare, world_in};

/// The mountains, with their south-west sample at `corner` of a `system`, and cells of this size.
fn map(system: Option<&str>, corner: [f64; 2], cell: f64) -> Terrain {
    let (folder, [east, north]) = (tempfile::tempdir().unwrap(), corner);
    let heights = crate::map::lattice(glam::UVec2::splat(129)).map(|at| MOUNTAINS.height(at.as_dvec2() * 32.0));
    let header = format!("ncols 129\nnrows 129\nxllcenter {east}\nyllcenter {north}\ncellsize {cell}\n");
    fs::write(folder.path().join("map.asc"), header + &heights.map(|it| format!("{it:.1} ")).collect::<String>())
        .unwrap();
    system.into_iter().for_each(|system| fs::write(folder.path().join("map.prj"), system).unwrap());
    let world = "heightmap = 'map.asc'\nwater-level = 'none'\nlayer = [{ colour = [90, 90, 90] }]";
    Terrain::load(&world_in(folder.path(), world)).unwrap()
}

/// From 7°E 46°N, for 0.0384° each way.
pub fn in_degrees() -> Terrain {
    map(None, [7.0, 46.0], 0.0003)
}

/// Of points on [`in_degrees`], as shares of its width and depth.
pub fn gpx_of(shares: impl IntoIterator<Item = DVec2>) -> String {
    let point = |at: DVec2| format!(r#"<trkpt lat="{}" lon="{}"/>"#, 46.0 + (1.0 - at.y) * 0.0384, 7.0 + at.x * 0.0384);
    gpx(&shares.into_iter().map(point).collect::<Vec<_>>().join("\n"))
}

fn gpx(points: &str) -> String {
    format!("<?xml version=\"1.0\"?>\n<gpx version=\"1.1\"><trk><trkseg>\n{points}\n</trkseg></trk></gpx>\n")
}

pub fn open(bytes: impl AsRef<[u8]>, terrain: &Terrain) -> Result<Track, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    Track::open(&file, terrain)
}

#[test]
fn a_track_lands_where_its_coordinates_are() {
    // On UTM's central meridian, the northing is 0.9996 of the meridian's arc: 4,984,944.4 m to 45°N. A hundredth of a
    // degree there is 1,111.3 m north and 788.5 m east.
    let utm = map(Some(UTM_32N), [499_000.0, 4_982_000.0], 30.0);
    let track = open(gpx(r#"<trkpt lat="45" lon="9"/><trkpt lat="45.01" lon="9.01"/>"#), &utm).unwrap();
    let first = DVec2::new(1000.0, 4_985_840.0 - 0.9996 * 4_984_944.4);
    let expected = [first, first + DVec2::new(788.3, -1111.4) * 0.9996];
    assert!(track.stretches()[0].iter().zip(expected).all(|(a, b)| a.distance(b) < 0.5), "{track:?}");

    let past_the_date_line = map(None, [179.98, 0.0], 0.0003);
    let track = open(gpx(r#"<trkpt lat="0.01" lon="179.99"/><trkpt lat="0.01" lon="-179.99"/>"#), &past_the_date_line);
    assert!((track.unwrap().length() - 2226.4).abs() < 1.0);
}

#[test]
fn a_track_is_broken_where_it_leaves_the_map() {
    let terrain = in_degrees();
    let shares = [(0.1, 0.2), (0.9, 0.2), (1.1, 0.3), (1.2, 0.4), (0.9, 0.5), (0.5, 0.5)].map(DVec2::from);
    let track = open(gpx_of(shares), &terrain).unwrap();
    assert_eq!((track.stretches().len(), track.points_off_the_map()), (2, 2));
    assert!(track.stretches()[1][1].distance(terrain.extent() / 2.0) < 0.01);
    assert!((track.length() - 1.2 * terrain.extent().x).abs() < 0.01);
}

#[test]
fn no_tree_grows_on_a_track_and_the_rest_of_the_forest_stands() {
    let (terrain, world) = (in_degrees(), crate::world("scatter = [{ model = 'conifer', density = 200 }]"));
    let (middle, shares) = (terrain.extent() / 2.0, (0..=20_000).map(|step| DVec2::new(f64::from(step) / 2e4, 0.5)));
    let corridor = open(gpx_of(shares), &terrain).unwrap().corridor(&terrain);
    let [whole, cleared] = [&[][..], &corridor].map(|strips| {
        let population = world.populate_clear_of(strips, &terrain, None).unwrap();
        let found = terrain.queries().objects_in(&population, middle - 60.0, middle + 60.0).unwrap();
        Vec::from_iter(found.map(|it| (it.position.z - middle.y).abs()))
    });
    let count = |trees: &[f64], aside: std::ops::Range<f64>| trees.iter().filter(|it| aside.contains(it)).count();
    assert!(count(&whole, 0.0..4.0) > 5 && count(&cleared, 0.0..4.0) == 0);
    assert_eq!(count(&whole, 15.0..60.0), count(&cleared, 15.0..60.0));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let (terrain, clean) = (in_degrees(), gpx(r#"<trkpt lat="46.01" lon="7.01"/><trkpt lat="46.02" lon="7.03"/>"#));
    let utf_16: Vec<u8> = "\u{feff}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let latin_1 = clean
        .replace("<trk>", "<trk><name>Col de ~</name>")
        .bytes()
        .map(|it| if it == b'~' { 0xe9 } else { it })
        .collect();
    let texts = [
        format!("\u{feff}\r\n  {}", clean.replace('\n', "\r\n")),
        clean
            .replace("\"46.01\"", "' 46.01 '")
            .replace("/>", "><ele>5</ele><extensions><x:hr>90</x:hr></extensions></trkpt>"),
        clean
            .replace("<trk><trkseg>", "<wpt lat='1' lon='1'/><rte>")
            .replace("</trkseg></trk>", "</rte>")
            .replace("trkpt", "rtept"),
        clean.replace(
            "<trk>",
            "<!-- <trkpt/> --><rte><rtept lat='1' lon='1'/></rte><trk><desc><![CDATA[<trkpt>]]> & </desc>",
        ),
        clean.replace("<trk>", &format!("{}{}<trk>", "<a>".repeat(100_000), "</a>".repeat(100_000))),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf_16, latin_1]) {
        assert_eq!(open(&bytes, &terrain).unwrap(), open(&clean, &terrain).unwrap());
    }
}

#[test]
fn a_broken_file_or_a_track_that_has_no_place_is_refused_with_its_cause() {
    let (terrain, good) = (in_degrees(), gpx_of([DVec2::splat(0.2), DVec2::splat(0.7)]));
    let refusal = |text: &str, terrain: &Terrain| open(text, terrain).expect_err(text).to_string();
    for (text, cause) in [
        (String::new(), "not a GPX file"),
        ("<kml><Document/></kml>".into(), "not a GPX file"),
        ("{\"type\": \"LineString\"}".into(), "not a GPX file"),
        (good.replace("</trk></gpx>\n", ""), "line 5: it is cut short"),
        (good.replace("</trkseg>", "</trk\nsegment>"), "line 5: its XML is broken"),
        (gpx(r#"<trkpt lat="46,01" lon="7,01"/>"#), "line 3: `lon` must be degrees from -180 to 180, not `7,01`"),
        (gpx(r#"<trkpt lat="NaN" lon="7"/>"#), "`lat` must be degrees"),
        (gpx(r#"<trkpt lat="96" lon="7"/>"#), "`lat` must be degrees from -90 to 90"),
        (gpx(r#"<trkpt lon="7"/>"#), "no `lat`"),
        ("<gpx><wpt lat='46.01' lon='7.01'/></gpx>".into(), "no track or route"),
        (gpx_of([DVec2::splat(0.5); 3]), "stays in one place"),
        (
            gpx(r#"<trkpt lat="7.01" lon="46.01"/><trkpt lat="7.02" lon="46.02"/>"#),
            "off the map: it starts at latitude 7.01",
        ),
    ] {
        let message = refusal(&text, &terrain);
        assert!(message.contains(cause) && !message.contains('\n'), "{text}\n{message}");
    }
    assert!(refusal(&good, &MOUNTAINS.terrain(&bare())).contains("the map has no coordinates"));
    for system in [Some(MARS), None] {
        assert!(refusal(&good, &map(system, [499_000.0, 2_700_000.0], 30.0)).contains("no way is known"));
    }
    for length in 0..good.trim_end().len() {
        assert!(open(&good[..length], &terrain).is_err(), "{}", &good[..length]);
    }
}

#[test]
fn the_camera_follows_any_track_from_end_to_end_and_keeps_it_in_sight() {
    let terrain = in_degrees();
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (stride, mut at, mut angle) = (0.03 * random.f64().powi(2) + 1e-4, DVec2::splat(0.5), 0.0);
        let wander = (0..120).map(|step| {
            // Half of them turn back the way that they came.
            angle += if seed % 2 == 0 && step == 60 { std::f64::consts::PI } else { random.f64() - 0.5 };
            at = (at + DVec2::from_angle(angle) * stride).clamp(DVec2::splat(0.02), DVec2::splat(0.98));
            at
        });
        let track = open(gpx_of(wander), &terrain).unwrap();
        let flight = Flight::new(&track.camera_path(&terrain), &terrain, None).unwrap();
        let poses: Vec<_> =
            (0..=flight.duration() as u32 * 10).map(|it| flight.pose_at(f64::from(it) / 10.0)).collect();
        let way = |from: DVec3, to: DVec3| (to - from).normalize();
        let shows = |pose: &escarp::Pose, point: DVec2| {
            let spot = DVec3::new(point.x, terrain.floor_at(point), point.y);
            let is_clear = |between: DVec3| between.y > terrain.floor_at(between.xz());
            way(pose.eye, spot).dot(way(pose.eye, pose.target)) > 0.3_f64.cos()
                && (0..40).all(|step| is_clear(pose.eye.lerp(spot, f64::from(step) / 42.0)))
        };
        let points = &track.stretches()[0];
        assert!(shows(&poses[0], points[0]) && shows(&poses[poses.len() - 1], points[points.len() - 1]), "seed {seed}");
        assert!(points.iter().all(|&point| poses.iter().any(|pose| shows(pose, point))), "seed {seed}");
        for pair in poses.windows(2) {
            let turn = way(pair[0].eye, pair[0].target).angle_between(way(pair[1].eye, pair[1].target));
            assert!(turn < 0.08, "seed {seed} turns by {turn} in a tenth of a second");
        }
    }
}
