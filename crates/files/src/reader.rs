//! Reads a [`ReadAt`] in order, with read-ahead, since each read may be a request to a server.

use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::sync::Arc;

use crate::ReadAt;

/// The read-ahead starts at the first, and doubles while reading goes straight on.
const LEAST_AHEAD: usize = 32 << 10;
const MOST_AHEAD: usize = 4 << 20;

/// A place in a file. Its buffer outlasts a seek, and is shared with its clones.
#[derive(Clone)]
pub struct Reader {
    file: Arc<dyn ReadAt>,
    position: u64,
    buffer: Arc<Vec<u8>>,
    buffer_start: u64,
}

impl Reader {
    /// At the start of `file`.
    pub fn new(file: Arc<dyn ReadAt>) -> Self {
        Self { file, position: 0, buffer: Arc::default(), buffer_start: 0 }
    }
}

impl BufRead for Reader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let end = self.buffer_start + self.buffer.len() as u64;
        if !(self.buffer_start..end).contains(&self.position) {
            let ahead = if self.position == end { 2 * self.buffer.len() } else { 0 }.clamp(LEAST_AHEAD, MOST_AHEAD);
            (self.buffer, self.buffer_start) = (self.file.read_at(self.position, ahead)?.into(), self.position);
        }
        Ok(&self.buffer[(self.position - self.buffer_start) as usize..])
    }

    fn consume(&mut self, count: usize) {
        self.position += count as u64;
    }
}

impl Read for Reader {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(bytes)?;
        self.consume(count);
        Ok(count)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.file.size()?.checked_add_signed(step),
        };
        self.position = position.filter(|&it| it <= i64::MAX as u64).ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
