//! What every fuzz target asks of the importer.

use escarp_heightmap::{ImportOptions, open_bytes, open_picture_bytes};

/// Opens `files` as heights. They may be refused, in one line, but what opens must be fit to draw.
pub fn check_heights(files: &[(&str, &[u8])], options: &ImportOptions) {
    match open_bytes(files, options) {
        Ok(import) => {
            let map = import.map;
            assert_eq!(map.heights.len(), map.width as usize * map.height as usize);
            assert!(map.cell.iter().all(|side| side.is_finite() && *side > 0.0));
            assert!(map.range().is_some_and(|range| range.iter().all(|height| height.is_finite())));
            let holes = map.heights.iter().filter(|height| height.is_nan()).count();
            assert_eq!(holes, import.found.voids - import.found.filled);
        }
        Err(error) => assert!(!error.to_string().contains('\n')),
    }
}

/// Opens `files` as a picture.
pub fn check_picture(files: &[(&str, &[u8])]) {
    if let Ok(picture) = open_picture_bytes(files, &ImportOptions::default()) {
        assert_eq!(picture.pixels.len(), picture.width as usize * picture.height as usize);
    }
}
