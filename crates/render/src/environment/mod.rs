//! The sky and the water. The sky and the sea are each a mesh of rings around the eye that its vertex shader makes up.

pub(crate) mod inland;
pub(crate) mod mirror;
pub(crate) mod noise;
pub(crate) mod submersion;
pub(crate) mod surroundings;
pub(crate) mod water;

use std::convert::Infallible;

use escarp_shaders::Program;
pub use water::Water;

use crate::Error;
use crate::gpu::inspection::DrawInfo;
use crate::gpu::pipeline::{DepthTest, PipelineCache, Recipe, Targets};
use crate::gpu::recorder::Pass;
use crate::lighting::layouts;

/// As in `shaders/environment/sky.wesl`.
const DOME: RingMesh = RingMesh { spokes: 64, rings: 32 };

/// Draws the sky, with its clouds, sun, moon and stars. The terrain's haze agrees with it.
pub struct Sky {
    device: wgpu::Device,
    targets: Targets,
    /// By whether depth is reversed.
    pipelines: PipelineCache<bool>,
}

impl Sky {
    /// For a pass with these targets.
    pub fn new(device: &wgpu::Device, targets: Targets) -> Result<Self, Error> {
        // One pipeline is built at once, to refuse targets that cannot be drawn to.
        let sky = Self { device: device.clone(), targets, pipelines: PipelineCache::default() };
        sky.pipelines.get(true, || sky.recipe(&[&layouts::environment(device)], true).try_build(device))?;
        Ok(sky)
    }

    fn recipe<'a>(&self, groups: &'a [&'a wgpu::BindGroupLayout], is_reversed: bool) -> Recipe<'a> {
        let mut recipe = Recipe::new(Program::Sky, groups, Some(self.targets));
        recipe.depth = Some(DepthTest { target: self.targets.depth_alone(), is_reversed, writes: false });
        recipe.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
        recipe
    }

    pub(crate) fn record_dome(&self, pass: &mut Pass, environment: &wgpu::BindGroup, is_reversed: bool) {
        let Ok(pipeline) = self.pipelines.get(is_reversed, || {
            Ok::<_, Infallible>(self.recipe(&[&layouts::environment(&self.device)], is_reversed).build(&self.device))
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, environment, &[]);
        DOME.draw(pass);
    }
}

struct RingMesh {
    spokes: u32,
    rings: u32,
}

impl RingMesh {
    fn draw(&self, pass: &mut Pass) {
        if pass.admits(|| DrawInfo::new("rings", self.rings, 2 * self.spokes)) {
            pass.draw(0..2 * (self.spokes + 1), 0..self.rings);
        }
    }
}
