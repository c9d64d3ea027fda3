//! Chooses how each prop in view is drawn. All of it follows smoothly from the eye's position, so nothing pops.

use escarp_population::{Prop, Seen};
use escarp_quadtree::{DrawnGround, Optimisation, Selection, View};
use glam::{Affine3A, DVec3, Vec3Swizzles};

use super::calls::{Bucket, Instance, Sorter};
use super::lamp_table::LampTable;
use super::meshes::{Meshes, Shape};

/// The bits of the groups that props are sorted into: changing level, too small to be worth a prepass, and lit at
/// their vertices.
pub(super) const CHANGING: u32 = 1;
pub(super) const SMALL: u32 = 2;
pub(super) const DISTANT: u32 = 4;

/// A level starts to give way at this many times its least pixels.
const CHANGE_FROM: f32 = 1.14;
/// The last share of its draw distance, over which a prop shrinks away.
const SHRINKING: f32 = 0.3;
/// Under this many pixels of radius, a prepass costs more in triangles than it saves in shading.
const PREPASS_PIXELS: f32 = 36.0;
/// A prop whose radius spans more pixels than this is never lit at its vertices.
const DISTANT_PIXELS: f32 = 14.0;

impl Shape {
    /// The level for a radius that spans so many `pixels`, and the share of it that has not yet given way to the next.
    pub fn level_at(&self, pixels: f32) -> (usize, f32) {
        let levels = self.model.levels();
        let found = levels[..levels.len() - 1].iter().position(|level| pixels > level.least_pixels);
        let share = |level: usize| ((pixels / levels[level].least_pixels - 1.0) / (CHANGE_FROM - 1.0)).min(1.0);
        found.map_or((levels.len() - 1, 1.0), |level| (level, share(level)))
    }
}

/// From the model's own space to one that is measured from `origin`.
pub(super) fn transform(prop: &Prop, datum: f64, origin: DVec3) -> Affine3A {
    Affine3A::from_mat3_translation(prop.basis, (prop.position + DVec3::Y * datum - origin).as_vec3())
}

/// `view` is what they are drawn from.
pub(super) fn gather(
    sorter: &mut Sorter,
    (meshes, lamps): (&Meshes, &mut LampTable),
    Seen { population, visible, .. }: Seen,
    (selection, view): (&Selection, &View),
) {
    let (mut ground, focal_length) = (DrawnGround::new(selection), selection.detail.focal_length());
    let is_sorted = selection.settings.optimisations.has(Optimisation::FrontToBack);
    let (is_flat, is_view_mirrored) = (selection.detail.is_orthographic(), view.is_mirrored());
    for placed in visible.objects().iter(population.scene()) {
        let Some((prop, datum)) = population.prop(placed.id) else { continue };
        let (shape, sphere) = (&meshes.shapes[prop.model.index()], placed.object.sphere);
        let (distance, play) = (sphere.centre.distance(selection.origin) as f32, prop.play(sphere.radius) as f32);
        let radius = sphere.radius as f32 - play;
        let size = ((1.0 - (distance - radius) / prop.draw_distance) / SHRINKING).min(1.0);
        if size <= 0.0 {
            continue;
        }
        let mut transform = transform(prop, datum, selection.origin);
        transform.translation += transform.matrix3 * (glam::Vec3A::from(shape.root) * (1.0 - size));
        transform.matrix3 *= size;
        // Unlike its handle, this is the same whenever and wherever it is scattered.
        let own = (prop.position.x.to_bits() ^ prop.position.z.to_bits().rotate_left(29)).wrapping_mul(GOLDEN) >> 32;
        let mut instance = Instance::new(transform, lamps.list(visible.lights_on_object(placed.id)));
        instance.luck = own as i32 as f32 / i32::MAX as f32;
        if play > 0.0 {
            instance.lift = (ground.height_at(prop.position.xz()) - datum as f32).clamp(-play, play);
        }

        let pixels = radius * focal_length / if is_flat { 1.0 } else { distance };
        let is_distant = pixels < DISTANT_PIXELS && distance - radius > population.shadow_distance;
        let is_mirrored = (prop.basis.determinant() < 0.0) != is_view_mirrored;
        let rank = if is_sorted { u64::from(distance.to_bits()) << 32 | own } else { own };
        let mut add = |level: usize, share: f32| {
            let mesh = shape.meshes[level];
            let near = if share == 1.0 { 0 } else { CHANGING } | if pixels < PREPASS_PIXELS { SMALL } else { 0 };
            let group = if is_distant && !meshes.meshes[mesh as usize].has_maps { DISTANT } else { near };
            sorter.add(Bucket { group, mesh, is_mirrored }, rank, Instance { share, ..instance });
        };
        let (level, share) = shape.level_at(pixels);
        add(level, share.max(f32::MIN_POSITIVE));
        if share < 1.0 {
            add(level + 1, -share.max(f32::MIN_POSITIVE));
        }
    }
}

/// Mixes bits, by Fibonacci hashing.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
