//! Scatter, and how props follow the ground.

mod keys;
#[path = "../../../tiles/tests/pyramid/map.rs"]
mod map;

use std::sync::Arc;

use escarp_material::{Band, Layer, Patches, Strip, Surface};
use escarp_models::BuiltIn;
use escarp_population::{Error, Footing, Lamp, Population, Prop, Scatter};
use escarp_quadtree::{PatchList, Selection, Settings, View};
use escarp_scene::Light;
use escarp_tasks::Scheduler;
use escarp_tiles::{Area, Pyramid};
use glam::{DVec2, DVec3, Mat3, UVec2, Vec3, Vec3Swizzles, dvec2};
use map::Map;

const EVERYWHERE: Option<[DVec2; 2]> = Some([DVec2::ZERO, DVec2::splat(1e6)]);

/// 1,024 m square. Level in the west, and rising at 1 in 2 in the east.
fn ramp() -> Map {
    Map::from_fn(UVec2::splat(513), DVec2::splat(2.0), |at| (at.x - 512.0).max(0.0) / 2.0)
}

fn scattered(pyramid: &Arc<Pyramid>, rule: Scatter) -> Population {
    let mut surface = Surface::new(pyramid.clone(), Vec::new());
    let high = Band { above: Some(128.0), ..Band::default() };
    surface.layers = vec![Layer::default(), Layer { height: Some(high), ..Layer::default() }];
    let mut population = Population::new(&surface);
    let model = population.add_model(BuiltIn::Grass.model());
    population.scatter(model, rule).unwrap();
    population
}

fn selected(selection: Selection) -> PatchList {
    let mut list = PatchList::default();
    escarp_quadtree::select(selection, &mut list);
    list
}

fn visit(population: &mut Population, pyramid: &Arc<Pyramid>, at: DVec2) {
    let eye = DVec3::new(at.x, 300.0, at.y);
    let view = View::look_at(eye, eye + DVec3::X, 1.0, UVec2::splat(64)).unwrap();
    let selection = Selection { settled: true, ..Selection::new(pyramid.clone(), view, view, Settings::default()) };
    population.update(&[&selected(selection)]);
}

/// One live frame, after which the scheduler runs so many `jobs`.
fn glance(population: &mut Population, pyramid: &Arc<Pyramid>, eye: DVec3, scheduler: &Scheduler, jobs: usize) {
    let view = View::look_at(eye, eye + DVec3::X, 1.0, UVec2::splat(64)).unwrap();
    let selection = Selection::new(pyramid.clone(), view, view, Settings::default());
    let selection = Selection { scheduler: scheduler.clone(), ..selection };
    population.update(&[&selected(selection)]);
    (0..jobs).for_each(|_| _ = scheduler.run_one());
}

/// Where each prop stands and how, from west to east.
fn places(population: &Population) -> Vec<(DVec3, Mat3)> {
    let mut places: Vec<_> =
        population.props().map(|(_, it, datum)| (it.position + DVec3::Y * datum, it.basis)).collect();
    places.sort_by(|a, b| a.0.x.total_cmp(&b.0.x).then(a.0.z.total_cmp(&b.0.z)));
    places
}

fn all_places(map: &Map, rule: Scatter) -> Vec<(DVec3, Mat3)> {
    let mut population = scattered(&map.pyramid(), Scatter { area: rule.area.or(EVERYWHERE), ..rule });
    visit(&mut population, &map.pyramid(), DVec2::ZERO);
    places(&population)
}

#[test]
fn each_rule_keeps_to_its_ground_and_its_density() {
    let (map, base) = (ramp(), Scatter { density: 100.0, scale: [0.5, 2.0], ..Scatter::default() });
    let below = |limit| Some(Band { below: Some(limit), ..Band::default() });
    let road = Strip { points: vec![dvec2(0.0, 0.0), dvec2(2000.0, 0.0)], width: 800.0 };
    type Allows = fn(DVec3) -> bool;
    let cases: [(Scatter, f64, Allows); 7] = [
        (base.clone(), 1.0, |_| true),
        (Scatter { slope: below(10.0), ..base.clone() }, 0.5, |at| at.x < 520.0),
        (Scatter { height: below(128.0), ..base.clone() }, 0.75, |at| at.y < 132.0),
        (Scatter { layer: Some(1), ..base.clone() }, 0.25, |at| at.y > 124.0),
        (Scatter { noise: Some(Patches { size: 20.0, cover: 0.3 }), ..base.clone() }, 0.3, |_| true),
        (Scatter { area: Some([dvec2(-9.0, 512.0), dvec2(512.0, 2e3)]), ..base.clone() }, 0.25, |at| at.z >= at.x),
        (Scatter { clearings: vec![road], ..base }, 0.55, |at| at.z >= 400.0),
    ];
    for (index, (rule, share, allows)) in cases.into_iter().enumerate() {
        let places = all_places(&map, rule);
        let found = places.len() as f64 / (100.0 * 1024.0 * 1024.0 / 1e4);
        assert!((found - share).abs() < 0.04, "case {index}: {found} of the density");
        for (at, basis) in places {
            assert!(allows(at) && (at.y - map.height(at.xz())).abs() < 1e-3, "case {index}: {at}");
            assert!((0.499..2.001).contains(&basis.y_axis.length()) && basis.determinant() > 0.0);
        }
    }
}

