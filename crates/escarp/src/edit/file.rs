//! Edits apart from their terrain, and their file. `docs/editing.md` has the format.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

#[cfg(feature = "import")]
use escarp_stream::Rows;
use escarp_tiles::{Area, Block, Coat, Layout, MAX_HEIGHT, Mark, TileId};
use glam::{IVec2, UVec2};
use serde::{Deserialize, Serialize};

use super::history::Changed;
use super::own_area;
use crate::{Error, Terrain};

const MAGIC: &[u8; 8] = b"ESCARPED";
const VERSION: u32 = 1;
/// Before compression. It is about 60 million samples.
const MOST_BYTES: u64 = 1 << 30;
/// The base is known by up to so many samples along each side of the map, and by every edited one.
const PROBES: u32 = 128;
/// A pack rounds heights by up to 1 cm, and is still the same base.
const SAME_WITHIN: f32 = 0.02;

/// Every sample in which a terrain differs from the base that it was loaded from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edits {
    size: [u32; 2],
    cell: [f64; 2],
    /// The base at each of [`probes`], or `None` in a hole. There are none if the overview had failed to load.
    probes: Vec<Option<f32>>,
    /// In order of row, then column.
    tiles: Vec<TileEdits>,
    #[serde(skip)]
    path: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct TileEdits {
    at: [u32; 2],
    samples: Vec<Sample>,
}

/// Heights are before exaggeration.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Sample {
    within: [u8; 2],
    base: Option<f32>,
    height: f32,
    hole: bool,
    pinned: bool,
    coats: [[u8; 2]; 2],
}

impl Sample {
    fn mark(self) -> Mark {
        Mark { hole: self.hole, pinned: self.pinned, coats: self.coats.map(|[layer, weight]| Coat { layer, weight }) }
    }
}

impl TileEdits {
    fn id(&self) -> TileId {
        TileId { level: 0, at: self.at.into() }
    }

    /// Each with its place on the map.
    fn samples(&self) -> impl Iterator<Item = (UVec2, Sample)> {
        self.samples.iter().map(|&it| (self.id().area().first + UVec2::from(it.within.map(u32::from)), it))
    }
}

/// A level of the overview, which is always loaded, and how many of its samples are on the map.
fn probes(layout: &Layout) -> (u32, Area) {
    let level = layout.size().max_element().div_ceil(PROBES).next_power_of_two().ilog2();
    (level, Area::of_size(((layout.size() - 1) >> level) + 1))
}

fn index_in(area: Area, at: UVec2) -> usize {
    (at.y - area.first.y) as usize * area.size().x as usize + (at.x - area.first.x) as usize
}

