//! Bakes a world into a pack.

mod assets;
mod cache;
mod inputs;
mod rows;

use std::path::Path;

use assets::Assets;
pub(crate) use cache::cached;
use escarp_material::Overlay;
use escarp_stream::Bake;
pub use inputs::Inputs;
use rows::TilePictures;
pub use rows::WorldRows;

use crate::metadata::Metadata;
use crate::terrain::Pictures;
use crate::{Error, World};

impl World {
    /// Writes a pack that holds all of this world: its heights, holes, edits, pictures, settings, textures, models and
    /// tour. Its heights may come from another pack. Whatever is at `path` is replaced only once the pack is whole.
    ///
    /// `progress` is told how much is done, from 0 to 1. Returns what the files left unsaid.
    pub fn bake(&self, path: impl AsRef<Path>, progress: impl FnMut(f32) + Send) -> Result<Vec<String>, Error> {
        Inputs::new(self, []).check_output(path.as_ref())?;
        let mut settings = self.with_built_in_water()?.without_what_tiles_hold();
        let mut rows = self.uncarved_rows()?;
        // Water is planned on the ground as it was before the edits.
        if !rows.edits_fit_tiles() || settings.has_own_water() {
            settings.edits = rows.leave_out_edits();
        }
        let mounts = Self { edits: settings.edits.clone(), ..self.clone() }.mounts()?;
        let assets = Assets::take_from(&mut settings, mounts)?;
        let metadata =
            Metadata { world: Some(settings.to_document(path.as_ref())?.to_string()), ..Metadata::default() };
        self.bake_with(path.as_ref(), rows, metadata, &assets, progress)
    }

    fn bake_with(
        &self,
        path: &Path,
        mut rows: WorldRows,
        mut metadata: Metadata,
        assets: &Assets,
        progress: impl FnMut(f32) + Send,
    ) -> Result<Vec<String>, Error> {
        let layout = rows.layout;
        let Pictures { splat_maps, colour_map, assumptions } =
            Pictures::read(self, &layout, rows.georeference.as_ref())?.or(std::mem::take(&mut rows.pictures));
        self.check_layers(splat_maps.iter().map(Overlay::channels).sum())?;
        let overlays: Vec<_> = splat_maps.iter().chain(&colour_map).collect();
        metadata.splat_maps = Overlay::describe(&overlays);
        metadata.colour_map = colour_map.as_ref().and_then(|_| metadata.splat_maps.pop());
        metadata.scale = rows.scale.filter(|_| metadata.stamp.is_some());
        metadata.georeference = rows.georeference.clone();
        metadata.assumptions = rows.assumptions.iter().cloned().chain(assumptions).collect();

        let (bytes, kept) = (serde_json::to_vec(&metadata).expect("every key is a string"), TilePictures::default());
        let cut = |id| {
            let packed = kept.lock().remove(&id).unwrap_or_default();
            Overlay::cut(&overlays, &layout, id, &packed)
        };
        let bake = Bake { layout, metadata: &bytes, pictures: Some(&cut) };
        escarp_stream::bake_with_files(path, bake, assets, |count| Ok(rows.next(count, Some(&kept))?), progress)?;
        Ok(metadata.assumptions)
    }

    fn without_what_tiles_hold(&self) -> Self {
        let (heightmap, import, landscape, splat_maps, colour_map, hole_mask, edits) = Default::default();
        Self { heightmap, import, landscape, splat_maps, colour_map, hole_mask, edits, ..self.clone() }
    }
}
