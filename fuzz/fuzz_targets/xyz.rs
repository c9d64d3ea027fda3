//! Gridded XYZ.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| escarp_fuzz::check_heights(&[("map.xyz", bytes)], &Default::default()));