impl Edits {
    /// Reads a file of edits.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load(&escarp_files::Mounts::default(), path.as_ref())
    }

    pub(crate) fn load(mounts: &escarp_files::Mounts, path: &Path) -> Result<Self, Error> {
        let refuse = |mistake: &str| Error::File { path: path.into(), line: None, mistake: mistake.into() };
        let mut file = mounts.stream(path).map_err(|cause| Error::Io { path: path.into(), cause })?;
        let (mut magic, mut version, mut bytes) = ([0; 8], [0; 4], Vec::new());
        if file.read_exact(&mut magic).and(file.read_exact(&mut version)).is_err() || magic != *MAGIC {
            return Err(refuse("this is not a file of Escarp edits"));
        }
        if let newer @ (0 | 2..) = u32::from_le_bytes(version) {
            return Err(refuse(&format!(
                "these edits are of version {newer}, and this Escarp reads version {VERSION}"
            )));
        }
        let read = zstd::Decoder::new(file).and_then(|stream| stream.take(MOST_BYTES).read_to_end(&mut bytes));
        let edits = read.ok().and_then(|_| postcard::from_bytes::<Self>(&bytes).ok()).filter(Self::makes_sense);
        Ok(Self { path: Some(path.into()), ..edits.ok_or_else(|| refuse("these edits are damaged or cut off"))? })
    }

    /// Writes a file, which replaces any at `path` only once it is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let write = |file: &mut io::BufWriter<&File>| {
            let bytes = postcard::to_stdvec(self).ok().filter(|bytes| (bytes.len() as u64) < MOST_BYTES);
            file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
            let mut stream = zstd::Encoder::new(file, 3)?;
            stream.include_checksum(true)?;
            stream.write_all(&bytes.ok_or(io::ErrorKind::FileTooLarge)?)?;
            stream.finish().map(drop)
        };
        escarp_files::replace(path.as_ref(), write).map_err(|cause| Error::Io { path: path.as_ref().into(), cause })
    }

    /// How many samples differ.
    pub fn len(&self) -> usize {
        self.tiles.iter().map(|tile| tile.samples.len()).sum()
    }

    /// Whether no sample differs.
    pub fn is_empty(&self) -> bool {
        self.tiles.is_empty()
    }

    fn makes_sense(&self) -> bool {
        let Ok(layout) = Layout::new(self.size.into(), self.cell.into()) else { return false };
        let is_sound = |tile: &TileEdits| {
            let fits = |(at, it): (UVec2, Sample)| {
                own_area(&layout, tile.id()).contains(at)
                    && it.height.abs() <= MAX_HEIGHT
                    && it.coats[0][1].checked_add(it.coats[1][1]).is_some()
            };
            layout.has(tile.id()) && tile.samples().all(fits)
        };
        [0, probes(&layout).1.iter().count()].contains(&self.probes.len())
            && self.tiles.is_sorted_by(|a, b| [a.at[1], a.at[0]] < [b.at[1], b.at[0]])
            && self.tiles.iter().all(is_sound)
    }

    pub(super) fn check_layout(&self, layout: &Layout) -> Result<(), Error> {
        // Edits belong to samples, so they outlast a correction of the cells, if probes can vouch for the ground.
        let has_same_cells = (layout.cell() / glam::DVec2::from(self.cell) - 1.0).length() < 1e-6;
        let is_same = layout.size() == self.size.into() && (has_same_cells || !self.probes.is_empty());
        self.need(is_same, || {
            let ([width, height], [x, z]) = (self.size, self.cell);
            format!("one of {width}x{height} samples, {x} by {z} m apart")
        })
    }

    fn check_base(&self, at: UVec2, expected: Option<f32>, found: Option<f32>) -> Result<(), Error> {
        let apart = |(expected, found): (f32, f32)| (expected - found).abs() - 1e-6 * expected.abs();
        let is_same = expected.zip(found).map_or(expected == found, |pair| apart(pair) <= SAME_WITHIN);
        self.need(is_same, || format!("it differs from this one at column {}, row {}", at.x, at.y))
    }

    fn need(&self, holds: bool, how: impl FnOnce() -> String) -> Result<(), Error> {
        if holds { Ok(()) } else { Err(Error::DifferentBase { path: self.path.clone(), how: how() }) }
    }

    /// Checks and changes the rows of a map from `top` on.
    #[cfg(feature = "import")]
    pub(crate) fn apply_to_rows(&self, layout: &Layout, top: u32, rows: &mut Rows) -> Result<(), Error> {
        self.check_layout(layout)?;
        let (width, (level, lattice)) = (layout.size().x, probes(layout));
        let Some(bottom) = (top + (rows.heights.len() / width as usize) as u32).checked_sub(1) else { return Ok(()) };
        let band = Area { first: UVec2::new(0, top), last: UVec2::new(width - 1, bottom) };
        let check = |rows: &Rows, at, expected| {
            let is_hole = rows.marks.as_ref().is_some_and(|marks| marks[index_in(band, at)].hole);
            self.check_base(at, expected, (!is_hole).then(|| rows.heights[index_in(band, at)]))
        };
        let mut probed = lattice.iter().map(|at| at << level).zip(&self.probes).filter(|(at, _)| band.contains(*at));
        probed.try_for_each(|(at, &expected)| check(rows, at, expected))?;
        let near = self.tiles.iter().filter(|tile| tile.id().area().overlap(band).is_some());
        for (at, sample) in near.flat_map(TileEdits::samples).filter(|(at, _)| band.contains(*at)) {
            check(rows, at, sample.base)?;
            rows.heights[index_in(band, at)] = sample.height;
            rows.marks.get_or_insert_with(|| vec![Mark::default(); rows.heights.len()])[index_in(band, at)] =
                sample.mark();
        }
        Ok(())
    }
}

