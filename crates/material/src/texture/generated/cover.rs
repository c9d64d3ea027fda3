//! Soil and what grows on it.

use super::{
    SIDE,
    canvas::{Canvas, Spot},
    field::{Field, anywhere, between, direction, ease},
};
use fastrand::Rng;
use glam::{Vec2, Vec3, vec3};

/// One random place in each cell of a grid, row by row: no bald patches, and kind to the cache.
fn scatter(rng: &mut Rng, cells: usize) -> Vec<Vec2> {
    let corner = |cell: usize| Vec2::new((cell % cells) as f32, (cell / cells) as f32) * SIDE as f32;
    (0..cells * cells).map(|cell| (corner(cell) + anywhere(rng)) / cells as f32).collect()
}

pub(super) fn grass(rng: &mut Rng) -> Canvas {
    const LUSH: Vec3 = vec3(0.085, 0.16, 0.032);
    const DRY: Vec3 = vec3(0.165, 0.2, 0.048);
    const STRAW: Vec3 = vec3(0.36, 0.3, 0.13);
    let patches = Field::new(rng, [32, 32], 0.7);
    let mut canvas = Canvas::new(|texel, _| Spot {
        colour: vec3(0.04, 0.046, 0.017) * (1.0 + 0.15 * patches[texel]),
        height: 0.0,
        roughness: 0.95,
    });
    for tuft in scatter(rng, 84) {
        let texel = tuft.y as usize % SIDE * SIDE + tuft.x as usize % SIDE;
        let wind = 0.35 * Vec2::new(patches.shifted(texel, 1), patches.shifted(texel, 2));
        let vigour = (0.75 + 0.1 * patches.at(tuft) + 0.9 * rng.f32().powi(5)).max(0.4);
        let green = LUSH.lerp(DRY, ease(-2.5, 2.5, 0.6 * patches.shifted(texel, 3) + between(rng, -1.8, 1.8)));
        for _ in 0..(16.0 * vigour) as usize {
            let outward = direction(rng);
            let dead = rng.f32() < 0.09;
            let colour = if dead { STRAW } else { green } * between(rng, 0.7, 1.3);
            let top = vigour * between(rng, 0.03, if dead { 0.06 } else { 0.09 });
            let reach = (outward + wind) * vigour * between(rng, 9.0, 22.0);
            let root = Spot { colour: colour * 0.5, height: 0.25 * top, roughness: 0.7 };
            let tip = Spot { colour: colour * (0.85 + 5.0 * top), height: top, ..root };
            let start = tuft + outward * between(rng, -2.0, 5.0);
            canvas.stroke(start, reach, reach.perp() * between(rng, -0.35, 0.35), 1.6, [root, tip]);
        }
    }
    for clover in scatter(rng, 56).into_iter().filter(|&place| patches.at(place) < -0.7) {
        let colour = vec3(0.09, 0.165, 0.04) * between(rng, 0.8, 1.3);
        let leaf = Spot { colour, height: between(rng, 0.03, 0.06), roughness: 0.6 };
        let stalk = direction(rng) * 2.8;
        for turn in [0.0, 2.1, 4.2] {
            canvas.lump(rng, clover + Vec2::from_angle(turn).rotate(stalk), 3.4, 0.008, leaf);
        }
    }
    canvas
}

pub(super) fn dirt(rng: &mut Rng) -> Canvas {
    let (swells, crumbs) = (Field::new(rng, [16, 16], 0.6), Field::new(rng, [128, 128], 0.9));
    let mut canvas = Canvas::new(|texel, _| {
        let clods = crumbs[texel] * (0.9 + 0.3 * swells.shifted(texel, 1));
        let earth =
            vec3(0.135, 0.092, 0.058).lerp(vec3(0.19, 0.14, 0.092), ease(-3.0, 3.0, 0.4 * swells[texel] + clods));
        Spot {
            colour: earth * (1.0 + 0.08 * clods + between(&mut Rng::with_seed(texel as u64), -0.12, 0.12)),
            height: 0.005 * swells[texel] + 0.0016 * clods,
            roughness: 0.94,
        }
    });
    for (cells, smallest, largest) in [(170, 1.0, 2.6), (64, 2.5, 6.0), (20, 5.0, 13.0)] {
        for place in scatter(rng, cells) {
            if swells.at(place.perp()) + between(rng, -2.5, 2.5) > 0.6 {
                continue;
            }
            let radius = smallest + (largest - smallest) * rng.f32().powi(2);
            let colour =
                vec3(0.19, 0.135, 0.088).lerp(vec3(0.25, 0.23, 0.2), rng.f32().powi(2)) * between(rng, 0.7, 1.35);
            let base = Spot { colour, height: canvas.height(place) - 0.0004 * radius, roughness: 0.78 };
            canvas.lump(rng, place, radius, 0.0021 * radius, base);
        }
    }
    for place in scatter(rng, 20) {
        let colour = vec3(0.07, 0.048, 0.03).lerp(vec3(0.3, 0.23, 0.12), rng.f32());
        let twig = Spot { colour, height: canvas.height(place) + 0.004, roughness: 0.85 };
        let reach = direction(rng) * between(rng, 6.0, 24.0);
        canvas.stroke(place, reach, reach.perp() * between(rng, -0.3, 0.3), 1.0, [twig; 2]);
    }
    canvas
}

