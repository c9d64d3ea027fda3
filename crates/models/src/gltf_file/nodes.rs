//! Walks a glTF file's scene, to find where each mesh stands.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Accessor, Index, Node, Skin};
use serde::Deserialize;

use super::accessors::{Accessors, Integers};
use super::document::{Document, extension};
use super::{broken, find};
use crate::Flaw;
use crate::error::at_most;

/// A small file can ask for any number of copies of its meshes.
const MOST_COPIES: usize = 1_000_000;

/// One use of a mesh.
#[derive(Clone)]
pub(super) struct Placed<'a> {
    pub mesh: &'a json::Mesh,
    pub transform: Mat4,
    /// If it is skinned, where each joint takes a vertex. They take the place of the transform.
    pub joints: Option<Rc<[Mat4]>>,
    /// How much of each morph target it takes.
    pub morph_weights: &'a [f32],
}

/// A node, as the walk comes to it.
#[derive(Clone, Copy)]
struct Visit {
    node: Index<Node>,
    /// Its parent's on the way in, and then its own.
    transform: Mat4,
    is_visible: bool,
}

/// `KHR_node_visibility`.
#[derive(Deserialize)]
struct Visibility {
    visible: Option<bool>,
}

/// `EXT_mesh_gpu_instancing`.
#[derive(Deserialize)]
struct Instancing {
    attributes: HashMap<String, Index<Accessor>>,
}

pub(super) fn placed_meshes<'a>(document: &'a Document, accessors: &Accessors) -> Result<Vec<Placed<'a>>, Flaw> {
    let scene = document.scene.map(|index| find(&document.scenes, index, "scene")).transpose()?;
    let visits = match scene.or(document.scenes.first()) {
        Some(scene) => walk(document, &scene.nodes)?,
        None if document.nodes.iter().any(|node| node.mesh.is_some()) => walk(document, &roots(document))?,
        None => return Ok(document.meshes.iter().map(|mesh| Placed::new(mesh, None, Mat4::IDENTITY)).collect()),
    };
    let (mut placed, mut skins) = (Vec::new(), Skins::new(document)?);
    for visit in visits.into_iter().filter(|visit| visit.is_visible) {
        let node = &document.nodes[visit.node.value()];
        let Some(mesh) = node.mesh else { continue };
        let one = Placed {
            joints: node.skin.map(|skin| skins.joints(skin, accessors)).transpose()?,
            ..Placed::new(find(&document.meshes, mesh, "mesh")?, node.weights.as_deref(), visit.transform)
        };
        let copies = instances(node, accessors)?.unwrap_or_else(|| vec![Mat4::IDENTITY]);
        at_most(placed.len() + copies.len(), MOST_COPIES, "copies of meshes")?;
        placed.extend(copies.into_iter().map(|copy| Placed { transform: one.transform * copy, ..one.clone() }));
    }
    Ok(placed)
}

impl<'a> Placed<'a> {
    fn new(mesh: &'a json::Mesh, morph_weights: Option<&'a [f32]>, transform: Mat4) -> Self {
        Self { mesh, transform, joints: None, morph_weights: morph_weights.or(mesh.weights.as_deref()).unwrap_or(&[]) }
    }
}

/// The nodes that have no parent.
fn roots(document: &Document) -> Vec<Index<Node>> {
    let mut roots: Vec<_> = (0..document.nodes.len() as u32).map(|index| Some(Index::new(index))).collect();
    for child in document.nodes.iter().flat_map(|node| node.children.iter().flatten()) {
        roots.get_mut(child.value()).map(Option::take);
    }
    roots.into_iter().flatten().collect()
}

fn walk(document: &Document, roots: &[Index<Node>]) -> Result<Vec<Visit>, Flaw> {
    let mut waiting: Vec<_> =
        roots.iter().map(|&node| Visit { node, transform: Mat4::IDENTITY, is_visible: true }).collect();
    let (mut visits, mut reached) = (Vec::new(), vec![false; document.nodes.len()]);
    while let Some(mut visit) = waiting.pop() {
        let node = find(&document.nodes, visit.node, "node")?;
        if std::mem::replace(&mut reached[visit.node.value()], true) {
            return Err(broken(format_args!("node {} has two parents, or is inside itself", visit.node)));
        }
        let visibility: Option<Visibility> = extension(extensions(node), "KHR_node_visibility")?;
        visit.is_visible &= visibility.and_then(|it| it.visible).unwrap_or(true);
        visit.transform *= local_transform(node);
        visits.push(visit);
        waiting.extend(node.children.iter().flatten().map(|&node| Visit { node, ..visit }));
    }
    Ok(visits)
}

