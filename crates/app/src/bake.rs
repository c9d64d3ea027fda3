//! `escarp bake`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::files;
use crate::scene::WorldArgs;

#[derive(Debug, clap::Args)]
pub struct BakeArgs {
    /// The pack to write
    #[arg(long, short, value_name = "WORLD.escarp")]
    out: PathBuf,
    #[command(flatten)]
    world: WorldArgs,
}

pub fn run(BakeArgs { out, world }: &BakeArgs) -> Result<()> {
    // Otherwise a slip of the hand could put a pack in place of a heightmap.
    let is_pack = out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("escarp"));
    ensure!(is_pack, "{}: the name of a pack must end in .escarp", out.display());
    let assumptions = world.world()?.bake(out, files::share_done())?;
    assumptions.iter().for_each(files::warn);
    files::say(format!("Wrote {}: {}", out.display(), indicatif::DecimalBytes(out.metadata()?.len())))
}
