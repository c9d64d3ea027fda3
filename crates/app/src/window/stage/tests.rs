//! The panel's settings, through reloads and saves.

use clap::Parser;

use super::*;

const WORLD: &str = "version = 1\nlandscape.size = 33\nlayer = [{ colour = [9, 9, 9] }]\n";

fn stage(file: &std::path::Path, options: &[&str]) -> Stage {
    std::fs::write(file, WORLD).unwrap();
    let args = crate::Cli::parse_from(["escarp", file.to_str().unwrap()].iter().chain(options)).scene;
    let (gpu, format, world) = (Gpu::headless().unwrap(), wgpu::TextureFormat::Rgba8Unorm, args.world().unwrap());
    Stage::new(&gpu, format, Scene::new(&gpu, format, Loaded::new(args, world, None, false).unwrap()).unwrap())
}

fn next_change(stage: &mut Stage) -> Change {
    let attempt = |_| {
        std::thread::sleep(Duration::from_millis(10));
        stage.update()
    };
    (0..6000).find_map(attempt).expect("nothing changed")
}

#[test]
fn settings_outlive_reloads_and_are_saved_into_whatever_the_file_has_become() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("world.toml");
    let mut stage = stage(&file, &["--time", "9"]);
    let mut world = World { exaggeration: Some(2.0), ..stage.wanted().clone() };
    world.sun.time = Some(17.0);
    stage.change(world);
    assert!(matches!(next_change(&mut stage), Change::Reloaded) && stage.unsaved().is_some());
    let is_adjusted = |world: &World| (world.exaggeration, world.sun.time) == (Some(2.0), Some(17.0));

    std::fs::write(&file, format!("{WORLD}water-level = 3")).unwrap();
    assert!(matches!(next_change(&mut stage), Change::Reloaded) && stage.unsaved().is_some());
    assert!(is_adjusted(&stage.scene.world) && stage.scene.terrain.water_level() == Some(6.0));

    std::fs::write(&file, format!("{WORLD}[[object")).unwrap();
    assert!(stage.save_world().is_err() && stage.unsaved().is_some());
    assert_eq!(std::fs::read_to_string(&file).unwrap(), format!("{WORLD}[[object"));

    std::fs::write(&file, format!("{WORLD}sky.haze = 5\n[[object]]\nmodel = 'lost.glb'\nat = [1, 1]\n")).unwrap();
    assert!(matches!(next_change(&mut stage), Change::Failed(_)));
    stage.save_world().unwrap();
    let saved = World::open(&file).unwrap();
    assert!(is_adjusted(&saved) && saved.objects.len() == 1 && saved.sky.haze == Some(5.0), "{saved:?}");
    assert!(stage.unsaved().is_none() && is_adjusted(&stage.scene.reread().unwrap()), "--time is in the file now");
}

#[test]
fn opening_something_else_waits_for_unsaved_settings() {
    let folder = tempfile::tempdir().unwrap();
    let (mut stage, other) = (stage(&folder.path().join("world.toml"), &[]), folder.path().join("other.toml"));
    std::fs::write(&other, WORLD).unwrap();
    let mut world = stage.wanted().clone();
    world.sky.clouds = Some(1.0);
    stage.change(world);
    stage.open(vec![other]).unwrap();
    while !stage.is_held_back() {
        assert!(stage.update().is_none());
    }
    stage.give_up_unsaved();
    assert!(matches!(next_change(&mut stage), Change::Opened) && stage.unsaved().is_none());
}

#[test]
fn edits_stay_unsaved_through_a_load_that_fails_and_stay_on_show_when_saved_during_one() {
    let folder = tempfile::tempdir().unwrap();
    let (file, edits) = (folder.path().join("world.toml"), folder.path().join("a.edits"));
    let mut stage = stage(&file, &["--edits", edits.to_str().unwrap()]);
    let brush = escarp::Brush::circle(escarp::glam::DVec2::splat(100.0), 30.0);
    stage.scene.terrain.edit(&escarp::Edit::Raise(brush, 5.0)).unwrap();
    let count = stage.scene.terrain.edits().len();
    stage.open(vec![folder.path().join("missing.tif")]).unwrap();
    assert!(matches!(next_change(&mut stage), Change::Failed(_)) && stage.unsaved().is_some());

    // Saving must now choose another file.
    std::fs::write(&edits, "another window's").unwrap();
    stage.change(World { exaggeration: Some(2.0), ..stage.wanted().clone() });
    assert!(stage.update().is_none());
    stage.save_edits(None).and_then(|_| stage.save_world()).unwrap();
    stage.change(World { exaggeration: Some(3.0), ..stage.wanted().clone() });
    while stage.is_loading() {
        assert!(matches!(next_change(&mut stage), Change::Reloaded));
    }
    assert_eq!(World::open(&file).unwrap().edits, Some(folder.path().join("a-1.edits")));
    assert!(stage.scene.terrain.edits().len() == count && stage.scene.terrain.undo().unwrap());
}

#[test]
fn a_setting_with_a_path_in_it_is_saved_each_time_it_changes() {
    let folder = tempfile::tempdir().unwrap();
    let (mut stage, copy) = (stage(&folder.path().join("world.toml"), &[]), folder.path().join("deeper/copy.toml"));
    std::fs::create_dir(copy.parent().unwrap()).unwrap();
    image::RgbImage::new(4, 4).save(folder.path().join("rock.png")).unwrap();
    let mut world = stage.wanted().clone();
    let albedo = Some(folder.path().join("deeper/../deeper/../rock.png"));
    let files = escarp::material::TextureFiles { albedo, ..Default::default() };
    world.layers[0].texture = Some(escarp::material::TextureSource::Files(files));
    stage.change(world.clone());
    stage.save_world_as(&copy).unwrap();
    world.layers[0].repeat = Some(7.0);
    stage.change(world);
    stage.save_world().unwrap();
    assert_eq!(World::open(&copy).unwrap().layers[0].repeat, Some(7.0));
}
