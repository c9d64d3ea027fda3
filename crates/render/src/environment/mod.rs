//! The sky and the water. The sky and the sea are each a mesh of rings around the eye that its vertex shader makes up.

pub(crate) mod inland;
pub(crate) mod noise;

use std::convert::Infallible;

use escarp_shaders::Program;

use crate::Error;
use crate::environment::inland::{InlandDraw, InlandPipelines};
use crate::gpu::inspection::DrawInfo;
use crate::gpu::pipeline::{DepthTest, PipelineCache, Recipe, Targets};
use crate::gpu::recorder::Pass;
use crate::lighting::layouts;

/// As in `shaders/environment/sky.wesl`.
const DOME: RingMesh = RingMesh { program: Program::Sky, spokes: 64, rings: 32, blend: None };
/// As in `shaders/environment/water.wesl`, and with enough rings to reach 4,000 km.
const SHEET: RingMesh = RingMesh {
    program: Program::Water,
    spokes: 48,
    rings: 22,
    blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
};

/// Draws the sky, with its clouds, sun, moon and stars. The terrain's haze agrees with it.
pub struct Sky {
    pub(crate) dome: Rings,
}

impl Sky {
    /// For a pass with these targets.
    pub fn new(device: &wgpu::Device, targets: Targets) -> Result<Self, Error> {
        Ok(Self { dome: Rings::new(device, targets, DOME)? })
    }
}

/// Draws the sea, lakes and rivers over the ground.
pub struct Water {
    pub(crate) sheet: Rings,
    pub(crate) inland: InlandPipelines,
}

impl Water {
    /// For a pass with these targets, whose colour format must allow blending.
    pub fn new(device: &wgpu::Device, targets: Targets) -> Result<Self, Error> {
        Ok(Self { sheet: Rings::new(device, targets, SHEET)?, inland: InlandPipelines::new(device, targets) })
    }
}

/// The water in a frame.
#[derive(Clone, Debug)]
pub(crate) struct WaterDraw {
    pub has_sea: bool,
    pub inland: Option<InlandDraw>,
}

impl WaterDraw {
    pub fn draw_calls(&self) -> u32 {
        u32::from(self.has_sea) + self.inland.as_ref().map_or(0, |inland| inland.in_view().count() as u32)
    }
}

struct RingMesh {
    program: Program,
    spokes: u32,
    rings: u32,
    blend: Option<wgpu::BlendState>,
}

pub(crate) struct Rings {
    device: wgpu::Device,
    targets: Targets,
    shape: RingMesh,
    /// By whether depth is reversed.
    pipelines: PipelineCache<bool>,
}

impl Rings {
    /// Builds one pipeline at once, to refuse targets that cannot be drawn to.
    fn new(device: &wgpu::Device, targets: Targets, shape: RingMesh) -> Result<Self, Error> {
        let rings = Self { device: device.clone(), targets, shape, pipelines: PipelineCache::default() };
        rings.pipelines.get(true, || rings.recipe(&[&layouts::environment(device)], true).try_build(device))?;
        Ok(rings)
    }

    fn recipe<'a>(&self, groups: &'a [&'a wgpu::BindGroupLayout], is_reversed: bool) -> Recipe<'a> {
        let mut recipe = Recipe::new(self.shape.program, groups, Some(self.targets)).blended(self.shape.blend);
        recipe.depth = Some(DepthTest { target: self.targets.depth_alone(), is_reversed, writes: false });
        recipe.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
        recipe
    }

    pub fn record(&self, pass: &mut Pass, environment: &wgpu::BindGroup, is_reversed: bool) {
        let RingMesh { spokes, rings, .. } = self.shape;
        let Ok(pipeline) = self.pipelines.get(is_reversed, || {
            Ok::<_, Infallible>(self.recipe(&[&layouts::environment(&self.device)], is_reversed).build(&self.device))
        });
        if pass.admits(|| DrawInfo::new("rings", rings, 2 * spokes)) {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, environment, &[]);
            pass.draw(0..2 * (spokes + 1), 0..rings);
        }
    }
}
