//! The water that a world has without asking for it.

use std::borrow::Cow;

use super::{WaterLevel, World};
use crate::{Edits, Error, Terrain};

impl World {
    /// The same, with the built-in landscape's lake and rivers if it is that and has nothing of its own that they
    /// could run through.
    pub(crate) fn with_built_in_water(&self) -> Result<Cow<'_, Self>, Error> {
        let is_wet = self.takes_built_in_water() && !self.is_kept_dry_by_edits()?;
        Ok(if is_wet { Cow::Owned(self.naming_built_in_water()) } else { Cow::Borrowed(self) })
    }

    /// The same, naming the lakes and rivers that the built-in landscape gave its `terrain`. Those then stay when more
    /// are added, as the flat lakes of a file always do.
    #[must_use]
    pub fn keeping_water_of(&self, terrain: &Terrain) -> Self {
        let is_wet = self.takes_built_in_water() && !terrain.as_ref().waters.is_empty();
        if is_wet { self.naming_built_in_water() } else { self.clone() }
    }

    fn takes_built_in_water(&self) -> bool {
        let is_built_in = self.heightmap.is_none() && self.landscape.unwrap_or_default() == Default::default();
        // The lake would be under a higher sea, or drain through a hole.
        let has_room = !self.has_own_sea() && !self.has_own_water() && self.hole_mask.is_none();
        is_built_in && has_room && self.takes_natural_water()
    }

    fn naming_built_in_water(&self) -> Self {
        let water = Self::parse(escarp_assets::BUILT_IN_WATER, "built-in".as_ref()).expect("it is tested");
        Self { lakes: water.lakes, rivers: water.rivers, ..self.clone() }
    }

    /// Roads and yards that were made on dry ground must not open under water.
    #[doc(hidden)]
    pub fn is_kept_dry_by_edits(&self) -> Result<bool, Error> {
        match (self.natural_water, &self.edits) {
            (None, Some(path)) if self.heightmap.is_none() => Ok(!Edits::load(&self.mounts()?, path)?.had_water),
            _ => Ok(false),
        }
    }

    fn has_own_sea(&self) -> bool {
        !matches!(self.water_level, None | Some(WaterLevel::Auto))
    }

    /// Whether it names any lake or river.
    pub(crate) fn has_own_water(&self) -> bool {
        !self.lakes.is_empty() || !self.rivers.is_empty()
    }

    /// Whether it leaves it to the map where water is.
    pub(crate) fn takes_natural_water(&self) -> bool {
        self.natural_water.unwrap_or(self.layers.is_empty() && self.scatter.is_empty() && !self.has_own_sea())
    }
}
