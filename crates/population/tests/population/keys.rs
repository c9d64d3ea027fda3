//! Which objects exist, and their keys, whatever is edited, evicted or looked at.

use std::collections::BTreeMap;
use std::sync::Arc;

use escarp_material::{Band, Layer, Patches, Surface};
use escarp_models::BuiltIn;
use escarp_population::{Footing, Lamp, ObjectEvent, Population, Prop, Scatter};
use escarp_scene::{Light, ObjectId};
use escarp_tasks::Scheduler;
use escarp_tiles::{Alteration, Area, Block, Clearing, Coat, Miss, ObjectKey, Placement, Pyramid};
use fastrand::Rng;
use glam::{DVec2, DVec3, Mat3, UVec2, Vec3, Vec3Swizzles, dvec2};

use crate::map::{Map, tiles};
use crate::{glance, visit};

type Places = BTreeMap<ObjectKey, DVec3>;

const ALL: [DVec2; 2] = [DVec2::NEG_INFINITY, DVec2::INFINITY];

/// 600 m square, in three tiles a side.
fn hills() -> Map {
    Map::from_fn(UVec2::splat(301), DVec2::splat(2.0), |at| 12.0 * (at.x / 31.0).sin() * (at.y / 47.0).cos())
}

/// A rule that is dense enough to be sown by blocks, and one that is sown place by place.
fn wooded(pyramid: &Arc<Pyramid>, draw_distance: f32) -> Population {
    let mut surface = Surface::new(pyramid.clone(), Vec::new());
    surface.layers = vec![Layer::default(), Layer { height: Some(below(-99.0, 0.0)), ..Layer::default() }];
    let mut population = Population::new(&surface);
    let models = [BuiltIn::Grass, BuiltIn::Fence].map(|kind| population.add_model(kind.model()));
    let rule = Scatter {
        density: 40.0,
        draw_distance: Some(draw_distance),
        slope: Some(below(17.0, 6.0)),
        curvature: Some(below(0.1, 0.1)),
        noise: Some(Patches { size: 40.0, cover: 0.7 }),
        layer: Some(0),
        ..Scatter::default()
    };
    population.scatter_among(&models, rule.clone()).unwrap();
    population.scatter(models[0], Scatter { density: 2.0, seed: 1, ..rule }).unwrap();
    population
}

fn below(limit: f32, fade: f32) -> Band {
    Band { below: Some(limit), fade, ..Band::default() }
}

fn asked(population: &Population, pyramid: &Arc<Pyramid>, rectangle: [DVec2; 2]) -> Result<Places, Miss> {
    let found = population.registry().census_at(pyramid).objects_in(rectangle)?;
    Ok(found.map(|it| (it.key, it.prop.position + DVec3::Y * it.datum)).collect())
}

fn planted(population: &Population) -> Places {
    let place = |(id, prop, datum): (_, &Prop, f64)| Some((population.key_of(id)?, prop.position + DVec3::Y * datum));
    population.props().filter_map(place).collect()
}

fn ids(population: &Population) -> BTreeMap<ObjectKey, ObjectId> {
    population.props().filter_map(|(id, ..)| Some((population.key_of(id)?, id))).collect()
}

fn within(places: &Places, centre: DVec2, radius: f64) -> Places {
    places.iter().filter(|(_, at)| at.xz().distance(centre) < radius).map(|(key, at)| (*key, *at)).collect()
}

fn edited(pyramid: &Pyramid, area: Area, change: impl Fn(&mut Block)) -> Arc<Pyramid> {
    let (mut pyramid, mut block) = (pyramid.clone(), pyramid.block(area));
    change(&mut block);
    pyramid.write(&block).unwrap();
    pyramid.into()
}

fn crater(pyramid: &Pyramid, at: DVec2) -> Arc<Pyramid> {
    let sample = (at / 2.0).as_uvec2();
    let area = Area { first: sample, last: sample }.grown(3, pyramid.size());
    edited(pyramid, area, |block| block.heights.iter_mut().for_each(|height| *height -= 4.0))
}

fn altered(pyramid: &Pyramid, alteration: &Alteration) -> (Arc<Pyramid>, Option<Alteration>) {
    let (mut pyramid, mut alterations) = (pyramid.clone(), pyramid.alterations().clone());
    let inverse = alterations.apply(alteration).unwrap();
    pyramid.set_alterations(alterations);
    (pyramid.into(), inverse)
}

