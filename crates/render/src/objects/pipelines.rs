//! The pipelines that draw props, each built when it is first needed.

use escarp_shaders::{CasterShader, ImpostorShader, Program, PropShader, Samplers};
use wgpu::{ColorWrites, TextureFormat};

use super::{draw_list, forest, outlines, vertex};
use crate::gpu::pipeline::{self, ADDING, DepthTest, Facing, PipelineCache, Recipe, Slot};
use crate::gpu::texture;
use crate::lighting::layouts;
use crate::terrain::game::SharedLighting;
use crate::{DepthTarget, Error, Targets};

/// Away from the light, and more so where it grazes.
const SHADOW_BIAS: wgpu::DepthBiasState = wgpu::DepthBiasState { constant: -16, slope_scale: -1.5, clamp: 0.0 };
pub(super) const CASTER_DEPTH: DepthTest = DepthTest {
    target: DepthTarget { format: texture::DEPTH, samples: 1, bias: SHADOW_BIAS },
    is_reversed: true,
    writes: true,
};

/// What a pipeline draws props as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Colour(Targets, Facing, PropShader),
    /// Depth alone, in the pass that will have their colour.
    Prepass(Targets, Facing, PropShader),
    /// Depth alone, in a pass of its own.
    Depth(DepthTarget, Facing, PropShader),
    Distance(Facing),
    Shadow {
        of: Source,
        is_cut_out: bool,
    },
    /// Clears part of a shadow map.
    EraseShadows,
    Outlines(Targets, Facing),
    /// The far forest, lit or by its overdraw.
    Impostors(Targets, Facing, ImpostorShader),
    /// Its depth alone or, with no target, its distances.
    ImpostorDepth(Option<DepthTarget>, Facing),
}

/// What a shadow map is drawn from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Sun,
    Lamp,
}

