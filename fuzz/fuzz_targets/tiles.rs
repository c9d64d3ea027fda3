//! Sets of files: the names of tiles, RAW and HGT, and joining by name or by coordinates.
//!
//! A byte of options comes first. Then `|` parts the files, and `:` each name from its contents.

#![no_main]

use escarp_heightmap::{ImportOptions, Voids};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [flags, bytes @ ..] = bytes else { return };
    let options = ImportOptions {
        flip_y: flags & 1 != 0,
        big_endian: flags & 2 != 0,
        voids: (flags & 4 != 0).then_some(Voids::Fill),
        raw_size: (flags & 8 != 0).then_some([3, 2]),
        tile_overlap: (flags & 16 != 0).then_some(u32::from(flags >> 5)),
        ..Default::default()
    };
    let files = bytes.split(|&byte| byte == b'|').filter_map(|file| {
        let (name, contents) = file.split_at(file.iter().position(|&byte| byte == b':')?);
        Some((str::from_utf8(name).ok().filter(|name| !name.contains('\n'))?, &contents[1..]))
    });
    let files: Vec<_> = files.collect();
    escarp_fuzz::check_heights(&files, &options);
    escarp_fuzz::check_picture(&files);
});
