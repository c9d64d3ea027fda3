//! Keeps a census up to date with a terrain's alterations and with what a game places.

use std::collections::BTreeMap;
use std::sync::Arc;

use escarp_material::Surface;
use escarp_models::{BuiltIn, Model};
use escarp_tiles::{Alteration, Alterations, ObjectKey, Placement, Pyramid};
use parking_lot::{Mutex, MutexGuard};

use crate::census::{Entry, Kind};
use crate::plots::Plots;
use crate::{Census, Footing, ModelId, Prop};

/// A population's latest census, which queries and physics share with it.
#[derive(Debug)]
pub struct Registry(Arc<Mutex<Register>>);

#[derive(Clone, Debug)]
pub(crate) struct Register {
    pub census: Census,
    /// The objects that alterations have changed since the population last looked, each with whether it had an entry.
    /// One that had none and has none again is forgotten, since on a server the population may never look.
    altered: BTreeMap<ObjectKey, bool>,
    /// The terrain and the revision that the alterations are from.
    lineage: Arc<()>,
    revision: u64,
}

/// A copy of a population goes its own way.
impl Clone for Registry {
    fn clone(&self) -> Self {
        Self(Arc::new(self.lock().clone().into()))
    }
}

impl Registry {
    pub(crate) fn new(surface: Arc<Surface>) -> Self {
        let (pyramid, altered) = (surface.pyramid.clone(), BTreeMap::new());
        let mut register = Register { census: Census::new(surface), altered, lineage: Arc::default(), revision: 0 };
        register.catch_up(&pyramid);
        Self(Arc::new(register.into()))
    }

    /// Another handle to this very one.
    pub fn share(&self) -> Self {
        Self(self.0.clone())
    }

    /// The census as of a snapshot of the terrain.
    pub fn census_at(&self, pyramid: &Arc<Pyramid>) -> Census {
        let mut register = self.lock();
        let mut census = register.latest(pyramid, None);
        if register.revision > pyramid.revision() {
            // The models come from the register, so that every census gives each the same id.
            let changes = pyramid.alterations().changes_from(&census.alterations);
            changes.iter().for_each(|change| register.census.adopt_model(change));
            (census.kinds, census.names) = (register.census.kinds.clone(), register.census.names.clone());
            census.follow(pyramid.alterations());
        }
        census
    }

    /// The latest census, on the ground of `pyramid`, unless that is `known`.
    pub fn census_after(&self, known: &Census, pyramid: &Arc<Pyramid>) -> Option<Census> {
        self.lock().after(known, pyramid)
    }

    /// The same, with the objects that alterations have changed since this was last called.
    pub(crate) fn news_after(&self, known: &Census, pyramid: &Arc<Pyramid>) -> Option<(Census, Vec<ObjectKey>)> {
        let mut register = self.lock();
        Some((register.after(known, pyramid)?, std::mem::take(&mut register.altered).into_keys().collect()))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Register> {
        self.0.lock()
    }
}

impl Register {
    fn after(&mut self, known: &Census, pyramid: &Arc<Pyramid>) -> Option<Census> {
        let is_same_ground = Arc::ptr_eq(known.pyramid(), pyramid);
        let is_known = is_same_ground && self.census.version() == known.version();
        (!is_known).then(|| self.latest(pyramid, is_same_ground.then_some(&known.surface)))
    }

    fn latest(&mut self, pyramid: &Arc<Pyramid>, surface: Option<&Arc<Surface>>) -> Census {
        self.catch_up(pyramid);
        let mut census = self.census.clone();
        match surface {
            Some(surface) => census.surface = surface.clone(),
            None => Arc::make_mut(&mut census.surface).pyramid = pyramid.clone(),
        }
        census
    }

    fn catch_up(&mut self, pyramid: &Pyramid) {
        if !Arc::ptr_eq(&self.lineage, pyramid.lineage()) || pyramid.revision() > self.revision {
            (self.lineage, self.revision) = (pyramid.lineage().clone(), pyramid.revision());
            let before = self.census.clone();
            for key in self.census.follow(pyramid.alterations()) {
                let had_entry = *self.altered.entry(key).or_insert(before.entry(key).is_some());
                if !had_entry && self.census.entry(key).is_none() {
                    self.altered.remove(&key);
                }
            }
        }
    }

    pub fn name_model(&mut self, name: &str, model: ModelId) {
        Arc::make_mut(&mut self.census.names).insert(name.into(), model);
        self.reconsider(|alteration| matches!(alteration, Alteration::Add { model, .. } if model == name));
    }