#[test]
fn a_rule_gives_the_same_bits_on_every_machine() {
    let noise = Some(Patches { size: 90.0, cover: 0.5 });
    let places = all_places(&ramp(), Scatter { seed: 3, noise, ..Scatter::default() });
    let bits = |(at, basis): &(DVec3, Mat3)| at.x.to_bits() ^ at.z.to_bits() ^ u64::from(basis.x_axis.z.to_bits());
    assert_eq!((places.len(), places.iter().map(bits).fold(0, u64::wrapping_add)), (446, 4_775_582_765_908_978_049));
}

#[test]
fn scatter_around_the_eye_is_bounded_and_does_not_depend_on_the_way_there() {
    let (map, rule) = (ramp(), Scatter { density: 400.0, draw_distance: Some(60.0), ..Scatter::default() });
    let (all, pyramid) = (all_places(&map, rule.clone()), map.pyramid());
    let mut population = scattered(&pyramid, rule);
    for eye in [dvec2(10.0, 10.0), dvec2(900.0, 700.0), dvec2(860.0, 640.0), dvec2(1e9, 0.0), dvec2(30.0, 20.0)] {
        visit(&mut population, &pyramid, eye);
        let near =
            |places: Vec<(DVec3, Mat3)>| Vec::from_iter(places.into_iter().filter(|it| it.0.xz().distance(eye) < 65.0));
        assert_eq!(near(places(&population)), near(all.clone()));
        assert!(population.scene().object_count() < all.len() / 2);
    }
}

#[test]
fn live_scatter_comes_from_the_scheduler_a_little_at_a_time_and_ends_as_a_settled_view_has_it() {
    let rule = Scatter { density: 9000.0, draw_distance: Some(30.0), ..Scatter::default() };
    let (before, scheduler) = (ramp().pyramid(), Scheduler::without_threads().with_clock(Default::default));
    let (mut edited, area) = (Pyramid::clone(&before), Area { first: UVec2::splat(140), last: UVec2::splat(155) });
    let mut block = edited.block(area);
    block.heights.fill(3.0);
    edited.write(&block).unwrap();
    let (edited, eye) = (Arc::new(edited), DVec3::new(300.0, 2.0, 300.0));

    let mut population = scattered(&before, rule.clone());
    glance(&mut population, &before, DVec3::new(50.0, 2.0, 900.0), &scheduler, 0);
    assert!(population.scene().object_count() > 3000, "the first frame on a terrain in memory has it all");
    for frame in 0..400 {
        let count = population.scene().object_count();
        // The ground is edited while plots are being scattered.
        glance(&mut population, if frame < 203 { &before } else { &edited }, eye, &scheduler, (frame >= 200).into());
        assert!(population.scene().object_count().abs_diff(count) < 1000, "frame {frame}");
        assert!(frame != 199 || count == 0, "a starved scheduler scatters nothing");
    }
    let mut settled = scattered(&edited, rule);
    visit(&mut settled, &edited, eye.xz());
    assert!(places(&population) == places(&settled));

    for _ in 0..200 {
        glance(&mut population, &edited, DVec3::new(100.0, 500.0, 800.0), &scheduler, 1);
    }
    assert_eq!(population.scene().object_count(), 0, "nothing is scattered that is too far below to be drawn");
}

#[test]
fn once_tiles_have_loaded_a_streamed_terrain_has_the_same_props() {
    let (map, rule) = (Map::random(3, 600).with_holes(3), Scatter { area: EVERYWHERE, ..Scatter::default() });
    let rule = Scatter { density: (2e7 / map.extent().element_product()) as f32, ..rule };
    let (whole, corner) = (map.pyramid(), Area { first: UVec2::ZERO, last: UVec2::splat(20) });
    let mut population = scattered(&whole, rule.clone());
    for pyramid in [map::only(&whole, &[]).into(), map::only(&whole, &[corner]).into(), whole.clone()] {
        visit(&mut population, &pyramid, DVec2::ZERO);
    }
    let places = places(&population);
    assert!(places.len() > 500 && places == all_places(&map, rule));
    assert!(places.iter().all(|(at, _)| !map.height(at.xz()).is_nan()));
}

