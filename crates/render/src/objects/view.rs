//! What one view keeps of its props from frame to frame.

use super::cells::Cells;
use super::clusters::Clusters;
use super::draw_list::DrawList;
use super::forest::Forest;
use super::frame::PropFrame;
use super::grass::GrassView;
use super::instances::Slots;
use super::light_grid::LightGrid;
use super::meshes::Meshes;
use super::shadows::{Casting, LampShadows, OwnCasters, ShadowPass, SunLookup, SunShadows};
use super::viewpoints::Viewpoints;
use crate::DrawCounters;
use crate::gpu::bind_group::KeptGroup;
use crate::gpu::texture;
use escarp_scene::switches::LIGHT_BOUNDS;

pub(crate) struct PropView {
    /// Of the meshes that it was made for. `None` if it must be made again.
    pub(super) edition: Option<u64>,
    pub(super) cells: Cells,
    pub(super) forest: Option<Forest>,
    pub(super) list: DrawList,
    pub(super) viewpoints: Viewpoints,
    pub(super) light_grid: LightGrid,
    pub(super) light_group: KeptGroup,
    pub(super) grass: GrassView,
    pub(super) own: OwnCasters,
    clusters: Clusters,
    lamp_shadows: LampShadows,
    sun_shadows: SunShadows,
    /// Slots that only the last frame needed.
    borrowed: Vec<Slots>,
    was_inspected: bool,
}

impl PropView {
    pub(super) fn new(device: &wgpu::Device, edition: u64) -> Self {
        Self {
            edition: Some(edition),
            cells: Cells::new(device),
            forest: None,
            list: DrawList::default(),
            viewpoints: Viewpoints::default(),
            light_grid: LightGrid::default(),
            light_group: KeptGroup::default(),
            grass: GrassView::default(),
            own: OwnCasters::default(),
            clusters: Clusters::default(),
            lamp_shadows: LampShadows::default(),
            sun_shadows: SunShadows::default(),
            borrowed: Vec::new(),
            was_inspected: false,
        }
    }

    pub(super) fn begin_frame(&mut self, is_inspected: bool) {
        // An inspected frame shows every shadow map, and may leave any of them half drawn.
        if std::mem::replace(&mut self.was_inspected, is_inspected) || is_inspected {
            self.sun_shadows.forget();
            self.lamp_shadows.forget();
        }
        // What is no longer seen makes way.
        if self.cells.is_full {
            self.clusters = Clusters::default();
        }
        self.borrowed.clear();
        self.cells.begin_frame();
    }

    /// Lists the casters of whatever is out of date in the shadow maps, and bins the lamps. Only full shading has either.
    pub(super) fn update_light(
        &mut self,
        device: &wgpu::Device,
        meshes: &Meshes,
        frame: &PropFrame,
    ) -> Vec<ShadowPass> {
        profiling::scope!("prepare lamps and shadows");
        let &PropFrame { seen, selection, look, .. } = frame;
        let Self { cells, list, viewpoints, borrowed, own, .. } = self;
        own.begin_frame(frame);
        let population = seen.population;
        let mut casting =
            Casting { device, population, meshes, cells, list, viewpoints, borrowed, own, passes: Vec::new() };
        let (mut sun, mut lamps) = (SunLookup::NONE, Vec::new());
        let turned_up = look.sun.lamps();
        if look.is_hdr() && !selection.is_casters() {
            sun = self.sun_shadows.update(&mut casting, seen, selection, look.key_light().direction());
            lamps = self.lamp_shadows.update(&mut casting, seen, selection.origin, turned_up);
        }
        self.light_grid.build(seen, selection.origin, sun, &lamps, turned_up, frame.has(LIGHT_BOUNDS));
        casting.passes
    }

    /// Makes the props in view the list's last batch.
    pub(super) fn gather(&mut self, meshes: &Meshes, frame: &PropFrame) {
        self.clusters.gather(&mut self.list, &mut self.cells, &meshes.shapes, frame);
        self.list.close_batch();
    }

    /// The lamps', and the sun's.
    pub(super) fn shadow_maps(&self) -> [Option<&wgpu::TextureView>; 2] {
        [self.lamp_shadows.maps.as_ref(), self.sun_shadows.maps.as_ref()]
    }

    /// All but those of its draws.
    pub(super) fn counters(&self, meshes: &Meshes) -> DrawCounters {
        let textures = self.shadow_maps().into_iter().flatten().chain([&self.cells.texture.view]);
        DrawCounters {
            objects: self.clusters.props,
            objects_uploaded: self.cells.uploaded,
            lights: self.light_grid.lamp_count(),
            pending: self.clusters.pending,
            model_bytes: meshes.bytes + textures.map(texture::bytes).sum::<u64>(),
            ..DrawCounters::default()
        }
    }
}
