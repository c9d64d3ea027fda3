//! Stands in for this folder without the `objects` feature, so that the renderer needs no conditions.
//!
//! A [`Seen`] can have no value, so no frame reaches anything here.

use std::marker::PhantomData;

use escarp_material::Surface;
use escarp_quadtree::{Selection, View};

use crate::gpu::context::GpuContext;
use crate::gpu::pipeline::Facing;
use crate::gpu::recorder::{Pass, Recorder};
use crate::terrain::clipmap::content::Palette;
use crate::terrain::game::SharedLighting;
use crate::{DepthTarget, DrawCounters, Error, Look, Targets};

#[derive(Clone, Copy)]
pub(crate) enum Population {}

impl Population {
    pub fn woods(self) -> Option<Self> {
        match self {}
    }

    pub fn is_empty(self) -> bool {
        match self {}
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Seen<'a> {
    pub population: Population,
    borrowed: PhantomData<&'a ()>,
}

#[derive(Clone, Copy)]
pub(crate) struct OwnMeshes<'a>(Seen<'a>);

impl OwnMeshes<'_> {
    pub fn record(&self, _: &mut Pass, _: &wgpu::BindGroup, _: Canvas) -> Result<(), Error> {
        match self.0.population {}
    }
}

pub(crate) enum Canvas {
    Picture { targets: Targets, facing: Facing, lighting: Option<SharedLighting> },
}

pub(crate) struct Vacant;

impl Vacant {
    pub fn renewed(_: Option<Box<Self>>, _: &Surface) -> Box<Self> {
        Box::new(Self)
    }

    pub fn seen(&mut self) -> Seen<'_> {
        unreachable!("it is only for a game's meshes")
    }
}

pub(crate) struct PassPipelines;

impl PassPipelines {
    pub fn new(_: &wgpu::Device, _: Targets, _: &SharedLighting) -> Self {
        Self
    }

    pub fn light(&self, _: &mut PropDraw, _: &mut DrawCounters) -> Result<(), Error> {
        Ok(())
    }
}

pub(crate) struct Props;

pub(crate) struct PropView;

pub(crate) struct PropFrame<'a> {
    pub seen: Seen<'a>,
    pub selection: &'a Selection,
    pub view: &'a View,
    pub look: &'a Look,
    pub palette: &'a Palette,
    pub targets: Targets,
    pub lighting: Option<&'a SharedLighting>,
    pub is_lit_by_passes: bool,
    pub meshes: Option<OwnMeshes<'a>>,
    pub environment: &'a [wgpu::BindingResource<'a>],
}

#[derive(Clone, Debug)]
pub(crate) struct PropDraw {
    pub counters: DrawCounters,
    pub nearby: wgpu::BindGroup,
    pub light: Option<wgpu::BindGroup>,
}

impl Props {
    pub fn new(_: &GpuContext) -> Result<Self, Error> {
        Ok(Self)
    }

    pub fn prepare(
        &mut self,
        _: &GpuContext,
        _: &mut Recorder,
        _: &mut Option<Box<PropView>>,
        frame: &PropFrame,
    ) -> Result<PropDraw, Error> {
        match frame.seen.population {}
    }

    pub fn record_depth(&self, _: &mut Pass, _: &PropDraw, _: Option<DepthTarget>) -> Result<(), Error> {
        Ok(())
    }
}

impl PropDraw {
    pub fn has_near(&self) -> bool {
        false
    }

    pub fn has_grass(&self) -> bool {
        false
    }

    pub fn record_grass(&self, _: &mut Pass, _: &wgpu::BindGroup) {}

    pub fn has_forest(&self) -> bool {
        false
    }

    pub fn record_forest(&self, _: &mut Pass, _: &wgpu::BindGroup) {}

    pub fn has_distant(&self) -> bool {
        false
    }

    pub fn record_near(&self, _: &mut Pass, _: &wgpu::BindGroup) {}

    pub fn record_distant(&self, _: &mut Pass, _: &wgpu::BindGroup) {}
}
