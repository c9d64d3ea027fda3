//! Where a layer's textures come from, as a world file says it.

use super::{Generated, TextureError, folder, layer::Plan};
use escarp_files::Mounts;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, IntoDeserializer, MapAccess, Visitor, value::MapAccessDeserializer},
};
use std::{fmt, path::PathBuf};

/// A layer's textures. In TOML: `"grass"`, `"rock.png"`, `{ folder = "Rock023" }` or `{ albedo = "a.png", normal = "n.png" }`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum TextureSource {
    /// Made by this crate.
    Generated(Generated),
    /// Read from files.
    Files(TextureFiles),
}

/// The PNG, JPEG, DDS or KTX2 files of one layer. Only a colour map is needed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct TextureFiles {
    /// A folder in which to find, by their names, the maps that are not given here.
    pub folder: Option<PathBuf>,
    /// sRGB colour. Its alpha is the height, unless it is opaque or `height` is given.
    pub albedo: Option<PathBuf>,
    /// Tangent-space normals. Its alpha is the roughness, unless it is opaque or `roughness` is given.
    pub normal: Option<PathBuf>,
    /// Height, for blending with other layers: grey, or the red channel.
    pub height: Option<PathBuf>,
    /// Roughness: grey, or the green channel as in glTF and ARM maps.
    pub roughness: Option<PathBuf>,
    /// Ambient occlusion: grey, or the red channel as in glTF and ARM maps.
    pub occlusion: Option<PathBuf>,
    /// Which way `normal`'s green points. By default DirectX if the file's name says so, otherwise OpenGL.
    pub normal_convention: Option<NormalConvention>,
    /// The archives that its paths may lead into.
    #[serde(skip)]
    #[doc(hidden)]
    pub mounts: Mounts,
}

/// Which way a normal map's green channel points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NormalConvention {
    /// Up the image.
    OpenGl,
    /// Down the image.
    DirectX,
}

#[doc(hidden)]
impl TextureSource {
    /// Every path in it, to move them to another folder.
    pub fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        let Self::Files(TextureFiles { folder, albedo, normal, height, roughness, occlusion, .. }) = self else {
            return Vec::new();
        };
        [folder, albedo, normal, height, roughness, occlusion].into_iter().flatten().collect()
    }

    /// The files that loading reads, to watch for changes. A folder whose maps cannot be told is listed itself.
    pub fn files(&self) -> Vec<PathBuf> {
        let Self::Files(files) = self else { return Vec::new() };
        let TextureFiles { folder, albedo, normal, height, roughness, occlusion, .. } =
            folder::complete(files).map_or_else(|_| files.clone(), |chosen| chosen.files);
        let mut paths: Vec<_> = [folder, albedo, normal, height, roughness, occlusion].into_iter().flatten().collect();
        paths.dedup();
        paths
    }

    /// The same, once each has been opened and found to be an image.
    pub fn checked_files(&self) -> Result<Vec<PathBuf>, TextureError> {
        Plan::new(self).map(|_| self.files())
    }

    /// The same textures, with the archives that their paths may lead into.
    #[must_use]
    pub fn mounted(self, mounts: &Mounts) -> Self {
        let Self::Files(files) = self else { return self };
        TextureFiles { mounts: mounts.clone(), ..files }.into()
    }

    /// Which files of its folder are guessed at, and which are passed over.
    pub fn notes(&self) -> Vec<String> {
        let Self::Files(files) = self else { return Vec::new() };
        folder::complete(files).map(|chosen| chosen.notes).unwrap_or_default()
    }
}

impl From<Generated> for TextureSource {
    fn from(kind: Generated) -> Self {
        Self::Generated(kind)
    }
}

impl From<TextureFiles> for TextureSource {
    fn from(files: TextureFiles) -> Self {
        Self::Files(files)
    }
}

// A derived untagged enum would report a misspelt key or name only as "no variant matches".
impl<'de> Deserialize<'de> for TextureSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameOrFiles)
    }
}

struct NameOrFiles;

impl<'de> Visitor<'de> for NameOrFiles {
    type Value = TextureSource;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a generated texture, a picture's path, or a table of files")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<TextureSource, E> {
        let (path, none) = (PathBuf::from(name), TextureFiles::default());
        if path.extension().is_some_and(|it| it.as_encoded_bytes().first().is_some_and(u8::is_ascii_alphabetic)) {
            return Ok(TextureFiles { albedo: Some(path), ..none }.into());
        }
        if name.contains(['/', '\\']) {
            return Ok(TextureFiles { folder: Some(path), ..none }.into());
        }
        let unknown =
            |error: de::value::Error| E::custom(format!("{error}; for a folder, write `{{ folder = {name:?} }}`"));
        Generated::deserialize(name.into_deserializer()).map(Into::into).map_err(unknown)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<TextureSource, A::Error> {
        TextureFiles::deserialize(MapAccessDeserializer::new(table)).map(Into::into)
    }
}
