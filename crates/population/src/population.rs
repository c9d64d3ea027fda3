//! Everything that stands on one terrain.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use escarp_material::Surface;
use escarp_models::Model;
use escarp_quadtree::{PatchList, Selection};
use escarp_scene::{AntiPortal, AntiPortalId, Cubes, LightId, ObjectId, Scene, Sphere, Trigger, TriggerId};
use escarp_tiles::{ObjectKey, Pyramid};
use glam::DVec3;
use slotmap::SecondaryMap;

use crate::attachment::Attachment;
use crate::grove::{Grove, Season};
use crate::keys::Keys;
use crate::plots::Plots;
use crate::props::Props;
use crate::{Census, Error, Footing, Lamp, ModelId, Prop, Registry, Scatter, Woods};

/// A prop is in the sun's far shadow map only if it is drawn to this many times the shadow distance.
const SHADOW_MAP_REACH: f64 = 1.28;
/// Of all scatter together. Each that is taken costs about 200 bytes.
const MOST_PLACES: f64 = 6e6;

static NEXT_REVISION: AtomicU64 = AtomicU64::new(1);

/// Models, the props that use them, the rules that scatter more, and lamps.
#[derive(Clone, Debug)]
pub struct Population {
    /// Props cast the sun's shadows within this many metres of the eye. With 0 they cast none. Raise it before
    /// [scattering](Self::scatter) trees, which are props only as far as it needs.
    pub shadow_distance: f32,
    /// From 0 to 1, which is the default. With less, plants are drawn less far and less densely, though the same ones
    /// exist.
    pub plant_detail: f32,
    /// What was guessed at, left out or found amiss in filling it, to show the user.
    pub notes: Vec<String>,
    pub(crate) surface: Arc<Surface>,
    pub(crate) registry: Registry,
    /// As of the last update.
    pub(crate) census: Census,
    pub(crate) props: Props,
    pub(crate) grass: Arc<[escarp_material::Grass]>,
    /// Those that stand on the ground, other than scattered ones.
    pub(crate) grounded: BTreeSet<ObjectId>,
    /// Those that have keys, and are in no grove.
    pub(crate) fixtures: BTreeMap<ObjectKey, ObjectId>,
    /// How many times a prop has been added.
    added: u64,
    pub(crate) lamps: SecondaryMap<LightId, Lamp>,
    pub(crate) groves: Vec<Grove>,
    pub(crate) woods: Arc<Woods>,
    pub(crate) attached: BTreeMap<ObjectId, Vec<Attachment>>,
    /// What was attached to the props that alterations have removed, in case they are restored.
    pub(crate) shelved: BTreeMap<ObjectKey, Vec<Attachment>>,
}

impl Population {
    /// The default [`shadow_distance`](Self::shadow_distance).
    pub const SHADOW_DISTANCE: f32 = 400.0;

    /// An empty one.
    pub fn new(terrain: &impl AsRef<Surface>) -> Self {
        let surface = Arc::new(terrain.as_ref().clone());
        let mut scene = Scene::new(surface.pyramid.layout(), DVec3::ZERO).expect("the origin is a position");
        scene.set_steady_shadows(true);
        let props =
            Props { scene, models: Vec::new(), placed: SecondaryMap::new(), keys: Keys::default(), revision: 0 };
        let (notes, grounded, lamps, groves, attached, fixtures, shelved) = Default::default();
        Self {
            shadow_distance: Self::SHADOW_DISTANCE,
            plant_detail: 1.0,
            grass: Arc::default(),
            notes,
            registry: Registry::new(surface.clone()),
            census: Census::new(surface.clone()),
            surface,
            props,
            grounded,
            lamps,
            groves,
            woods: Arc::default(),
            attached,
            fixtures,
            shelved,
            added: 0,
        }
    }

    /// Whether it has no models, grass, lamps, anti-portals or cubes. Then it costs a frame nothing.
    pub fn is_empty(&self) -> bool {
        let hides = self.scene().anti_portals().next().is_some() || self.scene().cubes().is_some();
        self.props.models.is_empty() && self.lamps.is_empty() && self.grass.is_empty() && !hides
    }

    /// Adds a model for props to use, unless it has this very one already.
    pub fn add_model(&mut self, model: Arc<Model>) -> ModelId {
        let mut register = self.registry.lock();
        let id = register.census.add_model(model);
        self.props.stock(&register.census);
        id
    }

    /// The model that has an id.
    ///
    /// # Panics
    /// If the id is another population's.
    pub fn model(&self, id: ModelId) -> Arc<Model> {
        self.registry.lock().census.model(id).clone()
    }

    /// Every model, with its bounding sphere.
    pub fn models(&self) -> &[(Arc<Model>, Sphere)] {
        &self.props.models
    }

