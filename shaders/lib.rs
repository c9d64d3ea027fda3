//! Escarp's shaders.
//!
//! They are [WESL](https://wesl-lang.dev) modules: each imports what it uses, and variants are `@if` conditions. The
//! build script links every variant to WGSL, so a game carries no shader linker and waits for none.

mod program;
mod variant;

use std::collections::BTreeSet;

pub use program::*;
pub use variant::{Dressing, Encoding, Output, SECOND_PART};
use variant::{PREFIX, Variant};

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

/// What a game adds to a program.
#[derive(Clone, Copy, Debug, Default)]
pub struct Additions<'a> {
    /// Its lighting and its hook, whichever the program calls.
    pub wgsl: &'a str,
    /// The index of the first bind group that is not its lighting's.
    pub first_group: u32,
    /// For [`Program::Terrain`] alone.
    pub dressing: Dressing,
}

impl Program {
    /// The shader for a pass with this `output`.
    pub fn shader(self, output: Output) -> Shader {
        self.shader_with(output, Additions::default())
    }

    /// The same, with what a game adds.
    pub fn shader_with(self, output: Output, Additions { wgsl, first_group, dressing }: Additions) -> Shader {
        let mut variant = self.variant(output);
        let mut indices = declarations(&variant);
        if dressing != Dressing::default() {
            indices = &indices - &declarations(&Variant::dressing(Dressing::default()));
            indices.extend(declarations(&Variant::dressing(dressing)));
            // The quicker forms of it leave the dressing out.
            if matches!(self, Self::Terrain(.., Cut::Nothing)) {
                variant = variant.fragment("solid");
            }
        }
        let entry_point = |name| format!("{PREFIX}{name}");
        Shader {
            wgsl: format!("{wgsl}\n{}", source(variant.prefix, first_group, indices)),
            vertex: entry_point(variant.vertex),
            fragment: variant.fragment.map(entry_point),
        }
    }
}

/// The WGSL that gives a game's shaders the terrain, through the bind group at index `group`.
pub fn ground(group: u32) -> String {
    library(&Variant::ground(), group)
}

/// The WGSL that lights a game's meshes in a pass with this `output`, through the bind group at index `group`.
pub fn mesh(group: u32, output: Output) -> String {
    library(&Variant::mesh(output), group)
}

fn library(variant: &Variant, group: u32) -> String {
    source(variant.prefix, group, declarations(variant))
}

fn declarations(variant: &Variant) -> BTreeSet<u16> {
    let name = variant.name();
    let (_, indices) = VARIANTS.iter().find(|(linked, _)| *linked == name).expect("every variant is linked");
    indices.iter().copied().collect()
}

fn source(prefix: &str, first_group: u32, declarations: BTreeSet<u16>) -> String {
    let texts = declarations.into_iter().map(|index| DECLARATIONS[usize::from(index)]);
    texts.fold(format!("const {prefix}first_group = {first_group};\n"), |source, text| source + text)
}
