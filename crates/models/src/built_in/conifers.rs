//! Spruces. Near levels are cut-out boughs, and far ones are cones of the same outline.

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2};

use super::foliage::NEEDLES;
use super::shaper::{GOLDEN_TURN, PLAIN, SQUARE, Shaper, around};
use super::surfaces::{BARK, TRUNK};

/// Lengths are in metres.
struct Conifer {
    height: f32,
    /// The height of the lowest boughs.
    bole: f32,
    /// How far boughs at the ground would reach.
    reach: f32,
    boughs: u32,
    colour: [u8; 3],
}

/// One that has grown in the open.
pub(super) fn conifer(shaper: &mut Shaper) {
    Conifer { height: 16.0, bole: 2.6, reach: 3.5, boughs: 120, colour: [50, 74, 46] }.grow(shaper);
}

/// One that has grown among others, and so is tall, and bare below.
pub(super) fn spruce(shaper: &mut Shaper) {
    let conifer = match shaper.shape {
        0 => Conifer { height: 23.0, bole: 4.6, reach: 5.2, boughs: 170, colour: [68, 90, 59] },
        1 => Conifer { height: 26.0, bole: 7.5, reach: 5.6, boughs: 150, colour: [63, 84, 61] },
        2 => Conifer { height: 19.0, bole: 3.2, reach: 4.9, boughs: 150, colour: [76, 96, 57] },
        _ => Conifer { height: 12.0, bole: 1.7, reach: 3.4, boughs: 110, colour: [76, 100, 62] },
    };
    conifer.grow(shaper);
    if shaper.level == 0 {
        conifer.snags(shaper);
    }
}

impl Conifer {
    fn grow(&self, shaper: &mut Shaper) {
        let (rng, height) = (&mut shaper.luck(4), self.height);
        if let Some(&sides) = [8, 4, 3].get(shaper.level) {
            let girth = height / 64.0;
            let spine: &[_] = match shaper.level {
                0 => &[(-1.0, 1.9 * girth), (0.5, 1.15 * girth), (2.0, girth), (height - 1.0, 0.03)],
                1 => &[(-1.0, 1.25 * girth), (height - 1.0, 0.03)],
                _ => &[(-1.0, 1.25 * girth), (self.bole + 0.4, 0.9 * girth)],
            };
            let spine = Vec::from_iter(spine.iter().map(|&(y, radius)| (Vec3::Y * y, radius)));
            shaper.paint(&BARK, TRUNK).limb(&spine, sides);
        }
        shaper.paint(&NEEDLES, self.colour);
        // The lower boughs see less of the sky.
        shaper.shade = Box::new(move |at, _| 0.62 + 0.55 * at.y / height);
        let (hem, step) = (self.bole - 1.3, (height - self.bole + 1.3) / 5.9);
        let tier = |tier: u8| [0.0, 1.85].map(|steps| hem + (f32::from(tier) + steps) * step);
        match shaper.level {
            0 => self.boughs(shaper, rng, self.boughs, 0.42),
            1 => self.boughs(shaper, rng, self.boughs * 11 / 30, 0.8),
            PLAIN => (0..5).for_each(|index| self.skirt(shaper, rng, tier(index), 7)),
            _ => self.skirt(shaper, rng, [hem - 1.0, height - 0.5], 5),
        }
    }

    /// How far the boughs reach at a height.
    fn spread(&self, y: f32) -> f32 {
        0.3 + self.reach * (1.0 - y / self.height).max(0.0).powf(0.9)
    }

    /// Each is a card folded like a roof, `width` times as wide as it is long on each side.
    fn boughs(&self, shaper: &mut Shaper, rng: &mut Rng, count: u32, width: f32) {
        for bough in 0..count {
            let y = self.bole + (self.height - 0.2 - self.bole) * (bough as f32 / (count - 1) as f32).powf(0.92);
            let outward = around(bough as f32 * GOLDEN_TURN + 0.06 * rng.f32());
            let (length, tone) = (self.spread(y) * (0.85 + 0.3 * rng.f32()), 0.7 + 0.6 * rng.f32());
            let (root, aside) = (Vec3::Y * y, Vec3::Y.cross(outward) * (length * 0.75 + 0.4) * width);
            let along = outward * length - Vec3::Y * (0.35 + length * (0.28 + 0.2 * rng.f32()));
            let mut corner = |u: f32, v: f32| {
                let at = root + along * v + aside * u - Vec3::Y * aside.length() * 0.62 * u.abs();
                let normal = outward * 0.8 + Vec3::Y * 0.65 + aside.normalize() * u * 0.5;
                shaper.vertex(at, normal, vec2(0.5 + u / 2.0, v), tone * (0.25 + 1.05 * v) * (1.0 - 0.25 * u.abs()))
            };
            let [root, tip] = [0.0, 1.0].map(|v| corner(0.0, v));
            for [near, far] in [-1.0, 1.0].map(|u| [corner(u, 0.1), corner(u, 0.85)]) {
                shaper.leaf(&[root, near, far, tip]);
            }
        }
        for turn in [0.0, 0.25] {
            let corner = |uv: Vec2| around(turn) * (uv.x - 0.5) * 1.1 + Vec3::Y * (self.height - 1.5 + 2.1 * uv.y);
            let leader = SQUARE.map(|uv| shaper.vertex(corner(uv), Vec3::Y, uv, 0.9));
            shaper.leaf(&leader);
        }
    }

    /// An open cone with a ragged hem, between two heights.
    fn skirt(&self, shaper: &mut Shaper, rng: &mut Rng, [hem, top]: [f32; 2], sides: u32) {
        let (start, is_tier) = (rng.f32(), top - hem < self.height / 2.0);
        let brightness = if is_tier { 0.3 + 0.4 * top / self.height } else { 0.75 };
        let peak = shaper.vertex(Vec3::Y * top, Vec3::Y, Vec2::ZERO, brightness);
        for side in 0..sides {
            let (outward, ragged) = (around(start + side as f32 / sides as f32), rng.f32() - 0.5);
            let at = outward * self.spread(hem + 1.0) * (0.92 + 0.3 * ragged) + Vec3::Y * (hem - ragged);
            shaper.vertex(at, outward * 0.8 + Vec3::Y * 0.6, Vec2::ZERO, if is_tier { 0.95 } else { 0.7 });
        }
        (0..sides).for_each(|side| shaper.fan(&[peak, peak + 1 + side, peak + 1 + (side + 1) % sides]));
    }

    /// The dead branches under the crown.
    fn snags(&self, shaper: &mut Shaper) {
        let rng = &mut shaper.luck(11);
        shaper.paint(&BARK, TRUNK);
        for snag in 0..((self.bole - 2.2) * 3.0) as u32 {
            let (root, outward) = (Vec3::Y * (2.2 + snag as f32 / 3.0), around(snag as f32 * GOLDEN_TURN));
            let tip = root + (outward - Vec3::Y * 0.35 * rng.f32()) * (0.8 + 1.3 * rng.f32());
            shaper.limb(&[(root, 0.04), (tip, 0.008)], 3);
        }
    }
}
