//! From the lakes and rivers that a world asks for to those that its ground can hold.

use escarp_tiles::Pyramid;

use crate::{Beds, Error, Ground, Lake, River, WaterMap};

/// Adds lakes and rivers to a terrain. Lakes come first, since rivers take their levels.
pub struct Planner<'a> {
    pub(crate) ground: Ground<'a>,
    /// The level of the sea, which is minus infinity if there is none.
    pub(crate) sea: f32,
    /// The ground's exaggeration.
    pub(crate) scale: f32,
    pub(crate) map: WaterMap,
    pub(crate) beds: Beds,
    pub(crate) notes: Vec<String>,
    /// How many samples all floods have covered, in their basins or on their way out.
    pub(crate) flooded: usize,
}

/// What a [`Planner`] has made.
pub struct Planned {
    /// Where the water is.
    pub map: WaterMap,
    /// The ground, with the rivers' beds as edits.
    pub pyramid: Pyramid,
    /// Where those are.
    pub beds: Beds,
    /// Where the water is not as it was asked for.
    pub notes: Vec<String>,
}

impl<'a> Planner<'a> {
    /// For `ground` that has been exaggerated by `scale`.
    pub fn new(ground: Ground<'a>, sea: Option<f32>, scale: f32) -> Self {
        let (map, sea) = (WaterMap::new(ground.layout()), sea.unwrap_or(f32::NEG_INFINITY));
        Self { ground, sea, scale, map, beds: Beds::default(), notes: Vec::new(), flooded: 0 }
    }

    /// Fills the basins of `lakes`, lowest first, so that one which spills stops at those below.
    pub fn add_lakes(&mut self, lakes: &[Lake]) -> Result<(), Error> {
        for lake in lakes.iter().filter(|lake| !lake.dam.is_empty()) {
            self.dam(&lake.dam, lake.level * self.scale)?;
        }
        let mut lakes: Vec<_> = lakes.iter().enumerate().collect();
        lakes.sort_by(|a, b| a.1.level.total_cmp(&b.1.level));
        for (index, lake) in lakes {
            let basin = if lake.outline.is_empty() { self.flood(index, lake) } else { self.enclose(index, lake) }?;
            self.map.add_lake(&basin)?;
        }
        Ok(())
    }

    /// Carves `rivers`, lowest mouth first, so that a tributary finds the river that it joins.
    pub fn add_rivers(&mut self, rivers: &[River]) -> Result<(), Error> {
        let downhill = |(index, river)| Ok((index, self.downhill(index, river)?));
        let mut lines: Vec<_> = rivers.iter().enumerate().map(downhill).collect::<Result<_, Error>>()?;
        let mouth = |points: &[glam::DVec3]| points[points.len() - 1].y;
        lines.sort_by(|a, b| mouth(&a.1).total_cmp(&mouth(&b.1)));
        for (index, points) in lines {
            let course = self.lay(index, &rivers[index], &points)?;
            self.carve(index, &course)?;
            self.map.add_river(&course)?;
        }
        Ok(())
    }

    /// All that has been added.
    pub fn finish(self) -> Planned {
        let Self { map, ground, beds, notes, .. } = self;
        Planned { map, pyramid: ground.pyramid, beds, notes }
    }
}
