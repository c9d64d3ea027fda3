// Reads the maps that `escarp-material` paints.
//
// Each is a clipmap (Tanner, Migdal and Jones, 1998): an array of windows around the eye that wrap, each layer
// covering twice the ground of the one before. The layer follows from distance alone, so shading does not
// change with the mesh, and a layer's second mip equals the next layer, so it changes smoothly.

@group(1) @binding(1) var map_sampler: sampler;
@group(1) @binding(2) var normal_map: texture_2d_array<f32>;
@group(1) @binding(3) var colour_map: texture_2d_array<f32>;

// A point on the ground, and where the maps hold it.
struct Site {
    relative: vec3f,
    distance: f32,
    uv: vec2f,
    layer: i32,
    mip: f32,
}

struct Shape {
    normal: vec3f,
    // Changes slowly and at random across the map.
    variant: f32,
    solid: bool,
}

// What `material` gives to `light`.
struct Surface {
    normal: vec3f,
    // The square root of linear light, which filters well in eight bits and is near what a display wants.
    albedo: vec3f,
    roughness: f32,
    occlusion: f32,
}

// The part of `locate` that is linear or constant, for the vertex shader to do: the position in the first layer,
// the scale that takes squared distances to layers, and the last layer.
fn map_coordinates(relative: vec3f) -> vec4f {
    let uv = relative.xz * frame.windows_per_metre + frame.eye_in_windows;
    return vec4f(uv, frame.per_finest_range * frame.per_finest_range, frame.last_layer + 0.5);
}

struct Level {
    whole: i32,
    // Rises from 0 to 1 over the last share of each step.
    blend: f32,
}

// The base-2 logarithm of the root of `squared`, and at least 0.
fn level_of(squared: f32, blend_share: f32) -> Level {
    // A float's exponent is the whole part of its logarithm, and its mantissa will do for the rest.
    let bits = bitcast<i32>(max(squared, 1.0)) - bitcast<i32>(1.0);
    let blend = f32(bits & 0xffffff) * (1.0 / 16777216.0 / blend_share) + (1.0 - 1.0 / blend_share);
    return Level(bits >> 24u, max(blend, 0.0));
}

fn shape_at(site: Site) -> Shape {
    let texel = textureSampleLevel(normal_map, map_sampler, site.uv, site.layer, site.mip);
    let tilt = texel.xy * (255.0 / 127.0) - 128.0 / 127.0;
    return Shape(vec3f(tilt.x, sqrt(max(1.0 - dot(tilt, tilt), 1e-4)), tilt.y), texel.z, texel.w >= 0.5);
}

fn average_surface(site: Site, shape: Shape) -> Surface {
    let texel = textureSampleLevel(colour_map, map_sampler, site.uv, site.layer, site.mip);
    return Surface(shape.normal, texel.rgb, texel.a, 1.0);
}

fn is_ground(site: Site, shape: Shape) -> bool {
    // The margin keeps rounding from nibbling at patches that end exactly on the edge.
    return shape.solid && inside_map(site.relative) >= -1e-5 * site.distance;
}

