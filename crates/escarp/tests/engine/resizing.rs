//! Correcting a heightmap's scale.

use escarp::{Brush, Edit, LoadOptions, MapSize, Terrain};

use crate::world_in;

fn folder_of_maps() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let level = |index: u32| 9000 + (index % 65) * 300 + (index / 65) * 70;
    let write = |name: &str, bytes: Vec<u8>| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("a.r16", (0..65 * 65).flat_map(|index| (level(index) as u16).to_le_bytes()).collect());
    write("a.r32", (0..65 * 65).flat_map(|index| (level(index) as f32 / 40_000.0).to_le_bytes()).collect());
    folder
}

#[test]
fn a_map_takes_any_size_whatever_it_was_read_at() {
    let (folder, mut random) = (folder_of_maps(), fastrand::Rng::with_seed(18));
    let in_cache = LoadOptions { memory_budget: 1 << 15, cache_folder: Some(folder.path()), ..LoadOptions::default() };
    for (text, options) in [
        ("heightmap = 'a.r16'", LoadOptions::default()),
        ("heightmap = 'a.r16'", in_cache),
        ("heightmap = 'a.r32'\nexaggeration = 3", LoadOptions::default()),
        ("heightmap = 'a.r16'\nimport = { cell-size = [2, 3], height-scale = 0.1, height-unit = 'feet' }", in_cache),
        ("heightmap = 'a.r16'\nimport = { cell-size = 200, height-range = [5, 90], resample = 100 }", in_cache),
    ] {
        let world = world_in(folder.path(), text);
        let old = Terrain::load_with(&world, &options).unwrap();
        let scale = old.import_scale().unwrap();
        assert_eq!([scale.is_cell_assumed, scale.is_height_assumed], [!text.contains("import"); 2], "{text}");

        let low = random.f64() * 2000.0 - 1000.0;
        let size = MapSize { width: 1e4 + random.f64() * 2e4, heights: [low, low + 1.0 + random.f64() * 4000.0] };
        let new = Terrain::load(&world.resized(&old, size).unwrap()).unwrap();
        let heights = new.height_range().map(|height| f64::from(height / world.exaggeration.unwrap_or(1.0)));
        // A cache rounds the heights that the new ones are worked out from.
        let is_near = |end: usize| (heights[end] - size.heights[end]).abs() < (size.heights[1] - low) / 1000.0;
        assert!(is_near(0) && is_near(1), "{text}: {heights:?} for {size:?}");
        assert!(new.extent().abs_diff_eq(old.extent() * size.width / old.extent().x, 0.01), "{text}");
    }
}

#[test]
fn a_size_that_cannot_be_had_is_refused() {
    let folder = folder_of_maps();
    let world = world_in(folder.path(), "heightmap = 'a.r16'");
    let terrain = Terrain::load(&world).unwrap();
    let refusal = |width, heights| world.resized(&terrain, MapSize { width, heights }).unwrap_err().to_string();
    assert!(refusal(100.0, [5.0, 5.0]).contains("above the lowest"));
    assert!([0.0, -1.0, f64::NAN].into_iter().all(|width| refusal(width, [0.0, 9.0]).contains("cell-size")));
    terrain.edit(&Edit::Raise(Brush::circle([30.0, 30.0].into(), 9.0), 1.0)).unwrap();
    assert!(refusal(100.0, [0.0, 9.0]).contains("undo them"));
}
