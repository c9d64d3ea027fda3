//! Turns a triangulation into vertices and indices, and closes it into a solid.

use escarp_tiles::Layout;
use glam::{IVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::field::Field;
use super::rtin::{Rtin, Triangle};
use crate::Error;

/// With their triangles, more would not fit in the 4 GiB of a `.glb`.
const MOST_VERTICES: usize = 1 << 26;

/// The parts of a [`TerrainMesh`](super::TerrainMesh) that its heights decide.
#[derive(Default)]
pub(super) struct Shape {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Shape {
    /// Within `error` of the `field`, and closed at `base` metres under its lowest point.
    pub fn new(field: &Field, layout: &Layout, error: f32, base: Option<f32>) -> Result<Self, Error> {
        let surface = Rtin::new(field, error, cut_samples(field, layout));
        let place = |at: IVec2, height: f32| {
            let Vec2 { x, y: z } = (at.as_dvec2() * layout.cell()).as_vec2();
            Vec3::new(x, height, z)
        };
        let on_ground = |at| place(at, field.height(at));
        let mut shape = Self::sheet(field, &surface, on_ground)?;
        let Some(depth) = base else { return Ok(shape) };

        let lowest = shape.positions.iter().fold(f32::INFINITY, |lowest, it| lowest.min(it.y));
        let on_floor = |at| place(at, (lowest - depth).min(lowest.next_down()));
        // The base is the coarsest triangulation that has the same rim.
        let is_on_rim =
            |&at: &IVec2| !field.contains(at - 1) || !field.contains(at + 1) || field.has_hole(at - 1, at + 1);
        let floor = Rtin::new(field, f32::INFINITY, surface.vertices().filter(is_on_rim));
        shape.append(Self::sheet(field, &floor, on_floor)?.flipped());
        for [from, to] in floor.triangles(Triangle::edges).into_iter().flatten() {
            if let Some(outward) = rim_normal(field, from, to) {
                let positions = vec![on_ground(to), on_ground(from), on_floor(from), on_floor(to)];
                shape.append(Self { positions, normals: vec![outward; 4], triangles: vec![[0, 1, 2], [0, 2, 3]] });
            }
        }
        Ok(shape)
    }

    /// Facing up, with normals that are weighted by area.
    fn sheet(field: &Field, rtin: &Rtin, place: impl Fn(IVec2) -> Vec3) -> Result<Self, Error> {
        let (mut numbers, mut positions) = (vec![0; field.samples()], Vec::new());
        rtin.vertices().take(MOST_VERTICES + 1).for_each(|at| {
            numbers[field.index(at)] = positions.len() as u32;
            positions.push(place(at));
        });
        if positions.is_empty() {
            return Err(Error::Value("the area has no ground: it is all holes".into()));
        }
        if positions.len() > MOST_VERTICES {
            let cure = "allow a larger error, or take a smaller area";
            return Err(Error::Value(format!("the mesh is past the limit of {MOST_VERTICES} vertices: {cure}")));
        }
        let number = |at| numbers[field.index(at)];
        let triangles = rtin.triangles(|Triangle([a, b, c])| [number(a), number(b), number(c)]);
        drop(numbers);

        let mut normals: Vec<Vec3> = bytemuck::zeroed_vec(positions.len());
        for &[a, b, c] in &triangles {
            let [a, b, c] = [a as usize, b as usize, c as usize];
            let normal = (positions[b] - positions[a]).cross(positions[c] - positions[a]);
            normals[a] += normal;
            normals[b] += normal;
            normals[c] += normal;
        }
        normals.par_iter_mut().for_each(|normal| *normal = normal.as_dvec3().normalize_or(glam::DVec3::Y).as_vec3());
        Ok(Self { positions, normals, triangles })
    }

    fn flipped(mut self) -> Self {
        self.normals.iter_mut().for_each(|normal| *normal = -*normal);
        self.triangles.iter_mut().for_each(|corners| corners.reverse());
        self
    }

    fn append(&mut self, other: Self) {
        let first = self.positions.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
    }
}

/// Every sample along the sides that cut through the map, so that the meshes of neighbouring areas meet exactly.
fn cut_samples(field: &Field, layout: &Layout) -> impl Iterator<Item = IVec2> {
    let (area, last, edge) = (field.area, field.last, layout.size() - 1);
    let cuts = move |axis: usize| {
        let (near, far) = (area.first[axis] > 0, area.last[axis] < edge[axis]);
        near.then_some(0).into_iter().chain(far.then_some(last[axis]))
    };
    let columns = cuts(0).flat_map(move |x| (0..=last.y).map(move |z| IVec2::new(x, z)));
    columns.chain(cuts(1).flat_map(move |z| (0..=last.x).map(move |x| IVec2::new(x, z))))
}

/// The way out through a triangle's edge, if there is no ground beyond it.
fn rim_normal(field: &Field, from: IVec2, to: IVec2) -> Option<Vec3> {
    let along = (to - from).signum();
    let outward = along.perp();
    let beyond = from.min(from + along + outward);
    let is_rim = along.element_product() == 0 && !field.is_ground(beyond);
    is_rim.then(|| Vec3::new(outward.x as f32, 0.0, outward.y as f32))
}
