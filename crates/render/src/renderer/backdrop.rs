//! Draws the sky and the water for a frame that is ready.

use crate::environment::{Sky, Water, WaterDraw};
use crate::gpu::recorder::Pass;
use crate::renderer::draw::{Draw, Part};

impl Sky {
    /// Fills every pixel that is still at the far plane, so draw it after everything opaque.
    pub fn render(&self, pass: &mut wgpu::RenderPass, draw: &Draw) {
        self.record(&mut Pass::new(pass), draw);
    }

    pub(crate) fn record(&self, pass: &mut Pass, draw: &Draw) {
        pass.group(Part::Sky.label(), |pass| self.dome.record(pass, &draw.environment, draw.facing.is_reversed));
    }
}

impl Water {
    /// Blends over what is there, so draw it after the terrain and the sky. It draws nothing unless the terrain has
    /// water and the shading is [full](crate::Shading::Full).
    pub fn render(&self, pass: &mut wgpu::RenderPass, draw: &Draw) {
        self.record(&mut Pass::new(pass), draw);
    }

    pub(crate) fn record(&self, pass: &mut Pass, draw: &Draw) {
        let Some(WaterDraw { has_sea, inland }) = &draw.water else { return };
        pass.group(Part::Water.label(), |pass| {
            if *has_sea {
                self.sheet.record(pass, &draw.environment, draw.facing.is_reversed);
            }
            inland
                .iter()
                .for_each(|inland| self.inland.record(pass, inland, &draw.environment, draw.facing.is_reversed));
        });
    }
}
