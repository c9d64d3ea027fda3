//! Trees and bushes with rounded crowns. Near levels are cut-out sprays, and far ones are solids of the same outline.

use fastrand::Rng;
use glam::{Vec3, vec3};

use super::foliage::{LEAVES, TUFTS};
use super::shaper::{GOLDEN_TURN, PLAIN, SQUARE, Shaper, around};
use super::surfaces::{BARK, BIRCH_BARK, Surface, TRUNK};

fn direction(rng: &mut Rng) -> Vec3 {
    let y = 2.0 * rng.f32() - 1.0;
    around(rng.f32()) * (1.0 - y * y).sqrt() + Vec3::Y * y
}

/// An ellipsoid of leaves, in clumps.
struct Crown {
    middle: Vec3,
    radii: Vec3,
    /// Their middles, from the top down.
    clumps: Vec<Vec3>,
    /// How far leaves lie from those, as a share of the radii.
    fluff: f32,
}

impl Crown {
    /// Clumps stray from their places by up to `ragged` of the radii.
    fn new(middle: Vec3, radii: Vec3, count: u32, ragged: f32, rng: &mut Rng) -> Self {
        let clump = |clump: u32| {
            let y = 1.0 - 1.55 * clump as f32 / count as f32;
            let way = around(clump as f32 * GOLDEN_TURN) * (1.0 - y * y).sqrt() + Vec3::Y * y;
            middle + (way * (0.56 + 0.16 * (clump as f32 * 0.618).fract()) + direction(rng) * ragged) * radii
        };
        Self { middle, radii, clumps: (0..count).map(clump).collect(), fluff: (count as f32).sqrt().recip().min(0.27) }
    }

    /// The normal and the brightness at a point of a clump. Leaves are lit as the mass is, and not each by itself.
    fn light(&self, at: Vec3, clump: Vec3) -> (Vec3, f32) {
        let within = (at - self.middle) / self.radii;
        let normal = within + (at - clump).normalize_or_zero() * 0.7 + Vec3::Y * 0.6;
        (normal, (0.42 + 0.5 * within.length_squared().min(1.1)) * (0.92 + 0.2 * within.y))
    }

