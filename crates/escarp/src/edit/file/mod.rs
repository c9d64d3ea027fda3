//! Edits apart from their terrain, and their file. `docs/editing.md` has the format.

mod saving;

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use escarp_stream::Pack;
#[cfg(feature = "import")]
use escarp_stream::Rows;
use escarp_tiles::{Alteration, Alterations, Area, Coat, Layout, Mark, TileId};
use glam::UVec2;
use serde::{Deserialize, Serialize, Serializer};

use super::bounded;
use super::history::Values;
use super::message::{MOST_ALTERATIONS, hash};
#[cfg(feature = "import")]
use super::patch::index_in;
use super::patch::{self, Place};
use crate::{Error, World};

const MAGIC: &[u8; 8] = b"ESCARPED";
const VERSION: u32 = 2;
/// Before compression. It is about 60 million samples.
const MOST_BYTES: u64 = 1 << 30;
/// The base is known by up to so many samples along each side of the map, and by every edited one.
const PROBES: u32 = 128;
/// A pack rounds heights by up to 1 cm, and is still the same base.
const SAME_WITHIN: f32 = 0.02;

/// Every sample and object in which a terrain differs from the base that it was loaded from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edits {
    size: [u32; 2],
    cell: [f64; 2],
    /// The base at each of [`probes`], or `None` in a hole. There are none if the overview had failed to load.
    probes: Vec<Option<f32>>,
    /// In order of row, then column.
    tiles: Vec<TileEdits>,
    /// What the samples' heights have been multiplied by. Dividing by it would lose their last bits.
    #[serde(default = "unexaggerated")]
    exaggeration: f32,
    #[serde(default, deserialize_with = "bounded::list::<_, _, MOST_ALTERATIONS>")]
    objects: Vec<Alteration>,
    /// Whether their terrain had any lake or river.
    #[serde(default)]
    pub(crate) had_water: bool,
    /// The `checksum` of the edits in their terrain's pack, which these carry on from.
    #[serde(default)]
    follows: Option<u64>,
    /// Why some of their terrain's changes are missing. They cannot then be stored, by any route.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none", serialize_with = "refuse")]
    shortfall: Option<String>,
    #[serde(skip)]
    pub(crate) path: Option<PathBuf>,
    /// Of what their file held, uncompressed.
    #[serde(skip)]
    pub(crate) checksum: u64,
}

fn refuse<S: Serializer>(why: &Option<String>, _: S) -> Result<S::Ok, S::Error> {
    Err(serde::ser::Error::custom(why.as_deref().unwrap_or_default()))
}

