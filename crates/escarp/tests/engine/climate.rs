//! What a map takes from its latitude.

use std::path::Path;

use escarp::{Sun, Terrain, World};

use crate::world_in;

pub const UTM_32N: &str = r#"PROJCS["WGS_1984_UTM_Zone_32N",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000.0],PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",9.0],PARAMETER["Scale_Factor",0.9996],PARAMETER["Latitude_Of_Origin",0.0],UNIT["Meter",1.0]]"#;
pub const MARS: &str = r#"PROJCS["Mars",GEOGCS["Mars",DATUM["D_Mars",SPHEROID["Mars",3396190.0,0.0]],PRIMEM["Reference",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000.0],PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",9.0],PARAMETER["Scale_Factor",1.0],PARAMETER["Latitude_Of_Origin",0.0],UNIT["Meter",1.0]]"#;
const OETZTAL: u32 = 5_180_000;
const NORWAY: u32 = 6_770_000;
/// Of the alpine preset's layers.
const WOODS: &[usize] = &[2];
const SNOW: &[usize] = &[7, 8];

/// A hillside that rises eastward from 1,100 m to 3,770 m, at a `northing` of a `system`.
fn hillside(folder: &Path, system: &str, northing: u32, rest: &str) -> (World, Terrain) {
    let row: String = (0..129).map(|x| format!("{} ", 1100.0 + 2670.0 * x as f32 / 128.0)).collect();
    let header = format!("ncols 129\nnrows 129\nxllcorner 640000\nyllcorner {northing}\ncellsize 60\n");
    std::fs::write(folder.join("hill.asc"), header + &(row + "\n").repeat(129)).unwrap();
    std::fs::write(folder.join("hill.prj"), system).unwrap();
    let world = world_in(folder, &format!("heightmap = 'hill.asc'\n{rest}"));
    let terrain = Terrain::load(&world).unwrap();
    (world, terrain)
}

/// The share of the contour at a `height` that some `layers` cover.
fn cover(terrain: &Terrain, layers: &[usize], height: f64) -> f32 {
    let (queries, extent) = (terrain.queries(), terrain.extent());
    let x = extent.x * (height - 1100.0) / 2670.0;
    let weights = (0..50).flat_map(|step| queries.material_at(x, extent.y * f64::from(step) / 50.0).unwrap());
    weights.filter(|(layer, _)| layers.contains(layer)).map(|(_, weight)| weight).sum::<f32>() / 50.0
}

#[test]
fn the_tree_line_the_snow_line_and_the_sun_follow_the_latitude() {
    let folder = tempfile::tempdir().unwrap();
    // The latitudes are PROJ's.
    let (world, alps) = hillside(folder.path(), UTM_32N, OETZTAL, "");
    assert_eq!(alps.georeference().unwrap().latitude(), Some(46.79));
    assert_eq!(world.look_over(&alps).sun, Sun::at_latitude(46.79, None, Sun::DEFAULT_HOUR));
    assert!(cover(&alps, WOODS, 1700.0) > 0.4 && cover(&alps, WOODS, 2600.0) < 0.05);
    let snow = [2500.0, 3000.0, 3500.0].map(|height| cover(&alps, SNOW, height));
    assert!(snow[0] < 0.05 && snow[1] > 0.2 && snow[2] > 0.9, "{snow:?}");

    let (world, north) = hillside(folder.path(), UTM_32N, NORWAY, "sun.latitude = 10");
    assert!(cover(&north, WOODS, 1500.0) < 0.05 && cover(&north, SNOW, 2200.0) > 0.9);
    assert_eq!(world.look_over(&north), world.look());
}

#[test]
fn another_planet_and_a_worlds_own_layers_keep_their_rules() {
    let folder = tempfile::tempdir().unwrap();
    let (world, mars) = hillside(folder.path(), MARS, 2_700_000, "");
    assert_eq!(mars.georeference().unwrap().latitude(), None);
    assert_eq!(world.look_over(&mars), world.look());

    let own = "layer = [{ colour = [1, 1, 1] }, { colour = [2, 2, 2], relief = { above = 0.5 } }]";
    let (_, north) = hillside(folder.path(), UTM_32N, NORWAY, own);
    assert_eq!([2400.0, 2470.0].map(|height| cover(&north, &[1], height).round()), [0.0, 1.0]);
}

#[test]
fn a_worlds_own_lines_take_the_place_of_the_latitudes() {
    let folder = tempfile::tempdir().unwrap();
    for (system, lines) in [(UTM_32N, "snow-line = 3600\ntree-line = 2700"), (MARS, "tree-line = 2700")] {
        let (world, terrain) = hillside(folder.path(), system, NORWAY / 2, lines);
        assert_eq!(world.tree_and_snow_lines(&terrain), Some([2700.0, 3600.0]));
        assert!(cover(&terrain, WOODS, 2300.0) > 0.4 && cover(&terrain, WOODS, 3200.0) < 0.05);
        assert!(cover(&terrain, SNOW, 3100.0) < 0.05 && cover(&terrain, SNOW, 3700.0) > 0.2);
    }
    let crossed = World::parse("version = 1\ntree-line = 9\nsnow-line = 9", "w.toml".as_ref()).unwrap_err();
    assert!(crossed.to_string().contains("`snow-line` must be above"), "{crossed}");
}

#[test]
fn spelling_out_a_presets_lines_or_layers_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (system, rest) in [(UTM_32N, ""), (MARS, "exaggeration = 2\nwater-level = 1200")] {
        let (world, terrain) = hillside(folder.path(), system, OETZTAL, rest);
        let [tree_line, snow_line] = world.tree_and_snow_lines(&terrain).unwrap().map(Some);
        let own = world.with_own_layers(&terrain);
        assert!(own.scatter.len() > 3 && own.with_presets_layers().as_ref() == Some(&world));
        for spelt_out in [World { tree_line, snow_line, ..world.clone() }, own] {
            let same = Terrain::load(&spelt_out).unwrap();
            for (height, layers) in (12..37).flat_map(|step| [WOODS, SNOW].map(|it| (f64::from(step) * 100.0, it))) {
                assert!((cover(&same, layers, height) - cover(&terrain, layers, height)).abs() < 0.01, "{height}");
            }
        }
    }
}

#[test]
fn the_hour_is_that_of_the_sun_however_it_was_placed() {
    let (world, terrain) = hillside(tempfile::tempdir().unwrap().path(), UTM_32N, OETZTAL, "");
    assert_eq!(world.hour_over(&terrain), Sun::DEFAULT_HOUR);
    for hour in [0.5, 6.25, 12.0, 19.75] {
        let Sun { azimuth, elevation } = Sun::at_latitude(46.79, None, hour);
        let placed = crate::world(&format!("sun = {{ time = 3, azimuth = {azimuth}, elevation = {elevation} }}"));
        assert_eq!(placed.hour_over(&terrain), hour);
    }
}
