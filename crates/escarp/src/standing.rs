//! Questions about what stands on the ground, from any thread and with no camera or GPU.

use escarp_population::{ModelId, Population, Seedling};
use escarp_tiles::{Miss, ObjectKey};
use glam::{DVec2, DVec3, Mat3, Vec3Swizzles};

use crate::Queries;

/// One of a world's objects.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// Its lasting name.
    pub key: ObjectKey,
    /// What it looks like.
    pub model: ModelId,
    /// Where the model's origin is, in the game's space.
    pub position: DVec3,
    /// The model's rotation and scale.
    pub basis: Mat3,
}

impl Standing {
    /// On a terrain whose corner is at `corner`.
    pub(crate) fn new(Seedling { key, prop, datum, .. }: Seedling, corner: DVec3) -> Self {
        Self { key, model: prop.model, position: prop.position + DVec3::Y * datum + corner, basis: prop.basis }
    }
}

impl Queries<'_> {
    /// Every object of `population` whose origin is from `min` up to, but not on, `max`, given as X and Z. It does
    /// not matter where any eye is, or whether the population is ever updated. They are found as they are taken.
    ///
    /// ```
    /// # fn count(terrain: &escarp::Terrain, population: &escarp::Population) -> Result<(), escarp::Error> {
    /// # use escarp::glam::DVec2;
    /// let (min, max) = (DVec2::new(480.0, 480.0), DVec2::new(520.0, 520.0));
    /// let count = terrain.wait_for(|queries| Ok(queries.objects_in(population, min, max)?.count()))?;
    /// # Ok(()) }
    /// ```
    pub fn objects_in(
        &self,
        population: &Population,
        min: DVec2,
        max: DVec2,
    ) -> Result<impl Iterator<Item = Standing> + use<>, Miss> {
        let (census, corner) = (population.registry().census_at(&self.pyramid), self.position);
        Ok(census.objects_in([min - corner.xz(), max - corner.xz()])?.map(move |found| Standing::new(found, corner)))
    }

    /// The object of `population` that has a key, unless it has been removed or never was.
    pub fn object(&self, population: &Population, key: ObjectKey) -> Result<Option<Standing>, Miss> {
        let found = population.registry().census_at(&self.pyramid).object(key)?;
        Ok(found.map(|found| Standing::new(found, self.position)))
    }
}
