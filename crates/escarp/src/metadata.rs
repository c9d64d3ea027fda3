//! What a pack holds besides its tiles. `docs/packs.md` lists the fields.

use std::path::Path;

use escarp_files::Mounts;
use escarp_heightmap::{Georeference, ImportScale};
use escarp_material::{Overlay, OverlayDescription};
use escarp_stream::Pack;
use serde::{Deserialize, Serialize};

use crate::terrain::Pictures;
use crate::world::{is_on_web, open_pack_at};
use crate::{Error, Paths, World};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Metadata {
    /// The text of a world file.
    pub world: Option<String>,
    pub georeference: Option<Georeference>,
    pub assumptions: Vec<String>,
    pub splat_maps: Vec<OverlayDescription>,
    pub colour_map: Option<OverlayDescription>,
    /// In a cache, what the files were like when they were baked.
    pub stamp: Option<String>,
    /// In a cache, the scale that they were read at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<ImportScale>,
}

impl Metadata {
    pub fn of(pack: &Pack) -> Result<Self, Error> {
        let bytes = Some(pack.metadata()).filter(|bytes| !bytes.is_empty());
        serde_json::from_slice(bytes.unwrap_or(b"{}")).map_err(|cause| fault(pack, &cause.to_string()))
    }

    /// The most that its splat maps can have.
    pub fn channels(&self) -> usize {
        4 * self.splat_maps.len()
    }

    pub fn pictures(&self, pack: &Pack) -> Result<Pictures, Error> {
        let overlay = |it: &OverlayDescription| Overlay::streamed(*it).ok_or_else(|| fault(pack, "a bad picture"));
        let splat_maps = self.splat_maps.iter().map(overlay).collect::<Result<_, _>>()?;
        Ok(Pictures {
            splat_maps,
            colour_map: self.colour_map.as_ref().map(overlay).transpose()?,
            ..Pictures::default()
        })
    }
}

fn fault(pack: &Pack, cause: &str) -> Error {
    Error::File { path: pack.name().into(), line: None, mistake: format!("its settings make no sense: {cause}") }
}

impl World {
    /// All that a pack was baked with and that is not in its tiles. Its textures, models and tour come from the pack.
    ///
    /// A pack of version 1 holds no files, and any that it names are looked for from `folder`. With no folder, as for a
    /// pack from a stranger, naming one is an error.
    pub fn of_pack(pack: &Pack, folder: Option<&Path>) -> Result<Self, Error> {
        let metadata = Metadata::of(pack)?;
        let Some(text) = &metadata.world else { return Ok(Self::default()) };
        let path = folder.unwrap_or(Path::new("")).join(Path::new(pack.name()).file_name().unwrap_or_default());
        let mut world = Self { heightmap: None, ..Self::parse_with(text, &path, metadata.channels())? };
        world.origin.mounts.pack = Some(pack.files());
        match world.find_path(|path| folder.is_none() && !path.starts_with(Mounts::PACK)) {
            None => Ok(world),
            Some(file) => Err(Error::Value(format!(
                "{} needs the file {}: bake it again where that is, and it will hold the file",
                pack.name(),
                file.display().to_string().escape_debug()
            ))),
        }
    }

    /// Opens the pack at a path or URL, and gives a world of it with the settings that it was baked with.
    pub(crate) fn open_pack(mounts: &Mounts, location: &Path) -> Result<(Self, Pack), Error> {
        let (pack, folder) = (open_pack_at(mounts, location)?, location.parent().filter(|_| !is_on_web(location)));
        let world = Self { heightmap: Some(Paths(vec![location.into()])), ..Self::of_pack(&pack, folder)? };
        world.check()?;
        Ok((world, pack))
    }
}
