//! Changes passed from terrain to terrain.

use std::io;
use std::sync::atomic::Ordering::Relaxed;

use escarp::{
    Brush, ChangeError, Clearing, Edit, Error, LoadOptions, ObjectKey, Placement, Road, Scheduler, Terrain, World,
};
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2};
use twox_hash::XxHash64;

use crate::bare;
use crate::editing::{edit_at_random, everything, plain, two_layers};
use crate::map::Map;
use crate::streaming::{RANGE, budget, eventually, on_a_disk, streamed, streamed_with};

fn crater(x: f64, z: f64, radius: f64) -> Edit<'static> {
    Edit::Lower(Brush::soft(DVec2::new(x, z), radius), 2.5)
}

/// The changes that `edits` make on `terrain`.
fn changes(terrain: &Terrain, edits: &[Edit]) -> Vec<Vec<u8>> {
    let outbox = terrain.outbox();
    edits.iter().for_each(|edit| assert!(!terrain.edit(edit).unwrap().is_empty()));
    outbox.take()
}

fn sealed(mut message: Vec<u8>) -> Vec<u8> {
    message.extend(XxHash64::oneshot(0, &message).to_le_bytes());
    message
}

#[test]
fn a_crater_its_undo_and_its_redo_are_small_and_give_the_same_ground_at_any_origin() {
    // Ground near height 0 loses the most to rounding, so its undo needs corrections.
    for (cell, radius, height) in [(2.0, 6.0, 0.0), (1.0, 6.0, 300.0), (0.25, 6.0, 300.0), (1.0, 60.0, 300.0)] {
        let map = Map::from_fn(UVec2::splat(260), DVec2::splat(cell), |at| height + (at.x * 0.37).sin() + at.y * 0.1);
        let (server, client, corner) = (map.terrain(&bare()), map.terrain(&bare()), 128.0 * cell);
        server.set_position(DVec3::new(0.1, 7.3, 1e6 / 3.0)).unwrap();
        client.set_position(DVec3::new(-1e9 / 7.0, 0.0, 5.0)).unwrap();
        let (outbox, dig) = (server.outbox(), crater(corner + 0.1, corner + 1e6 / 3.0, radius));
        let mut sizes = Vec::new();
        for step in [None, Some(Terrain::undo as fn(&_) -> _), Some(Terrain::redo), None, Some(Terrain::undo)] {
            assert!(step.map_or_else(|| server.edit(&dig).unwrap().samples >= 25, |step| step(&server).unwrap()));
            let [change] = &outbox.take()[..] else { panic!("one step is one change") };
            client.apply_change(change).unwrap();
            assert!(everything(&client) == everything(&server));
            sizes.push(change.len());
        }
        assert!(sizes[0] < 200 && sizes.iter().all(|&size| size < if radius > 6.0 { 500 } else { 200 }), "{sizes:?}");
    }
}

#[test]
fn a_change_of_version_1_written_by_hand_applies() {
    let shape = [300.0, 300.0, 1.0, 2.0, 1.0].map(f64::to_le_bytes);
    let brush = [5.0, 8.0, 0.0, 0.0, 0.0, 2.0].map(f64::to_le_bytes);
    let result = [&[4, 4, 3, 1][..], [11.0, 12.0, 11.0].map(f32::to_le_bytes).as_flattened()].concat();
    let check = postcard::to_stdvec(&(XxHash64::oneshot(0, &result) as u32)).unwrap();
    let link = XxHash64::oneshot(0, shape.as_flattened()).to_le_bytes();
    let (strength, metres) = (1f32.to_le_bytes(), 2f32.to_le_bytes());
    let fields: [&[u8]; 9] =
        [&[1, 1], &link, &[0, 0], brush.as_flattened(), &strength, &[0], &metres, &[1, 0, 0, 0], &check];
    let (message, terrain) = (sealed(fields.concat()), plain());
    terrain.apply_change(&message).unwrap();
    assert_eq!([3.0, 4.0, 5.0].map(|x| terrain.queries().height_at(x, 8.0).unwrap()), [10.0, 11.0, 12.0]);
    assert_eq!(changes(&plain(), &[Edit::Raise(Brush::soft(DVec2::new(5.0, 8.0), 2.0), 2.0)]), [message]);
}

