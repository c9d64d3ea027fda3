//! A server with no GPU and two clients, under random play.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use escarp::{
    ChangeError, Clearing, Edit, Edits, LoadOptions, ObjectKey, PatchList, Placement, Population, Scheduler, Terrain,
    View, World,
};
use fastrand::Rng;
use glam::{DVec2, DVec3, Mat3, Vec3Swizzles};

use crate::editing::{edit_near, everything};
use crate::map::between;
use crate::streaming::{PICTURE, RANGE, budget, streamed_with};
use crate::world;

/// Play is around these corners of tiles, which are too far apart for a client to have all in memory.
const SITES: [DVec2; 3] = [DVec2::new(1024.0, 2048.0), DVec2::new(7168.0, 3072.0), DVec2::new(3072.0, 7168.0)];
/// Objects are compared within so many metres of a site.
const NEAR: f64 = 60.0;

/// Which trees there are depends on heights and on paint.
fn forest(draw_distance: f64) -> World {
    world(&format!(
        "water-level = 'none'
         layer = [{{ colour = [9, 9, 9] }}, {{ colour = [200, 0, 0], opacity = 0 }}]
         object = [{{ model = 'rock', at = [1030, 2040] }}]
         scatter = [
            {{ model = 'bush', density = 40, layer = 0, slope = {{ below = 45 }}, draw-distance = {draw_distance} }},
            {{ model = 'rock', density = 20, draw-distance = {draw_distance} }},
         ]"
    ))
}

/// Each one's position from the map's corner, in 1/1024 m, and its basis.
type Objects = BTreeMap<ObjectKey, ([i64; 3], Mat3)>;

struct Peer {
    terrain: Terrain,
    population: Population,
    patches: PatchList,
    /// Changes that are still on their way to it.
    inbox: VecDeque<Vec<u8>>,
}

impl Peer {
    fn new(terrain: Terrain, rng: &mut Rng) -> Self {
        let population = forest(between(rng, 100.0, 500.0)).populate(&terrain, None).unwrap();
        Self { terrain, population, patches: PatchList::default(), inbox: VecDeque::new() }
    }

    fn objects(&self, site: DVec2) -> Objects {
        let corner = self.terrain.position();
        let [min, max] = [-NEAR, NEAR].map(|side| site + side + corner.xz());
        let found = self.terrain.wait_for(|queries| queries.objects_in(&self.population, min, max)).unwrap().unwrap();
        found.map(|it| (it.key, (((it.position - corner) * 1024.0).round().as_i64vec3().into(), it.basis))).collect()
    }

    /// Draws a frame's worth, with no GPU.
    fn look_at(&mut self, site: DVec2, settled: bool) {
        let target = RANGE.ground(site) + self.terrain.position();
        let view = View::look_at(target + DVec3::new(5.0, 20.0, 5.0), target, 1.0, PICTURE / 8).unwrap();
        match settled {
            true => drop(self.terrain.select_settled(&view, &mut self.patches)),
            false => self.terrain.select(&view, &mut self.patches),
        }
        self.population.update(&[&self.patches]);
    }

    fn receive(&mut self, count: usize) {
        for change in self.inbox.drain(..count) {
            assert!(matches!(self.terrain.apply_change(&change), Ok(()) | Err(ChangeError::Repeated(_))));
        }
    }

    /// Whole metres keep positions exact from the map's corner.
    fn move_origin(&self, rng: &mut Rng) {
        self.terrain.set_position(DVec3::from_array([(); 3].map(|()| rng.i32(-9000..9000).into()))).unwrap();
    }
}

