//! Pictures laid over the map: splat maps, masks, colour maps and aerial photos.
//!
//! A picture is either whole in memory, or cut up among a pack's tiles. Each of its mips then lies in the coarsest
//! level of tiles that is painted from it. The pieces are the picture's own pixels, so both paint the same.

use escarp_tiles::{Area, Grid, Layout, Pyramid, TILE_CELLS, TileId};
use glam::{DVec2, IVec2, UVec2, Vec4};
use image::{RgbaImage, imageops};
use serde::{Deserialize, Serialize};

use crate::Square;

/// A mip is left out of a pack if a tile's piece of it would have more pixels: over about 16×16 to a cell.
const MOST_PIECE_PIXELS: f64 = 2100.0 * 2100.0;

/// A picture and the rectangle of the world that it covers.
#[derive(Debug)]
pub struct Overlay {
    shape: OverlayDescription,
    /// Each half the size of the one before. There are none if the pixels are in the tiles.
    mips: Vec<RgbaImage>,
}

/// All of an [`Overlay`] but its pixels, for a pack's metadata.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OverlayDescription {
    size: UVec2,
    /// The bits of the north-west and south-east corners, which no text format can then round.
    corners: [[i64; 2]; 2],
    channels: u8,
    /// Which it is, of how many that take turns in [`Tile::pictures`](escarp_tiles::Tile::pictures).
    turn: [u16; 2],
}

impl Overlay {
    /// `corners` are the world `(x, z)` of the picture's outer north-west and south-east corners. `None` if
    /// there are no pixels, or they do not fill `size`.
    pub fn new(size: UVec2, pixels: Vec<[u8; 4]>, corners: [DVec2; 2]) -> Option<Self> {
        let channels = match pixels.iter().all(|pixel| pixel[3] == 255) {
            true if pixels.iter().all(|&[r, g, b, _]| r == g && g == b) => 1,
            true => 3,
            false => 4,
        };
        let whole = RgbaImage::from_raw(size.x, size.y, pixels.into_flattened()).filter(|_| size.min_element() > 0)?;
        let halve = |finer: &RgbaImage| {
            let (width, height) = finer.dimensions();
            (width.max(height) > 1).then(|| imageops::thumbnail(finer, width.div_ceil(2), height.div_ceil(2)))
        };
        let corners = corners.map(|corner| corner.to_array().map(|metres| metres.to_bits() as i64));
        let shape = OverlayDescription { size, corners, channels, turn: [0, 1] };
        Some(Self { shape, mips: std::iter::successors(Some(whole), halve).collect() })
    }

    /// One whose pixels are in the tiles, as [`Self::cut`] put them. `None` if the description makes no sense.
    pub fn streamed(description: OverlayDescription) -> Option<Self> {
        let OverlayDescription { size, channels, turn: [turn, turns], .. } = description;
        let overlay = Self { shape: description, mips: Vec::new() };
        let has_size = size.min_element() > 0 && size.max_element() < 1 << 31;
        let is_placed = overlay.pixel().is_finite() && overlay.pixel().min_element() > 0.0;
        (has_size && is_placed && matches!(channels, 1 | 3 | 4) && turn < turns).then_some(overlay)
    }

    /// Describes each of the `overlays` that a pack is to hold.
    pub fn describe(overlays: &[&Self]) -> Vec<OverlayDescription> {
        let turns = overlays.len() as u16;
        (0..turns).zip(overlays).map(|(turn, it)| OverlayDescription { turn: [turn, turns], ..it.shape }).collect()
    }

