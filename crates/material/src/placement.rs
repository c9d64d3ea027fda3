//! The rules that say where a layer lies, and where a model is scattered.

use crate::{Band, LayerError, Patches};

/// Declares a struct with the placement rules as fields, between two lists of its own.
///
/// They are not one field, since a world file has them as keys of the same table, and serde cannot flatten a struct
/// while it refuses unknown keys.
#[macro_export]
macro_rules! with_rules {
    ($(#[$meta:meta])* pub struct $name:ident { $($before:tt)* } + rules + { $($after:tt)* }) => {
        $(#[$meta])*
        pub struct $name {
            $($before)*
            /// Height, in metres.
            pub height: Option<$crate::Band>,
            /// Height, from 0 at the map's lowest dry land to 1 at its highest point.
            pub relief: Option<$crate::Band>,
            /// Metres above the sea, or a lake or river close by. With no water, everywhere is far above it.
            pub shore: Option<$crate::Band>,
            /// Degrees from level.
            pub slope: Option<$crate::Band>,
            /// The change of slope over some tens of metres: about 0.1 in a gully, and −0.1 on a ridge.
            pub curvature: Option<$crate::Band>,
            /// Random patches.
            pub noise: Option<$crate::Patches>,
            $($after)*
        }

        #[doc(hidden)]
        impl $name {
            /// Its placement rules.
            pub fn rules(&self) -> $crate::Rules {
                let Self { height, relief, shore, slope, curvature, noise, .. } = *self;
                $crate::Rules { height, relief, shore, slope, curvature, noise }
            }

            /// The same with others.
            #[must_use]
            pub fn with_rules(mut self, rules: $crate::Rules) -> Self {
                $crate::Rules {
                    height: self.height,
                    relief: self.relief,
                    shore: self.shore,
                    slope: self.slope,
                    curvature: self.curvature,
                    noise: self.noise,
                } = rules;
                self
            }
        }
    };
}

with_rules! {
    /// The placement rules alone. Something lies wherever they all hold.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Rules {} + rules + {}
}

impl Rules {
    /// The same for a map whose heights have been multiplied by `factor`.
    #[must_use]
    pub fn exaggerated(self, factor: f32) -> Self {
        let scale = |band: Band| band.scaled(0.0, factor);
        Self { height: self.height.map(scale), shore: self.shore.map(scale), ..self }
    }

    /// Checks every value.
    pub fn check(&self) -> Result<(), LayerError> {
        let need = |holds: bool, key, needs| if holds { Ok(()) } else { Err(LayerError { key, needs }) };
        let patchy = |patches: Patches| (0.1..=1e7).contains(&patches.size) && (0.0..=1.0).contains(&patches.cover);
        need(self.noise.is_none_or(patchy), "noise", "needs a size from 0.1 to 1e7 metres and a cover from 0 to 1")?;
        let bands = [self.height, self.relief, self.shore, self.slope, self.curvature];
        for (key, band) in ["height", "relief", "shore", "slope", "curvature"].into_iter().zip(bands) {
            let Some(Band { above, below, fade, wander }) = band else { continue };
            let ordered = above.unwrap_or(f32::MIN) < below.unwrap_or(f32::MAX);
            need(ordered, key, "needs `above` to be less than `below`")?;
            let sane = [fade, wander.unwrap_or(0.0)].iter().all(|width| (0.0..=1e7).contains(width));
            need(sane, key, "needs `fade` and `wander` to be from 0 to 1e7")?;
        }
        Ok(())
    }
}
