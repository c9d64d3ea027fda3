//! Changes the ground while the game runs.

mod brush;
mod file;
mod handover;
mod history;
mod road;

pub use brush::Brush;
use escarp_heightmap::Heightmap;
use escarp_tiles::{Area, Block, Coat, Grid, Layout, Mark, Pyramid, TileId};
pub use file::Edits;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
pub(crate) use history::History;
use history::{Changed, UndoStep};
pub use road::Road;

use crate::{Error, Terrain};

/// The most samples that one edit may cover.
const MOST_SAMPLES: u64 = 1 << 24;

/// A change to the ground. Positions and heights are in the game's space, and in metres.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Edit<'a> {
    /// Adds so many metres.
    Raise(Brush, f32),
    /// Takes so many metres away.
    Lower(Brush, f32),
    /// Levels the ground at a height.
    Flatten(Brush, f32),
    /// Moves each sample toward the mean of its neighbours.
    Smooth(Brush),
    /// Adds a heightmap, such as a crater, centred on the brush. Its holes add nothing.
    Stamp(Brush, &'a Heightmap),
    /// Covers the ground with a layer, counted from 0. A sample keeps the two strongest that were painted on it.
    Paint(Brush, u8),
    /// Takes paint off, so that the layers' rules show again.
    Unpaint(Brush),
    /// Cuts a hole wherever the brush has half its strength or more, or with `false` fills one.
    Hole(Brush, bool),
    /// Has the ground drawn at full detail from any distance, or with `false` as usual.
    Pin(Brush, bool),
    /// Replaces samples. What lies off the map is left out.
    Write {
        /// The column and row of the first.
        first: UVec2,
        /// How many there are to a row.
        width: u32,
        /// North row first. NaN cuts a hole.
        heights: &'a [f32],
    },
    /// Flattens, paints and pins along a spline.
    Road(&'a Road),
}

impl Terrain {
    /// Makes an edit, wholly or not at all. The next selection, query and physics step all see it.
    ///
    /// It waits for any of its ground that is not loaded; [`Self::keep_loaded`] can make sure that none is missing.
    /// An edit off the map does nothing.
    ///
    /// # Errors
    /// If an argument is NaN or absurd, it covers more than 4096² samples, or its ground cannot be loaded.
    pub fn edit(&self, edit: &Edit) -> Result<(), Error> {
        self.make(edit, false)
    }

    /// As [`Self::edit`], but undone together with the edit before, as the dabs of one stroke should be.
    pub fn extend_edit(&self, edit: &Edit) -> Result<(), Error> {
        self.make(edit, true)
    }

    fn make(&self, edit: &Edit, extends: bool) -> Result<(), Error> {
        profiling::scope!("Terrain::edit");
        let (layout, position) = (*self.as_ref().pyramid.layout(), self.position());
        edit.check(self.as_ref().layers.len())?;
        let too_large =
            || Error::Value("one edit can cover at most 4096x4096 samples, and a winding road fewer".into());
        let parts = match *edit {
            Edit::Road(road) => road.squares(&layout, position, MOST_SAMPLES).ok_or_else(too_large)?,
            _ => Vec::from_iter(edit.area(&layout, position).map(|area| (area, Vec::new()))),
        };
        let (areas, pieces): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        if areas.iter().any(|area| area.size().as_u64vec2().element_product() > MOST_SAMPLES) {
            return Err(too_large());
        }
        let mut history = self.shared.history.lock();
        let mut step = self.rewrite(&mut history, &areas, |pyramid, index, block| match *edit {
            Edit::Road(road) => road.apply(&layout, &pieces[index], block),
            _ => edit.apply(pyramid, position, block),
        })?;
        if !step.is_empty() {
            step.extend(extends.then(|| history.pop()).into_iter().flatten().flatten());
            history.push(step);
            history.redo.clear();
        }
        Ok(())
    }

    /// Takes back the last edit, and says whether there was one. The last 64 MiB of edits can be taken back.
    pub fn undo(&self) -> Result<bool, Error> {
        let mut history = self.shared.history.lock();
        let Some(step) = history.pop() else { return Ok(false) };
        let undone = self.restore(&mut history, &step).inspect_err(|_| history.push(step))?;
        history.redo.push(undone);
        Ok(true)
    }

    /// Makes the edit that was last taken back again, and says whether there was one.
    pub fn redo(&self) -> Result<bool, Error> {
        let mut history = self.shared.history.lock();
        let Some(step) = history.redo.pop() else { return Ok(false) };
        let redone = self.restore(&mut history, &step).inspect_err(|_| history.redo.push(step))?;
        history.push(redone);
        Ok(true)
    }

    /// Goes up with every change to the ground, so a game can tell whether it has any to save.
    pub fn revision(&self) -> u64 {
        self.snapshot().revision()
    }

    fn restore(&self, history: &mut History, step: &UndoStep) -> Result<UndoStep, Error> {
        profiling::scope!("undo or redo");
        let own =
            |&[z, x]: &[u32; 2]| own_area(self.as_ref().pyramid.layout(), TileId { level: 0, at: UVec2::new(x, z) });
        let (areas, tiles): (Vec<_>, Vec<_>) = step.iter().map(|(at, tile)| (own(at), tile)).unzip();
        self.rewrite(history, &areas, |_, index, block| {
            let samples = Area::of_size(block.area.size()).iter();
            (block.heights, block.marks) = samples.map(|at| (tiles[index].heights[at], tiles[index].mark(at))).unzip();
        })
    }

    /// Has `change` alter the block of each of `areas`, which do not overlap. Returns the tiles that it replaced.
    fn rewrite(
        &self,
        history: &mut History,
        areas: &[Area],
        change: impl Fn(&Pyramid, usize, &mut Block),
    ) -> Result<UndoStep, Error> {
        let layout = *self.as_ref().pyramid.layout();
        let needed: Vec<_> = areas.iter().map(|&area| layout.needed_to_edit(area)).collect();
        self.shared.store.edit(&needed, |pyramid| {
            let (before, mut replaced) = (pyramid.clone(), Vec::new());
            for (index, &area) in areas.iter().enumerate() {
                let old = before.block(area);
                let mut new = old.clone();
                change(&before, index, &mut new);
                if let Some(changed) = changed_part(&old, &new) {
                    pyramid.write(&changed)?;
                    replaced.extend(layout.tiles_over(0, changed.area));
                }
            }
            let record = |id: TileId| {
                let (at, old, now) = ([id.at.y, id.at.x], before.tile(id)?, pyramid.tile(id)?);
                history.changed.entry(at).or_insert(Changed { base: old.clone(), now: old.clone() }).now = now.clone();
                Some((at, old.clone()))
            };
            Ok(replaced.into_iter().filter_map(record).collect())
        })?
    }
}

impl Edit<'_> {
    fn brush(&self) -> Option<&Brush> {
        match self {
            Self::Raise(brush, _) | Self::Lower(brush, _) | Self::Flatten(brush, _) | Self::Stamp(brush, _) => {
                Some(brush)
            }
            Self::Hole(brush, _) | Self::Pin(brush, _) | Self::Paint(brush, _) => Some(brush),
            Self::Smooth(brush) | Self::Unpaint(brush) => Some(brush),
            Self::Write { .. } | Self::Road(_) => None,
        }
    }

    fn check(&self, layers: usize) -> Result<(), Error> {
        let mistake = match *self {
            _ if self.brush().is_some_and(|brush| !brush.is_valid()) => {
                "a brush needs a finite centre, finite sizes of 0 or more, and a strength from 0 to 1"
            }
            Self::Raise(_, metres) | Self::Lower(_, metres) | Self::Flatten(_, metres) if !metres.is_finite() => {
                "an edit's height must be finite"
            }
            Self::Paint(_, layer) | Self::Road(&Road { layer: Some(layer), .. }) if usize::from(layer) >= layers => {
                "the terrain has no such layer to paint"
            }
            Self::Road(road) if !road.is_valid() => "a road needs from 2 to 10000 finite points, and a finite width",
            Self::Write { width, heights, .. } if width == 0 || !heights.len().is_multiple_of(width as usize) => {
                "the heights to write do not make whole rows"
            }
            Self::Stamp(_, map) if !is_whole_map(map) => "a stamp needs at least 2x2 heights, and cells with a size",
            _ => return Ok(()),
        };
        Err(Error::Value(mistake.into()))
    }

    fn area(&self, layout: &Layout, position: DVec3) -> Option<Area> {
        if let Self::Write { first, width, heights } = *self {
            let size = UVec2::new(width, u32::try_from(heights.len() / width as usize).ok().filter(|&rows| rows > 0)?);
            return Area { first, last: first.saturating_add(size - 1) }.overlap(Area::of_size(layout.size()));
        }
        let [min, max] = self.brush()?.reach().map(|corner| corner - position.xz());
        layout.area(min, max)
    }

    fn apply(&self, pyramid: &Pyramid, position: DVec3, block: &mut Block) {
        let around = matches!(self, Self::Smooth(_)).then(|| pyramid.block(block.area.grown(1, pyramid.size())));
        for ((sample, height), mark) in block.area.iter().zip(&mut block.heights).zip(&mut block.marks) {
            let at = sample.as_dvec2() * pyramid.cell() + position.xz();
            let weight = self.brush().map_or(1.0, |brush| brush.weight(at));
            match *self {
                _ if weight == 0.0 => {}
                Self::Raise(_, metres) => *height += metres * weight,
                Self::Lower(_, metres) => *height -= metres * weight,
                Self::Flatten(_, level) => *height = mix(*height, (f64::from(level) - position.y) as f32, weight),
                Self::Smooth(_) => {
                    around.iter().for_each(|around| *height = mix(*height, mean(around, sample), weight))
                }
                Self::Stamp(brush, map) => *height += stamp_at(map, at - brush.centre) * weight,
                Self::Paint(_, layer) => paint(mark, Some(layer), weight),
                Self::Unpaint(_) => paint(mark, None, weight),
                Self::Hole(brush, cuts) if weight >= brush.strength / 2.0 => mark.hole = cuts,
                Self::Pin(_, pins) => mark.pinned = pins,
                Self::Write { first, width, heights } => {
                    let new = heights[(sample.y - first.y) as usize * width as usize + (sample.x - first.x) as usize];
                    mark.hole = new.is_nan();
                    *height = if mark.hole { *height } else { (f64::from(new) - position.y) as f32 };
                }
                Self::Hole(..) | Self::Road(_) => {}
            }
        }
    }
}

