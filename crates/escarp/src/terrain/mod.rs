//! A loaded world.

mod hold;
mod later;
mod load;
mod pictures;
mod shown;
mod supplies;
mod survey;
mod water;

use std::sync::Arc;

use escarp_heightmap::{Georeference, ImportScale};
use escarp_material::Surface;
use escarp_quadtree::{Demand, PatchList, Selection, Settings, View};
use escarp_stream::{Counters, Readiness, Store};
use escarp_tiles::{Pyramid, Summary, TileId};
use escarp_water::Beds;
use glam::{DVec2, DVec3, Vec3};
pub use hold::Hold;
pub use load::LoadOptions;
use parking_lot::RwLock;
pub(crate) use pictures::{HoleMask, Pictures};
use shown::ShownGround;
#[cfg(feature = "import")]
pub(crate) use supplies::landscape;
pub use water::WaterPoint;

use crate::Error;
use crate::edit::SharedHistory;

/// Tiles are loaded for where the camera will be in this many seconds.
const LOOK_AHEAD: f64 = 1.5;
/// From this urgency up, a picture is short of detail without the tile.
const NEEDED: f32 = 1.0;
const FARTHEST_POSITION: f64 = 1e11;

/// A heightmap at every level of detail, with its layers.
///
/// It is a handle: clones are cheap, work from any thread, and share the tiles, the edits and the position.
#[derive(Clone, Debug)]
pub struct Terrain {
    /// How this handle selects patches.
    pub settings: Settings,
    pub(crate) shared: Arc<TerrainState>,
    position: Arc<RwLock<DVec3>>,
}

#[derive(Debug)]
pub(crate) struct TerrainState {
    pub store: Store,
    /// With the tiles that there were on loading.
    surface: Surface,
    beds: Beds,
    pub exaggeration: f32,
    pub history: SharedHistory,
    /// The checksum of the file of edits in its pack.
    pub packed_edits: Option<u64>,
    georeference: Option<Georeference>,
    assumptions: Vec<String>,
    scale: Option<ImportScale>,
}

impl Terrain {
    /// A handle at the origin.
    pub(crate) fn of(shared: Arc<TerrainState>) -> Self {
        Self { settings: Settings::default(), shared, position: Arc::default() }
    }

    /// Replaces the contents of `patches` with those that draw `view`.
    ///
    /// It never waits: coarser tiles stand in for those that the view lacks, which load in the background and stay
    /// for as long as `patches` wants them. If the terrain's [`Scheduler`](crate::Scheduler) has no threads, this
    /// runs a slice of its jobs.
    pub fn select(&self, view: &View, patches: &mut PatchList) {
        profiling::scope!("Terrain::select");
        self.shared.store.scheduler().run_slice();
        let selection = self.selection(view, view);
        let before = patches.selection().filter(|before| before.now < selection.now);
        let velocity = before.map(|before| (selection.origin - before.origin) / (selection.now - before.now));
        self.request_tiles(&selection, patches, (velocity.unwrap_or_default() * LOOK_AHEAD).as_vec3(), |_, _| true);
        escarp_quadtree::select(selection, patches);
    }

    /// As [`Self::select`], but loads only the ground that `view` shows: none that is behind it or behind hills, which
    /// shadows and turns would need. Each call goes one level finer, so the list may seem ready between levels.
    #[doc(hidden)]
    pub fn select_without_prefetch(&self, view: &View, patches: &mut PatchList) {
        self.shared.store.scheduler().run_slice();
        let selection = self.selection(view, view);
        let shown = ShownGround::new(&selection);
        self.request_tiles(&selection, patches, Vec3::ZERO, move |id, urgency| urgency >= NEEDED && shown.admits(id));
        escarp_quadtree::select(selection, patches);
    }

    /// As [`Self::select`], but first waits for the view's tiles, so that its picture is complete. That suits
    /// screenshots and loading screens. Tiles that fail or do not fit the budget are still stood in for.
    pub fn select_settled(&self, view: &View, patches: &mut PatchList) -> Readiness {
        profiling::scope!("Terrain::select_settled");
        self.catch_up_if_possible();
        self.request_tiles(&self.selection(view, view), patches, Vec3::ZERO, |_, urgency| urgency >= NEEDED);
        let readiness = self.shared.store.wait(patches.identity());
        self.select_resident(view, patches);
        readiness
    }

    /// As [`Self::select_settled`], but from the tiles that are in memory now. It neither waits nor asks for more.
    #[doc(hidden)]
    pub fn select_resident(&self, view: &View, patches: &mut PatchList) {
        let pyramid = self.snapshot();
        self.shared.store.finish_fades();
        escarp_quadtree::select(Selection { pyramid, settled: true, ..self.selection(view, view) }, patches);
    }