pub(super) struct Pipelines {
    pub models_layout: wgpu::BindGroupLayout,
    pub lamps_layout: wgpu::BindGroupLayout,
    pub light_layout: wgpu::BindGroupLayout,
    device: wgpu::Device,
    samplers: Samplers,
    lighting: Option<SharedLighting>,
    built: PipelineCache<Purpose>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            models_layout: pipeline::layout(
                device,
                "escarp models",
                &[Slot::Sampler, Slot::Array, Slot::Uniform, Slot::IntegerTexture],
            ),
            lamps_layout: layouts::lamps_and_shadows(device),
            light_layout: layouts::light(device),
            device: device.clone(),
            lighting: None,
            samplers: Samplers::Shared,
            built: PipelineCache::default(),
        }
    }

    /// Makes them suit meshes whose maps are read in this way.
    pub fn suit(&mut self, samplers: Samplers) {
        if std::mem::replace(&mut self.samplers, samplers) != samplers {
            self.built = PipelineCache::default();
        }
    }

    /// Makes those that draw in colour go through the game's `lighting`, or with none through Escarp's.
    pub fn light_by(&mut self, lighting: Option<&SharedLighting>) {
        if self.lighting.as_ref() != lighting {
            (self.lighting, self.built) = (lighting.cloned(), PipelineCache::default());
        }
    }

    pub fn get(&self, purpose: Purpose) -> Result<wgpu::RenderPipeline, Error> {
        self.built.get(purpose, || self.build(purpose))
    }

    /// Builds those of shadow maps, since one that was first needed in flight would hold up that frame.
    pub fn build_for_shadows(&self) -> Result<(), Error> {
        for of in [Source::Sun, Source::Lamp] {
            self.get(Purpose::Shadow { of, is_cut_out: false })?;
            self.get(Purpose::Shadow { of, is_cut_out: true })?;
        }
        self.get(Purpose::EraseShadows).map(drop)
    }

    fn build(&self, purpose: Purpose) -> Result<wgpu::RenderPipeline, Error> {
        let groups = [&layouts::environment(&self.device), &self.models_layout, &self.lamps_layout];
        let prop = |shader| Program::Prop(shader, self.samplers);
        let in_colour = |program, groups, targets: Targets, facing| {
            self.tested(Recipe::new(program, groups, Some(targets)), targets.depth_alone(), facing)
        };
        let with_game = self.lighting.as_ref().map(|it| it.groups(&self.light_layout, &self.models_layout));
        let lit = |own, for_game, targets: Targets, facing| match self.lighting.as_ref().zip(with_game.as_ref()) {
            None => in_colour(own, &groups, targets, facing),
            Some((lighting, groups)) => self.tested(lighting.recipe(for_game, groups), targets.depth_alone(), facing),
        };
        let lit_prop = |shader, targets, facing| {
            // The game lights pixels, and not vertices.
            let for_game = if shader == PropShader::Distant { PropShader::Simple } else { shader };
            lit(prop(shader), Program::PropForGame(for_game, self.samplers), targets, facing)
        };
        let recipe = match purpose {
            Purpose::Colour(targets, facing, shader @ PropShader::Overdraw) => {
                lit_prop(shader, targets, facing).blended(Some(ADDING))
            }
            Purpose::Colour(targets, facing, shader) => lit_prop(shader, targets, facing),
            Purpose::Prepass(targets, facing, shader) => {
                let mut recipe = lit_prop(shader, targets, facing);
                recipe.colours.iter_mut().flatten().for_each(|colour| colour.write_mask = ColorWrites::empty());
                recipe
            }
            Purpose::Depth(target, facing, shader) => {
                self.tested(Recipe::new(prop(shader), &groups, None), target, facing)
            }
            Purpose::Distance(facing) => {
                in_colour(prop(PropShader::Distance), &groups, Targets::new(TextureFormat::R32Uint), facing)
            }
            Purpose::Shadow { of, is_cut_out } => {
                let shader = match (of, is_cut_out) {
                    (Source::Sun, false) => CasterShader::Sun,
                    (Source::Sun, true) => CasterShader::SunCutOut,
                    (Source::Lamp, false) => CasterShader::Lamp,
                    (Source::Lamp, true) => CasterShader::LampCutOut,
                };
                let from_light = Facing { is_reversed: true, culled: None, is_flattened: false };
                self.tested(
                    Recipe::new(Program::Caster(shader, self.samplers), &groups[1..2], None),
                    CASTER_DEPTH.target,
                    from_light,
                )
            }
            Purpose::Impostors(targets, facing, shader) => {
                let recipe =
                    lit(Program::Impostor(shader), Program::Impostor(ImpostorShader::ForGame), targets, facing);
                with_cards(if shader == ImpostorShader::Overdraw { recipe.blended(Some(ADDING)) } else { recipe })
            }
            Purpose::ImpostorDepth(Some(target), facing) => with_cards(self.tested(
                Recipe::new(Program::Impostor(ImpostorShader::Depth), &groups, None),
                target,
                facing,
            )),
            Purpose::ImpostorDepth(None, facing) => {
                let program = Program::Impostor(ImpostorShader::Distance);
                with_cards(in_colour(program, &groups, Targets::new(TextureFormat::R32Uint), facing))
            }
            Purpose::EraseShadows => Recipe {
                // No depth is less than the far plane's, so this test always passes.
                depth: Some(DepthTest { target: DepthTarget::new(texture::DEPTH), is_reversed: false, writes: true }),
                ..Recipe::new(Program::Caster(CasterShader::Erase, Samplers::Shared), &[], None)
            },
            Purpose::Outlines(targets, facing) => Recipe {
                buffers: &[Some(outlines::ENDS)],
                primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::LineList, ..Default::default() },
                ..in_colour(Program::Lines, &groups[..1], targets, facing)
            },
        };
        recipe.try_build(&self.device)
    }

    /// Gives `recipe` the props' vertices and instances, a depth test and back-face culling.
    fn tested<'a>(&self, mut recipe: Recipe<'a>, target: DepthTarget, facing: Facing) -> Recipe<'a> {
        recipe.buffers = match self.samplers {
            Samplers::Shared => &[Some(draw_list::ENTRIES), Some(vertex::PLAIN)],
            Samplers::Own => &[Some(draw_list::ENTRIES), Some(vertex::WITH_SAMPLING)],
        };
        recipe.depth = Some(DepthTest { target, is_reversed: facing.is_reversed, writes: true });
        // A mirror is dealt with by the indices.
        recipe.primitive.cull_mode = facing.culled.and(Some(wgpu::Face::Back));
        recipe.primitive.unclipped_depth = facing.unclipped_depth(&self.device);
        recipe
    }
}

/// Gives `recipe` the far forest's pages in place of the props' vertices. Its cards always face the eye.
fn with_cards(recipe: Recipe) -> Recipe {
    Recipe { buffers: &[Some(forest::PAGES)], primitive: Default::default(), ..recipe }
}
