//! What a caller can choose about the picture.

use crate::Sun;

/// How much goes into each pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shading {
    /// One colour, lit by the sun.
    Plain,
    /// The layers, lit by the sun.
    Splat,
    /// The layers under sun and sky, with shadows and haze, in high dynamic range if the target is a float
    /// one. A [`Compositor`](crate::Compositor) adds the sky, water and post-processing.
    #[default]
    Full,
}

impl Shading {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Plain, Self::Splat, Self::Full];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        ["plain", "splat", "full"][self as usize]
    }
}

/// How a [`Compositor`](crate::Compositor) smooths edges, with [`Shading::Full`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AntiAliasing {
    /// Blends jittered frames along their motion vectors, which also steadies whatever is smaller than a pixel. Stills,
    /// debug views and a view with jitter of its own have FXAA.
    #[default]
    Temporal,
    /// Blurs along the edges that it finds in each frame by itself.
    Fxaa,
}

impl AntiAliasing {
    /// Every kind.
    pub const ALL: [Self; 2] = [Self::Temporal, Self::Fxaa];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        ["temporal", "fxaa"][self as usize]
    }
}

/// A picture of how the terrain is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugView {
    /// Every triangle's edges.
    Wireframe,
    /// A colour for each level of detail.
    Lod,
    /// Green where a patch's node was wholly inside the frustum, and amber where it crossed a plane.
    Visibility,
    /// Red for the splat shader, and blue for the average-colour one.
    Material,
    /// How many times each pixel passes the depth test and is coloured, by terrain and props. A
    /// [`Compositor`](crate::Compositor) shows that in [`Self::OVERDRAW_COLOURS`]; a [`Renderer`](crate::Renderer)
    /// alone adds an eighth of white to its target each time.
    Overdraw,
    /// The usual picture, with a box around each patch.
    Bounds,
    /// The usual picture, with the bounding sphere of each prop that passed culling.
    Spheres,
    /// The usual picture, with each lamp's range box in blue and its tight box in amber.
    LightBoxes,
    /// The usual picture, with the visibility cubes on the ground: green if they may be seen, and otherwise red.
    Cubes,
    /// The usual picture, with the anti-portals.
    AntiPortals,
}

impl DebugView {
    /// Every view.
    pub const ALL: [Self; 10] = [
        Self::Wireframe,
        Self::Lod,
        Self::Visibility,
        Self::Material,
        Self::Overdraw,
        Self::Bounds,
        Self::Spheres,
        Self::LightBoxes,
        Self::Cubes,
        Self::AntiPortals,
    ];

    /// The sRGB colour of a pixel that is shaded no times, once, twice and so on. The last is for that many or more.
    pub const OVERDRAW_COLOURS: [[u8; 3]; 9] = [
        [0, 0, 0],
        [25, 55, 130],
        [30, 150, 200],
        [70, 190, 90],
        [240, 225, 60],
        [245, 145, 40],
        [220, 45, 40],
        [235, 110, 220],
        [255, 255, 255],
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        [
            "wireframe",
            "lod",
            "visibility",
            "material",
            "overdraw",
            "bounds",
            "spheres",
            "light-boxes",
            "cubes",
            "anti-portals",
        ][self as usize]
    }
}

