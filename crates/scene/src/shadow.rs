//! What goes into each shadow map, and when that has changed.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};

use escarp_quadtree::{Optimisation, Patch, PatchList, Selection, View, select};
use escarp_tiles::{Area, NODE_CELLS, Pyramid};
use foldhash::quality::FixedState;
use glam::{DVec3, IVec2};

use crate::lens::{CUBE_FACES, Lens, Window};
use crate::light::Reach;
use crate::lighting::Lighting;
use crate::lookout::Post;
use crate::{Box3, LightId, ObjectList, Scene, slopes};

/// With steady shadows, an object that is drawn to fewer metres than this is clutter, which casts none.
const CLUTTER_DISTANCE: f32 = 80.0;

static NEXT_STAMP: AtomicU64 = AtomicU64::new(1);

/// One shadow map that a view needs: a spot light's, or one face of a point light's cube.
#[derive(Debug)]
pub struct ShadowFace {
    /// The light's index in [`Visible::lights`](crate::Visible::lights).
    pub light: usize,
    /// From 0 to 5, it looks along +X, −X, +Y, −Y, +Z or −Z. A spot light's is 0.
    pub face: usize,
    /// What to draw it from, in the game's space. Depth is reversed, and is 0 at the light's range.
    pub view: View,
    /// The ground to draw, with the player's detail.
    pub patches: PatchList,
    /// With [steady shadows](Scene::set_steady_shadows), draw these in place of the patches: those of their triangles
    /// that can cast a shadow, measured from the light.
    pub slopes: Vec<[DVec3; 3]>,
    /// The objects to draw.
    pub objects: ObjectList,
    /// A map that was drawn with this stamp is still right. No other face ever has the same one, and it is never 0.
    pub stamp: u64,
    is_needed: bool,
    is_underside_open: bool,
    /// The part of the map that has all its casters.
    covered: Option<Window>,
    /// A hash of all that is drawn, and the revision of the terrain that it was drawn from.
    contents: u64,
    revision: u64,
}

/// The faces that a view has needed. They outlast being seen, so that a light need not be redrawn on turning back.
#[derive(Default)]
pub(crate) struct Shadows {
    faces: BTreeMap<(LightId, usize), ShadowFace>,
    habits: BTreeMap<LightId, Habit>,
    frame: u64,
    post: Post,
}

/// How a light with steady shadows has lately been drawn.
#[derive(Clone, Copy, Default)]
struct Habit {
    changed_in: Option<u64>,
    /// Whether it has changed in two frames running, so that it gets only what each frame needs.
    is_restless: bool,
}

impl Shadows {
    pub fn needed(&self) -> impl Iterator<Item = &ShadowFace> {
        self.faces.values().filter(|face| face.is_needed)
    }

    /// Marks every face as not needed, and forgets those of lights that no longer cast shadows.
    pub fn clear(&mut self, scene: &Scene) {
        self.faces.retain(|&(id, _), face| {
            // A selection would keep old tiles alive.
            (face.is_needed, face.patches.selection) = (false, None);
            scene.light(id).is_some_and(|light| light.shadow.is_some())
        });
        self.habits.retain(|&id, _| scene.light(id).is_some());
        self.frame += 1;
    }

    pub fn update(&mut self, scene: &Scene, player: &Selection, lighting: &Lighting) {
        for (index, id) in lighting.lights.iter().map(|seen| seen.id).enumerate() {
            let of = (scene, player, lighting);
            if !scene.has_steady_shadows {
                self.refresh(of, index, false);
                continue;
            }
            // A calm light gets whole faces. One that changes in two frames running is restless, and gets only what the
            // frame needs; when it calms down, its faces are made whole again.
            let habit = self.habits.get(&id).copied().unwrap_or_default();
            if self.refresh(of, index, !habit.is_restless) {
                let is_restless = habit.changed_in == Some(self.frame - 1);
                if habit.is_restless && !is_restless {
                    self.refresh(of, index, true);
                }
                self.habits.insert(id, Habit { changed_in: Some(self.frame), is_restless });
                // A light's faces are redrawn together, which loses the others.
                self.faces.retain(|&(light, _), face| light != id || face.is_needed);
            }
        }
    }

