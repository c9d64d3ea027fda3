// Draws props, under the terrain's sun, sky and haze, or with `game_light` through the game's own lighting.

import package::game::TerrainOutput;
import package::gpu::overdraw::ONE_SHADING;
import package::lighting::daylight::lit_glow;
import package::lighting::for_game::{Figure, lit_by_game};
import package::lighting::receiver::Receiver;
import package::lighting::standing::{Daylight, Veil, daylight_at, reflected, reflected_afar, shine_of, veil_at};
import package::objects::maps::map_at;
import package::objects::model::{ModelVertex, Posed, instance_of, posed, sway_of};
import package::output::{Written, from_radiance, written, written_moving};
import package::view::{distance_bits, frame, motion_between};

@if(game_light) alias Lit = TerrainOutput;
@else alias Lit = Written;

// How much each channel differs from one prop to the next, with a variety of 1.
const VARIETY = vec3f(0.42, 0.24, 0.08);

// Shadows and lamps meet a prop where it truly stands, and only its picture moves to meet the drawn ground, or sways.
fn clip_of(pose: Posed) -> vec4f {
    return frame.clip_from_relative * vec4f(pose.relative + pose.sway + vec3f(0.0, pose.lift, 0.0), 1.0);
}

// While a prop changes level, each takes the pixels that the other leaves.
fn is_left_out(pixel: vec2f, kept: vec2f) -> bool {
    // Jimenez's interleaved gradient noise (2014).
    let noise = fract(52.982918 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))) + frame.dither);
    return noise < kept.x || noise >= kept.y;
}

struct Shaded {
    @builtin(position) @invariant clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) normal_and_translucency: vec4f,
    @location(2) uv: vec2f,
    // This and the emissive light are already dimmed by the air, whose own light is the veil.
    @location(3) colour_and_roughness: vec4f,
    @location(4) emissive: vec3f,
    @location(5) veil: vec3f,
    @location(6) sunlight: vec3f,
    @location(7) skylight: vec3f,
    @location(8) halfway: vec3f,
    @location(9) @interpolate(flat) to_sun: vec3f,
    @location(10) @interpolate(flat) maps_and_cutoff: vec4u,
    @location(11) @interpolate(flat) kept: vec2f,
    @location(12) terrain_sun: vec2f,
    @if(own_samplers) @location(13) other_uvs: vec4f,
    // How far the wind has moved it over the ground, and how far it had in the frame before.
    @if(motion_vectors) @location(14) sways: vec4f,
}

fn written_swaying(radiance: vec3f, relative: vec3f, sways: vec4f) -> Written {
    let before = relative + vec3f(sways.z, 0.0, sways.w);
    return written_moving(from_radiance(radiance), before, relative + vec3f(sways.x, 0.0, sways.y));
}

fn sways_of(shaded: Shaded) -> vec4f {
    @if(motion_vectors) return shaded.sways;
    @else return vec4f(0.0);
}

// On the normal map, and on the emissive one.
fn other_uvs_of(shaded: Shaded) -> vec4f {
    @if(own_samplers) return shaded.other_uvs;
    @else return shaded.uv.xyxy;
}

