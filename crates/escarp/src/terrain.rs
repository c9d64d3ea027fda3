//! A loaded world.

use std::path::Path;
use std::sync::Arc;

use escarp_heightmap::{Assumption, Georeference, Heightmap, Landscape};
use escarp_material::{Overlay, Surface};
use escarp_quadtree::{PatchList, Selection, Settings, View};
use escarp_tiles::Pyramid;
use glam::{DVec2, IVec2, UVec2, Vec3Swizzles};

use crate::{Error, Paths, WaterLevel, World};

/// Samples along the longer side of the grid that the whole map is surveyed on.
const SURVEY_SIDE: u32 = 256;
/// Water over a sea that is stored as a plain at 0 stands this high, to be seen above it.
const FLAT_SEA_LEVEL: f32 = 0.3;

/// A heightmap at every level of detail, with its layers. Clones are cheap, and share the heights.
#[derive(Clone, Debug)]
pub struct Terrain {
    /// How patches are selected.
    pub settings: Settings,
    surface: Surface,
    georeference: Option<Georeference>,
    assumptions: Vec<Assumption>,
}

impl Terrain {
    /// Opens a heightmap, a folder of them, or a world file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load(&World::from_inputs(&[path])?)
    }

    /// Reads or generates a world's heights, and reads its pictures. The layers' textures are left to the renderer.
    pub fn load(world: &World) -> Result<Self, Error> {
        world.check()?;
        let Some(files) = &world.heightmap else {
            let landscape = world.landscape.unwrap_or_default();
            let generate = if landscape.island { Landscape::island } else { Landscape::new };
            return Self::new(generate(landscape.seed, [landscape.size; 2], landscape.cell_size)?.heightmap(), world);
        };
        let import = escarp_heightmap::open(&files.0, &world.import)?;
        Self::build(import.map, import.georeference, import.assumptions, world)
    }

    /// From heights in memory, with everything else from `world`.
    pub fn new(map: Heightmap, world: &World) -> Result<Self, Error> {
        world.check()?;
        Self::build(map, None, Vec::new(), world)
    }

    fn build(
        mut map: Heightmap,
        georeference: Option<Georeference>,
        assumptions: Vec<Assumption>,
        world: &World,
    ) -> Result<Self, Error> {
        let water_is_presets = world.water_level.is_none();
        let (world, exaggeration) = (world.with_preset(), world.exaggeration.unwrap_or(1.0));
        if exaggeration != 1.0 {
            map.heights.iter_mut().for_each(|height| *height *= exaggeration);
        }
        let pyramid = Arc::new(Pyramid::new(UVec2::new(map.width, map.height), map.cell.into(), map.heights)?);
        let overlay = |files: &Paths| overlay(files, &world, &pyramid, georeference.as_ref());
        let mut surface =
            Surface::new(pyramid.clone(), world.splat_maps.iter().map(overlay).collect::<Result<_, _>>()?);
        surface.colour_map = world.colour_map.as_ref().map(overlay).transpose()?.map(Arc::new);
        world.check_layers(surface.channel_count())?;
        surface.layers = world.layers.iter().map(|layer| layer.exaggerated(exaggeration)).collect();

        let mut terrain = Self { settings: Settings::default(), surface, georeference, assumptions };
        let [low, high] = terrain.height_range();
        terrain.surface.water_level = match world.water_level.unwrap_or(WaterLevel::Auto) {
            WaterLevel::None => None,
            WaterLevel::Metres(level) => Some(level * exaggeration),
            WaterLevel::Auto => terrain.sea_level(exaggeration),
            WaterLevel::Percent(percent) => {
                // A preset floods only a map that has no sea of its own.
                let sea = terrain.sea_level(exaggeration).filter(|_| water_is_presets);
                sea.or(Some(low + (high - low) * percent / 100.0))
            }
        };
        Ok(terrain)
    }

    /// Replaces the contents of `patches` with those that draw `view`. It allocates nothing once they have room.
    pub fn select(&self, view: &View, patches: &mut PatchList) {
        escarp_quadtree::select(Selection::new(self.surface.pyramid.clone(), *view, *view, self.settings), patches);
    }

    /// The height of the ground as it is drawn at full detail, or `None` off the map and in holes.
    pub fn height_at(&self, x: f64, z: f64) -> Option<f32> {
        self.surface.pyramid.height_at(x, z).ok().map(|height| height as f32)
    }

    /// The height of the ground or the water, whichever is higher; with neither, the map's lowest point.
    pub fn floor_at(&self, at: DVec2) -> f64 {
        let ground = self.height_at(at.x, at.y).unwrap_or(self.height_range()[0]);
        self.surface.water_level.map_or(ground, |water| water.max(ground)).into()
    }

    /// The map's width and depth in metres. Its north-west corner is at the origin.
    pub fn extent(&self) -> DVec2 {
        self.surface.pyramid.extent()
    }

    /// The lowest and the highest ground.
    pub fn height_range(&self) -> [f32; 2] {
        let bounds = self.surface.pyramid.bounds();
        [bounds.min, bounds.max]
    }

    /// The height of the water, if there is any.
    pub fn water_level(&self) -> Option<f32> {
        self.surface.water_level
    }

    /// Where on Earth the map lies, if its files say.
    pub fn georeference(&self) -> Option<&Georeference> {
        self.georeference.as_ref()
    }

    /// What its files left unsaid. Show these to the user.
    pub fn assumptions(&self) -> &[Assumption] {
        &self.assumptions
    }

    /// The same view with its near plane as far out as the ground and the water leave room for. OpenGL gains no
    /// precision from reversed depth, and needs this.
    #[must_use]
    pub fn with_fitted_near_plane(&self, view: View) -> View {
        // The corners of the near plane are farthest from the eye. Twice that leaves room for the mesh's error.
        let reach_per_metre = 2.0 * f64::from(view.half_extent().extend(1.0).length());
        let is_clear = |near: &f32| {
            let reach = f64::from(*near) * reach_per_metre;
            let (eye, lowest) = (view.eye.xz(), (view.eye.y - reach) as f32);
            self.water_level().is_none_or(|water| water < lowest)
                && self.surface.pyramid.is_below(eye - reach, eye + reach, lowest, 0)
        };
        let near = (-2..8).map(|octave| f32::from(octave as i8).exp2()).take_while(is_clear).last();
        near.map_or(view, |near| view.with_near(near))
    }

    /// Positions and heights on a coarse grid over the whole map, leaving out holes.
    pub(crate) fn survey(&self) -> Vec<(DVec2, f32)> {
        let pyramid = &self.surface.pyramid;
        let level = pyramid.size().max_element().div_ceil(SURVEY_SIDE).next_power_of_two().ilog2();
        let size = ((pyramid.size() - 1) >> level) + 1;
        let (width, count) = (size.x as usize, size.element_product() as usize);
        let (mut heights, mut holes) = (vec![0.0; count], vec![false; count]);
        pyramid.read_heights(level, IVec2::ZERO, width, &mut heights);
        pyramid.read_holes(level, IVec2::ZERO, width, &mut holes);
        let position = |index: usize| DVec2::new((index % width) as f64, (index / width) as f64) * pyramid.cell();
        let solid = (0..count).filter(|&index| !holes[index]);
        solid.map(|index| (position(index) * f64::from(1 << level), heights[index])).collect()
    }

    /// A map has a sea if it rises above 0, and a fiftieth of it does not, or it runs down to 0 and has holes.
    fn sea_level(&self, exaggeration: f32) -> Option<f32> {
        let (survey, bounds) = (self.survey(), self.surface.pyramid.bounds());
        let count = |test: fn(f32) -> bool| survey.iter().filter(|(_, height)| test(*height)).count();
        let (flat, sunken) = (count(|height| height == 0.0), count(|height| height < 0.0));
        let ends_in_voids = bounds.cover == escarp_tiles::Cover::Holed && bounds.min <= exaggeration;
        let has_sea =
            bounds.max > FLAT_SEA_LEVEL * exaggeration && ((flat + sunken) * 50 > survey.len() || ends_in_voids);
        has_sea.then_some(if flat * 100 > survey.len() || ends_in_voids { FLAT_SEA_LEVEL * exaggeration } else { 0.0 })
    }
}

impl AsRef<Surface> for Terrain {
    fn as_ref(&self) -> &Surface {
        &self.surface
    }
}

/// Reads a picture, and places it by its own coordinates or else over the whole map.
fn overlay(files: &Paths, world: &World, pyramid: &Pyramid, map: Option<&Georeference>) -> Result<Overlay, Error> {
    let picture = escarp_heightmap::open_picture(&files.0, &world.import)?;
    let size = UVec2::new(picture.width, picture.height);
    let placed = map.map(|map| picture.corners_in(map)).transpose()?.flatten().map(|corners| corners.map(DVec2::from));
    // With a pixel for each sample, their centres line up; otherwise their edges do.
    let overhang = if size == pyramid.size() { pyramid.cell() / 2.0 } else { DVec2::ZERO };
    let corners = placed.unwrap_or([-overhang, pyramid.extent() + overhang]);
    let on_map = corners[1].cmpgt(DVec2::ZERO).all() && corners[0].cmplt(pyramid.extent()).all();
    Overlay::new(size, picture.pixels, corners).filter(|_| on_map).ok_or_else(|| Error::File {
        path: files.0[0].clone(),
        line: None,
        mistake: "its coordinates put it wholly off the map".into(),
    })
}
