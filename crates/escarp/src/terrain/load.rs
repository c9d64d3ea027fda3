//! From a world to a terrain.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use escarp_heightmap::{Georeference, Heightmap, ImportScale};
use escarp_material::Surface;
use escarp_stream::{Pack, Store};
use escarp_tasks::Scheduler;
use escarp_tiles::{Declared, Layout, Pyramid, TileSource};
use glam::UVec2;

use super::supplies::{Exaggerated, Generated, landscape};
use super::water::{LakeSearch, Waters};
use super::{HoleMask, Pictures, TerrainState};
use crate::metadata::Metadata;
use crate::{Edits, Error, Paths, Terrain, World};

/// What a sample takes once it is in a pyramid, with its share of the coarser levels and the nodes.
const BYTES_A_SAMPLE: u64 = 8;

/// How a terrain may use memory, disk and threads.
#[derive(Clone, Copy)]
pub struct LoadOptions<'a> {
    /// The most bytes that streamed tiles may take. A landscape that needs more is made on demand.
    ///
    /// The default, 256 MiB, stretches as far as 1 GiB before it lowers detail. Any other value is kept to.
    pub memory_budget: usize,
    /// Where a heightmap that needs more than the budget is baked to, once and then whenever it changes. With no
    /// folder, or for a world in an archive, nothing is written, and it is read into memory whole.
    pub cache_folder: Option<&'a Path>,
    /// Told how much of such a bake is done, from 0 to 1.
    pub progress: &'a (dyn Fn(f32) + Sync),
    /// Runs the background work of the terrain and of whatever draws it. With `None`, Escarp's own threads do.
    pub scheduler: Option<&'a Scheduler>,
}

impl Default for LoadOptions<'_> {
    fn default() -> Self {
        Self { memory_budget: escarp_stream::DEFAULT_BUDGET, cache_folder: None, progress: &drop, scheduler: None }
    }
}

impl LoadOptions<'_> {
    fn scheduler(&self) -> Scheduler {
        self.scheduler.cloned().unwrap_or_default()
    }

    fn holds(&self, [width, height]: [u32; 2]) -> bool {
        u64::from(width) * u64::from(height) * BYTES_A_SAMPLE <= self.memory_budget as u64
    }
}

/// What came with the heights.
#[derive(Default)]
struct Extras {
    georeference: Option<Georeference>,
    assumptions: Vec<String>,
    scale: Option<ImportScale>,
    pictures: Pictures,
    /// Whether lakes are looked for in them by default.
    shows_lakes: bool,
    /// Those that a pack holds as a file.
    edits: Option<Edits>,
}

