//! Culling changes no pixel.

use escarp::Optimisation::{Crests, Frustum, Horizon, TriState};
use escarp::{Shading, World};
use glam::UVec2;

use super::{Studio, gpu, shaded};
use crate::cameras::{cameras, without};
use crate::map::Map;
use crate::{MOUNTAINS, bare, world};

const SIZE: UVec2 = UVec2::new(160, 96);

fn assert_culling_is_unseen(maps: impl Iterator<Item = Map>, world: &World, shading: Shading) {
    let (gpu, mut occluded) = (gpu(), 0);
    for (seed, map) in (0..).zip(maps) {
        let mut studio = Studio::new(&gpu, map.terrain(world), SIZE, shaded(shading)).with_grain_for(seed);
        for (index, view) in cameras(&map, seed, SIZE).take(24).enumerate() {
            let pixel_error = [1.0, 4.0, 20.0][index % 3];
            let (culled, depths) = (studio.draw_with(&view, without(&[], pixel_error)), studio.depths());
            occluded += studio.patches.counters().occluded;
            for off in [&[TriState][..], &[Crests], &[Horizon], &[Frustum, Horizon]] {
                let whole = studio.draw_with(&view, without(off, pixel_error));
                let case = format!("map {seed}, camera {index}, without {off:?}");
                assert_eq!(culled.differences(&whole, 0), 0, "{case}");
                assert!(depths == studio.depths(), "{case}");
            }
        }
    }
    assert!(occluded > 100, "the horizon hid only {occluded} nodes");
}

#[test]
fn on_solid_ground() {
    assert_culling_is_unseen((0..8).map(|seed| Map::random(seed, 250)), &bare(), Shading::Plain);
}

#[test]
fn with_holes() {
    let maps = [10, 11, 12, 15, 16, 17].into_iter().map(|seed| Map::random(seed, 250).with_holes(seed));
    assert_culling_is_unseen(maps, &bare(), Shading::Plain);
}

#[test]
fn with_layers_shadows_and_water() {
    assert_culling_is_unseen([MOUNTAINS.clone()].into_iter(), &world("water-level = 300"), Shading::Full);
}