/// How the terrain is shaded and lit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// How much goes into each pixel.
    pub shading: Shading,
    /// Metres to where layer textures have faded into their averages. `None` puts it where their detail stops
    /// being visible.
    #[doc(alias = "material LOD")]
    pub splat_range: Option<f32>,
    /// The most samples of anisotropic filtering for layer textures, from 1 to 16. `None` is 8 for
    /// [`Shading::Full`] on a GPU, and otherwise 1.
    pub anisotropy: Option<u16>,
    /// How edges are smoothed.
    pub anti_aliasing: AntiAliasing,
    /// Where the sun is. Once it is well down, the moon lights the land.
    pub sun: Sun,
    /// How hazy the air is. 1 is a clear day.
    pub haze: f32,
    /// The share of the sky under cloud, from 0 to 1.
    pub clouds: f32,
    /// Picks other clouds. Each terrain has its own as it is.
    pub cloud_seed: u32,
    /// Stops by which [full shading](Shading::Full) is brighter than usual for the time of day, from −16 to 16. With
    /// `None`, a [`Compositor`](crate::Compositor) adapts to what is in view: over a second or so, or at once for a
    /// settled list. Light in a float target is left for [`Post::set_exposure`](crate::Post::set_exposure).
    pub exposure: Option<f32>,
    /// The speed of the wind that moves grass and trees, in metres a second, up to 30. 4 is a gentle breeze.
    pub wind: f32,
    /// Whether a [`Compositor`](crate::Compositor) has water mirror the land and its lights, and not only a clear sky.
    pub reflections: bool,
    /// Whether [full shading](Shading::Full) hides the map's edge: in mist or, in a [`Compositor`](crate::Compositor),
    /// with [surroundings](crate::Renderer::set_surroundings).
    pub edge_mist: bool,
    /// Shows how the terrain is drawn instead.
    pub debug_view: Option<DebugView>,
    /// The most bytes of GPU memory for heights, surface maps and light, over all views. Less lowers detail, down to
    /// what 4 MB and 8 MB more for each view hold. The layers' textures come on top.
    ///
    /// Under the default, 320 MiB, heights take what the pixel error needs, up to 260 MiB. Any other value is kept to.
    pub memory_budget: u64,
}

pub(crate) const DEFAULT_BUDGET: u64 = 320 << 20;

/// The nearest exposure that shaders can take.
pub(crate) fn usable_stops(stops: f32) -> f32 {
    if stops.is_nan() { 0.0 } else { stops.clamp(-16.0, 16.0) }
}

impl Default for Look {
    fn default() -> Self {
        Self {
            shading: Shading::default(),
            splat_range: None,
            anisotropy: None,
            anti_aliasing: AntiAliasing::default(),
            sun: Sun::default(),
            haze: 1.0,
            clouds: 0.4,
            cloud_seed: 0,
            exposure: None,
            wind: 4.0,
            reflections: true,
            edge_mist: true,
            debug_view: None,
            memory_budget: DEFAULT_BUDGET,
        }
    }
}

impl Look {
    /// The anisotropic filtering to use on `adapter`.
    pub(crate) fn anisotropy_on(&self, adapter: &wgpu::AdapterInfo) -> u16 {
        // Mesa's software rasterisers once sized the filter from neighbouring pixels' coordinates, whatever
        // gradients they were given, and so took minutes where layers meet. Version 22 does, and 26 does not.
        let mesa =
            adapter.driver_info.split_once("Mesa ").and_then(|(_, version)| version.split('.').next()?.parse().ok());
        let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
        match self.anisotropy {
            _ if is_software && mesa.is_some_and(|major: u32| major < 26) => 1,
            Some(samples) => samples.clamp(1, 16),
            None if self.shading == Shading::Full && !is_software => 8,
            None => 1,
        }
    }

    /// What lights the scene and casts its shadows. Only full shading has a moon.
    pub(crate) fn key_light(&self) -> Sun {
        if self.shading == Shading::Full { self.sun.key_light() } else { self.sun }
    }

    pub(crate) fn is_temporal(&self) -> bool {
        self.anti_aliasing == AntiAliasing::Temporal && self.shading == Shading::Full && self.debug_view.is_none()
    }

    /// Whether patches are drawn in flat debug colours.
    pub(crate) fn is_tinted(&self) -> bool {
        use DebugView::{Lod, Material, Visibility, Wireframe};
        matches!(self.debug_view, Some(Wireframe | Lod | Visibility | Material))
    }

    pub(crate) fn counts_shading(&self) -> bool {
        self.debug_view == Some(DebugView::Overdraw)
    }

    pub(crate) fn has_layers(&self) -> bool {
        self.shading != Shading::Plain && !self.is_tinted()
    }

    /// Whether the picture is in high dynamic range, and so needs tone mapping.
    #[doc(hidden)]
    pub fn is_hdr(&self) -> bool {
        self.shading == Shading::Full && !self.is_tinted() && !self.counts_shading()
    }
}
