//! The water that a world has without asking for it.

use std::borrow::Cow;

use super::{WaterLevel, World};

impl World {
    /// The same, with the built-in landscape's lake and rivers if it is that and has nothing of its own that they
    /// could run through.
    pub(crate) fn with_built_in_water(&self) -> Cow<'_, Self> {
        let is_built_in = self.heightmap.is_none() && self.landscape.unwrap_or_default() == Default::default();
        let is_bare = self.layers.is_empty() && self.objects.is_empty() && self.hole_mask.is_none();
        // The lake would be under a higher sea.
        let has_room = matches!(self.water_level, None | Some(WaterLevel::Auto)) && !self.has_own_water();
        if !(is_built_in && is_bare && has_room && self.takes_natural_water()) {
            return Cow::Borrowed(self);
        }
        let water = Self::parse(escarp_assets::BUILT_IN_WATER, "built-in".as_ref()).expect("it is tested");
        Cow::Owned(Self { lakes: water.lakes, rivers: water.rivers, ..self.clone() })
    }

    /// Whether it names any lake or river.
    pub(crate) fn has_own_water(&self) -> bool {
        !self.lakes.is_empty() || !self.rivers.is_empty()
    }

    /// Whether it leaves it to the map where water is.
    pub(crate) fn takes_natural_water(&self) -> bool {
        self.natural_water.unwrap_or(matches!(self.water_level, None | Some(WaterLevel::Auto)))
    }
}