    /// The pictures of one tile of that pack. The `overlays` are the same. Any that are streamed take their pixels
    /// from those that the same tile of their own pack has `packed`.
    pub fn cut(overlays: &[&Self], layout: &Layout, id: TileId, packed: &[Grid<[u8; 4]>]) -> Vec<Grid<[u8; 4]>> {
        let mut pictures = Vec::new();
        for (turn, overlay) in overlays.iter().enumerate() {
            for mip in overlay.packed_mips(layout).into_iter().filter(|mip| mip.level == id.level) {
                let picture = overlay.piece(layout, mip, id.at).and_then(|area| match overlay.mips.get(mip.index) {
                    Some(whole) => Some(Grid::cut_from(whole.as_chunks().0, whole.width(), area)),
                    None => packed.get(overlay.slot(mip)).cloned(),
                });
                let Some(picture) = picture else { continue };
                let slot = mip.rank * overlays.len() + turn;
                pictures.resize(pictures.len().max(slot + 1), Grid::filled(UVec2::ZERO, [0; 4]));
                pictures[slot] = picture;
            }
        }
        pictures
    }

    /// As a splat map: 1 if it is a grey mask, 3 if it is opaque, and otherwise 4.
    pub fn channels(&self) -> usize {
        self.shape.channels.into()
    }

    /// A pixel's size in metres.
    pub(crate) fn pixel(&self) -> DVec2 {
        let [north_west, south_east] = self.corners();
        (south_east - north_west) / self.shape.size.as_dvec2()
    }

    /// Its value, from 0 to 1, at each texel of `square`; zero beyond its edge. Where the tile that holds its pixels
    /// is missing, a coarser one stands in.
    pub(crate) fn resample(&self, square: Square, pyramid: &Pyramid) -> Vec<Vec4> {
        let layout = pyramid.layout();
        let wanted = (self.mip_for_cells(layout) + square.level).clamp(0, self.last_mip() as i32) as usize;
        if let Some(whole) = self.mips.get(wanted) {
            let size = UVec2::from(whole.dimensions());
            let piece = Piece { pixels: whole.as_chunks().0, area: Area::of_size(size), mip_size: size };
            return self.per_texel(square, layout, |_, share| piece.blend(share));
        }
        // Each mip remembers the last tile that it looked in, which is nearly always the next one too.
        let usable = self.packed_mips(layout).into_iter().filter(|mip| mip.index >= wanted);
        let mut mips: Vec<_> = usable.map(|mip| (mip, UVec2::MAX, None)).collect();
        self.per_texel(square, layout, |world, share| {
            let cell = (world / layout.cell()).as_uvec2().min(layout.size() - 2);
            let look = |(mip, last, piece): &mut (Mip, UVec2, Option<_>)| {
                let at = (cell >> mip.level) / TILE_CELLS;
                if *last != at {
                    (*last, *piece) = (at, self.resident_piece(pyramid, *mip, at));
                }
                *piece
            };
            mips.iter_mut().find_map(look).map_or(Vec4::ZERO, |piece| piece.blend(share))
        })
    }

    /// Asks for the `value` at each texel on the picture, by its place in the world and across the picture.
    fn per_texel(&self, square: Square, layout: &Layout, mut value: impl FnMut(DVec2, DVec2) -> Vec4) -> Vec<Vec4> {
        let (texel, map, [north_west, south_east]) = (square.texel(layout.cell()), layout.extent(), self.corners());
        let at = |index: usize| {
            let within = IVec2::new((index % square.side) as i32, (index / square.side) as i32);
            let world = (((square.origin + within).as_dvec2() + 0.5) * texel).clamp(DVec2::ZERO, map);
            let share = (world - north_west) / (south_east - north_west);
            if share.cmpge(DVec2::ZERO).all() && share.cmple(DVec2::ONE).all() {
                value(world, share)
            } else {
                Vec4::ZERO
            }
        };
        (0..square.area()).map(at).collect()
    }

    fn corners(&self) -> [DVec2; 2] {
        self.shape.corners.map(|corner| corner.map(|bits| f64::from_bits(bits as u64)).into())
    }

    fn last_mip(&self) -> usize {
        self.shape.size.max_element().next_power_of_two().ilog2() as usize
    }

