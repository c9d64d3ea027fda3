//! The uniform that `shaders/view.wesl` declares, where each field is explained.

use bytemuck::{Pod, Zeroable};
use escarp_material::Surface;
use escarp_quadtree::{Selection, View};
use glam::camera::rh::proj::directx;
use glam::{DVec3, IVec2, Mat4, Vec2, Vec3, Vec3Swizzles};

use crate::Look;
use crate::environment::submersion::Submersion;
use crate::lighting::cloud_layer::{Climate, CloudLayer};
use crate::lighting::daylight::Daylight;
use crate::lighting::uniform::CascadesUniform;
use crate::look::usable_stops;
use crate::terrain::clipmap::placement::Placement;
use crate::terrain::layer_textures::TEXTURE_PERIOD;

/// Everything that moves repeats after this long, so time can wrap before it loses precision.
const TIME_PERIOD: f64 = 2048.0;
/// The share of the way from the map's edge to its middle that fades into mist.
const MIST_SHARE: f32 = 0.16;
/// In metres. Otherwise a large world would have whole provinces in mist.
const WIDEST_MIST: f32 = 6000.0;
/// What depends on distance takes an orthographic view for one with this focal length, in pixels.
const ORTHOGRAPHIC_FOCAL_LENGTH: f32 = 1000.0;
/// A hair inside the far plane of standard depth, so that rounding cannot put the sky beyond it.
const STANDARD_FAR: f32 = 1.0 - 2.0 * f32::EPSILON;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct FrameUniform {
    clip_from_relative: Mat4,
    clip_from_direction: Mat4,
    steady_from_relative: Mat4,
    previous_from_relative: Mat4,
    cascades: CascadesUniform,
    cloud_layer: CloudLayer,
    to_moon: Vec3,
    moon: f32,
    cloudlight: Vec3,
    stars: f32,
    day: f32,
    lamps: f32,
    gain: f32,
    pixel: f32,
    forward: [f32; 4],
    sight: [f32; 4],
    origin: Vec3,
    eye_height: f32,
    eye_in_period: Vec3,
    per_splat_range: f32,
    to_sun: Vec3,
    haze: f32,
    sunlight: Vec3,
    clouds: f32,
    high_sunlight: Vec3,
    water_level: f32,
    skylight: Vec3,
    mist: f32,
    cell: Vec2,
    eye_in_cell: Vec2,
    map_min: Vec2,
    map_max: Vec2,
    weight_scale: f32,
    last_weight_level: u32,
    last_level: u32,
    dither: f32,
    windows_per_metre: Vec2,
    least_level: u32,
    seconds: f32,
    to_origin: Vec3,
    far: f32,
    ocean: f32,
    fixed_distance: f32,
    anchor: IVec2,
    wind: [f32; 2],
    submerged: f32,
    whole_level: u32,
}

/// A view without its jitter, in the terrain's own space.
#[derive(Clone, Copy)]
pub(crate) struct Camera {
    eye: DVec3,
    clip_from_eye: Mat4,
}

impl Camera {
    pub fn of(view: &View) -> Self {
        Self { eye: view.eye, clip_from_eye: view.clip_from_relative() }
    }

    pub fn clip_from(self, origin: DVec3) -> Mat4 {
        (self.clip_from_eye.as_dmat4() * glam::DMat4::from_translation(origin - self.eye)).as_mat4()
    }
}

/// Everything that goes into the uniform.
pub(crate) struct FrameInputs<'a> {
    pub surface: &'a Surface,
    pub look: &'a Look,
    pub selection: &'a Selection,
    /// Where the patches are seen from, and where they last were.
    pub view: &'a View,
    pub previous: Camera,
    pub placement: &'a Placement,
    pub cascades: CascadesUniform,
    pub splat_range: f32,
    pub seconds: f64,
    pub seconds_before: f64,
    /// Whether land or sea goes on beyond the map.
    pub has_horizon: bool,
    pub climate: Climate,
}

