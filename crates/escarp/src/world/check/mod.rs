//! Finds the values of a world that make no sense.

#[cfg(feature = "objects")]
mod population;
mod water;

use escarp_material::{TextureSet, TextureSource};

use super::origin::Text;
use super::paths::has_scheme;
use super::values::LandscapeSection;
use super::{Paths, WaterLevel, World, is_default, is_on_web};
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
        self.check_with(self.origin.channels)
    }

    /// The same, where a pack brings so many splat `channels`.
    pub(crate) fn check_with(&self, channels: usize) -> Result<(), Error> {
        Ok(self.find_mistake(channels)?)
    }

    /// Checks them once it is known how many `channels` the splat maps have.
    pub(crate) fn check_layers(&self, channels: usize) -> Result<(), Error> {
        let has_same_layers =
            |file: &&Text| Self::parse(&file.text, &file.path).is_ok_and(|it| it.layers == self.layers);
        self.find_layer_mistake(channels).map_err(|mistake| match self.origin.file.as_deref().filter(has_same_layers) {
            Some(file) => file.error_under(&mistake.keys, mistake.to_string()),
            None => mistake.into(),
        })
    }

    pub(super) fn find_mistake(&self, packed_channels: usize) -> Result<(), Mistake> {
        self.find_path_mistake()?;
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
        need(within(self.vegetation, 0.0, 4.0), "vegetation", "must be from 0 to 4")?;
        need(within(self.tree_line, -1e6, 1e6), "tree-line", "must be within ±1e6 metres")?;
        need(within(self.snow_line, -1e6, 1e6), "snow-line", "must be within ±1e6 metres")?;
        let lines = self.tree_line.zip(self.snow_line);
        need(lines.is_none_or(|(trees, snow)| trees < snow), "snow-line", "must be above the `tree-line`")?;
        match self.water_level {
            Some(WaterLevel::Metres(level)) => need(level.abs() <= 1e7, "water-level", "must be within ±1e7 metres")?,
            Some(WaterLevel::Percent(share)) => {
                need(within(Some(share), 0.0, 100.0), "water-level", "must be from 0% to 100%")?
            }
            _ => {}
        }
        need(within(self.sun.time, 0.0, 24.0), "sun.time", "must be an hour from 0 to 24")?;
        need(within(self.sun.latitude, -90.0, 90.0), "sun.latitude", "must be from -90 to 90 degrees")?;
        need(within(self.sun.day.map(f32::from), 1.0, 366.0), "sun.day", "must be from 1 to 366")?;
        need(within(self.sun.azimuth, -360.0, 360.0), "sun.azimuth", "must be from -360 to 360 degrees")?;
        need(within(self.sun.elevation, -90.0, 90.0), "sun.elevation", "must be from -90 to 90 degrees")?;
        need(within(self.sky.haze, 0.0, 100.0), "sky.haze", "must be from 0 to 100")?;
        need(within(self.sky.exposure, -16.0, 16.0), "sky.exposure", "must be from -16 to 16 stops")?;
        need(within(self.sky.clouds, 0.0, 1.0), "sky.clouds", "must be from 0 to 1")?;
        need(within(self.sky.wind, 0.0, 30.0), "sky.wind", "must be from 0 to 30 metres a second")?;
        need(self.layers.len() <= TextureSet::MAX_LAYERS, "layer.32", "is one too many: the limit is 32 layers")?;
        let uses_channels = self.layers.iter().any(|layer| layer.channel.is_some());
        need(self.splat_maps.is_empty() || uses_channels, "splat-maps", "need a layer with a `channel`")?;
        self.find_water_mistake()?;
        #[cfg(feature = "objects")]
        self.find_population_mistake()?;
        // A pack that is only named has yet to say what splat maps it has.
        self.find_layer_mistake(if is_packed { usize::MAX } else { packed_channels.max(4 * self.splat_maps.len()) })
    }

    /// A URL that was taken for a path would get into messages and saved files, password and all.
    fn find_path_mistake(&self) -> Result<(), Mistake> {
        const A_FILE: &str = "must be a file, not a URL";
        let lists = self.heightmap.iter().map(|paths| ("heightmap", paths));
        let lists = lists.chain(self.colour_map.iter().map(|paths| ("colour-map", paths)));
        let lists = lists.chain(self.hole_mask.iter().map(|paths| ("hole-mask", paths)));
        for (key, Paths(paths)) in lists.chain(self.splat_maps.iter().map(|paths| ("splat-maps", paths))) {
            need(!paths.is_empty(), key, "names no file")?;
            let mut urls = paths.iter().filter(|path| has_scheme(path));
            match key {
                "heightmap" => need(urls.all(|url| is_on_web(url)), key, "must be a file, or a pack's http(s) URL")?,
                _ => need(urls.next().is_none(), key, A_FILE)?,
            }
        }
        need(!self.edits.as_deref().is_some_and(has_scheme), "edits", A_FILE)?;
        need(!self.tour.as_deref().is_some_and(has_scheme), "tour", A_FILE)?;
        let none_in = |table: &str, key: &str, urls: &mut dyn Iterator<Item = bool>| {
            let first = urls.enumerate().find(|&(_, is_url)| is_url);
            first.map_or(Ok(()), |(index, _)| need(false, &format!("{table}.{index}.{key}"), A_FILE))
        };
        let has_url = |mut texture: TextureSource| texture.paths_mut().into_iter().any(|path| has_scheme(path));
        none_in("layer", "texture", &mut self.layers.iter().map(|it| it.texture.clone().is_some_and(has_url)))?;
        none_in("model", "from", &mut self.models.iter().map(|it| it.from.0.iter().any(|path| has_scheme(path))))?;
        none_in("object", "model", &mut self.objects.iter().map(|it| has_scheme(&it.model)))?;
        none_in("scatter", "model", &mut self.scatter.iter().map(|it| it.model.0.iter().any(|name| has_scheme(name))))
    }

    fn find_layer_mistake(&self, channels: usize) -> Result<(), Mistake> {
        self.layers.iter().enumerate().try_for_each(|(index, layer)| {
            layer.check(channels).or_else(|error| need(false, &format!("layer.{index}.{}", error.key), error.needs))
        })
    }
}
