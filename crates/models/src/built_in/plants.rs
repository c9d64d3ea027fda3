//! Trees, bushes and grass. Near levels are cut-out cards, and far ones are solids of the same outline.

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2, vec3};

use super::foliage::{BLADES, LEAVES, NEEDLES};
use super::shaper::{PLAIN, Shaper, around};
use super::surfaces::BARK;

const TRUNK: [u8; 3] = [78, 64, 52];
const GOLDEN_TURN: f32 = 0.381_966;
const SPRUCE_HEIGHT: f32 = 16.0;

/// How far a spruce's boughs reach at a height.
fn spread(y: f32) -> f32 {
    0.3 + 3.5 * (1.0 - y / SPRUCE_HEIGHT).max(0.0).powf(0.9)
}

pub(super) fn conifer(shaper: &mut Shaper) {
    let rng = &mut Rng::with_seed(4);
    if let Some(&sides) = [7, 4, 3].get(shaper.level) {
        let top = if shaper.level < PLAIN { (Vec3::Y * 15.0, 0.03) } else { (Vec3::Y * 3.0, 0.22) };
        shaper.paint(&BARK, TRUNK).limb(&[(Vec3::Y * -1.0, 0.32), top], sides);
    }
    shaper.paint(&NEEDLES, [50, 74, 46]);
    // The lower boughs see less of the sky.
    shaper.shade = Box::new(|at, _| 0.62 + 0.55 * at.y / SPRUCE_HEIGHT);
    match shaper.level {
        0 => boughs(shaper, rng, 120, 0.42),
        1 => boughs(shaper, rng, 44, 0.8),
        2 => (0..5).for_each(|tier| skirt(shaper, rng, [1.3, 5.9].map(|y| y + tier as f32 * 2.5), 7)),
        _ => skirt(shaper, rng, [0.3, SPRUCE_HEIGHT - 0.5], 5),
    }
}

/// Each is a card folded like a roof, `width` times as wide as it is long on each side.
fn boughs(shaper: &mut Shaper, rng: &mut Rng, count: u32, width: f32) {
    for bough in 0..count {
        let y = 2.6 + (SPRUCE_HEIGHT - 2.8) * (bough as f32 / (count - 1) as f32).powf(0.92);
        let outward = around(bough as f32 * GOLDEN_TURN + 0.06 * rng.f32());
        let (length, tone) = (spread(y) * (0.85 + 0.3 * rng.f32()), 0.7 + 0.6 * rng.f32());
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
        let corner = |uv: Vec2| around(turn) * (uv.x - 0.5) * 1.1 + Vec3::Y * (SPRUCE_HEIGHT - 1.5 + 2.1 * uv.y);
        let leader = SQUARE.map(|uv| shaper.vertex(corner(uv), Vec3::Y, uv, 0.9));
        shaper.leaf(&leader);
    }
}

const SQUARE: [Vec2; 4] = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO];

/// An open cone with a ragged hem, between two heights.
fn skirt(shaper: &mut Shaper, rng: &mut Rng, [hem, top]: [f32; 2], sides: u32) {
    let (start, is_tier) = (rng.f32(), top - hem < 8.0);
    let peak = shaper.vertex(Vec3::Y * top, Vec3::Y, Vec2::ZERO, if is_tier { 0.3 + top / 40.0 } else { 0.75 });
    for side in 0..sides {
        let (outward, ragged) = (around(start + side as f32 / sides as f32), rng.f32() - 0.5);
        let at = outward * spread(hem + 1.0) * (0.92 + 0.3 * ragged) + Vec3::Y * (hem - ragged);
        shaper.vertex(at, outward * 0.8 + Vec3::Y * 0.6, Vec2::ZERO, if is_tier { 0.95 } else { 0.7 });
    }
    (0..sides).for_each(|side| shaper.fan(&[peak, peak + 1 + side, peak + 1 + (side + 1) % sides]));
}

fn direction(rng: &mut Rng) -> Vec3 {
    let y = 2.0 * rng.f32() - 1.0;
    around(rng.f32()) * (1.0 - y * y).sqrt() + Vec3::Y * y
}

/// An ellipsoid of leaves.
#[derive(Clone, Copy)]
struct Crown {
    middle: Vec3,
    radii: Vec3,
}

