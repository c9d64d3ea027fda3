//! Why a pack cannot be read.

use std::io;

use escarp_files::Arrival;
use escarp_tiles::TileId;

use super::header::VERSION;

/// A failure to read a pack. It displays as one line that names the pack and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{pack}: {fault}")]
#[non_exhaustive]
pub struct PackError {
    /// Its path, its URL without credentials or query, or the name that came with its reader.
    pub pack: String,
    /// What went wrong.
    pub fault: PackFault,
}

impl PackError {
    #[doc(hidden)]
    pub fn new(pack: String, fault: PackFault) -> Self {
        Self { pack, fault }
    }
}

/// What went wrong with a pack.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PackFault {
    /// The operating system or the game's reader refused.
    #[error("{0}")]
    Io(io::Error),
    /// It is some other kind of file.
    #[error("this is not an Escarp pack")]
    NotAPack,
    /// Its format is later than this library's.
    #[error("the pack is of version {0}, but this Escarp reads only up to version {VERSION}; update Escarp")]
    NewerVersion(u32),
    /// Its end is missing.
    #[error("the pack is cut off after {found} bytes, of at least {expected}; copy or bake it again")]
    CutOff {
        /// How many bytes there are.
        found: u64,
        /// How many there should be, as far as those tell.
        expected: u64,
    },
    /// Its header or metadata fail their checksum, or make no sense.
    #[error("the pack's header is damaged; copy or bake it again")]
    DamagedHeader,
    /// One tile fails its checksum, or makes no sense. The others may be sound.
    #[error("{0} is damaged")]
    DamagedTile(TileId),
    /// A file in it, or the directory of them, fails its checksum or makes no sense.
    #[error("a file in the pack is damaged, or has changed since it was opened")]
    DamagedFile,
    /// The tile asked for is not on the map, or did not come with its parent.
    #[error("{0} is off the map, or was asked for without its parent")]
    BadRequest(TileId),
    /// It is no longer the pack that was opened.
    #[error("the pack has changed since it was opened; open it again")]
    Changed,
    /// The text is not an http(s) URL.
    #[error("it is not a valid http or https address")]
    BadUrl,
    /// A URL was given to a build without the `http` feature.
    #[error("this build cannot read from the web; turn on Escarp's `http` feature")]
    NoHttp,
    /// A proxy is set that cannot be used, and going round it might give the user away.
    #[error("it cannot be reached, since {0}")]
    Proxy(&'static str),
    /// The server does not send the part of a file that is asked for.
    #[error("the server ignores range requests, which streaming needs; use another host, or download the pack")]
    RangesIgnored,
    /// The server refused, with this HTTP status.
    #[error("the server answered {0}{meaning}", meaning = status_meaning(*.0))]
    Status(u16),
    /// The server could not be reached, or fell silent, at every try.
    #[error("the request to the server failed: {0}")]
    Network(String),
    /// In a browser: the server compresses the file, so its ranges are not the pack's.
    #[error("the server compresses the pack, which breaks range requests; turn compression off for .escarp files")]
    Compressed,
    /// In a browser: the server does not let pages of this origin read the file.
    #[error(
        "the server refuses cross-origin requests; have it send `Access-Control-Allow-Origin: *`, or serve the pack beside the page"
    )]
    CrossOrigin,
    /// A URL was given in a browser to a call that would block on it.
    #[error("a browser cannot wait for a server; use `Terrain::open_later`")]
    CannotWait,
    /// The bytes are on their way, to a reader that never waits.
    #[error(transparent)]
    NotArrived(Arrival),
}

impl From<io::Error> for PackFault {
    fn from(error: io::Error) -> Self {
        error.downcast().or_else(|error| error.downcast().map(Self::NotArrived)).unwrap_or_else(Self::Io)
    }
}

fn status_meaning(status: u16) -> &'static str {
    match status {
        401 | 403 => ": access is denied",
        404 | 410 => ": there is no such file",
        407 => ": the proxy wants a name and password",
        429 | 503 => ": it is too busy",
        _ => "",
    }
}