#[test]
fn props_and_lamps_follow_an_edit() {
    let rule =
        Scatter { area: EVERYWHERE, slope: Some(Band { below: Some(40.0), ..Band::default() }), ..Scatter::default() };
    let populate = |pyramid| {
        let mut population = scattered(pyramid, rule.clone());
        let model = population.add_model(BuiltIn::Grass.model());
        population.add_prop(Prop::standing(model, dvec2(250.0, 250.0))).unwrap();
        let light = Light::point(DVec3::new(250.0, 3.0, 250.0), 9.0);
        population.add_lamp(Lamp { light, footing: Footing::Ground, colour: Vec3::ONE }).unwrap();
        visit(&mut population, pyramid, DVec2::ZERO);
        population
    };
    let before = ramp().pyramid();
    let (mut edited, area) = (Pyramid::clone(&before), Area { first: UVec2::splat(50), last: UVec2::splat(200) });
    let mut block = edited.block(area);
    block.heights.fill(70.0);
    edited.write(&block).unwrap();

    let (edited, mut population) = (Arc::new(edited), populate(&before));
    let revision = population.revision();
    visit(&mut population, &before, DVec2::ZERO);
    assert_eq!(population.revision(), revision);
    visit(&mut population, &edited, DVec2::ZERO);
    assert_ne!(population.revision(), revision);
    assert_eq!(places(&population), places(&populate(&edited)));
    assert!(places(&population).iter().any(|(at, _)| *at == DVec3::new(250.0, 70.0, 250.0)));
    assert_eq!(population.scene().lights().next().unwrap().1.position.y, 73.0);
}

#[test]
fn nonsense_is_refused() {
    let mut population = scattered(&ramp().pyramid(), Scatter::default());
    let model = population.add_model(BuiltIn::Grass.model());
    for bad in [f32::NAN, f32::INFINITY, -1e30] {
        let prop = Prop::standing(model, DVec2::ONE);
        assert!(population.add_prop(Prop::standing(model, DVec2::splat(bad.into()))).is_err());
        assert!(population.add_prop(Prop { basis: Mat3::IDENTITY * bad, ..prop }).is_err());
        assert!(population.scatter(model, Scatter { density: bad, ..Scatter::default() }).is_err());
        assert!(population.scatter(model, Scatter { scale: [1.0, bad], ..Scatter::default() }).is_err());
        assert!(population.scatter(model, Scatter { draw_distance: Some(bad), ..Scatter::default() }).is_err());
        let lamp = Lamp { light: Light::point(DVec3::ZERO, 1.0), footing: Footing::Free, colour: Vec3::X * bad };
        assert_eq!(population.add_lamp(lamp), Err(Error::Colour));
    }
    assert!(
        population.scatter(model, Scatter { density: 1e6, draw_distance: Some(1e4), ..Scatter::default() }).is_err()
    );
    assert_eq!(population.scene().object_count(), 0);
}

#[test]
fn scatter_is_limited_in_all_as_well_as_rule_by_rule() {
    let mut population = Population::new(&Surface::new(ramp().pyramid(), Vec::new()));
    let (model, rule) = (population.add_model(BuiltIn::Rock.model()), Scatter { density: 1e6, ..Scatter::default() });
    assert_eq!([(); 2].map(|()| population.scatter(model, rule.clone())), [Ok(()), Err(Error::Crowded)]);
}

#[test]
fn a_dense_rule_is_drawn_as_far_as_usual_or_says_why_not() {
    let pyramid = Map::from_fn(UVec2::splat(257), DVec2::splat(10.0), |_| 0.0).pyramid();
    let conifers = |rule: Scatter| {
        let mut population = Population::new(&Surface::new(pyramid.clone(), Vec::new()));
        let model = population.add_model(BuiltIn::Conifer.model());
        population.scatter(model, rule).map(|()| population)
    };
    let dense = |density| Scatter { density, ..Scatter::default() };
    let error = conifers(dense(1e6)).unwrap_err().to_string();
    assert!(error.contains("`density`") && error.contains("hectare"), "{error}");
    assert_eq!(conifers(dense(100.0)).unwrap().notes, [""; 0]);
    // One to a square metre, and 4 million in all, fill a square that reaches 1,000 m each way.
    assert!(conifers(dense(1e4)).unwrap().notes[0].contains("`scatter[0]` is so dense that it is drawn to 1000 m"));

    let mut copse = conifers(Scatter { area: Some([DVec2::ZERO, DVec2::splat(5.0)]), ..dense(1e6) }).unwrap();
    visit(&mut copse, &pyramid, DVec2::ZERO);
    assert!(copse.props().count() == 2500 && copse.props().all(|(_, prop, _)| prop.draw_distance > 500.0));

    let mut far_below = conifers(Scatter { draw_distance: Some(60.0), ..dense(1e6) }).unwrap();
    visit(&mut far_below, &pyramid, DVec2::splat(1000.0));
    assert_eq!(far_below.props().count(), 0, "the eye is 300 m up");
}
