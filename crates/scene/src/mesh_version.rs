//! Tells when the ground's mesh may have changed, for whatever is cached on it.

use escarp_quadtree::Selection;
use escarp_quadtree::switches::VERTEX_SKIPPING;
use glam::Vec2;

/// While tiles may be blending in, a live view's mesh counts as changing this many times a second.
const CHANGES_A_SECOND: f64 = 4.0;

/// All that decides the ground's mesh, apart from where the eye is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshVersion {
    /// The address of the snapshot, which tells it from another terrain's.
    snapshot: usize,
    revision: u64,
    arrivals: u64,
    time: Option<f64>,
    pixel_error: f32,
    skips_vertices: bool,
    focal_length: f32,
    half_extent: Vec2,
}

impl MeshVersion {
    /// That of `selection`.
    pub fn of(Selection { pyramid, detail, settings, now, settled, .. }: &Selection) -> Self {
        Self {
            snapshot: std::sync::Arc::as_ptr(pyramid).addr(),
            revision: pyramid.revision(),
            arrivals: pyramid.arrivals(),
            time: (!pyramid.is_whole()).then(|| if *settled { *now } else { (now * CHANGES_A_SECOND).floor() }),
            pixel_error: settings.pixel_error,
            skips_vertices: settings.optimisations.has(VERTEX_SKIPPING),
            focal_length: detail.focal_length(),
            half_extent: detail.half_extent(),
        }
    }
}
