//! The collision patches of one terrain that are in the physics world.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::math::DVec3;
use bevy::prelude::*;
use escarp::tiles::Pyramid;
use escarp::{CollisionId, Hold, Queries, Terrain};

use super::{Body, Engine, TerrainCollider};

/// A patch that no body has needed for this many frames is dropped.
const SPARE_FRAMES: u64 = 60;
/// The most that one body gets.
const MOST_PATCHES: usize = 4096;
/// Streamed ground is loaded for this many metres more, so that it is there before it is needed.
const LOADED_AHEAD: f64 = 64.0;

/// How a body stands with a terrain. Of several terrains, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Footing {
    OffMap,
    /// The terrain's asset is still loading.
    Unknown,
    Ready,
    /// Some of its ground is still streaming in.
    Late,
}

pub(super) struct Patches {
    terrain: Entity,
    built: HashMap<CollisionId, Patch>,
    holds: EntityHashMap<Hold>,
    /// The ground and its position, as the colliders have them.
    ground: Arc<Pyramid>,
    position: DVec3,
    frame: u64,
}

struct Patch {
    /// `None` if it is all hole.
    collider: Option<Entity>,
    /// In the terrain's own space.
    corner: DVec3,
    needed_at: u64,
}

impl Patches {
    pub fn new(entity: Entity, terrain: &Terrain) -> Self {
        let (ground, position) = (terrain.snapshot(), terrain.position());
        Self { terrain: entity, built: default(), holds: default(), ground, position, frame: 0 }
    }

    pub fn despawn(self, commands: &mut Commands) {
        self.built.into_values().for_each(|patch| patch.despawn(commands));
    }

    /// Brings the colliders up to date, and says how each of the `bodies` stands.
    pub fn serve<E: Engine>(&mut self, commands: &mut Commands, terrain: &Terrain, bodies: &[Body]) -> Vec<Footing> {
        self.frame += 1;
        self.keep_loaded(terrain, bodies);
        self.follow(commands, terrain.position());
        let before = std::mem::replace(&mut self.ground, terrain.snapshot());
        let queries = terrain.queries();
        let has_changed = |id| queries.revision() != before.revision() && queries.has_changed(id, before.revision());
        let is_dropped = |&id: &_, patch: &mut Patch| patch.needed_at + SPARE_FRAMES < self.frame || has_changed(id);
        self.built.extract_if(is_dropped).for_each(|(_, patch)| patch.despawn(commands));

        let serve = |body: &Body| {
            let (mut footing, mut is_disturbed) = (Footing::OffMap, false);
            for id in queries.collision_patches(body.reach[0].xz(), body.reach[1].xz()).take(MOST_PATCHES) {
                footing = footing.max(self.keep::<E>(commands, &queries, id));
                is_disturbed |= has_changed(id);
            }
            if is_disturbed {
                self.unbury(commands, body, &before);
                E::wake(commands.entity(body.entity));
            }
            footing
        };
        bodies.iter().map(serve).collect()
    }

    fn keep_loaded(&mut self, terrain: &Terrain, bodies: &[Body]) {
        if self.ground.is_whole() {
            return;
        }
        let mut before = std::mem::take(&mut self.holds);
        for &Body { entity, reach: [min, max], .. } in bodies {
            let (centre, radius) = (min.midpoint(max), (max - min).xz().max_element() / 2.0 + LOADED_AHEAD);
            let mut hold = before.remove(&entity).unwrap_or_else(|| terrain.keep_loaded(centre, radius));
            hold.move_to(centre, radius);
            self.holds.insert(entity, hold);
        }
    }

    fn follow(&mut self, commands: &mut Commands, position: DVec3) {
        if std::mem::replace(&mut self.position, position) != position {
            self.built.values().for_each(|patch| patch.place(commands, position));
        }
    }

    fn keep<E: Engine>(&mut self, commands: &mut Commands, queries: &Queries, id: CollisionId) -> Footing {
        if let Some(patch) = self.built.get_mut(&id) {
            patch.needed_at = self.frame;
            return Footing::Ready;
        }
        let Ok(shape) = queries.collision_patch(id) else { return Footing::Late };
        let of_terrain = TerrainCollider { terrain: self.terrain };
        let collider = E::ground(&shape).map(|ground| commands.spawn((at(shape.corner), ground, of_terrain)).id());
        self.built.insert(id, Patch { collider, corner: shape.corner - self.position, needed_at: self.frame });
        Footing::Ready
    }

    /// Lifts a body that the ground has risen into, unless it was under the ground `before`, as in a cave.
    fn unbury(&self, commands: &mut Commands, body: &Body, before: &Pyramid) {
        let origin = body.origin - self.position;
        let [Ok(old), Ok(new)] = [before, &self.ground].map(|it| it.height_at(origin.x, origin.z)) else { return };
        let bottom = body.bottom - self.position.y;
        let lift = (new - old).min(new - bottom) as f32;
        if lift > 0.0 && origin.y.max(bottom) > old - 0.5 {
            let mut body = commands.entity(body.entity);
            body.entry::<Transform>().and_modify(move |mut transform| transform.translation.y += lift);
        }
    }
}

impl Patch {
    fn place(&self, commands: &mut Commands, position: DVec3) {
        self.collider.iter().for_each(|&collider| _ = commands.entity(collider).try_insert(at(self.corner + position)));
    }

    fn despawn(self, commands: &mut Commands) {
        self.collider.iter().for_each(|&collider| commands.entity(collider).try_despawn());
    }
}

/// With its global transform too, since physics may step before transforms are next propagated.
fn at(position: DVec3) -> (Transform, GlobalTransform) {
    let transform = Transform::from_translation(position.as_vec3());
    (transform, transform.into())
}
