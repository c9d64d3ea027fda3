//! A folder on a web server, as an archive.

use std::io;
use std::sync::Arc;

use escarp_files::{Archive, ReadAt, plain_name};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{HttpOptions, Remote};
use crate::pack::OPENING_BYTES;
use crate::{PackError, PackFault};

/// All but RFC 3986's unreserved characters, and the slash.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// An [`Archive`] of the files under a URL, on any host that answers range requests. It cannot list a folder.
pub struct Web(Remote);

impl Web {
    /// The folder at `url`. Its credentials and query go with the request for every file.
    pub fn new(url: &str, options: HttpOptions) -> Result<Self, PackError> {
        Remote::new(url, options).map(Self).map_err(|fault| PackError { pack: "the URL".into(), fault })
    }

    fn file(&self, name: &str) -> Result<Remote, PackFault> {
        let url = self.0.url.to_string();
        let (folder, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let url = format!("{}/{}{query}", folder.trim_end_matches('/'), utf8_percent_encode(name, ESCAPED));
        let file = Remote::with_agent(self.0.agent.clone(), url.parse().or(Err(PackFault::BadUrl))?, self.0.options);
        // This tells whether it is there and how long it is, and for most files is all that there is to read.
        let start = file.read_patiently(0, OPENING_BYTES)?;
        if start.len() < OPENING_BYTES {
            _ = file.whole.set(start);
        }
        Ok(file)
    }
}

impl Archive for Web {
    fn open(&self, name: &str) -> io::Result<Arc<dyn ReadAt>> {
        match self.file(&plain_name(name)?) {
            Ok(file) => Ok(Arc::new(file)),
            // S3 answers 403 for a file that is not there, to whoever may not list the bucket.
            Err(fault @ PackFault::Status(403 | 404 | 410)) => Err(io::Error::new(io::ErrorKind::NotFound, fault)),
            Err(fault) => Err(io::Error::other(fault)),
        }
    }
}

impl std::fmt::Debug for Web {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Web").field(&self.0.name()).finish()
    }
}
