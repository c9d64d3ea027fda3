// Shades a pixel of ground, or of what stands on it, as Bevy's standard material would.

import bevy_pbr::render::{
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings::view,
    pbr_functions::calculate_view,
    pbr_types::{PbrInput, STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT, pbr_input_new},
};
@if(DEFERRED_PREPASS && PREPASS_PIPELINE) import bevy_pbr::deferred::functions::deferred_gbuffer_from_pbr_input;
@if(!PREPASS_PIPELINE) import bevy_pbr::{
    decal::clustered::apply_decals,
    render::mesh_view_bindings::lights,
    render::pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing},
    render::view_transformations::position_world_to_view,
};
@if(SCREEN_SPACE_AMBIENT_OCCLUSION) import bevy_pbr::{
    render::mesh_view_bindings::screen_space_ambient_occlusion_texture,
    render::pbr_lighting::perceptualRoughnessToRoughness,
    ssao::utils::ssao_multibounce,
};

// The last share of the cascades' reach, over which Escarp's shadows come in.
const HANDOVER = 0.25;

// What `adapter.wgsl` makes of Escarp's `TerrainSurface`.
struct Surface {
    pixel: vec4f,
    relative: vec3f,
    normal: vec3f,
    albedo: vec3f,
    roughness: f32,
    reflectance: f32,
    occlusion: f32,
    sun: f32,
    motion: vec2f,
    emissive: vec3f,
}

struct FragmentOutput {
    @if(!PREPASS_PIPELINE) @location(0) colour: vec4f,
    @if(PREPASS_PIPELINE && NORMAL_PREPASS) @location(0) normal: vec4f,
    @if(PREPASS_PIPELINE && MOTION_VECTOR_PREPASS) @location(1) motion: vec2f,
    @if(PREPASS_PIPELINE && DEFERRED_PREPASS) @location(2) gbuffer: vec4u,
    @if(PREPASS_PIPELINE && DEFERRED_PREPASS) @location(3) lighting_pass: u32,
}

fn pbr_input_of(surface: Surface) -> PbrInput {
    var pbr = pbr_input_new();
    pbr.material.base_color = vec4f(surface.albedo, 1.0);
    pbr.material.perceptual_roughness = surface.roughness;
    pbr.material.reflectance = vec3f(surface.reflectance);
    pbr.material.emissive = vec4f(surface.emissive, 0.0);
    pbr.material.flags |= STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    pbr.diffuse_occlusion = vec3f(surface.occlusion);
    pbr.frag_coord = surface.pixel;
    pbr.world_position = vec4f(view.world_position + surface.relative, 1.0);
    pbr.world_normal = surface.normal;
    pbr.N = surface.normal;
    pbr.is_orthographic = view.clip_from_view[3].w == 1.0;
    pbr.V = calculate_view(pbr.world_position, pbr.is_orthographic);
    @if(RECEIVES_SHADOWS) pbr.flags = MESH_FLAGS_SHADOW_RECEIVER_BIT;
    return pbr;
}

@if(PREPASS_PIPELINE)
fn shade(surface: Surface) -> FragmentOutput {
    var output: FragmentOutput;
    @if(NORMAL_PREPASS) output.normal = vec4f(surface.normal * 0.5 + 0.5, 1.0);
    @if(MOTION_VECTOR_PREPASS) output.motion = surface.motion;
    @if(DEFERRED_PREPASS) {
        let pbr = pbr_input_of(surface);
        output.gbuffer = deferred_gbuffer_from_pbr_input(pbr);
        output.lighting_pass = pbr.material.deferred_lighting_pass_id;
    }
    return output;
}

@if(!PREPASS_PIPELINE)
fn shade(surface: Surface) -> FragmentOutput {
    var pbr = pbr_input_of(surface);
    @if(DISTANT_SHADOWS) pbr.directional_shadow_factor = mix(1.0, surface.sun, past_cascades(pbr.world_position.xyz));
    @if(SCREEN_SPACE_AMBIENT_OCCLUSION) occlude(&pbr);
    apply_decals(&pbr);
    return FragmentOutput(main_pass_post_lighting_processing(pbr, apply_pbr_lighting(pbr)));
}

// 1 where the sun's cascades have ended. Bevy has one factor for all lights with shadows, so with several it is 0.
@if(!PREPASS_PIPELINE)
fn past_cascades(position: vec3f) -> f32 {
    var suns = 0;
    var reach = 1.0;
    for (var index = 0u; index < lights.n_directional_lights; index++) {
        let cascades = lights.directional_lights[index].num_cascades;
        if cascades > 0u {
            suns++;
            reach = lights.directional_lights[index].cascades[cascades - 1u].far_bound;
        }
    }
    let share = -position_world_to_view(position).z / reach;
    return select(0.0, saturate(1.0 + (share - 1.0) / HANDOVER), suns == 1);
}

// The specular term is from Lagarde and de Rousiers, "Moving Frostbite to Physically Based Rendering" (2014).
@if(SCREEN_SPACE_AMBIENT_OCCLUSION)
fn occlude(pbr: ptr<function, PbrInput>) {
    let open = textureLoad(screen_space_ambient_occlusion_texture, vec2i((*pbr).frag_coord.xy - view.viewport.xy), 0).r;
    (*pbr).diffuse_occlusion = min((*pbr).diffuse_occlusion, ssao_multibounce(open, (*pbr).material.base_color.rgb));
    let facing = max(dot((*pbr).N, (*pbr).V), 1e-4);
    let sharpness = exp2(-16.0 * perceptualRoughnessToRoughness((*pbr).material.perceptual_roughness) - 1.0);
    (*pbr).specular_occlusion = saturate(pow(facing + open, sharpness) - 1.0 + open);
}

// The linker keeps only what an entry point uses.
@fragment
fn keep_shade() -> FragmentOutput {
    return shade(Surface());
}
