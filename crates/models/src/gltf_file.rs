//! Reads glTF 2.0 files, text or binary.
//!
//! The `gltf` crate panics on several kinds of damage, so each is ruled out before the call that would meet it.

use std::io::Read;
use std::path::{Component, Path};

use glam::{Mat3, Mat4, Vec2, Vec3};
use gltf::accessor::DataType::{F32, U8, U16, U32};
use gltf::accessor::Dimensions;
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Gltf, Primitive, Semantic};

use crate::error::at_most;
use crate::gltf_materials::{Finish, Materials};
use crate::{Error, Flaw, Level, Model, Part, Vertex};

const LARGEST_FILE: usize = 1 << 30;
const GLB_HEADER: u32 = 12;

impl Model {
    /// Reads a `.gltf` or `.glb` file as one level of detail: every mesh of its default scene, where its nodes put it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let model = read_file(path).and_then(|bytes| Self::from_gltf(&bytes, path.parent().unwrap_or(path)));
        model.map_err(|flaw| Error { path: path.into(), flaw })
    }

    /// The same from memory. The files that it names are looked for in `folder`.
    pub fn from_gltf(bytes: &[u8], folder: &Path) -> Result<Self, Flaw> {
        let Gltf { document, mut blob } = parse(bytes)?;
        let (mut buffers, mut held) = (Vec::new(), 0);
        for buffer in document.buffers() {
            buffers.push(match buffer.source() {
                gltf::buffer::Source::Bin => blob.take().ok_or_else(|| broken("its binary chunk is missing"))?,
                gltf::buffer::Source::Uri(uri) => fetch(uri, folder)?,
            });
            held += buffers.last().map_or(0, Vec::len);
            at_most(held, LARGEST_FILE, "bytes of buffers")?;
        }
        let mut materials = Materials::new(&document, &buffers, folder);
        let (mut parts, mut size) = (Vec::new(), 0);
        for (mesh, transform) in placed_meshes(&document)? {
            for primitive in mesh.primitives() {
                let part = read_part(&primitive, &buffers, transform, materials.read(&primitive.material())?)?;
                size += part.vertices.len().max(part.triangles.len()).max(1);
                at_most(size, Self::MOST_VERTICES, "vertices or triangles")?;
                parts.push(part);
            }
        }
        parts.retain(|part| !part.triangles.is_empty());
        Self::new(vec![Level { parts, least_pixels: 0.0 }])
    }
}

pub(crate) fn broken(cause: impl ToString) -> Flaw {
    Flaw::Format(cause.to_string().chars().filter(|letter| !letter.is_control()).take(200).collect())
}

