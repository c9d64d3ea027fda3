//! The typed keys of Escarp's programs, and the module, conditions and fragment shader that each stands for.

use enum_iterator::Sequence;

use crate::variant::{Output, Variant};

/// A vertex shader and, unless it draws solid depth alone, a fragment shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum Program {
    /// Patches in colour.
    Terrain(Material, Light, Reach, Cut),
    /// Patches in a debug view.
    TerrainDebug(Marking),
    /// Patches' depth alone.
    TerrainDepth(Cut),
    /// The bits of patches' distance along the view axis.
    TerrainDistance(Cut),
    /// The boxes around patches.
    Bounds,
    /// Props.
    Prop(PropShader, Samplers),
    /// Props under the game's own lighting.
    PropForGame(PropShader, Samplers),
    /// The far forest.
    Impostor(ImpostorShader),
    /// Props in a shadow map.
    Caster(CasterShader, Samplers),
    /// Grass.
    Grass(GrassShader),
    /// Grass under the game's own lighting.
    GrassForGame(GrassShader),
    /// A step in casting the terrain's shadows.
    ShadowHeights(ShadowPass),
    /// Coloured lines.
    Lines,
    /// The land beyond the map.
    Surroundings,
    /// The sky.
    Sky,
    /// The water.
    Water(Body, WaterShader),
    /// Shrinks the scene, for water to mirror.
    Mirror,
    /// The first step of bloom, which finds the brightest light.
    BloomExtract,
    /// The second.
    BloomAcross,
    /// The last.
    BloomDown,
    /// Meters the light.
    Exposure,
    /// Adds bloom, and maps the result to the display's range.
    ToneMap,
    /// FXAA.
    AntiAlias,
    /// Temporal anti-aliasing.
    Temporal,
    /// A picture of a render target.
    Preview(Previewed),
}

/// What gives the terrain its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum Light {
    /// The sun and a flat ambient term.
    Sun,
    /// The same, where the colour map holds how much the ground faces the sun.
    BakedSun,
    /// Sun, sky, shadows and haze, in high dynamic range.
    Full,
    /// The same with props' shadows and lamps.
    Populated,
    /// The game's own, which [`Program::shader_with`] adds.
    Game,
    /// The same, told of props' shadows and lamps.
    PopulatedGame,
}

/// Which levels of the clipmaps a patch reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum Reach {
    /// The first mip of one level alone. Such a patch cannot be cut.
    One,
    /// Any.
    Any,
}

/// Which of a patch's pixels are discarded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum Cut {
    /// None, which keeps the early depth test.
    Nothing,
    /// Those past the map's edge.
    Edge,
    /// Those, and those over holes.
    Holes,
}

/// How a debug view shows patches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum Marking {
    /// In a colour that the CPU chose.
    Tinted,
    /// The same with their triangles' edges.
    Wireframe,
    /// By how often each pixel is shaded.
    Overdraw,
}

/// How props are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum PropShader {
    /// With all their maps.
    Solid,
    /// The same, alpha tested and dithered between levels.
    Cut,
    /// Matt, with at most a colour map.
    Simple,
    /// Lit at their vertices.
    Distant,
    /// By how often each pixel is shaded.
    Overdraw,
    /// Their depth alone.
    DepthSolid,
    /// The same, alpha tested and dithered between levels.
    DepthCut,
    /// The bits of their distance along the view axis.
    Distance,
}

/// What of the grass is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum GrassShader {
    /// Its blades.
    Blades,
    /// What lies among them.
    FlowersAndStones,
}

/// How impostors are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum ImpostorShader {
    /// In Escarp's light.
    Lit,
    /// In the game's.
    ForGame,
    /// By how often each pixel is shaded.
    Overdraw,
    /// Their depth alone.
    Depth,
    /// The bits of their distance along the view axis.
    Distance,
}

/// How props' maps are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum Samplers {
    /// All are smooth, repeat, and follow the same coordinates.
    Shared,
    /// Each has its own filter, wrapping and coordinates.
    Own,
}

