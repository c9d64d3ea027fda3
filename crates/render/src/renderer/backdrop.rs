//! Draws the sky and the water for a frame that is ready.

use crate::environment::{Sky, Water};
use crate::gpu::recorder::Pass;
use crate::renderer::draw::{Draw, Part};

impl Sky {
    /// Fills every pixel that is still at the far plane, so draw it after everything opaque.
    pub fn render(&self, pass: &mut wgpu::RenderPass, draw: &Draw) {
        self.record(&mut Pass::new(pass), draw);
    }

    pub(crate) fn record(&self, pass: &mut Pass, draw: &Draw) {
        pass.group(Part::Sky.label(), |pass| self.record_dome(pass, &draw.environment, draw.facing.is_reversed));
    }
}

impl Water {
    /// Blends over what is there, so draw it after the terrain and the sky. It draws nothing unless the terrain has
    /// water and the shading is [full](crate::Shading::Full). Here it mirrors only the sky: the land takes a
    /// [`Compositor`](crate::Compositor).
    pub fn render(&self, pass: &mut wgpu::RenderPass, draw: &Draw) {
        self.record(&mut Pass::new(pass), draw, None);
    }

    pub(crate) fn record(&self, pass: &mut Pass, draw: &Draw, mirror: Option<&wgpu::BindGroup>) {
        if let Some(water) = &draw.water {
            pass.group(Part::Water.label(), |pass| self.record_bodies(pass, water, &draw.environment, mirror));
        }
    }
}
