//! The options that say what to draw and how, shared by the window, `render` and `bench`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use escarp::glam::UVec2;
use escarp::heightmap::ImportOptions;
use escarp::sections::SunSection;
use escarp::{
    AntiAliasing, DebugView, LoadOptions, Look, Optimisation, Optimisations, Pack, Paths, Preset, Settings, Shading,
    Terrain, WaterLevel, World,
};

use crate::files;
use crate::import::{ImportArgs, dimensions};

#[derive(Clone, Debug, clap::Args)]
pub struct SceneArgs {
    /// The picture's width and height in pixels [default: 1280x720, which for a window is in points]
    #[arg(long, value_name = "WxH", value_parser = picture_size)]
    pub size: Option<UVec2>,
    /// The most memory for tiles, and again for the GPU's maps. A heightmap that needs more is baked to the user's
    /// cache folder, and streamed [default: 256 for tiles and 320 for maps, or more if the pixel error needs it]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    memory_budget: Option<u32>,
    #[command(flatten)]
    pub drawing: DrawingArgs,
    #[command(flatten)]
    pub source: WorldArgs,
}

/// The options that say what the terrain is.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct WorldArgs {
    /// Heightmaps, a folder of them, one world file, or a pack's path or URL [default: the built-in landscape]
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// A file of edits to apply
    #[arg(long, help_heading = "World", value_name = "FILE")]
    pub edits: Option<PathBuf>,
    /// The layers, sun, sky and water [default: alpine]
    #[arg(long, help_heading = "World", value_parser = one_of(Preset::ALL, Preset::name))]
    preset: Option<Preset>,
    /// Multiplies all heights
    #[arg(long, help_heading = "World", value_name = "FACTOR", allow_negative_numbers = true)]
    #[arg(value_parser = within(1e-3, 1e3))]
    exaggeration: Option<f32>,
    /// A colour map or aerial photo to lay over the terrain
    #[arg(long, help_heading = "World", value_name = "FILE", alias = "color-map")]
    colour_map: Option<PathBuf>,
    /// The time of day, such as 7.5 or 18:15
    #[arg(long, help_heading = "World", value_name = "HOUR", value_parser = hour)]
    time: Option<f32>,
    /// Fixes the exposure, at this many stops brighter than usual for the time of day [default: adapts to the view]
    #[arg(long, help_heading = "World", value_name = "STOPS", allow_negative_numbers = true)]
    #[arg(value_parser = within(-16.0, 16.0))]
    exposure: Option<f32>,
    /// Metres, a percentage of the map's relief, none, or auto for sea level where there is a sea
    #[arg(long, help_heading = "World", value_name = "LEVEL", allow_hyphen_values = true)]
    water_level: Option<WaterLevel>,
    /// Scales the density of the preset's plants, which only full shading draws. 0 leaves none [default: 1]
    #[arg(long, help_heading = "World", value_name = "SHARE", allow_negative_numbers = true)]
    #[arg(value_parser = within(0.0, 4.0))]
    vegetation: Option<f32>,
    /// Generates another landscape than the built-in one
    #[arg(long, help_heading = "World", value_name = "N")]
    seed: Option<u64>,

    #[command(flatten)]
    import: ImportArgs,
}

/// The options that say how to draw, whatever the terrain.
#[derive(Clone, Debug, clap::Args)]
pub struct DrawingArgs {
    /// The most pixels by which a drawn point may miss the true surface
    #[arg(long, value_name = "PIXELS", default_value_t = 2.0, allow_negative_numbers = true)]
    #[arg(value_parser = within(0.0, 1e4))]
    pub pixel_error: f32,
    /// Plain is one colour, splat adds the layers, and full adds shadows, sky, water and post-processing
    #[arg(long, default_value = "full", value_parser = one_of(Shading::ALL, Shading::name))]
    pub shading: Shading,
    /// How far layer textures reach [default: as far as their detail shows]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true, value_parser = within(0.0, 1e9))]
    pub splat_range: Option<f32>,
    /// Anisotropic filtering of layer textures [default: 8 with full shading on a GPU, else 1]
    #[arg(long, value_name = "SAMPLES", value_parser = clap::value_parser!(u16).range(1..=16))]
    pub anisotropy: Option<u16>,
    /// How full shading smooths edges: over several frames, or within each
    #[arg(long, default_value = "temporal", value_parser = one_of(AntiAliasing::ALL, AntiAliasing::name))]
    pub anti_aliasing: AntiAliasing,
    /// Shows how the terrain is drawn
    #[arg(long, value_name = "VIEW", value_parser = one_of(DebugView::ALL, DebugView::name))]
    pub debug_view: Option<DebugView>,
    /// Switches optimisations off
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    #[arg(value_parser = one_of(Optimisation::ALL, Optimisation::name))]
    pub disable: Vec<Optimisation>,
}