/// Which shadow map props are drawn into, and whether they are alpha tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum CasterShader {
    /// The sun's.
    Sun,
    /// The sun's, alpha tested.
    SunCutOut,
    /// A lamp's.
    Lamp,
    /// A lamp's, alpha tested.
    LampCutOut,
    /// No props, but a triangle that clears a map.
    Erase,
}

/// Which water is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum Body {
    /// The sea.
    Sea,
    /// Lakes and rivers.
    Inland,
}

/// How water is shaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum WaterShader {
    /// It reflects a clear sky.
    Sky,
    /// It reflects a picture of the scene.
    Mirror,
    /// It is seen from below.
    Underside,
}

/// The passes that cast the terrain's shadows, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum ShadowPass {
    /// Finds the shadow of each block of rows alone.
    Reduce,
    /// Carries those from block to block.
    Scan,
    /// Fills the light map.
    Resolve,
}

/// What a previewed target holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Sequence)]
pub enum Previewed {
    /// Colours that are ready to show.
    Encoded,
    /// Linear light of any brightness.
    Light,
    /// How often each pixel was shaded.
    Counts,
    /// The terrain's shadows, as their first passes leave them.
    ShadowBlocks,
    /// A cascade of the terrain's light.
    LightMap,
    /// Depth that is 1 at the near plane.
    ReversedDepth,
    /// Depth that is 0 at the near plane.
    StandardDepth,
    /// One of the sun's shadow maps.
    SunDepth,
    /// A lamp's shadow map.
    LampDepth,
}

impl Program {
    /// Whether it writes motion vectors, where there is a target for them.
    pub fn writes_motion(self) -> bool {
        matches!(
            self,
            Self::Terrain(..) | Self::Surroundings | Self::Sky | Self::Grass(_) | Self::Prop(..) | Self::Impostor(_)
        )
    }

