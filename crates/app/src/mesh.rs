//! `escarp convert --out FILE.glb`: any world in, a mesh out.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use escarp::glam::DVec2;
use escarp::heightmap::ExportFormat;
use escarp::{LoadOptions, MeshOptions, Terrain, World};

use crate::{files, scene};

/// Says what goes in a mesh.
#[derive(Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Mesh (.glb)")]
pub struct MeshArgs {
    /// Two opposite corners, in metres east and south of the map's north-west corner [default: the whole map]
    #[arg(long, value_name = "X,Z,X,Z", allow_hyphen_values = true, value_parser = area)]
    area: Option<[DVec2; 2]>,
    /// The most that the mesh may be above or below the ground [default: 1]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true, value_parser = scene::within(0.0, 1e7))]
    error: Option<f32>,
    /// Close it with walls and a base, this far under its lowest point
    #[arg(long, value_name = "METRES", allow_negative_numbers = true, value_parser = scene::within(1e-3, 1e7))]
    base: Option<f32>,
    /// The most pixels along a side of its colours, or 0 for none [default: 4096]
    #[arg(long, value_name = "PIXELS")]
    texture_size: Option<u32>,
}

pub fn is_glb(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb"))
}

impl MeshArgs {
    /// Fails if `convert` cannot write a file of this name with these options.
    pub fn check_output(&self, out: &Path) -> Result<()> {
        if is_glb(out) {
            return Ok(self.options().check()?);
        }
        ExportFormat::of(out).map_err(|error| anyhow::anyhow!("{error}; a mesh is a .glb"))?;
        ensure!(*self == Self::default(), "--area, --error, --base and --texture-size apply only to a .glb");
        Ok(())
    }

    pub fn write(&self, world: &World, out: &Path, force: bool) -> Result<()> {
        let shown = out.display();
        ensure!(
            force || !is_foreign(out),
            "{shown} was not written by Escarp: give another name, or --force to replace it"
        );
        let (cache, progress) = (scene::cache_folder(), files::share_done());
        let loading = LoadOptions { cache_folder: cache.as_deref(), progress: &progress, ..LoadOptions::default() };
        let terrain = Terrain::load_with(world, &loading)?;
        drop(progress);
        terrain.assumptions().iter().for_each(files::warn);
        let options = self.options();
        let mesh = terrain.wait_for_mesh(&options)?;
        mesh.save(out)?;
        let (triangles, bytes) = (mesh.triangles.len(), indicatif::DecimalBytes(out.metadata()?.len()));
        files::say(format!("Wrote {shown}: {triangles} triangles within {} m of the ground, {bytes}", options.error))
    }

    fn options(&self) -> MeshOptions {
        let usual = MeshOptions::default();
        MeshOptions {
            area: self.area,
            error: self.error.unwrap_or(usual.error),
            base: self.base,
            texture_size: self.texture_size.unwrap_or(usual.texture_size),
        }
    }
}

/// Whether it is someone's model, which is more likely to have been named by mistake.
fn is_foreign(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start));
    read.is_ok_and(|bytes| bytes > 0) && !String::from_utf8_lossy(&start).contains(r#""generator":"Escarp""#)
}

fn area(text: &str) -> Result<[DVec2; 2], &'static str> {
    let number = |word: &str| word.trim().parse().ok().filter(|number: &f64| number.is_finite());
    match text.split(',').map(number).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[west, north, east, south]) => Ok([DVec2::new(west, north), DVec2::new(east, south)]),
        _ => Err("expected two corners in metres, such as 0,0,2000,1500"),
    }
}
