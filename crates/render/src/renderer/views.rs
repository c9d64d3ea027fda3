//! A renderer's views, and the memory that they share.

use std::sync::Arc;

use escarp_material::Surface;
use escarp_quadtree::PatchList;

use crate::gpu::texture;
use crate::renderer::budget::Split;
use crate::renderer::view_state::ViewState;
use crate::terrain::height_atlas::{self, HeightAtlas};

pub(crate) struct Views {
    pub states: Vec<ViewState>,
    pub atlas: HeightAtlas,
    split: Split,
}

impl Views {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { states: Vec::new(), atlas: HeightAtlas::new(device), split: Split::default() }
    }

    /// Where the state of `list` is, which is made if it is new. The states of lists that are gone are dropped.
    pub fn index_of(&mut self, device: &wgpu::Device, list: &PatchList) -> usize {
        let identity = Arc::downgrade(list.identity());
        self.states.retain(|state| state.identity.strong_count() > 0);
        self.states.iter().position(|state| state.identity.ptr_eq(&identity)).unwrap_or_else(|| {
            self.states.push(ViewState::new(device, identity));
            self.states.len() - 1
        })
    }

    /// Gives each view its part of `budget`.
    pub fn share_out(&mut self, device: &wgpu::Device, surface: &Surface, budget: u64) {
        self.atlas.views = self.states.len();
        let wants = self.states.iter().map(|state| state.wants);
        if !self.split.is_for(wants.clone(), budget) {
            self.split = Split::new(device, surface, &Vec::from_iter(wants), budget, height_atlas::LEAST_BYTES);
            self.atlas.set_budget(self.split.heights);
            self.atlas.may_stretch = budget == crate::look::DEFAULT_BUDGET;
        }
        self.states.iter_mut().zip(&self.split.shares).for_each(|(state, share)| state.adopt(share));
    }

    pub fn bytes(&self) -> u64 {
        texture::bytes(&self.atlas.view) + self.states.iter().map(ViewState::bytes).sum::<u64>()
    }
}
