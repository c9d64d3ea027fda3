// Reads the maps that `escarp-material` paints.
//
// Each is a toroidal clipmap (Tanner, Migdal and Jones, 1998): an array of windows around the eye that wrap, each layer
// covering twice the ground of the one before. The layer follows from distance alone, so shading does not
// change with the mesh, and a layer's second mip equals the next layer, so it changes smoothly.

import package::gpu::level::{level_of, power_of_two};
import package::terrain::patches::PatchVertex;
import package::view::{frame, inside_map};

@group(1) @binding(1) var map_sampler: sampler;
@group(1) @binding(2) var normal_map: texture_2d_array<f32>;
@group(1) @binding(3) var colour_map: texture_2d_array<f32>;
@group(1) @binding(9) var hole_map: texture_2d_array<u32>;

// The last share of a layer's range, over which it blends into the next. `sole_layer` in `placement.rs` follows from it.
const LAYER_BLEND = 0.125;

// A point on the ground, and where the maps hold it.
struct Site {
    relative: vec3f,
    distance: f32,
    uv: vec2f,
    layer: i32,
    mip: f32,
}

struct Shape {
    // Filtering shortens it over a ridge, which averages the light on the two sides.
    normal: vec3f,
    // Changes slowly and at random across the map.
    variant: f32,
}

// The part of `locate` that is linear or constant, for the vertex shader to do: the position in the first layer,
// the scale that takes squared distances to levels, and its least result, with the last layer in its mantissa.
fn map_coordinates(relative: vec3f, corner: PatchVertex) -> vec4f {
    return corner.maps + vec4f(relative.xz * frame.windows_per_metre, 0.0, 0.0);
}

// With `one_level`, a single layer serves the whole patch, with no blending. Most pixels are in such patches, and their
// samples need no level worked out and no mips.
fn site_coordinates(relative: vec3f, corner: PatchVertex) -> vec4f {
    @if(one_level) {
        let layer = i32(corner.count_and_level.y);
        // The half keeps interpolation from rounding it down.
        return vec4f(map_coordinates(relative, corner).xy * power_of_two(-layer), f32(layer) + 0.5, 0.0);
    }
    @else return map_coordinates(relative, corner);
}

// Finds a point in whichever layer serves its distance.
fn locate(relative: vec3f, coordinates: vec4f) -> Site {
    @if(one_level) return Site(relative, length(relative), coordinates.xy, i32(coordinates.z), 0.0);
    @else {
        let squared = dot(relative, relative);
        let level = level_of(max(squared * coordinates.z, coordinates.w), LAYER_BLEND);
        let layer = min(level.whole, last_layer_in(coordinates));
        let uv = coordinates.xy * power_of_two(-layer);
        return Site(relative, sqrt(squared), uv, layer, f32(level.whole - layer) + level.blend);
    }
}

fn last_layer_in(coordinates: vec4f) -> i32 {
    return (bitcast<i32>(coordinates.w) >> 17u) & 63;
}

// Where the texel `whole`, which has no fraction, lies in a window of `side` texels.
fn wrapped(whole: vec2f, side: f32) -> vec2i {
    return vec2i(whole - side * floor((whole + 0.5) * (1.0 / side)));
}

fn shape_at(site: Site) -> Shape {
    let texel = textureSampleLevel(normal_map, map_sampler, site.uv, site.layer, site.mip);
    let tilt = texel.xy * (255.0 / 127.0) - 128.0 / 127.0;
    return Shape(vec3f(tilt.x, texel.w, tilt.y), texel.z);
}

fn colour_at(site: Site) -> vec4f {
    return textureSampleLevel(colour_map, map_sampler, site.uv, site.layer, site.mip);
}

fn is_on_map(relative: vec3f) -> bool {
    // The margin keeps rounding from nibbling at patches that end exactly on the edge.
    return inside_map(relative) >= -1e-5 * length(relative);
}

// Holes have a map of their own, which is never late and is not filtered, so they keep their exact outline.
fn is_ground(relative: vec3f, coordinates: vec4f) -> bool {
    let level = level_of(max(dot(relative, relative) * coordinates.z, 1.0), 1.0).whole;
    let layer = min(max(level, frame.least_layer), last_layer_in(coordinates));
    let side = f32(textureDimensions(hole_map).x);
    let texel = wrapped(floor(coordinates.xy * power_of_two(-layer) * side), side);
    let is_hole = textureLoad(hole_map, texel, select(layer, 0, side == 1.0), 0).r != 0u;
    return !is_hole && is_on_map(relative);
}
