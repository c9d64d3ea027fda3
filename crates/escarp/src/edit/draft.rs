//! A transaction on the tiles: any number of writes, which are published together or not at all.

use std::collections::BTreeMap;

use escarp_stream::Deltas;
use escarp_tiles::{Alteration, Alterations, Area, Block, Grid, Pyramid, Tile};
use glam::UVec2;

use super::Edited;
use super::history::Values;
use super::patch::{Patch, Place, Sample, bounds, differences, index_in, union};
use crate::{Error, Terrain};

/// Why a draft was not published.
pub(super) enum Stall {
    /// It can be once these are loaded.
    Lacks(Vec<Area>),
    Failed(Error),
}

pub(super) struct Draft<'a> {
    pub pyramid: &'a mut Pyramid,
    /// These and the tiles, as they were before the draft.
    pub deltas: &'a Deltas,
    pub before: Pyramid,
    /// Around what has been written to each tile.
    written: BTreeMap<Place, Area>,
    /// Each alteration that changed something, and then the one that takes it back.
    altered: Vec<[Alteration; 2]>,
}

/// What a draft has done.
#[derive(Default)]
pub(super) struct Outcome {
    pub forward: Values,
    pub back: Values,
    /// In the terrain's own space.
    pub edited: Edited,
}

impl Terrain {
    /// Has `work` change objects, and samples within `areas`. It never waits for tiles.
    pub(super) fn draft<T>(
        &self,
        areas: &[Area],
        work: impl FnOnce(&mut Draft) -> Result<T, Error>,
    ) -> Result<T, Stall> {
        let needed: Vec<_> = areas.iter().map(|&area| self.map_layout().needed_to_edit(area)).collect();
        let outcome = self.shared.store.edit(&needed, |pyramid, deltas| {
            let before = pyramid.clone();
            work(&mut Draft { pyramid, deltas, before, written: BTreeMap::new(), altered: Vec::new() })
        });
        outcome.ok_or(Stall::Lacks(needed))?.map_err(Stall::Failed)
    }
}

impl Draft<'_> {
    pub fn alterations(&self) -> &Alterations {
        self.pyramid.alterations()
    }

    pub fn alter(&mut self, list: &[Alteration]) -> Result<(), Error> {
        let (mut alterations, count) = (self.alterations().clone(), self.altered.len());
        for alteration in list {
            self.altered.extend(alterations.apply(alteration)?.map(|back| [alteration.clone(), back]));
        }
        if self.altered.len() > count {
            self.pyramid.set_alterations(alterations);
        }
        Ok(())
    }

    /// Has `change` alter the samples in `area`.
    pub fn rewrite(&mut self, area: Area, change: impl FnOnce(&Pyramid, &mut Block)) -> Result<(), Error> {
        let old = self.pyramid.block(area);
        let mut new = old.clone();
        change(self.pyramid, &mut new);
        // Everything that follows an edit costs its area, so only the part that differs is written.
        let Some(changed) = bounds(differences(&old, &new).map(|(at, _)| at)) else { return Ok(()) };
        self.pyramid.write(&cropped(&new, changed))?;
        for (place, part) in Place::divide(self.before.layout(), changed) {
            self.written.entry(place).and_modify(|area| *area = union(*area, part)).or_insert(part);
        }
        Ok(())
    }

    pub fn patch(&mut self, place: Place, patch: &Patch) -> Result<(), Error> {
        let Some((area, base)) = patch.area(place).and_then(|area| Some((area, self.base(place)?))) else {
            return Ok(());
        };
        self.rewrite(area, |_, block| {
            for (at, sample) in patch.iter() {
                let Sample { height, mark } = sample.unwrap_or_else(|| sample_of(&base, at));
                let index = index_in(area, at + place.id().area().first);
                (block.heights[index], block.marks[index]) = (height, mark);
            }
        })
    }

    pub fn outcome(&self) -> Outcome {
        let Outcome { mut forward, mut back, mut edited } = Outcome::default();
        for (&place, &area, base) in self.written.iter().filter_map(|(at, area)| Some((at, area, self.base(*at)?))) {
            let (old, new, corner) = (self.before.block(area), self.pyramid.block(area), place.id().area().first);
            let changes: Vec<_> = differences(&old, &new).map(|(at, both)| (at - corner, both)).collect();
            if changes.is_empty() {
                continue;
            }
            let unless_base = |at, sample| Some(sample).filter(|&sample| sample != sample_of(&base, at));
            forward.ground.push((place, changes.iter().map(|&(at, [_, new])| (at, Some(new))).collect()));
            back.ground.push((place, changes.iter().map(|&(at, [old, _])| (at, unless_base(at, old))).collect()));
            edited.samples += changes.len();
            let moves = changes.iter().map(|(_, [old, new])| (new.height - old.height).abs());
            edited.metres = moves.fold(edited.metres, f32::max);
        }
        forward.objects = self.altered.iter().map(|[forward, _]| forward.clone()).collect();
        back.objects = self.altered.iter().rev().map(|[_, back]| back.clone()).collect();
        let corners = |area: Area| [area.first, area.last].map(|at| at.as_dvec2() * self.before.cell());
        let bounds = self.written.values().copied().reduce(union).map(corners);
        Outcome { forward, back, edited: Edited { bounds, alterations: self.altered.len(), ..edited } }
    }

    fn base(&self, place: Place) -> Option<Tile> {
        self.deltas.unedited(&self.before, place.id())
    }
}

fn sample_of(tile: &Tile, at: UVec2) -> Sample {
    Sample { height: tile.heights[at], mark: tile.mark(at) }
}

fn cropped(block: &Block, area: Area) -> Block {
    let within = Area { first: area.first - block.area.first, last: area.last - block.area.first };
    let width = block.area.size().x;
    let heights = Grid::cut_from(&block.heights, width, within).values.to_vec();
    Block { area, heights, marks: Grid::cut_from(&block.marks, width, within).values.to_vec() }
}
