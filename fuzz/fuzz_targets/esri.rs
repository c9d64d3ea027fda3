//! ESRI grids: the input as an ASCII grid, and as both the header and the samples of a BIL or FLT.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    escarp_fuzz::check_heights(&[("map.asc", bytes)], &Default::default());
    for name in ["map.bil", "map.flt"] {
        escarp_fuzz::check_heights(&[(name, bytes), ("map.hdr", bytes)], &Default::default());
    }
});
