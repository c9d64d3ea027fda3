//! Reads a pack from any static host, by range requests.

use std::io;
use std::net::IpAddr;
use std::sync::OnceLock;
use std::time::Duration;

use ureq::http::Uri;
use ureq::{Agent, Proxy};

use super::read_at::read_up_to;
use super::{PackFault, ReadAt};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// A whole request may take this many timeouts, so that a trickle cannot hold a thread for ever.
const TIMEOUTS_PER_REQUEST: u32 = 12;

/// How patient to be with a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HttpOptions {
    /// How long the server may stay silent.
    pub timeout: Duration,
    /// How many more times a request is tried after a failure that may pass.
    pub retries: u32,
    /// How many requests may be under way at once.
    pub connections: usize,
}

impl Default for HttpOptions {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(10), retries: 2, connections: 8 }
    }
}

pub(super) struct Remote {
    agent: Agent,
    url: Uri,
    options: HttpOptions,
    /// As the first answer gave it.
    size: OnceLock<u64>,
}

impl Remote {
    /// `None` if `url` is not an http(s) URL.
    pub fn new(url: &str, options: HttpOptions) -> Option<Self> {
        let url: Uri =
            url.trim().replace(' ', "%20").parse().ok().filter(|url: &Uri| super::is_url(&url.to_string()))?;
        let host = url.host()?.trim_matches(['[', ']']);
        let is_local = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        let timeout = options.timeout.clamp(Duration::from_millis(1), Duration::from_secs(3600));
        let config = Agent::config_builder()
            .proxy(Proxy::try_from_env().filter(|_| !is_local))
            .user_agent(concat!("escarp/", env!("CARGO_PKG_VERSION")))
            .accept_encoding("identity")
            .max_idle_connections(options.connections)
            .max_idle_connections_per_host(options.connections)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout))
            .timeout_global(Some(timeout * TIMEOUTS_PER_REQUEST));
        Some(Self { agent: config.build().new_agent(), url, options, size: OnceLock::new() })
    }

    pub fn name(&self) -> String {
        super::without_secrets(&self.url.to_string())
    }

    fn request(&self, offset: u64, length: usize) -> Result<Vec<u8>, PackFault> {
        let range = format!("bytes={offset}-{}", offset.saturating_add(length.max(1) as u64 - 1));
        let mut response = match self.agent.get(&self.url).header("Range", range).call() {
            // The range starts past the end.
            Err(ureq::Error::StatusCode(416)) => return Ok(Vec::new()),
            response => response.map_err(fault)?,
        };
        match response.status().as_u16() {
            206 => {}
            200 if response.headers().get("Content-Length").is_some_and(|length| length == "0") => {
                return Ok(Vec::new());
            }
            // Dropping the response closes the connection, with the body unread.
            200 => return Err(PackFault::RangesIgnored),
            status => return Err(PackFault::Status(status)),
        }
        let answered = response.headers().get("Content-Range").and_then(|range| first_and_size(range.to_str().ok()?));
        let (_, size) = answered.filter(|&(first, _)| first == offset).ok_or(PackFault::RangesIgnored)?;
        if size != *self.size.get_or_init(|| size) {
            return Err(PackFault::Changed);
        }
        // Asking for a byte too many finds the body's end, which returns the connection to the pool.
        let bytes = read_up_to(response.body_mut().as_reader(), length + 1).map_err(|error| fault(error.into()))?;
        match bytes.len() as u64 == size.saturating_sub(offset).min(length as u64) {
            true => Ok(bytes),
            false => Err(PackFault::Network("the answer has the wrong length".into())),
        }
    }
}

impl ReadAt for Remote {
    fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let (mut retries, mut pause) = (self.options.retries, FIRST_PAUSE);
        loop {
            match self.request(offset, length) {
                Err(PackFault::Network(_) | PackFault::Status(408 | 429 | 500..)) if retries > 0 => {}
                result => return result.map_err(io::Error::other),
            }
            std::thread::sleep(pause);
            (retries, pause) = (retries - 1, LONGEST_PAUSE.min(pause * 3));
        }
    }

    fn size(&self) -> io::Result<u64> {
        Ok(self.size.get().copied().unwrap_or(0))
    }

    fn concurrency(&self) -> usize {
        self.options.connections.max(1)
    }
}

/// Reads `bytes FIRST-LAST/SIZE`.
fn first_and_size(content_range: &str) -> Option<(u64, u64)> {
    let (range, size) = content_range.strip_prefix("bytes ")?.split_once('/')?;
    Some((range.split_once('-')?.0.parse().ok()?, size.parse().ok()?))
}

fn fault(error: ureq::Error) -> PackFault {
    use ureq::Error::{ConnectionFailed, HostNotFound, Io, Rustls, StatusCode, Timeout, Tls, TooManyRedirects};
    PackFault::Network(match error {
        StatusCode(status) => return PackFault::Status(status),
        Timeout(_) => "it timed out".into(),
        Io(error) => error.to_string(),
        ConnectionFailed | HostNotFound | Rustls(_) | Tls(_) | TooManyRedirects => error.to_string(),
        // The client's other messages may quote the URL.
        _ => "the answer, or the place it redirects to, is not valid".into(),
    })
}
