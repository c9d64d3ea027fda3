//! The triangles of the water's surface: the terrain's own along the shores, and a quadtree of larger squares where the
//! water is open and even. Each square is a fan through every vertex on its border, so there are no T-junctions.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use escarp_tiles::Area;
use glam::{DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::lattice::{PAGE, Sparse, triangles};
use crate::{Sample, WaterMap};

/// Samples along the side of what is culled together.
const CHUNK: u32 = 256;
/// How far a square may stray from its samples: in level, and in flow along X and Z.
const TOLERANCE: Vec3 = Vec3::new(0.02, 0.15, 0.15);

/// A corner of the surface.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Vertex {
    /// The column and row of its sample.
    pub sample: UVec2,
    /// In metres a second, along X and Z.
    pub flow: Vec2,
    /// The height of the surface.
    pub level: f32,
    /// 0 at the water's edge, and up to 1 a cell inside it.
    pub inside: f32,
    /// 1, or 0 where the sea takes over.
    pub share: f32,
}

/// Triangles that lie together.
#[derive(Clone, Debug)]
pub struct Chunk {
    /// Of the mesh's indices.
    pub indices: Range<u32>,
    /// The least and the greatest corner of a box around them, in metres.
    pub bounds: [DVec3; 2],
}

/// The surface of all lakes and rivers.
#[derive(Default)]
pub struct Mesh {
    /// One for each sample that is a corner.
    pub vertices: Vec<Vertex>,
    /// Three for each triangle, in either order.
    pub indices: Vec<u32>,
    /// They share out the indices, in order.
    pub chunks: Vec<Chunk>,
}

/// So many cells along a side.
#[derive(Clone, Copy)]
struct Square {
    first: UVec2,
    side: u32,
}

impl Square {
    fn corners(self) -> [UVec2; 4] {
        [UVec2::ZERO, UVec2::X, UVec2::ONE, UVec2::Y].map(|corner| self.first + corner * self.side)
    }

    /// The samples around it, in order.
    fn border(self) -> impl Iterator<Item = UVec2> {
        let corners = self.corners();
        let along = move |edge: usize, step: u32| {
            (corners[edge] * (self.side - step) + corners[(edge + 1) % 4] * step) / self.side
        };
        (0..4).flat_map(move |edge| (0..self.side).map(move |step| along(edge, step)))
    }
}

struct Mesher<'a> {
    map: &'a WaterMap,
    sea: f32,
    /// The index of each sample's vertex.
    numbers: Sparse<Option<u32>>,
    mesh: Mesh,
}

impl WaterMap {
    /// The surface, less what lies level with any `sea`.
    pub fn mesh(&self, sea: Option<f32>) -> Mesh {
        let sea = sea.unwrap_or(f32::NEG_INFINITY);
        let mut mesher = Mesher { map: self, sea, numbers: Sparse::default(), mesh: Mesh::default() };
        let mut squares = Vec::new();
        for page in self.samples.areas() {
            mesher.divide(Square { first: page.first, side: PAGE }, &mut squares);
        }
        squares.iter().flat_map(|square| square.corners()).for_each(|corner| _ = mesher.vertex(corner));
        let chunk_of = |square: &Square| (square.first.y / CHUNK, square.first.x / CHUNK);
        squares.sort_by_key(chunk_of);
        squares.chunk_by(|a, b| chunk_of(a) == chunk_of(b)).for_each(|squares| mesher.add_chunk(squares));
        mesher.mesh
    }
}

impl Mesher<'_> {
    /// Lists the largest squares of `square` that will do.
    fn divide(&self, square: Square, squares: &mut Vec<Square>) {
        let Square { first, side } = square;
        if side == 1 {
            let is_on_map = (first + 1).cmplt(self.map.layout.size()).all();
            squares.extend((is_on_map && self.is_drawn(&square.corners())).then_some(square));
        } else if self.is_even(square) {
            squares.push(square);
        } else {
            let quarter = Square { first, side: side / 2 };
            quarter.corners().into_iter().for_each(|first| self.divide(Square { first, ..quarter }, squares));
        }
    }

    fn is_drawn(&self, corners: &[UVec2]) -> bool {
        let samples = || corners.iter().map(|&corner| self.map.sample(corner));
        samples().any(Sample::is_wet) && samples().any(|it| it.level > self.sea)
    }

    fn is_even(&self, square: Square) -> bool {
        let values = |it: Sample| Vec3::new(it.level, it.flow.x, it.flow.y);
        let [north_west, north_east, south_east, south_west] = square.corners().map(|at| values(self.map.sample(at)));
        Area::of_size(UVec2::splat(square.side + 1)).iter().all(|step| {
            let (sample, share) = (self.map.sample(square.first + step), step.as_vec2() / square.side as f32);
            let blended = north_west.lerp(north_east, share.x).lerp(south_west.lerp(south_east, share.x), share.y);
            self.inside(sample) == 1.0
                && sample.level > self.sea
                && (values(sample) - blended).abs().cmple(TOLERANCE).all()
        })
    }

    fn inside(&self, sample: Sample) -> f32 {
        (-sample.aside / self.map.diagonal()).min(1.0)
    }

    fn vertex(&mut self, at: UVec2) -> u32 {
        let (sample @ Sample { level, flow, .. }, next) = (self.map.sample(at), self.mesh.vertices.len() as u32);
        let number = *self.numbers.slot(at).get_or_insert(next);
        if number == next {
            let (inside, share) = (self.inside(sample), f32::from(level > self.sea));
            self.mesh.vertices.push(Vertex { sample: at, flow, level, inside, share });
        }
        number
    }

    fn add_chunk(&mut self, squares: &[Square]) {
        let first = self.mesh.indices.len();
        squares.iter().for_each(|&square| self.add_square(square));
        let position = |&index: &u32| {
            let Vertex { sample, level, .. } = self.mesh.vertices[index as usize];
            (sample.as_dvec2() * self.map.layout.cell()).extend(level.into()).xzy()
        };
        let grow = |[min, max]: [DVec3; 2], at| [min.min(at), max.max(at)];
        let bounds = self.mesh.indices[first..].iter().map(position).fold([DVec3::MAX, DVec3::MIN], grow);
        self.mesh.chunks.push(Chunk { indices: first as u32..self.mesh.indices.len() as u32, bounds });
    }

    fn add_square(&mut self, square: Square) {
        if square.side == 1 {
            for corners in triangles(square.first) {
                let indices = self.is_drawn(&corners).then(|| corners.map(|corner| self.vertex(corner)));
                self.mesh.indices.extend(indices.into_iter().flatten());
            }
            return;
        }
        let middle = self.vertex(square.first + square.side / 2);
        let border: Vec<_> = square.border().filter_map(|at| self.numbers.get(at)).collect();
        let edges = border.iter().zip(border.iter().cycle().skip(1));
        self.mesh.indices.extend(edges.flat_map(|(&from, &to)| [middle, from, to]));
    }
}
