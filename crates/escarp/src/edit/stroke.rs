//! Drags a brush over the ground. Dabs are spaced by distance, as in a paint program, so speed leaves no gaps.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Brush, Edit};
use crate::{Error, Terrain};

/// The share of the radius between dabs.
const SPACING: f64 = 0.25;
/// A stroke that is held still makes this many dabs a second.
const DWELL_RATE: f64 = 12.0;
/// At full strength, a dab raises or lowers by this share of the radius, and others go this share of the way.
const DIGGING: f64 = 0.08;
const BLENDING: f64 = 0.7;
/// A move that would take more dabs is refused.
const MOST_DABS: f64 = 1e5;

/// The round tip that a stroke is made with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BrushTip {
    /// In metres. It changes nothing farther off.
    pub radius: f64,
    /// The outer share of the radius over which it eases to nothing: 0 is a hard edge, and 1 is softest.
    pub falloff: f64,
    /// From 0 to 1.
    pub strength: f32,
}

impl BrushTip {
    pub(super) fn at(self, centre: DVec2) -> Brush {
        let falloff = self.radius * self.falloff;
        Brush { falloff, strength: self.strength, ..Brush::circle(centre, self.radius - falloff) }
    }

    pub(super) fn check(self) -> Result<(), Error> {
        let shares = [self.falloff, self.strength.into()];
        let is_valid = (1e-3..=1e6).contains(&self.radius) && shares.iter().all(|it| (0.0..=1.0).contains(it));
        let mistake = "a tip needs a radius from 0.001 to 1e6 metres, and a falloff and a strength from 0 to 1";
        if is_valid { Ok(()) } else { Err(Error::Value(mistake.into())) }
    }
}

/// What a [`Stroke`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StrokeTool {
    /// Heaps ground up.
    Raise,
    /// Digs it away.
    Lower,
    /// Levels it at the height where the stroke began.
    Flatten,
    /// Evens it out.
    Smooth,
    /// Covers it with a layer, counted from 0.
    Paint(u8),
    /// Takes paint off.
    Unpaint,
    /// Cuts a hole, out to the whole radius.
    Cut,
    /// Fills holes likewise.
    Fill,
}

/// One drag of a brush, which is undone as one. It leaves the same ground however its path is divided into moves.
#[derive(Clone, Debug)]
pub struct Stroke {
    tool: StrokeTool,
    tip: BrushTip,
    trail: Trail,
    /// Where it began.
    level: Option<f32>,
    has_begun: bool,
}

impl Stroke {
    /// One that has not touched the ground yet.
    pub fn new(tool: StrokeTool, tip: BrushTip) -> Self {
        Self { tool, tip, trail: Trail::default(), level: None, has_begun: false }
    }

    /// Drags it in a straight line to a point on the ground, or puts it down there.
    pub fn move_to(&mut self, terrain: &Terrain, point: DVec3) -> Result<(), Error> {
        self.tip.check()?;
        let dabs = self.trail.extend_to(point.xz(), self.tip.radius * SPACING)?;
        self.level.get_or_insert(point.y as f32);
        dabs.into_iter().try_for_each(|at| self.dab(terrain, at, 1.0))
    }

    /// Goes on working where it is, for so many `seconds`.
    pub fn dwell(&mut self, terrain: &Terrain, seconds: f64) -> Result<(), Error> {
        self.trail.end.map_or(Ok(()), |at| self.dab(terrain, at, seconds * DWELL_RATE))
    }

    /// Takes it off the ground until the next move, as when the pointer crosses a skyline.
    pub fn lift(&mut self) {
        self.trail = Trail::default();
    }

    /// Does as much as `count` dabs would.
    fn dab(&mut self, terrain: &Terrain, at: DVec2, count: f64) -> Result<(), Error> {
        let (brush, metres) = (self.tip.at(at), (self.tip.radius * DIGGING * count) as f32);
        let share = 1.0 - (1.0 - BLENDING * f64::from(self.tip.strength)).powf(count);
        let blending = Brush { strength: share as f32, ..brush };
        let edit = match self.tool {
            StrokeTool::Raise => Edit::Raise(brush, metres),
            StrokeTool::Lower => Edit::Lower(brush, metres),
            StrokeTool::Flatten => Edit::Flatten(blending, self.level.unwrap_or_default()),
            StrokeTool::Smooth => Edit::Smooth(blending),
            StrokeTool::Paint(layer) => Edit::Paint(blending, layer),
            StrokeTool::Unpaint => Edit::Unpaint(blending),
            StrokeTool::Cut => Edit::Hole(Brush::circle(at, self.tip.radius), true),
            StrokeTool::Fill => Edit::Hole(Brush::circle(at, self.tip.radius), false),
        };
        terrain.make(&edit, self.has_begun)?;
        self.has_begun = true;
        Ok(())
    }
}

/// Spaces points evenly along a path that comes a piece at a time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Trail {
    pub end: Option<DVec2>,
    /// Metres from the last point to the end.
    spare: f64,
}

impl Trail {
    /// Returns the new points.
    pub fn extend_to(&mut self, to: DVec2, spacing: f64) -> Result<Vec<DVec2>, Error> {
        let from = self.end.unwrap_or(to);
        let (length, spare) = (from.distance(to), self.spare);
        let count = ((spare + length) / spacing).floor();
        if !(0.0..=MOST_DABS).contains(&count) {
            return Err(Error::Value("a stroke moves to a finite point, at most 25,000 radii away".into()));
        }
        self.spare = spare + length - count * spacing;
        let first = self.end.replace(to).is_none().then_some(to);
        let point = |index: u32| from + (to - from).normalize_or_zero() * (f64::from(index) * spacing - spare);
        Ok(first.into_iter().chain((1..=count as u32).map(point)).collect())
    }
}
