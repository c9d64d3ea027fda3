//! Reads samples across tiles, with coarser ones standing in for those that are not loaded.

use glam::{IVec2, UVec2};

use crate::{Mark, Pyramid, TILE_CELLS, Tile, TileId};

/// Where a sample is: in `tile`, or else between the samples of a tile that is `coarser` by so many levels.
#[derive(Clone, Copy)]
struct Found<'a> {
    tile: &'a Tile,
    coarser: u32,
    /// From the tile's corner, in samples of the level that was asked for.
    at: UVec2,
}

impl Found<'_> {
    #[inline]
    fn height(self) -> f32 {
        let (first, heights) = (self.at >> self.coarser, &self.tile.heights);
        let share = (self.at - (first << self.coarser)).as_vec2() / (1 << self.coarser) as f32;
        let lerp = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let row = |first: UVec2| lerp(heights.clamped(first), heights.clamped(first + UVec2::X), share.x);
        if self.coarser == 0 { heights.clamped(first) } else { lerp(row(first), row(first + UVec2::Y), share.y) }
    }

    #[inline]
    fn mark(self) -> Mark {
        self.tile.mark((self.at + (1 << self.coarser >> 1)) >> self.coarser)
    }
}

#[doc(hidden)]
impl Pyramid {
    /// One of the heights that [`Self::read_heights`] gives.
    #[inline]
    pub fn sample(&self, level: u32, at: IVec2) -> f32 {
        self.find(level, at).map_or(0.0, Found::height)
    }

    /// Fills `out`, in rows of `width`, with the heights of `level` from its sample `origin` on. The map's edge
    /// repeats outward, and holes read as a smooth continuation of the ground. Where a tile is missing, they are
    /// interpolated from the finest that is there.
    pub fn read_heights(&self, level: u32, origin: IVec2, width: usize, out: &mut [f32]) {
        self.read(level, origin, width, out, |found, run| match found.coarser {
            0 if run.len() > 1 => {
                let row = found.tile.heights.row(found.at.y.min(found.tile.heights.size.y - 1));
                run.copy_from_slice(&row[found.at.x as usize..][..run.len()]);
            }
            _ => along(found, run, Found::height),
        });
    }

    /// As [`Self::read_heights`], for whether each sample is a hole.
    pub fn read_holes(&self, level: u32, origin: IVec2, width: usize, out: &mut [bool]) {
        self.read_marked(level, origin, width, out, |mark| mark.hole);
    }

    /// As [`Self::read_heights`], for each sample's mark. Says whether any tile that it read has marks.
    pub fn read_marks(&self, level: u32, origin: IVec2, width: usize, out: &mut [Mark]) -> bool {
        self.read_marked(level, origin, width, out, |mark| mark)
    }

    fn read_marked<T: Copy>(&self, level: u32, origin: IVec2, width: usize, out: &mut [T], of: fn(Mark) -> T) -> bool {
        let mut any = false;
        self.read(level, origin, width, out, |found, run| match found.tile.marks {
            None => run.fill(of(Mark::default())),
            Some(_) => {
                any = true;
                along(found, run, |found| of(found.mark()));
            }
        });
        any
    }

    /// Has `fill` fill each run of samples that lies along a row of one tile.
    fn read<T: Copy>(
        &self,
        level: u32,
        origin: IVec2,
        width: usize,
        out: &mut [T],
        mut fill: impl FnMut(Found, &mut [T]),
    ) {
        let last = self.last_sample(level).x;
        for (z, mut row) in (origin.y..).zip(out.chunks_mut(width)) {
            let mut x = origin.x;
            while !row.is_empty() {
                let Some(found) = self.find(level, IVec2::new(x, z)) else { return };
                let (distinct, run) = match x {
                    ..0 => (1, -x),
                    _ if x >= last => (1, i32::MAX),
                    _ if level > self.layout().top().level => (1, 1),
                    _ => [(TILE_CELLS as i32 - x % TILE_CELLS as i32).min(last - x); 2].into(),
                };
                let [distinct, run] = [distinct, run].map(|count| (count as usize).min(row.len()));
                fill(found, &mut row[..distinct]);
                let repeated = row[distinct - 1];
                row[distinct..run].fill(repeated);
                (row, x) = (&mut row[run..], x + run as i32);
            }
        }
    }

    #[inline]
    fn last_sample(&self, level: u32) -> IVec2 {
        ((self.size() - 2) >> level.min(31)).as_ivec2() + 1
    }

    #[inline]
    fn find(&self, level: u32, at: IVec2) -> Option<Found<'_>> {
        let (top, at) = (self.layout().top().level, at.min(self.last_sample(level)).max(IVec2::ZERO).as_uvec2());
        // Levels above the top are the top's, decimated further.
        let (level, at) = (level.min(top), at << level.saturating_sub(top).min(8));
        let column_and_row = (at / TILE_CELLS).min(self.layout().tiles(level) - 1);
        (0..=top - level).find_map(|coarser| {
            let id = TileId { level: level + coarser, at: column_and_row >> coarser };
            Some(Found { tile: self.tile(id)?, coarser, at: at - ((id.at * TILE_CELLS) << coarser) })
        })
    }
}

fn along<'a, T>(first: Found<'a>, run: &mut [T], value: impl Fn(Found<'a>) -> T) {
    (first.at.x..).zip(run).for_each(|(x, out)| *out = value(Found { at: first.at.with_x(x), ..first }));
}
