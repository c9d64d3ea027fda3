//! Builds meshes from polygons, blocks and turned shapes.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

use super::surfaces::Surface;
use crate::{Part, Vertex};

/// From this level of detail on, a model has average colours in place of maps.
pub(super) const PLAIN: usize = 2;
/// The share of a turn between one branch and the next, which never repeats.
pub(super) const GOLDEN_TURN: f32 = 0.381_966;
/// A card's corners on its map, anticlockwise from the bottom left.
pub(super) const SQUARE: [Vec2; 4] = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO];

/// One level of a model, as far as it has been built.
pub(super) struct Shaper {
    /// 0 is the finest.
    pub level: usize,
    /// Which of its kind it is.
    pub shape: usize,
    pub parts: Vec<Part>,
    /// Where the next shapes go.
    pub place: Affine3A,
    /// The share of the light that reaches a point of the model, given its normal.
    pub shade: Box<dyn Fn(Vec3, Vec3) -> f32>,
    tint: Vec3,
    repeat: f32,
    part: usize,
    surfaces: Vec<*const Surface>,
}

impl Shaper {
    pub fn new(level: usize, shape: usize) -> Self {
        let (parts, surfaces, shade) = (Vec::new(), Vec::new(), Box::new(|_, _| 1.0));
        Self { level, shape, parts, place: Affine3A::IDENTITY, shade, tint: Vec3::ONE, repeat: 1.0, part: 0, surfaces }
    }

    /// Numbers that differ from shape to shape, and are the same at each level.
    pub fn luck(&self, seed: u64) -> Rng {
        Rng::with_seed(seed + 100 * self.shape as u64)
    }

    /// Makes the next shapes of `surface`, tinted so that it averages to the sRGB `colour`.
    pub fn paint(&mut self, surface: &'static Surface, colour: [u8; 3]) -> &mut Self {
        self.part = self.surfaces.iter().position(|&known| std::ptr::eq(known, surface)).unwrap_or(self.parts.len());
        if self.part == self.parts.len() {
            let material = if self.level < PLAIN { surface.material.clone() } else { surface.plain() };
            self.parts.push(Part { material, ..Part::default() });
            self.surfaces.push(surface);
        }
        let colour = Vec3::from(colour.map(fast_srgb8::srgb8_to_f32));
        (self.tint, self.repeat) = (colour / surface.average.max_element(), surface.repeat);
        self
    }

    /// Builds something at `origin`, turned by `angle` about Y.
    pub fn at(&mut self, origin: Vec3, angle: f32, build: impl FnOnce(&mut Self)) {
        self.within(Affine3A::from_rotation_translation(Quat::from_rotation_y(angle), origin), build);
    }

    pub fn within(&mut self, inner: Affine3A, build: impl FnOnce(&mut Self)) {
        let outer = self.place;
        self.place = outer * inner;
        build(self);
        self.place = outer;
    }

    /// Returns its index.
    pub fn vertex(&mut self, position: Vec3, normal: Vec3, uv: Vec2, brightness: f32) -> u32 {
        let position = self.place.transform_point3(position);
        let normal = self.place.transform_vector3(normal).normalize_or(Vec3::Y);
        let tint = self.tint * brightness * (self.shade)(position, normal);
        let vertices = &mut self.parts[self.part].vertices;
        vertices.push(Vertex { position, normal, uv, tint });
        vertices.len() as u32 - 1
    }

