//! A patch of ground on which things are laid, the highest showing.

use super::{
    SIDE,
    field::{between, direction, index},
};
use crate::texture::texels::{Encoding, Texels, square};
use bytemuck::Zeroable;
use fastrand::Rng;
use glam::{Vec2, Vec3, Vec4};

/// One texel of ground.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Spot {
    /// Linear RGB, with the shade of its own crevices.
    pub colour: Vec3,
    /// Metres.
    pub height: f32,
    pub roughness: f32,
}

/// Places and lengths on it are in texels, and wrap round.
pub(super) struct Canvas(Vec<Spot>);

impl Canvas {
    /// Bare ground, from each texel's index and place.
    pub fn new(ground: impl Fn(usize, Vec2) -> Spot + Sync) -> Self {
        Self(square(SIDE, |x, y| ground(y * SIDE + x, Vec2::new(x as i32 as f32, y as i32 as f32))))
    }

    pub fn height(&self, place: Vec2) -> f32 {
        self.0[index(place.x as i32, place.y as i32)].height
    }

    /// Lays `spot` over a share of a texel, unless something there is higher.
    #[inline]
    fn lay(&mut self, texel: usize, spot: Spot, share: f32) {
        let under = &mut self.0[texel];
        let share = if spot.height > under.height { share.min(1.0) } else { 0.0 };
        under.colour += (spot.colour - under.colour) * share;
        under.height += (spot.height - under.height) * share;
        under.roughness += (spot.roughness - under.roughness) * share;
    }

    /// A blade or twig that tapers from `root` to `tip`. It heads for `reach` and is pulled aside by `curl`.
    pub fn stroke(&mut self, start: Vec2, reach: Vec2, curl: Vec2, width: f32, [root, tip]: [Spot; 2]) {
        let steps = (reach.abs() + curl.abs()).max_element() as i32 + 1;
        // The stroke's width is measured along whichever axis crosses it best.
        let upright = reach.y.abs() > reach.x.abs();
        // Clear of zero, so that truncating rounds down.
        let start = start + SIDE as f32;
        for step in 0..steps {
            let t = step as f32 / steps as f32;
            let place = start + (reach + curl * t) * t;
            let height = root.height + (tip.height - root.height) * t;
            let spot = Spot { colour: root.colour.lerp(tip.colour, t), height, roughness: tip.roughness };
            let (along, across) = if upright { (place.y, place.x) } else { (place.x, place.y) };
            let (along, side, share) = (along as i32, across as i32, across - across as i32 as f32);
            let width = width * (1.0 - 0.6 * t * t);
            for (side, share) in [(side, 1.0 - share), (side + 1, share)] {
                self.lay(if upright { index(side, along) } else { index(along, side) }, spot, share * width);
            }
        }
    }

    /// A dome with a few flat sides that stands `rise` metres above `base`, darker toward its foot.
    pub fn lump(&mut self, rng: &mut Rng, centre: Vec2, radius: f32, rise: f32, base: Spot) {
        let long = direction(rng) / radius;
        let short = long.perp() * between(rng, 1.0, 1.6);
        let mut slant = || Vec4::from(std::array::from_fn(|_| between(rng, -1.6, 1.6)));
        let faces = [slant(), slant()];
        let (low, high) = ((centre - radius).as_ivec2(), (centre + radius + 1.0).as_ivec2());
        for y in low.y..=high.y {
            for x in low.x..=high.x {
                let offset = Vec2::new(x as f32, y as f32) - centre;
                let local = Vec2::new(offset.dot(long), offset.dot(short));
                let inside = 1.0 - (faces[0] * local.x + faces[1] * local.y).max_element().max(local.length());
                if inside > 0.0 {
                    let dome = (inside * (2.0 - inside)).sqrt();
                    let colour = base.colour * (0.5 + 0.5 * dome) * between(rng, 0.88, 1.12);
                    self.lay(index(x, y), Spot { colour, height: base.height + rise * dome, ..base }, inside * radius);
                }
            }
        }
    }

    /// The albedo image and the surface image. `steepness` is the slope of a metre's rise in one texel.
    pub fn finish(&self, steepness: f32) -> (Texels, Texels) {
        // Heights are spread alike in every layer, so that none always wins a blend.
        let heights = || self.0.iter().step_by(61).map(|spot| spot.height);
        let count = heights().len() as f32;
        let mean = heights().sum::<f32>() / count;
        let spread = 0.17 / (heights().map(|height| (height - mean).powi(2)).sum::<f32>() / count).sqrt();
        let albedo = square(SIDE, |x, y| {
            let spot = self.0[y * SIDE + x];
            Encoding::Srgb.encode(spot.colour.extend(0.5 + (spot.height - mean) * spread))
        });
        let surface = square(SIDE, |x, y| {
            let height = |right, down| self.0[index(x as i32 + right, y as i32 + down)].height;
            let tilt = Vec2::new(height(-1, 0) - height(1, 0), height(0, -1) - height(0, 1)) * (0.5 * steepness);
            let normal = tilt * (0.5 / (1.0 + tilt.length_squared()).sqrt()) + 0.5;
            Encoding::Linear.encode(Vec4::new(normal.x, normal.y, self.0[y * SIDE + x].roughness, 1.0))
        });
        (Texels { size: [SIDE; 2], rgba: albedo }, Texels { size: [SIDE; 2], rgba: surface })
    }
}
