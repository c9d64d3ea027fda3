//! The folder that `escarp render` fills: numbered pictures, and the frames.json that accounts for them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use escarp::Inputs;
use serde_json::Value;

use crate::files;

const LIST: &str = "frames.json";

/// An entry of frames.json.
#[derive(serde::Serialize)]
pub struct Report {
    pub frame_ms: f64,
    pub select_ms: f64,
    pub patches: usize,
    pub triangles: u64,
    pub draw_calls: u32,
    pub objects: u32,
    pub lights: u32,
    pub shadow_passes: u32,
    pub frustum_tests: u32,
    pub nodes: u32,
    pub occluded_nodes: u32,
    pub splat_patches: u32,
    pub layer_bytes: u64,
    pub map_bytes: u64,
    pub model_bytes: u64,
    pub tiles: usize,
    pub tile_bytes: usize,
    pub failed_tiles: usize,
    pub over_budget: bool,
    pub pixel_error: f32,
}

pub fn picture_path(folder: &Path, index: usize) -> PathBuf {
    folder.join(format!("{index:04}.png"))
}

/// Fails if a run of `count` pictures would replace or remove one of its `inputs` or, unless it is `forced` to, a
/// picture that Escarp did not write.
pub fn check_replaces_nothing(folder: &Path, count: usize, inputs: &Inputs, forced: bool) -> Result<()> {
    files::try_folder(folder, || {
        let list = folder.join(LIST);
        inputs.check_output(&list)?;
        let earlier = pictures_listed_in(&list).unwrap_or(0);
        for index in 0..count.max(earlier) {
            let picture = picture_path(folder, index);
            inputs.check_output(&picture)?;
            inputs.check_output(&picture.with_extension("pfm"))?;
            if !forced && index >= earlier {
                files::check_is_own(&picture)?;
            }
        }
        Ok(())
    })
}

/// Writes frames.json, and removes what is left of the run that the last one told of, which would pass for part of
/// this one.
pub fn write_reports(folder: &Path, reports: &[Report], has_depths: bool) -> Result<()> {
    let list = folder.join(LIST);
    let earlier = pictures_listed_in(&list).unwrap_or(0);
    let pictures = (reports.len()..earlier).map(|index| picture_path(folder, index));
    let fresh_depths = if has_depths { reports.len() } else { 0 };
    let depths = (fresh_depths..earlier).map(|index| picture_path(folder, index).with_extension("pfm"));
    for stale in pictures.chain(depths).filter(|path| path.is_file()) {
        std::fs::remove_file(&stale).with_context(|| format!("cannot remove {}", stale.display()))?;
    }
    files::write(&list, |file| Ok(serde_json::to_writer_pretty(file, reports)?))
}

/// `None` unless `escarp render` wrote the list.
fn pictures_listed_in(list: &Path) -> Option<usize> {
    let entries: Vec<Value> = serde_json::from_slice(&std::fs::read(list).ok()?).ok()?;
    let is_ours = |entry: &Value| ["select_ms", "frustum_tests"].iter().all(|&key| entry[key].is_number());
    entries.iter().all(is_ours).then_some(entries.len())
}
