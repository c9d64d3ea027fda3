//! The switches of selection, the scene and the renderer, under one name for games and the command line.

use escarp_quadtree::Switch;

/// Something that makes drawing faster, and can be switched off to prove or to measure it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
    /// Material LOD: draws distant ground in its layers' average colours.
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
    /// Draws scattered trees as impostors from afar. Without it, they are triangles, and end 500 m off.
    Impostors,
    /// Skips grass that is out of view, or has thinned away.
    GrassCulling,
}

impl Optimisation {
    /// Every optimisation.
    pub const ALL: [Self; 16] = [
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
        Self::Impostors,
        Self::GrassCulling,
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
            Self::Impostors => "impostors",
            Self::GrassCulling => "grass-culling",
        }
    }
}

impl From<Optimisation> for Switch {
    fn from(optimisation: Optimisation) -> Self {
        match optimisation {
            Optimisation::Frustum => escarp_quadtree::switches::FRUSTUM,
            Optimisation::TriState => escarp_quadtree::switches::TRI_STATE,
            Optimisation::VertexSkipping => escarp_quadtree::switches::VERTEX_SKIPPING,
            Optimisation::Horizon => escarp_quadtree::switches::HORIZON,
            Optimisation::Crests => escarp_quadtree::switches::CRESTS,
            Optimisation::FrontToBack => escarp_quadtree::switches::FRONT_TO_BACK,
            #[cfg(feature = "objects")]
            Optimisation::ObjectCulling => escarp_scene::switches::OBJECT_CULLING,
            #[cfg(feature = "objects")]
            Optimisation::Pvs => escarp_scene::switches::PVS,
            #[cfg(feature = "objects")]
            Optimisation::LightBounds => escarp_scene::switches::LIGHT_BOUNDS,
            #[cfg(feature = "objects")]
            Optimisation::AntiPortals => escarp_scene::switches::ANTI_PORTALS,
            #[cfg(feature = "render")]
            Optimisation::MaterialLod => escarp_render::switches::MATERIAL_LOD,
            #[cfg(feature = "render")]
            Optimisation::BakedSun => escarp_render::switches::BAKED_SUN,
            #[cfg(feature = "render")]
            Optimisation::DepthPrepass => escarp_render::switches::DEPTH_PREPASS,
            #[cfg(feature = "render")]
            Optimisation::MultiDraw => escarp_render::switches::MULTI_DRAW,
            #[cfg(feature = "render")]
            Optimisation::Impostors => escarp_render::switches::IMPOSTORS,
            #[cfg(feature = "render")]
            Optimisation::GrassCulling => escarp_render::switches::GRASS_CULLING,
            // What is not compiled reads no switch.
            #[cfg(not(all(feature = "objects", feature = "render")))]
            _ => Self::new(31),
        }
    }
}

#[test]
fn each_has_a_switch_of_its_own() {
    for off in Optimisation::ALL {
        let set = crate::Optimisations::default().with(off, false);
        assert_eq!(Vec::from_iter(Optimisation::ALL.into_iter().filter(|&it| !set.has(it))), [off]);
    }
}
