//! A tile's marks as lists of numbers.

use std::slice::Iter;

use escarp_tiles::{Coat, Grid, Mark, unzigzag, zigzag};
use glam::UVec2;

/// A mark is this many bytes, each stored in a list of its own.
pub const PLANES: usize = 5;

/// A mask of the planes that are not all zero, then each of those as steps from sample to sample.
pub fn encode(marks: Option<&Grid<Mark>>) -> Vec<Vec<u32>> {
    let marks: Vec<_> = marks.iter().flat_map(|marks| marks.values.iter().map(to_bytes)).collect();
    let mut lists = vec![vec![0]];
    for plane in (0..PLANES).filter(|&plane| marks.iter().any(|mark| mark[plane] != 0)) {
        let step = |last: &mut u8, mark: &[u8; PLANES]| {
            Some(zigzag((mark[plane].wrapping_sub(std::mem::replace(last, mark[plane])) as i8).into()))
        };
        lists[0][0] |= 1 << plane;
        lists.push(marks.iter().scan(0, step).collect());
    }
    lists
}

/// Takes what [`encode`] gave from the front of `numbers`. The outer `None` is for running out of them.
pub fn decode(numbers: &mut Iter<u32>, size: UVec2) -> Option<Option<Grid<Mark>>> {
    let planes = *numbers.next()?;
    if planes == 0 {
        return Some(None);
    }
    let mut marks = vec![[0; PLANES]; size.element_product() as usize];
    for plane in (0..PLANES).filter(|plane| planes >> plane & 1 == 1) {
        let mut last = 0u8;
        for mark in &mut marks {
            last = last.wrapping_add(unzigzag(*numbers.next()?) as u8);
            mark[plane] = last;
        }
    }
    Some(Some(Grid { size, values: marks.into_iter().map(from_bytes).collect() }))
}

fn to_bytes(&Mark { hole, pinned, coats: [first, second] }: &Mark) -> [u8; PLANES] {
    [u8::from(hole) | u8::from(pinned) << 1, first.layer, first.weight, second.layer, second.weight]
}

fn from_bytes([flags, layer, weight, second_layer, second_weight]: [u8; PLANES]) -> Mark {
    let second = Coat { layer: second_layer, weight: second_weight.min(255 - weight) };
    Mark { hole: flags & 1 != 0, pinned: flags & 2 != 0, coats: [Coat { layer, weight }, second] }
}
