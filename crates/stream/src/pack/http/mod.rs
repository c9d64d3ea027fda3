//! Reads a pack from any static host, by range requests.

mod answer;
mod proxy;
#[cfg(any(target_os = "macos", windows, test))]
mod system_proxy;
mod web;

use std::io;
use std::sync::OnceLock;
use std::thread::sleep;
use std::time::{Duration, Instant};

use escarp_files::Part;
use parking_lot::Mutex;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, ResponseExt};

pub use self::web::Web;
use super::{PackFault, ReadAt, is_url, without_secrets};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// The most that one request may take, in timeouts.
const LONGEST_REQUEST: u32 = 12;
/// Once a read's failed requests have taken so many timeouts, it makes no more.
const LONGEST_FAILING: u32 = 2;
/// The most of a `Retry-After` that is waited out, in timeouts. One read waits up to twice this in all.
const LONGEST_WAIT: u32 = 3;

/// A longer read is made in parts, so that a slow line can finish each in time.
const LARGEST_REQUEST: usize = 4 << 20;

/// How patient to be with a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HttpOptions {
    /// How long the server may take to answer, and then to send each 4 KiB. It may ask for a wait of three times this.
    pub timeout: Duration,
    /// How many more times a request is tried after a failure that may pass.
    pub retries: u32,
    /// How many requests may be under way at once.
    pub connections: usize,
}

impl Default for HttpOptions {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(10), retries: 4, connections: 8 }
    }
}

pub(super) struct Remote {
    agent: Agent,
    url: Uri,
    options: HttpOptions,
    /// Where the URL last led, after any redirects.
    target: Mutex<Uri>,
    /// The server has asked for no request before this, on any connection.
    resume_at: Mutex<Instant>,
    /// As the first answer gave it, if it did.
    size: OnceLock<Option<u64>>,
    /// A file so small that the first answer was all of it.
    whole: OnceLock<Vec<u8>>,
}

struct Failure {
    fault: PackFault,
    retry_after: Option<Duration>,
}

impl From<PackFault> for Failure {
    fn from(fault: PackFault) -> Self {
        Self { fault, retry_after: None }
    }
}

impl Remote {
    pub fn new(url: &str, options: HttpOptions) -> Result<Self, PackFault> {
        let parsed = url.trim().replace(' ', "%20").parse().ok();
        let url = parsed.filter(|it: &Uri| is_url(url) && it.host().is_some()).ok_or(PackFault::BadUrl)?;
        let timeout = options.timeout.clamp(Duration::from_millis(1), Duration::from_secs(3600));
        let config = Agent::config_builder()
            .proxy(proxy::for_url(&url)?)
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .user_agent(concat!("escarp/", env!("CARGO_PKG_VERSION")))
            .accept_encoding("identity")
            .http_status_as_error(false)
            .max_idle_connections(options.connections)
            .max_idle_connections_per_host(options.connections)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_recv_response(Some(timeout))
            .timeout_per_read(Some(timeout))
            .timeout_global(Some(timeout * LONGEST_REQUEST));
        Ok(Self::with_agent(config.build().new_agent(), url, HttpOptions { timeout, ..options }))
    }

    fn with_agent(agent: Agent, url: Uri, options: HttpOptions) -> Self {
        Self {
            agent,
            options,
            target: url.clone().into(),
            url,
            resume_at: Instant::now().into(),
            size: OnceLock::new(),
            whole: OnceLock::new(),
        }
    }

    pub fn name(&self) -> String {
        without_secrets(&self.url.to_string())
    }

