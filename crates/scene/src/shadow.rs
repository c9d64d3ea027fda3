//! What goes into each shadow map, and when that has changed.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};

use escarp_quadtree::{Optimisation, Patch, PatchList, Selection, View, select};
use escarp_tiles::{Area, NODE_CELLS, Pyramid};
use foldhash::quality::FixedState;
use glam::camera::rh::proj::directx;
use glam::{DMat3, DVec2, DVec3, IVec2, Mat3, UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::light::Reach;
use crate::lighting::Lighting;
use crate::lookout::Post;
use crate::{Box3, Light, LightId, ObjectList, Scene, Shadow};

const CUBE_FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
/// The distance to a face's near plane, as a share of the light's range.
const NEAR_SHARE: f32 = 1.0 / 1024.0;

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
    /// The objects to draw.
    pub objects: ObjectList,
    /// A map that was drawn with this stamp is still right. No other face ever has the same one, and it is never 0.
    pub stamp: u64,
    is_needed: bool,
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
    post: Post,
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
    }

    pub fn update(&mut self, scene: &Scene, player: &Selection, lighting: &Lighting) {
        for (index, id) in lighting.lights.iter().map(|seen| seen.id).enumerate() {
            let light = &scene.lights[id];
            let Some(shadow) = light.shadow else { continue };
            for number in 0..if light.cone.is_some() { 1 } else { CUBE_FACES.len() } {
                let lens = Lens::new(light, shadow, number);
                let needed = match lighting.lit_by(index) {
                    Some(boxes) => boxes.filter_map(|lit| lens.window(lit)).reduce(Window::union),
                    None => Some(Window::WHOLE),
                };
                let Some(needed) = needed else { continue };
                let face = self.faces.entry((id, number)).or_insert_with(|| ShadowFace::new(number, lens.view));
                (face.light, face.is_needed) = (index, true);
                face.update(
                    &mut Casting { scene, player, lens, reach: Reach::of(light), post: &mut self.post },
                    needed,
                );
            }
        }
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
            objects,
            stamp: 0,
            is_needed: false,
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
    fn gather(&mut self, Casting { scene, player, post, .. }: &mut Casting) {
        let view = View { eye: self.view.eye - player.offset, ..self.view };
        select(Selection { view, ..player.clone() }, &mut self.patches);
        match post.look(scene, &mut self.patches) {
            Some(lookout) => lookout.cull_objects(&mut self.objects),
            None => self.objects.runs.clear(),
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
        let patches = self.patches.patches.iter().map(|patch| hasher.hash_one(identity(patch, &player.pyramid)));
        let objects = self.objects.iter(scene).map(|placed| hasher.hash_one((placed.id, placed.moves)));
        patches.chain(objects).fold(hasher.hash_one(player.offset.to_array().map(f64::to_bits)), u64::wrapping_add)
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

/// A rectangle of a face, one metre from the light, and a range of depths behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Window {
    min: DVec2,
    max: DVec2,
    near: f64,
    far: f64,
}

impl Window {
    const WHOLE: Self = Self { min: DVec2::NEG_INFINITY, max: DVec2::INFINITY, near: 0.0, far: f64::INFINITY };

    fn union(self, other: Self) -> Self {
        let (min, max) = (self.min.min(other.min), self.max.max(other.max));
        Self { min, max, near: self.near.min(other.near), far: self.far.max(other.far) }
    }

    fn shades(self, other: Self) -> bool {
        self.near <= other.far && (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

/// Projects boxes on to a face.
#[derive(Clone, Copy)]
struct Lens {
    view: View,
    /// To the face's right, up and forward.
    turn: DMat3,
    /// One metre from the light: half the face's width, and how far a look-up may stray.
    half_width: f64,
    stray: f64,
}

impl Lens {
    fn new(light: &Light, Shadow { size, border }: Shadow, face: usize) -> Self {
        let (forward, lit) =
            light.cone.map_or((CUBE_FACES[face], 1.0), |it| (it.direction.normalize(), it.angle.tan()));
        let right = forward.as_dvec3().cross(DVec3::Y).try_normalize().map_or(Vec3::X, |right| right.as_vec3());
        let basis = Mat3::from_cols(right, right.cross(forward), -forward);
        let (half_width, range) = (lit * size as f32 / (size - 2 * border) as f32, light.range as f32);
        // With near and far swapped, depth is reversed.
        let projection = directx::perspective(2.0 * half_width.atan(), 1.0, range, range * NEAR_SHARE);
        Self {
            view: View { eye: light.position, basis, projection, size: UVec2::splat(size), jitter: Vec2::ZERO },
            turn: Mat3::from_cols(right, basis.y_axis, forward).transpose().as_dmat3(),
            half_width: half_width.into(),
            stray: f64::from(2.0 * half_width * (border + 1) as f32 / size as f32),
        }
    }

    /// Where on the face `bounds` lies, if at all. A caster's and a receiver's each allow half of the straying.
    fn window(&self, bounds: Box3) -> Option<Window> {
        let (centre, half) = (self.turn * (bounds.centre() - self.view.eye), self.turn.abs() * bounds.half_size());
        let (low, high) = (centre - half, centre + half);
        let (near, far) = (low.z.max(1e-30), Some(high.z).filter(|&far| far > 0.0)?);
        let min = ((low.xy() / near).min(low.xy() / far) - self.stray / 2.0).max(DVec2::splat(-self.half_width));
        let max = ((high.xy() / near).max(high.xy() / far) + self.stray / 2.0).min(DVec2::splat(self.half_width));
        min.cmple(max).all().then_some(Window { min, max, near, far: far * (1.0 + self.stray) })
    }
}
