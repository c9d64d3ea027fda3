//! Heights in metres, cells in metres on the ground, and north at the top.

use escarp_heightmap::{Assumption, CellSize, HeightUnit};

use crate::samples::tiff::{Tiff, Value};
use crate::*;

const US_FOOT: f64 = 0.304_800_609_601_219;

fn placed(corner: [f64; 2], cell: f64, keys: &[[u16; 2]]) -> Import {
    import(&file("map.tif", Tiff::default().placed(corner, cell, keys).write(&Surface::hills(20, 10))), &untouched())
}

#[test]
fn cells_are_metres_on_the_ground() {
    // The lengths of a degree at 60° and at the equator, from geodetic tables.
    assert_near(placed([10.0, 60.005], 0.001, &[[1024, 2], [2048, 4326]]).map.cell, [55.800, 111.412], 0.001);
    assert_near(placed([10.0, 0.005], 0.001, &[[1024, 2]]).map.cell, [111.320, 110.574], 0.001);
    // Web Mercator doubles lengths at 60°.
    assert_near(placed([0.0, 8_399_838.0], 20.0, &[[1024, 1], [3072, 3857]]).map.cell, [10.0, 10.0], 0.03);
    assert_near(placed([6e6, 2e6], 10.0, &[[1024, 1], [3072, 2227]]).map.cell, [10.0 * US_FOOT; 2], 1e-9);
    assert_near(placed([6e6, 2e6], 10.0, &[[1024, 1], [3072, 32767], [3076, 9002]]).map.cell, [3.048; 2], 1e-9);
}

#[test]
fn units_are_guessed_aloud_where_there_is_no_coordinate_system() {
    let degrees = placed([10.0, 60.005], 0.001, &[]);
    assert_near(degrees.map.cell, [55.8, 111.4], 0.1);
    assert_eq!(degrees.assumptions, [Assumption::Degrees]);
    assert_eq!(placed([4e5, 38e5], 0.05, &[]).assumptions, [Assumption::Metres]);
    let model = placed([0.0, 0.0], 0.05, &[]);
    assert_eq!((model.map.cell, model.assumptions), ([0.05; 2], vec![]));
}

#[test]
fn coordinates_convert_both_ways() {
    let area = placed([4e5, 38e5], 30.0, &[[1024, 1], [3072, 32611]]).georeference.unwrap();
    assert_eq!(area.to_map([60.0, 30.0]), [400_075.0, 3_799_955.0]);
    assert_eq!(area.to_world([400_075.0, 3_799_955.0]), [60.0, 30.0]);
    assert_eq!((area.describe([60.0, 30.0]).as_str(), area.epsg()), ("400075 E 3799955 N", Some(32611)));
    let point = placed([-70.5, -33.25], 0.001, &[[1024, 2], [1025, 2]]).georeference.unwrap();
    assert_eq!(point.describe([0.0; 2]), "33.25000°S 70.50000°W");
    assert_near(point.to_world(point.to_map([123.0, 456.0])), [123.0, 456.0], 1e-6);
}

#[test]
fn mirrored_rasters_are_turned_north_up() {
    let hills = Surface::hills(20, 10);
    for (dx, dy) in [(30.0, 30.0), (-30.0, -30.0), (-30.0, 30.0)] {
        let stored = Surface::from_fn(20, 10, |x, y| {
            hills.at(if dx < 0.0 { 19 - x } else { x }, if dy > 0.0 { 9 - y } else { y })
        });
        let (x, y) = (if dx < 0.0 { 1600.0 } else { 1000.0 }, if dy > 0.0 { 4700.0 } else { 5000.0 });
        let transform = Value::Doubles([[dx, 0.0, 0.0, x], [0.0, dy, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]].concat());
        let read = import(&file("map.tif", Tiff::default().with(34264, transform).write(&stored)), &untouched());
        assert_heights(&read, &hills, 0.0);
        assert_eq!(read.georeference.unwrap().to_map([0.0; 2]), [1015.0, 4985.0]);
    }
}

