//! A tile's nodes as lists of small numbers, from which they come back to the bit.
//!
//! Nodes are first worked out from the tile's own samples. The lists hold only the corrections that finer samples
//! and neighbouring tiles call for. One walk serves both directions, so that they cannot disagree.

use std::slice::Iter;
use std::sync::Arc;

use glam::UVec2;

use crate::error::check_heights;
use crate::link::{self, half_side};
use crate::{
    Area, Bounds, Cover, Diamond, Grid, Layout, MAX_HEIGHT, Mark, Node, Radii, Side, Summary, TILE_NODES, Tile, TileId,
};

/// Heights are whole numbers of these steps. Samples are even numbers, so that the middle of two is whole too.
const STEPS_PER_METRE: f32 = 128.0;
/// Above any that is built, and small enough that the spheres around them stay finite.
const MOST_ERROR: f32 = 1e22;
const MOST_RADIUS: f32 = 1e30;

/// Which list a correction goes in.
#[derive(Clone, Copy)]
enum Kind {
    Cover,
    Reach,
    Extreme,
    Error,
    Height,
    FirstRadius,
    SecondRadius,
    LaterRadius,
    SummaryError,
}

const KINDS: usize = Kind::SummaryError as usize + 1;

/// Maps 0, −1, 1, −2... to 0, 1, 2, 3...
#[inline]
pub fn zigzag(signed: i32) -> u32 {
    ((signed << 1) ^ (signed >> 31)) as u32
}

/// Undoes [`zigzag`].
#[inline]
pub fn unzigzag(number: u32) -> i32 {
    (number >> 1) as i32 ^ -((number & 1) as i32)
}

impl Tile {
    /// What [`Self::from_digest`] needs besides the samples, in lists of like numbers. The tile must come from a
    /// [`Builder`](crate::Builder) whose heights were all multiples of 1/64 m.
    pub fn digest(&self, layout: &Layout, id: TileId) -> Vec<Vec<u32>> {
        let mut corrections: [Vec<i32>; KINDS] = Default::default();
        let mut guess = Self::guessed(layout, id, self.heights.clone(), self.marks.clone());
        let record = |kind: Kind, guessed: i32, actual: i32| {
            corrections[kind as usize].push(actual.wrapping_sub(guessed));
            actual
        };
        Corrector { correct: record, is_sane: true }.tile(layout, id, &mut guess, self);
        let shift = |list: &[i32]| list.iter().fold(0, |all, &each| all | each).trailing_zeros().min(31);
        let shapes = corrections.iter().flat_map(|list| [list.len() as u32, shift(list)]).collect();
        let shifted = |list: &Vec<i32>| {
            let shift = shift(list);
            list.iter().map(|each| zigzag(each >> shift)).collect()
        };
        std::iter::once(shapes).chain(corrections.iter().map(shifted)).collect()
    }

    /// Rebuilds a tile from its samples and its [digest](Self::digest), which it takes from the front of `numbers`.
    /// `None` unless that gives a tile of the right size, whose heights and spheres are all in range.
    pub fn from_digest(
        layout: &Layout,
        id: TileId,
        heights: Grid<f32>,
        marks: Option<Grid<Mark>>,
        numbers: &mut Iter<u32>,
    ) -> Option<Self> {
        let size = layout.has(id).then(|| layout.samples(id)).filter(|&size| size == heights.size)?;
        check_heights(size, &heights.values).ok()?;
        if marks.as_ref().is_some_and(|marks| (marks.size, marks.values.len()) != (size, heights.values.len())) {
            return None;
        }
        let (shapes, mut rest) = numbers.as_slice().split_at_checked(2 * KINDS)?;
        let take = |&[length, shift]: &[u32; 2]| Some((rest.split_off(..length as usize)?.iter(), shift.min(31)));
        let mut lists: Vec<_> = shapes.as_chunks().0.iter().map(take).collect::<Option<_>>()?;
        *numbers = rest.iter();

        let (mut tile, mut ran_out) = (Self::guessed(layout, id, heights, marks), false);
        let replay = |kind: Kind, guessed: i32, _| {
            let (list, shift) = &mut lists[kind as usize];
            ran_out |= list.len() == 0;
            guessed.wrapping_add(list.next().map_or(0, |&number| unzigzag(number) << *shift))
        };
        let (mut corrector, unread) = (Corrector { correct: replay, is_sane: true }, tile.clone());
        corrector.tile(layout, id, &mut tile, &unread);
        (corrector.is_sane && !ran_out && lists.iter().all(|(list, _)| list.len() == 0)).then_some(tile)
    }

    /// With the bounds and errors that it would have if there were no finer samples.
    fn guessed(layout: &Layout, id: TileId, heights: Grid<f32>, marks: Option<Grid<Mark>>) -> Self {
        let mut tile = Self::new(layout, id, heights, marks);
        tile.bound(layout, id, Area::of_size(tile.nodes.size));
        tile.set_errors(&tile.measure(layout, id, id.level + 1, id.area()));
        tile
    }
}

/// Turns guesses into the truth. `correct` gets each guess, and the truth if that is known, and returns the truth.
struct Corrector<F> {
    correct: F,
    is_sane: bool,
}

