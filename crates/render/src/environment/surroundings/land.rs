//! Makes up the land beyond the map, by mirrored repetition of the map's outer band, with domain warping.
//!
//! It is rings around the map's edge. Each point has a *source*, which lies beyond the edge too, and shows the place on
//! the map that this folds back to. Sources fall behind as the rings widen, so that distant shapes are large enough to see.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use escarp_material::Surface;
use escarp_tiles::Pyramid;
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles, vec2};

/// The share of the map's side that is mirrored, as in `shaders/environment/surroundings.wesl`. It leaves out the middle,
/// where a map has its landmarks.
const BAND: f32 = 0.25;
/// In metres. Haze has hidden everything by then.
const REACH: f32 = 1e6;
/// How much farther apart each two rings' sources are than the two before.
const RING_GROWTH: f32 = 1.06;
/// How far sources stray, which hides the symmetry, as a share of the map's longer side.
const WARP: f32 = 0.03;
/// A sea floor falls by this much for each metre from the map, so that the depth buffer can tell it from the water.
pub(super) const SEA_FLOOR_SLOPE: f32 = 0.002;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(super) struct Vertex {
    /// In the terrain's own space.
    pub position: Vec3,
    pub source: Vec2,
    /// The slope of its skyline to the east, south, west and north, from 0 to 1.
    pub skyline: [u8; 4],
}

/// Rings of vertices, from the nearest. Each runs clockwise from the north-west, and starts a side every quarter.
pub(super) struct Land {
    pub columns: usize,
    pub vertices: Vec<Vertex>,
}

/// The point that is a `share` of the way round a map, and so many metres `out` from its edge.
pub(super) fn around(extent: Vec2, share: f32, out: f32) -> Vec2 {
    let (side, along) = ((share * 4.0) as usize % 4, (share * 4.0).fract() * 2.0 - 1.0);
    let on_square = [vec2(along, -1.0), vec2(1.0, along), vec2(-along, 1.0), vec2(-1.0, -along)][side];
    extent / 2.0 + on_square * (extent / 2.0 + out)
}

impl Land {
    /// `None` if the sea lies all round, or if voids along the edge leave it nothing to join.
    pub fn new(surface: &Surface) -> Option<Self> {
        let (coarse, water) = (Coarse::new(&surface.pyramid), surface.water_level.unwrap_or(f32::MIN));
        let extent = coarse.extent;
        let columns = 4 * surface.pyramid.size().max_element().next_power_of_two().clamp(32, 128) as usize;
        let shares = || (0..columns).map(|column| column as f32 / columns as f32);
        let edge = || shares().map(|share| around(extent, share, 0.0));
        let mut wetness = Vec::from_iter(edge().map(|at| f32::from(coarse.height(at) < water)));
        if !wetness.contains(&0.0) || edge().filter(|&at| coarse.is_hole(at)).count() * 20 > columns {
            return None;
        }

        let (half, mut vertices) = (extent.max_element() / 2.0, Vec::new());
        let (mut depth, mut step, mut out) = (0.0, 8.0 * half / columns as f32, 0.0);
        while out < REACH.max(4.0 * half) {
            (depth, step) = (depth + step, step * RING_GROWTH);
            out = half * (depth / half).exp_m1();
            vertices.extend(shares().zip(&wetness).map(|(share, &wetness)| {
                let source = warped(around(extent, share, depth), 2.0 * half, depth);
                let (at, mirrored) = (around(extent, share, out), coarse.height(folded(source, extent)));
                let height = sunk(mirrored, water, wetness, out);
                Vertex { position: at.extend(height).xzy(), source, skyline: [0; 4] }
            }));
            // Inlets close, and headlands end.
            wetness = blurred(&wetness, (depth / step) as usize / 3 + 1);
        }
        let mut land = Self { columns, vertices };
        land.find_skylines();
        Some(land)
    }

    pub fn rings(&self) -> usize {
        self.vertices.len() / self.columns
    }