fn read_file(path: &Path) -> Result<Vec<u8>, Flaw> {
    // A pipe or a device might never end.
    let file = path.metadata()?;
    if !file.is_file() {
        return Err(Flaw::Value("it is not a file"));
    }
    at_most(file.len().try_into().unwrap_or(usize::MAX), LARGEST_FILE, "bytes")?;
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(LARGEST_FILE as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The data in a URI, or in the file that it names.
pub(crate) fn fetch(uri: &str, folder: &Path) -> Result<Vec<u8>, Flaw> {
    let failed = |cause: String| Flaw::Resource { name: format!("`{:.80}`", uri.escape_debug().to_string()), cause };
    match data_url::DataUrl::process(uri) {
        Ok(data) => data.decode_to_vec().map(|(bytes, _)| bytes).map_err(|error| failed(error.to_string())),
        Err(_) => match Path::new(&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy()) {
            file if is_nearby(file) => read_file(&folder.join(file)).map_err(|flaw| failed(flaw.to_string())),
            _ => Err(failed("a model may name files only in its own folder, or in those beside it".into())),
        },
    }
}

/// A model from a stranger must not reach all over the disk, but `../textures` is how many are laid out.
fn is_nearby(file: &Path) -> bool {
    let inside = file.strip_prefix("..").unwrap_or(file);
    inside.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

fn parse(bytes: &[u8]) -> Result<Gltf, Flaw> {
    if let Some([b'g', b'l', b'T', b'F', _, _, _, _, length @ ..]) = bytes.first_chunk::<{ GLB_HEADER as usize }>()
        && u32::from_le_bytes(*length) < GLB_HEADER
    {
        return Err(broken("its header gives too short a length"));
    }
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let Gltf { document, blob } = Gltf::from_slice_without_validation(text).map_err(broken)?;
    let root = document.into_json();
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    if primitives.flat_map(|primitive| primitive.attributes.values()).any(|&index| root.get(index).is_none()) {
        return Err(broken("a mesh refers to an accessor that does not exist"));
    }
    if let Some(needed) = root
        .extensions_required
        .iter()
        .find(|name| !gltf::json::extensions::ENABLED_EXTENSIONS.contains(&name.as_str()))
    {
        return Err(broken(format_args!("it needs the extension {needed}; export it without")));
    }
    Ok(Gltf { document: Document::from_json(root).map_err(broken)?, blob })
}

fn placed_meshes(document: &Document) -> Result<Vec<(gltf::Mesh<'_>, Mat4)>, Flaw> {
    let Some(scene) = document.default_scene().or(document.scenes().next()) else {
        return Ok(document.meshes().map(|mesh| (mesh, Mat4::IDENTITY)).collect());
    };
    let mut waiting: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    let (mut placed, mut reached) = (Vec::new(), vec![false; document.nodes().len()]);
    while let Some((node, parent)) = waiting.pop() {
        if std::mem::replace(&mut reached[node.index()], true) {
            return Err(broken(format_args!("node {} has two parents, or is inside itself", node.index())));
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        placed.extend(node.mesh().map(|mesh| (mesh, transform)));
        waiting.extend(node.children().map(|child| (child, transform)));
    }
    Ok(placed)
}

/// Whether the `gltf` crate can safely read `accessor` as `semantic`, or else as indices.
fn is_readable(accessor: &Accessor, semantic: Option<&Semantic>) -> bool {
    let is_right_kind = match (semantic, accessor.dimensions(), accessor.data_type()) {
        (Some(Semantic::Positions | Semantic::Normals), dimensions, kind) => {
            (dimensions, kind) == (Dimensions::Vec3, F32)
        }
        (Some(Semantic::TexCoords(_)), Dimensions::Vec2, U8 | U16 | F32) => true,
        (Some(Semantic::Colors(_)), Dimensions::Vec3 | Dimensions::Vec4, U8 | U16 | F32) => true,
        (None, Dimensions::Scalar, U8 | U16 | U32) => true,
        _ => false,
    };
    let fits = |view: gltf::buffer::View, offset: usize| {
        view.offset().max(view.length()).max(offset) <= LARGEST_FILE
            && view.stride().is_none_or(|stride| stride >= accessor.size())
    };
    let sparse_fits = |sparse: gltf::accessor::sparse::Sparse| {
        let (indices, values) = (sparse.indices(), sparse.values());
        (1..=accessor.count()).contains(&sparse.count())
            && fits(indices.view(), indices.offset())
            && fits(values.view(), values.offset())
    };
    is_right_kind
        && accessor.count() > 0
        && accessor.view().is_none_or(|view| fits(view, accessor.offset()))
        && accessor.sparse().is_none_or(sparse_fits)
}

/// Points and lines give no triangles.
fn read_part(primitive: &Primitive, buffers: &[Vec<u8>], transform: Mat4, finish: Finish) -> Result<Part, Flaw> {
    let used = [Semantic::Positions, Semantic::Normals, Semantic::TexCoords(finish.uv_set), Semantic::Colors(0)];
    let attributes = used.iter().filter_map(|semantic| Some((primitive.get(semantic)?, Some(semantic))));
    for (accessor, semantic) in attributes.chain(primitive.indices().map(|indices| (indices, None))) {
        at_most(accessor.count(), 3 * Model::MOST_VERTICES, "elements in one accessor")?;
        if !is_readable(&accessor, semantic) {
            return Err(broken(format_args!("accessor {} has the wrong type, size or stride", accessor.index())));
        }
    }
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let cut_short = || broken("a mesh's data runs past the end of its buffer");
    let count = primitive.get(&Semantic::Positions).map_or(0, |positions| positions.count());
    at_most(count, Model::MOST_VERTICES, "vertices or triangles")?;
    let place = |position: [f32; 3]| Vertex {
        position: transform.transform_point3(position.into()),
        normal: Vec3::ZERO,
        uv: Vec2::ZERO,
        tint: Vec3::ONE,
    };
    let mut vertices: Vec<_> = reader.read_positions().ok_or_else(cut_short)?.take(count).map(place).collect();
    let turn = Mat3::from_mat4(transform).inverse().transpose();
    for (vertex, normal) in vertices.iter_mut().zip(reader.read_normals().into_iter().flatten()) {
        vertex.normal = (turn * Vec3::from(normal)).normalize_or(Vec3::Y);
    }
    let uvs = reader.read_tex_coords(finish.uv_set).into_iter().flat_map(|uvs| uvs.into_f32());
    vertices.iter_mut().zip(uvs).for_each(|(vertex, uv)| vertex.uv = finish.uv_transform.transform_point2(uv.into()));
    let tints = reader.read_colors(0).into_iter().flat_map(|colours| colours.into_rgb_f32());
    vertices.iter_mut().zip(tints).for_each(|(vertex, tint)| vertex.tint = tint.into());

    let indices: Vec<u32> = match primitive.indices() {
        Some(indices) => reader.read_indices().ok_or_else(cut_short)?.into_u32().take(indices.count()).collect(),
        None => (0..vertices.len() as u32).collect(),
    };
    if indices.iter().any(|&index| index as usize >= vertices.len()) {
        return Err(broken("a mesh has an index past its last vertex"));
    }
    let mut triangles = triangles(primitive.mode(), &indices);
    if transform.determinant() < 0.0 {
        triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    let part = Part { material: finish.material, vertices, triangles };
    let is_faceted = part.vertices.iter().any(|vertex| vertex.normal == Vec3::ZERO);
    let growth = if is_faceted { 3 } else { 1 } << u8::from(finish.is_two_sided);
    at_most(part.triangles.len() * growth, Model::MOST_VERTICES, "vertices or triangles")?;
    let part = if is_faceted { faceted(part) } else { part };
    Ok(if finish.is_two_sided { with_back(part) } else { part })
}

fn triangles(mode: Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    let zigzag = |(step, at): (usize, &[u32])| [at[0], at[1 + step % 2], at[2 - step % 2]];
    match mode {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => indices.windows(3).enumerate().map(zigzag).collect(),
        Mode::TriangleFan => indices.windows(3).map(|at| [indices[0], at[1], at[2]]).collect(),
        _ => Vec::new(),
    }
}

/// With each triangle's own normal, as glTF asks of a mesh that has none.
fn faceted(part: Part) -> Part {
    let facet = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| part.vertices[index as usize]);
        let normal = (b.position - a.position).cross(c.position - a.position).normalize_or(Vec3::Y);
        [a, b, c].map(|vertex| Vertex { normal, ..vertex })
    };
    let vertices = part.triangles.iter().flat_map(facet).collect();
    let triangles = (0..part.triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| index * 3 + corner)).collect();
    Part { vertices, triangles, ..part }
}

fn with_back(mut part: Part) -> Part {
    let first = part.vertices.len() as u32;
    let turned: Vec<_> = part.vertices.iter().map(|&vertex| Vertex { normal: -vertex.normal, ..vertex }).collect();
    let reversed: Vec<_> = part.triangles.iter().map(|&[a, b, c]| [a, c, b].map(|index| first + index)).collect();
    part.vertices.extend(turned);
    part.triangles.extend(reversed);
    part
}
