//! Reads glTF 2.0 files, text or binary.
//!
//! The `gltf` crate gives the schema. Its validation refuses a file for faults in parts that are never drawn, and its
//! readers panic on damage and know no quantised meshes, so here each value is checked where it is used.

mod accessors;
mod document;
mod files;
mod materials;
mod nodes;
mod pictures;
mod primitives;
mod specular;
mod triangles;

use std::path::{Path, PathBuf};

use escarp_files::{Archive, Mounts};
use gltf::json::Index;

use crate::error::at_most;
use crate::{Error, Flaw, Level, Model};
use accessors::Accessors;
use document::Document;
use files::Folder;
use materials::Materials;

impl Model {
    /// Reads a `.gltf` or `.glb` file: every mesh of its default scene, as it stands at rest. A tree gets coarser
    /// levels of detail, and anything else has one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&Mounts::default(), path.as_ref())
    }

    /// The same from an archive, which must also hold the files that it names.
    pub fn open_in(archive: impl Archive + 'static, name: &str) -> Result<Self, Error> {
        let (mounts, path) = Mounts::with_archive(archive, name);
        Self::read(&mounts, &path)
    }

    /// The same from memory. The files that it names are looked for in `folder`.
    pub fn from_gltf(bytes: &[u8], folder: &Path) -> Result<Self, Flaw> {
        Self::parse(bytes, &Folder::new(&Mounts::default(), folder))
    }

    /// The same from wherever `path` leads.
    #[doc(hidden)]
    pub fn read(mounts: &Mounts, path: &Path) -> Result<Self, Error> {
        Ok(Self::read_with_files(mounts, path)?.0)
    }

    /// The other files that reading it takes.
    #[doc(hidden)]
    pub fn files_named_by(mounts: &Mounts, path: &Path) -> Result<Vec<PathBuf>, Error> {
        Ok(Self::read_with_files(mounts, path)?.1)
    }

    fn read_with_files(mounts: &Mounts, path: &Path) -> Result<(Self, Vec<PathBuf>), Error> {
        let folder = Folder::new(mounts, path.parent().unwrap_or(path));
        let read = || Self::parse(&files::read(&mounts.open(path)?)?, &folder);
        Ok((read().map_err(|flaw| Error { path: path.into(), flaw })?, folder.fetched.take()))
    }

    fn parse(bytes: &[u8], folder: &Folder) -> Result<Self, Flaw> {
        let (document, binary_chunk) = Document::parse(bytes)?;
        let accessors = Accessors::new(&document, binary_chunk, folder)?;
        let mut materials = Materials::new(&document, &accessors, folder);
        let (mut parts, mut size) = (Vec::new(), 0);
        for placed in nodes::placed_meshes(&document, &accessors)? {
            for primitive in &placed.mesh.primitives {
                let part = primitives::read(primitive, &placed, materials.read(primitive.material)?, &accessors)?;
                size += part.vertices.len().max(part.triangles.len()).max(1);
                at_most(size, Self::MOST_VERTICES, "vertices or triangles")?;
                parts.push(part);
            }
        }
        let mut notes = materials.into_notes();
        if parts.extract_if(.., |part| part.triangles.is_empty()).count() > 0 {
            notes.push("only triangles are drawn, and some of its meshes have none".into());
        }
        if document.uses("KHR_lights_punctual") {
            notes.push("its lights are left out: give them as the `light` of a [[model]]".into());
        }
        Ok(Self::new(vec![Level { parts, least_pixels: 0.0 }])?.with_notes(notes).with_coarser_levels())
    }
}

fn broken(cause: impl ToString) -> Flaw {
    Flaw::Format(cause.to_string().chars().filter(|letter| !letter.is_control()).take(300).collect())
}

/// A name from the file, fit for a message of one line.
fn quoted(name: &str) -> String {
    format!("`{}`", name.chars().filter(|letter| !letter.is_control()).take(80).collect::<String>())
}

/// The one of a `list` that another part of the file refers to.
fn find<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, Flaw> {
    list.get(index.value()).ok_or_else(|| broken(format_args!("it refers to {kind} {index}, which does not exist")))
}
