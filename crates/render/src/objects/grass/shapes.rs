//! The meshes of a batch of tufts, flowers or stones. `shaders/objects/grass.wesl` gives each its place and its form.

use std::f32::consts::TAU;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use escarp_shaders::GrassShader;
use glam::{Vec2, Vec3};
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use crate::gpu::pipeline;

/// The places in a batch.
pub(super) const BATCH: u8 = 8;
const BLADES_A_TUFT: u8 = 8;

/// In the order that they are drawn, and numbered as in the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    CurvedTuft,
    StraightTuft,
    Flower,
    Stone,
}

impl Shape {
    pub const ALL: [Self; 4] = [Self::CurvedTuft, Self::StraightTuft, Self::Flower, Self::Stone];

    pub fn label(self) -> &'static str {
        ["curved blades", "straight blades", "flowers", "stones"][self as usize]
    }

    pub fn shader(self) -> GrassShader {
        match self {
            Self::CurvedTuft | Self::StraightTuft => GrassShader::Blades,
            Self::Flower | Self::Stone => GrassShader::FlowersAndStones,
        }
    }

    fn copies(self) -> u8 {
        if self.shader() == GrassShader::Blades { BLADES_A_TUFT } else { 1 }
    }

    fn mesh(self) -> Mesh {
        match self {
            Self::CurvedTuft => Mesh::ribbon(&[0.0, 0.42, 0.75]),
            Self::StraightTuft => Mesh::ribbon(&[0.0]),
            // A stem, and a head whose Z is 1.
            Self::Flower => Mesh::ribbon(&[0.0]).with_fan(Vec3::Z, ring(6).map(|at| at.extend(1.0))),
            Self::Stone => Mesh::stone(),
        }
    }
}

#[derive(Default)]
struct Mesh {
    corners: Vec<Vec3>,
    triangles: Vec<[u16; 3]>,
}

impl Mesh {
    /// X runs across it, and Y along. It has a pair of corners at each of the `rungs`, and then a tip.
    fn ribbon(rungs: &[f32]) -> Self {
        let pairs = rungs.iter().flat_map(|&along| [-1.0, 1.0].map(|across| Vec3::new(across, along, 0.0)));
        let corners = Vec::from_iter(pairs.chain([Vec3::Y]));
        Self { triangles: (2..corners.len() as u16).map(|last| [last - 2, last - 1, last]).collect(), corners }
    }

    fn with_fan(mut self, middle: Vec3, rim: impl Iterator<Item = Vec3>) -> Self {
        let first = self.corners.len() as u16;
        self.corners.extend([middle].into_iter().chain(rim));
        let sides = self.corners.len() as u16 - first - 1;
        self.triangles.extend((0..sides).map(|side| [first, first + 1 + side, first + 1 + (side + 1) % sides]));
        self
    }

    /// A cap, and a skirt that goes into the ground.
    fn stone() -> Self {
        const SIDES: u16 = 5;
        let at = |height: f32, radius: f32| ring(SIDES).map(move |at| Vec3::new(at.x * radius, height, at.y * radius));
        let mut mesh = Self::default().with_fan(Vec3::Y * 0.8, at(0.58, 0.72));
        mesh.corners.extend(at(-0.25, 1.1));
        for (this, next) in (0..SIDES).map(|side| (1 + side, 1 + (side + 1) % SIDES)) {
            mesh.triangles.extend([[this, this + SIDES, next], [next, this + SIDES, next + SIDES]]);
        }
        mesh
    }
}

fn ring(sides: u16) -> impl Iterator<Item = Vec2> {
    (0..sides).map(move |side| Vec2::from_angle(TAU * f32::from(side) / f32::from(sides)))
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    corner: Vec3,
    shape: u8,
    /// In the batch.
    place: u8,
    /// Which blade of its tuft it belongs to.
    copy: u8,
    /// Among those of its mesh.
    index: u8,
}

pub(super) const VERTICES: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Uint8x4],
};

/// A batch of each shape.
#[derive(Clone, Debug)]
pub(super) struct Shapes {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub ranges: [Range<u32>; 4],
}

impl Shapes {
    pub fn new(device: &wgpu::Device) -> Self {
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        let ranges = Shape::ALL.map(|kind| {
            let (Mesh { corners, triangles }, start, shape) = (kind.mesh(), indices.len() as u32, kind as u8);
            for (place, copy) in (0..BATCH).flat_map(|place| (0..kind.copies()).map(move |copy| (place, copy))) {
                indices.extend(triangles.as_flattened().iter().map(|index| index + vertices.len() as u16));
                vertices.extend((0..).zip(&corners).map(|(index, &corner)| Vertex {
                    corner,
                    shape,
                    place,
                    copy,
                    index,
                }));
            }
            start..indices.len() as u32
        });
        Self {
            vertices: pipeline::filled(device, "escarp grass", &vertices, BufferUsages::VERTEX),
            indices: pipeline::filled(device, "escarp grass", &indices, BufferUsages::INDEX),
            ranges,
        }
    }
}
