//! Questions about the ground, in Bevy's types.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use escarp::WaterPoint;

use crate::LoadedTerrain;

/// Heights, rays and materials of every loaded terrain, in world space and for exactly the triangles of full detail.
///
/// It never waits. The answer is `None` off the map, in a hole, and where streamed ground has not loaded; a
/// [`LoadedTerrain`]'s own [`queries`](escarp::Terrain::queries) tell those apart. Places are `(x, z)`, and where
/// terrains overlap, the highest answers.
#[derive(SystemParam)]
pub struct Terrains<'w, 's> {
    loaded: Query<'w, 's, (Entity, &'static LoadedTerrain)>,
}

/// Where a ray meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TerrainHit {
    /// Whose ground it is.
    pub terrain: Entity,
    /// On the surface.
    pub point: Vec3,
    /// The upward unit normal of the triangle there.
    pub normal: Vec3,
    /// From the ray's origin.
    pub distance: f32,
}

impl Terrains<'_, '_> {
    /// The height of the ground.
    pub fn height_at(&self, at: Vec2) -> Option<f32> {
        self.highest(at).map(|(_, height)| height as f32)
    }

    /// The upward unit normal of the triangle there.
    pub fn normal_at(&self, at: Vec2) -> Option<Vec3> {
        self.highest(at)?.0.queries().normal_at(at.x.into(), at.y.into()).ok()
    }

    /// The layers that show there, strongest first: each one's index among its world's layers, and its weight.
    pub fn material_at(&self, at: Vec2) -> Option<Vec<(usize, f32)>> {
        self.highest(at)?.0.queries().material_at(at.x.into(), at.y.into()).ok()
    }

    /// Any sea, lake or river over the ground there.
    pub fn water_at(&self, at: Vec2) -> Option<WaterPoint> {
        self.highest(at)?.0.queries().water_at(at.x.into(), at.y.into()).ok()?
    }

    /// Where a ray first hits any ground within `reach`, which may be infinite.
    pub fn cast_ray(&self, ray: Ray3d, reach: f32) -> Option<TerrainHit> {
        let hits = self.loaded.iter().filter_map(|(entity, terrain)| cast_ray(entity, terrain, ray, reach));
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn highest(&self, at: Vec2) -> Option<(&LoadedTerrain, f64)> {
        let heights =
            self.loaded.iter().map(|(_, it)| Some((it, it.queries().height_at(at.x.into(), at.y.into()).ok()?)));
        heights.flatten().max_by(|(_, a), (_, b)| a.total_cmp(b))
    }
}

pub(crate) fn cast_ray(entity: Entity, terrain: &LoadedTerrain, ray: Ray3d, reach: f32) -> Option<TerrainHit> {
    let hit = terrain.queries().cast_ray(ray.origin.as_dvec3(), ray.direction.as_dvec3(), reach.into()).ok()??;
    Some(TerrainHit { terrain: entity, point: hit.point.as_vec3(), normal: hit.normal, distance: hit.distance as f32 })
}
