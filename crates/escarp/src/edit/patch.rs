//! New values for some samples of one tile, run-length encoded: the form that undo steps and messages share.

use escarp_stream::{Delta, Difference};
use escarp_tiles::{Area, Block, Coat, Layout, MAX_HEIGHT, Mark, TILE_CELLS, TileId};
use glam::UVec2;
use serde::{Deserialize, Serialize};

/// The bytes of a value in each kind of run: none for the base's own, a height, or a height and a mark.
const WIDTHS: [usize; 3] = [0, 4, 9];

/// Names a finest tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Place {
    pub row: u32,
    pub column: u32,
}

impl Place {
    pub fn of(id: TileId) -> Self {
        Self { row: id.at.y, column: id.at.x }
    }

    pub fn id(self) -> TileId {
        TileId { level: 0, at: UVec2::new(self.column, self.row) }
    }

    /// Its samples that no tile to its south or east shares.
    pub fn own_area(self, layout: &Layout) -> Area {
        let (Area { first, last }, edge) = (self.id().area(), layout.size() - 1);
        Area { first, last: UVec2::select(last.cmpge(edge), edge, last - 1) }
    }

    /// Divides `area` among the tiles that own its samples.
    pub fn divide(layout: &Layout, area: Area) -> impl Iterator<Item = (Self, Area)> {
        let places = layout.tiles_over(0, area).map(Self::of);
        places.filter_map(move |place| Some((place, place.own_area(layout).overlap(area)?)))
    }

    fn corner(self) -> UVec2 {
        self.id().at * TILE_CELLS
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sample {
    pub height: f32,
    pub mark: Mark,
}

impl Sample {
    pub fn is_sound(self) -> bool {
        let [first, second] = self.mark.coats;
        self.height.abs() <= MAX_HEIGHT && first.weight.checked_add(second.weight).is_some()
    }

    fn to_bytes(self) -> [u8; 9] {
        // Adding 0 makes the two zeros one.
        let ([a, b, c, d], Mark { hole, pinned, coats: [first, second] }) =
            ((self.height + 0.0).to_le_bytes(), self.mark);
        [a, b, c, d, u8::from(hole) | u8::from(pinned) << 1, first.layer, first.weight, second.layer, second.weight]
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&height, rest) = bytes.split_first_chunk()?;
        let [flags, coats @ ..] = rest.try_into().unwrap_or([0; 5]);
        let coats = [0, 2].map(|first| Coat { layer: coats[first], weight: coats[first + 1] });
        Some(Self {
            height: f32::from_le_bytes(height),
            mark: Mark { hole: flags & 1 != 0, pinned: flags & 2 != 0, coats },
        })
    }
}

/// A sample's column and row in its tile, and its value. `None` stands for the base's.
pub(super) type Entry = (UVec2, Option<Sample>);

/// Each run is its row, first column, length and kind in a byte each, and then its values. They go north row first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Patch(Vec<u8>);

impl FromIterator<Entry> for Patch {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let (mut bytes, mut run, mut next) = (Vec::new(), 0, None);
        for (at, sample) in entries {
            let kind = sample.map_or(0, |sample| 1 + u8::from(sample.mark != Mark::default()));
            if next.replace((at + UVec2::X, kind)) != Some((at, kind)) {
                run = bytes.len();
                bytes.extend([at.y as u8, at.x as u8, 0, kind]);
            }
            bytes[run + 2] += 1;
            sample.inspect(|sample| bytes.extend_from_slice(&sample.to_bytes()[..WIDTHS[usize::from(kind)]]));
        }
        bytes.shrink_to_fit();
        Self(bytes)
    }
}

impl Patch {
    /// Makes `new` of `old`, which are the same part of the tile at `place`.
    pub fn between(place: Place, old: &Block, new: &Block) -> Self {
        differences(old, new).map(|(at, [_, new])| (at - place.corner(), Some(new))).collect()
    }

    /// Makes an edited tile of its base.
    pub fn of_delta(layout: &Layout, place: Place, delta: &Delta) -> Self {
        let edited = |it: Difference| (it.at, Some(Sample { height: it.heights[1], mark: it.marks[1] }));
        own_differences(layout, place, delta).map(edited).collect()
    }

    /// It ends early at a run that makes no sense.
    pub fn iter(&self) -> impl Iterator<Item = Entry> {
        let mut rest = &self.0[..];
        let next_run = move || {
            let (&[row, column, length, kind], after) = rest.split_first_chunk()?;
            let width = *WIDTHS.get(usize::from(kind))?;
            let (values, after) = after.split_at_checked(usize::from(length) * width)?;
            rest = after;
            let at = move |step: u8| UVec2::new(u32::from(column) + u32::from(step), row.into());
            Some(
                (0..length)
                    .map(move |step| (at(step), Sample::from_bytes(&values[usize::from(step) * width..][..width]))),
            )
        };
        std::iter::from_fn(next_run).flatten()
    }

    /// Both, with this one's value where they share a sample.
    pub fn over(&self, other: &Self) -> Self {
        let mut entries: Vec<_> = self.iter().chain(other.iter()).collect();
        entries.sort_by_key(|(at, _)| [at.y, at.x]);
        entries.dedup_by_key(|(at, _)| *at);
        entries.into_iter().collect()
    }

    /// The least rectangle of the map that holds its samples.
    pub fn area(&self, place: Place) -> Option<Area> {
        bounds(self.iter().map(|(at, _)| at + place.corner()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Whether it is one that Escarp could have made for the tile at `place`.
    pub fn is_sound(&self, layout: &Layout, place: Place) -> bool {
        let fits =
            |(at, sample): Entry| at.cmplt(place.own_area(layout).size()).all() && sample.is_none_or(Sample::is_sound);
        layout.has(place.id())
            && !self.is_empty()
            && self.iter().is_sorted_by(|(a, _), (b, _)| [a.y, a.x] < [b.y, b.x])
            && self.iter().all(fits)
            && self.iter().collect::<Self>() == *self
    }
}

/// The differences among the samples that the tile at `place` owns.
pub(super) fn own_differences(layout: &Layout, place: Place, delta: &Delta) -> impl Iterator<Item = Difference> {
    let size = place.own_area(layout).size();
    delta.samples().filter(move |difference| difference.at.cmplt(size).all())
}

/// The samples that differ between two blocks of the same area, each with both its values.
pub(super) fn differences(old: &Block, new: &Block) -> impl Iterator<Item = (UVec2, [Sample; 2])> {
    let both = move |index: usize| [old, new].map(|it| Sample { height: it.heights[index], mark: it.marks[index] });
    new.area.iter().enumerate().map(move |(index, at)| (at, both(index))).filter(|(_, [old, new])| old != new)
}

pub(super) fn bounds(samples: impl Iterator<Item = UVec2>) -> Option<Area> {
    samples.map(|at| Area { first: at, last: at }).reduce(union)
}

pub(super) fn union(a: Area, b: Area) -> Area {
    Area { first: a.first.min(b.first), last: a.last.max(b.last) }
}

pub(super) fn index_in(area: Area, at: UVec2) -> usize {
    (at.y - area.first.y) as usize * area.size().x as usize + (at.x - area.first.x) as usize
}