    fn read_patiently(&self, offset: u64, length: usize) -> Result<Vec<u8>, PackFault> {
        let HttpOptions { timeout, mut retries, .. } = self.options;
        let deadline = Instant::now() + 2 * LONGEST_WAIT * timeout;
        let (mut pause, mut failing, mut address) = (FIRST_PAUSE, Duration::ZERO, self.target.lock().clone());
        loop {
            self.wait_for_resumption(deadline);
            let started = Instant::now();
            let Failure { fault, retry_after } = match self.request(&address, offset, length) {
                Ok(bytes) => return Ok(bytes),
                Err(failure) => failure,
            };
            failing += started.elapsed();
            // A redirect's target may have been signed for a while only, and the URL then leads to a new one.
            let may_have_expired = std::mem::replace(&mut address, self.url.clone()) != self.url;
            let may_pass = matches!(fault, PackFault::Network(_) | PackFault::Status(408 | 429 | 500..));
            let resume_at = retry_after.filter(|_| may_pass).map(|wait| self.hold_off(wait));
            let may_retry = may_pass && retries > 0 && failing < timeout * LONGEST_FAILING;
            match resume_at {
                Some(resume_at) if may_retry && resume_at < deadline => {}
                None if may_have_expired => {}
                None if may_retry => {
                    sleep(pause);
                    (retries, pause) = (retries - 1, LONGEST_PAUSE.min(pause * 3));
                }
                _ => return Err(fault),
            }
        }
    }

    /// Keeps every connection quiet for `wait`, and says until when that is.
    fn hold_off(&self, wait: Duration) -> Instant {
        let mut resume_at = self.resume_at.lock();
        *resume_at = (*resume_at).max(Instant::now() + wait.min(self.options.timeout * LONGEST_WAIT));
        *resume_at
    }

    fn wait_for_resumption(&self, deadline: Instant) {
        // Another connection may put it off meanwhile.
        let left = || deadline.min(*self.resume_at.lock()).checked_duration_since(Instant::now());
        std::iter::from_fn(left).for_each(sleep);
    }

    fn request(&self, address: &Uri, offset: u64, length: usize) -> Result<Vec<u8>, Failure> {
        let range = format!("bytes={offset}-{}", offset.saturating_add(length.max(1) as u64 - 1));
        let mut response = self.agent.get(address).header("Range", range).call().map_err(answer::fault)?;
        let bytes = match response.status().as_u16() {
            206 => {
                let Part { bytes, size } = answer::part(&mut response, offset, length, self.options.timeout)?;
                self.check_size(size).map(|()| bytes)?
            }
            200 => {
                let file = answer::whole(&mut response, length, self.options.timeout)?;
                if self.size.set(Some(file.len() as u64)).is_ok() {
                    _ = self.whole.set(file.clone());
                }
                self.check_size(Some(file.len() as u64))?;
                file.read_at(offset, length).map_err(PackFault::from)?
            }
            // The range starts past the end.
            416 => Vec::new(),
            status => {
                let retry_after = answer::retry_after(response.headers());
                return Err(Failure { fault: PackFault::Status(status), retry_after });
            }
        };
        self.target.lock().clone_from(response.get_uri());
        Ok(bytes)
    }

    fn check_size(&self, size: Option<u64>) -> Result<(), PackFault> {
        match size.zip(*self.size.get_or_init(|| size)) {
            Some((size, first)) if size != first => Err(PackFault::Changed),
            _ => Ok(()),
        }
    }
}

impl ReadAt for Remote {
    fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        if let Some(file) = self.whole.get() {
            return file.read_at(offset, length);
        }
        let mut bytes = Vec::new();
        for start in (0..length).step_by(LARGEST_REQUEST) {
            // A part that came short was the last.
            if bytes.len() < start {
                break;
            }
            let part = self.read_patiently(offset + start as u64, LARGEST_REQUEST.min(length - start));
            bytes.append(&mut part.map_err(io::Error::other)?);
        }
        Ok(bytes)
    }

    /// A file whose size the server does not know is taken to be long enough.
    fn size(&self) -> io::Result<u64> {
        self.whole.get().map_or(Ok(self.size.get().map_or(0, |size| size.unwrap_or(u64::MAX))), ReadAt::size)
    }

    fn concurrency(&self) -> usize {
        self.options.connections.max(1)
    }
}
