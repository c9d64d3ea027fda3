//! Bare rock.

use super::{
    SIDE,
    canvas::{Canvas, Spot},
    field::{Field, between, ease},
    joints::Joints,
};
use fastrand::Rng;
use glam::{Vec2, Vec3, vec3};

pub(super) fn rock(rng: &mut Rng) -> Canvas {
    let joints = Joints::new(rng);
    let (folds, grain) = (Field::new(rng, [8, 8], 0.56), Field::new(rng, [64, 64], 0.85));
    let stains = Field::new(rng, [64, 16], 0.75);
    Canvas::new(|texel, place| {
        let bend = Vec2::new(folds[texel], folds.shifted(texel, 1));
        let slab = joints.at(place, [[1.0, -1.0], [1.0, 1.0]], 11.0 * bend);
        let block = joints.at(place, [[2.0, 0.0], [1.0, 3.0]], 16.0 * bend.perp() + 50.0 * slab.height);
        let chip = joints.at(place, [[4.0, 1.0], [-2.0, 8.0]], 30.0 * bend + 90.0 * block.height);
        let broken = ease(-1.5, 1.0, folds.shifted(texel, 2));
        let crack = ease(0.045, 0.0, block.inset) * ease(0.2, 1.4, folds.shifted(texel, 3));
        let shade = (1.0 - 0.45 * crack)
            * (1.0 - 0.25 * slab.sunk)
            * (1.0 - 0.4 * block.sunk)
            * (1.0 - 0.4 * broken * chip.sunk);

        let rust = ease(-1.0, 3.0, stains.shifted(texel, 1) * 0.6 + 0.9 * block.tint);
        let stone = vec3(0.215, 0.207, 0.198).lerp(vec3(0.245, 0.2, 0.155), rust);
        let tone = 1.0 + 0.07 * block.tint + 0.09 * chip.tint + 0.1 * grain.shifted(texel, 2) + 0.05 * stains[texel];
        let lichen = ease(1.5, 1.9, grain.shifted(texel, 3) + 0.3 * bend.x);
        Spot {
            colour: (stone * tone).lerp(vec3(0.32, 0.33, 0.27), 0.6 * lichen) * shade,
            height: 0.2 * slab.height + 0.13 * block.height + 0.045 * broken * chip.height + 0.007 * grain[texel]
                - 0.02 * crack,
            roughness: 0.8 + 0.12 * lichen + 0.03 * grain[texel],
        }
    })
}

/// One row of a stack of beds.
#[derive(Clone, Copy)]
struct Stratum {
    colour: Vec3,
    /// Metres that it stands out.
    ledge: f32,
    /// Texels by which its joints are moved along.
    offset: f32,
    /// How steeply the thin layers within it dip.
    dip: f32,
}

/// Beds of uneven thickness, a row at a time, rounded by weathering and shaded under the one above.
fn strata(rng: &mut Rng) -> Vec<Stratum> {
    let mut rows = Vec::with_capacity(SIDE);
    while rows.len() < SIDE {
        let left = SIDE - rows.len();
        let thickness = if left < 90 { left } else { 7 + (75.0 * rng.f32().powi(3)) as usize };
        let colour = vec3(0.35, 0.17, 0.092).lerp(vec3(0.41, 0.24, 0.14), rng.f32().powi(2)) * between(rng, 0.92, 1.06);
        let (swell, offset) = (between(rng, 0.02, 0.05) + 0.0012 * thickness as f32, between(rng, 0.0, 70.0));
        let dip = rng.i32(-2..=2) as f32 / 8.0;
        rows.extend((0..thickness).map(|row| {
            let (above, below) = (row as f32 + 0.5, (thickness - row) as f32 - 0.5);
            let ledge = swell * (ease(-6.0, 14.0, above) * ease(-2.0, 5.0, below)).sqrt();
            Stratum { colour, ledge, offset, dip }
        }));
    }
    rows
}

pub(super) fn sandstone(rng: &mut Rng) -> Canvas {
    let (strata, blocks) = (strata(rng), Joints::new(rng));
    let (folds, grain) = (Field::new(rng, [4, 16], 0.5), Field::new(rng, [32, 128], 0.8));
    let varnish = Field::new(rng, [64, 4], 0.7);
    let laminae: Vec<f32> = (0..SIDE / 8).map(|_| between(rng, -1.0, 1.0)).collect();
    Canvas::new(|texel, place| {
        let depth = place.y + SIDE as f32 + 7.0 * folds[texel] + 0.5 * grain[texel];
        let (row, part) = (depth as usize, depth - depth as i32 as f32);
        let (bed, next) = (strata[row % SIDE], strata[(row + 1) % SIDE]);
        let ledge = bed.ledge + (next.ledge - bed.ledge) * part;
        let worn = ease(-1.8, 1.2, folds.shifted(texel, 1));
        let lamina = laminae[(depth + bed.dip * place.x) as usize % laminae.len()];
        let block = blocks.at(place, [[2.0, 0.0], [0.0, 1.0]], Vec2::new(bed.offset + grain.shifted(texel, 1), 0.0));
        let crack = ease(0.04, 0.0, block.inset) * ease(0.0, 1.2, folds.shifted(texel, 2));

        let shade = 1.0 - 0.4 * worn * ease(0.04, 0.0, ledge) - 0.45 * crack - 0.25 * block.sunk;
        let tone = 1.0 + 0.04 * lamina + 0.04 * block.tint + 0.055 * grain.shifted(texel, 2);
        let colour = bed.colour.lerp(next.colour, part) * tone * shade.max(0.3);
        Spot {
            colour: colour.lerp(vec3(0.17, 0.09, 0.06), 0.4 * ease(0.2, 2.6, varnish[texel])),
            height: ledge * (0.3 + worn)
                + 0.14 * block.height * ease(0.01, 0.07, ledge)
                + 0.005 * grain[texel]
                + 0.0015 * lamina
                - 0.03 * crack,
            roughness: 0.9,
        }
    })
}
