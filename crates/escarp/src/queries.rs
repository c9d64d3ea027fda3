//! Questions about the ground, from any thread and with no GPU.

use std::sync::Arc;

use escarp_material::{Square, Surface};
use escarp_tiles::{Area, CollisionId, CollisionPatch, Hit, Miss, Pyramid, Ray};
use glam::{DVec2, DVec3, FloatExt, Vec3, Vec3Swizzles};

use crate::{Error, Hold, Terrain};

/// Samples around a point that the layers' rules read at full resolution.
const MATERIAL_REACH: u32 = 4;

/// The ground at one moment, from [`Terrain::queries`]. Later edits and loads do not change its answers.
///
/// It answers for exactly the triangles that are drawn at full detail, and never waits: where that takes ground which
/// is not in memory, it gives [`Miss::NotLoaded`]. [`Terrain::wait_for`] is the form that waits. Positions are in the
/// game's space, in metres.
#[derive(Clone, Debug)]
pub struct Queries<'a> {
    pub(crate) terrain: &'a Terrain,
    pub(crate) pyramid: Arc<Pyramid>,
    pub(crate) position: DVec3,
    /// Whether rays load what they need as they go.
    pub(crate) is_patient: bool,
}

impl Terrain {
    /// A snapshot to ask questions of. It is cheap, but a batch of questions is quicker if they share one.
    pub fn queries(&self) -> Queries<'_> {
        Queries { terrain: self, pyramid: self.snapshot(), position: self.position(), is_patient: false }
    }

    /// Loads whatever `ask` needs, and gives its answer, or `None` off the map and in a hole. It is an error if the
    /// ground cannot be loaded, or does not fit in the memory budget.
    ///
    /// `ask` may run several times. A ray of any length needs little memory, since it lets go of what it has passed;
    /// so it may see an edit that is made while it waits.
    ///
    /// ```
    /// # fn spawn(terrain: &escarp::Terrain) -> Result<(), escarp::Error> {
    /// let height = terrain.wait_for(|queries| queries.height_at(500.0, 500.0))?.unwrap_or(0.0);
    /// # Ok(()) }
    /// ```
    pub fn wait_for<T>(&self, mut ask: impl FnMut(&Queries) -> Result<T, Miss>) -> Result<Option<T>, Error> {
        self.catch_up_if_possible();
        let mut holds: Vec<(Area, Hold)> = Vec::new();
        loop {
            match ask(&Queries { is_patient: true, ..self.queries() }) {
                Ok(answer) => return Ok(Some(answer)),
                Err(Miss::OffMap | Miss::Hole) => return Ok(None),
                Err(Miss::NotLoaded(area)) => {
                    // Either later holds have crowded it out, or the miss is stale. Asking again would never end.
                    if let Some((_, hold)) = holds.iter().find(|(held, _)| *held == area) {
                        let stale = Error::Value("`wait_for` was given a miss from other queries than its own".into());
                        return Err(if hold.is_ready() { stale } else { Error::OverBudget });
                    }
                    let hold = self.hold(area);
                    hold.wait()?;
                    holds.push((area, hold));
                }
            }
        }
    }
}

