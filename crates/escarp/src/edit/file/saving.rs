//! Takes a terrain's edits out as [`Edits`], and puts them back.

use std::borrow::Cow;
use std::sync::Arc;

use escarp_stream::{Delta, Difference};
use escarp_tiles::{Area, Mark, TileId};
use glam::{IVec2, UVec2};

use super::{Edits, Sample, TileEdits, probes};
use crate::edit::backlog::Part;
use crate::edit::history::{Steps, Values};
use crate::edit::message::Body;
use crate::edit::patch::{Place, own_differences};
use crate::{Error, Terrain};

impl Terrain {
    /// All that has been edited since it was loaded, with any edits that were applied to it.
    ///
    /// It first waits for any of its peers' changes whose ground is still loading. If that ground cannot be
    /// loaded, saving or applying the result is an error.
    pub fn edits(&self) -> Edits {
        // Copies, so that saving in the background holds up no brush.
        let copy = || self.shared.store.inspect(|pyramid, deltas| (deltas.finest(), pyramid.alterations().clone()));
        let ((mut deltas, alterations), shortfall) = match self.once_loaded(|_| Ok(copy())) {
            Ok(whole) => (whole, None),
            Err(cause) => (copy(), Some(format!("the edits lack changes whose ground cannot be loaded: {cause}"))),
        };
        deltas.sort_by_key(|&(id, _)| Place::of(id));
        let layout = self.map_layout();
        let sample = |id: TileId, Difference { at, heights: [base, height], marks: [base_mark, mark] }| {
            let base = self.stored(id.area().first + at, base, base_mark);
            let coats = mark.coats.map(|coat| [coat.layer, coat.weight]);
            Sample { within: at.as_u8vec2().into(), base, height, hole: mark.hole, pinned: mark.pinned, coats }
        };
        let tile = |(id, delta): (TileId, Arc<Delta>)| TileEdits {
            at: id.at.into(),
            samples: own_differences(layout, Place::of(id), &delta).map(|it| sample(id, it)).collect(),
        };
        Edits {
            size: layout.size().into(),
            cell: layout.cell().into(),
            probes: self.probes(),
            tiles: deltas.into_iter().map(tile).filter(|tile| !tile.samples.is_empty()).collect(),
            exaggeration: self.shared.exaggeration,
            objects: alterations.list().collect(),
            had_water: !self.as_ref().waters.is_empty(),
            follows: self.shared.packed_edits,
            shortfall,
            path: None,
            checksum: 0,
        }
    }

    /// Loads a save: makes these all the edits that it has, waiting for their ground to load. Nothing can then be undone.
    ///
    /// # Errors
    /// If they were made on a different base, or are too large for an [`Outbox`](crate::Outbox) that it has, nothing
    /// changes. If ground fails to load midway, the rest are made as it comes, or by [`Self::wait_for_changes`].
    pub fn replace_edits(&self, edits: &Edits) -> Result<(), Error> {
        let values = self.checked(edits)?;
        let mut history = self.shared.history.lock();
        self.replace(&mut history, values.clone())?;
        history.steps = Steps::default();
        self.announce(&mut history, Body::Replace(Cow::Owned(values)));
        drop(history);
        self.catch_up(self.whole_map())
    }

    /// As [`Self::replace_edits`], but over any edits that it has, which stay wherever these change nothing.
    pub fn apply_edits(&self, edits: &Edits) -> Result<(), Error> {
        let values = self.checked(edits)?;
        let mut history = self.shared.history.lock();
        self.enqueue(&mut history, Part::of_patches(values.ground.clone()), &values.objects)?;
        history.steps = Steps::default();
        self.announce(&mut history, Body::Values(Cow::Owned(values)));
        drop(history);
        self.catch_up(self.whole_map())
    }

    /// The values of `edits`, once their ground has been loaded and found to be their base.
    fn checked(&self, edits: &Edits) -> Result<Values, Error> {
        let (layout, owner) = (self.map_layout(), Arc::default());
        edits.check_is_whole()?;
        if !edits.makes_sense() {
            return Err(Error::Value("the edits are damaged".into()));
        }
        edits.check_layout(layout)?;
        let values = edits.values(self.shared.exaggeration)?;
        self.shared.history.lock().sequence.check_can_send(&values)?;
        let (level, lattice) = probes(layout);
        let mut pairs = lattice.iter().zip(edits.probes.iter().zip(self.probes()));
        pairs.try_for_each(|(at, (&expected, found))| edits.check_base(at << level, expected, found))?;
        for tile in &edits.tiles {
            let corner = tile.id().area().first;
            // One that is not on its border, so that no neighbour is loaded too.
            let inside = Area { first: corner + 1, last: corner + 1 };
            self.wait_for_areas(&owner, vec![inside])?;
            let base = self.shared.store.inspect(|pyramid, deltas| deltas.unedited(pyramid, tile.id()));
            let base = base.ok_or(Error::OverBudget)?;
            for (at, sample) in tile.samples() {
                edits.check_base(
                    at,
                    sample.base,
                    self.stored(at, base.heights[at - corner], base.mark(at - corner)),
                )?;
            }
        }
        Ok(values)
    }

    fn stored(&self, at: UVec2, height: f32, mark: Mark) -> Option<f32> {
        (!mark.hole).then_some(self.uncarved(at, height) / self.shared.exaggeration)
    }

    pub(in crate::edit) fn probes(&self) -> Vec<Option<f32>> {
        let base = &self.as_ref().pyramid;
        let (level, lattice) = probes(base.layout());
        if base.finest_loaded(level, Area::of_size(base.size())) > level {
            return Vec::new();
        }
        let (width, count) = (lattice.size().x as usize, lattice.size().element_product() as usize);
        let (mut heights, mut marks) = (vec![0.0; count], vec![Mark::default(); count]);
        base.read_heights(level, IVec2::ZERO, width, &mut heights);
        base.read_marks(level, IVec2::ZERO, width, &mut marks);
        lattice
            .iter()
            .zip(heights)
            .zip(marks)
            .map(|((at, height), mark)| self.stored(at << level, height, mark))
            .collect()
    }
}
