//! The parts of a glTF file's JSON that are drawn, and the extensions that it may require.

use std::borrow::Cow;

use gltf::json::{self, Index};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::broken;
use crate::Flaw;

const GLB_HEADER: u32 = 12;

/// How the names start of the extensions that a file may require. Each is read, or only refines shading, lighting or
/// behaviour. A texture that comes only in a format that is not read is refused when it is needed.
const ACCEPTED: [&str; 18] = [
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_node_",
    "KHR_texture_transform",
    "KHR_texture_basisu",
    "EXT_texture_",
    "MSFT_texture_dds",
    "KHR_materials_",
    "EXT_materials_",
    "ADOBE_materials_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_animation_",
    "KHR_interactivity",
    "KHR_audio",
    "KHR_xmp",
    "MSFT_lod",
    "MSFT_packing_",
];

/// Animations and cameras are passed over unread.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    extensions_used: Vec<String>,
    extensions_required: Vec<String>,
    pub scene: Option<Index<Scene>>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<json::Node>,
    pub skins: Vec<json::Skin>,
    pub meshes: Vec<json::Mesh>,
    pub accessors: Vec<json::Accessor>,
    pub buffer_views: Vec<json::buffer::View>,
    pub buffers: Vec<json::Buffer>,
    pub materials: Vec<json::Material>,
    pub textures: Vec<json::Texture>,
    pub samplers: Vec<json::texture::Sampler>,
    pub images: Vec<json::Image>,
}

/// The `gltf` crate's own insists on `nodes`, which Blender leaves out of an empty scene.
#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub nodes: Vec<Index<json::Node>>,
}

type BinaryChunk<'a> = Option<Cow<'a, [u8]>>;

impl Document {
    pub fn parse(bytes: &[u8]) -> Result<(Self, BinaryChunk<'_>), Flaw> {
        let (text, binary_chunk) = split(bytes)?;
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
        // Some writers pad the chunk with zeros in place of spaces.
        let text = &text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        let document: Self = serde_json::from_slice(text).map_err(|error| what_else(text).unwrap_or(broken(error)))?;
        let is_accepted = |name: &&String| ACCEPTED.iter().any(|start| name.starts_with(start));
        match document.extensions_required.iter().find(|name| !is_accepted(name)) {
            Some(name) => Err(needs_extension(name)),
            None => Ok((document, binary_chunk)),
        }
    }

    pub fn uses(&self, extension: &str) -> bool {
        self.extensions_used.iter().chain(&self.extensions_required).any(|name| name == extension)
    }
}

/// The value of one of an object's `extensions` that the `gltf` crate has no type for.
pub(super) fn extension<T: DeserializeOwned>(all: Option<&Map<String, Value>>, name: &str) -> Result<Option<T>, Flaw> {
    let value = all.and_then(|all| all.get(name)).map(T::deserialize).transpose();
    value.map_err(|error| broken(format_args!("{name}: {error}")))
}

pub(super) fn needs_extension(name: &str) -> Flaw {
    if name.ends_with("_compression") {
        broken(format_args!("its meshes are packed by {name}; `gltf-transform copy IN.glb OUT.glb` unpacks them"))
    } else {
        broken(format_args!("it needs the extension {name}; export it without"))
    }
}

fn version_1() -> Flaw {
    broken("it is glTF 1; `gltf-pipeline -i IN -o OUT.glb` converts it")
}

/// The JSON, and any binary chunk.
fn split(bytes: &[u8]) -> Result<(Cow<'_, [u8]>, BinaryChunk<'_>), Flaw> {
    match bytes.first_chunk::<{ GLB_HEADER as usize }>() {
        Some([b'g', b'l', b'T', b'F', 1, 0, 0, 0, ..]) => Err(version_1()),
        Some([b'g', b'l', b'T', b'F', _, _, _, _, length @ ..]) => match u32::from_le_bytes(*length) {
            ..GLB_HEADER => Err(broken("its header gives too short a length")),
            length if length as usize > bytes.len() => Err(broken("the file is cut off")),
            _ => gltf::Glb::from_slice(bytes).map(|glb| (glb.json, glb.bin)).map_err(broken),
        },
        _ => Ok((bytes.into(), None)),
    }
}

/// Names a file that is not glTF 2, if it is something that is often taken for that.
fn what_else(text: &[u8]) -> Option<Flaw> {
    if text.starts_with(b"version https://git-lfs") {
        return Some(broken("it is a Git LFS pointer; `git lfs pull` fetches the model"));
    }
    if text.starts_with(b"PK\x03\x04") {
        return Some(broken("it is a zip archive; unpack it, and name the model inside"));
    }
    if text.starts_with(b"Kaydara FBX") {
        return Some(broken("it is FBX; import it into Blender, and export glTF 2.0"));
    }
    // Version 1 kept its meshes by name.
    serde_json::from_slice::<Value>(text).ok()?.get("meshes")?.as_object().map(|_| version_1())
}
