//! The input as a `.prj`, and as a world file.

#![no_main]

const HEIGHTS: &[u8] = &[1, 0, 2, 0, 3, 0, 4, 0];
const WORLD_FILE: &[u8] = b"0.5 0 0 -0.5 10 50";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = Default::default();
    escarp_fuzz::check_heights(&[("map.r16", HEIGHTS), ("map.wld", WORLD_FILE), ("map.prj", bytes)], &options);
    escarp_fuzz::check_heights(&[("map.r16", HEIGHTS), ("map.wld", bytes)], &options);
});
