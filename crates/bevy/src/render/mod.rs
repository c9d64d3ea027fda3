//! Draws terrains in Bevy's own passes.
//!
//! A frame [`extract`]s each terrain, finds the [`views`] of cameras and lights, and has Escarp select and [`prepare`]
//! for each. Escarp's shaders call Bevy's lighting, which [`lighting`] links for each kind of pass, and one item in each of
//! Bevy's [`phases`] records the draws.

mod extract;
mod lighting;
mod phases;
mod prepare;
mod views;

use bevy::asset::AssetEventSystems;
use bevy::prelude::*;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};

pub(crate) fn plugin(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    render_app
        .init_gpu_resource::<extract::RenderTerrains>()
        .init_gpu_resource::<lighting::Lightings>()
        .init_resource::<lighting::ShaderLibrary>()
        .add_systems(ExtractSchedule, (extract::extract_terrains, lighting::extract_shaders))
        .add_systems(
            Render,
            (
                prepare::prepare_terrains.in_set(RenderSystems::PrepareResources),
                prepare::publish_stats.in_set(RenderSystems::Cleanup),
            ),
        );
    phases::add_to(render_app);
    app.add_systems(PostUpdate, crate::layers::copy_images.after(AssetEventSystems));
}
