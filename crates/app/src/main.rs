//! The `escarp` command.

mod bake;
mod bench;
mod convert;
mod device_errors;
mod files;
mod generate;
mod import;
mod info;
mod mesh;
mod populace;
mod render;
mod scene;
mod video;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use clap::error::ErrorKind;

/// Flies over terrain. With no command, opens a window on INPUT, or on the built-in landscape.
#[derive(Parser)]
#[command(name = "escarp", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// A GPX track to draw on the ground, and fly along
    #[arg(long, value_name = "FILE.gpx")]
    track: Option<PathBuf>,
    #[command(flatten)]
    scene: scene::SceneArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Draws pictures or a video, with no window
    Render(Box<render::RenderArgs>),
    /// Measures what a terrain costs to draw, and writes a report
    Bench(Box<bench::BenchArgs>),
    /// Writes a pack, which streams from disk or any static host however large it is
    Bake(Box<bake::BakeArgs>),
    /// Says what heightmaps hold, and what had to be assumed
    Info(info::InfoArgs),
    /// Writes heightmaps as one GeoTIFF, 16-bit PNG, R16 or R32, or as a glTF mesh
    Convert(Box<convert::ConvertArgs>),
    /// Writes an eroded landscape as a GeoTIFF
    Generate(generate::GenerateArgs),
}

/// Has glibc keep up to twice this much freed memory, as it does once it has seen so large a block freed (mallopt(3)).
/// Otherwise the tens of megabytes that a software driver takes for each frame are given back, and faulted in again.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
}

fn main() -> ExitCode {
    keep_freed_memory();
    // No shell on Windows expands `tiles/*.png`.
    let cli = match Cli::try_parse_from(wild::args_os()) {
        Ok(cli) => cli,
        Err(error) if matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) => error.exit(),
        Err(error) => {
            // The first paragraph names the cause; the rest is usage.
            let cause = error.to_string().split("\n\n").next().unwrap_or_default().replacen("error: ", "", 1);
            files::warn(format!("{} (see --help)", cause.split_whitespace().collect::<Vec<_>>().join(" ")));
            return ExitCode::from(2);
        }
    };
    let outcome = match cli.command {
        None => window::run(cli.scene, cli.track),
        Some(Command::Render(args)) => render::run(&args),
        Some(Command::Bench(args)) => bench::run(&args),
        Some(Command::Bake(args)) => bake::run(&args),
        Some(Command::Info(args)) => info::run(args),
        Some(Command::Convert(args)) => convert::run(*args),
        Some(Command::Generate(args)) => generate::run(&args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            files::warn(format!("{error:#}"));
            if error.is::<bench::Regression>() { ExitCode::from(3) } else { ExitCode::FAILURE }
        }
    }
}
