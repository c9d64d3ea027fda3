//! Which objects a world has, wherever anyone is looking: its rules, and what has been placed, moved and removed.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use escarp_material::Surface;
use escarp_models::Model;
use escarp_scene::Sphere;
use escarp_tiles::{Alterations, Area, LooseGrid, ObjectKey, Pyramid, TileId};
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use rpds::RedBlackTreeMapSync;

use crate::footprint::Footprint;
use crate::plots::Plots;
use crate::{ModelId, Prop, Scatter};

/// How many changes to scatter are remembered by place.
const JOURNAL_LENGTH: usize = 256;
/// With this many samples around a point, a pyramid also has all the coarser ones that any rule reads for it.
const RULES_REACH: u32 = 4;

static NEXT_VERSION: AtomicU64 = AtomicU64::new(1);

/// A north-west corner and a south-east one.
pub type Rectangle = [DVec2; 2];

/// A world's objects at one moment. Clones are cheap, and any thread may ask them.
///
/// A *fixture* is an object that no rule places: one that has been placed, added or moved.
#[derive(Clone, Debug)]
pub struct Census {
    pub(crate) surface: Arc<Surface>,
    pub(crate) rules: Vec<Arc<Plots>>,
    pub(crate) kinds: Arc<Vec<Kind>>,
    pub(crate) names: Arc<BTreeMap<String, ModelId>>,
    /// Those that the entries and the clearings follow.
    pub(crate) alterations: Alterations,
    /// A scattered object that has one no longer grows by its rule.
    entries: RedBlackTreeMapSync<ObjectKey, Entry>,
    fixtures: LooseGrid<ObjectKey>,
    footprints: LooseGrid<ObjectKey>,
    version: u64,
    /// The version that the latest change to scatter made, and where those were. The newest is last.
    soiled_at: u64,
    journal: Arc<VecDeque<Soiling>>,
}

/// A model, and its measurements.
#[derive(Clone, Debug)]
pub(crate) struct Kind {
    pub model: Arc<Model>,
    pub sphere: Sphere,
    pub corners: [Vec3; 2],
    /// If it is a building, those of the rectangle in X and Z around its walls.
    pub floor: Option<[Vec2; 2]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Entry {
    /// As it was placed.
    pub original: Option<Prop>,
    /// `None` once it has been removed.
    pub now: Option<Prop>,
    pub footprint: Option<Footprint>,
}

#[derive(Clone, Copy, Debug)]
struct Soiling {
    /// [`Census::soiled_at`] before it.
    after: u64,
    bounds: Rectangle,
    /// If it concerns only one.
    rule: Option<usize>,
}

impl Kind {
    pub fn new(model: Arc<Model>) -> Self {
        let sphere = Sphere::around(model.positions()).expect("a model has finite positions");
        let corners = [Vec3::min, Vec3::max].map(|pick| model.positions().reduce(pick).unwrap_or_default());
        let around = |plan: Vec<Vec2>| [Vec2::min, Vec2::max].map(|pick| plan.iter().copied().fold(plan[0], pick));
        Self { floor: model.floor_plan().map(around), model, sphere, corners }
    }
}

impl Census {
    pub(crate) fn new(surface: Arc<Surface>) -> Self {
        let (rules, kinds, names, alterations, entries, fixtures, footprints, journal) = Default::default();
        Self {
            surface,
            rules,
            kinds,
            names,
            alterations,
            entries,
            fixtures,
            footprints,
            version: 0,
            soiled_at: 0,
            journal,
        }
    }

    /// The ground that it answers for.
    pub fn pyramid(&self) -> &Arc<Pyramid> {
        &self.surface.pyramid
    }

    /// That ground, with its layers.
    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    /// It changes with any rule, model, fixture or clearing.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Each rule, with the models that it chooses among.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = (&Scatter, &[ModelId])> {
        self.rules.iter().map(|plots| (&plots.rule, &plots.models[..]))
    }

    /// A model that its objects use.
    pub fn model(&self, id: ModelId) -> &Arc<Model> {
        &self.kinds[id.index()].model
    }

    /// The fixtures whose bounds reach into a rectangle.
    pub fn fixtures_in(&self, [min, max]: Rectangle) -> impl Iterator<Item = (ObjectKey, Prop)> {
        let near = self.fixtures.near(min, max).into_iter().filter_map(|key| Some((key, self.entry(key)?.now?)));
        near.filter(move |(_, prop)| {
            let at = prop.position.xz();
            at.clamp(min, max).distance(at) <= self.reach_of(prop)
        })
    }

    /// The samples that must be loaded for all that stands in a rectangle to be known. `None` off the map.
    pub fn needs(&self, [min, max]: Rectangle) -> Option<Area> {
        Some(self.pyramid().layout().area(min, max)?.grown(RULES_REACH, self.pyramid().size()))
    }