    /// Updates the faces that the light at `index` needs, or the whole of them all. Says whether any has changed.
    fn refresh(
        &mut self,
        (scene, player, lighting): (&Scene, &Selection, &Lighting),
        index: usize,
        is_whole: bool,
    ) -> bool {
        let id = lighting.lights[index].id;
        let (light, mut has_changed) = (&scene.lights[id], false);
        let Some(shadow) = light.shadow else { return false };
        for number in 0..if light.cone.is_some() { 1 } else { CUBE_FACES.len() } {
            let lens = Lens::new(light, shadow, number);
            let needed = match lighting.lit_by(index).filter(|_| !is_whole) {
                Some(boxes) => boxes.filter_map(|lit| lens.window(lit)).reduce(Window::union),
                None => Some(Window::WHOLE),
            };
            let Some(needed) = needed else { continue };
            let face = self.faces.entry((id, number)).or_insert_with(|| ShadowFace::new(number, lens.view));
            let stamp = face.stamp;
            (face.light, face.is_needed) = (index, true);
            face.update(&mut Casting { scene, player, lens, reach: Reach::of(light), post: &mut self.post }, needed);
            has_changed |= face.stamp != stamp;
        }
        has_changed
    }
}

/// What a face's casters are chosen from.
struct Casting<'a> {
    scene: &'a Scene,
    player: &'a Selection,
    lens: Lens,
    reach: Reach,
    post: &'a mut Post,
}

impl ShadowFace {
    fn new(face: usize, view: View) -> Self {
        let (patches, objects) = Default::default();
        Self {
            light: 0,
            face,
            view,
            patches,
            slopes: Vec::new(),
            objects,
            stamp: 0,
            is_needed: false,
            is_underside_open: false,
            covered: None,
            contents: 0,
            revision: 0,
        }
    }

    /// While nothing changes, what is covered only grows, so that a camera which looks around soon causes no
    /// redrawing. A map that must be redrawn anyway gets only what is `needed`.
    fn update(&mut self, casting: &mut Casting, needed: Window) {
        let kept = self.covered.filter(|_| self.view == casting.lens.view);
        let mut covered = kept.map_or(needed, |kept| kept.union(needed));
        self.view = casting.lens.view;
        self.gather(casting);
        let (pyramid, mut contents) = (&*casting.player.pyramid, self.narrow(casting, covered));
        let is_edited = |area: Area| self.patches.patches.iter().any(|patch| samples(patch).overlap(area).is_some());
        if kept.is_none() || contents != self.contents || pyramid.edited_since(self.revision).any(is_edited) {
            if kept == Some(covered) {
                (covered, contents) = (needed, self.narrow(casting, needed));
            }
            self.stamp = NEXT_STAMP.fetch_add(1, Ordering::Relaxed);
        }
        (self.covered, self.contents, self.revision) = (Some(covered), contents, pyramid.revision());
    }

    /// Takes everything in the face's frustum.
    fn gather(&mut self, Casting { scene, player, reach, post, .. }: &mut Casting) {
        let view = View { eye: self.view.eye - player.offset, ..self.view };
        select(Selection { view, ..player.clone() }, &mut self.patches);
        match post.look(scene, &mut self.patches) {
            Some(lookout) => lookout.cull_objects(&mut self.objects),
            None => self.objects.runs.clear(),
        }
        if scene.has_steady_shadows {
            self.objects.retain(&scene.tree, |object| object.draw_distance >= CLUTTER_DISTANCE);
            self.is_underside_open = slopes::is_underside_open(player, &self.patches.patches, reach);
        }
    }

    /// Keeps the casters that can shadow what is in `window`, and hashes them in a way that ignores their order.
    fn narrow(&mut self, Casting { scene, player, lens, reach, .. }: &Casting, window: Window) -> u64 {
        if player.settings.optimisations.has(Optimisation::LightBounds) {
            // Look-ups stray, so what is just outside a cone can still shadow what is just inside.
            let can_shadow =
                |bounds| reach.is_in_range(bounds) && lens.window(bounds).is_some_and(|it| it.shades(window));
            self.patches
                .patches
                .retain(|patch| can_shadow(Box3::from_relative(patch.aabb, player.origin + player.offset)));
            self.objects.retain(&scene.tree, |object| can_shadow(object.sphere.bounds()));
        }
        let hasher = FixedState::default();
        let (patches, is_open) = (self.patches.patches.iter(), self.is_underside_open);
        self.slopes.clear();
        let ground = if scene.has_steady_shadows {
            self.slopes.extend(patches.flat_map(|patch| slopes::casting(patch, player, (lens, reach), is_open)));
            let bits = |corner: DVec3| corner.to_array().map(f64::to_bits);
            self.slopes.iter().map(|corners| hasher.hash_one(corners.map(bits))).fold(0, u64::wrapping_add)
        } else {
            patches.map(|patch| hasher.hash_one(identity(patch, &player.pyramid))).fold(0, u64::wrapping_add)
        };
        let objects = self.objects.iter(scene).map(|placed| hasher.hash_one((placed.id, placed.moves)));
        objects.chain([ground]).fold(hasher.hash_one(player.offset.to_array().map(f64::to_bits)), u64::wrapping_add)
    }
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
