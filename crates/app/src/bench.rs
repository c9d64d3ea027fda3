//! `escarp bench`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use escarp::{CameraPath, Gpu, Inputs, LoadOptions};
use escarp_benches::{Comparison, Plan, Report, Subject};

use crate::device_errors::DeviceErrors;
use crate::files;
use crate::scene::{SceneArgs, cache_folder, within};

#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct BenchArgs {
    #[command(subcommand)]
    command: Option<Command>,
    /// The folder for report.json and report.html
    #[arg(long, value_name = "DIR", default_value = "escarp-bench")]
    out: PathBuf,
    /// A JSON list of poses to fly through [default: five standard paths]
    #[arg(long, value_name = "FILE")]
    camera_path: Option<PathBuf>,
    /// Draws fewer frames, fewer times
    #[arg(long)]
    quick: bool,
    /// Also switches each optimisation off in turn, and tabulates what it buys
    #[arg(long)]
    ablate: bool,
    /// An earlier report.json to compare with. A regression gives exit status 3
    #[arg(long, value_name = "OLD.json")]
    baseline: Option<PathBuf>,
    /// Frames along each path [default: 40, or 8 with --quick; five times that for --camera-path]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    frames: Option<u32>,
    /// How many times each path is flown after the warm-up [default: 5, or 3 with --quick]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=100))]
    rounds: Option<u32>,
    /// How long each live flight lasts [default: 10, or 1.5 with --quick]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = within(0.05, 3600.0))]
    live_for: Option<f32>,
    /// How long to fly in real time over a terrain that streams [default: 35, or 4 with --quick]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = within(0.1, 86_400.0))]
    stream_for: Option<f32>,
    #[command(flatten)]
    scene: SceneArgs,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Tells change from noise between two reports. A regression gives exit status 3
    Compare {
        /// The earlier report.json
        old: PathBuf,
        /// The later one
        new: PathBuf,
    },
}

/// What got worse. It has an exit status of its own, so that a script can tell it from bad input.
#[derive(Debug)]
pub struct Regression(Vec<String>);

impl std::fmt::Display for Regression {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "a regression in {}", self.0.join("; "))
    }
}

pub fn run(args: &BenchArgs) -> Result<()> {
    let comparison = match &args.command {
        Some(Command::Compare { old, new }) => Some(Comparison::new(&Report::open(old)?, &Report::open(new)?)?),
        None => measure(args)?,
    };
    let Some(comparison) = comparison else { return Ok(()) };
    files::say(comparison.to_string().trim_end())?;
    let regressions = comparison.regressions();
    ensure!(regressions.is_empty(), Regression(regressions));
    Ok(())
}

/// Writes the report, and compares it with any baseline. Whatever can be refused is refused before the run.
fn measure(args: &BenchArgs) -> Result<Option<Comparison>> {
    let (scene, world, plan) = (&args.scene, args.scene.world()?, args.plan()?);
    let baseline = args.baseline.as_ref().map(Report::open).transpose()?;
    baseline.iter().try_for_each(|baseline| plan.check_baseline(baseline))?;
    let [json, page] = ["report.json", "report.html"].map(|name| args.out.join(name));
    let inputs = Inputs::new(&world, scene.source.inputs.iter().chain(&args.camera_path));
    files::try_folder(&args.out, || {
        // Otherwise a regression would become the baseline, and pass the next time.
        let is_json = |path: &PathBuf| path.canonicalize().ok() == json.canonicalize().ok();
        ensure!(!args.baseline.iter().any(is_json), "{} is the baseline: give another --out", json.display());
        Ok(inputs.check_output(&json).and_then(|()| inputs.check_output(&page))?)
    })?;

    let (cache, status) = (cache_folder(), files::status());
    let baking = |share: f32| status.set_message(format!("Baking: {:.0}%", share * 100.0));
    let subject = Subject {
        inputs: &scene.source.inputs,
        world: &world,
        load: LoadOptions {
            memory_budget: scene.budget(),
            cache_folder: cache.as_deref(),
            progress: &baking,
            scheduler: None,
        },
        settings: scene.drawing.settings(),
        look: scene.look(&world, None),
        size: scene.size(),
    };
    let gpu = Gpu::headless()?;
    let device_errors = DeviceErrors::of(&gpu);
    let report = escarp_benches::run(&gpu, &subject, &plan, &|step| status.set_message(step.to_owned()));
    device_errors.check()?;
    let report = report?;
    status.finish_and_clear();

    let comparison = baseline.map(|baseline| Comparison::new(&baseline, &report)).transpose()?;
    files::make_folder(&args.out)?;
    files::write(&json, |file| Ok(file.write_all(report.to_json().as_bytes())?))?;
    files::write(&page, |file| Ok(file.write_all(report.to_html(comparison.as_ref()).as_bytes())?))?;
    files::say(format!("{report}Wrote {} and {}", json.display(), page.display()))?;
    Ok(comparison)
}

impl BenchArgs {
    fn plan(&self) -> Result<Plan> {
        let usual = if self.quick { Plan::quick() } else { Plan::thorough() };
        Ok(Plan {
            path: self.camera_path.as_ref().map(CameraPath::open).transpose()?,
            frames: self.frames,
            rounds: self.rounds.unwrap_or(usual.rounds),
            live_seconds: self.live_for.map_or(usual.live_seconds, f64::from),
            stream_seconds: self.stream_for.map_or(usual.stream_seconds, f64::from),
            ablate: self.ablate,
            ..usual
        })
    }
}
