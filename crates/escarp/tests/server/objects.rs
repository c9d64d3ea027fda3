//! A world's objects on a server, on its clients, and after a save.

use std::collections::BTreeMap;

use escarp::{
    Brush, Clearing, Edit, Edits, ObjectKey, PatchList, Placement, Population, Standing, Terrain, View, World,
};
use fastrand::Rng;
use glam::{DVec2, DVec3, Mat3, UVec2, Vec3Swizzles};

use crate::map::Map;

type Places = BTreeMap<ObjectKey, (DVec3, Mat3)>;

struct Peer {
    terrain: Terrain,
    population: Population,
}

impl Peer {
    fn new(draw_distance: u32) -> Self {
        let text = format!(
            "version = 1
            layer = [{{ colour = [0, 99, 0] }}, {{ colour = [99, 99, 99], slope = {{ above = 30, fade = 5 }} }}]
            object = [{{ model = 'well', at = [99, 99] }}, {{ model = 'fence', along = [[80, 120], [120, 120]], every = 3 }}]
            scatter = [{{ model = ['rock', 'bush'], density = 150, layer = 0, draw-distance = {draw_distance} }}]"
        );
        Self::of(&text)
    }

    fn of(text: &str) -> Self {
        let world = World::parse(text, "w.toml".as_ref()).unwrap();
        let map = Map::from_fn(UVec2::splat(141), DVec2::splat(1.5), |at| 50.0 + 5.0 * (at.x / 17.0).sin());
        let terrain = map.terrain_in(&world);
        Self { population: world.populate(&terrain, None).unwrap(), terrain }
    }

    fn standing(&self) -> Vec<Standing> {
        self.terrain.queries().objects_in(&self.population, DVec2::ZERO, DVec2::INFINITY).unwrap().collect()
    }

    fn asked(&self) -> Places {
        self.standing().into_iter().map(|it| (it.key, (it.position, it.basis))).collect()
    }

    /// The props that it draws from `eye`.
    fn seen(&mut self, eye: DVec2) -> Places {
        let (eye, mut patches) = (DVec3::new(eye.x, 70.0, eye.y), PatchList::default());
        self.terrain.select_settled(&View::look_at(eye, eye + DVec3::X, 1.0, UVec2::splat(9)).unwrap(), &mut patches);
        self.population.update(&[&patches]);
        let keyed = self.population.props().map(|(id, prop, datum)| {
            (self.population.key_of(id).unwrap(), (prop.position + DVec3::Y * datum, prop.basis))
        });
        keyed.collect()
    }

    fn edit_at_random(&self, rng: &mut Rng) {
        let at = DVec2::new(rng.f64(), rng.f64()) * 100.0 + 50.0;
        let mut standing = self.standing();
        // The few that are not scattered are picked as often as all the rest.
        let is_scattered = rng.bool();
        standing.retain(|it| matches!(it.key, ObjectKey::Scattered { .. }) == is_scattered);
        let key = rng.choice(standing).unwrap().key;
        let edit = match rng.u8(..10) {
            0 => Edit::Lower(Brush::soft(at, 9.0), 6.0),
            1 => Edit::Paint(Brush::circle(at, 9.0), 1),
            2 | 3 => Edit::RemoveObject(key),
            4 => Edit::MoveObject(key, Placement::standing(at)),
            5 => Edit::AddObject("wall", Placement::standing(at)),
            6 => Edit::Clear(Clearing::around(at, 20.0)),
            7 => Edit::Regrow(at),
            _ => {
                self.terrain.undo().unwrap();
                return;
            }
        };
        self.terrain.edit(&edit).unwrap();
    }
}

#[test]
fn a_server_its_clients_and_a_saved_game_hold_the_same_objects() {
    let ([server, mut near, mut far], rng) = ([100, 25, 5000].map(Peer::new), &mut Rng::with_seed(1));
    let (outbox, untouched) = (server.terrain.outbox(), server.asked());
    for step in 0..60 {
        server.edit_at_random(rng);
        for change in outbox.take() {
            [&near, &far].iter().for_each(|client| client.terrain.apply_change(&change).unwrap());
        }
        if step % 20 == 19 {
            near = Peer::new(25);
            near.terrain.join(&server.terrain.state_for_joiner().unwrap()).unwrap();
        }
        let (eye, expected) = (DVec2::new(rng.f64(), rng.f64()) * 200.0, server.asked());
        let around = |mut places: Places| Vec::from_iter(places.extract_if(.., |_, it| it.0.xz().distance(eye) < 25.0));
        assert!(far.seen(eye) == expected && near.asked() == expected, "step {step}");
        assert_eq!(around(near.seen(eye)), around(expected), "step {step}");
    }
    let (saved, mut loaded) = (server.terrain.edits().to_bytes().unwrap(), Peer::new(5000));
    assert!(untouched.len() > 500 && loaded.seen(DVec2::ZERO) == untouched && server.asked() != untouched);
    loaded.terrain.replace_edits(&Edits::from_bytes(&saved, "saved").unwrap()).unwrap();
    assert!(loaded.seen(DVec2::ZERO) == server.asked());

    while server.terrain.undo().unwrap() {}
    assert!(server.asked() == untouched);
}

