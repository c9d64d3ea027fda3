//! The description of a world. `docs/worlds.md` is its reference.

mod archives;
mod check;
mod climate;
mod file;
mod forms;
#[cfg(feature = "objects")]
mod objects;
mod origin;
mod paths;
pub(crate) mod population;
mod resizing;
pub(crate) mod values;
mod vegetation;
mod water;

use std::path::{Path, PathBuf};

pub(crate) use archives::open_pack_at;
use escarp_files::Mounts;
use escarp_heightmap::ImportOptions;
use escarp_material::{Grass, Layer};
#[cfg(feature = "render")]
use escarp_render::{Look, Sun};
use escarp_stream::{Pack, is_pack, is_url};
use escarp_water::{Lake, River};
#[cfg(feature = "objects")]
pub(crate) use objects::built_in;
pub(crate) use population::is_model_file;
pub use resizing::MapSize;
use serde::{Deserialize, Serialize};
pub use values::{Paths, Preset, WaterLevel};

use crate::Error;
use crate::sections::{
    AntiPortalSection, LandscapeSection, LightSection, ModelSection, ObjectSection, ScatterSection, SkySection,
    SunSection, TriggerSection, VisibilitySection,
};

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
    /// The height of the sea.
    pub water_level: Option<WaterLevel>,
    /// The metres at which the alpine preset's woods end. By default, that goes by the map's latitude or its relief.
    pub tree_line: Option<f32>,
    /// The metres at which its snow starts. If only one of the two lines is given, the other keeps its usual distance.
    pub snow_line: Option<f32>,
    /// Scales the density of its preset's plants, which only a world with no layers or scatter of its own has. It is
    /// 1 by default, and 0 for none.
    pub vegetation: Option<f32>,
    /// Whether the flat lakes of an elevation model are filled, and the built-in landscape has its lake and rivers. By
    /// default that is so, unless the world has a `water_level`, layers or scatter of its own.
    pub natural_water: Option<bool>,
    /// A colour map or aerial photo.
    pub colour_map: Option<Paths>,
    /// A picture that cuts holes wherever it is dark.
    pub hole_mask: Option<Paths>,
    /// A file of [`Edits`](crate::Edits) to apply.
    pub edits: Option<PathBuf>,
    /// A camera path to show it off, in place of [`CameraPath::tour`](crate::CameraPath::tour).
    pub tour: Option<PathBuf>,
    /// Splat maps and masks, whose channels the layers refer to.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "values::one_map_or_many")]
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
    /// Still water, each in a basin of its own.
    #[serde(rename = "lake", skip_serializing_if = "Vec::is_empty")]
    pub lakes: Vec<Lake>,
    /// Running water, each in a bed that it carves.
    #[serde(rename = "river", skip_serializing_if = "Vec::is_empty")]
    pub rivers: Vec<River>,
    /// Models with names of their own.
    #[serde(rename = "model", skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub models: Vec<ModelSection>,
    /// What is placed by hand.
    #[serde(rename = "object", skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub objects: Vec<ObjectSection>,
    /// What is placed by rule.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub scatter: Vec<ScatterSection>,
    /// What grows on the layers. Any at all replaces the preset's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub grass: Vec<Grass>,
    /// Point and spot lights.
    #[serde(rename = "light", skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub lights: Vec<LightSection>,
    /// Shapes that hide what is behind them.
    #[serde(rename = "anti-portal", skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub anti_portals: Vec<AntiPortalSection>,
    /// Boxes that hide lights.
    #[serde(rename = "trigger", skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub triggers: Vec<TriggerSection>,
    /// Precomputed visibility, and how far shadows reach.
    #[serde(skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub visibility: VisibilitySection,
    /// The file, archive or pack that it was read from.
    #[serde(skip)]
    #[doc(hidden)]
    pub origin: origin::Origin,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn names_pack(path: &Path) -> bool {
    let is_named_so = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("escarp"));
    is_named_so || is_on_web(path) || !Mounts::is_mounted(path) && is_pack(path)
}

pub(crate) fn is_on_web(path: &Path) -> bool {
    path.to_str().is_some_and(is_url)
}

impl World {
    /// Whether `path` is named as a world file is.
    #[doc(hidden)]
    pub fn is_world_file(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    }

    /// From one world file or pack, or any number of heightmaps. With none, it is the built-in landscape.
    pub fn from_inputs(inputs: &[impl AsRef<Path>]) -> Result<Self, Error> {
        Ok(Self::with_open_pack(inputs)?.0)
    }

    /// As [`Self::from_inputs`], with the pack if that had to be opened for its settings. Giving it to
    /// [`Terrain::from_pack`](crate::Terrain::from_pack) saves a server a second request.
    #[doc(hidden)]
    pub fn with_open_pack(inputs: &[impl AsRef<Path>]) -> Result<(Self, Option<Pack>), Error> {
        let paths: Vec<PathBuf> = inputs.iter().map(|input| input.as_ref().into()).collect();
        match paths.iter().find(|path| Self::is_world_file(path) || names_pack(path)) {
            Some(path) if paths.len() == 1 && names_pack(path) => {
                Self::open_pack(&Mounts::default(), path).map(|(world, pack)| (world, Some(pack)))
            }
            Some(path) if paths.len() == 1 => Ok((Self::open(path)?, None)),
            Some(path) if is_on_web(path) => Err(Error::Value("a URL is a whole world, so give it alone".into())),
            Some(path) => Err(Error::Value(format!("{} is a whole world, so give it alone", path.display()))),
            None => Ok((Self { heightmap: (!paths.is_empty()).then_some(Paths(paths)), ..Self::default() }, None)),
        }
    }

