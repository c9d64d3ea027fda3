//! Worlds in archives, and packs that hold all that they need.
//!
//! `version-1` is a world with every kind of file, and `world.escarp` in it is what Escarp 0.1.0 baked from it.

mod refusals;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use escarp::archive::{Folder, Memory, Zip};
use escarp::heightmap::Georeference;
use escarp::stream::ReadAt;
use escarp::{Archive, Brush, CameraPath, Edit, LoadOptions, Model, Pack, Paths, Terrain, World};
use escarp_material::TextureSet;
use escarp_tiles::Mark;
use glam::{DVec2, DVec3, IVec2};
use zip::CompressionMethod;

type Files = BTreeMap<String, Vec<u8>>;

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/engine/archives/version-1")
}

fn files() -> Files {
    let names = Folder::new(source()).list("").unwrap();
    names.into_iter().map(|name| (name.clone(), fs::read(source().join(name)).unwrap())).collect()
}

fn zipped(files: &Files, method: CompressionMethod) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn baked(world: &World) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    world.bake(folder.path().join("a.escarp"), drop).unwrap();
    fs::read(folder.path().join("a.escarp")).unwrap()
}

static ON_DISK: LazyLock<World> = LazyLock::new(|| World::open(source().join("world.toml")).unwrap());
static PACK: LazyLock<Vec<u8>> = LazyLock::new(|| baked(&ON_DISK));
static EXPECTED: LazyLock<Contents> = LazyLock::new(|| Contents::of(&ON_DISK));

/// What a world comes to once all of it has been loaded.
#[derive(PartialEq)]
struct Contents {
    /// Of the ground that is not a hole. They are whole quarters of a metre, which a pack keeps exactly.
    heights: Vec<f32>,
    marks: Vec<Mark>,
    georeference: Option<Georeference>,
    water_level: Option<f32>,
    channels: usize,
    has_colour_map: bool,
    texels: Vec<u8>,
    objects_and_lights: [usize; 2],
    tour: CameraPath,
    look: String,
}

impl Contents {
    fn of(world: &World) -> Self {
        Self::on(&Terrain::load(world).unwrap(), world)
    }

    fn on(terrain: &Terrain, world: &World) -> Self {
        let hold = terrain.keep_loaded(DVec3::ZERO, 1e4);
        hold.wait().unwrap();
        let (pyramid, surface) = (terrain.snapshot(), terrain.as_ref());
        let (width, count) = (pyramid.size().x as usize, pyramid.size().element_product() as usize);
        let (mut heights, mut marks) = (vec![0.0; count], vec![Mark::default(); count]);
        pyramid.read_heights(0, IVec2::ZERO, width, &mut heights);
        pyramid.read_marks(0, IVec2::ZERO, width, &mut marks);
        let sources: Vec<_> = surface.layers.iter().filter_map(|layer| layer.texture.clone()).collect();
        let (textures, population) =
            (TextureSet::load(&sources, false).unwrap(), world.populate(terrain, None).unwrap());
        Self {
            heights: heights.into_iter().zip(&marks).filter(|(_, mark)| !mark.hole).map(|(height, _)| height).collect(),
            marks,
            georeference: terrain.georeference().cloned(),
            water_level: terrain.water_level(),
            channels: surface.channel_count(),
            has_colour_map: surface.colour_map.is_some(),
            texels: textures.albedo.levels().chain(textures.surface.levels()).flatten().copied().collect(),
            objects_and_lights: [population.scene().object_count(), population.scene().lights().count()],
            tour: world.tour(terrain).unwrap(),
            look: format!("{:?}", world.look()),
        }
    }
}

/// Counts the bytes that are read.
struct Counted(Vec<u8>, Arc<AtomicUsize>);

impl ReadAt for Counted {
    fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        self.0.read_at(offset, length).inspect(|bytes| _ = self.1.fetch_add(bytes.len(), Ordering::Relaxed))
    }

    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }
}