    /// `cards` to each clump, `size` metres across.
    fn leaves(&self, shaper: &mut Shaper, cards: u32, size: f32) {
        let rng = &mut shaper.luck(5);
        for clump in self.clumps.iter().flat_map(|&clump| (0..cards).map(move |_| clump)) {
            let middle = clump + direction(rng) * self.radii * self.fluff;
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

    fn solid(&self, shaper: &mut Shaper, rings: u32, sides: u32) {
        let rng = &mut shaper.luck(6);
        shaper.lump(rings, sides, |way| {
            let (reach, dapple) = ((0.72 + 0.45 * rng.f32()).max(1.1 * way.y), 0.4 + 0.35 * rng.f32());
            let at = self.middle + way * self.radii * reach;
            let (normal, brightness) = self.light(at, self.middle);
            (at.with_y(at.y.max(self.middle.y - 0.7 * self.radii.y)), normal, brightness * dapple)
        });
    }
}

/// A material, and the sRGB colour that it averages to.
struct Coat(&'static Surface, [u8; 3]);

/// A trunk that forks into a crown. Lengths are in metres.
struct Tree {
    crown: Crown,
    /// The height of the lowest limb.
    fork: f32,
    /// The trunk's radius there.
    girth: f32,
    /// The side of a card of leaves, from close by.
    spray: f32,
    bark: Coat,
    leaves: Coat,
}

impl Tree {
    fn grow(&self, shaper: &mut Shaper) {
        shaper.paint(self.bark.0, self.bark.1);
        // Wood sees ever less of the sky on its way up into the crown.
        let height = self.crown.middle.y;
        shaper.shade = Box::new(move |at, _| (0.85 - 0.7 * at.y / height).max(0.3));
        self.wood(shaper);
        shaper.shade = Box::new(|_, _| 1.0);
        shaper.paint(self.leaves.0, self.leaves.1);
        match shaper.level {
            0 => self.crown.leaves(shaper, 13, self.spray),
            1 => self.crown.leaves(shaper, 3, self.spray * 1.74),
            PLAIN => self.crown.solid(shaper, 3, 7),
            _ => self.crown.solid(shaper, 2, 4),
        }
    }

    fn wood(&self, shaper: &mut Shaper) {
        let Self { crown, girth, .. } = self;
        let sides = [8, 5, 3, 3][shaper.level];
        let top = crown.middle + Vec3::Y * 0.25 * crown.radii.y;
        let fork = (crown.middle * 0.4 + vec3(0.15, 0.0, 0.1)).with_y(self.fork);
        let trunk = [(Vec3::NEG_Y, 2.05 * girth), (Vec3::Y * 0.6, 1.25 * girth), (fork, *girth), (top, girth / 3.0)];
        shaper.limb(&Vec::from_iter(trunk.into_iter().step_by(shaper.level.max(1))), sides);
        let limbs = if shaper.level == 0 { &crown.clumps[3..] } else { &[] };
        for (index, &end) in limbs.iter().enumerate().step_by(limbs.len() / 12 + 1) {
            let start = fork.lerp(top, 0.55 * (1.0 - (index + 1) as f32 / limbs.len() as f32));
            // It leaves the trunk low, and turns up toward the light.
            let crook = direction(&mut shaper.luck(index as u64)) * 0.05 - Vec3::Y * 0.1;
            let [knee, elbow] = [0.3, 0.65].map(|share| start.lerp(end, share) + crook * start.distance(end));
            shaper.limb(&[(start, 0.42 * girth), (knee, 0.28 * girth), (elbow, 0.19 * girth), (end, 0.02)], 4);
        }
    }
}

pub(super) fn broadleaf(shaper: &mut Shaper) {
    let crown = Crown::new(Vec3::Y * 6.0, vec3(5.0, 4.7, 4.6), 14, 0.0, &mut shaper.luck(7));
    let (bark, leaves) = (Coat(&BARK, TRUNK), Coat(&LEAVES, [66, 90, 44]));
    Tree { crown, fork: 2.6, girth: 0.3, spray: 2.3, bark, leaves }.grow(shaper);
}

/// A crown about `height` metres up, with about these radii, which differs from shape to shape.
fn wild_crown(shaper: &Shaper, height: f32, [across, up]: [f32; 2], clumps: u32, ragged: f32) -> Crown {
    let rng = &mut shaper.luck(8);
    let (size, aside) = ([1.0, 1.12, 0.86, 0.66][shaper.shape], around(rng.f32()) * 0.12 * across);
    let radii = vec3(across, up, across) * (1.0 + 0.14 * direction(rng));
    Crown::new((Vec3::Y * height + aside) * size, radii * size, clumps, ragged, rng)
}

pub(super) fn beech(shaper: &mut Shaper) {
    let crown = wild_crown(shaper, 11.5, [6.4, 7.6], 24, 0.16);
    let colour = [[79, 99, 53], [73, 94, 53], [88, 102, 51], [84, 106, 55]][shaper.shape];
    let (bark, leaves) = (Coat(&BARK, [92, 86, 72]), Coat(&LEAVES, colour));
    Tree { fork: 0.38 * crown.middle.y, girth: 0.028 * crown.middle.y, crown, spray: 2.5, bark, leaves }.grow(shaper);
}

pub(super) fn birch(shaper: &mut Shaper) {
    let crown = wild_crown(shaper, 9.5, [3.3, 6.0], 18, 0.18);
    let (bark, leaves) = (Coat(&BIRCH_BARK, [170, 166, 154]), Coat(&LEAVES, [97, 113, 59]));
    Tree { fork: 0.42 * crown.middle.y, girth: 0.013 * crown.middle.y, crown, spray: 1.5, bark, leaves }.grow(shaper);
}

pub(super) fn pine(shaper: &mut Shaper) {
    let crown = wild_crown(shaper, 15.5, [4.9, 5.4], 16, 0.24);
    let (bark, leaves) = (Coat(&BARK, [100, 76, 56]), Coat(&TUFTS, [68, 88, 61]));
    Tree { fork: 0.68 * crown.middle.y, girth: 0.015 * crown.middle.y, crown, spray: 2.2, bark, leaves }.grow(shaper);
}

pub(super) fn fig(shaper: &mut Shaper) {
    let crown = wild_crown(shaper, 14.0, [8.4, 6.2], 26, 0.18);
    let colour = [[68, 98, 47], [56, 87, 49], [85, 106, 47], [73, 106, 55]][shaper.shape];
    let (bark, leaves) = (Coat(&BARK, [104, 96, 78]), Coat(&LEAVES, colour));
    Tree { fork: 0.5 * crown.middle.y, girth: 0.03 * crown.middle.y, crown, spray: 3.0, bark, leaves }.grow(shaper);
}

pub(super) fn bush(shaper: &mut Shaper) {
    thicket(shaper, Coat(&LEAVES, [62, 86, 46]), vec3(1.35, 1.25, 1.2));
}

pub(super) fn sagebrush(shaper: &mut Shaper) {
    let colour = [[112, 116, 84], [96, 104, 66], [128, 120, 86], [104, 112, 88]][shaper.shape];
    thicket(shaper, Coat(&TUFTS, colour), vec3(0.85, 0.7, 0.8));
}

fn thicket(shaper: &mut Shaper, Coat(surface, colour): Coat, radii: Vec3) {
    let ragged = 0.08 * shaper.shape as f32;
    let crown = Crown::new(Vec3::Y * 0.44 * radii.y, radii, 8, ragged, &mut shaper.luck(9));
    shaper.paint(surface, colour);
    match shaper.level {
        0 => crown.leaves(shaper, 5, 0.82 * radii.x),
        1 => crown.leaves(shaper, 1, 1.4 * radii.x),
        _ => crown.solid(shaper, 1, 5),
    }
}