    /// Selects what a `light` sees, for its shadow map, with the detail that the `player` sees it in. So the ground
    /// casts the shadows of its drawn shape, and never shades itself by mistake.
    pub fn select_casters(&self, light: &View, player: &View, patches: &mut PatchList) {
        profiling::scope!("Terrain::select_casters");
        escarp_quadtree::select(self.selection(light, player), patches);
    }

    pub(crate) fn selection(&self, view: &View, detail: &View) -> Selection {
        let offset = self.position();
        let [view, detail] = [view, detail].map(|view| View { eye: view.eye - offset, ..*view });
        Selection {
            offset,
            now: self.shared.store.now(),
            scheduler: self.shared.store.scheduler().clone(),
            ..Selection::new(self.snapshot(), view, detail, self.settings)
        }
    }

    /// Of the tiles for a view that will soon have moved by `ahead`, asks for those that it `takes` at their urgency.
    fn request_tiles(
        &self,
        Selection { pyramid, view, settings, .. }: &Selection,
        patches: &PatchList,
        ahead: Vec3,
        takes: impl Fn(TileId, f32) -> bool + Send + Sync + 'static,
    ) {
        if pyramid.is_whole() {
            return;
        }
        let demand = Demand::new(pyramid, view, settings, ahead);
        let urgency = move |id: TileId, summary: &Summary| {
            demand.as_ref().map(|it| it.urgency(id, summary)).filter(|&urgency| takes(id, urgency)).unwrap_or(0.0)
        };
        self.shared.store.renew(patches.identity(), Arc::new(urgency));
    }

    /// How far the tiles that `patches` were lately selected for have come. `None` until that has been worked out,
    /// which takes a few frames. After a teleport, start a new list to be sure that the answer is not the old place's.
    pub fn readiness(&self, patches: &PatchList) -> Option<Readiness> {
        self.shared.store.readiness(patches.identity())
    }

    /// How streaming stands. All are zero for a terrain that is wholly in memory.
    pub fn stream_counters(&self) -> Counters {
        self.shared.store.poll();
        self.shared.store.counters()
    }

    /// Why tiles have failed to load since the last call. Each is stood in for, and tried again while it is wanted.
    pub fn take_errors(&self) -> Vec<Error> {
        self.shared.store.take_errors().into_iter().map(Error::Tile).collect()
    }

    /// Changes [`LoadOptions::memory_budget`] for a terrain that streams.
    pub fn set_memory_budget(&self, bytes: usize) {
        self.shared.store.set_budget(bytes);
    }

    /// The tiles as they are now, in the terrain's own space.
    #[inline]
    pub fn snapshot(&self) -> Arc<Pyramid> {
        self.shared.store.snapshot()
    }

    /// Where the map's north-west corner, at height 0, is in the game's space. It starts at the origin.
    #[inline]
    pub fn position(&self) -> DVec3 {
        *self.position.read()
    }

    /// Moves the terrain, as a floating origin needs. Nothing is loaded or painted again.
    pub fn set_position(&self, position: DVec3) -> Result<(), Error> {
        if !position.abs().cmple(DVec3::splat(FARTHEST_POSITION)).all() {
            return Err(Error::Value(format!("a terrain must be within {FARTHEST_POSITION:e} m of the origin")));
        }
        *self.position.write() = position;
        Ok(())
    }

    /// A handle that shares the tiles and the edits, but [moves](Self::set_position) by itself. It suits the same ground
    /// in two places, or a thread that draws a frame behind the game.
    #[must_use]
    pub fn instance(&self) -> Self {
        Self { position: Arc::new(self.position().into()), ..self.clone() }
    }

    /// The map's width and depth in metres.
    pub fn extent(&self) -> DVec2 {
        self.shared.surface.pyramid.extent()
    }

    /// The lowest and the highest ground.
    pub fn height_range(&self) -> [f32; 2] {
        let bounds = self.snapshot().bounds();
        [bounds.min, bounds.max].map(|height| height + self.position().y as f32)
    }

    /// The height of the sea, if there is one. [`Queries::water_at`](crate::Queries::water_at) knows of all water.
    pub fn water_level(&self) -> Option<f32> {
        self.shared.surface.water_level.map(|level| level + self.position().y as f32)
    }

    /// Where on Earth the map lies, if its files say. It measures from the map's corner.
    pub fn georeference(&self) -> Option<&Georeference> {
        self.shared.georeference.as_ref()
    }

    pub(crate) fn latitude(&self) -> Option<f32> {
        self.georeference()?.latitude()
    }

    /// The scale that its heightmap's files were read at, if it has any. [`World::resized`](crate::World::resized)
    /// corrects it.
    pub fn import_scale(&self) -> Option<ImportScale> {
        self.shared.scale
    }

    /// What its files left unsaid. Show these to the user.
    pub fn assumptions(&self) -> &[String] {
        &self.shared.assumptions
    }
}

impl AsRef<Surface> for Terrain {
    fn as_ref(&self) -> &Surface {
        &self.shared.surface
    }
}
