//! Palms, cacti, ferns and grass.

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2};

use super::foliage::{BLADES, FROND};
use super::shaper::{GOLDEN_TURN, SQUARE, Shaper, around};
use super::surfaces::{BARK, RIBS};

pub(super) fn palm(shaper: &mut Shaper) {
    let (height, bend) = ([11.0, 14.0, 9.0, 6.5][shaper.shape], [1.6, 0.9, 2.4, 0.6][shaper.shape]);
    let (joints, sides) = ([6, 3][shaper.level], [7, 4][shaper.level]);
    let joint = |joint: u32| {
        let share = joint as f32 / joints as f32;
        let at = Vec3::X * bend * share * share + Vec3::Y * ((height + 1.0) * share - 1.0);
        (at, 0.14 + 0.2 * (1.0 - share).powi(4))
    };
    let spine = Vec::from_iter((0..=joints).map(joint));
    shaper.paint(&BARK, [122, 106, 84]).limb(&spine, sides);
    let rng = &mut shaper.luck(12);
    shaper.paint(&FROND, [72, 100, 42]);
    for index in 0..24 {
        let (outward, rise) = (around(index as f32 * GOLDEN_TURN), 1.35 - 0.075 * index as f32);
        frond(shaper, rng, joint(joints).0, outward + Vec3::Y * rise.tan(), 4.6);
    }
}

pub(super) fn fern(shaper: &mut Shaper) {
    let rng = &mut shaper.luck(13);
    shaper.paint(&FROND, [70, 100, 44]);
    for index in 0..9 + shaper.shape {
        let way = around(index as f32 * GOLDEN_TURN) + Vec3::Y * (1.1 + 1.6 * rng.f32());
        frond(shaper, rng, Vec3::Y * -0.05, way, 1.15);
    }
}

/// A leaf about `length` metres long, which sets out along `way` and bends under its weight. It is folded like a roof.
fn frond(shaper: &mut Shaper, rng: &mut Rng, root: Vec3, way: Vec3, length: f32) {
    let (way, length, tone) = (way.normalize(), length * (0.8 + 0.35 * rng.f32()), 0.8 + 0.4 * rng.f32());
    let (aside, pieces) = (Vec3::Y.cross(way).normalize_or(Vec3::X), [4, 2][shaper.level]);
    let row = |piece: u32| {
        let v = piece as f32 / pieces as f32;
        let rib = root + (way * v - Vec3::Y * 0.42 * v * v) * length;
        [-1.0, 0.0, 1.0].map(|u: f32| {
            let at = rib + (aside * u * 0.19 - Vec3::Y * u.abs() * 0.07) * length;
            let normal = Vec3::Y + way.with_y(0.0) * v + aside * u * 0.4;
            shaper.vertex(at, normal, vec2(0.5 + u / 2.0, v), tone * (0.55 + 0.65 * v))
        })
    };
    for pair in Vec::from_iter((0..=pieces).map(row)).windows(2) {
        (0..2).for_each(|side| shaper.leaf(&[pair[0][side], pair[0][side + 1], pair[1][side + 1], pair[1][side]]));
    }
}

pub(super) fn cactus(shaper: &mut Shaper) {
    let (rng, sides) = (&mut shaper.luck(14), [10, 5, 3][shaper.level]);
    let (height, arms) = ([6.5, 8.0, 5.0, 3.0][shaper.shape], [2, 4, 1, 0][shaper.shape]);
    let rounded = |top: Vec3, radius: f32| {
        [(0.4, 1.0), (0.12, 0.72), (0.0, 0.05)].map(|(below, share)| (top - Vec3::Y * below, radius * share))
    };
    shaper.paint(&RIBS, [84, 102, 66]);
    shaper.limb(&[&[(Vec3::Y * -0.6, 0.25), (Vec3::Y, 0.31)][..], &rounded(Vec3::Y * height, 0.28)].concat(), sides);
    for arm in 0..arms {
        let (root, outward) = (Vec3::Y * height * (0.3 + 0.2 * rng.f32()), around(arm as f32 * GOLDEN_TURN));
        let elbow = root + outward * 0.85 + Vec3::Y * 0.6;
        let bend = [(root - Vec3::Y * 0.1, 0.13), (root + outward * 0.6 + Vec3::Y * 0.15, 0.2), (elbow, 0.2)];
        let top = elbow + Vec3::Y * height * (0.16 + 0.16 * rng.f32());
        shaper.limb(&[bend, rounded(top, 0.2)].concat(), sides);
    }
}

pub(super) fn grass(shaper: &mut Shaper) {
    shaper.paint(&BLADES, [80, 96, 54]);
    for card in 0..3 {
        let (across, lean) = (around(card as f32 / 3.0), around(card as f32 / 3.0 + 0.25));
        let corner =
            |uv: Vec2| across * (uv.x - 0.5) * 1.1 + (Vec3::Y * 0.55 + lean * 0.2) * (0.92 - uv.y) + lean * 0.1;
        let corners = SQUARE.map(|uv| shaper.vertex(corner(uv), Vec3::Y, uv, 1.25 - 0.5 * uv.y));
        shaper.leaf(&corners);
    }
}