/// With only those of its finest tiles that are to be kept.
fn evicted(whole: &Pyramid, mut keeps: impl FnMut(UVec2) -> bool) -> Arc<Pyramid> {
    let layout = *whole.layout();
    let mut pyramid = Pyramid::from_top(layout, whole.tile(layout.top()).unwrap().clone());
    for id in tiles(&layout).filter(|id| id.level > 0 || keeps(id.at)) {
        pyramid.insert(id, whole.tile(id).unwrap().clone(), 0.0);
    }
    pyramid.set_alterations(whole.alterations().clone());
    pyramid.into()
}

/// Keeps a game's own list by the events alone.
fn listen(population: &mut Population, heard: &mut BTreeMap<ObjectKey, ObjectId>) {
    for event in population.take_events() {
        match event {
            ObjectEvent::Appeared(key, id) => assert_eq!(heard.insert(key, id), None),
            ObjectEvent::Gone(key, id) => assert_eq!(heard.remove(&key), Some(id)),
            ObjectEvent::Moved(key, id) => assert_eq!(heard.get(&key), Some(&id)),
            _ => unreachable!(),
        }
    }
    assert!(*heard == ids(population));
    assert!(heard.iter().step_by(7).all(|(&key, &id)| population.id_of(key) == Some(id)));
}

/// What a world that nobody has altered grows on this ground, with each alteration then made by hand.
fn by_brute_force(pyramid: &Pyramid) -> Places {
    let mut bare = pyramid.clone();
    bare.set_alterations(Default::default());
    let (bare, alterations) = (Arc::new(bare), Vec::from_iter(pyramid.alterations().list()));
    let mut places = asked(&wooded(&bare, 100.0), &bare, ALL).unwrap();
    let on_ground = |Placement { position: at, .. }: Placement| at.with_y(pyramid.height_at(at.x, at.z).unwrap());
    for alteration in &alterations {
        if let Alteration::Clear(clearing) = alteration {
            places.retain(|_, at| at.xz().distance(clearing.from) >= clearing.radius);
        }
    }
    for alteration in alterations {
        match alteration {
            Alteration::Remove(key) => _ = places.remove(&key),
            Alteration::Move(key, to) => _ = places.insert(key, on_ground(to)),
            _ => {}
        }
    }
    places
}

#[test]
fn every_observer_has_the_same_objects_through_edits_undos_and_travels() {
    for seed in 0..3 {
        let (map, rng) = (hills(), &mut Rng::with_seed(seed));
        let (mut pyramid, mut undos) = (map.pyramid(), Vec::new());
        let scheduler = Scheduler::without_threads().with_clock(Default::default);
        let [server, mut near, mut far] = [30.0, 60.0, 4000.0].map(|distance| wooded(&pyramid, distance));
        let ([mut near_heard, mut far_heard], mut eye) = ([(); 2].map(|()| BTreeMap::new()), DVec2::splat(300.0));
        let mut expected = by_brute_force(&pyramid);
        for step in 0..16 {
            // A few changes come while the near one's jobs are under way.
            for _ in 0..3 {
                let at = (eye + (DVec2::new(rng.f64(), rng.f64()) - 0.5) * 90.0).clamp(DVec2::ZERO, map.extent());
                let key = *expected.iter().min_by_key(|(_, place)| place.xz().distance(at) as u32).unwrap().0;
                let alteration = match rng.u8(..7) {
                    0 => Some(Alteration::Remove(key)),
                    1 => Some(Alteration::Move(key, Placement::standing(map.random_point(rng)))),
                    2 => Some(Alteration::Clear(Clearing::around(at, rng.f64() * 40.0 + 1.0))),
                    3 => undos.pop(),
                    4 => {
                        eye = map.random_point(rng);
                        None
                    }
                    _ => {
                        pyramid = crater(&pyramid, at);
                        None
                    }
                };
                if let Some(alteration) = alteration {
                    let inverse;
                    (pyramid, inverse) = altered(&pyramid, &alteration);
                    undos.extend(inverse.filter(|_| rng.bool()));
                }
                glance(&mut near, &pyramid, DVec3::new(eye.x, 9.0, eye.y), &scheduler, 2);
            }
            (0..60).for_each(|_| glance(&mut near, &pyramid, DVec3::new(eye.x, 9.0, eye.y), &scheduler, 2));
            let before = ids(&far);
            visit(&mut far, &pyramid, eye);
            expected = by_brute_force(&pyramid);

            assert!(expected.len() > 300 && planted(&far) == expected, "{seed}, {step}");
            assert_eq!(within(&planted(&near), eye, 60.0), within(&expected, eye, 60.0), "{seed}, {step}");
            let [min, max] = [eye - rng.f64() * 200.0, eye + rng.f64() * 200.0];
            let mut inside = expected.clone();
            inside.retain(|_, at| at.xz().cmpge(min).all() && at.xz().cmplt(max).all());
            assert_eq!(asked(&server, &pyramid, [min, max]), Ok(inside), "{seed}, {step}");
            let renamed = ids(&far).iter().filter(|(key, id)| before.get(key).is_some_and(|old| old != *id)).count();
            assert!(renamed <= 3, "only one that is put back may have a new id");
            listen(&mut near, &mut near_heard);
            listen(&mut far, &mut far_heard);
        }
    }
}

