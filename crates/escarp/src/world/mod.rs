//! The description of a world. `docs/worlds.md` is its reference.

mod file;
mod population;
mod values;

use std::path::{Path, PathBuf};

use escarp_heightmap::ImportOptions;
use escarp_material::{Layer, TextureSet};
#[cfg(feature = "render")]
use escarp_render::{Look, Sun};
use escarp_stream::{is_pack, is_url};
pub use population::{
    AntiPortalSection, LightSection, ModelSection, ObjectSection, Position, Scale, ScatterSection, TriggerSection,
    VisibilitySection,
};
pub(crate) use population::{built_in, is_model_file};
use serde::{Deserialize, Serialize};
pub use values::{LandscapeSection, Paths, Preset, SkySection, SunSection, WaterLevel};

use crate::Error;

/// Everything that a terrain is loaded from. Whatever is left out comes from the preset; the default is the
/// built-in landscape.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct World {
    /// The heightmap's files or folders, or a pack's path or URL. Without any, the landscape is generated.
    pub heightmap: Option<Paths>,
    /// The layers, sun, sky and water to start from. Alpine by default.
    pub preset: Option<Preset>,
    /// Scales all heights, those of the water and the rules too.
    pub exaggeration: Option<f32>,
    /// The height of the water.
    pub water_level: Option<WaterLevel>,
    /// A colour map or aerial photo.
    pub colour_map: Option<Paths>,
    /// A picture that cuts holes wherever it is dark.
    pub hole_mask: Option<Paths>,
    /// A file of [`Edits`](crate::Edits) to apply.
    pub edits: Option<PathBuf>,
    /// A camera path to show it off, in place of [`CameraPath::tour`](crate::CameraPath::tour).
    pub tour: Option<PathBuf>,
    /// Splat maps and masks, whose channels the layers refer to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub splat_maps: Vec<Paths>,
    /// What the heightmap's files leave unsaid.
    #[serde(skip_serializing_if = "is_default")]
    pub import: ImportOptions,
    /// The landscape to generate, if there is no heightmap.
    pub landscape: Option<LandscapeSection>,
    /// Where the sun is.
    #[serde(skip_serializing_if = "is_default")]
    pub sun: SunSection,
    /// The air and the clouds.
    #[serde(skip_serializing_if = "is_default")]
    pub sky: SkySection,
    /// From the bottom up. Any at all replace the preset's.
    #[serde(rename = "layer", skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<Layer>,
    /// Models with names of their own.
    #[serde(rename = "model", skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<ModelSection>,
    /// What is placed by hand.
    #[serde(rename = "object", skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<ObjectSection>,
    /// What is placed by rule.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scatter: Vec<ScatterSection>,
    /// Point and spot lights.
    #[serde(rename = "light", skip_serializing_if = "Vec::is_empty")]
    pub lights: Vec<LightSection>,
    /// Shapes that hide what is behind them.
    #[serde(rename = "anti-portal", skip_serializing_if = "Vec::is_empty")]
    pub anti_portals: Vec<AntiPortalSection>,
    /// Boxes that hide lights.
    #[serde(rename = "trigger", skip_serializing_if = "Vec::is_empty")]
    pub triggers: Vec<TriggerSection>,
    /// Precomputed visibility, and how far shadows reach.
    #[serde(skip_serializing_if = "is_default")]
    pub visibility: VisibilitySection,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(crate) fn names_pack(path: &Path) -> bool {
    let is_named_so = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("escarp"));
    is_named_so || is_on_web(path) || is_pack(path)
}

pub(crate) fn is_on_web(path: &Path) -> bool {
    path.to_str().is_some_and(is_url)
}

/// A value that makes no sense, and the keys that lead to it.
struct Mistake {
    keys: Vec<String>,
    needs: &'static str,
}

impl std::fmt::Display for Mistake {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let name = |key: &String| if key.parse::<usize>().is_ok() { format!("[{key}]") } else { format!(".{key}") };
        write!(f, "`{}` {}", &self.keys.iter().map(name).collect::<String>()[1..], self.needs)
    }
}

impl From<Mistake> for Error {
    fn from(mistake: Mistake) -> Self {
        Self::Value(mistake.to_string())
    }
}

