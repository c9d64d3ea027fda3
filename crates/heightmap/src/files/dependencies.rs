//! Lists every file that an input leads to.

use std::path::{Path, PathBuf};

use crate::files::find::rasters_in_folder;
use crate::files::format::{SIDECARS, is_gzipped, without_gz};
use crate::files::formats::{vrt, web};

/// The files whose contents decide what opening a file or folder gives: its rasters, the sources of a VRT, and the
/// files that describe any of them.
#[doc(hidden)]
pub fn files_read(path: &Path) -> Vec<PathBuf> {
    let mut files = if path.is_dir() { rasters_in_folder(path).unwrap_or_default() } else { vec![path.into()] };
    files.extend(vrt::files_named_by(path));
    let mut describing: Vec<_> = files.iter().flat_map(|raster| beside(raster).chain(web::tile_map(raster))).collect();
    describing.sort();
    describing.dedup();
    files.extend(describing.into_iter().filter(|file| file.exists()));
    files.sort();
    files.dedup();
    files
}

/// The names that a raster's sidecars may have.
fn beside(raster: &Path) -> impl Iterator<Item = PathBuf> {
    let plain = without_gz(raster);
    let extensions = SIDECARS.into_iter().chain(["aux.xml"]).flat_map(|it| [it.to_owned(), it.to_uppercase()]);
    let names = extensions.flat_map(move |it| [plain.with_extension(&it), plain.with_added_extension(&it)]);
    names.flat_map(|name| is_gzipped(raster).then(|| name.with_added_extension("gz")).into_iter().chain([name]))
}
