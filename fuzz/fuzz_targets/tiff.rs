//! TIFF: strips and tiles, codecs, predictors and the GeoTIFF tags.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    escarp_fuzz::check_heights(&[("map.tif", bytes)], &Default::default());
    escarp_fuzz::check_picture(&[("map.tif", bytes)]);
});
