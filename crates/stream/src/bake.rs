//! Turns rows of heights into a pack.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use escarp_files::{Archive, Memory, read_whole};
use escarp_tiles::{Builder, Grid, Layout, Mark, SourceError, TILE_CELLS, Tile, TileId};
use rayon::prelude::*;
use twox_hash::XxHash64;

use crate::pack::files::{Directory, MOST_DIRECTORY_BYTES};
use crate::pack::header::{Header, MOST_METADATA_BYTES};
use crate::pack::index::{self, Entry};
use crate::pack::{pictures, record};
use crate::packed_height;

/// The index is held in memory until the end. This is a square of 640,000 samples a side.
const MOST_TILES: u64 = 1 << 25;

/// Gives the [`Tile::pictures`] of a tile.
pub type Pictures<'a> = &'a (dyn Fn(TileId) -> Vec<Grid<[u8; 4]>> + Sync);

/// What a pack holds besides its samples.
#[derive(Clone, Copy)]
pub struct Bake<'a> {
    /// The map's size.
    pub layout: Layout,
    /// Any bytes, up to 16 MiB, for [`Pack::metadata`](crate::Pack::metadata) to return.
    pub metadata: &'a [u8],
    /// A tile can hold 1,024 pictures, with 2²⁴ pixels among them.
    pub pictures: Option<Pictures<'a>>,
}

/// Whole rows of a map, north row first.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// In metres. Holes need a height too.
    pub heights: Vec<f32>,
    /// One for each height, unless none has any.
    pub marks: Option<Vec<Mark>>,
}

