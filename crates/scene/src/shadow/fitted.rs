//! Shadow maps that hold only what can shadow something seen. Their casters follow the eye, and are found each frame.

use std::hash::BuildHasher;

use escarp_quadtree::{Advice, Patch, PatchGrain, Selection, View, select};
use escarp_tiles::{Area, NODE_CELLS, Pyramid};
use foldhash::quality::FixedState;
use glam::IVec2;

use super::lens::{FaceRegion, Lens};
use super::{Casting, ShadowFace};
use crate::Box3;
use crate::light::Reach;
use crate::lookout::{Grain, Workspace};
use crate::switches::LIGHT_BOUNDS;

/// What is remembered of one face.
#[derive(Clone, Default)]
pub(super) struct Fitted {
    /// The part of the map that has all its casters.
    covered: Option<FaceRegion>,
    /// Of the terrain that it was drawn from.
    revision: u64,
}

impl Fitted {
    /// `lit` has the light's tight boxes, unless it falls on everything.
    ///
    /// While nothing changes, what is covered only grows, so that a camera which looks around soon causes no
    /// redrawing. A map that must be redrawn anyway gets only what is needed.
    pub fn update(
        &mut self,
        face: &mut ShadowFace,
        casting: &mut Casting,
        lit: Option<impl Iterator<Item = Box3>>,
        workspace: &mut Workspace,
    ) {
        let lens = casting.lens(face.face);
        let needed = match lit {
            Some(boxes) => boxes.filter_map(|lit| lens.region(lit)).reduce(FaceRegion::union),
            None => Some(FaceRegion::WHOLE),
        };
        let Some(needed) = needed else { return };
        let kept = self.covered.filter(|_| face.view == lens.view);
        let mut covered = kept.map_or(needed, |kept| kept.union(needed));
        (face.view, face.is_needed) = (lens.view, true);
        gather(face, casting, workspace);

        let pyramid = &*casting.player.pyramid;
        let mut contents = narrow(face, casting, &lens, covered);
        let is_edited = |area: Area| face.patches.patches().any(|patch| samples(&patch).overlap(area).is_some());
        if kept.is_none() || contents != face.contents || pyramid.edited_since(self.revision).any(is_edited) {
            if kept == Some(covered) {
                (covered, contents) = (needed, narrow(face, casting, &lens, needed));
            }
            face.renew_stamp();
        }
        face.contents = contents;
        *self = Self { covered: Some(covered), revision: pyramid.revision() };
    }
}

/// Takes everything in the face's frustum.
fn gather(face: &mut ShadowFace, Casting { scene, player, work, .. }: &mut Casting, workspace: &mut Workspace) {
    let view = View { eye: face.view.eye - player.offset, ..face.view };
    face.patches.advise(Advice { grain: PatchGrain::Patches, ..Advice::default() });
    select(Selection { view, ..player.clone() }, &mut face.patches);
    match workspace.look(scene, &mut face.patches, Grain::Objects) {
        Some(lookout) => lookout.cull_objects(&mut face.objects),
        None => face.objects.clear(),
    }
    work.selections += 1;
    work.gatherings += 1;
}

/// Keeps the casters that can shadow what is in `region`, and hashes them in a way that ignores their order.
fn narrow(
    face: &mut ShadowFace,
    &Casting { scene, player, light, .. }: &Casting,
    lens: &Lens,
    region: FaceRegion,
) -> u64 {
    if player.settings.optimisations.has(LIGHT_BOUNDS) {
        let reach = Reach::of(light);
        // Look-ups stray, so what is just outside a cone can still shadow what is just inside.
        let can_shadow = |bounds| reach.is_in_range(bounds) && lens.region(bounds).is_some_and(|it| it.shades(region));
        if let Some((_, runs)) = face.patches.runs_mut() {
            runs.retain(|run| can_shadow(Box3::from_relative(run.aabb, player.origin + player.offset)));
        }
        face.objects.retain(&scene.tree, |object| can_shadow(object.sphere.bounds()));
    }
    let hasher = FixedState::default();
    let ground = face.patches.patches().map(|patch| hasher.hash_one(identity(&patch, &player.pyramid)));
    let offset = hasher.hash_one(player.offset.to_array().map(f64::to_bits));
    ground.chain([face.objects.fingerprint(scene)]).fold(offset, u64::wrapping_add)
}

/// All that decides how a patch is drawn, apart from edits. One height tells it from that of another terrain.
fn identity(patch: &Patch, pyramid: &Pyramid) -> impl std::hash::Hash {
    let holes_level = patch.cut.then(|| pyramid.finest_loaded(0, samples(patch)));
    let height = pyramid.sample(patch.level, patch.corner.as_ivec2());
    (patch.level, patch.corner, patch.step, patch.morph.to_bits(), holes_level, height.to_bits())
}

/// The full-resolution samples under a patch.
fn samples(patch: &Patch) -> Area {
    let [a, b, c] = [IVec2::ZERO, IVec2::X, IVec2::Y].map(|leg| patch.sample(leg * NODE_CELLS as i32) << patch.level);
    Area { first: a.min(b).min(c).as_uvec2(), last: a.max(b).max(c).as_uvec2() }
}
