//! `escarp convert`: any heightmap in, one file out.

use std::path::PathBuf;

use escarp::heightmap::{self, Export, ExportFormat, Heightmap, ImportOptions};

use crate::import::ImportArgs;

/// Write a heightmap as GeoTIFF, 16-bit PNG, R16 or R32
#[derive(Debug, clap::Args)]
pub struct ConvertArgs {
    /// Heightmap files, or folders of them, that make one terrain
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The file to write: .tif, .png, .r16 or .r32
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    import: ImportArgs,
}

/// Runs the command.
pub fn run(args: ConvertArgs) -> anyhow::Result<()> {
    // A mistyped name is refused before the wait for a large input.
    ExportFormat::of(&args.out)?;
    let (files, options) = args.import.heightmaps(&args.inputs)?;
    let import = heightmap::open(&files, &ImportOptions { keep_terraces: true, ..options })?;
    for assumption in &import.assumptions {
        eprintln!("escarp: {assumption}");
    }
    let map = &import.map;
    let export = heightmap::save(&args.out, map, import.georeference.as_ref())?;
    let [low, high] = export.range;
    println!("Wrote {}: {} x {} samples, heights {low} to {high} m", args.out.display(), map.width, map.height);
    if export.format != ExportFormat::GeoTiff {
        println!("The file holds no scale; open it with {}", options_to_reopen(map, &export));
    }
    if import.georeference.is_some() && !export.georeferenced {
        eprintln!("escarp: the map's coordinates are not kept; that takes a .tif, and no --cell-size");
    }
    if export.format.has_levels() && export.holes > 0 {
        let holes = export.holes;
        eprintln!("escarp: 16 bits cannot mark voids, so {holes} are at the lowest height; --voids fill fills them");
    }
    Ok(())
}

fn options_to_reopen(map: &Heightmap, export: &Export) -> String {
    let ([low, high], [x, z]) = (export.range, map.cell.map(|metres| metres as f32));
    let mut options = vec![
        if x == z { format!("--cell-size {x}") } else { format!("--cell-size {x}x{z}") },
        if export.format.has_levels() { format!("--height-range {low}:{high}") } else { "--height-scale 1".into() },
    ];
    if export.format != ExportFormat::Png && map.width != map.height {
        options.push(format!("--raw-size {}x{}", map.width, map.height));
    }
    options.join(" ")
}
