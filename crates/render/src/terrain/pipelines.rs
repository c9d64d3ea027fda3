//! The pipelines that draw patches, each built when it is first needed.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use escarp_material::Tier;
use escarp_shaders::{Light, Material, PREFIX, Program};

use crate::gpu::pipeline::{ADDING, DepthTest, Recipe};
use crate::renderer::draw::Facing;
use crate::renderer::shared::Shared;
use crate::terrain::batch::{self, Kind};
use crate::{DebugView, DepthTarget, Error, Look, Shading, Targets};

/// A game's own lighting, in place of Escarp's.
///
/// ```wgsl
/// struct TerrainOutput {
///     @location(0) albedo: vec4f,
///     @location(1) normal: vec4f,
/// }
///
/// fn terrain_lighting(surface: TerrainSurface) -> TerrainOutput {
///     return TerrainOutput(vec4f(surface.albedo, surface.occlusion), vec4f(surface.normal, surface.roughness));
/// }
/// ```
///
/// | `TerrainSurface` | |
/// |---|---|
/// | `position: vec3f` | In the game's space |
/// | `relative: vec3f` | From the eye, which keeps its precision anywhere in the world |
/// | `pixel: vec4f` | As `@builtin(position)` |
/// | `normal: vec3f` | A unit vector, with the layers' bumps |
/// | `albedo: vec3f` | In linear light |
/// | `roughness: f32` | From 0 to 1 |
/// | `occlusion: f32` | 1 in the open, and less in crevices and, with [`Shading::Full`], in valleys |
/// | `sun: f32` | 1 in the sun and 0 in the terrain's shadow; always 1 without [`Shading::Full`] |
/// | `motion: vec2f` | As for [`Targets::motion`] |
#[derive(Clone, Debug)]
pub struct Lighting {
    /// Defines `terrain_lighting` and `TerrainOutput`, which may be an alias. Every other name is free, but for
    /// `TerrainSurface` and those that start with `escarp_`.
    pub wgsl: String,
    /// The game's bind groups, from index 0. Set them on the pass before [`render`](crate::Renderer::render), which
    /// sets the two after them.
    pub groups: Vec<wgpu::BindGroupLayout>,
    /// The pass's colour targets. Its depth and samples are still those of the renderer's [`Targets`].
    pub targets: Vec<Option<wgpu::ColorTargetState>>,
}

/// What a pipeline draws patches as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    /// With a program and one of its fragment shaders.
    Colour(Program, &'static str),
    /// Cut or solid.
    Depth(DepthTarget, bool),
    Distance(bool),
}

/// What decides a frame's pipelines, besides its look.
#[derive(Clone, Copy, Default)]
pub(crate) struct Conditions {
    pub anisotropy: u16,
    pub is_populated: bool,
    pub has_holes: bool,
    pub is_sun_baked: bool,
}

pub(crate) struct PatchPipelines {
    pub targets: Targets,
    pub lighting: Option<Lighting>,
    built: Mutex<HashMap<(Purpose, Facing), wgpu::RenderPipeline>>,
}

impl PatchPipelines {
    pub fn new(targets: Targets, lighting: Option<Lighting>) -> Self {
        Self { targets, lighting, built: Mutex::default() }
    }

    /// How many bind groups are the game's.
    pub fn first_group(&self) -> u32 {
        self.lighting.as_ref().map_or(0, |lighting| lighting.groups.len() as u32)
    }