    /// Whether they are.
    pub fn is_loaded(&self, rectangle: Rectangle) -> bool {
        self.pyramid().is_whole() || self.needs(rectangle).is_none_or(|area| self.pyramid().finest_loaded(0, area) == 0)
    }

    /// The coarsest of the tiles that a rectangle lacks. Until one of them arrives, no more is known of it.
    pub fn awaited(&self, rectangle: Rectangle) -> Vec<TileId> {
        let (pyramid, layout) = (self.pyramid(), self.pyramid().layout());
        let Some(area) = self.needs(rectangle).filter(|_| !pyramid.is_whole()) else { return Vec::new() };
        let (mut awaited, mut open) = (Vec::new(), vec![layout.top()]);
        while let Some(id) = open.pop() {
            match (pyramid.tile(id), id.level.checked_sub(1).zip(id.area().overlap(area))) {
                (None, _) => awaited.push(id),
                (_, Some((finer, part))) => open.extend(layout.tiles_over(finer, part).filter(|it| it.parent() == id)),
                _ => {}
            }
        }
        awaited
    }

    /// Rectangles that hold all that a rule scatters differently than in an `older` census, other than for tiles that
    /// have come and gone. After very many changes, that is the whole map.
    pub fn soiled_since(&self, older: &Self, rule: usize) -> Vec<Rectangle> {
        let (plots, pyramid) = (&self.rules[rule], self.pyramid());
        let first = match self.journal.iter().rposition(|soiling| soiling.after == older.soiled_at) {
            Some(first) => first,
            None if self.soiled_at == older.soiled_at => self.journal.len(),
            None => return vec![[DVec2::ZERO, pyramid.extent()]],
        };
        let altered = self.journal.range(first..).filter(|soiling| soiling.rule.is_none_or(|only| only == rule));
        let grown = |&Soiling { bounds: [min, max], .. }: &Soiling| [min - plots.spread, max + plots.spread];
        let edited = pyramid.edited_since(older.pyramid().revision()).map(|area| {
            let [first, last] = self.surface.texels_changed_by(area, plots.level);
            [first, last + 1].map(|texel| texel.as_dvec2() * plots.texel(plots.level))
        });
        altered.map(grown).chain(edited).collect()
    }

    pub(crate) fn entry(&self, key: ObjectKey) -> Option<&Entry> {
        self.entries.get(&key)
    }

    /// The footprints that may reach into a rectangle.
    pub(crate) fn footprints_in(&self, [min, max]: Rectangle) -> impl Iterator<Item = Footprint> {
        let near = self.footprints.near(min, max).into_iter().filter_map(|key| self.entry(key)?.footprint);
        near.filter(move |footprint| overlap(footprint.bounds(), [min, max]))
    }

    pub(crate) fn footprint_of(&self, prop: &Prop) -> Footprint {
        Footprint::new(prop, self.kinds[prop.model.index()].corners)
    }

    /// How far over the ground a prop reaches from its position.
    fn reach_of(&self, prop: &Prop) -> f64 {
        let footprint = self.footprint_of(prop);
        footprint.centre().distance(prop.position.xz()) + footprint.radius()
    }

    pub(crate) fn set_entry(&mut self, key: ObjectKey, entry: Option<Entry>) {
        let before = self.entry(key).copied();
        let [old, new] = [before, entry].map(Option::unwrap_or_default);
        for (entry, change) in [(old, LooseGrid::remove as fn(&mut _, _, _, _)), (new, LooseGrid::insert)] {
            if let Some(prop) = entry.now {
                let reach = self.reach_of(&prop);
                change(&mut self.fixtures, prop.position.xz(), reach, key);
            }
            if let Some(footprint) = entry.footprint.filter(|_| old.footprint != new.footprint) {
                change(&mut self.footprints, footprint.centre(), footprint.radius(), key);
                self.soil(footprint.bounds(), None);
            }
        }
        if before.is_some() != entry.is_some()
            && let Some((rule, home)) = self.home_of(key)
        {
            self.soil([home.position.xz(); 2], Some(rule));
        }
        match entry {
            Some(entry) => self.entries.insert_mut(key, entry),
            None => _ = self.entries.remove_mut(&key),
        }
        self.touch();
    }

    /// Records that scatter may have changed in a rectangle.
    pub(crate) fn soil(&mut self, bounds: Rectangle, rule: Option<usize>) {
        self.touch();
        let journal = Arc::make_mut(&mut self.journal);
        journal.push_back(Soiling { after: std::mem::replace(&mut self.soiled_at, self.version), bounds, rule });
        journal.drain(..journal.len().saturating_sub(JOURNAL_LENGTH));
    }

    pub(crate) fn touch(&mut self) {
        self.version = NEXT_VERSION.fetch_add(1, Ordering::Relaxed);
    }
}

/// Whether two rectangles have any point in common.
pub fn overlap([min, max]: Rectangle, [other_min, other_max]: Rectangle) -> bool {
    min.cmple(other_max).all() && max.cmpge(other_min).all()
}
