//! The pipelines that draw patches, each built when it is first needed.

use escarp_material::Tier;
use escarp_shaders::{Cut, Light, Marking, Material, Program};

use crate::gpu::pipeline::{self, ADDING, DepthTest, Facing, PipelineCache, Recipe, Slot};
use crate::lighting::layouts;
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Colour(Program),
    /// Cut or solid.
    Depth(DepthTarget, bool),
    Distance(bool),
}

/// What decides a frame's pipelines, besides its look.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Conditions {
    pub anisotropy: u16,
    pub is_populated: bool,
    pub has_holes: bool,
    pub is_sun_baked: bool,
}

pub(crate) struct PatchPipelines {
    pub targets: Targets,
    pub lighting: Option<Lighting>,
    pub environment_layout: wgpu::BindGroupLayout,
    pub maps_layout: wgpu::BindGroupLayout,
    device: wgpu::Device,
    built: PipelineCache<(Purpose, Facing)>,
    /// What [`Self::build_all`] has been called for. One kind's purpose stands for the look.
    complete: Vec<(Purpose, Conditions, Facing)>,
}

impl PatchPipelines {
    pub fn new(device: &wgpu::Device, targets: Targets, lighting: Option<Lighting>) -> Self {
        use Slot::{Array, IntegerArray, IntegerTexture, Sampler, UnfilteredTexture, Uniform};
        let maps = [
            UnfilteredTexture,
            Sampler,
            Array,
            Array,
            IntegerArray,
            Sampler,
            Array,
            Array,
            Uniform,
            IntegerArray,
            IntegerTexture,
        ];
        Self {
            targets,
            lighting,
            environment_layout: layouts::environment(device),
            maps_layout: pipeline::layout(device, "escarp maps", &maps),
            device: device.clone(),
            built: PipelineCache::default(),
            complete: Vec::new(),
        }
    }

    /// How many bind groups are the game's.
    pub fn first_group(&self) -> u32 {
        self.lighting.as_ref().map_or(0, |lighting| lighting.groups.len() as u32)
    }

    /// How patches of a `kind` are shaded.
    pub fn purpose(&self, look: &Look, kind: Kind, conditions: Conditions) -> Purpose {
        let Conditions { anisotropy, is_populated, has_holes, is_sun_baked } = conditions;
        if look.counts_shading() {
            return Purpose::Colour(Program::TerrainDebug(Marking::Overdraw));
        }
        if look.is_tinted() {
            let is_wireframe = look.debug_view == Some(DebugView::Wireframe);
            let marking = if is_wireframe { Marking::Wireframe } else { Marking::Tinted };
            return Purpose::Colour(Program::TerrainDebug(marking));
        }
        let material = match kind.tier {
            _ if look.shading == Shading::Plain => Material::Plain,
            Tier::Splat if anisotropy > 1 => Material::AnisotropicSplat,
            Tier::Splat => Material::Splat,
            Tier::Average => Material::Average,
        };
        let light = match self.lighting {
            Some(_) => Light::Game,
            None if look.is_hdr() && is_populated => Light::Populated,
            None if look.is_hdr() => Light::Full,
            None if is_sun_baked && material == Material::Average && !kind.cut => Light::BakedSun,
            None => Light::Sun,
        };
        let cut = match kind.cut {
            false => Cut::Nothing,
            true if has_holes => Cut::Holes,
            true => Cut::Edge,
        };
        Purpose::Colour(Program::Terrain(material, light, kind.reach, cut))
    }

    /// Builds all that such frames may come to need, since one that was first needed in flight would hold up that frame.
    pub fn build_all(&mut self, look: &Look, conditions: Conditions, facing: Facing) -> Result<(), Error> {
        let kinds = || Kind::all().filter(|kind| kind.tier == Tier::Average || look.has_layers());
        let key = kinds().next().map(|kind| (self.purpose(look, kind, conditions), conditions, facing));
        let Some(key) = key.filter(|key| !self.complete.contains(key)) else { return Ok(()) };
        for kind in kinds() {
            self.get(self.purpose(look, kind, conditions), facing)?;
            // The sun may start to move.
            self.get(self.purpose(look, kind, Conditions { is_sun_baked: false, ..conditions }), facing)?;
        }
        self.complete.push(key);
        Ok(())
    }

    pub fn get(&self, purpose: Purpose, facing: Facing) -> Result<wgpu::RenderPipeline, Error> {
        self.built.get((purpose, facing), || self.build(purpose, facing))
    }

    fn build(&self, purpose: Purpose, facing: Facing) -> Result<wgpu::RenderPipeline, Error> {
        let cut = |is_cut| if is_cut { Cut::Holes } else { Cut::Nothing };
        let distances = Targets::new(wgpu::TextureFormat::R32Uint);
        let (program, targets, target) = match purpose {
            Purpose::Colour(program) => (program, Some(self.targets), self.targets.depth_alone()),
            Purpose::Depth(target, is_cut) => (Program::TerrainDepth(cut(is_cut)), None, target),
            Purpose::Distance(is_cut) => {
                (Program::TerrainDistance(cut(is_cut)), Some(distances), distances.depth_alone())
            }
        };
        let lighting = self.lighting.as_ref().filter(|_| matches!(program, Program::Terrain(..)));
        let is_populated = matches!(program, Program::Terrain(_, Light::Populated, ..));
        let lamps = is_populated.then(|| layouts::lamps_and_shadows(&self.device));
        let of_game = lighting.into_iter().flat_map(|own| &own.groups);
        let groups = Vec::from_iter(of_game.chain([&self.environment_layout, &self.maps_layout]).chain(&lamps));
        let blend = (program == Program::TerrainDebug(Marking::Overdraw)).then_some(ADDING);
        let mut recipe = Recipe::new(program, &groups, targets).blended(blend);
        recipe.depth = Some(DepthTest { target, is_reversed: facing.is_reversed, writes: true });
        if program == Program::Bounds {
            recipe.buffers = &batch::BOUNDS_BUFFERS;
            recipe.primitive.topology = wgpu::PrimitiveTopology::LineList;
        } else {
            recipe.buffers = &batch::PATCH_BUFFERS;
            recipe.primitive.cull_mode = facing.culled;
        }
        if let Some(lighting) = lighting {
            recipe.shader = program.joined_to(&lighting.wgsl, self.first_group());
            recipe.colours = lighting.targets.clone();
        }
        recipe.try_build(&self.device)
    }
}
