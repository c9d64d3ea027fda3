// Draws props into shadow maps.

import package::gpu::screen::screen_corner;
import package::lighting::shadow_maps::sun_depth;
import package::objects::maps::map_at;
import package::objects::model::{ModelVertex, SLOT_BITS, instance_of, viewpoint};

struct Cast {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) map_and_cutoff: vec2u,
    @location(2) on_face: vec3f,
}

fn placed(vertex: ModelVertex) -> vec3f {
    let instance = instance_of(vertex);
    return instance.centre + vertex.position * instance.rows;
}

fn cast_at(clip: vec4f, vertex: ModelVertex, on_face: vec3f) -> Cast {
    return Cast(clip, vertex.uv, vertex.maps_and_cutoff.xw, on_face);
}

// Whatever is nearer the sun than the map's range is flattened on to it.
@vertex
fn sun(vertex: ModelVertex) -> Cast {
    let at = viewpoint.lenses[0] * placed(vertex);
    return cast_at(vec4f(at.xy, min(sun_depth(at.z), 1.0), 1.0), vertex, vec3f(0.0, 0.0, 1.0));
}

// The near plane is at 1. All of a lamp's faces take one draw, each squeezed into its own sixth of the target.
@vertex
fn lamp(vertex: ModelVertex) -> Cast {
    let face = vertex.entry >> SLOT_BITS;
    let at = viewpoint.lenses[face] * placed(vertex);
    let tile = vec2f(f32(face >> 1u) * 2.0 - 2.0, 1.0 - f32(face & 1u) * 2.0);
    return cast_at(vec4f((at.xy + tile * at.z) * vec2f(1.0 / 3.0, 0.5), 1.0, at.z), vertex, at);
}

@vertex
fn erase(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return screen_corner(index).position;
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
    let alpha = map_at(caster.uv, caster.map_and_cutoff.x).a;
    if alpha * 255.0 < f32(caster.map_and_cutoff.y) || is_off_face(caster) {
        discard;
    }
}