    /// The path or URL of its pack, if its heights come from one.
    pub fn pack(&self) -> Option<&Path> {
        self.heightmap.as_ref()?.0.iter().map(PathBuf::as_path).find(|path| names_pack(path))
    }

    /// The sun and the sky, with defaults for everything else.
    #[cfg(feature = "render")]
    pub fn look(&self) -> Look {
        self.look_at(None)
    }

    /// As [`Self::look`]. Unless the world gives a latitude, the sun takes that of a `terrain` that has one.
    #[cfg(feature = "render")]
    pub fn look_over(&self, terrain: &crate::Terrain) -> Look {
        self.look_at(terrain.latitude())
    }

    /// The time of day, from 0 to 24, over `terrain`. For a sun that is placed by its angles, it is the time at which
    /// the sun's path comes nearest to there.
    #[cfg(feature = "render")]
    pub fn hour_over(&self, terrain: &crate::Terrain) -> f32 {
        let sun = SunSection { off: None, ..self.sun_or_presets() };
        if sun.azimuth.is_none() && sun.elevation.is_none() {
            return sun.time.unwrap_or(Sun::DEFAULT_HOUR);
        }
        let direction = |sun| Self { sun, ..Self::default() }.look_over(terrain).sun.direction();
        let (shown, hours) = (direction(sun), (0..24 * 12_u16).map(|five_minutes| f32::from(five_minutes) / 12.0));
        let misses = hours.map(|hour| (direction(sun.at(hour)).distance(shown), hour));
        misses.min_by(|one, other| one.0.total_cmp(&other.0)).map_or(0.0, |(_, hour)| hour)
    }

    #[cfg(feature = "render")]
    fn look_at(&self, latitude: Option<f32>) -> Look {
        let (sun, sky, look) = (self.sun_or_presets(), self.sky_or_presets(), Look::default());
        let latitude = sun.latitude.or(latitude).unwrap_or(Sun::DEFAULT_LATITUDE);
        let by_clock = Sun::at_latitude(latitude, sun.day.map(f32::from), sun.time.unwrap_or(Sun::DEFAULT_HOUR));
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
            cloud_seed: sky.cloud_seed.unwrap_or(look.cloud_seed),
            exposure: sky.exposure,
            wind: sky.wind.unwrap_or(look.wind),
            reflections: sky.reflections.unwrap_or(look.reflections),
            edge_mist: sky.edge_mist.unwrap_or(look.edge_mist),
            ..look
        }
    }

    /// Whether the two differ at most in their sun, sky and lights, so that one terrain serves both.
    #[doc(hidden)]
    pub fn has_same_terrain(&self, other: &Self) -> bool {
        *self == Self { sun: self.sun, sky: self.sky, lights: self.lights.clone(), ..other.clone() }
    }

    /// The same, with what it leaves out taken from its preset, for a map at this `latitude`.
    pub(crate) fn with_preset(&self, latitude: Option<f32>) -> Self {
        let preset = self.preset_at(latitude);
        Self {
            water_level: self.water_level.or(preset.water_level),
            sun: self.sun_or_presets(),
            sky: self.sky_or_presets(),
            layers: if self.layers.is_empty() { &preset.layers } else { &self.layers }.clone(),
            ..self.clone()
        }
    }

    fn sun_or_presets(&self) -> SunSection {
        if is_default(&self.sun) { self.preset.unwrap_or_default().world().sun } else { self.sun }
    }

    fn sky_or_presets(&self) -> SkySection {
        let (own, preset) = (self.sky, self.preset.unwrap_or_default().world().sky);
        SkySection {
            haze: own.haze.or(preset.haze),
            clouds: own.clouds.or(preset.clouds),
            cloud_seed: own.cloud_seed.or(preset.cloud_seed),
            exposure: own.exposure.or(preset.exposure),
            wind: own.wind.or(preset.wind),
            reflections: own.reflections.or(preset.reflections),
            edge_mist: own.edge_mist.or(preset.edge_mist),
        }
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
        let named = self
            .objects
            .iter_mut()
            .map(|it| &mut it.model)
            .chain(self.scatter.iter_mut().flat_map(|it| &mut it.model.0));
        let models =
            self.models.iter_mut().flat_map(|it| &mut it.from.0).chain(named).filter(|name| is_model_file(name));
        files
            .chain(models)
            .chain(&mut self.tour)
            .chain(self.edits.as_mut().filter(|path| !is_on_web(path)))
            .chain(textures.flat_map(|texture| texture.paths_mut()))
    }

    /// The files and folders that loading it reads, to watch for changes. Its edits are not among them.
    #[doc(hidden)]
    pub fn files(&self) -> Vec<PathBuf> {
        let in_folders =
            self.layers.iter().filter_map(|layer| layer.texture.as_ref()).flat_map(|texture| texture.files());
        Self { edits: None, ..self.clone() }.paths_mut().map(std::mem::take).chain(in_folders).collect()
    }
}