#[test]
fn a_change_that_is_missed_repeated_or_diverged_is_refused_and_joining_mends_it() {
    let (server, client) = (plain(), plain());
    let sent = changes(&server, &[20.0, 40.0, 60.0].map(|x| crater(x, 50.0, 6.0)));
    assert_eq!(client.apply_change(&sent[1]), Err(ChangeError::Missed { expected: 1, found: 2 }));
    assert_eq!(client.apply_change(&sent[0]), Ok(()));
    assert_eq!(client.apply_change(&sent[0]), Err(ChangeError::Repeated(1)));
    client.edit(&crater(200.0, 500.0, 6.0)).unwrap();
    assert_eq!(client.apply_change(&sent[1]), Err(ChangeError::Diverged(2)));
    assert_eq!(client.apply_change(&sent[2]), Err(ChangeError::Diverged(3)));

    let state = server.state_for_joiner().unwrap();
    assert_eq!([client.apply_change(&state), client.join(&sent[0])], [Err(ChangeError::WrongKind); 2]);
    client.join(&state).unwrap();
    assert!(everything(&client) == everything(&server) && !client.undo().unwrap());
    assert_eq!(client.apply_change(&sent[2]), Err(ChangeError::Repeated(3)));
    let outbox = server.outbox();
    assert!(server.undo().unwrap(), "of an edit from before the client joined");
    client.apply_change(&outbox.take()[0]).unwrap();
    assert!(everything(&client) == everything(&server));

    let bumpy =
        |bump| Map::from_fn(UVec2::splat(300), DVec2::new(1.0, 2.0), |at| if at == bump { 10.001 } else { 10.0 });
    let other = bumpy(DVec2::new(21.0, 50.0)).terrain(&bare());
    assert!(other.apply_change(&sent[0]) == Err(ChangeError::Diverged(1)) && other.revision() == 0);
    assert_eq!(bumpy(DVec2::ZERO).terrain(&bare()).join(&state), Err(ChangeError::DifferentBase));
    let taller = bumpy(DVec2::NAN).terrain(&World { exaggeration: Some(2.0), ..bare() });
    assert_eq!(taller.join(&state), Err(ChangeError::DifferentBase));
}

#[test]
fn applying_loads_nothing_itself_and_a_change_larger_than_the_budget_is_made_in_the_background() {
    let (server, scheduler) = (RANGE.terrain(&bare()), Scheduler::without_threads());
    let client = streamed_with(&bare(), &LoadOptions { scheduler: Some(&scheduler), ..budget(6000) });
    let band = Edit::Raise(Brush::rectangle(DVec2::new(0.0, 1000.0), DVec2::new(9e3, 1030.0)), 1.0);
    let column = Edit::Raise(Brush::rectangle(DVec2::new(5110.0, 0.0), DVec2::new(5130.0, 9e3)), 1.0);
    let line = [(100.0, 100.0), (4000.0, 3000.0), (8000.0, 7900.0)].map(|(x, z)| DVec3::new(x, 300.0, z));
    let road = Road { points: line.into(), width: 6.0, shoulder: 9.0, layer: None, pinned: false };
    let loaded = client.stream_counters().loaded;
    for change in changes(&server, &[band, column, Edit::Road(&road), crater(7000.0, 1010.0, 30.0)]) {
        client.apply_change(&change).unwrap();
    }
    assert!(client.stream_counters().loaded == loaded && client.waiting_changes() > 30);
    let hold = client.keep_loaded(DVec3::new(7000.0, 0.0, 1010.0), 1.0);
    eventually("the changes have been made", || {
        scheduler.run_slice();
        let [ours, theirs] = [&client, &server].map(|terrain| terrain.queries().height_at(7000.0, 1010.0));
        assert!((!hold.is_ready() || ours == theirs) && client.stream_counters().bytes <= 6200 << 10);
        client.waiting_changes() == 0
    });
    assert_eq!(client.edits(), server.edits());
}

#[test]
fn changes_outlast_an_outage_and_a_wait_sees_them() {
    let (server, (client, is_down)) = (RANGE.terrain(&bare()), on_a_disk(|_, _| Err(io::ErrorKind::TimedOut.into())));
    let sent = changes(&server, &[crater(3070.0, 3070.0, 40.0), crater(3080.0, 3070.0, 40.0)]);
    sent.iter().for_each(|change| client.apply_change(change).unwrap());
    assert!(matches!(client.wait_for_changes(), Err(Error::Tile(_))) && client.waiting_changes() == 4);
    let (partial, folder) = (client.edits(), tempfile::tempdir().unwrap());
    for refusal in [partial.save(folder.path().join("a")), partial.to_bytes().map(drop), server.apply_edits(&partial)] {
        assert!(refusal.unwrap_err().to_string().contains("ground cannot be loaded"));
    }
    assert!(postcard::to_stdvec(&partial).is_err() && folder.path().read_dir().unwrap().count() == 0);
    is_down.store(false, Relaxed);
    let height = |terrain: &Terrain| terrain.wait_for(|queries| queries.height_at(3075.0, 3070.0));
    eventually("the disk has been tried again", || client.waiting_changes() == 0);
    assert_eq!(height(&client).unwrap(), height(&server).unwrap());
    assert!(client.edits().to_bytes().unwrap() == server.edits().to_bytes().unwrap());

    let scheduler = Scheduler::without_threads();
    let idle = streamed_with(&bare(), &LoadOptions { scheduler: Some(&scheduler), ..budget(6000) });
    sent.iter().for_each(|change| idle.apply_change(change).unwrap());
    assert_eq!(height(&idle).unwrap(), height(&server).unwrap());
}

