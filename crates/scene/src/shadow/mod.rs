//! What goes into each light's shadow maps, and when that has changed.

mod fitted;
mod lens;
mod slopes;
mod steady;

use std::sync::atomic::{AtomicU64, Ordering};

use escarp_quadtree::{PatchList, Selection, View};
use glam::DVec3;
use slotmap::SecondaryMap;

use crate::light_lists::LightLists;
use crate::lookout::{Grain, Workspace};
use crate::{Light, LightId, ObjectList, Scene, Shadow};
use fitted::Fitted;
use lens::{CUBE_FACES, Lens};
use steady::Steady;

/// Coarse culling gives shadows to this many lights, the nearest.
const MOST_SHADOWED: usize = 16;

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
    /// The ground to draw, with the player's detail. It is empty with steady shadows.
    pub patches: PatchList,
    /// With [steady shadows](Scene::set_steady_shadows), the triangles of ground that can cast a shadow, measured from
    /// the light.
    pub slopes: Vec<[DVec3; 3]>,
    /// The objects to draw.
    pub objects: ObjectList,
    /// A map that was drawn with this stamp is still right. No other face ever has the same one, and it is never 0.
    pub stamp: u64,
    is_needed: bool,
    /// A hash of all that is drawn.
    contents: u64,
}

impl ShadowFace {
    fn new(face: usize, view: View) -> Self {
        let (patches, slopes, objects) = Default::default();
        Self { light: 0, face, view, patches, slopes, objects, stamp: 0, is_needed: false, contents: 0 }
    }

    fn renew_stamp(&mut self) {
        self.stamp = NEXT_STAMP.fetch_add(1, Ordering::Relaxed);
    }
}

/// What one cull did to find shadow casters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShadowWork {
    /// Faces that it looked at.
    pub faces: usize,
    /// Times that it selected ground.
    pub selections: usize,
    /// Times that it gathered objects.
    pub gatherings: usize,
}

/// One light's faces. They outlast being seen, so that a light need not be redrawn on turning back.
struct LightFaces {
    faces: Vec<ShadowFace>,
    keeper: Keeper,
}

/// What is remembered to tell when the faces change.
enum Keeper {
    Fitted(Vec<Fitted>),
    Steady(Option<Box<Steady>>),
}

/// All that one light's casters are chosen from.
struct Casting<'a> {
    scene: &'a Scene,
    player: &'a Selection,
    light: &'a Light,
    shadow: Shadow,
    work: &'a mut ShadowWork,
}

impl Casting<'_> {
    fn lens(&self, face: usize) -> Lens {
        Lens::new(self.light, self.shadow, face)
    }
}

/// The faces that a view has needed.
#[derive(Default)]
pub(crate) struct Shadows {
    lights: SecondaryMap<LightId, LightFaces>,
    /// The lights that have shadows in this frame, by their place among those seen.
    shadowed: Vec<(usize, LightId)>,
    frame: usize,
    workspace: Workspace,
    scratch: steady::Scratch,
    pub work: ShadowWork,
}

impl Shadows {
    pub fn needed(&self) -> impl Iterator<Item = &ShadowFace> {
        self.shadowed.iter().flat_map(|&(_, id)| &self.lights[id].faces).filter(|face| face.is_needed)
    }

    /// Marks every face as not needed, and forgets those of lights that no longer cast shadows.
    pub fn clear(&mut self, scene: &Scene) {
        self.work = ShadowWork::default();
        for (_, id) in self.shadowed.drain(..) {
            for face in &mut self.lights[id].faces {
                // A selection would keep old tiles alive.
                if !std::mem::take(&mut face.is_needed) {
                    face.patches.forget();
                }
                self.work.faces += 1;
            }
        }
        self.lights.retain(|id, _| scene.light(id).is_some_and(|light| light.shadow.is_some()));
        self.frame += 1;
    }

    pub fn update(&mut self, scene: &Scene, player: &Selection, lists: &LightLists, grain: Grain) {
        self.choose_lights(scene, player, lists, grain);
        for &(index, id) in &self.shadowed {
            let light = &scene.lights[id];
            let Some(shadow) = light.shadow else { continue };
            let casting = &mut Casting { scene, player, light, shadow, work: &mut self.work };
            if !self.lights.get(id).is_some_and(|known| known.suits(casting)) {
                self.lights.insert(id, LightFaces::new(casting));
            }
            let LightFaces { faces, keeper } = &mut self.lights[id];
            match keeper {
                Keeper::Steady(steady) => Steady::update(steady, faces, casting, self.frame + index, &mut self.scratch),
                Keeper::Fitted(all) => {
                    for (fitted, face) in all.iter_mut().zip(&mut *faces) {
                        fitted.update(face, casting, lists.lit_by(index), &mut self.workspace);
                    }
                }
            }
            faces.iter_mut().for_each(|face| face.light = index);
            self.work.faces += faces.len();
        }
    }

    fn choose_lights(&mut self, scene: &Scene, player: &Selection, lists: &LightLists, grain: Grain) {
        let seen = lists.lights.iter().map(|seen| seen.id).enumerate();
        self.shadowed.extend(seen.filter(|&(_, id)| scene.lights[id].shadow.is_some()));
        if grain == Grain::Clusters && self.shadowed.len() > MOST_SHADOWED {
            let distance = |id: LightId| scene.lights[id].position.distance_squared(player.origin + player.offset);
            self.shadowed.select_nth_unstable_by_key(MOST_SHADOWED, |&(index, id)| (distance(id).to_bits(), index));
            self.shadowed.truncate(MOST_SHADOWED);
            self.shadowed.sort_unstable();
        }
    }
}

impl LightFaces {
    fn new(casting: &Casting) -> Self {
        let count = face_count(casting.light);
        let keeper = match casting.scene.has_steady_shadows {
            true => Keeper::Steady(None),
            false => Keeper::Fitted(vec![Fitted::default(); count]),
        };
        Self { faces: (0..count).map(|face| ShadowFace::new(face, casting.lens(face).view)).collect(), keeper }
    }

    fn suits(&self, casting: &Casting) -> bool {
        let is_steady = matches!(self.keeper, Keeper::Steady(_));
        self.faces.len() == face_count(casting.light) && is_steady == casting.scene.has_steady_shadows
    }
}

fn face_count(light: &Light) -> usize {
    if light.cone.is_some() { 1 } else { CUBE_FACES.len() }
}
