//! A layer and the rules that place it, as a world file says them.

use serde::{Deserialize, Serialize};

use crate::{Strip, TextureSource};

const DEFAULT_REPEAT: f32 = 4.0;
const PAST_LAST_CHANNEL: &str = "is past the last of the `splat-maps`: channels count from 0, and a grey mask has one, \
    an opaque picture three, and one with alpha four";

crate::with_rules! {
    /// One kind of ground. It covers the layers listed before it wherever all its rules hold.
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case", deny_unknown_fields)]
    pub struct Layer {
        /// What to call it in a user interface.
        pub name: Option<String>,
        /// Its textures. Without any, it is a flat colour.
        pub texture: Option<TextureSource>,
        /// Metres of ground to one repeat of the textures.
        pub repeat: Option<f32>,
        /// The sRGB colour that it averages to. Its textures are tinted to match.
        #[serde(default, deserialize_with = "crate::read_colour")]
        pub colour: Option<[u8; 3]>,
        /// The most that it covers, from 0 to 1.
        pub opacity: Option<f32>,
    } + rules + {
        /// Whether its `shore` counts only lakes and rivers, and not the sea.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub inland: bool,
        /// Paths, such as streets, that it keeps to.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub along: Vec<Strip>,
        /// The channel of the splat maps that weights it, from 0. Such a layer shares the ground with the others
        /// that have a channel, on top of those that have none.
        pub channel: Option<usize>,
    }
}

/// A range of some measure of the ground. In TOML, a table or `[above, below]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "[least, most] or a table")]
pub struct Band {
    /// The lower limit, if any.
    pub above: Option<f32>,
    /// The upper limit, if any.
    pub below: Option<f32>,
    /// The width of the blend at each limit.
    #[serde(default)]
    pub fade: f32,
    /// How far each limit strays from place to place, to look natural. By default, about half of `fade`.
    #[serde(default)]
    pub wander: Option<f32>,
}

/// Random patches of ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patches {
    /// About how many metres across they are.
    pub size: f32,
    /// About what share of the ground they cover.
    pub cover: f32,
}

/// A value in a [`Layer`] that makes no sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{key}` {needs}")]
pub struct LayerError {
    /// The field at fault.
    pub key: &'static str,
    /// What it has to be.
    pub needs: &'static str,
}

#[doc(hidden)]
impl Layer {
    /// Metres of ground to one repeat of the textures: as given, else their natural size, else 4.
    pub fn repeat(&self) -> f32 {
        match (self.repeat, &self.texture) {
            (Some(repeat), _) => repeat,
            (None, Some(TextureSource::Generated(kind))) => kind.repeat(),
            (None, _) => DEFAULT_REPEAT,
        }
    }

    /// The same layer for a map whose heights have been multiplied by `factor`.
    #[must_use]
    pub fn exaggerated(&self, factor: f32) -> Self {
        self.clone().with_rules(self.rules().exaggerated(factor))
    }

    /// Checks every value, given how many `channels` the splat maps have.
    pub fn check(&self, channels: usize) -> Result<(), LayerError> {
        let need = |holds: bool, key, needs| if holds { Ok(()) } else { Err(LayerError { key, needs }) };
        need(self.texture.is_some() || self.colour.is_some(), "texture", "or `colour` is needed")?;
        need((0.1..=4096.0).contains(&self.repeat()), "repeat", "must be from 0.1 to 4096 metres")?;
        need(self.opacity.is_none_or(|share| (0.0..=1.0).contains(&share)), "opacity", "must be from 0 to 1")?;
        need(self.channel.is_none_or(|channel| channel < channels), "channel", PAST_LAST_CHANNEL)?;
        need(self.along.iter().all(Strip::is_valid), "along", Strip::NEEDS)?;
        self.rules().check()
    }
}
