//! The colliders of the objects that stand near tracked bodies.

use std::collections::{BTreeMap, HashMap};

use escarp_population::{Census, ModelId, Population, Rectangle, Registry, Seedling, overlap};
use escarp_tiles::{Area, ObjectKey};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::prelude::{ColliderBuilder, ColliderHandle, PhysicsWorld, Pose};

use super::colliders::{SPARE_UPDATES, place};
use super::{Ground, Solid};
use crate::{Error, Queries, Standing};

/// Objects are found a square at a time. Its side is this many metres, or so many cells if that is less.
const SQUARE_SIDE: f64 = 32.0;
const WIDEST_SQUARE_CELLS: f64 = 32.0;
/// A rule whose objects are lower than this many metres, such as pebbles, has no colliders.
const LOWEST_SCATTERED: f32 = 0.1;
/// A scattered object is up to this much wider than its scale alone makes it.
const STOUTEST: f32 = 1.12;

pub(super) struct Objects {
    registry: Registry,
    census: Census,
    /// Of each model that has been looked at.
    solids: HashMap<ModelId, Solid>,
    /// The rules that scatter anything solid, of so many that have been looked at, and how many metres from its origin
    /// that may reach.
    solid_rules: Vec<usize>,
    rules_seen: usize,
    reach: f64,
    side: f64,
    /// By column and row.
    squares: BTreeMap<[u32; 2], Square>,
    built: BTreeMap<ObjectKey, Built>,
    keys: HashMap<ColliderHandle, ObjectKey>,
    /// Whether what is built may differ from what the squares hold.
    is_behind: bool,
    position: DVec3,
    updates: u64,
}

struct Square {
    /// `None` until its ground has loaded.
    scattered: Option<Vec<Seedling>>,
    needed_at: u64,
}

struct Built {
    seedling: Seedling,
    /// With where it is from the model's origin. `None` if it is not solid.
    collider: Option<(ColliderHandle, Pose)>,
}

impl Ground {
    /// Gives colliders to the objects of `population` that are near tracked bodies too. They follow the population
    /// and the terrain's alterations from then on, whether or not the population is ever updated.
    #[must_use]
    pub fn with_objects(mut self, population: &Population) -> Self {
        let (registry, pyramid) = (population.registry().share(), self.terrain.snapshot());
        let (solids, solid_rules, squares, built, keys) = Default::default();
        self.objects = Some(Objects {
            census: registry.census_at(&pyramid),
            registry,
            solids,
            solid_rules,
            rules_seen: 0,
            reach: 0.0,
            side: SQUARE_SIDE.min(WIDEST_SQUARE_CELLS * pyramid.cell().min_element()),
            squares,
            built,
            keys,
            is_behind: false,
            position: DVec3::ZERO,
            updates: 0,
        });
        self
    }

    /// The object that a collider belongs to, if it is one of those.
    pub fn object_of(&self, collider: ColliderHandle) -> Option<ObjectKey> {
        self.objects.as_ref()?.keys.get(&collider).copied()
    }

    /// Says what of a model is solid, in place of the guess. It holds from the next update.
    ///
    /// # Errors
    /// If there are no [objects](Self::with_objects), or `solid` has no size, a NaN, or a corner that does not exist.
    pub fn set_solid(&mut self, model: ModelId, solid: Solid, world: &mut PhysicsWorld) -> Result<(), Error> {
        let objects =
            self.objects.as_mut().ok_or_else(|| Error::Value("call `with_objects` before `set_solid`".into()))?;
        if !solid.is_valid() {
            return Err(Error::Value("a solid needs finite numbers, a size, and only corners that exist".into()));
        }
        objects.solids.insert(model, solid);
        objects.remove_where(world, |_, built| built.seedling.prop.model == model);
        (objects.rules_seen, objects.is_behind) = (usize::MAX, true);
        Ok(())
    }
}

impl Objects {
    pub fn handles(&self) -> impl Iterator<Item = ColliderHandle> {
        self.built.values().filter_map(|built| Some(built.collider?.0))
    }

    /// Takes up what has become of the terrain and the population.
    pub fn follow(&mut self, queries: &Queries) {
        if let Some(census) = self.registry.census_after(&self.census, &queries.pyramid) {
            let soiled = self.solid_rules.iter().flat_map(|&rule| census.soiled_since(&self.census, rule));
            for soiled in soiled.collect::<Vec<_>>() {
                let squares = self.squares.iter_mut().filter(|(at, _)| overlap(rectangle(**at, self.side), soiled));
                squares.for_each(|(_, square)| square.scattered = None);
            }
            (self.census, self.is_behind) = (census, true);
        }
        if std::mem::replace(&mut self.rules_seen, self.census.rules().len()) != self.rules_seen {
            self.find_solid_rules();
            self.squares.values_mut().for_each(|square| square.scattered = None);
        }
    }

