//! The walk's frustum and horizon, for things other than terrain.
//!
//! The walk's own horizon is right only for what lies behind all the ground added so far. Things that overhang
//! their nodes, such as trees and the reach of lights, have no place in that order. So this keeps the horizon as it
//! stands at each of a series of distances, and tests a box against the last that is wholly in front of it.

use glam::Vec4;

use crate::frustum::Frustum;
use crate::horizon::Horizon;
use crate::list::Culled;
use crate::panorama::Panorama;
use crate::switches::{FRUSTUM, TRI_STATE};
use crate::{Aabb, Optimisations, PatchGrain, PatchList, Visibility};

/// The rings span this many doublings of distance. Ground nearer than the first all goes into it.
const OCTAVES: u32 = 12;

/// Tests boxes, in any order, against what a patch list's view can see. Like the patches' own, they are measured
/// from [`Selection::origin`](crate::Selection::origin).
#[derive(Default)]
pub struct Sight {
    frustum: Frustum,
    panorama: Panorama,
    on: Optimisations,
    /// The horizon of the ground in each ring around the eye, and in all those within it.
    horizons: Vec<Horizon>,
    first_ring: u32,
    /// There are two to this power in an octave.
    ring_bits: u32,
}

impl Sight {
    /// Takes the view of `list`, and the horizon that its patches make. Returns where a walk starts: the
    /// visibility of all space, which is `Outside` if the list has no view that can be drawn from.
    pub fn look(&mut self, list: &PatchList) -> Visibility {
        self.horizons.clear();
        let Some(selection) = list.selection().filter(|it| it.view.checked().and(it.detail.checked()).is_ok()) else {
            return Visibility::Outside;
        };
        (self.frustum, self.on) = (Frustum::new(&selection.view, selection.origin), selection.settings.optimisations);
        if list.is_occluding() {
            self.panorama = Panorama::of(selection);
            self.ring_bits = if list.advice().grain == PatchGrain::Patches { 2 } else { 0 };
            self.trace_horizons(&list.culled, selection.pyramid.extent().length() as f32);
        }
        if self.on.has(FRUSTUM) { Visibility::Partial(self.frustum.planes()) } else { Visibility::Inside }
    }

    fn trace_horizons(&mut self, list: &Culled, across_map: f32) {
        self.first_ring = (self.ring(across_map.min(list.solid_reach)) + 1).saturating_sub(OCTAVES << self.ring_bits);
        for aabb in &list.occluders {
            let far = aabb.footprint().farthest();
            let Some(sector) = self.panorama.sector(aabb).filter(|_| far < list.solid_reach) else { continue };
            let index = self.ring(far).saturating_sub(self.first_ring) as usize;
            if index >= self.horizons.len() {
                self.horizons.resize(index + 1, Horizon::new(&self.panorama));
            }
            self.horizons[index].raise(&sector);
        }
        for index in 1..self.horizons.len() {
            let (within, beyond) = self.horizons.split_at_mut(index);
            beyond[0].include(&within[index - 1]);
        }
    }

    /// How a box lies in the frustum, given how one that holds it does.
    #[inline]
    pub fn classify(&self, aabb: &Aabb, parent: Visibility) -> Visibility {
        match parent {
            _ if self.on.has(FRUSTUM) && !self.on.has(TRI_STATE) => self.frustum.classify(aabb, self.frustum.planes()),
            Visibility::Partial(in_doubt) => self.frustum.classify(aabb, in_doubt),
            _ => parent,
        }
    }

    /// The frustum planes that a box with this `visibility` crosses. Each has a unit normal that faces inward.
    pub fn planes(&self, visibility: Visibility) -> impl Iterator<Item = Vec4> {
        self.frustum.unit_planes(if let Visibility::Partial(crossed) = visibility { crossed } else { 0 })
    }

    /// Whether drawn ground hides all of a box that is in the frustum.
    #[inline]
    pub fn is_below_horizon(&self, aabb: &Aabb) -> bool {
        let near = aabb.footprint().nearest();
        let in_front = (self.ring(near).saturating_sub(self.first_ring) as usize).min(self.horizons.len());
        let horizon = self.horizons[..in_front].last();
        horizon.is_some_and(|horizon| self.panorama.sector(aabb).is_some_and(|it| horizon.hides_all(&it)))
    }

    /// A float's leading bits rise with its logarithm.
    #[inline]
    fn ring(&self, distance: f32) -> u32 {
        distance.to_bits() >> (f32::MANTISSA_DIGITS - 1 - self.ring_bits)
    }
}
