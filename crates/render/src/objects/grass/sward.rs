//! What grows in a square round the eye, and the ground that it stands on. A job paints it.

use escarp_material::{Grass, GrassMaps, Painter, Square, Surface, Swatch};
use escarp_tiles::{Area, Pyramid};
use glam::{DVec2, IVec2, U8Vec4, UVec2, Vec2, Vec4};

/// In metres.
pub(super) const SIDE: u32 = 256;
/// The side in metres of the smallest squares whose bounds are kept. Those twice and four times as wide follow.
const FINEST_BOUNDS: u32 = 4;
const BOUNDS_LEVELS: u32 = 3;
const MOST_TEXELS: f64 = 508.0;

/// What some ground has at most.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub lowest: f32,
    pub highest: f32,
    /// As in [`GrassMaps::growth`].
    pub growth: U8Vec4,
}

impl Bounds {
    const BARE: Self = Self { lowest: f32::INFINITY, highest: f32::NEG_INFINITY, growth: U8Vec4::ZERO };

    fn union(self, other: Self) -> Self {
        let (lowest, highest) = (self.lowest.min(other.lowest), self.highest.max(other.highest));
        Self { lowest, highest, growth: self.growth.max(other.growth) }
    }
}

/// Where a sward is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// In metres from the map's.
    pub corner: DVec2,
    /// Of its maps, and of its heights. Their sides are the same all over a terrain.
    pub texels: Square,
    pub cells: Square,
    cell: DVec2,
}

impl Place {
    pub fn new(surface: &Surface, corner: DVec2) -> Self {
        let (cell, extent) = (surface.pyramid.cell(), surface.pyramid.extent());
        let span = (extent.min(DVec2::splat(SIDE.into())) / cell).max_element();
        let square = |level: i32| {
            let scale = f64::from(level).exp2();
            // An even origin keeps the cells' diagonals as they are on the map.
            let origin = ((corner.max(DVec2::ZERO) / cell / scale).as_ivec2() - 1) & !1;
            Square { level, origin, side: (span / scale).ceil() as usize + 4 }
        };
        let level = surface.finest_level().max((span / MOST_TEXELS).log2().ceil() as i32);
        Self { corner, texels: square(level), cells: square(level.max(0)), cell }
    }

    /// The scale and the offset that take metres from the corner to texels of `square`.
    pub fn transform(&self, square: Square) -> Vec4 {
        let texel = square.texel(self.cell);
        let offset = self.corner / texel - square.origin.as_dvec2();
        Vec4::from((texel.recip().as_vec2(), offset.as_vec2()))
    }

    /// The finest level that `pyramid` has of its heights.
    pub fn finest_loaded(&self, pyramid: &Pyramid) -> u32 {
        let sample = |at: DVec2| (at / self.cell).as_uvec2().min(pyramid.size() - 1);
        let area = Area { first: sample(self.corner), last: sample(self.corner + f64::from(SIDE)) };
        pyramid.finest_loaded(self.cells.level as u32, area)
    }

    /// The indices of the values of `square` that are interpolated within the smallest bounds `at` some place. Each
    /// value is `inset` from the corner of its texel.
    fn indices(&self, square: Square, at: UVec2, inset: f32) -> impl Iterator<Item = usize> + use<> {
        let (transform, most) = (self.transform(square), IVec2::splat(square.side as i32 - 1));
        let [scale, offset] = [Vec2::new(transform.x, transform.y), Vec2::new(transform.z, transform.w) - inset];
        let [from, to] = [at, at + 1].map(|corner| (corner * FINEST_BOUNDS).as_vec2() * scale + offset);
        let [first, last] = [from.floor(), to.ceil()].map(|end| end.as_ivec2().clamp(IVec2::ZERO, most).as_uvec2());
        Area { first, last }.iter().map(move |texel| texel.y as usize * square.side + texel.x as usize)
    }
}

pub(super) struct Sward {
    pub place: Place,
    pub maps: GrassMaps,
    /// For each cell, the height of its north-west corner, and 1 if it is a hole.
    pub heights: Vec<Vec2>,
    /// Finest first.
    bounds: Vec<Vec<Bounds>>,
}

impl Sward {
    pub fn paint(surface: &Surface, swatches: &[Swatch], kinds: &[Grass], place: Place) -> Self {
        profiling::scope!("paint grass");
        let Square { level, origin, side } = place.cells;
        let mut heights = vec![0.0; side * side];
        surface.pyramid.read_heights(level as u32, origin, side, &mut heights);
        let holes = place.cells.holes(&surface.pyramid);
        let mut sward = Self {
            place,
            maps: Painter::new(surface, place.texels).grass(kinds, swatches),
            heights: heights
                .into_iter()
                .zip(holes)
                .map(|(height, is_hole)| Vec2::new(height, is_hole.into()))
                .collect(),
            bounds: Vec::new(),
        };
        for level in 0..BOUNDS_LEVELS {
            let side = FINEST_BOUNDS << level;
            let of_quadrants =
                |at: UVec2| quadrants(at).map(|at| sward.bounds(at, side / 2)).fold(Bounds::BARE, Bounds::union);
            let squares = Area::of_size(UVec2::splat(SIDE / side)).iter();
            let bounds = squares.map(|at| if level == 0 { sward.measure(at) } else { of_quadrants(at) }).collect();
            sward.bounds.push(bounds);
        }
        sward
    }

    fn measure(&self, at: UVec2) -> Bounds {
        let Place { texels, cells, .. } = self.place;
        let heights = self.place.indices(cells, at, 0.0).map(|index| self.heights[index].x);
        let growths = self.place.indices(texels, at, 0.5).map(|index| U8Vec4::from(self.maps.growth[index]));
        let bare = Bounds { growth: growths.fold(U8Vec4::ZERO, U8Vec4::max), ..Bounds::BARE };
        heights.map(|height| Bounds { lowest: height, highest: height, ..bare }).fold(bare, Bounds::union)
    }

    /// Of the square `at` some place among those with this `side` in metres, which is a power of two up to 16.
    pub fn bounds(&self, at: UVec2, side: u32) -> Bounds {
        let kept = side.max(FINEST_BOUNDS);
        let at = at * side / kept;
        self.bounds[(kept / FINEST_BOUNDS).ilog2() as usize][(at.y * (SIDE / kept) + at.x) as usize]
    }
}

/// Those of a square, among the squares of half its side.
pub(super) fn quadrants(at: UVec2) -> impl Iterator<Item = UVec2> {
    [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].into_iter().map(move |quadrant| 2 * at + quadrant)
}
