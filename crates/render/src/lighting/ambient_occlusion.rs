//! Ambient occlusion of a height field: the share of the sky that each sample sees, from soft shadows in 16 directions.
//!
//! A shadow is found as in Timonen and Westerholm's horizon sweeps, but by a few taps in each of ever coarser rings.
//! The result depends only on where a sample is, so pages meet without a seam.

use escarp_material::Surface;
use escarp_tiles::Layout;
use glam::{IVec2, Vec2, Vec3Swizzles};

use crate::Sun;
use crate::lighting::grid::Grid;

const DIRECTIONS: u16 = 16;
/// Each direction stands for this many radians of sky.
const SOFTNESS: f32 = 0.5;
/// How many samples away the innermost ring taps. The others leave the first two to the ring inside them.
const TAPS: [u8; 6] = [1, 2, 3, 4, 6, 8];
const APRON: i32 = 9;
/// The last reaches 2,048 of the first's samples.
const MOST_RINGS: usize = 5;

/// The samples that [`open_sky`] reads.
pub(crate) fn reads(layout: &Layout, grid: Grid) -> impl Iterator<Item = Grid> {
    rings(layout, grid).map(|ring| ring.grown(APRON))
}

fn rings(layout: &Layout, grid: Grid) -> impl Iterator<Item = Grid> {
    let across = u64::from(layout.size().max_element());
    let wider = move |ring: &Grid| ((APRON as u64) << ring.level < across).then(|| ring.coarser());
    std::iter::successors(Some(grid), wider).take(MOST_RINGS)
}

/// For each sample, out of 255.
pub(crate) fn open_sky(surface: &Surface, grid: Grid) -> Vec<u8> {
    let layout = surface.pyramid.layout();
    let read = |grid: Grid| Ring { grid, cell: grid.cell(layout), heights: grid.grown(APRON).lit_surface(surface) };
    let rings: Vec<_> = rings(layout, grid).map(read).collect();
    let mut sums = vec![0.0; grid.len()];
    for beam in (0..DIRECTIONS).map(Beam::new) {
        let (shadows, contact) = (shadows(&rings, beam, &TAPS), 0.6 * beam.step(rings[0].cell));
        for (z, sums) in sums.chunks_mut(grid.width()).enumerate() {
            let (grounds, start) = (rings[0].row(z, IVec2::ZERO), z * grid.width());
            let shadows = shadows.heights[start..].iter().zip(&shadows.distances[start..]);
            for ((sum, ground), (height, distance)) in sums.iter_mut().zip(grounds).zip(shadows) {
                *sum += ((ground - height) / (distance * SOFTNESS + contact) + 0.5).clamp(0.0, 1.0);
            }
        }
    }
    // Level ground loses a sixth to the softness, and the highest sky is always open.
    sums.into_iter().map(|sum| (sum * (255.0 * 1.05 / f32::from(DIRECTIONS)) + 30.5) as u8).collect()
}

/// Light from one part of the sky.
#[derive(Clone, Copy)]
struct Beam {
    /// A unit vector over the ground.
    to_light: Vec2,
    /// Metres up for each metre along.
    rise: f32,
}

impl Beam {
    /// A golden-angle spiral over the lower sky, since the ground rarely hides the rest.
    fn new(index: u16) -> Self {
        let elevation = 6.0 + 44.0 * (f32::from(index) + 0.5) / f32::from(DIRECTIONS);
        let direction = Sun { azimuth: f32::from(index) * 137.508, elevation }.direction();
        Self { to_light: direction.xz().normalize(), rise: direction.y / direction.xz().length() }
    }

    /// Metres from one row or column to the next, whichever it crosses more of.
    fn step(self, cell: Vec2) -> f32 {
        (self.to_light / cell).abs().max_element().recip()
    }
}

/// For each sample of a grid, the top of the shadow and the metres back to what casts it.
struct Shadows {
    heights: Vec<f32>,
    distances: Vec<f32>,
}

/// Over the first of `rings`.
fn shadows(rings: &[Ring], beam: Beam, taps: &[u8]) -> Shadows {
    let (ring, grid) = (&rings[0], rings[0].grid);
    let mut found = if rings.len() > 1 {
        let far = shadows(&rings[1..], beam, &TAPS[2..]);
        Shadows { heights: grid.enlarge(&far.heights), distances: grid.enlarge(&far.distances) }
    } else {
        Shadows { heights: vec![f32::MIN; grid.len()], distances: vec![0.0; grid.len()] }
    };
    taps.iter().for_each(|&tap| ring.tap(beam, tap, &mut found));
    found
}

struct Ring {
    grid: Grid,
    cell: Vec2,
    /// With the apron.
    heights: Vec<f32>,
}

impl Ring {
    /// The heights at `offset` from each sample of a row.
    fn row(&self, z: usize, offset: IVec2) -> &[f32] {
        let at = offset + IVec2::new(0, z as i32) + APRON;
        &self.heights[(at.y * (self.grid.size.x + 2 * APRON) + at.x) as usize..][..self.grid.width()]
    }

    /// Raises the shadows to those of the ground that is so many `steps` toward the light.
    fn tap(&self, beam: Beam, steps: u8, shadows: &mut Shadows) {
        let distance = f32::from(steps) * beam.step(self.cell);
        let offset = beam.to_light * distance / self.cell;
        let minor = if offset.x.abs() < offset.y.abs() { Vec2::X } else { Vec2::Y };
        let before = Vec2::select(minor.cmpeq(Vec2::ONE), offset.floor(), offset.round());
        let (share, drop) = ((offset - before).dot(minor), distance * beam.rise);
        let [before, after] = [before, before + minor].map(|offset| offset.as_ivec2());
        let width = self.grid.width();
        for (z, row) in shadows.heights.chunks_mut(width).zip(shadows.distances.chunks_mut(width)).enumerate() {
            let casters = self.row(z, before).iter().zip(self.row(z, after));
            for ((height, held), (before, after)) in row.0.iter_mut().zip(row.1).zip(casters) {
                let cast = before + (after - before) * share - drop;
                (*height, *held) = if cast > *height { (cast, distance) } else { (*height, *held) };
            }
        }
    }
}
