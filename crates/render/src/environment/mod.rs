//! The sky and water passes. Each is a mesh of rings around the eye that its vertex shader makes up.

use std::sync::OnceLock;

use escarp_shaders::Program;

use crate::gpu::pipeline::{DepthTest, Recipe};
use crate::gpu::recorder::Pass;
use crate::renderer::draw::Part;
use crate::renderer::shared::environment_layout;
use crate::{Draw, DrawInfo, Error, Targets};

/// Draws the sky, its clouds and the sun. The terrain's haze agrees with it.
pub struct Sky(Rings);

impl Sky {
    /// As in `shaders/environment/sky.wesl`.
    const SPOKES_AND_RINGS: (u32, u32) = (64, 32);

    /// For a pass with these targets.
    pub fn new(device: &wgpu::Device, targets: Targets) -> Result<Self, Error> {
        Rings::new(device, targets, Program::Sky, None).map(Self)
    }

    /// Fills every pixel that is still at the far plane, so draw it after everything opaque.
    pub fn render(&self, pass: &mut wgpu::RenderPass, draw: &Draw) {
        self.record(&mut Pass::new(pass), draw);
    }

    pub(crate) fn record(&self, pass: &mut Pass, draw: &Draw) {
        self.0.record(pass, draw, Part::Sky, Self::SPOKES_AND_RINGS);
    }
}

/// Draws a level sheet of water over the ground.
pub struct Water(Rings);

impl Water {
    /// As in `shaders/environment/water.wesl`, and enough rings to reach 4,000 km.
    const SPOKES_AND_RINGS: (u32, u32) = (48, 22);

    /// For a pass with these targets, whose colour format must allow blending.
    pub fn new(device: &wgpu::Device, targets: Targets) -> Result<Self, Error> {
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        Rings::new(device, targets, Program::Water, blend).map(Self)
    }

    /// Blends over what is there, so draw it after the terrain and the sky. It draws nothing unless the terrain has a
    /// water level and the shading is [full](crate::Shading::Full).
    pub fn render(&self, pass: &mut wgpu::RenderPass, draw: &Draw) {
        self.record(&mut Pass::new(pass), draw);
    }

    pub(crate) fn record(&self, pass: &mut Pass, draw: &Draw) {
        if draw.has_water {
            self.0.record(pass, draw, Part::Water, Self::SPOKES_AND_RINGS);
        }
    }
}

struct Rings {
    device: wgpu::Device,
    targets: Targets,
    program: Program,
    blend: Option<wgpu::BlendState>,
    /// For standard depth, and for reversed.
    pipelines: [OnceLock<wgpu::RenderPipeline>; 2],
}

impl Rings {
    fn new(
        device: &wgpu::Device,
        targets: Targets,
        program: Program,
        blend: Option<wgpu::BlendState>,
    ) -> Result<Self, Error> {
        let mut rings = Self { device: device.clone(), targets, program, blend, pipelines: Default::default() };
        rings.pipelines[1] = rings.with_recipe(true, |recipe| recipe.try_build(device))?.into();
        Ok(rings)
    }

    fn with_recipe<T>(&self, is_reversed: bool, build: impl FnOnce(Recipe) -> T) -> T {
        let groups = [&environment_layout(&self.device)];
        let mut recipe = Recipe::new(self.program, &groups, Some(self.targets)).blended(self.blend);
        recipe.depth = Some(DepthTest { target: self.targets.depth_alone(), is_reversed, writes: false });
        recipe.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
        build(recipe)
    }

    fn record(&self, pass: &mut Pass, draw: &Draw, part: Part, (spokes, rings): (u32, u32)) {
        let is_reversed = draw.facing.is_reversed;
        let build = || self.with_recipe(is_reversed, |recipe| recipe.build(&self.device));
        if pass.admits(|| DrawInfo::new("rings", rings, 2 * spokes)) {
            pass.group(part.label(), |pass| {
                pass.set_pipeline(self.pipelines[usize::from(is_reversed)].get_or_init(build));
                pass.set_bind_group(0, &draw.environment, &[]);
                pass.draw(0..2 * (spokes + 1), 0..rings);
            });
        }
    }
}
