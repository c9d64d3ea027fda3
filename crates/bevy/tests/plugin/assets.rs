//! The terrain is a Bevy asset.

use std::io::SeekFrom;
use std::path::Path;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll};

use bevy::asset::LoadState;
use bevy::asset::io::{
    AssetReader, AssetReaderError, AssetSourceBuilder, PathStream, Reader, ReaderNotSeekableError, SeekableReader,
    VecReader,
};
use bevy::prelude::*;
use bevy::tasks::futures_lite::{AsyncRead, AsyncSeek};
use bevy_escarp::TerrainLoaderSettings;
use bevy_escarp::escarp::heightmap::ImportOptions;
use bevy_escarp::escarp::sections::LandscapeSection;
use bevy_escarp::escarp::{self, Terrain};
use bevy_escarp::prelude::*;

use crate::game::Game;
use crate::ground::bare;

const WORLD: &str = "version = 1\nheightmap = '../maps/ramp.png'\nimport = { cell-size = 2, height-range = [0, 100] }
    layer = [{ texture = 'mud.png' }]";

/// An asset folder, with `worlds/ramp.toml` and all that it names.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    ["maps", "worlds"].into_iter().for_each(|name| std::fs::create_dir(folder.path().join(name)).unwrap());
    save_ramp(folder.path(), 1000);
    image::RgbImage::from_pixel(8, 8, [90, 60, 30].into()).save(folder.path().join("worlds/mud.png")).unwrap();
    std::fs::write(folder.path().join("worlds/ramp.toml"), WORLD).unwrap();
    folder
}

/// Each column is so much higher than the last, out of 65,535.
fn save_ramp(folder: &Path, step: u16) {
    let ramp = image::ImageBuffer::from_fn(33, 33, |x, _| image::Luma([x as u16 * step]));
    ramp.save(folder.join("maps/ramp.png")).unwrap();
}

fn game_in(folder: &Path) -> Game {
    let file_path = folder.to_str().unwrap().into();
    Game::server(AssetPlugin { file_path, watch_for_changes_override: Some(true), ..default() }, |_| {})
}

#[track_caller]
fn until_height(game: &mut Game, at: Vec2, expected: f32) {
    let what = format!("the height at {at} is {expected}");
    game.until(&what, |world| crate::game::height_at(world, at).is_some_and(|height| (height - expected).abs() < 0.01));
}

#[test]
fn a_heightmap_loads_with_its_settings() {
    let folder = folder();
    let mut game = game_in(folder.path());
    let import = ImportOptions { height_range: Some([10.0, 60.0]), ..default() };
    let settings = move |settings: &mut TerrainLoaderSettings| settings.import = Some(import.clone());
    let handle = game.asset_server().load_builder().with_settings(settings).load("maps/ramp.png");
    game.spawn(Terrain3d(handle));
    until_height(&mut game, Vec2::ZERO, 10.0);
}

#[test]
fn a_world_reloads_when_it_or_its_heightmap_changes_and_outlasts_a_mistake() {
    let folder = folder();
    let (mut game, at) = (game_in(folder.path()), Vec2::new(20.0, 7.0));
    let handle = game.asset_server().load("worlds/ramp.toml");
    game.spawn(Terrain3d(handle.clone()));
    until_height(&mut game, at, 100.0 * 10_000.0 / 65_535.0);
    save_ramp(folder.path(), 2000);
    until_height(&mut game, at, 100.0 * 20_000.0 / 65_535.0);

    std::fs::write(folder.path().join("worlds/ramp.toml"), "version = 1\nhightmap = 3").unwrap();
    game.until("it has failed", |world| world.resource::<AssetServer>().load_state(&handle).is_failed());
    until_height(&mut game, at, 100.0 * 20_000.0 / 65_535.0);
    std::fs::write(folder.path().join("worlds/ramp.toml"), WORLD.replace("100]", "50]")).unwrap();
    until_height(&mut game, at, 50.0 * 20_000.0 / 65_535.0);
}

#[test]
fn each_failure_is_an_asset_error_that_names_its_cause() {
    let folder = folder();
    let png = std::fs::read(folder.path().join("maps/ramp.png")).unwrap();
    let mut game = game_in(folder.path());
    for (name, contents, cause) in [
        ("worlds/typo.toml", &b"version = 1\nhightmap = 'a.png'"[..], "line 2"),
        ("worlds/no-map.toml", b"version = 1\nheightmap = 'gone.png'", "gone.png"),
        ("worlds/no-texture.toml", WORLD.replace("mud", "silt").as_bytes(), "silt.png"),
        (
            "worlds/no-model.toml",
            format!("{WORLD}\nobject = [{{ model = 'inn.glb', at = [9, 9] }}]").as_bytes(),
            "inn.glb",
        ),
        ("worlds/escape.toml", b"version = 1\nheightmap = '../../secret.png'", "secret.png"),
        ("cut.png", &png[..png.len() / 2], "cut.png"),
        ("empty.escarp", b"", "empty.escarp"),
        ("noise.escarp", &[7; 5000], "noise.escarp"),
    ] {
        std::fs::write(folder.path().join(name), contents).unwrap();
        let (server, handle) = (game.asset_server(), game.asset_server().load(name));
        let entity = game.spawn(Terrain3d(handle.clone()));
        game.until(name, |_| !server.load_state(&handle).is_loading());
        let LoadState::Failed(error) = server.load_state(&handle) else { panic!("{name} loaded") };
        assert!(error.to_string().contains(cause), "{error}");
        assert!(!game.entity(entity).contains::<LoadedTerrain>());
    }
    let landscape = Some(LandscapeSection { size: 0, ..default() });
    let handle = game.asset_server().add_terrain(TerrainWorld { landscape, ..default() });
    game.until("it has failed", |world| world.resource::<AssetServer>().load_state(&handle).is_failed());
}

