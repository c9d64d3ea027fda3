//! `variants FOLDER` writes every variant there, as WGSL and as WebGL 2's GLSL, for the browser's tests to compile.

#[path = "../tests/programs/sources.rs"]
mod sources;

use std::collections::HashSet;
use std::error::Error;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: variants FOLDER")?);
    let mut written = HashSet::new();
    for (index, (wgsl, (program, _))) in sources::sources().into_iter().enumerate() {
        let (module, info) = sources::compile(&wgsl);
        std::fs::write(folder.join(format!("{index} {program}.wgsl")), wgsl)?;
        for entry in &module.entry_points {
            let glsl = sources::to_glsl(&module, &info, entry)?;
            let stage = if entry.stage == naga::ShaderStage::Vertex { "vert" } else { "frag" };
            if written.insert(glsl.clone()) {
                std::fs::write(folder.join(format!("{index} {program} {}.{stage}", entry.name)), glsl)?;
            }
        }
    }
    Ok(())
}
