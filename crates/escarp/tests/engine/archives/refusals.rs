//! Archives that are damaged, or that reach for what is not theirs.

use super::*;

/// Loads all of a world.
fn load(archive: impl Archive + 'static, name: &str) -> Result<(), Box<dyn std::error::Error>> {
    let world = World::open_in(archive, name)?;
    let terrain = Terrain::load(&world)?;
    TextureSet::load(&Vec::from_iter(terrain.as_ref().layers.iter().filter_map(|it| it.texture.clone())), false)?;
    world.populate(&terrain, None)?;
    Ok(world.tour(&terrain).map(drop)?)
}

#[track_caller]
fn assert_refused<T>(result: Result<T, impl ToString>, words: &str) {
    let message = result.err().expect("it should be refused").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn no_name_leads_out_of_an_archive() {
    let with = |name: &str, text: String| Memory::from_iter(files().into_iter().chain([(name.into(), text.into())]));
    let real = source().join("maps/land.png").display().to_string();
    for path in
        [real.as_str(), "../../a.png", "a/../../../b.png", r"..\..\a.png", "pack:/../a.png", "archive:/../a.png"]
    {
        for line in ["heightmap = @", "colour-map = @", "tour = @", "edits = @", "layer = [{ texture = @ }]"] {
            let text = format!("version = 1\n{}", line.replace('@', &format!("'{path}'")));
            assert_refused(World::open_in(with("maps/w.toml", text), "maps/w.toml"), "leads out");
        }
    }
    let url = "version = 1\nheightmap = 'http://127.0.0.1/a.escarp'";
    assert_refused(World::open_in(with("w.toml", url.into()), "w.toml"), "leads out");
    assert_refused(World::open_in(Folder::new(source().join("maps")), "../world.toml"), "leads out");
    assert_refused(Model::open_in(Folder::new(source().join("models/hut")), "hut.gltf"), "leads out");

    let vrt = |path: &str| {
        let source = format!("<SimpleSource><SourceFilename>{path}</SourceFilename></SimpleSource>");
        let band = format!("<VRTRasterBand dataType='UInt16' band='1'>{source}</VRTRasterBand>");
        let archive = with("a.vrt", format!("<VRTDataset rasterXSize='140' rasterYSize='133'>{band}</VRTDataset>"));
        Terrain::load(&World::open_in(archive, "a.vrt").unwrap())
    };
    vrt("maps/land.png").unwrap();
    assert_refused(vrt(&real), "land.png");
}

#[test]
#[cfg(unix)]
fn no_link_leads_out_of_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(source(), folder.path().join("link")).unwrap();
    assert_refused(World::open_in(Folder::new(folder.path()), "link/world.toml"), "leads out");
}

#[test]
fn zip_bombs_are_refused_unread() {
    let declaring = |size: u32, padding: usize| {
        let files: Files = [("a".into(), vec![0; 9999])].into();
        let mut zip = zipped(&files, CompressionMethod::Deflated);
        let entry = zip.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
        zip[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        zip[22..][..4].copy_from_slice(&size.to_le_bytes());
        Zip::new([vec![0; padding], zip].concat())
    };
    assert_eq!(declaring(9999, 0).unwrap().open("a").unwrap().size().unwrap(), 9999);
    assert_refused(declaring(257 << 20, 0), "100 times");
    assert_refused(declaring(1025 << 20, 11 << 20).unwrap().open("a"), "1 GiB");
    assert!(declaring(10, 0).unwrap().open("a").is_err() && declaring(99_999, 0).unwrap().open("a").is_err());
    let escaping: Files = [("../a".into(), vec![1]), ("/b".into(), vec![2]), (r"c\d".into(), vec![3])].into();
    assert_eq!(Zip::new(zipped(&escaping, CompressionMethod::Stored)).unwrap().list("").unwrap(), ["c/d"]);
}

#[test]
fn damage_to_a_packs_files_is_always_found() {
    let intact = Pack::from_reader("a", PACK.clone()).unwrap().files();
    let names = intact.list("").unwrap();
    let length = |name: &String| 24 + name.len() + intact.open(name).unwrap().size().unwrap() as usize;
    let start = PACK.windows(names[0].len()).position(|bytes| bytes == names[0].as_bytes()).unwrap() - 40;
    for at in start..start + 16 + names.iter().map(length).sum::<usize>() {
        let mut bytes = PACK.clone();
        bytes[at] ^= 0x41;
        let files = Pack::from_reader("a", bytes).unwrap().files();
        assert_refused(names.iter().try_for_each(|name| files.open(name).map(drop)), "damaged");
    }
}

#[test]
fn a_damaged_zip_never_panics() {
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(2), 0);
    for method in [CompressionMethod::Stored, CompressionMethod::Deflated] {
        let whole = zipped(&files(), method);
        assert_refused(Zip::new(whole[..whole.len() - 30].to_vec()), "cut off");
        for _ in 0..20 {
            let mut zip = whole.clone();
            (0..4).for_each(|_| zip[rng.usize(..whole.len())] = rng.u8(..));
            refused += usize::from(Zip::new(zip).map_err(Into::into).and_then(|zip| load(zip, "world.toml")).is_err());
        }
    }
    assert!(refused > 10);
}

#[test]
fn a_world_that_lacks_a_file_is_not_baked() {
    let folder = tempfile::tempdir().unwrap();
    for (name, said) in
        [("sets/mud.png", "mud.png"), ("models/textures/wall.png", "WALL.png"), ("tour.json", "tour.json")]
    {
        let archive = Memory::from_iter(files().into_iter().filter(|(other, _)| other != name));
        assert_refused(World::open_in(archive, "world.toml").unwrap().bake(folder.path().join("a.escarp"), drop), said);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
