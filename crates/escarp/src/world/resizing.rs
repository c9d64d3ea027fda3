//! Corrects the scale of a heightmap, from the width and heights that the user knows it to have.

use escarp_heightmap::CellSize;

use super::World;
use crate::{Error, Terrain};

/// How large a map is, in metres, before exaggeration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapSize {
    /// From west to east.
    pub width: f64,
    /// Of its lowest and its highest point.
    pub heights: [f64; 2],
}

impl Terrain {
    /// Its size as it was loaded.
    pub fn map_size(&self) -> MapSize {
        MapSize { width: self.extent().x, heights: self.unexaggerated_relief().map(f64::from) }
    }

    /// The lowest and the highest ground as it was loaded, in the metres that a world's rules go by.
    #[doc(hidden)]
    pub fn unexaggerated_relief(&self) -> [f32; 2] {
        self.as_ref().relief.map(|height| height / self.shared.exaggeration)
    }
}

impl World {
    /// The same, with the `import` options that give `terrain`, which was loaded from it, another `size`. Assumed
    /// heights that are left as they are will be assumed afresh, to suit the new width.
    pub fn resized(&self, terrain: &Terrain, size: MapSize) -> Result<Self, Error> {
        let refuse = |why: &str| Error::Value(why.into());
        let scale = terrain.import_scale().ok_or_else(|| refuse("only a heightmap's files can take another scale"))?;
        if !terrain.edits().is_empty() {
            return Err(refuse("edits fit only the scale that they were made at: undo them first"));
        }
        let (old, mut world) = (terrain.map_size(), self.clone());
        let [across, down] = scale.cell.map(|cell| tidy(cell * size.width / old.width));
        world.import.cell_size =
            Some(if across == down { CellSize::Square(across) } else { CellSize::Oblong([across, down]) });
        if size.heights != old.heights {
            let range = scale.height_range.ok_or_else(|| refuse("the files hold true heights: exaggerate them"))?;
            let ([old_low, old_high], [low, high]) = (old.heights, size.heights);
            if low >= high || old_low >= old_high {
                return Err(refuse("the highest point must be above the lowest"));
            }
            let moved = |height: f64| tidy(low + (height - old_low) * (high - low) / (old_high - old_low));
            world.import.height_range = Some(range.map(moved));
            (world.import.height_scale, world.import.height_unit) = (None, None);
        }
        world.import.check()?;
        Ok(world)
    }
}

/// Without the digits that only rounding has made, which would go into the world's file.
fn tidy(value: f64) -> f64 {
    format!("{value:.7e}").parse().unwrap_or(value)
}
