//! Finds the values of a world that make no sense.

#[cfg(feature = "objects")]
mod population;

use escarp_material::TextureSet;

use super::values::LandscapeSection;
use super::{WaterLevel, World, is_default, is_on_web};
use crate::Error;

/// A value that makes no sense, and the keys that lead to it.
pub(super) struct Mistake {
    pub keys: Vec<String>,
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

fn within<T: PartialOrd>(value: Option<T>, least: T, most: T) -> bool {
    value.is_none_or(|value| least <= value && value <= most)
}

impl World {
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

    pub(super) fn find_mistake(&self, packed_channels: usize) -> Result<(), Mistake> {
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
        #[cfg(feature = "objects")]
        self.find_population_mistake()?;
        // A pack that is only named has yet to say what splat maps it has.
        self.find_layer_mistake(if is_packed { usize::MAX } else { packed_channels.max(4 * self.splat_maps.len()) })
    }

    fn find_layer_mistake(&self, channels: usize) -> Result<(), Mistake> {
        self.layers.iter().enumerate().try_for_each(|(index, layer)| {
            layer.check(channels).or_else(|error| need(false, &format!("layer.{index}.{}", error.key), error.needs))
        })
    }
}