#[test]
fn a_world_and_a_pack_of_version_1_open_whole() {
    let Contents { heights, marks, georeference, channels, objects_and_lights, tour, .. } = &*EXPECTED;
    assert!(heights[..2] == [50.0, 50.5] && marks.iter().any(|mark| mark.hole) && georeference.is_some());
    assert_eq!((*channels, *objects_and_lights, tour.poses.len()), (3, [1, 1], 1));
    let old = World::from_inputs(&[source().join("world.escarp")]).unwrap();
    assert!(Contents::of(&old) == *EXPECTED);
    // Baking it again brings its textures and models in.
    assert!(
        Contents::of(&World::open_in(Memory::from_iter([("a.escarp", baked(&old))]), "a.escarp").unwrap()) == *EXPECTED
    );
    let refusal = World::of_pack(&Pack::open(source().join("world.escarp")).unwrap(), None).unwrap_err();
    assert!(refusal.to_string().contains("hut.gltf"), "{refusal}");
}

#[test]
fn every_kind_of_archive_gives_the_world_that_the_disk_does() {
    let (cache, hut) = (tempfile::tempdir().unwrap(), "models/hut/hut.gltf");
    let zip = |method| Arc::new(Zip::new(zipped(&files(), method)).unwrap());
    let archives: [Arc<dyn Archive>; 4] = [
        Arc::new(Folder::new(source())),
        Arc::new(Memory::from_iter(files())),
        zip(CompressionMethod::Stored),
        zip(CompressionMethod::Deflated),
    ];
    for archive in archives {
        let world = World::open_in(archive.clone(), "world.toml").unwrap();
        assert!(Contents::of(&world) == *EXPECTED && baked(&world) == *PACK);
        assert!(Contents::of(&World::open_in(archive.clone(), "world.escarp").unwrap()) == *EXPECTED);
        assert!(Model::open_in(archive, hut).unwrap() == Model::open(source().join(hut)).unwrap());
        let options = LoadOptions { memory_budget: 1, cache_folder: Some(cache.path()), ..LoadOptions::default() };
        Terrain::load_with(&world, &options).unwrap();
        assert_eq!(cache.path().read_dir().unwrap().count(), 0);
    }
}

#[test]
fn edits_and_folders_of_heightmaps_come_from_the_archive() {
    let (folder, terrain, mut files) = (tempfile::tempdir().unwrap(), Terrain::load(&ON_DISK).unwrap(), files());
    let brush = Brush::circle(DVec2::new(1280.0, 1280.0), 45.0);
    for edit in [Edit::Flatten(brush, 300.0), Edit::Paint(brush, 1), Edit::Pin(brush, true)] {
        terrain.edit(&edit).unwrap();
    }
    terrain.edits().save(folder.path().join("a.edits")).unwrap();
    files.insert("a.edits".into(), fs::read(folder.path().join("a.edits")).unwrap());
    for name in ["land.png", "land.pgw"] {
        files.insert(format!("tiles/north/{name}"), files[&format!("maps/{name}")].clone());
    }
    let text = String::from_utf8_lossy(&files["world.toml"]).replace("maps/land.png", "./tiles") + "edits = 'a.edits'";
    files.insert("world.toml".into(), text.into());
    let world = World::open_in(Memory::from_iter(files), "world.toml").unwrap();
    assert!(Contents::of(&world) == Contents::on(&terrain, &ON_DISK));

    // Paint and pins outlast a second bake, across the rims of tiles.
    let pack = baked(&world);
    assert!(baked(&World::open_in(Memory::from_iter([("a.escarp", pack.clone())]), "a.escarp").unwrap()) == pack);
}

