//! Keeps rapier colliders under the bodies that a game names.

mod colliders;
mod loading;
#[cfg(feature = "objects")]
mod objects;
#[cfg(feature = "objects")]
mod solid;

use std::collections::BTreeMap;

use escarp_tiles::{Area, CollisionId};
use glam::{Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::prelude::{Collider, ColliderBuilder, ColliderHandle, PhysicsWorld, Pose, RigidBody, RigidBodyHandle};

#[cfg(feature = "objects")]
pub use crate::solid::Solid;
use crate::{Error, Queries, Terrain};
use colliders::Colliders;
use loading::Loading;

/// At its default limit on speed, rapier moves a body less than this many metres in a step, whatever hits it.
const MARGIN: f64 = 8.0;
/// On very fine maps, that would take too many triangles.
const WIDEST_MARGIN_CELLS: f64 = 32.0;
/// The most collision patches, or squares of objects, that one body may need.
const MOST_PATCHES: u64 = 4096;

/// The terrain in a rapier world: fixed colliders with the drawn triangles and holes, around the bodies that it
/// [tracks](Self::track). Other bodies may have no ground under them.
///
/// The world is in the game's space, so after [`Terrain::set_position`] the colliders follow.
///
/// ```
/// # fn play(terrain: &escarp::Terrain) -> Result<(), escarp::Error> {
/// use escarp::rapier3d::prelude::*;
///
/// let (mut world, mut ground) = (PhysicsWorld::new(), escarp::Ground::new(terrain));
/// let start = RigidBodyBuilder::dynamic().translation(Vector::new(500.0, 900.0, 500.0));
/// let (ball, _) = world.insert(start, ColliderBuilder::ball(0.5));
/// ground.track(ball);
/// loop {
///     ground.update(&mut world)?;
///     world.step();
/// }
/// # }
/// ```
pub struct Ground {
    /// What new colliders take their friction, groups, events and user data from. Its shape and position are not used.
    pub template: ColliderBuilder,
    /// Metres of ground around each body, besides what its speed calls for. Widen it for rays cast in the world.
    pub margin: f64,
    terrain: Terrain,
    /// In order, so that the same calls always make the same world.
    bodies: BTreeMap<(u32, u32), Tracked>,
    colliders: Colliders,
    loading: Loading,
    #[cfg(feature = "objects")]
    objects: Option<objects::Objects>,
}

struct Tracked {
    handle: RigidBodyHandle,
    /// The columns and rows of the collision patches that it could touch in the next step.
    patches: Option<Area>,
    /// The same for the squares of objects.
    squares: Option<Area>,
    is_too_large: bool,
    is_frozen: bool,
}

impl Ground {
    /// With no bodies yet. Use it with one world only.
    pub fn new(terrain: &Terrain) -> Self {
        Self {
            template: ColliderBuilder::default(),
            margin: MARGIN.min(WIDEST_MARGIN_CELLS * terrain.snapshot().cell().min_element()),
            terrain: terrain.clone(),
            bodies: BTreeMap::new(),
            colliders: Colliders::default(),
            loading: Loading::default(),
            #[cfg(feature = "objects")]
            objects: None,
        }
    }

    /// Keeps ground under a body, until that is removed from the world.
    pub fn track(&mut self, handle: RigidBodyHandle) {
        let tracked = Tracked { handle, patches: None, squares: None, is_too_large: false, is_frozen: false };
        self.bodies.entry(handle.into_raw_parts()).or_insert(tracked);
    }

    /// Stops keeping ground under a body, and lets it go if it is frozen.
    pub fn untrack(&mut self, handle: RigidBodyHandle, world: &mut PhysicsWorld) {
        self.bodies.remove(&handle.into_raw_parts()).iter_mut().for_each(|body| body.freeze(false, world));
    }

    /// Brings the colliders up to date with the bodies, the edits and the terrain's position. Call it before each
    /// step. Ground is loaded ahead of each body, and if any is late, this waits for it.
    ///
    /// Bodies near an edit are woken, and those that it buries are lifted out, unless they were under the ground already.
    ///
    /// # Errors
    /// If ground cannot be loaded, or one body spans more than about 1,000 cells. The bodies concerned are
    /// [frozen](Self::is_frozen), so it is still safe to step.
    pub fn update(&mut self, world: &mut PhysicsWorld) -> Result<(), Error> {
        self.plan(world);
        let loaded = self.loading.wait(&self.terrain);
        self.serve(world);
        match self.bodies.values().find(|body| body.is_too_large) {
            Some(body) => Err(Error::Value(format!("{:?} is too large or too fast to have ground", body.handle))),
            None => loaded,
        }
    }

    /// As [`Self::update`], but a body whose ground is late is [frozen](Self::is_frozen) until that arrives.
    pub fn update_without_waiting(&mut self, world: &mut PhysicsWorld) {
        self.plan(world);
        self.serve(world);
    }

    /// Whether a body is disabled for lack of ground. It keeps its velocity, and goes on when the ground is there.
    pub fn is_frozen(&self, handle: RigidBodyHandle) -> bool {
        self.bodies.get(&handle.into_raw_parts()).is_some_and(|body| body.is_frozen)
    }

    /// The colliders that it has in the world now.
    pub fn colliders(&self) -> impl Iterator<Item = ColliderHandle> {
        let handles = self.colliders.handles();
        #[cfg(feature = "objects")]
        let handles = handles.chain(self.objects.iter().flat_map(objects::Objects::handles));
        handles
    }

    /// Takes its colliders out of the world, and lets frozen bodies go.
    pub fn remove(mut self, world: &mut PhysicsWorld) {
        self.bodies.values_mut().for_each(|body| body.freeze(false, world));
        self.colliders().for_each(|handle| drop(world.remove_collider(handle)));
    }

    /// Works out what ground each body needs, and asks for it.
    fn plan(&mut self, world: &PhysicsWorld) {
        let (queries, step) = (self.terrain.queries(), world.integration_parameters);
        let (margin, mut needed) = (self.margin.max(0.0), Vec::new());
        #[cfg(feature = "objects")]
        self.objects.iter_mut().for_each(|objects| objects.follow(&queries));
        self.bodies.retain(|_, body| world.bodies.contains(body.handle));
        for tracked in self.bodies.values_mut() {
            let body = &world.bodies[tracked.handle];
            let velocity = body.linvel().clamp_length_max(step.max_linear_velocity());
            let moves = [velocity * step.dt * 2.0, body.next_position().translation - body.translation()];
            let now = bounds(body, world);
            let swept = moves.into_iter().fold(now, |swept, by| swept.merged(&now.translated(by)));
            let area = footprint(&queries, swept, margin).filter(|_| body.is_enabled() || tracked.is_frozen);
            let patches = area.map(|area| queries.pyramid.layout().collision_patches(area));
            #[cfg(feature = "objects")]
            let area = match &self.objects {
                Some(objects) => {
                    tracked.squares = area.and_then(|_| objects.squares_around(&queries, swept, margin));
                    tracked.squares.and_then(|squares| objects.needs(squares))
                }
                None => area,
            };
            let is_too_many = |it: Area| it.size().as_u64vec2().element_product() > MOST_PATCHES;
            tracked.is_too_large = patches.into_iter().chain(tracked.squares).any(is_too_many);
            [tracked.patches, tracked.squares] =
                [patches, tracked.squares].map(|it| it.filter(|_| !tracked.is_too_large));
            needed.extend(area.filter(|_| !tracked.is_too_large).map(|area| (area, velocity.xz())));
        }
        self.loading.ask(&self.terrain, &needed);
    }

    fn serve(&mut self, world: &mut PhysicsWorld) {
        let queries = self.terrain.queries();
        #[cfg(feature = "objects")]
        self.objects.iter_mut().for_each(|objects| objects.follow(&queries));
        self.colliders.begin(&queries, world);
        let changes = self.colliders.changes(&queries);
        let is_near = |body: &&Tracked| {
            body.patches.is_some_and(|patches| changes.iter().any(|(CollisionId(at), _)| patches.contains(*at)))
        };
        let depth = |body: &Tracked| (body.handle, self.colliders.depth_of(body.handle, &queries, world));
        let disturbed: Vec<_> = self.bodies.values().filter(is_near).map(depth).collect();
        changes.into_iter().for_each(|(id, patch)| self.colliders.put(id, patch, &self.template, world));

        for body in self.bodies.values_mut() {
            let patches = body.patches.into_iter().flat_map(Area::iter).map(CollisionId);
            let missing = patches.filter(|&id| !self.colliders.keep(id, &queries, &self.template, world)).count();
            #[cfg(feature = "objects")]
            let missing = missing
                + self.objects.as_mut().map_or(0, |objects| {
                    body.squares.into_iter().flat_map(Area::iter).filter(|&at| !objects.keep(at)).count()
                });
            body.freeze(missing > 0 || body.is_too_large, world);
        }
        for (handle, before) in disturbed {
            unbury(handle, before, self.colliders.depth_of(handle, &queries, world), world);
        }
        self.colliders.drop_unused(world);
        #[cfg(feature = "objects")]
        self.objects.iter_mut().for_each(|objects| objects.build(queries.position, &self.template, world));
    }
}

impl std::fmt::Debug for Ground {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ground").field("bodies", &self.bodies.len()).finish_non_exhaustive()
    }
}

