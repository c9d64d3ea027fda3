//! The lasting keys of a population's props, and the news of them.

use escarp_scene::ObjectId;
use escarp_tiles::ObjectKey;
use slotmap::SecondaryMap;

use crate::{Error, Footing, ModelId, Population, Prop};

/// A change to one of a population's props that has a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObjectEvent {
    /// It has come into range, or has been added or restored.
    Appeared(ObjectKey, ObjectId),
    /// It has been moved, or the ground under it has.
    Moved(ObjectKey, ObjectId),
    /// It has gone out of range, or has been removed.
    Gone(ObjectKey, ObjectId),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Keys {
    tags: SecondaryMap<ObjectId, Tag>,
    /// `None` until someone listens.
    events: Option<Vec<ObjectEvent>>,
}

#[derive(Clone, Copy, Debug)]
struct Tag {
    key: ObjectKey,
    /// A stand-in's key is kept from the game, since there may be no such object.
    is_sure: bool,
}

impl Keys {
    pub fn sure(&self, id: ObjectId) -> Option<ObjectKey> {
        self.tags.get(id).filter(|tag| tag.is_sure).map(|tag| tag.key)
    }

    /// Even a stand-in's.
    pub fn any(&self, id: ObjectId) -> Option<ObjectKey> {
        self.tags.get(id).map(|tag| tag.key)
    }

    pub fn tag(&mut self, id: ObjectId, key: ObjectKey, is_sure: bool) {
        if self.sure(id).is_none() {
            self.tags.insert(id, Tag { key, is_sure });
            self.tell(id, ObjectEvent::Appeared);
        }
    }

    pub fn untag(&mut self, id: ObjectId) {
        self.tell(id, ObjectEvent::Gone);
        self.tags.remove(id);
    }

    pub fn tell(&mut self, id: ObjectId, event: fn(ObjectKey, ObjectId) -> ObjectEvent) {
        if let (Some(key), Some(events)) = (self.sure(id), &mut self.events) {
            events.push(event(key, id));
        }
    }
}

impl Population {
    /// A prop's lasting key. A [loose](Self::add_loose_prop) one has none, and nor has a distant one that stands in
    /// for scatter whose ground has not loaded in full.
    pub fn key_of(&self, id: ObjectId) -> Option<ObjectKey> {
        self.props.keys.sure(id)
    }

    /// The prop that has a key, if it is here now. Scattered ones are here only within range of an eye.
    pub fn id_of(&self, key: ObjectKey) -> Option<ObjectId> {
        let scattered = || {
            let (rule, home) = self.census.home_of(key)?;
            self.groves[rule].find(key, &home).filter(|&id| self.key_of(id).is_some())
        };
        self.fixtures.get(&key).copied().or_else(scattered)
    }

    /// What has appeared, moved and gone since the last call, in order. The first call has every prop with a key
    /// appear. From then on events are kept until they are taken.
    pub fn take_events(&mut self) -> Vec<ObjectEvent> {
        let keys = &mut self.props.keys;
        keys.events.replace(Vec::new()).unwrap_or_else(|| {
            keys.tags.keys().filter_map(|id| Some(ObjectEvent::Appeared(keys.sure(id)?, id))).collect()
        })
    }

    /// Gives a model a name that [alterations](escarp_tiles::Alteration::Add) can add it by. The built-in models have
    /// theirs already. An object whose model has no name yet is left out until it has.
    pub fn name_model(&mut self, name: &str, model: ModelId) -> Result<(), Error> {
        self.props.models.get(model.index()).ok_or(Error::Model)?;
        self.registry.lock().name_model(name, model);
        Ok(())
    }

    /// The model that has a name. A built-in one is here once a world or an alteration has used it.
    pub fn model_named(&self, name: &str) -> Option<ModelId> {
        self.registry.lock().census.names.get(name).copied()
    }

    /// Adds a prop under a key that no other has.
    #[doc(hidden)]
    pub fn place(&mut self, key: ObjectKey, prop: Prop) -> Result<ObjectId, Error> {
        let id = self.add_loose_prop(prop)?;
        self.registry.lock().place(key, prop);
        self.fix(key, id);
        Ok(id)
    }

    /// Takes a prop from its grove, if it is in one, and keeps it wherever the eyes go.
    pub(crate) fn fix(&mut self, key: ObjectKey, id: ObjectId) {
        if self.fixtures.insert(key, id).is_none() {
            self.uproot(key);
            self.props.keys.tag(id, key, true);
        }
        match self.prop(id).is_some_and(|(prop, _)| prop.footing == Footing::Ground) {
            true => self.grounded.insert(id),
            false => self.grounded.remove(&id),
        };
    }

    /// Has whatever keeps a prop let go of it.
    pub(crate) fn release(&mut self, key: ObjectKey) -> Option<ObjectId> {
        self.fixtures.remove(&key).or_else(|| self.uproot(key))
    }

    fn uproot(&mut self, key: ObjectKey) -> Option<ObjectId> {
        let (rule, home) = self.census.home_of(key)?;
        self.groves[rule].take(key, &home)
    }

    /// Makes an object's prop what the census says that it is.
    pub(crate) fn conform(&mut self, key: ObjectKey) {
        let entry = self.census.entry(key).copied();
        let id = if entry.is_some() { self.release(key) } else { self.fixtures.remove(&key) };
        let now = entry.and_then(|entry| entry.now);
        if let (Some(id), Some(prop)) = (id, now)
            && self.prop(id).is_some_and(|(old, _)| old.model == prop.model)
            && self.set_prop(id, prop).is_ok()
        {
            return self.fix(key, id);
        }
        if let Some(id) = id {
            self.shelved.extend(self.attached.get(&id).map(|attachments| (key, attachments.clone())));
            self.take_out(id);
        }
        if let Some(id) = now.and_then(|prop| self.add_loose_prop(prop).ok()) {
            self.fix(key, id);
            self.shelved.remove(&key).into_iter().flatten().for_each(|attachment| self.reattach(id, attachment));
        }
    }
}
