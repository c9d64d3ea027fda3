//! Keeps colliders under marked bodies, for any physics engine.

#[cfg(feature = "avian")]
mod avian;
mod patches;
#[cfg(feature = "rapier")]
mod rapier;

use bevy::ecs::entity::EntityHashMap;
use bevy::math::DVec3;
use bevy::prelude::*;
use escarp::CollisionPatch;

use crate::{LoadedTerrain, Terrain3d, TerrainSystems};
#[cfg(feature = "avian")]
pub use avian::AvianGroundPlugin;
use patches::{Footing, Patches};
#[cfg(feature = "rapier")]
pub use rapier::RapierGroundPlugin;

/// Ground is kept for where a body will be in this many seconds, which is twice the longest frame that Bevy simulates.
const LOOK_AHEAD: f32 = 0.5;

/// Marks a body that terrains keep colliders around, with exactly the drawn triangles and holes. Other bodies may have
/// no ground under them.
///
/// It is woken when the ground near it is edited, lifted out if that buries it, and [disabled](WaitingForGround) while
/// its ground is still loading.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
pub struct NeedsGround {
    /// Metres of ground around its own collider and its path. The default is 4. Widen it for colliders on its children,
    /// and for rays that are cast in the physics world.
    pub margin: f32,
}

impl Default for NeedsGround {
    fn default() -> Self {
        Self { margin: 4.0 }
    }
}

/// On a body that is disabled until its ground has loaded.
#[derive(Component, Clone, Copy, Debug)]
pub struct WaitingForGround;

/// On each collider of the ground. Observe it to add friction or collision layers.
#[derive(Component, Clone, Copy, Debug)]
#[relationship(relationship_target = TerrainColliders)]
pub struct TerrainCollider {
    /// Whose ground it is.
    pub terrain: Entity,
}

/// So that they are despawned with their terrain.
#[derive(Component)]
#[relationship_target(relationship = TerrainCollider, linked_spawn)]
pub struct TerrainColliders(Vec<Entity>);

/// What differs between physics engines.
trait Engine: Send + Sync + 'static {
    type Collider: Component;
    type Disabled: Component + Default;

    /// `None` if the patch is all hole.
    fn ground(patch: &CollisionPatch) -> Option<impl Bundle>;

    /// The least and the greatest corner of the box around a collider that is turned by `rotation`.
    fn bounds(collider: &Self::Collider, rotation: Quat) -> [Vec3; 2];

    fn wake(body: EntityCommands);
}

/// A marked body in this frame.
struct Body {
    entity: Entity,
    origin: DVec3,
    /// The height of its lowest point.
    bottom: f64,
    /// The corners of the box that it needs ground in.
    reach: [DVec3; 2],
}

fn plugin<E: Engine>(app: &mut App) {
    app.add_systems(PreUpdate, keep_ground::<E>.after(TerrainSystems::Load));
}

type MarkedBody<E> = (
    Entity,
    &'static NeedsGround,
    &'static GlobalTransform,
    Option<&'static <E as Engine>::Collider>,
    Has<WaitingForGround>,
    Has<<E as Engine>::Disabled>,
);

/// What is kept from frame to frame.
#[derive(Default)]
struct Kept {
    terrains: EntityHashMap<Patches>,
    positions: EntityHashMap<Vec3>,
}

fn keep_ground<E: Engine>(
    mut commands: Commands,
    mut kept: Local<Kept>,
    marked: Query<MarkedBody<E>>,
    unmarked: Query<Entity, (With<WaitingForGround>, Without<NeedsGround>)>,
    terrains: Query<(Entity, &Terrain3d, Option<Ref<LoadedTerrain>>)>,
    (server, time): (Res<AssetServer>, Res<Time>),
) {
    let before = std::mem::take(&mut kept.positions);
    let mut bodies = Vec::new();
    for (entity, needs, transform, collider, ..) in &marked {
        let position = transform.translation();
        let velocity = before.get(&entity).map(|&before| (position - before) / time.delta_secs());
        let ahead = velocity.filter(|it| it.is_finite()).unwrap_or_default() * LOOK_AHEAD;
        let bounds = collider.map(|collider| E::bounds(collider, transform.rotation())).unwrap_or_default();
        bodies.push(Body::new(entity, position, bounds, ahead, needs.margin));
        kept.positions.insert(entity, position);
    }

    let is_same = |entity| terrains.get(entity).is_ok_and(|(.., loaded)| loaded.is_some_and(|it| !it.is_changed()));
    kept.terrains.extract_if(|&entity, _| !is_same(entity)).for_each(|(_, patches)| patches.despawn(&mut commands));
    let mut footings = vec![Footing::OffMap; bodies.len()];
    for (entity, handle, loaded) in &terrains {
        let found = match loaded {
            Some(terrain) => {
                let patches = kept.terrains.entry(entity).or_insert_with(|| Patches::new(entity, &terrain));
                patches.serve::<E>(&mut commands, &terrain, &bodies)
            }
            None if server.load_state(&handle.0).is_loading() => vec![Footing::Unknown; bodies.len()],
            None => continue,
        };
        footings.iter_mut().zip(found).for_each(|(footing, found)| *footing = found.max(*footing));
    }

    for ((entity, .., is_waiting, is_disabled), footing) in marked.iter().zip(footings) {
        match (is_waiting, matches!(footing, Footing::Unknown | Footing::Late)) {
            // One that the game has disabled is the game's to enable.
            (false, true) if !is_disabled => {
                _ = commands.entity(entity).try_insert((WaitingForGround, E::Disabled::default()))
            }
            (true, false) => release::<E>(commands.entity(entity)),
            _ => {}
        }
    }
    unmarked.iter().for_each(|entity| release::<E>(commands.entity(entity)));
}

fn release<E: Engine>(mut body: EntityCommands) {
    body.try_remove::<(WaitingForGround, E::Disabled)>();
}

impl Body {
    /// Only so many metres of its path count, since a teleport looks like a very high speed.
    const LONGEST_PATH: f32 = 100.0;

    fn new(entity: Entity, position: Vec3, [min, max]: [Vec3; 2], ahead: Vec3, margin: f32) -> Self {
        let (origin, ahead) = (position.as_dvec3(), ahead.clamp_length_max(Self::LONGEST_PATH));
        let reach = [min + ahead.min(Vec3::ZERO) - margin.max(0.0), max + ahead.max(Vec3::ZERO) + margin.max(0.0)];
        Self { entity, origin, bottom: origin.y + f64::from(min.y), reach: reach.map(|it| origin + it.as_dvec3()) }
    }
}
