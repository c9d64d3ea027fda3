//! glTF and GLB models that hold all their data.

#![no_main]

use escarp_models::Model;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = Model::from_gltf(bytes, "no-such-folder".as_ref());
});
