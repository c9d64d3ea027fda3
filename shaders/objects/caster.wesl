// Draws props into shadow maps. Their transforms lead straight to the map's own space.

import package::objects::model::{Instance, ModelVertex, placed};

@group(0) @binding(0) var model_sampler: sampler;
@group(0) @binding(1) var model_maps: texture_2d_array<f32>;

struct Cast {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) map_and_cutoff: vec2f,
    @location(2) on_face: vec3f,
}

fn cast_at(clip: vec4f, vertex: ModelVertex, on_face: vec3f) -> Cast {
    return Cast(clip, vertex.uv, vec2f(vertex.maps_and_cutoff.xw) * vec2f(1.0, 1.0 / 255.0), on_face);
}

// Whatever is nearer the sun than the map's range is flattened on to it.
@vertex
fn sun(vertex: ModelVertex, instance: Instance) -> Cast {
    let at = placed(vertex, instance);
    return cast_at(vec4f(at.xy, min(0.5 - 0.25 * at.z, 1.0), 1.0), vertex, vec3f(0.0, 0.0, 1.0));
}

// The near plane is at 1. All of a lamp's faces take one draw, each squeezed into its own sixth of the target.
@vertex
fn lamp(vertex: ModelVertex, instance: Instance) -> Cast {
    let at = placed(vertex, instance);
    let tile = vec2f(f32(instance.lamps_or_face >> 1u) * 2.0 - 2.0, 1.0 - f32(instance.lamps_or_face & 1u) * 2.0);
    return cast_at(vec4f((at.xy + tile * at.z) * vec2f(1.0 / 3.0, 0.5), 1.0, at.z), vertex, at);
}

// Clip distances are an optional feature.
fn is_off_face(caster: Cast) -> bool {
    return any(abs(caster.on_face.xy) > caster.on_face.zz);
}

@fragment
fn whole(caster: Cast) {
    if is_off_face(caster) {
        discard;
    }
}

@fragment
fn cut_out(caster: Cast) {
    let alpha = textureSample(model_maps, model_sampler, caster.uv, i32(caster.map_and_cutoff.x)).a;
    if alpha < caster.map_and_cutoff.y || is_off_face(caster) {
        discard;
    }
}
