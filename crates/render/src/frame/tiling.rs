//! Divides a picture that is too large to draw at once into tiles that overlap.

use std::ops::Range;

use escarp_quadtree::View;
use glam::{Mat4, UVec2, Vec2};

/// Tiles start at multiples of this many pixels, so that all share one grid of bloom texels.
const GRID: u32 = super::post::BLOOM_SHRINK;
/// The pixels that a tile draws beyond those that it gives. Bloom reaches nearly this far, and nothing else as far.
const GUARD: u32 = 10 * GRID;
/// A smaller tile would be mostly guard.
pub(super) const SMALLEST_TILE: u32 = 3 * GUARD;

/// A rectangle of a picture.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tile {
    /// The first pixel that is drawn.
    pub origin: UVec2,
    /// The columns and rows of the picture that it gives.
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

pub(super) struct Tiling {
    /// Of the picture.
    pub size: UVec2,
    /// Of what is drawn for each tile.
    pub tile_size: UVec2,
    pub tiles: Vec<Tile>,
}

impl Tiling {
    /// With as few tiles as can be, each as small as it can be, and none over `largest` pixels a side.
    pub fn new(size: UVec2, largest: u32) -> Self {
        if size.max_element() <= largest {
            let whole = Tile { origin: UVec2::ZERO, columns: 0..size.x, rows: 0..size.y };
            return Self { size, tile_size: size, tiles: vec![whole] };
        }
        let [across, down] = size.to_array().map(|length| Axis::new(length, largest));
        let tile = |row: u32, column: u32| Tile {
            origin: UVec2::new(across.origin(column), down.origin(row)),
            columns: across.given(column),
            rows: down.given(row),
        };
        let tiles = (0..down.count).flat_map(|row| (0..across.count).map(move |column| tile(row, column))).collect();
        Self { size, tile_size: UVec2::new(across.drawn, down.drawn), tiles }
    }

    pub fn is_tiled(&self) -> bool {
        self.tiles.len() > 1
    }

    pub fn crop(&self, tile: &Tile) -> Crop {
        let size = self.size.as_vec2();
        Crop { corner: tile.origin.as_vec2() / size, extent: self.tile_size.as_vec2() / size }
    }
}

/// The tiles along one side of a picture.
#[derive(Clone, Copy)]
struct Axis {
    length: u32,
    count: u32,
    /// From one tile's origin to the next.
    stride: u32,
    drawn: u32,
}

impl Axis {
    fn new(length: u32, largest: u32) -> Self {
        let (padded, largest) = (length.next_multiple_of(GRID), largest / GRID * GRID);
        if padded <= largest {
            return Self { length, count: 1, stride: padded, drawn: padded };
        }
        // The picture's own edges need no guard.
        let count = (padded - 2 * GUARD).div_ceil(largest - 2 * GUARD);
        let stride = (padded - 2 * GUARD).div_ceil(count).next_multiple_of(GRID);
        Self { length, count, stride, drawn: stride + 2 * GUARD }
    }

    fn origin(self, index: u32) -> u32 {
        (index * self.stride).min(self.length.next_multiple_of(GRID) - self.drawn)
    }

    fn given(self, index: u32) -> Range<u32> {
        let start = |index: u32| match index {
            0 => 0,
            _ if index == self.count => self.length,
            _ => index * self.stride + GUARD,
        };
        start(index)..start(index + 1)
    }
}

/// A rectangle in the texture coordinates of a whole picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Crop {
    pub corner: Vec2,
    pub extent: Vec2,
}

impl Crop {
    pub const WHOLE: Self = Self { corner: Vec2::ZERO, extent: Vec2::ONE };

    /// The off-centre view that sees just this of the `whole` one, in so many pixels.
    pub fn of(self, whole: &View, size: UVec2) -> View {
        let middle = (2.0 * self.corner + self.extent - 1.0) * Vec2::new(1.0, -1.0);
        let zoom = Mat4::from_scale(self.extent.recip().extend(1.0)) * Mat4::from_translation(-middle.extend(0.0));
        View { projection: zoom * whole.projection, size, ..*whole }
    }
}

#[test]
fn tiles_fit_the_limit_and_give_every_pixel_once_from_within_their_guards() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let (length, largest) = (random.u32(1..=16_384), random.u32(SMALLEST_TILE..=4096));
        let (axis, mut next) = (Axis::new(length, largest), 0);
        assert!(axis.drawn <= largest && axis.drawn.is_multiple_of(GRID), "{length} in {largest}");
        for (origin, given) in (0..axis.count).map(|index| (axis.origin(index), axis.given(index))) {
            let needed = given.start.saturating_sub(GUARD)..(given.end + GUARD).min(length);
            assert!(origin <= needed.start && needed.end <= origin + axis.drawn, "{length} in {largest}");
            assert!(origin.is_multiple_of(GRID) && origin + axis.drawn < length + GRID, "{length} in {largest}");
            assert!(given.start == next && !given.is_empty(), "{length} in {largest}");
            next = given.end;
        }
        assert_eq!(next, length);
    }
}
