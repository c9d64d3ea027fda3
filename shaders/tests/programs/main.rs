//! Every program, compiled as wgpu would for each platform. No GPU is needed.

mod samples;

use std::collections::BTreeMap;

use escarp_shaders::{Additions, Cut, Dressing, ImpostorShader, Light, Material, Output, Program, Reach, Shader};
use naga::back::{glsl, hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

const SPLATS: [Material; 2] = [Material::Splat, Material::AnisotropicSplat];

/// With no optional capability.
fn compile(source: &str) -> (naga::Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source))))
}

/// A game's lighting that calls all of the ground's functions.
fn game_wgsl() -> String {
    escarp_shaders::ground(0)
        + "struct TerrainOutput { @location(0) colour: vec4f }
        fn terrain_lighting(surface: TerrainSurface) -> TerrainOutput {
            let xz = surface.position.xz;
            let sum = terrain_height(xz) + terrain_layer_weight(xz, 1u) + terrain_sun(xz) + terrain_sky(xz);
            return TerrainOutput(vec4f(terrain_normal(xz) * f32(terrain_is_ground(xz)), sum));
        }"
}

fn shader(program: Program, output: Output) -> Shader {
    match program {
        Program::Terrain(_, Light::Game | Light::PopulatedGame, ..)
        | Program::PropForGame(..)
        | Program::Impostor(ImpostorShader::ForGame)
        | Program::GrassForGame(_) => {
            program.shader_with(output, Additions { wgsl: &game_wgsl(), first_group: 1, ..Default::default() })
        }
        _ => program.shader(output),
    }
}

/// One program with each light, under decals and a hook.
fn dressed() -> impl Iterator<Item = (Program, Shader)> {
    let hook = "fn terrain_material(ground: TerrainMaterial) -> TerrainMaterial { return ground; }";
    let dressing = Dressing { has_decals: true, has_hook: true };
    [Light::Sun, Light::Populated, Light::PopulatedGame].into_iter().map(move |light| {
        let wgsl = if light == Light::PopulatedGame { game_wgsl() + hook } else { hook.into() };
        let program = Program::Terrain(Material::Average, light, Reach::One, Cut::Nothing);
        (program, program.shader_with(Output::default(), Additions { wgsl: &wgsl, first_group: 1, dressing }))
    })
}

/// A game's mesh that calls all that there is for it.
fn mesh() -> Shader {
    let own = "@vertex fn vertex(@location(0) at: vec3f) -> @builtin(position) vec4f { return terrain_clip(at); }
        @fragment fn fragment(@builtin(position) pixel: vec4f) -> TerrainShaded {
            let at = pixel.xyz;
            let sum = terrain_light_on(at, at).sun + terrain_height(terrain_motion(at, at));
            return terrain_shade(TerrainMeshPoint(at, at, at, sum, at, 0.0, at));
        }";
    let wgsl =
        escarp_shaders::ground(0) + &escarp_shaders::mesh(1, Output { has_motion: true, ..Default::default() }) + own;
    Shader { wgsl, vertex: "vertex".into(), fragment: Some("fragment".into()) }
}

/// Every distinct source, with the name of a program that has it and the entry points that are asked of it.
fn sources() -> BTreeMap<String, (String, Vec<String>)> {
    let mut sources = BTreeMap::new();
    let programs = enum_iterator::all().map(|(program, output)| (program, shader(program, output))).chain(dressed());
    let named = programs.map(|(program, shader)| (format!("{program:?}"), shader));
    for (name, Shader { wgsl, vertex, fragment }) in named.chain([("a game's mesh".into(), mesh())]) {
        sources.entry(wgsl).or_insert((name, Vec::new())).1.extend([vertex].into_iter().chain(fragment));
    }
    sources
}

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

        let options = glsl::Options { version: glsl::Version::new_gles(300), ..Default::default() };
        for naga::EntryPoint { name, stage, .. } in &module.entry_points {
            let one = glsl::PipelineOptions { shader_stage: *stage, entry_point: name.clone(), multiview: None };
            let writer = glsl::Writer::new(String::new(), &module, &info, &options, &one, Default::default());
            let error = writer.and_then(|mut writer| writer.write()).err();
            assert!(error.is_none(), "{program:?}, {name}: {error:?}");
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
