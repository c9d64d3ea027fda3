//! The uniform that `shaders/frame.wgsl` declares, where each field is explained.

use bytemuck::{Pod, Zeroable};
use escarp_material::Surface;
use escarp_quadtree::View;
use glam::{DVec2, DVec3, IVec2, Mat4, Vec2, Vec3, Vec3Swizzles};

use crate::Look;
use crate::clipmap::Placement;
use crate::daylight::Daylight;
use crate::light_map::Lattice;

pub(crate) const TEXTURE_PERIOD: f32 = 4096.0;
/// Everything that moves repeats after this long, so time can wrap before it loses precision.
const TIME_PERIOD: f64 = 2048.0;
/// The share of the way from the map's edge to its middle that fades into mist.
const MIST_SHARE: f32 = 0.16;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct FrameUniform {
    clip_from_relative: Mat4,
    forward: Vec3,
    eye_height: f32,
    eye_in_period: Vec3,
    splat_range: f32,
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
    light_map_from_relative: [Vec2; 2],
    eye_in_windows: Vec2,
    windows_per_metre: Vec2,
    per_finest_range: f32,
    last_layer: f32,
    seconds: f32,
    ocean: f32,
}

/// Everything that goes into the uniform.
pub(crate) struct Frame<'a> {
    pub surface: &'a Surface,
    pub look: &'a Look,
    /// Where the patches were selected from, and so where the shaders measure from.
    pub eye: DVec3,
    /// Where they are seen from.
    pub view: &'a View,
    pub placement: &'a Placement,
    pub splat_range: f32,
    pub seconds: f64,
}

impl Frame<'_> {
    /// The sample that patches count their positions from: the one under the eye, or the nearest on the map.
    pub fn anchor(&self) -> IVec2 {
        let pyramid = &self.surface.pyramid;
        (self.eye.xz() / pyramid.cell()).as_uvec2().min(pyramid.size()).as_ivec2()
    }

    pub fn uniform(&self, light: Lattice, ocean: bool) -> FrameUniform {
        let Self { surface, look, eye, view, placement, .. } = *self;
        let (cell, extent) = (surface.pyramid.cell(), surface.pyramid.extent());
        let Daylight { sunlight, high_sunlight, skylight } = Daylight::new(look.sun);
        let light_map_scale = (light.cell * light.size.as_dvec2()).recip();
        let windows = placement.eye / f64::from(placement.shape.window);
        let misty = look.edge_mist && !ocean;
        FrameUniform {
            clip_from_relative: view.clip_from_relative() * Mat4::from_translation((eye - view.eye).as_vec3()),
            forward: view.forward(),
            eye_height: eye.y as f32,
            eye_in_period: eye.rem_euclid(DVec3::splat(TEXTURE_PERIOD.into())).as_vec3(),
            splat_range: self.splat_range.min(f32::MAX),
            to_sun: look.sun.direction(),
            haze: look.haze,
            sunlight,
            clouds: look.clouds,
            high_sunlight,
            water_level: surface.water_level.map_or(-1e9, |level| (f64::from(level) - eye.y) as f32),
            skylight,
            mist: if misty { MIST_SHARE } else { 0.0 },
            cell: cell.as_vec2(),
            eye_in_cell: (eye.xz() - self.anchor().as_dvec2() * cell).as_vec2(),
            map_min: -eye.xz().as_vec2(),
            map_max: (extent - eye.xz()).as_vec2(),
            light_map_from_relative: [DVec2::ONE, eye.xz() + light.cell / 2.0].map(|v| (v * light_map_scale).as_vec2()),
            eye_in_windows: windows.as_vec2(),
            windows_per_metre: (placement.texels_per_metre / f64::from(placement.shape.window)).as_vec2(),
            per_finest_range: placement.finest_range.recip(),
            last_layer: placement.shape.last_layer as f32,
            seconds: self.seconds.rem_euclid(TIME_PERIOD) as f32,
            ocean: ocean.into(),
        }
    }
}
