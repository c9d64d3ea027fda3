//! ESRI ASCII grids and XYZ, as people and their tools write them.

use escarp_heightmap::Assumption;

use crate::*;

/// The same text as another system or locale would save it.
fn resaved(text: &str, rng: &mut fastrand::Rng, separators: &[&str]) -> Vec<u8> {
    let separator = rng.choice(separators).unwrap();
    let decimal = if !separator.contains(',') && rng.bool() { "," } else { "." };
    let line_end = rng.choice(["\n", "\r\n", "\r", " \n\n"]).unwrap();
    let text = text.replace('.', decimal).replace(' ', separator).replace('\n', line_end);
    let text = if rng.bool() { text.to_uppercase() } else { text.trim_end().into() };
    match rng.u8(..3) {
        0 => format!("\u{feff}{text}").into(),
        1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => text.into(),
    }
}

fn random_surface(rng: &mut fastrand::Rng) -> Surface {
    Surface::from_fn(rng.usize(2..12), rng.usize(2..12), |_, _| rng.i32(-4000..40_000) as f32 / 4.0)
}

#[track_caller]
fn assert_in_place(files: &Files, surface: &Surface) {
    let read = import(files, &untouched());
    assert_heights(&read, surface, 0.0);
    let south_west = read.georeference.unwrap().to_map([0.0, 30.0 * (surface.height - 1) as f64]);
    assert_eq!((south_west, read.map.cell), ([400_015.0, 3_800_015.0], [30.0; 2]));
}

#[test]
fn an_ascii_grid_reads_the_same_however_it_is_saved() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        let surface = random_surface(&mut rng);
        let mut text = surface.asc();
        if rng.bool() {
            text = text.replace("corner 400000", "center 400015.0").replace("corner 3800000", "center 3.800015e6");
        }
        let name = rng.choice(["a.asc", "a.txt", "a.grd"]).unwrap();
        assert_in_place(&file(name, resaved(&text, &mut rng, &[" ", "\t", "   "])), &surface);
    }
}

#[test]
fn points_read_the_same_in_any_order_and_dialect() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..400 {
        let surface = random_surface(&mut rng);
        let (text, quote) = (surface.xyz(), rng.choice(["", "\""]).unwrap());
        let (header, order): (_, &[usize]) = rng
            .choice([
                ("", &[0, 1, 2][..]),
                ("# survey\nx y z\n", &[0, 1, 2]),
                ("Title\n\nid Northing Easting Height_m\n", &[2, 1, 0, 2]),
            ])
            .unwrap();
        let reorder = |line: &str| {
            let fields: Vec<_> = line.split(' ').collect();
            order.iter().map(|&field| format!("{quote}{}{quote}", fields[field])).collect::<Vec<_>>().join(" ") + "\n"
        };
        let mut lines: Vec<String> = text.lines().map(reorder).collect();
        rng.shuffle(&mut lines);
        let bytes = resaved(&(header.to_owned() + &lines.concat()), &mut rng, &[" ", "  ", "\t", ",", ", ", ";", "|"]);
        assert_in_place(&file(rng.choice(["a.xyz", "a.csv"]).unwrap(), bytes), &surface);
    }
}

#[test]
fn text_longer_than_a_batch_keeps_its_order_and_its_line_numbers() {
    let wide = Surface::hills(40_000, 22).map(|height| height + 0.125);
    assert_in_place(&file("a.asc", wide.asc()), &wide);
    let hills = Surface::hills(500, 500);
    assert_in_place(&file("a.xyz", hills.xyz()), &hills);
    assert_refused(&file("a.xyz", hills.xyz() + "1 2 oops\n"), &untouched(), &["a.xyz", "line 250001", "oops"]);
}

#[test]
fn a_mistake_in_any_point_is_reported_with_its_line() {
    let lines: Vec<String> = Surface::hills(3, 3).xyz().lines().map(|line| line.replace(' ', ",")).collect();
    for (line, field) in (0..lines.len()).flat_map(|line| [0, 1, 2].map(|field| (line, field))) {
        let mut fields: Vec<&str> = lines[line].split(',').collect();
        fields[field] = "oops";
        let text = [&["x,y,z".into()], &lines[..line], &[fields.join(",")], &lines[line + 1..]].concat().join("\n");
        assert_refused(&file("a.csv", text), &untouched(), &[&format!("line {}:", line + 2)]);
    }
}