    fn find_solid_rules(&mut self) {
        (self.solid_rules, self.reach) = (Vec::new(), 0.0);
        for (index, (rule, models)) in self.census.rules().enumerate() {
            for &model in models {
                let solid = self.solids.entry(model).or_insert_with(|| Solid::of_scattered(self.census.model(model)));
                let [min, max] = solid.corners().map(|corner| corner * rule.scale[1]);
                if max.y >= LOWEST_SCATTERED {
                    let aside = min.abs().max(max.abs()).xz().length() * STOUTEST + 2.0 * rule.lean * max.y;
                    self.reach = self.reach.max(aside.into());
                    self.solid_rules.push(index);
                }
            }
        }
        self.solid_rules.dedup();
    }

    /// The columns and rows of the squares whose objects may come within `margin` metres of `bounds`.
    pub fn squares_around(&self, queries: &Queries, bounds: Aabb, margin: f64) -> Option<Area> {
        let [min, max] = [bounds.mins, bounds.maxs].map(|corner| corner.xz().as_dvec2() - queries.position.xz());
        let [min, max] = [min - margin - self.reach, max + margin + self.reach];
        let [first, last] = [min, max].map(|corner| (corner.min(queries.pyramid.extent()) / self.side).as_uvec2());
        queries.pyramid.layout().area(min, max).map(|_| Area { first, last })
    }

    /// The samples that must be loaded for those.
    pub fn needs(&self, Area { first, last }: Area) -> Option<Area> {
        self.census.needs([rectangle(first.into(), self.side)[0], rectangle(last.into(), self.side)[1]])
    }

    /// Makes sure of a square, and says whether all its objects are known.
    pub fn keep(&mut self, at: UVec2) -> bool {
        let square = self.squares.entry(at.into()).or_insert(Square { scattered: None, needed_at: 0 });
        let rectangle = rectangle(at.into(), self.side);
        square.needed_at = self.updates;
        if square.scattered.is_none() && self.census.is_loaded(rectangle) {
            let scattered = self.solid_rules.iter().flat_map(|&rule| self.census.sow(rule, rectangle, 0));
            (square.scattered, self.is_behind) = (Some(scattered.collect()), true);
        }
        square.scattered.is_some()
    }

    /// Ends an update, with a collider for each object of the squares that have been kept lately.
    pub fn build(&mut self, position: DVec3, like: &ColliderBuilder, world: &mut PhysicsWorld) {
        self.updates += 1;
        let count = self.squares.len();
        self.squares.retain(|_, square| square.needed_at + SPARE_UPDATES >= self.updates);
        if std::mem::replace(&mut self.position, position) != position {
            self.built.values().for_each(|built| built.place(position, world));
        }
        if !std::mem::take(&mut self.is_behind) && self.squares.len() == count {
            return;
        }
        let wanted = self.wanted();
        self.remove_where(world, |key, built| wanted.get(key) != Some(&built.seedling));
        for (key, seedling) in wanted {
            if !self.built.contains_key(&key) {
                self.add(seedling, like, world);
            }
        }
    }

    fn wanted(&self) -> BTreeMap<ObjectKey, Seedling> {
        let known = self.squares.iter().filter_map(|(&at, square)| Some((at, square.scattered.as_ref()?)));
        let all = known.flat_map(|(at, scattered)| {
            let fixtures = self.census.fixtures_in(rectangle(at, self.side));
            fixtures.map(|(key, prop)| self.census.seat(key, prop)).chain(scattered.iter().copied())
        });
        all.map(|seedling| (seedling.key, seedling)).collect()
    }

    fn add(&mut self, seedling: Seedling, like: &ColliderBuilder, world: &mut PhysicsWorld) {
        let model = seedling.prop.model;
        let solid = self.solids.entry(model).or_insert_with(|| Solid::of(self.census.model(model)));
        let insert = |(shape, pose)| (world.insert_collider(ColliderBuilder { shape, ..like.clone() }, None), pose);
        let built = Built { seedling, collider: solid.shape(seedling.prop.basis).map(insert) };
        built.place(self.position, world);
        self.keys.extend(built.collider.map(|(handle, _)| (handle, seedling.key)));
        self.built.insert(seedling.key, built);
    }

    fn remove_where(&mut self, world: &mut PhysicsWorld, goes: impl FnMut(&ObjectKey, &mut Built) -> bool) {
        for (handle, _) in self.built.extract_if(.., goes).filter_map(|(_, built)| built.collider) {
            self.keys.remove(&handle);
            world.remove_collider(handle);
        }
    }
}

impl Built {
    fn place(&self, corner: DVec3, world: &mut PhysicsWorld) {
        if let Some((handle, pose)) = self.collider {
            let origin = Standing::new(self.seedling, corner).position.as_vec3();
            place(handle, Pose { translation: origin + pose.translation, ..pose }, world);
        }
    }
}

fn rectangle([column, row]: [u32; 2], side: f64) -> Rectangle {
    [0.0, 1.0].map(|step| (DVec2::new(column.into(), row.into()) + step) * side)
}
