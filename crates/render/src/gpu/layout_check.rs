//! For tests: checks a Rust uniform against its shader's, word by word, as naga lays that out.

use std::fmt::Debug;

use bytemuck::Pod;
use wgpu::naga::{self, Handle, Module, ScalarKind, Type, TypeInner};

/// Four bytes of a uniform: the fields that they lie in, outermost first, and whether they are a float.
#[derive(Clone, Debug, Default, PartialEq)]
struct Word {
    path: Vec<String>,
    is_float: bool,
}

/// The first difference between `T` and the uniform whose name ends with `name`. What the shader skips must be in a
/// field named `padding`.
pub(crate) fn layout_difference<T: Pod + Debug>(wgsl: &str, name: &str) -> Option<String> {
    let expected = shader_words(wgsl, name);
    if size_of::<T>() != 4 * expected.len() {
        return Some(format!("Rust has {} bytes, and the shader {}", size_of::<T>(), 4 * expected.len()));
    }
    expected.into_iter().enumerate().find_map(|(index, expected)| {
        let found = rust_word::<T>(index);
        let agrees = match &expected {
            Some(word) => found.path.starts_with(&word.path) && found.is_float == word.is_float,
            None => found.path.iter().any(|field| field == "padding"),
        };
        (!agrees).then(|| format!("at byte {}, Rust has {found:?}, and the shader {expected:?}", 4 * index))
    })
}

/// The bytes of the uniform whose name ends with `name`.
pub(crate) fn uniform_size(wgsl: &str, name: &str) -> usize {
    4 * shader_words(wgsl, name).len()
}

fn shader_words(wgsl: &str, name: &str) -> Vec<Option<Word>> {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    let mut uniforms = module.global_variables.iter().filter(|(_, it)| it.space == naga::AddressSpace::Uniform);
    let (_, uniform) = uniforms.find(|(_, it)| it.name.as_ref().is_some_and(|it| it.ends_with(name))).expect(name);
    let mut words = vec![None; module.types[uniform.ty].inner.size(module.to_ctx()) as usize / 4];
    mark(&module, uniform.ty, &[], &mut words);
    words
}

/// Fills in the start of `words`, where a value of the type `ty` lies.
fn mark(module: &Module, ty: Handle<Type>, path: &[String], words: &mut [Option<Word>]) {
    let inner = &module.types[ty].inner;
    let length = inner.size(module.to_ctx()) as usize / 4;
    match inner {
        TypeInner::Struct { members, .. } => members.iter().for_each(|member| {
            mark(module, member.ty, &[path, member.name.as_slice()].concat(), &mut words[member.offset as usize / 4..]);
        }),
        TypeInner::Array { base, stride, .. } => {
            words[..length].chunks_mut(*stride as usize / 4).for_each(|element| mark(module, *base, path, element));
        }
        _ => words[..length]
            .fill(Some(Word { path: path.into(), is_float: inner.scalar_kind() == Some(ScalarKind::Float) })),
    }
}

/// Sets one word to the bits of 1.0, and sees which line of the debug output changes. So no field need be listed.
fn rust_word<T: Pod + Debug>(index: usize) -> Word {
    let mut value = T::zeroed();
    let before = format!("{value:#?}");
    bytemuck::bytes_of_mut(&mut value)[4 * index..][..4].copy_from_slice(&1f32.to_ne_bytes());
    let after = format!("{value:#?}");
    // The field that each depth of indentation has opened, if it has a name.
    let mut open = Vec::new();
    for (old, line) in before.lines().zip(after.lines()).skip(1) {
        open.truncate((line.len() - line.trim_start().len()) / 4 - 1);
        open.push(line.trim_start().split_once(':').map(|(field, _)| field.to_owned()));
        if old != line {
            return Word { path: open.into_iter().flatten().collect(), is_float: line.ends_with("1.0,") };
        }
    }
    unreachable!("every word shows in the debug output")
}

#[test]
fn fields_that_are_moved_retyped_or_missing_are_found() {
    #[repr(C)]
    #[derive(Clone, Copy, Debug, Pod, bytemuck::Zeroable)]
    struct Uniform {
        count: u32,
        padding: u32,
        size: glam::Vec2,
    }
    let differs = |members: &str| {
        let wgsl = format!("struct U {{ {members} }} @group(0) @binding(0) var<uniform> it: U;");
        layout_difference::<Uniform>(&wgsl, "it").is_some()
    };
    assert!(!differs("count: u32, size: vec2f"));
    for wrong in ["size: vec2f, count: u32", "count: f32, size: vec2f", "count: vec2u, size: vec2f", "count: u32"] {
        assert!(differs(wrong), "{wrong}");
    }
}
