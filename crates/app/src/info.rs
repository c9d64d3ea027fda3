//! `escarp info`: what a heightmap holds, and what had to be assumed about it.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use escarp::heightmap::{self, Bands, Found, ImportOptions};
use serde_json::{Value, json};

use crate::import::ImportArgs;

/// Say what a heightmap holds, and what was assumed about it
#[derive(Debug, clap::Args)]
pub struct InfoArgs {
    /// Heightmap files, or folders of them, that make one terrain
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    import: ImportArgs,
}

/// Runs the command.
pub fn run(args: InfoArgs) -> anyhow::Result<()> {
    let (files, options) = args.import.heightmaps(&args.inputs)?;
    let map = heightmap::open_bands(&files, &ImportOptions { keep_terraces: true, ..options })?;
    let found = map.found.as_ref().context("no file was read")?;
    let report = if args.json { format!("{:#}", as_json(&map, found)) } else { as_text(&map, found) };
    match writeln!(io::stdout(), "{report}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Metres from the first sample to the last, along x and z.
fn extent(map: &Bands) -> [f64; 2] {
    [f64::from(map.size[0] - 1) * map.cell[0], f64::from(map.size[1] - 1) * map.cell[1]]
}

fn as_json(map @ Bands { georeference, assumptions, .. }: &Bands, found: &Found) -> Value {
    json!({
        "files": found.files.iter().map(|file| file.to_string_lossy()).collect::<Vec<_>>(),
        "format": found.format.to_string(),
        "sample_type": found.sample.to_string(),
        "width": map.size[0],
        "height": map.size[1],
        "cell_size": map.cell,
        "extent": extent(map),
        "height_range": map.range(),
        "voids": found.voids,
        "voids_filled": found.filled,
        "georeference": georeference.as_ref().map(|georeference| json!({
            "system": georeference.system(),
            "epsg": georeference.epsg(),
            "north_west": georeference.to_map([0.0; 2]),
            "south_east": georeference.to_map(extent(map)),
        })),
        "assumptions": assumptions.iter().map(ToString::to_string).collect::<Vec<_>>(),
    })
}

fn as_text(map @ Bands { georeference, assumptions, .. }: &Bands, found: &Found) -> String {
    let files = match &found.files[..] {
        [only] => only.display().to_string(),
        files => format!("{} files", files.len()),
    };
    let ([low, high], [across, down]) = (map.range().unwrap_or_default(), extent(map));
    let voids = match found.voids {
        0 => "none".into(),
        voids => format!("{voids} samples: {} filled, {} left open", found.filled, voids - found.filled),
    };
    let mut lines = vec![
        ("Input", format!("{files} ({}, {})", found.format, found.sample)),
        ("Size", format!("{} x {} samples, {across:.2} x {down:.2} m", map.size[0], map.size[1])),
        ("Cell", format!("{:.3} x {:.3} m", map.cell[0], map.cell[1])),
        ("Heights", format!("{low:.2} to {high:.2} m")),
        ("Voids", voids),
    ];
    if let Some(georeference) = georeference {
        lines.push(("Coordinates", georeference.system()));
        lines.push(("North-west", georeference.describe([0.0; 2])));
        lines.push(("South-east", georeference.describe([across, down])));
    }
    lines.extend(assumptions.iter().map(|assumption| ("Note", assumption.to_string())));
    lines.iter().map(|(label, value)| format!("{label:<12} {value}")).collect::<Vec<_>>().join("\n")
}