fn unexaggerated() -> f32 {
    1.0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct TileEdits {
    at: [u32; 2],
    samples: Vec<Sample>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Sample {
    within: [u8; 2],
    /// Before exaggeration.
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

    fn place(&self) -> Place {
        Place::of(self.id())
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

impl Edits {
    /// Reads a file of edits.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load(&escarp_files::Mounts::default(), path.as_ref())
    }

    pub(crate) fn load(mounts: &escarp_files::Mounts, path: &Path) -> Result<Self, Error> {
        Self::read(mounts.stream(path).map_err(|cause| Error::Io { path: path.into(), cause })?, path)
    }

    /// Those that a pack holds as a file, since its tiles could not.
    pub(crate) fn of_pack(pack: &Pack) -> Result<Option<Self>, Error> {
        let world = World::of_pack(pack, Some("".as_ref()))?;
        let path = world.edits.as_ref().filter(|path| path.starts_with(escarp_files::Mounts::PACK));
        path.map(|path| Self::load(&world.mounts()?, path)).transpose()
    }

    /// Those that `world` names or else the `packed` ones, which are never dropped unseen.
    pub(crate) fn of_world(world: &World, packed: Option<Self>) -> Result<Option<Self>, Error> {
        let is_other = |path: &&PathBuf| packed.as_ref().is_none_or(|packed| packed.path.as_ref() != Some(path));
        let Some(path) = world.edits.as_ref().filter(is_other) else { return Ok(packed) };
        let edits = Self::load(&world.mounts()?, path)?;
        if packed.is_some_and(|packed| edits.follows != Some(packed.checksum) && !edits.cover(&packed)) {
            let mistake = "the pack has edits of its own, which would be lost, since these were not saved from it: \
                           make them on the pack, or use them with the world that it was baked from";
            return Err(Error::File { path: path.clone(), line: None, mistake: mistake.into() });
        }
        Ok(Some(edits))
    }

    /// Whether these change every sample, object and clearing that `others` do.
    fn cover(&self, others: &Self) -> bool {
        let has_samples_of = |other: &TileEdits| {
            let index = self.tiles.binary_search_by_key(&other.place(), TileEdits::place);
            let own: BTreeSet<_> = index.iter().flat_map(|&at| &self.tiles[at].samples).map(|it| it.within).collect();
            other.samples.iter().all(|sample| own.contains(&sample.within))
        };
        let mut own = Alterations::default();
        self.objects.iter().for_each(|alteration| _ = own.apply(alteration));
        let has = |other: &Alteration| match other.key() {
            Some(key) => own.of(key).is_some(),
            None => own.apply(other) == Ok(None),
        };
        others.tiles.iter().all(has_samples_of) && others.objects.iter().all(has)
    }

    /// Reads the bytes of such a file. Errors call it `name`.
    pub fn from_bytes(bytes: &[u8], name: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(bytes, name.as_ref())
    }

    /// Writes a file, which replaces any at `path` only once it is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.check_is_whole()?;
        let written = escarp_files::replace(path.as_ref(), |file| self.write(file));
        written.map_err(|cause| Error::Io { path: path.as_ref().into(), cause })
    }

    /// The bytes of that file, for a game's own saves.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        self.check_is_whole()?;
        let mut bytes = Vec::new();
        self.write(&mut bytes).map_err(|cause| Error::Value(format!("the edits cannot be written: {cause}")))?;
        Ok(bytes)
    }

    /// How many samples, objects and clearings differ.
    pub fn len(&self) -> usize {
        self.tiles.iter().map(|tile| tile.samples.len()).sum::<usize>() + self.objects.len()
    }

    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        self.tiles.is_empty() && self.objects.is_empty()
    }

    fn check_is_whole(&self) -> Result<(), Error> {
        self.shortfall.clone().map_or(Ok(()), |why| Err(Error::Value(why)))
    }

    fn read(mut file: impl Read, path: &Path) -> Result<Self, Error> {
        let refuse = |mistake: &str| Error::File { path: path.into(), line: None, mistake: mistake.into() };
        let (mut magic, mut version, mut bytes) = ([0; 8], [0; 4], Vec::new());
        if file.read_exact(&mut magic).and(file.read_exact(&mut version)).is_err() || magic != *MAGIC {
            return Err(refuse("this is not a file of Escarp edits"));
        }
        let decode = match u32::from_le_bytes(version) {
            1 => Self::decode_version_1,
            VERSION => |bytes: &[u8]| postcard::from_bytes(bytes),
            other => {
                return Err(refuse(&format!(
                    "these edits are of version {other}, and this Escarp reads up to version {VERSION}"
                )));
            }
        };
        let read = zstd::Decoder::new(file).and_then(|stream| stream.take(MOST_BYTES).read_to_end(&mut bytes));
        let edits = read.ok().and_then(|_| decode(&bytes).ok()).filter(Self::makes_sense);
        let edits = edits.ok_or_else(|| refuse("these edits are damaged or cut off"))?;
        Ok(Self { path: Some(path.into()), checksum: hash(&bytes), ..edits })
    }

    fn decode_version_1(bytes: &[u8]) -> postcard::Result<Self> {
        let (size, cell, probes, tiles) = postcard::from_bytes(bytes)?;
        let (objects, had_water, follows, shortfall, path, checksum) = Default::default();
        let exaggeration = unexaggerated();
        Ok(Self { size, cell, probes, tiles, exaggeration, objects, had_water, follows, shortfall, path, checksum })
    }

    fn write(&self, file: &mut impl Write) -> io::Result<()> {
        let bytes = postcard::to_stdvec(self).ok().filter(|bytes| (bytes.len() as u64) < MOST_BYTES);
        file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
        let mut stream = zstd::Encoder::new(file, 3)?;
        stream.include_checksum(true)?;
        stream.write_all(&bytes.ok_or(io::ErrorKind::FileTooLarge)?)?;
        stream.finish().map(drop)
    }

    /// A sample on a terrain with this `exaggeration`, which is to the bit as it was saved if that is the same.
    fn value(&self, sample: Sample, exaggeration: f32) -> patch::Sample {
        let is_same = exaggeration == self.exaggeration;
        let height = if is_same { sample.height } else { sample.height / self.exaggeration * exaggeration };
        patch::Sample { height, mark: sample.mark() }
    }

    /// For a terrain with this `exaggeration`.
    fn values(&self, exaggeration: f32) -> Result<Values, Error> {
        let patch = |tile: &TileEdits| {
            let entry = |&it: &Sample| (UVec2::from(it.within.map(u32::from)), Some(self.value(it, exaggeration)));
            let mut entries: Vec<_> = tile.samples.iter().map(entry).collect();
            // The format gives samples no order, and the last of any that are repeated counts.
            entries.reverse();
            entries.sort_by_key(|(at, _)| [at.y, at.x]);
            entries.dedup_by_key(|(at, _)| *at);
            match entries.iter().filter_map(|(_, sample)| *sample).find(|sample| !sample.is_sound()) {
                Some(absurd) => Err(escarp_tiles::Error::Height(absurd.height).into()),
                None => Ok((tile.place(), entries.into_iter().collect())),
            }
        };
        let ground = self.tiles.iter().filter(|tile| !tile.samples.is_empty()).map(patch);
        Ok(Values { ground: ground.collect::<Result<_, Error>>()?, objects: self.objects.clone() })
    }

    fn makes_sense(&self) -> bool {
        let Ok(layout) = Layout::new(self.size.into(), self.cell.into()) else { return false };
        let is_sound = |tile: &TileEdits| {
            let fits = |(at, it): (UVec2, Sample)| {
                tile.place().own_area(&layout).contains(at) && self.value(it, self.exaggeration).is_sound()
            };
            layout.has(tile.id()) && tile.samples().all(fits)
        };
        let mut alterations = Alterations::default();
        self.exaggeration.is_normal()
            && self.exaggeration > 0.0
            && self.objects.iter().all(|alteration| alterations.apply(alteration).is_ok())
            && [0, probes(&layout).1.iter().count()].contains(&self.probes.len())
            && self.tiles.is_sorted_by(|a, b| [a.at[1], a.at[0]] < [b.at[1], b.at[0]])
            && self.tiles.iter().all(is_sound)
    }

    fn check_layout(&self, layout: &Layout) -> Result<(), Error> {
        // Edits belong to samples, so they outlast a correction of the cells, if probes can vouch for the ground.
        let has_same_cells = (layout.cell() / glam::DVec2::from(self.cell) - 1.0).length() < 1e-6;
        let is_same = layout.size() == self.size.into() && (has_same_cells || !self.probes.is_empty());
        let ([width, height], [x, z]) = (self.size, self.cell);
        self.need(is_same, || format!("one of {width}x{height} samples, {x} by {z} m apart"))?;
        // Objects' places are in metres, and scatter's keys name places, so neither could follow the samples.
        self.need(has_same_cells || self.objects.is_empty(), || {
            format!("its cells were {x} by {z} m, and edits of objects hold only at that cell size")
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

    #[cfg(feature = "import")]
    pub(crate) fn alters_objects(&self) -> bool {
        !self.objects.is_empty()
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
            rows.heights[index_in(band, at)] = self.value(sample, 1.0).height;
            rows.marks.get_or_insert_with(|| vec![Mark::default(); rows.heights.len()])[index_in(band, at)] =
                sample.mark();
        }
        Ok(())
    }
}
