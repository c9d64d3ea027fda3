//! Every program, compiled as wgpu would for each platform. No GPU is needed.

mod samples;
mod sources;

use std::collections::BTreeMap;

use escarp_shaders::{Cut, Light, Material, Output, Program, Reach};
use naga::back::{hlsl, msl, spv};
use sources::{compile, shader, sources, to_glsl};

const SPLATS: [Material; 2] = [Material::Splat, Material::AnisotropicSplat];

#[test]
fn every_variant_has_its_entry_points_and_translates_for_every_platform() {
    for (source, (program, entry_points)) in sources() {
        let (module, info) = compile(&source);
        for wanted in entry_points {
            assert!(module.entry_points.iter().any(|entry| entry.name == wanted), "{program:?} has no {wanted}");
        }

        let (options, all) = (hlsl::Options::default(), hlsl::PipelineOptions::default());
        let direct3d = hlsl::Writer::new(String::new(), &options, &all).write(&module, &info, None).unwrap();
        assert!(direct3d.entry_point_names.iter().all(Result::is_ok), "{program:?}: {:?}", direct3d.entry_point_names);

        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(metal.entry_point_names.iter().all(Result::is_ok), "{program:?}: {:?}", metal.entry_point_names);

        let vulkan = spv::write_vec(&module, &info, &Default::default(), None);
        assert!(vulkan.is_ok(), "{program:?}: {vulkan:?}");

        for entry in &module.entry_points {
            let error = to_glsl(&module, &info, entry).err();
            assert!(error.is_none(), "{program:?}, {}: {error:?}", entry.name);
        }
    }
}

/// The most samples that a pixel of terrain can take of the textures that `counts`.
fn terrain_samples(material: Material, counts: fn(&str) -> bool) -> u32 {
    let most = |light| {
        let program = Program::Terrain(material, light, Reach::Any, Cut::Holes);
        samples::most(&compile(&program.shader(Output::default()).wgsl).0, counts).unwrap()
    };
    most(Light::Sun).max(most(Light::Full))
}

/// The noise gives the clouds' shadows.
fn is_light(texture: &str) -> bool {
    texture.contains("_lighting_") || texture.ends_with("_noise")
}

#[test]
fn a_splatted_pixel_takes_at_most_15_samples() {
    for material in SPLATS {
        let samples = terrain_samples(material, |texture| !is_light(texture) && !texture.ends_with("hole_map"));
        println!("{material:?}: at most {samples} samples a pixel");
        assert!(samples <= 15, "{material:?}: {samples} samples");
    }
}

#[test]
fn only_the_splat_shader_samples_layer_textures() {
    let is_layer = |texture: &str| texture.ends_with("_textures");
    let sources = enum_iterator::all().map(|program| (shader(program, Output::default()).wgsl, program));
    for (source, program) in sources.collect::<BTreeMap<_, _>>() {
        let samples = samples::most(&compile(&source).0, is_layer).unwrap();
        match program {
            // Four layers, each with a normal map.
            Program::Terrain(material, ..) if SPLATS.contains(&material) => assert!(samples >= 8, "{program:?}"),
            _ => assert_eq!(samples, 0, "{program:?}"),
        }
    }
}

#[test]
fn the_count_follows_calls_branches_and_loops() {
    for (body, expected) in [
        ("tap(); tap();", Some(2)),
        ("fetch(other); tap();", Some(1)),
        ("if n > 0 { tap(); } else { tap(); tap(); }", Some(2)),
        ("switch n { case 0: { tap(); } default: { tap(); tap(); tap(); } }", Some(3)),
        ("for (var i = -1; i <= 1; i++) { for (var j = 0u; j < FOUR; j += 2u) { tap(); } }", Some(6)),
        ("for (var i = 0; i < 5; i++) { tap(); if i == n { break; } }", Some(5)),
        ("for (var i = 0; i < n; i++) {}", Some(0)),
        ("for (var i = 0; i < n; i++) { tap(); }", None),
        ("for (var i = n; i < 5; i++) { tap(); }", None),
        ("for (var i = 0; i < 5; i++) { tap(); i -= n; }", None),
        ("loop { tap(); if n > 0 { break; } }", None),
    ] {
        let (module, _) = compile(&format!(
            "const FOUR = 4u; @group(0) @binding(0) var map: texture_2d<f32>;
            @group(0) @binding(1) var other: texture_2d<f32>;
            fn fetch(either: texture_2d<f32>) {{ _ = textureLoad(either, vec2i(), 0); }}
            fn tap() {{ fetch(map); }}
            @fragment fn main(@location(0) @interpolate(flat) n: i32) {{ {body} }}"
        ));
        assert_eq!(samples::most(&module, |texture| texture == "map"), expected, "{body}");
    }
}