#[test]
fn a_pack_keeps_edits_that_alter_objects() {
    let (folder, terrain) = (tempfile::tempdir().unwrap(), Terrain::load(&ON_DISK).unwrap());
    let (file, at) = (folder.path().join("a.edits"), DVec2::new(500.0, 600.0));
    terrain.edit(&Edit::Flatten(Brush::circle(at, 45.0), 300.0)).unwrap();
    terrain.edit(&Edit::Clear(escarp::Clearing::around(at, 50.0))).unwrap();
    terrain.edits().save(&file).unwrap();
    let world = World { edits: Some(file), ..ON_DISK.clone() };
    let pack = baked(&world);
    let packed = World::open_in(Memory::from_iter([("a.escarp", pack.clone())]), "a.escarp").unwrap();
    let loaded = Terrain::load(&packed).unwrap();
    assert!(loaded.snapshot().alterations() == terrain.snapshot().alterations());
    assert!(Contents::on(&loaded, &packed) == Contents::on(&terrain, &ON_DISK) && baked(&packed) == pack);
    let other_base = World { hole_mask: None, ..world }.bake(folder.path().join("b.escarp"), drop);
    assert!(other_base.unwrap_err().to_string().contains("made on a different terrain"));
}

#[test]
fn no_other_edits_drop_those_in_a_pack_unseen() {
    let (folder, at) = (tempfile::tempdir().unwrap(), DVec2::new(500.0, 600.0));
    let edited = |world: &World, name: &str, edits: &[Edit]| {
        let (terrain, file) = (Terrain::load(world).unwrap(), folder.path().join(name));
        edits.iter().for_each(|edit| assert!(!terrain.edit(edit).unwrap().is_empty()));
        terrain.edits().save(&file).unwrap();
        Some(file)
    };
    let [dig, elsewhere] = [at, at * 2.0].map(|at| Edit::Lower(Brush::circle(at, 45.0), 3.0));
    let (clear, out) = (Edit::Clear(escarp::Clearing::around(at, 50.0)), folder.path().join("b.escarp"));
    let pack = baked(&World { edits: edited(&ON_DISK, "own", &[dig, clear]), ..ON_DISK.clone() });
    let packed = World::open_in(Memory::from_iter([("a.escarp", pack.clone())]), "a.escarp").unwrap();
    let with = |edits| World { edits, ..packed.clone() };

    for others in [[elsewhere, clear], [elsewhere, dig]] {
        let world = with(edited(&ON_DISK, "others", &others));
        for refusal in [Terrain::load(&world).map(drop), world.bake(&out, drop).map(drop)] {
            assert!(refusal.unwrap_err().to_string().contains("the pack has edits of its own") && !out.exists());
        }
    }
    assert!(!Terrain::load(&with(None)).unwrap().alterations().is_empty() && baked(&with(None)) == pack);
    Terrain::load(&with(edited(&ON_DISK, "more", &[dig, clear, elsewhere]))).unwrap();
    with(edited(&packed, "save", &[Edit::Regrow(at)])).bake(&out, drop).unwrap();
    assert!(Terrain::open(&out).unwrap().alterations().is_empty(), "a save from the pack may take its edits back");
}

#[test]
fn a_pack_alone_is_the_whole_world() {
    let pack = Pack::from_reader("alone", PACK.clone()).unwrap();
    let names = pack.files().list("").unwrap();
    assert!(names.len() == 7 && !names.iter().any(|name| name.contains("preview")), "{names:?}");
    let hut = "models/hut/hut.gltf";
    assert!(Model::open_in(pack.files(), hut).unwrap() == Model::open(source().join(hut)).unwrap());
    let world = World::of_pack(&pack, None).unwrap();
    world.check().unwrap();
    assert!(Contents::on(&Terrain::from_pack(pack, &world, &LoadOptions::default()).unwrap(), &world) == *EXPECTED);

    let folder = tempfile::tempdir().unwrap();
    let [file, saved] = ["a.escarp", "saved.toml"].map(|name| folder.path().join(name));
    fs::write(&file, &*PACK).unwrap();
    assert!(world.save(&saved).is_err(), "the file would have no pack to find its textures in");
    World::from_inputs(&[file]).unwrap().save(&saved).unwrap();
    let saved = World::open(saved).unwrap();
    assert!(Contents::of(&saved) == *EXPECTED && baked(&saved) == *PACK);
}

