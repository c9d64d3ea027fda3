//! How much of the sun and of the sky each point of a window sees.

use escarp_material::Surface;
use glam::{DVec2, UVec2};
use rayon::prelude::*;

use crate::Sun;
use crate::lighting::cascades::LightShape;
use crate::lighting::surroundings::Surroundings;
use crate::lighting::sweep::{Beam, Relief};
use crate::lighting::window::Window;

/// Sky light changes slowly, so it is found on a coarser grid: of about this many samples a side.
const SKY_SAMPLES: u32 = 256;
const SKY_DIRECTIONS: u16 = 16;
/// About the sun's real width, in radians.
const SUN_SOFTNESS: f32 = 0.01;
const SKY_SOFTNESS: f32 = 0.5;

/// The terrain's shadows and ambient occlusion around a point, as the first of a view's cascades holds them.
pub struct LightMap {
    window: Window,
    /// Sun and sky for each sample.
    pub(crate) texels: Vec<[u8; 2]>,
}

impl LightMap {
    /// For about 500 samples to each side of `middle`, which is in the terrain's own space.
    pub fn around(surface: &Surface, sun: Sun, middle: DVec2) -> Self {
        let side = LightShape::over(surface, 0, LightShape::WIDEST).side;
        Self::new(surface, sun, Window::around(surface.pyramid.layout(), 0, side, middle), side)
    }

    /// `side` is the size that the window has away from the map's edges.
    pub(crate) fn new(surface: &Surface, sun: Sun, window: Window, side: u32) -> Self {
        let (surroundings, coarse) = (&Surroundings::of(surface, window), (side / SKY_SAMPLES).max(1).ilog2());
        let sunlit = || {
            let beam = Beam { to_light: sun.direction(), softness: SUN_SOFTNESS, crest: 0.5, stride: 1.0 };
            (sun.elevation > 0.0).then(|| Relief::new(window.lit_surface(surface)).sweep(beam, surroundings))
        };
        let sky = || open_sky(&Relief::new(window.coarsened(coarse).lit_surface(surface)), surroundings);
        let (lit, mut texels) = rayon::join(sunlit, || enlarge(&sky(), window, coarse));
        texels.iter_mut().zip(lit.unwrap_or_default()).for_each(|(texel, lit)| texel[0] = lit);
        Self { window, texels }
    }

    /// At `(x, z)`, as the shaders read it: over 0.5 in sunlight, and then the share of the sky that is open.
    pub fn at(&self, ground: DVec2) -> [f32; 2] {
        let (size, at) = (self.window.size, ((ground - self.window.corner()) / self.window.cell).max(DVec2::ZERO));
        let texel = |at: UVec2| glam::U8Vec2::from(self.texels[(at.y * size.x + at.x) as usize]).as_vec2() / 255.0;
        let first = at.as_uvec2().min(size - 2);
        let share = (at - first.as_dvec2()).min(DVec2::ONE).as_vec2();
        let row = |first: UVec2| texel(first).lerp(texel(first + UVec2::X), share.x);
        row(first).lerp(row(first + UVec2::Y), share.y).into()
    }
}

/// The share of the sky that each sample sees, out of 255.
fn open_sky(relief: &Relief, surroundings: &Surroundings) -> Vec<f32> {
    let sweep = |index: u16| {
        // A golden-angle spiral over the lower sky, since the ground rarely hides the rest.
        let elevation = 6.0 + 44.0 * (f32::from(index) + 0.5) / f32::from(SKY_DIRECTIONS);
        let to_light = Sun { azimuth: f32::from(index) * 137.508, elevation }.direction();
        relief.sweep(Beam { to_light, softness: SKY_SOFTNESS, crest: f32::INFINITY, stride: 8.0 }, surroundings)
    };
    let sweeps: Vec<_> = (0..SKY_DIRECTIONS).into_par_iter().map(sweep).collect();
    let mut sums = vec![0_u16; sweeps[0].len()];
    sweeps.iter().for_each(|lit| sums.iter_mut().zip(lit).for_each(|(sum, &lit)| *sum += u16::from(lit)));
    // Level ground loses a sixth to the softness, and the highest sky is always open.
    sums.into_iter().map(|sum| (f32::from(sum) / f32::from(SKY_DIRECTIONS) * 1.05 + 30.0).min(255.0)).collect()
}

/// `sky` is `shift` levels coarser than `fine`.
fn enlarge(sky: &[f32], fine: Window, shift: u32) -> Vec<[u8; 2]> {
    let coarse = fine.coarsened(shift).size;
    let locate = |at: u32, count: u32| {
        let share = (at - (at >> shift << shift)) as f32 / (1 << shift) as f32;
        ((at >> shift) as usize, ((at >> shift) + 1).min(count - 1) as usize, share)
    };
    let columns: Vec<_> = (0..fine.size.x).map(|x| locate(x, coarse.x)).collect();
    let widen = |row: &[f32]| columns.iter().map(|&(west, east, u)| row[west] + (row[east] - row[west]) * u).collect();
    let wide: Vec<Vec<f32>> = sky.chunks(coarse.x as usize).map(widen).collect();
    let mut texels = Vec::with_capacity(fine.size.element_product() as usize);
    for (north, south, v) in (0..fine.size.y).map(|z| locate(z, coarse.y)) {
        // Adding 2^23 leaves the rounded value in the low bits. Unlike a saturating cast, it vectorises.
        let blend = |(north, south): (&f32, &f32)| [0, (north + (south - north) * v + 8_388_608.0).to_bits() as u8];
        texels.extend(wide[north].iter().zip(&wide[south]).map(blend));
    }
    texels
}