    /// The mip whose pixels are nearest in size to the cells. It is below 0 if even the picture's own are larger.
    fn mip_for_cells(&self, layout: &Layout) -> i32 {
        (layout.cell() / self.pixel()).min_element().log2().round().clamp(-64.0, 64.0) as i32
    }

    /// The mips that a pack holds, finest first.
    fn packed_mips(&self, layout: &Layout) -> Vec<Mip> {
        let (top, last, for_cells) = (layout.top().level, self.last_mip(), self.mip_for_cells(layout));
        let mut mips: Vec<Mip> = Vec::new();
        for index in 0..=last {
            let level = if index == last { top } else { (index as i32 - for_cells).clamp(0, top as i32) as u32 };
            let size = self.shape.size.map(|side| side.div_ceil(1 << index));
            let tile = layout.cell() * f64::from(TILE_CELLS << level) / self.pixel() / f64::from(1u32 << index);
            if tile.min(size.as_dvec2()).element_product() <= MOST_PIECE_PIXELS {
                let rank = mips.iter().filter(|finer| finer.level == level).count();
                mips.push(Mip { index, size, level, rank });
            }
        }
        mips
    }

    /// The pixels of a mip that the tile `at` holds: all that a point on the tile blends, and one more all round.
    fn piece(&self, layout: &Layout, mip: Mip, at: UVec2) -> Option<Area> {
        let (Area { first, last }, [north_west, south_east]) = (TileId { level: mip.level, at }.area(), self.corners());
        let [first, last] = [first, last.min(layout.size() - 1)].map(|sample| {
            (sample.as_dvec2() * layout.cell() - north_west) / (south_east - north_west) * mip.size.as_dvec2()
        });
        let is_touched = last.cmpge(DVec2::NEG_ONE).all() && first.cmple(mip.size.as_dvec2() + 1.0).all();
        let [first, last] = [first - 1.5, last + 1.5].map(|pixel| pixel.as_uvec2().min(mip.size - 1));
        is_touched.then_some(Area { first, last })
    }

    /// Where a mip is among a tile's pictures.
    fn slot(&self, mip: Mip) -> usize {
        let [turn, turns] = self.shape.turn.map(usize::from);
        mip.rank * turns + turn
    }

    fn resident_piece<'a>(&self, pyramid: &'a Pyramid, mip: Mip, at: UVec2) -> Option<Piece<'a>> {
        let picture = pyramid.tile(TileId { level: mip.level, at })?.pictures.get(self.slot(mip))?;
        let area = self.piece(pyramid.layout(), mip, at).filter(|area| area.size() == picture.size)?;
        Some(Piece { pixels: &picture.values, area, mip_size: mip.size })
    }
}

/// Where a pack keeps one mip.
#[derive(Clone, Copy)]
struct Mip {
    index: usize,
    size: UVec2,
    /// Of the tiles that hold it.
    level: u32,
    /// How many finer mips those tiles hold.
    rank: usize,
}

/// A rectangle of one mip.
#[derive(Clone, Copy)]
struct Piece<'a> {
    pixels: &'a [[u8; 4]],
    area: Area,
    mip_size: UVec2,
}