#[test]
fn a_folder_of_textures_is_searched_among_the_assets() {
    let folder = folder();
    std::fs::create_dir(folder.path().join("worlds/mud")).unwrap();
    std::fs::rename(folder.path().join("worlds/mud.png"), folder.path().join("worlds/mud/mud_albedo.png")).unwrap();
    std::fs::write(folder.path().join("worlds/ramp.toml"), WORLD.replace("mud.png", "mud/")).unwrap();
    let mut game = game_in(folder.path());
    let handle = game.asset_server().load("worlds/ramp.toml");
    game.spawn(Terrain3d(handle));
    until_height(&mut game, Vec2::ZERO, 0.0);
}

/// A source that gives one file for any name, and counts the bytes that are read of it.
#[derive(Clone)]
struct Metered {
    file: Arc<[u8]>,
    read: Arc<AtomicUsize>,
}

struct MeteredReader(VecReader, Arc<AtomicUsize>);

impl AssetReader for Metered {
    async fn read<'a>(&'a self, _: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        Ok(MeteredReader(VecReader::new(self.file.to_vec()), self.read.clone()))
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        Err::<VecReader, _>(AssetReaderError::NotFound(path.into()))
    }

    async fn read_directory<'a>(&'a self, path: &'a Path) -> Result<Box<PathStream>, AssetReaderError> {
        Err(AssetReaderError::NotFound(path.into()))
    }

    async fn is_directory<'a>(&'a self, _: &'a Path) -> Result<bool, AssetReaderError> {
        Ok(false)
    }
}

impl AsyncRead for MeteredReader {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, bytes: &mut [u8]) -> Poll<std::io::Result<usize>> {
        let count = Pin::new(&mut self.0).poll_read(context, bytes);
        count.map_ok(|count| {
            self.1.fetch_add(count, Ordering::Relaxed);
            count
        })
    }
}

impl AsyncSeek for MeteredReader {
    fn poll_seek(mut self: Pin<&mut Self>, context: &mut Context, to: SeekFrom) -> Poll<std::io::Result<u64>> {
        Pin::new(&mut self.0).poll_seek(context, to)
    }
}

impl Reader for MeteredReader {
    fn seekable(&mut self) -> Result<&mut dyn SeekableReader, ReaderNotSeekableError> {
        Ok(self)
    }
}

/// A pack that is 2 km a side, in `folder`.
pub fn bake(folder: &Path) -> std::path::PathBuf {
    let (pack, landscape) = (folder.join("land.escarp"), LandscapeSection { size: 1025, cell_size: 2.0, ..default() });
    escarp::World { landscape: Some(landscape), ..bare() }.bake(&pack, drop).unwrap();
    pack
}

#[test]
fn a_pack_streams_from_any_source_without_being_read_whole() {
    let folder = tempfile::tempdir().unwrap();
    let pack = bake(folder.path());
    let source = Metered { file: std::fs::read(&pack).unwrap().into(), read: default() };
    let (mut app, reader) = (App::new(), source.clone());
    app.register_asset_source("metered", AssetSourceBuilder::new(move || Box::new(reader.clone())));
    let mut game = Game::server_from(app, AssetPlugin::default(), |_| {});
    let handle = game.asset_server().load("metered://land.escarp");
    let entity = game.spawn(Terrain3d(handle));
    game.until("it has opened", |world| world.entity(entity).contains::<LoadedTerrain>());
    let at = Vec2::new(700.5, 900.5);
    assert_eq!(crate::game::height_at(game.world_mut(), at), None);

    let _hold = game.entity(entity).get::<LoadedTerrain>().unwrap().keep_loaded([700.0, 0.0, 900.0].into(), 10.0);
    let expected = Terrain::open(&pack).unwrap().wait_for(|it| it.height_at(at.x.into(), at.y.into())).unwrap();
    until_height(&mut game, at, expected.unwrap() as f32);
    let read = source.read.load(Ordering::Relaxed);
    println!("{read} of {} bytes were read", source.file.len());
    assert!(read < source.file.len() / 3);
}
