//! Finds which way y counts in a set of web tiles: southward as in XYZ, or northward as in TMS.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::seams::{Read, Seams, read_rim};
use crate::files::formats::{Cursor, Input, web};
use crate::files::pixels::Pixel;
use crate::files::raster::WebTile;
use crate::{Assumption, Error, ImportOptions};

/// The most pairs of tiles whose seam is looked at.
const PAIRS: usize = 16;

/// Places web tiles anew if their seams contradict the order that was taken. With `kept`, the tiles that had to be
/// decoded are left there.
pub(super) fn orient<'a, P: Pixel>(
    inputs: &mut [Input<'a>],
    options: &ImportOptions,
    assumptions: &mut Vec<Assumption>,
    read: Read<P>,
    mut kept: Option<&mut Vec<Cursor<'a, P>>>,
) -> Result<(), Error> {
    let Some(first) = inputs.iter().find_map(|input| input.raster.web_tile).filter(|_| !options.flip_y) else {
        return Ok(());
    };
    let (pairs, keep) = (some_pairs(inputs), kept.is_some());
    let mut wanted = pairs.concat();
    wanted.sort_unstable();
    wanted.dedup();
    let decoded: Vec<_> = wanted.par_iter().map(|&index| read_rim(&inputs[index], options, read, keep)).collect();
    let mut rims = BTreeMap::new();
    for (index, result) in wanted.into_iter().zip(decoded) {
        let (rim, cursor) = result?;
        rims.insert(index, rim);
        if let Some(kept) = &mut kept {
            kept[index] = cursor;
        }
    }
    let seams = |northward: bool| {
        let stacked =
            |&[y, next]: &[usize; 2]| if northward { [&rims[&next], &rims[&y]] } else { [&rims[&y], &rims[&next]] };
        Seams::of(pairs.iter().map(stacked), 1).overlapping(first.overlap)
    };
    let [taken, other] = [first.northward, !first.northward].map(seams);
    let turned = other.beat(taken) && !other.are_flat();
    let northward = first.northward != turned;
    assumptions.extend(match (northward, turned || taken.fit()) {
        (true, true) => Some(Assumption::FlippedY),
        (true, false) => Some(Assumption::DeclaredTms),
        (false, true) => None,
        (false, false) => Some(Assumption::UnflippedY),
    });
    for Input { raster, .. } in inputs {
        raster.web_tile.into_iter().for_each(|tile| web::place(raster, WebTile { northward, ..tile }));
    }
    Ok(())
}

/// The indices of tiles and of those whose y is one more, from all over the set.
fn some_pairs(inputs: &[Input]) -> Vec<[usize; 2]> {
    let tiles = inputs.iter().enumerate().filter_map(|(index, input)| Some((input.raster.web_tile?.address, index)));
    let tiles: BTreeMap<[u32; 3], usize> = tiles.collect();
    let pair = |(&[zoom, x, y], &index): (&[u32; 3], &usize)| Some([index, *tiles.get(&[zoom, x, y + 1])?]);
    let pairs: Vec<_> = tiles.iter().filter_map(pair).collect();
    pairs.iter().step_by(pairs.len().div_ceil(PAIRS).max(1)).copied().collect()
}