impl Terrain {
    /// Opens a heightmap, a folder of them, a world file, or a pack by its path or URL.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        match World::with_open_pack(&[path])? {
            (world, Some(pack)) => Self::stream_pack(pack, &world, &LoadOptions::default()),
            (world, None) => Self::load(&world),
        }
    }

    /// Opens, reads or generates a world's heights, and reads its pictures. The layers' textures are left to the
    /// renderer.
    pub fn load(world: &World) -> Result<Self, Error> {
        Self::load_with(world, &LoadOptions::default())
    }

    /// As [`Self::load`], with another budget, a cache or a scheduler.
    pub fn load_with(world: &World, options: &LoadOptions) -> Result<Self, Error> {
        world.check()?;
        if let Some(pack) = world.open_own_pack()? {
            return Self::stream_pack(pack, world, options);
        }
        let Some(Paths(files)) = &world.heightmap else {
            let world = &*world.with_built_in_water()?;
            return match options.holds([world.landscape.unwrap_or_default().size; 2]) {
                true => Self::new_with(landscape(world)?.heightmap(), world, options),
                false => Self::from_source(Generated::new(landscape(world)?), world, options),
            };
        };
        Self::from_files(files, world, options)
    }

    #[cfg(feature = "import")]
    fn from_files(files: &[PathBuf], world: &World, options: &LoadOptions) -> Result<Self, Error> {
        // Nothing from an archive is spilt to disk.
        let Some(folder) = options.cache_folder.filter(|_| world.origin.mounts.archive.is_none()) else {
            return Self::from_import(escarp_heightmap::open(files, &world.import_options())?, world, options);
        };
        if let Some(import) = escarp_heightmap::open_if(files, &world.import, |size| options.holds(size))? {
            return Self::from_import(import, world, options);
        }
        let rest = World { colour_map: None, splat_maps: Vec::new(), hole_mask: None, ..world.clone() };
        Self::stream_pack(crate::baking::cached(world, folder, options.progress)?, &rest, options)
    }

    #[cfg(feature = "import")]
    fn from_import(import: escarp_heightmap::Import, world: &World, options: &LoadOptions) -> Result<Self, Error> {
        let escarp_heightmap::Import { map, georeference, assumptions, found, .. } = import;
        let assumptions = assumptions.iter().map(ToString::to_string).collect();
        let scale = Some(found.scale);
        Self::build(
            map,
            Extras { georeference, assumptions, scale, shows_lakes: true, ..Extras::default() },
            world,
            options,
        )
    }

    #[cfg(not(feature = "import"))]
    fn from_files(files: &[PathBuf], _: &World, _: &LoadOptions) -> Result<Self, Error> {
        Err(Error::needs_import(files))
    }

    /// From heights in memory, with everything else from `world`.
    pub fn new(map: Heightmap, world: &World) -> Result<Self, Error> {
        Self::new_with(map, world, &LoadOptions::default())
    }

    /// As [`Self::new`], with a scheduler.
    pub fn new_with(map: Heightmap, world: &World, options: &LoadOptions) -> Result<Self, Error> {
        world.check()?;
        Self::build(map, Extras::default(), world, options)
    }

    /// From a heightmap that has been read elsewhere, with what its files said and left unsaid.
    #[doc(hidden)]
    pub fn imported(
        map: Heightmap,
        georeference: Option<Georeference>,
        assumptions: Vec<String>,
        world: &World,
        options: &LoadOptions,
    ) -> Result<Self, Error> {
        Self::build(map, Extras { georeference, assumptions, shows_lakes: true, ..Extras::default() }, world, options)
    }

    /// Streams a pack, such as one in a game's own archive, with everything but its heights and pictures from
    /// `world`. [`World::of_pack`] gives the one that it was baked from.
    pub fn from_pack(pack: Pack, world: &World, options: &LoadOptions) -> Result<Self, Error> {
        let channels = Metadata::of(&pack)?.channels();
        World { heightmap: None, landscape: None, ..world.clone() }.check_with(channels)?;
        Self::stream_pack(pack, world, options)
    }

    /// Streams a game's own heights, with everything else from `world`.
    pub fn from_source(source: impl TileSource + 'static, world: &World, options: &LoadOptions) -> Result<Self, Error> {
        world.check()?;
        let source = Exaggerated { inner: source, factor: world.exaggeration.unwrap_or(1.0) };
        let store =
            Store::open(Arc::new(Declared::new(Box::new(source))?), options.memory_budget, options.scheduler())?;
        Self::finish(store, Extras::default(), world)
    }

    fn stream_pack(pack: Pack, world: &World, options: &LoadOptions) -> Result<Self, Error> {
        let metadata = Metadata::of(&pack)?;
        let pictures = metadata.pictures(&pack)?;
        // Finding lakes reads their tiles before the first frame, which from a server takes seconds.
        let shows_lakes = !escarp_stream::is_url(pack.name());
        let edits = Edits::of_pack(&pack)?;
        let supply = Exaggerated { inner: pack, factor: world.exaggeration.unwrap_or(1.0) };
        let extras = Extras {
            georeference: metadata.georeference,
            assumptions: metadata.assumptions,
            scale: metadata.scale,
            pictures,
            shows_lakes,
            edits,
        };
        Self::finish(Store::open(Arc::new(supply), options.memory_budget, options.scheduler())?, extras, world)
    }

    fn build(mut map: Heightmap, mut extras: Extras, world: &World, options: &LoadOptions) -> Result<Self, Error> {
        let layout = Layout::new(UVec2::new(map.width, map.height), map.cell.into())?;
        if let Some(factor) = world.exaggeration.filter(|&factor| factor != 1.0) {
            map.heights.iter_mut().for_each(|height| *height *= factor);
        }
        if let Some(mask) = HoleMask::read(world, &layout, extras.georeference.as_ref())? {
            let masked = map.heights.iter_mut().zip(mask.holes_from(0));
            masked.filter(|(_, is_hole)| *is_hole).for_each(|(height, _)| *height = f32::NAN);
            extras.assumptions.extend_from_slice(mask.assumptions());
        }
        let store = Store::whole(Pyramid::new(layout.size(), layout.cell(), map.heights)?, options.scheduler());
        Self::finish(store, extras, &World { hole_mask: None, ..world.clone() })
    }

    fn finish(mut store: Store, mut extras: Extras, world: &World) -> Result<Self, Error> {
        if world.hole_mask.is_some() {
            return Err(Error::Value("a streamed terrain takes its `hole-mask` when it is baked, not after".into()));
        }
        let packed_edits = extras.edits.as_ref().map(|edits| edits.checksum);
        let edits = Edits::of_world(world, extras.edits.take())?;
        let finds_lakes = world.natural_water.unwrap_or(extras.shows_lakes) && world.takes_natural_water();
        let is_surveyed = extras.georeference.as_ref().is_some_and(|it| it.epsg().is_some());
        let search = finds_lakes.then_some(LakeSearch { is_surveyed });
        let Waters { sea, map, beds, notes } = Waters::add(&mut store, world, search)?;
        let (pyramid, Extras { georeference, mut assumptions, scale, pictures, .. }) = (store.snapshot(), extras);
        let pictures = Pictures::read(world, pyramid.layout(), georeference.as_ref())?.or(pictures);
        assumptions.extend(pictures.assumptions);
        let (filled, exaggeration) = (
            world.with_preset(georeference.as_ref().and_then(Georeference::latitude)),
            world.exaggeration.unwrap_or(1.0),
        );
        let mut surface = Surface::new(pyramid, pictures.splat_maps);
        filled.check_layers(surface.channel_count())?;
        surface.colour_map = pictures.colour_map.map(Arc::new);
        surface.layers = filled.layers.iter().map(|layer| layer.exaggerated(exaggeration)).collect();
        let mounts = world.mounts()?;
        surface.layers.iter_mut().for_each(|layer| layer.texture = layer.texture.take().map(|it| it.mounted(&mounts)));
        let textures = surface.layers.iter().flat_map(|layer| &layer.texture);
        assumptions.extend(std::collections::BTreeSet::from_iter(textures.flat_map(|texture| texture.notes())));
        assumptions.extend(notes);
        (surface.water_level, surface.waters) = (sea, map);

        let shared = TerrainState {
            store,
            surface,
            beds,
            exaggeration,
            history: Default::default(),
            packed_edits,
            georeference,
            assumptions,
            scale,
        }
        .into();
        let terrain = Self::of(shared);
        if let Some(edits) = edits {
            terrain.apply_edits(&edits)?;
        }
        Ok(terrain)
    }
}
