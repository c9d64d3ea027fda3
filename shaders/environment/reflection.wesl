// Screen-space reflections, marched in the picture's own coordinates as by McGuire and Mara (2014). A ray runs from a
// pixel to its vanishing point, and its nearness, which is one over its distance along the view axis, falls evenly to 0.

import package::view::frame;

@group(1) @binding(0) var mirror_sampler: sampler;
// Light, and nearness. That of the sky is 0.
@group(1) @binding(1) var mirror: texture_2d<f32>;
// A scale and an offset from the frame's clip space to the mirror, which is wider than a frame that is a tile.
@group(1) @binding(2) var<uniform> placement: vec4f;

// Keeps nearness within the range of a half float.
const NEARNESS_SCALE = 64.0;
const STEPS = 8;
const HALVINGS = 3;

fn in_picture(clip: vec4f) -> vec2f {
    return clip.xy / clip.w * placement.xy + placement.zw;
}

fn mirror_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(mirror, mirror_sampler, uv, 0.0);
}

// Whether a point of a ray is hidden by something that stands beyond the ray's start.
fn is_stopped(point: vec3f, start: vec3f) -> bool {
    let nearness = mirror_at(point.xy).a;
    return point.z < nearness && nearness < start.z * 1.02;
}

// The light that comes back along `ray` to a point, and how far that can be trusted.
fn reflection(relative: vec3f, ray: vec3f) -> vec4f {
    let here = frame.clip_from_relative * vec4f(relative, 1.0);
    let vanishing = frame.clip_from_relative * vec4f(ray, 0.0);
    if vanishing.w < 0.1 {
        return vec4f(0.0);
    }
    let start = vec3f(in_picture(here), NEARNESS_SCALE / here.w);
    let whole = vec3f(in_picture(vanishing), 0.0) - start;
    // Rays leave by the sides only at a slant, and so may run on along them.
    let reach = min(abs(select(start.y, 1.0 - start.y, whole.y > 0.0)) / (abs(whole.y) + 1e-6), 1.0);

    var stride = whole * (reach / f32(STEPS));
    var point = start;
    var has_hit = false;
    for (var taken = 0; taken < STEPS && !has_hit; taken++) {
        point += stride;
        has_hit = is_stopped(point, start);
    }
    if has_hit {
        var clear = point - stride;
        for (var taken = 0; taken < HALVINGS; taken++) {
            stride *= 0.5;
            clear += select(stride, vec3f(0.0), is_stopped(clear + stride, start));
        }
        point = clear + stride;
    }

    // Land just outside the picture is taken to be like its edge, but clouds would be drawn out into streaks. What stands
    // in front of the water is no use.
    let found = mirror_at(point.xy);
    let margins = min(point.xy, 1.0 - point.xy);
    let inside = min(2.0 * margins.x, margins.y);
    let trust = max(f32(found.a > 0.0) * (reach * 2.0 - 0.6), 8.0 * inside);
    return vec4f(found.rgb, saturate(trust) * f32(found.a < start.z * 1.1));
}