impl DrawingArgs {
    pub fn settings(&self) -> Settings {
        let optimisations = self.disable.iter().fold(Optimisations::default(), |all, &off| all.with(off, false));
        Settings { pixel_error: self.pixel_error, optimisations }
    }
}

impl WorldArgs {
    /// The world that the inputs describe, as the options change it.
    pub fn world(&self) -> Result<World> {
        Ok(self.open()?.0)
    }

    /// The same, with its pack if that had to be opened.
    pub fn open(&self) -> Result<(World, Option<Pack>)> {
        let (mut world, pack) = World::with_open_pack(&self.inputs)?;
        self.import.apply_to(&mut world.import);
        if self.replaces_layers() {
            (world.preset, world.layers, world.splat_maps) = (self.preset, Vec::new(), Vec::new());
        }
        world.edits = self.edits.clone().or(world.edits);
        world.exaggeration = self.exaggeration.or(world.exaggeration);
        world.water_level = self.water_level.or(world.water_level);
        world.vegetation = self.vegetation.or(world.vegetation);
        world.colour_map = self.colour_map.clone().map(|path| Paths(vec![path])).or(world.colour_map);
        world.sun = self.time.map_or(world.sun, |time| world.sun.at(time));
        world.sky.exposure = self.exposure.or(world.sky.exposure);
        if let Some(seed) = self.seed {
            anyhow::ensure!(
                world.heightmap.is_none(),
                "--seed picks a generated landscape, so it cannot go with a heightmap"
            );
            world.landscape.get_or_insert_default().seed = seed;
        }
        let scaled = world.heightmap.is_some() || world.import == ImportOptions::default();
        anyhow::ensure!(scaled, "options such as --cell-size apply to a heightmap, and none was given");
        world.check()?;
        Ok((world, pack))
    }

    /// Whether [`Self::world`] leaves out a world file's own layers.
    pub fn replaces_layers(&self) -> bool {
        self.preset.is_some()
    }
}

impl SceneArgs {
    /// The same way of drawing, for other files. What was said about the old ones no longer holds.
    pub fn for_inputs(&self, inputs: Vec<PathBuf>) -> Self {
        Self { source: WorldArgs { inputs, ..WorldArgs::default() }, ..self.clone() }
    }

    pub fn world(&self) -> Result<World> {
        self.source.world()
    }

    pub fn size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(1280, 720))
    }

    pub fn budget(&self) -> usize {
        self.budget_in_place_of(LoadOptions::default().memory_budget as u64) as usize
    }

    /// The library's `default` stretches, so one that the user gave must differ from it.
    fn budget_in_place_of(&self, default: u64) -> u64 {
        let given = self.memory_budget.map(|megabytes| u64::from(megabytes) << 20);
        given.map_or(default, |bytes| bytes - u64::from(bytes == default))
    }

    /// With no `terrain`, the sun is that of a map with no coordinates.
    pub fn look(&self, world: &World, terrain: Option<&Terrain>) -> Look {
        let DrawingArgs { shading, splat_range, anisotropy, anti_aliasing, debug_view, .. } = self.drawing;
        let look = terrain.map_or_else(|| world.look(), |terrain| world.look_over(terrain));
        let memory_budget = self.budget_in_place_of(look.memory_budget);
        Look { shading, splat_range, anisotropy, anti_aliasing, debug_view, memory_budget, ..look }
    }

    /// Loads `world`, from its `pack` if that is open already, and says what had to be assumed.
    pub fn terrain(&self, world: &World, pack: Option<Pack>) -> Result<Terrain> {
        let (cache, progress) = (cache_folder(), files::share_done());
        let options = LoadOptions {
            memory_budget: self.budget(),
            cache_folder: cache.as_deref(),
            progress: &progress,
            scheduler: None,
        };
        let mut terrain = match pack {
            Some(pack) => Terrain::from_pack(pack, world, &options)?,
            None => Terrain::load_with(world, &options)?,
        };
        drop(progress);
        terrain.settings = self.drawing.settings();
        terrain.assumptions().iter().for_each(files::warn);
        Ok(terrain)
    }
}

pub fn cache_folder() -> Option<PathBuf> {
    dirs::cache_dir().map(|folder| folder.join("escarp"))
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.map(name))
        .try_map(move |word| all.into_iter().find(|&one| name(one) == word).ok_or("unknown"))
}

pub fn within(least: f32, most: f32) -> impl Fn(&str) -> Result<f32, String> + Clone + Send + Sync {
    move |text| {
        let number = text.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("expected a number from {least} to {most}"))
    }
}

fn picture_size(text: &str) -> Result<UVec2, &'static str> {
    Some(dimensions(text)?.into()).filter(|size: &UVec2| size.min_element() > 0).ok_or("neither side can be zero")
}

fn hour(text: &str) -> Result<f32, &'static str> {
    SunSection::hour(text).ok_or("expected an hour from 0 to 24, such as 7.5 or 18:15")
}