fn need(holds: bool, key: &str, needs: &'static str) -> Result<(), Mistake> {
    if holds { Ok(()) } else { Err(Mistake { keys: key.split('.').map(String::from).collect(), needs }) }
}

impl World {
    /// Whether `path` is named as a world file is.
    pub fn is_world_file(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    }

    /// From one world file or pack, or any number of heightmaps. With none, it is the built-in landscape.
    pub fn from_inputs(inputs: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let paths: Vec<PathBuf> = inputs.iter().map(|input| input.as_ref().into()).collect();
        match paths.iter().find(|path| Self::is_world_file(path) || names_pack(path)) {
            Some(path) if paths.len() == 1 && names_pack(path) => Ok(Self::with_pack(path)?.1),
            Some(path) if paths.len() == 1 => Self::open(path),
            Some(path) if is_on_web(path) => Err(Error::Value("a URL is a whole world, so give it alone".into())),
            Some(path) => Err(Error::Value(format!("{} is a whole world, so give it alone", path.display()))),
            None => Ok(Self { heightmap: (!paths.is_empty()).then_some(Paths(paths)), ..Self::default() }),
        }
    }

    /// The path or URL of its pack, if its heights come from one.
    pub fn pack(&self) -> Option<&Path> {
        self.heightmap.as_ref()?.0.iter().map(PathBuf::as_path).find(|path| names_pack(path))
    }

    /// The sun and the sky, with defaults for everything else.
    #[cfg(feature = "render")]
    pub fn look(&self) -> Look {
        let (Self { sun, sky, .. }, look) = (self.with_preset(), Look::default());
        let by_clock = Sun::at_hour(sun.time.unwrap_or(Sun::DEFAULT_HOUR));
        Look {
            sun: if sun.off == Some(true) {
                Sun::OFF
            } else {
                Sun {
                    azimuth: sun.azimuth.unwrap_or(by_clock.azimuth),
                    elevation: sun.elevation.unwrap_or(by_clock.elevation),
                }
            },
            haze: sky.haze.unwrap_or(look.haze),
            clouds: sky.clouds.unwrap_or(look.clouds),
            edge_mist: sky.edge_mist.unwrap_or(look.edge_mist),
            ..look
        }
    }

    /// Whether the two differ at most in their sun and sky, so that one terrain serves both.
    pub fn has_same_terrain(&self, other: &Self) -> bool {
        *self == Self { sun: self.sun, sky: self.sky, ..other.clone() }
    }

    /// The same, with what it leaves out taken from its preset.
    pub(crate) fn with_preset(&self) -> Self {
        let preset = self.preset.unwrap_or_default().world();
        Self {
            water_level: self.water_level.or(preset.water_level),
            sun: if is_default(&self.sun) { preset.sun } else { self.sun },
            sky: SkySection {
                haze: self.sky.haze.or(preset.sky.haze),
                clouds: self.sky.clouds.or(preset.sky.clouds),
                edge_mist: self.sky.edge_mist.or(preset.sky.edge_mist),
            },
            layers: if self.layers.is_empty() { &preset.layers } else { &self.layers }.clone(),
            ..self.clone()
        }
    }

    /// Checks every value that can be checked without reading a file.
    pub fn check(&self) -> Result<(), Error> {
        self.check_with(0)
    }

    /// The same, where a pack brings so many splat `channels`.
    pub(crate) fn check_with(&self, channels: usize) -> Result<(), Error> {
        Ok(self.find_mistake(channels)?)
    }

    pub(crate) fn check_layers(&self, channels: usize) -> Result<(), Error> {
        Ok(self.find_layer_mistake(channels)?)
    }

