//! URLs with passwords, given wherever a path can be. None is ever asked for.

use std::fs;

use escarp::{CameraPath, Edits, Paths, World};

use crate::parse;

const URL: &str = "https://me:hunter2@127.0.0.1/a.glb?key=hunter3";

#[test]
fn no_error_repeats_one() {
    let mut errors = Vec::new();
    for url in
        [URL.into(), format!(" {URL}"), format!("<{URL}>"), URL.replace("https", "ftp"), URL.replace("r2", "r/2")]
    {
        errors.extend([CameraPath::open(&url).unwrap_err(), World::open(&url).unwrap_err()]);
        errors.extend([Edits::open(&url).unwrap_err(), World::default().save(&url).unwrap_err()]);
        errors.push(World::from_inputs(&[&url, "a.toml"]).unwrap_err());
        let url = url.replace("?key=hunter3", "");
        for line in [
            "colour-map = @",
            "tour = @",
            "preset = @",
            "exaggeration = @",
            "@ = 1",
            "layer = [{ texture = @ }]",
            "layer = [{ texture = { folder = @ } }]",
            "object = [{ model = @, at = [0, 0] }]",
            "scatter = [{ model = @, density = 1 }]",
            "model = [{ name = 'a', from = @ }]",
        ] {
            errors.push(parse(&line.replace('@', &format!("'{url}'"))).expect_err(line));
        }
    }
    for error in errors {
        assert!(!format!("{error} {error:?}").contains("hunter"), "{error}");
    }
}

#[test]
fn no_saved_world_gains_one() {
    let folder = tempfile::tempdir().unwrap();
    let (file, with) = (folder.path().join("w.toml"), |url: &str| Some(Paths(vec![url.into()])));
    for url in [URL.into(), format!(" {URL} "), URL.replace("r2", "r/2")] {
        World { heightmap: with(&url), ..World::default() }.save(&file).unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "version = 1\nheightmap = \"https://127.0.0.1/a.glb\"\n");
    }
    for world in [
        World { heightmap: with(&URL.replace("https", "ftp")), ..World::default() },
        World { colour_map: with(&format!(" {URL}")), ..World::default() },
        World { tour: Some(URL.into()), ..World::default() },
    ] {
        assert!(world.save(&file).is_err() && !fs::read_to_string(&file).unwrap().contains("hunter"));
    }
}
