//! Rocks, walls, fences, a well and a lamp post.

use fastrand::Rng;
use glam::{Vec3, vec3};

use super::buildings::{DARK_WOOD, FIELDSTONE, SHINGLE, Shell};
use super::shaper::{PLAIN, Shaper};
use super::surfaces::{FLAME, MASONRY, PAINT, STONE, TIMBER};

const GRANITE: [u8; 3] = [108, 106, 102];
const IRON: [u8; 3] = [38, 38, 40];

pub(super) fn rock(shaper: &mut Shaper) {
    stone(shaper, 7, vec3(1.25, 0.8, 1.0), GRANITE);
}

pub(super) fn boulder(shaper: &mut Shaper) {
    stone(shaper, 8, vec3(2.3, 2.6, 1.9), GRANITE);
}

pub(super) fn red_rock(shaper: &mut Shaper) {
    stone(shaper, 10, vec3(1.7, 1.4, 1.4), [150, 108, 80]);
}

/// A ball with slices knocked off it, half buried.
fn stone(shaper: &mut Shaper, seed: u64, radii: Vec3, colour: [u8; 3]) {
    let mut rng = shaper.luck(seed);
    let mut cut = || ((vec3(rng.f32(), rng.f32(), rng.f32()) - 0.5).normalize(), 0.62 + 0.3 * rng.f32());
    let cuts: Vec<_> = (0..18).map(|_| cut()).collect();
    let [rings, sides] = [[9, 14], [3, 7], [1, 4]][shaper.level];
    shaper.shade = Box::new(move |at, _| (0.6 + at.y / radii.y).clamp(0.5, 1.1));
    shaper.paint(&STONE, colour).lump(rings, sides, |way| {
        let reach = |&(normal, depth): &(Vec3, f32)| (depth / way.dot(normal).max(1e-3), normal);
        let (reach, facet) = cuts.iter().map(reach).fold((1.0, way), |a, b| if b.0 < a.0 { b } else { a });
        ((way * reach + Vec3::Y * 0.12) * radii, (facet + way * 0.35) / radii, 1.0)
    });
}

pub(super) fn wall(shaper: &mut Shaper) {
    shaper.shade = Box::new(|at, _| (0.78 + 0.22 * at.y).min(1.0));
    let outline = [[0.36, -1.0], [-0.36, -1.0], [-0.24, 1.08], [0.24, 1.08]];
    shaper.paint(&MASONRY, FIELDSTONE).prism(&outline.map(|[z, y]| vec3(-2.0, y, z)), Vec3::X * 4.0);
    let (mut rng, count) = (Rng::with_seed(9), [7, 1, 0][shaper.level]);
    for cap in 0..count {
        let [from, to] = [cap, cap + 1].map(|joint| joint as f32 / count as f32 * 4.0 - 2.0);
        let (half, top) = (0.28 + 0.06 * rng.f32(), 1.16 + 0.07 * rng.f32());
        shaper.paint(&STONE, FIELDSTONE).block([from + 0.015, 1.08, -half], [to - 0.015, top, half]);
    }
}

pub(super) fn fence(shaper: &mut Shaper) {
    shaper.paint(&TIMBER, [112, 96, 78]).beam(vec3(-1.45, -0.6, 0.0), vec3(-1.44, 1.2, 0.02), 0.13);
    for [left, right] in [[1.0, 0.96], [0.5, 0.55]] {
        let [from, to] = [vec3(-1.55, left, 0.08), vec3(1.55, right, 0.1)];
        if shaper.level < PLAIN {
            shaper.beam(from, to, 0.09);
        } else {
            let corners = [from, to, to + Vec3::Y * 0.09, from + Vec3::Y * 0.09];
            [corners, [3, 2, 1, 0].map(|corner| corners[corner])].iter().for_each(|side| shaper.face(side));
        }
    }
}

pub(super) fn well(shaper: &mut Shaper) {
    let sides = [12, 8, 5][shaper.level];
    shaper.paint(&MASONRY, FIELDSTONE).turned(&[[1.1, -1.0], [1.1, 0.9], [0.8, 0.9], [0.8, 0.4]], sides);
    shaper.paint(&PAINT, [16, 22, 28]).turned(&[[0.8, 0.4], [0.0, 0.4]], sides);
    shaper.paint(&TIMBER, DARK_WOOD).beam(vec3(0.0, 1.6, -1.15), vec3(0.0, 1.6, 1.15), 0.16);
    [-0.95, 0.95].into_iter().for_each(|z| shaper.beam(vec3(0.0, 0.9, z), vec3(0.0, 2.9, z), 0.15));
    Shell { half_width: 0.9, half_depth: 1.0, eaves: 2.35, ridge: 2.95, footing: 0.0 }.roof(shaper, SHINGLE, 0.3);
}

pub(super) fn lamp_post(shaper: &mut Shaper) {
    shaper.paint(&PAINT, IRON);
    if shaper.level == 0 {
        shaper.turned(&[[0.15, -0.8], [0.14, 0.5], [0.08, 0.75], [0.06, 1.1], [0.045, 4.15], [0.0, 4.35]], 8);
        shaper.beam(vec3(0.0, 3.55, 0.0), vec3(0.0, 4.05, 0.42), 0.03);
    } else {
        shaper.turned(&[[0.11, -0.8], [0.05, 4.2]], 3);
    }
    if shaper.level < PLAIN {
        shaper.beam(vec3(0.0, 4.05, 0.0), vec3(0.0, 4.05, 0.8), 0.04);
    }
    // All within 0.3 m of the flame, which is too near to cast its shadow.
    shaper.at(vec3(0.0, 3.6, 0.7), 0.0, |shaper| {
        shaper.turned(&[[0.0, 0.17], [0.29, 0.17], [0.05, 0.36], [0.02, 0.45]], 4);
        shaper.paint(&FLAME, [200, 190, 170]).turned(&[[0.0, -0.22], [0.13, -0.2], [0.22, 0.17], [0.0, 0.18]], 4);
    });
}