fn play(server: &Peer, saves: &mut Vec<Vec<u8>>, site: DVec2, rng: &mut Rng) {
    let terrain = &server.terrain;
    let at = site + DVec2::new(between(rng, -NEAR, NEAR), between(rng, -NEAR, NEAR)) + terrain.position().xz();
    let key = rng.choice(server.objects(site).into_keys()).unwrap_or(ObjectKey::Placed { table: 0, index: 0 });
    let edit = |edit| _ = terrain.edit(&edit).unwrap();
    match rng.u8(..16) {
        0 | 1 => edit(Edit::RemoveObject(key)),
        2 => edit(Edit::MoveObject(key, Placement::standing(at))),
        3 => edit(Edit::AddObject("rock", Placement::standing(at))),
        4 => edit(Edit::Clear(Clearing::around(at, 20.0))),
        5 => edit(if rng.bool() { Edit::Regrow(at) } else { Edit::RestoreObject(key) }),
        6 => (0..rng.u8(1..4)).for_each(|_| _ = terrain.undo().unwrap()),
        7 => assert!(!terrain.undo().unwrap() || terrain.redo().unwrap()),
        8 => saves.push(terrain.edits().to_bytes().unwrap()),
        9 => terrain.replace_edits(&Edits::from_bytes(rng.choice(&*saves).unwrap(), "save").unwrap()).unwrap(),
        _ => edit_near(terrain, at, between(rng, 10.0, 50.0), rng),
    }
}

#[test]
fn a_server_and_two_clients_hold_the_same_ground_and_objects() {
    let (mut compared, mut evicted) = (0, 0);
    for seed in 0..3 {
        let (rng, idle) = (&mut Rng::with_seed(seed), Scheduler::without_threads());
        let server = Peer::new(RANGE.terrain(&forest(100.0)), rng);
        let open = |index: usize| {
            streamed_with(&forest(100.0), &LoadOptions { scheduler: [None, Some(&idle)][index], ..budget(4500) })
        };
        let mut clients = [0, 1].map(|index| Peer::new(open(index), rng));
        let (outbox, mut saves) = (server.terrain.outbox(), vec![server.terrain.edits().to_bytes().unwrap()]);
        for turn in 1..=60 {
            let (site, index) = (rng.choice(SITES).unwrap(), rng.usize(..2));
            play(&server, &mut saves, site, rng);
            let changes = outbox.take();
            clients.iter_mut().for_each(|client| client.inbox.extend(changes.clone()));

            let client = &mut clients[index];
            match rng.u8(..10) {
                0 => [&server, client].iter().for_each(|peer| peer.move_origin(rng)),
                1 => client.terrain.set_memory_budget(rng.usize(4000..7000) << 10),
                2 => *client = Peer { inbox: client.inbox.clone(), ..Peer::new(client.terrain.clone(), rng) },
                3 => {
                    // It comes back with a save of its own, which joining must replace.
                    *client = Peer::new(open(index), rng);
                    client
                        .terrain
                        .apply_edits(&Edits::from_bytes(rng.choice(&saves).unwrap(), "save").unwrap())
                        .unwrap();
                    client.terrain.join(&server.terrain.state_for_joiner().unwrap()).unwrap();
                }
                4..7 => client.look_at(rng.choice(SITES).unwrap(), false),
                _ => client.receive(rng.usize(..=client.inbox.len())),
            }
            for client in clients.iter_mut().filter(|_| turn % 10 == 0) {
                client.receive(client.inbox.len());
                let expected = server.objects(site);
                assert_eq!(client.objects(site), expected, "seed {seed}, turn {turn}");
                assert!(client.terrain.edits() == server.terrain.edits(), "seed {seed}, turn {turn}");
                compared += expected.len();
            }
        }
        for client in &mut clients {
            evicted += client.terrain.stream_counters().evicted;
            client.terrain.set_memory_budget(64 << 20);
            assert!(everything(&client.terrain) == everything(&server.terrain), "seed {seed}");
            for site in SITES {
                let hold = client.terrain.keep_loaded(RANGE.ground(site) + client.terrain.position(), 2.0 * NEAR);
                hold.wait().unwrap();
                client.look_at(site, true);
                let near = client
                    .population
                    .props()
                    .filter(|(_, prop, _)| (prop.position.xz() - site).abs().max_element() < NEAR);
                let drawn: BTreeSet<_> = near.map(|(id, ..)| client.population.key_of(id)).collect();
                assert!(drawn.into_iter().eq(server.objects(site).into_keys().map(Some)), "seed {seed}, at {site}");
            }
        }
    }
    assert!(compared > 1000 && evicted > 50, "only {compared} objects were compared, and {evicted} tiles evicted");
}
