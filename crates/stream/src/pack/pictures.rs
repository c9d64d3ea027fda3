//! A tile's pictures, without loss.

use std::io;
use std::slice::Iter;

use escarp_tiles::Grid;
use glam::UVec2;

use super::numbers::decompress;

pub const MOST_PICTURES: usize = 1024;
/// In all of a tile's pictures together.
pub const MOST_PIXELS: usize = 1 << 24;

type Picture = Grid<[u8; 4]>;

/// Whether a tile can hold them.
pub fn fit(pictures: &[Picture]) -> bool {
    let is_full = |picture: &Picture| area(picture.size) == picture.values.len() as u64;
    let pixels: usize = pictures.iter().map(|picture| picture.values.len()).sum();
    pictures.len() <= MOST_PICTURES && pixels <= MOST_PIXELS && pictures.iter().all(is_full)
}

/// Their count and sizes, and their pixels compressed.
pub fn encode(pictures: &[Picture]) -> io::Result<(Vec<u32>, Vec<u8>)> {
    let sizes = pictures.iter().flat_map(|picture| picture.size.to_array());
    let mut planes = Vec::new();
    for (picture, plane) in pictures.iter().flat_map(|picture| (0..4).map(move |plane| (picture, plane))) {
        // Red and blue mostly follow green.
        let value = |pixel: &[u8; 4]| pixel[plane].wrapping_sub(if plane % 2 == 0 { pixel[1] } else { 0 });
        let step = |last: &mut u8, value: u8| Some(value.wrapping_sub(std::mem::replace(last, value)));
        planes.extend(picture.values.iter().map(value).scan(0, step));
    }
    let frame = if planes.is_empty() { planes } else { zstd::bulk::compress(&planes, 3)? };
    Ok((std::iter::once(pictures.len() as u32).chain(sizes).collect(), frame))
}

/// Takes the sizes that [`encode`] gave from the front of `numbers`.
pub fn decode(numbers: &mut Iter<u32>, frame: &[u8]) -> Option<Vec<Picture>> {
    let count = *numbers.next().filter(|&&count| count as usize <= MOST_PICTURES)?;
    let sizes: Vec<_> =
        (0..count).map(|_| Some(UVec2::new(*numbers.next()?, *numbers.next()?))).collect::<Option<_>>()?;
    let pixels = sizes.iter().map(|&size| area(size)).fold(0, u64::saturating_add);
    let bytes = (pixels <= MOST_PIXELS as u64).then(|| pixels as usize * 4)?;
    let planes = if bytes == 0 { Vec::new() } else { decompress(frame, bytes)? };
    let mut rest = planes.as_slice();
    let picture = |size| {
        let (count, mut sums) = (area(size) as usize, [0u8; 4]);
        let planes = rest.split_off(..4 * count)?;
        let pixel = |at: usize| {
            sums = std::array::from_fn(|plane| sums[plane].wrapping_add(planes[plane * count + at]));
            [sums[0].wrapping_add(sums[1]), sums[1], sums[2].wrapping_add(sums[1]), sums[3]]
        };
        Some(Grid { size, values: (0..count).map(pixel).collect() })
    };
    sizes.into_iter().map(picture).collect()
}

fn area(size: UVec2) -> u64 {
    size.as_u64vec2().element_product()
}
