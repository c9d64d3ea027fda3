//! `escarp generate`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use escarp::LandscapeSection;
use escarp::heightmap::{ExportFormat, Landscape, write_geotiff};
use indicatif::ProgressIterator;
use rayon::prelude::*;

use crate::files;

/// Rows that one thread makes at a time.
const STRIP: usize = 16;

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
}

pub fn run(args: &GenerateArgs) -> Result<()> {
    let is_geotiff = matches!(ExportFormat::of(&args.out), Ok(ExportFormat::GeoTiff));
    ensure!(is_geotiff, "{}: a landscape is written as GeoTIFF, so name it .tif", args.out.display());
    let generate = if args.island { Landscape::island } else { Landscape::new };
    let landscape = generate(args.seed, args.size, args.cell_size)?;
    let ([width, height], band_rows) = (args.size.map(|side| side as usize), STRIP * 4 * rayon::current_num_threads());
    let band = |top: usize| {
        let mut heights = vec![0.0; width * band_rows.min(height - top)];
        heights.par_chunks_mut(width * STRIP).enumerate().for_each(|(strip, heights)| {
            landscape.window(
                [0, (top + strip * STRIP) as u32],
                [width as u32, (heights.len() / width) as u32],
                1,
                heights,
            );
        });
        heights
    };
    let bands = (0..height).step_by(band_rows).map(band).progress_with(files::progress(height.div_ceil(band_rows)));
    write_geotiff(&args.out, args.size, [args.cell_size; 2], None, bands)?;
    println!("Wrote {}: {width}x{height} samples, {} m apart", args.out.display(), args.cell_size);
    Ok(())
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    text.parse().map(|side| [side; 2]).or_else(|_| crate::import::dimensions(text))
}
