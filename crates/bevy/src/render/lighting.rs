//! Links Bevy's lighting to WGSL for each kind of pass, and makes it a [`Lighting`] of Escarp's.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::core_pipeline::prepass::prepass_target_descriptors;
use bevy::ecs::system::SystemParam;
use bevy::mesh::{MeshVertexBufferLayouts, PrimitiveTopology};
use bevy::pbr::{MeshPipeline, MeshPipelineKey, PrepassPipeline};
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::render_resource::{BindGroupLayoutDescriptor, PipelineCache, SpecializedMeshPipeline};
use bevy::render::renderer::RenderDevice;
use bevy::shader::{ShaderCache, ShaderCacheError, ShaderCacheSource, ShaderDefVal};
use bevy::tasks::Task;
use escarp::{Draw, Lighting, LightingPass, RenderError, wgpu};
use parking_lot::Mutex;

use crate::asset::in_background;

/// The linker does not know `TerrainSurface`, so this joins the two afterwards.
const ADAPTER: &str = include_str!("adapter.wgsl");
const SURFACE: &str = include_str!("surface.wesl");

/// Which of a camera's passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pass {
    /// Normals and motion vectors.
    Prepass,
    /// Those, and the G-buffer.
    Deferred,
    Forward,
}

impl Pass {
    /// Those in which a camera with this `key` needs more than depth.
    pub fn all_of(key: MeshPipelineKey) -> &'static [Self] {
        if key.contains(MeshPipelineKey::DEFERRED_PREPASS) {
            &[Self::Deferred]
        } else if key.intersects(MeshPipelineKey::NORMAL_PREPASS | MeshPipelineKey::MOTION_VECTOR_PREPASS) {
            &[Self::Prepass, Self::Forward]
        } else {
            &[Self::Forward]
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct LightingKey {
    pub pass: Pass,
    pub view: MeshPipelineKey,
    pub receives_shadows: bool,
    pub has_distant_shadows: bool,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum LightingError {
    /// Worth trying again.
    #[error("Bevy's shaders have not loaded")]
    NotYet,
    #[error("Bevy's lighting could not be linked: {0}")]
    Link(String),
    #[error(transparent)]
    Render(#[from] RenderError),
}

/// Those that have been linked, which all terrains share. Only background tasks lock it.
#[derive(Resource, Default)]
pub(super) struct Lightings(Arc<Mutex<HashMap<LightingKey, Arc<LightingPass>>>>);

/// A copy of every shader, since Bevy's pipeline cache does not give out what it links.
#[derive(Resource, Default)]
pub(super) struct ShaderLibrary(Arc<Vec<(AssetId<Shader>, Shader)>>);

pub(super) fn extract_shaders(
    mut library: ResMut<ShaderLibrary>,
    mut events: Extract<MessageReader<AssetEvent<Shader>>>,
    shaders: Extract<Res<Assets<Shader>>>,
) {
    if events.read().count() > 0 || library.0.is_empty() {
        library.0 = Arc::new(shaders.iter().map(|(id, shader)| (id, shader.clone())).collect());
    }
}

#[derive(SystemParam)]
pub(super) struct Compiler<'w> {
    lightings: Res<'w, Lightings>,
    library: Res<'w, ShaderLibrary>,
    meshes: Res<'w, MeshPipeline>,
    prepass: Res<'w, PrepassPipeline>,
    pipelines: Res<'w, PipelineCache>,
    device: Res<'w, RenderDevice>,
}

/// What Bevy's own materials would be given in a pass.
struct Recipe {
    defs: Vec<ShaderDefVal>,
    groups: Vec<wgpu::BindGroupLayout>,
    targets: Vec<Option<wgpu::ColorTargetState>>,
}

impl Compiler<'_> {
    /// Makes a lighting, with all the pipelines that frames like `draw` need.
    pub fn start(&self, key: LightingKey, draw: Draw) -> Task<Result<Arc<LightingPass>, LightingError>> {
        let (lightings, library) = (self.lightings.0.clone(), self.library.0.clone());
        let (recipe, device) = (self.recipe(key), self.device.wgpu_device().clone());
        in_background(move || {
            let known = lightings.lock().get(&key).cloned();
            let lighting = match known {
                Some(lighting) => lighting,
                None => {
                    let Recipe { defs, groups, targets } = recipe?;
                    let lighting = Lighting { wgsl: link(&library, &defs)? + ADAPTER, groups, targets };
                    let made = LightingPass::new(&device, lighting, CORE_3D_DEPTH_FORMAT, key.view.msaa_samples());
                    lightings.lock().entry(key).or_insert(made.into()).clone()
                }
            };
            lighting.light(&draw)?;
            Ok(lighting)
        })
    }

    fn recipe(&self, key: LightingKey) -> Result<Recipe, LightingError> {
        let mut recipe = match key.pass {
            Pass::Forward => self.forward(key.view)?,
            Pass::Prepass | Pass::Deferred => self.prepass(key.view, key.pass == Pass::Deferred),
        };
        // Bevy's pipeline cache adds these three to every shader.
        let storage_buffers = self.device.limits().max_storage_buffers_per_shader_stage;
        recipe.defs.extend([
            ShaderDefVal::UInt("AVAILABLE_STORAGE_BUFFER_BINDINGS".into(), storage_buffers),
            flag("AVAILABLE_STORAGE_BUFFER_BINDINGS__GE_3", storage_buffers >= 3),
            flag("AVAILABLE_STORAGE_BUFFER_BINDINGS__GE_6", storage_buffers >= 6),
            flag("RECEIVES_SHADOWS", key.receives_shadows),
            flag("DISTANT_SHADOWS", key.has_distant_shadows),
        ]);
        Ok(recipe)
    }

    /// Asks how Bevy would draw a mesh there, and takes the view's share of that.
    fn forward(&self, view: MeshPipelineKey) -> Result<Recipe, LightingError> {
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, Vec::<Vec3>::new());
        let layout = mesh.get_mesh_vertex_buffer_layout(&mut MeshVertexBufferLayouts::default());
        let pipeline = self.meshes.specialize(view, &layout).map_err(|it| LightingError::Link(it.to_string()))?;
        let fragment = pipeline.fragment.unwrap_or_default();
        let groups = pipeline.layout.iter().take(2).map(|group| self.layout(group)).collect();
        Ok(Recipe { defs: fragment.shader_defs, groups, targets: fragment.targets })
    }

    fn prepass(&self, view: MeshPipelineKey, is_deferred: bool) -> Recipe {
        let has_normals = view.contains(MeshPipelineKey::NORMAL_PREPASS);
        let has_motion = view.contains(MeshPipelineKey::MOTION_VECTOR_PREPASS);
        let defs = vec![
            flag("PREPASS_PIPELINE", true),
            flag("PREPASS_FRAGMENT", true),
            flag("NORMAL_PREPASS", has_normals),
            flag("MOTION_VECTOR_PREPASS", has_motion),
            flag("DEFERRED_PREPASS", is_deferred),
        ];
        let groups = vec![self.layout(&self.prepass.view_layout_no_motion_vectors)];
        Recipe { defs, groups, targets: prepass_target_descriptors(has_normals, has_motion, is_deferred) }
    }

    fn layout(&self, descriptor: &BindGroupLayoutDescriptor) -> wgpu::BindGroupLayout {
        wgpu::BindGroupLayout::clone(&self.pipelines.get_bind_group_layout(descriptor))
    }
}

fn flag(name: &'static str, is_set: bool) -> ShaderDefVal {
    ShaderDefVal::Bool(name.into(), is_set)
}

fn link(library: &[(AssetId<Shader>, Shader)], defs: &[ShaderDefVal]) -> Result<String, LightingError> {
    let mut linker = ShaderCache::new((), |(), source, _| match source {
        ShaderCacheSource::Wgsl(wgsl) => Ok(wgsl),
        ShaderCacheSource::SpirV(_) => unreachable!("WESL links to WGSL"),
    });
    library.iter().for_each(|(id, shader)| _ = linker.set_shader(*id, shader.clone()));
    let root = AssetId::default();
    linker.set_shader(root, Shader::from_wesl(SURFACE, "embedded://bevy_escarp/surface.wesl"));
    match linker.get(0, root, defs) {
        Ok(wgsl) => Ok(String::clone(&wgsl)),
        Err(ShaderCacheError::ShaderImportNotYetAvailable) => Err(LightingError::NotYet),
        Err(error) => Err(LightingError::Link(error.to_string())),
    }
}