pub(super) fn forest(rng: &mut Rng) -> Canvas {
    let brush = Field::new(rng, [64, 64], 0.9);
    let mut canvas = Canvas::new(|texel, _| Spot {
        colour: vec3(0.017, 0.028, 0.011) * (1.0 + 0.25 * brush[texel]).max(0.3),
        height: 0.5 + 0.1 * brush[texel],
        roughness: 0.95,
    });
    for (cells, smallest, largest) in [(11, 44.0, 70.0), (19, 16.0, 34.0)] {
        for trunk in scatter(rng, cells) {
            let spread = between(rng, smallest, largest);
            let top = spread * between(rng, 0.06, 0.068);
            let green = vec3(0.04, 0.082, 0.028).lerp(vec3(0.075, 0.115, 0.028), rng.f32().powi(2));
            // Sprays of needles, from the treetop out: each ring of boughs hangs lower and in deeper shade.
            for _ in 0..(0.2 * spread * spread) as usize {
                let (out, outward) = (rng.f32().sqrt(), direction(rng));
                let bough = 0.85 + 0.15 * brush.at(trunk + 40.0 * outward + 64.0).clamp(-1.5, 1.5);
                let height = top * (1.0 - 0.6 * out) + between(rng, -0.1, 0.1);
                let colour = green * (1.15 - 0.8 * out * out + 0.05 * height) * between(rng, 0.7, 1.3);
                let root = Spot { colour: 0.7 * colour, height, roughness: 0.85 };
                let tip = Spot { colour, height: height - 0.15, ..root };
                let reach = (outward + 0.6 * direction(rng)) * 8.0;
                canvas.stroke(trunk + outward * (out * spread * bough - 3.0), reach, Vec2::ZERO, 3.0, [root, tip]);
            }
        }
    }
    canvas
}

pub(super) fn woodland(rng: &mut Rng) -> Canvas {
    const MOSS: Vec3 = vec3(0.085, 0.098, 0.036);
    let (cushions, crumbs) = (Field::new(rng, [8, 8], 0.7), Field::new(rng, [128, 128], 0.9));
    let mut canvas = Canvas::new(|texel, _| {
        let moss = ease(0.0, 1.2, cushions[texel] + 0.3 * crumbs[texel]);
        Spot {
            colour: vec3(0.06, 0.045, 0.028).lerp(MOSS, moss) * (1.0 + 0.16 * crumbs[texel]).max(0.3),
            height: 0.022 * moss + 0.002 * crumbs[texel],
            roughness: 0.97,
        }
    });
    for (cells, length, width) in [(230, 9.0, 1.2), (16, 40.0, 1.8)] {
        for place in scatter(rng, cells) {
            let colour = vec3(0.1, 0.066, 0.036).lerp(vec3(0.22, 0.16, 0.08), rng.f32().powi(2));
            let litter = Spot { colour, height: between(rng, 0.002, 0.012) + 0.0003 * length, roughness: 0.9 };
            let reach = direction(rng) * between(rng, 0.6, 1.4) * length;
            canvas.stroke(place, reach, reach.perp() * between(rng, -0.25, 0.25), width, [litter; 2]);
        }
    }
    for place in scatter(rng, 30) {
        let colour = vec3(0.11, 0.07, 0.04).lerp(vec3(0.24, 0.17, 0.07), rng.f32());
        let radius = between(rng, 3.0, 8.0);
        canvas.lump(rng, place, radius, 0.002 * radius, Spot { colour, height: 0.01, roughness: 0.85 });
    }
    canvas
}
