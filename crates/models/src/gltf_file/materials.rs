//! Reads a glTF file's materials.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};
use gltf::json::extensions::material::PbrSpecularGlossiness;
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::{AlphaMode, NormalTexture};
use gltf::json::texture::Info;
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Texture};

use super::accessors::Accessors;
use super::document::{Document, extension};
use super::files::Folder;
use super::pictures::Pictures;
use super::{find, quoted, specular};
use crate::{Flaw, Material, Picture, Sampler};

/// Nothing is blended, so whatever would be is cut at this opacity. It is also glTF's default for a mask.
const HALF: f32 = 0.5;

/// How a map lies on a mesh.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Mapping {
    /// Which of the mesh's texture coordinates it follows.
    pub set: u32,
    pub transform: Affine2,
}

/// A material, and what it asks of its mesh.
#[derive(Default)]
pub(super) struct Finish {
    pub material: Material,
    pub is_two_sided: bool,
    pub colour_mapping: Mapping,
    /// These two are given only where they differ from that.
    pub normal_mapping: Option<Mapping>,
    pub emissive_mapping: Option<Mapping>,
}

#[derive(Clone)]
struct Map {
    picture: Arc<Picture>,
    sampler: Sampler,
    mapping: Mapping,
}

/// What either of glTF's ways to describe a surface comes to.
struct Base {
    /// With opacity.
    colour: Vec4,
    map: Option<Map>,
    roughness: f32,
}

/// Reads each material once.
pub(super) struct Materials<'a> {
    document: &'a Document,
    pictures: Pictures<'a>,
    known: BTreeMap<Option<Index<json::Material>>, Finish>,
    /// The names of those that have nothing left to draw.
    cut_away: Vec<String>,
}

impl<'a> Materials<'a> {
    pub fn new(document: &'a Document, accessors: &'a Accessors, folder: &'a Folder<'a>) -> Self {
        let known = [(None, Finish::default())].into();
        Self { document, pictures: Pictures::new(document, accessors, folder), known, cut_away: Vec::new() }
    }

    pub fn read(&mut self, index: Option<Index<json::Material>>) -> Result<&Finish, Flaw> {
        if let Some(new) = index.filter(|_| !self.known.contains_key(&index)) {
            let written = find(&self.document.materials, new, "material")?;
            let finish = self.finish(written)?;
            let name = || written.name.as_deref().map_or_else(|| new.to_string(), quoted);
            self.cut_away.extend(finish.material.is_cut_away().then(name));
            self.known.insert(index, finish);
        }
        Ok(&self.known[&index])
    }

    pub fn into_notes(self) -> Vec<String> {
        let Some((first, others)) = self.cut_away.split_first() else { return Vec::new() };
        let more = if others.is_empty() { String::new() } else { format!(", as are {} more", others.len()) };
        vec![format!("material {first} is cut away for its low opacity{more}: an `alphaMode` of OPAQUE would draw it")]
    }

    fn finish(&mut self, written: &json::Material) -> Result<Finish, Flaw> {
        let extensions = written.extensions.as_ref();
        let base = match extensions.and_then(|all| all.pbr_specular_glossiness.as_ref()) {
            Some(glossy) => self.specular_glossiness(glossy)?,
            None => Base {
                colour: written.pbr_metallic_roughness.base_color_factor.0.into(),
                map: self.map(written.pbr_metallic_roughness.base_color_texture.as_ref())?,
                roughness: written.pbr_metallic_roughness.roughness_factor.0,
            },
        };
        // An unlit material has only a colour. It is lit like any matt surface, so that it does not glow by night.
        let lit = Some(written).filter(|_| extensions.is_none_or(|all| all.unlit.is_none()));
        let normals = self.normal_map(lit.and_then(|it| it.normal_texture.as_ref()))?;
        let glow = self.map(lit.and_then(|it| it.emissive_texture.as_ref()))?;
        let strength =
            extensions.and_then(|all| all.emissive_strength.as_ref()).map_or(1.0, |it| it.emissive_strength.0);
        let cutoff = match written.alpha_mode {
            Valid(AlphaMode::Mask) => Some(written.alpha_cutoff.map_or(HALF, |cutoff| cutoff.0)),
            Valid(AlphaMode::Blend) => Some(HALF),
            _ => None,
        };

        let maps = [base.map, normals, glow];
        let colour_mapping = maps.iter().flatten().next().map(|map| map.mapping).unwrap_or_default();
        let [_, normal_mapping, emissive_mapping] =
            maps.each_ref().map(|map| map.as_ref().map(|map| map.mapping).filter(|&own| own != colour_mapping));
        let samplers = maps.each_ref().map(|map| map.as_ref().map(|map| map.sampler).unwrap_or_default());
        let [colour_map, normal_map, emissive_map] = maps.map(|map| map.map(|map| map.picture));
        let material = Material {
            colour: base.colour.truncate(),
            colour_map,
            normal_map,
            emissive: lit.map_or(Vec3::ZERO, |it| Vec3::from(it.emissive_factor.0) * strength),
            emissive_map,
            samplers,
            roughness: lit.map_or(1.0, |_| base.roughness),
            cutoff: cutoff.map(|cutoff| cutoff / base.colour.w.max(1e-6)),
            ..Material::default()
        };
        Ok(Finish { material, is_two_sided: written.double_sided, colour_mapping, normal_mapping, emissive_mapping })
    }