    /// Adds a prop that belongs to the world: it has a [key](Self::key_of), and nothing is scattered inside it.
    pub fn add_prop(&mut self, prop: Prop) -> Result<ObjectId, Error> {
        self.place(ObjectKey::Prop(self.added), prop).inspect(|_| self.added += 1)
    }

    /// Adds a prop that is only drawn, for what the game itself keeps track of, such as a cart or an arrow. It clears
    /// no ground, and has no key and no collider.
    pub fn add_loose_prop(&mut self, prop: Prop) -> Result<ObjectId, Error> {
        let id = self.props.add(prop, prop.footing.under(prop.position, &self.surface.pyramid))?;
        self.grounded.extend((prop.footing == Footing::Ground).then_some(id));
        Ok(id)
    }

    /// Gives a prop a new [`position`](Prop::position) and [`basis`](Prop::basis). The ground that it cleared when it
    /// was added stays clear, and no other is cleared.
    ///
    /// It lasts as long as this population does. To save it or send it, [alter](escarp_tiles::Alteration) the terrain.
    pub fn move_prop(&mut self, id: ObjectId, position: DVec3, basis: glam::Mat3) -> Result<(), Error> {
        let prop = Prop { position, basis, ..*self.prop(id).ok_or(escarp_scene::Error::Removed)?.0 };
        self.set_prop(id, prop)?;
        if let Some(key) = self.props.keys.any(id) {
            self.registry.lock().relocate(key, prop);
            self.fix(key, id);
        }
        Ok(())
    }

    /// Takes a prop out. A scattered one does not grow back.
    ///
    /// It lasts as long as this population does. To save it or send it, give its [key](Self::key_of) to
    /// `Edit::RemoveObject` instead.
    pub fn remove_prop(&mut self, id: ObjectId) -> Option<Prop> {
        if let Some(key) = self.props.keys.any(id) {
            self.registry.lock().remove(key);
            self.release(key);
        }
        self.take_out(id)
    }

    pub(crate) fn set_prop(&mut self, id: ObjectId, prop: Prop) -> Result<(), Error> {
        self.props.set(id, prop, prop.footing.under(prop.position, &self.surface.pyramid))?;
        self.carry(id);
        Ok(())
    }

    pub(crate) fn take_out(&mut self, id: ObjectId) -> Option<Prop> {
        self.grounded.remove(&id);
        let removed = self.props.remove(id);
        self.carry(id);
        removed
    }

    /// A prop, placed or scattered, and the height that its [footing](Prop::footing) is at.
    #[inline]
    pub fn prop(&self, id: ObjectId) -> Option<(&Prop, f64)> {
        self.props.placed.get(id).map(|(prop, datum)| (prop, *datum))
    }

    /// Every prop, as [`Self::prop`] gives them.
    pub fn props(&self) -> impl Iterator<Item = (ObjectId, &Prop, f64)> {
        self.props.placed.iter().map(|(id, (prop, datum))| (id, prop, *datum))
    }

    /// Adds a rule, whose props appear with the next [`update`](Self::update).
    pub fn scatter(&mut self, model: ModelId, rule: Scatter) -> Result<(), Error> {
        self.scatter_among(&[model], rule)
    }

    /// The same, with each prop one of `models` by chance. A model that is there twice is twice as likely.
    pub fn scatter_among(&mut self, models: &[ModelId], rule: Scatter) -> Result<(), Error> {
        self.scatter_thinned(models, rule, 1.0)
    }

    /// The same, but only a `share` of them grows. Unlike a lower density, that leaves each its place and its key.
    #[doc(hidden)]
    pub fn scatter_thinned(&mut self, models: &[ModelId], rule: Scatter, share: f32) -> Result<(), Error> {
        if models.is_empty() || models.iter().any(|model| model.index() >= self.props.models.len()) {
            return Err(Error::Model);
        }
        let tree_reach = SHADOW_MAP_REACH * f64::from(self.shadow_distance.max(Self::SHADOW_DISTANCE));
        let mut plots = Plots::new(models, rule, &self.registry.lock().census, &self.woods, tree_reach)?;
        plots.share = share;
        let plots = Arc::new(plots);
        if self.groves.iter().map(|grove| grove.plots.places).sum::<f64>() + plots.places > MOST_PLACES {
            return Err(Error::Crowded);
        }
        self.notes.extend(plots.forgone_reach.map(|forgone| {
            let (index, reach) = (self.groves.len(), plots.impostor_reach.unwrap_or(plots.reach));
            format!(
                "`scatter[{index}]` is so dense that it is drawn to {reach:.0} m, and not {forgone:.0} m: lower its \
                `density`, or give a `draw-distance`"
            )
        }));
        self.registry.lock().add_rule(plots.clone());
        if let Some(reach) = plots.impostor_reach {
            Arc::make_mut(&mut self.woods).add(&plots, reach, &self.registry.lock().census);
        }
        self.groves.push(Grove::new(plots));
        Ok(())
    }

