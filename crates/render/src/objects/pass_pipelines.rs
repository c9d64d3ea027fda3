//! The pipelines that draw props and grass in a [`LightingPass`](crate::LightingPass).

use escarp_shaders::{ImpostorShader, PropShader, Samplers};

use super::PropDraw;
use super::frame::PropFrame;
use super::grass::GrassRenderer;
use super::pipelines::{Pipelines, Purpose};
use crate::terrain::game::SharedLighting;
use crate::{DrawCounters, Error, Targets};

/// What a population has, whether or not it is in view.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stock {
    /// `None` with no models.
    samplers: Option<Samplers>,
    has_woods: bool,
    has_grass: bool,
}

impl Stock {
    pub fn of(PropFrame { seen, .. }: &PropFrame, samplers: Samplers) -> Self {
        Self {
            samplers: (!seen.population.models().is_empty()).then_some(samplers),
            has_woods: seen.population.woods().is_some(),
            has_grass: !seen.population.grass().is_empty(),
        }
    }
}

pub(crate) struct PassPipelines {
    device: wgpu::Device,
    targets: Targets,
    lighting: SharedLighting,
    /// For each way of reading maps.
    props: [Pipelines; 2],
    grass: GrassRenderer,
}

impl PassPipelines {
    pub fn new(device: &wgpu::Device, targets: Targets, lighting: &SharedLighting) -> Self {
        let props = [Samplers::Shared, Samplers::Own].map(|samplers| {
            let mut pipelines = Pipelines::new(device);
            pipelines.suit(samplers);
            pipelines.light_by(Some(lighting));
            pipelines
        });
        Self { device: device.clone(), targets, lighting: lighting.clone(), props, grass: GrassRenderer::new(device) }
    }

    /// Gives pipelines to a `draw` that was prepared with none, and adds its props to `counters`.
    pub fn light(&self, draw: &mut PropDraw, counters: &mut DrawCounters) -> Result<(), Error> {
        let (targets, facing) = (self.targets, draw.facing);
        let Stock { samplers, has_woods, has_grass } = draw.stock.ok_or(Error::NotForPasses)?;
        draw.first_group = Some(self.lighting.first_group());
        if let Some(pipelines) = samplers.map(|samplers| &self.props[samplers as usize]) {
            // The game lights pixels and not vertices, so these two are one shader.
            let shader = |shader| if shader == PropShader::Distant { PropShader::Simple } else { shader };
            draw.counters = *counters;
            draw.add_lists(|purpose| pipelines.get(purpose), targets, shader, true)?;
            *counters = draw.counters;
            if has_woods {
                draw.forest_pipeline = Some(pipelines.get(Purpose::Impostors(targets, facing, ImpostorShader::Lit))?);
            }
        }
        if has_grass {
            let pipelines = self.grass.pipelines(&self.device, targets, facing, Some(&self.lighting))?;
            draw.grass.iter_mut().for_each(|grass| grass.pipelines = Some(pipelines.clone()));
        }
        Ok(())
    }
}
