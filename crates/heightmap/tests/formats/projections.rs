//! Other projections, datums and planets. The control points and true cells are PROJ's.

use escarp_heightmap::{Assumption, Georeference, PictureUse};

use crate::pictures::picture_on;
use crate::samples::tiff::{Tiff, Value};
use crate::*;

/// A system as GeoTIFF keys: those that hold codes, and those that hold numbers.
#[derive(Clone, Default)]
pub struct Keys(Vec<[u16; 2]>, Vec<(u16, f64)>);

impl Keys {
    pub fn epsg(code: u16) -> Self {
        let is_geographic = (4000..5000).contains(&code);
        Self(if is_geographic { vec![[1024, 2], [2048, code]] } else { vec![[1024, 1], [3072, code]] }, vec![])
    }

    fn method(code: u16, numbers: &[(u16, f64)]) -> Self {
        Self(vec![[1024, 1], [2050, 6326], [3072, 32767], [3075, code], [3076, 9001]], numbers.into())
    }

    fn on_the_moon(mut self) -> Self {
        self.0.retain(|[key, _]| ![2048, 2050].contains(key));
        self.1.extend([(2057, 1_737_400.0), (2058, 1_737_400.0)]);
        self
    }

    /// A file whose outer north-west corner is at `corner`.
    pub fn tiff(&self, name: &str, surface: &Surface, corner: [f64; 2], cell: [f64; 2]) -> Files {
        let codes = self.0.iter().map(|&[key, value]| [key, 0, 1, value]);
        let numbers = self.1.iter().zip(0..).map(|(&(key, _), at)| [key, 34736, 1, at]);
        let mut entries: Vec<_> = codes.chain(numbers).collect();
        entries.sort_unstable();
        entries.insert(0, [1, 1, 0, entries.len() as u16]);
        let tiff = Tiff::default()
            .placed(corner, cell[0], &[])
            .with(33550, Value::Doubles(vec![cell[0], cell[1], 0.0]))
            .with(34735, Value::Shorts(entries.concat()))
            .with(34736, Value::Doubles(self.1.iter().map(|it| it.1).chain([0.0]).collect()));
        file(name, tiff.write(surface))
    }

    /// A white square of 20×20 samples.
    fn around(&self, [x, y]: [f64; 2], cell: f64) -> Files {
        self.tiff("a.tif", &Surface::from_fn(20, 20, |_, _| 1.0), [x - 10.0 * cell, y + 10.0 * cell], [cell; 2])
    }
}

/// The same square, placed by a world file and a `.prj`.
fn with_prj(prj: &str, [x, y]: [f64; 2], cell: f64) -> Files {
    let world = format!("{cell} 0 0 -{cell} {} {}", x - 9.5 * cell, y + 9.5 * cell);
    [file("a.png", Surface::from_fn(20, 20, |_, _| 60000.0).png16()), file("a.pgw", world), file("a.prj", prj)].concat()
}

fn esri(datum: &str, spheroid: &str) -> String {
    format!(
        r#"GEOGCS["G",DATUM["{datum}",SPHEROID["S",{spheroid}]],PRIMEM["Greenwich",0],UNIT["Degree",0.0174532925199433]]"#
    )
}

