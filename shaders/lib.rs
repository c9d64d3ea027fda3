//! Escarp's WGSL.
//!
//! Each file has one job, and a program is the files that it needs, joined. Files whose names begin alike, such
//! as `material_*`, define the same functions, and a program takes one of them.

mod join;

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
    /// The same with props' shadows and lamps. Its vertex shader is `populated`.
    Populated,
    /// The game's own, which [`Program::joined_to`] adds.
    Custom,
}

/// Which layers of the surface maps a patch reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// The first mip of one layer alone. It cannot be cut.
    One,
    /// Any.
    Any,
}

impl Reach {
    fn source(self) -> &'static str {
        match self {
            Self::One => files!("locate_one"),
            Self::Any => files!("locate_any"),
        }
    }
}

/// What a target holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    /// Linear light of any brightness.
    Float,
    /// Linear light up to 1, which the format encodes.
    Srgb,
    /// sRGB values, in a format that does no encoding of its own.
    Unorm,
}

impl Output {
    fn source(self) -> &'static str {
        match self {
            Self::Float => files!("output_float"),
            Self::Srgb => files!("filmic", "output_srgb"),
            Self::Unorm => files!("filmic", "output_unorm"),
        }
    }
}

/// A vertex shader, named `vertex` unless it says otherwise, and its fragment shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    /// Patches. Fragment shaders: `solid`; `trimmed`, which discards past the map's edge; and `cut`, which also does
    /// over holes. [`Light::Sun`] also has `textured`, `lean` and `baked`, which are quicker forms of `solid`.
    Terrain(Material, Light, Output, Reach),
    /// Patches in their debug colours: `tinted` and `wireframe`; and `counted`, for the overdraw view.
    Debug(Output),
    /// Patches' depth alone: `cut`, or no fragment shader. `solid_distance` and `cut_distance` also write the bits
    /// of their distance along the view axis.
    Depth,
    /// The boxes around patches: `fragment`.
    Bounds,
    /// Props. `near_vertex` goes with `solid`, `cut` and `simple`; `distant_vertex` with `distant`; and `depth_vertex`
    /// with `depth_solid`, `depth_cut`, `depth_distance` and `counted`.
    Prop(Output),
    /// Props in shadow maps. `sun` and `lamp` go with `fragment`.
    Caster,
    /// Coloured lines: `fragment`.
    Lines(Output),
    /// The sky: `fragment`.
    Sky(Output),
    /// The water: `fragment`.
    Water(Output),
    /// The steps of bloom: `extract`, `blur_across` and `blur_down`.
    Bloom,
    /// Bloom and tone mapping: `fragment`.
    ToneMap,
    /// Anti-aliasing: `for_srgb`, which writes linear light, and `for_unorm`, which does not.
    AntiAlias,
    /// A picture of a render target. `layered` goes with a fragment shader for each kind of target.
    Preview(Output),
}

impl Program {
    /// Every program that is complete in itself.
    pub fn all() -> impl Iterator<Item = Self> {
        let outputs = [Output::Float, Output::Srgb, Output::Unorm];
        let lights = [Light::Sun, Light::Full, Light::Populated]
            .map(|light| outputs.map(|output| (light, output)))
            .into_iter()
            .flatten();
        let lit = move |(material, reach)| {
            lights.clone().map(move |(light, output)| Self::Terrain(material, light, output, reach))
        };
        let materials = [Material::Plain, Material::Average, Material::Splat, Material::AnisotropicSplat];
        let reaching = materials.into_iter().flat_map(|material| [(material, Reach::One), (material, Reach::Any)]);
        let scene = [Self::Debug, Self::Sky, Self::Water, Self::Prop, Self::Lines, Self::Preview]
            .into_iter()
            .flat_map(move |program| outputs.map(program));
        reaching.flat_map(lit).chain(scene).chain([
            Self::Depth,
            Self::Bounds,
            Self::Caster,
            Self::Bloom,
            Self::ToneMap,
            Self::AntiAlias,
        ])
    }

    /// The program's WGSL.
    pub fn source(self) -> String {
        self.writing(files!("write_colour"))
    }

    /// Whether [`Self::source_with_motion`] differs.
    pub fn writes_motion(self) -> bool {
        matches!(self, Self::Terrain(..) | Self::Sky(_) | Self::Prop(_))
    }

    /// The same, writing motion vectors to a second target.
    pub fn source_with_motion(self) -> String {
        self.writing(files!("write_motion"))
    }

    /// A game's `wgsl`, and then this program, whose bind groups count from `first_group` and whose names, entry
    /// points included, start with [`PREFIX`].
    pub fn joined_to(self, wgsl: &str, first_group: u32) -> String {
        format!("{wgsl}\n{}", join::set_apart(&self.source(), PREFIX, first_group))
    }

    fn writing(self, written: &str) -> String {
        let frame = files!("level", "cascades", "frame");
        let patch = &[frame, files!("patch", "surface_maps")].concat();
        let (outdoors, nearby) = (files!("atmosphere", "daylight", "receiver"), files!("lamps", "nearby_props"));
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
                    Light::Sun => [files!("light_sun", "terrain_sunlit"), output.source(), written].concat(),
                    Light::Full => [outdoors, files!("nearby_none", "light_full"), output.source(), written].concat(),
                    Light::Populated => {
                        [outdoors, nearby, files!("light_full", "terrain_populated"), output.source(), written].concat()
                    }
                    Light::Custom => files!("daylight", "light_custom").into(),
                };
                [patch, reach.source(), material, &light, files!("terrain")].concat()
            }
            Self::Debug(output) => {
                [patch, Reach::Any.source(), output.source(), files!("shading_count", "debug")].concat()
            }
            Self::Depth => [patch, files!("depth")].concat(),
            Self::Bounds => [frame, files!("bounds")].concat(),
            Self::Prop(output) => {
                [frame, outdoors, nearby, output.source(), written, files!("model", "shading_count", "prop")].concat()
            }
            Self::Caster => files!("model", "caster").into(),
            Self::Lines(output) => [frame, output.source(), files!("lines")].concat(),
            Self::Sky(output) => [frame, output.source(), written, files!("atmosphere", "noise", "sky")].concat(),
            Self::Water(output) => {
                [frame, output.source(), files!("atmosphere", "daylight", "noise", "water")].concat()
            }
            Self::Bloom => files!("screen", "post", "bloom").into(),
            Self::ToneMap => files!("screen", "post", "filmic", "tone_map").into(),
            Self::AntiAlias => files!("screen", "post", "filmic", "anti_alias").into(),
            Self::Preview(output) => {
                let shown = if output == Output::Unorm { files!("shown_encoded") } else { files!("shown_linear") };
                [files!("screen", "filmic", "shading_count"), shown, files!("preview")].concat()
            }
        }
    }
}

/// What Escarp's own names start with, wherever its WGSL is joined to a game's.
pub const PREFIX: &str = "escarp_";

/// The module that gives a game's shaders the terrain, through the bind group at index `group`.
pub fn ground(group: u32) -> String {
    join::set_apart(files!("level", "cascades", "ground"), &format!("{PREFIX}ground_"), group)
}