impl FrameInputs<'_> {
    /// The sample that patches count their positions from: the one under the origin, or the nearest on the map.
    fn anchor(&self) -> IVec2 {
        let pyramid = &self.surface.pyramid;
        (self.selection.origin.xz() / pyramid.cell()).as_uvec2().min(pyramid.size()).as_ivec2()
    }

    pub fn uniform(&self) -> FrameUniform {
        let Self { surface, look, view, placement, .. } = *self;
        let origin = self.selection.origin;
        let (cell, extent) = (surface.pyramid.cell(), surface.pyramid.extent());
        let Daylight { sunlight, high_sunlight, cloudlight, skylight, to_moon, moon, stars } =
            Daylight::new(look.sun, look.clouds);
        let submersion = Submersion::of(surface, view, self.has_horizon).filter(|_| look.is_hdr());
        let [sunlight, skylight] =
            [sunlight, skylight].map(|light| light * submersion.map_or(Vec3::ONE, Submersion::tint));
        let to_sun = look.key_light().direction();
        let steady = Camera::of(view).clip_from(origin);
        let to_origin = (origin - view.eye).as_vec3();
        let jitter = Mat4::from_translation((view.jitter * Vec2::new(2.0, -2.0) / view.size.as_vec2()).extend(0.0));
        let (sight, for_sky) = match view.is_orthographic() {
            true => ((view.forward() * ORTHOGRAPHIC_FOCAL_LENGTH / view.focal_length()).extend(0.0), widened(view)),
            false => (to_origin.extend(1.0), *view),
        };
        FrameUniform {
            clip_from_relative: jitter * steady,
            clip_from_direction: jitter * for_sky.clip_from_relative(),
            steady_from_relative: steady,
            previous_from_relative: self.previous.clip_from(origin),
            cascades: self.cascades,
            cloud_layer: self.climate.layer(look, to_sun, origin, self.seconds),
            to_moon,
            moon,
            cloudlight,
            stars,
            day: (!look.sun.is_moonlit()).into(),
            lamps: look.sun.lamps(),
            gain: look.exposure.map_or(0.0, usable_stops).exp2(),
            pixel: for_sky.focal_length().recip(),
            forward: view.forward().extend(view.forward().dot(to_origin)).into(),
            sight: sight.into(),
            origin: (origin + self.selection.offset).as_vec3(),
            eye_height: origin.y as f32,
            eye_in_period: origin.rem_euclid(DVec3::splat(TEXTURE_PERIOD.into())).as_vec3(),
            per_splat_range: self.splat_range.max(1e-6).recip(),
            to_sun,
            // With no distance to show, haze would only dull the whole picture.
            haze: if view.is_orthographic() { 0.0 } else { look.haze },
            sunlight,
            clouds: look.clouds,
            high_sunlight,
            water_level: surface.water_level.map_or(-1e9, |level| (f64::from(level) - origin.y) as f32),
            skylight,
            mist: if look.edge_mist && !self.has_horizon && !view.is_orthographic() {
                MIST_SHARE.min(2.0 * WIDEST_MIST / extent.max_element() as f32)
            } else {
                0.0
            },
            cell: cell.as_vec2(),
            eye_in_cell: (origin.xz() - self.anchor().as_dvec2() * cell).as_vec2(),
            map_min: -origin.xz().as_vec2(),
            map_max: (extent - origin.xz()).as_vec2(),
            weight_scale: placement.weight_scale,
            last_weight_level: placement.last_weight_level,
            last_level: placement.last_level,
            dither: view.jitter.x,
            windows_per_metre: (placement.texels_per_metre / f64::from(placement.shape.window)).as_vec2(),
            least_level: placement.least_level,
            seconds: self.seconds.rem_euclid(TIME_PERIOD) as f32,
            ocean: self.has_horizon.into(),
            fixed_distance: self.selection.fixed_distance().unwrap_or(-1.0),
            anchor: self.anchor(),
            wind: [wind_strength(look.wind), self.seconds_before.rem_euclid(TIME_PERIOD) as f32],
            submerged: submersion.is_some().into(),
            whole_level: placement.whole_level,
            to_origin,
            far: if view.is_reversed() { 0.0 } else { STANDARD_FAR },
        }
    }
}

/// Plants give less and less to a wind as it rises.
fn wind_strength(metres_a_second: f32) -> f32 {
    if metres_a_second > 0.0 { 6.0 / (1.0 + 20.0 / metres_a_second.min(30.0)) } else { 0.0 }
}

/// A perspective view that points as an orthographic one does.
fn widened(view: &View) -> View {
    let aspect = view.size.x as f32 / view.size.y as f32;
    View { projection: directx::perspective_infinite_reverse(1.0, aspect, 1.0), ..*view }
}

#[test]
fn the_uniform_is_laid_out_as_in_the_shader() {
    let wgsl = escarp_shaders::Program::Sky.shader(Default::default()).wgsl;
    assert_eq!(crate::gpu::layout_check::layout_difference::<FrameUniform>(&wgsl, "frame"), None);
}
