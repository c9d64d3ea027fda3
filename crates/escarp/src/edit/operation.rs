//! Edits that travel as their arguments, in the terrain's own space, and that every peer works out for itself.
//!
//! They use only arithmetic that IEEE 754 defines to the bit: the four operations, square roots and rounding. Rust
//! neither fuses nor reorders those. Changing any step here, or in a brush or a road, needs a new version of message.

use std::collections::BTreeMap;

use escarp_tiles::{Area, Block, Coat, Layout, Mark, Pyramid};
use glam::{DVec3, UVec2};
use serde::{Deserialize, Serialize};

use super::patch::Place;
use super::{Brush, Road};
use crate::Error;

/// The most samples that one edit may cover.
const MOST_SAMPLES: u64 = 1 << 24;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Operation {
    Brush(Brush, Tool),
    Road(Road),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Tool {
    Raise(f32),
    Flatten(f32),
    Smooth,
    Paint(Option<u8>),
    Hole(bool),
    Pin(bool),
}

/// A rectangle that an edit reaches. No two of one edit overlap.
#[derive(Clone, Debug)]
pub(super) struct Strip {
    pub area: Area,
    /// For a road, the straight pieces that come near.
    pub pieces: Vec<[DVec3; 2]>,
}

impl Strip {
    /// `area` as one strip, unless it is too large.
    pub fn over(area: Option<Area>) -> Result<Vec<Self>, Error> {
        if area.is_some_and(|area| area.size().as_u64vec2().element_product() > MOST_SAMPLES) {
            return Err(too_large());
        }
        Ok(Vec::from_iter(area.map(|area| Self { area, pieces: Vec::new() })))
    }

    /// Cuts `strips` along the borders of tiles.
    pub fn by_tile(layout: &Layout, strips: Vec<Self>) -> BTreeMap<Place, Vec<Self>> {
        let mut tiles = BTreeMap::<_, Vec<_>>::new();
        for strip in strips {
            for (place, area) in Place::divide(layout, strip.area) {
                tiles.entry(place).or_default().push(Self { area, ..strip.clone() });
            }
        }
        tiles
    }
}

fn too_large() -> Error {
    Error::Value("one edit can cover at most 4096x4096 samples, and a winding road fewer".into())
}

impl Operation {
    /// Checks its arguments, and finds the ground that it reaches.
    pub fn strips(&self, layout: &Layout) -> Result<Vec<Strip>, Error> {
        match self {
            Self::Brush(_, Tool::Raise(metres) | Tool::Flatten(metres)) if !metres.is_finite() => {
                Err(Error::Value("an edit's height must be finite".into()))
            }
            Self::Brush(brush, _) => Strip::over(brush.area(layout)?),
            Self::Road(road) if !road.is_valid() => {
                Err(Error::Value("a road needs from 2 to 10000 finite points, and a finite width".into()))
            }
            Self::Road(road) => road.squares(layout, MOST_SAMPLES).ok_or_else(too_large),
        }
    }

    /// Whether each tile's share of it follows from that tile alone, so that a peer may make them in any order.
    pub fn is_separable(&self, layout: &Layout, strips: &[Strip]) -> bool {
        let reads_one_tile = |strip: &Strip| Place::divide(layout, strip.area.grown(1, layout.size())).count() == 1;
        !matches!(self, Self::Brush(_, Tool::Smooth)) || strips.iter().all(reads_one_tile)
    }

    /// One that takes it back, but for rounding.
    pub fn opposite(&self) -> Option<Self> {
        match *self {
            Self::Brush(brush, Tool::Raise(metres)) => Some(Self::Brush(brush, Tool::Raise(-metres))),
            _ => None,
        }
    }

    /// Changes `block`, which holds the samples that `pyramid` has in `strip`.
    pub fn apply(&self, pyramid: &Pyramid, strip: &Strip, block: &mut Block) {
        let (brush, tool) = match *self {
            Self::Brush(brush, tool) => (brush, tool),
            Self::Road(ref road) => return road.apply(pyramid.layout(), &strip.pieces, block),
        };
        let around = matches!(tool, Tool::Smooth).then(|| pyramid.block(block.area.grown(1, pyramid.size())));
        for ((sample, height), mark) in block.area.iter().zip(&mut block.heights).zip(&mut block.marks) {
            let weight = brush.weight(sample.as_dvec2() * pyramid.cell());
            match tool {
                _ if weight == 0.0 => {}
                Tool::Raise(metres) => *height += metres * weight,
                Tool::Flatten(level) => *height = mix(*height, level, weight),
                Tool::Smooth => around.iter().for_each(|around| *height = mix(*height, mean(around, sample), weight)),
                Tool::Paint(layer) => paint(mark, layer, weight),
                Tool::Hole(cuts) if weight >= brush.strength / 2.0 => mark.hole = cuts,
                Tool::Hole(_) => {}
                Tool::Pin(pins) => mark.pinned = pins,
            }
        }
    }
}

/// Exact at both ends.
pub(super) fn mix(from: f32, to: f32, share: f32) -> f32 {
    from * (1.0 - share) + to * share
}

/// Of the 3×3 samples around `sample`, with the map's edge repeated.
fn mean(block: &Block, sample: UVec2) -> f32 {
    let Block { area, heights, .. } = block;
    let height = |step: UVec2| {
        let at = (sample + step).saturating_sub(UVec2::ONE).clamp(area.first, area.last) - area.first;
        heights[(at.y * area.size().x + at.x) as usize]
    };
    Area::of_size(UVec2::splat(3)).iter().map(height).sum::<f32>() / 9.0
}

/// Covers a `share` of what is there with `layer`, or with nothing.
pub(super) fn paint(mark: &mut Mark, layer: Option<u8>, share: f32) {
    let added = (share * 255.0).round() as u8;
    mark.coats.iter_mut().for_each(|coat| coat.weight = (u16::from(coat.weight) * u16::from(255 - added) / 255) as u8);
    if let Some(layer) = layer.filter(|_| added > 0) {
        let own_or_weakest =
            mark.coats.iter_mut().min_by_key(|coat| (coat.layer != layer || coat.weight == 0, coat.weight));
        own_or_weakest.into_iter().for_each(|coat| *coat = Coat { layer, weight: coat.weight + added });
    }
    mark.coats.iter_mut().filter(|coat| coat.weight == 0).for_each(|coat| coat.layer = 0);
}
