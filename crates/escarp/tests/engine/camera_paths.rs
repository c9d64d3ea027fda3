//! Camera paths, the flights through them, and the tour.

use std::fs;

use escarp::{CameraPath, Error, Flight, Pose, Terrain};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::map::Map;
use crate::{MOUNTAINS, bare, world};

fn open(text: &str) -> Result<CameraPath, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    CameraPath::open(&file)
}

/// Each stop is an eye and its time. All look at the middle of the mountains.
fn path(stops: &[([f64; 3], Option<f64>)]) -> CameraPath {
    let pose = |&(eye, time): &([f64; 3], _)| Pose { time, ..Pose::new(eye.into(), DVec3::new(2000.0, 0.0, 2000.0)) };
    CameraPath { fov_y_deg: 45.0, ease: false, poses: stops.iter().map(pose).collect() }
}

fn zigzag() -> CameraPath {
    path(&[
        ([0.1, 9000.0, 0.0], Some(5.0)),
        ([900.0, 9500.0, 100.0], None),
        ([1000.0, 9100.0, 1500.0], Some(11.0)),
        ([3000.0, 9300.0, 1000.0], Some(20.0)),
    ])
}

fn direction(pose: &Pose) -> DVec3 {
    (pose.target - pose.eye).normalize()
}

fn eyes(flight: &Flight, every: f64) -> Vec<DVec3> {
    (0..=(flight.duration() / every) as u32).map(|step| flight.pose_at(f64::from(step) * every).eye).collect()
}

#[track_caller]
fn assert_stays_above_ground(flight: &Flight, map: &Map, terrain: &Terrain) {
    for eye in eyes(flight, 0.013).into_iter().filter(|eye| map.contains(eye.xz())) {
        let floor = map.height(eye.xz()).max(terrain.water_level().map_or(f64::MIN, f64::from));
        assert!(eye.y > floor + 1.0, "{eye} is not clear of {floor}");
    }
}

