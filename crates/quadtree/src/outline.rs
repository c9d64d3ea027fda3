//! Back-face culling and silhouette edges: a patch's own triangles in the panorama hide more and show less than its box.

use escarp_tiles::{Grid, TILE_CELLS};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use multiversion::multiversion;

use crate::Patch;
use crate::detail::Detail;
use crate::horizon::{Horizon, Scraps};
use crate::mesh::{ACROSS, ALONG, MORPHS, TRIANGLES};
use crate::panorama::Panorama;

/// A value for each triangle, or for each vertex and one more, so that loops over them vectorise.
type Lanes = [f32; 16];

#[derive(Clone, Copy, Default)]
pub(crate) struct Outline {
    /// Of each vertex.
    columns: Lanes,
    slopes: Lanes,
    /// A bit for each triangle that faces away from the eye.
    backs: u16,
}

impl Outline {
    /// Traces a patch, and says whether any of it faces the eye above the `horizon`. `heights` are its tile's.
    #[inline(always)]
    pub fn trace(&mut self, patch: &Patch, heights: &Grid<f32>, detail: &Detail, horizon: &Horizon) -> bool {
        // A patch that cannot be traced has no silhouette.
        self.backs = 0;
        let (width, in_tile) = (heights.size.x as i32, (patch.corner - patch.tile().at * TILE_CELLS).as_ivec2());
        let index = |at: IVec2| at.y * width + at.x;
        let (corner, first, second) = (index(in_tile), index(patch.step), index(patch.step.perp()));
        let mut drawn = Lanes::default();
        for (height, [i, j]) in drawn.iter_mut().zip(ALONG) {
            let Some(&stored) = heights.values.get((corner + first * i + second * j) as usize) else { return true };
            *height = stored;
        }
        for [vertex, before, after] in MORPHS {
            drawn[vertex] += (0.5 * (drawn[before] + drawn[after]) - drawn[vertex]) * (1.0 - patch.morph);
        }
        let (corner, cell) = (detail.relative(patch.corner << patch.level, 0.0), detail.cell_at(patch.level));
        let legs = [patch.step.as_vec2() * cell, patch.step.perp().as_vec2() * cell];
        project(self, &drawn, corner, legs, horizon)
    }

    pub fn has_silhouette(&self) -> bool {
        self.backs != 0
    }

    /// Ground can hide other ground only along the lines where it turns away from the eye.
    pub fn raise(&self, horizon: &mut Horizon, scraps: &mut Scraps) {
        let point = |vertex: u16| Vec2::new(self.columns[usize::from(vertex)], self.slopes[usize::from(vertex)]);
        for triangle in each_bit(self.backs) {
            let [a, b, c] = TRIANGLES[triangle];
            let (a, b, c) = (point(a), point(b), point(c));
            // It winds clockwise, so the edges along its top run from left to right.
            for ((left, right), across) in [(a, b), (b, c), (c, a)].into_iter().zip(ACROSS[triangle]) {
                if (self.backs & across == 0) & (left.x < right.x) {
                    scraps.add_line(horizon, left, right);
                }
            }
        }
    }
}

/// Fills in `outline`, unless the patch is not wholly ahead of the eye. Says whether any of it may show.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+avx512bw", "x86_64+avx2"))]
fn project(
    outline: &mut Outline,
    heights: &Lanes,
    corner: Vec3,
    [first, second]: [Vec2; 2],
    horizon: &Horizon,
) -> bool {
    let (mut x, mut y, mut is_ahead) = (Lanes::default(), Lanes::default(), true);
    let panorama = &horizon.panorama;
    let (at, first, second) = (panorama.turned(corner.xz()), panorama.turned(first), panorama.turned(second));
    for vertex in 0..16 {
        let (i, j) = (ALONG[vertex % 15][0] as f32, ALONG[vertex % 15][1] as f32);
        let per_depth = 1.0 / (at.y + i * first.y + j * second.y);
        x[vertex] = (at.x + i * first.x + j * second.x) * per_depth;
        y[vertex] = (heights[vertex] + corner.y) * per_depth;
        is_ahead &= (per_depth > 0.0) & (x[vertex].abs() < Panorama::FARTHEST);
    }
    if !is_ahead {
        return true;
    }
    let (mut from, mut to, mut top, mut backs) = (Lanes::default(), Lanes::default(), Lanes::default(), 0);
    let ((xa, xb, xc), (ya, yb, yc)) = (corners(&x), corners(&y));
    for t in 0..TRIANGLES.len() {
        (from[t], to[t]) = (xa[t].min(xb[t]).min(xc[t]), xa[t].max(xb[t]).max(xc[t]));
        top[t] = ya[t].max(yb[t]).max(yc[t]);
        // Rounding could turn a triangle over if it is nearly edge on.
        let doubt = panorama.slack.x * (top[t] - ya[t].min(yb[t]).min(yc[t])) + panorama.slack.y * (to[t] - from[t]);
        backs |= u16::from((xb[t] - xa[t]) * (yc[t] - ya[t]) + doubt < (yb[t] - ya[t]) * (xc[t] - xa[t])) << t;
    }
    *outline = Outline { columns: x, slopes: y, backs };
    each_bit(!backs).any(|t| !horizon.hides(from[t], to[t], top[t]))
}

/// The values at each triangle's first corner, at its second and at its third.
#[inline(always)]
fn corners(at_vertices: &Lanes) -> (Lanes, Lanes, Lanes) {
    let (mut a, mut b, mut c) = (Lanes::default(), Lanes::default(), Lanes::default());
    for (corner, values) in [&mut a, &mut b, &mut c].into_iter().enumerate() {
        for triangle in 0..16 {
            values[triangle] = at_vertices[usize::from(TRIANGLES[triangle][corner])];
        }
    }
    (a, b, c)
}

fn each_bit(mut bits: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
