//! What each optimisation buys.

use std::time::{Duration, Instant};

use escarp::{Optimisation, Shading, wgpu};

use super::Stills;
use crate::report::{Ablation, Gain, Pace};
use crate::stage::{Drawn, Stage};
use crate::statistics::{Estimate, noise};
use crate::{Error, Subject};

/// A frame with more is not drawn: it could take minutes, or have the system reset the driver.
const MOST_TRIANGLES: u64 = 12_000_000;

pub fn ablation(
    stills: &Stills,
    subject: &Subject,
    stage: &mut Stage,
    announce: &dyn Fn(&str),
) -> Result<Vec<Ablation>, Error> {
    let row = |optimisation: Optimisation| {
        announce(&format!("Switching off {}", optimisation.name()));
        let (gain, note) = match why_idle(optimisation, stills, subject, stage) {
            Some(reason) => (None, Some(format!("Does not apply: {reason}"))),
            None => measure(optimisation, stills, stage)?,
        };
        stage.terrain.settings = subject.settings;
        Ok(Ablation { optimisation: optimisation.name().into(), gain, note })
    };
    Optimisation::ALL.into_iter().map(row).collect()
}

fn why_idle(optimisation: Optimisation, stills: &Stills, subject: &Subject, stage: &Stage) -> Option<&'static str> {
    use Optimisation::{AntiPortals, BakedSun, DepthPrepass, LightBounds, MaterialLod, MultiDraw, ObjectCulling, Pvs};
    let (scene, features) = (stage.population.scene(), stills.instruments.0.device.features());
    Some(match optimisation {
        MaterialLod if subject.look.shading == Shading::Plain => "plain shading has no layers",
        BakedSun if subject.look.shading != Shading::Splat => "only splat shading has it",
        ObjectCulling | DepthPrepass | MultiDraw if stage.population.models().is_empty() => "the world has no objects",
        MultiDraw if !features.contains(wgpu::Features::MULTI_DRAW_INDIRECT_COUNT) => "the adapter lacks it",
        Pvs if scene.cubes().is_none() => "the world has no visibility cubes",
        LightBounds if scene.lights().next().is_none() => "the world has no lights",
        AntiPortals if scene.anti_portals().next().is_none() => "the world has no anti-portals",
        Optimisation::GrassCulling if stage.population.grass().is_empty() => "the world has no grass",
        _ => return None,
    })
}

/// Draws each view with it on and off by turns, so that the machine's drift falls on both alike.
fn measure(
    optimisation: Optimisation,
    stills: &Stills,
    stage: &mut Stage,
) -> Result<(Option<Gain>, Option<String>), Error> {
    let switch = |stage: &mut Stage, on: bool| {
        stage.terrain.settings.optimisations = stage.terrain.settings.optimisations.with(optimisation, on);
    };
    let deadline = Instant::now() + Duration::from_secs(stills.plan.pick(10, 60));
    let (mut with, mut without, mut cut_short) = (Vec::new(), Vec::new(), None);
    for view in &stills.views {
        if Instant::now() >= deadline {
            cut_short = cut_short.or(Some("its time ran out".into()));
            break;
        }
        switch(stage, false);
        stage.select(view)?;
        let triangles = stage.patches.triangles();
        if triangles > MOST_TRIANGLES {
            cut_short = Some(format!("without it, one has {} million triangles", triangles / 1_000_000));
            continue;
        }
        stage.rehearse(view)?;
        let (mut on, mut off) = (Vec::new(), Vec::new());
        while on.len() < 2 || (on.len() < stills.plan.rounds as usize && Instant::now() < deadline) {
            for (is_on, frames) in [(true, &mut on), (false, &mut off)] {
                switch(stage, is_on);
                frames.push(stage.draw_still(view)?);
            }
        }
        with.push(on);
        without.push(off);
    }
    let cut_short = cut_short.map(|why| format!("Measured on {} of {} views: {why}", with.len(), stills.views.len()));
    let is_coarser = |(on, off): (&Vec<Drawn>, &Vec<Drawn>)| off[0].is_over_budget && !on[0].is_over_budget;
    let coarser = with.iter().zip(&without).any(is_coarser).then(|| "Without it, the budget lowers the detail".into());
    let note = cut_short.into_iter().chain(coarser).reduce(|first, second| format!("{first}. {second}"));
    Ok(((!with.is_empty()).then(|| gain(stills, &with, &without)), note))
}

fn gain(stills: &Stills, with: &[Vec<Drawn>], without: &[Vec<Drawn>]) -> Gain {
    let ratios = |(on, off): (&Vec<Drawn>, &Vec<Drawn>)| {
        on.iter().zip(off).map(|(on, off)| off.sample.frame_ms / on.sample.frame_ms).collect()
    };
    let ratio = Estimate::of(&with.iter().zip(without).map(ratios).collect::<Vec<_>>(), 1);
    let then = Pace::usual(with.iter().chain(without).flatten().map(|drawn| &drawn.sample));
    Gain {
        ratio: ratio.value,
        noise: noise(&[ratio]) * ratio.value,
        on: stills.cost_of(with, then),
        off: stills.cost_of(without, then),
    }
}
