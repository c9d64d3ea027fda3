//! The engine of `<escarp-view>`. It runs in a worker, which `element/worker.ts` drives; `docs/web.md` is the manual.
#![cfg(target_family = "wasm")]

mod ground;
mod problem;
mod screen;
mod source;
mod viewer;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console, js_name = error)]
    fn log_error(message: &str);
}

/// A panic would otherwise be a bare trap.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| log_error(&panic.to_string())));
}
