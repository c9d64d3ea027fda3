// How much of the sun and the sky a point on the map sees, and how surfaces reflect the sun.

@group(0) @binding(1) var light_sampler: sampler;
@group(0) @binding(2) var light_map: texture_2d<f32>;

struct Exposed {
    sun: f32,
    sky: f32,
}

fn light_map_uv(relative: vec3f) -> vec2f {
    return relative.xz * frame.light_map_from_relative.xy + frame.light_map_from_relative.zw;
}

fn exposure_at(relative: vec3f) -> Exposed {
    // Red is a signed distance from the shadow's edge, so the edge stays smooth however near it is.
    let texel = textureSampleLevel(light_map, light_sampler, light_map_uv(relative), 0.0);
    return Exposed(smoothstep(0.25, 0.75, texel.r), texel.g);
}

// How far the map's edge has faded into mist. Ground at the viewer's feet stays.
fn edge_mist(relative: vec3f, distance: f32) -> f32 {
    let width = min(frame.mist, 0.2 * distance);
    return select(0.0, 1.0 - smoothstep(0.0, 1.0, inside_map(relative) / width), width > 0.0);
}

// GGX, with the visibility term of Kelemen and Szirmay-Kalos (2001), relative to a white diffuse surface.
fn glint(normal: vec3f, direction: vec3f, roughness: f32, reflectance: f32) -> f32 {
    let halfway = frame.to_sun - direction;
    let length_squared = dot(halfway, halfway) + 0.02;
    let facing = dot(normal, halfway);
    let alpha = max(roughness * roughness, 0.01);
    let spread = 1.0 - (1.0 - alpha * alpha) * min(facing * facing / (length_squared - 0.02 + 1e-6), 1.0);
    return reflectance * alpha * alpha / (spread * spread * length_squared);
}

