//! One way to link a module: what the build script and the library agree on.

use enum_iterator::Sequence;

/// What Escarp's own names start with, which keeps them apart from a game's.
pub(crate) const PREFIX: &str = "escarp_";
/// The same for the module that games join to their own shaders. One shader may hold both.
const GROUND_PREFIX: &str = "escarp_ground_";

/// The first binding of the second part, in a bind group that is made of two.
pub const SECOND_PART: u32 = 16;

/// What changes the ground's surface before it is lit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Sequence)]
pub struct Dressing {
    /// Decals, which are the second part of the maps' bind group.
    pub has_decals: bool,
    /// A function of the game's.
    pub has_hook: bool,
}

/// What a program draws into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Sequence)]
pub struct Output {
    /// What the first target holds.
    pub encoding: Encoding,
    /// Whether there is a second, for motion vectors.
    pub has_motion: bool,
}

/// What a colour target holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Sequence)]
pub enum Encoding {
    /// Linear light of any brightness.
    #[default]
    Float,
    /// Linear light up to 1, which the format encodes.
    Srgb,
    /// sRGB values, in a format that does no encoding of its own.
    Unorm,
}

/// A root module, the `@if` conditions that hold in it, and the entry points to use.
pub(crate) struct Variant {
    pub module: &'static str,
    pub conditions: Vec<&'static str>,
    pub vertex: &'static str,
    pub fragment: Option<&'static str>,
    /// Whether it has no entry points, and all its functions are kept for another shader to call.
    pub is_library: bool,
    pub prefix: &'static str,
}

impl Variant {
    /// With no conditions, and entry points named `vertex` and `fragment`.
    pub fn of(module: &'static str) -> Self {
        let (vertex, fragment) = ("vertex", Some("fragment"));
        Self { module, conditions: Vec::new(), vertex, fragment, is_library: false, prefix: PREFIX }
    }

    fn library(module: &'static str) -> Self {
        Self { is_library: true, ..Self::of(module) }
    }

    /// The functions that give a game's shaders the terrain.
    pub fn ground() -> Self {
        Self { prefix: GROUND_PREFIX, ..Self::library("terrain::ground") }
    }

    /// Those that light a game's meshes.
    pub fn mesh(output: Output) -> Self {
        Self::library("objects::mesh").writing(output)
    }

    pub fn dressing(Dressing { has_decals, has_hook }: Dressing) -> Self {
        Self::library("terrain::dressing").when("decals", has_decals).when("hook", has_hook)
    }

    /// Whether the lamps' bind group is the second part of the frame's, which leaves a game one group more.
    #[allow(dead_code, reason = "only the build script asks")]
    pub fn has_one_light_group(&self) -> bool {
        self.is_library || self.conditions.contains(&"game_light")
    }

    pub fn when(mut self, condition: &'static str, holds: bool) -> Self {
        self.conditions.extend(holds.then_some(condition));
        self
    }

    /// With the conditions of `output.wesl`.
    pub fn writing(self, output: Output) -> Self {
        self.when("float_target", output.encoding == Encoding::Float)
            .when("srgb_target", output.encoding == Encoding::Srgb)
            .when("unorm_target", output.encoding == Encoding::Unorm)
            .when("motion_vectors", output.has_motion)
    }

    pub fn vertex(self, vertex: &'static str) -> Self {
        Self { vertex, ..self }
    }

    pub fn fragment(self, fragment: &'static str) -> Self {
        Self { fragment: Some(fragment), ..self }
    }

    pub fn without_fragment(self) -> Self {
        Self { fragment: None, ..self }
    }

    /// Variants that differ only in their entry points have one name, and one source.
    pub fn name(&self) -> String {
        format!("{} {:?}", self.module, self.conditions)
    }
}
