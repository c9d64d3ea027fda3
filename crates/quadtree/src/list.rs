//! What selection produces, and keeps for the next frame.

use std::ops::Range;
use std::sync::Arc;

use escarp_tiles::TileId;
use parking_lot::Mutex;

use crate::refinement::Refinement;
use crate::switches::{FRONT_TO_BACK, VERTEX_SKIPPING};
use crate::walk::{Scratch, Walk};
use crate::{Aabb, Block, PATCH_TRIANGLES, Patch, Selection, Visibility};

/// Replaces the contents of `list` with the patches that `selection` asks for.
///
/// The surface that they make has no cracks or T-junctions, and depends continuously on the eye's position and on
/// time, and not at all on where the camera points or has been. Once its tiles have blended in, it keeps within the
/// screen-space error.
pub fn select(mut selection: Selection, list: &mut PatchList) {
    let advice = *list.advice.get_mut();
    selection.settings = advice.applied_to(selection.settings);
    list.culled.clear();
    if let Some(detail) = selection.measure() {
        list.refinement.follow(list.selection.as_ref(), &selection, detail);
        Walk::run(&selection, detail, advice.grain, &list.refinement.root, &mut list.scratch, &mut list.culled);
    }
    if !selection.settings.optimisations.has(FRONT_TO_BACK) {
        let Culled { runs, blocks, .. } = &mut list.culled;
        runs.sort_unstable_by_key(|run| {
            let first = &blocks[run.block as usize].patches()[run.patches.start as usize];
            (first.corner.y << first.level, first.corner.x << first.level)
        });
    }
    list.selection = Some(selection);
}

/// Patches that were culled together.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Run {
    /// A box that holds them, measured from the eye.
    pub aabb: Aabb,
    /// Whether they reach over a hole or the map's edge, where their pixels must be discarded.
    pub cut: bool,
    /// How their node lay in the frustum.
    pub visibility: Visibility,
    /// An index into [`PatchList::blocks`].
    #[doc(hidden)]
    pub block: u32,
    /// Among that block's.
    #[doc(hidden)]
    pub patches: Range<u32>,
}

/// What one selection cost and saved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Nodes that the walk reached.
    pub nodes: u32,
    /// Nodes tested against at least one frustum plane.
    pub frustum_tests: u32,
    /// Nodes that the horizon hid.
    pub occluded: u32,
    /// Patches that the calling thread had to refine, because no earlier frame or background job had.
    pub refined: u32,
}

/// How finely the ground is culled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PatchGrain {
    /// In a few hundred runs, however many patches there are. A GPU draws the rest sooner than a CPU could cull it.
    #[default]
    Runs,
    /// Patch by patch, which pays where triangles are drawn by the CPU too.
    Patches,
}

/// What a renderer asks of a list's next selections.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Advice {
    /// How finely to cull.
    pub grain: PatchGrain,
    /// With any less, the view's heights do not fit the renderer's budget.
    pub least_pixel_error: Option<f32>,
}

impl Advice {
    fn applied_to(self, asked: crate::Settings) -> crate::Settings {
        self.least_pixel_error.map_or(asked, |least| crate::Settings {
            pixel_error: asked.pixel_error.max(least),
            optimisations: asked.optimisations.with(VERTEX_SKIPPING, true),
        })
    }
}

/// What one walk found.
#[derive(Default)]
pub(crate) struct Culled {
    pub runs: Vec<Run>,
    pub blocks: Vec<Arc<Block>>,
    /// Boxes whose floors hide what is behind them.
    pub occluders: Vec<Aabb>,
    /// For this many metres around the eye, a ray in view that passes under the ground has met a patch. It is 0
    /// where the horizon is not used, and ends at the nearest hole.
    pub solid_reach: f32,
    pub counters: Counters,
}

impl Culled {
    fn clear(&mut self) {
        // The next walk enters nearly the same blocks. Their cache misses overlap here, and would not there.
        std::hint::black_box(self.blocks.iter().fold(0, |all, block| all ^ block.touch()));
        self.runs.clear();
        self.blocks.clear();
        self.occluders.clear();
        (self.counters, self.solid_reach) = (Counters::default(), 0.0);
    }
}

