//! Files that wrap or describe another: the input as an `.aux.xml`, a `.msk`, a VRT, a `tilemapresource.xml` and gzip.

#![no_main]

use escarp_fuzz::{check_heights, check_picture};

const HEIGHTS: &[u8] = &[1, 0, 2, 0, 3, 0, 4, 0];
const GRID: &[u8] = b"ncols 3\nnrows 2\nnodata_value 5\n1 2 3\n4 5 -9999\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = Default::default();
    for sidecar in ["a.r16.aux.xml", "a.r16.msk"] {
        check_heights(&[("a.r16", HEIGHTS), (sidecar, bytes)], &options);
    }
    let virtual_raster = [("a.vrt", bytes), ("a.r16", HEIGHTS), ("b.asc", GRID)];
    check_heights(&virtual_raster, &options);
    check_picture(&virtual_raster);
    check_heights(&[("3/2/1.r16", HEIGHTS), ("3/2/2.r16", HEIGHTS), ("tilemapresource.xml", bytes)], &options);
    for name in ["a.gz", "N46E007.hgt.gz"] {
        check_heights(&[(name, bytes)], &options);
    }
});