    pub fn add_rule(&mut self, plots: Arc<Plots>) {
        let index = self.census.rules.len() as u32;
        self.census.rules.push(plots);
        self.reconsider(
            |alteration| matches!(alteration.key(), Some(ObjectKey::Scattered { rule, .. }) if rule == index),
        );
    }

    /// Takes up the alterations that were made before what they need was known.
    fn reconsider(&mut self, is_concerned: impl Fn(&Alteration) -> bool) {
        for key in self.census.alterations.clone().list().filter(is_concerned).filter_map(|it| it.key()) {
            self.census.settle(key);
            self.altered.insert(key, true);
        }
        self.census.touch();
    }

    pub fn place(&mut self, key: ObjectKey, prop: Prop) {
        self.census.settle_from(key, Some(prop));
        self.altered.extend(self.census.alterations.of(key).map(|_| (key, true)));
    }

    /// Moves an object. The ground that it has cleared stays as it is, or a cart would mow down a forest.
    pub fn relocate(&mut self, key: ObjectKey, prop: Prop) {
        let entry = self.census.entry(key).copied().unwrap_or_default();
        self.census.set_entry(key, Some(Entry { now: Some(prop), ..entry }));
        self.altered.entry(key).and_modify(|had_entry| *had_entry = true);
    }

    pub fn remove(&mut self, key: ObjectKey) {
        let original = self.census.entry(key).and_then(|entry| entry.original);
        // A game may add and remove props without end.
        let is_remembered = !matches!(key, ObjectKey::Prop(_));
        self.census.set_entry(key, is_remembered.then_some(Entry { original, ..Entry::default() }));
    }
}

impl Census {
    pub(crate) fn add_model(&mut self, model: Arc<Model>) -> ModelId {
        let index = self.kinds.iter().position(|kind| Arc::ptr_eq(&kind.model, &model)).unwrap_or_else(|| {
            Arc::make_mut(&mut self.kinds).push(Kind::new(model));
            self.touch();
            self.kinds.len() - 1
        });
        ModelId(index as u32)
    }

    /// Adds the built-in model that an alteration names, unless the name means something else.
    fn adopt_model(&mut self, alteration: &Alteration) {
        if let Alteration::Add { model: name, .. } = alteration
            && !self.names.contains_key(name)
            && let Some(built_in) = BuiltIn::shape_named(name)
        {
            let model = self.add_model(built_in);
            Arc::make_mut(&mut self.names).insert(name.clone(), model);
        }
    }

    /// Returns the objects that this changes.
    fn follow(&mut self, alterations: &Alterations) -> Vec<ObjectKey> {
        let changes = alterations.changes_from(&self.alterations);
        self.alterations = alterations.clone();
        for change in &changes {
            self.adopt_model(change);
            match change {
                Alteration::Clear(clearing) | Alteration::Regrow(clearing) => self.soil(clearing.bounds(), None),
                _ => change.key().into_iter().for_each(|key| self.settle(key)),
            }
        }
        changes.iter().filter_map(Alteration::key).collect()
    }

    fn settle(&mut self, key: ObjectKey) {
        self.settle_from(key, self.entry(key).and_then(|entry| entry.original));
    }

    /// Gives an object the entry that follows from how it was placed and how it has been altered.
    fn settle_from(&mut self, key: ObjectKey, original: Option<Prop>) {
        let alteration = self.alterations.of(key);
        let now = match alteration {
            None => original,
            Some(Alteration::Move(_, to)) => original.or_else(|| Some(self.home_of(key)?.1)).map(|it| placed(it, to)),
            Some(Alteration::Add { model, placement, .. }) => {
                self.names.get(model).map(|&model| placed(Prop::standing(model, glam::DVec2::ZERO), placement))
            }
            Some(_) => None,
        };
        let clears = match key {
            ObjectKey::Scattered { .. } => false,
            // Where a world has put one, its rules have clearings.
            ObjectKey::Placed { .. } => alteration.is_some(),
            _ => true,
        };
        let footprint = now.filter(|_| clears).map(|prop| self.footprint_of(&prop));
        self.set_entry(key, (original.is_some() || alteration.is_some()).then_some(Entry { original, now, footprint }));
    }
}

fn placed(prop: Prop, &Placement { position, is_absolute, basis }: &Placement) -> Prop {
    Prop { position, footing: if is_absolute { Footing::Free } else { Footing::Ground }, basis, ..prop }
}
