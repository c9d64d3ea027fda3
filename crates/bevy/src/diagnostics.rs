//! Escarp's counters, on each terrain's entity and among Bevy's diagnostics.

use std::sync::Arc;
use std::time::Duration;

use bevy::diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy::prelude::*;
use parking_lot::Mutex;

use crate::{LoadedTerrain, TerrainSystems};

const MEBIBYTE: f64 = (1 << 20) as f64;

/// What a terrain's latest frame drew, over all cameras and shadow maps.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TerrainStats {
    /// Whether it was drawn with nothing still to come, so that a loading screen can end.
    pub is_complete: bool,
    /// Why it cannot be drawn, such as a texture that is damaged past its header. The log has it too.
    pub error: Option<Arc<str>>,
    /// Cameras, and the shadow maps that it is in.
    pub views: u32,
    /// Triangles of ground.
    pub triangles: u64,
    /// Triangles of trees, grass and other objects, in cameras' views.
    pub object_triangles: u64,
    /// Draw calls, not counting those of a prepass.
    pub draw_calls: u32,
    /// Pages, tiles, plots of scatter and passes that it still waits for.
    pub pending: u32,
    /// What it holds on the GPU.
    pub gpu_bytes: u64,
    /// What its streamed tiles take in main memory.
    pub tile_bytes: u64,
    /// How long the render world took to extract, select and prepare it, and to record its draws.
    pub cpu_time: Duration,
}

/// How the render world tells the main one.
pub(crate) type SharedStats = Arc<Mutex<TerrainStats>>;

pub(crate) fn collect(mut terrains: Query<(Option<&LoadedTerrain>, &mut TerrainStats)>) {
    for (terrain, mut stats) in &mut terrains {
        stats.set_if_neq(terrain.map(|terrain| terrain.stats.lock().clone()).unwrap_or_default());
    }
}

/// Adds the sums of every terrain's [`TerrainStats`] to Bevy's diagnostics.
#[derive(Default)]
pub struct TerrainDiagnosticsPlugin;

impl TerrainDiagnosticsPlugin {
    /// [`TerrainStats::triangles`].
    pub const TRIANGLES: DiagnosticPath = DiagnosticPath::const_new("escarp/triangles");
    /// [`TerrainStats::object_triangles`].
    pub const OBJECT_TRIANGLES: DiagnosticPath = DiagnosticPath::const_new("escarp/object_triangles");
    /// [`TerrainStats::draw_calls`].
    pub const DRAW_CALLS: DiagnosticPath = DiagnosticPath::const_new("escarp/draw_calls");
    /// [`TerrainStats::pending`].
    pub const PENDING: DiagnosticPath = DiagnosticPath::const_new("escarp/pending");
    /// [`TerrainStats::gpu_bytes`], in MiB.
    pub const GPU_MEMORY: DiagnosticPath = DiagnosticPath::const_new("escarp/gpu_memory");
    /// [`TerrainStats::tile_bytes`], in MiB.
    pub const TILE_MEMORY: DiagnosticPath = DiagnosticPath::const_new("escarp/tile_memory");
    /// [`TerrainStats::cpu_time`], in milliseconds.
    pub const CPU_TIME: DiagnosticPath = DiagnosticPath::const_new("escarp/cpu_time");
}

struct Counter {
    path: DiagnosticPath,
    unit: &'static str,
    read: fn(&TerrainStats) -> f64,
}

static COUNTERS: [Counter; 7] = {
    type Paths = TerrainDiagnosticsPlugin;
    [
        Counter { path: Paths::TRIANGLES, unit: "", read: |it| it.triangles as f64 },
        Counter { path: Paths::OBJECT_TRIANGLES, unit: "", read: |it| it.object_triangles as f64 },
        Counter { path: Paths::DRAW_CALLS, unit: "", read: |it| it.draw_calls.into() },
        Counter { path: Paths::PENDING, unit: "", read: |it| it.pending.into() },
        Counter { path: Paths::GPU_MEMORY, unit: " MiB", read: |it| it.gpu_bytes as f64 / MEBIBYTE },
        Counter { path: Paths::TILE_MEMORY, unit: " MiB", read: |it| it.tile_bytes as f64 / MEBIBYTE },
        Counter { path: Paths::CPU_TIME, unit: " ms", read: |it| it.cpu_time.as_secs_f64() * 1e3 },
    ]
};

impl Plugin for TerrainDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        for Counter { path, unit, .. } in &COUNTERS {
            app.register_diagnostic(Diagnostic::new(path.clone()).with_suffix(*unit));
        }
        app.add_systems(PreUpdate, measure.after(TerrainSystems::Load));
    }
}

fn measure(mut diagnostics: Diagnostics, terrains: Query<&TerrainStats>) {
    for Counter { path, read, .. } in &COUNTERS {
        diagnostics.add_measurement(path, || terrains.iter().map(read).sum());
    }
}
