//! Two cascades of props' shadows around the eye. The terrain's own shadows are not in them.
//!
//! Each covers a sphere whose centre moves in steps, so turning or a short walk redraws nothing.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use escarp_population::Population;
use escarp_scene::{Box3, ObjectList, Placed};
use glam::{DVec3, UVec2, Vec3, Vec3Swizzles, Vec4};

use super::casters::{Casters, seen_along};
use super::meshes::Meshes;
use super::pipelines::Source;
use crate::gpu::texture;

/// As in `shaders/nearby_props.wgsl`: a map's side, and its half width over the radius that it serves.
const TEXELS: u32 = 2048;
const MARGIN: f64 = 1.25;
/// Each cascade's radius, as a share of the range.
const RADII: [f64; 2] = [1.0 / 6.0, 1.0];
/// As a share of the radius: the longest that keeps the sphere on the map, along the map's own axes.
const STEP: f64 = 2.0 * (MARGIN - 1.0);
/// Metres beyond a cascade, toward the sun, that shadows may come from.
const LONGEST_SHADOW: f64 = 250.0;
/// Shadows are soft, and do with coarser models than a picture of the same size would.
const DETAIL: f64 = 0.6;
/// A cascade that serves nothing.
pub(super) const NO_CASCADES: [Vec4; 2] = [Vec4::new(0.0, 0.0, 0.0, 1e6); 2];

/// Where a map is.
#[derive(Clone, Copy, PartialEq)]
struct Frame {
    centre: DVec3,
    half_width: f64,
    to_sun: Vec3,
}

impl Frame {
    fn new(eye: DVec3, radius: f64, to_sun: Vec3) -> Self {
        let (turn, half_width) = (seen_along(-to_sun).as_dmat3(), radius * MARGIN);
        let snapped = |point: DVec3, step: f64| (point / step).round() * step;
        // On whole texels, so that shadows keep their shape from step to step.
        let centre = turn.inverse() * snapped(snapped(turn * eye, radius * STEP), 2.0 * half_width / f64::from(TEXELS));
        Self { centre, half_width, to_sun }
    }

    fn lens(self) -> glam::Mat3 {
        seen_along(-self.to_sun) / self.half_width as f32
    }

    fn texels(self, placed: &Placed) -> f64 {
        placed.object.sphere.radius / self.half_width * f64::from(TEXELS / 2)
    }

    /// Those that are not drawn all over the map cast nothing in it. Nor do those that are not drawn from its centre,
    /// which come and go as the eye moves.
    fn casters<'a>(
        self,
        population: &'a Population,
        list: &'a mut ObjectList,
    ) -> impl Iterator<Item = &'a Placed> + Clone {
        let ends = Box3::around([self.centre, self.centre + self.to_sun.as_dvec3() * LONGEST_SHADOW]);
        // The eye may be anywhere in a cube that is turned with the map.
        let (radius, turn) = (self.half_width / MARGIN, seen_along(-self.to_sun).as_dmat3());
        let around = turn.transpose().abs() * DVec3::splat(radius * STEP / 2.0) + radius;
        population.scene().objects_in(Box3 { min: ends.min - around, max: ends.max + around }, list);
        let (lens, slices) = (self.lens(), list.slices(population.scene()).collect::<Vec<_>>());
        slices.into_iter().flatten().filter(move |placed| {
            let sphere = placed.object.sphere;
            let (at, reach) =
                (lens * (sphere.centre - self.centre).as_vec3(), 1.0 + (sphere.radius / self.half_width) as f32);
            let is_drawn = f64::from(placed.object.draw_distance)
                > self.half_width.max(sphere.centre.distance(self.centre) - sphere.radius);
            at.xy().abs().max_element() < reach && at.z < reach && is_drawn && self.texels(placed) > 1.0
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Cascade {
    frame: Option<Frame>,
    /// The population's, when it was last looked at.
    revision: u64,
    /// A hash of all that is drawn, which is 0 if nothing is.
    contents: u64,
}

#[derive(Default)]
pub(super) struct SunShadows {
    pub maps: Option<wgpu::TextureView>,
    cascades: [Cascade; 2],
    list: ObjectList,
}

impl SunShadows {
    /// Has every map drawn again when it is next needed.
    pub fn forget(&mut self) {
        self.cascades.iter_mut().for_each(|cascade| cascade.frame = None);
    }

    /// Gives each cascade's offset and scale, for positions that are measured from `eye`. One that ends short
    /// of the `nearest` thing seen is left as it is.
    pub fn update(
        &mut self,
        (device, meshes, casters): (&wgpu::Device, &Meshes, &mut Casters),
        population: &Population,
        (eye, nearest, range, to_sun): (DVec3, f64, f32, Vec3),
    ) -> [Vec4; 2] {
        if !(to_sun.y > 0.0 && (1.0..=1e6).contains(&range)) {
            return NO_CASCADES;
        }
        std::array::from_fn(|layer| {
            let radius = f64::from(range) * RADII[layer];
            let (frame, cascade) = (Frame::new(eye, radius, to_sun), &mut self.cascades[layer]);
            let (has_moved, revision) = (cascade.frame != Some(frame), population.revision());
            if nearest < radius && (has_moved || revision != cascade.revision || revision == 0) {
                let found = frame.casters(population, &mut self.list);
                let contents = found.clone().map(|placed| fingerprint(population, placed)).fold(0, u64::wrapping_add);
                if contents != cascade.contents || has_moved && contents != 0 {
                    let make = || texture::depth_array(device, "escarp sun shadows", UVec2::splat(TEXELS), 2);
                    let maps = self.maps.get_or_insert_with(make);
                    casters.begin(maps, layer as u32, Source::Sun);
                    for placed in found {
                        let texels = (frame.texels(placed) * DETAIL) as f32;
                        casters.add_prop((meshes, population), placed, texels, (frame.lens(), frame.centre, 0));
                    }
                }
                *cascade = Cascade { frame: Some(frame), revision, contents };
            }
            (frame.lens() * (eye - frame.centre).as_vec3()).extend(frame.half_width.recip() as f32)
        })
    }
}

fn fingerprint(population: &Population, placed: &Placed) -> u64 {
    let bits = population.prop(placed.id).map(|(prop, datum)| {
        let position = (prop.position + DVec3::Y * datum).to_array().map(f64::to_bits);
        (prop.model, position, prop.basis.to_cols_array().map(f32::to_bits))
    });
    BuildHasherDefault::<DefaultHasher>::new().hash_one(bits)
}
