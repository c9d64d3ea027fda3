//! How much of the sun and of the sky each point of the map sees.

use escarp_material::Surface;
use escarp_tiles::{Cover, Pyramid};
use glam::{DVec2, IVec2, UVec2};
use rayon::prelude::*;

use crate::Sun;
use crate::shadow::Relief;

/// Larger maps are shadowed at a coarser level.
const MOST_SAMPLES: u32 = 4097;
/// Sky light changes slowly, so it is found on a coarser grid still.
const MOST_SKY_SAMPLES: u32 = 1025;
const SKY_DIRECTIONS: u16 = 16;
/// About the sun's real width, in radians.
const SUN_SOFTNESS: f32 = 0.01;
const SKY_SOFTNESS: f32 = 0.5;

/// A level of the pyramid, taken whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice {
    level: u32,
    pub size: UVec2,
    pub cell: DVec2,
}

impl Lattice {
    /// The finest that has at most `most` samples a side.
    pub fn within(pyramid: &Pyramid, most: u32) -> Self {
        let cells = pyramid.size() - 1;
        let level = cells.max_element().div_ceil(most - 1).next_power_of_two().ilog2();
        let size = cells.map(|cells| cells.div_ceil(1 << level)) + 1;
        Self { level, size, cell: pyramid.cell() * f64::from(1 << level) }
    }

    /// The one that the light map and the water's depths share.
    pub fn for_light(pyramid: &Pyramid, largest_texture: u32) -> Self {
        Self::within(pyramid, MOST_SAMPLES.min(largest_texture))
    }

    /// The heights, with `in_holes` for the holes.
    pub fn heights(self, pyramid: &Pyramid, in_holes: f32) -> Vec<f32> {
        let width = self.size.x as usize;
        let mut heights = vec![0.0; width * self.size.y as usize];
        heights.par_chunks_mut(width).enumerate().for_each(|(z, row)| {
            let origin = IVec2::new(0, z as i32);
            pyramid.read_heights(self.level, origin, width, row);
            if pyramid.bounds().cover >= Cover::Holed {
                let mut holes = vec![false; width];
                pyramid.read_holes(self.level, origin, width, &mut holes);
                row.iter_mut().zip(holes).filter(|(_, hole)| *hole).for_each(|(height, _)| *height = in_holes);
            }
        });
        heights
    }

    /// What light falls on: the ground, or the water over it.
    fn relief(self, surface: &Surface) -> Relief {
        let mut heights = self.heights(&surface.pyramid, surface.pyramid.bounds().min);
        if let Some(water) = surface.water_level {
            heights.iter_mut().for_each(|height| *height = height.max(water));
        }
        Relief::new(self.size, self.cell.as_vec2(), heights)
    }
}

/// The terrain's shadows and ambient occlusion, for the whole map.
pub struct LightMap {
    pub(crate) lattice: Lattice,
    /// Sun and sky for each sample.
    pub(crate) texels: Vec<[u8; 2]>,
}

impl LightMap {
    /// Works on all cores, at the finest level that fits a texture `largest_texture` texels a side.
    pub fn new(surface: &Surface, sun: Sun, largest_texture: u32) -> Self {
        let lattice = Lattice::for_light(&surface.pyramid, largest_texture);
        let coarse = Lattice::within(&surface.pyramid, MOST_SKY_SAMPLES.min(largest_texture));
        let mut map = Self { lattice, texels: enlarge(&open_sky(&coarse.relief(surface)), coarse, lattice) };
        map.move_sun(surface, sun);
        map
    }

    /// Casts the shadows afresh.
    pub fn move_sun(&mut self, surface: &Surface, sun: Sun) {
        let lit = match sun.elevation > 0.0 {
            true => self.lattice.relief(surface).sweep(sun.direction(), SUN_SOFTNESS, 0.5),
            false => vec![0; self.texels.len()],
        };
        self.texels.iter_mut().zip(lit).for_each(|(texel, lit)| texel[0] = lit);
    }

    /// At world `(x, z)`, as the shaders read it: over 0.5 in sunlight, and then the share of the sky that is open.
    pub fn at(&self, ground: DVec2) -> [f32; 2] {
        let (size, at) = (self.lattice.size, (ground / self.lattice.cell).max(DVec2::ZERO));
        let texel = |at: UVec2| glam::U8Vec2::from(self.texels[(at.y * size.x + at.x) as usize]).as_vec2() / 255.0;
        let first = at.as_uvec2().min(size - 2);
        let share = (at - first.as_dvec2()).min(DVec2::ONE).as_vec2();
        let row = |first: UVec2| texel(first).lerp(texel(first + UVec2::X), share.x);
        row(first).lerp(row(first + UVec2::Y), share.y).into()
    }
}

/// The share of the sky that each sample sees, out of 255.
fn open_sky(relief: &Relief) -> Vec<f32> {
    let sweep = |index: u16| {
        // A golden-angle spiral over the lower sky, since the ground rarely hides the rest.
        let elevation = 6.0 + 44.0 * (f32::from(index) + 0.5) / f32::from(SKY_DIRECTIONS);
        relief.sweep(Sun { azimuth: f32::from(index) * 137.508, elevation }.direction(), SKY_SOFTNESS, f32::INFINITY)
    };
    let sweeps: Vec<_> = (0..SKY_DIRECTIONS).into_par_iter().map(sweep).collect();
    let mut sums = vec![0_u16; sweeps[0].len()];
    sweeps.iter().for_each(|lit| sums.iter_mut().zip(lit).for_each(|(sum, &lit)| *sum += u16::from(lit)));
    // Level ground loses a sixth to the softness, and the highest sky is always open.
    sums.into_iter().map(|sum| (f32::from(sum) / f32::from(SKY_DIRECTIONS) * 1.05 + 30.0).min(255.0)).collect()
}

fn enlarge(sky: &[f32], coarse: Lattice, fine: Lattice) -> Vec<[u8; 2]> {
    let (width, shift) = (coarse.size.x as usize, coarse.level - fine.level);
    let locate = |at: usize, count: usize| {
        let share = (at - (at >> shift << shift)) as f32 / (1 << shift) as f32;
        (at >> shift, ((at >> shift) + 1).min(count - 1), share)
    };
    let mut texels = vec![[0; 2]; fine.size.element_product() as usize];
    texels.par_chunks_mut(fine.size.x as usize).enumerate().for_each(|(z, row)| {
        let (north, south, v) = locate(z, coarse.size.y as usize);
        let rows = sky[north * width..][..width].iter().zip(&sky[south * width..]);
        let blended: Vec<_> = rows.map(|(north, south)| north + (south - north) * v).collect();
        for (x, texel) in row.iter_mut().enumerate() {
            let (west, east, u) = locate(x, width);
            texel[1] = (blended[west] + (blended[east] - blended[west]) * u) as u8;
        }
    });
    texels
}
