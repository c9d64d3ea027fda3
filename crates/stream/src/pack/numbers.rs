//! Entropy coding of lists of mostly small numbers.
//!
//! Each number is a one-byte token, which holds its leading four bits and how many follow, and those following bits.
//! Zstandard codes the tokens. The bits are as good as random, so they are stored as they are.

use std::io::{self, Write};

use zstd::stream::raw::CParameter;

/// The token of the greatest `u32`.
const LAST_TOKEN: u8 = 239;
/// A shorter list shares the next one's Huffman table, since its own would cost more than it saved.
const SHORTEST_BLOCK: usize = 200;

/// Gives the compressed tokens and the bits. The lists run together; each should hold numbers of one kind.
pub fn encode(lists: &[Vec<u32>]) -> io::Result<[Vec<u8>; 2]> {
    let mut frame = zstd::Encoder::new(Vec::new(), 1)?;
    frame.set_pledged_src_size(Some(lists.iter().map(|list| list.len() as u64).sum()))?;
    // Shorter matches arise by chance, and cost more than their literals.
    frame.set_parameter(CParameter::MinMatch(7))?;
    let (mut tokens, mut bits, mut pending, mut count) = (Vec::new(), Vec::new(), 0u64, 0);
    for list in lists {
        tokens.extend(list.iter().map(|&number| {
            let following = (number | 8).ilog2() - 3;
            pending |= u64::from(number & ((1 << following) - 1)) << count;
            count += following;
            if count >= 32 {
                bits.extend((pending as u32).to_le_bytes());
                (pending, count) = (pending >> 32, count - 32);
            }
            (following * 8 + (number >> following)) as u8
        }));
        if tokens.len() >= SHORTEST_BLOCK {
            frame.write_all(&tokens)?;
            frame.flush()?;
            tokens.clear();
        }
    }
    frame.write_all(&tokens)?;
    bits.extend(&pending.to_le_bytes()[..count.div_ceil(8) as usize]);
    Ok([frame.finish()?, bits])
}

/// `None` if they are malformed, or more than `most`.
pub fn decode(frame: &[u8], bits: &[u8], most: usize) -> Option<Vec<u32>> {
    let tokens = decompress(frame, most).filter(|tokens| tokens.iter().fold(0, |a, &b| b.max(a)) <= LAST_TOKEN)?;
    let (padded, mut used) = ([bits, &[0; 8]].concat(), 0);
    let number = |&token: &u8| {
        let following = u32::from(token / 8).saturating_sub(1);
        let window = padded[(used / 8).min(bits.len())..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
        let low = (window >> (used % 8)) as u32 & ((1 << following) - 1);
        used += following as usize;
        (u32::from(token) - following * 8) << following | low
    };
    let numbers = tokens.iter().map(number).collect();
    (used.div_ceil(8) == bits.len()).then_some(numbers)
}

/// Unpacks a Zstandard frame that declares a size of at most `most` bytes.
pub fn decompress(frame: &[u8], most: usize) -> Option<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(frame).ok()??;
    zstd::bulk::decompress(frame, usize::try_from(size).ok().filter(|&size| size <= most)?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_width_come_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut list = |length| (0..length).map(|_| rng.u32(..) >> rng.u32(..32)).collect();
        let lists = [list(3), list(1000), Vec::new(), vec![0, 15, 16, u32::MAX]];
        let [frame, bits] = encode(&lists).unwrap();
        assert_eq!(decode(&frame, &bits, 1007), Some(lists.concat()));
        assert_eq!(decode(&frame, &bits, 1006), None);
        assert_eq!(decode(&frame, &bits[1..], 1007), None);
    }
}