    pub(crate) fn variant(self, output: Output) -> Variant {
        let output = Output { has_motion: output.has_motion && self.writes_motion(), ..output };
        let written = |module| Variant::of(module).writing(output);
        let for_game = |module| Variant::of(module).when("game_light", true).when("motion_vectors", true);
        match self {
            Self::Terrain(material, light, reach, cut) => terrain(material, light, reach, cut, output),
            Self::TerrainDebug(marking) => written("terrain::debug").fragment(match marking {
                Marking::Tinted => "tinted",
                Marking::Wireframe => "wireframe",
                Marking::Overdraw => "counted",
            }),
            Self::TerrainDepth(Cut::Nothing) => Variant::of("terrain::depth").without_fragment(),
            Self::TerrainDepth(_) => Variant::of("terrain::depth").fragment("cut"),
            Self::TerrainDistance(Cut::Nothing) => Variant::of("terrain::depth").fragment("solid_distance"),
            Self::TerrainDistance(_) => Variant::of("terrain::depth").fragment("cut_distance"),
            Self::Bounds => Variant::of("terrain::bounds"),
            Self::Prop(shader, samplers) | Self::PropForGame(shader, samplers) => {
                let props = match self {
                    Self::Prop(..) => written("objects::prop"),
                    _ => for_game("objects::prop"),
                };
                let props = props.when("own_samplers", samplers == Samplers::Own);
                match shader {
                    PropShader::Solid => props.vertex("near_vertex").fragment("solid"),
                    PropShader::Cut => props.vertex("near_vertex").fragment("cut"),
                    PropShader::Simple => props.vertex("near_vertex").fragment("simple"),
                    PropShader::Distant => props.vertex("distant_vertex").fragment("distant"),
                    PropShader::Overdraw => props.vertex("depth_vertex").fragment("counted"),
                    PropShader::DepthSolid => props.vertex("depth_vertex").fragment("depth_solid"),
                    PropShader::DepthCut => props.vertex("depth_vertex").fragment("depth_cut"),
                    PropShader::Distance => props.vertex("depth_vertex").fragment("depth_distance"),
                }
            }
            Self::Impostor(shader) => match shader {
                ImpostorShader::Lit => written("objects::impostor").fragment("lit"),
                ImpostorShader::ForGame => Variant::of("objects::impostor").when("game_light", true).fragment("lit"),
                ImpostorShader::Overdraw => written("objects::impostor").fragment("counted"),
                ImpostorShader::Depth => Variant::of("objects::impostor").fragment("depth"),
                ImpostorShader::Distance => Variant::of("objects::impostor").fragment("depth_distance"),
            },
            Self::Caster(shader, samplers) => {
                let casters = Variant::of("objects::caster").when("casters", true);
                let casters = casters.when("own_samplers", samplers == Samplers::Own);
                match shader {
                    // The sun's map has no faces to keep within.
                    CasterShader::Sun => casters.vertex("sun").without_fragment(),
                    CasterShader::SunCutOut => casters.vertex("sun").fragment("cut_out"),
                    CasterShader::Erase => casters.vertex("erase").without_fragment(),
                    CasterShader::Lamp => casters.vertex("lamp").fragment("whole"),
                    CasterShader::LampCutOut => casters.vertex("lamp").fragment("cut_out"),
                }
            }
            Self::ShadowHeights(pass) => Variant::of("lighting::shadow_heights").fragment(match pass {
                ShadowPass::Reduce => "reduce",
                ShadowPass::Scan => "scan",
                ShadowPass::Resolve => "resolve",
            }),
            Self::Grass(shader) => written("objects::grass").when("blades", shader == GrassShader::Blades),
            Self::GrassForGame(shader) => for_game("objects::grass").when("blades", shader == GrassShader::Blades),
            Self::Lines => written("objects::lines"),
            Self::Surroundings => written("environment::surroundings").when("full_light", true),
            Self::Sky => written("environment::sky"),
            Self::Water(body, shader) => written("environment::water")
                .when("inland", body == Body::Inland)
                .when("mirrors", shader == WaterShader::Mirror)
                .fragment(if shader == WaterShader::Underside { "underside" } else { "fragment" }),
            Self::Mirror => Variant::of("environment::mirror"),
            Self::BloomExtract => Variant::of("frame::bloom").fragment("extract"),
            Self::BloomAcross => Variant::of("frame::bloom").fragment("blur_across"),
            Self::BloomDown => Variant::of("frame::bloom").fragment("blur_down"),
            Self::Exposure => Variant::of("frame::exposure"),
            Self::ToneMap => Variant::of("frame::tone_map"),
            Self::AntiAlias => written("frame::anti_alias"),
            Self::Temporal => written("frame::temporal"),
            Self::Preview(previewed) => written("frame::preview").fragment(match previewed {
                Previewed::Encoded => "encoded",
                Previewed::Light => "light",
                Previewed::Counts => "counts",
                Previewed::ShadowBlocks => "shadow_blocks",
                Previewed::LightMap => "light_map",
                Previewed::ReversedDepth => "reversed_depth",
                Previewed::StandardDepth => "standard_depth",
                Previewed::SunDepth => "sun_depth",
                Previewed::LampDepth => "lamp_depth",
            }),
        }
    }
}

fn terrain(material: Material, light: Light, reach: Reach, cut: Cut, output: Output) -> Variant {
    let is_splat = matches!(material, Material::Splat | Material::AnisotropicSplat);
    let is_sunlit = matches!(light, Light::Sun | Light::BakedSun);
    let is_games = matches!(light, Light::Game | Light::PopulatedGame);
    let fragment = match cut {
        Cut::Holes => "cut",
        Cut::Edge => "trimmed",
        Cut::Nothing if !is_sunlit || output.has_motion => "solid",
        Cut::Nothing if is_splat => "textured",
        Cut::Nothing if light == Light::BakedSun => "baked",
        Cut::Nothing => "lean",
    };
    let variant = Variant::of("terrain::shade")
        .fragment(fragment)
        .when("plain", material == Material::Plain)
        .when("splat", is_splat)
        .when("anisotropic", material == Material::AnisotropicSplat)
        .when("one_level", reach == Reach::One)
        .when("sun_light", is_sunlit)
        .when("full_light", matches!(light, Light::Full | Light::Populated))
        .when("populated", matches!(light, Light::Populated | Light::PopulatedGame))
        .when("game_light", is_games);
    if is_games { variant } else { variant.writing(output) }
}
