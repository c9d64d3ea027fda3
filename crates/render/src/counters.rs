//! What a frame reports.

/// What one frame draws, and what the renderer holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DrawCounters {
    /// Draw calls.
    pub draw_calls: u32,
    /// Props that passed culling.
    pub objects: u32,
    /// Props that were sent to the GPU for this frame, because they are new to the view or near one that has changed.
    pub objects_uploaded: u32,
    /// Triangles of props, in the picture, its prepass and any shadow maps that were drawn afresh.
    pub object_triangles: u64,
    /// Triangles of grass, with its flowers and stones.
    pub grass_triangles: u32,
    /// Lamps whose range can be seen.
    pub lights: u32,
    /// Shadow maps that were drawn afresh: one for each lamp, and up to four for the sun, whole or in part.
    pub shadow_passes: u32,
    /// Patches that get the splat shader.
    pub splat_patches: u32,
    /// Patches that were sent to the GPU for this frame. The rest were there already.
    pub patches_uploaded: u32,
    /// Pages of the surface maps that were painted for this frame, or reached the GPU in it.
    pub pages_painted: u32,
    /// Pages, cascades of light and plots of scatter that the view still waits for. Once it is 0, more frames will look no better.
    pub pending: u32,
    /// GPU memory for the layers' textures.
    pub layer_bytes: u64,
    /// GPU memory for the models, and for the view's props and shadow maps.
    pub model_bytes: u64,
    /// GPU memory for the heights, surface maps and light of all views, which is what the budget limits.
    pub map_bytes: u64,
    /// Texels along the side of the view's surface maps: up to 2,048, as the picture needs and the budget allows.
    pub map_window: u32,
    /// Whether the [budget](crate::Look::memory_budget) has coarsened the view's mesh or light, or narrowed its surface
    /// maps to under 1,024 texels.
    pub over_budget: bool,
    /// The pixel error that is drawn. It is more than the one asked for if earlier frames needed more heights than fit.
    pub pixel_error: f32,
}
