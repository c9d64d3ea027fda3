//! `escarp-bindgen WASM FOLDER` writes `engine.js`, its types and `engine_bg.wasm` to the folder.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, wasm, folder] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        bail!("usage: escarp-bindgen WASM FOLDER");
    };
    Bindgen::new()
        .input_path(wasm)
        .out_name("engine")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)
}