fn extensions(node: &Node) -> Option<&serde_json::Map<String, serde_json::Value>> {
    node.extensions.as_ref().map(|all| &all.others)
}

fn local_transform(node: &Node) -> Mat4 {
    let composed = || composed(node.translation, node.rotation.map(|rotation| rotation.0), node.scale);
    node.matrix.as_ref().map_or_else(composed, Mat4::from_cols_array)
}

fn composed(translation: Option<[f32; 3]>, rotation: Option<[f32; 4]>, scale: Option<[f32; 3]>) -> Mat4 {
    Mat4::from_scale_rotation_translation(
        scale.map_or(Vec3::ONE, Vec3::from),
        Quat::from_vec4(rotation.map_or(Vec4::W, Vec4::from).normalize_or(Vec4::W)),
        translation.map_or(Vec3::ZERO, Vec3::from),
    )
}

/// The transforms of its mesh's copies, within the node.
fn instances(node: &Node, accessors: &Accessors) -> Result<Option<Vec<Mat4>>, Flaw> {
    let Some(Instancing { attributes }) = extension(extensions(node), "EXT_mesh_gpu_instancing")? else {
        return Ok(None);
    };
    fn column<const N: usize>(index: Option<&Index<Accessor>>, from: &Accessors) -> Result<Vec<[f32; N]>, Flaw> {
        index.map_or(Ok(Vec::new()), |&index| from.read(index, Integers::AsDeclared))
    }
    let moves = column(attributes.get("TRANSLATION"), accessors)?;
    let turns = column(attributes.get("ROTATION"), accessors)?;
    let scales = column(attributes.get("SCALE"), accessors)?;
    let count = moves.len().max(turns.len()).max(scales.len());
    at_most(count, MOST_COPIES, "copies of meshes")?;
    let copy = |index| composed(moves.get(index).copied(), turns.get(index).copied(), scales.get(index).copied());
    Ok(Some((0..count.max(1)).map(copy).collect()))
}

/// Poses each skin once.
struct Skins<'a> {
    document: &'a Document,
    /// Of every node, since a skeleton need not be in the scene.
    transforms: HashMap<Index<Node>, Mat4>,
    posed: HashMap<Index<Skin>, Rc<[Mat4]>>,
}

impl<'a> Skins<'a> {
    fn new(document: &'a Document) -> Result<Self, Flaw> {
        let all = if document.skins.is_empty() { Vec::new() } else { walk(document, &roots(document))? };
        let transforms = all.into_iter().map(|visit| (visit.node, visit.transform)).collect();
        Ok(Self { document, transforms, posed: HashMap::new() })
    }

    fn joints(&mut self, index: Index<Skin>, accessors: &Accessors) -> Result<Rc<[Mat4]>, Flaw> {
        if let Some(known) = self.posed.get(&index) {
            return Ok(known.clone());
        }
        let skin = find(&self.document.skins, index, "skin")?;
        let unbind = skin.inverse_bind_matrices.map(|all| accessors.read(all, Integers::AsDeclared)).transpose()?;
        let posed = |(place, joint)| {
            let unbind =
                unbind.as_ref().map_or(Some(Mat4::IDENTITY), |all| all.get::<usize>(place).map(Mat4::from_cols_array));
            Some(Affine3A::from_mat4(*self.transforms.get(joint)? * unbind?).into())
        };
        let joints: Option<Rc<[Mat4]>> = skin.joints.iter().enumerate().map(posed).collect();
        let joints =
            joints.ok_or_else(|| broken(format_args!("a joint of skin {index} lacks its node or its matrix")))?;
        self.posed.insert(index, joints.clone());
        Ok(joints)
    }
}
