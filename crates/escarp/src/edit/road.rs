//! Flattens and paints along a spline.

use std::collections::BTreeMap;

use escarp_tiles::{Area, Block, Layout};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::bounded;
use super::brush::ease;
use super::operation::{Strip, mix, paint};

/// A long road is edited in squares of this many samples, so that it costs its length and not its bounding box.
const SQUARE: u32 = 32;
/// The straight pieces that stand for the spline between two points.
const PIECES: u32 = 16;
/// Pairs of a piece and a square that it may reach. Each costs a look at every sample of the square.
const MOST_PAIRS: usize = 1 << 19;
pub(super) const MOST_POINTS: usize = 10_000;

/// A level strip of ground along a Catmull-Rom spline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Road {
    /// What its middle passes through, with the heights that it has there: from 2 to 10,000 of them.
    #[serde(deserialize_with = "bounded::list::<_, _, MOST_POINTS>")]
    pub points: Vec<DVec3>,
    /// In metres. The ground is level for a cell more on each side, so that no triangle under the road rises.
    pub width: f64,
    /// Metres on each side over which it eases into the ground around.
    pub shoulder: f64,
    /// A layer to paint it with.
    pub layer: Option<u8>,
    /// Whether it is drawn at full detail from any distance, so that a mesh laid on it never sinks.
    pub pinned: bool,
}

impl Road {
    /// Its middle as short straight pieces, for building a mesh that fits it.
    #[doc(hidden)]
    pub fn centre_line(&self) -> Vec<DVec3> {
        escarp_water::catmull_rom(&self.points, |_, _| PIECES)
    }

    pub(super) fn is_valid(&self) -> bool {
        (2..=MOST_POINTS).contains(&self.points.len())
            && self.points.iter().all(|point| point.abs().cmplt(DVec3::splat(1e12)).all())
            && [self.width, self.shoulder].iter().all(|length| (0.0..f64::INFINITY).contains(length))
    }

    fn level_within(&self, layout: &Layout) -> f64 {
        self.width / 2.0 + layout.cell().length()
    }

    /// The squares that it reaches, each with the pieces that come near. `None` if they hold more than `most` samples.
    pub(super) fn squares(&self, layout: &Layout, most: u64) -> Option<Vec<Strip>> {
        let (reach, side) = (self.level_within(layout) + self.shoulder, layout.cell() * f64::from(SQUARE));
        let (mut squares, mut work, mut pairs) = (BTreeMap::<[u32; 2], Vec<_>>::new(), 0, 0);
        for pair in self.centre_line().windows(2) {
            let piece = [pair[0], pair[1]];
            let [from, to] = piece.map(Vec3Swizzles::xz);
            let Some(Area { first, last }) = layout.area(from.min(to) - reach, from.max(to) + reach) else { continue };
            for square in (Area { first: first / SQUARE, last: last / SQUARE }).iter() {
                if nearest(piece, (square.as_dvec2() + 0.5) * side).0 <= reach + side.length() / 2.0 {
                    squares.entry(square.into()).or_default().push(piece);
                    pairs += 1;
                }
                work += 1;
                if work > most || pairs > MOST_PAIRS || squares.len() as u64 * u64::from(SQUARE * SQUARE) > most {
                    return None;
                }
            }
        }
        let area = |first: UVec2| Area { first, last: (first + SQUARE - 1).min(layout.size() - 1) };
        Some(
            squares
                .into_iter()
                .map(|(square, pieces)| Strip { area: area(UVec2::from(square) * SQUARE), pieces })
                .collect(),
        )
    }

    pub(super) fn apply(&self, layout: &Layout, pieces: &[[DVec3; 2]], block: &mut Block) {
        for ((sample, height), mark) in block.area.iter().zip(&mut block.heights).zip(&mut block.marks) {
            let candidates = pieces.iter().map(|&piece| nearest(piece, sample.as_dvec2() * layout.cell()));
            let Some((distance, level)) = candidates.min_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
            let beyond = distance - self.level_within(layout);
            *height = mix(*height, level as f32, ease(beyond, self.shoulder));
            mark.pinned |= self.pinned && beyond <= 0.0;
            let cover = ease(distance - self.width / 2.0, layout.cell().max_element());
            self.layer.into_iter().for_each(|layer| paint(mark, Some(layer), cover));
        }
    }
}

/// The distance over the ground from `at` to a straight piece, and the piece's height there.
fn nearest([from, to]: [DVec3; 2], at: DVec2) -> (f64, f64) {
    let along = (to - from).xz();
    let point = from.lerp(to, ((at - from.xz()).dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0));
    (point.xz().distance(at), point.y)
}
