//! Impostors: pictures of a tree from several sides, which stand in for it on one card from afar.
//!
//! A small rasteriser takes them, so they need no GPU and are the same everywhere. Each holds colour, normal and depth,
//! and so is lit and shadowed as the triangles would be.

use std::f32::consts::TAU;

use fast_srgb8::{f32_to_srgb8, srgb8_to_f32};
use glam::{Mat3, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use crate::{Model, Part, Picture, Vertex, Wrap};

/// Samples along a texel.
const SUPERSAMPLING: u32 = 2;
const SAMPLES: u32 = Impostor::FRAME * SUPERSAMPLING;
/// A frame is this much larger than the model, so that mips do not run into the next.
const MARGIN: f32 = 1.08;

/// A model's pictures. Columns go round it from +Z, anticlockwise from above, and rows look down on it ever more.
#[derive(Clone, Debug)]
pub struct Impostor {
    /// In sRGB, with the share that is covered in alpha.
    pub colours: Picture,
    /// Normals, along the frame's right, its up and the way to the eye. Alpha is how far along that way the surface is,
    /// from minus the [`depth`](Self::depth) to plus it.
    pub normals: Picture,
    /// The height of the point on the model's Y axis that every frame is centred on.
    pub middle: f32,
    /// In metres.
    pub half_width: f32,
    /// For each row.
    pub half_heights: [f32; Self::VIEWS as usize],
    /// The farthest that any of it is from the middle.
    pub depth: f32,
    /// The mean of its materials' own, as it is seen.
    pub translucency: f32,
    /// The same.
    pub variety: f32,
}

/// What one ray meets.
#[derive(Clone, Copy)]
struct Sample {
    depth: f32,
    colour: Vec3,
    normal: Vec3,
    translucency_and_variety: Vec2,
}

/// An orthographic camera.
struct Lens {
    /// From the model's axes to the frame's.
    turn: Mat3,
    middle: Vec3,
    half_size: Vec2,
}

impl Impostor {
    /// Columns, and rows.
    pub const VIEWS: u32 = 4;
    /// Texels along a frame.
    pub const FRAME: u32 = 64;
    /// The sine of the angle that each row looks down at is this much more than the last's.
    pub const ROW_STEP: f32 = 0.3;

    /// From the level of detail that it follows, which is the last that has maps.
    pub fn new(model: &Model) -> Self {
        let has_maps = |part: &Part| part.material.colour_map.is_some();
        let parts = &model.levels().iter().rfind(|level| level.parts.iter().any(has_maps));
        let parts = &parts.unwrap_or(&model.levels()[0]).parts;
        let mut impostor = Self::blank(parts);
        let (mut sum, mut count) = (Vec2::ZERO, 0.0);
        for view in (0..Self::VIEWS.pow(2)).map(|index| UVec2::new(index % Self::VIEWS, index / Self::VIEWS)) {
            let samples = impostor.lens(view).shoot(parts);
            impostor.develop(view, &samples);
            sum += samples.iter().flatten().map(|sample| sample.translucency_and_variety).sum::<Vec2>();
            count += samples.iter().flatten().count() as f32;
        }
        [impostor.translucency, impostor.variety] = (sum / count.max(1.0)).into();
        impostor
    }

    fn blank(parts: &[Part]) -> Self {
        let positions = || parts.iter().flat_map(|part| &part.vertices).map(|vertex| vertex.position);
        let middle = positions().map(|at| at.y).fold(0.0, f32::max) / 2.0;
        let most = |of: &dyn Fn(Vec3) -> f32| positions().map(|at| of(at - Vec3::Y * middle)).fold(1e-3, f32::max);
        let half_height = |row: usize| {
            let sine = row as f32 * Self::ROW_STEP;
            MARGIN * most(&|at| at.y.abs() * (1.0 - sine * sine).sqrt() + at.xz().length() * sine)
        };
        let picture = || Picture::new(Self::VIEWS * Self::FRAME, Self::VIEWS * Self::FRAME);
        Self {
            colours: picture(),
            normals: picture(),
            middle,
            half_width: MARGIN * most(&|at| at.xz().length()),
            half_heights: std::array::from_fn(half_height),
            depth: most(&Vec3::length),
            translucency: 0.0,
            variety: 0.0,
        }
    }

    fn lens(&self, view: UVec2) -> Lens {
        let (down, round) = ((view.y as f32 * Self::ROW_STEP).asin(), view.x as f32 / Self::VIEWS as f32 * TAU);
        Lens {
            turn: Mat3::from_rotation_x(down) * Mat3::from_rotation_y(-round),
            middle: Vec3::Y * self.middle,
            half_size: Vec2::new(self.half_width, self.half_heights[view.y as usize]),
        }
    }

    /// Averages `samples` into a frame. Clear texels take the frame's mean, which filtering mixes into its edges.
    fn develop(&mut self, view: UVec2, samples: &[Option<Sample>]) {
        let mean = |samples: &mut dyn Iterator<Item = &Sample>| {
            let terms = samples.map(|it| [it.colour.extend(1.0), it.normal.extend(it.depth / self.depth)]);
            let [colour, normal] = terms.reduce(|[a, b], [c, d]| [a + c, b + d])?;
            Some([(colour.xyz() / colour.w).extend(colour.w), normal / colour.w])
        };
        let clear = mean(&mut samples.iter().flatten()).unwrap_or_default().map(|mean| mean.with_w(0.0));
        for texel in (0..Self::FRAME.pow(2)).map(|index| UVec2::new(index % Self::FRAME, index / Self::FRAME)) {
            let first = texel * SUPERSAMPLING;
            let row = |y: u32| &samples[((first.y + y) * SAMPLES + first.x) as usize..][..SUPERSAMPLING as usize];
            let [colour, normal] = mean(&mut (0..SUPERSAMPLING).flat_map(row).flatten()).unwrap_or(clear);
            let [red, green, blue] = colour.xyz().to_array().map(f32_to_srgb8);
            let cover = (colour.w * 255.0 / SUPERSAMPLING.pow(2) as f32) as u8;
            let at = view * Self::FRAME + texel;
            self.colours.put_pixel(at.x, at.y, [red, green, blue, cover].into());
            self.normals.put_pixel(at.x, at.y, (normal * 127.0 + 128.5).as_u8vec4().to_array().into());
        }
    }
}

impl Lens {
    fn shoot(&self, parts: &[Part]) -> Vec<Option<Sample>> {
        let mut samples = vec![None; SAMPLES.pow(2) as usize];
        for part in parts {
            let projected = Vec::from_iter(part.vertices.iter().map(|vertex| self.project(vertex.position)));
            for triangle in part.triangles.iter().map(|triangle| triangle.map(|index| index as usize)) {
                let corners = triangle.map(|index| projected[index]);
                for_each_sample(corners.map(Vec3::truncate), |index, weights| {
                    let depth = weights.dot(Vec3::from(corners.map(|corner| corner.z)));
                    if samples[index].is_none_or(|nearest: Sample| nearest.depth < depth) {
                        let surface = self.surface(part, triangle.map(|index| &part.vertices[index]), weights, depth);
                        samples[index] = surface.or(samples[index]);
                    }
                });
            }
        }
        samples
    }

    /// To samples across and down, and metres toward the eye.
    fn project(&self, position: Vec3) -> Vec3 {
        let seen = self.turn * (position - self.middle);
        ((seen.xy() / self.half_size * Vec2::new(0.5, -0.5) + 0.5) * SAMPLES as f32).extend(seen.z)
    }

    /// `None` where it is cut away.
    fn surface(
        &self,
        Part { material, .. }: &Part,
        corners: [&Vertex; 3],
        weights: Vec3,
        depth: f32,
    ) -> Option<Sample> {
        let blend = |of: fn(&Vertex) -> Vec3| Mat3::from_cols(of(corners[0]), of(corners[1]), of(corners[2])) * weights;
        let uv = blend(|vertex| vertex.uv.extend(0.0)).xy();
        let texel =
            material.colour_map.as_deref().map_or(Vec4::ONE, |map| texel_at(map, uv, material.samplers[0].wrap));
        (texel.w >= material.cutoff.unwrap_or(0.0)).then(|| Sample {
            depth,
            colour: texel.xyz() * material.colour * blend(|vertex| vertex.tint),
            normal: (self.turn * blend(|vertex| vertex.normal)).normalize_or_zero(),
            translucency_and_variety: Vec2::new(material.translucency, material.variety),
        })
    }
}

/// Visits the index and the barycentric weights of each sample in a triangle, unless that faces away.
fn for_each_sample([a, b, c]: [Vec2; 3], mut visit: impl FnMut(usize, Vec3)) {
    // Rows go down, so a front face winds clockwise.
    let area = (b - a).perp_dot(c - a);
    if area >= 0.0 {
        return;
    }
    let first = (a.min(b).min(c) + 0.5).as_uvec2();
    let end = (a.max(b).max(c) + 0.5).as_uvec2().min(UVec2::splat(SAMPLES));
    for (x, y) in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| (x, y))) {
        let at = Vec2::new(x as f32, y as f32) + 0.5;
        let weights = Vec3::new((b - at).perp_dot(c - at), (c - at).perp_dot(a - at), (a - at).perp_dot(b - at));
        if weights.max_element() <= 0.0 {
            visit((y * SAMPLES + x) as usize, weights / area);
        }
    }
}

/// The nearest texel, in linear light.
fn texel_at(map: &Picture, uv: Vec2, wrap: [Wrap; 2]) -> Vec4 {
    let index = |at: f32, wrap: Wrap, side: u32| {
        let share = match wrap {
            Wrap::Repeat => at - at.floor(),
            Wrap::Clamp => at,
            Wrap::Mirror => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
        };
        ((share * side as f32) as u32).min(side - 1)
    };
    let [red, green, blue, alpha] = map[(index(uv.x, wrap[0], map.width()), index(uv.y, wrap[1], map.height()))].0;
    Vec3::from([red, green, blue].map(srgb8_to_f32)).extend(f32::from(alpha) / 255.0)
}
