//! `escarp-bindgen WASM FOLDER NAME` writes `NAME.js`, its types and `NAME_bg.wasm` to the folder.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, wasm, folder, name] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: escarp-bindgen WASM FOLDER NAME");
    };
    Bindgen::new()
        .input_path(wasm)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)
}
