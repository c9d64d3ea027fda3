//! A population's grass, which has no objects: the renderer makes it from the layers' weights.

use std::sync::Arc;

use escarp_material::Grass;

use crate::{Error, Population};

impl Population {
    /// Replaces its grass. Only full shading draws any.
    pub fn set_grass(&mut self, grass: impl IntoIterator<Item = Grass>) -> Result<(), Error> {
        let grass: Arc<[Grass]> = grass.into_iter().collect();
        grass.iter().try_for_each(|kind| kind.check(self.surface.layers.len()))?;
        self.grass = grass;
        Ok(())
    }

    /// Each kind of grass.
    pub fn grass(&self) -> &Arc<[Grass]> {
        &self.grass
    }
}