#[test]
fn a_divergence_on_ground_that_was_not_loaded_is_reported_once_it_is() {
    let (mut other, client) = (Map { heights: RANGE.heights.clone(), ..*RANGE }, streamed(&bare(), 6000));
    other.heights[501 * 1025 + 501] += 0.5;
    let server = other.terrain(&bare());
    let sent = changes(&server, &[crater(4008.0, 4008.0, 20.0), crater(100.0, 100.0, 20.0)]);
    client.apply_change(&sent[0]).unwrap();
    assert!(matches!(client.wait_for_changes(), Err(Error::Change(ChangeError::Diverged(1)))));
    assert_eq!(client.apply_change(&sent[1]), Err(ChangeError::Diverged(1)));
    client.join(&server.state_for_joiner().unwrap()).unwrap();
    assert!(client.wait_for_changes().is_ok() && client.edits().len() == server.edits().len());
}

#[test]
fn damaged_and_forged_messages_are_refused_whole_or_leave_a_sound_terrain() {
    let map = Map::from_fn(UVec2::new(140, 40), DVec2::splat(4.0), |at| at.x * 0.1);
    let (server, client, rng) = (map.terrain(&two_layers()), map.terrain(&two_layers()), &mut Rng::with_seed(1));
    let (outbox, mut taken) = (server.outbox(), 0);
    for round in 0..40 {
        let state = server.state_for_joiner().unwrap();
        let at = DVec2::splat(round.into());
        match round % 8 {
            1 => drop(server.undo().unwrap()),
            3 => drop(server.edit(&Edit::AddObject("hut", Placement::standing(at))).unwrap()),
            5 => drop(server.edit(&Edit::Clear(Clearing::around(at, 3.0))).unwrap()),
            6 if round % 16 == 6 => drop(server.edit(&Edit::RemoveObject(ObjectKey::Added(0))).unwrap()),
            7 if round % 16 == 7 => server.replace_edits(&server.edits()).unwrap(),
            _ => edit_at_random(&server, rng),
        }
        client.join(&state).unwrap();
        for message in outbox.take().iter().chain([&state]) {
            let take = |bytes: &[u8]| if *message == state { client.join(bytes) } else { client.apply_change(bytes) };
            for _ in 0..25 {
                let (mut forged, revision) = (message[..message.len() - 8].to_vec(), client.revision());
                let place = rng.usize(..forged.len());
                match rng.u8(..4) {
                    0 => forged[place] ^= 1 << rng.u8(..8),
                    1 => forged[place..].iter_mut().take(rng.usize(1..9)).for_each(|byte| *byte = !*byte | 0x7f),
                    2 => forged.insert(place, rng.u8(..)),
                    _ => forged.truncate(place),
                }
                let damaged = [&forged[..], &message[message.len() - 8..]].concat();
                assert!(damaged == *message || take(&damaged).is_err());
                if take(&sealed(forged)).is_err() {
                    assert_eq!(client.revision(), revision);
                    continue;
                }
                taken += 1;
                assert!(escarp::Edits::from_bytes(&client.edits().to_bytes().unwrap(), "a save").is_ok());
                client.join(&state).unwrap();
            }
        }
    }
    assert!(taken > 50, "forgeries reach past the checksum, and {taken} were valid edits");
    assert_eq!(client.apply_change(&[2]), Err(ChangeError::Version(2)));
    assert_eq!(client.apply_change(&vec![0; (256 << 20) + 1]), Err(ChangeError::TooLarge));
}

#[test]
fn a_server_refuses_a_load_that_no_peer_would_take() {
    let server = Terrain::load(&crate::world("landscape = { size = 65537, cell-size = 1 }")).unwrap();
    let sample = ([0u8; 2], Some(0f32), 1f32, false, false, [[0u8; 2]; 2]);
    let apply = |count: u32| {
        let tiles = Vec::from_iter((0..count).map(|index| ([index % 257, index / 257], vec![sample])));
        // No probes, objects, water or pack.
        let bytes = postcard::to_stdvec(&([65537u32; 2], [1f64; 2], 0u8, tiles, 1f32, [0u8; 3])).unwrap();
        server.replace_edits(&postcard::from_bytes::<escarp::Edits>(&bytes).unwrap())
    };
    // These get as far as the check of their base.
    assert!(matches!(apply(65_537), Err(Error::DifferentBase { .. })));
    let outbox = server.outbox();
    assert!(matches!(apply(65_536), Err(Error::DifferentBase { .. })));
    assert!(matches!(apply(65_537), Err(Error::Change(ChangeError::TooLarge))) && outbox.take().is_empty());
}