#[test]
fn heights_follow_the_declared_scale_and_unit() {
    let hills = Surface::hills(20, 10);
    let in_feet = |vertical: &[[u16; 2]]| {
        Tiff::default().placed([6e6, 2e6], 3.0, &[&[[1024, 1], [3072, 2227]], vertical].concat())
    };
    let read = |tiff: Tiff, options: &ImportOptions| import(&file("map.tif", tiff.write(&hills)), options);
    let metadata = r#"<GDALMetadata>
        <Item name="OFFSET" sample="0" role="offset">-100</Item>
        <Item name="SCALE" sample="0" role="scale">0.5</Item>
        <Item name="UNITTYPE" sample="0" role="unittype">ft</Item>
    </GDALMetadata>"#;
    let scaled = read(in_feet(&[]).with(42112, Value::Text(metadata.into())), &untouched());
    assert_heights(&scaled, &hills.map(|it| (it * 0.5 - 100.0) * 0.3048), 1e-4);
    for key in [[4099, 9003], [4096, 6360]] {
        assert_heights(&read(in_feet(&[key]), &untouched()), &hills.map(|it| it * US_FOOT as f32), 1e-4);
    }
    assert_eq!(read(in_feet(&[]), &untouched()).assumptions, [Assumption::HeightsInMetres]);
    let told = read(in_feet(&[]), &ImportOptions { height_unit: Some(HeightUnit::Feet), ..untouched() });
    assert_heights(&told, &hills.map(|it| it * 0.3048), 1e-4);
    assert_eq!(told.assumptions, []);
}

#[test]
fn with_a_vertical_system_the_third_axis_scales_the_heights() {
    let hills = Surface::hills(20, 10);
    let read = |vertical: &[[u16; 2]], scale| {
        let tiff = Tiff::default()
            .placed([4e5, 38e5], 30.0, &[&[[1024, 1], [3072, 32611]], vertical].concat())
            .with(33550, Value::Doubles(vec![30.0, 30.0, scale]))
            .with(33922, Value::Doubles(vec![0.0, 0.0, 20.0, 4e5, 38e5, 7.0]));
        import(&file("map.tif", tiff.write(&hills)), &untouched())
    };
    // GDAL reads a scale of 0.1 and an offset of 5 from the first two, and neither from the next two.
    assert_heights(&read(&[[4096, 5773]], 0.1), &hills.map(|it| it * 0.1 + 5.0), 1e-4);
    assert_heights(&read(&[[4099, 9002]], 0.1), &hills.map(|it| (it * 0.1 + 5.0) * 0.3048), 1e-4);
    assert_heights(&read(&[], 0.1), &hills, 0.0);
    assert_heights(&read(&[[4096, 5030]], 0.1), &hills, 0.0);
    assert_heights(&read(&[[4096, 5773]], 0.0), &hills, 0.0);
}

