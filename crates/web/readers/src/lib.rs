//! Reads dropped heightmaps. The formats and projections are large, so they are a module that loads only for a drop.
#![cfg(target_family = "wasm")]

use escarp_heightmap::{Import, ImportOptions, open_bytes};
use js_sys::{Float32Array, Uint8Array};
use wasm_bindgen::prelude::*;

/// A heightmap, as the engine's `Source::from_heights` takes it.
#[wasm_bindgen(getter_with_clone)]
pub struct Heights {
    /// In metres, row by row from the north.
    #[wasm_bindgen(readonly)]
    pub heights: Float32Array,
    /// The JSON of its size, cell, georeference and assumptions.
    #[wasm_bindgen(readonly)]
    pub description: String,
}

/// Reads one heightmap, or the tiles of one, with any files that describe them.
#[wasm_bindgen]
pub fn read(names: Vec<String>, contents: Vec<Uint8Array>) -> Result<Heights, JsError> {
    let files: Vec<_> = names.into_iter().zip(contents.iter().map(Uint8Array::to_vec)).collect();
    let Import { map, georeference, assumptions, .. } = open_bytes(&files, &ImportOptions::default())?;
    let description = serde_json::json!({
        "width": map.width,
        "height": map.height,
        "cell": map.cell,
        "georeference": georeference,
        "assumptions": Vec::from_iter(assumptions.iter().map(ToString::to_string)),
    });
    Ok(Heights { heights: map.heights.as_slice().into(), description: description.to_string() })
}
