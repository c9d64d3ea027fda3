//! Reads a pack by range requests, through a browser's `fetch`.

mod request;

use std::io;
use std::time::Duration;

use escarp_files::{Part, ReadAt, ReadLater, Reply};
use request::{Answer, Failure, sleep};
use web_sys::RequestMode;

use super::content_range::ContentRange;
use super::{OPENING_BYTES, PackFault};

/// Before each further try, after a failure that may pass.
const PAUSES: [Duration; 3] = [Duration::from_millis(100), Duration::from_millis(300), Duration::from_millis(900)];

/// A file at a URL, which may be relative, or a `blob:`. It exists only on wasm.
#[derive(Clone)]
pub struct Fetch {
    url: String,
}

impl Fetch {
    /// Nothing is asked for yet.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into() }
    }

    async fn read(&self, offset: u64, length: usize) -> Result<Part, PackFault> {
        let mut pauses = PAUSES.into_iter();
        loop {
            let outcome = self.request(offset, length).await;
            let may_pass = matches!(outcome, Err(Failure::Other) | Ok(Err(PackFault::Status(408 | 429 | 500..))));
            match (pauses.next().filter(|_| may_pass), outcome) {
                (Some(pause), _) => sleep(pause).await,
                (None, Ok(answer)) => return answer,
                (None, Err(Failure::TimedOut)) => return Err(PackFault::Network("it timed out".into())),
                (None, Err(Failure::Other)) if offset == 0 => return Err(self.diagnose().await),
                (None, Err(Failure::Other)) => return Err(unreachable_server()),
            }
        }
    }

    /// The inner error is the server's own doing.
    async fn request(&self, offset: u64, length: usize) -> Result<Result<Part, PackFault>, Failure> {
        let answer = Answer::to_range(&self.url, offset, length).await?;
        Ok(match answer.status() {
            200 | 206 if answer.is_compressed() => Err(PackFault::Compressed),
            206 => part(&answer, answer.body(length).await?, offset, length),
            // A small pack will do whole.
            200 => answer
                .body(OPENING_BYTES)
                .await?
                .ok_or(PackFault::RangesIgnored)
                .and_then(|file| Ok(Part { bytes: file.read_at(offset, length)?, size: Some(file.len() as u64) })),
            // The range starts past the end.
            416 => Ok(Part { bytes: Vec::new(), size: None }),
            status => Err(PackFault::Status(status)),
        })
    }

    /// Finds why requests fail, from which simpler ones succeed.
    async fn diagnose(&self) -> PackFault {
        match Answer::to_head(&self.url, RequestMode::Cors).await {
            // A range of a compressed file cannot be decoded, and another origin hides that it is one.
            Ok(answer) if answer.is_compressed() || answer.is_cross_origin() => PackFault::Compressed,
            Err(_) if Answer::to_head(&self.url, RequestMode::NoCors).await.is_ok() => PackFault::CrossOrigin,
            _ => unreachable_server(),
        }
    }
}

fn part(answer: &Answer, body: Option<Vec<u8>>, offset: u64, length: usize) -> Result<Part, PackFault> {
    let range = answer.header("Content-Range").and_then(|range| ContentRange::parse(&range));
    match (body, range) {
        (Some(bytes), None) => Ok(Part { bytes, size: None }),
        (Some(bytes), Some(range)) if (range.first, range.length_for(length)) == (offset, bytes.len()) => {
            Ok(Part { bytes, size: range.size })
        }
        _ => Err(PackFault::RangesIgnored),
    }
}

fn unreachable_server() -> PackFault {
    PackFault::Network("it cannot be reached; check the address and the connection".into())
}

impl ReadLater for Fetch {
    fn start(&self, offset: u64, length: usize, reply: Reply) {
        let file = self.clone();
        wasm_bindgen_futures::spawn_local(async move {
            reply.send(file.read(offset, length).await.map_err(io::Error::other));
        });
    }
}

impl std::fmt::Debug for Fetch {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Fetch").field(&super::without_secrets(&self.url)).finish()
    }
}