    /// Horizon mapping (Max, 1988), from a few neighbours along each vertex's ring and column.
    fn find_skylines(&mut self) {
        let columns = self.columns;
        for index in 0..self.vertices.len() {
            let (own, ring_start) = (self.vertices[index].position, index - index % columns);
            let mut slopes = [0.0_f32; 4];
            for stride in [1, 2, 4, 7, 12] {
                let beside = [index + stride, index + columns - stride].map(|it| ring_start + it % columns);
                let [inward, outward] = [index.wrapping_sub(stride * columns), index + stride * columns];
                for other in [beside[0], beside[1], inward, outward] {
                    let Some(other) = self.vertices.get(other).filter(|it| it.position.y > own.y) else { continue };
                    let to = other.position - own;
                    let way = if to.x.abs() > to.z.abs() { [0, 2] } else { [1, 3] }[usize::from(to.x + to.z < 0.0)];
                    slopes[way] = slopes[way].max(to.y / to.xz().length());
                }
            }
            self.vertices[index].skyline = slopes.map(|slope| (slope * 255.0) as u8);
        }
    }
}

/// A `source` that is at a `depth` beyond a map with this longer `side`, moved by smooth waves that start at the edge.
fn warped(source: Vec2, side: f32, depth: f32) -> Vec2 {
    let wave = |turns: Vec2, phase: f32| (TAU * source.dot(turns) / side + phase).sin();
    let east = wave(vec2(1.3, 0.9), 1.0) + 0.5 * wave(vec2(-2.1, 3.1), 4.0);
    let south = wave(vec2(-1.1, 1.4), 2.5) + 0.5 * wave(vec2(2.9, 1.9), 0.3);
    source + vec2(east, south) * (0.45 * depth).min(WARP * side)
}

/// The place on the map that a `source` shows. The shader has the same sums.
fn folded(source: Vec2, extent: Vec2) -> Vec2 {
    let (beyond, band) = ((-source).max(source - extent).max(Vec2::ZERO), extent * BAND);
    let inward = band - (beyond % (2.0 * band) - band).abs();
    source.clamp(Vec2::ZERO, extent) - inward * source.signum()
}

/// A `height` that is so many metres `out`, drawn under the `water` where the edge before it is mostly wet.
fn sunk(height: f32, water: f32, wetness: f32, out: f32) -> f32 {
    let floor = height.min(water) - SEA_FLOOR_SLOPE * out;
    let share = if height < water { 1.0 } else { (wetness * 2.0 - 0.6).clamp(0.0, 1.0) };
    if share > 0.0 { height + (floor - height) * share } else { height }
}

/// The means of a ring of `values` over so many to each side.
fn blurred(values: &[f32], radius: usize) -> Vec<f32> {
    let (count, width) = (values.len(), 2 * radius + 1);
    let sum = |first: usize| (first..first + width).map(|index| values[index % count]).sum::<f32>();
    (0..count).map(|index| sum(index + count - radius % count) / width as f32).collect()
}

/// The finest level of a pyramid that is one tile, which is always in memory.
struct Coarse<'a> {
    pyramid: &'a Pyramid,
    level: u32,
    extent: Vec2,
    cell: Vec2,
}

impl<'a> Coarse<'a> {
    fn new(pyramid: &'a Pyramid) -> Self {
        let level = (0..).find(|&level| pyramid.layout().tiles(level).max_element() == 1).unwrap_or_default();
        let cell = pyramid.cell().as_vec2() * (1 << level) as f32;
        Self { pyramid, level, extent: pyramid.extent().as_vec2(), cell }
    }

    fn height(&self, at: Vec2) -> f32 {
        let (first, share) = ((at / self.cell).floor().as_ivec2(), (at / self.cell).fract_gl());
        let row = |first: IVec2| {
            let [west, east] = [first, first + IVec2::X].map(|sample| self.pyramid.sample(self.level, sample));
            west + (east - west) * share.x
        };
        row(first) * (1.0 - share.y) + row(first + IVec2::Y) * share.y
    }

    fn is_hole(&self, at: Vec2) -> bool {
        let mut hole = [false];
        self.pyramid.read_holes(self.level, (at / self.cell).round().as_ivec2(), 1, &mut hole);
        hole[0]
    }
}
