//! The mesh while tiles are missing, blending in, made on demand, or edited.

use std::sync::Arc;

use escarp_quadtree::switches::{FRUSTUM, HORIZON};
use escarp_quadtree::{Patch, PatchList, Selection, View, select};
use escarp_tiles::{Area, Declared, Mark, Pyramid, SourceError, TileSource, Window};
use fastrand::Rng;
use glam::{DVec2, UVec2};

use crate::cameras::{cameras, without};
use crate::map::{Map, lattice, tiles};
use crate::mesh::{assert_watertight, drawn_heights, worst_pixel_error};

const PICTURE: UVec2 = UVec2::new(320, 180);

fn patches_at(pyramid: &Pyramid, view: &View, pixel_error: f32, now: f64) -> Vec<Patch> {
    let (mut list, settings) = (PatchList::default(), without(&[FRUSTUM, HORIZON], pixel_error));
    select(Selection { now, ..Selection::new(Arc::new(pyramid.clone()), *view, *view, settings) }, &mut list);
    list.patches().collect::<Vec<_>>()
}

/// Most of the tiles, arriving at random times within a second.
fn some_of(whole: &Pyramid, rng: &mut Rng) -> Pyramid {
    let layout = *whole.layout();
    let mut pyramid = Pyramid::from_top(layout, whole.tile(layout.top()).unwrap().clone());
    for id in tiles(&layout).skip(1) {
        if layout.supports(id).all(|id| pyramid.tile(id).is_some()) && (id.level > 1 || rng.u8(..6) > 0) {
            pyramid.insert(id, whole.tile(id).unwrap().clone(), if id.level > 2 { -9.0 } else { rng.f64() });
        }
    }
    pyramid
}

#[test]
fn the_mesh_is_watertight_whichever_tiles_have_arrived() {
    for seed in [0, 1, 2, 3, 5, 7] {
        let (map, rng) = (Map::random(seed, 800), &mut Rng::with_seed(seed));
        let whole = map.pyramid();
        for view in cameras(&map, seed, PICTURE).take(4) {
            let patches = patches_at(&some_of(&whole, rng), &view, 12.0, rng.f64() * 1.5);
            assert_watertight(&map, &patches, &format!("map {seed}"));
        }
    }
}

#[test]
fn tiles_blend_in_without_a_pop() {
    let map = Map::random(2, 300);
    let pyramid = some_of(&map.pyramid(), &mut Rng::with_seed(1));
    let view = cameras(&map, 1, PICTURE).next().unwrap();
    let drawn: Vec<_> = (0..150)
        .map(|frame| drawn_heights(&map, &patches_at(&pyramid, &view, 4.0, f64::from(frame) / 100.0)))
        .collect();
    let apart = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    let (step, all) =
        (drawn.windows(2).map(|it| apart(&it[0], &it[1])).fold(0.0, f64::max), apart(&drawn[0], &drawn[149]));
    assert!(step < 0.2 * all, "the ground moves {step} m in one frame, and {all} m in all");
}

/// Two ridges, whose slope and curvature are known.
struct Waves(UVec2);

impl Waves {
    fn height(at: DVec2) -> f64 {
        30.0 * (at.x / 50.0).sin() + 2.0 * (at.y / 5.0).sin()
    }
}

impl TileSource for Waves {
    fn size(&self) -> UVec2 {
        self.0
    }

    fn cell(&self) -> DVec2 {
        DVec2::splat(2.0)
    }

    fn heights(&self, window: Window, out: &mut [f32]) -> Result<(), SourceError> {
        window.samples().zip(out).for_each(|(at, out)| *out = Self::height(at.as_dvec2() * 2.0) as f32);
        Ok(())
    }

    fn height_range(&self) -> [f32; 2] {
        [-32.0, 32.0]
    }

    fn steepest(&self) -> f32 {
        0.73
    }

    fn error(&self, level: u32) -> f32 {
        let side = (2 << level) as f32;
        [(30.0, 50.0), (2.0, 5.0)]
            .map(|(high, wide): (f32, f32)| high * (side / wide).powi(2).min(16.0) / 8.0)
            .iter()
            .sum()
    }
}

#[test]
fn a_declared_source_keeps_the_pixel_error_and_has_no_cracks_even_once_edited() {
    let mut map = Map::from_fn(UVec2::new(513, 513), DVec2::splat(2.0), Waves::height);
    let source = Declared::new(Box::new(Waves(map.size))).unwrap();
    let layout = source.layout();
    let mut pyramid = Pyramid::from_top(layout, Arc::new(source.tile(layout.top(), None).unwrap()));
    for id in tiles(&layout).skip(1) {
        pyramid.insert(id, Arc::new(source.tile(id, pyramid.tile(id.parent()).map(|it| &**it)).unwrap()), 0.0);
    }
    for (round, first) in (0..).zip([UVec2::new(120, 250), UVec2::new(300, 30), UVec2::ZERO]) {
        for view in cameras(&map, round, PICTURE).take(4) {
            let patches = patches_at(&pyramid, &view, 3.0, f64::MAX);
            assert!(worst_pixel_error(&map, &view, &patches) <= 3.0);
            assert_watertight(&map, &patches, &format!("round {round}"));
        }
        let mut block = pyramid.block(Area { first, last: first + 20 });
        block.heights.iter_mut().for_each(|height| *height += 70.0);
        block.area.iter().for_each(|at| map.heights[(at.y * map.size.x + at.x) as usize] += 70.0);
        pyramid.write(&block).unwrap();
    }
}

#[test]
fn pinned_ground_is_exact_from_any_distance() {
    let (map, area) = (Map::random(1, 300), Area { first: UVec2::new(60, 40), last: UVec2::new(80, 43) });
    let mut pyramid = Pyramid::clone(&map.pyramid());
    let mut block = pyramid.block(area);
    block.marks.fill(Mark { pinned: true, ..Mark::default() });
    pyramid.write(&block).unwrap();
    let view = View::look_at(glam::DVec3::splat(1e6), glam::DVec3::ZERO, 1.0, PICTURE).unwrap();
    let patches = patches_at(&pyramid, &view, 2.0, 0.0);
    let is_exact = |(at, drawn): &(glam::IVec2, f64)| (drawn - map.sample(*at)).abs() < 1e-6;
    let (pinned, rest): (Vec<_>, Vec<_>) =
        lattice(map.size).zip(drawn_heights(&map, &patches)).partition(|(at, _)| area.contains(at.as_uvec2()));
    assert!(pinned.iter().all(is_exact) && rest.iter().filter(|it| is_exact(it)).count() < rest.len() / 4);
    assert_watertight(&map, &patches, "pinned");
}
