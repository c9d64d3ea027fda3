//! Compares the edges of tiles.

use rayon::prelude::*;

use super::plan::{Named, Slot};
use crate::files::formats::{Cursor, Input};
use crate::files::pixels::{Pixel, checked_size, zeroed};
use crate::{Error, ImportOptions, Problem};

/// Decodes the next rows of one file.
pub(crate) type Read<P> = for<'a> fn(&Input<'a>, &mut Cursor<'a, P>, &ImportOptions, &mut [P]) -> Result<(), Problem>;

/// About this many samples are decoded at a time from a tile that is not kept.
const BAND_SAMPLES: usize = 1 << 22;

/// One way to join tiles must have seams this many times smaller than another to be believed.
pub(super) const CLEARLY: f64 = 4.0;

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
    let each = inputs.par_iter().map(|input| read_rim(input, options, read, keep));
    let (rims, cursors) = each.collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?;
    if let Some(kept) = kept {
        *kept = cursors;
    }
    Ok(rims)
}

/// A tile's rim, and a cursor at its start that holds the decoded tile if it is to `keep` it.
pub(super) fn read_rim<'a, P: Pixel>(
    input: &Input<'a>,
    options: &ImportOptions,
    read: Read<P>,
    keep: bool,
) -> Result<(Rim<P>, Cursor<'a, P>), Error> {
    let decode = || -> Result<_, Problem> {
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
    decode().map_err(|problem| problem.in_file(&input.source.path))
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
        let pair = |(&(mut indices), tile): (&[i64; 2], &Slot)| {
            indices[axis] += step;
            Some([&rims[tile.index], &rims[named.get(&indices)?.index]])
        };
        Self::of(named.iter().filter_map(pair), axis)
    }

    /// Between the first tile of each pair and the second, which follows it along `axis`.
    pub fn of<'a, P: Pixel>(pairs: impl Iterator<Item = [&'a Rim<P>; 2]>, axis: usize) -> Self {
        let mut seams = Self::default();
        for [tile, next] in pairs {
            let ([_, inside, edge], [beyond, ..]) = (&tile.0[axis], &next.0[axis]);
            for ((&inside, &edge), &beyond) in inside.iter().zip(edge).zip(beyond) {
                if !beyond.is_void() {
                    seams.across += f64::from(edge.distance(beyond));
                    seams.inside += f64::from(edge.distance(inside));
                }
            }
        }
        seams
    }

    /// Allows for the rows between one tile's last and the next one's first, where they share several.
    pub fn overlapping(self, rows: u32) -> Self {
        Self { across: self.across / f64::from(rows.max(2) - 1), ..self }
    }

    /// Whether sloping ground carries on across the seams.
    pub fn fit(self) -> bool {
        self.inside > 0.0 && self.across <= CLEARLY * self.inside
    }

    /// Whether there is nothing to go by, as along open sea or voids.
    pub fn are_flat(self) -> bool {
        self.across + self.inside == 0.0
    }

    /// Whether these seams are clearly better than the `other` way to join the same tiles. Flat sea matches itself
    /// any way round, so that ranks below a fit, and above a break.
    pub fn beat(self, other: Self) -> bool {
        let rank = |seams: Self| [seams.fit(), seams.are_flat()];
        rank(self) > rank(other) || rank(self) == rank(other) && self.across * CLEARLY < other.across
    }
}