impl Terrain {
    /// All that has been edited since it was loaded, with any edits that were applied to it.
    pub fn edits(&self) -> Edits {
        // A copy, so that saving in the background holds up no brush.
        let changed = self.shared.history.lock().changed.clone();
        let layout = self.as_ref().pyramid.layout();
        let differences = |(&[z, x], Changed { base, now }): (&[u32; 2], &Changed)| {
            let within = Area::of_size(own_area(layout, TileId { level: 0, at: UVec2::new(x, z) }).size()).iter();
            let differing = within.filter(|&at| (base.heights[at], base.mark(at)) != (now.heights[at], now.mark(at)));
            let sample = |at: UVec2| {
                let Mark { hole, pinned, coats } = now.mark(at);
                let (base, height) =
                    (self.stored(base.heights[at], base.mark(at)), now.heights[at] / self.shared.exaggeration);
                let coats = coats.map(|coat| [coat.layer, coat.weight]);
                Sample { within: at.as_u8vec2().into(), base, height, hole, pinned, coats }
            };
            TileEdits { at: [x, z], samples: differing.map(sample).collect() }
        };
        let tiles = changed.iter().map(differences).filter(|tile| !tile.samples.is_empty()).collect();
        Edits { size: layout.size().into(), cell: layout.cell().into(), probes: self.probes(), tiles, path: None }
    }

    /// Makes saved edits, over any that it has, waiting for their ground to load. They cannot be undone, and nor
    /// can any before them.
    ///
    /// # Errors
    /// If they were made on a different base, nothing changes. If ground fails to load midway, call it again.
    pub fn apply_edits(&self, edits: &Edits) -> Result<(), Error> {
        let (layout, mut history) = (*self.as_ref().pyramid.layout(), self.shared.history.lock());
        if !edits.makes_sense() {
            return Err(Error::Value("the edits are damaged".into()));
        }
        edits.check_layout(&layout)?;
        let (level, lattice) = probes(&layout);
        let mut pairs = lattice.iter().zip(edits.probes.iter().zip(self.probes()));
        pairs.try_for_each(|(at, (&expected, found))| edits.check_base(at << level, expected, found))?;
        for tile in &edits.tiles {
            let (area, place) = (own_area(&layout, tile.id()), [tile.at[1], tile.at[0]]);
            let loaded = self.finest_tile(place)?;
            let base = history.changed.get(&place).map_or(&loaded, |changed| &changed.base);
            for (at, sample) in tile.samples().map(|(at, sample)| (at - area.first, sample)) {
                edits.check_base(at + area.first, sample.base, self.stored(base.heights[at], base.mark(at)))?;
            }
        }
        history.forget_steps();
        for tile in &edits.tiles {
            self.rewrite(
                &mut history,
                &[own_area(&layout, tile.id())],
                |_, _, &mut Block { area, ref mut heights, ref mut marks }| {
                    for (index, sample) in tile.samples().map(|(at, sample)| (index_in(area, at), sample)) {
                        (heights[index], marks[index]) = (sample.height * self.shared.exaggeration, sample.mark());
                    }
                },
            )?;
        }
        Ok(())
    }

    fn stored(&self, height: f32, mark: Mark) -> Option<f32> {
        (!mark.hole).then_some(height / self.shared.exaggeration)
    }

    fn probes(&self) -> Vec<Option<f32>> {
        let base = &self.as_ref().pyramid;
        let (level, lattice) = probes(base.layout());
        if base.finest_loaded(level, Area::of_size(base.size())) > level {
            return Vec::new();
        }
        let (width, count) = (lattice.size().x as usize, lattice.size().element_product() as usize);
        let (mut heights, mut marks) = (vec![0.0; count], vec![Mark::default(); count]);
        base.read_heights(level, IVec2::ZERO, width, &mut heights);
        base.read_marks(level, IVec2::ZERO, width, &mut marks);
        heights.into_iter().zip(marks).map(|(height, mark)| self.stored(height, mark)).collect()
    }
}
