//! Draws one prepared frame in several of a game's passes, each through a lighting of its own.

use escarp_material::Tier;

use crate::objects::PassPipelines;
use crate::terrain::batch::Kind;
use crate::terrain::game::SharedLighting;
use crate::terrain::pipelines::PatchPipelines;
use crate::{Draw, Error, Lighting, Renderer, Targets};

/// The pipelines that draw ground, props and grass through one [`Lighting`], for an engine that draws a view more than
/// once, as with a prepass of normals, or whose views differ in their lighting.
///
/// It belongs to no renderer, so all terrains can share it. It calls no [`SurfaceHook`](crate::SurfaceHook).
pub struct LightingPass {
    patches: PatchPipelines,
    props: PassPipelines,
}

impl LightingPass {
    /// For a pass with the lighting's targets, this `depth` and so many `samples`. Nothing is compiled yet.
    pub fn new(device: &wgpu::Device, lighting: Lighting, depth: wgpu::TextureFormat, samples: u32) -> Self {
        // The lighting's targets take the place of this colour.
        let targets = Targets { depth, samples, ..Targets::new(wgpu::TextureFormat::Rgba16Float) };
        let lighting = SharedLighting(lighting.into());
        Self {
            props: PassPipelines::new(device, targets, &lighting),
            patches: PatchPipelines::new(device, targets, Some(lighting), None),
        }
    }

    /// The same frame, for [`Renderer::render`] to draw in this pass. Its renderer must
    /// [leave the lighting to passes](Renderer::set_lit_by_passes).
    ///
    /// The first call compiles all that such frames may come to need. Any thread may make it, so that no frame waits.
    pub fn light(&self, draw: &Draw) -> Result<Draw, Error> {
        let (look, conditions) = draw.for_passes.ok_or(Error::NotForPasses)?;
        let pipeline = |kind| self.patches.get(self.patches.purpose(&look, kind, conditions), draw.facing);
        for kind in Kind::all().filter(|kind| kind.tier == Tier::Average || look.has_layers()) {
            pipeline(kind)?;
        }
        let mut lit = Draw {
            pipelines: draw.batches.iter().map(|batch| pipeline(batch.kind)).collect::<Result<_, _>>()?,
            first_group: Some(self.patches.first_group()),
            hook: None,
            for_passes: None,
            ..draw.clone()
        };
        if let Some(props) = &mut lit.props {
            self.props.light(props, &mut lit.counters)?;
        }
        Ok(lit)
    }
}

impl Renderer {
    /// Has frames prepared with no lighting and no pipelines, for [`LightingPass::light`] to give them those of each
    /// pass. As they are, they draw only [depth](Self::render_depth). Debug views are off meanwhile.
    pub fn set_lit_by_passes(&mut self, is_on: bool) {
        self.is_lit_by_passes = is_on;
    }

    pub(super) fn is_lit_by_game(&self) -> bool {
        self.is_lit_by_passes || self.pipelines.lighting.is_some()
    }
}
