//! All that one frame of props depends on.

use escarp_population::Seen;
use escarp_quadtree::{Selection, Switch, View};

use super::own_meshes::OwnMeshes;
use crate::gpu::pipeline::Facing;
use crate::switches::IMPOSTORS;
use crate::terrain::clipmap::content::Palette;
use crate::terrain::game::SharedLighting;
use crate::{Look, Targets};

pub(crate) struct PropFrame<'a> {
    pub seen: Seen<'a>,
    pub selection: &'a Selection,
    pub view: &'a View,
    pub look: &'a Look,
    pub palette: &'a Palette,
    pub targets: Targets,
    pub lighting: Option<&'a SharedLighting>,
    /// If so, it gets no pipelines for colour.
    pub is_lit_by_passes: bool,
    pub meshes: Option<OwnMeshes<'a>>,
    /// What the view's environment group binds.
    pub environment: &'a [wgpu::BindingResource<'a>],
}

impl PropFrame<'_> {
    pub fn has(&self, optimisation: Switch) -> bool {
        self.selection.settings.optimisations.has(optimisation)
    }

    /// From a tenth to 1.
    pub fn plant_detail(&self) -> f32 {
        let detail = self.seen.population.plant_detail;
        if detail < 1.0 { detail.max(0.1) } else { 1.0 }
    }

    /// Cards that face the eye would cast no true shadow.
    pub fn draws_impostors(&self) -> bool {
        self.has(IMPOSTORS) && !self.selection.is_casters()
    }

    pub fn facing(&self) -> Facing {
        Facing::new(self.view, self.selection.is_casters())
    }
}
