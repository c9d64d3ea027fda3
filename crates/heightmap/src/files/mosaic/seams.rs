//! Compares the edges of named tiles.

use rayon::prelude::*;

use super::plan::Named;
use crate::files::formats::{Cursor, Input};
use crate::files::pixels::{Pixel, checked_size, zeroed};
use crate::{Error, ImportOptions, Problem};

/// Decodes the next rows of one file.
pub(crate) type Read<P> = for<'a> fn(&Input<'a>, &mut Cursor<'a, P>, &ImportOptions, &mut [P]) -> Result<(), Problem>;

/// About this many samples are decoded at a time from a tile that is not kept.
const BAND_SAMPLES: usize = 1 << 22;

/// A tile's first, last but one and last columns, and the same of its rows.
pub(super) struct Rim<P>([[Vec<P>; 3]; 2]);

/// The rim of each input. With `kept`, the decoded tiles are left there.
pub(super) fn read_rims<'a, P: Pixel>(
    inputs: &[Input<'a>],
    options: &ImportOptions,
    read: Read<P>,
    kept: Option<&mut Vec<Cursor<'a, P>>>,
) -> Result<Vec<Rim<P>>, Error> {
    let keep = kept.is_some();
    let read_rim = |input: &Input<'a>| -> Result<_, Problem> {
        let (width, height) = (input.raster.width, input.raster.height);
        let band_rows = if keep { height } else { (BAND_SAMPLES / width).min(height) };
        checked_size([width as u64, band_rows as u64])?;
        let (mut band, mut cursor) = (zeroed(width * band_rows)?, Cursor::default());
        let (mut columns, mut rows): ([Vec<P>; 3], [Vec<P>; 3]) = Default::default();
        let depths = |side: usize| [0, side.saturating_sub(2), side - 1];
        for top in (0..height).step_by(band_rows) {
            band.truncate(width * (height - top));
            read(input, &mut cursor, options, &mut band)?;
            for (y, row) in (top..).zip(band.chunks_exact(width)) {
                columns.iter_mut().zip(depths(width)).for_each(|(column, x)| column.push(row[x]));
                rows.iter_mut().zip(depths(height)).filter(|(_, at)| *at == y).for_each(|(to, _)| *to = row.to_vec());
            }
        }
        Ok((Rim([columns, rows]), if keep { Cursor::holding(band, height) } else { cursor }))
    };
    let each = inputs.par_iter().map(|input| read_rim(input).map_err(|problem| problem.in_file(&input.source.path)));
    let (rims, cursors) = each.collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?;
    if let Some(kept) = kept {
        *kept = cursors;
    }
    Ok(rims)
}

/// How much values change across the seams between tiles, and over one step just inside them.
#[derive(Clone, Copy, Default)]
pub(super) struct Seams {
    pub across: f64,
    pub inside: f64,
}

impl Seams {
    /// For the far edge of each tile along `axis`, if the next tile's index is `step` more.
    pub fn between<P: Pixel>(named: &Named, rims: &[Rim<P>], axis: usize, step: i64) -> Self {
        let mut seams = Self::default();
        for (&(mut indices), tile) in named {
            indices[axis] += step;
            let Some(next) = named.get(&indices) else { continue };
            let ([_, inside, edge], [beyond, ..]) = (&rims[tile.index].0[axis], &rims[next.index].0[axis]);
            for ((&inside, &edge), &beyond) in inside.iter().zip(edge).zip(beyond) {
                seams.across += f64::from(edge.distance(beyond));
                seams.inside += f64::from(edge.distance(inside));
            }
        }
        seams
    }
}