    /// `KHR_materials_pbrSpecularGlossiness`.
    fn specular_glossiness(&mut self, written: &PbrSpecularGlossiness) -> Result<Base, Flaw> {
        let (diffuse, specular) = (Vec4::from(written.diffuse_factor.0), Vec3::from(written.specular_factor.0));
        let mut base = Base {
            colour: diffuse,
            map: self.map(written.diffuse_texture.as_ref())?,
            roughness: 1.0 - written.glossiness_factor.0,
        };
        let Some(shine) = self.map(written.specular_glossiness_texture.as_ref())? else {
            if base.map.is_none() {
                base.colour = specular::colour(diffuse.truncate(), specular).extend(diffuse.w);
            }
            return Ok(base);
        };
        base.roughness = 1.0 - written.glossiness_factor.0 * specular::mean_gloss(&shine.picture);
        let diffuse_map = base.map.as_ref().map(|map| &*map.picture);
        if base.map.as_ref().is_none_or(|map| map.mapping == shine.mapping)
            && let Some(picture) = specular::with_metal(diffuse.truncate(), diffuse_map, specular, &shine.picture)
        {
            base.map = Some(Map { picture: self.pictures.keep(picture)?, ..base.map.unwrap_or(shine) });
            base.colour = Vec3::ONE.extend(diffuse.w);
        }
        Ok(base)
    }

    fn map(&mut self, written: Option<&Info>) -> Result<Option<Map>, Flaw> {
        let Some(Info { index, tex_coord, extensions, .. }) = written else { return Ok(None) };
        self.laid(*index, *tex_coord, extensions.as_ref().and_then(|all| all.texture_transform.as_ref()))
    }

    fn normal_map(&mut self, written: Option<&NormalTexture>) -> Result<Option<Map>, Flaw> {
        let Some(NormalTexture { index, tex_coord, extensions, scale, .. }) = written else { return Ok(None) };
        let moved = extension(extensions.as_ref().map(|all| &all.others), "KHR_texture_transform")?;
        let Some(map) = self.laid(*index, *tex_coord, moved.as_ref())? else { return Ok(None) };
        Ok(Some(Map { picture: self.pictures.steepened(map.picture, *scale)?, ..map }))
    }

    fn laid(
        &mut self,
        texture: Index<Texture>,
        set: u32,
        moved: Option<&TextureTransform>,
    ) -> Result<Option<Map>, Flaw> {
        let mapping = moved.map_or(Mapping { set, transform: Affine2::IDENTITY }, |moved| Mapping {
            set: moved.tex_coord.unwrap_or(set),
            // The turn is anticlockwise in a picture whose V is down.
            transform: Affine2::from_scale_angle_translation(
                moved.scale.0.into(),
                -moved.rotation.0,
                moved.offset.0.into(),
            ),
        });
        let sampler = self.pictures.sampler(texture)?;
        Ok(self.pictures.of(texture)?.map(|picture| Map { picture, sampler, mapping }))
    }
}