/// Why a bake failed. Whatever was at its path is still there.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BakeError {
    /// The rows could not be read.
    #[error("{0}")]
    Rows(SourceError),
    /// The rows are not what was asked for, or hold absurd heights.
    #[error(transparent)]
    Heights(#[from] escarp_tiles::Error),
    /// It is past the limit that is named.
    #[error("a pack cannot hold {0}")]
    TooLarge(&'static str),
    /// A file that it was to hold could not be read.
    #[error("{name}: {cause}")]
    File {
        /// Its name in the pack.
        name: String,
        /// Why not.
        cause: io::Error,
    },
    /// The pack could not be written.
    #[error("{}: {cause}", path.display())]
    Write {
        /// Where it was to go.
        path: PathBuf,
        /// What the operating system said.
        cause: io::Error,
    },
}

/// A failure that has yet to be given its path.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
enum Failure {
    Write(#[from] io::Error),
    Other(#[from] BakeError),
}

/// Writes a pack to `path`, on all cores, and returns its length. The same input always gives the same bytes.
///
/// `read_rows` is asked for the next so many rows, until the map is finished; failing cancels the bake. Heights are
/// rounded by [`packed_height`]. `progress` is told the share that is done, up to 1.
pub fn bake(
    path: &Path,
    bake: Bake,
    read_rows: impl FnMut(u32) -> Result<Rows, SourceError> + Send,
    progress: impl FnMut(f32) + Send,
) -> Result<u64, BakeError> {
    bake_with_files(path, bake, &Memory::default(), read_rows, progress)
}

/// As [`bake`], and the pack holds all of `files`, of up to 1 GiB each, for [`Pack::files`](crate::Pack::files).
pub fn bake_with_files(
    path: &Path,
    bake: Bake,
    files: &dyn Archive,
    read_rows: impl FnMut(u32) -> Result<Rows, SourceError> + Send,
    progress: impl FnMut(f32) + Send,
) -> Result<u64, BakeError> {
    if bake.metadata.len() > MOST_METADATA_BYTES {
        return Err(BakeError::TooLarge("more than 16 MiB of metadata"));
    }
    if index::tiles_from(&bake.layout, 0) > MOST_TILES {
        return Err(BakeError::TooLarge("more than 33 million tiles, or about 640,000 samples a side"));
    }
    let bands = Bands { layout: bake.layout, read_rows, next_row: 0, overlap: Rows::default() };
    // On one of the pool's own threads, the many short parallel steps cost no sleeping and waking.
    let written = escarp_files::replace(path, |out| {
        let mut writer = Writer::new(out, bake)?;
        writer.add_files(files)?;
        rayon::scope(|_| write(writer, bands, progress))
    });
    written.map_err(|failure| match failure {
        Failure::Write(cause) => BakeError::Write { path: path.into(), cause },
        Failure::Other(error) => error,
    })
}

/// Reads one band while it builds the one before, and writes the tiles of the one before that.
fn write(
    mut writer: Writer,
    mut bands: Bands<impl FnMut(u32) -> Result<Rows, SourceError> + Send>,
    mut progress: impl FnMut(f32),
) -> Result<u64, Failure> {
    let (mut builder, mut band, mut tiles) = (Builder::new(bands.layout), bands.next()?, Vec::new());
    while band.is_some() || !tiles.is_empty() {
        let build = || band.map(|Rows { heights, marks }| builder.push(&heights, marks.as_deref())).transpose();
        let (read, (built, written)) = rayon::join(|| bands.next(), || rayon::join(build, || writer.add(tiles)));
        written?;
        (tiles, band) = (built.map_err(BakeError::from)?.unwrap_or_default(), read?);
        progress(writer.written as f32 / writer.entries.len() as f32);
    }
    Ok(writer.finish()?)
}

/// Rounds rows, and overlaps them as the [`Builder`] needs.
struct Bands<F> {
    layout: Layout,
    read_rows: F,
    next_row: u32,
    /// The last row that was read.
    overlap: Rows,
}

impl<F: FnMut(u32) -> Result<Rows, SourceError>> Bands<F> {
    fn next(&mut self) -> Result<Option<Rows>, BakeError> {
        let size = self.layout.size();
        let count = (TILE_CELLS + u32::from(self.next_row == 0)).min(size.y - self.next_row);
        if count == 0 {
            return Ok(None);
        }
        self.next_row += count;
        let (Rows { heights, marks }, width) = ((self.read_rows)(count).map_err(BakeError::Rows)?, size.x as usize);
        let lengths = [Some(heights.len()), marks.as_ref().map(Vec::len)];
        if let Some(found) = lengths.into_iter().flatten().find(|&found| found != width * count as usize) {
            return Err(escarp_tiles::Error::Count { size: size.with_y(count), found }.into());
        }

        let mut band = std::mem::take(&mut self.overlap);
        if marks.is_some() || band.marks.is_some() {
            let all = band.marks.get_or_insert_with(|| vec![Mark::default(); band.heights.len()]);
            all.extend(marks.into_iter().flatten());
            all.resize(band.heights.len() + heights.len(), Mark::default());
        }
        band.heights.extend(heights.iter().map(|&height| packed_height(height)));
        let last = band.heights.len() - width;
        let marks = band.marks.as_ref().map(|marks| marks[last..].to_vec());
        self.overlap.marks = marks.filter(|marks| marks.iter().any(|mark| *mark != Mark::default()));
        self.overlap.heights = band.heights[last..].to_vec();
        Ok(Some(band))
    }
}

/// Appends tiles after a gap, which the header, the index and any directory of files fill at the end.
struct Writer<'a, 'b> {
    out: &'a mut BufWriter<&'b File>,
    bake: Bake<'a>,
    header: Header,
    entries: Vec<Entry>,
    written: usize,
    directory: Directory,
}

impl<'a, 'b> Writer<'a, 'b> {
    fn new(out: &'a mut BufWriter<&'b File>, bake: Bake<'a>) -> io::Result<Self> {
        let entries = vec![Entry::default(); index::tiles_from(&bake.layout, 0) as usize];
        let mut header = Header {
            layout: bake.layout,
            metadata_bytes: bake.metadata.len(),
            file_bytes: 0,
            identity: 0,
            has_files: false,
        };
        header.file_bytes = out.seek(SeekFrom::Start(header.index_end()))?;
        Ok(Self { out, bake, header, entries, written: 0, directory: Directory::default() })
    }

    /// Before any tile.
    fn add_files(&mut self, files: &dyn Archive) -> Result<(), Failure> {
        let mut names = files.list("").map_err(|cause| BakeError::File { name: "its files".into(), cause })?;
        if names.is_empty() {
            return Ok(());
        }
        if Directory::bytes_for(&names) > MOST_DIRECTORY_BYTES {
            return Err(BakeError::TooLarge("more than 16 MiB of files' names").into());
        }
        names.sort();
        Directory::skip(self.out, &names)?;
        for name in names {
            let contents = files.open(&name).and_then(|file| read_whole(&file));
            let contents = contents.map_err(|cause| BakeError::File { name: name.clone(), cause })?;
            self.directory.add(&name, &contents);
            self.out.write_all(&contents)?;
        }
        let (file_bytes, identity) = (self.out.stream_position()?, self.directory.hash());
        self.header = Header { file_bytes, identity, has_files: true, ..self.header };
        Ok(())
    }

    fn add(&mut self, tiles: Vec<(TileId, Arc<Tile>)>) -> Result<(), Failure> {
        let Bake { layout, pictures, .. } = self.bake;
        let encode = |(id, tile): (TileId, Arc<Tile>)| {
            let pictures = pictures.map_or(Vec::new(), |pictures| pictures(id));
            if !pictures::fit(&pictures) {
                return Err(BakeError::TooLarge("pictures of more than 16 million pixels on one tile").into());
            }
            Ok((index::locate(&layout, id).0, record::encode(&layout, id, &tile, &pictures)?))
        };
        for (number, record) in tiles.into_par_iter().map(encode).collect::<Result<Vec<_>, Failure>>()? {
            self.out.write_all(&record)?;
            let (hash, header) = (index::hash(number, &record), &mut self.header);
            self.entries[number as usize] =
                Entry { offset: header.file_bytes, length: record.len() as u32, checksum: hash as u32 };
            header.file_bytes += record.len() as u64;
            header.identity = XxHash64::oneshot(header.identity, &hash.to_le_bytes());
            self.written += 1;
        }
        Ok(())
    }

    fn finish(self) -> io::Result<u64> {
        self.out.rewind()?;
        self.out.write_all(&self.header.to_bytes(self.bake.metadata))?;
        for entry in self.entries {
            self.out
                .write_all(&Entry { checksum: entry.checksum ^ self.header.identity as u32, ..entry }.to_bytes())?;
        }
        if self.header.has_files {
            self.directory.write(self.out, self.header.identity)?;
        }
        Ok(self.header.file_bytes)
    }
}