impl Tracked {
    fn freeze(&mut self, is_frozen: bool, world: &mut PhysicsWorld) {
        if std::mem::replace(&mut self.is_frozen, is_frozen) != is_frozen
            && let Some(body) = world.bodies.get_mut(self.handle)
        {
            body.set_enabled(!is_frozen);
            body.wake_up(true);
        }
    }
}

/// Wakes a body, and lifts it if an edit has buried it. `before` and `after` are as [`Colliders::depth_of`] gives them.
fn unbury(handle: RigidBodyHandle, before: Option<f32>, after: Option<f32>, world: &mut PhysicsWorld) {
    world.wake_up(handle, true);
    let Some(after) = after else { return };
    let height = bounds(&world.bodies[handle], world).extents().y;
    // Where a hole has been filled in, one that is wholly under the new ground is in the cave.
    let is_buried = before.map_or(after < height, |before| before < height / 2.0 && after > before + 1e-3);
    let body = &mut world.bodies[handle];
    if is_buried && after > 0.0 && !body.is_fixed() {
        let (lift, mut next) = (Vec3::Y * after, *body.next_position());
        body.set_translation(body.translation() + lift, true);
        next.translation += lift;
        body.set_next_kinematic_position(next);
    }
}

/// A body's solid colliders, and where they are. Their own positions lag behind the body's until the next step.
fn parts<'a>(body: &'a RigidBody, world: &'a PhysicsWorld) -> impl Iterator<Item = (&'a Collider, Pose)> {
    let colliders = body.colliders().iter().filter_map(|&handle| world.colliders.get(handle));
    colliders
        .filter(|part| !part.is_sensor())
        .filter_map(|it| Some((it, *body.position() * *it.position_wrt_parent()?)))
}

fn bounds(body: &RigidBody, world: &PhysicsWorld) -> Aabb {
    let boxes = parts(body, world).map(|(part, pose)| part.shape().compute_aabb(&pose));
    boxes.reduce(|a, b| a.merged(&b)).unwrap_or(Aabb::new(body.translation(), body.translation()))
}

fn footprint(queries: &Queries, bounds: Aabb, margin: f64) -> Option<Area> {
    queries.area(bounds.mins.xz().as_dvec2() - margin, bounds.maxs.xz().as_dvec2() + margin)
}
