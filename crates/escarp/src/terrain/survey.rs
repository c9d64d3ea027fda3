//! Rough answers about the ground, which never wait for a tile.

use escarp_quadtree::View;
use escarp_tiles::{Cover, Miss, Pyramid};
use glam::{DVec2, IVec2, Vec3Swizzles};

use crate::{Terrain, WaterLevel, World};

/// Samples along the longer side of the grid that the whole map is surveyed on.
const SURVEY_SIDE: u32 = 256;
/// Water over a sea that is stored as a plain at 0 stands this high, to be seen above it.
const FLAT_SEA_LEVEL: f32 = 0.3;

impl Terrain {
    /// What a camera should stay above: the ground or the water, whichever is higher, and with neither, the map's
    /// lowest point. Where the ground is not loaded, it is the coarser ground that is drawn instead.
    pub fn floor_at(&self, at: DVec2) -> f64 {
        let ground = self.drawn_height(at).unwrap_or(self.height_range()[0].into());
        let water = self.as_ref().water_over(at - self.position().xz());
        water.map_or(ground, |water| ground.max(f64::from(water) + self.position().y))
    }

    /// `None` off the map and in holes.
    pub(crate) fn drawn_height(&self, at: DVec2) -> Option<f64> {
        let (pyramid, position) = (self.snapshot(), self.position());
        let at = at - position.xz();
        let height = match pyramid.height_at(at.x, at.y) {
            Err(Miss::NotLoaded(area)) => pyramid.sample(0, area.first.as_ivec2()).into(),
            known => known.ok()?,
        };
        Some(height + position.y)
    }

    /// The same view with its near plane as far out as the ground and the water leave room for, as by
    /// [`View::with_near`]. OpenGL gains no precision from reversed depth, and needs this.
    #[must_use]
    pub fn with_fitted_near_plane(&self, view: View) -> View {
        let (pyramid, eye) = (self.snapshot(), view.eye - self.position());
        // The corners of the near plane are farthest from the eye. Twice that leaves room for the mesh's error.
        let reach_per_metre = 2.0 * f64::from(view.half_extent().extend(1.0).length());
        // Water that is near, but not under the eye, has a shore that is as near and as high.
        let water = self.as_ref().water_over(eye.xz());
        let is_clear = |near: &f32| {
            let reach = f64::from(*near) * reach_per_metre;
            let lowest = (eye.y - reach) as f32;
            water.is_none_or(|water| water < lowest) && pyramid.is_below(eye.xz() - reach, eye.xz() + reach, lowest, 0)
        };
        let near = (-2..8).map(|octave| f32::from(octave as i8).exp2()).take_while(is_clear).last();
        near.map_or(view, |near| view.with_near(near))
    }

    /// Positions and heights on a coarse grid over the whole map, leaving out holes.
    pub(crate) fn survey(&self) -> Vec<(DVec2, f32)> {
        let position = self.position();
        survey(&self.snapshot()).map(|(at, height)| (at + position.xz(), height + position.y as f32)).collect()
    }
}

fn survey(pyramid: &Pyramid) -> impl Iterator<Item = (DVec2, f32)> + use<> {
    let level = pyramid.size().max_element().div_ceil(SURVEY_SIDE).next_power_of_two().ilog2();
    let (size, step) = (((pyramid.size() - 1) >> level) + 1, pyramid.cell() * f64::from(1 << level));
    let (width, count) = (size.x as usize, size.element_product() as usize);
    let (mut heights, mut holes) = (vec![0.0; count], vec![false; count]);
    pyramid.read_heights(level, IVec2::ZERO, width, &mut heights);
    pyramid.read_holes(level, IVec2::ZERO, width, &mut holes);
    let solid = (0..count).filter(move |&index| !holes[index]);
    solid.map(move |index| (DVec2::new((index % width) as f64, (index / width) as f64) * step, heights[index]))
}

/// The height of the water that `world` asks for.
pub(super) fn water_level(pyramid: &Pyramid, world: &World) -> Option<f32> {
    let (bounds, exaggeration) = (pyramid.bounds(), world.exaggeration.unwrap_or(1.0));
    match world.with_preset(None).water_level.unwrap_or(WaterLevel::Auto) {
        WaterLevel::None => None,
        WaterLevel::Metres(level) => Some(level * exaggeration),
        WaterLevel::Auto => sea_level(pyramid, exaggeration),
        WaterLevel::Percent(percent) => {
            // A preset floods only a map that has no sea of its own.
            let sea = sea_level(pyramid, exaggeration).filter(|_| world.water_level.is_none());
            sea.or(Some(bounds.min + (bounds.max - bounds.min) * percent / 100.0))
        }
    }
}

/// A map has a sea if it rises above 0, and a fiftieth of it does not, or it runs down to 0 and has holes.
fn sea_level(pyramid: &Pyramid, exaggeration: f32) -> Option<f32> {
    let (survey, bounds): (Vec<_>, _) = (survey(pyramid).collect(), pyramid.bounds());
    let count = |test: fn(f32) -> bool| survey.iter().filter(|(_, height)| test(*height)).count();
    let (flat, sunken) = (count(|height| height == 0.0), count(|height| height < 0.0));
    let ends_in_voids = bounds.cover == Cover::Holed && bounds.min <= exaggeration;
    let has_sea = bounds.max > FLAT_SEA_LEVEL * exaggeration && ((flat + sunken) * 50 > survey.len() || ends_in_voids);
    has_sea.then_some(if flat * 100 > survey.len() || ends_in_voids { FLAT_SEA_LEVEL * exaggeration } else { 0.0 })
}
