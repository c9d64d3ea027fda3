//! Spawns a game's own scenes at the places that Escarp's rules scatter.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::math::DVec2;
use bevy::prelude::*;
use escarp::{BuiltIn, Hold, Model, ModelId, ObjectKey, Population, PopulationError, Scatter, Standing};

use crate::LoadedTerrain;

/// Scenes come and go in squares of this many metres.
const SQUARE: f64 = 32.0;
/// The most squares that a frame fills, nearest first.
const SQUARES_A_FRAME: usize = 16;
/// In metres. Escarp's own objects suit anything farther.
const WIDEST_RADIUS: f32 = 2000.0;

/// Keeps scenes scattered on a terrain around every active 3D camera, as children of its entity.
///
/// The places are the same on every machine. A scene follows the ground when that is edited under its place, and edits of
/// objects remove and move it by its [key](Scattered). Otherwise it stays wherever the game moves it.
#[derive(Component, Clone, Debug)]
#[require(Spawned)]
pub struct ScatteredScenes {
    /// What goes where.
    pub rules: Vec<SceneScatter>,
    /// Metres from a camera within which they are spawned, up to 2,000.
    pub radius: f32,
}

/// A rule, and what it scatters.
#[derive(Clone, Debug)]
pub struct SceneScatter {
    /// Each place gets one of these, by chance.
    pub scenes: Vec<Handle<WorldAsset>>,
    /// How many, and on what ground.
    pub rule: Scatter,
}

/// On the root of each scene that [`ScatteredScenes`] has spawned. Observe it to add colliders or behaviour.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scattered {
    /// Its lasting name, for edits such as [`RemoveObject`](escarp::Edit::RemoveObject).
    pub key: ObjectKey,
    /// An index into [`ScatteredScenes::rules`].
    pub rule: usize,
}

#[derive(Component, Default)]
pub(crate) struct Spawned {
    rules: Option<Rules>,
    squares: HashMap<IVec2, Square>,
    /// One for each camera.
    holds: Vec<Hold>,
}

struct Rules {
    /// The world's own objects and then the game's rules, so that no two share a key. It is never drawn.
    population: Population,
    /// The rule and the scene that each of its stand-in models is for.
    scenes: HashMap<ModelId, (usize, Handle<WorldAsset>)>,
}

#[derive(Default)]
struct Square {
    /// Of the terrain, when it was filled.
    revision: u64,
    scenes: HashMap<ObjectKey, Placed>,
}

#[derive(Clone, Copy)]
struct Placed {
    entity: Entity,
    /// As its rule last had it.
    transform: Transform,
}