fn projected(geographic: &str, method: &str, parameters: &[(&str, f64)]) -> String {
    let parameters: String =
        parameters.iter().map(|(name, value)| format!(r#"PARAMETER["{name}",{value}],"#)).collect();
    format!(r#"PROJCS["P",{geographic},PROJECTION["{method}"],{parameters}UNIT["Meter",1]]"#)
}

fn wgs_84_map(middle: [f64; 2]) -> Import {
    import(&Keys::epsg(4326).around(middle, 0.001), &untouched())
}

/// Asserts that the middle of a photo comes to lie within `metres` of a longitude and latitude.
#[track_caller]
fn assert_lands(photo: &Files, place: [f64; 2], metres: f64) -> Vec<Assumption> {
    let map = wgs_84_map(place);
    let georeference = map.georeference.as_ref().unwrap();
    let photo = picture_on(photo, PictureUse::Colours, Some(&map)).unwrap();
    let [first, last] = photo.corners_in(georeference).unwrap().unwrap();
    assert_near([0, 1].map(|axis| first[axis].midpoint(last[axis])), georeference.to_world(place), metres);
    photo.assumptions
}

/// Systems that are spelt out, where 9°E 46°N lies in each, and what 10 of its units measure there.
fn spelt_out() -> [(Keys, [f64; 2], [f64; 2]); 8] {
    let mut in_feet = Keys::method(1, &[(3080, 8.0), (3081, 1.0), (3082, 9842.5197), (3083, 13123.3596), (3092, 0.9)]);
    in_feet.0[4] = [3076, 9002];
    let conic = [(3078, 30.0), (3079, 40.0), (3084, 2.0), (3085, 20.0), (3086, 300.0)];
    let albers = [(3078, 20.0), (3079, 30.0), (3080, 2.0), (3081, 20.0)];
    let oblique = [(3088, 8.0), (3089, 45.0), (3093, 0.9), (3094, 30.0), (3096, 25.0)];
    [
        (in_feet, [238_572.35, 14_735_557.9], [3.3864; 2]),
        (Keys(vec![[1024, 1], [2050, 6326], [3074, 16132], [3076, 9001]], vec![]), [5e5, 15_094_047.49], [10.0; 2]),
        (Keys::method(7, &[(3078, 40.0), (3080, 2.0)]), [597_757.0, 4_410_552.7], [9.0713; 2]),
        (Keys::method(8, &conic), [550_521.51, 2_918_299.68], [9.8469; 2]),
        (Keys::method(11, &albers), [586_433.6, 2_850_239.43], [9.2469, 10.8159]),
        (Keys::method(10, &[(3088, 2.0), (3089, 20.0)]), [556_034.63, 2_873_774.25], [9.7477, 10.2609]),
        (Keys::method(15, &[(3081, 71.0), (3095, -45.0)]), [4_061_993.79, -2_951_211.24], [8.8397; 2]),
        (Keys::method(9815, &oblique), [60_697.09, 106_154.66], [11.1111; 2]),
    ]
}

#[test]
fn cells_are_true_on_any_projection() {
    for (keys, place, cell) in spelt_out() {
        let read = import(&keys.around(place, 10.0), &untouched());
        assert_near(read.map.cell, cell, 2e-4);
    }
    // Antarctic polar stereographic, at the pole itself, where its scale is 0.97277.
    assert_near(import(&Keys::epsg(3031).around([0.0; 2], 10.0), &untouched()).map.cell, [10.28; 2], 1e-3);
}

#[test]
fn cells_are_true_on_any_planet() {
    let (moon, at_60_north) = (esri("D_Moon_2000", "1737400,0"), [0.0, 1_737_400.0 * 60f64.to_radians()]);
    let degree = 1_737_400f64.to_radians();
    for (files, cell) in [
        (Keys::epsg(4326).on_the_moon().around([10.0, 0.0], 0.002), [0.002 * degree; 2]),
        (with_prj(&moon, [190.0, 60.0], 0.002), [0.001 * degree, 0.002 * degree]),
        (Keys::method(17, &[]).on_the_moon().around(at_60_north, 100.0), [50.0, 100.0]),
        (Keys::method(17, &[(3078, 60.0)]).on_the_moon().around(at_60_north, 100.0), [100.0; 2]),
        (with_prj(&projected(&moon, "Equidistant_Cylindrical", &[]), at_60_north, 100.0), [50.0, 100.0]),
    ] {
        let read = import(&files, &as_stored());
        assert_near(read.map.cell, cell, 1e-3);
        assert_eq!(read.assumptions, []);
    }
}

#[test]
fn a_national_grid_keeps_its_round_cells_and_doubts_are_told() {
    let read = |keys: Keys, place| import(&keys.around(place, 25.0), &untouched());
    // Europe's equal-area grid is 1.3% out each way in Portugal.
    assert_eq!(read(Keys::epsg(3035), [2.7e6, 1.9e6]).map.cell, [25.0; 2]);
    assert_eq!(read(Keys::epsg(32633), [2e5, 5e6]).map.cell, [25.0; 2]);
    assert_eq!(read(Keys::method(25, &[]), [1e6, 5e6]).assumptions, [Assumption::TrueToScale]);
    assert!(matches!(read(Keys::method(24, &[]), [8e6, 5e6]).assumptions[..], [Assumption::Sheared(50.0..52.0)]));
}

#[test]
fn a_photo_lands_on_the_map_from_any_projection() {
    let by_code = [
        (3857, [1_001_875.42, 5_780_349.22]),
        (3395, [1_001_875.42, 5_749_599.55]),
        (32633, [35_435.87, 5_111_576.74]),
        (3035, [4_243_441.91, 2_543_530.20]),
    ];
    let spelt_out = spelt_out().map(|(keys, place, _)| (keys, place));
    for (keys, place) in by_code.map(|(code, place)| (Keys::epsg(code), place)).into_iter().chain(spelt_out) {
        assert_eq!(assert_lands(&keys.around(place, 0.2), [9.0, 46.0], 0.2), []);
    }
    assert_lands(&Keys::epsg(2229).around([6_864_762.99, 1_823_889.84], 0.2), [-117.0, 34.0], 0.2);
}

#[test]
fn a_photo_lands_on_the_map_from_another_datum_with_a_word_about_it() {
    let tokyo = [139.003_181_55, 35.996_817_11];
    let british = [
        ("False_Easting", 4e5),
        ("False_Northing", -1e5),
        ("Central_Meridian", -2.0),
        ("Scale_Factor", 0.999_601_271_7),
        ("Latitude_Of_Origin", 49.0),
    ];
    let british = projected(&esri("D_OSGB_1936", "6377563.396,299.3249646"), "Transverse_Mercator", &british);
    let mut in_grads = Keys::method(9, &[(3081, 52.0), (3082, 6e5), (3083, 22e5), (3092, 0.999_877_42)]);
    in_grads.0.extend([[2048, 4807], [2054, 9105]]);
    for (photo, place) in [
        (in_grads.around([574_407.68, 2_222_291.96], 0.2), [2.0, 47.0]),
        (Keys::epsg(4301).around(tokyo, 2e-6), [139.0, 36.0]),
        (with_prj(&esri("D_Tokyo", "6377397.155,299.1528128"), tokyo, 2e-6), [139.0, 36.0]),
        (Keys::epsg(2056).around([2_720_956.89, 1_095_474.53], 0.2), [9.0, 46.0]),
        (Keys::epsg(27572).around([574_407.68, 2_222_291.96], 0.2), [2.0, 47.0]),
        (Keys::epsg(26711).around([500_079.28, 3_761_959.57], 0.2), [-117.0, 34.0]),
        (with_prj(&british, [400_097.24, 344_742.07], 0.2), [-2.0, 53.0]),
    ] {
        assert!(matches!(assert_lands(&photo, place, 2.0)[..], [Assumption::DatumShift(_)]));
    }
}

#[test]
fn a_photo_that_cannot_be_placed_is_refused_by_name() {
    let (place, map) = ([139.0, 36.0], wgs_84_map([139.0, 36.0]));
    for (photo, words) in [
        (with_prj(&esri("D_Atlantis", "6377397.155,299.15"), place, 1e-4), ["a.png", "D_Atlantis", "EPSG:4326"]),
        (Keys::epsg(4326).on_the_moon().around(place, 1e-4), ["a.tif", "planets", "1737400"]),
        (Keys::method(25, &[]).around([1e6, 5e6], 1.0), ["a.tif", "EPSG:4326", "gdalwarp"]),
        (Keys::epsg(32654).around([5e5, 5e6], 1.0), ["a.tif", "off the map", ""]),
    ] {
        let message = picture_on(&photo, PictureUse::Colours, Some(&map)).unwrap_err();
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }
}

#[test]
fn a_photo_with_no_system_is_in_degrees_if_nothing_else_puts_it_on_the_map() {
    let map = import(&Keys::epsg(32632).around([5e5, 5_094_047.49], 30.0), &untouched());
    let photo = picture_on(&with_prj("", [9.0, 46.0], 1e-4), PictureUse::Colours, Some(&map)).unwrap();
    assert_eq!((photo.georeference.unwrap().epsg(), photo.assumptions), (Some(32632), vec![Assumption::Degrees]));
}

#[test]
fn a_georeference_from_the_first_packs_still_places_photos() {
    let stored = r#"{"origin": [499715.0, 5094332.49], "step": [30.0, -30.0], "cell": [30.0, 30.0], "resized": false,
        "crs": {"units": {"Length": 1.0}, "epsg": 32632, "definition": {"GeoKeys": {
            "entries": {"1024": [0, 1, 1], "3072": [0, 1, 32632]}, "doubles": [], "text": ""}}}}"#;
    let mut map = wgs_84_map([0.0; 2]);
    let georeference: Georeference = serde_json::from_str(stored).unwrap();
    map.georeference = Some(georeference.clone());
    let photo = picture_on(&Keys::epsg(4326).around([9.0, 46.0], 1e-6), PictureUse::Colours, Some(&map)).unwrap();
    assert_near(photo.corners_in(&georeference).unwrap().unwrap()[0], [284.0; 2], 1.0);
}

#[test]
fn a_mangled_prj_never_panics() {
    let parameters = [("Standard_Parallel_1", 30.0), ("Standard_Parallel_2", 50.0), ("Central_Meridian", 9.0)];
    let (mut rng, map) =
        (fastrand::Rng::with_seed(15), Keys::epsg(4326).tiff("b.tif", &Surface::hills(4, 4), [9.0, 0.0], [1e-4; 2]));
    let methods = ["Albers", "Lambert_Conformal_Conic", "Transverse_Mercator", "Robinson", "Krovak", "Polyconic"];
    for _ in 0..1000 {
        let mut prj = projected(&esri("D_Tokyo", "6377397,299"), methods[rng.usize(..methods.len())], &parameters);
        let at = rng.usize(..prj.len());
        let junk = ["", ",", "[", "]", "\"", "0", "-", "e99", "e999", "A[1]", "é"][rng.usize(..11)];
        prj.replace_range(at..(at + rng.usize(..9)).min(prj.len()), junk);
        if let Ok(read) = open_bytes(&[with_prj(&prj, [0.0; 2], 10.0), map.clone()].concat(), &as_stored()) {
            assert!(read.map.cell.iter().all(|side| side.is_normal()), "{prj}");
        }
    }
}
