//! Every distinct source that a pipeline can be made from.

use std::collections::BTreeMap;

use escarp_shaders::{Additions, Cut, Dressing, ImpostorShader, Light, Material, Output, Program, Reach, Shader};
use naga::back::glsl;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

/// With no optional capability.
pub fn compile(source: &str) -> (naga::Module, ModuleInfo) {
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

pub fn shader(program: Program, output: Output) -> Shader {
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
pub fn sources() -> BTreeMap<String, (String, Vec<String>)> {
    let mut sources = BTreeMap::new();
    let programs = enum_iterator::all().map(|(program, output)| (program, shader(program, output))).chain(dressed());
    let named = programs.map(|(program, shader)| (format!("{program:?}"), shader));
    for (name, Shader { wgsl, vertex, fragment }) in named.chain([("a game's mesh".into(), mesh())]) {
        sources.entry(wgsl).or_insert((name, Vec::new())).1.extend([vertex].into_iter().chain(fragment));
    }
    sources
}

/// One entry point, for WebGL 2.
pub fn to_glsl(module: &naga::Module, info: &ModuleInfo, entry: &naga::EntryPoint) -> Result<String, glsl::Error> {
    let options =
        glsl::Options { version: glsl::Version::Embedded { version: 300, is_webgl: true }, ..Default::default() };
    let one = glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
    let mut text = String::new();
    glsl::Writer::new(&mut text, module, info, &options, &one, Default::default())?.write()?;
    Ok(text)
}