    /// Joins vertices that go anticlockwise round a convex shape.
    pub fn fan(&mut self, corners: &[u32]) {
        let triangles = corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]);
        self.parts[self.part].triangles.extend(triangles);
    }

    /// The same, seen from both sides and lit alike on each.
    pub fn leaf(&mut self, corners: &[u32]) {
        self.fan(corners);
        self.fan(&corners.iter().copied().take(1).chain(corners[1..].iter().copied().rev()).collect::<Vec<_>>());
    }

    /// A flat, convex face, whose texture stands upright at its natural size.
    pub fn face(&mut self, corners: &[Vec3]) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Y);
        let right = Vec3::Y.cross(normal).normalize_or(Vec3::X);
        let (down, repeat) = (right.cross(normal), self.repeat);
        let corner = |&at: &Vec3| self.vertex(at, normal, vec2(at.dot(right), at.dot(down)) / repeat, 1.0);
        let corners: Vec<_> = corners.iter().map(corner).collect();
        self.fan(&corners);
    }

    /// A rectangle that faces +Z, with the whole texture on it.
    pub fn panel(&mut self, middle: Vec3, size: Vec2) {
        let corners =
            SQUARE.map(|uv| self.vertex(middle + ((uv - 0.5) * size * vec2(1.0, -1.0)).extend(0.0), Vec3::Z, uv, 1.0));
        self.fan(&corners);
    }

    /// The solid that `outline` sweeps out as it moves `along`. It goes anticlockwise, seen from where it ends.
    pub fn prism(&mut self, outline: &[Vec3], along: Vec3) {
        self.face(&outline.iter().rev().copied().collect::<Vec<_>>());
        self.face(&outline.iter().map(|&corner| corner + along).collect::<Vec<_>>());
        for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            self.face(&[from, to, to + along, from + along]);
        }
    }

    pub fn block(&mut self, min: [f32; 3], max: [f32; 3]) {
        let outline = [[min[0], min[1]], [max[0], min[1]], [max[0], max[1]], [min[0], max[1]]];
        self.prism(&outline.map(|[x, y]| vec3(x, y, min[2])), Vec3::Z * (max[2] - min[2]));
    }

    /// A square timber.
    pub fn beam(&mut self, from: Vec3, to: Vec3, width: f32) {
        let along = (to - from).normalize();
        let right = Vec3::Y.cross(along).normalize_or(Vec3::X) * width / 2.0;
        let up = along.cross(right);
        self.prism(&[right + up, up - right, -right - up, right - up].map(|corner| from + corner), to - from);
    }

    /// Turns a profile of radii and heights, from the bottom up, about Y. Its `sides` are flat.
    pub fn turned(&mut self, profile: &[[f32; 2]], sides: usize) {
        let at = |[radius, y]: [f32; 2], side: usize| around((side as f32 + 0.5) / sides as f32) * radius + Vec3::Y * y;
        for (pair, side) in profile.windows(2).flat_map(|pair| (0..sides).map(move |side| (pair, side))) {
            let mut corners = vec![at(pair[0], side), at(pair[0], side + 1), at(pair[1], side + 1), at(pair[1], side)];
            corners.dedup();
            self.face(&corners);
        }
    }

    /// A round limb through points, each with its radius.
    pub fn limb(&mut self, spine: &[(Vec3, f32)], sides: u32) {
        let (along, mut last) = ((spine[spine.len() - 1].0 - spine[0].0).normalize(), None);
        let turn = Quat::from_rotation_arc(Vec3::Y, along);
        for &(middle, radius) in spine {
            let vertex = |side: u32| {
                let share = side as f32 / sides as f32;
                let (outward, uv) = (turn * around(share), vec2(share * 2.0, -middle.dot(along) / self.repeat));
                self.vertex(middle + outward * radius, outward, uv, 1.0)
            };
            let ring = (0..=sides).map(vertex).collect::<Vec<_>>()[0];
            if let Some(below) = last.replace(ring) {
                (0..sides).for_each(|side| self.fan(&[below + side, below + side + 1, ring + side + 1, ring + side]));
            }
        }
    }

    /// A closed, rounded shape. `shape` takes a direction to a point, its normal and its brightness.
    pub fn lump(&mut self, rings: u32, sides: u32, mut shape: impl FnMut(Vec3) -> (Vec3, Vec3, f32)) {
        let mut vertex = |shaper: &mut Self, direction: Vec3| {
            let (position, normal, brightness) = shape(direction);
            let uv = vec2(position.x + 0.6 * position.y, position.z - 0.7 * position.y) / shaper.repeat;
            shaper.vertex(position, normal, uv, brightness)
        };
        let [bottom, top] = [Vec3::NEG_Y, Vec3::Y].map(|pole| vertex(self, pole));
        for (ring, side) in (0..rings).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            let (level, down) = (TAU / 2.0 * (ring + 1) as f32 / (rings + 1) as f32).sin_cos();
            vertex(self, around((side as f32 + ring as f32 / 2.0) / sides as f32) * level - Vec3::Y * down);
        }
        let at = |ring: u32, side: u32| top + 1 + ring * sides + side % sides;
        for side in 0..sides {
            self.fan(&[bottom, at(0, side + 1), at(0, side)]);
            self.fan(&[top, at(rings - 1, side), at(rings - 1, side + 1)]);
            for ring in 1..rings {
                self.fan(&[at(ring - 1, side + 1), at(ring, side + 1), at(ring, side), at(ring - 1, side)]);
            }
        }
    }
}

/// The level direction this share of a turn from +Z, anticlockwise as seen from above.
pub(super) fn around(share: f32) -> Vec3 {
    let (x, z) = (share * TAU).sin_cos();
    vec3(x, 0.0, z)
}
