//! Questions about what stands on the ground, from any thread and with no camera or GPU.

use escarp_models::Model;
use escarp_population::{Footing, ModelId, Population, Prop, Seedling};
use escarp_tiles::{Miss, ObjectKey, Placement};
use glam::{DVec2, DVec3, Mat3, Vec3, Vec3Swizzles};

use crate::Queries;

/// A ray that meets no triangle takes the nearest that it passes within this many radians of.
const LEEWAY: f64 = 0.006;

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
    /// What [`Edit::MoveObject`](crate::Edit::MoveObject) would take to leave it just so.
    pub placement: Placement,
}

impl Standing {
    /// On a terrain whose corner is at `corner`.
    pub(crate) fn new(Seedling { key, prop, datum, .. }: Seedling, corner: DVec3) -> Self {
        let (is_absolute, basis) = (prop.footing == Footing::Free, prop.basis);
        let origin = if is_absolute { corner } else { corner.with_y(0.0) };
        let placement = Placement { position: prop.position + origin, is_absolute, basis };
        Self { key, model: prop.model, position: prop.position + DVec3::Y * datum + corner, basis, placement }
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

    /// The object that a ray meets first, such as that from the eye through the pointer, unless the ground hides it. A
    /// near miss counts, so that a post or a fence is easy to pick. It goes by the props of the last
    /// [update](Population::update), and looks at them all, so it suits a click more than every frame.
    pub fn pick_object(&self, population: &Population, origin: DVec3, direction: DVec3) -> Option<ObjectKey> {
        let direction = direction.try_normalize()?;
        let cast = |direction: DVec3| {
            let ground = self.cast_ray(origin, direction, f64::INFINITY).ok().flatten();
            let reach = ground.map_or(f64::INFINITY, |hit| hit.point.distance(origin));
            let hits = population.props().filter_map(|(id, prop, datum)| {
                let from = origin - self.position - prop.position - DVec3::Y * datum;
                Some((distance_to_prop(population, prop, from, direction)?, population.key_of(id)?))
            });
            hits.filter(|&(distance, _)| distance < reach).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, key)| key)
        };
        let (aside, up) = direction.any_orthonormal_pair();
        [DVec3::ZERO, aside, -aside, up, -up].into_iter().find_map(|miss| cast(direction + miss * LEEWAY))
    }
}

/// Along a ray that starts at `from`, relative to the prop's origin. `None` if it misses, or the prop is not drawn.
fn distance_to_prop(population: &Population, prop: &Prop, from: DVec3, direction: DVec3) -> Option<f64> {
    let ((model, sphere), inverse) = (&population.models()[prop.model.index()], prop.basis.as_dmat3().inverse());
    let (start, step) = (inverse * from, inverse * direction);
    // The test starts beside the model, where `f32` is fine enough.
    let beside = (sphere.centre - start).dot(step) / step.length_squared();
    let nearest = start + step * beside;
    let is_near = nearest.distance(sphere.centre) <= sphere.radius && from.length() < prop.draw_distance.into();
    let crossings = is_near.then(|| crossings(model, nearest.as_vec3(), step.as_vec3()))?;
    crossings.map(|along| beside + f64::from(along)).filter(|&distance| distance > 0.0).reduce(f64::min)
}

/// How many `step`s from `point` a line crosses each triangle that it meets, by Möller and Trumbore's test.
fn crossings(model: &Model, point: Vec3, step: Vec3) -> impl Iterator<Item = f32> {
    let triangles = model.levels()[0].parts.iter().flat_map(|part| part.corners());
    triangles.filter_map(move |[first, second, third]| {
        let (sides, offset) = ([second - first, third - first], point - first);
        let (across, around) = (step.cross(sides[1]), offset.cross(sides[0]));
        let [u, v, along] =
            [offset.dot(across), step.dot(around), sides[1].dot(around)].map(|it| it / sides[0].dot(across));
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then_some(along)
    })
}
