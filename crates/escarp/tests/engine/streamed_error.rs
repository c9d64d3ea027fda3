//! The pixel error of streamed ground: what keeps it under default budgets, and what is said when it is not kept.

use escarp::Optimisation::{Frustum, Horizon};
use escarp::heightmap::Heightmap;
use escarp::{LoadOptions, PatchList, SourceError, Terrain, TileSource, View, Window};
use glam::{DVec2, DVec3, UVec2};

use crate::cameras::{cameras, without};
use crate::map::Map;
use crate::mesh::worst_pixel_error;
use crate::streaming::{PICTURE, RANGE, budget, eventually, streamed};
use crate::{bare, world};

#[test]
fn a_list_that_lacks_tiles_knows_what_error_it_draws() {
    let mut overruns = 0;
    for kilobytes in [300, 700, 1500, 3000, 20_000] {
        let (mut terrain, mut patches) = (streamed(&bare(), kilobytes), PatchList::default());
        terrain.settings = without(&[Frustum, Horizon], 4.0);
        for view in cameras(&RANGE, 5, PICTURE * 8).take(3) {
            let is_ready = terrain.select_settled(&view, &mut patches).is_ready();
            let found = worst_pixel_error(&RANGE, &view, &patches.patches().collect::<Vec<_>>());
            let said = f64::from(patches.pixel_error());
            assert!(found.min(1400.0) <= said && (!is_ready || said == 4.0), "{kilobytes} KB: {found}, not {said}");
            overruns += usize::from(found > 4.0);
            println!("{kilobytes} KB: {found} px, and it says {said}");
        }
    }
    assert!(overruns >= 3);
}

#[test]
fn the_default_budget_stretches_to_what_is_needed_and_no_other_does() {
    struct Plain;
    impl TileSource for Plain {
        fn size(&self) -> UVec2 {
            UVec2::splat(6401)
        }
        fn cell(&self) -> DVec2 {
            DVec2::ONE
        }
        fn heights(&self, _: Window, out: &mut [f32]) -> Result<(), SourceError> {
            out.fill(0.0);
            Ok(())
        }
        fn height_range(&self) -> [f32; 2] {
            [0.0; 2]
        }
        fn steepest(&self) -> f32 {
            0.0
        }
    }
    let terrain = Terrain::from_source(Plain, &bare(), &LoadOptions::default()).unwrap();
    let (everything, usual) = (terrain.keep_loaded(DVec3::ZERO, 1e4), LoadOptions::default().memory_budget);
    everything.wait().unwrap();
    assert!(terrain.stream_counters().bytes > usual);
    terrain.set_memory_budget(usual + 1);
    eventually("the budget is kept to", || terrain.stream_counters().bytes <= usual + 1);
    assert!(terrain.stream_counters().over_budget);
}

#[test]
fn a_landscape_made_on_demand_keeps_the_pixel_error_on_its_roughest_cliffs() {
    let Heightmap { width, height, cell, heights } =
        escarp::heightmap::Landscape::new(7, [1025; 2], 8.0).unwrap().heightmap();
    let map = Map { size: [width, height].into(), cell: cell.into(), heights };
    let mut terrain = Terrain::load_with(&world("landscape.size = 1025"), &budget(1000)).unwrap();
    terrain.set_memory_budget(64 << 20);
    terrain.settings = without(&[Frustum, Horizon], 2.0);
    let (_everything, mut patches) = (terrain.keep_loaded(DVec3::ZERO, 1e5), PatchList::default());
    for step in [glam::IVec2::X, glam::IVec2::Y * 2] {
        let bend = |&at: &glam::IVec2| (map.sample(at - step) + map.sample(at + step) - 2.0 * map.sample(at)).abs();
        let inland = crate::map::lattice(map.size - 16).map(|at| at + 8);
        let cliff = map.ground(inland.max_by(|a, b| bend(a).total_cmp(&bend(b))).unwrap().as_dvec2() * map.cell);
        for distance in [500.0, 800.0, 1200.0, 1800.0, 2700.0, 4000.0] {
            // Errors look largest at the picture's side.
            let eye = cliff + DVec3::new(0.68, 0.05, 0.73) * distance;
            let view = View::look_at(eye, eye - DVec3::Z, 1.05, PICTURE * 4).unwrap();
            assert!(terrain.select_settled(&view, &mut patches).is_ready());
            let found = worst_pixel_error(&map, &view, &patches.patches().collect::<Vec<_>>());
            assert!(found < 1.4, "{found} px from {distance} m leaves no margin for a vaster world's cliffs");
        }
    }
}