#[test]
fn streaming_changes_no_id_and_gives_no_key_to_a_guess() {
    let (whole, rng) = (hills().pyramid(), &mut Rng::with_seed(5));
    let expected = by_brute_force(&whole);
    let (mut population, mut known, mut heard) = (wooded(&whole, 4000.0), BTreeMap::new(), BTreeMap::new());
    for step in 0..12 {
        let pyramid = evicted(&whole, |_| step == 11 || step > 0 && rng.u8(..3) == 0);
        visit(&mut population, &pyramid, DVec2::ZERO);
        listen(&mut population, &mut heard);
        assert!(planted(&population).iter().all(|(key, at)| expected.get(key) == Some(at)), "step {step}");
        assert!(known.iter().all(|(key, id)| heard.get(key) == Some(id)), "step {step}");
        assert!(step > 0 || heard.is_empty() && population.props().count() > 300, "stand-ins are drawn");
        assert_eq!(matches!(asked(&population, &pyramid, ALL), Err(Miss::NotLoaded(_))), step < 11);
        known = heard.clone();
    }
    assert!(planted(&population) == expected && population.props().count() == expected.len());
}

#[test]
fn a_painted_road_is_bare_and_a_crater_changes_only_its_surroundings() {
    let before = hills().pyramid();
    // Two samples wide, and between those that the rule's texels have.
    let road = Area { first: UVec2::new(0, 101), last: UVec2::new(300, 102) };
    let paint = |block: &mut Block| block.marks.iter_mut().for_each(|it| it.coats[0] = Coat { layer: 1, weight: 255 });
    let after = crater(&edited(&before, road, paint), dvec2(400.0, 450.0));
    let mut population = wooded(&before, 4000.0);
    let model = population.add_model(BuiltIn::Grass.model());
    population.scatter(model, Scatter { density: 150.0, layer: Some(0), ..Scatter::default() }).unwrap();
    let [old, new] = [before, after].map(|pyramid| asked(&population, &pyramid, ALL).unwrap());
    let on_road = |places: &Places| places.values().filter(|at| (202.0..=204.0).contains(&at.z)).count();
    assert!(on_road(&old) > 10 && on_road(&new) == 0);
    let is_touched = |at: &DVec3| (at.z - 203.0).abs() < 8.0 || at.xz().distance(dvec2(400.0, 450.0)) < 130.0;
    let [old, new] = [old, new].map(|places| Vec::from_iter(places.into_iter().filter(|(_, at)| !is_touched(at))));
    assert!(old == new);
}

#[test]
fn what_a_game_does_to_a_scattered_prop_lasts() {
    let (pyramid, home, away) = (hills().pyramid(), DVec2::splat(60.0), DVec2::splat(590.0));
    let mut population = wooded(&pyramid, 60.0);
    visit(&mut population, &pyramid, home);
    let mut expected = within(&planted(&population), home, 60.0);
    let [(felled, _), (moved, _)] = [(); 2].map(|()| expected.pop_first().unwrap());
    let id = population.id_of(moved).unwrap();
    population.remove_prop(population.id_of(felled).unwrap()).unwrap();
    population.move_prop(id, DVec3::new(300.0, 0.0, 9.0), Mat3::IDENTITY).unwrap();

    let pyramid = crater(&pyramid, dvec2(60.0, 260.0));
    [home, away, home].into_iter().for_each(|eye| visit(&mut population, &pyramid, eye));
    assert_eq!(within(&planted(&population), home, 60.0), expected);
    assert_eq!([felled, moved].map(|key| population.id_of(key)), [None, Some(id)]);
    let census = population.registry().census_at(&pyramid);
    assert_eq!(
        [felled, moved].map(|key| census.object(key).unwrap().map(|it| it.prop.position.x)),
        [None, Some(300.0)]
    );
    assert!(expected.iter().all(|(&key, at)| census.object(key).unwrap().is_some_and(|it| it.datum == at.y)));
}

