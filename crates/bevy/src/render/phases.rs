//! Puts one item in each of Bevy's opaque phases, which records every terrain's draws for that view.

use std::time::Instant;

use bevy::core_pipeline::core_3d::{CORE_3D_DEPTH_FORMAT, Opaque3d, Opaque3dBatchSetKey, Opaque3dBinKey};
use bevy::core_pipeline::deferred::AlphaMask3dDeferred;
use bevy::core_pipeline::prepass::{Opaque3dPrepass, OpaqueNoLightmap3dBatchSetKey, OpaqueNoLightmap3dBinKey};
use bevy::pbr::{MeshViewBindGroup, PrepassViewBindGroup, Shadow, ShadowBatchSetKey, ShadowBinKey};
use bevy::prelude::*;
use bevy::render::render_phase::{
    BinnedPhaseItem, BinnedRenderPhaseType, Draw, DrawError, DrawFunctionId, DrawFunctions, InputUniformIndex,
    TrackedRenderPass, ViewBinnedRenderPhases,
};
use bevy::render::render_resource::CachedRenderPipelineId;
use bevy::render::view::ViewUniformOffset;
use bevy::render::{Render, RenderStartup, RenderSystems};
use escarp::{DepthTarget, RenderError, Renderer, wgpu};

use super::extract::RenderTerrains;
use super::lighting::Pass;
use super::prepare::Frame;

/// Escarp has pipelines of its own.
const NO_PIPELINE: CachedRenderPipelineId = CachedRenderPipelineId::INVALID;

pub(super) fn add_to(render_app: &mut SubApp) {
    fn add<P: Phase>(render_app: &mut SubApp) {
        render_app
            .add_systems(RenderStartup, register::<P>)
            .add_systems(Render, queue::<P>.in_set(RenderSystems::Queue));
    }
    add::<Shadow>(render_app);
    add::<Opaque3dPrepass>(render_app);
    // Bevy skips its opaque deferred phase unless that holds a mesh.
    add::<AlphaMask3dDeferred>(render_app);
    add::<Opaque3d>(render_app);
}

trait Phase: BinnedPhaseItem {
    /// `None` for a shadow map.
    const PASS: Option<Pass>;

    fn keys(draw_function: DrawFunctionId) -> (Self::BatchSetKey, Self::BinKey);
}

impl Phase for Shadow {
    const PASS: Option<Pass> = None;

    fn keys(draw_function: DrawFunctionId) -> (Self::BatchSetKey, Self::BinKey) {
        let batch = ShadowBatchSetKey {
            pipeline: NO_PIPELINE,
            draw_function,
            material_bind_group_index: None,
            slabs: default(),
        };
        (batch, ShadowBinKey { asset_id: no_mesh() })
    }
}

impl Phase for Opaque3dPrepass {
    const PASS: Option<Pass> = Some(Pass::Prepass);

    fn keys(draw_function: DrawFunctionId) -> (Self::BatchSetKey, Self::BinKey) {
        let batch = OpaqueNoLightmap3dBatchSetKey {
            pipeline: NO_PIPELINE,
            draw_function,
            material_bind_group_index: None,
            slabs: default(),
        };
        (batch, OpaqueNoLightmap3dBinKey { asset_id: no_mesh() })
    }
}

impl Phase for AlphaMask3dDeferred {
    const PASS: Option<Pass> = Some(Pass::Deferred);

    fn keys(draw_function: DrawFunctionId) -> (Self::BatchSetKey, Self::BinKey) {
        Opaque3dPrepass::keys(draw_function)
    }
}

impl Phase for Opaque3d {
    const PASS: Option<Pass> = Some(Pass::Forward);

    fn keys(draw_function: DrawFunctionId) -> (Self::BatchSetKey, Self::BinKey) {
        let batch = Opaque3dBatchSetKey {
            pipeline: NO_PIPELINE,
            draw_function,
            material_bind_group_index: None,
            slabs: default(),
            lightmap_slab: None,
        };
        (batch, Opaque3dBinKey { asset_id: no_mesh() })
    }
}

