//! The proxies and certificates that the environment names. Each pack is opened by a process with its own.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use escarp_stream::{HttpOptions, Pack};

use crate::nginx::Nginx;
use crate::scripted::{Scripted, answer, listen};
use crate::world::World;

const URL: &str = "ESCARP_TEST_URL";

#[test]
#[ignore = "`open_with` runs it"]
fn open_in_this_environment() {
    let Ok(url) = std::env::var(URL) else { return };
    if let Err(error) = Pack::open_url(&url, HttpOptions { retries: 0, ..HttpOptions::default() }) {
        eprint!("{error}");
    }
}

/// The error, or nothing.
fn open_with(url: &str, variables: &[(&str, &str)]) -> String {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--ignored", "--nocapture", "open_in_this_environment"]);
    for (name, _) in std::env::vars().filter(|(name, _)| name.to_lowercase().ends_with("_proxy")) {
        child.env_remove(name);
    }
    let output = child.env(URL, url).envs(variables.iter().copied()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn pack_server() -> Scripted {
    let file = World::hills([5, 5], 1).bytes();
    Scripted::answering(move |request| request.part_of(&file, file.len()))
}

/// Loopback, spelt so that Escarp takes it for another machine.
fn far_url(server: &Scripted) -> String {
    server.url().replace("127.0.0.1", "127.1")
}

/// A SOCKS 5 proxy that takes every connection to one `port` on loopback, and counts them.
fn socks(port: u16, count: Arc<AtomicUsize>) -> u16 {
    listen(move |mut client| {
        for reply in [&[5, 0][..], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]] {
            _ = client.read(&mut [0; 300])?;
            client.write_all(reply)?;
        }
        count.fetch_add(1, Relaxed);
        let server = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        std::thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut &client, &mut &server));
            io::copy(&mut &server, &mut &client).map(drop)
        })
    })
}

#[test]
fn a_socks_proxy_is_used_for_all_but_loopback_and_the_exceptions() {
    let (server, count) = (pack_server(), Arc::default());
    let (port, far) = (socks(server.port, Arc::clone(&count)), far_url(&server));
    let proxied = |url: &str, variable, scheme, exceptions| {
        let proxy = format!("{scheme}://127.0.0.1:{port}");
        assert_eq!(open_with(url, &[(variable, &proxy), ("NO_PROXY", exceptions)]), "");
        count.swap(0, Relaxed)
    };
    assert_eq!(proxied(&far, "ALL_PROXY", "socks5", ""), 1);
    assert_eq!(proxied(&far, "https_proxy", "socks5h", "example.com"), 1);
    assert_eq!(proxied(&far, "ALL_PROXY", "socks5h", "example.com, 127.1"), 0);
    assert_eq!(proxied(&server.url(), "ALL_PROXY", "socks5h", ""), 0);
    let redirect = Scripted::answering(move |_| answer(302, &format!("Location: {far}\r\n"), b""));
    assert_eq!(proxied(&redirect.url(), "ALL_PROXY", "socks5h", ""), 1);
}

#[test]
fn the_proxy_for_the_urls_scheme_comes_first_and_gets_its_password() {
    let [server, proxy, other] = [(); 3].map(|()| pack_server());
    let (own, others) = (format!("me:p%40ss@127.0.0.1:{}", proxy.port), other.url());
    let variables = [("HTTP_PROXY", own.as_str()), ("HTTPS_PROXY", &others), ("ALL_PROXY", &others)];
    assert_eq!(open_with(&far_url(&server), &variables), "");
    assert_eq!([&server, &proxy, &other].map(|it| it.requests().len()), [0, 1, 0]);
    assert!(proxy.requests()[0].head.contains("Basic bWU6cEBzcw=="));
}

#[test]
fn a_proxy_that_cannot_be_used_is_not_passed_over() {
    let (server, closing) = (pack_server(), listen(|_| Ok(())));
    for scheme in ["socks5h", "socks6", "not a scheme"] {
        let message =
            open_with(&far_url(&server), &[("ALL_PROXY", &format!("{scheme}://me:secret@127.0.0.1:{closing}"))]);
        assert!(!message.is_empty() && !message.contains("secret"), "{message}");
    }
    assert!(server.requests().is_empty());
}

#[test]
#[cfg(target_os = "linux")]
fn the_systems_certificates_are_trusted_and_no_others() {
    let [server, other] = [(); 2].map(|()| Nginx::start_with_tls());
    World::hills([5, 5], 1).bake(&server.root().join("world")).unwrap();
    let trusting = |owner: &Nginx| {
        open_with(
            &server.url("world"),
            &[("SSL_CERT_FILE", owner.certificate().to_str().unwrap()), ("SSL_CERT_DIR", "")],
        )
    };
    assert_eq!(trusting(&server), "");
    assert!(trusting(&other).contains("certificate"));
}