    /// How patches of a `kind` are shaded.
    pub fn purpose(&self, look: &Look, kind: Kind, conditions: Conditions) -> Purpose {
        let Conditions { anisotropy, is_populated, has_holes, is_sun_baked } = conditions;
        let output = self.targets.output();
        if look.counts_shading() {
            return Purpose::Colour(Program::Debug(output), "counted");
        }
        if look.is_tinted() {
            let fragment = if look.debug_view == Some(DebugView::Wireframe) { "wireframe" } else { "tinted" };
            return Purpose::Colour(Program::Debug(output), fragment);
        }
        let material = match kind.tier {
            _ if look.shading == Shading::Plain => Material::Plain,
            Tier::Splat if anisotropy > 1 => Material::AnisotropicSplat,
            Tier::Splat => Material::Splat,
            Tier::Average => Material::Average,
        };
        let light = match self.lighting {
            Some(_) => Light::Custom,
            None if look.is_hdr() && is_populated => Light::Populated,
            None if look.is_hdr() => Light::Full,
            None => Light::Sun,
        };
        let is_lean = light == Light::Sun && self.targets.motion.is_none();
        let fragment = match (kind.cut, has_holes) {
            (false, _) if is_lean && kind.tier == Tier::Splat => "textured",
            (false, _) if is_lean && is_sun_baked => "baked",
            (false, _) if is_lean => "lean",
            (false, _) => "solid",
            (true, false) => "trimmed",
            (true, true) => "cut",
        };
        Purpose::Colour(Program::Terrain(material, light, output, kind.reach), fragment)
    }

    pub fn get(&self, shared: &Shared, purpose: Purpose, facing: Facing) -> Result<wgpu::RenderPipeline, Error> {
        if let Some(pipeline) = self.built().get(&(purpose, facing)) {
            return Ok(pipeline.clone());
        }
        let pipeline = self.build(shared, purpose, facing)?;
        Ok(self.built().entry((purpose, facing)).or_insert(pipeline).clone())
    }

    fn built(&self) -> MutexGuard<'_, HashMap<(Purpose, Facing), wgpu::RenderPipeline>> {
        self.built.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn build(&self, shared: &Shared, purpose: Purpose, facing: Facing) -> Result<wgpu::RenderPipeline, Error> {
        let lighting = self.lighting.as_ref().filter(|_| matches!(purpose, Purpose::Colour(..)));
        let distances = Targets::new(wgpu::TextureFormat::R32Uint);
        let (program, fragment, colours, target) = match purpose {
            Purpose::Colour(program, fragment) => {
                let blend = (fragment == "counted").then_some(ADDING);
                let colours = lighting.map_or_else(|| self.targets.colours(program, blend), |own| own.targets.clone());
                (program, fragment, colours, self.targets.depth_alone())
            }
            Purpose::Depth(target, _) => (Program::Depth, "cut", Vec::new(), target),
            Purpose::Distance(cut) => {
                let fragment = if cut { "cut_distance" } else { "solid_distance" };
                (Program::Depth, fragment, distances.colours(Program::Depth, None), distances.depth_alone())
            }
        };
        let nearby = matches!(program, Program::Terrain(_, Light::Populated, ..)).then_some(&shared.nearby_layout);
        let groups: Vec<_> =
            lighting.into_iter().flat_map(|own| &own.groups).chain(&shared.layouts).chain(nearby).collect();
        let mut recipe = Recipe::new(program, fragment, &groups, &colours);
        recipe.depth = Some(DepthTest { target, is_reversed: facing.is_reversed, writes: true });
        (recipe.buffers, recipe.primitive.cull_mode) = (&batch::PATCH_BUFFERS, facing.culled);
        if program == Program::Bounds {
            (recipe.buffers, recipe.primitive) = (&batch::BOUNDS_BUFFERS, Default::default());
            recipe.primitive.topology = wgpu::PrimitiveTopology::LineList;
        }
        if nearby.is_some() {
            recipe.vertex = "populated".into();
        }
        recipe.fragment.take_if(|_| matches!(purpose, Purpose::Depth(_, false)));
        if let Some(lighting) = lighting {
            recipe.source = program.joined_to(&lighting.wgsl, self.first_group());
            [&mut recipe.vertex].into_iter().chain(&mut recipe.fragment).for_each(|name| name.insert_str(0, PREFIX));
        }
        recipe.try_build(&shared.device)
    }
}
