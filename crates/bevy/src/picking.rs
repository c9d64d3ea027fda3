//! A picking backend for the ground.

use bevy::camera::visibility::RenderLayers;
use bevy::picking::PickingSystems;
use bevy::picking::backend::ray::RayMap;
use bevy::picking::backend::{HitData, PointerHits};
use bevy::prelude::*;

use crate::LoadedTerrain;
use crate::queries::cast_ray;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, send_hits.run_if(resource_exists::<RayMap>).in_set(PickingSystems::Backend));
}

fn send_hits(
    rays: Res<RayMap>,
    cameras: Query<(&Camera, Option<&RenderLayers>)>,
    terrains: Query<(Entity, &LoadedTerrain, &InheritedVisibility, Option<&RenderLayers>)>,
    mut hits: MessageWriter<PointerHits>,
) {
    for (id, &ray) in rays.iter() {
        let Ok((camera, seen_layers)) = cameras.get(id.camera) else { continue };
        let shown = terrains.iter().filter(|(_, _, visibility, layers)| {
            visibility.get() && layers.unwrap_or_default().intersects(seen_layers.unwrap_or_default())
        });
        let picks: Vec<_> = shown
            .filter_map(|(entity, terrain, ..)| cast_ray(entity, terrain, ray, f32::INFINITY))
            .map(|hit| (hit.terrain, HitData::new(id.camera, hit.distance, Some(hit.point), Some(hit.normal))))
            .collect();
        if !picks.is_empty() {
            hits.write(PointerHits::new(id.pointer, picks, camera.order as f32));
        }
    }
}
