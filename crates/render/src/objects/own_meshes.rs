//! A game's own meshes, in Escarp's light and in its shadow maps.

use std::ops::{Deref, DerefMut};

use escarp_scene::Sphere;
use escarp_shaders::Shader;

use super::pipelines::CASTER_DEPTH;
use crate::gpu::pipeline::{DepthTest, Facing, PipelineCache, Recipe};
use crate::gpu::recorder::Pass;
use crate::lighting::layouts;
use crate::terrain::game::SharedLighting;
use crate::{DrawInfo, Error, Targets};

/// What a game draws itself in one frame: characters, vehicles, anything skinned or moving.
#[derive(Clone, Copy)]
pub struct OwnMeshes<'a> {
    /// Spheres around those that cast shadows, in the game's space. Only the parts of shadow maps that they reach are
    /// drawn, so a mesh outside them casts part of a shadow or none.
    pub casters: &'a [Sphere],
    /// Draws them all, in the picture or in a shadow map. It is called a few times a frame, and sets no viewport or
    /// scissor.
    pub draw: &'a dyn Fn(&mut MeshPass) -> Result<(), Error>,
}

impl OwnMeshes<'_> {
    /// What a pipeline for a [shadow map](MeshPass::is_shadow) needs, if it is not a [`MeshShader`]'s. It has one
    /// sample and no colour target.
    pub fn caster_depth() -> wgpu::DepthStencilState {
        CASTER_DEPTH.state()
    }

    pub(crate) fn record(&self, pass: &mut Pass, light: &wgpu::BindGroup, canvas: Canvas) -> Result<(), Error> {
        match pass.admits(|| DrawInfo::new("the game's meshes", 1, 0)) {
            true => (self.draw)(&mut MeshPass { raw: pass, light, canvas }),
            false => Ok(()),
        }
    }
}

/// What a pass draws into.
#[derive(Clone, PartialEq)]
pub(crate) enum Canvas {
    ShadowMap,
    Picture { targets: Targets, facing: Facing, lighting: Option<SharedLighting> },
}

/// A render pass for [`OwnMeshes`].
pub struct MeshPass<'a, 'encoder> {
    raw: &'a mut wgpu::RenderPass<'encoder>,
    light: &'a wgpu::BindGroup,
    canvas: Canvas,
}

impl<'a> MeshPass<'a, '_> {
    /// Sets the pipeline that suits this pass, and Escarp's bind group. On first use the pipeline is built, and an
    /// error holds the compiler's message.
    pub fn set_shader(&mut self, shader: &MeshShader) -> Result<(), Error> {
        self.raw.set_pipeline(&shader.pipelines.get(self.canvas.clone(), || shader.build(&self.canvas))?);
        self.raw.set_bind_group(shader.groups.len() as u32, self.light, &[]);
        Ok(())
    }

    /// Whether it draws into a shadow map. Leave out what casts no shadow.
    pub fn is_shadow(&self) -> bool {
        self.canvas == Canvas::ShadowMap
    }

    /// What the picture is drawn into, for pipelines of the game's own making. A [`Compositor`](crate::Compositor)'s
    /// have motion vectors once it has used temporal anti-aliasing.
    pub fn targets(&self) -> Option<Targets> {
        if let Canvas::Picture { targets, .. } = self.canvas { Some(targets) } else { None }
    }

    /// The bind group for [`Renderer::mesh_wgsl`](crate::Renderer::mesh_wgsl), for pipelines of the game's own making.
    pub fn light(&self) -> &'a wgpu::BindGroup {
        self.light
    }
}

impl<'encoder> Deref for MeshPass<'_, 'encoder> {
    type Target = wgpu::RenderPass<'encoder>;

    fn deref(&self) -> &Self::Target {
        self.raw
    }
}

impl DerefMut for MeshPass<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.raw
    }
}

/// A game's shader for opaque triangles, with a pipeline for each kind of [`MeshPass`]. Front faces are anticlockwise,
/// and only they are seen; both sides cast shadows.
pub struct MeshShader {
    device: wgpu::Device,
    wgsl: String,
    groups: Vec<wgpu::BindGroupLayout>,
    buffers: Vec<Option<wgpu::VertexBufferLayout<'static>>>,
    pipelines: PipelineCache<Canvas>,
}

impl MeshShader {
    /// `wgsl` has entry points named `vertex` and `fragment`, and calls the functions of
    /// [`Renderer::mesh_wgsl`](crate::Renderer::mesh_wgsl). The game's bind `groups` count from 0, and Escarp's follows.
    /// A mistake in the WGSL is an error, which holds the compiler's message.
    pub fn new(
        device: &wgpu::Device,
        wgsl: &str,
        groups: &[&wgpu::BindGroupLayout],
        buffers: &[wgpu::VertexBufferLayout<'static>],
    ) -> Result<Self, Error> {
        let shader = Self {
            device: device.clone(),
            wgsl: wgsl.into(),
            groups: groups.iter().copied().cloned().collect(),
            buffers: buffers.iter().cloned().map(Some).collect(),
            pipelines: PipelineCache::default(),
        };
        shader.pipelines.get(Canvas::ShadowMap, || shader.build(&Canvas::ShadowMap))?;
        Ok(shader)
    }

    fn build(&self, canvas: &Canvas) -> Result<wgpu::RenderPipeline, Error> {
        let light = layouts::light(&self.device);
        let groups = Vec::from_iter(self.groups.iter().chain([&light]));
        let shader = |output, fragment: Option<&str>| Shader {
            wgsl: format!("{}\n{}", self.wgsl, escarp_shaders::mesh(self.groups.len() as u32, output)),
            vertex: "vertex".into(),
            fragment: fragment.map(String::from),
        };
        let mut recipe = Recipe {
            label: "escarp game's mesh".into(),
            shader: shader(Default::default(), None),
            groups: &groups,
            buffers: &self.buffers,
            primitive: Default::default(),
            colours: Vec::new(),
            depth: Some(CASTER_DEPTH),
        };
        if let Canvas::Picture { targets, facing, lighting } = canvas {
            let escarps = || [targets.colour].into_iter().chain(targets.motion).map(|it| Some(it.into())).collect();
            recipe.shader = shader(targets.output(), Some("fragment"));
            recipe.primitive.cull_mode = facing.culled;
            recipe.colours = lighting.as_ref().map_or_else(escarps, |lighting| lighting.0.targets.clone());
            let is_reversed = facing.is_reversed;
            recipe.depth = Some(DepthTest { target: targets.depth_alone(), is_reversed, writes: true });
        }
        recipe.try_build(&self.device)
    }
}