#[test]
fn a_saved_path_reads_back_the_same() {
    let folder = tempfile::tempdir().unwrap();
    zigzag().save(folder.path().join("path.json")).unwrap();
    assert_eq!(CameraPath::open(folder.path().join("path.json")).unwrap(), zigzag());
    let least = open(r#"{"poses": [{"eye": [1, 2, 3], "target": [2000, 0, 2000]}]}"#).unwrap();
    assert_eq!(least, CameraPath { fov_y_deg: 60.0, ..path(&[([1.0, 2.0, 3.0], None)]) });
}

#[test]
fn a_path_is_written_in_the_oldest_version_that_holds_it() {
    let file = tempfile::tempdir().unwrap();
    let file = file.path().join("path.json");
    type Change = fn(&mut CameraPath);
    let changes: [(Change, u32); 5] = [
        (|_| (), 1),
        (|path| path.ease = true, 2),
        (|path| path.poses[1].fov_y_deg = Some(20.0), 2),
        (|path| path.poses[2].roll_deg = Some(-12.5), 2),
        (|path| path.poses[3].hour = Some(26.0), 2),
    ];
    for (change, version) in changes {
        let mut path = zigzag();
        change(&mut path);
        path.save(&file).unwrap();
        let text = fs::read_to_string(&file).unwrap();
        assert!(text.starts_with(&format!(r#"{{"version":{version},"#)), "{text}");
        assert_eq!(text.contains("ease"), version == 2, "{text}");
        assert_eq!(CameraPath::open(&file).unwrap(), path);
    }
}

#[test]
fn version_1_flies_at_speed_and_version_2_eases_in_and_out() {
    let terrain = MOUNTAINS.terrain(&bare());
    let poses =
        r#""poses": [{"eye": [0, 9000, 0], "target": [0, 0, 9]}, {"eye": [400, 9000, 0], "target": [0, 0, 9]}]"#;
    for (header, eases) in [
        ("", false),
        (r#""version": 1,"#, false),
        (r#""version": 2,"#, true),
        (r#""version": 2, "ease": false,"#, false),
        (r#""ease": true,"#, true),
    ] {
        let flight = Flight::new(&open(&format!("{{{header}{poses}}}")).unwrap(), &terrain, None).unwrap();
        let speeds: Vec<_> = eyes(&flight, 0.01).windows(2).map(|pair| (pair[1].x - pair[0].x) / 0.01).collect();
        match eases {
            true => assert!(speeds[0] < 1.0 && speeds[speeds.len() - 1] < 3.0 && speeds[200] > 100.0, "{header}"),
            false => assert!(speeds.iter().all(|speed| (speed - 100.0).abs() < 1e-6), "{header}"),
        }
    }
}

#[test]
fn a_pose_zooms_and_banks_to_the_right() {
    let pose = Pose { fov_y_deg: Some(90.0), roll_deg: Some(90.0), ..Pose::new(DVec3::ZERO, DVec3::NEG_Z) };
    let view = pose.view(30.0, UVec2::splat(100)).unwrap();
    // Facing north with its right side down, its top is to the east.
    assert!(view.basis.y_axis.abs_diff_eq(glam::Vec3::X, 1e-6) && view.forward().abs_diff_eq(glam::Vec3::NEG_Z, 1e-6));
    assert!((view.focal_length() - 50.0).abs() < 1e-3);
}

#[test]
fn zoom_roll_and_hour_meet_each_pose_and_never_overshoot() {
    let terrain = MOUNTAINS.terrain(&bare());
    for seed in 0..60 {
        let (mut random, mut time) = (fastrand::Rng::with_seed(seed), 0.0);
        let mut pose = |_| {
            time += 0.1 + random.f64().powi(3) * 8.0;
            let mut maybe = |most: f32| random.bool().then(|| 0.1 + random.f32() * most);
            let (fov_y_deg, roll_deg, hour) = (maybe(169.0), maybe(400.0), maybe(48.0));
            Pose { time: Some(time), fov_y_deg, roll_deg, hour, ..Pose::new(DVec3::Y * 9000.0, DVec3::X) }
        };
        let path = CameraPath { ease: seed % 2 == 0, ..CameraPath::new((0..6).map(&mut pose).collect()) };
        let flight = Flight::new(&path, &terrain, None).unwrap();
        let channels: [fn(&Pose) -> Option<f32>; 3] =
            [|it| it.fov_y_deg.or(Some(60.0)), |it| it.roll_deg.or(Some(0.0)), |it| it.hour];
        for value in channels {
            let keys = path.times().into_iter().zip(&path.poses).filter_map(|(time, it)| Some((time, value(it)?)));
            for pair in keys.collect::<Vec<_>>().windows(2) {
                let [(start, first), (end, last)] = [pair[0], pair[1]];
                let at = |step| value(&flight.pose_at(start + (end - start) * f64::from(step) / 50.0)).unwrap();
                assert!((at(0) - first).abs() < 1e-3 && (at(50) - last).abs() < 1e-3, "seed {seed}");
                assert!((0..50).all(|step| (at(step + 1) - at(step)) * (last - first).signum() > -1e-4), "seed {seed}");
            }
        }
    }
}

#[test]
fn a_pose_with_an_hour_has_the_sun_of_a_world_at_that_time() {
    let (terrain, pose) = (MOUNTAINS.terrain(&bare()), Pose::new(DVec3::Y, DVec3::X));
    let (noon, dawn) = (world("sun = { time = 12, latitude = -30 }"), world("sun = { time = 6.5, latitude = -30 }"));
    assert_eq!(pose.sun(&noon, &terrain), None);
    for hour in [6.5, 30.5] {
        assert_eq!(Pose { hour: Some(hour), ..pose }.sun(&noon, &terrain), Some(dawn.look().sun));
    }
}

#[test]
fn smoothing_takes_the_shakes_out_of_a_recording_and_keeps_its_course() {
    let (terrain, mut random) = (MOUNTAINS.terrain(&bare()), fastrand::Rng::with_seed(1));
    let course = |time: f64| DVec3::new(50.0 * time, 9000.0, 200.0 * (time / 6.0).sin());
    let mut shake = || DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5;
    // It looks south, where bearings wrap round.
    let pose = |time: f64| {
        let eye = course(time) + shake() * 6.0;
        Pose { time: Some(time), ..Pose::new(eye, eye + DVec3::Z + shake() * 0.2) }
    };
    let recorded = CameraPath::new((0..=100).map(|step| f64::from(step) * 0.2).map(pose).collect());
    let smoothed = recorded.smoothed(1.0).unwrap();
    let [before, after] = [&recorded, &smoothed].map(|path| Flight::new(path, &terrain, None).unwrap());
    for of in [|pose: &Pose| pose.eye, direction] {
        let jolts = |flight: &Flight| -> f64 {
            let at = |frame: u32| of(&flight.pose_at(f64::from(frame) / 30.0));
            (60..540).map(|frame| (at(frame - 1) + at(frame + 1) - 2.0 * at(frame)).length()).sum()
        };
        assert!(jolts(&after) < jolts(&before) / 20.0, "{} from {}", jolts(&after), jolts(&before));
        for end in [0.0, 20.0] {
            assert!(of(&after.pose_at(end)).abs_diff_eq(of(&before.pose_at(end)), 1e-6));
        }
    }
    assert_eq!((smoothed.poses.len(), after.duration()), (21, 20.0));
    for pose in &smoothed.poses {
        assert!(pose.eye.distance(course(pose.time.unwrap())) < 5.0 && direction(pose).z > 0.98, "{pose:?}");
    }
    assert!([0.0, f64::NAN].into_iter().all(|seconds| recorded.smoothed(seconds).is_err()));
    assert_eq!(CameraPath::new(recorded.poses[..1].into()).smoothed(1.0).unwrap().poses.len(), 1);
}

#[test]
fn a_mistaken_path_is_refused_with_its_cause() {
    let poses =
        |second: &str| format!("{{\"poses\": [{{\"eye\": [0,1,0], \"target\": [1,1,1], \"time\": 2}},\n{second}]}}");
    for (text, cause) in [
        (poses(r#"{"eye": [NaN, 0, 0], "target": [1, 1, 1]}"#), "line 2: NaN"),
        (poses(r#"{"eye": [0, -Infinity, 0], "target": [1, 1, 1]}"#), "line 2: NaN and infinity"),
        (poses(r#"{"eye": [1e300, 0, 0], "target": [1, 1, 1]}"#), "pose 1: the eye and the target must be finite"),
        (poses(r#"{"eye": [1, 1, 1], "target": [1, 1, 1]}"#), "pose 1: the eye and the target are the same"),
        (poses(r#"{"eye": [0, 0, 0], "target": [1, 1, 1], "time": 2}"#), "pose 1: its time must be later"),
        (poses(r#"{"eye": [0, 0], "target": [1, 1, 1]}"#), "line 2"),
        (poses(r#"{"eye": [0, 0, 0]}"#), "`target`"),
        (poses(r#"{"eye": [0, 0, 0], "target": [1, 1, 1], "tiem": 3}"#), "`tiem`"),
        (r#"{"fov_y_deg": 0, "poses": [{"eye": [0, 0, 0], "target": [1, 1, 1]}]}"#.into(), "field of view"),
        (r#"{"fov": 30, "poses": [{"eye": [0, 0, 0], "target": [1, 1, 1]}]}"#.into(), "`fov`"),
        (r#"{"version": 3, "poses": []}"#.into(), "version 1 to 2"),
        (poses(r#"{"eye": [0, 0, 0], "target": [1, 1, 1], "fov_y_deg": 200}"#), "pose 1: the field of view"),
        (poses(r#"{"eye": [0, 0, 0], "target": [1, 1, 1], "roll_deg": -1e9}"#), "pose 1: its roll"),
        (poses(r#"{"eye": [0, 0, 0], "target": [1, 1, 1], "hour": -1}"#), "pose 1: its hour"),
        (r#"{"poses": []}"#.into(), "no poses"),
        (r#"{"poses": [{"eye": [0, 0"#.into(), "line 1"),
    ] {
        let message = open(&text).expect_err(&text).to_string();
        assert!(message.contains(cause) && !message.contains('\n'), "{text}\n{message}");
    }
}

#[test]
fn a_flight_passes_through_each_pose_at_its_time() {
    let (terrain, path) = (MOUNTAINS.terrain(&bare()), zigzag());
    for (duration, times) in [(None, [0.0, 3.0, 6.0, 15.0]), (Some(5.0), [0.0, 1.0, 2.0, 5.0])] {
        let flight = Flight::new(&path, &terrain, duration).unwrap();
        assert_eq!(flight.duration(), times[3]);
        for (pose, flown) in path.poses.iter().zip(times.map(|time| flight.pose_at(time))) {
            assert!(flown.eye.abs_diff_eq(pose.eye, 1e-6) && direction(&flown).abs_diff_eq(direction(pose), 1e-9));
        }
        assert_eq!([flight.pose_at(-1.0), flight.pose_at(1e9)], [flight.pose_at(0.0), flight.pose_at(times[3])]);
    }
    for duration in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(Flight::new(&path, &terrain, Some(duration)).is_err(), "{duration}");
    }
}

#[test]
fn a_flight_turns_its_corners_without_a_jerk() {
    let eyes = eyes(&Flight::new(&zigzag(), &MOUNTAINS.terrain(&bare()), None).unwrap(), 0.01);
    for three in eyes.windows(3) {
        let (before, after) = (three[1] - three[0], three[2] - three[1]);
        assert!(before.distance(after) < 0.05 * before.length(), "at {}", three[1]);
    }
}

#[test]
fn a_flight_turns_the_camera_steadily_and_the_short_way_round() {
    let (terrain, eye) = (MOUNTAINS.terrain(&bare()), DVec3::Y * 9000.0);
    let (south_east, south_west) = (DVec3::new(1.0, 0.0, 3.0), DVec3::new(-1.0, 0.0, 3.0));
    for (ways, radians) in
        [([DVec3::X, DVec3::NEG_X], 3.2), ([south_east, south_west], 0.7), ([DVec3::Z, -DVec3::Y], 3.6)]
    {
        let poses = ways.map(|way| Pose::new(eye, eye + way)).into();
        let flight = Flight::new(&CameraPath { ease: false, ..CameraPath::new(poses) }, &terrain, Some(100.0)).unwrap();
        let rotation =
            |second: u8| glam::Quat::from_mat3(&flight.pose_at(second.into()).view(60.0, UVec2::ONE).unwrap().basis);
        assert!(
            (0..100).all(|second| rotation(second).angle_between(rotation(second + 1)) < radians / 90.0),
            "{ways:?}"
        );
        assert!(direction(&flight.pose_at(100.0)).abs_diff_eq(ways[1].normalize(), 1e-5), "{ways:?}");
    }
}

#[test]
fn a_flight_rises_gently_over_a_wall() {
    let map = Map::from_fn(UVec2::new(201, 3), DVec2::ONE, |at| if (at.x - 100.0).abs() < 5.0 { 30.0 } else { 0.0 });
    let (terrain, path) = (map.terrain(&bare()), path(&[([0.0, 5.0, 1.0], None), ([200.0, 5.0, 1.0], None)]));
    let flight = Flight::new(&path, &terrain, Some(10.0)).unwrap();
    assert_stays_above_ground(&flight, &map, &terrain);
    assert!(eyes(&flight, 0.01).windows(2).all(|pair| (pair[1].y - pair[0].y).abs() < 0.5));
    assert_eq!([flight.pose_at(0.0).eye.y, flight.pose_at(10.0).eye.y], [5.0; 2]);
}

#[test]
fn a_single_pose_is_held_for_the_duration() {
    let (terrain, path) = (MOUNTAINS.terrain(&bare()), path(&[([0.0, 9000.0, 0.0], None)]));
    for duration in [None, Some(3.0)] {
        let flight = Flight::new(&path, &terrain, duration).unwrap();
        assert_eq!((flight.duration(), flight.pose_at(1.0).eye), (duration.unwrap_or(0.0), path.poses[0].eye));
    }
}

#[test]
fn the_tour_of_any_terrain_is_a_loop_above_the_ground_and_the_water() {
    let tiny = Map::from_fn(UVec2::splat(2), DVec2::splat(0.01), |_| -5.0);
    for map in (0..14).map(|seed| Map::random(seed, 300).with_holes(seed)).chain([tiny, MOUNTAINS.clone()]) {
        let terrain = map.terrain(&world("water-level = '40%'"));
        let tour = CameraPath::tour(&terrain);
        assert_eq!(tour.poses.first().map(|pose| pose.eye), tour.poses.last().map(|pose| pose.eye));
        assert_stays_above_ground(&Flight::new(&tour, &terrain, None).unwrap(), &map, &terrain);
    }
}

#[test]
fn the_tour_looks_at_the_terrain() {
    for Pose { eye, target, .. } in CameraPath::tour(&MOUNTAINS.terrain(&bare())).poses {
        let a_little_down = (target - eye).normalize() - DVec3::Y * 0.25;
        assert!(MOUNTAINS.cast(eye, a_little_down).is_finite(), "from {eye}");
    }
}
