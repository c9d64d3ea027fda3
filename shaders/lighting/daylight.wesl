// How much of the sun and the sky a point on the map sees, and how surfaces reflect the sun.

import package::environment::noise::{noise, noise_sampler};
import package::lighting::cascades::{Exposed, exposure_of, sample_cascades};
import package::lighting::cloud_layer::THICKNESS;
import package::view::frame;

@group(0) @binding(1) var light_sampler: sampler;
@group(0) @binding(2) var light_map: texture_2d_array<f32>;

// What the surrounding ground throws back, as a share of the light on it.
const BOUNCE = vec3f(0.16, 0.15, 0.09);

// The arguments are as in `cascades.wesl`.
fn exposure_at(offset: vec2f, centre: vec4f, limits: vec4f) -> Exposed {
    return exposure_of(sample_cascades(light_map, light_sampler, offset, centre, limits));
}

// The share of the sun that the clouds let through to a point.
fn sun_past_clouds(relative: vec3f) -> f32 {
    let layer = frame.cloud_layer;
    let point = relative * layer.per_metre;
    let place = layer.overhead + point.xz + layer.slant * (layer.height + 0.25 * THICKNESS - point.y);
    let inside = textureSampleLevel(noise, noise_sampler, place, 0.0).a - layer.threshold;
    return 1.0 - layer.shade * smoothstep(0.0, 0.07, inside);
}

// The light that a vertex gives off now. That which shines only after dark is stored as negative.
fn lit_glow(emissive: vec3f) -> vec3f {
    return max(emissive, -emissive * frame.lamps);
}

// From −1 at the map's west and north edges to 1 at its east and south.
fn toward_edges(relative: vec3f) -> vec2f {
    return (2.0 * relative.xz - frame.map_min - frame.map_max) / (frame.map_max - frame.map_min);
}

// How far the outer `width` of the map has faded into mist. Ground at the viewer's feet stays.
fn edge_mist(edges: vec2f, width: f32, distance: f32) -> f32 {
    // Rounded at the corners, like a bank of cloud.
    let into = max(abs(edges) - 1.0 + width, vec2f(0.0));
    let share = min(dot(into, into) / (width * width + 1e-9), 1.0);
    return share * (2.0 - share) * min(distance * (1.0 / 300.0), 1.0) * f32(width > 0.0);
}

// GGX with the visibility term of Kelemen and Szirmay-Kalos (2001), as a multiple of what a white diffuse surface
// gives. `halfway` is the sum of the directions to the sun and to the eye.
fn glint(normal: vec3f, halfway: vec3f, roughness: f32) -> f32 {
    let length_squared = dot(halfway, halfway) + 1e-4;
    let facing = dot(normal, halfway);
    let alpha = max(roughness * roughness, 0.01);
    let spread = length_squared - (1.0 - alpha * alpha) * facing * facing;
    return alpha * alpha * length_squared / (spread * spread + 1e-6);
}
