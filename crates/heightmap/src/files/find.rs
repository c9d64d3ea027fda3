//! Finds the rasters behind the user's input: on disk, in memory or in an archive.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use escarp_files::Mounts;
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::files::archive::unzip;
use crate::files::foreign::no_raster_among;
use crate::files::format::{extension, has_raster_extension, is_gzipped, is_hidden, is_sidecar};
use crate::files::gzip::gunzip;
use crate::files::source::{Bytes, Contents, MemoryFiles, Source, in_memory};
use crate::{Error, Problem};

/// The rasters among `paths` and in the folders among them.
pub(crate) fn at(paths: &[impl AsRef<Path>], mounts: &Mounts) -> Result<Vec<Source<'static>>, Error> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if let Ok(within) = mounts.walk(path) {
            let is_shown = |file: &PathBuf| !file.ancestors().take_while(|it| *it != path).any(is_hidden);
            files.extend(rasters_among(within.into_iter().filter(is_shown)).map_err(|problem| problem.in_file(path))?);
        } else if !Mounts::is_mounted(path) && path.is_dir() {
            files.extend(rasters_in_folder(path).map_err(|problem| problem.in_file(path))?);
        } else {
            files.push(path.to_owned());
        }
    }
    rasters(files.into_iter().map(|path| Source::at(path, mounts)).collect::<Result<_, _>>()?)
}

/// The rasters among named `files`.
pub(crate) fn from_memory<'a>(files: &'a [(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<Vec<Source<'a>>, Error> {
    let named: MemoryFiles = files
        .iter()
        .map(|(name, bytes)| (name.as_ref().into(), Contents::Ready(Bytes::Borrowed(bytes.as_ref()))))
        .collect();
    if named.len() < files.len() {
        return Err(Error::Arguments("two of the files have the same name"));
    }
    rasters(in_memory(named))
}

/// Opens archives and gzipped files, and drops the sidecars that a shell's `*` brings along. Sorted, so order never matters.
fn rasters(mut sources: Vec<Source<'_>>) -> Result<Vec<Source<'_>>, Error> {
    let first = sources.first().ok_or(Error::Arguments("no input file was given"))?.path.clone();
    sources.retain(|source| !is_sidecar(&source.path));
    if sources.is_empty() {
        return Err(Problem::Unsupported("this only describes a raster; open the one beside it".into()).in_file(&first));
    }
    let (archives, mut sources): (Vec<_>, Vec<_>) = sources.into_iter().partition(|it| extension(&it.path) == "zip");
    let unzipped = archives
        .into_par_iter()
        .map(Arc::new)
        .map(|archive| unzip(&archive).map_err(|problem| problem.in_file(&archive.path)));
    for files in unzipped.collect::<Vec<_>>() {
        sources.extend(files?);
    }
    sources.sort_by(|a, b| a.path.cmp(&b.path));
    sources.dedup_by(|a, b| a.path == b.path);
    if !sources.iter().any(|source| is_gzipped(&source.path)) {
        return Ok(sources);
    }
    let opened = sources.into_par_iter().map(|source| {
        let path = source.path.clone();
        gunzip(source).map_err(|problem| problem.in_file(&path))
    });
    opened.collect::<Vec<_>>().into_iter().collect()
}

pub(crate) fn rasters_in_folder(folder: &Path) -> Result<Vec<PathBuf>, Problem> {
    let entries = WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|entry| !is_hidden(entry.path()));
    let paths: Vec<_> = entries.map(|entry| Ok(entry?.into_path())).collect::<io::Result<_>>()?;
    rasters_among(paths.into_iter())
}

fn rasters_among(paths: impl Iterator<Item = PathBuf>) -> Result<Vec<PathBuf>, Problem> {
    let is_input = |path: &PathBuf| (has_raster_extension(path) || extension(path) == "zip") && !path.is_dir();
    let (files, others): (Vec<_>, Vec<_>) = paths.partition(is_input);
    if files.is_empty() { Err(no_raster_among(&others)) } else { Ok(files) }
}