#[test]
fn a_save_fells_no_other_trees_once_their_rule_has_changed() {
    let text = |rule| format!("version = 1\nscatter = [{{ model = 'rock', {rule} }}]");
    let old = Peer::of(&text("density = 50"));
    old.asked().into_keys().for_each(|key| _ = old.terrain.edit(&Edit::RemoveObject(key)).unwrap());
    for (rule, is_same) in [("density = 50", true), ("density = 51", false), ("density = 50, seed = 9", false)] {
        let new = Peer::of(&text(rule));
        let untouched = new.asked();
        new.terrain.replace_edits(&old.terrain.edits()).unwrap();
        assert!(untouched.len() > 100 && new.asked() == if is_same { Places::new() } else { untouched }, "{rule}");
        let world = World::parse(&text(rule), "w.toml".as_ref()).unwrap();
        assert_eq!(world.populate(&new.terrain, None).unwrap().notes.is_empty(), is_same, "{rule}");
    }
}

#[test]
fn less_vegetation_leaves_some_of_the_same_plants_with_the_same_keys() {
    let [all, half] = ["1", "0.5"].map(|share| Peer::of(&format!("version = 1\nvegetation = {share}")).asked());
    assert!(all.len() > 20 && (0.25..0.75).contains(&(half.len() as f64 / all.len() as f64)), "{}", all.len());
    assert!(half.iter().all(|(key, place)| all.get(key) == Some(place)));
}

#[test]
fn a_stroke_whose_first_dab_misses_is_not_undone_with_the_edit_before() {
    let (Peer { terrain, .. }, dab) = (Peer::new(25), |x| Edit::Raise(Brush::soft(DVec2::new(x, 50.0), 5.0), 1.0));
    terrain.edit(&Edit::AddObject("wall", Placement::standing(DVec2::splat(9.0)))).unwrap();
    let before = terrain.edits();
    assert!(terrain.edit(&dab(-20.0)).unwrap().is_empty());
    [0.0, 20.0].into_iter().for_each(|x| assert!(!terrain.extend_edit(&dab(x)).unwrap().is_empty()));
    assert!(terrain.undo().unwrap() && terrain.edits() == before);
}

#[cfg(feature = "rapier")]
#[test]
fn colliders_follow_alterations_and_their_undoing() {
    let Peer { terrain, population } = &Peer::new(100);
    let mut game = crate::obstacles::Game::new(terrain, population, glam::Vec3::new(100.0, 70.0, 100.0));
    let before = game.keys();
    let rock = *before.iter().find(|key| matches!(key, ObjectKey::Scattered { .. })).unwrap();
    terrain.edit(&Edit::RemoveObject(rock)).unwrap();
    let added = terrain.edit(&Edit::AddObject("wall", Placement::standing(DVec2::new(105.0, 92.0)))).unwrap().added;
    game.ground.update(&mut game.world).unwrap();
    assert!(!game.keys().contains(&rock) && terrain.queries().object(population, rock) == Ok(None));
    assert_eq!(game.hit(glam::Vec3::new(105.0, 70.0, 92.0), glam::Vec3::NEG_Y).map(|(key, _)| key), added);

    terrain.edit(&Edit::Clear(Clearing::around(DVec2::splat(100.0), 200.0))).unwrap();
    game.ground.update(&mut game.world).unwrap();
    assert!(game.keys().iter().all(|key| !matches!(key, ObjectKey::Scattered { .. })) && game.keys().len() > 2);

    while terrain.undo().unwrap() {}
    game.ground.update(&mut game.world).unwrap();
    assert_eq!(game.keys(), before);
}

#[test]
fn a_server_that_never_updates_forgets_what_has_been_restored() {
    let server = Peer::of("version = 1\nvegetation = 0");
    let keys_kept_after = |indices: std::ops::Range<u32>| {
        for key in indices.map(|index| ObjectKey::Placed { table: 7, index }) {
            for edit in [Edit::RemoveObject(key), Edit::RestoreObject(key)] {
                server.terrain.edit(&edit).unwrap();
                server.standing();
            }
        }
        format!("{:?}", server.population.registry()).matches("table: 7").count()
    };
    assert_eq!(keys_kept_after(0..200), keys_kept_after(200..250));
}
