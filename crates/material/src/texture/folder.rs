//! Tells a downloaded material's maps apart by their file names.

use super::{NormalConvention, TextureError, TextureFiles};
use std::{
    fs, io,
    path::{Path, PathBuf},
};

/// Best first. Those past [`READABLE`] are listed so that a map is refused by name rather than overlooked.
const EXTENSIONS: [&str; 9] = ["ktx2", "dds", "png", "jpg", "jpeg", "exr", "tif", "tiff", "tga"];
const READABLE: usize = 5;

/// For each [`TextureFiles`] key, the words that name its map, best first.
const NAMES: [(&str, &[&str]); 5] = [
    ("albedo", &["albedo height", "alb ht", "albedo", "basecolor", "color", "colour", "diffuse", "diff", "col", "alb"]),
    ("normal", &["normal roughness", "nrm rgh", "normalgl", "normaldx", "normal", "nor", "nrm"]),
    ("height", &["displacement", "height", "disp"]),
    ("roughness", &["roughness", "rough", "rgh", "arm", "orm", "rough ao"]),
    ("occlusion", &["ambientocclusion", "occlusion", "ao", "arm", "orm"]),
];

/// Words that may follow a map's name. `k` is what is left of `4k`.
const QUALIFIERS: [&str; 9] = ["k", "gl", "ogl", "opengl", "dx", "directx", "map", "png", "jpg"];

/// `files` with what it leaves out taken from its folder, which is then no longer named.
pub(super) fn complete(files: &TextureFiles) -> Result<TextureFiles, TextureError> {
    let mut files = files.clone();
    let Some(folder) = files.folder.take() else { return Ok(files) };
    let images =
        images_in(&folder).map_err(|cause| TextureError::Read { path: folder.clone(), cause: cause.into() })?;
    let wanted = files.normal_convention.unwrap_or(NormalConvention::OpenGl);
    let maps = [&mut files.albedo, &mut files.normal, &mut files.height, &mut files.roughness, &mut files.occlusion];
    for (map, (key, names)) in maps.into_iter().zip(NAMES).filter(|(map, _)| map.is_none()) {
        let rank = |path: &PathBuf| {
            let name = map_name(path)?;
            let other_convention = key == "normal" && convention_in_name(path) != wanted;
            let extension = EXTENSIONS
                .iter()
                .position(|known| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(known)))?;
            let unreadable = extension >= READABLE;
            Some((unreadable, other_convention, names.iter().position(|known| *known == name)?, extension))
        };
        let mut found: Vec<_> = images.iter().filter_map(|path| Some((rank(path)?, path))).collect();
        found.sort();
        if let [(best, first), (next, second), ..] = found[..]
            && best == next
        {
            return Err(TextureError::Ambiguous { key, files: [first.clone(), second.clone()] });
        }
        *map = found.first().map(|&(_, path)| path.clone());
    }
    if files.albedo.is_none() {
        return Err(TextureError::NoAlbedoInFolder(folder));
    }
    Ok(files)
}

pub(super) fn convention_in_name(path: &Path) -> NormalConvention {
    if words(path).iter().any(|word| ["dx", "normaldx", "directx"].contains(&word.as_str())) {
        NormalConvention::DirectX
    } else {
        NormalConvention::OpenGl
    }
}

/// The files in `folder` and in its `textures`, where Poly Haven's archives keep them.
fn images_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.chain(fs::read_dir(folder.join("textures")).into_iter().flatten());
    let mut paths = Vec::new();
    for entry in entries {
        let entry = entry?;
        // Archives made on macOS carry a hidden twin of every file.
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
    }
    Ok(paths)
}

/// The longest of [`NAMES`] that ends a file's name: `rough_wall_diff_1k` is a colour map.
fn map_name(path: &Path) -> Option<&'static str> {
    let mut words = words(path);
    while words.pop_if(|word| QUALIFIERS.contains(&word.as_str())).is_some() {}
    let ends_with = |name: &&str| name.rsplit(' ').eq(words.iter().rev().take(name.split(' ').count()));
    NAMES.iter().flat_map(|(_, names)| names.iter().copied()).filter(ends_with).max_by_key(|name| name.len())
}

/// The runs of letters in a file's stem, in lower case.
fn words(path: &Path) -> Vec<String> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    stem.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()).map(Into::into).collect()
}