#[test]
fn voids_in_text() {
    let grid =
        |nodata: &str, void: &str| file("a.asc", format!("ncols 2\nnrows 2\ncellsize 5\n{nodata}\n{void} 2\n3 4\n"));
    let holed = Surface { width: 2, height: 2, heights: vec![f32::NAN, 2.0, 3.0, 4.0] };
    let points = |first: &str| file("a.xyz", format!("5,5,2\n0,0,3\n5,0,4\n{first}"));
    for files in [
        grid("NODATA_value 0", "0.0"),
        grid("nodata_value nan", "nan"),
        grid("NODATA_value -3.4028234663852886e+38", "-3.402823e+38"),
        grid("", "-9999"),
        points(""),
        points("0,5,"),
        points("0,5,NaN"),
    ] {
        assert_heights(&import(&files, &untouched()), &holed, 0.0);
    }
    assert!(import(&points("0,5,-32768"), &untouched()).assumptions.contains(&Assumption::VoidMarker(-32768.0)));
}

#[test]
fn rounded_degrees_still_make_a_grid() {
    let hills = Surface::hills(2000, 3);
    let line = |(index, z)| {
        format!("{:.5} {:.5} {z}\n", 10.0 + (index % 2000) as f64 / 3600.0, 60.0 - (index / 2000) as f64 / 3600.0)
    };
    let read = import(&file("a.xyz", hills.heights.iter().enumerate().map(line).collect::<String>()), &untouched());
    assert_heights(&read, &hills, 0.0);
    assert_near(read.map.cell, [15.5, 30.95], 0.3);
}

#[test]
fn text_that_is_no_grid_is_refused_with_the_cause() {
    let grid = Surface::hills(6, 5).asc();
    let mut rng = fastrand::Rng::with_seed(5);
    let scattered: String = (0..500).map(|_| format!("{:.2} {:.2} 5\n", rng.f64() * 90.0, rng.f64() * 90.0)).collect();
    for (name, text, word) in [
        ("a.asc", grid.replace("nrows 5", "nrows 6"), "holds 30"),
        ("a.asc", grid.replace("nrows 5", "nrows 4"), "holds 30"),
        ("a.asc", grid.replace("nrows 5\n", ""), "no nrows"),
        ("a.asc", grid.replace("ncols 6", "ncols 2000000000"), "limit"),
        ("a.asc", grid.replace("ncols 6", "ncols 900000"), "claims more"),
        ("a.asc", grid.replace("cellsize 30", "cellsize 0"), "cell size"),
        ("a.asc", grid.clone() + "12m", "line 11"),
        ("a.xyz", scattered, "regular grid"),
        ("a.xyz", "0 0 1\n1 0 1\n0 1 1\n1 1 1\n1 1 2\n".into(), "two heights"),
        ("a.asc", "ncols 2\nnrows 2\n987 999\n998 1,002".into(), "line 4: \"1,002\" may have a thousands"),
        ("a.xyz", "0;0;987\n1;0;999\n0;1;1,002\n1;1;998".into(), "line 3: \"1,002\" may have a thousands"),
        ("a.txt", "Dear reader,\n".into(), "x, y and z"),
        ("a.laz", "LASF".into(), "pdal"),
    ] {
        assert_refused(&file(name, text), &untouched(), &[name, word]);
    }
}

#[test]
fn a_line_that_starts_with_a_missing_value_is_no_comment() {
    let points = "0,0,1\n1,0,2\n0,1,3\n1,1,4\n";
    assert_refused(&file("a.csv", format!("{points}#N/A,2,5\n")), &untouched(), &["line 5", "#N/A"]);
    let read = import(&file("a.csv", "z,x,y\n#N/A,0,-1\n2,1,1\n3,0,0\n4,1,0\n#N/A,0,2\n# end\n"), &untouched());
    assert_eq!((read.map.height, read.found.voids), (4, 5));
}
