//! The pipelines that draw patches, each built when it is first needed.

use escarp_material::Tier;
use escarp_shaders::{Additions, Cut, Dressing, Light, Marking, Material, Program};

use crate::gpu::pipeline::{self, ADDING, DepthTest, Facing, PipelineCache, Recipe, Slot};
use crate::lighting::layouts;
use crate::terrain::batch::{self, Kind};
use crate::terrain::decals;
use crate::terrain::game::{HOOK_GROUP, SharedLighting, SurfaceHook};
use crate::{DebugView, DepthTarget, Error, Look, Shading, Targets};

/// What `shaders/terrain` reads of heights, clipmaps and layers.
const MAPS: &[Slot] = {
    use Slot::{Array, IntegerArray, IntegerTexture, Sampler, UnfilteredTexture, Uniform};
    &[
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
    ]
};

/// What a pipeline draws patches as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Colour {
        program: Program,
        /// Whether the maps' bind group has them.
        has_decals: bool,
    },
    /// Cut or solid.
    Depth(DepthTarget, bool),
    Distance(bool),
}

/// What decides a frame's pipelines, besides its look.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Conditions {
    pub anisotropy: u16,
    pub is_populated: bool,
    pub has_holes: bool,
    pub has_decals: bool,
    pub is_sun_baked: bool,
}

pub(crate) struct PatchPipelines {
    pub targets: Targets,
    pub lighting: Option<SharedLighting>,
    pub hook: Option<SurfaceHook>,
    pub environment_layout: wgpu::BindGroupLayout,
    pub maps_layout: wgpu::BindGroupLayout,
    pub decals_layout: wgpu::BindGroupLayout,
    device: wgpu::Device,
    built: PipelineCache<(Purpose, Facing)>,
    /// What [`Self::build_all`] has been called for. One kind's purpose stands for the look.
    complete: Vec<(Purpose, Conditions, Facing)>,
}

impl PatchPipelines {
    pub fn new(
        device: &wgpu::Device,
        targets: Targets,
        lighting: Option<SharedLighting>,
        hook: Option<SurfaceHook>,
    ) -> Self {
        Self {
            targets,
            lighting,
            hook,
            environment_layout: layouts::environment(device),
            maps_layout: pipeline::layout(device, "escarp maps", MAPS),
            decals_layout: pipeline::layout_in_parts(device, "escarp maps and decals", [MAPS, decals::SLOTS]),
            device: device.clone(),
            built: PipelineCache::default(),
            complete: Vec::new(),
        }
    }

    /// How many bind groups are the game's.
    pub fn first_group(&self) -> u32 {
        self.lighting.as_ref().map_or(0, SharedLighting::first_group)
    }

    /// How patches of a `kind` are shaded.
    pub fn purpose(&self, look: &Look, kind: Kind, conditions: Conditions) -> Purpose {
        Purpose::Colour { program: self.program(look, kind, conditions), has_decals: conditions.has_decals }
    }

    fn program(&self, look: &Look, kind: Kind, conditions: Conditions) -> Program {
        let Conditions { anisotropy, is_populated, has_holes, has_decals, is_sun_baked } = conditions;
        let is_sun_baked = is_sun_baked && !has_decals && self.hook.is_none();
        if look.counts_shading() {
            return Program::TerrainDebug(Marking::Overdraw);
        }
        if look.is_tinted() {
            let is_wireframe = look.debug_view == Some(DebugView::Wireframe);
            let marking = if is_wireframe { Marking::Wireframe } else { Marking::Tinted };
            return Program::TerrainDebug(marking);
        }
        let material = match kind.tier {
            _ if look.shading == Shading::Plain => Material::Plain,
            Tier::Splat if anisotropy > 1 => Material::AnisotropicSplat,
            Tier::Splat => Material::Splat,
            Tier::Average => Material::Average,
        };
        let light = match self.lighting {
            Some(_) if is_populated => Light::PopulatedGame,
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
        Program::Terrain(material, light, kind.reach, cut)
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

    /// Any of the game's lighting, the light, the maps, any lamps that are apart from the light, and any of the hook's.
    fn groups(&self, program: Program, has_decals: bool) -> Result<Vec<wgpu::BindGroupLayout>, Error> {
        let maps = if has_decals { &self.decals_layout } else { &self.maps_layout }.clone();
        let Program::Terrain(_, light, ..) = program else { return Ok(vec![self.environment_layout.clone(), maps]) };
        let mut groups = self.lighting.as_ref().map_or_else(Vec::new, |lighting| lighting.0.groups.clone());
        groups.extend(match light {
            Light::PopulatedGame => vec![layouts::light(&self.device), maps],
            Light::Populated => vec![self.environment_layout.clone(), maps, layouts::lamps_and_shadows(&self.device)],
            _ => vec![self.environment_layout.clone(), maps],
        });
        if let Some(of_hook) = self.hook.as_ref().and_then(SurfaceHook::layout) {
            if groups.len() > HOOK_GROUP as usize {
                return Err(Error::Pipeline(
                    "beside a hook's bind group, the game's lighting may have only one".into(),
                ));
            }
            // An empty layout needs no group set.
            groups.resize_with(HOOK_GROUP as usize, || pipeline::layout(&self.device, "escarp nothing", &[]));
            groups.push(of_hook.clone());
        }
        Ok(groups)
    }

    fn build(&self, purpose: Purpose, facing: Facing) -> Result<wgpu::RenderPipeline, Error> {
        let cut = |is_cut| if is_cut { Cut::Holes } else { Cut::Nothing };
        let distances = Targets::new(wgpu::TextureFormat::R32Uint);
        let (program, targets, target) = match purpose {
            Purpose::Colour { program, .. } => (program, Some(self.targets), self.targets.depth_alone()),
            Purpose::Depth(target, is_cut) => (Program::TerrainDepth(cut(is_cut)), None, target),
            Purpose::Distance(is_cut) => {
                (Program::TerrainDistance(cut(is_cut)), Some(distances), distances.depth_alone())
            }
        };
        let has_decals = matches!(purpose, Purpose::Colour { has_decals: true, .. });
        let groups = self.groups(program, has_decals)?;
        let groups = Vec::from_iter(&groups);
        let blend = (program == Program::TerrainDebug(Marking::Overdraw)).then_some(ADDING);
        let mut recipe = Recipe::new(program, &groups, targets).blended(blend);
        recipe.depth = Some(DepthTest { target, is_reversed: facing.is_reversed, writes: true });
        if program == Program::Bounds {
            recipe.buffers = &batch::BOUNDS_BUFFERS;
            recipe.primitive.topology = wgpu::PrimitiveTopology::LineList;
        } else {
            recipe.buffers = &batch::PATCH_BUFFERS;
            recipe.primitive.cull_mode = facing.culled;
            recipe.primitive.unclipped_depth = facing.unclipped_depth(&self.device);
        }
        if let Program::Terrain(..) = program {
            let lighting = self.lighting.as_ref().map(|lighting| &*lighting.0);
            let texts = [lighting.map(|it| it.wgsl.as_str()), self.hook.as_ref().map(|it| it.wgsl.as_str())];
            let wgsl = &texts.map(Option::unwrap_or_default).join("\n");
            let dressing = Dressing { has_decals, has_hook: self.hook.is_some() };
            let additions = Additions { wgsl, first_group: self.first_group(), dressing };
            recipe.shader = program.shader_with(self.targets.output(), additions);
            recipe.colours = lighting.map_or(recipe.colours, |lighting| lighting.targets.clone());
        }
        recipe.try_build(&self.device)
    }
}
