//! Bevy's cameras and shadow maps, as Escarp's views.

use bevy::camera::MainPassResolutionOverride;
use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::pbr::{
    ExtractedDirectionalLight, ExtractedPointLight, LightEntity, MeshPipelineKey, ViewKeyCache, ViewLightEntities,
};
use bevy::prelude::*;
use bevy::render::camera::TemporalJitter;
use bevy::render::view::ExtractedView;
use escarp::{Sun, Targets, View};

pub(super) struct CameraView<'a> {
    pub entity: Entity,
    pub view: View,
    pub layers: &'a RenderLayers,
    /// All that Bevy's own pipelines for it depend on.
    pub key: MeshPipelineKey,
    cascades: &'a [Entity],
}

impl CameraView<'_> {
    pub fn targets(&self) -> Targets {
        let samples = self.key.msaa_samples();
        Targets { depth: CORE_3D_DEPTH_FORMAT, samples, ..Targets::new(self.key.target_format()) }
    }
}

/// A cascade, a spot light's map or one face of a point light's.
pub(super) struct ShadowView {
    pub entity: Entity,
    pub view: View,
    /// The same, ending at its light's range, since Bevy's has no far plane.
    pub in_range: View,
    /// The camera whose mesh it must be of, or else the ground would shade itself.
    pub detail: View,
}

#[derive(QueryData)]
struct Camera {
    entity: Entity,
    view: &'static ExtractedView,
    layers: Option<&'static RenderLayers>,
    jitter: Option<&'static TemporalJitter>,
    resolution: Option<&'static MainPassResolutionOverride>,
    lights: Option<&'static ViewLightEntities>,
}

#[derive(SystemParam)]
pub(super) struct Views<'w, 's> {
    cameras: Query<'w, 's, Camera, With<Camera3d>>,
    shadows: Query<'w, 's, (Entity, &'static ExtractedView, &'static LightEntity, &'static RenderLayers)>,
    suns: Query<'w, 's, (&'static ExtractedDirectionalLight, &'static RenderLayers)>,
    lamps: Query<'w, 's, &'static ExtractedPointLight>,
    keys: Res<'w, ViewKeyCache>,
}

impl Views<'_, '_> {
    pub fn cameras(&self) -> Vec<CameraView<'_>> {
        let cameras = self.cameras.iter().filter_map(|camera| {
            let view = view_of(camera.view);
            let size = camera.resolution.map_or(view.size, |size| size.0);
            // Bevy's jitter moves the projection's centre, and so the picture the other way.
            let jitter = camera.jitter.map_or(Vec2::ZERO, |jitter| -jitter.offset);
            let view = View { size, jitter, ..view }.checked();
            Some(CameraView {
                entity: camera.entity,
                view: view.inspect_err(|error| warn_once!("Terrain is not drawn for a camera: {error}")).ok()?,
                layers: camera.layers.unwrap_or_default(),
                key: *self.keys.get(&camera.view.retained_view_entity)?,
                cascades: camera.lights.map_or(&[], |lights| &lights.lights),
            })
        });
        cameras.collect()
    }

    /// Those that something on these `layers` casts into.
    pub fn shadows(&self, cameras: &[CameraView], layers: &RenderLayers) -> Vec<ShadowView> {
        let lit = self.shadows.iter().filter(|(.., of_light)| of_light.intersects(layers));
        let views = lit.filter_map(|(entity, extracted, light, _)| {
            let view = view_of(extracted).checked().ok()?;
            let (camera, in_range) = match *light {
                LightEntity::Directional { .. } => (cameras.iter().find(|it| it.cascades.contains(&entity))?, view),
                LightEntity::Point { light_entity, .. } | LightEntity::Spot { light_entity } => {
                    let distance = |camera: &CameraView| camera.view.eye.distance_squared(view.eye);
                    let nearest = cameras.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
                    (nearest, ending_at(view, self.lamps.get(light_entity).ok()?.range)?)
                }
            };
            Some(ShadowView { entity, view, in_range, detail: camera.view })
        });
        views.collect()
    }

    /// The directional light that has shadows, or else the brightest.
    pub fn sun(&self, layers: &RenderLayers) -> Sun {
        let lights = self.suns.iter().filter(|(_, of_light)| of_light.intersects(layers)).map(|(light, _)| light);
        let sun = lights.max_by(|a, b| {
            a.shadow_maps_enabled.cmp(&b.shadow_maps_enabled).then(a.illuminance.total_cmp(&b.illuminance))
        });
        sun.map(|sun| sun.transform.back()).map_or(Sun::OFF, |to_sun| Sun {
            azimuth: to_sun.x.atan2(-to_sun.z).to_degrees(),
            elevation: to_sun.y.clamp(-1.0, 1.0).asin().to_degrees(),
        })
    }
}

fn view_of(view: &ExtractedView) -> View {
    View {
        eye: view.world_from_view.translation().as_dvec3(),
        basis: view.world_from_view.affine().matrix3.into(),
        projection: view.clip_from_view,
        size: view.viewport.zw(),
        jitter: Vec2::ZERO,
    }
}

/// Gives a far plane to a perspective view with reversed depth. `None` if that leaves nothing.
fn ending_at(mut view: View, far: f32) -> Option<View> {
    let near = view.near().filter(|&near| near < far)?;
    view.projection.z_axis.z = near / (far - near);
    view.projection.w_axis.z = near * far / (far - near);
    view.checked().ok()
}
