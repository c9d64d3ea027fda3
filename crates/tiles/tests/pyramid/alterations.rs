//! What has been done to objects, against plain lists.

use escarp_tiles::{Alteration, AlterationError, Alterations, Clearing, LooseGrid, ObjectKey, Placement, Pyramid};
use fastrand::Rng;
use glam::{DVec2, Mat3, UVec2};

use crate::map::Map;

fn random_alteration(rng: &mut Rng) -> Alteration {
    let (number, at) = (rng.u64(..4), DVec2::new(rng.u8(..3).into(), 0.0));
    let keys = [ObjectKey::Added(number), ObjectKey::Prop(number), ObjectKey::Placed { table: 0, index: rng.u32(..4) }];
    let (key, clearing) = (rng.choice(keys).unwrap(), Clearing::around(at, [1.0, 500.0][rng.usize(..2)]));
    match rng.u8(..6) {
        0 => Alteration::Remove(key),
        1 => Alteration::Move(key, Placement::standing(at)),
        2 => Alteration::Add { number, model: ["a", "b"][rng.usize(..2)].into(), placement: Placement::standing(at) },
        3 => Alteration::Restore(key),
        4 => Alteration::Clear(clearing),
        _ => Alteration::Regrow(clearing),
    }
}

fn with(mut alterations: Alterations, more: impl IntoIterator<Item = Alteration>) -> Vec<Alteration> {
    more.into_iter().for_each(|one| assert!(alterations.apply(&one).unwrap().is_some(), "{one:?} is needless"));
    alterations.list().collect()
}

#[test]
fn inverses_lists_and_differences_are_exact() {
    let (rng, mut now, mut past) = (&mut Rng::with_seed(1), Alterations::default(), Vec::new());
    for _ in 0..800 {
        let (before, listed) = (now.clone(), Vec::from_iter(now.list()));
        let inverse = now.apply(&random_alteration(rng)).ok().flatten();
        assert_eq!(inverse.is_none(), now == before);
        assert_eq!(with(now.clone(), inverse), listed);
        assert_eq!(with(Alterations::default(), before.list()), listed, "a clone saw the change");
        assert!(now.of(ObjectKey::Added(now.unused_number())).is_none());
        past.push(before);
        let other = &past[rng.usize(..past.len())];
        assert_eq!(with(other.clone(), now.changes_from(other)), Vec::from_iter(now.list()));
        assert_eq!(with(now.clone(), other.changes_from(&now)), Vec::from_iter(other.list()));
    }
}

#[test]
fn nonsense_is_refused_and_changes_nothing() {
    let (mut alterations, fine) = (Alterations::default(), Placement::standing(DVec2::ONE));
    let add = |model: &str, placement| Alteration::Add { number: 0, model: model.into(), placement };
    let mut cases = vec![
        (add("", fine), AlterationError::Name),
        (add(&"x".repeat(256), fine), AlterationError::Name),
        (Alteration::Move(ObjectKey::Added(7), fine), AlterationError::NotAdded(7)),
        (Alteration::Clear(Clearing::around(DVec2::ONE, 0.0)), AlterationError::Clearing),
    ];
    for bad in [f64::NAN, f64::INFINITY, -1e30] {
        cases.extend([
            (add("a", Placement::standing(DVec2::splat(bad))), AlterationError::Placement),
            (add("a", Placement { basis: Mat3::IDENTITY * bad as f32, ..fine }), AlterationError::Placement),
            (Alteration::Clear(Clearing::around(DVec2::ONE, bad)), AlterationError::Clearing),
            (Alteration::Regrow(Clearing::around(DVec2::splat(bad), 1.0)), AlterationError::Clearing),
        ]);
    }
    cases.into_iter().for_each(|(alteration, error)| assert_eq!(alterations.apply(&alteration), Err(error)));
    assert!(alterations.is_empty());
}

#[test]
fn a_loose_grid_finds_every_disc_that_reaches_a_rectangle_and_few_others() {
    let (rng, mut grid) = (&mut Rng::with_seed(2), LooseGrid::default());
    let point = |rng: &mut Rng| DVec2::new(rng.f64() - 0.5, rng.f64() - 0.5) * 8000.0;
    let discs = Vec::from_iter((0..1000).map(|_| (point(rng), (rng.f64() * 9.0).exp2())));
    discs.iter().enumerate().for_each(|(index, &(centre, radius))| grid.insert(centre, radius, index));
    for _ in 0..200 {
        let min = point(rng);
        let max = min + point(rng).abs() / 10.0;
        let (near, gap) = (grid.near(min, max), |centre: DVec2| centre.clamp(min, max).distance(centre));
        assert!(
            discs.iter().enumerate().all(|(index, &(centre, radius))| gap(centre) > radius || near.contains(&index))
        );
        assert!(near.len() < 100);
    }
    assert_eq!(grid.near(DVec2::NEG_INFINITY, DVec2::INFINITY).len(), 1000);
}

#[test]
fn altering_objects_raises_the_revision_but_edits_no_ground() {
    let mut pyramid = Pyramid::clone(&Map::from_fn(UVec2::splat(9), DVec2::ONE, |_| 0.0).pyramid());
    (0..1000).for_each(|_| pyramid.set_alterations(Alterations::default()));
    assert_eq!((pyramid.revision(), pyramid.edited_since(0).count()), (1000, 0));
}