/// The least rectangle of `new` that holds all that differs from `old`. Everything that follows an edit costs its area.
fn changed_part(old: &Block, new: &Block) -> Option<Block> {
    let differs =
        |&(index, _): &(usize, _)| (old.heights[index], old.marks[index]) != (new.heights[index], new.marks[index]);
    let points = new.area.iter().enumerate().filter(differs).map(|(_, at)| Area { first: at, last: at });
    let area = points.reduce(|a, b| Area { first: a.first.min(b.first), last: a.last.max(b.last) })?;
    let within = Area { first: area.first - new.area.first, last: area.last - new.area.first };
    let width = new.area.size().x;
    let heights = Grid::cut_from(&new.heights, width, within).values.to_vec();
    Some(Block { area, heights, marks: Grid::cut_from(&new.marks, width, within).values.to_vec() })
}

/// The samples of a tile that no tile to its south or east shares.
fn own_area(layout: &Layout, id: TileId) -> Area {
    let (Area { first, last }, edge) = (id.area(), layout.size() - 1);
    Area { first, last: UVec2::select(last.cmpge(edge), edge, last - 1) }
}

/// Exact at both ends.
fn mix(from: f32, to: f32, share: f32) -> f32 {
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

/// Covers a `share` of what is there with `layer`, or with nothing.
fn paint(mark: &mut Mark, layer: Option<u8>, share: f32) {
    let added = (share * 255.0).round() as u8;
    mark.coats.iter_mut().for_each(|coat| coat.weight = (u16::from(coat.weight) * u16::from(255 - added) / 255) as u8);
    if let Some(layer) = layer.filter(|_| added > 0) {
        let own_or_weakest =
            mark.coats.iter_mut().min_by_key(|coat| (coat.layer != layer || coat.weight == 0, coat.weight));
        own_or_weakest.into_iter().for_each(|coat| *coat = Coat { layer, weight: coat.weight + added });
    }
    mark.coats.iter_mut().filter(|coat| coat.weight == 0).for_each(|coat| coat.layer = 0);
}
