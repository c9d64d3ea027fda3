//! `escarp info`: what a heightmap holds, and what had to be assumed about it.

use std::path::PathBuf;

use anyhow::Context;
use escarp::heightmap::{self, Georeference, ImportOptions};
use escarp::{Pack, Terrain, World};
use serde_json::{Value, json};

use crate::files;
use crate::import::ImportArgs;

/// Say what a heightmap holds, and what was assumed about it
#[derive(Debug, clap::Args)]
pub struct InfoArgs {
    /// Heightmap files, or folders of them, that make one terrain; or a pack
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    import: ImportArgs,
}

/// What is said of heightmaps and of packs alike.
struct Facts {
    files: Vec<String>,
    format: String,
    sample_type: String,
    size: [u32; 2],
    cell: [f64; 2],
    range: Option<[f32; 2]>,
    /// How many there were, and how many are filled. A pack does not say.
    voids: Option<[usize; 2]>,
    georeference: Option<Georeference>,
    assumptions: Vec<String>,
}

/// Runs the command.
pub fn run(args: InfoArgs) -> anyhow::Result<()> {
    let (mut world, pack) = World::with_open_pack(&args.inputs)?;
    args.import.apply_to(&mut world.import);
    world.check()?;
    let pack = pack.map(Ok).or_else(|| world.pack().map(Pack::open)).transpose()?;
    let facts = pack.map_or_else(|| Facts::of_heightmaps(&world), Facts::of_pack)?;
    let report = if args.json { format!("{:#}", facts.as_json()) } else { facts.as_text() };
    files::say(report)
}

impl Facts {
    fn of_heightmaps(World { heightmap, import, .. }: &World) -> anyhow::Result<Self> {
        let files =
            heightmap.as_ref().context("the world file names no heightmap; `escarp generate` writes landscapes")?;
        let map = heightmap::open_bands(&files.0, &ImportOptions { keep_terraces: true, ..import.clone() })?;
        let found = map.found.as_ref().context("no file was read")?;
        Ok(Self {
            files: found.files.iter().map(|file| file.display().to_string()).collect(),
            format: found.format.to_string(),
            sample_type: found.sample.to_string(),
            size: map.size,
            cell: map.cell,
            range: map.range(),
            voids: Some([found.voids, found.filled]),
            assumptions: map.assumptions.iter().map(ToString::to_string).collect(),
            georeference: map.georeference,
        })
    }

    fn of_pack(pack: Pack) -> anyhow::Result<Self> {
        let (name, terrain) = (pack.name().into(), Terrain::from_pack(pack, &World::default(), &Default::default())?);
        Ok(Self {
            files: vec![name],
            format: "Escarp pack".into(),
            sample_type: "steps of 1/64 m".into(),
            size: terrain.snapshot().size().into(),
            cell: terrain.snapshot().cell().into(),
            range: Some(terrain.height_range()),
            voids: None,
            georeference: terrain.georeference().cloned(),
            assumptions: terrain.assumptions().into(),
        })
    }

    /// Metres from the first sample to the last, along x and z.
    fn extent(&self) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(self.size[axis] - 1) * self.cell[axis])
    }

    fn as_json(&self) -> Value {
        json!({
            "files": self.files,
            "format": self.format,
            "sample_type": self.sample_type,
            "width": self.size[0],
            "height": self.size[1],
            "cell_size": self.cell,
            "extent": self.extent(),
            "height_range": self.range,
            "voids": self.voids.map(|[voids, _]| voids),
            "voids_filled": self.voids.map(|[_, filled]| filled),
            "georeference": self.georeference.as_ref().map(|georeference| json!({
                "system": georeference.system(),
                "epsg": georeference.epsg(),
                "north_west": georeference.to_map([0.0; 2]),
                "south_east": georeference.to_map(self.extent()),
            })),
            "assumptions": self.assumptions,
        })
    }

    fn as_text(&self) -> String {
        let files = match &self.files[..] {
            [only] => only.clone(),
            files => format!("{} files", files.len()),
        };
        let ([low, high], [across, down]) = (self.range.unwrap_or_default(), self.extent());
        let mut lines = vec![
            ("Input", format!("{files} ({}, {})", self.format, self.sample_type)),
            ("Size", format!("{} x {} samples, {across:.2} x {down:.2} m", self.size[0], self.size[1])),
            ("Cell", format!("{:.3} x {:.3} m", self.cell[0], self.cell[1])),
            ("Heights", format!("{low:.2} to {high:.2} m")),
        ];
        lines.extend(self.voids.map(|[voids, filled]| match voids {
            0 => ("Voids", "none".into()),
            _ => ("Voids", format!("{voids} samples: {filled} filled, {} left open", voids - filled)),
        }));
        if let Some(georeference) = &self.georeference {
            lines.push(("Coordinates", georeference.system()));
            lines.push(("North-west", georeference.describe([0.0; 2])));
            lines.push(("South-east", georeference.describe([across, down])));
        }
        lines.extend(self.assumptions.iter().map(|assumption| ("Note", assumption.clone())));
        lines.iter().map(|(label, value)| format!("{label:<12} {value}")).collect::<Vec<_>>().join("\n")
    }
}
