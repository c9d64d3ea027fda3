//! Reads a glTF file's materials and their pictures.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};
use gltf::Document;
use gltf::material::AlphaMode;

use crate::error::at_most;
use crate::gltf_file::{broken, fetch};
use crate::{Flaw, Material, Picture};

/// Four pictures of 8,192².
const MOST_PIXELS: usize = 1 << 28;
/// Resampling a long, thin picture takes far more memory than it does itself.
const LONGEST_SIDE: usize = 16_384;

/// A material, and what it asks of its mesh.
pub(crate) struct Finish {
    pub material: Material,
    pub is_two_sided: bool,
    /// All its maps follow its first one's coordinates.
    pub uv_set: u32,
    pub uv_transform: Affine2,
}

/// Decodes each picture once.
pub(crate) struct Materials<'a> {
    document: &'a Document,
    buffers: &'a [Vec<u8>],
    folder: &'a Path,
    pictures: HashMap<usize, Arc<Picture>>,
}

impl<'a> Materials<'a> {
    pub fn new(document: &'a Document, buffers: &'a [Vec<u8>], folder: &'a Path) -> Self {
        Self { document, buffers, folder, pictures: HashMap::new() }
    }

    pub fn read(&mut self, written: &gltf::Material) -> Result<Finish, Flaw> {
        let (base, normals, glow) =
            (written.pbr_metallic_roughness(), written.normal_texture(), written.emissive_texture());
        let (colour, colours) = (Vec4::from(base.base_color_factor()), base.base_color_texture());
        let mut picture = |texture: Option<gltf::Texture>| texture.map(|texture| self.picture(&texture)).transpose();
        let material = Material {
            colour: colour.truncate(),
            colour_map: picture(colours.as_ref().map(|map| map.texture()))?,
            normal_map: picture(normals.as_ref().map(|map| map.texture()))?,
            emissive: Vec3::from(written.emissive_factor()) * written.emissive_strength().unwrap_or(1.0),
            emissive_map: picture(glow.as_ref().map(|map| map.texture()))?,
            roughness: base.roughness_factor(),
            // Nothing is blended, so whatever would be is cut at a half.
            cutoff: (written.alpha_mode() != AlphaMode::Opaque)
                .then(|| written.alpha_cutoff().unwrap_or(0.5) / colour.w.max(1e-6)),
            ..Material::default()
        };
        let first = colours.or(glow);
        let moved = first.as_ref().and_then(|map| map.texture_transform());
        let uv_set = first.as_ref().map(|map| map.tex_coord()).or(normals.map(|map| map.tex_coord()));
        Ok(Finish {
            material,
            is_two_sided: written.double_sided(),
            uv_set: moved.as_ref().and_then(|moved| moved.tex_coord()).or(uv_set).unwrap_or(0),
            uv_transform: moved.map_or(Affine2::IDENTITY, |moved| {
                Affine2::from_scale_angle_translation(moved.scale().into(), -moved.rotation(), moved.offset().into())
            }),
        })
    }

    fn picture(&mut self, texture: &gltf::Texture) -> Result<Arc<Picture>, Flaw> {
        let index = texture.source().index();
        if let Some(known) = self.pictures.get(&index) {
            return Ok(known.clone());
        }
        let written = &self.document.as_json().images[index];
        let bytes = match (&written.uri, written.buffer_view.and_then(|view| self.document.views().nth(view.value()))) {
            (_, Some(view)) => {
                let onward = self.buffers[view.buffer().index()].get(view.offset()..);
                let bytes = onward.and_then(|bytes| bytes.get(..view.length()));
                Cow::from(bytes.ok_or_else(|| broken(format_args!("image {index} runs past the end of its buffer")))?)
            }
            (Some(uri), None) => fetch(uri, self.folder)?.into(),
            (None, None) => return Err(broken(format_args!("image {index} has no data"))),
        };
        let decoded = image::ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.decode();
        let failed = |error: image::ImageError| Flaw::Resource {
            name: format!("image {index}"),
            cause: error.to_string().replace('\n', " "),
        };
        let picture = Arc::new(decoded.map_err(failed)?.into_rgba8());
        at_most(picture.width().max(picture.height()) as usize, LONGEST_SIDE, "pixels along a picture's side")?;
        self.pictures.insert(index, picture.clone());
        at_most(self.pictures.values().map(|picture| picture.len() / 4).sum(), MOST_PIXELS, "pixels of pictures")?;
        Ok(picture)
    }
}