#[test]
fn a_prj_gives_the_units_in_any_dialect() {
    let geographic = r#"GEOGCS["GCS [a, b]",DATUM["D",SPHEROID["S",6378137,298.25]],UNIT["Degree",0.01745]]"#;
    let projected = |unit| format!(r#"PROJCS["P",{geographic},PROJECTION["Lambert"],UNIT["U",{unit}]]"#);
    let version_2 = r#"PROJCRS["P", BASEGEOGCRS["G", ELLIPSOID["E", 1, 2, LENGTHUNIT["metre", 1]]], CS[Cartesian, 2],
        AXIS["easting (X)", east, LENGTHUNIT["foot", 0.3048]], ID["EPSG", 2222]]"#;
    let hills = Surface::hills(4, 4);
    let with = |prj: &str| [file("Map.asc", hills.asc()), file("Map.PRJ", prj)].concat();
    for (prj, across, up) in [
        (projected(1.0), 1.0, 1.0),
        (format!("\u{feff}{}\r\n", projected(0.3048)), 0.3048, 1.0),
        (format!(r#"{},VERTCS["V",UNIT["Foot",0.3048]]"#, projected(1.0)), 1.0, 0.3048),
        (format!(r#"COMPD_CS["C",{},VERT_CS["V",UNIT["metre",1]]]"#, projected(0.3048)), 0.3048, 1.0),
        (version_2.into(), 0.3048, 1.0),
        ("Projection UTM\nZone 11\nZunits FEET\nUnits METERS\n".into(), 1.0, 0.3048),
    ] {
        let read = import(&with(&prj), &untouched());
        assert_near(read.map.cell, [30.0 * across; 2], 1e-9);
        assert_heights(&read, &hills.map(|height| height * up), 1e-4);
    }
    assert_refused(&with(geographic), &untouched(), &["degrees", "--cell-size"]);
    assert_refused(&with(&projected(1.0)[..50]), &untouched(), &["Map.asc", ".prj"]);
}

#[test]
fn mere_levels_get_a_plausible_relief_and_a_word_about_it() {
    let hills = Surface::hills(200, 200);
    let unit = hills.map(|height| height / 2000.0);
    for (files, stored) in
        [(file("map.png", hills.png16()), &hills), (file("map.r32", unit.bytes(f32::to_le_bytes)), &unit)]
    {
        let read = import(&files, &ImportOptions { cell_size: Some(CellSize::Square(10.0)), ..untouched() });
        let [.., Assumption::HeightScale { scale, .. }] = read.assumptions[..] else {
            panic!("{:?}", read.assumptions)
        };
        assert_heights(&read, &stored.map(|level| level * scale as f32), 1e-3);
        let [low, high] = read.map.range().unwrap();
        assert!((200.0..300.0).contains(&(high - low)), "{low} to {high} m on a map 2 km wide");
    }
    let surveyed = Tiff::default().placed([4e5, 38e5], 1.0, &[[1024, 1], [3072, 32611]]).write(&unit);
    assert_heights(&import(&file("salt_flat.tif", surveyed), &untouched()), &unit, 0.0);
}

#[test]
fn metres_with_no_cell_size_are_not_made_into_spikes() {
    let hills = Surface::hills(100, 100);
    let read = import(&file("map.r32", hills.bytes(f32::to_le_bytes)), &untouched());
    assert_heights(&read, &hills, 0.0);
    assert!(read.map.cell[0] > 100.0 && read.assumptions.ends_with(&[Assumption::CellSize(read.map.cell[0])]));
}

#[test]
fn a_range_covers_the_whole_type_and_may_be_upside_down() {
    let ends = |[low, high]: [f32; 2]| Surface { width: 2, height: 2, heights: vec![low, high, high, low] };
    for (kind, sample_bytes, range) in
        [(1, 1, [0.0, 255.0]), (1, 2, [0.0, 65535.0]), (2, 2, [-32768.0, 32767.0]), (3, 4, [0.0, 1.0])]
    {
        let files = file("map.tif", Tiff { kind, sample_bytes, ..Tiff::default() }.write(&ends(range)));
        let read = import(&files, &ImportOptions { height_range: Some([50.0, -600.0]), ..untouched() });
        assert_heights(&read, &ends([50.0, -600.0]), 1e-3);
    }
}

#[test]
fn senseless_options_are_refused_by_name() {
    let files = file("map.png", Surface::hills(4, 4).png16());
    for (json, word) in [
        (r#"{"cell-size": [1, 0]}"#, "--cell-size"),
        (r#"{"cell-size": -2}"#, "--cell-size"),
        (r#"{"height-scale": 0}"#, "--height-scale"),
        (r#"{"height-range": [5, 5]}"#, "--height-range"),
        (r#"{"height-range": [0, 5], "height-scale": 1}"#, "not both"),
        (r#"{"encoding": "terrain-rgb"}"#, "--encoding"),
    ] {
        assert_refused(&files, &serde_json::from_str(json).unwrap(), &[word]);
    }
}

#[test]
fn options_serialise_only_what_is_set() {
    assert_eq!(serde_json::to_string(&ImportOptions::default()).unwrap(), "{}");
    let json = r#"{"cell-size":2.5,"height-unit":"us-feet","voids":"hole","flip-y":true}"#;
    assert_eq!(serde_json::to_string(&serde_json::from_str::<ImportOptions>(json).unwrap()).unwrap(), json);
    assert!(serde_json::from_str::<ImportOptions>(r#"{"cell_size":2}"#).is_err());
}
