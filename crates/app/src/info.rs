//! `escarp info`: what a heightmap holds, and what had to be assumed about it.

use std::io::{self, Write};
use std::path::PathBuf;

use escarp::heightmap::{self, Heightmap, Import, ImportOptions};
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
    let import = heightmap::open(&files, &ImportOptions { keep_terraces: true, ..options })?;
    let report = if args.json { format!("{:#}", as_json(&import)) } else { as_text(&import) };
    match writeln!(io::stdout(), "{report}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Metres from the first sample to the last, along x and z.
fn extent(map: &Heightmap) -> [f64; 2] {
    [f64::from(map.width - 1) * map.cell[0], f64::from(map.height - 1) * map.cell[1]]
}

fn as_json(Import { map, georeference, assumptions, found }: &Import) -> Value {
    json!({
        "files": found.files.iter().map(|file| file.to_string_lossy()).collect::<Vec<_>>(),
        "format": found.format.to_string(),
        "sample_type": found.sample.to_string(),
        "width": map.width,
        "height": map.height,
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

fn as_text(Import { map, georeference, assumptions, found }: &Import) -> String {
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
        ("Size", format!("{} x {} samples, {across:.2} x {down:.2} m", map.width, map.height)),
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