#[test]
fn a_second_bake_can_change_one_picture_and_keep_the_others() {
    let packed = World::open_in(Memory::from_iter([("a.escarp", PACK.clone())]), "a.escarp").unwrap();
    let colour_map = Some(Paths(vec![source().join("sets/mud.png")]));
    let bare = baked(&World { colour_map: None, ..ON_DISK.clone() });
    let bare = World::open_in(Memory::from_iter([("a.escarp", bare)]), "a.escarp").unwrap();
    let expected = baked(&World { colour_map: colour_map.clone(), ..ON_DISK.clone() });
    for world in [packed, bare] {
        assert!(baked(&World { colour_map: colour_map.clone(), ..world }) == expected);
    }
}

#[test]
fn a_pack_in_a_zip_is_read_only_where_it_is_needed() {
    let (mut files, mut rng) = (files(), fastrand::Rng::with_seed(1));
    files.get_mut("models/hut/hut mesh.bin").unwrap().extend((0..1 << 20).map(|_| rng.u8(..)));
    let pack = baked(&World::open_in(Memory::from_iter(files), "world.toml").unwrap());
    let (zip, read) = (zipped(&[("a.escarp".into(), pack)].into(), CompressionMethod::Stored), Arc::default());
    let world = World::open_in(Zip::new(Counted(zip, Arc::clone(&read))).unwrap(), "a.escarp").unwrap();
    let terrain = Terrain::load(&world).unwrap();
    terrain.keep_loaded(DVec3::ZERO, 1e4).wait().unwrap();
    assert!(read.load(Ordering::Relaxed) < 1 << 19, "{read:?}");
    world.populate(&terrain, None).unwrap();
    assert!((1 << 20..3 << 19).contains(&read.load(Ordering::Relaxed)), "{read:?}");
}

#[test]
#[cfg(feature = "http")]
fn a_server_gives_the_world_as_files_as_a_zip_and_as_a_pack() {
    let (server, mut files) = (crate::nginx::Nginx::start(), files());
    // A server cannot list a folder.
    let text = String::from_utf8_lossy(&files["world.toml"]).replace("hut.gltf", "plain.gltf");
    files.insert("plain.toml".into(), text.replace("folder = \"sets/Rock\"", "albedo = 'sets/mud.png'").into());
    let model = String::from_utf8_lossy(&files["models/hut/hut.gltf"]).replace("Textures/WALL", "textures/wall");
    files.insert("models/hut/plain.gltf".into(), model.into());
    files.insert("all.zip".into(), zipped(&files, CompressionMethod::Deflated));
    files.insert("alone.escarp".into(), PACK.clone());
    let large: Vec<_> = (0..(4 << 20) + 999u32).map(|at| (at % 251) as u8).collect();
    files.insert("large".into(), large.clone());
    for (path, bytes) in files.iter().map(|(name, bytes)| (server.root().join("a b").join(name), bytes)) {
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
    }
    let web = Arc::new(escarp::archive::Web::new(&server.url("a b/?key=hunter2"), Default::default()).unwrap());
    let plain = Contents::of(&World::open(server.root().join("a b/plain.toml")).unwrap());
    assert!(Contents::of(&World::open_in(web.clone(), "plain.toml").unwrap()) == plain);
    let zip = Zip::new(web.open("all.zip").unwrap()).unwrap();
    assert!(Contents::of(&World::open_in(zip, "world.toml").unwrap()) == *EXPECTED);
    assert!(Contents::of(&World::open_in(web.clone(), "alone.escarp").unwrap()) == *EXPECTED);
    assert!(Contents::of(&World::from_inputs(&[server.url("a b/alone.escarp")]).unwrap()) == *EXPECTED);
    assert!(web.open("large").unwrap().read_at(7, 9 << 20).unwrap() == large[7..]);
    let absent = World::open_in(web, "absent.toml").unwrap_err().to_string();
    assert!(absent.contains("absent.toml") && absent.contains("404") && !absent.contains("hunter"), "{absent}");
}