/// The patches that draw one view.
///
/// Keep one for each view from frame to frame. It remembers the ground that it has refined, so that a frame pays only
/// for what has changed. Its tiles stay loaded and its GPU memory lasts for as long as it does.
#[derive(Default)]
pub struct PatchList {
    pub(crate) culled: Culled,
    selection: Option<Selection>,
    refinement: Refinement,
    scratch: Scratch,
    advice: Mutex<Advice>,
    identity: Arc<()>,
}

impl PatchList {
    /// The patches as they were culled, in the order to draw them.
    #[inline]
    pub fn runs(&self) -> &[Run] {
        &self.culled.runs
    }

    /// Every patch, in the same order. Each is worked out as it is asked for, which drawing never needs.
    pub fn patches(&self) -> impl Iterator<Item = Patch> {
        self.runs().iter().flat_map(|run| self.patches_of(run))
    }

    /// Those of one of its runs.
    pub fn patches_of(&self, run: &Run) -> impl Iterator<Item = Patch> {
        let (detail, block) = (self.selection().and_then(Selection::measure), self.blocks().get(run.block as usize));
        let kept = block.and_then(|it| it.patches().get(run.patches.start as usize..run.patches.end as usize));
        kept.into_iter().flatten().filter_map(move |kept| Some(detail?.patch(kept, run)))
    }

    /// How many patches there are.
    pub fn patch_count(&self) -> usize {
        self.runs().iter().map(|run| run.patches.len()).sum()
    }

    /// Triangles in all the patches.
    pub fn triangles(&self) -> u64 {
        self.patch_count() as u64 * u64::from(PATCH_TRIANGLES)
    }

    /// What they were selected for. `None` until the first selection.
    #[inline]
    pub fn selection(&self) -> Option<&Selection> {
        self.selection.as_ref()
    }

    /// The pixel error that they keep to. It is the one that was asked for, unless a budget has lowered their detail
    /// or tiles are missing. Then it is an estimate from above, which looks at every tile in memory.
    pub fn pixel_error(&self) -> f32 {
        self.selection().map_or(0.0, crate::shortfall::pixel_error)
    }

    /// What selecting them cost.
    pub fn counters(&self) -> Counters {
        self.culled.counters
    }
}

/// For Escarp's other crates.
#[doc(hidden)]
impl PatchList {
    /// Has positions count from elsewhere in the game's space, and returns where they did.
    pub fn replace_offset(&mut self, offset: glam::DVec3) -> glam::DVec3 {
        self.selection.as_mut().map_or(offset, |selection| std::mem::replace(&mut selection.offset, offset))
    }

    /// Lets go of the tiles, and of all that was refined from them.
    pub fn forget(&mut self) {
        if self.selection.take().is_some() {
            self.culled.clear();
            self.refinement = Refinement::default();
        }
    }

    /// The selection, and the runs for a scene to cull further.
    pub fn runs_mut(&mut self) -> Option<(&Selection, &mut Vec<Run>)> {
        Some((self.selection.as_ref()?, &mut self.culled.runs))
    }

    /// Whether ground hides anything from the view.
    pub fn is_occluding(&self) -> bool {
        self.culled.solid_reach > 0.0
    }

    /// The blocks that the walk entered.
    #[inline]
    pub fn blocks(&self) -> &[Arc<Block>] {
        &self.culled.blocks
    }

    /// The tiles that a turn would need, as far as they are known.
    pub fn tiles_around(&self) -> &[TileId] {
        &self.refinement.tiles_around
    }

    /// What the renderer last asked.
    pub fn advice(&self) -> Advice {
        *self.advice.lock()
    }

    /// Has the next selections follow `advice`.
    pub fn advise(&self, advice: Advice) {
        *self.advice.lock() = advice;
    }

    /// Tells this list from any other, and shows by a weak reference when it has been dropped.
    pub fn identity(&self) -> &Arc<()> {
        &self.identity
    }
}

impl std::fmt::Debug for PatchList {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PatchList").field("patches", &self.patch_count()).finish_non_exhaustive()
    }
}
