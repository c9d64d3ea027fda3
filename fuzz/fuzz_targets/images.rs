//! PNG, EXR, JPEG and zip archives: other crates parse these, but their blocks and sizes are checked here.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let name = if bytes.starts_with(b"PK") { "map.zip" } else { "map.png" };
    escarp_fuzz::check_heights(&[(name, bytes)], &Default::default());
    escarp_fuzz::check_picture(&[(name, bytes)]);
});
