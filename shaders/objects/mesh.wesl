// Escarp's light, for a game's own meshes. Each `relative` is a position less the view's eye.

import package::game::TerrainLight;
import package::lighting::for_game::light_for_game;
import package::lighting::receiver::Receiver;
import package::lighting::standing::{daylight_at, reflected, shine_of, veil_at};
import package::output::{Written, from_radiance, written_moving};
import package::view::{frame, motion_between};

// As in `shadows/own.rs`.
struct Lens {
    clip_from_eye: mat4x4f,
    // 0 for the picture, which has the frame's matrix.
    is_shadow: u32,
}

@group(2) @binding(4) var<uniform> lens: Lens;

struct TerrainMeshPoint {
    relative: vec3f,
    // Of any length.
    normal: vec3f,
    albedo: vec3f,
    roughness: f32,
    emissive: vec3f,
    translucency: f32,
    // Metres since the view's last frame.
    moved: vec3f,
}

alias TerrainShaded = Written;

fn from_origin(relative: vec3f) -> vec3f {
    return relative - frame.to_origin;
}

// In the picture or a shadow map, whichever is being drawn.
fn terrain_clip(relative: vec3f) -> vec4f {
    if lens.is_shadow == 0u {
        return frame.clip_from_relative * vec4f(from_origin(relative), 1.0);
    }
    // Whatever is nearer the sun than the map's range is flattened on to it.
    let clip = lens.clip_from_eye * vec4f(relative, 1.0);
    return vec4f(clip.xy, min(clip.z, 1.0), clip.w);
}

// What the targets take.
fn terrain_shade(point: TerrainMeshPoint) -> TerrainShaded {
    let receiver = Receiver(from_origin(point.relative), normalize(point.normal), point.translucency);
    let daylight = daylight_at(receiver.relative, receiver.normal);
    let shine = shine_of(daylight, receiver.normal, point.roughness);
    let light = reflected(daylight, receiver, receiver.normal, point.albedo, shine);
    let veil = veil_at(receiver.relative);
    let colour = from_radiance((light + point.emissive) * veil.clear + veil.light);
    return written_moving(colour, receiver.relative - point.moved, receiver.relative);
}

// For a game that works out the colour itself.
fn terrain_light_on(relative: vec3f, normal: vec3f) -> TerrainLight {
    return light_for_game(Receiver(from_origin(relative), normalize(normal), 0.0), normalize(normal));
}

// Of a point that has `moved` so many metres since the view's last frame.
fn terrain_motion(relative: vec3f, moved: vec3f) -> vec2f {
    return motion_between(vec4f(from_origin(relative) - moved, 1.0), vec4f(from_origin(relative), 1.0));
}
