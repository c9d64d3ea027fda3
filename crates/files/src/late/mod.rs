//! Bytes whose reads complete later, as a browser's and an asset system's do.
//!
//! Where a thread cannot wait, a read fails with its [`Arrival`], and whoever made it starts again after that. So the
//! code that reads packs is the same either way.

mod reply;

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use reply::{Arrival, Part, Reply};

use crate::ReadAt;

/// With this many reads under way, another is not started until one has arrived.
const MOST_UNDER_WAY: usize = 32;

/// A file whose reads complete later.
pub trait ReadLater: Send + Sync {
    /// Starts to read the `length` bytes from `offset` on, and returns without waiting for them.
    fn start(&self, offset: u64, length: usize, reply: Reply);

    /// How many reads are worth making at once.
    fn concurrency(&self) -> usize {
        8
    }
}

/// Makes a [`ReadAt`] of a [`ReadLater`]. Clones share their reads.
#[derive(Clone)]
pub struct LateReader {
    source: Arc<dyn ReadLater>,
    can_wait: bool,
    reads: Arc<Mutex<Reads>>,
}

#[derive(Default)]
struct Reads {
    /// By offset and length, until their bytes are taken.
    started: HashMap<(u64, usize), Arrival>,
    /// How many have failed for want of waiting.
    misses: u64,
    /// How many calls of [`LateReader::retry`] there are, for which all bytes are kept.
    retries: usize,
    size: Option<u64>,
}

impl Reads {
    fn under_way(&self) -> impl Iterator<Item = &Arrival> {
        self.started.values().filter(|read| !read.state().has_arrived)
    }
}

impl LateReader {
    /// Its reads block the thread that makes them, which for tiles is one of Escarp's readers. On wasm, it
    /// [never waits](Self::never_waiting).
    pub fn new(source: impl ReadLater + 'static) -> Self {
        Self { source: Arc::new(source), can_wait: !cfg!(target_family = "wasm"), reads: Arc::default() }
    }

    /// For a host whose reads complete on the very thread that asks. Tiles still stream, but a call that would have
    /// waited for bytes fails with an [`Arrival`] instead.
    pub fn never_waiting(source: impl ReadLater + 'static) -> Self {
        Self { can_wait: false, ..Self::new(source) }
    }

    /// Repeats `attempt`, each time more bytes have arrived, until it lacks none, and gives what it returns then. It
    /// fails if any read does.
    ///
    /// This is for loading: every byte is kept meanwhile, and it does not end while anything else goes on reading.
    pub async fn retry<T>(&self, mut attempt: impl FnMut() -> T) -> io::Result<T> {
        if self.can_wait {
            return Ok(attempt());
        }
        let _keeping = Keeping::new(self);
        loop {
            {
                let (misses, outcome) = (self.misses(), attempt());
                if self.misses() == misses && self.reads().under_way().next().is_none() {
                    return Ok(outcome);
                }
            }
            let started: Vec<_> = self.reads().started.values().cloned().collect();
            for read in started {
                read.arrived().await;
                read.state().outcome.take_if(|outcome| outcome.is_err()).transpose()?;
            }
        }
    }

    fn reads(&self) -> MutexGuard<'_, Reads> {
        self.reads.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn misses(&self) -> u64 {
        self.reads().misses
    }

    fn wait_for(&self, offset: u64, length: usize) -> io::Result<Part> {
        let read = Arrival::default();
        self.source.start(offset, length, Reply(read.clone()));
        read.block();
        read.state().outcome.take().expect("nobody else knows of this read")
    }

    /// Starts the read, unless that has been done.
    fn take_if_arrived(&self, offset: u64, length: usize) -> io::Result<Part> {
        let (key, mut reads) = ((offset, length), self.reads());
        let known = reads.started.get(&key).cloned();
        if let Some(read) = known.as_ref().filter(|read| read.state().has_arrived) {
            match &read.state().outcome {
                Some(Ok(part)) if reads.retries > 0 => return Ok(part.clone()),
                _ => reads.started.remove(&key),
            };
            if let Some(outcome) = read.state().outcome.take() {
                return outcome;
            }
        }
        reads.misses += 1;
        let awaited = known.or_else(|| reads.under_way().nth(MOST_UNDER_WAY - 1).cloned());
        let read = awaited.unwrap_or_else(|| {
            let read = reads.started.entry(key).or_default().clone();
            drop(reads);
            self.source.start(offset, length, Reply(read.clone()));
            read
        });
        Err(io::Error::new(io::ErrorKind::WouldBlock, read))
    }
}

impl ReadAt for LateReader {
    fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let Part { mut bytes, size } =
            if self.can_wait { self.wait_for(offset, length) } else { self.take_if_arrived(offset, length) }?;
        bytes.truncate(length);
        let mut reads = self.reads();
        reads.size = size.or(reads.size);
        Ok(bytes)
    }

    /// A file of unknown size is taken to be long enough.
    fn size(&self) -> io::Result<u64> {
        Ok(self.reads().size.unwrap_or(u64::MAX))
    }

    fn concurrency(&self) -> usize {
        self.source.concurrency()
    }
}

impl std::fmt::Debug for LateReader {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("LateReader").field("can_wait", &self.can_wait).finish_non_exhaustive()
    }
}

/// Keeps all that a reader receives, until it is dropped.
struct Keeping<'a>(&'a LateReader);

impl<'a> Keeping<'a> {
    fn new(reader: &'a LateReader) -> Self {
        reader.reads().retries += 1;
        Self(reader)
    }
}

impl Drop for Keeping<'_> {
    fn drop(&mut self) {
        let mut reads = self.0.reads();
        reads.retries -= 1;
        if reads.retries == 0 {
            reads.started.retain(|_, read| !read.state().has_arrived);
        }
    }
}
