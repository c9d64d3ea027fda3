//! The renderer's calls for a game's own meshes.

use escarp_quadtree::PatchList;

use crate::gpu::recorder::{Pass, Recorder};
use crate::lighting::layouts;
use crate::objects::{OwnMeshes, Seen};
use crate::renderer::prepare::Things;
use crate::{Draw, Error, Renderer, Targets};

impl Renderer {
    /// As [`Self::prepare`] or, if anything was `seen`, [`Self::prepare_populated`]. It also has the game's `meshes`
    /// draw themselves into the shadow maps of the sun and the lamps.
    pub fn prepare_with_meshes(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        patches: &PatchList,
        seen: Option<Seen>,
        meshes: OwnMeshes,
    ) -> Result<Draw, Error> {
        self.prepare_scene(&mut Recorder::new(encoder), patches, Things { seen, meshes: Some(meshes) }, None)
    }

    /// Has `meshes` draw themselves in the pass that [`Self::render`] draws in, before or after it. The `draw` must be
    /// from [`Self::prepare_with_meshes`].
    pub fn render_meshes(&self, pass: &mut wgpu::RenderPass, draw: &Draw, meshes: OwnMeshes) -> Result<(), Error> {
        self.record_meshes(&mut Pass::new(pass), draw, meshes)
    }

    /// WGSL to join to the shaders of a game's meshes, which lights them as props are lit. A
    /// [`MeshShader`](crate::MeshShader) has it already. It reads [`MeshPass::light`](crate::MeshPass::light) at the index
    /// `group`, and each `relative` is a position less the view's eye.
    ///
    /// | Function | Gives |
    /// |---|---|
    /// | `terrain_clip(relative) -> vec4f` | The vertex's position, in the picture or the shadow map that is being drawn |
    /// | `terrain_shade(TerrainMeshPoint) -> TerrainShaded` | The fragment shader's output for these `targets`: its `colour`, and any `motion` |
    /// | `terrain_light_on(relative, normal) -> TerrainLight` | `sun`, `past_clouds`, `sky` and `lamplight`, as a [`Lighting`](crate::Lighting) receives them |
    /// | `terrain_motion(relative, moved: vec3f) -> vec2f` | A motion vector, as for [`Targets::motion`] |
    ///
    /// `TerrainMeshPoint` is `(relative: vec3f, normal: vec3f, albedo: vec3f, roughness: f32, emissive: vec3f,
    /// translucency: f32, moved: vec3f)`. Colours are in linear light, and `moved` is the metres that the point has gone
    /// since the view's last frame. The module's other names start with `escarp_`.
    pub fn mesh_wgsl(group: u32, targets: Targets) -> String {
        escarp_shaders::mesh(group, targets.output())
    }

    /// The layout of the bind group that [`Self::mesh_wgsl`] reads.
    pub fn mesh_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
        layouts::light(device)
    }
}
