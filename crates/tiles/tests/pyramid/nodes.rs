//! The bounds and errors that the quadtree's nodes hold.

use escarp_tiles::{Bounds, Cover, NODE_CELLS, NodeId, Pyramid, Side, TILE_CELLS};
use glam::{DVec2, IVec2, UVec2};

use crate::map::{Map, lattice};

/// The last few span more than one tile.
fn maps() -> impl Iterator<Item = (u64, Map)> {
    (0..24).map(|seed| (seed, Map::random(seed, if seed < 20 { 90 } else { 3 * TILE_CELLS })))
}

fn nodes(pyramid: &Pyramid) -> impl Iterator<Item = NodeId> {
    (1..=pyramid.root().level).flat_map(|level| {
        let count = (pyramid.size() - 1).map(|cells| cells.div_ceil(NODE_CELLS << level));
        lattice(count).map(move |at| NodeId { level, at: at.as_uvec2() })
    })
}

/// The samples of a node that are on the map.
fn samples(map: &Map, id: NodeId) -> impl Iterator<Item = IVec2> + Clone + use<> {
    let size = map.size.saturating_sub(id.origin()).min(UVec2::splat(id.side() + 1));
    lattice(size).map(move |at| at + id.origin().as_ivec2())
}

fn quadrants(pyramid: &Pyramid) -> impl Iterator<Item = (NodeId, Bounds)> {
    let children =
        nodes(pyramid).flat_map(move |id| (0..4).map(move |i| (id.child(i), pyramid.node(id).unwrap().quadrants[i])));
    children.chain([(pyramid.root(), pyramid.bounds())])
}

/// The height at `at` once each cell of `level` is a fan of four triangles around its middle.
fn fanned_height(map: &Map, level: u32, at: IVec2) -> f64 {
    let half = 1 << (level - 1);
    let middle = (at >> level << level) + half;
    let from_middle = (at - middle).as_dvec2();
    let outward = from_middle.abs().max_element() / f64::from(half);
    let rim = map.mesh_height(level, middle.as_dvec2() + from_middle / outward.max(1e-9));
    map.sample(middle) * (1.0 - outward) + rim * outward
}

/// Errors are rounded up a little, and above level 5 they count a finer level's twice at worst.
#[track_caller]
fn assert_measured(stored: f32, strays: impl Iterator<Item = f64>, (pyramid, id): (&Pyramid, NodeId), what: &str) {
    let (worst, bounds) = (strays.map(f64::abs).fold(0.0, f64::max), pyramid.bounds());
    let rounding = 1e-6 * f64::from(bounds.min.abs().max(bounds.max.abs()));
    let finer =
        nodes(pyramid).take_while(|finer| finer.level + 5 <= id.level).filter(|finer| finer.level + 5 == id.level);
    let allowance = finer.map(|id| 2.0 * f64::from(pyramid.node(id).unwrap().centre.error)).fold(0.0, f64::max);
    let allowed = worst - rounding..=(worst + allowance + rounding) * 1.032;
    assert!(allowed.contains(&stored.into()), "{what}: {stored} is stored, and {worst} is true");
}

#[test]
fn bounds_are_the_lowest_and_highest_samples() {
    for (seed, map) in maps() {
        for (id, bounds) in quadrants(&map.pyramid()).filter(|(_, bounds)| bounds.cover != Cover::OffMap) {
            let heights = samples(&map, id).map(|at| map.sample(at) as f32);
            let expected = (heights.clone().reduce(f32::min), heights.reduce(f32::max));
            assert_eq!((Some(bounds.min), Some(bounds.max)), expected, "map {seed}, {id:?}");
        }
    }
}

#[test]
fn cover_says_how_much_is_ground() {
    for (seed, map) in maps().map(|(seed, map)| (seed, map.with_holes(seed))) {
        for (id, bounds) in quadrants(&map.pyramid()) {
            let holes = samples(&map, id).map(|at| map.sample(at).is_nan());
            let expected = match (holes.clone().any(|hole| hole), holes.clone().all(|hole| hole)) {
                _ if id.origin().cmpge(map.size - 1).any() => Cover::OffMap,
                (true, true) => Cover::Empty,
                (true, false) => Cover::Holed,
                _ if (id.origin() + id.side()).cmplt(map.size).all() => Cover::Solid,
                _ => Cover::Overhanging,
            };
            assert_eq!(bounds.cover, expected, "map {seed}, {id:?}");
        }
    }
}

#[test]
fn a_centre_error_is_the_most_that_the_node_strays() {
    for (seed, map) in maps() {
        let pyramid = map.pyramid();
        for id in nodes(&pyramid) {
            let strays = samples(&map, id).map(|at| map.mesh_height(id.level, at.as_dvec2()) - map.sample(at));
            assert_measured(
                pyramid.node(id).unwrap().centre.error,
                strays,
                (&pyramid, id),
                &format!("map {seed}, {id:?}"),
            );
        }
    }
}

#[test]
fn an_edge_error_is_the_most_that_its_half_of_the_diamond_strays() {
    for (seed, map) in maps() {
        let pyramid = map.pyramid();
        for (id, side) in nodes(&pyramid).flat_map(|id| Side::ALL.map(|side| (id, side))) {
            let half = id.side() as i32 / 2;
            let midpoint = id.origin().as_ivec2() + half + side.outward() * half;
            let around = lattice(UVec2::splat(id.side() + 1)).map(|at| at - half);
            let diamond = around.filter(|step| step.abs().element_sum() <= half).map(|step| midpoint + step);
            let own_half = diamond.filter(|at| (at - midpoint).dot(side.outward()) <= 0);
            let on_map = own_half.filter(|at| map.contains(at.as_dvec2() * map.cell));
            let strays = on_map.map(|at| fanned_height(&map, id.level, at) - map.sample(at));
            let stored = pyramid.node(id).unwrap().edges[side as usize].error;
            assert_measured(stored, strays, (&pyramid, id), &format!("map {seed}, {id:?}, {side:?}"));
        }
    }
}

#[test]
fn neighbours_have_equal_spheres_on_their_edge() {
    let pyramid = Map::random(1, 2 * TILE_CELLS).pyramid();
    for id in nodes(&pyramid) {
        for (side, facing) in [(Side::West, Side::East), (Side::North, Side::South)] {
            let Some(at) = id.at.checked_add_signed(side.outward()) else { continue };
            let neighbour = pyramid.node(NodeId { at, ..id }).unwrap();
            let (own, facing) = (pyramid.node(id).unwrap().edges[side as usize], neighbour.edges[facing as usize]);
            assert_eq!((own.height, own.radii), (facing.height, facing.radii), "{id:?}");
        }
    }
}

#[test]
fn a_hole_in_a_plain_adds_no_error() {
    let pyramid = Map::from_fn(UVec2::new(70, 45), DVec2::ONE, |_| 512.0).with_holes(1).pyramid();
    assert_eq!(pyramid.bounds(), Bounds { min: 512.0, max: 512.0, cover: Cover::Holed });
    assert!(nodes(&pyramid).all(|id| pyramid.node(id).unwrap().centre.error == 0.0));
}