impl Crown {
    /// The middles of the clumps that it is made of, from the top down.
    fn clumps(self, count: u32) -> impl Iterator<Item = Vec3> {
        (0..count).map(move |clump| {
            let y = 1.0 - 1.55 * clump as f32 / count as f32;
            let way = around(clump as f32 * GOLDEN_TURN) * (1.0 - y * y).sqrt() + Vec3::Y * y;
            self.middle + way * self.radii * (0.56 + 0.16 * (clump as f32 * 0.618).fract())
        })
    }

    /// The normal and the brightness at a point of a clump. Leaves are lit as the mass is, and not each by itself.
    fn light(self, at: Vec3, clump: Vec3) -> (Vec3, f32) {
        let within = (at - self.middle) / self.radii;
        let normal = within + (at - clump).normalize_or_zero() * 0.7 + Vec3::Y * 0.35;
        (normal, (0.25 + 0.7 * within.length_squared().min(1.1)) * (0.9 + 0.3 * within.y))
    }

    /// `cards` to each clump, `size` metres across.
    fn leaves(self, shaper: &mut Shaper, clumps: u32, cards: u32, size: f32) {
        let rng = &mut Rng::with_seed(5);
        for clump in self.clumps(clumps).flat_map(|clump| (0..cards).map(move |_| clump)) {
            let middle = clump + direction(rng) * self.radii * 0.27;
            let facing = ((middle - self.middle).normalize_or_zero() + direction(rng) * 0.9).normalize_or(Vec3::Y);
            let right = facing.cross(direction(rng)).normalize_or(Vec3::X);
            let tone = 0.85 + 0.3 * rng.f32();
            let corners = SQUARE.map(|uv| {
                let at = middle + (right * (uv.x - 0.5) + facing.cross(right) * (uv.y - 0.5)) * size;
                let (normal, brightness) = self.light(at.lerp(middle, 0.3), clump);
                shaper.vertex(at, normal, uv, brightness * tone)
            });
            shaper.leaf(&corners);
        }
    }

    fn solid(self, shaper: &mut Shaper, rings: u32, sides: u32) {
        let rng = &mut Rng::with_seed(6);
        shaper.lump(rings, sides, |way| {
            let (reach, dapple) = ((0.72 + 0.45 * rng.f32()).max(1.1 * way.y), 0.4 + 0.35 * rng.f32());
            let at = self.middle + way * self.radii * reach;
            let (normal, brightness) = self.light(at, self.middle);
            (at.with_y(at.y.max(self.middle.y - 0.7 * self.radii.y)), normal, brightness * dapple)
        });
    }
}

pub(super) fn broadleaf(shaper: &mut Shaper) {
    let crown = Crown { middle: Vec3::Y * 6.0, radii: vec3(5.0, 4.7, 4.6) };
    let fork = vec3(0.15, 2.6, 0.1);
    if let Some(&sides) = [8, 5, 3].get(shaper.level) {
        let trunk = [(Vec3::Y * -1.0, 0.62), (Vec3::Y * 0.6, 0.38), (fork, 0.3), (Vec3::Y * 7.0, 0.1)];
        let spine: Vec<_> = trunk.into_iter().step_by(shaper.level / PLAIN + 1).collect();
        shaper.paint(&BARK, TRUNK).limb(&spine, sides);
    }
    for (index, end) in crown.clumps(14).enumerate().skip(3).filter(|_| shaper.level == 0).collect::<Vec<_>>() {
        let start = fork + Vec3::Y * (1.6 - 0.17 * index as f32);
        shaper.limb(&[(start, 0.16), (start.lerp(end, 0.5) - Vec3::Y * 0.25, 0.1), (end, 0.03)], 4);
    }
    shaper.paint(&LEAVES, [66, 90, 44]);
    match shaper.level {
        0 => crown.leaves(shaper, 14, 13, 2.3),
        1 => crown.leaves(shaper, 14, 3, 4.0),
        2 => crown.solid(shaper, 3, 7),
        _ => crown.solid(shaper, 2, 4),
    }
}

pub(super) fn bush(shaper: &mut Shaper) {
    let crown = Crown { middle: Vec3::Y * 0.55, radii: vec3(1.35, 1.25, 1.2) };
    shaper.paint(&LEAVES, [62, 86, 46]);
    match shaper.level {
        0 => crown.leaves(shaper, 8, 5, 1.1),
        1 => crown.leaves(shaper, 8, 1, 1.9),
        _ => crown.solid(shaper, 1, 5),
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
