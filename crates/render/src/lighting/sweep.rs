//! How sunlight crosses a cascade's window, as `shaders/lighting/shadow_heights.wesl` takes it.

use bytemuck::{Pod, Zeroable};
use escarp_material::Surface;
use glam::{IVec2, UVec2, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use crate::lighting::shape::LightShape;
use crate::lighting::window::{CascadeWindow, PAGE};

/// Rows in a block. As in the shader.
const BLOCK: u32 = 8;
/// The sun fades in over this many radians above the horizon.
const RISING: f32 = 0.02;

/// Columns and blocks of a window of `side` texels, whose row 0 may lie up to two blocks before it.
pub(crate) fn most_blocks(side: u32) -> UVec2 {
    UVec2::new(side, side / BLOCK + 2)
}

/// From 0 when the sun is on the horizon to 1 when it is well clear of it.
pub(crate) fn risen(to_sun: Vec3) -> f32 {
    (to_sun.y / RISING).clamp(0.0, 1.0)
}

/// The heights that 16 bits can give to a shadow. They hold the terrain's, and few edits change them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HeightRange {
    pub lowest: f32,
    /// Metres from each to the next.
    pub step: f32,
}

impl HeightRange {
    /// Half of the least range, in metres.
    const LEAST_HALF: f32 = 1024.0;

    pub fn holding(surface: &Surface) -> Self {
        let lowest = surface.pyramid.bounds().min.max(surface.water_level.unwrap_or(f32::MIN));
        // The extra quarter is room for rounding the lowest down.
        let half = ((highest(surface) - lowest) * 0.625).max(Self::LEAST_HALF).log2().ceil().exp2();
        let grain = half / 4.0;
        Self { lowest: ((lowest / grain - 0.5).floor() + 0.5) * grain, step: half / 32_768.0 }
    }
}

/// Of the ground and the water.
fn highest(surface: &Surface) -> f32 {
    surface.pyramid.bounds().max.max(surface.water_level.unwrap_or(f32::MIN))
}

/// `Sweep` in the shader, where each field is explained.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct SweepUniform {
    last: IVec2,
    first_slot: IVec2,
    coarser_origin: IVec2,
    coarser_last: IVec2,
    first_row: i32,
    heading: i32,
    is_turned: i32,
    layer: i32,
    side: i32,
    shear: f32,
    step: f32,
    rise: f32,
    highest: f32,
    lowest: f32,
    steps_a_metre: f32,
    risen: f32,
    last_sky: IVec2,
    sky_centre: f32,
    padding: u32,
}

/// One window under one sun.
#[derive(Clone, Copy)]
pub(crate) struct Sweep {
    pub window: CascadeWindow,
    to_sun: Vec3,
    /// Columns and rows of the map for each metre toward the sun.
    per_metre: Vec2,
    highest: f32,
    range: HeightRange,
}

impl Sweep {
    pub fn new(surface: &Surface, window: CascadeWindow, to_sun: Vec3) -> Self {
        let cell = (surface.pyramid.cell() * f64::from(window.level).exp2()).as_vec2();
        let per_metre = to_sun.xz().try_normalize().unwrap_or(Vec2::X) / cell;
        Self { window, to_sun, per_metre, highest: highest(surface), range: HeightRange::holding(surface) }
    }

    /// How many columns and blocks it has.
    pub fn blocks(self) -> UVec2 {
        let (origin, size) = (self.turned(self.window.origin), self.turned(self.window.size));
        let last_row = if self.heading() > 0 { size.y - 1 } else { self.first_row() - origin.y };
        UVec2::new(size.x as u32, last_row as u32 / BLOCK + 1)
    }

    pub fn uniform(self, shape: LightShape, coarser: Option<Self>) -> SweepUniform {
        let (origin, size) = (self.turned(self.window.origin), self.turned(self.window.size));
        let per_metre = if self.is_turned() { self.per_metre.yx() } else { self.per_metre };
        let (step, sky_spacing) = (per_metre.y.abs().recip(), 1 << shape.sky_levels());
        let within = |coarser: Self| {
            let blocks = (self.first_row() / 2 - coarser.first_row()) * self.heading() / BLOCK as i32;
            IVec2::new(origin.x / 2 - coarser.turned(coarser.window.origin).x, blocks)
        };
        SweepUniform {
            last: size - 1,
            first_slot: origin % shape.side as i32,
            coarser_origin: coarser.map_or(IVec2::ZERO, within),
            coarser_last: coarser.map_or(IVec2::NEG_ONE, |coarser| coarser.blocks().as_ivec2() - 1),
            first_row: self.first_row() - origin.y,
            heading: self.heading(),
            is_turned: self.is_turned().into(),
            layer: (self.window.level - shape.first) as i32,
            side: shape.side as i32,
            shear: per_metre.x * step,
            step,
            rise: step * self.to_sun.y.max(0.0) / self.to_sun.xz().length().max(1e-4),
            highest: self.highest,
            lowest: self.range.lowest,
            steps_a_metre: self.range.step.recip(),
            risen: risen(self.to_sun),
            last_sky: self.turned(self.window.size.map(|size| size.next_multiple_of(PAGE))) - sky_spacing,
            sky_centre: sky_spacing as f32 / 2.0,
            padding: 0,
        }
    }

    /// Whether sunlight crosses more of the map's columns than of its rows.
    fn is_turned(self) -> bool {
        self.per_metre.x.abs() > self.per_metre.y.abs()
    }

    fn turned(self, pair: UVec2) -> IVec2 {
        if self.is_turned() { pair.yx() } else { pair }.as_ivec2()
    }

    /// 1 if the sunlight travels toward the level's later rows, and otherwise −1.
    fn heading(self) -> i32 {
        let toward_sun = if self.is_turned() { self.per_metre.x } else { self.per_metre.y };
        if toward_sun > 0.0 { -1 } else { 1 }
    }

    /// The level's row that is row 0: the nearest to the sunward edge where a block of the coarser cascade starts.
    fn first_row(self) -> i32 {
        let origin = self.turned(self.window.origin).y;
        let size = self.turned(self.window.size).y;
        if self.heading() > 0 { origin } else { ((origin + size - 1) as u32).next_multiple_of(2 * BLOCK) as i32 }
    }
}

#[test]
fn the_uniform_is_laid_out_as_in_the_shader() {
    let wgsl =
        escarp_shaders::Program::ShadowHeights(escarp_shaders::ShadowPass::Resolve).shader(Default::default()).wgsl;
    assert_eq!(crate::gpu::layout_check::layout_difference::<SweepUniform>(&wgsl, "sweep"), None);
}
