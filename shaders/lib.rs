//! Escarp's WGSL.
//!
//! Each file has one job, and a program is the files that it needs, joined. Files whose names begin alike, such
//! as `material_*`, define the same functions, and a program takes one of them.

macro_rules! files {
    ($($name:literal),+) => { concat!($(include_str!(concat!($name, ".wgsl"))),+) };
}

/// What gives the terrain its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Material {
    /// One colour.
    Plain,
    /// The layers' average colours.
    Average,
    /// The layers' textures.
    Splat,
    /// The layers' textures, through an anisotropic sampler.
    AnisotropicSplat,
}

/// What lights the terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Light {
    /// The sun and a flat ambient term.
    Sun,
    /// Sun, sky, shadows and haze, in high dynamic range.
    Full,
}

/// Which layers of the surface maps a patch reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// The first mip of the first layer alone.
    First,
    /// Any.
    Any,
}

impl Reach {
    fn source(self) -> &'static str {
        match self {
            Self::First => files!("locate_first"),
            Self::Any => files!("locate_any"),
        }
    }
}

/// What a target holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    /// Linear light: an sRGB or a float format.
    Linear,
    /// sRGB values, in a format that does no encoding of its own.
    Unorm,
}

impl Output {
    fn source(self) -> &'static str {
        match self {
            Self::Linear => files!("output_linear"),
            Self::Unorm => files!("output_unorm"),
        }
    }
}

/// A vertex shader named `vertex` and its fragment shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    /// Patches. Fragment shaders: `solid`, and `cut`, which discards over holes and past the map's edge.
    Terrain(Material, Light, Output, Reach),
    /// Patches in their debug colours: `tinted` and `wireframe`.
    Debug(Output),
    /// Patches, as the bits of their distance along the view axis: `solid` and `cut`.
    Depth,
    /// The boxes around patches: `fragment`.
    Bounds,
    /// The sky: `fragment`.
    Sky,
    /// The water: `fragment`.
    Water,
    /// The steps of bloom: `extract`, `blur_across` and `blur_down`.
    Bloom,
    /// Bloom and tone mapping: `fragment`.
    ToneMap,
    /// Anti-aliasing: `for_srgb`, which writes linear light, and `for_unorm`, which does not.
    AntiAlias,
}

impl Program {
    /// Every program.
    pub fn all() -> impl Iterator<Item = Self> {
        let lights = [(Light::Sun, Output::Linear), (Light::Sun, Output::Unorm), (Light::Full, Output::Linear)];
        let lit = move |(material, reach)| lights.map(|(light, output)| Self::Terrain(material, light, output, reach));
        let materials = [Material::Plain, Material::Average, Material::Splat, Material::AnisotropicSplat];
        let reaching = materials.into_iter().flat_map(|material| [(material, Reach::First), (material, Reach::Any)]);
        let terrain = reaching.flat_map(lit).chain([Output::Linear, Output::Unorm].map(Self::Debug));
        let scene = [Self::Depth, Self::Bounds, Self::Sky, Self::Water];
        terrain.chain(scene).chain([Self::Bloom, Self::ToneMap, Self::AntiAlias])
    }

    /// The program's WGSL.
    pub fn source(self) -> String {
        let patch = files!("frame", "patch", "surface_maps");
        match self {
            Self::Terrain(material, light, output, reach) => {
                let material = match material {
                    Material::Plain => files!("material_plain"),
                    Material::Average => files!("material_average"),
                    Material::Splat => files!("layers", "projection", "filter_isotropic", "material_splat"),
                    Material::AnisotropicSplat => {
                        files!("layers", "projection", "filter_anisotropic", "material_splat")
                    }
                };
                let light = match light {
                    Light::Sun => files!("light_sun"),
                    Light::Full => files!("atmosphere", "daylight", "light_full"),
                };
                [patch, reach.source(), material, light, output.source(), files!("terrain")].concat()
            }
            Self::Debug(output) => [patch, Reach::Any.source(), output.source(), files!("debug")].concat(),
            Self::Depth => [patch, Reach::Any.source(), files!("depth")].concat(),
            Self::Bounds => files!("frame", "bounds").into(),
            Self::Sky => files!("frame", "atmosphere", "noise", "sky").into(),
            Self::Water => files!("frame", "atmosphere", "daylight", "noise", "water").into(),
            Self::Bloom => files!("screen", "post", "bloom").into(),
            Self::ToneMap => files!("screen", "post", "tone_map").into(),
            Self::AntiAlias => files!("screen", "post", "anti_alias").into(),
        }
    }
}