    /// As [`Scene::add_anti_portal`].
    pub fn add_anti_portal(&mut self, anti_portal: AntiPortal) -> AntiPortalId {
        self.props.scene.add_anti_portal(anti_portal)
    }

    /// As [`Scene::remove_anti_portal`].
    pub fn remove_anti_portal(&mut self, id: AntiPortalId) -> Option<AntiPortal> {
        self.props.scene.remove_anti_portal(id)
    }

    /// As [`Scene::add_trigger`].
    pub fn add_trigger(&mut self, trigger: Trigger) -> Result<TriggerId, Error> {
        Ok(self.props.scene.add_trigger(trigger)?)
    }

    /// As [`Scene::remove_trigger`].
    pub fn remove_trigger(&mut self, id: TriggerId) -> Option<Trigger> {
        self.props.scene.remove_trigger(id)
    }

    /// As [`Scene::set_cubes`].
    pub fn set_cubes(&mut self, cubes: Option<Arc<Cubes>>) {
        self.props.scene.set_cubes(cubes);
    }

    /// Every prop's sphere and every lamp's light, for queries.
    pub fn scene(&self) -> &Scene {
        &self.props.scene
    }

    /// No other population has the same, and it changes with any prop. It is 0 from a change until the next
    /// [`update`](Self::update).
    pub fn revision(&self) -> u64 {
        self.props.revision
    }

    /// Follows the ground that `views` were selected from, and scatters around their eyes. Call it once a frame, with
    /// every view, between selecting and [culling](Self::cull).
    ///
    /// Scatter is worked out in the background and comes a little each frame. It waits for all only if a view is
    /// settled, or for a new rule on a terrain in memory.
    pub fn update(&mut self, views: &[&PatchList]) {
        profiling::scope!("Population::update");
        let layout = *self.surface.pyramid.layout();
        let is_ours = |selection: &&Selection| *selection.pyramid.layout() == layout && selection.origin.is_finite();
        let selections: Vec<_> = views.iter().filter_map(|list| list.selection().filter(is_ours)).collect();
        if let Some(Selection { pyramid, scheduler, .. }) = selections.last() {
            self.follow_ground(pyramid);
            let eyes: Vec<_> = selections.iter().map(|selection| selection.origin).collect();
            let is_settled = selections.iter().any(|selection| selection.settled);
            let (season, budget) = (Season { census: &self.census, eyes: &eyes, scheduler }, scheduler.budget());
            for grove in &mut self.groves {
                match is_settled || pyramid.is_whole() && grove.is_new() {
                    true => grove.grow_fully(&mut self.props, &season),
                    false => grove.grow(&mut self.props, &season, budget),
                }
            }
        }
        if self.props.revision == 0 {
            let gone: Vec<_> = self.attached.keys().copied().filter(|&id| self.prop(id).is_none()).collect();
            gone.into_iter().for_each(|id| self.carry(id));
            self.props.revision = NEXT_REVISION.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// How many plots of scatter are still to come.
    #[doc(hidden)]
    pub fn pending(&self) -> usize {
        self.groves.iter().map(Grove::pending).sum()
    }

    /// Which objects there are, as of the last [`update`](Self::update).
    #[doc(hidden)]
    pub fn census(&self) -> &Census {
        &self.census
    }

    /// Gives the same for any snapshot of the terrain, with no update.
    #[doc(hidden)]
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Takes up a snapshot's ground and alterations.
    #[doc(hidden)]
    pub fn follow_ground(&mut self, pyramid: &Arc<Pyramid>) {
        let Some((census, altered)) = self.registry.news_after(&self.census, pyramid) else { return };
        let before = std::mem::replace(&mut self.census, census);
        self.surface = self.census.surface.clone();
        self.props.stock(&self.census);
        self.groves.iter_mut().for_each(|grove| grove.notice(&self.census, &before));
        altered.into_iter().for_each(|key| self.conform(key));
        if !Arc::ptr_eq(before.pyramid(), pyramid) {
            self.reseat_all();
        }
    }

    /// Whatever would go out of bounds stays where it is.
    fn reseat_all(&mut self) {
        for id in self.grounded.clone() {
            let (prop, before) = self.props.placed[id];
            let datum = prop.footing.under(prop.position, &self.surface.pyramid);
            if datum != before {
                _ = self.props.reseat(id, datum);
                self.carry(id);
            }
        }
        for (id, lamp) in &self.lamps {
            _ = self.light_of(lamp).map(|light| self.props.scene.set_light(id, light));
        }
    }
}
