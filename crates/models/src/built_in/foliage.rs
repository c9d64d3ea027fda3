//! Pictures of needles, leaves and grass, to be cut out of cards.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use fastrand::Rng;
use glam::{FloatExt, UVec2, Vec2, Vec3, Vec4, vec2, vec3};

use super::surfaces::{SIDE, Surface, encoded, picture};
use crate::Material;

/// The unit square, clear until it is painted.
struct Canvas(Vec<Vec4>);

impl Canvas {
    fn new() -> Self {
        // Filtering mixes the clear texels' colour into the edges.
        Self(vec![Vec3::splat(0.55).extend(0.0); (SIDE * SIDE) as usize])
    }

    /// A stroke that swells to `width` in the middle, and lightens toward its end.
    fn stroke(&mut self, from: Vec2, to: Vec2, width: f32, colour: Vec3) {
        let [first, last] = [from.min(to) - width, from.max(to) + width].map(texel_of);
        for texel in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y))) {
            let at = (texel.as_vec2() + 0.5) / SIDE as f32 - from;
            let along = at.dot(to - from) / from.distance_squared(to);
            if at.distance(along * (to - from)) < width * (along * (1.0 - along)).max(0.0).sqrt() {
                self.0[(texel.y * SIDE + texel.x) as usize] = (colour * (0.8 + 0.3 * along)).extend(1.0);
            }
        }
    }

    fn finish(self, variety: f32) -> Surface {
        let colour_map = Some(picture(|uv| encoded(self.0[(texel_of(uv).y * SIDE + texel_of(uv).x) as usize])));
        Surface::new(Material { colour_map, cutoff: Some(0.5), translucency: 0.4, variety, ..Material::default() }, 1.0)
    }
}

fn texel_of(uv: Vec2) -> UVec2 {
    (uv * SIDE as f32).as_uvec2().min(UVec2::splat(SIDE - 1))
}

/// Lighter leaves are yellower.
fn green(brightness: f32) -> Vec3 {
    vec3(0.6 + 0.5 * brightness, 1.0, 1.15 - 0.4 * brightness) * brightness
}

/// A spruce's bough, with its root at the top and its tip at the bottom.
pub(super) static NEEDLES: LazyLock<Surface> = LazyLock::new(|| {
    let (mut canvas, mut rng) = (Canvas::new(), Rng::with_seed(1));
    let mut twig = |from: Vec2, to: Vec2, rng: &mut Rng| {
        let (tone, count) = (0.75 + 0.35 * rng.f32(), (from.distance(to) * 150.0) as usize);
        for needle in 0..count {
            let share = needle as f32 / count as f32;
            let lean = Vec2::from_angle((0.4 + 0.6 * rng.f32()) * if needle % 2 == 0 { 1.0 } else { -1.0 });
            let (root, way) = (from.lerp(to, share), lean.rotate((to - from).normalize()));
            canvas.stroke(root, root + way * 0.034, 0.009, green(tone * 0.4_f32.lerp(0.85, share)));
        }
    };
    twig(vec2(0.5, 0.02), vec2(0.5, 0.95), &mut rng);
    for step in 0..24 {
        let (along, side) = (0.02 + step as f32 * 0.035, if step % 2 == 0 { 1.0 } else { -1.0 });
        let reach = (0.18 + along).min(0.72 * (0.98 - along)).min(0.42) * (0.8 + 0.25 * rng.f32());
        let (root, tip) = (vec2(0.5, along), vec2(0.5 + side * reach, along + 0.75 * reach));
        twig(root, tip, &mut rng);
        let fork = root.lerp(tip, 0.45);
        twig(fork, fork + vec2(side * 0.1, 0.45) * reach, &mut rng);
    }
    canvas.finish(0.7)
});

/// A round spray of leaves.
pub(super) static LEAVES: LazyLock<Surface> = LazyLock::new(|| {
    let (mut canvas, mut rng) = (Canvas::new(), Rng::with_seed(2));
    for sprig in 0..26 {
        let outward = Vec2::from_angle(sprig as f32 * 2.4);
        let middle = 0.5 + outward * 0.34 * (1.0 - sprig as f32 / 26.0).sqrt() * (0.8 + 0.2 * rng.f32());
        for _ in 0..11 {
            let way = (Vec2::from_angle(rng.f32() * TAU) + outward * 0.5).normalize_or(Vec2::X);
            let root = middle + way * 0.07 * rng.f32();
            canvas.stroke(root, root + way * 0.07, 0.037, green(0.4 + 0.45 * rng.f32()));
        }
    }
    canvas.finish(1.0)
});

/// A round spray of a pine's tufts.
pub(super) static TUFTS: LazyLock<Surface> = LazyLock::new(|| {
    let (mut canvas, mut rng) = (Canvas::new(), Rng::with_seed(4));
    for tuft in 0..34 {
        let outward = Vec2::from_angle(tuft as f32 * 2.4);
        let middle = 0.5 + outward * 0.38 * (1.0 - tuft as f32 / 34.0).sqrt() * (0.8 + 0.2 * rng.f32());
        let tone = 0.75 + 0.35 * rng.f32();
        for _ in 0..34 {
            let way = (Vec2::from_angle(rng.f32() * TAU) + outward * 0.6).normalize_or(Vec2::X);
            canvas.stroke(middle, middle + way * 0.085, 0.011, green(tone * (0.45 + 0.35 * rng.f32())));
        }
    }
    canvas.finish(0.7)
});

/// A feather of leaflets, with its root at the top and its tip at the bottom.
pub(super) static FROND: LazyLock<Surface> = LazyLock::new(|| {
    let (mut canvas, mut rng) = (Canvas::new(), Rng::with_seed(5));
    for leaflet in 0..64 {
        let (along, side) = (0.12 + leaflet as f32 * 0.0125, if leaflet % 2 == 0 { 1.0 } else { -1.0 });
        let reach = (0.22 + along).min(0.75 * (1.0 - along).sqrt() - 0.1).min(0.47) * (0.9 + 0.1 * rng.f32());
        let root = vec2(0.5, along);
        canvas.stroke(root, root + vec2(side, 0.2 + 0.3 * along) * reach, 0.021, green(0.5 + 0.3 * rng.f32()));
    }
    canvas.stroke(vec2(0.5, -0.5), vec2(0.5, 0.97), 0.035, green(0.9));
    canvas.finish(0.8)
});

/// Blades that rise from the bottom edge, and a few seed heads.
pub(super) static BLADES: LazyLock<Surface> = LazyLock::new(|| {
    let (mut canvas, mut rng) = (Canvas::new(), Rng::with_seed(3));
    for blade in 0..70 {
        let root = vec2(0.2 + 0.6 * rng.f32(), 0.99);
        let rise = vec2((root.x - 0.5) * 0.35 + 0.16 * (rng.f32() - 0.5), -0.3 - 0.58 * rng.f32());
        let colour = green(0.45 + 0.35 * rng.f32());
        canvas.stroke(root, root + rise * 0.7, 0.013, colour * 0.8);
        canvas.stroke(root + rise * 0.35, root + rise * vec2(1.2, 1.0), 0.012, colour);
        if blade % 9 == 0 {
            canvas.stroke(
                root + rise * vec2(1.1, 0.92),
                root + rise * vec2(1.2, 1.0) - Vec2::Y * 0.04,
                0.03,
                Vec3::ONE,
            );
        }
    }
    canvas.finish(0.8)
});
