//! The pipelines that draw props, each built when it is first needed.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use escarp_shaders::Program;
use wgpu::{ColorWrites, TextureFormat};

use super::{calls, meshes, outlines};
use crate::gpu::pipeline::{self, ADDING, DepthTest, Recipe, Slot};
use crate::gpu::texture;
use crate::renderer::draw::Facing;
use crate::renderer::shared::Shared;
use crate::{DepthTarget, Error, Targets};

/// Away from the light, and more so where it grazes.
const SHADOW_BIAS: wgpu::DepthBiasState = wgpu::DepthBiasState { constant: -16, slope_scale: -1.5, clamp: 0.0 };

/// What a pipeline draws props as. A name is that of a fragment shader in `shaders/prop.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Colour(Targets, Facing, &'static str),
    /// For the overdraw view.
    Counted(Targets, Facing),
    /// Depth alone, in the pass that will have their colour.
    Prepass(Targets, Facing, &'static str),
    /// Depth alone, in a pass of its own.
    Depth(DepthTarget, Facing, &'static str),
    Distance(Facing),
    Shadow {
        of: Source,
        is_cut_out: bool,
    },
    Outlines(Targets, Facing),
}

/// What a shadow map is drawn from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Sun,
    Lamp,
}

pub(super) struct Pipelines {
    pub maps_layout: wgpu::BindGroupLayout,
    built: Mutex<HashMap<Purpose, wgpu::RenderPipeline>>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            maps_layout: pipeline::layout(device, "escarp model maps", &[Slot::Sampler, Slot::Array]),
            built: Mutex::default(),
        }
    }

    pub fn get(&self, shared: &Shared, purpose: Purpose) -> Result<wgpu::RenderPipeline, Error> {
        let mut built = self.built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = built.get(&purpose) {
            return Ok(pipeline.clone());
        }
        Ok(built.entry(purpose).or_insert(self.build(shared, purpose)?).clone())
    }

    fn build(&self, shared: &Shared, purpose: Purpose) -> Result<wgpu::RenderPipeline, Error> {
        let distances = Targets::new(TextureFormat::R32Uint);
        let in_shadow = (None, DepthTarget { bias: SHADOW_BIAS, ..DepthTarget::new(texture::DEPTH) });
        let (from_light, into) =
            (Facing { is_reversed: true, culled: None }, |it: Targets| (Some(it), it.depth_alone()));
        let (vertex, fragment, (targets, target), facing) = match purpose {
            Purpose::Colour(targets, facing, "distant") => ("distant_vertex", "distant", into(targets), facing),
            Purpose::Colour(targets, facing, fragment) => ("near_vertex", fragment, into(targets), facing),
            Purpose::Counted(targets, facing) => ("depth_vertex", "counted", into(targets), facing),
            Purpose::Prepass(targets, facing, fragment) => ("depth_vertex", fragment, into(targets), facing),
            Purpose::Depth(target, facing, fragment) => ("depth_vertex", fragment, (None, target), facing),
            Purpose::Distance(facing) => ("depth_vertex", "depth_distance", into(distances), facing),
            Purpose::Shadow { of, is_cut_out } => {
                let vertex = if of == Source::Sun { "sun" } else { "lamp" };
                (vertex, if is_cut_out { "cut_out" } else { "whole" }, in_shadow, from_light)
            }
            Purpose::Outlines(targets, facing) => {
                ("vertex", "fragment", into(targets), Facing { culled: None, ..facing })
            }
        };
        let (output, all) =
            (targets.unwrap_or(distances).output(), [&shared.layouts[0], &self.maps_layout, &shared.nearby_layout]);
        let (program, groups) = match purpose {
            Purpose::Shadow { .. } => (Program::Caster, &all[1..2]),
            Purpose::Outlines(..) => (Program::Lines(output), &all[..1]),
            _ => (Program::Prop(output), &all[..]),
        };
        let blend = matches!(purpose, Purpose::Counted(..)).then_some(ADDING);
        let mut colours = targets.map_or_else(Vec::new, |targets| targets.colours(program, blend));
        if matches!(purpose, Purpose::Prepass(..)) {
            colours.iter_mut().flatten().for_each(|colour| colour.write_mask = ColorWrites::empty());
        }
        let mut recipe = Recipe { vertex: vertex.into(), ..Recipe::new(program, fragment, groups, &colours) };
        recipe.depth = Some(DepthTest { target, is_reversed: facing.is_reversed, writes: true });
        // The sun's map has no faces to keep within.
        recipe.fragment.take_if(|_| purpose == Purpose::Shadow { of: Source::Sun, is_cut_out: false });
        // A mirror is dealt with by the indices.
        recipe.primitive.cull_mode = facing.culled.and(Some(wgpu::Face::Back));
        recipe.buffers = &[Some(calls::INSTANCES), Some(meshes::VERTICES)];
        if matches!(purpose, Purpose::Outlines(..)) {
            (recipe.buffers, recipe.primitive.topology) = (&[Some(outlines::ENDS)], wgpu::PrimitiveTopology::LineList);
        }
        recipe.try_build(&shared.device)
    }
}