impl Queries<'_> {
    /// The height of the ground.
    #[inline(always)]
    pub fn height_at(&self, x: f64, z: f64) -> Result<f64, Miss> {
        Ok(self.pyramid.height_at(x - self.position.x, z - self.position.z)? + self.position.y)
    }

    /// The upward unit normal of the triangle there.
    #[inline]
    pub fn normal_at(&self, x: f64, z: f64) -> Result<Vec3, Miss> {
        self.pyramid.normal_at(x - self.position.x, z - self.position.z)
    }

    /// The angle of the triangle there, in radians from level.
    pub fn slope_at(&self, x: f64, z: f64) -> Result<f32, Miss> {
        self.pyramid.slope_at(x - self.position.x, z - self.position.z)
    }

    /// The layers that show there, strongest first: each one's index among the world's layers, and its weight. The
    /// weights add up to 1, unless the terrain has no layers.
    pub fn material_at(&self, x: f64, z: f64) -> Result<Vec<(usize, f32)>, Miss> {
        self.height_at(x, z)?;
        let (pyramid, at) = (&self.pyramid, DVec2::new(x, z) - self.position.xz());
        let around = pyramid.layout().area(at, at).ok_or(Miss::OffMap)?.grown(MATERIAL_REACH, pyramid.size());
        if pyramid.finest_loaded(0, around) > 0 {
            return Err(Miss::NotLoaded(around));
        }
        let mut surface = Surface::clone(self.terrain.as_ref());
        surface.pyramid = pyramid.clone();

        // Weights are known at the middles of texels, and blend between them.
        let level = surface.finest_level();
        let texels = at / pyramid.cell() / f64::from(level).exp2() - 0.5;
        let (square, share) =
            (Square { level, origin: texels.floor().as_ivec2(), side: 2 }, texels.fract_gl().as_vec2());
        let blend = |at: Vec<f32>| at[0].lerp(at[1], share.x).lerp(at[2].lerp(at[3], share.x), share.y);
        let weights = surface.weights(square).into_iter().map(|(layer, weights)| (layer, blend(weights)));
        let mut weights: Vec<_> = weights.filter(|&(_, weight)| weight > 0.0).collect();
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(weights)
    }

    /// The lowest and the highest ground in the rectangle between two corners, given as X and Z. Holes are left out.
    pub fn height_bounds(&self, min: DVec2, max: DVec2) -> Result<[f64; 2], Miss> {
        let bounds = self.pyramid.height_bounds(min - self.position.xz(), max - self.position.xz())?;
        Ok(bounds.map(|height| height + self.position.y))
    }

    /// Where a ray first hits the ground within `reach` metres, which may be infinite. `direction` may have any length.
    ///
    /// It passes through holes, and up through the ground from below, where nothing is drawn. One that starts on the
    /// ground hits it only if it heads into it. One with a NaN or no direction hits nothing. The only miss is
    /// [`Miss::NotLoaded`], and ground that the ray stays well clear of need not be loaded.
    #[inline]
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3, reach: f64) -> Result<Option<Hit>, Miss> {
        let Some(ray) = Ray::new(origin - self.position, direction, reach) else { return Ok(None) };
        Ok(self.cast(ray)?.map(|hit| Hit { point: hit.point + self.position, ..hit }))
    }

    /// Whether no ground lies between two points. The answer is the same both ways, so a cave sees out, and is seen
    /// into, only through a hole. Either point may be off the map, or lie right on the ground.
    pub fn line_of_sight(&self, from: DVec3, to: DVec3) -> Result<bool, Miss> {
        Ok(self.cast(Ray::between(from - self.position, to - self.position).ok_or(Miss::OffMap)?)?.is_none())
    }

    /// The collision patches that reach into the rectangle between two corners, given as X and Z.
    pub fn collision_patches(&self, min: DVec2, max: DVec2) -> impl Iterator<Item = CollisionId> + use<> {
        let patches = self.area(min, max).map(|area| self.pyramid.layout().collision_patches(area));
        patches.into_iter().flat_map(Area::iter).map(CollisionId)
    }

    /// A square of the ground, for a physics engine. It is good until it [has changed](Self::has_changed), and its
    /// corner moves with the terrain's [position](Terrain::position).
    pub fn collision_patch(&self, id: CollisionId) -> Result<CollisionPatch, Miss> {
        self.pyramid.collision_patch(id).map(|patch| CollisionPatch { corner: patch.corner + self.position, ..patch })
    }

    /// A number that grows with every edit.
    pub fn revision(&self) -> u64 {
        self.pyramid.revision()
    }

    /// Whether an edit may have changed a collision patch since an earlier [revision](Self::revision).
    pub fn has_changed(&self, id: CollisionId, since: u64) -> bool {
        let patch = self.pyramid.layout().collision_area(id);
        patch.is_some_and(|patch| self.pyramid.edited_since(since).any(|edit| edit.overlap(patch).is_some()))
    }

    /// The samples of the cells that a rectangle reaches into.
    pub(crate) fn area(&self, min: DVec2, max: DVec2) -> Option<Area> {
        self.pyramid.layout().area(min - self.position.xz(), max - self.position.xz())
    }

    #[inline]
    fn cast(&self, mut ray: Ray) -> Result<Option<Hit>, Miss> {
        match self.pyramid.cast(&mut ray) {
            Err(Miss::NotLoaded(area)) if self.is_patient => self.load_and_cast(area, ray),
            answer => answer,
        }
    }

    /// A failure to load is left for [`Terrain::wait_for`] to meet again and report.
    #[cold]
    fn load_and_cast(&self, mut area: Area, mut ray: Ray) -> Result<Option<Hit>, Miss> {
        loop {
            let hold = self.terrain.hold(area);
            hold.wait().map_err(|_| Miss::NotLoaded(area))?;
            match self.terrain.snapshot().cast(&mut ray) {
                Err(Miss::NotLoaded(next)) if next != area => area = next,
                answer => return answer,
            }
        }
    }
}
