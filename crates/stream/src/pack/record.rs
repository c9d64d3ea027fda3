//! The bytes of one tile.

use std::io;

use escarp_tiles::{Grid, Layout, TILE_CELLS, Tile, TileId};

use super::{heights, marks, numbers, pictures};

/// Heights, every plane of marks, and as many again for the rest.
const MOST_NUMBERS: usize = (marks::PLANES + 2) * (TILE_CELLS as usize + 1).pow(2);
/// Of a record in which nothing compresses.
pub const MOST_BYTES: usize = 4 * pictures::MOST_PIXELS + (2 << 20);

/// The `tile` comes from a builder of rounded heights, and the `pictures` [fit](pictures::fit).
pub fn encode(layout: &Layout, id: TileId, tile: &Tile, pictures: &[Grid<[u8; 4]>]) -> io::Result<Vec<u8>> {
    let (sizes, pixels) = pictures::encode(pictures)?;
    let mut lists = heights::encode(&tile.heights, id != layout.top());
    lists.extend(marks::encode(tile.marks.as_ref()));
    lists.extend(tile.digest(layout, id));
    lists.push(sizes);
    assemble(&lists, &pixels)
}

fn assemble(lists: &[Vec<u32>], pixels: &[u8]) -> io::Result<Vec<u8>> {
    let [tokens, bits] = numbers::encode(lists)?;
    let lengths = [&tokens, &bits].map(|part| (part.len() as u32).to_le_bytes());
    Ok([lengths.as_flattened(), &tokens, &bits, pixels].concat())
}

/// `None` if the `record` makes no sense. The `parent` has the right size, and only the top tile has none.
pub fn decode(layout: &Layout, id: TileId, record: &[u8], parent: Option<&Tile>) -> Option<Tile> {
    let (numbers, pixels) = take_apart(record)?;
    let (numbers, size, corner) = (&mut numbers.iter(), layout.samples(id), id.at % 2 * (TILE_CELLS / 2));
    let shared =
        parent.map(|parent| (corner.y..parent.heights.size.y).map(|z| &parent.heights.row(z)[corner.x as usize..]));
    let heights = heights::decode(numbers, size, shared)?;
    let marks = marks::decode(numbers, size)?;
    let tile = Tile::from_digest(layout, id, heights, marks, numbers)?;
    let pictures = pictures::decode(numbers, pixels)?;
    numbers.next().is_none().then_some(Tile { pictures, ..tile })
}

fn take_apart(record: &[u8]) -> Option<(Vec<u32>, &[u8])> {
    let (lengths, mut rest) = record.split_at_checked(8)?;
    let mut parts = lengths.as_chunks().0.iter().map(|&length| rest.split_off(..u32::from_le_bytes(length) as usize));
    let (tokens, bits) = (parts.next()??, parts.next()??);
    Some((numbers::decode(tokens, bits, MOST_NUMBERS)?, rest))
}

#[cfg(test)]
mod tests {
    use escarp_tiles::{Cover, MAX_HEIGHT, Mark, Pyramid, Strictness};
    use glam::{DVec2, UVec2};

    use super::*;

    /// These records lie behind a checksum that damage would fail, but that a forger can set.
    #[test]
    fn forged_records_are_refused_or_give_sane_tiles() {
        let (mut rng, layout) = (fastrand::Rng::with_seed(5), Layout::new(UVec2::new(38, 21), DVec2::ONE).unwrap());
        let heights: Vec<_> = (0..38 * 21).map(|_| rng.i32(-900..900) as f32 / 4.0).collect();
        let marks: Vec<_> = heights.iter().map(|&height| Mark { hole: height > 200.0, ..Mark::default() }).collect();
        let pyramid = Pyramid::with_marks(layout, &heights, Some(&marks)).unwrap();
        let (mut accepted, mut refused) = (0, 0);
        for round in 0..20_000 {
            let id = TileId { level: rng.u32(..=layout.top().level), at: UVec2::ZERO };
            let picture = Grid::filled(UVec2::new(3, 2), [1, 2, 3, 4]);
            let mut record = encode(&layout, id, pyramid.tile(id).unwrap(), &[picture]).unwrap();
            if round % 4 == 0 {
                let at = rng.usize(..record.len());
                record[at] = rng.u8(..);
                record.truncate(if rng.u8(..8) == 0 { rng.usize(..record.len()) } else { usize::MAX });
            } else {
                let (mut numbers, pixels) = take_apart(&record).unwrap();
                for _ in 0..rng.usize(1..4) {
                    let at = rng.usize(..numbers.len());
                    numbers[at] = rng.u32(..) >> rng.u32(..32);
                }
                record = assemble(&[numbers], pixels).unwrap();
            }
            let parent = (id != layout.top()).then(|| &**pyramid.tile(id.parent()).unwrap());
            match decode(&layout, id, &record, parent) {
                Some(tile) => {
                    assert_sane(&tile);
                    accepted += 1;
                }
                None => refused += 1,
            }
        }
        assert!(accepted > 1000 && refused > 1000, "{accepted} accepted and {refused} refused");
    }

    fn assert_sane(tile: &Tile) {
        assert!(tile.heights.values.iter().all(|height| height.abs() <= MAX_HEIGHT));
        for node in &*tile.nodes.values {
            for bounds in node.quadrants.iter().filter(|bounds| bounds.cover != Cover::OffMap) {
                assert!(-MAX_HEIGHT <= bounds.min && bounds.min <= bounds.max && bounds.max <= MAX_HEIGHT);
            }
            for diamond in node.edges.iter().chain([&node.centre]) {
                assert!(diamond.error >= 0.0 && diamond.error.is_finite() && diamond.height.abs() <= MAX_HEIGHT);
                assert!(diamond.radii.at(Strictness::new(1e5)).is_finite());
            }
        }
    }
}