    fn find_mistake(&self, packed_channels: usize) -> Result<(), Mistake> {
        let within = |value: Option<f32>, least, most| value.is_none_or(|value| (least..=most).contains(&value));
        let lists = self.heightmap.iter().map(|paths| ("heightmap", paths));
        let lists = lists.chain(self.colour_map.iter().map(|paths| ("colour-map", paths)));
        let lists = lists.chain(self.hole_mask.iter().map(|paths| ("hole-mask", paths)));
        for (key, paths) in lists.chain(self.splat_maps.iter().map(|paths| ("splat-maps", paths))) {
            need(!paths.0.is_empty(), key, "names no file")?;
            need(key == "heightmap" || !paths.0.iter().any(|it| is_on_web(it)), key, "must be a file, not a URL")?;
        }
        need(!self.edits.as_deref().is_some_and(is_on_web), "edits", "must be a file, not a URL")?;
        need(self.heightmap.is_none() || self.landscape.is_none(), "landscape", "cannot go with a heightmap")?;
        need(self.heightmap.is_some() || is_default(&self.import), "import", "options need a heightmap to apply to")?;
        let is_packed = self.pack().is_some();
        need(!is_packed || self.heightmap.iter().all(|it| it.0.len() == 1), "heightmap", "can name only one pack")?;
        need(!is_packed || is_default(&self.import), "import", "options apply when a pack is baked, not after")?;
        if let Some(LandscapeSection { size, cell_size, .. }) = self.landscape {
            need((2..=LandscapeSection::LARGEST).contains(&size), "landscape.size", "must be from 2 to 1048577")?;
            need((0.01..=1e4).contains(&cell_size), "landscape.cell-size", "must be from 0.01 to 10000 metres")?;
        }
        need(within(self.exaggeration, 1e-3, 1e3), "exaggeration", "must be from 0.001 to 1000")?;
        match self.water_level {
            Some(WaterLevel::Metres(level)) => need(level.abs() <= 1e7, "water-level", "must be within ±1e7 metres")?,
            Some(WaterLevel::Percent(share)) => {
                need(within(Some(share), 0.0, 100.0), "water-level", "must be from 0% to 100%")?
            }
            _ => {}
        }
        need(within(self.sun.time, 0.0, 24.0), "sun.time", "must be an hour from 0 to 24")?;
        need(within(self.sun.azimuth, -360.0, 360.0), "sun.azimuth", "must be from -360 to 360 degrees")?;
        need(within(self.sun.elevation, -90.0, 90.0), "sun.elevation", "must be from -90 to 90 degrees")?;
        need(within(self.sky.haze, 0.0, 100.0), "sky.haze", "must be from 0 to 100")?;
        need(within(self.sky.clouds, 0.0, 1.0), "sky.clouds", "must be from 0 to 1")?;
        need(self.layers.len() <= TextureSet::MAX_LAYERS, "layer.32", "is one too many: the limit is 32 layers")?;
        let uses_channels = self.layers.iter().any(|layer| layer.channel.is_some());
        need(self.splat_maps.is_empty() || uses_channels, "splat-maps", "need a layer with a `channel`")?;
        self.find_population_mistake()?;
        // A pack that is only named has yet to say what splat maps it has.
        self.find_layer_mistake(if is_packed { usize::MAX } else { packed_channels.max(4 * self.splat_maps.len()) })
    }

    fn find_layer_mistake(&self, channels: usize) -> Result<(), Mistake> {
        self.layers.iter().enumerate().try_for_each(|(index, layer)| {
            layer.check(channels).or_else(|error| need(false, &format!("layer.{index}.{}", error.key), error.needs))
        })
    }

    /// Every path, and no URL.
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let lists = self
            .heightmap
            .iter_mut()
            .chain(&mut self.colour_map)
            .chain(&mut self.splat_maps)
            .chain(&mut self.hole_mask);
        let textures = self.layers.iter_mut().filter_map(|layer| layer.texture.as_mut());
        let files = lists.flat_map(|paths| &mut paths.0).filter(|path| !is_on_web(path));
        let named =
            self.objects.iter_mut().map(|it| &mut it.model).chain(self.scatter.iter_mut().map(|it| &mut it.model));
        let models =
            self.models.iter_mut().flat_map(|it| &mut it.from.0).chain(named).filter(|name| is_model_file(name));
        files
            .chain(models)
            .chain(&mut self.tour)
            .chain(self.edits.as_mut().filter(|path| !is_on_web(path)))
            .chain(textures.flat_map(|texture| texture.paths_mut()))
    }

    /// The files and folders that loading it reads, to watch for changes. Its edits are not among them.
    pub fn files(&self) -> Vec<PathBuf> {
        let in_folders =
            self.layers.iter().filter_map(|layer| layer.texture.as_ref()).flat_map(|texture| texture.files());
        Self { edits: None, ..self.clone() }.paths_mut().map(std::mem::take).chain(in_folders).collect()
    }
}
