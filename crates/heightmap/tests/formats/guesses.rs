//! Layouts that files do not state: the width of a RAW file, the columns of a table, and which band is meant.

use escarp_heightmap::Assumption;

use crate::samples::tiff::Tiff;
use crate::*;

#[test]
fn a_raw_file_that_could_be_a_square_has_its_true_width() {
    for size @ [width, height] in [[256, 64], [64, 256], [512, 32], [32, 512], [144, 100], [100, 144], [128, 128]] {
        let hills = Surface::hills(width, height);
        for (bits, files) in [
            (16, file("a.r16", hills.bytes(|it| (it as u16).to_le_bytes()))),
            (32, file("a.r32", hills.bytes(f32::to_be_bytes))),
        ] {
            let read = import(&files, &as_stored());
            assert_heights(&read, &hills, 0.0);
            assert_eq!(read.assumptions[0], Assumption::RawSize(size.map(|side| side as u32), bits));
        }
    }
}

#[test]
fn a_square_stays_one_whatever_it_shows() {
    let mut rng = fastrand::Rng::with_seed(31);
    for side in [64, 120, 129, 256] {
        let hills = Surface::hills(side, side);
        for surface in [
            Surface::from_fn(side, side, |x, _| x as f32),
            Surface::from_fn(side, side, |_, y| y as f32),
            Surface::from_fn(side, side, |_, _| rng.u8(..).into()),
            Surface::from_fn(side, side, |x, y| hills.at(x.min(side - 1 - x), y)),
            hills.map(|height| (height - 1500.0).max(0.0)),
            hills.map(|height| (height / 200.0).floor()),
            hills.map(|_| 5.0),
        ] {
            assert_heights(&import(&file("a.r32", surface.bytes(f32::to_le_bytes)), &as_stored()), &surface, 0.0);
        }
    }
}

/// A table of 1 m cells, with a column for each letter of `layout`.
fn table(surface: &Surface, [west, south]: [usize; 2], header: &str, layout: &str) -> Files {
    let line = |(index, z): (usize, &f32)| {
        let field = |letter| match letter {
            'i' => (index + 1).to_string(),
            'p' => format!("P{index}"),
            'e' => (west + index % surface.width).to_string(),
            'n' => (south + surface.height - 1 - index / surface.width).to_string(),
            'z' => z.to_string().replace("NaN", ""),
            '_' => String::new(),
            'q' => (index * 7 % 255).to_string(),
            _ => "ground".into(),
        };
        layout.chars().map(field).collect::<Vec<_>>().join(",") + "\n"
    };
    file("a.csv", header.to_owned() + &surface.heights.iter().enumerate().map(line).collect::<String>())
}

#[test]
fn ids_are_neither_coordinates_nor_heights() {
    let coast = Surface::from_fn(300, 3, |x, y| if y == 0 { f32::NAN } else { (x * x % 17) as f32 });
    for (header, layout) in [("X,Y,fid,SAMPLE_1\n", "eniz"), ("", "inez")] {
        assert_heights(&import(&table(&coast, [0, 0], header, layout), &untouched()), &coast, 0.0);
    }
    for (surface, corner) in [(Surface::hills(12, 9), [324_000, 5_682_000]), (Surface::hills(900, 3), [0, 0])] {
        for (header, layout, guess) in [
            ("X,Y,fid,SAMPLE_1\n", "eniz", Some([1, 2, 4])),
            ("dem,X,Y,name\n", "zend", None),
            ("id,X,Y,Z\n", "ienz", None),
            ("Nr,Rechts,Hoch,Hoehe\n", "ienz", Some([2, 3, 4])),
            ("", "inez", Some([3, 2, 4])),
            ("", "pnezd", Some([3, 2, 4])),
            ("", "ienz", Some([2, 3, 4])),
            ("", "enzq", Some([1, 2, 3])),
            ("", "enz", None),
            ("", "enz_", None),
        ] {
            let read = import(&table(&surface, corner, header, layout), &untouched());
            assert_heights(&read, &surface, 0.0);
            let told = read.assumptions.into_iter().find(|it| matches!(it, Assumption::Columns(_)));
            assert_eq!(told, guess.map(Assumption::Columns), "{header}{layout}");
        }
    }
}

#[test]
fn columns_can_be_given() {
    let hills = Surface::hills(12, 9);
    let files = table(&hills, [0, 0], "", "qzne");
    let given = |columns| ImportOptions { columns: Some(columns), ..untouched() };
    assert_heights(&import(&files, &given([4, 3, 2])), &hills, 0.0);
    for wrong in [[4, 3, 5], [0, 1, 2], [1, 1, 2]] {
        assert_refused(&files, &given(wrong), &["--columns"]);
    }
}

#[test]
fn a_choice_of_band_or_sign_is_told() {
    let hills = Surface::hills(9, 9);
    let exr = hills.exr(&[("Z", 1.0), ("flow", 0.5)], false, exr::prelude::Encoding::UNCOMPRESSED);
    let bil = [file("a.bil", hills.hgt()), file("a.hdr", hills.esri_header() + "byteorder M")].concat();
    for (files, told) in [
        (file("a.tif", Tiff { bands: 2, ..Tiff::default() }.write(&hills)), Assumption::Band("the first".into())),
        (file("a.exr", exr), Assumption::Band("Z".into())),
        (bil, Assumption::Unsigned),
    ] {
        assert!(import(&files, &untouched()).assumptions.contains(&told), "{told}");
    }
}
