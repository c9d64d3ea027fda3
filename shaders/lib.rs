//! Escarp's shaders.
//!
//! They are [WESL](https://wesl-lang.dev) modules: each imports what it uses, and variants are `@if` conditions. The
//! build script links every variant to WGSL, so a game carries no shader linker and waits for none.

mod program;
mod variant;

pub use program::*;
pub use variant::{Encoding, Output};
use variant::{GROUND_PREFIX, PREFIX, Variant};

// `DECLARATIONS`, and `VARIANTS`, which gives each variant's name and the indices of its declarations.
include!(concat!(env!("OUT_DIR"), "/linked.rs"));

/// A program, as a pipeline takes it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shader {
    /// Its source.
    pub wgsl: String,
    /// The name of its vertex shader.
    pub vertex: String,
    /// The name of any fragment shader.
    pub fragment: Option<String>,
}

impl Program {
    /// The shader for a pass with this `output`.
    pub fn shader(self, output: Output) -> Shader {
        let variant = self.variant(output);
        let entry_point = |name| format!("{PREFIX}{name}");
        Shader {
            wgsl: source(&variant),
            vertex: entry_point(variant.vertex),
            fragment: variant.fragment.map(entry_point),
        }
    }

    /// The shader of a program with [`Light::Game`], after the game's `wgsl`. Its bind groups count from `first_group`.
    pub fn joined_to(self, wgsl: &str, first_group: u32) -> Shader {
        let shader = self.shader(Output::default());
        Shader { wgsl: format!("{wgsl}\nconst {PREFIX}first_group = {first_group};\n{}", shader.wgsl), ..shader }
    }
}

/// The WGSL that gives a game's shaders the terrain, through the bind group at index `group`.
pub fn ground(group: u32) -> String {
    format!("const {GROUND_PREFIX}first_group = {group};\n{}", source(&Variant::ground()))
}

fn source(variant: &Variant) -> String {
    let name = variant.name();
    let (_, indices) = VARIANTS.iter().find(|(linked, _)| *linked == name).expect("every variant is linked");
    indices.iter().map(|&index| DECLARATIONS[usize::from(index)]).collect()
}
