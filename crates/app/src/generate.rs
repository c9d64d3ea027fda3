//! `escarp generate`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use escarp::heightmap::{Bands, ExportFormat, Landscape};
use escarp::sections::LandscapeSection;

use crate::files;

#[derive(Debug, clap::Args)]
pub struct GenerateArgs {
    /// Each gives another landscape, which is the same on every machine
    #[arg(long, value_name = "N", default_value_t = LandscapeSection::default().seed)]
    seed: u64,
    /// Samples along a side, or WxH
    #[arg(long, value_name = "SAMPLES", default_value = "2049", value_parser = size)]
    size: [u32; 2],
    /// Metres between samples
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    #[arg(default_value_t = LandscapeSection::default().cell_size)]
    cell_size: f64,
    /// Puts sea all round it
    #[arg(long)]
    island: bool,
    /// The GeoTIFF to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replaces a file that Escarp did not write
    #[arg(long)]
    force: bool,
}

pub fn run(args: &GenerateArgs) -> Result<()> {
    let is_geotiff = matches!(ExportFormat::of(&args.out), Ok(ExportFormat::GeoTiff));
    ensure!(is_geotiff, "{}: a landscape is written as GeoTIFF, so name it .tif", args.out.display());
    if !args.force {
        files::check_is_own(&args.out)?;
    }
    let generate = if args.island { Landscape::island } else { Landscape::new };
    let landscape = generate(args.seed, args.size, args.cell_size)?;
    let [width, height] = args.size;
    let progress = files::share_done();
    Bands::from(landscape).save(&args.out, move |top, _| {
        progress(top as f32 / height as f32);
        anyhow::Ok(())
    })?;
    files::say(format!("Wrote {}: {width}x{height} samples, {} m apart", args.out.display(), args.cell_size))
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    text.parse().map(|side| [side; 2]).or_else(|_| crate::import::dimensions(text))
}
