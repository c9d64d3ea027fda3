//! Finds the width of a file that has no header, as the distance at which its samples resemble each other most.

use std::io::{Read, Seek, SeekFrom};

use crate::files::pixels::Pixel;
use crate::files::source::Source;
use crate::{Problem, SampleType};

/// Widths from this fraction of the square's side to this multiple of it are tried.
const REACH: usize = 8;
/// Any one part of a map may be flat sea.
const PATCHES: usize = 4;
/// Fewer rows or columns than this show too little.
const MIN_SIDE: usize = 16;

/// The width of a file that has as many samples as a square of `side`: that side, unless another is clearly right.
pub(super) fn find_width(source: &Source, side: usize, sample: SampleType, big_endian: bool) -> Result<usize, Problem> {
    let samples = side * side;
    let fits =
        |&width: &usize| width != side && samples.is_multiple_of(width) && width.min(samples / width) >= MIN_SIDE;
    let widths: Vec<usize> = (side / REACH..=side * REACH).filter(fits).collect();
    let Some(&widest) = widths.last() else { return Ok(side) };
    let patches = Patches::read(source, side, widest, sample, big_endian)?;
    let (along, square) = (patches.step_over(1), patches.step_over(side));
    let is_right = |&(width, down): &(usize, f32)| {
        // Part of a row resembles the rest of it on smooth ground, but does not end in a break.
        if width < side {
            down < 0.75 * square && patches.step_at_ends(width) > 4.0 * along
        } else {
            down < 0.5 * square
        }
    };
    let rivals = widths.into_iter().map(|width| (width, patches.step_over(width))).filter(is_right);
    Ok(rivals.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(side, |(width, _)| width))
}

/// Runs of samples from all through a file.
struct Patches {
    side: usize,
    /// The index of each one's first sample, and its values.
    runs: Vec<(usize, Vec<f32>)>,
}

impl Patches {
    fn read(
        source: &Source,
        side: usize,
        widest: usize,
        sample: SampleType,
        big_endian: bool,
    ) -> Result<Self, Problem> {
        let len = widest + 2 * side;
        let (mut reader, mut bytes) = (source.reader()?.into_inner(), vec![0; len * sample.bytes()]);
        let runs = (1..=PATCHES).map(|patch| {
            let (start, mut values) = ((side * side - len) / (PATCHES + 1) * patch, vec![0.0; len]);
            reader.seek(SeekFrom::Start((start * sample.bytes()) as u64))?;
            reader.read_exact(&mut bytes)?;
            sample.make_native(&mut bytes, big_endian);
            sample.zip_channel(&bytes, (0, 1), &mut values, |to, value| *to = value);
            Ok((start, values))
        });
        Ok(Self { side, runs: runs.collect::<Result<_, Problem>>()? })
    }

    /// The mean difference between samples that lie `distance` apart.
    fn step_over(&self, distance: usize) -> f32 {
        let spread = (0..2 * self.side).step_by(self.side.div_ceil(64) | 1);
        mean(self.runs.iter().flat_map(|(_, run)| spread.clone().map(|at| run[at].distance(run[at + distance]))))
    }

    /// The mean step from the end of a row of `width` to the start of the next, where the square has no such end.
    fn step_at_ends(&self, width: usize) -> f32 {
        mean(self.runs.iter().flat_map(|(start, run)| {
            let ends = ((start + 1).next_multiple_of(width)..start + run.len()).step_by(width);
            ends.filter(|end| !end.is_multiple_of(self.side))
                .map(move |end| run[end - start].distance(run[end - start - 1]))
        }))
    }
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
