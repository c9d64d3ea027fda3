//! A whole benchmark, step by step.

use std::time::Instant;

use escarp::Gpu;

use crate::laps::Lap;
use crate::live::Game;
use crate::report::{Memory, Pace, Summary, milliseconds};
use crate::routes::{live_routes, routes};
use crate::stage::Stage;
use crate::studies::{self, Stills};
use crate::yardstick::Yardstick;
use crate::{Error, Plan, Report, Subject, identity};

/// Measures `subject` on `gpu`. `announce` is told of each step as it begins.
pub fn run(gpu: &Gpu, subject: &Subject, plan: &Plan, announce: &dyn Fn(&str)) -> Result<Report, Error> {
    if plan.rounds < 2 || plan.frames == Some(0) || !(plan.live_seconds > 0.0 && plan.live_seconds.is_finite()) {
        return Err(Error::Plan);
    }
    gpu.check_size(subject.size)?;
    announce("Loading");
    let start = Instant::now();
    let mut terrain = subject.terrain()?;
    let (load_ms, mut streaming) = (milliseconds(start.elapsed()), None);
    if !terrain.snapshot().is_whole() {
        announce("Streaming in real time");
        streaming = Some(studies::streaming(gpu, subject, plan, terrain)?);
        // What that flight left in memory depends on timing, and nothing that is counted may.
        terrain = subject.terrain()?;
    }
    let routes = routes(plan, subject.world, &terrain)?;
    let conditions = identity::conditions(gpu, subject, &terrain, &routes)?;
    let population = subject.world.for_shading(subject.look.shading).populate(&terrain, subject.load.cache_folder)?;
    let yardstick = Yardstick::new(gpu)?;
    let mut stage = Stage::new((gpu, &yardstick), subject, terrain, population)?;

    announce("Warming up");
    let laps = routes.iter().map(|route| Lap::warm_up(&mut stage, route, subject.size));
    let (mut laps, mut memory) = (laps.collect::<Result<Vec<_>, _>>()?, Memory::default());
    // A round takes in every route, so that a slow spell of the machine falls on no one frame twice.
    for round in 1..=plan.rounds {
        announce(&format!("Round {round} of {}", plan.rounds));
        laps.iter_mut().try_for_each(|lap| lap.fly(&mut stage, &mut memory))?;
    }
    let paths = laps.iter().map(|lap| lap.report(&mut stage)).collect::<Result<Vec<_>, _>>()?;
    let frames: Vec<_> = paths.iter().flat_map(|path| &path.frames).collect();
    let (summary, pace) = (Summary::of(&frames), Pace::usual(frames.iter().flat_map(|frame| &frame.rounds)));

    let stills = Stills::along(&laps, plan, (gpu, &yardstick), pace);
    announce("Measuring pixel error");
    let accuracy = studies::accuracy(&stills, &mut stage)?;
    let ablation = plan.ablate.then(|| studies::ablation(&stills, subject, &mut stage, announce)).transpose()?;
    announce("Varying the resolution");
    let (terrain, population) = (stage.terrain.clone(), stage.population.clone());
    drop(stage);
    let resolutions = studies::resolutions(&stills, subject, &terrain, population.clone())?;
    announce("Varying the world's size");
    let world_sizes = studies::world_sizes(&stills, subject, &terrain)?;

    // These come last, since what they leave in memory depends on timing.
    announce("Flying live");
    let mut game = Game::new(gpu, subject, &terrain, population)?;
    let routes = live_routes(plan, subject.world, &terrain)?;
    let live = routes.iter().map(|route| game.fly(route)).collect::<Result<_, _>>()?;
    let assumptions = terrain.assumptions().to_vec();
    Ok(Report {
        conditions,
        assumptions,
        load_ms,
        live,
        summary,
        memory,
        streaming,
        accuracy,
        resolutions,
        world_sizes,
        ablation,
        paths,
    })
}
