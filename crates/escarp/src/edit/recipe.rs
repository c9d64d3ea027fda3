//! An [`Edit`] that has been checked, and moved from the game's space to the terrain's.

use escarp_heightmap::Heightmap;
use escarp_tiles::{Alteration, Area, Block, Clearing, Layout, ObjectKey, Placement, Pyramid};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::draft::Draft;
use super::operation::{Operation, Strip, Tool, mix};
use super::{Brush, Edit, Road};
use crate::Error;

pub(super) enum Recipe<'a> {
    Operation(Operation),
    Stamp(Brush, &'a Heightmap),
    Write {
        first: UVec2,
        width: u32,
        heights: &'a [f32],
        /// The terrain's height in the game's space.
        datum: f64,
    },
    Alter(Vec<Alteration>),
    Add(&'a str, Placement),
    Regrow(DVec2),
}

impl<'a> Recipe<'a> {
    /// For a terrain that is at `position`, and has so many `layers`.
    pub fn new(edit: &Edit<'a>, position: DVec3, layers: usize) -> Result<Self, Error> {
        check(edit, layers)?;
        let own = |brush: Brush| Brush { centre: brush.centre - position.xz(), ..brush };
        let brushed = |brush, tool| Self::Operation(Operation::Brush(own(brush), tool));
        let placed = |it: Placement| {
            let origin = if it.is_absolute { position } else { position.with_y(0.0) };
            Placement { position: it.position - origin, ..it }
        };
        Ok(match *edit {
            Edit::Raise(brush, metres) => brushed(brush, Tool::Raise(metres)),
            Edit::Lower(brush, metres) => brushed(brush, Tool::Raise(-metres)),
            Edit::Flatten(brush, level) => brushed(brush, Tool::Flatten((f64::from(level) - position.y) as f32)),
            Edit::Smooth(brush) => brushed(brush, Tool::Smooth),
            Edit::Paint(brush, layer) => brushed(brush, Tool::Paint(Some(layer))),
            Edit::Unpaint(brush) => brushed(brush, Tool::Paint(None)),
            Edit::Hole(brush, cuts) => brushed(brush, Tool::Hole(cuts)),
            Edit::Pin(brush, pins) => brushed(brush, Tool::Pin(pins)),
            Edit::Road(road) => {
                let points = road.points.iter().map(|point| point - position).collect();
                Self::Operation(Operation::Road(Road { points, ..*road }))
            }
            Edit::Stamp(brush, map) => Self::Stamp(own(brush), map),
            Edit::Write { first, width, heights } => Self::Write { first, width, heights, datum: position.y },
            Edit::RemoveObject(key) => Self::Alter(vec![Alteration::Remove(key)]),
            Edit::MoveObject(key, placement) => Self::Alter(vec![Alteration::Move(key, placed(placement))]),
            Edit::AddObject(model, placement) => Self::Add(model, placed(placement)),
            Edit::RestoreObject(key) => Self::Alter(vec![Alteration::Restore(key)]),
            Edit::Clear(Clearing { from, to, radius }) => {
                let [from, to] = [from, to].map(|end| end - position.xz());
                Self::Alter(vec![Alteration::Clear(Clearing { from, to, radius })])
            }
            Edit::Regrow(at) => Self::Regrow(at - position.xz()),
        })
    }

    /// The ground that it reaches.
    pub fn strips(&self, layout: &Layout) -> Result<Vec<Strip>, Error> {
        match *self {
            Self::Operation(ref operation) => operation.strips(layout),
            Self::Stamp(brush, _) => Strip::over(brush.area(layout)?),
            Self::Write { first, width, heights, .. } => {
                let rows = u32::try_from(heights.len() / width as usize).ok().filter(|&rows| rows > 0);
                let area = rows.map(|rows| Area { first, last: first.saturating_add(UVec2::new(width, rows) - 1) });
                Strip::over(area.and_then(|area| area.overlap(Area::of_size(layout.size()))))
            }
            Self::Alter(_) | Self::Add(..) | Self::Regrow(_) => Ok(Vec::new()),
        }
    }

    /// Makes it over its `strips`. Returns the key of any object that it adds.
    pub fn follow(&self, strips: &[Strip], draft: &mut Draft) -> Result<Option<ObjectKey>, Error> {
        for strip in strips {
            draft.rewrite(strip.area, |pyramid, block| self.apply(pyramid, strip, block))?;
        }
        match *self {
            Self::Alter(ref alterations) => draft.alter(alterations)?,
            Self::Add(model, placement) => {
                let number = draft.alterations().unused_number();
                draft.alter(&[Alteration::Add { number, model: model.into(), placement }])?;
                return Ok(Some(ObjectKey::Added(number)));
            }
            Self::Regrow(at) => {
                let around = draft.alterations().clearings_in(at, at).filter(|clearing| clearing.contains(at));
                draft.alter(&around.map(Alteration::Regrow).collect::<Vec<_>>())?;
            }
            _ => {}
        }
        Ok(None)
    }

    fn apply(&self, pyramid: &Pyramid, strip: &Strip, block: &mut Block) {
        let samples = block.area.iter();
        match *self {
            Self::Operation(ref operation) => operation.apply(pyramid, strip, block),
            Self::Stamp(brush, map) => {
                for (at, height) in samples.map(|sample| sample.as_dvec2() * pyramid.cell()).zip(&mut block.heights) {
                    let weight = brush.weight(at);
                    *height += if weight == 0.0 { 0.0 } else { stamp_at(map, at - brush.centre) * weight };
                }
            }
            Self::Write { first, width, heights, datum } => {
                for ((sample, height), mark) in samples.zip(&mut block.heights).zip(&mut block.marks) {
                    let new = heights[(sample.y - first.y) as usize * width as usize + (sample.x - first.x) as usize];
                    mark.hole = new.is_nan();
                    *height = if mark.hole { *height } else { (f64::from(new) - datum) as f32 };
                }
            }
            Self::Alter(_) | Self::Add(..) | Self::Regrow(_) => {}
        }
    }
}

/// Brushes, roads and alterations check their own numbers, which may also come from a peer.
fn check(edit: &Edit, layers: usize) -> Result<(), Error> {
    let mistake = match *edit {
        Edit::Paint(_, layer) | Edit::Road(&Road { layer: Some(layer), .. }) if usize::from(layer) >= layers => {
            "the terrain has no such layer to paint"
        }
        Edit::Write { width, heights, .. } if width == 0 || !heights.len().is_multiple_of(width as usize) => {
            "the heights to write do not make whole rows"
        }
        Edit::Stamp(_, map) if !is_whole_map(map) => "a stamp needs at least 2x2 heights, and cells with a size",
        Edit::Regrow(at) if !at.is_finite() => "the point to regrow at must be finite",
        _ => return Ok(()),
    };
    Err(Error::Value(mistake.into()))
}

fn is_whole_map(map: &Heightmap) -> bool {
    Layout::new(UVec2::new(map.width, map.height), map.cell.into()).is_ok()
        && map.heights.len() as u64 == u64::from(map.width) * u64::from(map.height)
}

fn stamp_at(map: &Heightmap, from_middle: DVec2) -> f32 {
    let last = UVec2::new(map.width, map.height) - 1;
    let at = from_middle / DVec2::from(map.cell) + last.as_dvec2() / 2.0;
    if at.clamp(DVec2::ZERO, last.as_dvec2()) != at {
        return 0.0;
    }
    let first = at.as_uvec2().min(last - 1);
    let height =
        |at: UVec2| Some(map.heights[at.y as usize * map.width as usize + at.x as usize]).filter(|it| !it.is_nan());
    let share = (at - first.as_dvec2()).as_vec2();
    let row = |first: UVec2| mix(height(first).unwrap_or(0.0), height(first + UVec2::X).unwrap_or(0.0), share.x);
    mix(row(first), row(first + UVec2::Y), share.y)
}
