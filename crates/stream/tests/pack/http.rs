//! Packs on a web server.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use escarp_stream::{HttpOptions, Pack, PackFault, Supply};

use crate::nginx::Nginx;
use crate::world::{World, ids, load_all};

fn serve() -> (World, Nginx) {
    let (world, server) = (World::hills([300, 200], 1).marked(1), Nginx::start());
    world.bake(&server.root().join("world.escarp")).unwrap();
    (world, server)
}

#[test]
fn a_pack_reads_the_same_over_one_connection_with_a_request_a_tile() {
    let (world, server) = serve();
    let pack = Pack::open(server.url("world.escarp")).unwrap();
    world.assert_is_in(&pack);
    assert_eq!(pack.concurrency(), 8);
    let expected = 1 + ids(world.layout).count();
    let requests = server.requests(expected);
    assert_eq!(requests.len(), expected);
    assert!(requests.iter().all(|&[_, status, _]| status == 206));
    assert_eq!(requests.iter().map(|[connection, ..]| connection).collect::<HashSet<_>>().len(), 1);
}

#[test]
fn redirects_small_packs_and_names_with_spaces_work() {
    let (world, server) = serve();
    world.assert_is_in(&Pack::open(server.url("moved/world.escarp")).unwrap());
    let small = World::hills([5, 5], 2);
    small.bake(&server.root().join("a b")).unwrap();
    small.assert_is_in(&Pack::open(server.url("a b")).unwrap());
}

#[test]
fn a_server_that_ignores_ranges_is_refused_without_a_download() {
    let server = Nginx::start();
    std::fs::File::create(server.root().join("large")).unwrap().set_len(256 << 20).unwrap();
    assert!(matches!(Pack::open(server.url("whole/large")).unwrap_err().fault, PackFault::RangesIgnored));
    let [[_, 200, sent]] = server.requests(1)[..] else { panic!("it asked again") };
    assert!(sent < 64 << 20, "{sent}");
}

#[test]
fn refusals_are_typed_and_only_passing_ones_are_retried() {
    let (world, server) = serve();
    let fault = |name| Pack::open(server.url(name)).unwrap_err().fault;
    assert!(matches!(fault("absent"), PackFault::Status(404)));
    assert_eq!(server.requests(1).len(), 1);
    assert!(matches!(fault("busy/world.escarp"), PackFault::Status(503)));
    assert_eq!(server.requests(6).len(), 6);

    std::fs::write(server.root().join("empty"), "").unwrap();
    std::fs::write(server.root().join("short"), &world.bytes()[..40_000]).unwrap();
    assert!(matches!(fault("empty"), PackFault::NotAPack));
    assert!(matches!(fault("short"), PackFault::CutOff { found: 40_000, .. }));
}

#[test]
fn a_pack_that_is_replaced_has_changed_unless_its_bytes_are_the_same() {
    let (world, server) = serve();
    let (path, url) = (server.root().join("world.escarp"), server.url("world.escarp"));
    let pack = Pack::open(&url).unwrap();
    world.bake(&path).unwrap();
    world.assert_is_in(&pack);
    let mut as_long = World::hills([300, 200], 2).bytes();
    as_long.resize(pack.file_bytes() as usize, 0);
    for later in [as_long, World::hills([400, 200], 2).bytes(), World::hills([9, 9], 2).bytes(), Vec::new()] {
        std::fs::write(&path, later).unwrap();
        assert!(matches!(load_all(&pack), Err(PackFault::Changed)));
    }
}

#[test]
fn a_server_may_stop_and_return() {
    let (world, mut server) = serve();
    let pack = Pack::open(server.url("world.escarp")).unwrap();
    server.stop();
    assert!(matches!(load_all(&pack), Err(PackFault::Network(_))));
    server.resume();
    world.assert_is_in(&pack);
    // Now the connection in the pool is dead, and no load may fail for it.
    server.resume();
    world.assert_is_in(&pack);
}

#[test]
fn silence_and_broken_answers_end_in_errors() {
    let partial = "HTTP/1.1 206 Partial Content\r\nContent-Range: bytes 0-99/100\r\nContent-Length:";
    let elsewhere = "HTTP/1.1 206 Partial Content\r\nContent-Range: bytes 1-2/3\r\nContent-Length: 2\r\n\r\nab";
    for answer in
        ["", "nonsense\r\n\r\n", &format!("{partial} 100\r\n\r\nab"), &format!("{partial} 2\r\n\r\nab"), elsewhere]
    {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let url = format!("http://{}/world", listener.local_addr().unwrap());
        // Only the silent ones need run out the time, and they do so however slow the machine is.
        let is_silent = answer.is_empty() || answer.contains("Length: 100");
        let timeout = Duration::from_millis(if is_silent { 200 } else { 60_000 });
        let client =
            std::thread::spawn(move || Pack::open_url(&url, HttpOptions { timeout, retries: 0, connections: 1 }));
        let (mut connection, _) = listener.accept().unwrap();
        BufReader::new(&connection).lines().map_while(Result::ok).find(String::is_empty);
        let _ = connection.write_all(answer.as_bytes());
        match client.join().unwrap().unwrap_err().fault {
            PackFault::RangesIgnored => assert_eq!(answer, elsewhere),
            fault => assert!(matches!(fault, PackFault::Network(_)) && answer != elsewhere, "{answer}: {fault}"),
        }
    }
}

#[test]
fn messages_hold_no_credentials_or_tokens() {
    let (world, mut server) = serve();
    let secret = |url: String| url.replace("://", "://someone:secret@") + "?token=secret#secret";
    let pack = Pack::open(format!(" {}", secret(server.url("world.escarp")))).unwrap();
    assert_eq!(pack.name(), server.url("world.escarp"));
    let mut messages = vec![format!("{pack:?}")];
    for name in ["absent", "whole/world.escarp", "<\n>"] {
        let error = Pack::open(secret(server.url(name))).unwrap_err();
        messages.push(format!("{error} {error:?}"));
    }
    messages.push(Pack::open(format!("<{}>", secret(server.url("a")))).unwrap_err().to_string());
    server.stop();
    messages.push(format!("{0} {0:?}", pack.load(world.layout.top(), None).unwrap_err()));
    assert!(messages.iter().all(|message| !message.contains("secret") && !message.contains("someone")), "{messages:?}");
}
