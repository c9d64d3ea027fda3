//! Everything that could explain a difference between two runs.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Conditions {
    pub escarp: String,
    pub build: String,
    pub system: String,
    pub threads: usize,
    pub adapter: String,
    pub software: bool,
    pub backend: String,
    pub driver: String,
    pub input: String,
    pub input_hash: String,
    pub samples: [u32; 2],
    pub path_hash: String,
    pub size: [u32; 2],
    pub pixel_error: f32,
    pub shading: String,
    pub splat_range: Option<f32>,
    pub anisotropy: Option<u16>,
    pub debug_view: Option<String>,
    pub memory_budget: u64,
    pub disabled: Vec<String>,
}

impl Conditions {
    /// What the yardstick's times depend on, each with its name.
    pub fn machine(&self) -> Vec<(&'static str, String)> {
        vec![
            ("Adapter", self.adapter.clone() + if self.software { ", a software rasteriser" } else { "" }),
            ("Driver", self.driver.clone()),
            ("Back end", self.backend.clone()),
            ("System", format!("{}, {} threads", self.system, self.threads)),
            ("Build", self.build.clone()),
        ]
    }

    /// The rest.
    pub fn work(&self) -> Vec<(&'static str, String)> {
        let by = |[width, height]: [u32; 2]| format!("{width}×{height}");
        let or = |text: Option<String>, otherwise: &str| text.unwrap_or_else(|| otherwise.into());
        vec![
            ("Escarp", self.escarp.clone()),
            ("Input", self.input.clone()),
            ("Samples", by(self.samples)),
            ("Input hash", self.input_hash.clone()),
            ("Path hash", self.path_hash.clone()),
            ("Picture", by(self.size)),
            ("Pixel error", self.pixel_error.to_string()),
            ("Shading", self.shading.clone()),
            ("Splat range", or(self.splat_range.map(|metres| format!("{metres} m")), "default")),
            ("Anisotropy", or(self.anisotropy.map(|samples| samples.to_string()), "default")),
            ("Debug view", or(self.debug_view.clone(), "none")),
            ("Memory budget", format!("{} MiB", self.memory_budget >> 20)),
            ("Switched off", or((!self.disabled.is_empty()).then(|| self.disabled.join(", ")), "nothing")),
        ]
    }

    pub fn all(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.machine().into_iter().chain(self.work())
    }
}