impl<F: FnMut(Kind, i32, i32) -> i32> Corrector<F> {
    fn tile(&mut self, layout: &Layout, id: TileId, tile: &mut Tile, actual: &Tile) {
        let (size, half_side) = (tile.nodes.size, half_side(layout, id.level + 1));
        let nodes = Arc::make_mut(&mut tile.nodes.values);
        if id.level > 0 {
            nodes.iter_mut().zip(&*actual.nodes.values).for_each(|(node, actual)| self.measures(node, actual));
        }
        let index = |at: UVec2| at.cmplt(size).all().then(|| (at.y * size.x + at.x) as usize);
        for (own, at) in Area::of_size(size).iter().enumerate() {
            for side in Side::ALL {
                let neighbour = index(at.wrapping_add_signed(side.outward()));
                nodes[own].edges[side as usize] = match neighbour.filter(|&neighbour| neighbour < own) {
                    Some(finished) => {
                        let error = nodes[own].edges[side as usize].error;
                        Diamond { error, ..nodes[finished].edges[side.opposite() as usize] }
                    }
                    None => {
                        let guess = link::edge(&nodes[own], side, neighbour.map(|it| &nodes[it]), [], half_side);
                        self.edge(guess, actual.nodes[at].edges[side as usize], neighbour.is_none(), id.level > 0)
                    }
                };
            }
            nodes[own].centre = link::centre(&nodes[own], half_side);
        }
        for quadrant in (0..4).filter(|&quadrant| id.level > 0 && layout.has(id.child(quadrant))) {
            let first = id.child(quadrant).at % 2 * (TILE_NODES / 2);
            let within = Area { first, last: (first + TILE_NODES / 2).min(size) - 1 };
            let bounds = within.iter().map(|at| tile.nodes[at].bounds()).fold(Bounds::OFF_MAP, Bounds::union);
            tile.finer[quadrant] = self.summary(bounds, actual.finer[quadrant]);
        }
    }

    fn measures(&mut self, node: &mut Node, actual: &Node) {
        let quadrants = node.quadrants.iter_mut().zip(actual.quadrants);
        for (bounds, actual) in quadrants.filter(|(bounds, _)| bounds.cover != Cover::OffMap) {
            // Negating the lower bound makes both corrections steps outward.
            let min = 0.0 - self.height(Kind::Extreme, -bounds.min, -actual.min);
            let max = self.height(Kind::Extreme, bounds.max, actual.max);
            self.is_sane &= min <= bounds.min && bounds.max <= max;
            *bounds = Bounds { min, max, cover: self.cover(bounds.cover, actual.cover) };
        }
        node.centre.error = self.error(Kind::Error, node.centre.error, actual.centre.error);
        for (edge, actual) in node.edges.iter_mut().zip(actual.edges) {
            edge.error = self.error(Kind::Error, edge.error, actual.error);
        }
    }

    fn edge(&mut self, mut edge: Diamond, actual: Diamond, is_on_rim: bool, has_children: bool) -> Diamond {
        if edge.radii == Radii::ZERO || !(is_on_rim || has_children) {
            return edge;
        }
        if is_on_rim {
            edge.height = self.height(Kind::Height, edge.height, actual.height);
        }
        // Errors rule the last three radii, so those are out by like shares.
        let mut carried = 0;
        for (knot, kind) in
            [Kind::FirstRadius, Kind::SecondRadius, Kind::LaterRadius, Kind::LaterRadius].into_iter().enumerate()
        {
            let guessed = i32::from(edge.radii.0[knot]);
            edge.radii.0[knot] = self.radius(kind, guessed + carried, actual.radii.0[knot]);
            carried = if knot == 0 { 0 } else { i32::from(edge.radii.0[knot]) - guessed };
        }
        edge
    }

    fn summary(&mut self, bounds: Bounds, actual: Summary) -> Summary {
        Summary {
            bounds: Bounds { cover: self.cover(Cover::Solid, actual.bounds.cover), ..bounds },
            error: self.error(Kind::SummaryError, 0.0, actual.error),
            reach: Radii(actual.reach.0.map(|radius| self.radius(Kind::Reach, 0, radius))),
        }
    }

    fn cover(&mut self, guessed: Cover, actual: Cover) -> Cover {
        let on_map = [Cover::Solid, Cover::Overhanging, Cover::Holed, Cover::Empty];
        let cover = on_map.get((self.correct)(Kind::Cover, guessed as i32, actual as i32) as usize);
        self.is_sane &= cover.is_some();
        cover.copied().unwrap_or(guessed)
    }

    fn height(&mut self, kind: Kind, guessed: f32, actual: f32) -> f32 {
        let [guessed, actual] = [guessed, actual].map(|metres| (metres * STEPS_PER_METRE) as i32);
        let height = (self.correct)(kind, guessed, actual) as f32 / STEPS_PER_METRE;
        self.is_sane &= height.abs() <= MAX_HEIGHT;
        height
    }

    fn error(&mut self, kind: Kind, guessed: f32, actual: f32) -> f32 {
        let bits = (self.correct)(kind, guessed.to_bits() as i32, actual.to_bits() as i32) as u32;
        self.is_sane &= bits <= MOST_ERROR.to_bits();
        f32::from_bits(bits.min(MOST_ERROR.to_bits()))
    }

    fn radius(&mut self, kind: Kind, guessed: i32, actual: u16) -> u16 {
        let (upper, most) = ((self.correct)(kind, guessed, actual.into()), (MOST_RADIUS.to_bits() >> 16) as i32);
        self.is_sane &= (1..=most).contains(&upper);
        upper.clamp(1, most) as u16
    }
}
