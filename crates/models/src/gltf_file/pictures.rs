//! Decodes a glTF file's pictures, and says how each texture reads its own.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use glam::Vec3;
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked::{self, Valid};
use gltf::json::{Image, Index, Texture};
use image::{ImageFormat, ImageReader};
use serde::Deserialize;

use super::accessors::Accessors;
use super::document::{Document, extension, needs_extension};
use super::files::Folder;
use super::{broken, find, quoted};
use crate::error::at_most;
use crate::{Flaw, Picture, Sampler, Wrap};

/// Four pictures of 8,192².
const MOST_PIXELS: usize = 1 << 28;
/// Resampling a long, thin picture takes far more memory than it does itself.
const LONGEST_SIDE: usize = 16_384;
/// The extensions that give a texture its image in another format. Only the first of those is read.
const OTHER_SOURCES: [&str; 4] = ["EXT_texture_webp", "KHR_texture_basisu", "EXT_texture_avif", "MSFT_texture_dds"];

#[derive(Deserialize)]
struct OtherSource {
    source: Index<Image>,
}

/// Decodes each picture once.
pub(super) struct Pictures<'a> {
    document: &'a Document,
    accessors: &'a Accessors<'a>,
    folder: &'a Folder<'a>,
    decoded: HashMap<Index<Image>, Arc<Picture>>,
    /// Normal maps, by their address and the bits of their scale.
    scaled: HashMap<(*const Picture, u32), Arc<Picture>>,
    pixels: usize,
}

impl<'a> Pictures<'a> {
    pub fn new(document: &'a Document, accessors: &'a Accessors, folder: &'a Folder<'a>) -> Self {
        Self { document, accessors, folder, decoded: HashMap::new(), scaled: HashMap::new(), pixels: 0 }
    }

    /// `None` if the texture names no image, which glTF allows.
    pub fn of(&mut self, texture: Index<Texture>) -> Result<Option<Arc<Picture>>, Flaw> {
        let Some(index) = source(find(&self.document.textures, texture, "texture")?)? else { return Ok(None) };
        if !self.decoded.contains_key(&index) {
            let picture = self.keep(self.decode(index)?)?;
            self.decoded.insert(index, picture);
        }
        Ok(self.decoded.get(&index).cloned())
    }

    pub fn sampler(&self, texture: Index<Texture>) -> Result<Sampler, Flaw> {
        let Some(index) = find(&self.document.textures, texture, "texture")?.sampler else {
            return Ok(Sampler::default());
        };
        let written = find(&self.document.samplers, index, "sampler")?;
        let wrap = |mode: Checked<WrappingMode>| match mode {
            Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        let is_pixelated = written.mag_filter == Some(Valid(MagFilter::Nearest));
        Ok(Sampler { is_pixelated, wrap: [written.wrap_s, written.wrap_t].map(wrap) })
    }

    /// One of its normal maps, with every slope multiplied by `scale`.
    pub fn steepened(&mut self, normals: Arc<Picture>, scale: f32) -> Result<Arc<Picture>, Flaw> {
        let key = (Arc::as_ptr(&normals), scale.to_bits());
        if scale != 1.0 && !self.scaled.contains_key(&key) {
            let mut picture = Picture::clone(&normals);
            for [x, y, z, _] in picture.as_chunks_mut().0 {
                let normal = (Vec3::from([*x, *y, *z].map(f32::from)) - 128.0) * Vec3::new(scale, scale, 1.0);
                [*x, *y, *z] = (normal.normalize_or(Vec3::Z) * 127.0 + 128.5).to_array().map(|it| it as u8);
            }
            let picture = self.keep(picture)?;
            self.scaled.insert(key, picture);
        }
        Ok(self.scaled.get(&key).cloned().unwrap_or(normals))
    }

    /// Counts a picture toward the limit.
    pub fn keep(&mut self, picture: Picture) -> Result<Arc<Picture>, Flaw> {
        self.pixels += picture.len() / 4;
        at_most(self.pixels, MOST_PIXELS, "pixels of pictures")?;
        Ok(picture.into())
    }

    fn decode(&self, index: Index<Image>) -> Result<Picture, Flaw> {
        let image = find(&self.document.images, index, "image")?;
        let bytes = match (image.buffer_view, &image.uri) {
            (Some(view), _) => Cow::from(self.accessors.bytes(view)?),
            (None, Some(uri)) => self.folder.fetch(uri)?.into(),
            (None, None) => return Err(broken(format_args!("image {index} has no data"))),
        };
        let failed = |cause: &dyn ToString| {
            let file = image.uri.as_deref().filter(|uri| !uri.starts_with("data:")).or(image.name.as_deref());
            let name = format!("image {index}{}", file.map_or(String::new(), |file| format!(", {}", quoted(file))));
            Flaw::Resource { name, cause: cause.to_string().replace('\n', " ") }
        };
        let format = readable_format(&bytes).map_err(|advice| failed(&advice))?;
        let picture = ImageReader::with_format(Cursor::new(bytes), format).decode().map_err(|error| failed(&error))?;
        at_most(picture.width().max(picture.height()) as usize, LONGEST_SIDE, "pixels along a picture's side")?;
        if picture.width().min(picture.height()) == 0 {
            return Err(failed(&"it has no pixels"));
        }
        Ok(picture.into_rgba8())
    }
}

fn source(texture: &Texture) -> Result<Option<Index<Image>>, Flaw> {
    // This is how the `gltf` crate says that there is none.
    if texture.source.value() != u32::MAX as usize {
        return Ok(Some(texture.source));
    }
    let extensions = texture.extensions.as_ref().map(|all| &all.others);
    let other = OTHER_SOURCES.iter().find_map(|name| extension::<OtherSource>(extensions, name).transpose());
    match other.transpose()? {
        Some(other) => Ok(Some(other.source)),
        None => extensions.and_then(|all| all.keys().next()).map_or(Ok(None), |name| Err(needs_extension(name))),
    }
}

fn readable_format(bytes: &[u8]) -> Result<ImageFormat, &'static str> {
    match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => Ok(format),
        Ok(ImageFormat::Avif) => Err("it is AVIF; export the model with PNG, JPEG or WebP pictures"),
        Ok(ImageFormat::Dds) => Err("it is DDS; export the model with PNG, JPEG or WebP pictures"),
        _ if bytes.starts_with(b"\xabKTX") => {
            Err("it is KTX2; `gltf-transform ktxdecompress IN.glb OUT.glb` converts it")
        }
        _ => Err("it is not a PNG, JPEG or WebP picture; export the model with one of those"),
    }
}
