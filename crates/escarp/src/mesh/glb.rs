//! Writes a mesh as binary glTF 2.0: one node, one primitive, and its colours as a PNG.

use std::io::{self, Write};
use std::path::Path;

use bytemuck::cast_slice;
use glam::Vec3;
use serde_json::{Value, json};

use super::TerrainMesh;
use crate::Error;

// glTF's names for OpenGL's numbers.
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const CLAMP_TO_EDGE: u32 = 33071;

const _: () = assert!(cfg!(target_endian = "little"), "glTF's arrays are written as they lie in memory");

impl TerrainMesh {
    /// Writes a `.glb`. Whatever is at `path` is replaced only once the new file is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let written = escarp_files::replace(path.as_ref(), |file| self.write_glb(file));
        written.map_err(|cause| Error::Io { path: path.as_ref().into(), cause })
    }

    /// As [`Self::save`], to memory or anywhere else. It fails at once if the file would be past glTF's 4 GiB.
    pub fn write_glb(&self, mut out: impl Write) -> io::Result<()> {
        let (picture, [min, max]) = rayon::join(|| self.png(), || self.bounds());
        let (picture, mut buffer) = (picture?, Buffer::default());
        let indices = buffer.accessor(cast_slice(&self.triangles), "SCALAR", 3 * self.triangles.len());
        let positions = buffer.accessor(cast_slice(&self.positions), "VEC3", self.positions.len());
        let normals = buffer.accessor(cast_slice(&self.normals), "VEC3", self.normals.len());
        (buffer.accessors[positions]["min"], buffer.accessors[positions]["max"]) = (json!(min), json!(max));

        let mut primitive =
            json!({ "attributes": { "POSITION": positions, "NORMAL": normals }, "indices": indices, "material": 0 });
        let mut finish = json!({ "metallicFactor": 0 });
        let mut document = json!({
            "asset": { "generator": "Escarp", "version": "2.0" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "Terrain", "mesh": 0, "translation": self.origin }],
        });
        if let Some(picture) = &picture {
            primitive["attributes"]["TEXCOORD_0"] =
                buffer.accessor(cast_slice(&self.uvs), "VEC2", self.uvs.len()).into();
            finish["baseColorTexture"] = json!({ "index": 0 });
            document["images"] = json!([{ "bufferView": buffer.view(picture), "mimeType": "image/png" }]);
            document["textures"] = json!([{ "source": 0, "sampler": 0 }]);
            document["samplers"] = json!([
                { "magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR, "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE }
            ]);
        }
        document["meshes"] = json!([{ "name": "Terrain", "primitives": [primitive] }]);
        document["materials"] = json!([{ "name": "Ground", "pbrMetallicRoughness": finish }]);
        buffer.write(document, &mut out)
    }

    fn bounds(&self) -> [Vec3; 2] {
        self.positions.iter().fold([Vec3::MAX, Vec3::MIN], |[min, max], &it| [min.min(it), max.max(it)])
    }

    fn png(&self) -> io::Result<Option<Vec<u8>>> {
        if self.colours.is_empty() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.colours_size.x, self.colours_size.y);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fastest);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.colours.as_flattened())?;
        writer.finish()?;
        Ok(Some(bytes))
    }
}

/// The file's binary chunk, which borrows its parts, and what the document says of them.
#[derive(Default)]
struct Buffer<'a> {
    parts: Vec<&'a [u8]>,
    length: usize,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl<'a> Buffer<'a> {
    /// Adds a part, and gives the index of its view.
    fn view(&mut self, bytes: &'a [u8]) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.length, "byteLength": bytes.len() }));
        self.parts.push(bytes);
        self.length += padded(bytes);
        self.views.len() - 1
    }

    /// Adds `count` indices, or vectors of floats, and gives the index of their accessor.
    fn accessor(&mut self, bytes: &'a [u8], kind: &str, count: usize) -> usize {
        let [component, target] =
            if kind == "SCALAR" { [UNSIGNED_INT, ELEMENT_ARRAY_BUFFER] } else { [FLOAT, ARRAY_BUFFER] };
        let view = self.view(bytes);
        self.views[view]["target"] = target.into();
        self.accessors.push(json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }));
        self.accessors.len() - 1
    }

    fn write(self, mut document: Value, out: &mut dyn Write) -> io::Result<()> {
        document["buffers"] = json!([{ "byteLength": self.length }]);
        (document["bufferViews"], document["accessors"]) = (self.views.into(), self.accessors.into());
        let text = serde_json::to_vec(&document)?;
        // The file's header is three words, and each chunk's two.
        let total = u32::try_from(28 + padded(&text) as u64 + self.length as u64).map_err(|_| {
            io::Error::new(io::ErrorKind::FileTooLarge, "the mesh is past the 4 GiB that a .glb can hold")
        })?;
        let word = |number: usize| (number as u32).to_le_bytes();
        out.write_all([*b"glTF", word(2), total.to_le_bytes(), word(padded(&text)), *b"JSON"].as_flattened())?;
        write_padded(out, &text, b' ')?;
        out.write_all([word(self.length), *b"BIN\0"].as_flattened())?;
        self.parts.iter().try_for_each(|part| write_padded(out, part, 0))
    }
}

fn padded(bytes: &[u8]) -> usize {
    bytes.len().next_multiple_of(4)
}

fn write_padded(out: &mut dyn Write, bytes: &[u8], filler: u8) -> io::Result<()> {
    out.write_all(bytes)?;
    out.write_all(&[filler; 3][..padded(bytes) - bytes.len()])
}