fn no_mesh() -> bevy::asset::UntypedAssetId {
    AssetId::<Mesh>::default().untyped()
}

fn register<P: Phase>(functions: Res<DrawFunctions<P>>) {
    functions.write().add(DrawTerrains);
}

/// Phases keep their items from frame to frame, and adding this one again changes nothing.
fn queue<P: Phase>(
    mut phases: ResMut<ViewBinnedRenderPhases<P>>,
    mut id: Local<Option<DrawFunctionId>>,
    functions: Res<DrawFunctions<P>>,
) {
    let (batch, bin) = P::keys(*id.get_or_insert_with(|| functions.read().id::<DrawTerrains>()));
    let nobody = (Entity::PLACEHOLDER, Entity::PLACEHOLDER.into());
    for phase in phases.values_mut() {
        phase.add(batch.clone(), bin.clone(), nobody, InputUniformIndex::default(), BinnedRenderPhaseType::NonMesh);
    }
}

struct DrawTerrains;

impl<P: Phase> Draw<P> for DrawTerrains {
    fn draw<'w>(
        &mut self,
        world: &'w World,
        pass: &mut TrackedRenderPass<'w>,
        view: Entity,
        _: &P,
    ) -> Result<(), DrawError> {
        for terrain in world.resource::<RenderTerrains>().0.values() {
            let Some(stage) = &terrain.stage else { continue };
            let (Some(state), start) = (stage.views.get(&view), Instant::now()) else { continue };
            let recorder = Recorder { world, view, renderer: &stage.renderer, pass: pass.wgpu_pass() };
            if let Err(error) = recorder.record(&state.frame, P::PASS) {
                error_once!("A terrain's depth cannot be drawn: {error}");
            }
            *terrain.cpu_time.lock() += start.elapsed();
        }
        Ok(())
    }
}

struct Recorder<'a, 'encoder> {
    world: &'a World,
    view: Entity,
    renderer: &'a Renderer,
    pass: &'a mut wgpu::RenderPass<'encoder>,
}

impl Recorder<'_, '_> {
    fn record(mut self, frame: &Frame, pass: Option<Pass>) -> Result<(), RenderError> {
        match (frame, pass) {
            (Frame::Shadows(draw), None) => return self.depth(draw, 1),
            (Frame::Debug(draw), Some(Pass::Forward)) => self.renderer.render(self.pass, draw),
            (Frame::Lit(passes), Some(pass)) => match (passes.iter().find(|(lit, _)| *lit == pass), &passes[..]) {
                (Some((_, draw)), _) if self.bind_view(pass).is_some() => self.renderer.render(self.pass, draw),
                (None, [(Pass::Forward, draw)]) if pass == Pass::Prepass => {
                    let samples = self.world.get::<Msaa>(self.view).map_or(1, Msaa::samples);
                    return self.depth(draw, samples);
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn depth(self, draw: &escarp::Draw, samples: u32) -> Result<(), RenderError> {
        self.renderer.render_depth(self.pass, draw, DepthTarget { samples, ..DepthTarget::new(CORE_3D_DEPTH_FORMAT) })
    }

    /// Sets the groups that Bevy's lighting reads. `None` if Bevy has not made them.
    fn bind_view(&mut self, pass: Pass) -> Option<()> {
        if pass == Pass::Forward {
            let groups = self.world.get::<MeshViewBindGroup>(self.view)?;
            self.pass.set_bind_group(0, &*groups.main, &groups.main_offsets);
            self.pass.set_bind_group(1, &*groups.binding_array, &[]);
        } else {
            let group = self.world.resource::<PrepassViewBindGroup>().no_motion_vectors.as_ref()?;
            self.pass.set_bind_group(0, &**group, &[self.world.get::<ViewUniformOffset>(self.view)?.offset]);
        }
        Some(())
    }
}