type ScatteredTerrain =
    (Entity, Option<Ref<'static, LoadedTerrain>>, Option<Ref<'static, ScatteredScenes>>, &'static mut Spawned);

pub(crate) fn spawn_scenes(
    mut commands: Commands,
    mut terrains: Query<ScatteredTerrain>,
    cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>,
) {
    for (entity, terrain, scenes, mut spawned) in &mut terrains {
        let Some((terrain, scenes)) = terrain.zip(scenes) else {
            spawned.clear(&mut commands);
            continue;
        };
        if terrain.is_changed() || scenes.is_changed() {
            spawned.clear(&mut commands);
            spawned.rules =
                Rules::new(&terrain, &scenes).inspect_err(|error| error!("`ScatteredScenes`: {error}")).ok();
        }
        let eyes = cameras.iter().filter(|(camera, _)| camera.is_active).map(|(_, at)| at.translation());
        spawned.follow(&mut commands, entity, &terrain, &Vec::from_iter(eyes), scenes.usable_radius().into());
    }
}

impl ScatteredScenes {
    fn usable_radius(&self) -> f32 {
        if self.radius > 1.0 { self.radius.min(WIDEST_RADIUS) } else { 1.0 }
    }
}

impl Rules {
    fn new(terrain: &LoadedTerrain, scattered: &ScatteredScenes) -> Result<Self, PopulationError> {
        let (mut population, mut scenes) = (terrain.population().clone(), HashMap::new());
        for (index, SceneScatter { scenes: handles, rule }) in scattered.rules.iter().enumerate() {
            let stand_in = |_| population.add_model(Arc::new(Model::clone(&BuiltIn::Rock.model())));
            let models = Vec::from_iter(handles.iter().map(stand_in));
            let draw_distance = Some(scattered.usable_radius());
            population.scatter_among(&models, Scatter { draw_distance, ..rule.clone() })?;
            scenes.extend(models.into_iter().zip(handles.iter().map(|handle| (index, handle.clone()))));
        }
        Ok(Self { population, scenes })
    }
}

impl Spawned {
    fn clear(&mut self, commands: &mut Commands) {
        std::mem::take(self).squares.into_values().for_each(|square| square.despawn(commands));
    }

    fn follow(&mut self, commands: &mut Commands, parent: Entity, terrain: &LoadedTerrain, eyes: &[Vec3], radius: f64) {
        let Some(rules) = &self.rules else { return };
        self.holds.resize_with(eyes.len(), || terrain.keep_loaded(bevy::math::DVec3::NAN, 0.0));
        self.holds.iter_mut().zip(eyes).for_each(|(hold, eye)| hold.move_to(eye.as_dvec3(), radius + 2.0 * SQUARE));

        let (queries, corner) = (terrain.queries(), terrain.position());
        let eyes = Vec::from_iter(eyes.iter().map(|eye| (eye.as_dvec3() - corner).xz()));
        let distance = |at: IVec2| {
            let min = at.as_dvec2() * SQUARE;
            eyes.iter().map(|eye| eye.clamp(min, min + SQUARE).distance(*eye)).fold(f64::INFINITY, f64::min)
        };
        // A little farther than they came, so that a camera on the border does not make them flicker.
        let left = self.squares.extract_if(|&at, _| distance(at) > radius + SQUARE / 2.0);
        left.for_each(|(_, square)| square.despawn(commands));

        let is_stale = |at: &IVec2| self.squares.get(at).is_none_or(|square| square.revision != queries.revision());
        let around = eyes.iter().flat_map(|&eye| squares_around(eye, radius, terrain.extent()));
        let mut stale = Vec::from_iter(around.filter(|at| is_stale(at) && distance(*at) <= radius));
        // Only the nearest come before empty ones, or an edit in every frame would keep those empty.
        stale.sort_by_cached_key(|&at| (self.squares.contains_key(&at) && distance(at) > SQUARE, distance(at) as u32));
        let loaded = stale.into_iter().filter_map(|at| {
            let min = at.as_dvec2() * SQUARE + corner.xz();
            Some((at, queries.objects_in(&rules.population, min, min + SQUARE).ok()?))
        });
        for (at, objects) in loaded.take(SQUARES_A_FRAME) {
            let mut before = self.squares.remove(&at).unwrap_or_default();
            let place = |Standing { key, model, position, basis, .. }| {
                let (rule, scene) = rules.scenes.get(&model)?.clone();
                let matrix = Mat4::from_mat3_translation(basis, (position - corner).as_vec3());
                let transform = Transform::from_matrix(matrix);
                let entity = match before.scenes.remove(&key) {
                    Some(placed) if placed.transform == transform => placed.entity,
                    // The game may have despawned it.
                    Some(placed) => commands.entity(placed.entity).try_insert(transform).id(),
                    None => commands
                        .spawn((WorldAssetRoot(scene), Scattered { key, rule }, transform, ChildOf(parent)))
                        .id(),
                };
                Some((key, Placed { entity, transform }))
            };
            let scenes = objects.filter_map(place).collect();
            self.squares.insert(at, Square { revision: queries.revision(), scenes });
            before.despawn(commands);
        }
    }
}

impl Square {
    fn despawn(self, commands: &mut Commands) {
        self.scenes.into_values().for_each(|placed| commands.entity(placed.entity).try_despawn());
    }
}

/// Those on a map of this `extent`.
fn squares_around(eye: DVec2, radius: f64, extent: DVec2) -> impl Iterator<Item = IVec2> {
    let [first, last] = [(eye - radius).max(DVec2::ZERO), (eye + radius).min(extent)].map(|at| (at / SQUARE).floor());
    let [first, last] = [first, last].map(|at| at.as_ivec2());
    (first.y..=last.y).flat_map(move |row| (first.x..=last.x).map(move |column| IVec2::new(column, row)))
}
