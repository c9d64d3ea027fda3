//! Which lights fall on what is seen.
//!
//! Tight boxes are cut from the boxes of the very patches and objects that a view draws. So they allow for the
//! mesh's error, and no edit, tile or move can leave one out of date.

use std::ops::Range;

use glam::DVec3;
use slotmap::Key;

use crate::light::Reach;
use crate::lookout::Lookout;
use crate::{Box3, Light, LightId, ObjectId, ObjectList, Scene};

/// Neighbours in a list of patches or clusters are neighbours on the ground, so this many are first tested together.
const GROUP: usize = 32;

/// A light that a view must draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeenLight {
    /// Its handle.
    pub id: LightId,
    /// Holds all that it lights and that can be seen.
    pub tight_box: Box3,
}

/// One light on one patch or object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lit {
    /// The light's index in [`Visible::lights`](crate::Visible::lights).
    pub light: usize,
    /// Holds the part that it lights.
    pub tight_box: Box3,
}

/// A patch by its index, or an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Receiver {
    Patch(usize),
    Object(u64),
}

impl From<ObjectId> for Receiver {
    fn from(id: ObjectId) -> Self {
        Self::Object(id.data().as_ffi())
    }
}

#[derive(Default)]
pub(crate) struct LightLists {
    pub lights: Vec<SeenLight>,
    /// Whether every light is taken to fall on everything.
    is_unbounded: bool,
    /// Grouped by light, with each light's share in `shares`.
    by_light: Vec<(Receiver, Lit)>,
    shares: Vec<Range<usize>>,
    /// The same in order of receiver: each one, with its index in `by_light`, and beside it what falls on it.
    receivers: Vec<(Receiver, usize)>,
    by_receiver: Vec<Lit>,
    patch_groups: Vec<Box3>,
    cluster_groups: Vec<Box3>,
}

impl LightLists {
    pub fn clear(&mut self) {
        self.lights.clear();
        self.by_light.clear();
        self.shares.clear();
        self.receivers.clear();
        self.by_receiver.clear();
        self.patch_groups.clear();
        self.cluster_groups.clear();
    }

    /// Takes each light that the designer allows, and whose range box `is_seen`, to fall on everything.
    pub fn light_everything(&mut self, lookout: &Lookout, is_seen: impl Fn(Box3) -> bool) {
        self.is_unbounded = true;
        for (id, light) in allowed(lookout.scene, lookout.eye) {
            let tight_box = light.range_box();
            if is_seen(tight_box) {
                self.by_receiver.push(Lit { light: self.lights.len(), tight_box });
                self.lights.push(SeenLight { id, tight_box });
            }
        }
    }

    /// Finds the patches and objects that each light falls on.
    pub fn light_receivers(&mut self, lookout: &Lookout, objects: &ObjectList) {
        self.is_unbounded = false;
        for (id, light) in allowed(lookout.scene, lookout.eye) {
            let (reach, first) = (Reach::of(light), self.by_light.len());
            if lookout.sees(reach.bounds) {
                self.find_receivers(&reach, lookout, objects);
            }
            if let Some(tight_box) = self.by_light[first..].iter().map(|(_, lit)| lit.tight_box).reduce(Box3::union) {
                self.lights.push(SeenLight { id, tight_box });
                self.shares.push(first..self.by_light.len());
            }
        }
        self.receivers.extend(self.by_light.iter().enumerate().map(|(index, (receiver, _))| (*receiver, index)));
        self.receivers.sort_unstable();
        self.by_receiver.extend(self.receivers.iter().map(|&(_, index)| self.by_light[index].1));
    }

    fn find_receivers(&mut self, reach: &Reach, lookout: &Lookout, objects: &ObjectList) {
        let (tree, clusters) = (&lookout.scene.tree, &objects.clusters);
        if self.patch_groups.is_empty() && self.cluster_groups.is_empty() {
            self.patch_groups.extend(group_boxes(lookout.patches, |patch| lookout.patch_box(patch)));
            self.cluster_groups.extend(group_boxes(clusters, |cluster| cluster.bounds));
        }
        let patches = within(reach, lookout.patches, &self.patch_groups)
            .filter_map(|(index, patch)| Some((Receiver::Patch(index), reach.clip(lookout.patch_box(patch))?)));
        let objects = within(reach, clusters, &self.cluster_groups)
            .filter(|(_, cluster)| reach.bounds.overlap(cluster.bounds).is_some())
            .flat_map(|(_, cluster)| objects.slices_of(cluster, tree).flatten())
            .filter_map(|placed| Some((placed.id.into(), reach.clip_sphere(placed.object.sphere)?)));
        let (light, seen) = (self.lights.len(), patches.chain(objects).filter(|(_, lit)| lookout.sees(*lit)));
        self.by_light.extend(seen.map(|(receiver, tight_box)| (receiver, Lit { light, tight_box })));
    }

    pub fn on(&self, receiver: Receiver) -> &[Lit] {
        if self.is_unbounded {
            return &self.by_receiver;
        }
        let first = self.receivers.partition_point(|(other, _)| *other < receiver);
        let count = self.receivers[first..].iter().take_while(|(other, _)| *other == receiver).count();
        &self.by_receiver[first..first + count]
    }

    /// The tight boxes of the light at `index`. `None` if lights are unbounded.
    pub fn lit_by(&self, index: usize) -> Option<impl Iterator<Item = Box3>> {
        Some(self.by_light[self.shares.get(index)?.clone()].iter().map(|(_, lit)| lit.tight_box))
    }
}

/// The lights that the designer lets a camera see.
fn allowed(scene: &Scene, camera: DVec3) -> impl Iterator<Item = (LightId, &Light)> {
    scene.lights.iter().filter(move |(_, light)| {
        let mut entered = scene.triggers.values().filter(|trigger| trigger.volume.contains(camera));
        light.camera_box.is_none_or(|bounds| bounds.contains(camera))
            && (light.name.is_empty() || !entered.any(|trigger| trigger.hides.contains(&light.name)))
    })
}

fn group_boxes<T>(items: &[T], bounds: impl Fn(&T) -> Box3) -> impl Iterator<Item = Box3> {
    items.chunks(GROUP).map(move |group| group.iter().map(&bounds).fold(Box3::EMPTY, Box3::union))
}

/// The items, with their indices, of the groups that meet a light's range box.
fn within<'a, T>(reach: &Reach, items: &'a [T], groups: &[Box3]) -> impl Iterator<Item = (usize, &'a T)> {
    let near = groups.iter().enumerate().filter(|(_, group)| reach.bounds.overlap(**group).is_some());
    near.flat_map(move |(group, _)| (group * GROUP..).zip(&items[group * GROUP..]).take(GROUP))
}
