//! WGSL of a game's that runs in Escarp's shaders.

use std::sync::Arc;

use escarp_shaders::{Additions, Program};

use crate::gpu::pipeline::Recipe;
#[cfg(doc)]
use crate::{Shading, Targets};

/// The index of a [`SurfaceHook`]'s bind group.
pub(crate) const HOOK_GROUP: u32 = 3;

/// A game's own lighting, in place of Escarp's, for the ground and for any props and grass.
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
/// | `sun: f32` | 1 in the sun and 0 in the shadow of terrain, props or meshes; always 1 without [`Shading::Full`] |
/// | `motion: vec2f` | As for [`Targets::motion`] |
/// | `past_clouds: f32` | The share of the sun that gets past the clouds |
/// | `lamplight: vec3f` | What a white, matt surface would give back of a population's lamps, with their shadows |
/// | `emissive: vec3f`, `translucency: f32` | Of a prop's material |
/// | `is_ground: bool` | False on props and grass |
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

/// A [`Lighting`] that is equal only to its clones, and so is a cheap key for pipelines.
#[derive(Clone, Debug)]
pub(crate) struct SharedLighting(pub Arc<Lighting>);

impl SharedLighting {
    /// The index of the first bind group that is Escarp's.
    pub fn first_group(&self) -> u32 {
        self.0.groups.len() as u32
    }

    /// The layouts for something that stands on the terrain and has one group of its `own`, which comes last.
    pub fn groups<'a>(
        &'a self,
        light: &'a wgpu::BindGroupLayout,
        own: &'a wgpu::BindGroupLayout,
    ) -> Vec<&'a wgpu::BindGroupLayout> {
        self.0.groups.iter().chain([light, own]).collect()
    }

    /// As [`Recipe::new`], for a `program` that calls this lighting, and so draws to its targets.
    pub fn recipe<'a>(&self, program: Program, groups: &'a [&'a wgpu::BindGroupLayout]) -> Recipe<'a> {
        let additions = Additions { wgsl: &self.0.wgsl, first_group: self.first_group(), ..Additions::default() };
        let shader = program.shader_with(Default::default(), additions);
        Recipe { shader, colours: self.0.targets.clone(), ..Recipe::new(program, groups, None) }
    }
}

impl PartialEq for SharedLighting {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// A game's change to the ground before it is lit, for wetness, snow or tracks. It comes after any decals.
///
/// ```wgsl
/// @group(3) @binding(0) var<uniform> wetness: vec4f;
///
/// fn terrain_material(dry: TerrainMaterial) -> TerrainMaterial {
///     var wet = dry;
///     wet.albedo *= 1.0 - 0.5 * wetness.x;
///     wet.roughness *= 1.0 - 0.8 * wetness.x;
///     return wet;
/// }
/// ```
///
/// `TerrainMaterial` has `position`, `relative`, `normal`, `albedo`, `roughness` and `occlusion`, as for a [`Lighting`].
/// Changes to the first two are ignored, and the last two count only with [`Shading::Full`].
#[derive(Clone, Debug)]
pub struct SurfaceHook {
    /// Defines `terrain_material`. Every other name is free, but for `TerrainMaterial`, those that start with `escarp_`
    /// and those of any [`Lighting`], with which it shares a shader.
    pub wgsl: String,
    /// What it reads at `@group(3)`, which Escarp sets. Beside it, a [`Lighting`] may have one group of its own.
    pub group: Option<(wgpu::BindGroupLayout, wgpu::BindGroup)>,
}

impl SurfaceHook {
    pub(crate) fn layout(&self) -> Option<&wgpu::BindGroupLayout> {
        self.group.as_ref().map(|(layout, _)| layout)
    }
}
