//! What a caller can choose about selection.

/// Something that makes drawing faster, and can be switched off to prove or to measure it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optimisation {
    /// Skips nodes outside the view.
    Frustum,
    /// Tests a node against only those planes that its parent crosses.
    TriState,
    /// Draws fewer vertices with distance.
    VertexSkipping,
    /// Skips nodes that nearer ground hides.
    Horizon,
    /// Back-face culling and silhouette edges: skips patches whose own triangles are hidden or face away, and raises the
    /// horizon to their silhouettes. It needs [`Self::Horizon`], and is used only for a software rasteriser.
    #[doc(alias = "silhouettes", alias = "back-face")]
    Crests,
    /// Draws near patches first, so that hidden pixels fail the depth test before they are shaded.
    FrontToBack,
    /// Draws distant ground in its layers' average colours.
    MaterialLod,
    /// Where the sun alone lights the layers, and has not moved since the first frame, paints its light into the colours of distant ground.
    BakedSun,
    /// Skips objects that cannot be seen.
    ObjectCulling,
    /// Skips what precomputed visibility says is hidden.
    Pvs,
    /// Keeps each light, and its shadows, to what it reaches and what is seen.
    LightBounds,
    /// Skips what lies behind anti-portals.
    AntiPortals,
    /// Draws depth before colour, where that is faster.
    DepthPrepass,
    /// Draws many meshes with one call, where the adapter can.
    MultiDraw,
}

impl Optimisation {
    /// Every optimisation.
    pub const ALL: [Self; 14] = [
        Self::Frustum,
        Self::TriState,
        Self::VertexSkipping,
        Self::Horizon,
        Self::Crests,
        Self::FrontToBack,
        Self::MaterialLod,
        Self::BakedSun,
        Self::ObjectCulling,
        Self::Pvs,
        Self::LightBounds,
        Self::AntiPortals,
        Self::DepthPrepass,
        Self::MultiDraw,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Frustum => "frustum",
            Self::TriState => "tri-state",
            Self::VertexSkipping => "vertex-skipping",
            Self::Horizon => "horizon",
            Self::Crests => "crests",
            Self::FrontToBack => "front-to-back",
            Self::MaterialLod => "material-lod",
            Self::BakedSun => "baked-sun",
            Self::ObjectCulling => "object-culling",
            Self::Pvs => "pvs",
            Self::LightBounds => "light-bounds",
            Self::AntiPortals => "anti-portals",
            Self::DepthPrepass => "depth-prepass",
            Self::MultiDraw => "multi-draw",
        }
    }
}

/// Which optimisations are on. By default, all are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Optimisations {
    off: u32,
}

impl Optimisations {
    /// Whether `optimisation` is on.
    #[inline]
    pub fn has(self, optimisation: Optimisation) -> bool {
        self.off & (1 << optimisation as u32) == 0
    }

    /// The same, with `optimisation` on or off.
    #[must_use]
    pub fn with(self, optimisation: Optimisation, on: bool) -> Self {
        let bit = 1 << optimisation as u32;
        Self { off: if on { self.off & !bit } else { self.off | bit } }
    }
}

/// How patches are selected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// No drawn point is more than this many pixels, on screen, from the surface above or below it. Zero or
    /// less draws the surface exactly.
    #[doc(alias = "screen-space error")]
    pub pixel_error: f32,
    /// Which optimisations are on.
    pub optimisations: Optimisations,
}

impl Default for Settings {
    fn default() -> Self {
        Self { pixel_error: 2.0, optimisations: Optimisations::default() }
    }
}
