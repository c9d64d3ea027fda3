//! Servers that are busy, redirect, drip, or answer in the less usual ways that HTTP allows.

use std::io::Write;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use escarp_stream::{HttpOptions, Pack, PackFault, Supply};

use crate::scripted::{Scripted, answer};
use crate::world::{World, ids, load};

fn hills() -> (World, Vec<u8>) {
    let world = World::hills([300, 200], 1).marked(1);
    let file = world.bytes();
    (world, file)
}

#[test]
fn two_seconds_of_refusals_fail_no_tile() {
    std::thread::scope(|scope| {
        for (status, headers) in [(429, ""), (503, ""), (429, "Retry-After: 1\r\n"), (503, "Retry-After: 0\r\n")] {
            scope.spawn(move || {
                let ((world, file), busy_since) = (hills(), OnceLock::new());
                let server = Scripted::answering(move |request| {
                    match request.number > 2 && busy_since.get_or_init(Instant::now).elapsed().as_secs() < 2 {
                        true => answer(status, headers, b"busy"),
                        false => request.part_of(&file, file.len()),
                    }
                });
                world.assert_is_in(&Pack::open(server.url()).unwrap());
            });
        }
    });
}

#[test]
fn a_wait_that_one_read_is_asked_for_holds_back_the_others() {
    // The date is by a clock that is decades out.
    let date = "Date: Sun, 06 Nov 1994 08:49:37 GMT\r\nRetry-After: Sun, 06 Nov 1994 08:49:38 GMT\r\n";
    for headers in ["Retry-After: 1\r\n", date] {
        let (_, file) = hills();
        let server = Scripted::answering(move |request| match request.number {
            1 => answer(429, headers, b""),
            _ => request.part_of(&file, file.len()),
        });
        let pack = Pack::open_url(&server.url(), HttpOptions { retries: 0, ..HttpOptions::default() }).unwrap();
        assert!(matches!(load(&pack, pack.layout().top(), None), Err(PackFault::Status(429))));
        std::thread::scope(|scope| {
            (0..3).for_each(|_| _ = scope.spawn(|| load(&pack, pack.layout().top(), None).unwrap()));
        });
        let [_, refused, later @ ..] = &server.requests()[..] else { unreachable!() };
        assert!(later.len() == 3 && later.iter().all(|it| it.arrived >= refused.arrived + Duration::from_secs(1)));
    }
}

#[test]
fn an_endless_wait_is_cut_short_and_not_repeated() {
    let server = Scripted::answering(|_| answer(503, &format!("Retry-After: {}\r\n", u64::MAX), b""));
    let options = HttpOptions { timeout: Duration::from_secs(1), ..HttpOptions::default() };
    assert!(matches!(Pack::open_url(&server.url(), options).unwrap_err().fault, PackFault::Status(503)));
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_redirect_is_followed_once_and_again_when_its_target_expires() {
    for expired in [answer(403, "", b""), answer(200, "", b"<html>Log in</html>"), answer(500, "", b"")] {
        let (world, file) = hills();
        let server = Scripted::answering(move |request| match (request.path.as_str(), request.number < 5) {
            ("/world", true) => answer(302, "Location: /signed?first\r\n", b""),
            ("/world", false) => answer(302, "Location: /signed?second\r\n", b""),
            ("/signed?first", false) => expired.clone(),
            _ => request.part_of(&file, file.len()),
        });
        let pack = Pack::open_url(&server.url(), HttpOptions { retries: 0, ..HttpOptions::default() }).unwrap();
        world.assert_is_in(&pack);
        let requests = server.requests();
        assert_eq!(requests.iter().filter(|request| request.path == "/world").count(), 2);
        assert_eq!(requests.len(), 1 + ids(world.layout).count() + 3);
    }
}

#[test]
fn a_server_need_not_know_the_size() {
    for world in [hills().0, World::hills([5, 5], 2)] {
        let file = world.bytes();
        world.assert_is_in(&Pack::open(Scripted::answering(move |request| request.part_of(&file, "*")).url()).unwrap());
    }
}

#[test]
fn a_whole_file_will_do_if_it_fits_the_range() {
    let chunked = |file: &[u8]| {
        let head = format!("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n", file.len());
        [head.as_bytes(), file, b"\r\n0\r\n\r\n"].concat()
    };
    let small = World::hills([30, 20], 2);
    for whole in [answer(200, "", &small.bytes()), chunked(&small.bytes())] {
        let server = Scripted::answering(move |_| whole.clone());
        small.assert_is_in(&Pack::open(server.url()).unwrap());
        assert_eq!(server.requests().len(), 1);
    }
    let large = chunked(&hills().1);
    let fault = Pack::open(Scripted::answering(move |_| large.clone()).url()).unwrap_err().fault;
    assert!(matches!(fault, PackFault::RangesIgnored));
}

#[test]
fn a_server_that_drips_is_given_up_on() {
    for (sent_at_once, cause) in [(0, "timed out"), (200, "too slowly"), (9000, "too slowly")] {
        let (_, file) = hills();
        let server = Scripted::start(move |request, mut connection| {
            let answer = request.part_of(&file, file.len());
            connection.write_all(&answer[..sent_at_once])?;
            answer[sent_at_once..].iter().try_for_each(|&byte| {
                std::thread::sleep(Duration::from_millis(50));
                connection.write_all(&[byte])
            })
        });
        let options = HttpOptions { timeout: Duration::from_secs(1), ..HttpOptions::default() };
        let message = Pack::open_url(&server.url(), options).unwrap_err().to_string();
        assert!(message.contains(cause) && server.requests().len() <= 2, "{message}");
    }
}
