//! Draws the sea's sheet, and then the mesh of the lakes and rivers.

use std::convert::Infallible;

use escarp_shaders::{Body, Program, WaterShader};
use escarp_water::Vertex;

use crate::Error;
use crate::environment::inland::InlandDraw;
use crate::environment::{RingMesh, mirror};
use crate::gpu::pipeline::{DepthTest, PipelineCache, Recipe, Targets};
use crate::gpu::recorder::Pass;
use crate::lighting::layouts;

/// As in `shaders/environment/water.wesl`, and with enough rings to reach 4,000 km.
const SHEET: RingMesh = RingMesh { spokes: 48, rings: 22 };
const VERTICES: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Sint32x2, 1 => Float32x2, 2 => Float32x3],
};

/// Draws the sea, lakes and rivers over the ground.
pub struct Water {
    device: wgpu::Device,
    targets: Targets,
    pipelines: PipelineCache<Key>,
}

#[derive(Clone, Copy, PartialEq)]
struct Key {
    body: Body,
    shader: WaterShader,
    is_reversed: bool,
}

/// The water in a frame.
#[derive(Clone, Debug)]
pub(crate) struct WaterDraw {
    pub has_sea: bool,
    pub inland: Option<InlandDraw>,
    pub is_submerged: bool,
    /// Whether a picture of the scene would be of any use to it.
    pub wants_mirror: bool,
    pub is_reversed: bool,
}

impl WaterDraw {
    pub fn draw_calls(&self) -> u32 {
        u32::from(self.has_sea) + self.inland.as_ref().map_or(0, |inland| inland.in_view().count() as u32)
    }
}

impl Water {
    /// For a pass with these targets, whose colour format must allow blending.
    pub fn new(device: &wgpu::Device, targets: Targets) -> Result<Self, Error> {
        // One pipeline is built at once, to refuse targets that cannot be drawn to.
        let (water, key) =
            (Self::lazy(device, targets), Key { body: Body::Sea, shader: WaterShader::Sky, is_reversed: true });
        water.pipelines.get(key, || water.build(key, |recipe| recipe.try_build(device)))?;
        Ok(water)
    }

    /// For targets that are known to be good.
    pub(crate) fn lazy(device: &wgpu::Device, targets: Targets) -> Self {
        Self { device: device.clone(), targets, pipelines: PipelineCache::default() }
    }

    fn build<T>(&self, Key { body, shader, is_reversed }: Key, finish: impl FnOnce(Recipe) -> T) -> T {
        let groups = [&layouts::environment(&self.device), &mirror::layout(&self.device)];
        let (groups, buffers) = (&groups[..if shader == WaterShader::Mirror { 2 } else { 1 }], [Some(VERTICES)]);
        let mut recipe = Recipe::new(Program::Water(body, shader), groups, Some(self.targets))
            .blended(Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING));
        recipe.depth = Some(DepthTest { target: self.targets.depth_alone(), is_reversed, writes: false });
        match body {
            Body::Sea => recipe.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip,
            Body::Inland => recipe.buffers = &buffers,
        }
        finish(recipe)
    }

    /// Without a `mirror`, it reflects only the sky.
    pub(crate) fn record_bodies(
        &self,
        pass: &mut Pass,
        draw: &WaterDraw,
        environment: &wgpu::BindGroup,
        mirror: Option<&wgpu::BindGroup>,
    ) {
        let shader = match mirror {
            _ if draw.is_submerged => WaterShader::Underside,
            Some(_) => WaterShader::Mirror,
            None => WaterShader::Sky,
        };
        let begin = |pass: &mut Pass, body| {
            let key = Key { body, shader, is_reversed: draw.is_reversed };
            let build = || Ok::<_, Infallible>(self.build(key, |recipe| recipe.build(&self.device)));
            let Ok(pipeline) = self.pipelines.get(key, build);
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, environment, &[]);
            mirror.into_iter().for_each(|mirror| pass.set_bind_group(1, mirror, &[]));
        };
        if draw.has_sea {
            begin(pass, Body::Sea);
            SHEET.draw(pass);
        }
        if let Some(inland) = &draw.inland {
            begin(pass, Body::Inland);
            inland.draw(pass);
        }
    }
}
