//! Cached shadow maps: whole faces, whose casters are found again only when something in the light's range changes.

use std::hash::BuildHasher;

use escarp_quadtree::{PatchList, Selection};
use foldhash::quality::FixedState;
use glam::{DVec3, Vec3Swizzles};

use super::{Casting, ShadowFace, slopes};
use crate::light::Reach;
use crate::walk::scrambled;
use crate::{Box3, Cone, Light, MeshVersion, ObjectList, Scene, Shadow, Sphere};

/// An object that is drawn to fewer metres than this is clutter, which casts no shadow.
const CLUTTER_DISTANCE: f32 = 80.0;
/// In a live view, a light follows the ground's detail once the eye has moved by this share of its distance, and then
/// only in one of every so many frames, so that lights take turns.
const DRIFT: f64 = 1.0 / 8.0;
const FRAMES_A_TURN: usize = 16;

/// All of a light that its shadows depend on.
#[derive(Clone, Copy, PartialEq)]
struct Source {
    range: Sphere,
    cone: Option<Cone>,
    shadow: Shadow,
    terrain_offset: DVec3,
    is_eye_underground: bool,
}

/// What a light's casters were found from.
pub(super) struct Steady {
    source: Source,
    eye: DVec3,
    mesh: MeshVersion,
    /// Of the terrain, when it was last searched for edits.
    revision: u64,
    /// Of all the scene's casters, and of those near the light.
    scene_stamp: u64,
    nearby_stamp: u64,
}

/// Room to work in.
#[derive(Default)]
pub(super) struct Scratch {
    patches: PatchList,
    slopes: Vec<[DVec3; 3]>,
    objects: ObjectList,
}

impl Steady {
    /// `turn` goes up by one each frame.
    pub fn update(
        known: &mut Option<Box<Self>>,
        faces: &mut [ShadowFace],
        casting: &mut Casting,
        turn: usize,
        scratch: &mut Scratch,
    ) {
        let (scene, player, source) = (casting.scene, casting.player, Source::of(casting));
        let last = known.as_deref().filter(|last| last.source == source);
        let is_new = last.is_none();
        let ground_kept = last.filter(|last| !last.is_ground_stale(player, turn));
        let scene_stamp = scene.stamp(CLUTTER_DISTANCE, false) ^ scene.stamp(CLUTTER_DISTANCE, true);
        let nearby_stamp = match last {
            Some(last) if last.scene_stamp == scene_stamp => last.nearby_stamp,
            _ => stamp_within(scene, source.range.bounds()),
        };
        if ground_kept.is_none() {
            gather_slopes(faces, casting, source.is_eye_underground, scratch);
        }
        if ground_kept.is_none_or(|last| last.nearby_stamp != nearby_stamp) {
            gather_objects(faces, casting, &mut scratch.objects);
            faces.iter_mut().for_each(|face| restamp(face, scene, is_new));
        }
        faces.iter_mut().for_each(|face| face.is_needed = true);

        let now = Self {
            source,
            eye: ground_kept.map_or(player.origin, |last| last.eye),
            mesh: ground_kept.map_or_else(|| MeshVersion::of(player), |last| last.mesh),
            revision: player.pyramid.revision(),
            scene_stamp,
            nearby_stamp,
        };
        match known {
            Some(known) => **known = now,
            None => *known = Some(now.into()),
        }
    }

    fn is_ground_stale(&self, player: &Selection, turn: usize) -> bool {
        let range = Sphere { centre: self.source.range.centre - player.offset, ..self.source.range };
        let margin = player.pyramid.cell().max_element();
        let area = player.pyramid.layout().area(range.bounds().min.xz() - margin, range.bounds().max.xz() + margin);
        let is_edited =
            player.pyramid.edited_since(self.revision).any(|edit| area.and_then(|it| it.overlap(edit)).is_some());
        let allowed = if player.settled { 0.0 } else { DRIFT * range.radius.max(range.centre.distance(self.eye)) };
        let has_drifted = || self.eye.distance(player.origin) > allowed || self.mesh != MeshVersion::of(player);
        is_edited || (player.settled || turn.is_multiple_of(FRAMES_A_TURN)) && has_drifted()
    }
}

impl Source {
    fn of(&Casting { player, light: &Light { position, range, cone, .. }, shadow, .. }: &Casting) -> Self {
        let eye = player.origin;
        Self {
            range: Sphere { centre: position, radius: range },
            cone,
            shadow,
            terrain_offset: player.offset,
            is_eye_underground: player.pyramid.height_at(eye.x, eye.z).is_ok_and(|ground| ground > eye.y),
        }
    }
}

/// Changes with any cell that may have casters in `bounds`.
fn stamp_within(scene: &Scene, bounds: Box3) -> u64 {
    let mut sum = 0_u64;
    let overlaps = |cell: Box3| cell.overlap(bounds).is_some();
    scene.visit_cells(CLUTTER_DISTANCE, overlaps, |cell| sum = sum.wrapping_add(scrambled(cell.stamp)));
    sum
}

fn gather_slopes(faces: &mut [ShadowFace], casting: &mut Casting, is_eye_underground: bool, scratch: &mut Scratch) {
    slopes::find(casting.player, casting.light, is_eye_underground, &mut scratch.patches, &mut scratch.slopes);
    casting.work.selections += 1;
    for face in faces {
        let lens = casting.lens(face.face);
        face.view = lens.view;
        face.slopes.clear();
        face.slopes.extend(scratch.slopes.iter().filter(|&&corners| !lens.misses(corners)));
    }
}

fn gather_objects(faces: &mut [ShadowFace], casting: &mut Casting, in_range: &mut ObjectList) {
    let (scene, light, eye) = (casting.scene, casting.light, casting.player.origin + casting.player.offset);
    let reach = Reach::of(light);
    scene.objects_in(Sphere { centre: light.position, radius: light.range }.bounds(), in_range);
    in_range.retain(&scene.tree, |object| {
        object.draw_distance >= CLUTTER_DISTANCE
            && object.is_drawn_from(eye)
            && reach.is_in_range(object.sphere.bounds())
    });
    casting.work.gatherings += 1;
    for face in faces {
        let lens = casting.lens(face.face);
        face.objects.clusters.clone_from(&in_range.clusters);
        face.objects.retain(&scene.tree, |object| lens.region(object.sphere.bounds()).is_some());
    }
}

/// Gives a face a new stamp if it `is_new`, or its casters differ in more than their order.
fn restamp(face: &mut ShadowFace, scene: &Scene, is_new: bool) {
    let bits = |corner: DVec3| corner.to_array().map(f64::to_bits);
    let slopes = face.slopes.iter().map(|corners| FixedState::default().hash_one(corners.map(bits)));
    let contents = slopes.fold(face.objects.fingerprint(scene), u64::wrapping_add);
    if std::mem::replace(&mut face.contents, contents) != contents || is_new {
        face.renew_stamp();
    }
}
