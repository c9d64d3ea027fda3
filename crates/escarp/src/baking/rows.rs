//! A world's heights from north to south, from files, a landscape or a pack.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use escarp_heightmap::{Band, Bands, Export, Georeference};
use escarp_stream::{Pack, PackRows, Rows, Supply};
use escarp_tiles::{Grid, Layout, Mark, TileId};
use glam::UVec2;
use parking_lot::Mutex;

use crate::metadata::Metadata;
use crate::terrain::{HoleMask, Pictures, landscape};
use crate::{Edits, Error, Terrain, World};

/// A world's heights from north to south, with its holes and its edits, and before any exaggeration.
#[doc(hidden)]
pub struct WorldRows {
    /// Their size and their cells.
    pub layout: Layout,
    /// Where they lie.
    pub georeference: Option<Georeference>,
    /// What had to be assumed.
    pub assumptions: Vec<String>,
    pub(super) scale: Option<escarp_heightmap::ImportScale>,
    /// Those that are in a pack's tiles.
    pub(super) pictures: Pictures,
    source: Source,
    next_row: u32,
    mask: Option<HoleMask>,
    edits: Option<Edits>,
    /// Whether the edits are only checked against the rows, and not made.
    are_edits_left_out: bool,
    /// Samples with the heights that water has left them, north row first.
    beds: Vec<(UVec2, f32)>,
}

enum Source {
    Bands(Box<Bands>),
    Pack(Box<PackRows>),
}

/// The pictures of a pack's tiles, from when those are read until they are written again.
pub(super) type TilePictures = Mutex<HashMap<TileId, Vec<Grid<[u8; 4]>>>>;

impl World {
    /// Starts to read its heights, in memory that grows only with the map's width, unless it has lakes or rivers.
    #[doc(hidden)]
    pub fn rows(&self) -> Result<WorldRows, Error> {
        let mut rows = self.uncarved_rows()?;
        if self.has_own_water() {
            rows.beds = Terrain::load(self)?.bed_heights()?;
            rows.beds.sort_unstable_by_key(|(at, _)| at.y);
        }
        Ok(rows)
    }

    /// The same without its rivers' beds and its dams, which a pack gets when it is opened.
    pub(super) fn uncarved_rows(&self) -> Result<WorldRows, Error> {
        self.check()?;
        let pack = self.open_own_pack()?;
        let edits = Edits::of_world(self, pack.as_ref().map(Edits::of_pack).transpose()?.flatten())?;
        let mut rows = match (pack, &self.heightmap) {
            (Some(pack), _) => WorldRows::of_pack(pack)?,
            (None, Some(files)) => {
                WorldRows::of_bands(escarp_heightmap::open_bands(&files.0, &self.import_options())?)?
            }
            (None, None) => WorldRows::of_bands(landscape(self)?.into())?,
        };
        let mask = HoleMask::read(self, &rows.layout, rows.georeference.as_ref())?;
        rows.assumptions.extend(mask.iter().flat_map(HoleMask::assumptions).cloned());
        Ok(WorldRows { mask, edits, ..rows })
    }
}

impl WorldRows {
    fn new(layout: Layout, source: Source) -> Self {
        let (georeference, assumptions, scale, pictures, mask, edits, are_edits_left_out, beds) = Default::default();
        Self {
            layout,
            georeference,
            assumptions,
            scale,
            pictures,
            source,
            next_row: 0,
            mask,
            edits,
            are_edits_left_out,
            beds,
        }
    }

    fn of_bands(bands: Bands) -> Result<Self, Error> {
        Ok(Self {
            georeference: bands.georeference.clone(),
            scale: bands.found.as_ref().map(|found| found.scale),
            assumptions: bands.assumptions.iter().map(ToString::to_string).collect(),
            ..Self::new(Layout::new(bands.size.into(), bands.cell.into())?, Source::Bands(bands.into()))
        })
    }

    fn of_pack(pack: Pack) -> Result<Self, Error> {
        let metadata = Metadata::of(&pack)?;
        Ok(Self {
            pictures: metadata.pictures(&pack)?,
            georeference: metadata.georeference,
            assumptions: metadata.assumptions,
            ..Self::new(pack.layout(), Source::Pack(PackRows::new(pack).into()))
        })
    }

    /// Writes them as a heightmap, as [`Bands::save`] does. `progress` is told how much is done, from 0 to 1.
    pub fn save(mut self, path: impl AsRef<Path>, mut progress: impl FnMut(f32)) -> Result<Export, Error> {
        let (size, cell, georeference) = (self.layout.size(), self.layout.cell(), self.georeference.take());
        escarp_heightmap::save_bands(path.as_ref(), size.into(), cell.into(), georeference.as_ref(), |top, count| {
            let Rows { heights, marks } = self.next(count, None)?;
            progress(top as f32 / size.y as f32);
            Ok(Band { heights, holes: marks.map(|marks| marks.iter().map(|mark| mark.hole).collect()) })
        })
    }

    /// Whether tiles can hold all that the edits do.
    pub(super) fn edits_fit_tiles(&self) -> bool {
        !self.edits.as_ref().is_some_and(Edits::alters_objects)
    }

    /// Returns their file.
    pub(super) fn leave_out_edits(&mut self) -> Option<PathBuf> {
        self.are_edits_left_out = true;
        self.edits.as_ref()?.path.clone()
    }

    /// The next `count` rows, or as many as are left. The pictures of any tiles that they come from are `kept`.
    pub(super) fn next(&mut self, count: u32, kept: Option<&TilePictures>) -> Result<Rows, Error> {
        let mut rows = match &mut self.source {
            Source::Pack(pack) => pack.next(count, |id, pictures| _ = kept.map(|it| it.lock().insert(id, pictures)))?,
            Source::Bands(bands) => {
                let Band { heights, holes } = bands.next_rows(count)?;
                let mark = |hole| Mark { hole, ..Mark::default() };
                Rows { heights, marks: holes.map(|holes| holes.into_iter().map(mark).collect()) }
            }
        };
        let top = self.next_row;
        self.next_row = top.saturating_add(count).min(self.layout.size().y);
        if let Some(mask) = &self.mask {
            let marks = rows.marks.get_or_insert_with(|| vec![Mark::default(); rows.heights.len()]);
            marks.iter_mut().zip(mask.holes_from(top)).for_each(|(mark, is_cut)| mark.hole |= is_cut);
        }
        match &self.edits {
            Some(edits) if self.are_edits_left_out => edits.apply_to_rows(&self.layout, top, &mut rows.clone())?,
            Some(edits) => edits.apply_to_rows(&self.layout, top, &mut rows)?,
            None => {}
        }
        let [first, end] = [top, self.next_row].map(|row| self.beds.partition_point(|(at, _)| at.y < row));
        for &(at, height) in &self.beds[first..end] {
            rows.heights[(at.y - top) as usize * self.layout.size().x as usize + at.x as usize] = height;
        }
        Ok(rows)
    }
}