#[test]
fn nothing_grows_inside_a_prop_or_an_added_object() {
    let pyramid = Map::from_fn(UVec2::splat(33), DVec2::splat(2.0), |_| 0.0).pyramid();
    let mut population = Population::new(&Surface::new(pyramid.clone(), Vec::new()));
    let [grass, wall] = [BuiltIn::Grass, BuiltIn::Wall].map(|kind| population.add_model(kind.model()));
    population.scatter(grass, Scatter { density: 1e4, ..Scatter::default() }).unwrap();
    let grown = |population: &mut Population, pyramid: &Arc<Pyramid>| {
        visit(population, pyramid, DVec2::ZERO);
        Places::from_iter(planted(population).into_iter().filter(|(key, _)| matches!(key, ObjectKey::Scattered { .. })))
    };
    let (all, middle) = (grown(&mut population, &pyramid), DVec2::splat(30.0));
    let basis = Mat3::from_rotation_y(0.6) * Mat3::from_diagonal(Vec3::new(6.0, 1.0, 9.0));
    let prop = Prop { basis, ..Prop::standing(wall, middle) };
    population.add_loose_prop(prop).unwrap();
    population.add_prop(Prop { position: prop.position.with_y(50.0), footing: Footing::Free, ..prop }).unwrap();
    assert!(grown(&mut population, &pyramid) == all, "neither a loose prop nor one in the air clears any ground");

    let id = population.add_prop(prop).unwrap();
    let (left, half) =
        (grown(&mut population, &pyramid), BuiltIn::Wall.model().positions().fold(Vec3::ZERO, Vec3::max));
    for (key, at) in &all {
        let outside = ((basis.inverse() * (*at - prop.position).as_vec3()).abs() - half) * Vec3::new(6.0, 0.0, 9.0);
        let gap = outside.xz().max_element();
        assert!(if left.contains_key(key) { gap > 0.0 } else { gap < 1.0 }, "{at} is {gap} m from it");
    }
    assert!(all.len() - left.len() > 50);
    population.remove_prop(id);
    assert!(grown(&mut population, &pyramid) == all);

    let add = |model: &str| Alteration::Add {
        number: 3,
        model: model.into(),
        placement: Placement { basis, ..Placement::standing(middle) },
    };
    let (built_in, _) = altered(&pyramid, &add("wall"));
    assert!(grown(&mut population, &built_in) == left);
    let (unknown, _) = altered(&built_in, &add("rampart"));
    assert!(grown(&mut population, &unknown) == all && population.id_of(ObjectKey::Added(3)).is_none());
    population.name_model("rampart", wall).unwrap();
    assert!(grown(&mut population, &unknown) == left && population.id_of(ObjectKey::Added(3)).is_some());
}

#[test]
fn a_restored_prop_has_its_lamps_again() {
    let pyramid = hills().pyramid();
    let mut population = Population::new(&Surface::new(pyramid.clone(), Vec::new()));
    let model = population.add_model(BuiltIn::Fence.model());
    let id = population.add_prop(Prop::standing(model, DVec2::splat(9.0))).unwrap();
    let lamp = Lamp { light: Light::point(DVec3::Y, 9.0), footing: Footing::Free, colour: Vec3::ONE };
    population.attach_lamp(id, lamp).unwrap();
    let (removed, inverse) = altered(&pyramid, &Alteration::Remove(population.key_of(id).unwrap()));
    let counts = [removed.clone(), altered(&removed, &inverse.unwrap()).0].map(|pyramid| {
        visit(&mut population, &pyramid, DVec2::ZERO);
        (population.props().count(), population.scene().lights().count())
    });
    assert_eq!(counts, [(0, 0), (1, 1)]);
}

#[test]
fn a_rule_shares_its_places_among_its_models() {
    let pyramid = hills().pyramid();
    let mut population = Population::new(&Surface::new(pyramid.clone(), Vec::new()));
    let [grass, fence] = [BuiltIn::Grass, BuiltIn::Fence].map(|kind| population.add_model(kind.model()));
    assert!(population.scatter_among(&[], Scatter::default()).is_err());
    population.scatter_among(&[grass, fence, grass], Scatter { density: 90.0, ..Scatter::default() }).unwrap();
    let all = Vec::from_iter(population.registry().census_at(&pyramid).objects_in(ALL).unwrap());
    let share = all.iter().filter(|it| it.prop.model == fence).count() as f64 / all.len() as f64;
    assert!((share - 1.0 / 3.0).abs() < 0.03, "{share}");
}
