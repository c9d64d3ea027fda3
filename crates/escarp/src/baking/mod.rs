//! Bakes a world into a pack.

mod cache;
mod inputs;

use std::path::Path;

pub(crate) use cache::cached;
use escarp_heightmap::{Band, Bands, Export};
use escarp_material::Overlay;
use escarp_stream::{Bake, Rows};
use escarp_tiles::{Layout, Mark};
pub use inputs::Inputs;

use crate::metadata::Metadata;
use crate::terrain::{HoleMask, Pictures, landscape};
use crate::{Edits, Error, World};

/// A world's heights from north to south, with its holes and its edits, and before any exaggeration.
#[doc(hidden)]
pub struct WorldRows {
    /// Their size, where they lie, and what had to be assumed.
    pub bands: Bands,
    changes: Changes,
}

struct Changes {
    layout: Layout,
    mask: Option<HoleMask>,
    edits: Option<Edits>,
}

impl Changes {
    fn apply(&self, top: u32, Band { heights, mut holes }: Band) -> Result<Rows, Error> {
        if let Some(mask) = &self.mask {
            let holes = holes.get_or_insert_with(|| vec![false; heights.len()]);
            holes.iter_mut().zip(mask.holes_from(top)).for_each(|(hole, is_cut)| *hole |= is_cut);
        }
        let marks = holes.map(|holes| holes.into_iter().map(|hole| Mark { hole, ..Mark::default() }).collect());
        let mut rows = Rows { heights, marks };
        self.edits.iter().try_for_each(|edits| edits.apply_to_rows(&self.layout, top, &mut rows))?;
        Ok(rows)
    }
}

impl WorldRows {
    /// Writes them as a heightmap, as [`Bands::save`] does. `progress` is told how much is done, from 0 to 1.
    pub fn save(self, path: impl AsRef<Path>, mut progress: impl FnMut(f32)) -> Result<Export, Error> {
        self.bands.save(path, |top, band| {
            let Rows { heights, marks } = self.changes.apply(top, std::mem::take(band))?;
            *band = Band { heights, holes: marks.map(|marks| marks.iter().map(|mark| mark.hole).collect()) };
            progress(top as f32 / self.changes.layout.size().y as f32);
            Ok(())
        })
    }

    fn next(&mut self, count: u32) -> Result<Rows, Error> {
        self.changes.apply(self.bands.size[1] - self.bands.rows_left(), self.bands.next_rows(count)?)
    }
}

impl World {
    /// Starts to read its heights, in memory that grows only with the map's width.
    #[doc(hidden)]
    pub fn rows(&self) -> Result<WorldRows, Error> {
        self.check()?;
        if self.pack().is_some() {
            let why = "a pack is a finished world, which can be drawn but not baked again or converted";
            return Err(Error::Value(format!("{why}: give the files that it was baked from")));
        }
        let edits = self.edits.as_ref().map(Edits::open).transpose()?;
        let bands = match &self.heightmap {
            Some(files) => escarp_heightmap::open_bands(&files.0, &self.import)?,
            None => landscape(self)?.into(),
        };
        let layout = Layout::new(bands.size.into(), bands.cell.into())?;
        let mask = HoleMask::read(self, &layout, bands.georeference.as_ref())?;
        Ok(WorldRows { bands, changes: Changes { layout, mask, edits } })
    }

    /// Writes a pack that streams this world: its heights, holes, edits, pictures and settings. Layers' textures stay
    /// in their own files. Whatever is at `path` is replaced only once the pack is whole.
    ///
    /// `progress` is told how much is done, from 0 to 1. Returns what the files left unsaid.
    pub fn bake(&self, path: impl AsRef<Path>, progress: impl FnMut(f32) + Send) -> Result<Vec<String>, Error> {
        let metadata = Metadata { world: Some(self.settings_for(path.as_ref())?), ..Metadata::default() };
        self.bake_with(path.as_ref(), metadata, progress)
    }

    fn bake_with(
        &self,
        path: &Path,
        mut metadata: Metadata,
        progress: impl FnMut(f32) + Send,
    ) -> Result<Vec<String>, Error> {
        Inputs::new(self, []).check_output(path)?;
        let mut rows = self.rows()?;
        let layout = rows.changes.layout;
        let Pictures { splat_maps, colour_map, assumptions } =
            Pictures::read(self, &layout, rows.bands.georeference.as_ref())?;
        self.check_layers(splat_maps.iter().map(Overlay::channels).sum())?;
        let overlays: Vec<_> = splat_maps.iter().chain(&colour_map).collect();
        metadata.splat_maps = Overlay::describe(&overlays);
        metadata.colour_map = colour_map.as_ref().and_then(|_| metadata.splat_maps.pop());
        metadata.georeference = rows.bands.georeference.clone();
        metadata.assumptions = rows.bands.assumptions.iter().map(ToString::to_string).collect();
        metadata
            .assumptions
            .extend(rows.changes.mask.iter().flat_map(HoleMask::assumptions).cloned().chain(assumptions));

        let bytes = serde_json::to_vec(&metadata).expect("every key is a string");
        let cut = |id| Overlay::cut(&overlays, &layout, id);
        let bake = Bake { layout, metadata: &bytes, pictures: Some(&cut) };
        escarp_stream::bake(path, bake, |count| Ok(rows.next(count)?), progress)?;
        Ok(metadata.assumptions)
    }

    /// The text of a world file beside the pack at `path`, for all that is not baked into its tiles.
    fn settings_for(&self, path: &Path) -> Result<String, Error> {
        let (heightmap, import, landscape, splat_maps, colour_map, hole_mask, edits) = Default::default();
        let settings = Self { heightmap, import, landscape, splat_maps, colour_map, hole_mask, edits, ..self.clone() };
        Ok(settings.to_document(path)?.to_string())
    }
}