impl Piece<'_> {
    /// The value at this `share` of the way across the whole picture.
    #[inline]
    fn blend(&self, share: DVec2) -> Vec4 {
        let position = (share * self.mip_size.as_dvec2() - 0.5).max(DVec2::ZERO);
        let (first, blend) = (position.as_uvec2(), position.fract().as_vec2());
        let [first, last] = [first, first + 1].map(|at| at.clamp(self.area.first, self.area.last) - self.area.first);
        let width = self.area.size().x as usize;
        let pixel = |x: u32, y: u32| Vec4::from(self.pixels[y as usize * width + x as usize].map(f32::from));
        let row = |y| pixel(first.x, y).lerp(pixel(last.x, y), blend.x);
        row(first.y).lerp(row(last.y), blend.y) / 255.0
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use escarp_tiles::Tile;

    use super::*;

    /// With the pictures in its tiles, which go down to the level `finest`.
    fn packed(whole: &Pyramid, overlays: &[&Overlay], finest: u32) -> Pyramid {
        let layout = *whole.layout();
        let tile = |id| {
            Arc::new(Tile {
                pictures: Overlay::cut(overlays, &layout, id, &[]),
                ..Tile::clone(whole.tile(id).unwrap())
            })
        };
        let mut pyramid = Pyramid::from_top(layout, tile(layout.top()));
        for level in (finest..layout.top().level).rev() {
            for id in layout.tiles_over(level, Area::of_size(layout.size())) {
                pyramid.insert(id, tile(id), 0.0);
            }
        }
        pyramid
    }

    #[test]
    fn pieces_in_tiles_paint_what_the_whole_picture_does() {
        let mut rng = fastrand::Rng::with_seed(3);
        let whole = Pyramid::new(UVec2::new(400, 270), DVec2::new(2.0, 3.0), vec![0.0; 400 * 270]).unwrap();
        let (map, half) = ([DVec2::ZERO, whole.extent()], whole.cell() / 2.0);
        let overlays = [
            ([400, 270], [-half, whole.extent() + half]),
            ([1500, 1100], map),
            ([37, 20], map),
            ([1, 1], map),
            ([300, 500], [DVec2::new(240.0, 350.0), DVec2::new(270.0, 400.0)]),
            ([200, 90], [DVec2::new(-900.0, 500.0), DVec2::new(512.0, 3000.0)]),
        ]
        .map(|([width, height], corners)| {
            let pixels = (0..width * height).map(|_| rng.u32(..).to_le_bytes()).collect();
            Overlay::new(UVec2::new(width, height), pixels, corners).unwrap()
        });
        let overlays = overlays.each_ref();
        let (full, partial) = (packed(&whole, &overlays, 0), packed(&whole, &overlays, 2));
        for (source, description) in overlays.iter().zip(Overlay::describe(&overlays)) {
            let streamed = Overlay::streamed(toml::from_str(&toml::to_string(&description).unwrap()).unwrap()).unwrap();
            assert_eq!((streamed.channels(), streamed.pixel()), (source.channels(), source.pixel()));
            for (level, cell) in
                (-5..10).flat_map(|level| [[0, 0], [128, 128], [256, 256], [399, 269]].map(|it| (level, it)))
            {
                let square = Square { level, origin: (IVec2::from(cell) << 5 >> (level + 5)) - 20, side: 40 };
                assert!(
                    streamed.resample(square, &full) == source.resample(square, &whole),
                    "{description:?} {square:?}"
                );
            }
        }

        // Without the finer tiles, it paints as if the picture had been shrunk to what is left.
        let square = Square { level: 0, origin: IVec2::splat(100), side: 64 };
        let mip = &overlays[0].mips[2];
        let shrunk = Overlay::new(mip.dimensions().into(), mip.as_chunks().0.to_vec(), overlays[0].corners()).unwrap();
        let streamed = Overlay::streamed(Overlay::describe(&overlays)[0]).unwrap();
        assert!(streamed.resample(square, &partial) == shrunk.resample(square, &whole));
    }

    #[test]
    fn a_senseless_description_is_refused() {
        let sound = Overlay::new(UVec2::ONE, vec![[0; 4]], [DVec2::ZERO, DVec2::ONE]).unwrap().shape;
        assert!(Overlay::streamed(sound).is_some());
        for senseless in [
            OverlayDescription { size: UVec2::ZERO, ..sound },
            OverlayDescription { size: UVec2::MAX, ..sound },
            OverlayDescription { corners: [[0; 2], [-1; 2]], ..sound },
            OverlayDescription { corners: [[0; 2]; 2], ..sound },
            OverlayDescription { channels: 5, ..sound },
            OverlayDescription { turn: [0, 0], ..sound },
        ] {
            assert!(Overlay::streamed(senseless).is_none(), "{senseless:?}");
        }
    }
}
