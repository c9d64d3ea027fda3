//! Turns each `rust` block of the manual into a function, named for its page and its line.
//!
//! Rustdoc cannot do this, since it takes the manual's indented shell commands for Rust as well.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (docs, mut functions) = (Path::new("../../docs"), String::new());
    println!("cargo::rerun-if-changed={}", docs.display());
    for entry in fs::read_dir(docs)? {
        let path = entry?.path();
        let Some(page) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md")) else { continue };
        let text = fs::read_to_string(&path)?;
        let mut lines = text.lines().zip(1..);
        while let Some((_, number)) = lines.find(|(line, _)| line.trim_start().starts_with("```rust")) {
            let code: Vec<_> = lines.by_ref().map(|(line, _)| line).take_while(|line| line.trim() != "```").collect();
            let name = format!("{}_line_{number}", page.replace('-', "_"));
            writeln!(functions, "fn {name}() -> Result<(), Box<dyn std::error::Error>> {{")?;
            writeln!(functions, "{}\nOk(())\n}}", code.join("\n"))?;
        }
    }
    assert!(!functions.is_empty(), "{} has no examples", docs.display());
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("examples.rs"), functions)?)
}