fn shaded_at(vertex: ModelVertex) -> Shaded {
    let instance = instance_of(vertex);
    let pose = posed(vertex, instance);
    let relative = pose.relative;
    let rows = instance.rows;
    // Cofactors keep normals square to a surface that is stretched.
    let cofactors = mat3x3f(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    let normal = normalize(vertex.normal_and_translucency.xyz * cofactors * sign(dot(rows[0], cofactors[0])));

    let daylight = daylight_at(relative, normal);
    @if(game_light) let veil = Veil(vec3f(1.0), vec3f(0.0));
    @else let veil = veil_at(relative);
    let own = 1.0 + VARIETY * (vertex.emissive_and_variety.w * instance.luck);

    var shaded: Shaded;
    shaded.clip = clip_of(pose);
    shaded.relative = relative;
    shaded.normal_and_translucency = vec4f(normal, vertex.normal_and_translucency.w);
    shaded.uv = vertex.uv;
    shaded.colour_and_roughness = vertex.colour_and_roughness * vec4f(own * veil.clear, 1.0);
    shaded.emissive = lit_glow(vertex.emissive_and_variety.rgb) * veil.clear;
    shaded.veil = veil.light;
    shaded.sunlight = daylight.sunlight;
    shaded.skylight = daylight.skylight;
    shaded.halfway = daylight.halfway;
    shaded.to_sun = daylight.to_sun;
    shaded.maps_and_cutoff = vertex.maps_and_cutoff;
    shaded.kept = pose.kept;
    shaded.terrain_sun = daylight.terrain_sun;
    @if(own_samplers) shaded.other_uvs = vertex.other_uvs;
    @if(motion_vectors) shaded.sways = vec4f(pose.sway.xz, sway_of(vertex, instance, relative, frame.wind.y).xz);
    return shaded;
}

@vertex
fn near_vertex(vertex: ModelVertex) -> Shaded {
    return shaded_at(vertex);
}

// Close to the sRGB curve.
fn linear(texel: vec3f) -> vec3f {
    return texel * (texel * (texel * 0.3053 + 0.6822) + 0.0125);
}

fn daylight_of(shaded: Shaded) -> Daylight {
    return Daylight(shaded.sunlight, shaded.skylight, shaded.to_sun, shaded.halfway, shaded.terrain_sun);
}

@if(game_light)
fn lit(shaded: Shaded, normal: vec3f, texel: vec3f, glow: vec3f, shine: f32) -> Lit {
    let now = shaded.relative + vec3f(shaded.sways.x, 0.0, shaded.sways.y);
    let before = shaded.relative + vec3f(shaded.sways.z, 0.0, shaded.sways.w);
    return lit_by_game(Figure(
        shaded.clip,
        Receiver(shaded.relative, normal, shaded.normal_and_translucency.w),
        shaded.normal_and_translucency.xyz,
        linear(texel) * shaded.colour_and_roughness.rgb,
        shaded.colour_and_roughness.w,
        shaded.emissive * glow,
        motion_between(vec4f(before, 1.0), vec4f(now, 1.0)),
    ));
}

@if(!game_light)
fn lit(shaded: Shaded, normal: vec3f, texel: vec3f, glow: vec3f, shine: f32) -> Lit {
    let receiver = Receiver(shaded.relative, normal, shaded.normal_and_translucency.w);
    let albedo = linear(texel) * shaded.colour_and_roughness.rgb;
    let light = reflected(daylight_of(shaded), receiver, shaded.normal_and_translucency.xyz, albedo, shine);
    return written_swaying(light + shaded.emissive * glow + shaded.veil, shaded.relative, sways_of(shaded));
}

// The tangents come from the screen's derivatives, after Schüler, "Normal Mapping Without Precomputed Tangents" (2013).
fn bumped(shaded: Shaded) -> vec3f {
    let normal = normalize(shaded.normal_and_translucency.xyz);
    let across = cross(dpdy(shaded.relative), normal);
    let down = cross(normal, dpdx(shaded.relative));
    let uv = other_uvs_of(shaded).xy;
    let along_u = across * dpdx(uv.x) + down * dpdy(uv.x);
    let along_v = across * dpdx(uv.y) + down * dpdy(uv.y);
    let scale = inverseSqrt(max(dot(along_u, along_u), dot(along_v, along_v)) + 1e-36);
    let texel = map_at(uv, shaded.maps_and_cutoff.y).xyz - 128.0 / 255.0;
    let tilt = (along_u * texel.x - along_v * texel.y) * scale * sign(dot(across, dpdx(shaded.relative)));
    return normalize(tilt + normal * max(texel.z, 0.01));
}

fn with_all_maps(shaded: Shaded, texel: vec3f) -> Lit {
    let normal = bumped(shaded);
    let shine = shine_of(daylight_of(shaded), normal, shaded.colour_and_roughness.w);
    let glow = linear(map_at(other_uvs_of(shaded).zw, shaded.maps_and_cutoff.z).rgb);
    return lit(shaded, normal, texel, glow, shine);
}

@fragment
fn solid(shaded: Shaded) -> Lit {
    return with_all_maps(shaded, map_at(shaded.uv, shaded.maps_and_cutoff.x).rgb);
}

@fragment
fn cut(shaded: Shaded) -> Lit {
    let texel = map_at(shaded.uv, shaded.maps_and_cutoff.x);
    let result = with_all_maps(shaded, texel.rgb);
    if texel.a * 255.0 < f32(shaded.maps_and_cutoff.w) || is_left_out(shaded.clip.xy, shaded.kept) {
        discard;
    }
    return result;
}

// For matt surfaces that have at most a colour map, such as leaves.
@fragment
fn simple(shaded: Shaded) -> Lit {
    let texel = map_at(shaded.uv, shaded.maps_and_cutoff.x);
    if texel.a * 255.0 < f32(shaded.maps_and_cutoff.w) || is_left_out(shaded.clip.xy, shaded.kept) {
        discard;
    }
    return lit(shaded, normalize(shaded.normal_and_translucency.xyz), texel.rgb, vec3f(1.0), 0.0);
}

// A prop with no maps that is a few pixels across, and beyond all shadows, is lit at its vertices.
struct Distant {
    @builtin(position) @invariant clip: vec4f,
    @location(0) radiance: vec3f,
    @location(1) relative: vec3f,
    @location(2) @interpolate(flat) kept: vec2f,
    @if(motion_vectors) @location(3) sways: vec4f,
}

@vertex
fn distant_vertex(vertex: ModelVertex) -> Distant {
    let shaded = shaded_at(vertex);
    let receiver = Receiver(shaded.relative, shaded.normal_and_translucency.xyz, shaded.normal_and_translucency.w);
    let light = reflected_afar(daylight_of(shaded), receiver, shaded.colour_and_roughness.rgb);
    let radiance = light + shaded.emissive + shaded.veil;
    @if(motion_vectors) return Distant(shaded.clip, radiance, shaded.relative, shaded.kept, shaded.sways);
    @else return Distant(shaded.clip, radiance, shaded.relative, shaded.kept);
}

@fragment
fn distant(far: Distant) -> Written {
    if is_left_out(far.clip.xy, far.kept) {
        discard;
    }
    @if(motion_vectors) return written_swaying(far.radiance, far.relative, far.sways);
    @else return written_swaying(far.radiance, far.relative, vec4f(0.0));
}

struct Outlined {
    @builtin(position) @invariant clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) map_and_cutoff: vec2u,
    @location(2) @interpolate(flat) kept: vec2f,
    @location(3) relative: vec3f,
}

@vertex
fn depth_vertex(vertex: ModelVertex) -> Outlined {
    let pose = posed(vertex, instance_of(vertex));
    return Outlined(clip_of(pose), vertex.uv, vertex.maps_and_cutoff.xw, pose.kept, pose.relative + pose.sway);
}

fn is_cut_away(outlined: Outlined) -> bool {
    let alpha = map_at(outlined.uv, outlined.map_and_cutoff.x).a;
    return alpha * 255.0 < f32(outlined.map_and_cutoff.y) || is_left_out(outlined.clip.xy, outlined.kept);
}

@fragment
fn depth_solid() {}

@fragment
fn depth_cut(outlined: Outlined) {
    if is_cut_away(outlined) {
        discard;
    }
}

@fragment
fn counted(outlined: Outlined) -> Written {
    if is_cut_away(outlined) {
        discard;
    }
    return written(vec4f(vec3f(ONE_SHADING), 1.0), vec4f(outlined.relative, 1.0));
}

@fragment
fn depth_distance(outlined: Outlined) -> @location(0) u32 {
    if is_cut_away(outlined) {
        discard;
    }
    return distance_bits(outlined.relative);
}
