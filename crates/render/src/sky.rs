//! The sky pass.

use escarp_shaders::Program;

use crate::environment::Environment;
use crate::pipeline::Recipe;
use crate::{Draw, Targets};

/// As in `shaders/sky.wgsl`.
const SPOKES: u32 = 64;
const RINGS: u32 = 32;

/// Draws the sky, its clouds and the sun, in high dynamic range. The terrain's haze agrees with it.
pub struct Sky {
    pipeline: wgpu::RenderPipeline,
}

impl Sky {
    /// For a pass with these targets.
    pub fn new(device: &wgpu::Device, targets: Targets) -> Self {
        let groups = [&Environment::layout(device)];
        let mut recipe = Recipe { writes_depth: Some(false), ..Recipe::new(Program::Sky, "fragment", &groups) };
        recipe.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
        Self { pipeline: recipe.build(device, targets) }
    }

    /// Fills every pixel that is still at the far plane, so draw it after everything opaque.
    pub fn render(&self, pass: &mut wgpu::RenderPass, draw: &Draw) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &draw.environment, &[]);
        pass.draw(0..2 * (SPOKES + 1), 0..RINGS);
    }
}
