//! `escarp convert`: any heightmap in, one file out.

use std::path::{Path, PathBuf};

use escarp::heightmap::{Export, ExportFormat};
use escarp::{Inputs, World};

use crate::files;
use crate::import::ImportArgs;
use crate::mesh::{self, MeshArgs};

/// Write a heightmap as GeoTIFF, 16-bit PNG, R16 or R32, or as a glTF mesh
#[derive(Debug, clap::Args)]
pub struct ConvertArgs {
    /// Heightmaps, a folder of them, one world file, or a pack's path or URL
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The file to write: .tif, .png, .r16, .r32 or .glb
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// Replaces a .tif, .png or .glb that Escarp did not write
    #[arg(long)]
    force: bool,
    /// Edits to apply first. A heightmap keeps only their heights and holes
    #[arg(long, value_name = "FILE")]
    edits: Option<PathBuf>,
    #[command(flatten)]
    import: ImportArgs,
    #[command(flatten)]
    mesh: MeshArgs,
}

/// Runs the command.
pub fn run(args: ConvertArgs) -> anyhow::Result<()> {
    // A mistyped name is refused before the wait for a large input.
    args.mesh.check_output(&args.out)?;
    let mut world = World::from_inputs(&args.inputs)?;
    args.import.apply_to(&mut world.import);
    world.edits = args.edits.or(world.edits);
    Inputs::new(&world, &args.inputs).check_output(&args.out)?;
    if mesh::is_glb(&args.out) {
        return args.mesh.write(&world, &args.out, args.force);
    }
    if !args.force {
        files::check_is_own(&args.out)?;
        check_is_no_tile(&args.out, &args.inputs)?;
    }
    // Edits were made on the ground as it is drawn, with its terraces smoothed.
    let is_as_stored = world.edits.is_none() && world.import.resample.is_none();
    world.import.keep_terraces |= is_as_stored && world.heightmap.is_some() && world.pack().is_none();
    let rows = world.rows()?;
    rows.assumptions.iter().for_each(files::warn);
    let (size @ [width, height], cell, is_placed) =
        (rows.layout.size().to_array(), rows.layout.cell().to_array(), rows.georeference.is_some());
    let export = rows.save(&args.out, files::share_done())?;
    let [low, high] = export.range;
    files::say(format!("Wrote {}: {width} x {height} samples, heights {low} to {high} m", args.out.display()))?;
    if export.format != ExportFormat::GeoTiff {
        files::say(format!("The file holds no scale; open it with {}", options_to_reopen(size, cell, &export)))?;
    }
    if is_placed && !export.georeferenced {
        files::warn("the map's coordinates are not kept; that takes a .tif, and no --cell-size");
    }
    if export.format.has_levels() && export.holes > 0 {
        let holes = export.holes;
        files::warn(format!("16 bits cannot mark voids, so {holes} are at the lowest height; --voids fill fills them"));
    }
    Ok(())
}

/// A raw file cannot say who wrote it. One named like an input is what `--out tiles/*.r16` makes of a tile.
fn check_is_no_tile(out: &Path, inputs: &[PathBuf]) -> anyhow::Result<()> {
    let pattern = |path: &Path| path.to_string_lossy().replace(|it: char| it.is_ascii_digit(), "");
    let is_alike = |input: &PathBuf| pattern(input) == pattern(out);
    let is_raw = !matches!(ExportFormat::of(out)?, ExportFormat::GeoTiff | ExportFormat::Png);
    let is_tile = is_raw && out.exists() && inputs.iter().any(is_alike);
    anyhow::ensure!(
        !is_tile,
        "{} looks like one more input: give another name, or --force to replace it",
        out.display()
    );
    Ok(())
}

fn options_to_reopen([width, height]: [u32; 2], cell: [f64; 2], export: &Export) -> String {
    let ([low, high], [x, z]) = (export.range, cell.map(|metres| metres as f32));
    let mut options = vec![
        if x == z { format!("--cell-size {x}") } else { format!("--cell-size {x}x{z}") },
        if export.format.has_levels() { format!("--height-range {low}:{high}") } else { "--height-scale 1".into() },
    ];
    if export.format != ExportFormat::Png && width != height {
        options.push(format!("--raw-size {width}x{height}"));
    }
    options.join(" ")
}
